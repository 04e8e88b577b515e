"""The proportional-odds likelihood: P(class > k) = σ(η - cut k), where σ is the logistic function.

A class between the cuts l and u has the probability σ(η - l) - σ(η - u) = σ(η - l) σ(u - η) (1 - exp(l - u)). So a
row's loss is two logistic losses, and a term in the width u - l that is the same for its whole class.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from statreport.core.arrays import Array, Rows, spans
from statreport.core.cuts import NARROW, Cuts
from statreport.core.linalg import dot
from statreport.core.objective import Evaluation, Geometry, Objective
from statreport.core.penalties import take
from statreport.core.separating_margins import Margins, RowMargins

TILE = 1 << 16


@dataclass(frozen=True, kw_only=True)
class OrderedObjective(Objective):
    ranks: Array
    """Each row's class, from 0."""
    classes: int

    @property
    def extras(self) -> int:
        return self.classes - 2

    @property
    def geometry(self) -> Geometry:
        return Geometry(curvature=0.5, bounded=False, certain_move=0.3)

    @cached_property
    def cuts(self) -> Cuts:
        return Cuts.of(class_totals(self.weights, self.ranks, self.classes))

    def start(self) -> Array:
        """The fit without predictors, given that the first column is constant."""
        counts = self.cuts.counts + 1e-3 * self.cuts.counts.mean(axis=1, keepdims=True) + 1e-100
        thresholds = special.logit(np.cumsum(counts, axis=1)[:, :-1] / counts.sum(axis=1, keepdims=True))
        theta = np.zeros((len(counts), self.size))
        theta[:, 0] = -thresholds[:, 0] / self.matrix.columns[0, 0]
        theta[:, self.matrix.width :] = thresholds[:, 1:] - thresholds[:, :1]
        return theta

    def on_rows(self, rows: Array) -> Self:
        return self._restricted(rows, ranks=self.ranks[rows])

    def in_single_precision(self) -> Self:
        return replace(self, matrix=self.matrix.single, weights=self.weights.astype(np.float32, copy=False))

    def loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        members = len(theta)
        width = self.matrix.width
        precision = self.matrix.columns.dtype
        extras = self.extra_values(theta)
        cuts = self.cuts
        lower, upper = (bound.astype(precision) for bound in cuts.bounds(extras))
        losses = np.zeros(members)
        gradient = np.zeros((members, width))
        gram = np.zeros((members, width, width) if hessian else 0)
        # Sums within each class, for its lower cut and for its upper one.
        pulls = np.zeros((2, members, self.classes))
        bends = np.zeros((2, members, self.classes))
        crossed = np.zeros((2, members, self.classes, width))
        for rows in spans(self.matrix.rows, max(512, TILE // members)):
            ranks = self.ranks[rows]
            weights = self.weights[:, rows]
            eta = self.linear_predictor(theta, rows)[:, 0]
            margins = np.array([eta - lower.take(ranks, axis=1), upper.take(ranks, axis=1) - eta])
            if value:
                losses += (_softplus(-margins).sum(axis=0) * weights).sum(axis=1)
            misses = _miss(margins)
            weighted = misses * weights
            indicators = np.eye(self.classes, dtype=precision)[ranks]
            pulls += weighted @ indicators
            gradient += self._column_sums(weighted[1] - weighted[0], rows)
            if hessian:
                weighted *= 1 - misses
                bends += weighted @ indicators
                crossed += self._class_sums(weighted, rows)
                gram += self._grams(weighted[0] + weighted[1], rows)
        class_losses, class_slopes, class_bends = cuts.width_loss(extras)
        widths = cuts.widths
        by_extras = _mix(pulls[0], cuts.lower) - _mix(pulls[1], cuts.upper) + _mix(class_slopes, widths)
        second = np.zeros(0)
        if hessian:
            beside = -cuts.lower.swapaxes(1, 2) @ crossed[0] - cuts.upper.swapaxes(1, 2) @ crossed[1]
            corner = _squares(bends[0], cuts.lower) + _squares(bends[1], cuts.upper) + _squares(class_bends, widths)
            second = np.block([[gram, beside.swapaxes(1, 2)], [beside, corner]])
        total = losses + class_losses.sum(axis=1) if value else np.zeros(0)
        return Evaluation(total, np.hstack([gradient, by_extras]), second)

    def _column_sums(self, values: Array, rows: slice) -> Array:
        return values @ self.matrix.columns[:, rows].T

    def _class_sums(self, values: Array, rows: slice) -> Array:
        """Σ value times x within each class, along an axis before the columns'."""
        columns = self.matrix.columns[:, rows]
        classes = (np.flatnonzero(self.ranks[rows] == rank) for rank in range(self.classes))
        return np.stack([values.take(places, axis=2) @ columns.take(places, axis=1).T for places in classes], axis=2)

    def _grams(self, values: Array, rows: slice) -> Array:
        return self.matrix.grams(values, rows)

    def row_losses(self, eta: Array) -> Array:
        return ordered_losses(eta, self.ranks)

    def held_out_loss(self, eta: Array, testing: Array) -> Array:
        """Σ testing times loss, without classes that the fit never saw: no penalty foresees them better."""
        return (self.row_losses(eta) * testing * (self.cuts.counts > 0)[:, self.ranks]).sum(axis=1)

    def _row_parts(self, theta: Array, order: int) -> tuple[Array, Array]:
        """Each row's σ(l - η) and σ(η - u), and the derivative of that `order` of its width's term."""
        cuts = self.cuts
        extras = self.extra_values(theta)
        lower, upper = (bound[0, self.ranks] for bound in cuts.bounds(extras))
        eta = self.linear_predictor(theta)[0, 0]
        per_case = np.zeros(self.classes)
        per_case[1:-1] = cuts.width_loss(extras)[order][0] * cuts.enclosed[0] / np.maximum(cuts.counts[0, 1:-1], 1e-300)
        return _miss(np.array([eta - lower, upper - eta])), per_case[self.ranks]

    def row_slopes(self, theta: Array) -> Array:
        cuts = self.cuts
        (below, above), pull = self._row_parts(theta, 1)
        by_extras = cuts.lower[0, self.ranks].T * (below - pull) + cuts.upper[0, self.ranks].T * (pull - above)
        return np.vstack([above - below, by_extras])

    def information_roots(self, theta: Array) -> Callable[[Rows], Array]:
        """Three roots a row: √(second derivative) times the gradient of η - l, of η - u and of l - u."""
        cuts = self.cuts
        misses, bends = self._row_parts(theta, 2)
        sizes = np.sqrt(np.vstack([misses * (1 - misses), bends])).T
        directions = np.zeros((self.classes, 3, 1 + self.extras))
        directions[:, :2, 0] = 1
        directions[:, :, 1:] = -np.stack([cuts.lower[0], cuts.upper[0], cuts.upper[0] - cuts.lower[0]], axis=1)
        return lambda rows: self.roots_through(sizes[rows, :, None] * directions[self.ranks[rows]], rows)

    def margins(self) -> Margins:
        return CutMargins(self)

    def absent(self, weights: Array) -> Array:
        return (class_totals(weights, self.ranks, self.classes) > 0).sum(axis=1, keepdims=True) < 2


@dataclass(frozen=True, kw_only=True)
class Recalibration(OrderedObjective):
    """An intercept and a slope on a score, which differs between members. `matrix` gives only the shape."""

    score: Array
    """(members, rows)"""

    def take(self, members: Array | slice) -> Self:
        return replace(self, weights=take(self.weights, members), score=self.score[members])

    def linear_predictor(self, theta: Array, rows: slice = slice(None)) -> Array:
        return (theta[:, :1] + theta[:, 1:2] * self.score[:, rows])[:, None]

    def _column_sums(self, values: Array, rows: slice) -> Array:
        return np.column_stack([values.sum(axis=1), dot(values, self.score[:, rows])])

    def _class_sums(self, values: Array, rows: slice) -> Array:
        indicators = np.eye(self.classes)[self.ranks[rows]]
        return np.stack([values @ indicators, (values * self.score[:, rows]) @ indicators], axis=3)

    def _grams(self, values: Array, rows: slice) -> Array:
        return np.stack([self._column_sums(part, rows) for part in (values, values * self.score[:, rows])], axis=1)


class CutMargins(RowMargins):
    """How far a row is inside the cuts of its class.

    The kinds are: a row of the highest class, and of the lowest; a middle row from below, and from above; and in
    place of the first few rows, the widths that are held fixed.
    """

    def __init__(self, objective: OrderedObjective) -> None:
        super().__init__(objective.matrix, 1)
        cuts = objective.cuts
        self.ranks = objective.ranks
        self.widths = cuts.widths[0]
        ones = np.ones((objective.classes, 1))
        self.inward = np.array([np.hstack([ones, -cuts.lower[0]]), np.hstack([-ones, cuts.upper[0]])])
        lower = cuts.has_lower[0, self.ranks] & (objective.weights[0] > 0)
        upper = cuts.has_upper[0, self.ranks] & (objective.weights[0] > 0)
        held = np.isin(np.arange(len(lower)), np.flatnonzero(~cuts.enclosed[0]))
        self.present = np.array([lower & ~upper, upper & ~lower, lower & upper, lower & upper, held])
        self.separable = self.present.copy()
        self.separable[-1] = False

    def signs(self, kinds: Array, rows: Array) -> Array:
        signs = self.inward[kinds % 2, self.ranks[rows]]
        held = (kinds == len(self.present) - 1) & (rows < len(self.widths))
        signs[held, 0] = 0
        signs[held, 1:] = self.widths[rows[held]]
        return signs


def class_totals(weights: Array, ranks: Array, classes: int) -> Array:
    """The weight of each class, (members, classes)."""
    totals = np.zeros((len(weights), classes))
    for rows in spans(len(ranks), 1 << 14):
        totals += weights[:, rows] @ np.eye(classes, dtype=weights.dtype)[ranks[rows]]
    return totals


def cumulative_log_odds(eta: Array) -> Array:
    """η - cut: the log odds of being above each cut, (members, cuts, rows), from `Objective.predictor`'s answer."""
    return np.concatenate([eta[:, :1], eta[:, :1] - eta[:, 1:]], axis=1)


def ordered_losses(eta: Array, ranks: Array) -> Array:
    """Minus the log of the probability of each row's own class, (members, rows)."""
    endless = np.full_like(eta[:, :1], np.inf)
    log_odds = np.concatenate([endless, cumulative_log_odds(eta), -endless], axis=1)
    rows = np.arange(len(ranks))
    above = log_odds[:, ranks, rows]
    beyond = log_odds[:, ranks + 1, rows]
    return _softplus(-above) + _softplus(beyond) - np.log(-np.expm1(-np.maximum(above - beyond, NARROW)))


def _softplus(values: Array) -> Array:
    return np.maximum(values, 0) + np.log1p(np.exp(-np.abs(values)))


def _miss(margins: Array) -> Array:
    """The logistic function of minus the margins."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(margins))


def _mix(values: Array, multipliers: Array) -> Array:
    return (values[:, None] @ multipliers)[:, 0]


def _squares(values: Array, multipliers: Array) -> Array:
    return (multipliers.swapaxes(1, 2) * values[:, None]) @ multipliers
