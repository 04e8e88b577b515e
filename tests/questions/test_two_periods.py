"""A difference in differences of two groups and two periods, against statsmodels and exact arithmetic."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import statreport as sr
from statreport.text.period_labels import later_place

RANDOM = np.random.default_rng(4)
FRAME = pd.DataFrame({name: RANDOM.integers(2, size=400) for name in ("treated", "post", "urban")})
FRAME = FRAME.assign(did=FRAME.treated * FRAME.post, x=RANDOM.normal(size=400))
FRAME["y"] = FRAME.eval("did + x + urban * (treated - post)") + RANDOM.normal(size=400)
FRAME["placebo"] = FRAME.treated + RANDOM.normal(size=400)


def peer(formula, frame=FRAME, term="treated:post"):
    fit = smf.ols(formula, frame).fit(cov_type="HC1", use_t=True)
    return [fit.params[term], fit.bse[term], fit.pvalues[term]]


def numbers(row):
    return pytest.approx([row["estimate"], row["std_error"], row["p_value"]])


@pytest.mark.parametrize(
    ("terms", "exposure", "style"),
    [("treated * post", "treated", "medical"), ("did + treated + post", "did", "economics")],
)
def test_every_analysis_gives_the_difference_in_differences(terms, exposure, style):
    results = sr.analyze(
        f"y ~ {terms} + x",
        FRAME,
        exposure=exposure,
        style=style,
        covariance="hc1",
        bootstrap=0,
        subgroups=["urban"],
        outcomes=[{"name": "Placebo", "formula": f"placebo ~ {terms}"}],
        sensitivity=[{"name": "Low", "select": "x < 1"}],
    ).to_dict()
    model = results["models"][0]
    assert peer("y ~ treated * post + x") == numbers(model["two_periods"]["effect"])
    assert peer("y ~ treated * post") == numbers(model["two_periods"]["unadjusted"])
    assert peer("y ~ treated * post", term="post") == numbers(model["two_periods"]["changes"][0])
    assert peer("placebo ~ treated * post") == numbers(results["outcomes"][1])
    assert peer("y ~ treated * post + x", FRAME.query("x < 1")) == numbers(results["sensitivity"][0])
    assert results["sensitivity"][0]["comparable"]
    crossed = "y ~ treated * post * urban + x"
    assert peer(crossed) == numbers(model["subgroups"][0])
    assert model["subgroups"][0]["interaction_p"] == pytest.approx(peer(crossed, term="treated:post:urban")[2])


def test_the_later_period_need_not_be_the_later_level():
    frame = FRAME.assign(when=np.where(FRAME.post, "After", "Before"))
    results = sr.analyze("y ~ treated * when", frame, exposure="treated", covariance="hc1", bootstrap=0).to_dict()
    assert peer("y ~ treated * post") == numbers(results["models"][0]["two_periods"]["effect"])


@pytest.mark.parametrize("name", ["urban", "full_time", "postmenopausal", "Years of schooling"])
def test_other_variables_are_no_periods(name):
    assert later_place([name], ["0", "1"]) is None


def test_select_names_the_column_that_has_the_gaps():
    frame = FRAME.assign(urban=FRAME.urban.where(FRAME.x < 1))
    with pytest.raises(sr.StatReportError, match=r'add "and not missing\(urban\)"'):
        sr.analyze("y ~ x", frame, select="post == 1 and urban == 1")
