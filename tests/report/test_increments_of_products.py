"""A product's row is on the scale of its main effects' rows."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import statreport as sr
from statreport.text.document import Table, plain_text

RNG = np.random.default_rng(5)
DATA = pd.DataFrame({"g": RNG.choice(["a", "b"], 200), "age": RNG.uniform(20, 60, 200), "w": RNG.normal(0, 9, 200)})
DATA["y"] = DATA.age * ((DATA.g == "b") / 8 + DATA.w / 90) + RNG.normal(size=200)
DATA["ill"] = (DATA.y + RNG.normal(0, 5, 200) > 2).astype(int)
LABELS = {"age": "Age, years", "w": "Weight, kg", "g": "Group"}


@pytest.mark.parametrize("style", ["apa", "economics"])
def test_tables_scale_interactions(style):
    options = {"per": {"age": 10, "w": 5}, "labels": LABELS, "bootstrap": 0, "covariance": "model"}
    result = sr.analyze("y ~ g * center(age) + center(age) * w", DATA, style=style, **options)
    peer = smf.ols("y ~ g * c + c * w", DATA.assign(c=(DATA.age - DATA.age.mean()) / 10, w=DATA.w / 5)).fit()
    [table] = (one for one in result._composed[0].manuscript if isinstance(one, Table) and one.key == "estimates")
    rows = {plain_text(row.cells[0]).replace("\xa0", " "): plain_text(row.cells[1]) for row in table.rows}
    for label, term in (
        ("Group: b × Age, per 10 years", "g[T.b]:c"),
        ("Age × Weight, per 10 years of age and per 5 kg of weight", "c:w"),
    ):
        assert float(re.match(r"[\d.]+", rows[label])[0]) == pytest.approx(peer.params[term], abs=0.005)


def test_ratios_of_products_and_powers():
    formula = "ill ~ g * age + I(age ** 2)"
    peer = smf.logit(formula, DATA.assign(age=DATA.age / 10)).fit(disp=0)
    rows = sr.fit(formula, DATA, per={"age": 10}).coefficients
    assert sorted(rows["ratio"]) == pytest.approx(sorted(np.exp(peer.params)), rel=1e-4)
