"""Gradient descent and proximal gradient, with momentum. Neither uses the Hessian of the loss."""

from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.linalg import apply, diagonal, dot, invert
from statreport.core.objective import Evaluation, Objective
from statreport.core.penalties import take
from statreport.core.solution import Solution, Status

TOLERANCE = 1e-10
REGROWTH = 1.1
"""A step that had to be shortened grows by this at each iteration, since the curvature may have fallen."""
MOST_HALVINGS = 200


def descend(
    objective: Objective, start: Array, pinned: Array | None = None, patient: bool = False, most: int | None = None
) -> Solution:
    """Nesterov's iteration: θ' = prox(z - t M g(z)), z' = θ' + k / (k + 3) (θ' - θ), with M from `_step_metric`.

    The length t is 1 where M comes from a Lipschitz bound, and is otherwise found by backtracking. The count k restarts
    from 0, which drops the momentum, whenever that points uphill.
    """
    solution = Solution.starting(objective.clear_of_saddles(start))
    theta = solution.theta
    ahead = theta.copy()
    age = np.zeros(len(start))
    metric = _step_metric(objective)
    lengths = np.ones(len(start))
    active = np.arange(len(start))
    batch = objective
    tolerance = TOLERANCE * objective.unit * max(1.0, np.sqrt(objective.totals.max()) / 100)
    most = most or 200_000
    for _ in range(min(most, 2_000) if objective.plain and not patient else most):
        at = _evaluate(batch, ahead[active])
        if not objective.has_safe_step and len(lost := active[~np.isfinite(at.value)]):
            # The momentum has left the region where the likelihood exists.
            ahead[lost] = theta[lost]
            age[lost] = 0
            at = _evaluate(batch, ahead[active])
        held = None if pinned is None else take(pinned, active)
        gradient = at.gradient if held is None else at.gradient - apply(held, at.gradient)
        move = _Move(batch=batch, origin=ahead[active], gradient=gradient, metric=take(metric, active), pinned=held)
        if not objective.has_safe_step:
            lengths[active] = _backtrack(move, at, REGROWTH * lengths[active])
        landed, pull = move.of_length(lengths[active])
        if active[0] == 0:
            solution.history.append(float(at.value[0]))
        done = np.sqrt(np.abs(dot(pull, ahead[active] - landed))) <= tolerance
        solution.value[active] = at.value
        solution.residual[active] = batch.residual(ahead[active], gradient)
        solution.iterations[active] += 1
        progress = landed - theta[active]
        age[active] = np.where(dot(pull, progress) > 0, 0, age[active] + 1)
        theta[active] = landed
        ahead[active] = landed + (age[active] / (age[active] + 3))[:, None] * progress
        if done.any():
            solution.status[active[done]] = Status.CONVERGED
            active = active[~done]
            if not len(active):
                break
            batch = objective.take(active)
    return solution


def _evaluate(batch: Objective, theta: Array) -> Evaluation:
    with np.errstate(all="ignore"):  # a point where the objective overflows or is undefined is not kept
        return batch.evaluate(theta)


@dataclass(frozen=True, kw_only=True)
class _Move:
    """One iteration, before its length is chosen."""

    batch: Objective
    origin: Array
    gradient: Array
    metric: Array
    pinned: Array | None

    def of_length(self, lengths: Array) -> tuple[Array, Array]:
        """Where each member lands, and the gradient that would take it there without an L1 penalty."""
        if self.batch.penalty and self.batch.penalty.sparse:
            step = self.metric * lengths[:, None]
            landed = self.batch.penalty.prox(self.origin - step * self.gradient, step)
            return landed, (self.origin - landed) / step
        landed = self.origin - _precondition(self.metric, self.gradient) * lengths[:, None]
        if self.pinned is not None:
            landed += apply(self.pinned, self.origin - landed)
        return landed, self.gradient


def _backtrack(move: _Move, at: Evaluation, lengths: Array) -> Array:
    """Halve each length until the objective bends no more along the step than that length assumes.

    The bend is read from gradients, because near the optimum the changes in value are lost in rounding.
    """
    rounding = 1e-10 * (np.abs(at.value) + move.batch.totals * move.batch.unit**2)
    for _ in range(MOST_HALVINGS):
        landed, pull = move.of_length(lengths)
        there = _evaluate(move.batch, landed)
        change = landed - move.origin
        gentle = dot(there.gradient - at.gradient, change) <= np.abs(dot(pull, change))
        accepted = gentle & (there.value <= at.value + rounding)
        if accepted.all():
            break
        lengths = np.where(accepted, lengths, lengths / 2)
    return lengths


def _step_metric(objective: Objective) -> Array:
    """The inverse of a bounding or typical curvature: matrices that whiten, or for wide and L1 problems, a diagonal."""
    columns = objective.matrix.columns
    penalty = objective.penalty
    ridge = penalty.l2 if penalty else np.zeros((1, objective.size))
    weights = objective.weights * objective.geometry.curvature
    is_extra = np.arange(objective.size) >= objective.size - objective.extras
    alone = ridge + np.where(is_extra, weights.sum(axis=1, keepdims=True), 0)
    if (penalty and penalty.sparse) or len(columns) > columns.shape[1]:
        sizes = np.maximum(weights @ (columns**2).T, 1e-300)
        spread = [
            np.linalg.norm(columns * np.sqrt(weighting) / np.sqrt(size)[:, None], 2) ** 2
            for weighting, size in zip(weights, sizes, strict=True)
        ]
        return 1 / (objective.padded(np.tile(sizes * np.array(spread)[:, None], objective.vectors)) + alone)
    grams = objective.matrix.plain_grams(weights, slice(None))
    blocks = np.kron(np.eye(objective.vectors)[None], grams)
    padding = ((0, 0), (0, objective.extras), (0, objective.extras))
    bound = np.pad(blocks, padding) + alone[:, :, None] * np.eye(objective.size)
    diagonal(bound)[:] += 1e-12 * objective.totals[:, None]
    return invert(bound)


def _precondition(metric: Array, gradient: Array) -> Array:
    return metric * gradient if metric.ndim == 2 else apply(metric, gradient)
