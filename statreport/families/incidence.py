"""A row's risk of the event, from its hazard of each cause in successive steps of time.

With x_ks the hazard of cause k in step s, X_s their sum over the causes, and the event as cause 1:

    F = sum_s exp(-sum_{u < s} X_u) (x_1s / X_s) (1 - exp(-X_s)).

That is 1 - exp(-sum_s x_1s) where nothing competes, so one step is then enough.
"""

import numpy as np

from statreport.core.arrays import Array
from statreport.families.link import MonotoneLink

RUNS = 5
CERTAIN = 50.0
SLIGHT = 1e-6
"""A smaller hazard is treated by its series."""


class RiskOfLogHazard(MonotoneLink):
    bounds = (0.0, 1.0)

    def bounded(self, values: Array) -> Array:
        return -np.expm1(-np.exp(np.minimum(values, CERTAIN)))

    def density(self, eta: Array) -> Array:
        return np.exp(eta - np.exp(np.minimum(eta, CERTAIN)))


RISK = RiskOfLogHazard()


def _parts(logs: Array) -> tuple[Array, Array, Array, Array]:
    """The hazards, their sums X, the event's hazard times survival to its step, and (1 - exp(-X)) / X."""
    hazards = np.exp(np.minimum(logs, CERTAIN))
    total = np.maximum(hazards.sum(axis=0), np.finfo(hazards.dtype).tiny)
    reaching = hazards[0].copy()
    reaching[1:] *= np.exp(-np.cumsum(total[:-1], axis=0))
    return hazards, total, reaching, -np.expm1(-total) / total


def incidence(logs: Array) -> Array:
    """F, from log hazards of the shape (causes, steps, ...)."""
    if logs.shape[:2] == (1, 1):
        return RISK.bounded(logs[0, 0])
    _, _, reaching, spared = _parts(logs)
    return np.asarray((reaching * spared).sum(axis=0))


def incidence_slopes(logs: Array) -> Array:
    """The derivatives of F by each of those log hazards."""
    if logs.shape[:2] == (1, 1):
        return RISK.density(logs)
    return summed_gains(logs, 1.0)[1]


def summed_gains(logs: Array, worth: Array | float) -> tuple[Array, Array]:
    """The sum of what F gains in each step times the step's `worth`, and its derivatives by the log hazards."""
    hazards, total, reaching, spared = _parts(logs)
    reaching *= worth
    gains = reaching * spared
    later = np.zeros(gains.shape)
    later[:-1] = np.cumsum(gains[:0:-1], axis=0)[::-1]
    bend = np.where(total < SLIGHT, -0.5, (np.exp(-total) - spared) / np.maximum(total, SLIGHT))
    slopes = hazards * (reaching * bend - later)
    slopes[0] += gains
    return gains.sum(axis=0), slopes


class SharedBaseline:
    """`summed_gains` of rows whose hazards are x_ks = b_ks r_k, none of them CERTAIN.

    Sums over the causes and over earlier steps are then products of matrices, and no array has an axis for both.
    """

    def __init__(self, logs: Array, eta: Array, worth: Array | float = 1.0) -> None:
        """log b is (causes, steps), and log r is (causes, rows)."""
        self.steps, self.relative = np.exp(logs), np.exp(eta)
        self.before = np.zeros(logs.shape)
        np.cumsum(self.steps[:, :-1], axis=1, out=self.before[:, 1:])
        self.minus_total = -np.maximum(self.steps, 1e-200).T @ self.relative
        self.fall = np.expm1(self.minus_total)
        self.spared = self.fall / self.minus_total
        self.reaching = np.exp(-self.before.T @ self.relative)
        self.worths = self.steps[0] * worth
        self.gaining = self.reaching * self.spared
        self.values = self.relative[0] * (self.worths @ self.gaining)

    @staticmethod
    def suits(logs: Array, eta: Array) -> bool:
        return bool(np.abs(eta).max() < 100 and logs.max() + eta.max() < CERTAIN)

    def slopes(self, weights: Array) -> tuple[Array, Array]:
        """Each row's derivatives by its log r, and those of the weighted sum by log b."""
        bending = (self.spared - 1 - self.fall) / np.minimum(self.minus_total, -SLIGHT)
        bending[self.minus_total > -SLIGHT] = -0.5
        bending *= self.reaching
        both = self.relative * self.relative[0]
        by_eta = both * ((self.steps * self.worths) @ bending - (self.before * self.worths) @ self.gaining)
        by_eta[0] += self.values
        both *= weights
        by_logs = both @ bending.T * self.worths
        by_logs[:, :-1] -= np.cumsum((both @ self.gaining.T * self.worths)[:, :0:-1], axis=1)[:, ::-1]
        by_logs *= self.steps
        by_logs[0] += self.gaining @ (self.relative[0] * weights) * self.worths
        return by_eta, by_logs


def runs_of(width: int) -> Array:
    """(runs, steps): which steps each of RUNS runs holds. Errors are stored for runs, and not for every step."""
    return np.arange(width) * RUNS // width == np.arange(RUNS)[:, None]
