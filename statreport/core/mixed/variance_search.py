"""Newton's method for the Λ that minimises a deviance, for a batch of problems at once.

Every iteration first turns each term's block to U D, with U orthogonal and D diagonal and descending, which leaves
Λ Λ' as it is. A step then changes the lower triangle of D. No bound is needed, as signs do not matter. A variance of
zero or a correlation of ±1 is a zero at the end of D, where the gradient always vanishes; but in these coordinates the
curvature is negative there unless it is a true minimum, and the step follows that curvature out.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from statreport.core.arrays import Array
from statreport.core.mixed.structure import RandomStructure

Deviance = Callable[[Array, Array], tuple[Array, Array]]
"""From Λ (count, width, width) and the member that each belongs to: the values, and their derivatives by Λ."""

DIFFERENCE = 1e-5
LONGEST_STEP = 1.5
NEGATIVE_CURVATURE = -1e-4
ROUNDING = 1e-4
"""A gain that is promised but cannot be had is rounding, if it is below this."""
ZERO = 1e-5
"""An entry of D below this share of its noise adds nothing to any variance."""
ITERATIONS = 100
HALVINGS = 12


class Axes:
    """Coordinates about each member's Λ, in which a unit is a like change whatever the size of a variance.

    A diagonal entry d moves on the scale asinh(d / noise): as its logarithm if it is large, and as itself near zero.
    """

    def __init__(self, structure: RandomStructure, factor: Array) -> None:
        self._structure = structure
        self._turn = np.zeros(factor.shape)
        self.sizes = np.zeros(factor.shape[:2])
        """D"""
        for block in structure.blocks:
            if block.stop - block.start == 1:
                self._turn[:, block, block], self.sizes[:, block] = 1, np.abs(factor[:, block, block.start])
            else:
                self._turn[:, block, block], self.sizes[:, block], _ = np.linalg.svd(factor[:, block, block])
        self.sizes[self.sizes < ZERO * structure.noise] = 0
        self._units = np.hypot(self.sizes, structure.noise)[:, structure.free[0]]
        self._diagonal = np.equal(*structure.free)

    @property
    def factor(self) -> Array:
        return np.asarray(self._turn * self.sizes[:, None])

    def moved(self, steps: Array, members: Array | slice = slice(None)) -> tuple[Array, Array]:
        """Λ after the steps, (..., members, size), and the derivative of each entry of D by its coordinate."""
        rows = self._structure.free[0]
        noise, units = self._structure.noise[rows], self._units[members]
        angles = np.arcsinh(self.sizes[members][:, rows] / noise) + steps
        entries = np.where(self._diagonal, noise * np.sinh(angles), units * steps)
        rates = np.where(self._diagonal, noise * np.cosh(angles), units)
        return self._turn[members] @ self._structure.factor(entries), rates

    def gradient(self, slopes: Array, rates: Array | None = None) -> Array:
        """By the coordinates, from the derivatives by Λ."""
        turned = (self._turn.swapaxes(1, 2) @ slopes)[(..., *self._structure.free)]
        return np.asarray(turned * (self._units if rates is None else rates))

    def nearby_gradients(self, deviance: Deviance, members: Array, steps: Array) -> Array:
        """The gradient after each of the steps (count, size), as (count, members, size)."""
        factor, rates = self.moved(steps[:, None])
        slopes = deviance(factor.reshape(-1, *factor.shape[2:]), np.tile(members, len(steps)))[1]
        return self.gradient(slopes.reshape(factor.shape), rates)

    def rotated(self, factor: Array, slopes: Array) -> Array:
        """The derivatives at U D, from those at the Λ = U D V' that it came from: they are those times V."""
        inverse = np.divide(1, self.sizes, out=np.zeros(self.sizes.shape), where=self.sizes > 0)
        return np.asarray(slopes @ (factor.swapaxes(1, 2) @ self._turn * inverse[:, None]))


class Minimum(NamedTuple):
    factor: Array
    """Λ, as U D: a column of zeros is a direction without variance."""
    value: Array
    converged: Array
    iterations: Array


def minimise(structure: RandomStructure, deviance: Deviance, starts: Array, tolerance: float = 1e-7) -> Minimum:
    """From each member's start. It ends with a step that promises less than `tolerance`.

    The Hessian is the difference of exact gradients. Its eigenvalues are taken by their size, so a step goes downhill.
    """
    factor = starts.copy()
    active = np.arange(len(factor))
    value, slopes = deviance(factor, active)
    converged, iterations = np.zeros(len(factor), bool), np.zeros(len(factor), int)
    active = active[np.isfinite(value)]
    while len(active) and iterations.max() < ITERATIONS:
        iterations[active] += 1
        axes = Axes(structure, factor[active])
        gradient = axes.gradient(axes.rotated(factor[active], slopes[active]))
        nearby = axes.nearby_gradients(deviance, active, DIFFERENCE * np.eye(structure.size))
        step, gain, saddle = _newton_step(gradient, (nearby - gradient).swapaxes(0, 1) / DIFFERENCE)
        done = (gain < tolerance) & ~saddle
        factor[active[done]] = axes.moved(step[done], done)[0]
        trying = np.flatnonzero(~done & np.isfinite(gain))
        going = np.zeros(len(active), bool)
        for halving in range(HALVINGS):
            if not len(trying):
                break
            trial = axes.moved(step[trying] / 3**halving, trying)[0]
            values, trial_slopes = deviance(trial, active[trying])
            better = values < value[active[trying]]
            moved = active[trying[better]]
            factor[moved], value[moved], slopes[moved] = trial[better], values[better], trial_slopes[better]
            going[trying[better]] = True
            trying = trying[~better]
        converged[active] = done | (gain < ROUNDING)
        active = active[going]
    return Minimum(Axes(structure, factor).factor, value, converged, iterations)


def _newton_step(gradient: Array, hessian: Array) -> tuple[Array, Array, Array]:
    """The step, the fall g' |H|⁻¹ g / 2 that it promises, and whether the curvature is negative anywhere."""
    known = np.isfinite(hessian).all(axis=(1, 2))
    curvatures, directions = np.linalg.eigh(np.nan_to_num(hessian + hessian.swapaxes(1, 2)) / 2)
    along = np.einsum("mij,mi->mj", directions, gradient)
    lengths = np.abs(along) / np.maximum(np.abs(curvatures), 1e-6)
    gain = np.where(known, (lengths * np.abs(along)).sum(axis=1) / 2, np.nan)
    falling = curvatures < NEGATIVE_CURVATURE
    lengths = np.minimum(np.where(falling, np.maximum(lengths, 0.3), lengths), LONGEST_STEP)
    return np.einsum("mij,mj->mi", directions, -np.copysign(lengths, along)), gain, np.asarray(falling.any(axis=1))
