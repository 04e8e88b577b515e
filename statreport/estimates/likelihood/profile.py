"""Profile-likelihood limits and likelihood-ratio statistics for linear functions of the coefficients.

There are three routes to the same numbers, from the quickest to the safest: a third-order expansion where a bound
shows the remainder to be negligible, steps that reuse the fit's Hessian, and constrained Newton fits.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.firth import FirthObjective, firth_starts
from statreport.core.linalg import dot, split_space
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.row_objective import RowObjective
from statreport.core.separation import Limit
from statreport.core.solution import Status

NEGLIGIBLE = 1e-4
"""A fourth cumulant below this moves a 95% limit by less than 1e-4 standard errors."""


class Peak(NamedTuple):
    """An objective without shrinkage, at its minimum `theta`, where it has this `value` and this Hessian."""

    objective: Objective
    theta: Array
    value: float
    information: Array
    inverse: Array
    limit: Limit | None
    several_optima: bool
    """Firth's objective may have, where rows have high leverage."""
    cumulants: Callable[[Array], tuple[Array, Array]] | None = None
    """What stands in for `_cumulants`, where the objective's rows are elsewhere."""


def profile(peak: Peak, functionals: Array, critical: float) -> tuple[Array, Array, Array]:
    """Lower and upper limits, and the likelihood-ratio statistics against zero. `critical` is the normal quantile.

    With D(c) twice the rise of the objective's minimum when a functional is held at c, the limits solve
    D(c) = critical², and the statistic is D(0).
    """
    estimate = functionals @ peak.theta[0]
    paths = functionals @ peak.inverse
    error = np.sqrt(dot(paths, functionals))
    skew, remainder = _cumulants(peak, paths / error[:, None])
    shift = skew * critical**2 / 6
    ratio = estimate / error
    results = np.array(
        [
            estimate - (critical + shift) * error,
            estimate + (critical - shift) * error,
            ratio**2 * np.clip(1 - skew * ratio / 3, 0.5, 2),
        ]
    )
    if len(rest := np.flatnonzero(~(remainder < NEGLIGIBLE))):
        chosen = np.tile(functionals[rest], (3, 1))
        sides = np.repeat([-1.0, 1.0, 0.0], len(rest))
        answers = _reusing_hessian(peak, chosen, sides, critical)
        if len(limits := np.flatnonzero(np.isnan(answers) & (sides != 0))):
            answers[limits] = sides[limits] * _outermost(peak, chosen[limits] * sides[limits, None], critical)
        if len(tests := np.flatnonzero(np.isnan(answers) & (sides == 0))):
            answers[tests] = likelihood_ratios(peak, [chosen[index : index + 1] for index in tests])
        results[:, rest] = answers.reshape(3, -1)
    return results[0], results[1], results[2]


def _cumulants(peak: Peak, directions: Array) -> tuple[Array, Array]:
    """Along each direction, a logit's third derivative and a bound on the fourth-order terms."""
    if peak.cumulants:
        return peak.cumulants(directions)
    logistic = isinstance(peak.objective, RowObjective) and peak.objective.logistic and peak.objective.offset is None
    if not peak.objective.plain or not logistic or peak.objective.weights[0].sum() < 4 / NEGLIGIBLE:
        return np.zeros(len(directions)), np.full(len(directions), np.inf)
    # Both are small corrections, so single precision serves.
    return cumulant_sums(peak.objective.matrix.columns, peak.objective.weights[0], peak.theta, directions, np.float32)


def cumulant_sums(columns: Array, weights: Array, theta: Array, directions: Array, kind: type) -> tuple[Array, Array]:
    """Σ w p q (q - p) d³ and Σ w p q d⁴, for the chances p = 1 - q and each direction's moves d of the log odds."""
    skew = np.zeros(len(directions))
    remainder = np.zeros(len(directions))
    vectors: Array = np.vstack([theta, directions]).astype(kind)
    for rows in spans(columns.shape[1], max(256, 80_000 // len(directions))):
        products = vectors @ columns[:, rows].astype(kind)
        moves = products[1:]
        tilt = np.tanh(products[0] / -2)
        curvature = weights[rows].astype(kind) / (2 + 2 * np.cosh(np.minimum(np.abs(products[0]), 80)))
        squares = moves * moves
        moves *= squares
        skew += moves @ (curvature * tilt)
        squares *= squares
        remainder += squares @ curvature
    return skew, remainder


def _reusing_hessian(peak: Peak, functionals: Array, sides: Array, critical: float) -> Array:
    """For a side of -1 or 1 the limit, and for 0 the statistic; NaN where the steps do not settle.

    Each step solves the problem on the quadratic model that has the present gradient and the fit's Hessian.
    """
    answers = np.full(len(sides), np.nan)
    if not peak.objective.plain:
        return answers
    paths = functionals @ peak.inverse
    variance = dot(paths, functionals)
    theta = np.repeat(peak.theta, len(sides), axis=0)
    active = np.arange(len(sides))
    excess = np.zeros(len(sides))
    gradient = np.zeros_like(theta)
    previous = np.full(len(sides), np.inf)
    for _ in range(25):
        descent = gradient @ peak.inverse
        floor = excess - dot(descent, gradient)
        to_zero = dot(functionals[active], descent - theta[active]) / variance[active]
        to_limit = sides[active] * np.sqrt(np.maximum(critical**2 - floor, 0) / variance[active])
        pull = np.where(sides[active] == 0, to_zero, to_limit)
        step = pull[:, None] * paths[active] - descent
        theta[active] += step
        length = np.sqrt(np.abs(dot(step @ peak.information, step)))
        # Where the likelihood is flat at the fit, a step can be short by its Hessian and still lead far away.
        done = (length < np.where(sides[active] == 0, 1e-4, 1e-6)) & (np.abs(step).max(axis=1) < 1e-2)
        answer = np.where(
            sides[active] == 0, floor + pull**2 * variance[active], dot(functionals[active], theta[active])
        )
        answers[active[done]] = answer[done]
        going = ~done & (length < 0.7 * previous)
        active = active[going]
        previous = length[going]
        if not len(active):
            break
        at = peak.objective.evaluate(theta[active])
        excess = 2 * (at.value - peak.value)
        gradient = at.gradient
    return answers


def _outermost(peak: Peak, functionals: Array, critical: float) -> Array:
    """Upper limits. Firth's objective may have further optima within the confidence region, which then spans them."""
    optima = peak.theta
    if isinstance(peak.objective, FirthObjective) and peak.several_optima and not peak.limit:
        others = newton(peak.objective, np.vstack(firth_starts(peak.objective)))
        inside = (others.status == Status.CONVERGED) & (2 * (others.value - peak.value) < critical**2)
        optima = np.vstack([optima, others.theta[inside]])
    starts = optima[(functionals @ optima.T).argmax(axis=1)]
    parts = spans(len(starts), (1 << 22) // peak.objective.size**2)
    return np.concatenate([_search(peak, functionals[part], starts[part], critical) for part in parts])


def _search(peak: Peak, functionals: Array, theta: Array, critical: float) -> Array:
    """Newton's method on the root of the profile deviance, kept inside a bracket."""
    paths = functionals @ peak.inverse
    error = np.sqrt(dot(paths, functionals))
    paths /= error[:, None] ** 2
    free = functionals if peak.limit is None else functionals - functionals @ peak.limit.projector
    pinned = free[:, :, None] * free[:, None] / dot(free, free)[:, None, None] + (
        peak.limit.projector if peak.limit else 0
    )
    origin = dot(functionals, theta)
    low = origin.copy()
    high = np.full(len(theta), np.inf)
    guess = origin + critical * error / 2
    limits = np.full(len(theta), np.nan)
    active = np.arange(len(theta))
    for _ in range(80):
        start = theta[active] + (guess[active] - dot(functionals[active], theta[active]))[:, None] * paths[active]
        solution = newton(peak.objective, start, pinned[active], patient=True, tolerance=1e-6)
        theta[active] = solution.theta
        here = guess[active]
        root = np.sqrt(np.maximum(2 * (solution.value - peak.value), 1e-12))
        slope = dot(peak.objective.evaluate(solution.theta, value=False).gradient, paths[active]) / root
        low[active] = np.where(root < critical, here, low[active])
        high[active] = np.where(root < critical, high[active], here)
        proposal = here + (critical - root) / np.where(slope > 0, slope, np.nan)
        furthest = np.minimum(high[active], origin[active] + 3 * (here - origin[active]))
        fallback = np.where(np.isinf(high[active]), furthest, (low[active] + high[active]) / 2)
        guess[active] = np.where((proposal >= low[active]) & (proposal <= furthest), proposal, fallback)
        done = np.abs(guess[active] - here) < 1e-5 * np.minimum(error[active], np.abs(here - origin[active]))
        limits[active[done]] = np.where(solution.status == Status.CONVERGED, guess[active], np.nan)[done]
        if not len(active := active[~done]):
            break
    return limits


RIDGE_STEPS = 120
"""A fit that is not convex, and needs more, creeps along a ridge without end."""


def likelihood_ratios(peak: Peak, hypotheses: list[Array]) -> Array:
    """For each set of functionals, twice the rise of the objective when all of them are held at zero."""
    statistics = np.zeros(len(hypotheses))
    size = peak.objective.size
    plain = peak.objective.start()
    for part in spans(len(hypotheses), (1 << 22) // size**2):
        bases = [split_space(rows / np.linalg.norm(rows, axis=1, keepdims=True))[0] for rows in hypotheses[part]]
        pinned = np.array([rows.T @ rows for rows in bases])
        safe = plain - plain[0] @ pinned
        start = safe.copy()
        if peak.limit is None:
            for place, rows in enumerate(bases):
                paths = rows @ peak.inverse
                start[place] = peak.theta[0] - np.linalg.solve(paths @ rows.T, rows @ peak.theta[0]) @ paths
                start[place] -= start[place] @ pinned[place]  # an ill-conditioned inverse misses the hypothesis
            worse = ~(peak.objective.evaluate(start).value <= peak.objective.evaluate(plain).value)
            start[worse] = safe[worse]
        most = None if peak.objective.geometry.convex else RIDGE_STEPS
        solution = newton(peak.objective, start, pinned, patient=True, tolerance=1e-4, most=most)
        rise = np.maximum(2 * (solution.value - peak.value), 0)
        statistics[part] = np.where(solution.status == Status.CONVERGED, rise, np.nan)
    return statistics
