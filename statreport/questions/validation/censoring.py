"""Weights that let the rows whose status is known by some time stand for those censored before it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array


@dataclass(frozen=True, kw_only=True)
class Censoring:
    """The Kaplan-Meier estimate G(t) = Π (1 - hazard) of staying uncensored. At a tied time, events come first."""

    happened: Array
    """Which rows had the event by that time."""
    lost: Array
    """Which were censored before it."""
    passed: Array
    """How many of the times of censoring each row outlasted."""
    weights: Array
    at_risk: Array
    hazards: Array

    @classmethod
    def by(cls, time: float, stops: Array, endings: Array, weights: Array) -> Self:
        """Some row must reach the time. An ending is 1 for the event and 0 if censored; any other rules it out."""
        lost = (endings == 0) & (stops < time)
        moments = np.unique(stops[lost])
        passed = np.searchsorted(moments, stops)
        losses = np.bincount(passed[lost], weights[lost], len(moments))
        at_risk = _beyond(passed, weights, len(moments)) + losses
        happened = (endings == 1) & (stops <= time)
        return cls(
            happened=happened, lost=lost, passed=passed, weights=weights, at_risk=at_risk, hazards=losses / at_risk
        )

    @property
    def inverse_weights(self) -> Array:
        """w / G just before the row's stop or the time, whichever is first; and 0 for a row that was lost."""
        uncensored = np.append(1, np.cumprod(1 - self.hazards))
        return np.where(self.lost, 0, self.weights / uncensored[self.passed])

    def influence_through_weights(self, influence: Array) -> Array:
        """What each row adds to a statistic's error by its part in the estimate of censoring.

        That is w Σₜ S(t) (dN(t) - Y(t) hazard(t)) / (at_risk(t) (1 - hazard(t))), where S(t) sums the influence of the
        rows that outlast t, dN(t) marks the row's being censored at t, and Y(t) its being at risk of that.
        """
        slopes = _beyond(self.passed, influence, len(self.hazards)) / (self.at_risk * (1 - self.hazards))
        expected = np.append(0, np.cumsum(slopes * self.hazards))[self.passed + self.lost]
        return self.weights * (np.append(slopes, 0)[self.passed] * self.lost - expected)


def _beyond(passed: Array, values: Array, count: int) -> Array:
    """For each time of censoring, the sum over the rows that outlasted it."""
    return np.cumsum(np.bincount(passed, values, count + 1)[::-1])[::-1][1:]
