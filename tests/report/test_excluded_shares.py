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
