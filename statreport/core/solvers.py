"""What the solvers have in common, and where they start."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array, thinned
from statreport.core.descent import descend
from statreport.core.linalg import apply, dot, invert
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.solution import Solution, Status

Solver = Callable[[Objective, Array, Array | None, bool], Solution]

LARGE = 60_000
RUN = 8
"""Neighbouring rows that a subsample takes together, because memory is read in such runs."""


def descend_and_certify(
    objective: Objective, start: Array, pinned: Array | None, patient: bool, most: int | None = None
) -> Solution:
    """A small gradient does not prove that the optimum is finite, so Newton is asked, without moving theta."""
    solution = descend(objective, start, pinned, patient, most)
    if objective.plain and not patient:
        check = newton(objective, solution.theta, pinned)
        doubtful = check.status != Status.CONVERGED
        solution.status[doubtful] = Status.UNCERTIFIED
        solution.theta[doubtful] = check.theta[doubtful]
    return solution


def large_tolerance(objective: Objective) -> float:
    """A last Newton step of so many standard errors changes the Hessian of many rows by about a millionth."""
    return min(1e-4, 1e-6 * objective.matrix.rows**0.5 / objective.matrix.reach)


def head_start(objective: Objective) -> tuple[Array, list[float]]:
    """A start for Newton on many rows: a subsample's fit, then cheap full-data steps that reuse its Hessian.

    Returns the start and the objective at the steps taken. Small or awkward problems start from zero.
    """
    zero = objective.start()
    rows = objective.matrix.rows
    small = rows < max(LARGE, 400 * objective.size)
    if small or objective.members > 1 or not objective.plain or objective.geometry.quadratic:
        return zero, []
    sample = objective.on_rows((RUN * thinned(rows // RUN, rows // RUN // 16)[:, None] + np.arange(RUN)).ravel())
    sample = replace(sample, weights=sample.weights * (objective.totals / sample.totals))
    rough = newton(sample, zero, tolerance=3.0)
    if rough.status[0] != Status.CONVERGED or rough.hessian is None:
        return zero, []
    theta = rough.theta
    inverse = invert(rough.hessian)
    previous = np.inf
    history: list[float] = []
    step = last_gradient = None
    for _ in range(15):
        at = objective.evaluate(theta)
        if history and at.value[0] > history[-1] * (1 + 1e-12):
            return rough.theta, []
        history.append(float(at.value[0]))
        if step is not None:
            inverse = _secant_update(inverse, step[0], (at.gradient - last_gradient)[0])
        step = -apply(inverse, at.gradient)
        last_gradient = at.gradient
        decrement = float(np.sqrt(np.abs(dot(step, at.gradient)))[0])
        theta = theta + step
        rate = decrement / previous
        left = decrement * 1.5 * rate if rate else decrement
        if rate > 0.5 or left < large_tolerance(objective):
            break
        previous = decrement
    return theta, history


def _secant_update(inverse: Array, step: Array, change: Array) -> Array:
    """The BFGS correction, which teaches a subsample's Hessian what the full data have just shown."""
    scale = 1 / (step @ change)
    mixer = np.eye(len(step)) - scale * np.outer(step, change)
    return mixer @ inverse @ mixer.T + scale * np.outer(step, step)
