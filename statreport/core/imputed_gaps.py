"""Average gaps between some rows' outcomes and what a fixed-effects fit to other rows predicts for them.

With weights w, the fit is least squares of y on effects and controls in the `fitted` rows. A group's estimate is
θ = Σ w (y - ŷ) / Σ w over those of its rows for which that fit determines ŷ. The largest effect that lies within
clusters is removed by its means; the other effects are indicators, and stand with the controls in Z.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from statreport.core.arrays import Array

DENSE_CELLS = 2_000_000
NULL = 1e-10
"""Relative to a column's size, a curvature below this is rounding."""
UNDETERMINED = 1e-5
ALL_REFITTED = 200
"""Up to so many clusters, the jackknife refits without each. Beyond, only without those that hold `LARGE_SHARE`."""
LARGE_SHARE = 0.02
REFITTING_WORK = 3e8
FEWEST_REFITS = 10


class GroupGaps(NamedTuple):
    """NaN where a group has no row that can be predicted; its errors also where it rests on one cluster."""

    values: Array
    covariance: Array
    degrees: Array


@dataclass(frozen=True)
class _Solved:
    weights: Array
    """Zero outside the fitted rows."""
    levels: Array
    totals: Array
    inverse: Array

    def spread(self, values: Array) -> Array:
        """For each row, its level's sum over its level's fitted weight."""
        return np.asarray((np.bincount(self.levels, values) / self.totals)[self.levels])

    def within(self, values: Array) -> Array:
        return values - self.spread(self.weights * values)


class ImputedGaps:
    def __init__(
        self,
        outcome: Array,
        controls: Sequence[Array],
        effects: Sequence[Array],
        clusters: Array,
        weights: Array,
        fitted: Array,
        groups: Sequence[Array],
    ) -> None:
        """The first of the `effects` lies within clusters. Each of the `groups` lists its rows."""
        from scipy import sparse

        def indicators(codes: Array) -> Any:
            return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))

        self._outcome, self._clusters, self._weights = outcome - outcome.mean(), clusters, weights
        self._levels, self._fitted, self._groups = effects[0], fitted, groups
        self._by_level, self._by_cluster = indicators(effects[0]).T.tocsr(), indicators(clusters).T.tocsr()
        scaled = [(column - column.mean()) / column.std() for column in controls if np.ptp(column) > 0]
        parts = [*map(indicators, effects[1:]), *([sparse.csr_array(np.column_stack(scaled))] if scaled else [])]
        matrix = sparse.csr_array(sparse.hstack(parts))
        self._work = matrix.nnz * (1 + len(scaled)) + matrix.shape[1] ** 3 / 30
        self._matrix = matrix.toarray() if matrix.shape[0] * matrix.shape[1] <= DENSE_CELLS else matrix
        starts = np.cumsum([0, *map(len, groups)])
        rows = np.concatenate(groups)
        self._members = sparse.csr_array((np.ones(len(rows)), rows, starts), (len(groups), len(outcome)))

    def _solve(self, weights: Array) -> tuple[_Solved, Array, Array]:
        """The fit, each row's gap, and whether the fit determines it."""
        matrix, weights = self._matrix, weights * self._fitted
        weights = weights / (weights.sum() or 1)
        totals = np.bincount(self._levels, weights)
        divisors = np.where(totals > 0, totals, 1)
        weighted = matrix * weights[:, None]
        sums = self._by_level @ weighted
        gram = _dense(matrix.T @ weighted)
        root = np.sqrt(np.where(np.diag(gram) > 0, np.diag(gram), 1))
        gram -= _dense(sums.T @ (sums * (1 / divisors)[:, None]))
        curvatures, directions = np.linalg.eigh(gram / np.outer(root, root))
        directions /= root[:, None]
        kept = curvatures > NULL
        inverse = (directions[:, kept] / curvatures[kept]) @ directions[:, kept].T
        solved = _Solved(weights, self._levels, divisors, inverse)
        slopes = inverse @ (matrix.T @ (weights * solved.within(self._outcome)))
        # A prediction is determined if it does not move along a haphazard mixture of the directions without curvature.
        free = directions[:, ~kept] @ (2 + np.cos(np.arange((~kept).sum())))
        known = (totals > 0)[self._levels] & (np.abs(solved.within(matrix @ free)) < UNDETERMINED)
        return solved, solved.within(self._outcome - matrix @ slopes), known

    @cached_property
    def _whole(self) -> tuple[_Solved, Array, Array]:
        return self._solve(self._weights)

    @property
    def known(self) -> Array:
        """The rows that have a prediction."""
        return self._whole[2]

    def _means(self, gaps: Array, weights: Array) -> Array:
        totals = self._members @ weights
        return np.asarray(self._members @ (weights * gaps) / np.where(totals > 0, totals, np.nan))

    def refit(self, weights: Array) -> Array:
        """Each group's θ, with both stages done again under these weights."""
        _, gaps, known = self._solve(weights)
        return self._means(gaps, weights * known)

    def jackknife(self, cases: Array) -> GroupGaps:
        """V = (G - 1) / G Σ d d', where d is the change in θ without one of the G clusters.

        θ = Σ v y is linear in the outcome. With s the sum of v² / cases in a cluster, its degrees of freedom are the
        effective number of clusters less one, (Σ s)² / Σ s² - 1, and at least 1.
        """
        solved, gaps, known = self._whole
        matrix, clusters = self._matrix, self._clusters
        values = self._means(gaps, self._weights * known)
        count = self._by_cluster.shape[0]
        squares = matrix * matrix * solved.weights[:, None]
        sizes = np.ravel(squares.sum(axis=0))
        leverage = np.ravel(_dense(((self._by_cluster @ squares) * (1 / np.where(sizes > 0, sizes, 1))).max(axis=1)))
        largest = leverage.copy()
        changes, degrees = np.full((count, len(values)), np.nan), np.full(len(values), np.nan)
        for group in np.flatnonzero(np.isfinite(values)).tolist():
            rows, own = self._groups[group], np.zeros(len(gaps))
            own[rows] = self._weights[rows] * known[rows]
            own /= own.sum()
            by_means = solved.weights * solved.spread(own)
            by_slopes = solved.weights * solved.within(matrix @ (solved.inverse @ (matrix.T @ (own - by_means))))
            shares = np.bincount(clusters, (own - by_means - by_slopes) ** 2 / cases)
            degrees[group] = max(shares.sum() ** 2 / (shares @ shares) - 1, 1)
            # One step from the whole fit, which is all but exact for a cluster that holds little of anything.
            held = np.bincount(clusters, own)
            first_stage = np.bincount(clusters, by_slopes * gaps) / (1 - np.minimum(leverage, 0.5))
            second_stage = np.bincount(clusters, own * (gaps - values[group]))
            changes[:, group] = (first_stage - second_stage) / np.where(held < 1 - 1e-9, 1 - held, np.nan)
            largest = np.maximum(largest, held)
        wanted = count if count <= ALL_REFITTED else int((largest > LARGE_SHARE).sum())
        affordable = max(int(REFITTING_WORK / self._work), FEWEST_REFITS)
        for cluster in np.argsort(-largest, kind="stable")[: min(wanted, affordable)]:
            changes[cluster] = self.refit(self._weights * (clusters != cluster)) - values
        used = np.count_nonzero(np.bincount(clusters, self._weights * self._fitted))
        return GroupGaps(values, changes.T @ changes * (used - 1) / used, degrees)


def _dense(matrix: Any) -> Array:
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())
