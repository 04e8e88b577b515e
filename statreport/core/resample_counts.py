"""Drawing with replacement, as counts. Only a generator's raw bits are used, and NumPy keeps those stable.

Picking each of n rows costs more than refitting a linear model to them. But independent Poisson counts, given their
total, are multinomial; so most of a resample is drawn by comparing 16-bit numbers with the Poisson distribution
function, and the few cases that it falls short by are picked one by one.
"""

import math
from functools import cache

import numpy as np

from statreport.core.arrays import Array, spans

CELLS = 1 << 16
COMPARED = 5
"""Counts below this are settled by comparisons alone."""
TILE = 1 << 18
"""So many numbers stay in the processor's cache while they are compared. Four come from each 64 bits."""


def uniform_counts(bits: np.random.BitGenerator, replicates: int, units: int, drawn: int) -> Array:
    """(replicates, units): how often each unit is among `drawn` equally likely picks. Many picks come as bytes."""
    if drawn < 1000:
        return _picked(bits, np.zeros((replicates, units), np.float32), np.full(replicates, drawn))
    rate = (drawn - 3 * math.sqrt(drawn)) / units
    counts = _poisson(bits, rate, replicates * units).reshape(replicates, units)
    lacking = drawn - np.einsum("ru->r", counts, dtype=np.uint32).astype(np.int64)
    counts[lacking < 0] = 0
    return _picked(bits, counts, np.where(lacking < 0, drawn, lacking))


def _uniform(bits: np.random.BitGenerator, size: int) -> Array:
    return (bits.random_raw(size) >> 11).view(np.int64) * 2.0**-53


def _picked(bits: np.random.BitGenerator, counts: Array, picks: Array) -> Array:
    units = counts.shape[1]
    places = (_uniform(bits, int(picks.sum())) * units).astype(np.intp)
    places += np.repeat(np.arange(0, counts.size, units), picks)
    np.add.at(counts.reshape(-1), places, counts.dtype.type(1))
    return counts


@cache
def _distribution(rate: float) -> Array:
    """The Poisson distribution function at 0 to 19, times CELLS."""
    return CELLS * np.cumsum([math.exp(-rate) * rate**k / math.factorial(k) for k in range(20)])


def _poisson(bits: np.random.BitGenerator, rate: float, size: int) -> Array:
    """Poisson counts, by inversion. A number in the tail, or in a cell that straddles two, gets 53 more bits."""
    bounds = _distribution(rate)
    edges = np.minimum(bounds[:COMPARED], CELLS - 1).astype(np.uint16)
    counts = np.empty(size, np.uint8)
    places, unsettled = [], []
    for span in spans(size, TILE):
        tile = counts[span]
        cells = bits.random_raw(-(-len(tile) // 4)).astype("<u8", copy=False).view("<u2")[: len(tile)]
        np.greater(cells, edges[0], out=tile.view(bool))
        for edge in edges[1:-1]:
            tile += (cells > edge).view(np.uint8)
        doubtful = cells >= edges[-1]
        for edge in edges[:-1]:
            doubtful |= cells == edge
        found = doubtful.nonzero()[0]
        places.append(found + span.start)
        unsettled.append(cells[found])
    cells = np.concatenate(unsettled)
    counts[np.concatenate(places)] = np.searchsorted(bounds, cells + _uniform(bits, len(cells)), side="right")
    return counts
