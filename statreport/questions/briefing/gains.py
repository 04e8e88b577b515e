"""How much of the outcome lies among the held-out cases that rank highest."""

from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.core.proportions import wilson
from statreport.questions.validation.row_means import RowMeans, RowStatistic
from statreport.results.briefing_records import TOP_SHARE, Gains

SHARES = np.arange(1, 21) / 20
NEAR_THE_CUT = 0.05
FEWEST_A_FOLD = 5
"""Independent units. A fold with fewer has no top fifth of its own."""
SHARED_TRAINING = np.sqrt(2)
"""Across folds, each row of a pair trains the other's prediction. Where nothing predicts, that doubles the variance."""


class RankedRows:
    """Rows from the highest score down. Tied rows share their places, so the order of the file decides nothing.

    Each fold is ranked alone. Its model is high where its own rows are low, so pooling would put the worst folds first.
    """

    def __init__(self, scores: Array, weights: Array, folds: Array | None = None) -> None:
        self.sizes, self.before = np.zeros((2, len(scores)))
        for rows in [slice(None)] if folds is None else (folds == fold for fold in np.unique(folds)):
            # Rounding keeps ties that the last digits would break.
            places = np.unique(-scores[rows].round(10), return_inverse=True)[1]
            sizes = np.bincount(places, weights[rows]) / (weights[rows].sum() or 1)
            self.sizes[rows], self.before[rows] = sizes[places], (sizes.cumsum() - sizes)[places]

    def within(self, share: float) -> Array:
        """How much of each row lies in the top `share` of the weight."""
        return np.clip((share - self.before) / np.maximum(self.sizes, 1e-300), 0, 1)


def gains(
    scores: Array, values: Array, means: RowMeans, *, is_mean: bool, source: Any, folds: Array | None = None
) -> Gains:
    """With s marking the top share q, those rows hold C = Σ w s y / Σ w y, and have the mean Σ w s y / (q Σ w).

    The cut is itself estimated. With m the mean of y near it, a row's influence on D = Σ w (s - q) y / Σ w is
    w ((y - m)(s - q) - D) / Σ w, and that on C = q + D / ȳ follows. C has Wilson's interval for C (1 - C) / SE² events.
    """
    shares = means.weights / means.weights.sum()
    if folds is not None and means.sampling.count_units(means.sampling.cases) < FEWEST_A_FOLD * len(np.unique(folds)):
        folds = None
    ranking = RankedRows(scores, shares, folds)
    overall = means.mean(values)
    held = np.array([shares @ (ranking.within(share) * values) for share in SHARES])
    top = ranking.within(TOP_SHARE)
    near = shares * (ranking.within(TOP_SHARE + NEAR_THE_CUT) - ranking.within(TOP_SHARE - NEAR_THE_CUT))
    excess = float(shares @ ((top - TOP_SHARE) * values))
    influence = shares * ((values - near @ values / near.sum()) * (top - TOP_SHARE) - excess)
    widening = 1.0 if source == "validation" else SHARED_TRAINING
    if is_mean:
        captured = None
        _, lower, upper = means.symmetric(RowStatistic(excess / TOP_SHARE, widening * influence / TOP_SHARE))
    else:
        captured = float(np.clip(TOP_SHARE + excess / overall.value, 0, 1))
        error = means.error((influence - excess / overall.value * overall.influence) / overall.value)
        events = means.sampling.count_units(means.sampling.cases * (values > 0))
        size = captured * (1 - captured) / error**2 if 1e-9 < captured < 1 - 1e-9 and error > 0 else events
        lower, upper = map(float, wilson(np.array(captured), np.array(size / widening**2), means.critical))
    return Gains(
        source=source,
        n=int(means.sampling.cases.sum()),
        overall=overall.value,
        top=overall.value + excess / TOP_SHARE,
        captured=captured,
        lower=lower,
        upper=upper,
        beats_chance=bool(lower > (0 if is_mean else TOP_SHARE)),
        shares=SHARES.tolist(),
        curve=(held / (SHARES if is_mean else overall.value)).tolist(),
    )
