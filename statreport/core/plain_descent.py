"""The textbook iteration w <- w - step x gradient, with the user's own step: no momentum and no whitening."""

import numpy as np

from statreport.core.arrays import Array
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.penalties import soft_threshold
from statreport.core.solution import Solution, Status

TOLERANCE = 1e-11
"""The optimality residual at which the iteration has converged."""
PATIENCE = 1000
"""Iterations without a new lowest objective or residual, after which a run is taken to oscillate."""
TRIAL_ITERATIONS = 200


def plain_descent(objective: Objective, embedding: Array, step: float, most: int) -> Solution:
    """Iterate from w = 0, for a batch of one whose own coefficients are `embedding @ w`.

    The extras, last in w, begin at the objective's own start. With an L1 penalty,
    `embedding` must be diagonal in the penalised coefficients.
    """
    solution = Solution.starting(np.zeros((1, objective.size)))
    threshold = np.zeros(embedding.shape[1])
    if objective.penalty and objective.penalty.sparse:
        threshold = step * objective.penalty.l1[0] * np.abs(np.diag(embedding))
    extras = objective.extra_values(objective.start())[0]
    point = np.append(np.zeros(embedding.shape[1] - len(extras)), extras)
    lowest = np.full(2, np.inf)
    last_progress = 0
    with np.errstate(all="ignore"):  # a step that is too long overflows, which is an answer here
        for iteration in range(most + 1):
            solution.theta = (embedding @ point)[None]
            at = objective.evaluate(solution.theta)
            solution.value = at.value
            solution.residual = objective.residual(solution.theta, at.gradient)
            solution.iterations[0] = iteration
            solution.history.append(float(at.value[0]))
            if solution.residual[0] <= TOLERANCE:
                solution.status[0] = Status.CONVERGED
                break
            reached = np.append(at.value, solution.residual)
            if (reached < lowest).any():
                lowest = np.fmin(lowest, reached)
                last_progress = iteration
            if not np.isfinite(reached).all() or iteration - last_progress > PATIENCE:
                solution.status[0] = Status.DIVERGED
                break
            point = soft_threshold(point - step * (at.gradient[0] @ embedding), threshold)
    return solution


def safe_step(objective: Objective, embedding: Array) -> float:
    """One over a bound on the curvature: with it, no iteration raises the objective. Without a bound, a guess."""
    if not objective.has_safe_step:
        return _tried_step(objective, embedding)
    gram = objective.matrix.plain_grams(objective.weights * objective.geometry.curvature, slice(None))[0]
    bound = np.kron(np.eye(objective.vectors), gram)
    if objective.penalty:
        bound += np.diag(objective.penalty.l2[0])
    return float(1 / np.linalg.eigvalsh(embedding.T @ bound @ embedding)[-1])


def _tried_step(objective: Objective, embedding: Array) -> float:
    """One over the curvature at the optimum, halved until the first iterations all descend."""
    optimum = newton(objective, objective.start()).theta
    hessian = objective.evaluate(optimum, value=False, hessian=True).hessian[0]
    step = float(1 / np.linalg.eigvalsh(embedding.T @ hessian @ embedding)[-1])
    for _ in range(60):
        history = np.array(plain_descent(objective, embedding, step, TRIAL_ITERATIONS).history)
        if (history[1:] <= history[:-1] + 1e-10 * np.abs(history[:-1])).all():
            break
        step /= 2
    return step
