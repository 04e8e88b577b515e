"""Staggered adoption, under effects of units and periods."""

import numpy as np
import pandas as pd
import pytest
from support import finding, mentions

import statreport as sr


def panel(starts=(2003, 2006, 2009, 9999)):
    frame = pd.MultiIndex.from_product([range(40), range(2001, 2011)], names=["firm", "year"]).to_frame(index=False)
    since = frame["year"] - np.resize(starts, 40)[frame["firm"]]
    noise = np.random.default_rng(0).normal(size=(2, len(frame)))
    return frame.assign(law=(since >= 0) * 1, y=(since + 1).clip(0) + noise[0], x=noise[1], strike=(noise[1] > 1) * 1)


def codes(formula, frame):
    return {found["code"] for found in sr.fit(formula, frame, cluster="firm").findings}


@pytest.mark.parametrize("right", ["| firm + year", "+ x | year + firm", "+ C(year) | firm", "+ C(firm) + C(year)"])
@pytest.mark.parametrize("coded", [lambda law: law, lambda law: law.map({0: "None yet", 1: "In force"})])
def test_it_is_warned_of(right, coded):
    frame = panel().assign(law=lambda f: coded(f["law"])).sample(frac=0.9, random_state=0)
    found = finding(sr.fit(f"y ~ law {right}", frame, cluster="firm"), "staggered-adoption")
    mentions(found, "law began at 3 different times, depending on firm")


def test_one_date_of_adoption_a_passing_state_or_one_effect_is_not():
    assert "staggered-adoption" not in codes("y ~ law | firm + year", panel((2005, 9999)))
    assert "staggered-adoption" not in codes("y ~ strike + x | firm + year", panel())
    assert "staggered-adoption" not in codes("y ~ law | firm", panel())
