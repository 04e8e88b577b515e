"""The cross-check's own solution of a model, from which it works out what else is reported."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.crosscheck.claim import Array, ProfileLimits
from statreport.crosscheck.likelihood import ROUNDING, Expansion, Likelihood
from statreport.crosscheck.optimum import climb
from statreport.crosscheck.profile_limits import limit_gaps
from statreport.crosscheck.tolerances import DERIVED_TOLERANCE


@dataclass(frozen=True)
class Smooth:
    """Functions of the parameters. Along a further axis, the gradient is by the working ones.

    Any further entries are by independent quantities with a variance of one, such as a scaled baseline hazard.
    """

    value: Array
    gradient: Array
    inherited: Array | float = 0.0
    """The rounding of the numbers that the value was worked out from. A small difference keeps all of it."""

    @property
    def rounding(self) -> Array:
        return ROUNDING * np.abs(self.value) + self.inherited

    def __sub__(self, other: Self) -> Self:
        return type(self)(self.value - other.value, self.gradient - other.gradient, self.rounding + other.rounding)

    def __truediv__(self, divisor: float) -> Self:
        return type(self)(self.value / divisor, self.gradient / divisor, self.inherited / abs(divisor))

    def log(self) -> Self:
        return type(self)(np.log(self.value), self.gradient / self.value[..., None], self.rounding / self.value)


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The check's own fit, in working coordinates."""

    likelihood: Likelihood
    point: Array
    covariance: Array | None
    """The kind that the claim states. A penalised fit has none, and a flat one none that can be compared."""
    floor: Array
    """A covariance that stands in as the measure of differences, where it gives larger errors than that one."""
    fragility: float = 1.0
    """How much further apart two right sets of errors may be than usual."""
    optimum: Expansion | None = None

    def without_rows(self) -> Self:
        """A likelihood keeps the rows that it has read, which would add up over many imputed sets."""
        return replace(self, likelihood=replace(self.likelihood))

    def contrasts(self, raw: Array) -> Smooth:
        """The values of contrasts of the raw parameters, with their gradients."""
        functionals = self.likelihood.coordinates.functionals(raw)
        return Smooth(functionals @ self.point, functionals)

    def raw_gradient(self, smooth: Smooth) -> Array:
        """The gradient by the parameters as they are reported."""
        size = len(self.point)
        mapping = self.likelihood.coordinates.functionals(np.eye(size))
        return np.linalg.solve(mapping.T, smooth.gradient[:, :size].T).T

    def errors(self, smooth: Smooth) -> Array:
        return np.full(len(smooth.value), np.nan) if self.covariance is None else _spread(smooth, self.covariance)

    def yardsticks(self, smooth: Smooth) -> Array:
        """What differences are measured in: the standard error, but at least the floor's and the rounding's."""
        errors = np.fmax(self.errors(smooth), _spread(smooth, self.floor))
        return np.asarray(np.fmax(errors, smooth.inherited / DERIVED_TOLERANCE))

    def profile_gaps(self, functionals: Array, limits: ProfileLimits) -> Array:
        assert self.optimum is not None
        return limit_gaps(self.likelihood, self.optimum, np.linalg.inv(self.optimum.information), functionals, limits)

    def likelihood_root(self, functional: Array) -> float:
        """√(2 (l - l₀)), where l₀ is the highest log-likelihood at which the functional is zero."""
        assert self.optimum is not None
        path = np.linalg.solve(self.optimum.information, functional)
        null = climb(self.likelihood, self.point - path * (functional @ self.point) / (functional @ path), functional)
        return float(np.sqrt(2 * max(self.optimum.value - null.value, 0)))


def _spread(smooth: Smooth, covariance: Array) -> Array:
    """The delta method's standard errors, √(g' V g + Σ further²)."""
    by_parameters, further = np.hsplit(smooth.gradient, [len(covariance)])
    variances = np.abs(((by_parameters @ covariance) * by_parameters).sum(axis=1))
    return np.asarray(np.sqrt(variances + (further**2).sum(axis=1)))
