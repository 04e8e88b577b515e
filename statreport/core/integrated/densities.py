"""The distribution of a row's outcome y given its linear predictor η, random effects included.

A loss is minus the log density, up to a constant. Arguments broadcast, and φ is the extra parameter, if there is one.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.negative_binomial_loss import CountRows, count_cost
from statreport.core.poisson_loss import expected_counts, half_deviances, saturated_log_likelihoods

Three = tuple[Array, Array, Array]


class Density(ABC):
    extras = 0

    @abstractmethod
    def expand(self, eta: Array, y: Array, phi: Array) -> Three:
        """The loss, and its first two derivatives by η."""

    @abstractmethod
    def steepening(self, eta: Array, y: Array, phi: Array) -> Array:
        """The derivative by η of the logarithm of the loss's curvature."""

    @abstractmethod
    def averaged(self, eta: Array, variance: Array) -> Three:
        """The mean outcome at η + b, averaged over b ~ N(0, variance); and its first two derivatives by η."""

    @abstractmethod
    def moments(self, eta: Array, phi: Array) -> Three:
        """The outcome's mean and variance, and the expected curvature of the loss."""

    @abstractmethod
    def draw(self, eta: Array, phi: Array, cases: Array, generator: np.random.Generator) -> Array:
        """The total of so many outcomes."""

    @abstractmethod
    def latent_variance(self, mean: float, phi: float) -> float:
        """What the outcome's own noise amounts to on the scale of η, where the mean outcome is as given."""

    def constants(self, y: Array) -> Array:
        """The log density plus the loss."""
        return np.zeros(len(y))

    def by_extra(self, eta: Array, y: Array, phi: Array) -> tuple[Array, Array, Array, Array]:
        """The derivatives by φ of the loss, of its slope by η, of its slope by φ, and of its log curvature."""
        raise NotImplementedError


class EventDensity(Density):
    def draw(self, eta: Array, phi: Array, cases: Array, generator: np.random.Generator) -> Array:
        return np.asarray(generator.binomial(cases.astype(np.int64), self.moments(eta, phi)[0]), float)


class LogitDensity(EventDensity):
    def expand(self, eta: Array, y: Array, phi: Array) -> Three:
        signs = 1 - 2 * y
        against = np.minimum(eta * signs, 700)
        odds = np.exp(against)
        loss = np.log1p(odds)
        observed = 1 / (1 + odds)
        odds *= observed
        observed *= odds
        odds *= signs
        return loss, odds, observed

    def steepening(self, eta: Array, y: Array, phi: Array) -> Array:
        return -np.tanh(eta / 2)

    def averaged(self, eta: Array, variance: Array) -> Three:
        """By the trapezoid rule, which keeps seven digits at any variance if its step is below a unit of η."""
        spread = np.sqrt(variance)
        widest = float(np.nan_to_num(spread).max(initial=0))
        step = 0.9 / np.hypot(1, min(widest, 100))
        count = int((6 + min(widest, 2)) / step)
        nodes = step * np.arange(-count, count + 1)
        shares = np.exp(-(nodes**2) / 2)
        mean, slope, bend = np.zeros((3, *np.broadcast_shapes(eta.shape, spread.shape)))
        for node, share in zip(nodes, shares / shares.sum(), strict=True):
            chance = 1 / (1 + np.exp(np.minimum(-node * spread - eta, 700)))
            part = share * chance
            mean += part
            part *= 1 - chance
            slope += part
            bend += part * chance
        return mean, slope, slope - 2 * bend

    def moments(self, eta: Array, phi: Array) -> Three:
        mean = special.expit(eta)
        variance = mean * special.expit(-eta)
        return mean, variance, variance

    def latent_variance(self, mean: float, phi: float) -> float:
        return np.pi**2 / 3


def _hazards(margins: Array) -> Array:
    """The normal density over its distribution function, without underflow in either tail."""
    return np.asarray((2 / np.pi) ** 0.5 / special.erfcx(margins * -(0.5**0.5)))


class ProbitDensity(EventDensity):
    def expand(self, eta: Array, y: Array, phi: Array) -> Three:
        signs = 2 * y - 1
        margins = eta * signs
        hazards = _hazards(margins)
        return -special.log_ndtr(margins), -signs * hazards, hazards * np.maximum(hazards + margins, 0)

    def steepening(self, eta: Array, y: Array, phi: Array) -> Array:
        signs = 2 * y - 1
        hazards = _hazards(eta * signs)
        excess = hazards + eta * signs
        return signs * (1 / excess - excess - hazards)

    def averaged(self, eta: Array, variance: Array) -> Three:
        """Φ(η / √(1 + variance))."""
        scale = np.sqrt(1 + variance)
        shrunk = eta / scale
        slope = np.exp(-(shrunk**2) / 2) / (np.sqrt(2 * np.pi) * scale)
        return special.ndtr(shrunk), slope, -slope * shrunk / scale

    def moments(self, eta: Array, phi: Array) -> Three:
        mean = special.ndtr(eta)
        return mean, mean * special.ndtr(-eta), _hazards(eta) * _hazards(-eta)

    def latent_variance(self, mean: float, phi: float) -> float:
        return 1.0


class PoissonDensity(Density):
    def expand(self, eta: Array, y: Array, phi: Array) -> Three:
        mean = expected_counts(eta)
        return half_deviances(eta, y), mean - y, mean

    def steepening(self, eta: Array, y: Array, phi: Array) -> Array:
        return np.ones(eta.shape)

    def averaged(self, eta: Array, variance: Array) -> Three:
        """exp(η + variance / 2)."""
        mean = expected_counts(eta + variance / 2)
        return mean, mean, mean

    def moments(self, eta: Array, phi: Array) -> Three:
        """The variance is μ (1 + φ² μ), and φ is zero unless it is estimated."""
        mean = expected_counts(eta)
        spread = 1 + phi**2 * mean
        return mean, mean * spread, mean / spread

    def draw(self, eta: Array, phi: Array, cases: Array, generator: np.random.Generator) -> Array:
        alpha = float(phi**2)
        exposure = generator.gamma(cases / alpha, alpha) if alpha > 1e-12 else cases
        return np.asarray(generator.poisson(np.minimum(expected_counts(eta) * exposure, 1e15)), float)

    def latent_variance(self, mean: float, phi: float) -> float:
        """The log-normal approximation: log(1 + 1 / μ + φ²)."""
        return float(np.log1p(1 / mean + phi**2))

    def constants(self, y: Array) -> Array:
        return saturated_log_likelihoods(y)


class NegativeBinomialDensity(PoissonDensity):
    extras = 1

    def expand(self, eta: Array, y: Array, phi: Array) -> Three:
        rows = CountRows.of(eta, phi, y)
        return rows.half_deviance() + count_cost(y, phi, 0), -rows.residual, rows.curvatures()[0]

    def steepening(self, eta: Array, y: Array, phi: Array) -> Array:
        return 2 / (1 + phi**2 * expected_counts(eta)) - 1

    def by_extra(self, eta: Array, y: Array, phi: Array) -> tuple[Array, Array, Array, Array]:
        rows = CountRows.of(eta, phi, y)
        _, across, twice = rows.curvatures()
        steepening = 2 * phi * (y / (1 + phi**2 * y) - 2 * rows.mean / rows.spread)
        return rows.phi_slope() + count_cost(y, phi, 1), across, twice + count_cost(y, phi, 2), steepening
