"""A bootstrap's draws, which may be infinite or missing, and the limits that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.results.estimate_records import BootstrapLimits, BootstrapStatus
from statreport.sampling.resampler import Resampler
from statreport.study.options import Study

Draws = dict[str, Array]
"""Arrays with a row for each replicate: values, either and state as in Refits, and whatever statistics add."""


class State(IntEnum):
    ORDINARY = 0
    SEPARATED = 1
    LACKING = 2
    """A level or class is absent."""
    FAILED = 3


class Refits(NamedTuple):
    theta: Array
    """(members, working parameters)"""
    values: Array
    """(members, vectors, coefficients and contrasts): infinite where they diverge, NaN where they are missing."""
    either: Array
    """Where they can diverge either way."""
    state: Array


Statistic = Callable[[Refits, Array], Draws]
"""Of a block of refits and their row weights, which may be in single precision."""


class Limits(NamedTuple):
    """Infinite where unbounded, NaN where no draw exists. The errors are Monte Carlo standard errors."""

    lower: Array
    upper: Array
    lower_error: Array
    upper_error: Array

    def at(self, vector: int, index: int, factor: float = 1.0) -> BootstrapLimits:
        lower, upper, lower_error, upper_error = (part[vector, index] * factor for part in self)
        status: BootstrapStatus = "unbounded" if np.isinf(lower) or np.isinf(upper) else "estimated"
        return BootstrapLimits(
            bootstrap_lower=lower,
            bootstrap_upper=upper,
            bootstrap_lower_error=lower_error,
            bootstrap_upper_error=upper_error,
            bootstrap_status="missing" if np.isnan(lower) or np.isnan(upper) else status,
        )


@dataclass(frozen=True)
class IntervalRule:
    method: str
    confidence: float
    share: float = 1.0
    """Of the units that a resample holds."""
    jackknife_weights: Array | None = None
    widening: float = 1.0
    """For a bootstrap of clusters, whose draws spread too little when they are few."""

    @classmethod
    def of(cls, study: Study, resampler: Resampler) -> "IntervalRule":
        weights = resampler.jackknife_weights if study.bootstrap_method == "bca" else None
        factor = resampler.sampling.widening(study.confidence)
        return cls(study.bootstrap_method, study.confidence, resampler.share, weights, factor)

    def stretched(self, widening: Array | None = None) -> Array:
        """The factor on each draw's distance from the estimate. Quantities may bring a `widening` of their own."""
        factor = self.widening if widening is None else np.where(np.isfinite(widening), widening, self.widening)
        return np.sqrt(self.share) * np.asarray(factor)

    def limits(
        self,
        draws: Array,
        estimate: Array,
        either: Array | None = None,
        jackknife: Array | None = None,
        widening: Array | None = None,
    ) -> Limits:
        """The draws' quantiles at (1 ∓ confidence) / 2, after each is `stretched` away from the estimate.

        "basic" reflects them about the estimate, and "bca" moves the shares. `draws` is (replicates, ...), and
        `estimate` and any `widening` are (...). A draw that could diverge `either` way counts against both limits.
        """
        shape = np.shape(estimate)
        centre = np.ravel(estimate).astype(float)
        draws = draws.reshape(len(draws), -1)
        with np.errstate(all="ignore"):
            stretch = np.ravel(self.stretched(widening))
            if (stretch != 1).any():
                draws = centre + (draws - centre) * stretch
            shares = np.outer([1 - self.confidence, 1 + self.confidence], np.full(len(centre), 0.5))
            if self.method == "bca" and jackknife is not None:
                shares = self._adjusted(shares, draws, centre, jackknife.reshape(len(jackknife), -1))
            open_ended = False if either is None else either.reshape(draws.shape) & ~np.isnan(draws)
            (lower, lower_error), (upper, upper_error) = (
                _quantile(np.where(open_ended, end, draws), share)
                for end, share in zip((-np.inf, np.inf), shares, strict=True)
            )
            if self.method == "basic":
                lower, upper = 2 * centre - upper, 2 * centre - lower
                lower_error, upper_error = upper_error, lower_error
        parts = (lower, upper, lower_error, upper_error)
        return Limits(*(np.where(np.isnan(centre), np.nan, part).reshape(shape) for part in parts))

    def _adjusted(self, shares: Array, draws: Array, centre: Array, jackknife: Array) -> Array:
        """Efron's Φ(b + (b + z) / (1 - a (b + z))), where z is a share's normal quantile.

        b is that of the share of draws below the estimate, and a = Σ u³ / (6 (Σ u²)^1.5), with u the jackknife's
        influences.
        """
        assert self.jackknife_weights is not None
        count = (~np.isnan(draws)).sum(axis=0)
        # With few units many resamples repeat the data, and only rounding would put them on one side.
        spread = np.nan_to_num(np.abs(draws - centre), posinf=0).sum(axis=0) / count
        tied = np.abs(draws - centre) <= 1e-6 * spread
        below = ((draws < centre).sum(axis=0, where=~tied) + tied.sum(axis=0) / 2) / count
        bias = special.ndtri(np.clip(below, 0.5 / count, 1 - 0.5 / count))
        weights = self.jackknife_weights[:, None] * np.isfinite(jackknife)
        values = np.where(weights > 0, jackknife - centre, 0)
        influence = (weights * values).sum(axis=0) / weights.sum(axis=0) - values
        acceleration = np.nan_to_num(
            (weights * influence**3).sum(axis=0) / (6 * (weights * influence**2).sum(axis=0) ** 1.5)
        )
        shifted = bias + special.ndtri(shares)
        return special.ndtr(bias + shifted / np.maximum(1 - acceleration * shifted, 1e-9))


@dataclass(frozen=True)
class Resampled:
    """The draws for one outcome, which are empty without a bootstrap."""

    rule: IntervalRule = IntervalRule("percentile", 0.95)
    resampler: Resampler | None = None
    draws: Draws = field(default_factory=dict)
    jackknife: Draws = field(default_factory=dict)
    whole: Draws = field(default_factory=dict)
    """Resamples of the full size."""


def _quantile(draws: Array, share: Array) -> tuple[Array, Array]:
    """Each column's quantile, and its error: half the distance between the quantiles one binomial error away."""
    ordered = np.sort(draws, axis=0)
    count = (~np.isnan(draws)).sum(axis=0)
    last = np.maximum(count - 1, 0)
    share = np.nan_to_num(share)

    def at(shares: Array) -> Array:
        position = np.clip(shares, 0, 1) * last
        below, above = (
            ordered[place.astype(int), np.arange(len(last))] for place in (np.floor(position), np.ceil(position))
        )
        between = below + (above - below) * (position % 1)
        return np.where(np.isinf(below), below, np.where(np.isinf(above), above, between))

    spread = np.sqrt(share * (1 - share) / np.maximum(count, 1))
    return at(share), (at(share + spread) - at(share - spread)) / 2
