"""cbind(events, failures), against R's glm on lme4's cbpp data."""

import shutil

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from support import REFERENCE, TEXTBOOK, analysed, finding, mentions, refusal

import statreport as sr

HERDS = pd.read_csv(REFERENCE / "cbpp.csv")
FORMULA = "cbind(incidence, size - incidence) ~ period"


def column(model, field):
    return [row[field] for row in model["coefficients"]]


def codes(source):
    return {found["code"] for found in source.findings}


def test_the_fit_is_that_of_r():
    result = sr.analyze(FORMULA, HERDS, bootstrap=0, covariance="model")
    model = result.to_dict()["models"][0]
    assert column(model, "estimate") == pytest.approx([-1.26902348937, -1.17076272514, -1.30140533386, -1.78227863534])
    assert column(model, "std_error") == pytest.approx([0.1449197625, 0.2914677891, 0.3128814310, 0.4130564576])
    # R interpolates its profile.
    assert column(model, "lower") == pytest.approx([-1.561159, -1.769537, -1.950883, -2.680659], abs=2e-4)
    assert model["metrics"]["dispersion"]["estimate"] == pytest.approx(2.19015134509)
    assert model["crosscheck"]["status"] == "agreed"
    mentions(finding(result, "overdispersed-trials"), "2.2 times", "covariance")


def test_a_probit_takes_trials_too():
    model = analysed(f"{FORMULA} + size", HERDS, family="probit")
    assert column(model, "estimate")[::4] == pytest.approx([-0.68499570263262, -0.00431418427493], rel=1e-5)
    assert model["metrics"]["dispersion"]["estimate"] == pytest.approx(2.19236340017)


def test_n_counts_trials_and_the_flow_counts_rows():
    extra = pd.DataFrame({"incidence": [0, None], "size": [0, 4], "period": "p1"})
    results = sr.analyze(FORMULA, pd.concat([HERDS, extra]), bootstrap=0).to_dict()
    outcome = results["models"][0]["outcomes"][0]
    assert (outcome["n"], outcome["counts"], outcome["trials"]) == (842, [743, 99], True)
    assert (results["data"]["rows"], results["data"]["analysed"]) == (58, 56)
    assert [(step["reason"], step["left"]) for step in results["data"]["flow"]] == [
        ("Missing values", 57),
        ("No trials", 56),
    ]
    assert [variable["name"] for variable in results["table1"]["variables"]] == ["period"]


def test_a_frequency_weight_repeats_a_row():
    model = analysed(
        FORMULA,
        HERDS.assign(copies=1 + HERDS["herd"] % 3),
        weights="copies",
        weight_type="frequency",
        covariance="model",
    )
    assert model["n"] == 1704
    assert column(model, "std_error") == pytest.approx([0.0973302785, 0.1994079329, 0.2107936202, 0.3004284672])
    assert model["metrics"]["dispersion"]["estimate"] == pytest.approx(2.31313094424)


def test_clusters_answer_the_warning():
    result = sr.analyze(FORMULA, HERDS, cluster="herd", bootstrap=20, covariance="model")
    errors = column(result.to_dict()["models"][0], "std_error")
    assert errors == pytest.approx([0.284679022707, 0.454997807277, 0.513046583753, 0.401577675161])
    assert "overdispersed-trials" not in codes(result)


@pytest.mark.parametrize("options", [{}, {"cluster": "herd"}, {"weights": "herd", "weight_type": "frequency"}])
def test_a_resample_is_each_rows_events_and_failures(options):
    left_out = pd.DataFrame({"incidence": [0, None], "size": [0, 4], "period": "p1", "herd": 1})
    boot = sr.fit(FORMULA, pd.concat([left_out, HERDS]), **TEXTBOOK | options).bootstrap(20)
    counts = boot.counts(7)
    assert counts.shape == (56, 2)
    drawn = counts.sum(axis=1) > 0
    peer = sm.GLM(counts[drawn], pd.get_dummies(HERDS["period"]).assign(p1=1)[drawn] * 1.0, sm.families.Binomial())
    np.testing.assert_allclose(boot.draws[7], peer.fit().params, atol=1e-4)
    if "cluster" in options:
        assert (counts.sum(axis=1) / HERDS["size"]).groupby(HERDS["herd"]).nunique().eq(1).all()
    else:
        assert counts.sum() == (HERDS["size"] @ HERDS["herd"] if options else 842)


def test_separated_rows_do_not_dilute_the_dispersion():
    frame = HERDS.assign(incidence=HERDS["incidence"].where(HERDS["period"] != "p4", 0))
    assert analysed(FORMULA, frame)["metrics"]["dispersion"]["estimate"] == pytest.approx(2.608834604)


def test_independent_trials_get_no_warning_and_a_saturated_model_no_dispersion():
    frame = HERDS.assign(incidence=np.random.default_rng(0).binomial(HERDS["size"], 0.2))
    assert "overdispersed-trials" not in codes(sr.analyze(FORMULA, frame, bootstrap=0))
    totals = HERDS.groupby("period", as_index=False).sum()
    assert analysed(FORMULA, totals)["metrics"]["dispersion"]["status"] == "undefined"


def test_a_total_in_place_of_the_failures_is_noticed():
    message = finding(sr.fit("cbind(incidence, size) ~ period", HERDS), "trials-as-failures")
    mentions(message, "cbind(incidence, size - incidence)")


def test_a_study_is_started_run_verified_and_predicted_from(study, command):
    shutil.copy(REFERENCE / "cbpp.csv", study)
    command("init", "cbpp.csv", FORMULA, "-o", "herds.toml", "--bootstrap", "20")
    starter = (study / "herds.toml").read_text()
    mentions(starter, '# levels = { period = ["p1", "p2", "p3", "p4"] }')
    assert "event =" not in starter
    command("run", "herds.toml")
    command("verify", "report")
    (study / "new.csv").write_text("period\np1\np4\n")
    command("predict", "report", "new.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv")["probability"].tolist() == pytest.approx([0.2194244604317, 0.0451612903226])


@pytest.mark.parametrize(
    ("incidence", "words"),
    [(-1, "incidence, is negative"), (1.5, "not a whole number"), (41, "more events than trials")],
)
def test_impossible_counts_are_refused_with_their_rows(incidence, words):
    frame = HERDS.astype({"incidence": float})
    frame.loc[[4, 9], "incidence"] = incidence
    mentions(refusal(sr.fit, FORMULA, frame), words, "2 rows (row 5 and 10)")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"family": "linear"}, 'does not take cbind(). Remove it from the formula, or set family to "logit" or'),
        ({"weights": "herd", "weight_type": "sampling"}, "cannot take sampling weights"),
        ({"event": 0}, "swap the two parts"),
        ({"models": [{"formula": "incidence ~ period"}], "same_rows": True}, "all need the same"),
        ({"exclude": "incidence > 0"}, "There are no events"),
    ],
)
def test_what_cannot_work_is_refused_by_name(options, words):
    mentions(refusal(sr.analyze, FORMULA, HERDS, **options), words)


def test_no_family_takes_trials_with_an_offset():
    mentions(refusal(sr.fit, f"{FORMULA} + offset(herd)", HERDS), "No family takes cbind() and offset()")
