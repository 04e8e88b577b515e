import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.stats import chi2
from support import TEXTBOOK, analysed, markdown, mentions, survey

import statreport as sr

FRAME = survey()
BANDS = pd.cut(FRAME["age"], [-np.inf, 35, 45, 55, np.inf], right=False)
SCORED = FRAME.assign(
    median=FRAME.groupby(BANDS, observed=True)["age"].transform("median"),
    rank=FRAME["group"].map({"c": 1, "a": 2, "b": 3}),
)


def trends(formula, data=FRAME, **options):
    return {row["term"]: row["trend_p"] for row in analysed(formula, data, **TEXTBOOK | options)["terms"]}


def test_bands_are_scored_by_their_medians():
    expected = smf.ols("score ~ median + x", SCORED).fit().pvalues["median"]
    assert trends("score ~ band + x", derive={"band": "cut(age, [35, 45, 55])"})["band"] == pytest.approx(expected)
    assert list(trends("score ~ cut(age, [35, 45, 55]) + x").values()) == [pytest.approx(expected), None]


def test_a_declared_order_is_scored_by_rank_and_tested_as_the_model_tests():
    full, without = (smf.logit(formula, SCORED).fit(disp=0).llf for formula in ("ill ~ x + rank", "ill ~ x"))
    found = trends("ill ~ x + group", levels={"group": ["c", "a", "b"]}, reference={"group": "b"})
    assert found["group"] == pytest.approx(chi2.sf(2 * (full - without), 1))
    assert trends("ill ~ x + group")["group"] is None


@pytest.mark.parametrize(
    ("outcome", "options"), [("mode", {}), ("copies", {"family": "ordinal"}), ("ill", {"cluster": "site"})]
)
def test_any_model_is_refitted_with_the_score(outcome, options):
    expected = analysed(f"{outcome} ~ rank + x", SCORED, **TEXTBOOK | options)["terms"][0]["p_value"]
    assert trends(f"{outcome} ~ group + x", levels={"group": ["c", "a", "b"]}, **options)["group"] == pytest.approx(
        expected
    )


def test_imputed_sets_are_pooled():
    sets = [SCORED.assign(set=number, x=SCORED["x"].mask(SCORED.index < 40, number / 2)) for number in (1, 2, 3)]
    stacked = pd.concat(sets)
    expected = analysed("score ~ rank + x", stacked, imputed="set", covariance="model")["terms"][0]["p_value"]
    found = trends("score ~ group + x", stacked, imputed="set", levels={"group": ["c", "a", "b"]})
    assert found["group"] == pytest.approx(expected)


def test_an_order_that_only_arranges_a_covariate_is_not_told_as_a_trend(tmp_path):
    options = {"levels": {"group": ["c", "a", "b"]}, "bootstrap": 0}
    assert "trend" not in markdown(sr.analyze("ill ~ x + group", FRAME, exposure="x", **options), tmp_path)
    text = markdown(sr.analyze("ill ~ x + group", FRAME, exposure="group", **options), tmp_path)
    mentions(text, "Test for trend", "as consecutive integers")
