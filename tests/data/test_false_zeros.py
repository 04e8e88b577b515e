"""pandas reads the zeros of a SAS transport file as 5.4e-79."""

import numpy as np
import pandas as pd
import pytest
from support import estimates, finding, mentions

import statreport as sr

ZERO = 16.0**-65
RANDOM = np.random.default_rng(8)
CLEAN = pd.DataFrame(RANDOM.integers([2, 2, 4], size=(90, 3)).astype(float), columns=["ill", "exposed", "copies"])
COUNTS = CLEAN.pivot_table("copies", "exposed", "ill", "sum").to_numpy()


@pytest.mark.parametrize("form", [None, "%r", "%.7g", "%.2g"])
def test_they_are_zero(form, tmp_path):
    data = CLEAN.replace(0, ZERO)
    if form:
        data.to_csv(data := tmp_path / "data.csv", index=False, float_format=lambda value: form % float(value))
    model = sr.fit("ill ~ C(exposed)", data, weights="copies", weight_type="frequency")
    assert model.n == COUNTS.sum()
    assert model.coefficients["ratio"][1] == pytest.approx(COUNTS[1, 1] * COUNTS[0, 0] / COUNTS[0, 1] / COUNTS[1, 0])
    mentions(finding(model, "number-format"), "5.4e-79", "zero")


def test_a_category_made_of_them():
    data = CLEAN.assign(exposed=CLEAN["exposed"].replace(0, ZERO).astype("category"))
    assert list(sr.fit("ill ~ 0 + exposed", data).coefficients["level"]) == ["0", "1"]


def test_numbers_that_are_really_tiny_stay():
    tiny = ZERO * np.arange(1, 91)
    found = estimates("copies ~ log(tiny)", CLEAN.assign(tiny=tiny), family="linear")
    assert found == pytest.approx(np.polyfit(np.log(tiny), CLEAN["copies"], 1)[::-1])
