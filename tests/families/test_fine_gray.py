"""Fine and Gray's model and Gray's test, against cmprsk and survival: tests/reference/fine_gray.R wrote the values."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE, analysed, finding, markdown, mentions, refusal

import statreport as sr
from statreport.core import censoring_weights, risk_sums
from statreport.core.follow_up import Competition, FollowUp
from statreport.core.matrix import Matrix
from statreport.core.partial_likelihood import PartialLikelihood
from statreport.fitting.survival.hazards import LogHazard, Steps

R = json.loads((REFERENCE / "fine_gray.json").read_text(encoding="utf-8"))
MODEL = "Surv(years, status == 1) ~ x + arm"
OPTIONS = {"family": "fine-gray", "exposure": "arm", "covariance": "model"}
COPIES = {"weights": "copies", "weight_type": "frequency"}


@pytest.fixture
def frame():
    return pd.read_csv(REFERENCE / "competing.csv").rename(columns={"site": "ward"})


def rows_of(frame, case="plain"):
    lost = (frame["arm"] == "b") & (frame.index % 2 == 1) & (case == "uneven")
    changed = {"years": frame["years"].mask(lost, frame["years"] * 0.6), "status": frame["status"].mask(lost, 0)}
    return frame.assign(**changed).drop(columns="ward")


def close(rows, name, theirs, rtol=1e-6):
    np.testing.assert_allclose([row[name] for row in rows], theirs, rtol=rtol)


@pytest.mark.parametrize("case", ["plain", "uneven"])
def test_ratios_errors_and_risks_are_crrs(case, frame):
    model = analysed(MODEL, rows_of(frame, case), times=[8], **OPTIONS)
    close(model["coefficients"], "estimate", R[case]["estimate"])
    # crr's term for the censoring weights is asymptotic, and ours their exact derivative.
    close(model["coefficients"], "std_error", R[case]["std_error"], 3e-3)
    close(model["risks"], "risk", R[case]["risks"])
    assert model["time_to_event"]["censoring_by"] == ("arm" if case == "uneven" else None)
    assert model["crosscheck"]["status"] == "agreed"


@pytest.mark.parametrize(
    ("case", "time", "terms"), [("untied", "years", ""), ("tied", "whole", ""), ("strata", "whole", "+ strata(centre)")]
)
def test_ties_strata_and_clusters_are_as_in_expanded_rows(case, time, terms, frame):
    model = analysed(f"Surv({time}, status == 1) ~ x + arm {terms}", frame, cluster="ward", **OPTIONS)
    close(model["coefficients"], "estimate", R[case]["estimate"])
    close(model["coefficients"], "std_error", R[case]["std_error"], 0.01)  # coxph takes the weights as known
    assert model["crosscheck"]["status"] == "agreed"


@pytest.mark.parametrize("case", ["plain", "uneven"])
def test_ratios_by_period_are_crrs(case, frame):
    model = analysed(MODEL, rows_of(frame, case), periods=[3, 7], **OPTIONS)
    close(model["period_effects"], "estimate", R["periods"][case]["estimate"])
    close(model["period_effects"], "std_error", R["periods"][case]["std_error"], 5e-3)
    assert model["crosscheck"]["status"] == "agreed"
    assert model["crosscheck"]["compared"]["periods"]["errors"] == 3


def test_crossing_incidences_get_periods_and_time_lost_unasked(tmp_path):
    random = np.random.default_rng(1)
    drug = np.arange(300) % 2
    ends, losses = 3 * random.weibull(np.where(drug, 3, 0.8)), random.uniform(1, 9, 300)
    status = (ends < losses) * random.choice([1, 2], 300, p=[0.7, 0.3])
    rows = pd.DataFrame({"years": np.minimum(ends, losses), "status": status, "arm": np.where(drug, "b", "a")})
    result = sr.analyze("Surv(years, status == 1) ~ arm", rows, bootstrap=0, **OPTIONS)
    early, *_, late = result.to_dict()["models"][0]["period_effects"]
    assert early["upper"] < 0 < late["estimate"]
    text = markdown(result, tmp_path)
    assert "Because subdistribution hazards were not proportional" in text
    assert "time lost" in text


def test_a_frequency_weight_repeats_a_row(frame):
    model = analysed("Surv(whole, status == 1) ~ x + arm", rows_of(frame), family="fine-gray", **COPIES)
    close(model["coefficients"], "estimate", R["frequency"]["estimate"])


def test_new_rows_get_crrs_risks(frame):
    result = sr.fit(MODEL, rows_of(frame), times=[8], **OPTIONS)
    predicted = result.predict(frame.head(3))
    np.testing.assert_allclose(predicted["risk_8"], R["plain"]["first_rows"], rtol=1e-6)
    assert (predicted["lower_8"] < predicted["risk_8"]).all()


@pytest.mark.parametrize(
    ("case", "time", "options"),
    [("plain", "years", {}), ("tied", "whole", {}), ("uneven", "years", {}), ("frequency", "whole", COPIES)],
)
def test_grays_test_is_cumincs(case, time, options, frame):
    model = analysed(f"Surv({time}, status == 1) ~ arm", rows_of(frame, case), exposure="arm", **options)
    assert model["gray_p"] == pytest.approx(R["gray"][case], rel=1e-8)


def test_grays_test_of_four_groups_and_its_other_forms(frame):
    rows = rows_of(frame).assign(four=frame["arm"] + frame["centre"], same=2.5)
    model = analysed("Surv(whole, status == 1) ~ four", rows, exposure="four")
    assert model["gray_p"] == pytest.approx(R["gray"]["four"], rel=1e-8)
    robust = analysed("Surv(years, status == 1) ~ arm", rows, exposure="arm", weights="same", weight_type="sampling")
    assert robust["gray_p"] == pytest.approx(R["gray"]["plain"], rel=0.2)
    assert analysed("Surv(entry, years, status == 1) ~ arm", rows, exposure="arm")["gray_p"] is None


def random_likelihood(seed, rows=60):
    random = np.random.default_rng(seed)
    times, endings = random.integers(1, 12, rows).astype(float), random.integers(0, 3, rows)
    follow_up = FollowUp.of(times[None], endings == 1, random.integers(0, 1 + seed % 3, rows), np.ones(rows))
    competition = Competition(endings == 2, random.integers(0, 1 + seed % 2 * 2, rows), endings == 0)
    matrix = Matrix(np.vstack([np.ones(rows), random.normal(size=(2, rows))]))
    follow_up = replace(follow_up, competition=competition)
    return PartialLikelihood(matrix=matrix, weights=np.ones((1, rows)), follow_up=follow_up)


@pytest.mark.parametrize("seed", range(6))
def test_a_rows_influence_is_the_derivative_by_its_weight(seed):
    likelihood, theta = random_likelihood(seed), np.array([[0, 0.4, -0.7]])
    steps = Steps.of(likelihood.follow_up, 8, 1)

    def hazard(weighted):
        return LogHazard(weighted.at(theta), weighted.matrix, weighted.follow_up.events, steps)

    def statistics(change):
        weighted = replace(likelihood, weights=likelihood.weights + change)
        return np.append(weighted.evaluate(theta).gradient[0, 1:], hazard(weighted).values.sum())

    numerical = np.transpose([(statistics(step) - statistics(-step)) / 2e-6 for step in 1e-6 * np.eye(60)])
    np.testing.assert_allclose(likelihood.row_slopes(theta)[1:], numerical[:2], atol=1e-6)
    np.testing.assert_allclose(hazard(likelihood).influences(np.ones(steps.size)), numerical[2], atol=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_a_resample_is_its_rows_repeated_by_either_kind_of_sum(seed, monkeypatch):
    likelihood, theta = random_likelihood(seed), np.array([[0, 0.4, -0.7]])
    counts = np.random.default_rng(seed).poisson(1, (3, 60))
    expected = [likelihood.on_rows(np.repeat(np.arange(60), drawn)).evaluate(theta, hessian=True) for drawn in counts]
    for cancellation in (1e4, 0):
        monkeypatch.setattr(risk_sums, "MOST_CANCELLATION", cancellation)
        batch = replace(likelihood, weights=counts.astype(float)).evaluate(theta.repeat(3, axis=0), hessian=True)
        for ours, theirs in zip(batch, zip(*expected, strict=True), strict=True):
            np.testing.assert_allclose(ours, np.concatenate(theirs), atol=1e-9)


@pytest.mark.parametrize(
    ("method", "fault"),
    [("at_sets", lambda values: values**1.2), ("slopes", lambda values: 0 * values)],
)
def test_the_cross_check_catches_a_fault_in_the_weights(method, fault, frame, monkeypatch):
    sound = getattr(censoring_weights.Uncensored, method)
    monkeypatch.setattr(censoring_weights.Uncensored, method, lambda *parts: fault(sound(*parts)))
    assert analysed(MODEL, rows_of(frame), **OPTIONS)["crosscheck"]["status"] == "differs"


def test_a_level_with_competing_events_alone_has_no_finite_ratio(frame):
    rows = rows_of(frame)
    early = (rows["status"] == 2) & (rows["years"] < 3)
    result = sr.analyze(MODEL + " + frail", rows.assign(frail=np.where(early, "yes", "no")), bootstrap=0, **OPTIONS)
    assert "frail" in finding(result, "separation")


def test_validation_refits_the_model_of_its_score(frame):
    rows = rows_of(frame)
    result = sr.analyze(MODEL, rows, family="fine-gray", times=[8], bootstrap=0, validation=rows)
    mentions(json.dumps(result.to_dict()["models"][0]["validation"]), "calibration_slope")


def test_a_column_of_cause_specific_ratios_is_named_so(frame, tmp_path):
    models = [{"name": "Incidence"}, {"name": "Rate", "family": "cox"}]
    tables = [{"name": "both", "of": ["Incidence", "Rate"], "rows": ["arm"]}]
    result = sr.analyze(MODEL, rows_of(frame), bootstrap=0, name="Incidence", models=models, tables=tables, **OPTIONS)
    mentions(
        markdown(result, tmp_path), "to estimate cause-specific hazard ratios", "SHR: subdistribution hazard ratio"
    )


def test_censoring_by_another_predictor_is_noted(frame):
    result = sr.analyze(MODEL, rows_of(frame, "uneven"), bootstrap=0, **OPTIONS | {"exposure": "x"})
    assert "arm" in finding(result, "uneven-censoring")


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("Surv(entry, years, status == 1) ~ x", {}, "takes no late entry"),
        ("Surv(years, status > 0) ~ x", {}, "needs a competing event"),
        (MODEL, {"competing": "none"}, "needs a competing event"),
        (MODEL, {"competing": "status == 7"}, "picks no row"),
        ("Surv(years, status == 7) ~ x", {}, "no events"),
        ("status ~ x", {}, "time of follow-up"),
    ],
)
def test_refusals(formula, options, words, frame):
    assert words in refusal(analysed, formula, rows_of(frame), family="fine-gray", **options)


@pytest.mark.slow
@pytest.mark.parametrize("style", ["medical", "economics", "apa"])
def test_the_ratio_is_never_called_cause_specific(style, frame, tmp_path):
    text = markdown(sr.analyze(MODEL, rows_of(frame), times=[8], style=style, bootstrap=0, **OPTIONS), tmp_path)
    assert "ubdistribution hazard ratio" in text
    assert "Gray's test" in text.replace("’", "'")
    assert "cause-specific hazard" not in text
    assert "Cox " not in text


def test_competing_rows_of_a_group_that_is_all_lost_do_not_hide_separation():
    """Every event of arm b precedes those of arm a, by when b's curve of censoring is zero."""
    status = [2, 1, 1, 1, *[0] * 16, 2, *[0, 1, 0] * 5]
    frame = pd.DataFrame({"years": np.arange(1.0, 37), "status": status, "arm": ["b"] * 20 + ["a"] * 16})
    model = analysed("Surv(years, status == 1) ~ arm", frame, family="fine-gray", exposure="arm")
    assert model["coefficients"][0]["status"] == "separated"
