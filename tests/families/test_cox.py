"""Cox regression against R's survival package: tests/reference/cox.R wrote the expected values."""

import json
import weakref

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE, analysed, estimates_of, finding, mentions, refusal

import statreport as sr

R = json.loads((REFERENCE / "cox.json").read_text(encoding="utf-8"))
BASIC = "Surv(months, died) ~ x + arm"
INTERVALS = "Surv(entry, months, died) ~ x + arm + strata(centre)"
SAMPLING = {"weights": "weight", "weight_type": "sampling", "covariance": "model"}
MODELS = {
    "plain": (BASIC, {}),
    "strata": (f"{BASIC} + strata(centre)", {}),
    "intervals": (INTERVALS, {}),
    "offset": (f"{BASIC} + offset(shift)", {}),
    "frequency": (BASIC, {"weights": "copies", "weight_type": "frequency"}),
    "sampling": (BASIC, SAMPLING),
    "clusters": (INTERVALS, {"cluster": "site", "covariance": "model"}),
}
NEW = pd.DataFrame({"x": [-1, 0.5], "arm": ["a", "b"], "centre": ["p", "q"], "shift": [0.1, -0.2]})


@pytest.fixture
def frame():
    return pd.read_csv(REFERENCE / "follow_up.csv")


def close(ours, theirs, rtol=1e-6):
    np.testing.assert_allclose(np.array(ours, float), np.array(theirs, float), rtol=rtol)


def field(rows, name):
    return [row[name] for row in rows]


@pytest.mark.parametrize("case", MODELS)
def test_the_model_is_coxphs(case, frame):
    formula, options = MODELS[case]
    model = analysed(formula, frame, **options)
    for name in ("estimate", "std_error"):
        close(field(model["coefficients"], name), R[case][name])
    close(model["metrics"]["concordance"]["estimate"], R[case]["concordance"])
    assert model["crosscheck"]["status"] == "agreed"
    if case != "sampling":  # there the weights are rescaled
        close(model["metrics"]["log_likelihood"]["estimate"], R[case]["log_likelihood"])
    if "proportional" in R[case]:
        close([*field(model["terms"], "proportional_p"), model["proportional_p"]], R[case]["proportional"], 1e-5)


@pytest.mark.parametrize("case", [case for case in MODELS if "predicted" in R[case]])
def test_predicted_risks_are_survfits(case, frame):
    formula, options = MODELS[case]
    predicted = sr.fit(formula, frame, times=[10], **options).predict(NEW)
    for name, values in R[case]["predicted"].items():
        close(predicted[f"{name}_10"], values)


def test_stored_results_predict_risks(frame, command, tmp_path):
    longer = [{"name": "Followed for longer", "formula": "Surv(100 * months, died) ~ arm", "competing": "none"}]
    sr.analyze(INTERVALS, frame, times=[10, 500], outcomes=longer, bootstrap=0).save(tmp_path / "results.json")
    NEW.to_csv(tmp_path / "new.csv", index=False)
    command("predict", str(tmp_path), str(tmp_path / "new.csv"), "-o", str(tmp_path / "out.csv"))
    predicted = pd.read_csv(tmp_path / "out.csv")
    close(predicted["upper_10"], R["intervals"]["predicted"]["upper"])
    assert predicted["risk_500"].isna().all()
    assert set(predicted["note"]) == {"a time is outside follow-up"}


@pytest.mark.parametrize(
    ("case", "formula", "options"),
    [("curves", BASIC, {}), ("delayed_curves", INTERVALS, {}), ("weighted_curves", BASIC, SAMPLING)],
)
def test_kaplan_meier_curves_are_survfits(case, formula, options, frame):
    model = analysed(formula, frame, exposure="arm", **options)
    for name in ("median", "median_lower", "median_upper"):
        close(field(model["survival"], name), R[case][name])
    curves = model["kaplan_meier"]
    for name in ("survival", "lower", "upper"):
        close([curve[name][np.searchsorted(curve["time"], 10, "right") - 1] for curve in curves], R[case][name])
    if not options:
        assert [curve["at_risk"][curve["risk_times"].index(10)] for curve in curves] == R[case]["at_risk"]


def test_the_log_rank_test_and_the_median_follow_up(frame):
    model = analysed(BASIC, frame, exposure="arm")
    close(model["logrank_p"], R["logrank"])
    close(model["outcomes"][0]["follow_up"], R["follow_up"])
    close(analysed(BASIC, frame, exposure="arm", **SAMPLING)["logrank_p"], R["weighted_logrank"])


def split_at_month_8(frame):
    early = frame.assign(start=0, months=frame["months"].clip(upper=8), died=frame["died"] * (frame["months"] <= 8))
    return pd.concat([early, frame[frame["months"] > 8].assign(start=8)])


def test_splitting_follow_up_changes_nothing(frame):
    options = {"exposure": "arm", "times": [10], "cluster": "site", "covariance": "model"}
    whole = analysed(BASIC, frame, **options)
    split = analysed("Surv(start, months, died) ~ x + arm", split_at_month_8(frame), **options)
    for table, name in (("coefficients", "std_error"), ("risks", "risk_upper"), ("survival", "median_lower")):
        close(field(split[table], name), field(whole[table], name))
    for name in ("logrank_p", "proportional_p"):
        close(split[name], whole[name])


def test_standardised_risks_are_weighted_means_of_survfits(frame):
    model = analysed(BASIC, frame, exposure="arm", times=[10], **SAMPLING)
    close(field(model["risks"], "risk"), R["standardised"])
    close(field(model["marginal"], "risk_ratio"), np.divide(R["standardised"][1:], R["standardised"][0]))


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, SAMPLING | {"covariance": "auto"}])
def test_the_delta_method_and_the_bootstrap_agree_on_risks(options, frame):
    widths = []
    for count in (0, 1000):
        model = analysed(f"{BASIC} + strata(centre)", frame, exposure="arm", times=[6, 15], bootstrap=count, **options)
        limits = [(row["risk_lower"], row["risk_upper"]) for row in model["risks"]]
        limits += [(row["risk_difference_lower"], row["risk_difference_upper"]) for row in model["marginal"]]
        widths.append(np.diff(limits))
    close(*widths, rtol=0.2)


@pytest.mark.parametrize("options", [{}, SAMPLING, {"cluster": "site", "covariance": "model"}])
def test_a_stored_baseline_keeps_the_whole_error(options, frame):
    """With one predictor, its standardised risk is a prediction: their errors take different routes."""
    formula = "Surv(months, died) ~ arm"
    [row, *_] = analysed(formula, frame, times=[10], **options)["risks"]
    predicted = sr.fit(formula, frame, times=[10], **options).predict(NEW).iloc[0]
    risk = row["risk"]
    from_logit = np.log(row["risk_upper"] / (1 - row["risk_upper"]) * (1 - risk) / risk) * risk * (1 - risk)
    hazard = -np.log1p(-risk)
    close(np.log(-np.log1p(-predicted["upper_10"]) / hazard) * hazard * (1 - risk), from_logit)


def test_a_time_beyond_follow_up_is_said_so(frame):
    longest = frame["months"].max()
    for entry in (sr.analyze, sr.fit):
        with pytest.raises(sr.StatReportError, match=f"times has 365, .* the longest was {longest:g}. "):
            entry(BASIC, frame, times=[10, 365])
    result = sr.analyze(BASIC, frame, exposure="arm", times=[10, longest], bootstrap=0)
    assert set(result.table("risks")["time"]) == {10, longest}
    frame.loc[frame["months"] < 5, "centre"] = "early"
    result = sr.analyze(f"{BASIC} + strata(centre)", frame, exposure="arm", times=[10], bootstrap=0)
    mentions(finding(result, "beyond-follow-up"), '"early"', "No standardised risk")


def test_schoenfeld_residuals_are_means_of_several_events(frame):
    shown = analysed(BASIC, frame)["schoenfeld"][0]["residuals"]
    assert shown["x"][0] == 1
    close(shown["y"][0], R["first_residuals"], 1e-5)
    assert len(shown["x"]) <= frame["died"].sum() / 5


def test_crossing_hazards_are_found():
    random = np.random.default_rng(0)
    arm = np.arange(300) % 2
    frame = pd.DataFrame({"arm": arm, "x": random.normal(size=300), "t": random.weibull(1 + 2 * arm), "died": 1})
    message = finding(sr.analyze("Surv(t, died) ~ arm + x", frame, bootstrap=0), "non-proportional-hazards")
    mentions(message, "hazard ratio for arm changed")


def test_a_level_without_events_is_named_and_the_rest_stand(frame):
    frame.loc[frame["arm"] == "c", "died"] = 0
    result = sr.analyze(BASIC, frame, exposure="arm", times=[10], bootstrap=20)
    mentions(finding(result, "separation"), "monotone likelihood", "no events in the 63 observations whose arm was c")
    table = result.table("coefficients")
    assert table["status"].tolist() == ["estimated", "estimated", "separated"]
    close(table["estimate"][:2], R["without_c"]["estimate"])
    close(table["std_error"][:2], R["without_c"]["std_error"])


@pytest.mark.parametrize("outcome", ["Surv(months, died)", "Surv(entry, months, died)"])
def test_a_number_that_orders_the_events_is_named(outcome, frame):
    frame["late"] = frame["months"] ** 2
    result = sr.analyze(f"{outcome} ~ late + x", frame, bootstrap=0)
    mentions(finding(result, "separation"), "monotone likelihood", "late")
    # In the limit, an event is compared only with rows that end when it does.
    within = sr.fit("Surv(months, died) ~ x + strata(months)", frame).coefficients
    close(result.table("coefficients")["estimate"][1], within["estimate"][0], 1e-5)


def test_resamples_that_lose_a_levels_only_event_are_infinite(frame):
    only = frame.index[(frame["arm"] == "c") & (frame["died"] == 1) & (frame["months"] == 2)][0]
    frame.loc[(frame["arm"] == "c") & (frame.index != only), "died"] = 0
    boot = sr.fit(BASIC, frame).bootstrap(30)
    assert (boot.draws[:, 2] == -np.inf).tolist() == [boot.counts(index)[only] == 0 for index in range(30)]


def test_a_predictor_that_strata_determine_is_named(frame):
    result = sr.analyze(f"{BASIC} + centre + strata(site)", frame.assign(centre=frame["site"] % 2), bootstrap=0)
    mentions(finding(result, "collinear"), "centre")
    assert result.table("coefficients")["estimate"].isna().tolist() == [False, False, False, True]


def test_events_limit_the_size_and_censoring_does_not(frame):
    model = analysed(BASIC, frame.assign(died=(frame.index > 1).astype(int)))
    assert model["diagnostics"][0]["size"]["cases"] == 178
    assert model["diagnostics"][0]["sparse"] == []


def test_times_that_differ_by_rounding_are_tied(frame):
    frame["months"] = (frame["months"] / 10 + frame["x"]) - frame["x"]
    model = analysed(BASIC, frame)
    close(field(model["coefficients"], "estimate"), R["plain"]["estimate"])
    assert model["crosscheck"]["status"] == "agreed"


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [("months", -1, "negative"), ("entry", 60, "not after"), ("died", 9, '"9" (2 rows). It is "9"')],
)
def test_bad_rows_are_named(name, value, words, frame):
    frame.loc[[4, 9], name] = value
    formula = INTERVALS if name == "entry" else BASIC
    mentions(refusal(sr.fit, formula, frame), name, words, "2 rows (row 5 and 10)")


@pytest.mark.slow
def test_a_study_is_started_run_and_verified(frame, study, command):
    frame[["x", "arm", "months", "died"]].rename(columns={"months": "time"}).to_csv(study / "trial.csv", index=False)
    command("init", "trial.csv", "-o", "trial.toml", "--bootstrap", "20", "--times", "10", "--exposure", "arm")
    mentions((study / "trial.toml").read_text(encoding="utf-8"), 'formula = "Surv(time, died) ~ x + arm"')
    command("run", "trial.toml")
    command("verify", "report")
    close(sr.load(study / "report/results.json").table("coefficients")["estimate"], R["plain"]["estimate"])


def test_a_contrast_is_a_hazard_ratio(frame):
    contrast = sr.fit(BASIC, frame).contrast({"arm": "b", "x": 1}, {"arm": "a", "x": 0})
    close(contrast["ratio"], [np.exp(sum(R["plain"]["estimate"][:2]))])


def test_influential_rows_have_no_leverage(frame):
    assert {row["leverage"] for row in analysed(BASIC, frame)["diagnostics"][0]["influence"]} == {None}


def test_profile_intervals_are_confirmed(frame):
    verdict = analysed(INTERVALS, frame, interval="profile")["crosscheck"]
    assert verdict["status"] == "agreed"
    assert verdict["profile_limits"] >= 6


@pytest.mark.parametrize(
    ("formula", "change", "options", "words"),
    [
        (BASIC, {"died": 0}, {}, ["no events", "died"]),
        (BASIC, {"died": "alive"}, {}, ["no events", "alive"]),
        ("Surv(months, copies == 9) ~ x", {}, {}, ["no events"]),
        ("Surv(months, copies) ~ x", {}, {}, ["two values", "copies has 3", "=="]),
        ("died ~ x", {}, {"family": "cox"}, ["Surv("]),
        (BASIC, {}, {"penalty": "firth"}, ["ridge"]),
        (BASIC, {}, {"covariance": "hc3"}, ["hc1"]),
        (BASIC, {}, {"design": "case-control"}, ["cohort"]),
        (BASIC, {}, {"penalty": "ridge", "penalize_intercept": True}, ["no intercept"]),
    ],
)
def test_refusals(formula, change, options, words, frame):
    mentions(refusal(sr.fit, formula, frame.assign(**change), **options), *words)


def test_risks_leave_no_circle_that_keeps_the_design_in_memory():
    frame = pd.DataFrame({"time": np.arange(1, 41), "died": np.arange(40) % 3 > 0, "x": np.arange(40) % 7})
    [estimates] = estimates_of("Surv(time, died) ~ x", frame, times=[10])
    assert len(estimates.surfaces) == 1
    alive = weakref.ref(estimates)
    del estimates
    assert alive() is None
