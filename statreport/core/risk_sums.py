"""Sums of exp(eta) over risk sets, each relative to a `shift` that keeps it from overflowing.

Running sums take O(n). Where they would underflow, or lose their digits by subtraction, a tree takes O(n log n).
"""

from abc import ABC, abstractmethod

import numpy as np

from statreport.core.arrays import Array
from statreport.core.follow_up import Bins, FollowUp

MOST_CANCELLATION = 1e4
"""By how much subtraction may magnify the rounding of an average event's risk set."""
SMALLEST_SUM = 1e-100
NOBODY = -1e300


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

    @abstractmethod
    def over_sets(self, values: Array) -> Array:
        """For each row, the sum of its sets' values times its risk in them."""


class _Running(RiskSums):
    def __init__(self, follow_up: FollowUp, eta: Array, weights: Array) -> None:
        self.follow_up = follow_up
        self.shift = eta.max(axis=1, keepdims=True)
        self.risks = np.exp(eta - self.shift)
        self.weighted = self.risks * weights
        self.failing_risks = self.risks.take(follow_up.failing, axis=1)
        self.totals = follow_up.risk_sums(self.weighted)

    def accurate(self, failed: Array) -> bool:
        if ((self.totals < SMALLEST_SUM) & (failed > 0)).any():
            return False
        if self.follow_up.nested:
            return True
        hazard = (failed / np.maximum(self.totals, SMALLEST_SUM)).sum(axis=1)
        return bool((hazard * self.weighted.sum(axis=1) <= MOST_CANCELLATION * failed.sum(axis=1)).all())

    def over_rows(self, values: Array) -> Array:
        return self.follow_up.risk_sums(self.weighted * values)

    def over_sets(self, values: Array) -> Array:
        return self.risks * self.follow_up.while_at_risk(values)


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


def _from_parents(nodes: Array, level: slice) -> Array:
    return np.repeat(nodes[:, level.start // 2 : level.start], 2, axis=1)


def risk_sums(follow_up: FollowUp, eta: Array, weights: Array, failed: Array) -> RiskSums:
    """`failed` is the weight of each set's events."""
    running = _Running(follow_up, eta, weights)
    return running if running.accurate(failed) else _Tree(follow_up, eta, weights)
