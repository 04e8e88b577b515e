"""Calibration slopes of a batch: the b that maximises the likelihood of the linear predictor a + b (eta - offset).

`eta` is as `Objective.predictor` gives it, and `weights` are (members, rows). Resamples say which members are
`useful`, that is better than a constant: those start from b = 1, and all may stop sooner. No convergence gives NaN.
"""

from collections.abc import Callable

import numpy as np

from statreport.core.arrays import Array
from statreport.core.cumulative_logit import Recalibration, cumulative_log_odds
from statreport.core.efron import Efron
from statreport.core.follow_up import FollowUp
from statreport.core.linalg import apply, diagonal, dot, invert
from statreport.core.losses import RowLoss, with_baseline
from statreport.core.matrix import Matrix
from statreport.core.newton import newton
from statreport.core.partial_likelihood import slope_derivatives
from statreport.core.poisson_loss import expected_counts
from statreport.core.solution import Status
from statreport.scoring.formulas import null_class_loss, weighted_sums


def class_slopes(loss: RowLoss, target: Array, eta: Array, weights: Array, useful: Array | None) -> Array:
    """With an intercept for each equation, and one slope for all."""
    last_step = 1e-4 if useful is None else 1e-2
    members, vectors, _ = eta.shape

    def derivatives(values: Array, eta: Array, weights: Array) -> tuple[Array, Array]:
        moved = values[:, -1:, None] * eta + values[:, :-1, None]
        hessian = np.empty((len(eta), vectors + 1, vectors + 1))
        if vectors == 1:
            errors, curvature = loss.derivatives(moved, target[None], weights, True)
            pushed = curvature * eta
            hessian[:, 0, 0] = curvature.sum(axis=(1, 2))
        else:
            mean = loss.mean(moved)
            weighted = mean * weights[:, None]
            errors = (mean - target) * weights[:, None]
            pushed = weighted * (eta - (mean * eta).sum(axis=1, keepdims=True))
            hessian[:, :-1, :-1] = -weighted @ mean.transpose(0, 2, 1)
            diagonal(hessian)[:, :-1] += weighted.sum(axis=2)
        hessian[:, -1, :-1] = hessian[:, :-1, -1] = pushed.sum(axis=2)
        hessian[:, -1, -1] = np.einsum("bkn,bkn->b", pushed, eta)
        return np.column_stack([errors.sum(axis=2), np.einsum("bkn,bkn->b", errors, eta)]), hessian

    totals = weights @ with_baseline(target).T
    null = np.column_stack([np.log(totals[:, 1:] / totals[:, :1]), np.zeros(members)])
    if useful is None:
        useful = weighted_sums(loss.value(eta, target[None]), weights) < null_class_loss(totals)
    start = np.where(useful[:, None], np.eye(vectors + 1)[-1], null)
    return _damped_newton(derivatives, start, eta, weights, weights.sum(axis=1), last_step)


def survival_slopes(follow_up: FollowUp, offset: Array, eta: Array, weights: Array, useful: Array | None) -> Array:
    """By Efron's partial likelihood, in which the baseline hazard takes the place of a."""

    def derivatives(values: Array, scores: Array, weights: Array) -> tuple[Array, Array]:
        gradient, curvature = slope_derivatives(Efron(follow_up, values * scores + offset, weights), scores)
        return gradient[:, None], curvature[:, None, None]

    start = np.zeros(len(eta)) if useful is None else useful.astype(float)
    last_step = 1e-4 if useful is None else 3e-2
    events = weights @ follow_up.events
    return _damped_newton(derivatives, start[:, None], eta[:, 0] - offset, weights, events, last_step)


def ordered_slopes(ranks: Array, cut: int, eta: Array, weights: Array, useful: Array | None) -> Array:
    """Of the log odds of being above the `cut`, with every threshold refitted."""
    score = cumulative_log_odds(eta)[:, cut]
    shape = Matrix(np.ones((2, len(ranks))))
    objective = Recalibration(matrix=shape, weights=weights, ranks=ranks, classes=eta.shape[1] + 1, score=score)
    start = objective.start()
    if useful is not None:
        start[useful] = np.column_stack([eta[:, 0, 0] - score[:, 0], np.ones(len(eta)), eta[:, 1:, 0]])[useful]
    solution = newton(objective, start, tolerance=1e-6 if useful is None else 0.1)
    return np.where(solution.status == Status.CONVERGED, solution.theta[:, 1], np.nan)


def count_slopes(counts: Array, offset: Array, eta: Array, weights: Array, useful: Array | None) -> Array:
    """With any dispersion held. No step moves a row's log mean by more than 2."""
    last_step = 1e-6 if useful is None else 1e-2
    alpha = (eta[:, 1:] ** 2).sum(axis=1)
    scores = eta[:, 0] - offset
    scores -= (dot(scores, weights) / weights.sum(axis=1))[:, None]
    slopes = np.ones(len(eta)) if useful is None else useful.astype(float)
    relative = expected_counts(slopes[:, None] * scores + offset)
    levels = np.log(weights @ counts / dot(relative, weights))
    reach = np.abs(scores * (weights > 0)).max(axis=1)
    converged = np.full(len(eta), np.nan)
    active = np.flatnonzero(np.isfinite(levels) & (reach > 1e-9))
    for _ in range(50):
        if not len(active):
            break
        moved = levels[active, None] + slopes[active, None] * scores[active] + offset
        level_step, step = _count_step(counts, moved, scores[active], alpha[active], weights[active])
        caution = np.maximum((np.abs(level_step) + np.abs(step) * reach[active]) / 2, 1)
        levels[active] += level_step / caution
        slopes[active] += step / caution
        done = (np.abs(step) < last_step * np.maximum(np.abs(slopes[active]), 1)) & (caution == 1)
        converged[active[done]] = slopes[active[done]]
        active = active[~done & np.isfinite(step)]
    return converged


def _count_step(counts: Array, eta: Array, scores: Array, alpha: Array, weights: Array) -> tuple[Array, Array]:
    """Newton's steps of the intercept and of the slope on the scores, where a count's variance is μ + alpha μ²."""
    mean = expected_counts(eta)
    spread = 1 + alpha * mean
    residuals = weights * (counts - mean) / spread
    curvatures = weights * mean * (1 + alpha * counts) / spread**2
    total = curvatures.sum(axis=1)
    centre = dot(curvatures, scores) / total
    centred = scores - centre[:, None]
    step = dot(residuals, centred) / dot(curvatures, centred**2)
    return residuals.sum(axis=1) / total - centre * step, step


def _damped_newton(
    derivatives: Callable[[Array, Array, Array], tuple[Array, Array]],
    values: Array,
    eta: Array,
    weights: Array,
    total: Array,
    last_step: float,
) -> Array:
    """Minimises each member's loss from `values`, and gives the last parameter, which is the slope.

    `derivatives` gives the gradient g and the Hessian H. A step H⁻¹g is shortened until g'H⁻¹g is at most `total`.
    """
    slopes = np.full(len(eta), np.nan)
    active = np.arange(len(eta))
    for _ in range(30):
        gradient, hessian = derivatives(values, eta, weights)
        inverse = invert(hessian)
        step = apply(inverse, gradient)
        size = dot(step, gradient) / total[active]
        values = values - step / np.sqrt(np.maximum(size, 1))[:, None]
        regular = diagonal(inverse)[:, -1] * total[active] < 1e12
        short = np.abs(step[:, -1]) < last_step * np.maximum(np.abs(values[:, -1]), 1)
        done = regular & short & (np.abs(size) < last_step**2)
        slopes[active[done]] = values[done, -1]
        going = regular & ~done & np.isfinite(size)
        if not going.any():
            break
        if not going.all():
            active, values, eta, weights = (part[going] for part in (active, values, eta, weights))
    return slopes
