"""Competing events against R's survival package: tests/reference/competing.R wrote the expected values."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from support import REFERENCE, analysed, finding, markdown, mentions, refusal

import statreport as sr

R = json.loads((REFERENCE / "competing.json").read_text(encoding="utf-8"))
MODEL = "Surv(years, status == 1) ~ x + arm"
BY_ARM = {"exposure": "arm", "times": [8]}
SAMPLING = {"weights": "weight", "weight_type": "sampling", "covariance": "model"}
STEPS = 3e-4
"""Past 100 times of events, neighbours share a step."""
NEW = pd.DataFrame({"x": [-1, 0.5], "arm": ["a", "b"]})
WORDS = {0: "Alive", 1: "Relapse", 2: "Died", 3: "Transplant"}


@pytest.fixture
def frame():
    return pd.read_csv(REFERENCE / "competing.csv").drop(columns="site")


def close(ours, theirs, rtol=1e-6):
    np.testing.assert_allclose(np.array(ours, float), np.array(theirs, float), rtol=rtol)


def field(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize(
    ("case", "times", "options"),
    [
        ("plain", "years", {}),
        ("tied", "whole", {"times": [4]}),
        ("sampling", "years", SAMPLING),
        ("frequency", "years", {"weights": "copies", "weight_type": "frequency"}),
        ("delayed", "entry, years", {}),
    ],
)
def test_observed_incidences_are_survfits(case, times, options, frame):
    model = analysed(f"Surv({times}, status == 1) ~ arm", frame, **BY_ARM | options)
    rows = sorted(model["incidence"], key=lambda row: (row["competing"], row["cause"], row["level"]))
    for name, values in R[case].items():
        close(field(rows, name), values)
    assert not model["kaplan_meier"]
    assert field(model["survival"], "median") == [None, None]
    time = rows[0]["time"]
    drawn = [
        curve["estimate"][np.searchsorted(curve["time"], time, "right") - 1] for curve in model["incidence_curves"]
    ]
    close(drawn, R[case]["estimate"])


@pytest.mark.parametrize(("case", "options"), [("standardised", {}), ("weighted", SAMPLING)])
def test_risks_and_margins_come_from_the_models_of_all_causes(case, options, frame):
    model = analysed(MODEL, frame, **BY_ARM, **options)
    close(field(model["risks"], "risk"), R[case], STEPS)
    close(next(row["estimate"] for row in model["margins"] if row["term"] == "arm"), np.diff(R[case])[0], STEPS)


def test_the_hazard_ratio_is_called_cause_specific(frame):
    model = analysed(MODEL, frame, **BY_ARM)
    close(field(model["coefficients"], "estimate"), R["coefficients"])
    assert model["measure"]["name"] == "cause-specific hazard ratio"
    close(model["outcomes"][0]["follow_up"], R["follow_up"])


def test_robust_errors_allow_for_every_cause():
    model = analysed(MODEL, REFERENCE / "competing.csv", **BY_ARM, cluster="site", covariance="model")
    [contrast] = model["marginal"]
    widths = [
        (special.logit(row["risk_upper"]) - special.logit(row["risk"])) * row["risk"] * (1 - row["risk"])
        for row in model["risks"]
    ]
    widths.append(contrast["risk_difference_upper"] - contrast["risk_difference"])
    close(np.divide(widths, stats.t.ppf(0.975, 31)), R["standardised_errors"], 1e-3)


def test_the_bootstrap_refits_every_cause():
    """Here the arms differ in the competing cause alone, whose model then gives most of the difference's error."""
    random = np.random.default_rng(3)
    arm = np.arange(400) % 2
    ends = random.exponential([np.full(400, 1.0), np.where(arm, 0.4, 3), np.full(400, 9.0)])
    frame = pd.DataFrame({"arm": arm, "years": ends.min(axis=0), "status": (ends.argmin(axis=0) + 1) % 3})
    options = {"exposure": "arm", "times": [2]}
    [delta] = analysed("Surv(years, status == 1) ~ arm", frame, **options)["marginal"]
    [drawn] = sr.analyze("Surv(years, status == 1) ~ arm", frame, bootstrap=400, **options).to_dict()["models"][0][
        "marginal"
    ]
    assert drawn["interval"] == "bootstrap"
    for limit in ("risk_difference_lower", "risk_difference_upper", "risk_lower", "risk_upper"):
        assert drawn[limit] == pytest.approx(delta[limit], abs=0.015)


def test_a_slope_is_that_of_the_predicted_incidence(frame):
    model = sr.fit(MODEL, frame, times=[8])
    above, below = (model.predict(frame.assign(x=frame["x"] + step))["risk_8"].mean() for step in (1e-5, -1e-5))
    close(model.margins("x")["estimate"][0], (above - below) / 2e-5, 1e-5)


def test_stored_results_predict_incidences(frame, command, tmp_path):
    sr.analyze(MODEL, frame, times=[8], bootstrap=0).save(tmp_path / "results.json")
    NEW.to_csv(tmp_path / "new.csv", index=False)
    command("predict", str(tmp_path), str(tmp_path / "new.csv"), "-o", str(tmp_path / "out.csv"))
    close(pd.read_csv(tmp_path / "out.csv")["risk_8"], R["predicted"], STEPS)


def test_a_prediction_has_the_error_of_the_same_standardised_risk(frame):
    formula = "Surv(years, status == 1) ~ arm"
    predicted = sr.fit(formula, frame, times=[8]).predict(NEW)
    hazards = -np.log1p(-predicted[["risk_8", "upper_8"]].to_numpy().T)
    ours = np.log(hazards[1] / hazards[0]) * hazards[0] * (1 - predicted["risk_8"])
    risk, upper = (
        np.array(field(analysed(formula, frame, **BY_ARM)["risks"], name)) for name in ("risk", "risk_upper")
    )
    close(ours, (special.logit(upper) - special.logit(risk)) * risk * (1 - risk), 0.02)


def test_many_event_times_hardly_move_a_risk():
    """Without censoring or predictors that matter, the risk is the share who had the event."""
    random = np.random.default_rng(1)
    ends = np.array([2 * random.weibull(3, 3000), random.exponential(2, 3000)])
    half = pd.DataFrame({"years": ends.min(axis=0), "status": ends.argmin(axis=0) + 1})
    frame = pd.concat([half.assign(arm="a"), half.assign(arm="b")], ignore_index=True)
    model = analysed("Surv(years, status == 1) ~ arm", frame, exposure="arm", times=[2.5], competing="status == 2")
    share = ((half["status"] == 1) & (half["years"] <= 2.5)).mean()
    assert field(model["risks"], "risk") == pytest.approx([share, share], abs=2e-4)


def test_validation_observes_the_cumulative_incidence(frame):
    model = analysed(MODEL, frame, **BY_ARM, validation=frame[frame["arm"] == "a"], thresholds=[0.3])
    [agreement] = model["validation"]["outcomes"][0]["agreement"]
    close(agreement["observed"], R["plain"]["estimate"][0])


def forms(frame):
    words = frame["status"].map(WORDS)
    died = (frame["status"] > 0).astype(int)
    return frame.assign(
        words=words,
        shifted=frame["status"] + 1,
        ended=died,
        cause=words.where(died == 1),
        flag=(frame["status"] == 1) * 1,
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("status", "options", "chosen"),
    [
        ("status == 1", {}, "status in [2, 3]"),
        ("status in [1]", {}, "status in [2, 3]"),
        ('words == "Relapse"', {}, 'words in ["Died", "Transplant"]'),
        ("relapse", {"derive": {"relapse": "status == 1"}}, "status in [2, 3]"),
        ('ended == 1 and cause == "Relapse"', {}, 'cause in ["Died", "Transplant"]'),
        ("shifted == 2", {"labels": {"shifted=1": "Lost to follow-up"}}, "shifted in [3, 4]"),
        ("shifted == 2", {"competing": "shifted > 2 and shifted != 9"}, None),
        ("flag", {"competing": 'cause != "Relapse"'}, None),
    ],
)
def test_competing_events_are_found_or_named(status, options, chosen, frame):
    formula = f"Surv(years, {status}) ~ x + arm"
    model = analysed(formula, forms(frame), **BY_ARM, **options)
    assert model["time_to_event"]["competing"] == (chosen or options["competing"])
    close(field(model["risks"], "risk"), R["standardised"], STEPS if chosen else 0.02)
    again = analysed(formula, forms(frame), **BY_ARM, **options | {"competing": model["time_to_event"]["competing"]})
    assert again["risks"] == model["risks"]


@pytest.mark.parametrize(
    ("status", "options"),
    [
        ("status > 0", {}),
        ("status == 1", {"competing": "none"}),
        ("two == 2", {}),
        ("CNSR == 0", {}),
        ('lost == "Died"', {}),
        ("grade >= 3", {}),
        ("status > 0 and years <= 10", {}),
        ("x > 0.5", {}),
    ],
)
def test_look_alikes_do_not_compete(status, options, frame):
    lost = frame["status"].map({0: "Alive", 1: "Died", 2: "Lost to follow-up", 3: "Withdrew consent"})
    frame = frame.assign(two=1 + (frame["status"] > 0), CNSR=frame["status"], lost=lost, grade=frame["status"] + 1)
    model = analysed(f"Surv(years, {status}) ~ arm", frame, **BY_ARM, **options)
    assert model["time_to_event"]["competing"] == "none"
    assert model["measure"]["name"] == "hazard ratio"
    assert model["kaplan_meier"]


def test_a_status_without_plain_censoring_is_asked_about(frame):
    told = refusal(sr.fit, "Surv(years, shifted == 2) ~ arm", forms(frame))
    mentions(told, "shifted", "censoring", 'competing = "shifted == 4"', 'competing = "none"')
    mentions(refusal(sr.fit, MODEL, frame, competing="status == 7"), "picks no row")


def test_a_rare_cause_has_a_baseline_alone(frame):
    frame.loc[frame.index[frame["status"] == 3][2:], "status"] = 2
    causes = analysed(MODEL, frame, **BY_ARM)["time_to_event"]["causes"]
    assert [(cause["values"], cause["adjusted"]) for cause in causes] == [(["2"], True), (["3"], False)]


def test_the_report_counts_them_and_quotes_no_median(frame, tmp_path):
    result = sr.analyze('Surv(years, words == "Relapse") ~ x + arm', forms(frame), **BY_ARM, bootstrap=0)
    count = (frame["status"] > 1).sum()
    mentions(finding(result, "competing-events"), str(count), 'competing = "none"')
    text = markdown(result, tmp_path)
    summary, methods = (text.partition(f"## {title}")[2].partition("\n## ")[0] for title in ("Summary", "Methods"))
    mentions(summary, "Follow-up ended with a competing event", f" in {count}", "cause-specific hazard ratio")
    mentions(methods, "Follow-up was censored at a competing event", "Aalen-Johansen", "cumulative incidences")
    assert "median time" not in text.lower()
    assert "Kaplan-Meier curve" not in text
    assert "1 − exp(−H" not in text


def test_risks_share_ties_among_the_causes(frame):
    formula, options = MODEL.replace("years", "whole"), {"exposure": "arm", "times": [4]}
    close(field(analysed(formula, frame, **options)["risks"], "risk"), R["shared_ties"]["standardised"], 1e-3)
    close(sr.fit(formula, frame, times=[4]).predict(NEW)["risk_4"], R["shared_ties"]["predicted"], 2e-3)
