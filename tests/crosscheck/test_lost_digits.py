"""The cross-check must not dispute a right number because its own arithmetic has lost digits."""

from decimal import Decimal, localcontext

import numpy as np
import pandas as pd
import pytest
from support import analysed

from statreport.crosscheck.answer import Answer, Smooth
from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Observations
from statreport.crosscheck.peers import PEERS
from statreport.crosscheck.tolerances import DERIVED_TOLERANCE


def test_an_ordered_class_far_in_either_tail_keeps_its_probability():
    chances = PEERS["ordinal"].means(np.array([[-60.0, 61.0], [1.0, 1.0]]))[0]
    middle, outer = np.exp(-60) - np.exp(-61), np.exp(-61)
    np.testing.assert_allclose(chances.T, [[1, middle, outer], [outer, middle, 1]], rtol=1e-12)


def exact_log_likelihood(count, mean, phi):
    """Without -log(count!), and with the ratio of gamma functions written out as a product."""
    alpha = phi**2
    product = Decimal(1)
    for k in range(count):
        product *= 1 + alpha * k
    return product.ln() + count * mean.ln() - (count + 1 / alpha) * (1 + alpha * mean).ln()


@pytest.mark.parametrize(("count", "mean", "phi"), [(100_400, 100_000, 2e-4), (40, 25, 9e-3), (40, 25, 2e-2)])
def test_the_negative_binomial_peer_is_exact_at_a_small_dispersion(count, mean, phi):
    with localcontext(prec=60):
        step = Decimal("1e-15")
        low, middle, high = (exact_log_likelihood(count, Decimal(mean), Decimal(phi) + k * step) for k in (-1, 0, 1))
        slope, bend = float((high - low) / (2 * step)), float((high - 2 * middle + low) / step**2)
        gain = float(middle - count * Decimal(mean).ln() + mean)
    peer = PEERS["negative-binomial"]
    rows = Observations(read_columns=lambda rows: np.ones((1, 1)), outcome=np.array([count]), weights=np.ones(1))
    block = Block.of(rows, np.arange(1))
    values, scores = peer.evaluate(block, np.array([[np.log(mean), phi], [np.log(mean), 0]]))
    assert values[0] - values[1] == pytest.approx(gain, abs=1e-9)
    assert scores[0, 1] == pytest.approx(slope, rel=1e-8)
    assert peer.information(block, np.array([np.log(mean), phi]))[1, 1] == pytest.approx(-bend, rel=1e-6)


def test_a_difference_of_nearly_equal_risks_is_measured_against_their_rounding():
    answer = Answer(likelihood=None, point=np.zeros(1), covariance=None, floor=np.eye(1))
    risk, nearly = Smooth(np.array([0.1]), np.zeros((1, 1))), Smooth(np.array([0.1 + 4e-14]), np.full((1, 1), 1e-14))
    allowed = DERIVED_TOLERANCE * answer.yardsticks(nearly - risk)
    assert np.spacing(0.1) < allowed < 4e-15
    allowed = DERIVED_TOLERANCE * answer.yardsticks(nearly.log() - risk.log())
    assert np.spacing(-np.log(0.1)) < allowed < 1e-13


@pytest.mark.parametrize("seed", range(4))
def test_a_step_too_small_to_move_a_risk_is_not_disputed(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=60)
    frame = pd.DataFrame({"y": 1 * (random.normal(size=60) < x), "gdp": 1e14 * x})
    model = analysed("y ~ gdp", frame, family="probit", exposure="gdp", penalty="ridge", alpha=0.1, bootstrap=0)
    assert model["crosscheck"]["status"] == "agreed"


def test_a_risk_that_is_reported_as_zero_is_not_disputed():
    x = np.linspace(-3, 3, 60)
    frame = pd.DataFrame({"y": 1 * (x + np.resize([0.4, -0.4], 60) > 0), "x": x})
    model = analysed("y ~ poly(x, 1)", frame, exposure="x", reference={"x": -60})
    assert min(row["risk"] for row in model["risks"]) == 0
    assert model["crosscheck"]["status"] == "agreed"
    assert model["crosscheck"]["compared"]["risks"]["estimates"]


def test_a_ratio_with_score_limits_is_that_of_the_pooled_risks():
    random = np.random.default_rng(0)
    arm = np.resize(["a", "b"], 80).astype(object)
    ill = 1 * (random.random(80) < np.where(arm == "a", 0.15, 0.35))
    arm[random.random(80) < 0.25] = None
    model = analysed("ill ~ arm", pd.DataFrame({"ill": ill, "arm": arm}), exposure="arm", impute=5)
    [row] = model["marginal"]
    assert row["interval"] == "effective score"
    assert row["risk_ratio"] == pytest.approx(row["risk"] / row["reference_risk"])
    assert model["crosscheck"]["status"] == "agreed"
    assert model["crosscheck"]["compared"]["risks"]["estimates"]
    assert model["crosscheck"]["differences"]["risks"] < 1e-8


def test_large_counts_that_are_nearly_poisson_are_not_disputed_in_two_parts():
    random = np.random.default_rng(1)
    x = random.normal(size=60)
    counts = random.poisson(2e5 * np.exp(x / 10 + random.normal(0, 0.003, 60))) * (np.arange(60) % 3 > 0)
    assert analysed("y ~ x", pd.DataFrame({"x": x, "y": counts}), family="hurdle")["crosscheck"]["status"] == "agreed"
