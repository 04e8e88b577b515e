"""Drawing one variable's missing values, from a model whose parameters are themselves drawn.

Predictors are (columns, rows). A weak prior keeps every fit finite and unique, so that separation, collinearity and
sparse categories need no special case.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import special
from scipy.linalg import solve_triangular

from statreport.core.arrays import Array
from statreport.core.losses import Logistic, Softmax
from statreport.core.matrix import Matrix
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.penalties import Penalty
from statreport.core.row_objective import RowObjective

DONORS = 5
CANDIDATES = 48
POOLED_GROUPS = 4
PRIOR_SD = 2.5
"""The prior SD of a log odds ratio, for an indicator or for two standard deviations of a number."""


def standardised(predictors: Array) -> Array:
    """An intercept, then the columns that vary: centred, with an indicator's range or two SDs as the unit."""
    low, high = predictors.min(axis=1), predictors.max(axis=1)
    kept = high - low > 1e-12 * np.maximum(np.abs(low), np.abs(high))
    columns = predictors[kept]
    two_valued = ((columns == low[kept, None]) | (columns == high[kept, None])).all(axis=1)
    columns = columns - columns.mean(axis=1, keepdims=True)
    columns /= np.where(two_valued, (high - low)[kept], 2 * columns.std(axis=1))[:, None]
    return np.vstack([np.ones(predictors.shape[1]), columns])


def _normal_draw(random: np.random.Generator, precision: Array) -> Array:
    """A draw from N(0, precision⁻¹)."""
    return solve_triangular(np.linalg.cholesky(precision).T, random.standard_normal(len(precision)))


def linear_draw(random: np.random.Generator, columns: Array, target: Array) -> tuple[Array, Array, float]:
    """b, b* and σ* of a Bayesian linear regression of `target` y on the p `columns` X, with n rows.

    b = A⁻¹X'y, where A is X'X plus a ridge on the slopes; σ*² = |y - Xb|² / χ²(max(n - p, 2)); b* ~ N(b, σ*² A⁻¹).
    """
    width, rows = columns.shape
    gram = Matrix(columns).plain_grams(np.ones((1, rows)), slice(None))[0]
    # With few rows for each predictor, a fit without real shrinkage would pass through all of them.
    gram[1:, 1:] += np.eye(width - 1) * (1e-6 * rows if rows > 3 * width else 0.25)
    fitted = np.linalg.solve(gram, columns @ target)
    squares = float(((target - fitted @ columns) ** 2).sum())
    deviation = np.sqrt(squares / random.chisquare(max(rows - width, 2)))
    return fitted, fitted + deviation * _normal_draw(random, gram), float(deviation)


def posterior_draw(random: np.random.Generator, likelihood: Objective, precisions: Array) -> Array:
    """θ* ~ N(θ, H⁻¹), with θ the posterior mode and H the Hessian of minus the log posterior there.

    The coefficients of column j have the prior N(0, 1 / precisions[j]).
    """
    l2 = likelihood.padded(np.tile(precisions, likelihood.vectors))[None]
    objective = replace(likelihood, penalty=Penalty(np.zeros_like(l2), l2))
    solution = newton(objective, objective.start(), tolerance=1e-2)
    known = solution.hessian
    hessian = (objective.evaluate(solution.theta, value=False, hessian=True).hessian if known is None else known)[0]
    if not objective.geometry.convex:
        curvatures, directions = np.linalg.eigh(hessian)
        if curvatures[0] < precisions.min():  # a ridge, along which the prior alone bounds the draw
            hessian = directions * np.maximum(np.abs(curvatures), precisions.max()) @ directions.T
    for _ in range(20):  # thresholds that cross, say, are no draw at all
        drawn = solution.theta + _normal_draw(random, hessian)
        with np.errstate(all="ignore"):
            if not objective.extras or np.isfinite(objective.evaluate(drawn).value[0]):
                return drawn
    return solution.theta


def class_log_chances(random: np.random.Generator, columns: Array, codes: Array, missing: Array) -> Array:
    """log P(class k) / P(class 0) = x'b*ₖ, (classes, missing rows), from a multinomial logit of the observed rows."""
    count = int(codes.max()) + 1
    likelihood = RowObjective(
        row_loss=Logistic() if count == 2 else Softmax(),
        matrix=Matrix(columns[:, ~missing]),
        target=(codes[~missing] == np.arange(1, count)[:, None])[None].astype(float),
        weights=np.ones((1, int((~missing).sum()))),
    )
    precisions = np.full(len(columns), PRIOR_SD**-2)
    precisions[0] = 0.01
    drawn = posterior_draw(random, likelihood, precisions)
    return np.vstack([np.zeros(int(missing.sum())), likelihood.coefficients(drawn)[0] @ columns[:, missing]])


def pick(random: np.random.Generator, log_chances: Array) -> Array:
    """For each column, a row drawn with chances proportional to exp(log_chances), by the Gumbel-max method."""
    waits = 1 - random.random(log_chances.shape)  # `random.gumbel` takes its logarithms one at a time
    np.negative(np.log(waits, out=waits), out=waits)
    return np.argmax(np.subtract(log_chances, np.log(waits, out=waits), out=waits), axis=0)


def matched_donors(
    random: np.random.Generator, columns: Array, target: Array, missing: Array, groups: Sequence[Array] = ()
) -> Array:
    """Predictive mean matching: missing row i draws one of the `DONORS` observed rows j with xⱼ'b nearest to xᵢ'b*.

    Missing rows often lie beyond all donors, which would flatten the slope. So the row that is returned is the observed
    one whose value is nearest to yⱼ + xᵢ'b* - xⱼ'b. For b and b*, see `linear_draw`.
    """
    observed = np.flatnonzero(~missing)
    fitted, drawn, _ = linear_draw(random, columns[:, observed], target[observed] - target[observed].mean())
    means = fitted @ columns[:, observed]
    order = np.argsort(means, kind="stable")
    means = means[order]
    wanted = drawn @ columns[:, missing]
    group_size = max((int(np.bincount(codes[observed])[codes[observed]].mean()) for codes in groups), default=0)
    if group_size > DONORS:
        places = _across_groups(random, means, wanted, group_size)
    else:
        places = _among_the_nearest(random, means, wanted)
    places = _among_ties(random, means, places)
    return _nearest(target, observed, target[observed[order[places]]] + wanted - means[places])


def _among_the_nearest(random: np.random.Generator, means: Array, wanted: Array) -> Array:
    width = min(2 * DONORS, len(means))
    windows = np.clip(np.searchsorted(means, wanted) - DONORS, 0, len(means) - width)[:, None] + np.arange(width)
    nearest = np.argsort(np.abs(means[windows] - wanted[:, None]), axis=1, kind="stable")
    rows = np.arange(len(wanted))
    return windows[rows, nearest[rows, random.integers(min(DONORS, width), size=len(wanted))]]


def _across_groups(random: np.random.Generator, means: Array, wanted: Array, group_size: int) -> Array:
    """For each wanted prediction, a place in the sorted `means`, among as many neighbours as several groups hold.

    The mean of a row's fellows falls as its own value rises, so predictions sort a group by its values, and the
    nearest few donors would often be its extremes.
    """
    width = min(POOLED_GROUPS * group_size, len(means))
    firsts = np.clip(np.searchsorted(means, wanted) - width // 2, 0, len(means) - width)
    return np.asarray(firsts + random.integers(width, size=len(wanted)))


def _nearest(values: Array, rows: Array, wanted: Array) -> Array:
    """For each wanted value, one of the rows whose value is nearest."""
    rows = rows[np.argsort(values[rows], kind="stable")]
    ordered = values[rows]
    return rows[np.searchsorted((ordered[1:] + ordered[:-1]) / 2, wanted)]


def _among_ties(random: np.random.Generator, means: Array, places: Array) -> Array:
    """Where predictors are categories, whole cells tie. All their rows then donate, by a Bayesian bootstrap."""
    slack = 1e-10 * np.ptp(means)
    first = np.searchsorted(means, means[places] - slack, side="left")
    last = np.searchsorted(means, means[places] + slack, side="right")
    reached = np.append(0, np.cumsum(random.exponential(size=len(means))))
    points = reached[first] + random.random(len(places)) * (reached[last] - reached[first])
    return np.clip(np.searchsorted(reached, points, side="right") - 1, first, last - 1)


class Candidates:
    """A number's sorted values, cut into bins that span them. They are the same in every round of a chain."""

    def __init__(self, numbers: Array, missing: Array) -> None:
        observed = np.flatnonzero(~missing)
        self.missing = np.flatnonzero(missing)
        self.observed = observed[np.argsort(numbers[observed], kind="stable")]
        count = len(observed)
        _, firsts, sizes = np.unique(numbers[self.observed], return_index=True, return_counts=True)
        self.scores = np.repeat(special.ndtri((firsts + sizes / 2) / count), sizes)
        if len(firsts) > CANDIDATES:
            wanted = special.ndtr(np.linspace(-3, 3, CANDIDATES)) * count
            firsts = np.unique(firsts[np.searchsorted(firsts, np.append(0, wanted), side="right") - 1])
        self.edges = np.append(firsts, count)

    def donors(self, random: np.random.Generator, columns: Array) -> tuple[Array, Array]:
        """A random observed row from each bin, and its log chance, for each missing row: (bins, missing rows).

        The normal scores Φ⁻¹((midrank - ½) / n) get a `linear_draw`, so that a skewed or bounded number keeps its
        shape. A bin between the cumulative shares l and u has the chance
        Φ((Φ⁻¹(u) - x'b*) / σ*) - Φ((Φ⁻¹(l) - x'b*) / σ*).
        """
        edges = self.edges
        _, drawn, deviation = linear_draw(random, columns.take(self.observed, axis=1), self.scores)
        means, alike = np.unique(drawn @ columns.take(self.missing, axis=1), return_inverse=True)
        distances = special.ndtri(edges / edges[-1])[:, None] - means
        chances = np.diff(special.ndtr(distances / max(deviation, 1e-6)), axis=0)
        places = edges[:-1, None] + (random.random((len(chances), len(alike))) * np.diff(edges)[:, None]).astype(int)
        return self.observed.take(places), np.log(np.maximum(chances, 1e-300)).take(alike, axis=1)
