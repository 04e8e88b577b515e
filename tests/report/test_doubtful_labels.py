"""Labels whose likeliest reading would make a sentence false."""

import numpy as np
import pandas as pd
import pytest
from support import markdown

import statreport as sr
from statreport.text import level_frames, question_nouns
from statreport.text.document import Paragraph, plain_text


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        ("Bonus paid", "had a bonus paid"),
        ("Blood taken", "had blood taken"),
        ("Fee paid", "paid a fee"),
        ("Aspirin taken", "took aspirin"),
    ],
)
def test_people_are_not_said_to_do_what_was_done_to_them(label, expected):
    assert level_frames.of_answer(label, True, "adults", False) == f"among adults who {expected}"


@pytest.mark.parametrize("label", ["no fault divorce law", "no smoking policy"])
def test_a_rule_whose_name_opens_with_no_is_not_an_absence(label):
    assert "absence" not in (question_nouns.as_question(label) or "")
    assert " with a " not in (level_frames.of_answer(label, False, "states", False) or "")


def test_never_smoking_in_pregnancy_is_not_never_smoking():
    told = level_frames.of_level("mother's smoking in pregnancy", "never", ["never", "daily"], "infants", False)
    assert told == "among infants whose mother never smoked in pregnancy"


@pytest.mark.parametrize(("highest", "is_converted"), [(1, True), (4, False)])
def test_a_proportion_is_told_in_points_only_if_it_is_a_fraction(highest, is_converted):
    share = np.linspace(0, highest, 40)
    frame = pd.DataFrame({"share": share, "y": share + np.sin(np.arange(40)) / 10})
    labels = {"share": "Proportion unemployed"}
    result = sr.analyze("y ~ share", frame, style="economics", labels=labels, per={"share": 0.1}, bootstrap=0)
    text = " ".join(plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph))
    assert ("10-percentage-point increase" in text) == is_converted


def _text_of(tmp_path, **options):
    random = np.random.default_rng(2)
    frame = pd.DataFrame({"ill": random.integers(2, size=200), "study": [1, 2] * 100})
    frame[["age", "weight"]] = random.normal(60, 9, (200, 2))
    return markdown(sr.analyze("ill ~ age + weight", frame, unit="adults", bootstrap=0, **options), tmp_path)


@pytest.mark.parametrize(
    ("population", "told"), [("adults in a heart study", True), ("adults in the first study", False)]
)
def test_a_selection_is_told_unless_the_population_names_it(population, told, tmp_path):
    assert ("was restricted to" in _text_of(tmp_path, select="study == 1", population=population)) == told


@pytest.mark.parametrize(
    ("title", "told"), [("Correlates of a high risk score", False), ("A risk score for illness", True)]
)
def test_a_score_in_the_title_is_not_always_the_aim(title, told, tmp_path):
    assert ("We developed" in _text_of(tmp_path, title=title, design="cohort")) == told
