"""Sums of exp(eta) over risk sets, each relative to a `shift` that keeps it from overflowing.

Running sums take O(n). Where they would underflow, or lose their digits by subtraction, a tree takes O(n log n).
"""

from abc import ABC, abstractmethod

import numpy as np

from statreport.core.arrays import Array
from statreport.core.censoring_weights import Uncensored
from statreport.core.follow_up import Bins, FollowUp

MOST_CANCELLATION = 1e4
"""By how much subtraction may magnify the rounding of an average event's risk set."""
SMALLEST_SUM = 1e-100
NOBODY = -1e300
BATCH = 4
"""From so many members, all columns are summed by one sparse product."""
IN_CACHE = 1 << 14


class RiskSums(ABC):
    """Arrays have the members first. A row's risk in a set is exp(eta - that set's shift)."""

    shift: Array
    """(members, sets or 1)"""
    failing_risks: Array
    """The risk of each failing row in its own set."""
    totals: Array
    """The weighted risk of each set."""

    @abstractmethod
    def over_rows(self, values: Array) -> Array:
        """For each set, the sum of its rows' values times their weighted risk."""

    def over_columns(self, columns: Array) -> Array:
        """`over_rows` of each column, (members, columns, sets)."""
        sums = np.empty((len(self.totals), len(columns), self.totals.shape[1]))
        for place, column in enumerate(columns):
            sums[:, place] = self.over_rows(column)
        return sums

    @abstractmethod
    def over_sets(self, values: Array) -> Array:
        """For each row, the sum of its sets' values times its risk in them."""

    def through_censoring(self, of_rows: Array, of_sets: Array) -> Array | float:
        """For a batch of one: how a row's weight moves Σ `of_sets` `over_rows(of_rows)` through censoring weights."""
        return 0.0


class _Running(RiskSums):
    def __init__(self, follow_up: FollowUp, eta: Array, weights: Array) -> None:
        self.follow_up = follow_up
        self.shift = eta.max(axis=1, keepdims=True)
        self.risks = eta - self.shift
        np.exp(self.risks, out=self.risks)
        self.weighted = self.risks * weights
        self.failing_risks = self.risks.take(follow_up.failing, axis=1)
        self.totals = follow_up.risk_sums(self.weighted)

    def accurate(self, failed: Array) -> bool:
        return _accurate(self.totals, failed, None if self.follow_up.nested else self.weighted.sum(axis=1))

    def over_rows(self, values: Array) -> Array:
        return self.follow_up.risk_sums(self.weighted * values)

    def over_columns(self, columns: Array) -> Array:
        if len(self.weighted) == 1 and 0 < columns.size <= 8 * IN_CACHE:
            return self.follow_up.risk_sums(self.weighted * columns)[None]
        if len(self.weighted) < BATCH:
            return super().over_columns(columns)
        return self.follow_up.column_risk_sums(self.weighted, columns)

    def over_sets(self, values: Array) -> Array:
        sums = self.follow_up.while_at_risk(values)
        sums *= self.risks
        return sums


class _Tree(RiskSums):
    """A node's shift is the largest eta at or above it, so every factor is at most 1 and nothing is subtracted."""

    def __init__(self, follow_up: FollowUp, eta: Array, weights: Array) -> None:
        self.rows, self.nodes, self.leaves = follow_up.tree
        self.sets = slice(self.leaves, self.leaves + follow_up.sets)
        self.by_node = Bins(self.nodes, 2 * self.leaves, len(eta))
        self.by_row = Bins(self.rows, eta.shape[1], len(eta))
        self.levels = [slice(1 << depth, 2 << depth) for depth in range(1, self.leaves.bit_length())]
        eta = np.where(weights > 0, eta, -np.inf)
        peaks = np.full(self.by_node.shape, NOBODY)
        np.maximum.at(peaks.ravel(), self.by_node.places, eta[:, self.rows].ravel())
        self.factors = np.ones(peaks.shape)
        for level in self.levels:
            above = _from_parents(peaks, level)
            peaks[:, level] = np.maximum(peaks[:, level], above)
            self.factors[:, level] = np.exp(above - peaks[:, level])
        self.shift = np.where(peaks[:, self.sets] > NOBODY, peaks[:, self.sets], 0)
        self.risks = np.exp(eta[:, self.rows] - peaks[:, self.nodes])
        self.weighted = self.risks * weights[:, self.rows]
        self.failing_risks = np.exp(eta[:, follow_up.failing] - self.shift[:, follow_up.own_set])
        self.totals = self.over_rows(np.ones(eta.shape[1]))

    def over_rows(self, values: Array) -> Array:
        sums = self.by_node.sums(self.weighted * values[..., self.rows])
        for level in self.levels:
            sums[:, level] += _from_parents(sums, level) * self.factors[:, level]
        return sums[:, self.sets]

    def over_sets(self, values: Array) -> Array:
        sums = np.zeros(self.factors.shape)
        sums[:, self.sets] = values
        for level in reversed(self.levels):
            scaled = sums[:, level] * self.factors[:, level]
            sums[:, level.start // 2 : level.start] = scaled[:, ::2] + scaled[:, 1::2]
        return self.by_row.sums(self.risks * sums[:, self.nodes])


class _Subdistribution(RiskSums):
    """The plain sums, plus for each group G(t-) times the sums over its lingering rows at the weights w / G(T-)."""

    def __init__(self, kind: type[_Running | _Tree], follow_up: FollowUp, eta: Array, weights: Array) -> None:
        self.uncensored = uncensored = Uncensored(follow_up, weights.astype(float, copy=False))
        self.weights = weights
        self.own = kind(follow_up, eta, weights)
        self.rows = [group.rows for group in uncensored.groups]
        self.row_factors = [uncensored.row_factors(group) for group in uncensored.groups]
        self.parts = [
            kind(group.follow_up, eta.take(group.rows, axis=1), weights.take(group.rows, axis=1) * factors)
            for group, factors in zip(uncensored.groups, self.row_factors, strict=True)
        ]
        self.shift = self.own.shift
        shifts = [part.shift for part in self.parts]
        if kind is _Tree:
            shifts = [np.where(part.totals > 0, part.shift, NOBODY) for part in self.parts]
            self.shift = np.max([self.shift, *shifts], axis=0)
        self.own_factors = np.exp(self.own.shift - self.shift)
        self.set_factors = [
            uncensored.at_sets(group) * np.exp(shift - self.shift)
            for group, shift in zip(uncensored.groups, shifts, strict=True)
        ]
        by_set = np.broadcast_to(self.own_factors, self.own.totals.shape)
        self.failing_risks = self.own.failing_risks * by_set.take(follow_up.own_set, axis=1)
        lingering = (part.totals * factors for part, factors in zip(self.parts, self.set_factors, strict=True))
        self.totals = sum(lingering, self.own.totals * self.own_factors)

    def accurate(self, failed: Array) -> bool:
        return _accurate(self.totals, failed, sum(part.weighted.sum(axis=1) for part in [self.own, *self.parts]))

    def _by_set(self, values: Array) -> list[Array]:
        groups = zip(self.parts, self.rows, self.set_factors, strict=True)
        return [part.over_rows(values.take(rows, axis=-1)) * factors for part, rows, factors in groups]

    def _by_row(self, values: Array) -> list[Array]:
        groups = zip(self.parts, self.set_factors, self.row_factors, strict=True)
        return [part.over_sets(values * of_sets) * of_rows for part, of_sets, of_rows in groups]

    def over_rows(self, values: Array) -> Array:
        return sum(self._by_set(values), self.own.over_rows(values) * self.own_factors)

    def over_sets(self, values: Array) -> Array:
        sums = self.own.over_sets(values * self.own_factors)
        for rows, further in zip(self.rows, self._by_row(values), strict=True):
            sums[:, rows] += further
        return sums

    def through_censoring(self, of_rows: Array, of_sets: Array) -> Array:
        weighted = self.weights * of_rows
        by_rows = [sums * weighted[:, rows] for rows, sums in zip(self.rows, self._by_row(of_sets), strict=True)]
        return self.uncensored.slopes(by_rows, [sums * of_sets for sums in self._by_set(of_rows)])


def _accurate(totals: Array, failed: Array, subtracted: Array | float | None) -> bool:
    """`subtracted` is the size of the running sums, if the totals are their differences."""
    if ((totals < SMALLEST_SUM) & (failed > 0)).any():
        return False
    if subtracted is None:
        return True
    hazard = (failed / np.maximum(totals, SMALLEST_SUM)).sum(axis=1)
    return bool((hazard * subtracted <= MOST_CANCELLATION * failed.sum(axis=1)).all())


def _from_parents(nodes: Array, level: slice) -> Array:
    return np.repeat(nodes[:, level.start // 2 : level.start], 2, axis=1)


def risk_sums(follow_up: FollowUp, eta: Array, weights: Array, failed: Array) -> RiskSums:
    """`failed` is the weight of each set's events."""
    if follow_up.competition:
        quick = _Subdistribution(_Running, follow_up, eta, weights)
        return quick if quick.accurate(failed) else _Subdistribution(_Tree, follow_up, eta, weights)
    running = _Running(follow_up, eta, weights)
    return running if running.accurate(failed) else _Tree(follow_up, eta, weights)
