"""The partial likelihood, its margins and its concordance, against sums over every risk set."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special

from statreport.core.efron import Fractions, Ties
from statreport.core.follow_up import FollowUp
from statreport.core.matrix import Matrix
from statreport.core.partial_likelihood import PartialLikelihood
from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Observations
from statreport.crosscheck.peers.cox_peer import CoxPeer
from statreport.scoring.concordance import survival_concordances

layouts = pytest.mark.parametrize(("delayed", "strata"), [(False, 1), (True, 1), (False, 3), (True, 3)])


def problem(delayed, strata, rows=60, seed=0, periods=15):
    random = np.random.default_rng(seed)
    stop = random.integers(1, periods, rows).astype(float)
    times = np.array([np.floor(stop * random.random(rows)), stop]) if delayed else stop[None]
    follow_up = FollowUp.of(times, random.random(rows) < 0.6, random.integers(strata, size=rows))
    matrix = Matrix(np.vstack([np.ones(rows), random.normal(size=(2, rows))]))
    return PartialLikelihood(matrix=matrix, weights=np.ones((1, rows)), follow_up=follow_up)


def at_risk_with(follow_up, row):
    time = follow_up.times[-1, row]
    entered = follow_up.times[0] < time if len(follow_up.times) == 2 else True
    return entered & (follow_up.times[-1] >= time) & (follow_up.strata == follow_up.strata[row])


def tied_with(follow_up, row):
    return at_risk_with(follow_up, row) & follow_up.events & (follow_up.times[-1] == follow_up.times[-1, row])


def by_definition(follow_up, eta):
    total = 0.0
    for row in follow_up.failing:
        tied = tied_with(follow_up, row)
        present = at_risk_with(follow_up, row)
        total += special.logsumexp(eta[present], b=(1 - tied * tied[:row].sum() / tied.sum())[present]) - eta[row]
    return total


@layouts
@pytest.mark.parametrize("size", [0.5, 15, 2000])
def test_the_loss_is_right_however_far_apart_the_risks(delayed, strata, size):
    objective = problem(delayed, strata)
    theta = size * np.array([[0, 1, -0.5]])
    at = objective.evaluate(theta, hessian=True)
    assert at.value[0] == pytest.approx(by_definition(objective.follow_up, theta[0] @ objective.matrix.columns), 1e-11)
    for place, move in enumerate(1e-4 * np.eye(3)):
        up, down = objective.evaluate(theta + move), objective.evaluate(theta - move)
        np.testing.assert_allclose(at.gradient[:, place], (up.value - down.value) / 2e-4, atol=1e-5)
        np.testing.assert_allclose(at.hessian[:, place], (up.gradient - down.gradient) / 2e-4, atol=1e-5)


def test_the_short_cuts_of_wide_models_match_the_hessian():
    objective = replace(problem(True, 3), weights=np.random.default_rng(0).poisson(1.0, (2, 60)) * 1.0)
    theta = np.array([[0, 1, -0.5], [0, 0.2, 0.3]])
    hessian = objective.evaluate(theta, hessian=True).hessian
    np.testing.assert_allclose(objective.hessian_product(theta)(theta + 1), np.einsum("bpq,bq->bp", hessian, theta + 1))
    within = objective.hessian_within(theta, np.array([[0, 2], [0, 2]]))
    np.testing.assert_allclose(within, hessian[:, ::2, ::2], atol=1e-10)


@pytest.mark.parametrize("share", [1e-9, 0.3, 1.0])
def test_very_many_ties_are_summed_to_rounding(share):
    fractions = np.arange(100_000) / 100_000
    ties = Ties(Fractions(np.array([[100_000]])), np.array([[share]]))
    assert ties.logarithm()[0, 0] == pytest.approx(np.log(1 - fractions * share).mean(), 1e-11, 1e-15)
    assert ties.powers(2)[2][0, 0] == pytest.approx((fractions**2 / (1 - fractions * share) ** 2).mean(), 1e-10)


@layouts
def test_the_chained_margins_imply_every_pair_and_no_more(delayed, strata):
    objective = replace(problem(delayed, strata, rows=25), matrix=Matrix(np.eye(25)))
    follow_up = objective.follow_up
    margins = objective.margins()
    chained = np.vstack(list(margins.tiles(margins.present)))[1:]
    chained = np.vstack([chained, -chained[~margins.separable[1:]]])
    pairs = {(row, other) for row in follow_up.failing for other in np.flatnonzero(at_risk_with(follow_up, row))}
    assert set(zip(chained.argmax(axis=1), chained.argmin(axis=1), strict=True)) <= pairs
    for row, other in pairs:
        assert optimize.nnls(chained.T, np.eye(25)[row] - np.eye(25)[other])[1] < 1e-9


@layouts
def test_concordance_counts_every_pair(delayed, strata):
    follow_up = problem(delayed, strata).follow_up
    random = np.random.default_rng(1)
    eta = random.normal(size=(2, 60)).round(1)
    weights = random.poisson(1.0, (2, 60)) * 1.0
    comparable = np.array([at_risk_with(follow_up, row) & ~tied_with(follow_up, row) for row in range(60)])
    for member, found in enumerate(survival_concordances(eta, follow_up, [weights], resampled=False)[0]):
        pairs = comparable * np.outer(weights[member] * follow_up.events, weights[member])
        signs = np.sign(eta[member, :, None] - eta[member])
        assert found == pytest.approx(0.5 + np.average(signs, weights=pairs) / 2)


@layouts
@pytest.mark.parametrize("periods", [15, 10_000])
def test_a_resamples_concordance_is_close_to_the_exact_one(delayed, strata, periods):
    follow_up = problem(delayed, strata, rows=1000, periods=periods).follow_up
    random = np.random.default_rng(1)
    eta = random.normal(size=(3, 1000)) - 3 * follow_up.times[-1] / periods
    eta[0] = eta[0] > -1
    weightings = [random.poisson(1.0, (3, 1000)) * 1.0, np.ones((1, 1000))]
    exact, quick = (survival_concordances(eta, follow_up, weightings, resampled) for resampled in (False, True))
    np.testing.assert_allclose(quick, exact, atol=3e-3)  # about a quarter of a standard error


@layouts
def test_the_peers_restated_likelihood_is_phregs_on_repeated_rows(delayed, strata):
    objective = problem(delayed, strata)
    follow_up = objective.follow_up
    observations = Observations(
        read_columns=lambda rows: objective.matrix.columns.T[rows],
        outcome=follow_up.events.astype(int),
        weights=1.0 + np.arange(60) % 3,
        offset=np.linspace(-1, 1, 60),
        times=follow_up.times.T,
        strata=follow_up.strata,
    )
    block = Block.of(observations, np.arange(60))
    peer = CoxPeer()
    model = peer.model(block.repeated())
    point = np.array([0, 0.7, -0.4])
    values, scores = peer.evaluate(block, point[None])
    assert values[0] == pytest.approx(model.loglike(point[1:]), 1e-12)
    np.testing.assert_allclose(scores[0, 1:], model.score(point[1:]), 1e-10)
    np.testing.assert_allclose(peer.information(block, point)[1:, 1:], -model.hessian(point[1:]), 1e-10)


@layouts
@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize("members", [2, 5])
def test_a_batch_has_the_derivatives_of_its_members_alone(delayed, strata, rough, members):
    random = np.random.default_rng(1)
    objective = replace(problem(delayed, strata, rows=900, periods=900 if rough else 15), rough=rough)
    weights, theta = random.poisson(1.0, (members, 900)) * 1.0, random.normal(0, 0.3, (members, 3))
    together = replace(objective, weights=weights).at(theta)
    columns = objective.matrix.columns[1:]
    for member in range(members):
        alone = replace(objective, weights=weights[[member]]).at(theta[[member]])
        whole, part = np.moveaxis([alone.means(column) for column in columns], 0, 2)
        if rough:
            found, expected = together.untied_mean_products(columns), (whole[0] * alone.failed) @ whole[0].T
        else:
            found, [expected] = (
                together.mean_products(*together.column_means(columns)),
                alone.mean_products(whole, part),
            )
        np.testing.assert_allclose(found[member], expected, rtol=1e-10)


@pytest.mark.parametrize("delayed", [False, True])
@pytest.mark.parametrize("scored", [1, 4])
@pytest.mark.parametrize("scale", [1, 0.37])
def test_resamples_count_every_pair_in_small_strata(delayed, scored, scale):
    random = np.random.default_rng(2)
    follow_up = problem(delayed, 25, rows=150).follow_up
    scores, drawn = random.normal(size=(scored, 150)).round(1), random.poisson(1.0, (4, 150)) * scale
    pairs = np.array([at_risk_with(follow_up, row) & ~tied_with(follow_up, row) for row in range(150)])
    pairs &= follow_up.events[:, None]
    weightings = [drawn, np.ones((1, 150))]
    for weights, found in zip(weightings, survival_concordances(scores, follow_up, weightings, True), strict=True):
        for member, value in enumerate(found):
            own, weight = scores[member % scored], weights[member % len(weights)]
            lead = np.average(np.sign(own[:, None] - own), weights=pairs * np.outer(weight, weight))
            assert value == pytest.approx(0.5 + lead / 2, rel=1e-12)


@layouts
@pytest.mark.parametrize("members", [1, 7])
def test_untied_rows_drawn_again_have_the_hessian_of_their_copies(delayed, strata, members):
    random = np.random.default_rng(2)
    objective = problem(delayed, strata, rows=200, periods=10**8)
    assert len(objective.follow_up.failing) == objective.follow_up.sets
    counts, theta = random.poisson(1.0, (members, 200)), random.normal(0, 0.5, (members, 3))
    found = replace(objective, weights=counts * 1.0).evaluate(theta, hessian=True).hessian
    for member, drawn in enumerate(counts):
        rows = np.repeat(np.arange(200), drawn)
        copies = replace(objective.on_rows(rows), weights=np.ones((1, len(rows))))
        np.testing.assert_allclose(found[member], copies.evaluate(theta[[member]], hessian=True).hessian[0], 1e-10)
