"""Means over rows, and their intervals from each row's influence, under any sampling scheme."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.core.proportions import wilson
from statreport.questions.validation.censoring import Censoring
from statreport.sampling.scheme import Sampling


class RowStatistic(NamedTuple):
    value: float
    influence: Array
    """Each row's part in the value's error: its weight times the value's derivative by that weight."""


class Bounded(NamedTuple):
    estimate: float
    lower: float = np.nan
    upper: float = np.nan


@dataclass(frozen=True)
class RowMeans:
    weights: Array
    sampling: Sampling
    confidence: float
    censoring: Censoring | None = None
    """Given where the weights also undo censoring."""

    @property
    def critical(self) -> float:
        return float(critical_value(self.confidence, self.sampling.degrees(None)))

    @property
    def simple(self) -> bool:
        """Whether the cases are independent and count alike."""
        return not self.sampling.robust and self.censoring is None

    def mean(self, values: Array, among: Array | bool = True) -> RowStatistic:
        """m = Σ w v / Σ w over the rows `among`, on which a row's influence is w (v - m) / Σ w."""
        weights = self.weights * among
        shares = weights / weights.sum()
        value = float(shares @ values)
        return RowStatistic(value, shares * (values - value))

    def error(self, influence: Array) -> float:
        """The standard error of the influences' sum; NaN if it is zero, which would claim certainty."""
        if self.censoring:
            influence = influence + self.censoring.influence_through_weights(influence)
        variance = self.sampling.total_covariance(influence[None])[0, 0]
        return float(np.sqrt(variance)) if variance > 1e-24 * np.abs(influence).sum() ** 2 else np.nan

    def symmetric(self, statistic: RowStatistic, low: float = -np.inf, high: float = np.inf) -> Bounded:
        margin = self.critical * self.error(statistic.influence)
        lower, upper = np.clip([statistic.value - margin, statistic.value + margin], low, high)
        return Bounded(statistic.value, lower, upper)

    def positive(self, statistic: RowStatistic) -> Bounded:
        """With the interval m exp(± critical SE / m), which is symmetric on the log scale."""
        factor = np.exp(np.divide(self.critical * self.error(statistic.influence), statistic.value))
        return Bounded(statistic.value, statistic.value / factor, statistic.value * factor)

    def loss(self, losses: Array) -> Bounded:
        return self.positive(self.mean(losses))

    def explained(self, losses: Array, null_losses: Array) -> Bounded:
        """R² = 1 - mean loss / mean null loss, with the delta method's interval for the logarithm of the ratio."""
        model = self.mean(losses)
        null = self.mean(null_losses)
        ratio = np.divide(model.value, null.value)
        left = self.positive(RowStatistic(ratio, (model.influence - ratio * null.influence) / null.value))
        return Bounded(1 - left.estimate, 1 - left.upper, 1 - left.lower)

    def proportion(self, flags: Array, among: Array | bool = True) -> Bounded:
        """The share p of flagged rows, with Wilson's interval: for p (1 - p) / SE² cases, unless they are `simple`."""
        weights = self.weights * among
        if not weights.any():
            return Bounded(np.nan)
        share = float(weights[flags].sum() / (weights[flags].sum() + weights[~flags].sum()))
        size = weights.sum() ** 2 / (weights**2 / self.sampling.cases).sum()
        if not self.simple:
            error = self.error(self.mean(flags, among).influence)
            if 0 < share < 1 and error > 0:
                size = share * (1 - share) / error**2
            else:
                size = min(size, self.sampling.count_units(self.sampling.cases * (weights > 0)))
        return Bounded(share, *wilson(np.array(share), np.array(size), self.critical))
