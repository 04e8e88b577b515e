"""Which random effects each row has, and how their covariance is written.

A level's effects have the covariance Λ Λ', in units of the residual variance if there is one. One block-diagonal Λ
serves all terms: it has a row for each of their columns, and a block for each term.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

from statreport.core.arrays import Array


@dataclass(frozen=True)
class Tier:
    """All the terms that divide the rows into the same groups."""

    codes: Array
    levels: int
    columns: Array
    """(effects, rows). Each term's columns are orthonormal in the mean, so that no unit or origin matters."""
    span: slice
    """Its rows and columns of Λ."""

    def within(self, codes: Array) -> Array | None:
        """The code that each of its levels has throughout, if its levels are nested in those groups."""
        parents = np.zeros(self.levels, np.intp)
        parents[self.codes] = codes
        return parents if np.array_equal(parents[self.codes], codes) else None


@dataclass(frozen=True)
class RandomStructure:
    tiers: Sequence[Tier]
    """Those with the most levels come first."""
    blocks: Sequence[slice]
    """Each term's rows and columns of Λ, in the order in which the terms were given."""
    whitenings: Sequence[Array]
    """Each term's T: its working columns are T times its raw ones, and so its raw effects are T' times the working."""
    term_levels: Sequence[Array]
    """For each term, the level of its tier that each of its own codes stands for."""

    @classmethod
    def of(cls, terms: Sequence[tuple[Array, Array]]) -> Self:
        """From each term's codes, and its raw columns (effects, rows)."""
        codes = [np.unique(term_codes, return_inverse=True)[1] for term_codes, _ in terms]
        whitenings = [_whitening(columns) for _, columns in terms]
        tiers: list[Tier] = []
        blocks, levels = {}, {}
        start = 0
        for index in sorted(range(len(terms)), key=lambda index: -codes[index].max()):
            if index in blocks:
                continue
            bare = Tier(codes[index], int(codes[index].max()) + 1, np.empty(0), slice(0))
            alike = [
                other
                for other, theirs in enumerate(codes)
                if theirs.max() + 1 == bare.levels and bare.within(theirs) is not None
            ]
            first = start
            for other in alike:
                blocks[other] = slice(start, start + len(whitenings[other]))
                start = blocks[other].stop
                levels[other] = bare.codes[np.unique(codes[other], return_index=True)[1]]
            columns = np.vstack([whitenings[other] @ terms[other][1] for other in alike])
            tiers.append(Tier(bare.codes, bare.levels, columns, slice(first, start)))
        order = range(len(terms))
        return cls(tiers, [blocks[index] for index in order], whitenings, [levels[index] for index in order])

    @cached_property
    def parents(self) -> list[Array] | None:
        """For each tier but the last, the level of the next that holds each of its own. None if groups cross."""
        found = [inner.within(outer.codes) for inner, outer in pairwise(self.tiers)]
        nested = [parents for parents in found if parents is not None]
        return nested if len(nested) == len(found) else None

    @property
    def nested(self) -> bool:
        return self.parents is not None

    @property
    def outermost(self) -> Array | None:
        """The rows' codes of the groups that hold all others, and so are independent, if there are such."""
        last = self.tiers[-1].codes
        return last if all(tier.within(last) is not None for tier in self.tiers[:-1]) else None

    @property
    def width(self) -> int:
        """The number of rows of Λ."""
        return self.tiers[-1].span.stop

    @cached_property
    def free(self) -> tuple[Array, Array]:
        """The rows and columns of Λ that hold θ: each term's lower triangle."""
        pairs = [np.add(np.tril_indices(block.stop - block.start), block.start) for block in self.blocks]
        rows, columns = np.hstack(pairs)
        return rows, columns

    @property
    def size(self) -> int:
        """The length of θ."""
        return len(self.free[0])

    @cached_property
    def noise(self) -> Array:
        """For each row of Λ, 1 / √(rows per level): about the error with which one level's effect is seen."""
        return np.concatenate(
            [np.full(len(tier.columns), np.sqrt(tier.levels / len(tier.codes))) for tier in self.tiers]
        )

    def factor(self, theta: Array) -> Array:
        """Λ from θ, which runs along the last axis."""
        factor = np.zeros((*theta.shape[:-1], self.width, self.width))
        factor[(..., *self.free)] = theta
        return factor

    def roots(self, factor: Array) -> list[Array]:
        """For each term, F such that F F' is the covariance of its raw effects."""
        return [turn.T @ factor[..., block, block] for turn, block in zip(self.whitenings, self.blocks, strict=True)]

    def covariances(self, factor: Array) -> list[Array]:
        """Of each term's raw effects."""
        return [root @ np.swapaxes(root, -1, -2) for root in self.roots(factor)]

    def raw_effects(self, values: Sequence[Array]) -> list[Array]:
        """Each term's effects of its raw columns, (levels, effects), from each tier's b (effects, levels)."""
        found = []
        for block, turn, levels in zip(self.blocks, self.whitenings, self.term_levels, strict=True):
            tier, b = next(pair for pair in zip(self.tiers, values, strict=True) if block.start < pair[0].span.stop)
            found.append(b[block.start - tier.span.start : block.stop - tier.span.start, levels].T @ turn)
        return found

    def copied(self, repeats: Array) -> tuple[Array, Self]:
        """The rows of so many copies of each outermost group, and their structure, where a copy has its own levels."""
        counts = repeats[self.tiers[-1].codes]
        rows = np.repeat(np.arange(len(counts)), counts)
        copies = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
        tiers = []
        for tier in self.tiers:
            levels, codes = np.unique(tier.codes[rows] + copies * tier.levels, return_inverse=True)
            tiers.append(Tier(codes, len(levels), tier.columns[:, rows], tier.span))
        return rows, replace(self, tiers=tiers)

    def effects(self, values: Sequence[Array]) -> Array:
        """Z b of each row, from each tier's b (effects, levels)."""
        parts = [(tier.columns * b[:, tier.codes]).sum(axis=0) for tier, b in zip(self.tiers, values, strict=True)]
        return np.asarray(sum(parts))

    def draw(self, factor: Array, random: np.random.Generator) -> Array:
        """Z b of each row, for new effects b = Λ u with u standard normal."""
        return self.effects(
            [factor[t.span, t.span] @ random.standard_normal((len(t.columns), t.levels)) for t in self.tiers]
        )


def _whitening(columns: Array) -> Array:
    """T, lower triangular, with (T Z)(T Z)' = n I. The columns must be linearly independent."""
    upper = np.linalg.qr(columns.T / np.sqrt(columns.shape[1]), mode="r")
    return np.asarray(np.linalg.inv(upper * np.sign(np.diag(upper))[:, None]).T)
