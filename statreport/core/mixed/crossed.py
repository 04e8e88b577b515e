"""The elimination of crossed groups: the tier with the most levels by blocks, and all the others as one dense matrix.

The dense columns are, for each further tier, every level's first effect, then every level's second, and so on; then R.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from statreport.core.arrays import Array, spans
from statreport.core.mixed.elimination import CrossProducts, Elimination
from statreport.core.mixed.small_matrices import absorb, level_products, product, transposed
from statreport.core.mixed.structure import RandomStructure

FULL_SHARE = 0.1
"""A matrix with more of its cells filled is multiplied faster whole."""
SMALL = 20_000
TILE = 1_000_000


class CrossedProducts(CrossProducts):
    def __init__(self, structure: RandomStructure, weights: Array, columns: Array) -> None:
        super().__init__(structure, weights, columns)
        first, *others = structure.tiers
        self.further = sparse.hstack(
            [_spread(column, tier.codes, tier.levels) for tier in others for column in tier.columns], format="csr"
        )
        ends = np.cumsum([0, *(len(tier.columns) * tier.levels for tier in others)])
        self.places = [(tier, slice(ends[index], ends[index + 1])) for index, tier in enumerate(others)]
        self.own = level_products(first.columns * weights, first.columns, first.codes, first.levels)
        self.links = []
        """B: for each effect of the first tier, its levels' cross products with the dense columns."""
        for column in first.columns:
            weighted = _spread(column * weights, first.codes, first.levels).T
            link = sparse.hstack([weighted @ self.further, sparse.csr_array(weighted @ columns.T)], format="csr")
            self.links.append(link)
        if max(SMALL, self.links[0].nnz / FULL_SHARE) > np.prod(self.links[0].shape):
            self.links = [link.toarray() for link in self.links]
        weighted = _scaled(self.further, weights).T
        side = weighted @ columns.T
        self.rest = np.block([[(weighted @ self.further).toarray(), side], [side.T, self.dense]])

    @property
    def most_at_once(self) -> int:
        return 1

    def eliminate(self, factor: Array) -> Elimination:
        (only,) = factor
        return _CrossedElimination(self, only)


class _CrossedElimination(Elimination):
    def __init__(self, products: CrossedProducts, factor: Array) -> None:
        self._products, self._factor = products, factor
        self._first = products.structure.tiers[0]
        log_determinants, self._root = absorb(products.own, factor[self._first.span, self._first.span, None])
        left = products.rest.copy()
        for taken in _mixed(self._root, products.links):
            left -= _gram(taken, taken)
        self._size = size = products.further.shape[1]
        self._left = left[:size]
        self._turned = self._apply(factor.T, self._left)
        inner = self._times(self._turned[:, :size], factor)
        inner[np.diag_indices(size)] += 1
        self._cholesky, failed = lapack.dpotrf(inner.T, lower=True, overwrite_a=True)
        if failed:  # by rounding, at an absurd Λ
            self._cholesky = np.diag(np.full(size, np.nan))
        self._spherical = lapack.dpotrs(self._cholesky, self._turned[:, size:], lower=True)[0]
        self._effects = self._apply(factor, self._spherical)
        self._scores = self._left[:, size:] - self._left[:, :size] @ self._effects
        self.log_determinant = np.array([log_determinants.sum() + 2 * np.log(np.diag(self._cholesky)).sum()])
        self.reduced = (left[size:, size:] - self._turned[:, size:].T @ self._spherical)[None]

    def _apply(self, factor: Array, rows: Array) -> Array:
        """The further tiers' Λ, repeated for each level, times the rows."""
        result = np.empty(rows.shape)
        self._fill(result, factor, rows)
        return result

    def _times(self, columns: Array, factor: Array) -> Array:
        """The columns times that Λ."""
        result = np.empty(columns.shape)
        self._fill(result.T, factor.T, columns.T)
        return result

    def _fill(self, result: Array, factor: Array, rows: Array) -> None:
        for tier, place in self._products.places:
            effects = [slice(start, start + tier.levels) for start in range(place.start, place.stop, tier.levels)]
            given = [rows[effect] for effect in effects]
            for effect, entries in zip(effects, factor[tier.span, tier.span], strict=True):
                part = result[effect]
                np.multiply(given[0], entries[0], out=part)
                for other, entry in zip(given[1:], entries[1:], strict=True):
                    part += entry * other

    @cached_property
    def _inverse(self) -> Array:
        lower = lapack.dpotri(self._cholesky, lower=True)[0]
        inverse = lower + lower.T
        inverse[np.diag_indices(self._size)] /= 2
        return np.asarray(inverse.T)

    @cached_property
    def _covariance(self) -> Array:
        """K of the dense effects."""
        return self._times(self._apply(self._factor, self._inverse), self._factor.T)

    def slopes(self, adjoint: Array) -> Array:
        products, size, span = self._products, self._size, self._first.span
        slopes = np.zeros(self._factor.shape)
        explained = self._scores @ adjoint[0]
        for tier, place in products.places:
            turned, inverse = (part[:, place].reshape(size, -1, tier.levels) for part in (self._turned, self._inverse))
            scores, spherical = (part[place].reshape(len(tier.columns), -1) for part in (explained, self._spherical))
            slopes[tier.span, tier.span] = 2 * (np.einsum("ral,rbl->ab", turned, inverse) - scores @ spherical.T)
        absorbed = product(self._root, products.own)
        total = (products.own - product(transposed(absorbed), absorbed)).sum(axis=-1)
        left = _mixed(np.eye(len(total))[..., None] - product(transposed(absorbed), self._root), products.links)
        mixture = np.vstack([-self._effects, np.eye(len(adjoint[0]))])
        residuals = [link @ mixture for link in left]
        for one, other in combinations_with_replacement(range(len(total)), 2):
            total[one, other] -= np.einsum("ij,ij", _gram(left[one], left[other])[:size, :size], self._covariance)
            total[one, other] -= np.vdot(residuals[one] @ adjoint[0], residuals[other])
            total[other, one] = total[one, other]
        slopes[span, span] = 2 * total @ self._factor[span, span]
        return slopes[None]

    def scores(self, mixture: Array) -> list[Array]:
        later = np.concatenate([-self._effects @ mixture, mixture])
        totals = np.array([link @ later for link in self._products.links])[:, None]
        effects = product(transposed(self._root), product(self._root, totals))
        further = self._scores @ mixture
        return [
            (totals - product(self._products.own, effects))[:, 0],
            *(further[place].reshape(-1, tier.levels) for tier, place in self._products.places),
        ]

    def row_variances(self) -> Array:
        """z' K z within the first tier, and d' K d of the dense effects, where d is the row's columns less B' K z."""
        codes, size = self._first.codes, self._size
        taken = product(self._root[..., codes], self._first.columns[:, None])[:, 0]
        variances = (taken**2).sum(axis=0)
        links = [link[:, :size] for link in _mixed(self._root, self._products.links)]
        order = np.argsort(codes, kind="stable")
        for part in spans(len(codes), TILE // size):
            rows = order[part]
            levels, local = np.unique(codes[rows], return_inverse=True)
            left = self._products.further[rows]
            spread, whole = left @ self._covariance, left.toarray()
            for shares, link in zip(taken[:, rows], links, strict=True):
                spread -= shares[:, None] * (link[levels] @ self._covariance)[local]
                whole -= shares[:, None] * _whole(link[levels])[local]
            variances[rows] += np.einsum("ij,ij->i", spread, whole)
        return np.asarray(variances)


def _spread(values: Array, codes: Array, levels: int) -> Any:
    """(rows, levels), with each row's value under its level."""
    return sparse.csr_array((values, codes, np.arange(len(codes) + 1)), shape=(len(codes), levels))


def _scaled(matrix: Any, factors: Array) -> Any:
    """Each row times its factor."""
    if isinstance(matrix, np.ndarray):
        return matrix * factors[:, None]
    values = matrix.data * np.repeat(factors, np.diff(matrix.indptr))
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def _mixed(mixing: Array, links: Sequence[Any]) -> list[Any]:
    """Each level's own matrix, (effects, effects, levels), times its rows of the links."""
    return [sum(map(_scaled, links[1:], row[1:]), _scaled(links[0], row[0])) for row in mixing]


def _gram(left: Any, right: Any) -> Array:
    """left' right, whole and in C order."""
    return _whole(right.T @ left).T if sparse.issparse(left) else np.asarray(left.T @ right)


def _whole(matrix: Any) -> Array:
    return matrix if isinstance(matrix, np.ndarray) else np.asarray(matrix.toarray())
