"""Subgroups, against statsmodels' fit of the model with the interaction."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.stats import chi2, norm
from support import BIRTHS, REFERENCE, ROOT, TEXTBOOK, analysed, markdown, mentions, refusal, survey

import statreport as sr

FRAME = survey()


def subgroups(formula, data=FRAME, exposure="treated", **options):
    return pd.DataFrame(analysed(formula, data, exposure=exposure, **options)["subgroups"])


def test_estimates_counts_and_the_test_are_those_of_the_interaction_model():
    found = subgroups("ill ~ treated + x", subgroups=["group"])
    nested = smf.logit("ill ~ x + group + group:treated", FRAME).fit(disp=0)
    main = smf.logit("ill ~ x + group + treated", FRAME).fit(disp=0)
    assert found["estimate"].to_numpy() == pytest.approx(nested.params.filter(like=":").to_numpy())
    assert found["std_error"].to_numpy() == pytest.approx(nested.bse.filter(like=":").to_numpy())
    assert found["interaction_p"].to_numpy() == pytest.approx(chi2.sf(2 * (nested.llf - main.llf), 2))
    assert list(found["n"]) == list(FRAME.groupby("group").size())
    treated = FRAME[FRAME["treated"] == "Yes"].groupby("group")["ill"].sum()
    assert [row["counts"][1] for row in found["exposed"]] == list(treated)


def test_a_condition_keeps_the_number_in_the_model_and_the_main_analysis_stays():
    result = sr.analyze(
        "score ~ x + age", FRAME, exposure="x", per={"x": 2}, subgroups=["age >= 45"], bootstrap=0, covariance="model"
    )
    peer = smf.ols("score ~ age + old + old:x", FRAME.assign(old=FRAME["age"] >= 45)).fit()
    found = result.table("subgroups")
    assert list(found["level"]) == ["False", "True"]
    assert found["estimate"].to_numpy() == pytest.approx(2 * peer.params.filter(like=":").to_numpy())
    assert found["lower"].to_numpy() == pytest.approx(2 * peer.conf_int()[0].filter(like=":").to_numpy())
    assert result.table()["estimate"].to_numpy() == pytest.approx(smf.ols("score ~ x + age", FRAME).fit().params.values)
    assert [row.cells[0] for row in result._composed[1]["subgroups"].rows] == ["All", "age", "<45", "≥45"]


def test_a_number_with_a_few_values_gives_a_subgroup_each():
    found = subgroups("score ~ treated + copies", subgroups=["copies"])
    peer = smf.ols("score ~ C(copies) + C(copies):treated", FRAME).fit()
    assert found["estimate"].to_numpy() == pytest.approx(peer.params.filter(like=":").to_numpy())


def test_a_variable_that_stratifies_a_cox_model():
    colon = pd.read_csv(ROOT / "reports/colon/colon.csv")
    result = sr.analyze(
        "Surv(years, died) ~ nodes + strata(sex)", colon, exposure="nodes", subgroups="sex", bootstrap=0
    )
    alone = [
        sm.PHReg(own["years"], (own[["nodes"]] == "Yes") * 1.0, (own["died"] == "Yes") * 1, ties="efron")
        .fit()
        .params[0]
        for _, own in colon.groupby("sex")
    ]
    assert result.table("subgroups")["estimate"].to_numpy() == pytest.approx(alone, rel=1e-5)
    assert not [found for found in result.findings if found["message"].startswith("Subgroups")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("mode ~ treated + x", {}),
        ("copies ~ treated + x", {"family": "ordinal"}),
        ("copies ~ treated + x", {"family": "poisson", "cluster": "site"}),
        ("ill + tired ~ treated", {}),
        ("score ~ treated + x | site", {}),
        ("ill ~ treated + x", {"weights": "weight", "weight_type": "sampling"}),
    ],
)
def test_every_kind_of_model_gives_its_own_interaction(formula, options, tmp_path):
    result = sr.analyze(formula, FRAME, exposure="treated", subgroups=["group"], bootstrap=0, **options)
    crossed = analysed(formula.replace("treated", "treated * group"), FRAME, exposure="treated", **options)
    effects = [row for row in crossed["effects"] if row["term"] == "treated" and row["status"] != "reference"]
    for field in ("estimate", "lower"):
        assert list(result.table("subgroups")[field]) == pytest.approx([row[field] for row in effects])
    mentions(markdown(result, tmp_path), "p for interaction", "subgroups-forest")


def test_imputation_allows_for_the_interaction():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=1500), "g": random.choice(["a", "b"], 1500)})
    frame["y"] = np.where(frame["g"] == "a", 1, -1) * frame["x"] + random.normal(size=1500)
    frame.loc[random.random(1500) < 0.4, "x"] = np.nan
    found = subgroups("y ~ x", frame, "x", subgroups=["g"], impute=5)
    assert list(found["estimate"]) == pytest.approx([1, -1], abs=0.12)


def test_the_excess_risk_and_its_interval_in_a_table_of_counts():
    """Four independent risks, so the ratios' covariance is known in closed form."""
    events, size = np.array([20, 40, 30, 90]), 200
    cells = pd.DataFrame({"a": [0, 1, 0, 1], "b": [0, 0, 1, 1]})
    frame = pd.concat([cells.assign(y=1, w=events), cells.assign(y=0, w=size - events)])
    options = {"family": "poisson", "weights": "w", "weight_type": "frequency", "subgroups": ["b"]}
    [row] = analysed("y ~ a", frame, exposure="a", **TEXTBOOK | options)["subgroup_analyses"][0]["reri"]
    assert row["estimate"] == pytest.approx(4.5 - 2 - 1.5 + 1)
    variances = 1 / events - 1 / size
    errors = np.sqrt(variances[1:] + variances[0])
    correlation = (variances[0] + np.diag(variances[1:])) / np.outer(errors, errors)
    reach = events[1:] / events[0] * (np.exp(norm.ppf(0.975) * errors * [1, 1, -1]) - 1) * [-1, -1, -1]
    assert row["lower"] == pytest.approx(2 - np.sqrt(reach @ correlation @ reach))


def test_no_excess_risk_where_the_model_adjusts_for_the_subgroups_source():
    analyses = analysed("ill ~ treated + age", FRAME, exposure="treated", subgroups=["age > 45", "tired"])
    assert [len(own["reri"]) for own in analyses["subgroup_analyses"]] == [0, 1]


def test_a_survey_keeps_its_design():
    options = {"strata": "stratum", "cluster": "psu", "weights": "weight", "weight_type": "sampling", "exposure": "x"}
    found = analysed("ill ~ x", REFERENCE / "stratified.csv", subgroups=["group"], **options)["subgroups"]
    crossed = analysed("ill ~ x * group", REFERENCE / "stratified.csv", **options)
    assert found[0]["interaction_p"] == pytest.approx(crossed["terms"][-1]["p_value"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"subgroups": ["rase"]}, ["Subgroups by “rase”", '"race"']),
        ({"subgroups": ["age >= 200"]}, ["False in all 189", "would be empty"]),
        ({"subgroups": ["age"]}, ["limit is 12", "age >= 50"]),
        ({"subgroups": ["age >="]}, ["Subgroups by “age >=”"]),
        ({"subgroups": ["smoke"]}, ["the exposure itself"]),
        ({"subgroups": ["ht"], "formula": "low ~ smoke * race"}, ["already interacts with race"]),
        ({"subgroups": ["ht"], "exposure": None}, ["needs exposure"]),
        ({"subgroups": ["ht"], "penalty": "ridge"}, ["after shrinkage"]),
    ],
)
def test_a_mistake_is_refused_before_any_fit(options, words):
    stages = []
    options = {"formula": "low ~ smoke + age", "exposure": "smoke"} | options
    mentions(refusal(sr.analyze, data=BIRTHS, progress=lambda stage, *_: stages.append(stage), **options), *words)
    assert set(stages) <= {"Reading the data"}


def test_a_subgroup_that_interacts_with_a_third_variable_has_no_reri():
    result = sr.analyze("low ~ smoke + ui * age", BIRTHS, exposure="smoke", subgroups=["ui"], bootstrap=0)
    assert len(result.table("subgroups")) == 2
    assert result.table("reri").empty
