"""Several columns from one number: restricted cubic splines and orthogonal polynomials."""

import numpy as np

from statreport.core.arrays import Array, quantiles

OUTER_KNOT = {3: 0.10, 4: 0.05, 5: 0.05, 6: 0.05}
"""Harrell's rule: the outer knots lie at this quantile and its mirror (0.025 from seven knots up)."""


def knot_shares(count: int, to_the_edges: bool) -> Array:
    outer = 0.0 if to_the_edges else OUTER_KNOT.get(count, 0.025)
    return np.linspace(outer, 1 - outer, count)


def quantile_knots(values: Array, weights: Array, count: int, to_the_edges: bool = False) -> list[float]:
    """Knots at evenly spaced weighted quantiles; fewer than `count` where a common value makes some coincide."""
    return [float(knot) for knot in np.unique(quantiles(values, weights, knot_shares(count, to_the_edges)))]


def default_knots(values: Array, weights: Array, count: int, to_the_edges: bool = False) -> list[float]:
    """Where knots would coincide, the commonest values are set aside one by one, and the others give the knots."""
    knots = quantile_knots(values, weights, count, to_the_edges)
    if len(knots) == count:
        return knots
    distinct, which = np.unique(values, return_inverse=True)
    kept = np.ones(len(values), bool)
    for commonest in np.argsort(-np.bincount(which, weights), kind="stable")[: max(min(len(distinct) - count, 5), 0)]:
        kept &= which != commonest
        shares = weights[kept] * max(1.0, kept.sum() / weights[kept].sum())
        others = quantile_knots(values[kept], shares, count, to_the_edges)
        if to_the_edges:
            others = [float(distinct[0]), *others[1:-1], float(distinct[-1])]
        if len(others) == count:
            return others
    return knots


def spline(values: Array, knots: list[float]) -> Array:
    """The restricted cubic spline with knots t[1..k], which is linear beyond the outer ones: x, and for j ≤ k - 2

    (c[j] - c[k-1] (t[k] - t[j]) / d + c[k] (t[k-1] - t[j]) / d) / (t[k] - t[1])²,

    where c[j] = max(x - t[j], 0)³ and d = t[k] - t[k-1]. The divisor puts each column in the units of x.
    """
    first, *_, before, last = knots

    def cube(knot: float) -> Array:
        return np.maximum((values - knot) / (last - first), 0) ** 3 * (last - first)

    tails = cube(before) / (last - before), cube(last) / (last - before)
    curves = [cube(knot) - tails[0] * (last - knot) + tails[1] * (before - knot) for knot in knots[:-2]]
    return np.array([values, *curves])


def polynomial_recurrence(values: Array, weights: Array, degree: int) -> list[float]:
    """The constants b[0], a[1], b[1], ... of the polynomials that are orthonormal on the data, as in R's poly().

    p[0] = 1 / b[0] and p[j] = ((x - a[j]) p[j-1] - b[j-1] p[j-2]) / b[j], where a[j] = Σ w x p[j-1]², and b[j] makes
    Σ w p[j]² = 1.
    """
    constants = [float(np.sqrt(weights.sum()))]
    previous = np.zeros_like(values)
    current = np.full_like(values, 1 / constants[0])
    for _ in range(degree):
        centre = float(values * current**2 @ weights)
        following = (values - centre) * current - constants[-1] * previous
        constants += [centre, float(np.sqrt(following**2 @ weights))]
        previous = current
        current = following / constants[-1]
    return constants


def polynomial(values: Array, constants: list[float]) -> Array:
    columns = [np.zeros_like(values), np.full_like(values, 1 / constants[0])]
    for size_before, centre, size in zip(constants[::2], constants[1::2], constants[2::2], strict=False):
        columns.append(((values - centre) * columns[-1] - size_before * columns[-2]) / size)
    return np.array(columns[2:])
