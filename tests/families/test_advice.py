"""Notes that name the family to consider, and the outcomes that get none."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import BIRTHS, REFERENCE, finding, mentions, refusal

import statreport as sr

ADVICE = {"proportion-outcome", "count-outcome", "ordered-outcome"}
HERDS = pd.read_csv(REFERENCE / "cbpp.csv")
RANDOM = np.random.default_rng(0)
ROWS = 120


def fitted(values, **options):
    return sr.fit("y ~ x", pd.DataFrame({"y": values, "x": np.sin(np.arange(len(values)))}), **options)


def advice(model):
    return {found["code"] for found in model.findings} & ADVICE


def test_a_proportion_is_shown_the_form_for_trials():
    model = sr.fit("I(incidence / size) ~ period", HERDS)
    mentions(finding(model, "proportion-outcome"), "cbind(incidence, size - incidence)")
    for values in (HERDS["incidence"] / HERDS["size"], (HERDS["incidence"] + 1) / (HERDS["size"] + 2)):
        mentions(finding(fitted(values, family="linear"), "proportion-outcome"), "cbind(events, trials - events)")


def test_a_count_is_told_of_poisson_until_a_family_is_named():
    mentions(finding(fitted(HERDS["incidence"]), "count-outcome"), '"poisson"', "from 0 to 12")
    assert not advice(fitted(HERDS["incidence"], family="linear"))


@pytest.mark.parametrize(
    "classes",
    [
        ["Low", "Medium", "High"],
        ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree"],
        ["none", "mild", "SEVERE"],
        ["Very good", "Good", "Fair", "Poor"],
    ],
)
def test_the_words_of_a_scale_suggest_ordinal_and_levels(classes):
    mentions(finding(fitted(classes * 20), "ordered-outcome"), '"ordinal"', "in levels")


def test_a_declared_order_suggests_ordinal():
    classes = ["Pupil", "Master", "Doctor"]
    for model in (fitted(classes * 20, levels={"y": classes}), fitted(pd.Categorical(classes * 20, ordered=True))):
        assert "in levels" not in finding(model, "ordered-outcome")


@pytest.mark.parametrize(
    "values",
    [
        RANDOM.random(ROWS),
        RANDOM.random(ROWS).round(2).clip(0.01, 0.99),
        RANDOM.integers(18, 90, ROWS),
        RANDOM.integers(0, 101, ROWS),
        RANDOM.lognormal(7, 1, ROWS).round(),
        RANDOM.lognormal(7, 1, ROWS).round() * (np.arange(ROWS) % 10 > 0),
        ["Bus", "Car", "Train"] * 40,
        ["High street", "Low road", "Middle lane"] * 40,
        ["Low", "High"] * 60,
        pd.Categorical(["Bus", "Car", "Train"] * 40),
    ],
)
def test_other_outcomes_get_none(values):
    assert not advice(fitted(values))


@pytest.mark.parametrize("outcome", ["bwt", "age", "lwt", "race", "log(bwt)"])
def test_the_births_get_none(outcome):
    assert not advice(sr.fit(f"{outcome} ~ smoke", BIRTHS))


@pytest.mark.parametrize(
    ("labels", "expected"), [(["Bus", "Car", "Train"], set()), (["Low", "Medium", "High"], {"ordered-outcome"})]
)
def test_value_labels_suggest_ordinal_only_by_their_words(labels, expected, tmp_path):
    frame = pd.DataFrame({"y": [1, 2, 3] * 20})
    pyreadstat.write_sav(frame, tmp_path / "y.sav", variable_value_labels={"y": dict(enumerate(labels, 1))})
    assert advice(sr.fit("y ~ 1", tmp_path / "y.sav")) == expected


def test_matched_sets_are_given_their_formula():
    frame = pd.DataFrame({"y": [1, 0] * 30, "x": np.sin(np.arange(60)), "pair no": np.arange(60) // 2})
    mentions(refusal(sr.analyze, "y ~ x", frame, cluster="pair no"), '"y ~ x + strata(`pair no`)"')
