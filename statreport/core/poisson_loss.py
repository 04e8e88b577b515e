"""The Poisson likelihood of a count y with the mean μ = exp(η), as half the deviance. Its curvature is μ."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.losses import CanonicalLoss
from statreport.core.matrix import Matrix
from statreport.core.objective import Geometry, Objective
from statreport.core.row_objective import RowObjective
from statreport.core.separating_margins import Equations, Margins

LARGEST_LOG = 200.0
"""No optimum has such a mean. Beyond it a trial step, or a row without weight, would overflow."""


def expected_counts(eta: Array) -> Array:
    return np.exp(np.minimum(eta, LARGEST_LOG))


def half_deviances(eta: Array, counts: Array) -> Array:
    """y log(y / μ) - (y - μ), written about log y so that a large count costs no digits."""
    sizes = np.where(counts > 0, counts, 1)
    gap = np.minimum(eta, LARGEST_LOG) - np.log(sizes)
    return sizes * np.expm1(gap) - counts * gap + (counts == 0)


def saturated_log_likelihoods(counts: Array) -> Array:
    """y log y - y - log y!: the log-likelihoods of Poisson means that equal the counts."""
    return special.xlogy(counts, counts) - counts - special.gammaln(counts + 1)


def residual_unit(mean: float) -> float:
    """Rounding grows with the counts, and for very large ones the tolerances must follow."""
    return max(1.0, float(np.sqrt(mean)) / 30)


def without_events(counts: Array, weights: Array) -> Array:
    return (weights @ counts == 0)[:, None]


def overall_rate_start(objective: Objective, counts: Array) -> Array:
    """Parameters with the intercept, if there is one, at log(Σ w y / Σ w exp(offset)), and zero otherwise."""
    theta = np.zeros((objective.members, objective.size))
    first = objective.matrix.columns[0]
    if first[0] == 0 or np.ptp(first) > 1e-12 * abs(first[0]):
        return theta
    events = objective.weights @ counts
    time = objective.totals if objective.offset is None else objective.weights @ np.exp(objective.offset)
    theta[:, 0] = np.log(np.where(events > 0, events, 0.5) / time) / first[0]
    return theta


@dataclass(frozen=True)
class PoissonLoss(CanonicalLoss):
    typical: float
    """The mean count."""

    @property
    def geometry(self) -> Geometry:
        return Geometry(curvature=self.typical, bounded=False, certain_move=0.5)

    def value(self, eta: Array, target: Array) -> Array:
        return half_deviances(eta[:, 0], target[:, 0])

    def mean(self, eta: Array) -> Array:
        return np.exp(np.minimum(eta, LARGEST_LOG, out=eta), out=eta)

    def curvature(self, mean: Array, weights: Array) -> Array:
        return mean * weights[:, None]

    def margins(self, matrix: Matrix, weights: Array, target: Array) -> Margins:
        return Equations(matrix, weights, sinking=target[0] == 0)

    def absent(self, target: Array, weights: Array) -> Array:
        return without_events(target[0], weights)


@dataclass(frozen=True, kw_only=True)
class PoissonObjective(RowObjective):
    def start(self) -> Array:
        return overall_rate_start(self, self.target[0, 0])
