"""Array types and weighted summaries."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Rows = Array | slice


def spans(total: int, size: int) -> Iterator[slice]:
    """Consecutive slices that cover range(total)."""
    size = max(1, size)
    return (slice(start, min(start + size, total)) for start in range(0, total, size))


def order_by_group(codes: Array) -> Array:
    """A stable argsort of codes from 0. Sorting each with its place is several times as fast."""
    count = len(codes)
    return np.sort(codes.astype(np.int64) * count + np.arange(count)) % max(count, 1)


def moments(values: Array, weights: Array) -> tuple[float, float]:
    """The weighted mean m = Σ w x / Σ w, and the population standard deviation √(Σ w (x - m)² / Σ w)."""
    total = weights.sum()
    mean = values @ weights / total
    return float(mean), float(np.sqrt((values - mean) ** 2 @ weights / total))


def quantiles(values: Array, weights: Array, shares: ArrayLike, observed: bool = False) -> Array:
    """Quantiles as if each value were repeated `weights` times; `observed` picks values that occur."""
    if (weights == 1).all():
        return np.asarray(np.quantile(values, np.asarray(shares), method="lower" if observed else "linear"))
    order = np.argsort(values)
    ordered = values[order]
    reached = np.cumsum(weights[order])
    position = np.asarray(shares) * (reached[-1] - 1)
    below, above = (
        ordered[np.minimum(np.searchsorted(reached, np.floor(position) + step, side="right"), len(values) - 1)]
        for step in (0, 1)
    )
    return np.asarray(below if observed else below + (above - below) * (position % 1))


def thinned(count: int, most: int) -> Array:
    """The same scattered choice of at most `most` indices every time; a stride could follow a cycle in the data."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))
