"""RERI's limits, by Zou's (2008) formulas written out from statsmodels' fit."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from support import analysed


@pytest.mark.parametrize("seed", range(4))
def test_both_limits(seed):
    random = np.random.default_rng(seed)
    a, b = random.integers(0, 2, (2, 600))
    age = random.normal(size=600)
    eta = -1 + age / 2 + random.normal(size=3) @ [a, b, a * b] / 2
    frame = pd.DataFrame({"a": a, "b": b, "age": age, "ill": (random.uniform(size=600) < expit(eta)) * 1})
    fit = smf.logit("ill ~ both + only_a + only_b + age", frame.assign(both=a * b, only_a=a - a * b, only_b=b - a * b))
    fit = fit.fit(disp=0)
    names = ["both", "only_a", "only_b"]
    t1, t2, t3 = np.exp(fit.params[names])
    (l1, u1), (l2, u2), (l3, u3) = np.exp(fit.conf_int().loc[names].to_numpy())
    r = fit.cov_params().loc[names, names].to_numpy() / np.outer(fit.bse[names], fit.bse[names])

    def reach(d1, d2, d3):
        return np.sqrt(d1**2 + d2**2 + d3**2 - 2 * r[0, 1] * d1 * d2 - 2 * r[0, 2] * d1 * d3 + 2 * r[1, 2] * d2 * d3)

    reri = t1 - t2 - t3 + 1
    expected = [reri, reri - reach(t1 - l1, u2 - t2, u3 - t3), reri + reach(u1 - t1, t2 - l2, t3 - l3)]
    [row] = analysed("ill ~ a + age", frame, exposure="a", subgroups=["b"])["subgroup_analyses"][0]["reri"]
    assert [row["estimate"], row["lower"], row["upper"]] == pytest.approx(expected, rel=1e-6)
