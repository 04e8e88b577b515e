"""The short cuts of risks over time, against sums over every row."""

import numpy as np
import pytest

from statreport.crosscheck.curve_areas import _mean_risk
from statreport.families.incidence import SharedBaseline, summed_gains
from statreport.fitting.survival.stand_ins import StandIns

ROWS = 3000


@pytest.mark.parametrize(("causes", "decimals", "spread"), [(1, 9, 1), (1, 9, 8), (1, 0, 1), (3, 0, 1)])
def test_a_few_points_give_every_rows_risk_and_their_sum(causes, decimals, spread):
    random = np.random.default_rng(causes)
    eta, cells = random.normal(0, spread, (causes, ROWS)).round(decimals), random.integers(2, size=ROWS)
    shares = random.random(ROWS)

    def risk(eta, cells):
        return -np.expm1(-np.exp(eta[0]) * (0.1 + cells)) / (1 + np.exp(eta[1:]).sum(axis=0))

    points = StandIns.of(eta, cells)
    assert len(points.cells) < 0.7 * ROWS
    values = risk(points.eta, points.cells)
    np.testing.assert_allclose(points.of_rows(values), risk(eta, cells), rtol=1e-11)
    assert points.weights(shares) @ values == pytest.approx(shares @ risk(eta, cells), rel=1e-12)


@pytest.mark.parametrize(("causes", "times"), [(1, 500), (1, 5), (3, 50)])
def test_the_cross_checks_mean_risk_is_that_of_every_row(causes, times):
    random = np.random.default_rng(times)
    steps, risks = random.exponential(1 / times, (causes, times)), np.exp(random.normal(0, 2, (causes, 300)).round(1))
    shares = random.dirichlet(np.ones(300))
    surviving, risk, expected = np.ones(300), np.zeros(300), []
    for hazards in steps.T:
        total = hazards @ risks
        risk += surviving * -np.expm1(-total) * hazards[0] * risks[0] / total
        surviving *= np.exp(-total)
        expected.append(shares @ risk)
    np.testing.assert_allclose(_mean_risk(steps, risks, shares), expected, atol=1e-10)


@pytest.mark.parametrize(("causes", "steps"), [(1, 30), (3, 30), (2, 1)])
def test_rows_with_one_baseline_have_their_own_gains(causes, steps):
    random = np.random.default_rng(steps)
    logs, eta = random.normal(-4, 4, (causes, steps)), random.normal(0, 2, (causes, 50))
    logs[:, 3:5], logs[-1, 7:9] = -np.inf, -np.inf
    worth, weights = random.random(steps), random.random(50)
    values, slopes = summed_gains(logs[..., None] + eta[:, None], worth[:, None])
    shared = SharedBaseline(logs, eta, worth)
    for found, expected in zip(
        [shared.values, *shared.slopes(weights)], [values, slopes.sum(1), slopes @ weights], strict=True
    ):
        np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-12)
