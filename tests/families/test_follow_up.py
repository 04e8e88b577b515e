"""Follow-up that is not what it seems: flags for censoring, dates, late entry, and groups that end early."""

import numpy as np
import pandas as pd
import pytest
from support import analysed, finding, markdown, mentions, refusal

import statreport as sr


@pytest.fixture
def frame():
    random = np.random.default_rng(5)
    arm = np.arange(240) % 2
    ends = random.exponential(np.where(arm, 600, 300)) + 1
    losses = random.uniform(200, 1500, 240)
    entered = pd.Timestamp("2016-01-01") + pd.to_timedelta(random.integers(0, 700, 240), "D")
    days = np.minimum(ends, losses).round()
    return pd.DataFrame(
        {
            "arm": np.where(arm, "Drug", "Control"),
            "days": days,
            "died": (ends < losses) * 1,
            "entered": entered,
            "ended": entered + pd.to_timedelta(days, "D"),
        }
    )


def effect(formula, frame, **options):
    return analysed(formula, frame, **options)["coefficients"][0]["estimate"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["CNSR", "is_censored", "isCensored", "censor", "OS_CNSR", "alive"])
def test_a_flag_for_censoring_is_asked_about_and_both_answers_work(name, frame):
    right = effect("Surv(days, died) ~ arm", frame)
    flagged = frame.assign(**{name: 1 - frame["died"]}).drop(columns="died")
    mentions(refusal(sr.fit, f"Surv(days, {name}) ~ arm", flagged), f"{name} == 0", f'as_is = ["{name}"]')
    assert effect(f"Surv(days, {name} == 0) ~ arm", flagged) == pytest.approx(right)
    assert effect(f"Surv(days, {name}) ~ arm", frame.rename(columns={"died": name}), as_is=[name]) == pytest.approx(
        right
    )


@pytest.mark.parametrize("name", ["uncensored", "not_censored", "census_death", "status", "licensed"])
def test_other_names_are_not(name, frame):
    renamed = frame.rename(columns={"died": name})
    assert effect(f"Surv(days, {name}) ~ arm", renamed) == pytest.approx(effect("Surv(days, died) ~ arm", frame))


@pytest.mark.parametrize(("censored", "event"), [("Lost", "Death"), ("Survived", "Died"), ("censored", "Amputation")])
def test_the_value_that_is_not_called_censored_is_the_event(censored, event, frame):
    named = frame.assign(status=np.where(frame["died"], event, censored))
    assert effect("Surv(days, status) ~ arm", named) == pytest.approx(effect("Surv(days, died) ~ arm", frame))


def test_value_labels_say_which_code_is_censoring(frame, tmp_path):
    right = effect("Surv(days, died) ~ arm", frame)
    coded = frame[["arm", "days"]].assign(status=1 - frame["died"])
    coded.to_stata(tmp_path / "trial.dta", write_index=False, value_labels={"status": {0: "Death", 1: "Censored"}})
    assert effect("Surv(days, status) ~ arm", tmp_path / "trial.dta") == pytest.approx(right)
    assert effect("Surv(days, status) ~ arm", coded, labels={"status=1": "Censored"}) == pytest.approx(right)


@pytest.mark.parametrize(
    ("times", "options"),
    [
        ("entered, ended", {}),
        ("days(entered), days(ended)", {}),
        ("years(entered), years(ended)", {}),
        ("days(entered) / 7, days(ended) / 7", {}),
        ("start, stop", {"derive": {"start": "days(entered)", "stop": "days(ended)"}}),
        ("days(ended)", {}),
    ],
)
def test_dates_are_no_times_of_follow_up(times, options, frame):
    mentions(refusal(sr.fit, f"Surv({times}, died) ~ arm", frame, **options), '"days(ended) - days(entered)"')


def test_the_advice_about_dates_gives_the_medians_since_entry(frame):
    ours, right = (
        analysed(f"Surv({time}, died) ~ arm", frame, exposure="arm")["survival"]
        for time in ("days(ended) - days(entered)", "days")
    )
    assert ours == right


def test_the_calendar_gives_hazard_ratios_alone(frame, tmp_path):
    formula = "Surv(days(entered), days(ended), died) ~ arm"
    result = sr.analyze(formula, frame, exposure="arm", as_is=["ended"], bootstrap=0)
    [model] = result.to_dict()["models"]
    assert not model["survival"]
    start = (frame["entered"] - frame["entered"].min()).dt.days
    right = effect("Surv(start, stop, died) ~ arm", frame.assign(start=start, stop=start + frame["days"]))
    assert model["coefficients"][0]["estimate"] == pytest.approx(right)
    mentions(markdown(result, tmp_path), "time scale was the calendar")
    mentions(refusal(sr.fit, formula, frame, as_is=["ended"], times=[365]), "calendar", "Leave times out")


@pytest.mark.parametrize("design", ["cohort", "trial"])
def test_one_early_entrant_moves_no_curve_and_no_risk(design, frame, tmp_path):
    late = frame[["arm", "died"]].assign(start=5000, stop=5000 + frame["days"])
    early = pd.concat(
        [late, pd.DataFrame({"arm": ["Drug"], "died": 1, "start": 4000, "stop": 4100})], ignore_index=True
    )
    options = {"exposure": "arm", "design": design, "bootstrap": 0}
    result = sr.analyze("Surv(start, stop, died) ~ arm", early, times=[5400], **options)
    [model] = result.to_dict()["models"]
    [right] = sr.analyze("Surv(days, died) ~ arm", frame, times=[400], **options).to_dict()["models"]
    assert [group["median"] - 5000 for group in model["survival"]] == [group["median"] for group in right["survival"]]
    assert [row["risk"] for row in model["risks"]] == pytest.approx([row["risk"] for row in right["risks"]])
    mentions(finding(result, "late-start"), "5,000", "1 earlier event")
    mentions(markdown(result, tmp_path), "Curves start at time 5,000, since too few had entered")


@pytest.mark.parametrize("design", ["cohort", "trial"])
def test_a_group_has_no_risk_past_its_own_follow_up(design, frame, tmp_path):
    cut = (frame["arm"] == "Drug") & (frame["days"] > 300)
    frame = frame.assign(days=frame["days"].mask(cut, 300), died=frame["died"].mask(cut, 0))
    options = {"exposure": "arm", "design": design, "times": [200, 700]}
    result = sr.analyze("Surv(days, died) ~ arm", frame, bootstrap=50, **options)
    [model] = result.to_dict()["models"]
    assert [(row["level"], row["time"]) for row in model["risks"] if row["risk"] is None] == [("Drug", 700)]
    late = model["marginal"][1]
    assert {late[name] for name in late if name.startswith(("risk", "nnt"))} == {None}
    assert [row["estimate"] is None for row in model["margins"]] == [False, True]
    mentions(finding(result, "beyond-follow-up"), "700", "Drug", "at most 300")
    mentions(markdown(result, tmp_path), "No risk by 700 days is given", "ended at about 300 days")
    predicted = sr.fit("Surv(days, died) ~ arm", frame, **options).predict(pd.DataFrame({"arm": ["Control", "Drug"]}))
    assert predicted[["risk_200", "risk_700"]].isna().to_numpy().tolist() == [[False, False], [False, True]]


@pytest.mark.parametrize("status", ["status == 1", "status > 0"])
def test_no_stored_curve_holds_a_rows_own_time(status):
    random = np.random.default_rng(8)
    frame = pd.DataFrame({"years": random.exponential(5, 60), "status": np.arange(60) % 3, "arm": np.arange(60) % 2})
    model = analysed(f"Surv(years, {status}) ~ arm", frame, exposure="arm")
    stored = [time for curve in model["kaplan_meier"] + model["incidence_curves"] for time in curve["time"]]
    stored += [time for panel in model["schoenfeld"] for time in panel["residuals"]["x"]]
    assert len(stored) > 20
    assert not np.isclose(np.array(stored)[:, None], frame["years"], rtol=1e-7).any()


def test_small_strata_are_counted_and_not_named(frame):
    frame = frame.assign(family=[f"Family{row // 6}" for row in range(240)])
    formula = "Surv(days, died) ~ arm + strata(family)"
    assert "Family" not in finding(sr.analyze(formula, frame, times=[900], bootstrap=0), "beyond-follow-up")
    assert "Family" in finding(
        sr.analyze(formula, frame, times=[900], bootstrap=0, keep_levels=True), "beyond-follow-up"
    )


def test_risks_start_with_the_curves_when_one_group_enters_late(frame):
    late = frame[["arm", "died"]].assign(start=5000, stop=5000 + frame["days"])
    controls = late[late["arm"] != "Drug"].head(40).assign(start=4000, stop=lambda rows: rows["stop"] - 900)
    entrant = pd.DataFrame({"arm": ["Drug"], "died": 1, "start": 4000, "stop": 4100})
    early = pd.concat([late, controls, entrant], ignore_index=True)
    model = analysed("Surv(start, stop, died) ~ arm", early, exposure="arm", times=[5400])
    ratio = np.exp(model["coefficients"][0]["estimate"])
    risks = np.where(early["arm"] == "Drug", ratio, 1)
    deaths = early.query("died == 1 and 5000 < stop <= 5400")["stop"]
    hazard = sum(1 / risks[(early["start"] < time) & (early["stop"] >= time)].sum() for time in deaths)
    assert [row["risk"] for row in model["risks"]] == pytest.approx(-np.expm1(-hazard * np.array([1, ratio])), rel=2e-3)
