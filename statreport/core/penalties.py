"""Ridge, lasso and elastic net: one penalty with a weight on each coefficient's size and on its square."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array


def soft_threshold(values: Array, threshold: Array) -> Array:
    """sign(v) max(|v| - threshold, 0)."""
    return values - np.minimum(np.maximum(values, -threshold), threshold)


def take(values: Array, members: Array | slice) -> Array:
    """Members of a batch; an array of length one is shared by all."""
    return values if len(values) == 1 else values[members]


@dataclass(frozen=True)
class Penalty:
    """sum(l1 |theta| + l2 theta^2 / 2), with weights of the shape (members or 1, coefficients)."""

    l1: Array
    l2: Array

    @classmethod
    def mixed(cls, scales: Array, l1_share: float) -> "Penalty":
        """The penalty of unit strength on `scales * theta`; a scale of zero leaves a coefficient free."""
        return cls(l1_share * scales, (1 - l1_share) * scales**2)

    @cached_property
    def sparse(self) -> bool:
        return bool(self.l1.any())

    def times(self, strength: float | Array) -> "Penalty":
        factor = np.reshape(strength, (-1, 1))
        return Penalty(self.l1 * factor, self.l2 * factor)

    def take(self, members: Array | slice) -> "Penalty":
        return Penalty(take(self.l1, members), take(self.l2, members))

    def value(self, theta: Array) -> Array:
        """Each member's penalty at `theta`."""
        return (self.l1 * np.abs(theta) + 0.5 * self.l2 * theta**2).sum(axis=1)

    def prox(self, theta: Array, step: Array) -> Array:
        """The proximal map of the L1 part. The squared part is smooth, and travels with the loss."""
        return soft_threshold(theta, step * self.l1)

    def residual(self, theta: Array, gradient: Array) -> Array:
        """The smallest subgradient, given the gradient of the smooth part: zero exactly at the optimum."""
        return np.where(theta == 0, soft_threshold(gradient, self.l1), gradient + self.l1 * np.sign(theta))

    def largest_strength(self, null_gradient: Array) -> float:
        """max |g| / l1: the multiple of this penalty from which every penalised coefficient is zero."""
        held = self.l1 > 0
        return float((np.abs(null_gradient) / np.where(held, self.l1, np.inf)).max())
