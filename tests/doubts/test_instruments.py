"""Instruments after "|", where absorbed effects belong."""

import numpy as np
import pandas as pd
import pytest
from support import mentions, refusal

import statreport as sr


def market(rows=400):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(0, 4, rows) for name in ("lottery", "w", "z1")})
    frame = frame.assign(tax=random.normal(size=rows), firm=frame.index // 8, period=2001 + frame.index % 8 / 4)
    frame = frame.assign(rain=frame["tax"].round(1), x=frame["lottery"] + frame["tax"] + random.normal(size=rows))
    return frame.assign(y=frame["x"] + random.normal(size=rows), stage=frame["period"])


@pytest.mark.parametrize(
    "right",
    [
        "x + w | lottery + w",
        "x + C(w) | C(w) + lottery",
        "x + tax | lottery + tax",
        "x | tax",
        "x | rain",
        "x | z1",
        "w + [x ~ lottery]",
        "w | x | lottery",
        "x + w | . - x + lottery",
        "x + log(firm + 1) | lottery + log(firm + 1)",
    ],
)
def test_instruments_are_not_run_as_fixed_effects(right):
    assert "Instruments come last" in refusal(sr.fit, f"y ~ {right}", market())


def test_each_answer_gives_the_fixed_effects():
    mentions(refusal(sr.fit, "y ~ x + w | lottery + w", market()), "remove w", 'as_is = ["w"]')
    plain = sr.fit("y ~ x | lottery + w", market()).coefficients
    kept = sr.fit("y ~ x + w | lottery + w", market(), as_is="w").coefficients
    assert kept["estimate"][0] == pytest.approx(plain["estimate"][0])
    sr.fit("y ~ x | rain", market(), as_is="rain")


@pytest.mark.parametrize("right", ["x | firm + period", "x | stage", "x * C(w) | firm + w", "x + w | firm + w:lottery"])
def test_ordinary_effects_are_left_alone(right):
    sr.fit(f"y ~ {right}", market())
