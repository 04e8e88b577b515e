"""The functions of derive that use whichever values a row has."""

import numpy as np
import pandas as pd
import pytest

from statreport.data.variables.derived import Derivations
from statreport.errors import StatReportError

NUMBERS = {"a": [1, np.nan, np.nan, np.nan], "b": [2, 5, np.nan, np.nan], "c": [6, 3, 4, np.nan]}


def derived(expression, columns=NUMBERS):
    return Derivations(expressions={"new": expression}).computed("new", lambda name: np.array(columns[name]))


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("row_mean(a, 7 - b, c)", [4, 2.5, np.nan, np.nan]),
        ("row_mean(a, b, c, at_least = 1)", [3, 4, 4, np.nan]),
        ("row_mean(a, b, c, at_least = 3)", [3, np.nan, np.nan, np.nan]),
        ("least(a, b, c)", [1, 3, 4, np.nan]),
        ("greatest(a, b, 3)", [3, 5, 3, 3]),
    ],
)
def test_gaps_are_skipped(expression, expected):
    np.testing.assert_array_equal(derived(expression), expected)


def test_the_earliest_date_passes_over_an_event_that_nobody_had():
    died, failed = (
        pd.to_datetime(days).to_numpy() for days in (["2020-03-01", None, None], ["2020-01-01", "2021-01-01", None])
    )
    columns = {"died": died, "failed": failed, "none": np.full(3, np.nan)}
    np.testing.assert_array_equal(derived("earliest(none, died, failed)", columns), failed)
    np.testing.assert_array_equal(derived("latest(died, failed)", columns), [died[0], *failed[1:]])


@pytest.mark.parametrize(
    "expression", ["row_mean(a)", "row_mean(a, b, 2)", "row_mean(a, b, at_least = 3)", "mean(a, b, c)"]
)
def test_a_mistaken_mean_is_shown_its_form(expression):
    with pytest.raises(StatReportError, match=r"row_mean\(\w+, "):
        derived(expression)
