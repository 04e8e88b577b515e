"""One cause's baseline hazard, for a row at the centre of the columns, and its error.

Where d events of any kind are tied, of which e are of this cause, the hazard is Efron's:

    (e / d) sum_{j < d} 1 / (R - (j / d) R_d),

with R the sum of exp(eta) over those at risk, and R_d that over the d.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.efron import Efron
from statreport.core.follow_up import SAME_TIME, Bins, FollowUp
from statreport.core.matrix import Matrix


@dataclass(frozen=True)
class Steps:
    """The risk sets up to a time, in `width` successive runs for each stratum."""

    sets: Array
    codes: Array
    """For each of those sets, its stratum times the width, plus its run."""
    strata: int
    width: int

    @classmethod
    def of(cls, follow_up: FollowUp, time: float, most: int, grid: Array | None = None) -> Self:
        """Samples with other rows share their runs by a `grid`, the sorted times of all their risk sets."""
        sets = np.flatnonzero(follow_up.set_times <= time * (1 + SAME_TIME))
        strata = follow_up.set_strata[sets]
        counts = np.bincount(strata, minlength=int(follow_up.strata.max()) + 1)
        ranks = np.arange(len(sets)) - (np.cumsum(counts) - counts)[strata]
        if grid is not None:
            counts = np.full_like(counts, np.count_nonzero(grid <= time * (1 + SAME_TIME)))
            ranks = np.searchsorted(grid, follow_up.set_times[sets])
        width = int(np.clip(counts.max(), 1, most))
        return cls(sets, strata * width + ranks * width // counts[strata], len(counts), width)

    @property
    def size(self) -> int:
        return self.strata * self.width


def _of_cause(efron: Efron, cause: Array) -> Array:
    """The weight of each set's events that are of the cause."""
    return efron.follow_up.event_sums(efron.event_weights * cause[efron.follow_up.failing])


def log_hazards(efron: Efron, cause: Array, steps: Steps) -> tuple[Array, Array]:
    """(members, steps), minus infinity without an event; and each of the steps' sets' share of its step's hazard.

    Logarithms, since the centre of a limiting fit can lie far from every row.
    """
    hazards = _of_cause(efron, cause) / efron.totals * efron.first[0]
    with np.errstate(divide="ignore"):
        logs = (np.log(hazards) - efron.sums.shift)[:, steps.sets]
        present, starts = np.unique(steps.codes, return_index=True)
        peaks = np.zeros((len(logs), steps.size))
        peaks[:, present] = np.nan_to_num(np.maximum.reduceat(logs, starts, axis=1), neginf=0)
        parts = np.exp(logs - peaks[:, steps.codes])
        sums = Bins(steps.codes, steps.size, len(logs)).sums(parts)
        return peaks + np.log(sums), parts / np.maximum(sums, 1)[:, steps.codes]


def log_hazards_by_times(efron: Efron, cause: Array, by_time: Sequence[Steps]) -> list[Array]:
    """The first of `log_hazards` for each time. Where all sets share a shift, the hazards are summed as they are."""
    if efron.sums.shift.shape[1] > 1:
        return [log_hazards(efron, cause, steps)[0] for steps in by_time]
    hazards = _of_cause(efron, cause) / efron.totals * efron.first[0]
    logs = []
    for steps in by_time:
        starts = np.flatnonzero(np.diff(steps.codes, prepend=-1))
        sums = np.zeros((len(hazards), steps.size))
        sums[:, steps.codes[starts]] = np.add.reduceat(hazards.take(steps.sets, axis=1), starts, axis=1)
        with np.errstate(divide="ignore"):
            logs.append(np.log(sums) - efron.sums.shift)
    return logs


class LogHazard:
    """The logarithm of one fit's baseline hazard in each step, with its derivatives and errors."""

    def __init__(self, efron: Efron, matrix: Matrix, cause: Array, steps: Steps) -> None:
        self.efron = efron
        self.matrix = matrix
        self.cause = cause
        self.steps = steps
        values, shares = log_hazards(efron, cause, steps)
        self.values = values[0]
        self.shares = shares[0]

    def _by_step(self, values: Array) -> Array:
        """The mean of a value of the sets, weighted by their hazards."""
        return np.bincount(self.steps.codes, self.shares * values[0, self.steps.sets], self.steps.size)

    @property
    def mean_times(self) -> Array:
        """When each step's hazard falls."""
        return self._by_step(self.efron.follow_up.set_times[None])

    @cached_property
    def _per_event(self) -> Array:
        failed = _of_cause(self.efron, self.cause)
        return np.divide(1, failed, out=np.zeros(failed.shape), where=failed > 0)

    @cached_property
    def slopes(self) -> Array:
        """The derivatives by the working parameters, (steps, parameters): minus a mean of the columns at risk."""
        efron = self.efron
        slopes = []
        for column in self.matrix.columns:
            whole, part = efron.means(column)
            slopes.append(-self._by_step((efron.second[0] * whole - efron.second[1] * part) / efron.first[0]))
        return np.transpose(slopes)

    @cached_property
    def variances(self) -> Array:
        """The model's variance of each step with the parameters held fixed, when the steps are independent."""
        of_sets = (self._per_event * self.efron.second[0] / self.efron.first[0] ** 2)[0, self.steps.sets]
        return np.bincount(self.steps.codes, self.shares**2 * of_sets, self.steps.size)

    def influences(self, multipliers: Array) -> Array:
        """Each row's weighted influence on a combination of the values, with the parameters held fixed."""
        efron = self.efron
        follow_up = efron.follow_up
        by_set = np.zeros((1, follow_up.sets))
        by_set[0, self.steps.sets] = self.shares * multipliers[self.steps.codes]
        per_event = by_set / (efron.failed * efron.first[0])
        slopes = -efron.accumulate(per_event * efron.second[0], per_event * efron.second[1])[0]
        slopes -= np.ravel(efron.sums.through_censoring(np.ones(len(slopes)), efron.rate * per_event * efron.second[0]))
        slopes[follow_up.failing] += (by_set * self._per_event)[0, follow_up.own_set] * self.cause[follow_up.failing]
        return slopes * efron.weights[0]
