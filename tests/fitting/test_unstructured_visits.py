"""The trialist's model for repeated measures, against mmrm, nlme and exact results."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import REFERENCE

import statreport as sr
from statreport.analysis.specifying import specify
from statreport.core import unstructured
from statreport.core.unstructured import RestrictedPoint, VisitPatterns, fit_unstructured
from statreport.crosscheck.check import check
from statreport.fitting.estimators import estimate, estimator_of
from statreport.questions.checking.claims import claim_of, reported_of
from statreport.study.user_input import make_study

R = json.loads((REFERENCE / "visits.json").read_text())
FORMULA = "score ~ before + arm * C(week)"
VISITS = {"cluster": "id", "visit": "week", "correlation": "unstructured", "bootstrap": 0}


@pytest.fixture(scope="module")
def trial():
    return pd.read_csv(REFERENCE / "visits.csv")


def model_of(formula, data, **options):
    return sr.analyze(formula, data, **VISITS | options).to_dict()["models"][0]


def estimates_of(formula, data):
    return estimate(specify(data, make_study({"formula": formula, **VISITS}))[0])[0]


def fields(rows, *names):
    return np.array([[row[name] for name in names] for row in rows], float)


@pytest.mark.parametrize("covariance", ["auto", "model"])
def test_it_agrees_with_mmrm_and_gls_under_dropout(trial, covariance):
    model = model_of(FORMULA, trial, covariance=covariance)
    found = fields(model["coefficients"], "estimate", "std_error", "df", "p_value")
    assert found == pytest.approx(np.array(R["coefficients"]), rel=2e-4, abs=2e-5)
    assert found[:, :2] == pytest.approx(np.array(R["gls"]), rel=2e-4, abs=2e-5)
    assert model["restricted_log_likelihood"] == pytest.approx(R["log_likelihood"], abs=1e-6)
    covariances = [row["covariance"] for row in model["visit_covariance"]]
    assert covariances == pytest.approx(np.array(R["covariance"])[np.triu_indices(4)], rel=2e-4)
    check = model["crosscheck"]
    assert check["status"] == "agreed"
    assert [check["compared"][name]["by"] for name in ("std_errors", "visit_covariance")] == [
        "statsmodels",
        "statreport",
    ]


def test_on_complete_data_each_visit_has_its_own_t_test():
    random = np.random.default_rng(1)
    scores = random.normal(size=(9, 3)) @ random.normal(size=(3, 3)) * [1, 1e3, 1e-2]
    arm = np.arange(9) < 4
    frame = pd.DataFrame(
        {"id": np.repeat(range(9), 3), "week": [1, 2, 3] * 9, "arm": np.repeat(np.where(arm, "b", "a"), 3)}
    )
    model = model_of("score ~ arm * C(week)", frame.assign(score=scores.ravel()), exposure="arm")
    exact = stats.ttest_ind(scores[arm], scores[~arm])
    assert fields(model["visit_differences"][:3], "statistic", "df", "p_value") == pytest.approx(
        np.column_stack([exact.statistic, [7] * 3, exact.pvalue]), rel=1e-5
    )


def test_on_complete_data_the_test_of_group_by_time_is_hotellings():
    scores, arm = np.random.default_rng(2).normal(size=(10, 4)).cumsum(axis=1), np.arange(10) < 4
    frame = pd.DataFrame(
        {"id": np.repeat(range(10), 4), "week": [1, 2, 3, 4] * 10, "arm": np.repeat(np.where(arm, "b", "a"), 4)}
    )
    test = model_of("score ~ arm * C(week)", frame.assign(score=scores.ravel()), exposure="arm")["visit_test"]
    first, second = np.diff(scores[arm]), np.diff(scores[~arm])
    gap, pooled = first.mean(axis=0) - second.mean(axis=0), (3 * np.cov(first.T) + 5 * np.cov(second.T)) / 8
    exact = 4 * 6 / 10 * gap @ np.linalg.solve(pooled, gap) * 6 / (3 * 8)
    assert [test["statistic"], test["df_denominator"]] == pytest.approx([exact, 6], rel=1e-5)


def test_visits_never_seen_together_have_no_covariance(trial):
    rank = trial.id.map({id_: place for place, id_ in enumerate(trial.dropna().id.unique(), 1)})
    apart = trial[~((trial.week == 2) & (rank <= 20) | (trial.week == 12) & (rank > 20))]
    model = model_of("score ~ arm + C(week)", apart)
    assert fields(model["coefficients"], "estimate", "std_error") == pytest.approx(
        np.array(R["never_together"]), rel=2e-3
    )
    assert [(row["against"], row["visit"]) for row in model["visit_covariance"] if row["covariance"] is None] == [
        ("2", "12")
    ]
    assert model["crosscheck"]["status"] == "agreed"


@pytest.mark.parametrize("seed", range(4))
def test_the_derivatives_are_those_of_the_deviance(seed):
    random = np.random.default_rng(seed)
    person, visit = np.nonzero(random.random((80, 3)) < 0.8)
    weights = random.integers(0, 3, 80)[person].astype(float)
    patterns = VisitPatterns.of(random.normal(size=(3, len(person))), person, visit, weights)
    sigma = np.eye(3) + random.random()
    point = RestrictedPoint(patterns, sigma)
    for place, entry in enumerate(patterns.entries):
        above, below = (RestrictedPoint(patterns, sigma + step * entry.reshape(3, 3)) for step in (1e-5, -1e-5))
        assert point.derivatives[0][place] == pytest.approx((above.deviance - below.deviance) / 2e-5, abs=1e-5)
        assert point.derivatives[1][place] == pytest.approx(
            (above.derivatives[0] - below.derivatives[0]) / 2e-5, abs=1e-5
        )
        assert point.covariance_slopes[place] == pytest.approx((above.covariance - below.covariance) / 2e-5, abs=1e-8)
    assert fit_unstructured(patterns).deviance < point.deviance


def test_a_resample_is_the_fit_of_its_people_written_out(trial):
    whole = estimates_of(FORMULA, trial)
    people = whole.design.sample.clusters
    counts = np.random.default_rng(2).multinomial(people.max() + 1, np.ones(people.max() + 1) / (people.max() + 1))
    refits = estimator_of(whole.model).refitter(whole, np.zeros((0, whole.width)))(counts[people][None], 1.0)
    rows = trial.dropna()
    copies = [rows[counts[people] > copy].assign(id=lambda part, copy=copy: part.id + 100 * copy) for copy in range(9)]
    assert refits.values[0] == pytest.approx(estimates_of(FORMULA, pd.concat(copies)).beta, abs=1e-5)


def test_the_cross_check_notices_a_covariance_short_of_the_optimum(trial, monkeypatch):
    monkeypatch.setattr(unstructured, "SETTLED", 0.5)
    fit = estimates_of(FORMULA, trial)
    extra = np.zeros((0, fit.width))
    reported = reported_of(fit, fit.coefficients(extra), extra)
    verdict = check(claim_of(fit, replace(reported, std_errors=reported.std_errors * 1.01)))
    assert {name for name, gap in verdict.differences.items() if gap.excess > 1} == {"visit_covariance", "std_errors"}


def carried_forward(trial):
    wide = trial.pivot(index="id", columns="week", values="score")
    return trial.assign(score=np.where(trial.week == 12, trial.id.map(wide[8]), trial.score))


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda trial: trial[(trial.week < 12) | (trial.id < 7)], {}, "Too few people were seen at week = 12"),
        (carried_forward, {}, "singular: score at week = 12 follows exactly"),
        (
            lambda trial: trial.assign(score=trial.score.where(trial.week > 2, 0)),
            {},
            "one value for everyone at week = 2",
        ),
        (lambda trial: trial, {"covariance": "hc1"}, 'covariance = "hc1" is not offered'),
        (lambda trial: trial, {"weights": "before", "weight_type": "sampling"}, "weights is not offered"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_its_cause(trial, change, options, cause):
    with pytest.raises(sr.StatReportError, match=cause):
        sr.fit(FORMULA, change(trial), **{key: VISITS[key] for key in VISITS if key != "bootstrap"} | options)
