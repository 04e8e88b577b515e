"""Cox's partial likelihood, with Efron's ties. `efron` gives the loss and defines the symbols.

With y marking events, the gradient is Σ w (E - y) x over the rows, and the Hessian Σ w E x x' - Σ_sets D <x_f x_f'>.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array, Rows, spans
from statreport.core.efron import Efron
from statreport.core.follow_up import FollowUp
from statreport.core.linalg import dot
from statreport.core.matrix import Matrix
from statreport.core.objective import Evaluation, Geometry, Objective
from statreport.core.separating_margins import Margins, RowPairs

TILE = 1 << 16
"""Members times rows that are evaluated together, so that their arrays stay in cache."""


@dataclass(frozen=True, kw_only=True)
class PartialLikelihood(Objective):
    """The likelihood ignores the constant column 0, whose coefficient the gauge (Σ w) θ₀² / 2 holds at zero."""

    follow_up: FollowUp
    rough: bool = False
    """Whether the Hessian may ignore ties, where they hardly change the risk sets."""

    @property
    def redundant(self) -> int:
        return 1

    @property
    def geometry(self) -> Geometry:
        # A margin is the difference of two linear predictors, so it moves up to twice as far as either.
        return Geometry(curvature=1.0, bounded=False, certain_move=0.4)

    def on_rows(self, rows: Array) -> Self:
        return self._restricted(rows, follow_up=self.follow_up.on_rows(rows))

    def in_single_precision(self) -> Self:
        return replace(self.in_double_precision(), rough=True)

    def at(self, theta: Array) -> Efron:
        return Efron(self.follow_up, self.predictor(theta)[:, 0], self.weights)

    def loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        if len(theta) == self.members == 1:
            return self.tile_loss(theta, value, hessian)
        tiles = spans(len(theta), TILE // self.matrix.rows)
        parts = [self.take(members).tile_loss(theta[members], value, hessian) for members in tiles]
        return Evaluation(*map(np.concatenate, zip(*parts, strict=True)))

    def tile_loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        efron = self.at(theta)
        losses = second = np.zeros(0)
        if value:
            losses = (efron.event_losses() * efron.event_weights).sum(axis=1) + self.totals * theta[:, 0] ** 2 / 2
        gradient = ((efron.expected - self.follow_up.events) * self.weights) @ self.matrix.columns.T
        gradient[:, 0] = self.totals * theta[:, 0]
        if hessian:
            second = self.grams(efron.expected * self.weights)
            if self.rough and efron.has_light_ties:
                second[:, 1:, 1:] -= efron.untied_mean_products(self.matrix.columns[1:])
            else:
                second[:, 1:, 1:] -= efron.column_products(self.matrix.columns[1:])
            second[:, 0] = second[:, :, 0] = 0
            second[:, 0, 0] = self.totals
        return Evaluation(losses, gradient, second)

    def grams(self, weightings: Array) -> Array:
        """The columns' cross-products under weightings that are each of one sign."""
        matrix = self.matrix
        tiles = spans(matrix.rows, 8192)
        if matrix.batches_well(len(weightings)):
            return matrix.unpack(sum((matrix.packed_grams(weightings[:, rows], rows) for rows in tiles), np.zeros(1)))
        return sum((matrix.plain_grams(weightings[:, rows], rows) for rows in tiles), np.zeros(1))

    def hessian_product(self, theta: Array) -> Callable[[Array], Array]:
        """Σ w (E v - `expected_means` of v) x, where v is the change in η along a direction."""
        efron = self.at(theta)

        def product(direction: Array) -> Array:
            moved = self.linear_predictor(direction)[:, 0]
            pushed = efron.expected * moved - efron.expected_means(*efron.means(moved))
            image = (pushed * self.weights) @ self.matrix.columns.T
            image[:, 0] = self.totals * direction[:, 0]
            return image

        return product

    def hessian_within(self, theta: Array, columns: Array) -> Array:
        blocks = []
        for member, chosen in enumerate(columns):
            single = self.take(slice(member, member + 1))
            efron = single.at(theta[member : member + 1])
            tile = self.matrix.columns[chosen]
            block = (tile * (efron.expected * single.weights)) @ tile.T - efron.column_products(tile)[0]
            blocks.append(block + np.diag(np.where(chosen == 0, single.totals, 0)))
        return np.array(blocks)

    def row_losses(self, eta: Array) -> Array:
        losses = np.zeros((len(eta), self.matrix.rows))
        losses[:, self.follow_up.failing] = Efron(self.follow_up, eta[:, 0], self.weights).event_losses()
        return losses

    def losses_given(self, theta: Array) -> Callable[[Array, Array], Array]:
        """E exp(d) - y d, if a row's η moves by d: the full likelihood, with the baseline hazard held fixed."""
        efron = self.at(theta)

        def losses(eta: Array, rows: Array) -> Array:
            change = eta[:, 0] - efron.eta[0, rows]
            return efron.expected[0, rows] * np.exp(change) - self.follow_up.events[rows] * change

        return losses

    def row_slopes(self, theta: Array) -> Array:
        """The scores themselves, (size, rows): each takes off its risk sets' means, so it is no multiple of its row."""
        efron = self.at(theta)
        scores = np.empty((self.size, self.matrix.rows))
        scores[0] = theta[0, 0]
        for score, column in zip(scores[1:], self.matrix.columns[1:], strict=True):
            score[:] = -score_residuals(efron, column)
        return scores

    def parameter_scores(self, slopes: Array, rows: Rows = slice(None)) -> Iterator[Array]:
        return iter(slopes[:, rows])

    def information_roots(self, theta: Array) -> Callable[[Rows], Array]:
        """√E (x - m): E is the row's expected events, and m its risk sets' mean of x, weighted by those events.

        That leaves out only the part of the information that comes from the drift of the means over a row's time.
        """
        efron = self.at(theta)
        sizes = np.sqrt(np.maximum(efron.expected[0], 0))
        roots = np.zeros((self.matrix.rows, 1, self.size))
        for place, column in enumerate(self.matrix.columns[1:], 1):
            means = efron.expected_means(*efron.means(column))[0]
            np.divide(sizes**2 * column - means, sizes, out=roots[:, 0, place], where=sizes > 1e-6)
        return roots.__getitem__

    def margins(self) -> Margins:
        return EventOrder(self.matrix, self.follow_up, self.weights[0])

    def absent(self, weights: Array) -> Array:
        return np.asarray(weights @ self.follow_up.events == 0)[:, None]


def score_residuals(efron: Efron, column: Array, factors: Array | None = None) -> Array:
    """For a batch of one, each row's score for the column x: y (x - <x_f>) - (E x - `expected_means`).

    With `factors`, it is the score for x times a value of each risk set, such as a function of its time. In Fine and
    Gray's model it also has the row's effect on the others' scores, through the censoring weights.
    """
    follow_up = efron.follow_up
    factors = np.ones(follow_up.sets) if factors is None else factors
    whole, part = efron.means(column)
    expected = efron.accumulate(efron.first[0] * factors, efron.first[1] * factors)
    residuals = (efron.expected_means(whole * factors, part * factors) - expected * column)[0]
    if follow_up.competition:
        rates, through = efron.rate * factors, efron.sums.through_censoring
        means = efron.second[0] * whole - efron.second[1] * part
        residuals += np.ravel(through(np.ones(len(column)), rates * means) - through(column, rates * efron.first[0]))
    observed = column[follow_up.failing] - efron.event_means(whole, part)[0, follow_up.own_set]
    residuals[follow_up.failing] += observed * factors[follow_up.own_set]
    return residuals


def slope_derivatives(efron: Efron, values: Array) -> tuple[Array, Array]:
    """The loss's derivatives as η moves along x = `values`: Σ w (E - y) x, and Σ w E x² - Σ_sets D <x_f²>."""
    weighted = values * efron.weights
    whole, part = efron.means(values)
    products = efron.mean_products(whole[:, None], part[:, None])[:, 0, 0]
    return dot(efron.expected - efron.follow_up.events, weighted), dot(efron.expected * values, weighted) - products


class EventOrder(RowPairs):
    """The likelihood rises for ever along a direction that puts each event first in its risk set.

    A margin is an event's η less that of a row at risk, but the first holds the gauge. One event leads each set, and
    those tied with it must equal it. A row below a leader is also below the leaders of that leader's earlier sets, so
    without delayed entry one margin a row implies all the others.
    """

    def __init__(self, matrix: Matrix, follow_up: FollowUp, weights: Array) -> None:
        self.matrix = matrix
        rows = np.flatnonzero(weights > 0)
        kept = (follow_up if len(rows) == len(weights) else follow_up.on_rows(rows)).unweighted()
        by_entry = kept.failing[np.lexsort((kept.enter[kept.failing], kept.own_set))]
        leaders = by_entry[np.unique(kept.leave[by_entry], return_index=True)[1]]
        follows = kept.events.copy()
        follows[leaders] = False
        tied = np.flatnonzero(follows)
        above = [leaders[kept.leave[tied] - 1]]
        below = [tied]
        waiting = np.flatnonzero(~follows)
        sets = (kept.leave - 1 - kept.events)[waiting]
        while (at_risk := sets >= kept.enter[waiting]).any():
            waiting = waiting[at_risk]
            above.append(leaders[sets[at_risk]])
            below.append(waiting)
            sets = kept.enter[above[-1]] - 1
        self.above = rows[np.concatenate(above)]
        self.below = rows[np.concatenate(below)]
        self.present = np.ones(1 + len(self.below), bool)
        self.separable = np.arange(len(self.present)) > len(tied)

    def rows_of(self, chosen: Array) -> Array:
        return np.bincount(self.below[chosen[1:]], minlength=self.matrix.rows)[None] > 0
