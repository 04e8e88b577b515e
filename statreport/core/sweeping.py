"""Sweeping the effects of categories out of columns: the residuals of a regression on their dummies, without those.

The effect with the most levels is eliminated exactly, by its weighted means. With T its levels' weights, L the weights
that they share with the other levels and G those levels' own cross-products, that leaves normal equations in G - L' T⁻¹
L. They are solved directly if those levels are few, and otherwise by conjugate gradients.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from statreport.core.arrays import Array

MOST_DIRECT = 600
"""The most levels, beside those of the largest effect, that are solved for directly."""
DENSE_CELLS = 4_000_000
NULL = 1e-12
"""Relative to a level's weight, a curvature below this is rounding."""
ROUNDING = 1e-14
MOST_PASSES = 8


class UnsettledError(ArithmeticError):
    """The levels are too weakly linked to be told apart in double precision."""


class Sweeper:
    """`codes` number each effect's levels from 0. Rows, and so whole levels, may have no weight."""

    def __init__(self, codes: Sequence[Array], weights: Array) -> None:
        self._weights = None if (weights == 1).all() else weights
        totals = [np.bincount(row_levels, self._weights).astype(float) for row_levels in codes]
        self._order = sorted(range(len(codes)), key=lambda effect: -len(totals[effect]))
        self._first, *self._rest = (codes[effect] for effect in self._order)
        self._totals, *others = (np.where(totals[effect] > 0, totals[effect], 1) for effect in self._order)
        self._starts = [0, *accumulate(map(len, others))]
        self._inverse: Array | None = None
        self._well_conditioned = False
        if not others:
            return
        self._root = np.sqrt(np.concatenate(others))
        size = len(self._root)
        places = [row_levels + start for row_levels, start in zip(self._rest, self._starts, strict=False)]
        dense = size <= MOST_DIRECT and len(self._totals) * size <= DENSE_CELLS
        self._links = self._table([self._first], places, (len(self._totals), size), dense)
        if len(places) == 1 and dense:
            self._gram = np.diag(np.where(totals[self._order[1]] > 0, others[0], 0))
        else:
            self._gram = self._table(places, places, (size, size), dense)
        if size <= MOST_DIRECT:
            self._invert(dense)

    def split(self, column: Array) -> tuple[Array, list[Array]]:
        """The residuals, and one choice of each level's effect."""
        residuals = np.array(column, float)
        first = np.zeros(len(self._totals))
        rest = np.zeros(self._starts[-1])
        self._remove_means(residuals, first)
        if self._rest:
            self._remove_the_rest(residuals, first, rest)
        effects = [first, *np.split(rest, self._starts[1:-1])]
        return residuals, [effects[self._order.index(effect)] for effect in range(len(self._order))]

    def residuals(self, column: Array) -> Array:
        return self.split(column)[0]

    def _weighted(self, values: Array) -> Array:
        return values if self._weights is None else values * self._weights

    def _remove_means(self, residuals: Array, first: Array) -> None:
        means = np.bincount(self._first, self._weighted(residuals)) / self._totals
        residuals -= means[self._first]
        first += means

    def _remove_the_rest(self, residuals: Array, first: Array, rest: Array) -> None:
        """Each pass starts from the rows' own residuals, and so corrects the rounding of the last."""
        floor = ROUNDING * np.sqrt(self._weighted(residuals) @ residuals)
        for _ in range(MOST_PASSES):
            weighted = self._weighted(residuals)
            sums = np.concatenate([np.bincount(row_levels, weighted) for row_levels in self._rest]) / self._root
            scaled = self._iterate(sums, floor) if self._inverse is None else self._inverse @ sums
            step = scaled / self._root
            for row_levels, start in zip(self._rest, self._starts, strict=False):
                residuals -= step[start:][row_levels]
            means = self._links @ step / self._totals
            residuals += means[self._first]
            first -= means
            rest += step
            # This is the length of the change in the residuals; what remains is a small part of it.
            if self._well_conditioned or np.sqrt(abs(scaled @ sums)) <= 1e4 * floor:
                return
        raise UnsettledError

    def _table(self, rows: Sequence[Array], columns: Sequence[Array], shape: tuple[int, int], dense: bool) -> Any:
        """The weight that each pair of levels shares."""
        pairs = [(row, column) for row in rows for column in columns]
        if dense:
            tables = [np.bincount(row * shape[1] + column, self._weights, shape[0] * shape[1]) for row, column in pairs]
            return sum(tables[1:], tables[0].astype(float, copy=False)).reshape(shape)
        from scipy import sparse

        weights = np.ones(len(self._first)) if self._weights is None else self._weights
        return sum(sparse.csr_array((weights, pair), shape) for pair in pairs)

    def _invert(self, dense: bool) -> None:
        shares = self._links / self._totals[:, None]
        reduced = self._gram - self._links.T @ shares
        values, vectors = np.linalg.eigh((reduced if dense else reduced.toarray()) / np.outer(self._root, self._root))
        kept = values > NULL
        self._inverse = (vectors[:, kept] / values[kept]) @ vectors[:, kept].T
        self._well_conditioned = bool((values[kept] > 0.1).all())

    def _iterate(self, sums: Array, floor: float) -> Array:
        """Conjugate gradients. The shift keeps rounding from growing along the directions that no row informs."""
        solution = np.zeros(len(sums))
        remainder = sums.copy()
        direction = sums.copy()
        squares = remainder @ remainder
        enough = max(1e-18 * squares, (floor / 10) ** 2)
        transposed = self._links.T
        for _ in range(1000 + 20 * len(sums)):
            if squares <= enough:
                return solution
            step = direction / self._root
            image = (self._gram @ step - transposed @ (self._links @ step / self._totals)) / self._root
            image += NULL / 10 * direction
            length = squares / (direction @ image)
            solution += length * direction
            remainder -= length * image
            previous = squares
            squares = remainder @ remainder
            direction = remainder + squares / previous * direction
        raise UnsettledError


def singletons(codes: Sequence[Array], cases: Array) -> Array:
    """The rows that are the only case of some level, or become so once such rows are gone."""
    gone = np.zeros(len(cases), bool)
    counts = [np.bincount(row_levels, cases) for row_levels in codes]
    if not any((count == 1).any() for count in counts):
        return gone
    # Where one row of a level is left, the sum of the level's row numbers is that row's.
    sums = [np.bincount(row_levels, np.arange(len(cases))) for row_levels in codes]
    touched = [np.arange(len(count)) for count in counts]
    while True:
        alone = [total[levels[count[levels] == 1]] for total, count, levels in zip(sums, counts, touched, strict=True)]
        rows = np.unique(np.concatenate(alone)).astype(np.intp)
        if not len(rows):
            return gone
        gone[rows] = True
        touched = [row_levels[rows] for row_levels in codes]
        for total, count, levels in zip(sums, counts, touched, strict=True):
            np.subtract.at(total, levels, rows)
            np.subtract.at(count, levels, 1)
