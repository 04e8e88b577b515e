"""Elasticities, and a panel's test of fixed against random effects, beside statsmodels."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import markdown, mentions

import statreport as sr


@pytest.fixture(scope="module")
def panel():
    random = np.random.default_rng(3)
    own = np.repeat(random.normal(size=40), 5)
    x = own + random.normal(size=200)
    frame = pd.DataFrame({"firm": np.repeat(range(40), 5), "late": np.tile([0, 0, 0, 1, 1], 40)})
    return frame.assign(x=np.exp(x), y=np.exp(0.3 * own - 0.7 * x + random.normal(size=200)))


def test_the_summary_subgroups_and_sensitivity_give_elasticities(panel, tmp_path):
    varied = [{"name": "Late years only", "select": "late == 1"}]
    options = {"exposure": "x", "style": "economics", "bootstrap": 0, "subgroups": ["late"], "sensitivity": varied}
    text = markdown(sr.analyze("log(y) ~ log(x)", panel.drop(columns="firm"), **options), tmp_path)
    overall, early, late = (
        smf.ols("np.log(y) ~ np.log(x)", rows).fit().params.iloc[1]
        for rows in (panel, panel[panel.late == 0], panel[panel.late == 1])
    )
    summary, subgroups = text.split("## Methods")[0], text.split("## Heterogeneity")[1].split("**Table")[0]
    told = re.findall(r"(−[\d.]+) \(", summary + subgroups)
    assert [float(one.replace("−", "-")) for one in told] == pytest.approx([overall, late, early, late], abs=0.0051)
    mentions(summary, "The elasticity of y with respect to x was", "of late years only, the elasticity was")


@pytest.mark.parametrize("style", ["medical", "economics", "apa", "plain"])
def test_a_phrase_with_an_article_gets_no_second(panel, style, tmp_path):
    words = {"labels": {"y": "Crime rate"}, "phrases": {"y": "the crime rate"}, "exposure": "x"}
    text = markdown(sr.analyze("log(y) ~ log(x)", panel[["x", "y"]], style=style, bootstrap=0, **words), tmp_path)
    assert not re.findall(r".{0,30}\b(?:[Tt]he|an?|lower|higher|mean|log|average|typical|estimated) the crime", text)


def test_mundlaks_test_is_the_joint_test_of_the_means(panel, tmp_path):
    options = {"derive": {"mx": "mean(log(x), firm)"}, "tests": {"Hausman": ["mx"]}, "cluster": "firm"}
    result = sr.analyze("log(y) ~ log(x) + mx", panel, bootstrap=0, covariance="hc1", style="economics", **options)
    frame = panel.assign(mx=np.log(panel.x).groupby(panel.firm).transform("mean"))
    fit = smf.ols("np.log(y) ~ np.log(x) + mx", frame).fit(cov_type="cluster", cov_kwds={"groups": frame.firm})
    mentions(markdown(result, tmp_path), f"F = {fit.tvalues['mx'] ** 2:.2f}")
