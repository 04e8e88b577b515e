"""The product-limit estimates of Kaplan and Meier, and of Aalen and Johansen.

At the j-th time of an event, n_j are at risk, d_j have an event of any kind, and e_j one of the kind in question:

    S_j = prod_{i <= j} (1 - d_i / n_i),    F_j = sum_{i <= j} S_{i-1} e_i / n_i.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.follow_up import SAME_TIME, FollowUp

HALF = 1e-9


@dataclass(frozen=True, kw_only=True)
class Curve:
    """Each array has an entry for every time of an event."""

    follow_up: FollowUp
    weights: Array
    at_risk: Array
    failed: Array

    @classmethod
    def of(cls, times: Array, events: Array, weights: Array) -> Self:
        follow_up = FollowUp.of(times, events)
        failed = follow_up.event_sums(weights[None, follow_up.failing])[0]
        at_risk = follow_up.risk_sums(weights[None])[0]
        # Sums of weights round, so counts tell where nobody is left.
        left = follow_up.risk_sums(np.ones((1, len(weights))))[0] > np.bincount(follow_up.own_set)
        return cls(follow_up=follow_up, weights=weights, at_risk=np.where(left, at_risk, failed), failed=failed)

    @cached_property
    def survival(self) -> Array:
        return np.cumprod(1 - self.failed / self.at_risk)

    @cached_property
    def _per_survivor(self) -> Array:
        left = self.at_risk - self.failed
        return np.divide(1, left, out=np.zeros(len(left)), where=left > 0)

    @property
    def greenwood(self) -> Array:
        """Greenwood's variance, for independent rows of equal weight: S_j² Σ_{i <= j} d_i / (n_i (n_i - d_i))."""
        return self.survival**2 * np.cumsum(self.failed / self.at_risk * self._per_survivor)

    def greenwood_of_area(self, widths: Array) -> float:
        """The same of Σ S_j `widths`_j: Σ A_j² d_j / (n_j (n_j - d_j)), where A_j is the area from j on."""
        later = np.cumsum((self.survival * widths)[::-1])[::-1]
        return float(later**2 @ (self.failed / self.at_risk * self._per_survivor))

    def passed(self, moments: Array | float) -> Array:
        """How many times of events lie at or before each moment."""
        return np.searchsorted(self.follow_up.set_times, np.multiply(moments, 1 + SAME_TIME), "right")

    def _of_kind(self, kind: Array, weights: Array) -> Array:
        return self.follow_up.event_sums((weights * kind)[:, self.follow_up.failing])

    def incidence(self, kind: Array) -> Array:
        """F, of the events in the rows that `kind` marks, from 0 before the first."""
        before = np.append(1, self.survival)[:-1]
        steps = before * self._of_kind(kind, self.weights[None])[0] / self.at_risk
        return np.minimum(np.append(0, np.cumsum(steps)), 1)

    def reweighted(self, kind: Array, weights: Array) -> Array:
        """F under each of a batch of other weights, (members, 1 + times)."""
        failed = self.follow_up.event_sums(weights[:, self.follow_up.failing])
        at_risk = np.where(failed > 0, np.maximum(self.follow_up.risk_sums(weights), failed), 1)
        before = np.pad(np.cumprod(1 - failed / at_risk, axis=1), ((0, 0), (1, 0)), constant_values=1)[:, :-1]
        return np.pad(np.cumsum(before * self._of_kind(kind, weights) / at_risk, axis=1), ((0, 0), (1, 0)))

    def influence(self, kind: Array, passed: int) -> Array:
        """Each row's weight times the derivative by it of F after so many times: the infinitesimal jackknife."""
        return self.influence_on_sum(kind, np.arange(self.follow_up.sets) < passed)

    def influence_on_sum(self, kind: Array, counted: Array) -> Array:
        """The same of Σ c_j ΔF_j, where each step of F is `counted` c_j times.

        A row acts on F directly, through e_j / n_j, and on what F gains after j, through S_j.
        """
        follow_up = self.follow_up
        gains = counted * np.diff(self.incidence(kind))
        direct = counted * np.append(1, self.survival)[:-1] / self.at_risk
        later = (np.cumsum(gains[::-1])[::-1] - gains) * self._per_survivor
        expected = (later * self.failed - gains) / self.at_risk
        slopes = follow_up.while_at_risk(expected[None])[0]
        slopes[follow_up.failing] += direct[follow_up.own_set] * kind[follow_up.failing] - later[follow_up.own_set]
        return slopes * self.weights

    def median(self, values: Array) -> float:
        """When they first fall to one half; or if they stay at exactly that for a while, the middle of it."""
        times = self.follow_up.set_times
        reached = times[values < 0.5 + HALF]
        passed = times[values < 0.5 - HALF]
        if not len(reached):
            return np.nan
        return float(reached[0] + passed[0]) / 2 if len(passed) else float(reached[0])
