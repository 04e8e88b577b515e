"""An interaction has a plot with a line for each value, and short sentences, in every family."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import markdown, mentions, survey

import statreport as sr


def crossed(rows=400):
    random = np.random.default_rng(5)
    frame = pd.DataFrame({name: random.normal(size=rows) for name in ("dose", "age", "other")})
    frame["site"] = random.choice(["north", "south", "west"], rows)
    frame["diet"] = random.choice(["lean", "rich"], rows)
    eta = frame["dose"] * (0.9 * (frame["site"] == "west") - 0.2) + 0.4 * (frame["diet"] == "rich")
    frame["score"] = 10 + eta + frame["other"] + random.normal(size=rows)
    latent = eta + random.logistic(size=rows)
    frame["relapse"] = (latent > 0).astype(int)
    frame["visits"] = random.poisson(np.exp(eta / 2))
    frame["grade"] = np.digitize(latent, [-1, 1])
    frame["mode"] = np.array(["bus", "car", "train"])[frame["grade"]]
    frame["years"] = random.exponential(np.exp(-eta))
    frame["weight"] = random.uniform(1, 3, rows)
    return frame


def stored_lines(result):
    return result.to_dict()["models"][0]["interaction_lines"]


@pytest.mark.parametrize("pair", ["dose * site", "dose * age", "diet * site"])
def test_predicted_means_are_those_of_statsmodels(pair):
    frame, formula = crossed(), f"score ~ {pair} + other"
    fit = smf.ols(formula, frame).fit()
    lines = stored_lines(sr.analyze(formula, frame, bootstrap=0, covariance="model"))
    assert len(lines) >= 2
    for line in lines:
        ends = pd.DataFrame({line["term"]: [line["x"][0], line["x"][-1]]})
        expected = fit.get_prediction(ends.assign(other=frame["other"].mean(), **line["stratum"])).summary_frame()
        for ours, theirs in (("y", "mean"), ("lower", "mean_ci_lower"), ("upper", "mean_ci_upper")):
            assert [line[ours][0], line[ours][-1]] == pytest.approx(list(expected[theirs]), rel=1e-6)


def test_hazard_ratios_share_one_reference():
    frame = crossed()
    fit = smf.phreg("years ~ diet * site", frame, status=frame["relapse"], ties="efron").fit()
    eta = pd.Series(fit.model.exog @ fit.params).groupby([frame["diet"], frame["site"]]).first()
    lines = stored_lines(sr.analyze("Surv(years, relapse) ~ diet * site", frame, bootstrap=0))
    assert len(lines) == 2
    for line in lines:
        expected = eta[line["stratum"]["diet"]][line["x"]] - eta[line["against"]["diet"], line["against"]["site"]]
        assert line["y"] == pytest.approx(list(expected), abs=1e-5)


def test_strata_with_baselines_of_their_own_are_not_compared():
    result = sr.analyze("Surv(years, relapse) ~ dose + dose:diet + strata(diet)", crossed(), bootstrap=0)
    assert not result.to_dict()["models"][0].get("interaction_lines")


STUDIES = {
    "linear": ("score ~ dose * age + other", {"exposure": "dose"}),
    "no exposure": ("score ~ dose * site + other", {}),
    "counts": ("visits ~ diet * site", {"family": "poisson", "exposure": "diet"}),
    "survey": ("relapse ~ diet * site + other", {"exposure": "site", "weights": "weight", "weight_type": "sampling"}),
    "ordinal": ("grade ~ diet * site", {"family": "ordinal", "exposure": "diet"}),
    "multinomial": ("mode ~ dose * site", {"exposure": "dose"}),
    "cox": ("Surv(years, relapse) ~ dose * site", {"exposure": "dose"}),
    "imputed": ("score ~ diet * site + other", {"exposure": "diet", "impute": 5}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_the_evidence_comes_first_and_no_sentence_has_three_estimates(name, tmp_path):
    formula, options = STUDIES[name]
    frame = crossed()
    if "impute" in options:
        frame.loc[::9, "other"] = np.nan
    text = sr.analyze(formula, frame, bootstrap=0, **options).save(tmp_path / "report.md").read_text(encoding="utf-8")
    assert re.search(r"figures/(interaction|probabilities)\.svg", text)
    [told] = [line for line in text.partition("## Results")[2].splitlines() if "for interaction" in line]
    assert told.count("for interaction") == 1
    assert told.index("for interaction") < told.index("95% CI")
    assert "ranged from" not in told
    assert max(len(re.findall(r"\d to −?\d", sentence)) for sentence in told.split(". ")) <= 2


@pytest.mark.parametrize(
    ("exposure", "first", "second"),
    [
        ("treated", "depended on the linear term in age (p", "depended on age squared (p"),
        ("age", "depended on treatment, in its linear term (p", "depended on treatment, in the term in age squared (p"),
    ],
)
def test_the_terms_of_a_crossed_curve_are_told_apart(exposure, first, second, tmp_path):
    options = {"exposure": exposure, "labels": {"age": "Age", "treated": "Treatment"}, "bootstrap": 0}
    mentions(markdown(sr.analyze("score ~ treated * (age + I(age**2))", survey(), **options), tmp_path), first, second)
