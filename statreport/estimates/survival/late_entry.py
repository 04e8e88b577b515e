"""Where estimates of survival start, when rows enter late.

One death among the first two to enter halves a curve for good, and among one ends it. So a curve starts once enough
are at risk, and is conditional on being free of the event then (Tsai, Jewell and Wang, 1987).
"""

import math
from collections.abc import Sequence

import numpy as np

from statreport.core.arrays import Array

ENOUGH_AT_RISK = 10
"""Or half of the most who ever are at once, if that is fewer."""
GRID = 250
"""The most steps of time that a figure can tell apart."""


def round_step(span: float, most: int) -> tuple[float, int]:
    """The least of 1, 2 or 5 times a power of ten that covers the span in so many steps, and its decimals."""
    power = math.floor(math.log10(span / most))
    return next(size for digit in (1, 2, 5, 10) if (size := digit * 10.0**power) >= span / most), -power


def _at_risk(times: Array, cases: Array, moments: Array, side: str) -> Array:
    """The cases at risk at each moment ("left"), or just after it ("right")."""
    passed = []
    for bound in times:
        order = np.argsort(bound)
        passed.append(np.append(0, np.cumsum(cases[order]))[np.searchsorted(bound[order], moments, side)])  # type: ignore[call-overload]
    return np.asarray(passed[0] - passed[1])


def _enough(times: Array, cases: Array) -> tuple[float, float]:
    """How many must be at risk, and when most are."""
    entries = np.unique(times[0])
    sizes = _at_risk(times, cases, entries, "right")
    return min(ENOUGH_AT_RISK, sizes.max() / 2), float(entries[sizes.argmax()])


def _exact_start(times: Array, ended: Array, cases: Array) -> float | None:
    """The first entry that makes enough, after the last event among too few on the way up to the most."""
    enough, peak = _enough(times, cases)
    early = times[1, ended & (times[1] <= peak)]
    early = early[_at_risk(times, cases, early, "left") < enough]
    if not len(early):
        return None
    entries = np.unique(times[0, times[0] >= early.max()])
    return float(entries[_at_risk(times, cases, entries, "right") >= enough][0])


def starts(times: Array, ended: Array, cases: Array, groups: Sequence[Array]) -> list[float | None]:
    """For each group of rows, a round time up to which its events are left out; None if none need be.

    The groups share one if all have enough at risk then, so that their curves can be compared.
    """
    if len(times) == 1:
        return [None] * len(groups)
    step, decimals = round_step(float(np.ptp(times)), GRID)
    exact = [_exact_start(times[:, rows], ended[rows], cases[rows]) for rows in groups]
    rounded = [None if start is None else round(math.ceil(start / step - 1e-9) * step, decimals) for start in exact]
    if all(start is None for start in rounded):
        return rounded
    shared = max(start for start in rounded if start is not None)
    for rows in groups:
        there = _at_risk(times[:, rows], cases[rows], np.array([shared]), "right")[0]
        if there < _enough(times[:, rows], cases[rows])[0] and times[0, rows].min() < shared:
            return rounded
    return [shared] * len(groups)


def after(start: float | None, times: Array, endings: Array) -> Array:
    """The rows' endings, with those up to the start taken as censored."""
    return endings if start is None else endings * (times[-1] > start)
