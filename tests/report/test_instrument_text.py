"""Least squares and the reduced form beside two-stage least squares, against statsmodels."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import markdown, mentions

import statreport as sr
from statreport.render import tables
from statreport.text.document import Column, Row, Table


def test_least_squares_the_reduced_form_and_subgroups_are_told(tmp_path):
    random = np.random.default_rng(2)
    z, w, hidden, noise = random.normal(size=(4, 400))
    x = z + hidden
    frame = pd.DataFrame({"z": z, "w": w, "x": x, "y": x + w + 2 * hidden + noise, "town": np.tile([0, 1], 200)})
    models = [{"name": "A", "formula": "y ~ x + w"}, {"name": "B", "formula": "y ~ z + w"}]
    options = {"exposure": "x", "style": "economics", "bootstrap": 0, "covariance": "hc1", "subgroups": ["town"]}
    phrases = {"town=1": "urban women", "town=0": "rural women"}
    text = markdown(sr.analyze("y ~ w | x ~ z", frame, models=models, phrases=phrases, **options), tmp_path)
    plain, first = (smf.ols(formula, frame).fit(cov_type="HC1") for formula in ("y ~ x + w", "x ~ z + w"))
    told = re.search(r"same controls \(column 2\) was ([\d.]+) \(standard error ([\d.]+)\)", text)
    assert list(map(float, told.groups())) == pytest.approx([plain.params["x"], plain.bse["x"]], abs=0.00051)
    mentions(
        text,
        "smaller in magnitude, and its 95% CI excluded that value",
        f"The corresponding ordinary least squares estimate was {plain.params['x']:.2f}",
        "ordinary least squares estimates and the reduced form",
        "In the reduced form",
        "the coefficient on x differed between urban and rural women",
        f"the coefficient on the instrument was {first.params['z']:.3f} (standard error {first.bse['z']:.3f})",
    )


@pytest.mark.parametrize(("rows", "whole"), [(30, True), (60, False)])
def test_a_table_that_fits_a_page_stays_on_one(rows, whole):
    table = Table("t", "Title", [Column("Name", numeric=False), Column("N")], [Row(["a", "1"])] * rows, [])
    assert tables.stays_whole(table, tables.parts(table)[0], tables.PAGE) is whole
