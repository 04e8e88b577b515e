"""Linear mixed models, against R's lmerTest and emmeans."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import analysed, estimates_of, markdown, mentions, refusal

import statreport as sr
from statreport.core.mixed.linear_deviance import LinearMixed

REFERENCE = Path(__file__).parent.parent / "reference"
R = json.loads((REFERENCE / "from_lmertest.json").read_text(encoding="utf-8"))
GROWTH = pd.read_csv(REFERENCE / "growth.csv")
SLOPES = R["cases"]["slopes"]["formula"]


def model_of(formula, frame=GROWTH, **options):
    return analysed(formula, frame, as_is=list(frame), family="linear", **options)


def each(rows, field):
    return [row[field] for row in rows]


@pytest.mark.slow
@pytest.mark.parametrize("name", R["cases"])
def test_a_fit_is_lmertests(name):
    case = R["cases"][name]
    model = model_of(case["formula"], **case["options"] or {})
    for field, tolerance in {"estimate": 1e-5, "std_error": 1e-5, "df": 1e-3, "p_value": 1e-3}.items():
        assert each(model["coefficients"], field) == pytest.approx(case[field], rel=tolerance, abs=1e-7), field
    for metric in ("log_likelihood", "aic"):
        assert model["metrics"][metric]["estimate"] == pytest.approx(case[metric], abs=1e-5)
    deviations = sorted(row["sd"] for row in model["random"] if row["group"] != "Residual")
    assert deviations == pytest.approx(case["sd"], abs=1e-5)
    assert model["crosscheck"]["status"] == "agreed"
    assert model["crosscheck"]["compared"]["log_likelihood"]["by"] == "statsmodels"


def test_terms_pairs_and_subgroups_have_satterthwaites_degrees():
    model = model_of(SLOPES, exposure="arm", pairwise=["arm"], subgroups=["sex"])
    term = next(row for row in model["terms"] if row["term"] == "arm")
    assert {field: term[field] for field in R["term"]} == pytest.approx(R["term"], rel=1e-4)
    for ours, theirs in {"estimate": "estimate", "std_error": "SE", "df": "df"}.items():
        assert sorted(np.abs(each(model["pairs"], ours))) == pytest.approx(sorted(np.abs(R["pairs"][theirs])), 1e-4)
    assert model["subgroups"][0]["interaction_p"] == pytest.approx(R["interaction_p"], rel=1e-4)
    assert sorted(each(model["subgroups"], "lower")) == pytest.approx(sorted(R["within"]["lower.CL"]), rel=1e-4)
    assert model["crosscheck"]["status"] == "agreed"


def test_the_predicted_effects_are_lme4s():
    [fit] = estimates_of(SLOPES, GROWTH)
    assert fit.random_effects.modes[0] == pytest.approx(np.array(R["modes"]), abs=1e-5)


@pytest.mark.parametrize(("origin", "unit", "size"), [(2020, 1, 1), (1.7e9, 86400, 1e-6), (0, 1e-7, 1e9)])
def test_no_origin_or_unit_matters(origin, unit, size):
    frame = GROWTH.assign(time=origin + unit * GROWTH["time"], y=size * (GROWTH["y"] + 1e4))
    model, case = model_of(SLOPES, frame), R["cases"]["slopes"]
    slope = model["coefficients"][1]
    assert slope["std_error"] * unit / size == pytest.approx(case["std_error"][1], rel=1e-5)
    assert slope["df"] == pytest.approx(case["df"][1], rel=1e-3)
    assert model["crosscheck"]["status"] == "agreed"


@pytest.mark.parametrize("ratio", [0.7, 30, 3000])
def test_balanced_groups_give_the_analysis_of_variance(ratio):
    random = np.random.default_rng(1)
    y = ratio * random.normal(size=(12, 1)) + random.normal(size=(12, 4))
    model = model_of("y ~ 1 + (1 | id)", pd.DataFrame({"y": y.ravel(), "id": np.arange(48) // 4}))
    [mean] = model["coefficients"]
    assert mean["std_error"] == pytest.approx(y.mean(axis=1).std(ddof=1) / np.sqrt(12), rel=1e-5)
    assert mean["df"] == pytest.approx(11, rel=1e-3)
    assert model["crosscheck"]["status"] == "agreed"


def test_an_outcome_without_variation_within_groups_is_named():
    frame = GROWTH.assign(y=GROWTH.groupby("id")["y"].transform("mean"))
    mentions(refusal(model_of, "y ~ time + (1 | id)", frame), "y has no variation within the groups of id")


@pytest.mark.parametrize(
    "options", [{"covariance": "hc3"}, {"interval": "profile"}, {"solver": "newton"}, {"bootstrap_method": "bca"}]
)
def test_what_is_not_offered_is_refused_by_name(options):
    mentions(refusal(sr.fit, "y ~ time + (1 | id) + (1 | rater)", GROWTH, **options), *options, "not offered")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["nested", "crossed within sites"])
def test_a_resample_is_the_fit_of_its_groups_written_out(name):
    formula = R["cases"][name]["formula"]
    model = sr.fit(formula, GROWTH, bootstrap=2)
    drawn = model.bootstrap()
    rows = GROWTH.loc[GROWTH.index.repeat(drawn.counts(1))]
    copies = 100 * rows.groupby(level=0).cumcount()
    rows = rows.assign(id=rows["id"] + copies, site=rows["site"] + copies).reset_index(drop=True)
    gaps = (drawn.draws[1] - sr.fit(formula, rows).coefficients["estimate"]) / model.coefficients["std_error"]
    assert np.abs(gaps).max() < 2e-3


@pytest.mark.slow
def test_crossed_groups_are_simulated_from_the_model(tmp_path):
    formula = "y ~ time + arm + (1 | id) + (1 | rater)"
    model = sr.fit(formula, GROWTH, bootstrap=125)
    draws = model.bootstrap().draws
    assert len(np.unique(draws[:, 0])) == 125
    assert draws.std(axis=0) == pytest.approx(model.coefficients["std_error"], rel=0.2)
    result = sr.analyze(formula, GROWTH, bootstrap=20, as_is=list(GROWTH))
    mentions(markdown(result, tmp_path), "20 data sets simulated from the fitted model")


def test_imputed_sets_are_pooled_on_satterthwaites_degrees():
    """One gap in a covariate leaves the complete data's test, on Barnard and Rubin's v (v + 1) / (v + 3)."""
    model = model_of(SLOPES, GROWTH.assign(x=GROWTH["x"].mask(GROWTH.index == 4)), impute=5)
    term, complete = next(row for row in model["terms"] if row["term"] == "arm"), R["term"]["df_denominator"]
    assert term["statistic"] == pytest.approx(R["term"]["statistic"], rel=0.3)
    assert term["df_denominator"] == pytest.approx(complete * (complete + 1) / (complete + 3), rel=0.1)
    assert model["crosscheck"]["status"] == "agreed"


def _stopped_at(share):
    solve = LinearMixed.solve
    return "solve", lambda *given: (found := solve(*given))._replace(factor=share * found.factor)


def _altered(method, field, change):
    whole = getattr(LinearMixed, method)

    def faulty(*given):
        found = whole(*given)
        changes = {field: change(getattr(found, field))}
        return found._replace(**changes) if method == "profile" else replace(found, **changes)

    return method, faulty


@pytest.mark.parametrize("by_statsmodels", [True, False])
@pytest.mark.parametrize(
    ("fault", "quantity"),
    [
        (_stopped_at(1.01), "variances"),
        (_stopped_at(0), "variances"),
        (_altered("profile", "beta", lambda beta: beta + 1e-3), "coefficients"),
        (_altered("profile", "deviance", lambda deviance: deviance + 0.01), "log_likelihood"),
        (_altered("satterthwaite", "covariance", lambda covariance: covariance * 1.002), "std_errors"),
    ],
)
def test_the_cross_check_catches_a_planted_fault(fault, quantity, by_statsmodels, monkeypatch):
    monkeypatch.setattr(LinearMixed, *fault)
    if not by_statsmodels:
        monkeypatch.setattr("statreport.crosscheck.restricted_likelihood.MOST_CELLS", 0)
    check = model_of("y ~ time + (1 | id)")["crosscheck"]
    assert check["status"] == "differs"
    assert check["differences"][quantity] > check["tolerances"][quantity]
    assert check["compared"]["variances"]["by"] == ("statsmodels" if by_statsmodels else "statreport")
