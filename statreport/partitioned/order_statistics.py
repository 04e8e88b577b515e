"""Exact quantiles from histograms: each pass narrows the range that holds a wanted rank, until it is one value."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.partitioned.passes import PartitionedTable
from statreport.partitioned.sums import Greatest, Moments

BINS = 1 << 13
Numbers = Callable[[Design], Array]
"""Some numbers of a block, without gaps."""


class Bracket(NamedTuple):
    low: float
    high: float
    below: int
    """How many values are less than `low`."""


@dataclass(frozen=True)
class Sketch:
    """Values and frequencies, whose quantiles at the shares that were asked for are those of all the numbers."""

    values: Array
    weights: Array

    @classmethod
    def of(cls, found: dict[int, Bracket]) -> Self:
        ranks = sorted(found)
        return cls(np.array([found[rank].low for rank in ranks]), np.diff(ranks, prepend=-1).astype(float))


def sketches(table: PartitionedTable, wanted: Sequence[tuple[Numbers, Moments]], shares: ArrayLike) -> list[Sketch]:
    brackets = []
    for _, moments in wanted:
        last = moments.n - 1
        # A rank either side of those that a quantile lies between allows for the rounding of its position.
        ranks = np.clip(np.floor(np.asarray(shares) * last)[:, None] + np.arange(-1, 3), 0, last).astype(int)
        low, high = Bracket(moments.low, moments.low, 0), Bracket(moments.high, moments.high, last)
        brackets.append(dict.fromkeys(ranks.ravel().tolist(), low._replace(high=moments.high)) | {0: low, last: high})
    while any(open_ones := [list({one for one in found.values() if one.low < one.high}) for found in brackets]):
        counted = table.summed(partial(_histograms, [numbers for numbers, _ in wanted], open_ones))
        for found, asked, histograms in zip(brackets, open_ones, counted, strict=True):
            for rank, bracket in found.items():
                if bracket in asked:
                    counts, ends = histograms[asked.index(bracket)]
                    reached = bracket.below + np.cumsum(counts)
                    place = np.searchsorted(reached, rank, side="right")
                    found[rank] = Bracket(-ends.value[0, place], ends.value[1, place], reached[place] - counts[place])
    return list(map(Sketch.of, brackets))


def _histograms(
    wanted: Sequence[Numbers], brackets: Sequence[Sequence[Bracket]], block: Design
) -> list[list[tuple[Array, Greatest]]]:
    ordered = (np.sort(numbers(block)) if some else np.zeros(0) for numbers, some in zip(wanted, brackets, strict=True))
    return [[_histogram(values, one) for one in some] for values, some in zip(ordered, brackets, strict=True)]


def _histogram(ordered: Array, bracket: Bracket) -> tuple[Array, Greatest]:
    """Each bin's count; and minus its least value, and its greatest. The last bin holds `high` alone."""
    ordered = ordered[np.searchsorted(ordered, bracket.low) : np.searchsorted(ordered, bracket.high, side="right")]
    starts = np.searchsorted(ordered, np.linspace(bracket.low, bracket.high, BINS).clip(None, bracket.high))
    counts = np.diff(starts, append=len(ordered))
    ends = np.full((2, BINS), -np.inf)
    filled = counts > 0
    ends[:, filled] = -ordered[starts[filled]], ordered[(starts + counts - 1)[filled]]
    return counts, Greatest(ends)
