"""A logit's gradients near a fit, in single precision and yet to about a millionth of a standard error.

The gradient is its value at the fit plus a change. With T = tanh(eta / 2) at the fit and t = tanh(shift / 2), a
probability changes by (1 - T^2) / 2 / (1 / t + T). That has no cancellation, so the rounding is relative to the
change, which is about one standard error, however many rows there are.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.linalg import apply, diagonal, invert
from statreport.core.matrix import PAIR_BUDGET
from statreport.core.objective import Objective

FAR = 8.0
"""A linear predictor that shifts further than this could bring 1 / t + T near zero."""
SMALL_PRODUCT = 1_000_000
"""Up to so many multiplications, OpenBLAS multiplies matrices where they lie, without first copying them."""
TILE = 200_000
"""Numbers in one NumPy call. More leave the processor's cache, and fewer make threads wait for each other."""
LINE = 16
"""Numbers in a cache line. Products are half as quick again on rows that start with one."""
NARROW = 13
"""Up to so many columns, all of a member's Hessian costs about one gradient."""


@dataclass(frozen=True)
class Shifts:
    """What those gradients need of the fit at `theta`. `tilt` is each row's T."""

    theta: Array
    tilt: Array
    columns: Array
    scaled: Array
    """The columns times (1 - T^2) / 2."""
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
        columns, scaled = _aligned(2, matrix.width, matrix.rows)
        columns[:] = matrix.columns
        np.multiply(columns, factors.astype(np.float32), out=scaled)
        tilt = np.tanh(half)
        pairs = None
        third = np.zeros(0)
        if matrix.width <= NARROW and matrix.rows * matrix.width**2 <= PAIR_BUDGET // 2:
            first, second = np.triu_indices(matrix.width)
            pairs = columns[first] * scaled[second] / 2
            third = (columns * (-tilt * objective.weights[0]).astype(np.float32)) @ pairs.T
        reach = float(np.sqrt(matrix.leverages(inverse[None]).max()))
        return cls(theta, tilt.astype(np.float32), columns, scaled, pairs, third, reach)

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
        """g + Σ w (change in probability) x, for the `active` members, whose gradients g at the fit are `start`.

        A `rough` gradient takes t to be half the shift.
        """
        change = theta - self.theta
        members = slice(None) if len(active) == batch.members else active
        halves = (change / 2).astype(np.float32)
        parts = []
        length = max(8, min(SMALL_PRODUCT // halves.size, TILE // len(active)) // LINE) * LINE
        space = _aligned(max(1, TILE // (len(active) * length)), len(active), length)
        with np.errstate(divide="ignore"):  # a row that does not shift has 1 / t = ∞, and rightly adds nothing
            np.setbufsize(16 * LINE)  # until the block ends; with a longer buffer NumPy copies short rows into it
            for rows, count in _stacks(len(self.tilt), length, len(space)):
                columns = _stacked(self.columns[:, rows], count)
                moved = np.matmul(halves, columns, out=space[:count, :, : columns.shape[2]])
                if not rough:
                    np.tanh(moved, out=moved)
                np.divide(1, moved, out=moved)
                moved += self.tilt[rows].reshape(count, 1, -1)
                np.divide(_stacked(batch.weights[members, rows], count), moved, out=moved)
                parts.append(moved @ _stacked(self.scaled[:, rows], count).mT)
        gradient = start[members] + np.concatenate(parts).sum(axis=0, dtype=float)
        return gradient + batch.penalty.l2 * change if batch.penalty else gradient


def _aligned(*shape: int) -> Array:
    """An empty array in single precision, each of whose rows starts a cache line."""
    padded = (*shape[:-1], -(-shape[-1] // LINE) * LINE)
    size = math.prod(padded)
    memory = np.empty(size + LINE, np.float32)
    first = -memory.ctypes.data // memory.itemsize % LINE
    return memory[first : first + size].reshape(padded)[..., : shape[-1]]


def _stacks(rows: int, length: int, most: int) -> Iterator[tuple[slice, int]]:
    """Spans of up to `most` pieces of one `length`, with how many each has; and last the rows that are left over."""
    whole = rows - rows % length
    for start in range(0, whole, most * length):
        stop = min(start + most * length, whole)
        yield slice(start, stop), (stop - start) // length
    if whole < rows:
        yield slice(whole, rows), 1


def _stacked(matrix: Array, count: int) -> Array:
    """A view of (anything, rows) as (count, anything, rows / count), so that one call makes many small products."""
    return matrix.reshape(len(matrix), count, -1).swapaxes(0, 1)
