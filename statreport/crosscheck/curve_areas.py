"""The time lost to an event, as the area under its risk: from statsmodels' curves, or from Cox models solved here."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.cox_peer import CoxPeer, EventTerms
from statreport.crosscheck.peers.peer import NoAnswerError
from statreport.crosscheck.survival_curves import FollowedRows

MOST_CELLS = 30_000_000
TILE_CELLS = 1 << 16


def _areas(times: Array, heights: Array, horizon: float) -> Array:
    """Under each step of a function, up to the horizon."""
    return np.asarray(heights * np.diff(np.minimum(np.append(times, horizon), horizon)))


def area_under_risk(rows: FollowedRows, horizon: float) -> tuple[float, float]:
    """With Greenwood's error √Σ A² d / (n (n - d)), A being the area under S after each time; NaN if events compete."""
    if (rows.endings > 1).any():
        curve = rows.incidence(rows.endings == 1)
        return float(_areas(curve.times, curve.values, horizon).sum()), np.nan
    curve = rows.survival()
    later = np.cumsum(_areas(curve.times, curve.values, horizon)[::-1])[::-1]
    terms = np.nan_to_num(np.diff((curve.errors / curve.values) ** 2, prepend=0))
    return float(_areas(curve.times, 1 - curve.values, horizon).sum()), float(np.sqrt(later**2 @ terms))


def standardised_areas(
    causes: Sequence[tuple[Block, Array | None]],
    counted: Array,
    arms: Sequence[tuple[Array, Array]],
    shares: Array,
    until: float,
) -> Array:
    """Each arm's mean over the rows of ∫ F dt, with a step at every time of an event.

    Each cause has its rows, and where its coefficients start, if it has any. `counted` are the endings that the
    baselines count. Each arm has the rows' columns and strata as they would be in it.
    """
    block = causes[0][0]
    assert block.times is not None
    assert block.strata is not None
    terms = EventTerms(replace(block, outcome=(counted > 0).astype(int)))
    if len(terms.ties) * len(shares) > MOST_CELLS:
        raise NoAnswerError("there are too many rows and events")
    first = terms.failed[np.unique(terms.moment, return_index=True)[1]]
    times, strata = block.times[first, -1], block.strata[first]
    centre, spread = block.columns.mean(axis=0), block.columns.std(axis=0)
    centre[0], spread[spread == 0] = 0, 1

    hazards, predictors = [], []
    for code, (rows, start) in enumerate(causes, 1):
        scaled = replace(rows, columns=(rows.columns - centre) / spread)
        point = (
            np.zeros(len(centre)) if start is None else CoxPeer().maximum(scaled, np.append(0, (start * spread)[1:]))
        )
        offset = 0 if rows.offset is None else rows.offset
        sums = terms.over_rows(np.exp(scaled.columns @ point + offset) * rows.weights)
        ended = np.bincount(terms.moment, (rows.weights * (counted == code))[terms.failed])
        hazards.append(np.bincount(terms.of_term, 1 / sums) * ended / terms.ties)
        predictors.append([(columns - centre) / spread @ point + offset for columns, _ in arms])

    areas = np.zeros(len(arms))
    for arm, (_, cells) in enumerate(arms):
        risks = np.exp([of_cause[arm] for of_cause in predictors])
        for cell in np.unique(cells):
            own = (strata == cell) & (times < until)
            members = cells == cell
            risk = _mean_risk(np.array(hazards)[:, own], risks[:, members], shares[members])
            areas[arm] += _areas(times[own], risk, until).sum()
    return areas


def _mean_risk(steps: Array, risks: Array, shares: Array) -> Array:
    """Σ s F after each of the hazards' steps, (causes, steps), of rows with these relative risks, (causes, rows)."""
    keys = np.sqrt(np.arange(2, len(risks) + 2)) @ np.log(risks)  # rows that are alike are summed once
    _, first, same = np.unique(keys, return_index=True, return_inverse=True)
    risks, shares, reached = risks[:, first], np.bincount(same, shares), steps.cumsum(axis=1)
    if len(steps) == 1 and reached.size and np.isfinite(logs := np.log(reached[0])).all():
        # Then F is a smooth function of log H, which a polynomial follows to about 1e-11.
        degree = 16 + int(8 * np.ptp(logs))
        if degree < len(logs) and np.ptp(logs) > 0:
            curve = np.polynomial.Chebyshev.interpolate(
                lambda at: -np.expm1(-np.outer(np.exp(at), risks[0])) @ shares, degree, logs[[0, -1]]
            )
            return np.asarray(curve(logs))
    gains, before = np.zeros(steps.shape[1]), -np.pad(reached, ((0, 0), (1, 0)))
    for part in np.array_split(np.arange(len(shares)), 1 + len(shares) * len(gains) // TILE_CELLS):
        survival = np.exp(risks[:, part].T @ before)
        gains += (shares[part] * risks[0, part]) @ ((survival[:, :-1] - survival[:, 1:]) / (risks[:, part].T @ steps))
    return np.asarray(np.cumsum(gains * steps[0]))
