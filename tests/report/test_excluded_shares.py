"""The excluded are compared with the rest only where most of their outcomes are known."""

import numpy as np
import pandas as pd
import pytest
from support import markdown

import statreport as sr


@pytest.mark.parametrize(
    ("unknown", "told"),
    [
        (0, "(90% of the 100, against 50% of the rest)"),
        (40, "(90% of the 100 whose outcome was known, against 50% of the rest)"),
        (300, "may be biased if those excluded for missing values (67%) differed from the rest"),
    ],
)
def test_the_comparison_has_its_denominator(unknown, told, tmp_path):
    y = [0, 1] * 100 + [1] * 90 + [0] * 10 + [np.nan] * unknown
    x = [*np.random.default_rng(1).normal(size=200), *[np.nan] * (100 + unknown)]
    result = sr.analyze("y ~ x", pd.DataFrame({"y": y, "x": x}), exposure="x", bootstrap=0)
    text = markdown(result, tmp_path)
    assert told in text
    assert ("how often they had the outcome" in text) == (unknown < 100)


def test_a_few_who_plainly_differ_are_a_limitation(tmp_path):
    y = [0, 1] * 400 + [0] * 28 + [1] * 2
    x = [*np.random.default_rng(1).normal(size=800), *[np.nan] * 30]
    result = sr.analyze("y ~ x", pd.DataFrame({"y": y, "x": x}), exposure="x", bootstrap=0)
    assert markdown(result, tmp_path).count("(7% of the 30, against 50% of the rest), so the estimates may be") == 1


@pytest.mark.parametrize(("events", "is_told"), [(36, True), (20, False)])
def test_those_with_imputed_values_are_compared_with_the_rest(events, is_told, tmp_path):
    y = [0, 1] * 100 + [1] * events + [0] * (40 - events)
    x = [*np.random.default_rng(1).normal(size=200), *[np.nan] * 40]
    result = sr.analyze("y ~ x", pd.DataFrame({"y": y, "x": x}), exposure="x", bootstrap=0, impute=2)
    text = markdown(result, tmp_path)
    assert ("with and without imputed values" in text) == is_told
    assert ("(90% of the 40, against 50% of the rest)" in text) == is_told


def test_one_excluded_row_takes_a_singular_verb(tmp_path):
    frame = pd.DataFrame({"y": np.random.default_rng(1).normal(size=40), "age": np.arange(19, 59)})
    result = sr.analyze("y ~ age", frame, exclude={"Under 20": "age < 20"}, unit="patients", bootstrap=0)
    assert "1 patient who was under 20" in markdown(result, tmp_path)
