"""The inner steps of Newton's method: the d that minimises g'd + d'Hd / 2 + l1 |θ + d|. Its decrement is √(d'Hd)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from statreport.core.arrays import Array
from statreport.core.lasso import quadratic_lasso
from statreport.core.linalg import apply, diagonal, dot, invert
from statreport.core.objective import Evaluation, Objective

DAMPING = 1e-13
FLAT = 1e-10
"""Curvature per case below which a direction counts as flat."""
WIDE = 128
"""Coefficients from which a penalised fit avoids forming its whole Hessian."""


class Step(NamedTuple):
    change: Array
    decrement: Array
    gradient: Array
    """The gradient within the directions that are free to move."""
    flat: Array


FindStep = Callable[[Objective, Array, Evaluation, Array | None], Step]


def choose_step(objective: Objective) -> tuple[FindStep, bool]:
    """The step for this objective, and whether it needs the whole Hessian."""
    wide = objective.size > WIDE
    if objective.penalty is None:
        return exact_step, True
    if objective.penalty.sparse:
        return (working_set_step, False) if wide else (proximal_step, True)
    return (conjugate_gradient_step, False) if wide and objective.geometry.convex else (exact_step, True)


def free_inverse(hessian: Array, pinned: Array | None, totals: Array, damping: float = 0.0) -> Array:
    """The inverse Hessian within the directions that are not pinned, and zero along those that are."""
    scale = totals[:, None, None]
    identity = np.eye(hessian.shape[1])
    if pinned is None:
        return invert(hessian + damping * scale * identity)
    free = identity - pinned
    return free @ invert(free @ hessian @ free + scale * (pinned + damping * identity)) @ free


def _downhill(objective: Objective, hessian: Array) -> Array:
    """The Hessian with any negative curvature reversed, so that the step descends, and doubled, for caution."""
    if objective.geometry.convex:
        return hessian
    values, directions = np.linalg.eigh(hessian)
    negative = np.where(values < -1e-14 * values[:, -1:], values, 0)
    return hessian - 3 * (directions * negative[:, None]) @ directions.transpose(0, 2, 1)


def exact_step(objective: Objective, theta: Array, at: Evaluation, pinned: Array | None) -> Step:
    """d = -H⁻¹ g within the free directions, with H slightly damped."""
    # Large counts make the Hessian large, and a damping that did not follow would be lost in its rounding.
    sizes = objective.totals * max(1.0, objective.geometry.curvature)
    inverse = free_inverse(_downhill(objective, at.hessian), pinned, sizes, DAMPING)
    gradient = at.gradient if pinned is None else at.gradient - apply(pinned, at.gradient)
    change = -apply(inverse, gradient)
    flat = ~(np.abs(diagonal(inverse)).max(axis=1) * sizes * FLAT < 1)
    return Step(change, np.sqrt(np.abs(dot(change, gradient))), gradient, flat)


def proximal_step(objective: Objective, theta: Array, at: Evaluation, pinned: Array | None) -> Step:
    """The step under an L1 penalty, by a lasso on the whole quadratic model."""
    assert objective.penalty
    change, decrement = _lasso_change(objective, at.hessian, at.gradient, theta, objective.penalty.l1)
    return Step(change, decrement, at.gradient, np.zeros(len(theta), bool))


def _lasso_change(
    objective: Objective, hessian: Array, gradient: Array, theta: Array, l1: Array
) -> tuple[Array, Array]:
    hessian = _downhill(objective, hessian)
    # A lasso's Hessian may be singular. Damping in proportion to each curvature lets the intercept of a class that a
    # resample lacks, whose curvature vanishes, keep falling at full speed.
    diagonal(hessian)[:] += 1e-9 * diagonal(hessian) + DAMPING * objective.totals[:, None]
    change = quadratic_lasso(hessian, gradient, theta, np.broadcast_to(l1, theta.shape)) - theta
    return change, np.sqrt(np.abs(dot(change, apply(hessian, change))))


def working_set_step(objective: Objective, theta: Array, at: Evaluation, pinned: Array | None) -> Step:
    """A proximal step in each member's nonzero columns and those that most want to enter."""
    assert objective.penalty
    l1, l2 = (np.broadcast_to(part, theta.shape) for part in (objective.penalty.l1, objective.penalty.l2))
    urge = objective.coefficients(np.where((theta != 0) | (l1 == 0), np.inf, np.abs(at.gradient) - l1)).max(axis=1)
    nonzero = int(np.isinf(urge).sum(axis=1).max())
    count = max(1, min(int((urge > 0).sum(axis=1).max()), nonzero + max(10, nonzero // 2)))
    columns = np.argsort(-urge, axis=1, kind="stable")[:, :count]
    hessian = objective.hessian_within(theta, columns)
    places = objective.places(columns)
    gradient, start, l1, l2 = (np.take_along_axis(part, places, axis=1) for part in (at.gradient, theta, l1, l2))
    diagonal(hessian)[:] += l2
    part, decrement = _lasso_change(objective, hessian, gradient, start, l1)
    change = np.zeros_like(theta)
    np.put_along_axis(change, places, part, axis=1)
    return Step(change, decrement, at.gradient, np.zeros(len(theta), bool))


def conjugate_gradient_step(objective: Objective, theta: Array, at: Evaluation, pinned: Array | None) -> Step:
    """A ridge step from products with the Hessian alone."""
    assert objective.penalty
    l2 = objective.penalty.l2
    product = objective.hessian_product(theta)
    scale = l2 + objective.geometry.curvature * objective.totals[:, None]
    change = np.zeros_like(theta)
    remainder = -at.gradient
    direction = remainder / scale
    size = first_size = dot(remainder, direction)
    for _ in range(objective.size):
        going = size > 1e-4 * first_size
        if not going.any():
            break
        image = product(direction) + l2 * direction
        length = (going * size / np.maximum(dot(direction, image), 1e-300))[:, None]
        change += length * direction
        remainder -= length * image
        scaled = remainder / scale
        previous = size
        size = dot(remainder, scaled)
        direction = scaled + (going * size / np.maximum(previous, 1e-300))[:, None] * direction
    return Step(change, np.sqrt(np.abs(dot(change, at.gradient))), at.gradient, np.zeros(len(theta), bool))
