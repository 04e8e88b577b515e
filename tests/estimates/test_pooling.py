"""Sets that were imputed elsewhere, pooled as R's mice pools them."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import REFERENCE, TEXTBOOK, finding, refusal

import statreport as sr
from statreport.analysis.specifying import specify
from statreport.fitting.estimators import estimate
from statreport.study.user_input import make_study

STACKED = REFERENCE / "stacked.csv"
FROM_MICE = json.loads((REFERENCE / "from_mice.json").read_text())
TERMS = "x + z + g"
SURVEY = {"strata": "stratum", "cluster": "unit", "weights": "weight", "weight_type": "sampling"}
MODELS = {
    "linear": (f"score ~ {TERMS}", {}),
    "logit": (f"ill ~ {TERMS}", {}),
    "poisson": (f"visits ~ {TERMS}", {"family": "poisson"}),
    "cox": (f"Surv(months, died) ~ {TERMS}", {}),
    "survey": (f"score ~ {TERMS}", SURVEY),
}


def pooled(formula, data=STACKED, **options):
    return sr.analyze(formula, data, imputed="set", **TEXTBOOK | options).to_dict()["models"][0]


@pytest.mark.parametrize("name", MODELS)
def test_rubins_rules(name):
    formula, options = MODELS[name]
    model = pooled(formula, **options)
    assert model["n"] == 120
    assert model["crosscheck"]["status"] == "agreed"
    for field, expected in FROM_MICE[name].items():
        assert [row[field] for row in model["coefficients"]] == pytest.approx(expected, rel=1e-5), field


def test_thresholds_are_pooled():
    model = pooled(f"grade ~ {TERMS}", family="ordinal")
    for field in ("estimate", "std_error"):
        ours = [row[field] for row in (*model["coefficients"], *model["thresholds"])]
        assert ours == pytest.approx(FROM_MICE["ordinal"][field], rel=1e-4)


def test_absorbed_effects_equal_dummies():
    model = pooled(f"score ~ {TERMS} | stratum")
    for field, expected in FROM_MICE["absorbed"].items():
        assert [row[field] for row in model["coefficients"]] == pytest.approx(expected[1:5], rel=1e-5)
    new = pd.read_csv(STACKED).query("set == 1").head(30)
    absorbed = sr.fit(f"score ~ {TERMS} | stratum", STACKED, imputed="set").predict(new)
    dummies = sr.fit(f"score ~ {TERMS} + C(stratum)", STACKED, imputed="set").predict(new)
    assert absorbed.iloc[:, 0].to_numpy() == pytest.approx(dummies.iloc[:, 0].to_numpy())


def test_a_whole_term_is_tested_by_d1():
    [test] = [row for row in pooled(f"score ~ {TERMS}")["terms"] if row["term"] == "g"]
    assert test["p_value"] == pytest.approx(FROM_MICE["d1"][0], rel=1e-6)


def test_risks_by_a_time_are_pooled(monkeypatch):
    monkeypatch.setattr("statreport.estimates.survival.risk_plan.will_drift", lambda fit: False)  # R has one baseline
    formula = f"Surv(months, died) ~ {TERMS}"
    model = pooled(formula, times=[6], exposure="g")
    assert [row["risk"] for row in model["risks"][:2]] == pytest.approx(FROM_MICE["risks"], rel=1e-6)
    observed = pd.read_csv(STACKED).query("set == 0")["g"].value_counts().sort_index()
    assert [row["n"] for row in model["survival"]] == observed.tolist()

    new = pd.DataFrame({"x": [1], "z": [-1], "g": ["b"]})
    row = sr.fit(formula, STACKED, imputed="set", times=[6]).predict(new).iloc[0]
    centre, upper = np.log(-np.log1p(-row[["risk_6", "upper_6"]].to_numpy(float)))
    log_hazard, error = FROM_MICE["log_hazard"]
    assert centre == pytest.approx(log_hazard, rel=1e-6)
    assert stats.norm.ppf(0.975) < (upper - centre) / error < stats.t.ppf(0.975, 10)


def test_the_complete_rows_stand_beside_the_pooled_estimate():
    original = pd.read_csv(STACKED).query("set == 0").dropna()
    design = np.column_stack([np.ones(len(original)), original[["x", "z"]], original["g"] == "b", original["g"] == "c"])
    expected = np.linalg.lstsq(design.astype(float), original["score"])[0]
    model = pooled(f"score ~ {TERMS}")
    assert model["complete_n"] == len(original)
    assert model["effects"][0]["complete_rows"]["estimate"] == pytest.approx(expected[1])


def test_table_one_describes_observed_values():
    table = sr.analyze(f"score ~ {TERMS}", STACKED, imputed="set").to_dict()["table1"]
    [described] = [row for row in table["variables"] if row["name"] == "x"]
    observed = pd.read_csv(STACKED).query("set == 0")["x"]
    assert described["cells"][0] == pytest.approx([observed.mean(), observed.std()])
    assert described["missing"] == [25]


def test_sets_without_the_original():
    result = sr.analyze(f"score ~ {TERMS}", pd.read_csv(STACKED).query("set > 0"), imputed="set", covariance="model")
    assert "set 0" in finding(result, "no-original-set")
    assert result.table("coefficients")["std_error"].tolist() == pytest.approx(FROM_MICE["linear"]["std_error"])


def test_sets_of_unlike_size_are_refused():
    assert "rows" in refusal(pooled, f"score ~ {TERMS}", pd.read_csv(STACKED).iloc[:-1])


def test_every_set_gives_its_risks_by_the_first_sets_times():
    """Or one set's risk by one time could be pooled with another's by a later one."""
    frame = pd.read_csv(STACKED).query("set == 1")
    early, late = frame["months"].quantile([0.25, 0.75])
    study = make_study({"formula": "Surv(months, died) ~ x + g", "times": [late, early]})
    short, long = (
        specify(frame.assign(months=frame["months"].clip(upper=end)), study)[0] for end in (0.9 * late, None)
    )
    [estimates] = estimate(replace(short, further_sets=[long.design]))
    assert [[surface.time for surface in member.surfaces] for member in estimates.sets] == [[early], [early]]
