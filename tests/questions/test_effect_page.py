"""The plain page of instruments and absorbed effects, against statsmodels and arithmetic."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from support import mentions

import statreport as sr
from statreport.text.document import Paragraph, plain_text

JARGON = re.compile(r"\b(instrument|coefficient|regression|confidence|ratio|Anderson|fixed effect|top 20)", re.I)


def shops(strength=1.0, rows=240):
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"firm": np.arange(rows) // 12, "size": random.normal(size=rows)})
    hidden, tax = random.normal(size=(2, rows))
    shock = hidden + random.normal(size=rows)
    shock -= np.polyval(np.polyfit(tax, shock, 1), tax)  # so that the first stage is exactly `strength`
    price = 10 + strength * tax + shock
    visits = random.poisson(np.exp(1 + 0.3 * frame["size"] + frame["firm"] / 20)) * (frame["firm"] > 0)
    return frame.assign(tax=tax, price=price, sales=90 - 2 * price + 3 * hidden, visits=visits)


def page(formula, frame, **options):
    result = sr.analyze(formula, frame, style="plain", bootstrap=0, covariance="model", **options)
    blocks = list(result._composed[0].manuscript)
    assert all(isinstance(block, Paragraph) for block in blocks)
    text = " ".join(plain_text(block.text) for block in blocks)
    assert not JARGON.search(text)
    return text


def numbers(pattern, text):
    return [float(value) for value in re.search(pattern.replace("#", r"([\d.]+)"), text).groups()]


def roots(frame):
    """The slopes b at which tax is just significant for sales - b price, which solve a quadratic."""

    def excess(slope):
        fit = smf.ols("rest ~ tax", frame.assign(rest=frame["sales"] - slope * frame["price"])).fit()
        return fit.params["tax"] ** 2 - (stats.t.ppf(0.975, fit.df_resid) * fit.bse["tax"]) ** 2

    return np.sort(np.roots(np.polyfit([-1, 0, 1], [excess(slope) for slope in (-1, 0, 1)], 2)))


def test_a_weak_instrument_has_the_range_of_anderson_and_rubin():
    frame = shops(0.45)
    text = page("sales ~ 1 | price ~ tax", frame)
    slope = frame.cov()["tax"]["sales"] / frame.cov()["tax"]["price"]
    assert numbers("is # lower", text) == pytest.approx([-slope], abs=0.051)
    assert numbers("likely range # to #", text) == pytest.approx(-roots(frame)[::-1], abs=0.051)
    mentions(text, "only link from tax to sales is through price")


def test_a_range_without_limits_is_told_in_words():
    frame = shops(0.02)
    frame["sales"] -= 0.9 * np.polyfit(frame["tax"], frame["sales"], 1)[0] * frame["tax"]
    assert np.iscomplex(roots(frame)).all()
    mentions(page("sales ~ 1 | price ~ tax", frame, exposure="price"), "do not rely", "rule out no value")


def test_two_rays_are_told_by_what_they_rule_out():
    frame = shops(0.02).eval("sales = sales + 2 * tax")
    text = page("sales ~ 1 | price ~ tax", frame, exposure="price")
    low, high = roots(frame)
    assert numbers("rule out only values from # lower to # higher", text) == pytest.approx([-low, high], rel=0.05)


def test_an_exposure_that_is_only_a_control_is_not_called_a_cause():
    text = page("sales ~ size | price ~ tax", shops(), exposure="size")
    mentions(text, "not proof of cause")
    assert "The estimate is for" not in text


def test_absorbed_counts_are_told_as_a_percentage():
    frame = shops()
    text = page("visits ~ size | firm", frame, exposure="size", family="poisson")
    slope = smf.poisson("visits ~ size + C(firm)", frame[frame["firm"] > 0]).fit(disp=0).params["size"]
    size, low, high = numbers("is #% higher .*likely range #% to #%", text)
    assert size == pytest.approx(100 * np.expm1(slope), abs=0.51)
    assert np.log1p(low / 100) + np.log1p(high / 100) == pytest.approx(2 * slope, abs=0.01)
    mentions(text, "leaves out 12 records", "each firm")
