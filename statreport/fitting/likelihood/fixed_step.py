"""Fitting with the option `step`, in the coordinates that a lecture would use."""

import math
from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag

from statreport.core.arrays import Array
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.plain_descent import plain_descent, safe_step
from statreport.core.solution import Solution, Status
from statreport.errors import StatReportError, counted
from statreport.fitting.likelihood.problem import Problem

DEFAULT_ITERATIONS = 100_000


def solve_with_step(problem: Problem, likelihood: Objective, alpha: float, outcome: str) -> Solution:
    """The fit of one outcome, or a refusal that names the step that would be safe."""
    study = problem.study
    shrinkage = problem.shrinkage
    assert study.step
    objective = likelihood
    if shrinkage:
        objective = replace(likelihood.symmetric(), penalty=shrinkage.unit(likelihood).times(alpha))
    embedding = block_diag(*[_embedding(problem, likelihood)] * objective.vectors, np.eye(objective.extras))
    solution = plain_descent(objective, embedding, study.step, study.max_iterations or DEFAULT_ITERATIONS)
    if solution.status[0] != Status.CONVERGED:
        raise StatReportError(_refusal(problem, solution, safe_step(objective, embedding), outcome))
    if objective.plain and newton(objective, solution.theta).status[0] != Status.CONVERGED:
        raise StatReportError(
            f"The fit of {outcome} has no finite, unique optimum for the iteration to reach. Leave step out, and the "
            "cause will be named."
        )
    if shrinkage and shrinkage.free_intercept and objective.vectors > 1:
        # The same probabilities, with the shift of the intercepts that the other solvers choose.
        solution.theta[0, :: objective.matrix.width] -= solution.theta[0, 0]
    return solution


def _embedding(problem: Problem, likelihood: Objective) -> Array:
    """From the coefficients of raw or unit-SD columns to the working ones, (working columns, raw columns)."""
    basis = problem.basis
    raw = np.eye(len(basis.scale))
    if problem.study.standardize:
        spread = np.where(basis.deviation > 0, basis.deviation, 1)
        raw /= spread
        raw[0] -= basis.centre / spread
    scaled = raw * basis.scale[:, None]
    scaled[0] += basis.centre @ raw
    if basis.whitener is None:
        return scaled
    # Least squares, since a collinear column has no working column of its own.
    columns = basis.scaled(problem.design.matrix().T)
    return np.linalg.lstsq(likelihood.matrix.columns.T, columns)[0] @ scaled


def _refusal(problem: Problem, solution: Solution, safe: float, outcome: str) -> str:
    study = problem.study
    assert study.step
    unit = 10.0 ** (math.floor(math.log10(safe)) - 1)
    promise = "is safe" if problem.likelihood.has_safe_step else "should be short enough"
    advice = f"A step of {math.floor(safe / unit) * unit:.2g} or less {promise}."
    iterations = counted(solution.iterations[0], "iteration")
    start = f"With step = {study.step:g}, the fit of {outcome}"
    if solution.status[0] == Status.DIVERGED or solution.history[-1] > solution.history[0]:
        return f"{start} diverged within {iterations}, so nothing can be inferred from it. {advice}"
    remedy = "Raise max_iterations" if study.standardize else "Raise max_iterations, set standardize = true"
    return (
        f"{start} had not converged after {iterations}, so nothing can be inferred from it. {advice} {remedy}, or "
        "leave step out."
    )
