"""A logit's gradients near a fit, in single precision and yet to about a millionth of a standard error.

The gradient is its value at the fit plus a change. With T = tanh(eta / 2) at the fit and t = tanh(shift / 2), a
probability changes by (1 - T^2) / 2 x t / (1 + T t). That has no cancellation, so the rounding is relative to the
change, which is about one standard error, however many rows there are.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.linalg import apply, diagonal, invert
from statreport.core.matrix import PAIR_BUDGET
from statreport.core.objective import Objective

FAR = 8.0
"""A linear predictor that shifts further than this could bring 1 + T t near zero."""
TILE = 400_000
"""Smaller tiles are no quicker, and make threads wait for each other between NumPy calls."""
NARROW = 13
"""Up to so many columns, all of a member's Hessian costs about one gradient."""
NEAR = 0.15
FAIRLY_NEAR = 0.45
"""Up to these half shifts, two rational functions are within 1e-5 of tanh, relatively, at a fraction of its cost."""


@dataclass(frozen=True)
class Shifts:
    """What those gradients need of the fit at `theta`. `tilt` is each row's T."""

    theta: Array
    tilt: Array
    scaled: Array
    """The columns times (1 - T^2) / 2, as (rows, columns)."""
    pairs: Array | None
    """For a narrow design, each row's packed Hessian, (pairs of columns, rows)."""
    third: Array
    """For a narrow design, the loss's third derivatives, (columns, pairs of columns)."""
    reach: float
    """No linear predictor shifts further than this for each standard error that the coefficients move."""

    @classmethod
    def of(cls, objective: Objective, theta: Array, inverse: Array) -> Self:
        half = objective.predictor(theta[None])[0, 0] / 2
        matrix = objective.matrix
        factors = 0.5 / np.cosh(np.minimum(np.abs(half), 30)) ** 2
        scaled = np.multiply(matrix.columns.T, factors[:, None], dtype=np.float32, order="C")
        tilt = np.tanh(half)
        pairs = None
        third = np.zeros(0)
        if matrix.width <= NARROW and matrix.rows * matrix.width**2 <= PAIR_BUDGET // 2:
            first, second = np.triu_indices(matrix.width)
            pairs = np.multiply(matrix.single.columns[first], scaled.T[second], order="C") / 2
            third = (matrix.single.columns * (-tilt * objective.weights[0]).astype(np.float32)) @ pairs.T
        reach = float(np.sqrt(matrix.leverages(inverse[None]).max()))
        return cls(theta, tilt.astype(np.float32), scaled, pairs, third, reach)

    def second_step(self, batch: Objective, start: Array, theta: Array, share: float) -> tuple[Array, Array]:
        """Newton's step (H + K)⁻¹ (g + (H + K / 2) d) at d from the fit, and that inverse.

        A member has the gradient g (`start`) and the Hessian H at the fit. K is `share` times the full data's third
        derivatives along d. The inverse is so close that one or two further steps suffice.
        """
        assert self.pairs is not None
        change = theta - self.theta
        at_fit = batch.matrix.unpack(batch.weights @ self.pairs.T).astype(float)
        if batch.penalty:
            diagonal(at_fit)[:] += batch.penalty.l2
        drift = batch.matrix.unpack(share * change @ self.third)
        inverse = invert(at_fit + drift)
        return apply(inverse, start + apply(at_fit + drift / 2, change)), inverse

    def gradients(self, batch: Objective, start: Array, theta: Array, active: Array, rough: bool = False) -> Array:
        """g + Σ w (change in probability) x, for the `active` members, whose gradients g at the fit are `start`."""
        change = theta - self.theta
        members = slice(None) if len(active) == batch.members else active
        halves = (change / 2).astype(np.float32)
        gradient = start[members] + (batch.penalty.l2 * change if batch.penalty else 0)
        for rows in spans(len(self.tilt), max(512, TILE // len(active))):
            moved = _moved(halves @ batch.matrix.columns[:, rows], self.tilt[rows], rough)
            moved *= batch.weights[members, rows]
            gradient += moved @ self.scaled[rows]
        return gradient


def _moved(half: Array, tilt: Array, rough: bool) -> Array:
    """t / (1 + T t), in place of the half shifts."""
    largest = 0 if rough else max(half.max(), -half.min())
    if largest < NEAR:  # t = h / (1 + h^2 / 3)
        below = half * np.float32(1 / 3)
        below += tilt
        below *= half
    elif largest < FAIRLY_NEAR:  # t = h (1 + h^2 / 15) / (1 + 2 h^2 / 5)
        below = half * half
        factor = below * np.float32(1 / 15)
        factor += 1
        half *= factor
        below *= np.float32(0.4)
        below += np.multiply(half, tilt, out=factor)
    else:
        below = np.tanh(half, out=half) * tilt
    below += 1
    half /= below
    return half
