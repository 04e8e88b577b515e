"""Minus a marginal log-likelihood, and Newton's method for it.

Its parameters are the coefficients, the entries of the random effects' Cholesky factors, and any φ. The factors' signs
are free, so a variance of zero is an ordinary stationary point: a minimum, or a saddle that the Hessian reveals.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.integrated.densities import Density

SETTLED = 1e-11
"""The squared length of Newton's step, in standard errors, at which a fit stops."""
STALLED = 1e-6
"""The same, where rounding allows no further progress."""
FLAT = 1e-9
LARGEST_SPREAD = 40.0
"""On the scale of a link, an SD beyond this means that the likelihood rises without end."""
RUNAWAY = 200.0
"""No optimum has a Cholesky entry so large, on the scale of a link."""


@dataclass(frozen=True, kw_only=True)
class Responses:
    density: Density
    columns: Array
    """(coefficients, rows)"""
    outcome: Array
    weights: Array
    """How many alike cases of its group each row stands for."""
    offset: Array

    def on_rows(self, rows: Array | slice) -> Self:
        parts = {name: getattr(self, name)[..., rows] for name in ("columns", "outcome", "weights", "offset")}
        return replace(self, **parts)

    def split(self, theta: Array) -> tuple[Array, Array, Array]:
        """The coefficients, the Cholesky entries and φ, from parameters along the last axis."""
        width, end = len(self.columns), theta.shape[-1] - self.density.extras
        return theta[..., :width], theta[..., width:end], theta[..., end:].sum(axis=-1)


class MarginalTerms(NamedTuple):
    """The first axis runs over members."""

    value: Array
    gradient: Array
    hessian: Array


class Marginal(ABC):
    responses: Responses
    gives_hessians = True
    """Whether `expand` does. If not, they are updated from the gradients, and worked out to confirm an optimum."""

    @abstractmethod
    def expand(self, theta: Array, members: Array) -> MarginalTerms: ...

    def hessians(self, theta: Array, members: Array) -> Array:
        return self.expand(theta, members).hessian


class MarginalFit(NamedTuple):
    theta: Array
    value: Array
    hessian: Array
    converged: Array


def _newton_steps(gradient: Array, hessian: Array, tolerance: float) -> tuple[Array, Array, Array]:
    """With each curvature taken as positive: the steps, their squared lengths in its metric, and that Hessian.

    A step also goes down any negative curvature, along which the gradient may be zero.
    """
    scale = np.sqrt(np.maximum(np.abs(np.einsum("mii->mi", hessian)), 1e-3))
    outer = scale[:, :, None] * scale[:, None]
    curvatures, directions = np.linalg.eigh(hessian / outer)
    slopes = np.einsum("mij,mi->mj", directions, gradient / scale)
    sizes = np.maximum(np.abs(curvatures), FLAT)
    moves = -slopes / sizes
    stuck = (curvatures < -1e-4) & ((slopes * moves).sum(axis=1, keepdims=True) > -max(tolerance, 1e-4))
    moves = np.where(stuck, np.copysign(np.maximum(np.abs(moves), 0.3 / np.sqrt(sizes)), moves), moves)
    positive = (directions * sizes[:, None]) @ directions.transpose(0, 2, 1) * outer
    return np.einsum("mij,mj->mi", directions, moves) / scale, (moves**2 * sizes).sum(axis=1), positive


def _updated(hessian: Array, step: Array, change: Array) -> Array:
    """Broyden, Fletcher, Goldfarb and Shanno's update, with Powell's damping to keep it positive."""
    pushed = np.einsum("mij,mj->mi", hessian, step)
    expected, seen = ((part * step).sum(axis=1, keepdims=True) for part in (pushed, change))
    share = 0.8 * expected / np.maximum(expected - seen, 0.8 * expected)
    change = share * change + (1 - share) * pushed
    gained = change / np.sqrt((change * step).sum(axis=1, keepdims=True))
    lost = pushed / np.sqrt(expected)
    return hessian + gained[:, :, None] * gained[:, None] - lost[:, :, None] * lost[:, None]


def maximise(
    marginal: Marginal,
    start: Array,
    tolerance: float = SETTLED,
    most: int = 300,
    patient: bool = True,
    guess: Array | None = None,
) -> MarginalFit:
    """Each member's optimum. A step that fails is quartered, and `most` counts those too.

    Unless `patient`, a short step that fails ends the search, as it shows that the likelihood is too roughly known.
    A resample, which needs no errors, may have a `guess` at its Hessian. One is then worked out only if steps fail.
    """
    theta = np.array(start, float)
    everyone = np.arange(len(theta))
    value, gradient, hessian = marginal.expand(theta, everyone)
    if not marginal.gives_hessians:
        hessian = marginal.hessians(theta, everyone) if guess is None else guess.copy()
    exact = guess is None
    fresh, reach = np.full(len(theta), exact), np.ones(len(theta))
    for left in range(most, -1, -1):
        steps, lengths, positive = _newton_steps(gradient, hessian, tolerance)
        resting = (lengths < tolerance) | (reach < np.where(lengths < (STALLED if patient else 4), 0.5, 1e-6))
        if len(stale := np.flatnonzero(((resting & exact) | (reach < 0.01) | (left % 25 == 1)) & ~fresh)):
            hessian[stale] = marginal.hessians(theta[stale], stale)
            fresh[stale], reach[stale] = True, 1
            continue
        runaway = np.abs(marginal.responses.split(theta)[1]).max(axis=1) > (RUNAWAY if exact else LARGEST_SPREAD)
        active = np.flatnonzero(~resting & ~runaway)
        if not (len(active) and left):
            break
        farthest = np.maximum(1.5, np.abs(theta[active]).max(axis=1) / 2)
        steps = steps[active]
        steps *= (reach[active] * np.minimum(1, farthest / np.abs(steps).max(axis=1)))[:, None]
        tried = marginal.expand(theta[active] + steps, active)
        rise = tried.value - value[active]
        # Near the optimum the values differ by less than their own error, and only the gradient can tell.
        closer = np.abs((tried.gradient * steps).sum(axis=1)) < 0.5 * np.abs((gradient[active] * steps).sum(axis=1))
        better = (rise < 0) | (closer & (rise < 1e-3) & (lengths[active] < 1e-2))
        better &= np.isfinite(tried.gradient).all(axis=1)
        moved = active[better]
        if marginal.gives_hessians:
            hessian[moved] = tried.hessian[better]
        else:
            hessian[moved] = _updated(positive[moved], steps[better], tried.gradient[better] - gradient[moved])
            fresh[moved] = False
        theta[moved] += steps[better]
        value[moved], gradient[moved] = tried.value[better], tried.gradient[better]
        reach[active] = np.where(better, np.minimum(4 * reach[active], 1), reach[active] / 4)
    # At a saddle that no step could leave, the length is that of the attempt, and the gradient's own is what counts.
    slopes = np.linalg.solve(positive, gradient[..., None])[..., 0]
    settled = (slopes * gradient).sum(axis=1) < max(STALLED, tolerance)
    return MarginalFit(theta, value, hessian, settled & (fresh | (not exact)))
