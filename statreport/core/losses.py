"""The loss of one row, as a function of its target y and its linear predictors η: (members, vectors, rows)."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.matrix import Matrix
from statreport.core.objective import Geometry
from statreport.core.separating_margins import ClassPairs, Equations, Margins


class RowLoss(ABC):
    @property
    @abstractmethod
    def geometry(self) -> Geometry: ...

    @abstractmethod
    def value(self, eta: Array, target: Array) -> Array:
        """The loss at unit weight, (members, rows)."""

    @abstractmethod
    def mean(self, eta: Array) -> Array:
        """The expected target. May overwrite `eta`."""

    @abstractmethod
    def derivatives(self, eta: Array, target: Array, weights: Array, second: bool) -> tuple[Array, Array]:
        """Weighted first derivatives, and if asked, second ones for each pair of vectors in `triu_indices` order.

        May overwrite `eta`. The weights are (members or 1, rows or 1).
        """

    @abstractmethod
    def margins(self, matrix: Matrix, weights: Array, target: Array) -> Margins:
        """The margins that decide whether a sum of this loss has a finite optimum."""

    @abstractmethod
    def absent(self, target: Array, weights: Array) -> Array:
        """As `Objective.absent`."""

    def push(self, eta: Array, target: Array, weights: Array) -> Callable[[Array], Array]:
        """How the first derivatives move with a small change of the linear predictors."""
        curvature = self.derivatives(eta, target, weights, True)[1]
        return lambda change: curvature * change


class CanonicalLoss(RowLoss):
    """Under a canonical link the first derivative is `mean - target`, and the second depends on the mean alone."""

    @abstractmethod
    def curvature(self, mean: Array, weights: Array) -> Array:
        """The weighted second derivatives at this mean, laid out as in `derivatives`."""

    def derivatives(self, eta: Array, target: Array, weights: Array, second: bool) -> tuple[Array, Array]:
        mean = self.mean(eta)
        curvature = self.curvature(mean, weights) if second else np.zeros(0)
        mean -= target
        mean *= weights[:, None]
        return mean, curvature


class ClassLoss(RowLoss):
    """The target holds an indicator for each class but the baseline."""

    def margins(self, matrix: Matrix, weights: Array, target: Array) -> Margins:
        return ClassPairs(matrix, weights, target)

    def absent(self, target: Array, weights: Array) -> Array:
        empty = weights @ with_baseline(target).T == 0
        return empty[:, 1:] | empty[:, :1]


@dataclass(frozen=True)
class Squared(CanonicalLoss):
    """Least squares: the loss is (η - y)² / 2, the mean η and the curvature 1."""

    geometry = Geometry(curvature=1.0, bounded=True, certain_move=np.inf, quadratic=True)

    def value(self, eta: Array, target: Array) -> Array:
        return 0.5 * (eta - target)[:, 0] ** 2

    def mean(self, eta: Array) -> Array:
        return eta

    def curvature(self, mean: Array, weights: Array) -> Array:
        return np.broadcast_to(weights[:, None], mean.shape)

    def margins(self, matrix: Matrix, weights: Array, target: Array) -> Margins:
        return Equations(matrix, weights)

    def absent(self, target: Array, weights: Array) -> Array:
        return np.zeros((len(weights), 1), bool)


@dataclass(frozen=True)
class Logistic(CanonicalLoss, ClassLoss):
    """The logit: the loss is log(1 + exp(η)) - y η, the mean p = 1 / (1 + exp(-η)) and the curvature p (1 - p)."""

    geometry = Geometry(curvature=0.25, bounded=True, certain_move=0.5)

    def value(self, eta: Array, target: Array) -> Array:
        against = (eta * (1 - 2 * target))[:, 0]
        tail = np.abs(against)
        np.log1p(np.exp(np.negative(tail, out=tail), out=tail), out=tail)
        tail += np.maximum(against, 0, out=against)
        return tail

    def mean(self, eta: Array) -> Array:
        with np.errstate(over="ignore"):  # exp overflows to infinity, whose reciprocal is the right answer
            np.exp(np.negative(eta, out=eta), out=eta)
        eta += 1
        return np.divide(1, eta, out=eta)

    def curvature(self, mean: Array, weights: Array) -> Array:
        spread = 1 - mean
        spread *= mean
        spread *= weights[:, None]
        return spread


@dataclass(frozen=True)
class Softmax(CanonicalLoss, ClassLoss):
    """The multinomial logit: the loss is log Σ exp(η_k) - y'η, the means p ∝ exp(η), the curvature diag(p) - p p'."""

    anchored: bool = True
    """Whether the baseline's η is fixed at zero and left out. Otherwise every class has a vector."""
    geometry = Geometry(curvature=0.5, bounded=True, certain_move=0.5)

    def _exponentiate(self, eta: Array) -> tuple[Array | float, Array]:
        """Overwrite eta with exp(eta - peak); return the peak and the sum over all classes, (members, rows)."""
        peak: Array | float = 0.0
        if not (eta.max(initial=0) < 60 and (self.anchored or eta.min(initial=0) > -60)):
            peak = eta.max(axis=1, initial=0 if self.anchored else -np.inf)
            eta -= peak[:, None]
        total = np.ones(eta.shape[1], eta.dtype) @ np.exp(eta, out=eta)
        if self.anchored:
            total += np.exp(-peak, dtype=eta.dtype)
        return peak, total

    def value(self, eta: Array, target: Array) -> Array:
        observed = (eta * target).sum(axis=1)
        peak, total = self._exponentiate(eta.copy())
        return (peak - observed) + np.log(total)

    def mean(self, eta: Array) -> Array:
        eta *= (1 / self._exponentiate(eta)[1])[:, None]
        return eta

    def curvature(self, mean: Array, weights: Array) -> Array:
        members, vectors, rows = mean.shape
        pairs = np.empty((members, vectors * (vectors + 1) // 2, rows), mean.dtype)
        start = 0
        for k in range(vectors):
            negated = mean[:, k] * -weights
            np.multiply(negated[:, None], mean[:, k:], out=pairs[:, start : start + vectors - k])
            pairs[:, start] -= negated
            start += vectors - k
        return pairs

    def push(self, eta: Array, target: Array, weights: Array) -> Callable[[Array], Array]:
        mean = self.mean(eta)
        return lambda change: mean * (change - (mean * change).sum(axis=1, keepdims=True)) * weights[:, None]


def with_baseline(probabilities: Array) -> Array:
    """Put the baseline's probability before those of the modelled classes, along the last axis but one."""
    rest = np.maximum(1 - probabilities.sum(axis=-2, keepdims=True), 0)
    return np.concatenate([rest, probabilities], axis=-2)
