"""Every analysis of a plan is cross-checked, and one that cannot be fitted is not left out in silence."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from support import finding, mentions, refusal, survey

import statreport as sr
from statreport.analysis import one_model
from statreport.analysis.carrying_out import carry_out
from statreport.questions.checking import second_fit
from statreport.questions.coefficients.trend import TREND
from statreport.results.sensitivity_records import SensitivityEstimate

FRAME = survey()
ORDERED = {"levels": {"group": ["a", "b", "c"]}}


def analyze(formula, frame=FRAME, **options):
    return sr.analyze(formula, frame, bootstrap=0, **options)


def test_a_crude_estimate_without_hc3_errors_is_noted():
    """One row has group "c" and no treatment. Only the crude models, being saturated, give it a cell of its own."""
    lone = (FRAME["group"] == "c") & (FRAME["treated"] == "No")
    frame = FRAME[~lone | (lone.cumsum() == 1)].assign(sex=lambda rows: np.resize(["f", "m"], len(rows)))
    result = analyze("score ~ sex * group + sex * treated + age", frame, covariance="hc3")
    mentions(finding(result, "unfitted"), "Crude estimate of sex: It could not be fitted", "hc3 is undefined")
    crude = {row["term"] for row in result.to_dict()["models"][0]["effects"] if row["crude"]}
    assert crude == {"group", "treated", "age"}


def test_complete_rows_that_leave_no_degrees_of_freedom_are_noted():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"firm": np.arange(60) // 3, "x": random.normal(size=60), "z": random.normal(size=60)})
    frame["y"] = frame["x"] + random.normal(size=60)
    frame.loc[(frame.index % 3 > 0) & ~frame.index.isin([1, 4]), "z"] = np.nan  # 22 rows for 20 firms and 2 slopes
    result = analyze("y ~ x + z | firm", frame, impute=2, cluster="firm")
    assert finding(result, "unfitted").startswith("Analysis of the complete rows: It could not be fitted")
    assert all(row["complete_rows"] is None and row["estimate"] for row in result.to_dict()["models"][0]["effects"])


def refusing(monkeypatch, role):
    def carry_out_unless_refused(analysis, *others):
        if analysis.role == role:
            raise sr.StatReportError("No luck.")
        return carry_out(analysis, *others)

    monkeypatch.setattr(one_model, "carry_out", carry_out_unless_refused)


def test_a_trend_that_cannot_be_fitted_is_noted_under_its_label_and_model(monkeypatch):
    refusing(monkeypatch, TREND)
    result = analyze("score ~ group + x", labels={"group": "Stage"}, **ORDERED)
    assert finding(result, "unfitted") == "Test for a trend in stage: It could not be fitted, and is left out. No luck."
    models = [{"name": "Small", "formula": "score ~ x"}, {"name": "Full", "formula": "score ~ group + x"}]
    assert finding(analyze("score ~ x", models=models, **ORDERED), "unfitted").startswith("Full: Test for a trend in ")


def test_a_refusal_inside_the_cross_check_is_no_fault_of_the_study(monkeypatch):
    def refuse(*_):
        raise sr.StatReportError("Outside the domain.")

    monkeypatch.setattr(second_fit.SecondFit, "contrasts", refuse)
    result = analyze("score ~ x + age")
    assert "unfitted" not in {found["code"] for found in result.findings}
    assert not {"effects", "crude"} & result.to_dict()["models"][0]["crosscheck"]["compared"].keys()


def test_every_analysis_of_a_plan_is_cross_checked(monkeypatch):
    fitted, checked = {}, []

    def recording(analysis, *others):
        analysed = carry_out(analysis, *others)
        fitted[analysis.heading] = analysed.outcomes[0]
        return analysed

    original = second_fit.SecondFit.contrasts

    def comparing(second, *others):
        checked.append(second.estimates)
        return original(second, *others)

    monkeypatch.setattr(one_model, "carry_out", recording)
    monkeypatch.setattr(second_fit.SecondFit, "contrasts", comparing)
    results = analyze(
        "score ~ treated + group + x",
        FRAME.assign(x=FRAME["x"].mask(FRAME.index % 7 == 0)),
        exposure="treated",
        impute=2,
        subgroups=["group"],
        sensitivity=[{"name": "Young", "exclude": "age > 55"}],
        **ORDERED,
    ).to_dict()
    assert len(fitted) == 8  # the model, three crude fits, the complete rows, a trend, a subgroup and a variation
    assert [name for name, estimates in fitted.items() if not any(estimates is other for other in checked)] == []
    [model], [variation] = results["models"], results["sensitivity_analyses"]
    assert {"pooled", "crude", "complete_rows", "trends"} <= model["crosscheck"]["compared"].keys()
    for record in (model, *model["subgroup_analyses"], variation["model"]):
        assert record["crosscheck"]["status"] == "agreed"


def test_a_variation_is_judged_by_the_interval_that_is_reported(monkeypatch):
    seen = []
    monkeypatch.setattr(SensitivityEstimate, "lies_within", lambda _, main: seen.append((main.lower, main.upper)))
    varied = [{"name": "Young", "exclude": "age > 55"}]
    result = analyze("ill ~ treated", family="poisson", exposure="treated", sensitivity=varied)
    [row] = result.to_dict()["models"][0]["marginal"]
    assert row["interval"] == "score"
    assert seen == [pytest.approx(np.log([row["risk_ratio_lower"], row["risk_ratio_upper"]]))]


def test_validation_data_are_refused_before_a_variation_is_imputed():
    stages = []
    message = refusal(
        analyze,
        "ill ~ treated + x",
        FRAME.assign(x=FRAME["x"].mask(FRAME.index % 7 == 0)),
        models=[{"name": "A", "formula": "ill ~ treated + x"}, {"name": "B", "formula": "ill ~ treated"}],
        exposure="treated",
        sensitivity=[{"name": "Imputed", "impute": 2}],
        validation=FRAME.drop(columns="x"),
        progress=lambda stage, *_: stages.append(stage),
    )
    mentions(message, "validation data")
    assert stages == ["Reading the data"]


def test_no_fit_outlives_its_study(monkeypatch):
    designs = []

    def recording(analysis, *others):
        designs.append(weakref.ref(analysis.model.design))
        return carry_out(analysis, *others)

    monkeypatch.setattr(one_model, "carry_out", recording)
    analyze("ill ~ x")  # what is imported on first use may keep its frames
    designs.clear()
    gc.disable()
    try:
        analyze("ill ~ x + group")
        assert designs
        assert not any(design() for design in designs)
    finally:
        gc.enable()
