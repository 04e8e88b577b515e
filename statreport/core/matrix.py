"""A design matrix, and its weighted cross-products for many weightings at once."""

from functools import cached_property

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.linalg import pair_positions

PAIR_BUDGET = 128 << 20
"""Bytes that the pairwise column products may occupy."""
NARROW = 12
"""Up to so many columns, BLAS's general product is quicker than its symmetric one."""


class Matrix:
    """`columns` is (columns, rows): each column is contiguous, and a tile of rows is a cheap view."""

    def __init__(self, columns: Array) -> None:
        self.columns = columns
        self.width, self.rows = columns.shape

    def __reduce__(self) -> tuple[type["Matrix"], tuple[Array]]:
        return Matrix, (self.columns,)  # what is cached is cheaper to rebuild than to send

    @cached_property
    def single(self) -> "Matrix":
        return Matrix(self.columns.astype(np.float32))

    @cached_property
    def reach(self) -> float:
        """The longest row: no linear predictor moves further than this times the length of a step."""
        return float(np.sqrt(np.einsum("pn,pn->n", self.columns, self.columns).max()))

    @cached_property
    def _pairs(self) -> Array:
        return _pair_products(self.columns)

    def batches_well(self, weightings: int) -> bool:
        """Whether so many cross-products are quicker as one product with the pairwise column products."""
        return weightings >= (6 if self._keeps_pairs else 24) and self.width <= 128

    @property
    def _keeps_pairs(self) -> bool:
        return self.columns.nbytes * (self.width + 1) // 2 <= PAIR_BUDGET

    def packed_grams(self, weights: Array, rows: slice) -> Array:
        """The upper triangle of Z' diag(w) Z over a tile of rows, for each w in `weights` (weightings, tile)."""
        if self._keeps_pairs:
            return weights @ self._pairs[:, rows].T
        tile = self.columns[:, rows]
        parts = spans(tile.shape[1], (1 << 19) // self.width**2 + 64)
        return np.sum([weights[:, part] @ _pair_products(tile[:, part]).T for part in parts], axis=0)

    def plain_grams(self, weights: Array, rows: slice) -> Array:
        """Z' diag(w) Z as full matrices, by one product for each w."""
        tile = self.columns[:, rows]
        grams = np.empty((len(weights), self.width, self.width), tile.dtype)
        for gram, weighting in zip(grams, weights, strict=True):
            if self.width <= NARROW:
                np.matmul(tile * weighting, tile.T, out=gram)
                gram[:] = (gram + gram.T) / 2
                continue
            # The weights of one block of a Hessian share a sign, so the symmetric product, half the work, serves.
            scaled = tile * np.sqrt(np.abs(weighting))
            np.matmul(scaled, scaled.T, out=gram)
            gram *= np.sign(weighting.sum())
        return grams

    def grams(self, weights: Array, rows: slice) -> Array:
        """Z' diag(w) Z as full matrices, by whichever of those ways is quicker."""
        if self.batches_well(len(weights)):
            return self.unpack(self.packed_grams(weights, rows))
        return self.plain_grams(weights, rows)

    def unpack(self, packed: Array) -> Array:
        return packed[..., pair_positions(self.width)]

    def leverages(self, inverses: Array) -> Array:
        """z' A z for every row z and each matrix A."""
        if self.batches_well(len(inverses)) and self._keeps_pairs:
            first, second = np.triu_indices(self.width)
            return (inverses[:, first, second] * np.where(first == second, 1, 2)) @ self._pairs
        tiles = [self.columns[:, rows] for rows in spans(self.rows, (1 << 18) // (self.width * len(inverses)) + 64)]
        return np.hstack([np.einsum("bpn,pn->bn", inverses @ tile, tile) for tile in tiles])


def _pair_products(columns: Array) -> Array:
    width = len(columns)
    products = np.empty((width * (width + 1) // 2, columns.shape[1]), columns.dtype)
    for j in range(width):
        start = pair_positions(width)[j, j]
        np.multiply(columns[j], columns[j:], out=products[start : start + width - j])
    return products
