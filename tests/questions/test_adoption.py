"""The imputation estimator of an exposure that units adopt and keep, and its event study."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import analysed, finding, markdown, mentions

import statreport as sr
from statreport.core import imputed_gaps

REFERENCE = Path(__file__).parent.parent / "reference"
FROM_R = json.loads((REFERENCE / "adoption.json").read_text())
STATES = pd.read_csv(REFERENCE / "adoption.csv")
WEIGHTED = {"exposure": "law", "weights": "size", "weight_type": "sampling"}
FORMULA = "y ~ law | firm + year"


def panel(starts=(2003, 2006, 2009, 9999), noise=0.0, firms=12):
    """Without noise, the untreated outcome is exactly additive, so each gap is its row's `effect`."""
    frame = pd.MultiIndex.from_product([range(firms), range(2001, 2011)], names=["firm", "year"]).to_frame(index=False)
    since = frame["year"] - np.resize(starts, firms)[frame["firm"]]
    random = np.random.default_rng(0).normal(size=(2, len(frame)))
    effect = (since + 1).clip(0) * (1 + frame["firm"] / 10)
    y = np.sin(frame["firm"]) + np.cos(frame["year"]) + effect + noise * random[0]
    return frame.assign(law=(since >= 0) * 1, since=since, effect=effect, y=y, x=random[1])


def study(frame, formula=FORMULA, **options):
    return sr.analyze(formula, frame, **{"bootstrap": 0, "exposure": "law", "as_is": list(frame)} | options)


def first(result):
    return result.to_dict()["models"][0]


def column(rows, name):
    return np.array([row[name] for row in rows], float)


def codes(source):
    return {found["code"] for found in source.findings}


@pytest.fixture(scope="module")
def states():
    return study(STATES, "y ~ law + x | state + year", subgroups=["coast"], bootstrap=100, **WEIGHTED)


def test_estimates_and_errors_are_those_of_r(states):
    model = first(states)
    before, after = model["event_study"][:5], [model["adoption"], *model["event_study"][5:]]
    assert [row["period"] for row in model["event_study"]] == list(range(-5, 8))
    for name, rows in (("before", before), ("after", after), ("coasts", model["subgroups"])):
        for field in ("estimate", "std_error"):
            np.testing.assert_allclose(column(rows, field), np.array(FROM_R[name][field], float), rtol=1e-6)
    test = model["adoption"]["earlier_test"]
    left = test["df_denominator"]
    assert test["statistic"] == pytest.approx(FROM_R["before"]["wald"] * left / (left + 4) / 5)
    assert after[-1]["lower"] is None and after[-1]["adopters"] == 1
    assert model["crosscheck"]["status"] == "agreed"
    assert model["crosscheck"]["compared"]["adoption"]["errors"] == 14
    assert model["adoption"]["bootstrap_lower"] == pytest.approx(model["adoption"]["lower"], abs=0.3)


def test_sparse_columns_and_one_step_agree_with_r(monkeypatch):
    monkeypatch.setattr(imputed_gaps, "DENSE_CELLS", 0)
    monkeypatch.setattr(imputed_gaps, "ALL_REFITTED", 0)
    monkeypatch.setattr(imputed_gaps, "LARGE_SHARE", 2)
    adoption = analysed("y ~ law + x | state + year", STATES, **WEIGHTED)["adoption"]
    assert adoption["estimate"] == pytest.approx(FROM_R["after"]["estimate"][0])
    assert adoption["std_error"] == pytest.approx(FROM_R["after"]["std_error"][0], rel=0.05)


@pytest.mark.parametrize("field", ["values", "covariance"])
def test_the_cross_check_catches_a_planted_fault(monkeypatch, field):
    right = imputed_gaps.ImputedGaps.jackknife

    def wrong(self, cases):
        gaps = right(self, cases)
        return gaps._replace(**{field: getattr(gaps, field) * 1.02})

    monkeypatch.setattr(imputed_gaps.ImputedGaps, "jackknife", wrong)
    assert first(study(panel(noise=1)))["crosscheck"]["status"] == "differs"


MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct"]
LAYOUTS = {
    "years first": ("y ~ law | year + firm", lambda f: f.sample(frac=1, random_state=1)),
    "years as a term": ("y ~ law + C(year) | firm", lambda f: f),
    "both as terms": ("y ~ law + C(firm) + C(year)", lambda f: f),
    "years by region": ("y ~ law | firm + region:year", lambda f: f.assign(region=f["firm"] // 4)),
    "uneven": (FORMULA, lambda f: f.assign(year=(f["year"] - 2000) ** 2)),
    "dates": (FORMULA, lambda f: f.assign(year=pd.to_datetime(f["year"].astype(str) + "-03-01"))),
    "waves": (
        FORMULA,
        lambda f: f.assign(year="wave " + (f["year"] - 1995).astype(str)).sample(frac=1, random_state=1),
    ),
    "quarters": (
        FORMULA,
        lambda f: f.assign(year=[f"Q{y % 4 + 1} {y // 4 + 1500}" for y in f["year"]]).sample(frac=1, random_state=1),
    ),
    "months": (FORMULA, lambda f: f.assign(year=np.array(MONTHS)[f["year"] - 2001])),
    "words": (FORMULA, lambda f: f.assign(law=f["law"].map({0: "None yet", 1: "In force"}))),
    "people": (FORMULA, lambda f: pd.concat([f.assign(y=f["y"] + side * f["x"]) for side in (-1, 1)])),
    "unnamed": ("y ~ law | b + a", lambda f: f.assign(a=f["firm"], b=f["year"] - 2000)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_recovers_the_effects(layout):
    formula, changed = LAYOUTS[layout]
    frame = panel()
    result = study(changed(frame), formula)
    model, treated = first(result), frame[frame["law"] == 1]
    assert model["adoption"]["estimate"] == pytest.approx(treated["effect"].mean())
    later = [row for row in model["event_study"] if row["period"] >= 0]
    np.testing.assert_allclose(column(later, "estimate"), treated.groupby("since")["effect"].mean())
    assert not codes(result) & {"staggered-adoption", "crosscheck"}
    mentions(finding(result, "superseded-coefficient"), "was staggered", "Quote the imputation estimate")
    assert layout != "years first" or model["cluster"] == "firm"


def test_what_cannot_be_compared_is_named_and_left_out(tmp_path):
    frame = panel((2003, 2006, 2009, 2006, 2000, 2004))
    frame.loc[(frame["firm"] == 1) & (frame["year"] > 2007), "law"] = 0  # and its effect lasts
    frame = frame[(frame["firm"] != 3) | (frame["year"] != 2006)]
    result = study(frame, unit="firms", keep_levels=True)
    kept = frame.query("law == 1 and year < 2009 and firm not in (4, 10)")
    model = first(result)
    assert model["adoption"]["estimate"] == pytest.approx(kept["effect"].mean())
    later = [row for row in model["event_study"] if row["period"] >= 0]
    np.testing.assert_allclose(column(later, "estimate"), kept.query("firm != 3").groupby("since")["effect"].mean())
    mentions(finding(result, "no-untreated"), "2009 or 2010")
    mentions(finding(result, "always-treated"), "firm 4 and 10")
    mentions(finding(result, "switched-back"), "firm 1)")
    mentions(finding(result, "undated-adoption"), "firm 3)")
    mentions(markdown(result, tmp_path), "No firm was untreated in 2009 or 2010", "One firm switched back")


@pytest.mark.parametrize("starts", [(2005, *[9999] * 11), (*[2005] * 11, 9999)])
def test_one_adopter_or_one_comparison_has_no_interval(starts):
    adoption = first(study(panel(starts, noise=1)))["adoption"]
    assert adoption["estimate"] is not None and adoption["lower"] is None and adoption["p_value"] is None


def test_one_date_leaves_the_summary_to_the_regression(tmp_path):
    result = study(panel((2005, 9999), noise=1))
    model, text = first(result), markdown(result, tmp_path)
    assert model["adoption"]["estimate"] == pytest.approx(model["coefficients"][0]["estimate"])
    assert "imputation" not in text.split("## Summary")[1].split("\n## ")[0]
    mentions(text, "event-study", "parallel trends")


def test_a_trend_before_adoption_is_a_warning():
    frame = panel((2006, 2008, 9999), noise=0.3, firms=30)
    assert "earlier-gaps" not in codes(study(frame))
    assert "earlier-gaps" in codes(study(frame.assign(y=frame["y"] + (frame["since"] > -99) * frame["year"] / 2)))


@pytest.mark.parametrize("style", ["medical", "economics", "apa", "plain"])
def test_each_style_leads_with_it(style, tmp_path):
    frame = panel(noise=0.001, firms=24)
    text = markdown(study(frame, style=style), tmp_path).split("## Supplementary ")[0]
    lead = text.split("What followed" if style == "plain" else "With an imputation estimator")[1][:200]
    mentions(lead, f"{frame.query('law == 1')['effect'].mean():.1f}")
    mentions(text, "event-study", "same trend" if style == "plain" else "parallel trends")


def test_further_analyses_have_the_same_estimator(tmp_path):
    frame = panel(noise=1e-4).assign(z=lambda f: -2 * f["y"])
    result = study(
        frame,
        outcomes=[{"name": "Z", "formula": "z ~ law | firm + year"}],
        sensitivity=[{"name": "Early", "select": "year < 2009"}],
        models=[{"name": "Adjusted", "formula": "y ~ law + x | firm + year"}],
        tables=[{"name": "mine", "rows": ["law", "adoption"]}],
    )
    stored, treated = result.to_dict(), frame.query("law == 1")
    truth = treated["effect"].mean()
    np.testing.assert_allclose(column(stored["outcomes"], "estimate"), [truth, -2 * truth], atol=1e-3)
    assert stored["sensitivity"][0]["estimate"] == pytest.approx(
        treated.query("year < 2009")["effect"].mean(), abs=1e-3
    )
    np.testing.assert_allclose(result.table("adoption")["estimate"], truth, atol=1e-3)
    assert markdown(result, tmp_path).count("Imputation estimate** |") == 1


def test_imputed_controls_are_pooled():
    frame = STATES.assign(x=STATES["x"].mask(STATES.index % 12 == 0))
    model = first(study(frame, "y ~ law + x | state + year", impute=3, **WEIGHTED))
    assert model["adoption"]["estimate"] == pytest.approx(FROM_R["after"]["estimate"][0], abs=0.25)
    assert model["crosscheck"]["status"] == "agreed" and model["crosscheck"]["compared"]["adoption"]["estimates"]


@pytest.mark.parametrize(
    ("formula", "options", "remedy"),
    [
        ("y ~ law + x | firm + year", {}, 'exposure = "law"'),
        ("y ~ law * x | firm + year", {"exposure": "law"}, "subgroups"),
        ("y ~ effect | firm + year", {}, "0/1 column"),
        ("count ~ law + C(firm) + C(year)", {"exposure": "law", "family": "poisson"}, "needs a linear model"),
    ],
)
def test_without_the_estimate_the_coefficient_is_called_unsafe(formula, options, remedy):
    frame = panel(noise=1).assign(count=lambda f: f["y"].abs().round())
    told = finding(sr.fit(formula, frame, cluster="firm", **options), "staggered-adoption")
    mentions(told, "began at 3 different times, depending on firm", "not safe", remedy)


def test_periods_in_no_known_order_get_the_warning():
    frame = panel(noise=1).assign(year=lambda f: np.array(MONTHS)[f["year"] - 2001]).sort_values(["firm", "year"])
    mentions(finding(sr.fit(FORMULA, frame), "staggered-adoption"), "needs the order of year")


def test_a_passing_state_or_one_effect_is_no_adoption():
    frame = panel(noise=1, firms=40)
    for result in (study(frame.assign(law=(frame["x"] > 1) * 1)), study(frame, "y ~ law | firm")):
        assert first(result)["adoption"] is None and "staggered-adoption" not in codes(result)


@pytest.mark.parametrize("formula", ["y ~ log(dose) | firm + year", "y ~ excess + kind | firm"])
def test_a_few_rows_at_the_least_dose_are_no_adoption(formula):
    firm, year = np.divmod(np.arange(240), 6)
    random = np.random.default_rng(0)
    dose = np.where((firm < 6) & (year <= firm % 2), 1, random.uniform(2, 9, 240))
    kind = np.array(list("cabbbb"))[year]
    columns = {"firm": firm, "year": 2000 + year, "dose": dose, "excess": dose - 1, "kind": kind}
    frame = pd.DataFrame(columns | {"y": random.normal(size=240)}).sample(frac=1, random_state=0)
    found = sr.analyze(formula, frame, bootstrap=0).findings
    assert "staggered-adoption" not in {one["code"] for one in found}


def test_periods_that_few_adopters_reach_are_neither_quoted_nor_drawn(tmp_path):
    frame = panel((2003, *[2007] * 5, 9999, 9999), noise=1, firms=16).assign(z=lambda f: f["x"])
    text = markdown(study(frame, outcomes=[{"name": "Z", "formula": "z ~ law | firm + year"}]), tmp_path)
    mentions(text, "three years later", "Years after year 3, in which fewer", "By the imputation estimator, the")
