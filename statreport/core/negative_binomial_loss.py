"""The negative binomial likelihood of a count y, with the mean μ = exp(η) and the variance μ + α μ².

The extra parameter is φ, with α = φ², so that the Poisson limit is an ordinary point and no boundary. A row's loss is
its half deviance plus `count_cost`, which is minus its log-likelihood up to a constant. Both stay accurate as α → 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.polynomial import Polynomial
from scipy import special

from statreport.core.arrays import Array, Rows, spans
from statreport.core.objective import Evaluation, Geometry, Objective
from statreport.core.poisson_loss import LARGEST_LOG, overall_rate_start, without_events
from statreport.core.row_objective import TILE
from statreport.core.separating_margins import Equations, Margins

STIRLING = Polynomial([0, 1 / 12, 0, -1 / 360, 0, 1 / 1260, 0, -1 / 1680, 0, 1 / 1188])
"""What Stirling's formula leaves of log gamma(x), in powers of 1 / x."""
SERIES = (STIRLING, STIRLING.deriv(1), STIRLING.deriv(2))
SERIES_BELOW = 0.05


def _stirling_remainder(reciprocal: Array, order: int) -> Array:
    """R(t) = log Γ(x) - (x - ½) log x + x - ½ log 2π at x = 1 / t, or its derivative of that `order` by t."""
    x = 1 / np.maximum(reciprocal, SERIES_BELOW)
    if order == 0:
        exact = special.gammaln(x) - (x - 0.5) * np.log(x) + x - np.log(2 * np.pi) / 2
    else:
        slope = special.digamma(x) - np.log(x) + 0.5 / x
        exact = -(x**2) * slope if order == 1 else x**4 * special.zeta(2, x) + 2 * x**3 * slope - x**3 - x**2 / 2
    if not (small := reciprocal < SERIES_BELOW).any():  # on few rows, the series is a quarter of a fit's time
        return np.asarray(exact)
    return np.where(small, SERIES[order](np.minimum(reciprocal, SERIES_BELOW)), exact)


def count_cost(counts: Array, phi: Array, order: int) -> Array:
    """log Poisson(y | y) - log NB(y | y) = ½ log(1 + α y) + R(α) - R(α / (1 + α y)), or a derivative of it by φ."""
    alpha = phi**2
    spread = 1 + alpha * counts
    shifted = alpha / spread
    if order == 0:
        return np.log1p(alpha * counts) / 2 + _stirling_remainder(alpha, 0) - _stirling_remainder(shifted, 0)
    damped = counts / spread
    pull = _stirling_remainder(shifted, 1) / spread**2
    slope = damped / 2 + _stirling_remainder(alpha, 1) - pull
    if order == 1:
        return 2 * phi * slope
    bend = _stirling_remainder(alpha, 2) - _stirling_remainder(shifted, 2) / spread**4
    return 2 * slope + 4 * alpha * (bend + 2 * damped * pull - damped**2 / 2)


class CountRows(NamedTuple):
    """What the half deviance and its derivatives share. Arrays are (members, rows)."""

    counts: Array
    phi: Array
    mean: Array
    spread: Array
    """1 + α μ, the variance over the mean."""
    residual: Array
    """e = (y - μ) / (1 + α μ), which is minus the loss's slope by η."""
    log_rest: Array
    """(log(1 + u) - u) / u², where u = α e."""

    @classmethod
    def of(cls, eta: Array, phi: Array, counts: Array) -> Self:
        alpha = phi**2
        mean = np.exp(np.clip(eta, -LARGEST_LOG, LARGEST_LOG))
        spread = 1 + alpha * mean
        residual = (counts - mean) / spread
        u = alpha * residual
        # From the smaller of the count and the mean, since 1 + u loses its digits when the mean is far too high.
        size = np.log1p(alpha * np.abs(counts - mean) / (1 + alpha * np.minimum(counts, mean)))
        small = np.abs(u) < 1e-3
        direct = (np.copysign(size, u) - u) / np.where(small, 1, u * u)
        series = ((u / 5 - 1 / 4) * u + 1 / 3) * u - 1 / 2
        return cls(counts, phi, mean, spread, residual, np.where(small, series, direct))

    def half_deviance(self) -> Array:
        """y log(y / μ) - (y + 1 / α) log((1 + α y) / (1 + α μ))."""
        counts = self.counts
        alpha = self.phi**2
        gap = counts - self.mean
        smaller = np.minimum(counts, self.mean) + alpha * counts * self.mean + (counts == 0)
        log_term = counts * np.copysign(np.log1p(np.abs(gap) / smaller), gap)
        return log_term - self.residual - alpha * self.residual**2 * self.log_rest

    def phi_slope(self) -> Array:
        """The half deviance's derivative by φ."""
        return 2 * self.phi * self.residual**2 * self.log_rest

    def curvatures(self) -> tuple[Array, Array, Array]:
        """The half deviance's second derivatives: by η twice, μ (1 + α y) / (1 + α μ)²; by η and φ; by φ twice."""
        count_spread = 1 + self.phi**2 * self.counts
        damped = self.mean / self.spread
        return (
            damped * count_spread / self.spread,
            2 * self.phi * self.residual * damped,
            -(self.residual**2) * (6 * self.log_rest + 4 / count_spread),
        )


def half_deviances(eta: Array, phi: float, counts: Array) -> Array:
    """Each row's y log(y / μ) - (y + 1 / α) log((1 + α y) / (1 + α μ)), at μ = exp(η) and α = φ²."""
    return CountRows.of(eta, np.array(phi), counts).half_deviance()


@dataclass(frozen=True, kw_only=True)
class NegativeBinomialObjective(Objective):
    counts: Array
    """(rows,)"""
    curvature: float
    """A typical second derivative of a row's loss by η."""

    @property
    def extras(self) -> int:
        return 1

    @property
    def geometry(self) -> Geometry:
        return Geometry(curvature=self.curvature, bounded=False, certain_move=0.5, convex=False)

    @cached_property
    def _tally(self) -> tuple[Array, Array]:
        """The distinct counts, and each member's weight on them."""
        distinct, places = np.unique(self.counts, return_inverse=True)
        return distinct, np.array([np.bincount(places, weights, len(distinct)) for weights in self.weights])

    def start(self) -> Array:
        theta = overall_rate_start(self, self.counts)
        theta[:, -1] = 0.7
        return theta

    def clear_of_saddles(self, theta: Array) -> Array:
        """At phi = 0 its slope is zero even in overdispersed data. This keeps alpha about a standard error away."""
        least = np.maximum(self.weights @ self.counts**2, 1) ** -0.25
        moved = np.array(theta, float)
        moved[:, -1] = np.where(np.abs(theta[:, -1]) < least, least, theta[:, -1])
        return moved

    def loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        members = len(theta)
        phi = theta[:, -1:]
        distinct, tally = self._tally
        losses = (count_cost(distinct, phi, 0) * tally).sum(axis=1) if value else np.zeros(0)
        gradient = np.zeros(theta.shape)
        gradient[:, -1] = (count_cost(distinct, phi, 1) * tally).sum(axis=1)
        second = np.zeros((members, self.size, self.size) if hessian else 0)
        if hessian:
            second[:, -1, -1] = (count_cost(distinct, phi, 2) * tally).sum(axis=1)
        for rows in spans(self.matrix.rows, max(128, TILE // members)):
            eta = self.linear_predictor(theta, rows)[:, 0]
            tile = CountRows.of(eta if self.offset is None else eta + self.offset[rows], phi, self.counts[rows])
            weights = self.weights[:, rows]
            columns = self.matrix.columns[:, rows]
            if value:
                losses += (tile.half_deviance() * weights).sum(axis=1)
            gradient[:, :-1] -= (tile.residual * weights) @ columns.T
            gradient[:, -1] += (tile.phi_slope() * weights).sum(axis=1)
            if hessian:
                along, across, extra = (part * weights for part in tile.curvatures())
                second[:, :-1, :-1] += self.matrix.grams(along, rows)
                second[:, -1, :-1] += across @ columns.T
                second[:, -1, -1] += extra.sum(axis=1)
        if hessian:
            second[:, :-1, -1] = second[:, -1, :-1]
        return Evaluation(losses, gradient, second)

    def row_losses(self, eta: Array) -> Array:
        phi = eta[:, 1]
        return CountRows.of(eta[:, 0], phi, self.counts).half_deviance() + count_cost(self.counts, phi, 0)

    def held_out_loss(self, eta: Array, testing: Array) -> Array:
        return (self.row_losses(eta) * testing).sum(axis=1)

    def row_slopes(self, theta: Array) -> Array:
        phi = theta[:, -1:]
        rows = CountRows.of(self.predictor(theta)[:, 0], phi, self.counts)
        return np.vstack([-rows.residual, rows.phi_slope() + count_cost(self.counts, phi, 1)])

    def information_roots(self, theta: Array) -> Callable[[Rows], Array]:
        """√(μ (1 + α y)) / (1 + α μ) x, for the coefficients alone: a row's information on φ can be negative."""
        sizes = np.sqrt(CountRows.of(self.predictor(theta)[:, 0], theta[:, -1:], self.counts).curvatures()[0][0])
        return lambda rows: self.roots_through(sizes[rows, None, None] * np.array([1.0, 0.0]), rows)

    def stated_extras(self, extras: Array) -> Array:
        return np.abs(extras)

    def margins(self) -> Margins:
        return Equations(self.matrix, self.weights[0], sinking=self.counts == 0, extras=1)

    def absent(self, weights: Array) -> Array:
        return without_events(self.counts, weights)

    def on_rows(self, rows: Array) -> Self:
        return self._restricted(rows, counts=self.counts[rows])
