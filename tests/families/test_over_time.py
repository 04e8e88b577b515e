"""Restricted means and hazard ratios by period, against R's survival."""

import json
import math
import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statreport as sr
from statreport.estimates.survival.time_lost import GroupCurves
from statreport.fitting.hazard_model import HazardEstimates
from statreport.questions.survival import period_question

R = json.loads((Path(__file__).parents[1] / "reference" / "over_time.json").read_text())
COHORT = pd.DataFrame(R["data"])
ADJUSTED = "Surv(time, died) ~ a + x"
SAMPLED = {"weights": "w", "weight_type": "sampling"}


def analysed(formula=ADJUSTED, frame=COHORT, **options):
    defaults = {"exposure": "a", "bootstrap": 0, "covariance": "model", "as_is": list(frame)}
    return sr.analyze(formula, frame, **defaults | options)


def model_of(*arguments, **options):
    model = analysed(*arguments, **options).to_dict()["models"][0]
    assert model["crosscheck"]["status"] != "differs"
    return model


def column(rows, name="estimate"):
    return [row[name] for row in rows]


@pytest.mark.parametrize(
    ("case", "formula", "options"),
    [
        ("plain", ADJUSTED, {}),
        ("weighted", ADJUSTED, SAMPLED),
        ("propensity", "Surv(time, died) ~ a", {"propensity": "x"}),
        ("late", "Surv(entry, time, died) ~ a + x", {}),
        ("competing", "Surv(time, status == 1) ~ a + x", {}),
    ],
)
def test_areas_under_the_curves(case, formula, options):
    model = model_of(formula, times=[4], **options)
    for name, expected in R[case].items():
        assert column(model["rmst"], name) == pytest.approx(expected, rel=1e-6)
    assert column(model["rmst_differences"]) == pytest.approx(np.diff(R[case]["estimate"]), rel=1e-5)
    assert model["rmst"][0]["measure"] == ("time lost" if case == "competing" else "time free")
    compared = model["crosscheck"]["compared"]
    assert compared["restricted_means"]["estimates"] == 3
    assert case == "propensity" or compared["adjusted_restricted_means"]["estimates"] == 3


def test_adjusted_means_and_their_errors():
    model = model_of(times=[4])
    for name, expected in R["adjusted"].items():
        rows = model["adjusted_rmst"] + model["adjusted_rmst_differences"]
        assert column(rows, name) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("case", "formula", "options", "clusters"),
    [
        ("periods", ADJUSTED, {}, np.inf),
        ("periods_late", "Surv(entry, time, died) ~ a + x", {}, np.inf),
        ("periods_clustered", ADJUSTED, {"cluster": "site"}, 30),
        ("periods_weighted", ADJUSTED, SAMPLED, 240),
        ("periods_propensity", ADJUSTED, {"propensity": "x"}, None),
    ],
)
def test_ratios_by_period(case, formula, options, clusters):
    model = model_of(formula, periods=[3, 1], **options)
    rows = model["period_effects"]
    assert column(rows) == pytest.approx(R[case]["estimate"], rel=1e-5)
    if clusters:
        assert column(rows, "std_error") == pytest.approx(np.divide(R[case]["std_error"], (1 - 1 / clusters) ** 0.5))
    exposed = COHORT.query("a == 1 and died == 1")["time"]
    assert column(rows, "exposed_events") == pd.cut(exposed, [0, 1, 3, 99]).value_counts(sort=False).tolist()
    assert model["crosscheck"]["compared"]["periods"]["errors"] == 3


def test_the_test_that_periods_differ():
    assert model_of(periods=[1, 3], interval="profile")["periods_p"] == pytest.approx(R["periods"]["p"], rel=1e-4)


def test_a_frequency_weight_repeats_its_row():
    counts = np.random.default_rng(1).integers(1, 4, len(COHORT))
    options = {"times": [4], "periods": [2]}
    grouped = model_of(frame=COHORT.assign(n=counts), weights="n", weight_type="frequency", **options)
    repeated = model_of(frame=COHORT.loc[COHORT.index.repeat(counts)], **options)
    for table in ("rmst", "adjusted_rmst_differences", "period_effects"):
        for name in ("estimate", "std_error"):
            assert column(grouped[table], name) == pytest.approx(column(repeated[table], name), rel=1e-4)


def test_imputed_sets_are_pooled_and_checked():
    frame = COHORT.assign(x=COHORT["x"].mask(COHORT.index % 7 == 0))
    model = model_of(frame=frame, impute=3, times=[4], periods=[2])
    assert column(model["rmst"]) == pytest.approx(R["plain"]["estimate"])
    assert model["adjusted_rmst_differences"][0]["estimate"] == pytest.approx(R["adjusted"]["estimate"][2], abs=0.1)
    assert {"periods", "adjusted_restricted_means"} <= set(model["crosscheck"]["compared"])


def test_resamples_spread_as_the_errors_say():
    model = model_of(times=[4], periods=[2], bootstrap=400)
    for table in ("rmst_differences", "adjusted_rmst", "adjusted_rmst_differences", "period_effects"):
        for row, side in product(model[table], ("lower", "upper")):
            assert row[f"bootstrap_{side}"] == pytest.approx(row[side], abs=0.6 * row["std_error"])


@pytest.mark.slow
@pytest.mark.parametrize("shown", ["model", "bootstrap"])
def test_only_the_chosen_interval_of_a_period_is_shown(shown, tmp_path):
    result = analysed(periods=[2], bootstrap=50, show_intervals=shown)
    row, text = result.to_dict()["models"][0]["period_effects"][1], summary_of(result, tmp_path)[1]
    for kind, stem in (("model", ""), ("bootstrap", "bootstrap_")):
        interval = " to ".join(f"{np.exp(row[stem + side]):.2f}" for side in ("lower", "upper"))
        assert (interval in text) == (kind == shown)


def test_a_resample_of_periods_has_its_own_score():
    options = {"periods": [2], "times": [4], "propensity": "x", "estimand": "ate"}
    result = analysed("Surv(time, died) ~ a", bootstrap=1, **options)
    drawn = COHORT.loc[COHORT.index.repeat(next(iter(result.models.values())).bootstrap(1).counts(0).astype(int))]
    ours, again = result.to_dict()["models"][0], model_of("Surv(time, died) ~ a", drawn, **options)
    for table in ("period_effects", "rmst_differences"):
        assert column(ours[table], "bootstrap_lower") == pytest.approx(column(again[table]), abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"propensity": "x", "estimand": "ate"}])
def test_a_subgroup_has_what_its_rows_would_have_alone(options, tmp_path):
    options = options | {"times": [4], "periods": [2]}
    frame = COHORT.assign(side=np.resize(["left", "right"], len(COHORT)))
    result = analysed(frame=frame, subgroups=["side"], **options)
    model = result.to_dict()["models"][0]
    assert model["crosscheck"]["compared"]["periods"]["estimates"] == 6
    assert model["crosscheck"]["status"] != "differs"
    left, right = model["subgroup_analyses"][0]["over_time"]
    alone = model_of(frame=frame.query("side == 'right'"), **options)
    for table in ("rmst_differences", "adjusted_rmst_differences", "period_effects"):
        for name in ("estimate", "std_error"):
            assert column(right[table], name) == pytest.approx(column(alone[table], name), rel=1e-5)
        one, other = left[table][0], right[table][0]
        z = (one["estimate"] - other["estimate"]) / np.hypot(one["std_error"], other["std_error"])
        assert one["interaction_p"] == pytest.approx(math.erfc(abs(z) / 2**0.5))
    assert summary_of(result, tmp_path)[1].count("repeated on each subgroup") == 2


def test_a_subgroups_means_keep_the_chosen_reference():
    frame = COHORT.assign(side=np.resize(["left", "right"], len(COHORT)), a=COHORT.a.map({0: "p", 1: "q"}))
    differences = {}
    for reference in "pq":
        model = model_of(frame=frame, subgroups=["side"], times=[4], reference={"a": reference})
        parts = model["subgroup_analyses"][0]["over_time"]
        rows = [row for part in parts for row in part["rmst_differences"] + part["adjusted_rmst_differences"]]
        assert column(rows, "against") == [reference] * 4
        differences[reference] = np.array(column(rows))
    assert differences["q"] == pytest.approx(-differences["p"], rel=1e-5)


def test_a_time_past_a_groups_follow_up_has_no_mean():
    frame = COHORT.query("a == 0 or time < 5")
    model = model_of(frame=frame, times=[6])
    assert [row["estimate"] is None for row in model["rmst"] + model["rmst_differences"]] == [False, True, True]


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        (ADJUSTED, {"periods": [1, 50]}, "no event in the period after 50"),
        (ADJUSTED, {"periods": [1], "exposure": None}, "option exposure"),
        (ADJUSTED, {"periods": [1], "penalty": "ridge", "alpha": 0.1}, "penalty"),
        ("died ~ a", {"periods": [1]}, "periods is for a time to an event"),
    ],
)
def test_refusals(formula, options, words):
    with pytest.raises(sr.StatReportError, match=words):
        analysed(formula, **options)


def summary_of(result, tmp_path):
    result.save(tmp_path / "report.md")
    text = (tmp_path / "report.md").read_text()
    return text.split("## Summary")[1].split("##")[0], text


def test_crossing_hazards_bring_both_unasked_and_the_summary_quotes_the_adjusted_difference(tmp_path):
    summary, text = summary_of(analysed(), tmp_path)
    assert re.search(r"In a post hoc analysis, the hazard ratio was .* up to time 1, .* after time 2\.", summary)
    assert re.search(rf"adjusted restricted mean .* was {abs(R['adjusted']['estimate'][2]):.2f}", summary)
    assert "unadjusted" not in summary
    assert "not prespecified" in text


def test_proportional_hazards_bring_neither():
    model = model_of(ADJUSTED, exposure="x", frame=COHORT.query("a == 0").assign(a=np.resize([0, 1], 123)))
    assert not model["rmst"] + model["period_effects"]


def test_a_group_without_events_in_a_period_is_named(tmp_path):
    frame = COHORT.assign(a=COHORT["a"].map({0: "control", 1: "surgery"}))
    result = analysed(frame=frame, periods=[0.1])
    assert [row["estimate"] is None for row in result.to_dict()["models"][0]["period_effects"]] == [True, False]
    assert re.search(r"There were no events [^.]*surgery[^.]* up to time 0\.1", summary_of(result, tmp_path)[1])


@pytest.mark.parametrize(
    ("owner", "name", "spoil", "quantity"),
    [
        (GroupCurves, "time_lost", lambda lost: lost._replace(values=lost.values * 0.98), "restricted_means"),
        (GroupCurves, "time_lost", lambda lost: lost._replace(influences=lost.influences * 0.98), "restricted_means"),
        (
            HazardEstimates,
            "time_lost",
            lambda lost: lost._replace(values=lost.values * 0.98),
            "adjusted_restricted_means",
        ),
        (
            period_question,
            "PeriodEffect",
            lambda row: row.model_copy(update={"estimate": row.estimate * 0.98}),
            "periods",
        ),
    ],
)
def test_a_planted_fault_is_caught(monkeypatch, owner, name, spoil, quantity):
    right = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments, **named: spoil(right(*arguments, **named)))
    verdict = analysed(times=[4], periods=[1]).to_dict()["models"][0]["crosscheck"]
    assert {name for name, size in verdict["differences"].items() if size > verdict["tolerances"][name]} == {quantity}


def test_the_plain_page_tells_the_adjusted_difference(tmp_path):
    analysed(times=[4], style="plain").save(tmp_path / "page.md")
    told = rf"was {R['adjusted']['estimate'][2]:.2f} units of time longer .*, other things being equal"
    assert re.search(told, (tmp_path / "page.md").read_text())
