"""The conditional logit: the likelihood of who in each matched set the cases are, given how many there are.

A set with k cases has the loss log Σ_S exp(Σ_S η) - Σ_cases η, over all its subsets S of k members. With p a member's
chance of being a case, its gradient is Σ (p - y) x, and its Hessian is the covariance of Σ_S x.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array, Rows, spans
from statreport.core.matched_sets import MatchedSets
from statreport.core.matrix import Matrix
from statreport.core.objective import Evaluation, Geometry, Objective
from statreport.core.separating_margins import Margins, RowPairs


@dataclass(frozen=True, kw_only=True)
class ConditionalObjective(Objective):
    """A row's weight is its copies times its set's weight. The intercept cancels, and is held at zero."""

    sets: MatchedSets

    @property
    def redundant(self) -> int:
        return 1

    @property
    def geometry(self) -> Geometry:
        # A margin is the difference of two linear predictors, and so can move twice as far as either.
        return Geometry(curvature=0.25, bounded=False, certain_move=0.2)

    def on_rows(self, rows: Array) -> Self:
        return self._restricted(rows, sets=self.sets.on_rows(rows))

    def in_single_precision(self) -> Self:
        return replace(self, matrix=self.matrix.single, weights=self.weights.astype(np.float32, copy=False))

    def loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        matrix = self.matrix
        set_weights = self.sets.weights(self.weights)
        eta = self.linear_predictor(theta)[:, 0]
        at = self.sets.condition(eta, matrix.columns if hessian else None, set_weights)
        gradient = ((self._slopes(at.chances) * self.weights) @ matrix.columns.T).astype(float)
        gradient[:, 0] = self.totals * theta[:, 0]
        second = np.zeros(0)
        if hessian:
            expected = at.chances * self.weights
            if matrix.batches_well(len(theta)):
                second = at.between + matrix.unpack(matrix.packed_grams(expected, slice(None)))
            else:
                second = at.between + sum(
                    matrix.plain_grams(expected[:, rows], rows) for rows in spans(matrix.rows, 8192)
                )
            second[:, 0] = second[:, :, 0] = 0
            second[:, 0, 0] = self.totals
        losses = (at.losses * set_weights).sum(axis=1) + self.totals * theta[:, 0] ** 2 / 2
        return Evaluation(losses if value else np.zeros(0), gradient, second)

    def _slopes(self, chances: Array) -> Array:
        return (chances - self.sets.chosen) * self.sets.signs

    def row_losses(self, eta: Array) -> Array:
        return (self.sets.condition(eta[:, 0]).losses / self.sets.sizes)[:, self.sets.codes]

    def losses_given(self, theta: Array) -> Callable[[Array, Array], Array]:
        """If one row's η moves by d, its set's loss changes by log(1 + p (exp(d) - 1)) - y d."""
        slopes = self.row_slopes(theta)[0]
        fitted = self.linear_predictor(theta)[0, 0]
        events = self.sets.events

        def losses(eta: Array, rows: Array) -> Array:
            change = eta[:, 0] - fitted[rows]
            return np.log1p((slopes[rows] + events[rows]) * np.expm1(change)) - events[rows] * change

        return losses

    def held_out_loss(self, eta: Array, testing: Array) -> Array:
        return (self.row_losses(eta) * testing).sum(axis=1)

    def row_slopes(self, theta: Array) -> Array:
        return self._slopes(self.sets.condition(self.linear_predictor(theta)[:, 0]).chances)

    def leverages(self, theta: Array, inverse: Array) -> Array:
        """A set's s' H⁻¹ s, for its score s, shared among its cases, or among its controls if they are fewer."""
        sets = self.sets
        slopes = self.row_slopes(theta)[0] * sets.copies
        scores = np.array([np.bincount(sets.codes, slopes * column) for column in self.matrix.columns])
        shares = (scores * (inverse @ scores)).sum(axis=0) / np.maximum(sets.counts, 1)
        return shares[sets.codes] * sets.chosen

    def information_roots(self, theta: Array) -> Callable[[Rows], Array]:
        """√(p (m - k) / (m - 1)) (x - Σ p x / k), where a set chooses k of its m members, each with the chance p.

        It is exact for one case or one control, and for any set at coefficients of zero.
        """
        sets = self.sets
        chances = sets.condition(self.linear_predictor(theta)[:, 0]).chances[0]
        sizes = np.sqrt(chances * ((sets.sizes - sets.counts) / np.maximum(sets.sizes - 1, 1))[sets.codes])
        shares = chances * sets.copies / np.maximum(sets.counts, 1)[sets.codes]
        roots = np.zeros((self.matrix.rows, 1, self.size))
        for place, column in enumerate(self.matrix.columns[1:], 1):
            roots[:, 0, place] = sizes * (column - np.bincount(sets.codes, shares * column)[sets.codes])
        return roots.__getitem__

    def margins(self) -> Margins:
        return CaseControlPairs(self.matrix, self.sets, self.weights[0])

    def absent(self, weights: Array) -> Array:
        return np.asarray(~self.sets.weights(weights)[:, self.sets.informative].any(axis=1, keepdims=True))


class CaseControlPairs(RowPairs):
    """A margin is a case's η less that of a control in its set. The first holds the intercept instead."""

    def __init__(self, matrix: Matrix, sets: MatchedSets, weights: Array) -> None:
        self.matrix = matrix
        self.above, self.below = sets.pairs
        self.present = np.append(True, weights[self.above] > 0)
        self.separable = np.append(False, self.present[1:])

    def rows_of(self, chosen: Array) -> Array:
        """The controls that have such a margin, and the cases."""
        rows = (self.below[chosen[1:]], self.above[chosen[1:]])
        return np.array([np.bincount(side, minlength=self.matrix.rows) > 0 for side in rows])
