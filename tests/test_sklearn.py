"""The estimators for scikit-learn, against its own."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import Lasso, LogisticRegression, PoissonRegressor
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from support import BIRTHS

import statreport as sr
from statreport.sklearn import Classifier, Regressor

DATA = pd.read_csv(BIRTHS)
NUMBERS = DATA[["age", "lwt"]]


@pytest.mark.filterwarnings("ignore::UserWarning")
@parametrize_with_checks(
    [Classifier(), Regressor(), Classifier(penalty="ridge", alpha=0.01), Regressor(penalty="lasso", alpha=0.01)]
)
def test_the_checks_of_scikit_learn(estimator, check):
    check(estimator)


@pytest.mark.parametrize("outcome", ["low", "race"])
def test_cross_validated_losses_are_those_of_logistic_regression(outcome):
    ours, theirs = (
        cross_val_score(make_pipeline(StandardScaler(), estimator), NUMBERS, DATA[outcome], scoring="neg_log_loss")
        for estimator in (Classifier(), LogisticRegression(C=1e12, tol=1e-10))
    )
    assert ours == pytest.approx(theirs, rel=1e-5)


def test_a_grid_search_scores_the_lasso_as_scikit_learn_does():
    rows = np.random.default_rng(0).normal(size=(80, 6))
    outcome = rows[:, 0] + np.random.default_rng(1).normal(size=80)
    strengths = np.array([0.01, 0.1, 1.0])
    ours, theirs = (
        GridSearchCV(estimator, {"alpha": grid}).fit(rows, outcome).cv_results_["mean_test_score"]
        for estimator, grid in (
            (Regressor(penalty="lasso", standardize=False), 64 * strengths),  # a fold has 64 rows
            (Lasso(tol=1e-10), strengths),
        )
    )
    assert ours == pytest.approx(theirs, abs=1e-6)


def test_counts():
    counts = np.random.default_rng(0).poisson(DATA["lwt"] / 50)
    peer = PoissonRegressor(alpha=0, solver="newton-cholesky", tol=1e-10).fit(NUMBERS, counts)
    assert Regressor(family="poisson").fit(NUMBERS, counts).predict(NUMBERS) == pytest.approx(peer.predict(NUMBERS))


def test_a_frame_keeps_its_categories_and_takes_a_formula():
    columns = DATA[["age", "race", "smoke"]]
    estimator = Classifier(formula="rcs(age, 3) + race").fit(columns, DATA["low"])
    expected = sr.fit("low ~ rcs(age, 3) + race", DATA).predict(DATA)["probability"]
    assert estimator.predict_proba(columns)[:, 1] == pytest.approx(expected.to_numpy())
    with pytest.raises(ValueError, match="Asian"):
        estimator.predict(columns.assign(race="Asian"))


def test_separation_is_a_warning():
    with pytest.warns(UserWarning, match="perfectly|infinite"):
        estimator = Classifier().fit(np.arange(10.0)[:, None], np.arange(10) > 4)
    assert list(estimator.predict([[0], [9]])) == [False, True]


def test_a_level_called_na_loses_no_rows():
    columns = DATA[["age", "race"]].replace("Other", "NA")
    assert Regressor().fit(columns, DATA["lwt"]).model_.n == len(DATA)


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.table])
def test_other_frames_may_hold_text(convert):
    frame = DATA[["age", "race", "smoke"]]
    dummies = pd.get_dummies(frame, drop_first=True)
    expected = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10).fit(dummies, DATA["low"])
    model = Classifier().fit(convert(frame), pl.from_pandas(DATA["low"]))
    assert list(model.feature_names_in_) == list(frame)
    assert model.predict_proba(convert(frame)) == pytest.approx(expected.predict_proba(dummies), abs=1e-6)
