"""The elimination of nested groups, level by level from the innermost, for a whole batch at once.

Arrays are (rows, columns, members, levels). A tier's columns are its own, those of the tiers that hold it, and R.
"""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.mixed.elimination import CrossProducts, Elimination
from statreport.core.mixed.small_matrices import absorb, level_products, level_sums, product, transposed
from statreport.core.mixed.structure import RandomStructure

TILE = 100_000


class NestedProducts(CrossProducts):
    def __init__(self, structure: RandomStructure, weights: Array, columns: Array) -> None:
        super().__init__(structure, weights, columns)
        tiers = structure.tiers
        stacked = np.vstack([*(tier.columns for tier in tiers), columns])
        self.by_tier = [
            level_products(tier.columns * weights, stacked[tier.span.start :], tier.codes, tier.levels)[:, :, None]
            for tier in tiers
        ]
        self.repeats: Array | None = None

    def repeated(self, repeats: Array, dense: Array) -> Self:
        """With each outermost group there so many times, (members, levels). `dense` is each member's R W R'."""
        other = copy(self)
        other.repeats, other.dense = repeats, dense
        return other

    @property
    def most_at_once(self) -> int:
        return max(1, TILE // self.by_tier[0].size)

    def eliminate(self, factor: Array) -> Elimination:
        return _NestedElimination(self, factor)


class _Step(NamedTuple):
    own: Array
    """C"""
    others: Array
    """B"""
    root: Array
    """S, with S' S = K."""
    taken: Array
    """S B"""
    repeats: Array
    """(members, levels)"""


class _NestedElimination(Elimination):
    def __init__(self, products: NestedProducts, factor: Array) -> None:
        self._structure, self._factor = products.structure, factor
        tiers, parents = self._structure.tiers, self._structure.parents or []
        self._parents = parents
        self._dense = products.dense.shape[-1]
        repeats = [np.ones((1, tiers[-1].levels)) if products.repeats is None else products.repeats]
        for codes in reversed(parents):
            repeats.insert(0, repeats[0][:, codes])
        self._steps = []
        self.log_determinant, self.reduced = np.zeros(len(factor)), products.dense
        lost = None
        for index, (tier, crossed) in enumerate(zip(tiers, products.by_tier, strict=True)):
            size = len(tier.columns)
            left = crossed if lost is None else crossed - lost[:size]
            log_determinants, root = absorb(left[:, :size], self._block(tier.span))
            taken = product(root, left[:, size:])
            self._steps.append(_Step(left[:, :size], left[:, size:], root, taken, repeats[index]))
            self.log_determinant += (log_determinants * repeats[index]).sum(axis=1)
            for row in taken[:, -self._dense :].transpose(0, 2, 1, 3):
                self.reduced = self.reduced - (row * repeats[index][:, None]) @ row.swapaxes(1, 2)
            if index < len(parents):
                passed = product(transposed(taken[:, : -self._dense]), taken)
                if lost is not None:
                    passed += lost[size:, size:]
                lost = level_sums(passed, parents[index], tiers[index + 1].levels)

    def _block(self, span: slice) -> Array:
        return self._factor[:, span, span].transpose(1, 2, 0)[..., None]

    def slopes(self, adjoint: Array) -> Array:
        """By Λ Λ', a level adds C - C K C - (I - C K) B A B' (I - K C), with A the adjoint of the later columns."""
        slopes = np.zeros(self._factor.shape)
        for tier, step, outer in zip(self._structure.tiers, self._steps, self._adjoints(adjoint, 1), strict=True):
            absorbed = transposed(product(step.root, step.own))
            left = step.others - product(absorbed, step.taken)
            each = step.own - product(absorbed, transposed(absorbed))
            each -= np.einsum("ik...,jk...->ij...", self._times(left, adjoint, outer), left)
            total = (each * step.repeats).sum(axis=-1).transpose(2, 0, 1)
            slopes[:, tier.span, tier.span] = 2 * total @ self._factor[:, tier.span, tier.span]
        return slopes

    def _times(self, rows: Array, adjoint: Array, outer: Array | None) -> Array:
        """The rows times the adjoint of all later columns, of which `outer` has the rows of the later tiers."""
        dense = rows[:, -self._dense :]
        mixed = (adjoint @ dense.transpose(0, 2, 1, 3)).transpose(0, 2, 1, 3)
        if outer is None:
            return np.asarray(mixed)
        total = product(rows[:, : len(outer)], outer)
        total[:, len(outer) :] += mixed
        total[:, : len(outer)] += product(dense, transposed(outer[:, len(outer) :]))
        return total

    def _adjoints(self, adjoint: Array, first: int) -> list[Array | None]:
        """For each tier from `first`, and one past the last: the adjoint's rows of it and the later tiers.

        They are given for each level of the tier before. Its own rows are [K + K B A B' K, -K B A].
        """
        found: list[Array | None] = [None]
        for index in range(len(self._steps) - 1, first - 1, -1):
            step, outer = self._steps[index], found[0]
            effects = product(transposed(step.root), step.taken)
            side = -self._times(effects, adjoint, outer)
            corner = product(transposed(step.root), step.root) - product(side, transposed(effects))
            rows = np.concatenate([corner, side], axis=1)
            if outer is not None:
                rows = np.concatenate([rows, np.concatenate([transposed(side[:, : len(outer)]), outer], axis=1)])
            found.insert(0, rows[..., self._parents[index - 1]] if index else rows)
        return found

    def scores(self, mixture: Array) -> list[Array]:
        later = np.tile(mixture[:, None, None, None], self._structure.tiers[-1].levels)
        scores: list[Array] = []
        for index, step in reversed(list(enumerate(self._steps))):
            effects = product(transposed(step.root), product(step.taken, later))
            scores.insert(0, (product(step.others, later) - product(step.own, effects))[:, 0, 0])
            if index:
                later = np.concatenate([-effects, later])[..., self._parents[index - 1]]
        return scores

    def row_variances(self) -> Array:
        tiers = self._structure.tiers
        covariance = self._adjoints(np.zeros((1, self._dense, self._dense)), 0)[0]
        assert covariance is not None
        columns = np.vstack([tier.columns for tier in tiers])
        return np.asarray(
            np.einsum("in,ijn,jn->n", columns, covariance[:, : len(columns), 0][..., tiers[0].codes], columns)
        )
