"""Intervals that the cross-check does not cover, against statsmodels and arithmetic."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import special
from scipy.stats import chi2
from statsmodels.tools.numdiff import approx_fprime
from support import REFERENCE, TERMS, analysed, columns, survey

import statreport as sr

Z = special.ndtri(0.975)


def test_the_risk_differences_delta_interval_matches_a_numerical_gradient():
    frame = survey()
    design = columns(frame)
    peer = sm.Logit(frame["ill"].to_numpy(), design).fit(disp=0)

    def difference(parameters):
        untreated = design[:, :-1] @ parameters[:-1]
        return special.expit(untreated + parameters[-1]).mean() - special.expit(untreated).mean()

    gradient = approx_fprime(peer.params, difference, centered=True).ravel()
    margin = Z * np.sqrt(gradient @ peer.cov_params() @ gradient)
    (row,) = analysed(f"ill ~ {TERMS}", frame, exposure="treated", reference={"treated": "No"})["marginal"]
    assert row["interval"] == "delta"
    found = [row["risk_difference_lower"], row["risk_difference"], row["risk_difference_upper"]]
    assert found == pytest.approx(difference(peer.params) + np.array([-margin, 0, margin]), abs=1e-6)


@pytest.mark.parametrize("outcome", ["score", "ill"])
def test_resampled_rows_carry_their_sampling_weights(outcome):
    """The slope is positive in the heavy rows and negative in the light ones, so weights decide its sign."""
    random = np.random.default_rng(3)
    x = random.normal(size=1200)
    weight = np.where(np.arange(len(x)) % 3 == 0, 12.0, 1.0)
    score = np.where(weight > 1, x, -x) + random.logistic(size=len(x))
    frame = pd.DataFrame({"x": x, "weight": weight, "score": score, "ill": (score > 0).astype(int)})
    family = sm.families.Gaussian() if outcome == "score" else sm.families.Binomial()
    peer = sm.GLM(frame[outcome].to_numpy(), sm.add_constant(x), family, var_weights=weight).fit(cov_type="HC0")
    options = {"weights": "weight", "weight_type": "sampling", "bootstrap": 2000}
    slope = analysed(f"{outcome} ~ x", frame, **options)["coefficients"][1]
    expected = peer.params[1] + Z * peer.bse[1] * np.array([-1, 1])
    assert [slope["bootstrap_lower"], slope["bootstrap_upper"]] == pytest.approx(expected, abs=0.35 * peer.bse[1])


def test_a_profile_limit_far_inside_its_standard_error():
    """Nearly separated, so the standard error is huge. The limits are from SciPy's optimiser on the same likelihood."""
    row = sr.fit("y ~ x + z + g", REFERENCE / "flat_likelihood.csv").coefficients.set_index("level").loc["d"]
    assert (row["lower"], row["upper"]) == pytest.approx((-451.94, -1.248), rel=1e-3)


def test_a_flat_likelihood_still_gives_its_likelihood_ratio_tests():
    frame = pd.read_csv(REFERENCE / "flat_likelihood.csv")
    model = sr.fit("y ~ x + z + g", frame)
    full, without_level, without_term = (
        smf.glm(formula, frame, family=sm.families.Binomial()).fit().llf
        for formula in ("y ~ x + z + g", "y ~ x + z + I(g == 'b') + I(g == 'c')", "y ~ x + z")
    )
    assert model.coefficients["p_value"].iloc[-1] == pytest.approx(chi2.sf(2 * (full - without_level), 1), rel=1e-4)
    term = analysed("y ~ x + z + g", frame)["terms"][-1]
    assert term["p_value"] == pytest.approx(chi2.sf(2 * (full - without_term), 3), rel=1e-4)
