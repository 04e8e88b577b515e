"""Loss, mean and curvature of the linear predictor.

A linear predictor has the shape (members, vectors, rows), with one vector for each modelled class. Every link is
canonical, so the gradient of the loss is `mean - target` for all families.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array


class Family(ABC):
    curvature_bound: float
    quadratic = False

    @abstractmethod
    def loss(self, eta: Array, target: Array) -> Array:
        """The loss of each row, (members, rows)."""

    @abstractmethod
    def mean(self, eta: Array) -> Array:
        """The expected target. Overwrites `eta`."""

    @abstractmethod
    def curvature(self, mean: Array, weights: Array) -> Array:
        """Weighted second derivatives, one for each pair of vectors in `triu_indices` order."""

    def push(self, mean: Array, change: Array) -> Array:
        """How the mean moves with a small change of the linear predictor."""
        return self.curvature(mean, np.ones((1, 1), mean.dtype)) * change

    def target(self, values: Array, classes: int) -> Array:
        """The outcome as (vectors, rows). Classes are coded 0, 1, ... with the baseline as 0."""
        return np.asarray(values, float)[None]


@dataclass(frozen=True)
class Linear(Family):
    curvature_bound = 1.0
    quadratic = True

    def loss(self, eta: Array, target: Array) -> Array:
        return 0.5 * (eta - target)[:, 0] ** 2

    def mean(self, eta: Array) -> Array:
        return eta

    def curvature(self, mean: Array, weights: Array) -> Array:
        return np.broadcast_to(weights[:, None], mean.shape)


@dataclass(frozen=True)
class Logit(Family):
    curvature_bound = 0.25

    def loss(self, eta: Array, target: Array) -> Array:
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
class Multinomial(Family):
    """With `anchored`, the baseline's vector is fixed at zero and left out; otherwise every class has one."""

    anchored: bool = True
    curvature_bound = 0.5

    def _exponentiate(self, eta: Array) -> tuple[Array, Array]:
        """Overwrite eta with exp(eta - peak); return the peak and the sum over all classes."""
        peak = eta.max(axis=1, keepdims=True, initial=0 if self.anchored else -np.inf)
        eta -= peak
        total = np.exp(eta, out=eta).sum(axis=1, keepdims=True)
        if self.anchored:
            total += np.exp(-peak)
        return peak, total

    def loss(self, eta: Array, target: Array) -> Array:
        own = (eta * target).sum(axis=1)
        peak, total = self._exponentiate(eta.copy())
        return (peak[:, 0] - own) + np.log(total[:, 0])

    def mean(self, eta: Array) -> Array:
        eta *= 1 / self._exponentiate(eta)[1]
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

    def push(self, mean: Array, change: Array) -> Array:
        return mean * (change - (mean * change).sum(axis=1, keepdims=True))

    def target(self, values: Array, classes: int) -> Array:
        return (values == np.arange(int(self.anchored), classes)[:, None]).astype(float)


FAMILIES: dict[str, Family] = {"linear": Linear(), "logit": Logit(), "multinomial": Multinomial()}


def with_baseline(probabilities: Array) -> Array:
    """Put the baseline's probability before those of the modelled classes, along the last axis but one."""
    rest = np.maximum(1 - probabilities.sum(axis=-2, keepdims=True), 0)
    return np.concatenate([rest, probabilities], axis=-2)
