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
TILE_CELLS = 1 << 18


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


def _solved(block: Block) -> Array:
    """By Newton's method from zero, with halving. A column that is constant within strata stays at zero."""
    peer, point = CoxPeer(), np.zeros(block.columns.shape[1])
    for _ in range(30):
        [value], [score] = peer.evaluate(block, point[None])
        step = np.linalg.lstsq(peer.information(block, point), score, rcond=1e-10)[0]
        if step @ score < 1e-12:
            return point
        while peer.evaluate(block, (point + step)[None])[0][0] < value - 1e-9:
            step /= 2
        point += step
    raise NoAnswerError("its Cox model did not converge")


def standardised_areas(
    causes: Sequence[tuple[Block, bool]],
    counted: Array,
    arms: Sequence[tuple[Array, Array]],
    shares: Array,
    until: float,
) -> Array:
    """Each arm's mean over the rows of ∫ F dt, with a step at every time of an event.

    Each cause has its rows, and whether it has coefficients. `counted` are the endings that the baselines count.
    Each arm has the rows' columns and strata as they would be in it.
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
    for code, (rows, adjusted) in enumerate(causes, 1):
        scaled = replace(rows, columns=(rows.columns - centre) / spread)
        point = _solved(scaled) if adjusted else np.zeros(len(centre))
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
            steps, members = np.array(hazards)[:, own], np.flatnonzero(cells == cell)
            for part in np.array_split(members, 1 + len(members) * own.sum() // TILE_CELLS):
                total = risks[:, part].T @ steps
                falls = -np.diff(np.exp(-total.cumsum(axis=1)), prepend=1)
                risk = (falls * np.outer(risks[0, part], steps[0]) / total).cumsum(axis=1)
                areas[arm] += _areas(times[own], shares[part] @ risk, until).sum()
    return areas
