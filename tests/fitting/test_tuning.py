import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso, LinearRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import TERMS, analysed, columns, markdown, mentions, refusal, survey

import statreport as sr
from statreport.core.losses import Logistic
from statreport.sampling.clusters import Clusters
from statreport.sampling.folds import Splitter
from statreport.sampling.frequencies import FrequencyWeights
from statreport.sampling.rows import IndependentRows
from statreport.scoring.scorer import ClassScorer


def squared_errors(learner, x, y):
    return (cross_val_predict(make_pipeline(StandardScaler(), learner), x, y, cv=LeaveOneOut()) - y.to_numpy()) ** 2


@pytest.mark.slow
@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_the_curve_matches_a_pipeline_that_scales_inside_each_fold(penalty):
    frame = survey().head(30)
    model = analysed(f"score ~ {TERMS}", frame, penalty=penalty, folds=30)
    alphas, loss = model["tuning"]["alphas"], model["tuning"]["loss"]
    for place in (10, 40, 70):
        learner = Ridge(alphas[place] * 29 / 30) if penalty == "ridge" else Lasso(alphas[place] / 30, tol=1e-10)
        assert loss[place] == pytest.approx(
            squared_errors(learner, columns(frame)[:, 1:], frame["score"]).mean(), rel=1e-4
        )
    assert model["alpha"] == alphas[np.argmin(loss)]


def test_compare_pairs_the_losses_of_the_same_rows():
    frame = survey().head(41)
    frame.loc[40, "age"] = np.nan
    found = sr.compare({"age": "score ~ age", "x": "score ~ x"}, frame, folds=40)
    best, other = (squared_errors(LinearRegression(), frame[[name]][:40], frame["score"][:40]) for name in ("x", "age"))
    assert list(found["name"]) == ["x", "age"] and list(found["n"]) == [40, 40]
    assert list(found["loss"]) == pytest.approx([best.mean(), other.mean()])
    assert found["difference_std_error"][1] == pytest.approx((other - best).std(ddof=1) / np.sqrt(40))
    mentions(refusal(sr.compare, ["score ~ x", "ill ~ x"], frame), "different outcomes")


@pytest.mark.slow
@pytest.mark.parametrize("binary", [False, True])
def test_a_tuned_model_claims_no_fit_on_noise(binary, tmp_path):
    random = np.random.default_rng(5)
    frame = pd.DataFrame(random.normal(size=(80, 30))).add_prefix("x")
    y = random.normal(size=80)
    result = sr.analyze("y ~ .", frame.assign(y=y > 0 if binary else y), penalty="ridge", bootstrap=200, folds=5)
    assert result.to_dict()["models"][0]["metrics"]["r2_mcfadden" if binary else "r2"]["corrected"] < 0.02
    mentions(markdown(result, tmp_path), "do not show that the model predicts", "No p-values are given")


def test_lasso_reports_selection_frequencies_and_no_p_values():
    options = {"penalty": "lasso", "alpha": 10}
    rows = analysed(f"ill ~ {TERMS}", survey(), bootstrap=200, **options)["coefficients"][1:]
    draws = sr.fit(f"ill ~ {TERMS}", survey(), **options).bootstrap(200).draws[:, 1:]
    assert [row["selected"] for row in rows] == pytest.approx((draws != 0).mean(axis=0))
    assert {(row["p_value"], row["lower"], row["status"]) for row in rows} == {(None, None, "shrunk")}


def test_folds_are_stratified_and_keep_clusters_whole():
    strata, clusters = np.arange(100) % 5 == 0, np.arange(100) // 4

    def split(sampling, folds):
        return Splitter(sampling, sampling.cases, strata * 1, 1).split(folds)

    held = split(IndependentRows(cases=np.ones(100), unequal=False), 10)
    assert (held.sum(axis=0) == 1).all() and (held @ strata == 2).all()
    fold = split(Clusters(cases=np.ones(100), unequal=False, clusters=clusters), 5).argmax(axis=0)
    assert (np.ptp(fold.reshape(25, 4), axis=1) == 0).all()
    assert (split(FrequencyWeights(cases=np.full(100, 3.0), unequal=False), 10).sum(axis=0) == 3).all()


@pytest.mark.parametrize(("decimals", "resampled"), [(1, False), (12, False), (1, True), (12, True)])
def test_the_auc_matches_scikit_learn_with_ties_weights_and_bins(decimals, resampled):
    random = np.random.default_rng(0)
    eta, weights = random.normal(size=6000).round(decimals), random.poisson(1.0, 6000) * 1.0
    y = (eta + random.logistic(size=6000) > 0) * 1.0
    found = ClassScorer(Logistic(), y[None]).score(eta[None, None], [weights[None]], resampled)[0]["auc"][0]
    assert found == pytest.approx(roc_auc_score(y, eta, sample_weight=weights), abs=1e-5 if resampled else 1e-12)
