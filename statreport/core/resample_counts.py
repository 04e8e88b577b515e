"""Drawing with replacement, as counts. Only a generator's raw bits are used, and NumPy keeps those stable.

Picking each of n rows costs more than refitting a linear model to them. But independent Poisson counts, given their
total, are multinomial; so most of a resample is drawn by comparing 16-bit numbers with the Poisson distribution
function, and the few cases that it falls short by are picked one by one.
"""

import math
from functools import cache

import numpy as np

from statreport.core.arrays import Array

CELLS = 1 << 16
COMPARED = 5
"""Counts below this are settled by comparisons alone."""


def uniform_counts(bits: np.random.BitGenerator, replicates: int, units: int, drawn: int) -> Array:
    """(replicates, units): how often each unit is among `drawn` equally likely picks."""
    if drawn < 1000:
        return _picked(bits, np.zeros((replicates, units), np.float32), np.full(replicates, drawn))
    rate = (drawn - 3 * math.sqrt(drawn)) / units
    counts = _poisson(bits, rate, replicates * units).reshape(replicates, units).astype(np.float32)
    totals = counts @ np.ones(units, np.float32) if drawn < 1e7 else counts.sum(axis=1, dtype=float)
    lacking = drawn - totals.astype(np.int64)
    counts[lacking < 0] = 0
    return _picked(bits, counts, np.where(lacking < 0, drawn, lacking))


def _uniform(bits: np.random.BitGenerator, size: int) -> Array:
    return (bits.random_raw(size) >> 11).view(np.int64) * 2.0**-53


def _picked(bits: np.random.BitGenerator, counts: Array, picks: Array) -> Array:
    units = counts.shape[1]
    places = (_uniform(bits, int(picks.sum())) * units).astype(np.intp)
    places += np.repeat(np.arange(0, counts.size, units), picks)
    np.add.at(counts.reshape(-1), places, np.float32(1))
    return counts


@cache
def _distribution(rate: float) -> Array:
    """The Poisson distribution function at 0 to 19, times CELLS."""
    return CELLS * np.cumsum([math.exp(-rate) * rate**k / math.factorial(k) for k in range(20)])


def _poisson(bits: np.random.BitGenerator, rate: float, size: int) -> Array:
    """Poisson counts, by inversion. A number in the tail, or in a cell that straddles two, gets 53 more bits."""
    cells = bits.random_raw(-(-size // 4)).astype("<u8", copy=False).view("<u2")[:size]
    bounds = _distribution(rate)
    edges = np.minimum(bounds[:COMPARED], CELLS - 1).astype(np.uint16)
    counts = np.zeros(size, np.uint8)
    doubtful = cells >= edges[-1]
    for edge in edges[:-1]:
        counts += (cells > edge).view(np.uint8)
        doubtful |= cells == edge
    places = np.flatnonzero(doubtful)
    counts[places] = np.searchsorted(bounds, cells[places] + _uniform(bits, len(places)), side="right")
    return counts
