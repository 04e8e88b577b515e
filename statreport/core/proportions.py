"""Score intervals for independent proportions, which hold with few events or none. Sizes need not be whole."""

import numpy as np

from statreport.core.arrays import Array

WIDEST = 100.0
"""A ratio's limit is sought between exp(-WIDEST) and exp(WIDEST)."""
HALVINGS = 60


def wilson(risks: Array, sizes: Array, critical: float) -> Array:
    """Lower and upper limits: the p for which |risk - p| = critical sqrt(p (1 - p) / size)."""
    pull = critical**2 / sizes
    half = np.sqrt(pull * risks * (1 - risks) + pull**2 / 4)
    # Each root is the product of the two over the other, so that a risk of 0 or 1 is exactly its own limit.
    return np.array([risks**2 / (risks + pull / 2 + half), 1 - (1 - risks) ** 2 / (1 - risks + pull / 2 + half)])


def newcombe(risks: Array, sizes: Array, critical: float) -> Array:
    """Limits of risks[0] - risks[1]: it moves by the root sum of squares of their distances to Wilson's limits."""
    below, above = np.abs(wilson(risks, sizes, critical) - risks)
    return risks[0] - risks[1] + np.array([-np.hypot(below[0], above[1]), np.hypot(above[0], below[1])])


def ratio_score(risks: Array, sizes: Array, ratio: Array | float) -> Array:
    """The score statistic for risks[0] / risks[1] = ratio. At a ratio of 1 its square is Pearson's chi-squared.

    It is (risks[0] - ratio risks[1]) / sqrt(p (1 - p) / sizes[0] + ratio^2 q (1 - q) / sizes[1]), where q and
    p = ratio q are the likeliest risks with that ratio: q is the smaller root of a quadratic.
    """
    events = risks * sizes
    linear = ratio * (sizes[0] + events[1]) + events[0] + sizes[1]
    total = events.sum(axis=0)
    second = 2 * total / (linear + np.sqrt(np.maximum(linear**2 - 4 * ratio * sizes.sum(axis=0) * total, 0)))
    first = ratio * second
    variance = first * (1 - first) / sizes[0] + ratio**2 * second * (1 - second) / sizes[1]
    return (risks[0] - ratio * risks[1]) / np.sqrt(np.maximum(variance, 1e-300))


def koopman(risks: Array, sizes: Array, critical: float) -> Array:
    """Limits of risks[0] / risks[1]: the ratios that `ratio_score` does not reject. They may be 0 and infinity."""
    limits = []
    for target in (critical, -critical):
        low = np.full(risks.shape[1:], -WIDEST)
        for halving in range(HALVINGS):
            middle = low + WIDEST / 2**halving
            low = np.where(ratio_score(risks, sizes, np.exp(middle)) > target, middle, low)
        limits.append(np.exp(low))
    limits = [np.where(risks[0] > 0, limits[0], 0), np.where(risks[1] > 0, limits[1], np.inf)]
    return np.where(np.isnan(risks + sizes).any(axis=0), np.nan, limits)
