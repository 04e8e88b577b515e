"""Pairing each exposed row with its nearest unexposed neighbour on a line, without replacement."""

import heapq

import numpy as np

from statreport.core.arrays import Array

STEPS = 1 << 24
"""Distances are counted in so many steps to a caliper, so that rounding decides no tie."""


def nearest_pairs(scores: Array, exposed: Array, caliper: float, lots: Array) -> Array:
    """(pairs, 2): the exposed and the unexposed row. The closest pair is taken first, while any is within the caliper.

    Equal scores and distances go by the rows' `lots`. The closest pair always lies side by side among the rows that are
    left, so a heap of neighbours finds it, and the whole takes O(n log n).
    """
    grid = np.rint((scores - scores.min()) * (STEPS / caliper)).astype(np.int64)
    order = np.lexsort((lots, grid))
    grid, sides, lots = grid[order], exposed[order], lots[order]
    gaps = np.diff(grid)
    lefts = np.flatnonzero((sides[1:] != sides[:-1]) & (gaps <= STEPS))
    heap = list(zip(gaps[lefts].tolist(), lots[lefts].tolist(), lefts.tolist(), (lefts + 1).tolist(), strict=True))
    heapq.heapify(heap)
    count = len(grid)
    places, side, lot = grid.tolist(), sides.tolist(), lots.tolist()
    before, after = list(range(-1, count - 1)), list(range(1, count + 1))
    free = [True] * count
    pairs = []
    while heap:
        *_, left, right = heapq.heappop(heap)
        if not (free[left] and free[right]):
            continue
        free[left] = free[right] = False
        pairs.append((left, right) if side[left] else (right, left))
        left, right = before[left], after[right]
        if left >= 0:
            after[left] = right
        if right < count:
            before[right] = left
            if left >= 0 and side[left] != side[right] and (gap := places[right] - places[left]) <= STEPS:
                heapq.heappush(heap, (gap, lot[left], left, right))
    return order[np.array(pairs, int).reshape(-1, 2)]
