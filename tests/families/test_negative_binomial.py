"""Expected values are from R's glm.nb, statsmodels and SciPy. The school absences are quine, of R's MASS."""

from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, stats
from support import REFERENCE, analysed, finding, mentions, refusal

import statreport as sr
from statreport.core.matrix import Matrix
from statreport.core.negative_binomial_loss import NegativeBinomialObjective
from statreport.core.poisson_loss import saturated_log_likelihoods

QUINE = REFERENCE / "quine.csv"
FORMULA = "Days ~ Eth + Sex + Age"
FAMILY = {"family": "negative-binomial"}


def peer_fit(formula, frame):
    rough = smf.negativebinomial(formula, frame).fit(disp=0, maxiter=500)
    return rough.model.fit(rough.params, method="newton", disp=0)


def nearly_poisson():
    """Slightly underdispersed, so that many of its resamples are overdispersed."""
    counts = np.repeat(np.arange(8), [3, 9, 13, 13, 10, 6, 4, 2])
    return pd.DataFrame({"y": counts, "arm": np.tile(["a", "b"], 30)})


def test_it_matches_r():
    model = analysed(FORMULA, QUINE, interval="profile", **FAMILY)
    rows = model["coefficients"]
    expected = [3.00789684505, -0.567042069559, 0.063571402714, -0.365846352593, 0.179508866333, 0.252733435214]
    assert [row["estimate"] for row in rows] == pytest.approx(expected)
    assert (rows[1]["lower"], rows[1]["upper"]) == pytest.approx((-0.8830428779, -0.2530198642), abs=1e-5)
    metrics = {"theta": 1.2507035679, "log_likelihood": -547.8263486237, "dispersion": 1.0339840489}
    assert {name: model["metrics"][name]["estimate"] for name in metrics} == pytest.approx(metrics)
    assert model["rootogram"]["lowest"][:3] == [0, 1, 4]
    assert model["rootogram"]["expected"][0] == pytest.approx(6.348431329)
    assert model["crosscheck"]["status"] == "agreed"


def test_its_leverage_and_deviance_r2_match_r():
    model = analysed(FORMULA, pd.read_csv(QUINE), **FAMILY)
    most = model["diagnostics"][0]["influence"][0]
    assert (most["row"], most["leverage"]) == (72, pytest.approx(0.04672480539))
    assert model["metrics"]["r2_deviance"]["estimate"] == pytest.approx(0.12680559794)
    rates = analysed("incidents ~ period + offset(log(service))", REFERENCE / "ships.csv", bootstrap=20, **FAMILY)
    assert rates["metrics"]["r2_deviance"]["estimate"] == pytest.approx(0.030493101861)
    assert rates["metrics"]["r2_deviance"]["corrected"] < 0.03


def test_its_errors_allow_for_theta():
    peer = peer_fit(FORMULA, pd.read_csv(QUINE))
    np.testing.assert_allclose(sr.fit(FORMULA, QUINE, **FAMILY).coefficients["std_error"], peer.bse[:-1], rtol=1e-6)


@pytest.mark.parametrize("phi", [1e-7, 1e-3, 0.02, 0.2, -0.3, 5.0])
@pytest.mark.parametrize(("count", "eta"), [(0, 1.0), (3, 0.5), (400, 6.1), (2, 30.0)])
def test_the_loss_and_its_derivatives_match_exact_arithmetic(phi, count, eta):
    def loss(phi):
        mean = Decimal(eta).exp()
        rising = sum(((1 + phi**2 * below) / (below + 1)).ln() for below in range(count))
        return (count + 1 / phi**2) * (1 + phi**2 * mean).ln() - rising - count * Decimal(eta)

    with localcontext(prec=100):
        step = Decimal("1e-25")
        low, middle, high = (loss(Decimal(phi) + side * step) for side in (-1, 0, 1))
        expected = [middle, (high - low) / (2 * step), (high - 2 * middle + low) / step**2]
    counts = np.array([float(count)])
    ones = np.ones((1, 1))
    objective = NegativeBinomialObjective(matrix=Matrix(ones), weights=ones, counts=counts, curvature=1.0)
    at = objective.evaluate(np.array([[eta, phi]]), hessian=True)
    found = [at.value[0] - saturated_log_likelihoods(counts)[0], at.gradient[0, 1], at.hessian[0, 1, 1]]
    assert found == pytest.approx([float(value) for value in expected], rel=1e-7)


@pytest.mark.parametrize("solver", ["newton", "gd"])
def test_without_overdispersion_it_is_poisson_and_says_so(solver):
    result = sr.analyze("y ~ arm", nearly_poisson(), bootstrap=0, solver=solver, **FAMILY)
    model = result.to_dict()["models"][0]
    mentions(finding(result, "poisson-limit"), "theta is infinite")
    assert model["metrics"]["theta"]["estimate"] is None
    peer = smf.poisson("y ~ arm", nearly_poisson()).fit(disp=0)
    assert [row["std_error"] for row in model["coefficients"]] == pytest.approx(peer.bse.tolist())
    assert model["crosscheck"]["status"] == "agreed"


def test_overdispersed_resamples_leave_the_poisson_limit():
    frame = nearly_poisson().assign(x=np.sin(np.arange(60.0)))
    assert analysed("y ~ x", frame, **FAMILY)["metrics"]["theta"]["estimate"] is None
    boot = sr.fit("y ~ x", frame, **FAMILY).bootstrap(30)

    def loss(point, weights):
        mean = np.exp(point[0] + point[1] * frame["x"].to_numpy())
        return -weights @ stats.nbinom.logpmf(frame["y"], 1 / point[2], 1 / (1 + point[2] * mean))

    bounds = [(None, None), (None, None), (1e-5, 5)]
    moved = 0
    for index in range(30):
        best = optimize.minimize(
            loss, [1, 0, 0.1], (1.0 * boot.counts(index),), bounds=bounds, jac="3-point", tol=1e-13
        ).x
        np.testing.assert_allclose(boot.draws[index], best[:2], atol=2e-5)
        moved += best[2] > 0.02
    assert moved >= 3


def test_theta_is_still_estimated_beside_an_infinite_estimate():
    quine = pd.read_csv(QUINE)
    quine.loc[quine["Age"] == "F2", "Days"] = 0
    result = sr.analyze(FORMULA, quine, bootstrap=0, **FAMILY)
    mentions(finding(result, "separation"), "no events among the 40 observations whose Age was F2")
    peer = peer_fit(FORMULA, quine[quine["Age"] != "F2"])
    model = result.to_dict()["models"][0]
    assert model["metrics"]["theta"]["estimate"] == pytest.approx(1 / peer.params["alpha"])
    assert model["coefficients"][1]["std_error"] == pytest.approx(peer.bse.iloc[1])


def test_a_fixed_step_reaches_the_same_fit():
    stepped = sr.fit("Days ~ Eth", QUINE, step=0.001, **FAMILY).coefficients["std_error"]
    np.testing.assert_allclose(stepped, peer_fit("Days ~ Eth", pd.read_csv(QUINE)).bse[:-1], rtol=1e-6)


def test_hc3_is_refused():
    mentions(refusal(sr.fit, FORMULA, QUINE, covariance="hc3", **FAMILY), "hc3", "hc1")


def test_means_far_above_the_counts_are_no_disagreement():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=200), "t": 1e5 * random.lognormal(0, 1.5, 200)})
    frame["y"] = random.poisson(frame["t"] * 2e-5 * random.gamma(3, 1 / 3, 200))
    assert analysed("y ~ 0 + x + offset(log(t))", frame, **FAMILY)["crosscheck"]["status"] == "agreed"


def test_a_shrunken_fit_of_large_and_nearly_poisson_counts_is_no_disagreement():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"arm": np.arange(12) % 2})
    frame["y"] = random.poisson(1e7 * (1 + frame["arm"]) * random.normal(1, 4e-4, 12))
    assert analysed("y ~ arm", frame, penalty="lasso", alpha=0.05, **FAMILY)["crosscheck"]["status"] == "agreed"
