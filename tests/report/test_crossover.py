"""Trials whose exposure varies within people, factorial ones, and which way a labelled scale runs."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import statreport
from statreport.text.document import Figure, Paragraph, Table, plain_text

LABELS = {"y": "Time, seconds", "drug": "Treatment", "pain": "Pain", "surface": "Surface", "mood": "Mood"}
TRIAL = {"design": "trial", "exposure": "drug", "unit": "patients", "cluster": "id"}


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(3)
    cells = pd.MultiIndex.from_product([range(60), ["placebo", "naproxen"], ["dry", "wet"]])
    frame = cells.to_frame(index=False, name=["id", "drug", "surface"])
    own, active = rng.normal(0, 3, 60)[frame.id], frame.drug == "naproxen"
    frame["y"] = 50 + own - 4 * (active & (frame.surface == "wet")) + rng.normal(size=len(frame))
    frame["pain"] = (own - 2 * active + rng.logistic(size=len(frame)) > 0).astype(int)
    return frame.assign(mood=rng.integers(1, 5, len(frame)), centre=frame.id // 10)


def analysed(frame, formula, **options):
    return statreport.analyze(formula, frame, **{"bootstrap": 0, "labels": LABELS} | options)


def told(result):
    blocks = result._composed[0].manuscript
    texts = [block.text for block in blocks if isinstance(block, Paragraph)]
    texts += [block.caption for block in blocks if isinstance(block, Table | Figure)]
    return " ".join(map(plain_text, texts)).replace("\xa0", " ")


@pytest.mark.parametrize("style", ["medical", "apa", "economics", "plain"])
def test_a_crossover_has_conditions_only_in_psychology(rows, style):
    text = told(analysed(rows[rows.surface == "wet"], "y ~ drug", style=style, **TRIAL))
    if style != "apa":
        assert "naproxen arm" in text
        assert not re.search(r"condition|(naproxen|placebo) group|from allocation|Characteristics of", text)
        assert style == "plain" or "Each patient was assessed under both treatments." in text
        return
    assert "naproxen condition" in text
    assert not re.search(r"\barms?\b|(naproxen|placebo) group|from allocation|Characteristics of", text)
    assert "Each patient was observed under both conditions." in text


def test_those_who_had_every_condition_are_counted_under_a_random_term(rows):
    frame = rows[rows.surface == "wet"].iloc[1:-1]
    text = told(analysed(frame, "y ~ drug + (1 | id)", design="trial", exposure="drug"))
    assert "Of the 60 participants analysed, 58 were assessed under both treatments" in text


def test_centres_that_have_both_arms_make_no_crossover(rows):
    text = told(analysed(rows, "y ~ drug", **TRIAL | {"cluster": "centre"}))
    assert "between the arms" in text and "condition" not in text


def test_a_crossovers_risk_difference_and_number_needed_are_paired(rows):
    frame = rows[rows.surface == "wet"]
    result = analysed(frame, "pain ~ drug", reference={"drug": "placebo"}, **TRIAL)
    wide = frame.pivot(index="id", columns="drug", values="pain")
    paired = stats.ttest_rel(wide.naproxen, wide.placebo).confidence_interval()
    [row] = result._results.models[0].marginal
    assert [row.risk_difference_lower, row.risk_difference_upper] == pytest.approx(list(paired), abs=0.005)
    assert row.nnt_lower == pytest.approx(-1 / paired.low, rel=0.02)
    assert "Risk of pain in each arm" in told(result)


def test_a_factorial_experiment_within_people(rows):
    text = told(analysed(rows, "y ~ drug * surface", style="apa", **TRIAL))
    assert "crossed treatment (naproxen or placebo) with surface (dry or wet)" in text
    assert "Each patient was observed under all four conditions." in text
    assert re.search(r"In the wet condition, the mean time was [\d.]+ seconds lower in the naproxen condition", text)
    assert "The interaction contrast" in text and "Allowing for clustering" not in text


def test_a_factorial_trial_between_people_has_no_count_of_arms(rows):
    text = told(analysed(rows.drop(columns="id"), "y ~ drug * surface", design="trial", exposure="surface"))
    assert "examined surface (dry or wet) in combination with treatment" in text and "two arms" not in text


def test_a_labelled_scale_has_its_direction_and_the_last_step_is_named_once(rows):
    labels = LABELS | {"mood=1": "Very good", "mood=2": "Good", "mood=4": "Bad"}
    models = [{"name": "First", "formula": "y ~ mood"}, {"name": "Full"}]
    text = told(
        analysed(rows, "y ~ pain + mood", exposure="pain", style="apa", name="Full", models=models, labels=labels)
    )
    assert "We treated mood as a numeric score, on which 1 was “Very good” and 4 was “Bad”." in text
    assert "In the final model, " in text and "In Step 2, controlling" not in text
