"""Poisson regression with an effect for every level, by Newton's method on swept columns.

At the means μ, a step is the regression of (y - μ) / μ on the columns and the levels' dummies, with the weights w μ.
The dummies are swept out and never built.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.poisson_loss import LARGEST_LOG
from statreport.core.sweeping import Sweeper, UnsettledError

MOST_STEPS = 200
SETTLED = 1e-7
"""The last step moves no linear predictor by more."""
SINKING = 1e-4
FAR = 30.0
"""How far a mean that tends to zero is sent down, on the log scale."""
UNINFORMED = 1e-13


@dataclass(frozen=True)
class PoissonSummit:
    slopes: Array
    eta: Array
    """With the offset and the effects."""
    columns: Array
    """Swept under the weights w μ."""
    vanished: Array
    """The rows whose mean tends to zero, since nothing in the counts holds it up."""
    null: Array
    """Orthonormal directions of the slopes about which the other rows say nothing."""
    history: list[float]
    """Σ w (μ - y η) before each step."""


def climb_with_effects(
    columns: Array, counts: Array, weights: Array, codes: Sequence[Array], eta: Array, settled: float = SETTLED
) -> PoissonSummit:
    """From the linear predictors `eta`, to which the slopes are added. The `columns` are about 1 in size.

    A step that lowers only rows with no count, and moves no other, proves that those are separated.
    """
    events = weights * counts
    totals = [np.bincount(levels, events) for levels in codes]
    vanished = np.any([(total == 0)[levels] for total, levels in zip(totals, codes, strict=True)], axis=0)
    vanished &= weights > 0
    live = weights * ~vanished
    eta, columns, slopes = eta.copy(), columns.copy(), np.zeros(len(columns))
    history = []
    for _ in range(MOST_STEPS):
        expected = live * _means(eta)
        for total, levels in zip(totals, codes, strict=True):  # each effect alone has a closed form
            ratios = np.divide(total, np.bincount(levels, expected), out=np.ones(len(total)), where=total > 0)
            eta += np.log(ratios)[levels]
            expected *= ratios[levels]
        history.append(float(expected.sum() - events @ eta))
        step, move, null = _newton_step(columns, events, expected, codes)
        sizes = np.abs(move) * (live > 0)
        sinking = (move < -SINKING) & (counts == 0) & (live > 0)
        length = 1.0
        if (sizes * ~sinking).max() <= settled:
            if not sinking.any():
                eta += move
                eta[vanished] = np.minimum(eta[vanished], np.log(events.sum() / weights.sum()) - FAR)
                return PoissonSummit(slopes + step, eta, columns, vanished, null, history)
            vanished |= sinking
            live = weights * ~vanished
        elif sizes.max() > 0.5:  # a shorter step is sure to gain
            while length > 1e-12 and live @ _means(eta + length * move) - events @ (eta + length * move) > history[-1]:
                length /= 2
        eta += length * move
        slopes += length * step
    raise UnsettledError


def _means(eta: Array) -> Array:
    return np.asarray(np.exp(eta.clip(-LARGEST_LOG, LARGEST_LOG)))


def _newton_step(columns: Array, events: Array, expected: Array, codes: Sequence[Array]) -> tuple[Array, Array, Array]:
    """Of the slopes and of the linear predictors; and the uninformed directions. It sweeps `columns` in place."""
    sweeper = Sweeper(codes, expected)
    for column in columns:
        column[:] = sweeper.residuals(column)
    residuals = events - expected
    values, vectors = np.linalg.eigh((columns * expected) @ columns.T)
    kept = values > UNINFORMED * expected.sum()
    step = vectors[:, kept] @ (columns @ residuals @ vectors[:, kept] / values[kept])
    effects = sweeper.split(np.divide(residuals, expected, out=np.zeros(len(events)), where=expected > 0))[1]
    move = step @ columns + sum(effect[levels] for effect, levels in zip(effects, codes, strict=True))
    return step, move, vectors[:, ~kept].T
