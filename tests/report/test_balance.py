import json
import math
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import REFERENCE, analysed, refusal

import statreport as sr
from statreport.questions.confounding.e_value_question import e_value, risk_ratio

FROM_R = json.loads((REFERENCE / "balance.json").read_text(encoding="utf-8"))
COHORT = pd.read_csv(REFERENCE / "confounded.csv")
COHORT["grade"] = pd.qcut(COHORT["score"], 3, labels=False)
SCORE = {"exposure": "a", "propensity": "x + sex"}
LABELS = {"a": "Statin use", "x": "Frailty"}


def study(formula, frame=COHORT, **options):
    return sr.analyze(formula, frame, **{"bootstrap": 0, "unit": "patients", "labels": LABELS} | SCORE | options)


def manuscript(result, folder):
    text = result.save(folder / "report.md").read_text(encoding="utf-8").partition("## References")[0]
    return "\n".join(line for line in text.splitlines() if not line.startswith(">"))


@pytest.mark.parametrize("design", FROM_R)
def test_balance_is_that_of_matchit(design):
    options = {"matching": 1} if design == "matching" else {"estimand": design}
    model = analysed("score ~ a", COHORT, **SCORE | options)
    assert [(row["term"], row["level"]) for row in model["balance"]] == [("x", None), ("sex", "M")]
    for field in ("before", "after", "exposed_after"):
        assert [row[field] for row in model["balance"]] == pytest.approx(FROM_R[design][field], abs=1e-6)
    assert [row["effective_size"] for row in model["balanced_groups"]] == pytest.approx(
        FROM_R[design]["effective_size"]
    )


def test_overlap_is_a_histogram_of_the_scores():
    bins = study("score ~ a").table("overlap")
    scores = smf.logit("a ~ x + sex", COHORT).fit(disp=0).predict()[COHORT["a"] == 1]
    edges = [*bins["start"], bins["end"].iloc[-1]]
    assert list(bins["exposed_before"]) == pytest.approx(np.histogram(scores, edges)[0] / len(scores))
    assert list(bins["exposed_after"]) == pytest.approx(
        np.histogram(scores, edges, weights=1 / scores)[0] / sum(1 / scores)
    )


def test_overlap_weights_balance_every_imputed_set_exactly():
    gaps = COHORT.assign(x=COHORT["x"].where(COHORT.index % 6 > 0))
    table = study("score ~ a", gaps, estimand="overlap", impute=3).table("balance")
    assert table["after"].abs().max() < 1e-6 < table["before"].abs().min()


def test_what_stays_unbalanced_is_a_limitation(tmp_path):
    skewed = COHORT.assign(u=np.exp(2 * COHORT["x"]) * (1 + 3 * COHORT["a"] * (COHORT["x"] > 1)))
    result = study("score ~ a", skewed, propensity="I(u > 0.1) + sex")
    assert "imbalance" in {finding["code"] for finding in result.findings}
    text = manuscript(result, tmp_path)
    assert "imbalance remained (standardised difference" in text and "differed in u even after weighting" in text
    assert "were balanced" not in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("score ~ a", {"style": "apa"}),
        ("ill ~ a + x", {"style": "economics", "estimand": "att"}),
        ("grade ~ a", {"family": "ordinal"}),
        ("Surv(time, status == 1) ~ a", {"competing": "status == 2", "times": [1]}),
        ("Surv(time, status > 0) ~ a", {"matching": 1, "subgroups": ["sex"]}),
    ],
)
def test_the_manuscript_tells_the_design(formula, options, tmp_path):
    text = manuscript(study(formula, **options), tmp_path)
    assert re.search(r"fter propensity-score (weighting|matching)", text.partition("## Method")[0])
    assert all(name in text for name in ("Balance of the groups", "balance-plot.svg", "overlap.svg"))
    assert "Rosenbaum" in (tmp_path / "report.md").read_text(encoding="utf-8")
    assert not re.search(r"(?i)sampling weight|survey|unadjusted|SMD|HC3|exact Poisson|each arm|without a value", text)


def test_the_other_hazard_is_told_by_its_method_and_cited_at_its_estimate(tmp_path):
    models = [{"name": "One"}, {"name": "Two", "family": "fine-gray"}]
    text = manuscript(study("Surv(time, status == 1) ~ a", competing="status == 2", models=models), tmp_path)
    assert "We also used propensity-weighted Fine-Gray" in text
    assert re.search(r"In the Fine-Gray model, the subdistribution hazard ratio was [^)]*; Table \d\)", text)
    assert not re.search("We fitted two models|“Two”|Further results", text)


def test_a_further_outcome_says_when_its_hazard_ratio_is_an_average(tmp_path):
    random = np.random.default_rng(3)
    frame = COHORT.assign(late=random.weibull(np.where(COHORT["a"] == 1, 3.0, 0.8)), seen=1)
    outcomes = [{"name": "Discharge", "formula": "Surv(late, seen) ~ a"}]
    text = manuscript(study("Surv(time, status > 0) ~ a", frame, outcomes=outcomes), tmp_path)
    caveat = "There was (some )?evidence of non-proportional hazards for this outcome"
    assert re.search(rf"\(weighted hazard ratio [^)]*\)\. {caveat}", text)


def test_a_lone_extreme_weight_is_a_limitation(tmp_path):
    frame = COHORT.assign(a=(COHORT["x"] + 0.4 * np.sin(COHORT.index * 7.0) > 0).astype(int))
    frame.loc[(frame["x"] + 0.6).abs().idxmin(), "a"] = 1
    inverse = 1 / smf.logit("a ~ x + sex", frame).fit(disp=0).predict()[frame["a"] == 1]
    text = manuscript(study("score ~ a", frame, estimand="ate"), tmp_path)
    assert f"observation carried {inverse.max() / inverse.sum():.0%} of the propensity weight" in text


def test_other_scores_are_named_as_sensitivity_analyses(tmp_path):
    entries = [{"name": "A", "estimand": "overlap"}, {"name": "B", "matching": 1}, {"name": "C", "propensity": "none"}]
    text = manuscript(study("ill ~ a", sensitivity=entries), tmp_path)
    for told in ("A: with overlap weights.", "B: with 1:1 matching", "C: without the propensity score."):
        assert told in text


def test_an_e_value_is_the_confounding_that_just_explains_a_ratio():
    for ratio in (0.2, 0.9, 1.3, 3.9):
        strength = e_value(ratio)
        assert strength**2 / (2 * strength - 1) == pytest.approx(max(ratio, 1 / ratio))
    assert risk_ratio(math.log(4), "square root", None) == pytest.approx(2)
    assert risk_ratio(math.log(4), "common hazard", None) == pytest.approx(0.75 / (1 - math.sqrt(0.5)))


def test_e_values_of_a_difference_in_means():
    fit = smf.ols("score ~ a + x", COHORT).fit()
    [row] = analysed("score ~ a + x", COHORT, exposure="a", e_value=True, covariance="model")["e_values"]
    ratios = np.exp(0.91 * np.array([fit.params["a"], fit.conf_int()[0]["a"]]) / COHORT["score"].std())
    assert [row["estimate"], row["limit"]] == pytest.approx(ratios + np.sqrt(ratios * (ratios - 1)))


@pytest.mark.parametrize(
    ("formula", "options", "conversion"),
    [
        ("ill ~ a", {}, "square root"),
        ("I(score > 2) ~ a", {}, "rare"),
        ("count ~ a", {"family": "poisson"}, "none"),
        ("Surv(time, status > 0) ~ a", {}, "common hazard"),
    ],
)
def test_each_ratio_has_its_conversion(formula, options, conversion):
    [row] = analysed(formula, COHORT, exposure="a", e_value=True, **options)["e_values"]
    assert row["conversion"] == conversion


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "needs exposure"),
        ({"exposure": "a", "design": "trial"}, "not offered in a trial"),
        ({"exposure": "a", "family": "probit"}, "needs a ratio"),
        ({"exposure": "a", "penalty": "ridge", "alpha": 1}, "a penalty shrinks"),
    ],
)
def test_e_values_are_refused_by_name(options, words):
    assert words in refusal(analysed, "ill ~ a", COHORT, e_value=True, **options)


@pytest.mark.parametrize(
    ("terms", "options", "title"),
    [("a", {}, "Weighted OR"), ("a", {"matching": 1}, "Matched-sample OR"), ("a + x", {}, "Adjusted OR")],
)
def test_the_table_of_outcomes_says_how_a_ratio_allows_for_confounders(terms, options, title, tmp_path):
    frame = COHORT.assign(high=COHORT["grade"] == 2, low=COHORT["grade"] == 0)
    result = study(f"high ~ {terms}", frame, outcomes=[{"name": "Low", "formula": f"low ~ {terms}"}], **options)
    [heading] = [line for line in manuscript(result, tmp_path).splitlines() if re.match(r"\| Outcome\b", line)]
    assert title in heading
