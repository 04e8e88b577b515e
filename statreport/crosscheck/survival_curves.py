"""Kaplan-Meier and Aalen-Johansen curves, by statsmodels' SurvfuncRight and CumIncidenceRight."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.cox_peer import SAME_TIME, ranked_times


@dataclass(frozen=True, kw_only=True)
class StepCurve:
    """A step function, with its standard errors or NaN."""

    times: Array
    values: Array
    errors: Array
    start: float

    def at(self, moments: Array) -> tuple[Array, Array]:
        passed = np.searchsorted(self.times, moments * (1 + SAME_TIME), side="right")
        return np.append(self.start, self.values)[passed], np.append(0, self.errors)[passed]


@dataclass(frozen=True, kw_only=True)
class FollowedRows:
    """Some rows, of which at least one ended in an event."""

    times: Array
    """(rows, 1 or 2): the stop, after any start."""
    endings: Array
    """0 for censoring, 1 for the event, and more for those that compete."""
    weights: Array

    @property
    def enters_late(self) -> bool:
        return bool(self.times.shape[1] == 2)

    @cached_property
    def _ranks(self) -> tuple[Array, Array]:
        return ranked_times(self.times, self.endings > 0)

    def _times_of(self, ranks: Array) -> Array:
        times = np.zeros(self._ranks[1].max() + 1)
        times[self._ranks[1]] = self.times[:, -1]
        return np.asarray(times[ranks.astype(int)])

    @cached_property
    def _survival(self) -> Any:
        from statsmodels.duration.survfunc import SurvfuncRight

        starts, stops = self._ranks
        return SurvfuncRight(stops, self.endings > 0, starts if self.enters_late else None, freq_weights=self.weights)

    def survival(self) -> StepCurve:
        """S = Π (1 - d / n), with Greenwood's error S √Σ d / (n (n - d)): under weights statsmodels gives another."""
        curve = self._survival
        terms = curve.n_events / (curve.n_risk * (curve.n_risk - curve.n_events))
        errors = curve.surv_prob * np.sqrt(np.cumsum(np.where(curve.surv_prob > 1e-9, terms, np.nan)))
        return StepCurve(times=self._times_of(curve.surv_times), values=curve.surv_prob, errors=errors, start=1.0)

    def incidence(self, kind: Array) -> StepCurve:
        """Σ S(t-) d / n, for the events d that `kind` marks. With late entry it is summed here, and has no errors."""
        from statsmodels.duration.survfunc import CumIncidenceRight

        stops = self._ranks[1]
        if self.enters_late or not kind.any():
            curve = self._survival
            events = np.bincount(stops, self.weights * kind)[curve.surv_times.astype(int)]
            values = np.cumsum(np.append(1, curve.surv_prob[:-1]) * events / curve.n_risk)
            return StepCurve(times=self._times_of(curve.surv_times), values=values, errors=values * np.nan, start=0.0)
        weights = self.weights if (self.weights != 1).any() else None
        curve = CumIncidenceRight(stops, np.where(kind, 1, 2 * (self.endings > 0)), freq_weights=weights)
        errors = curve.cinc[0] * np.nan if weights is not None else curve.cinc_se[0]
        return StepCurve(times=self._times_of(curve.times), values=curve.cinc[0], errors=errors, start=0.0)


def log_log_limits(survival: Array, errors: Array, critical: float) -> Array:
    """S to the power of exp(+-z se / (S log S)), lower and then upper."""
    return np.asarray(survival ** np.exp(np.outer([-critical, critical], errors / (survival * np.log(survival)))))


def median(times: Array, survival: Array) -> float:
    """The first time at or under a half; midway to the next fall, if it is exactly a half."""
    under = times[survival < 0.5 - 1e-9]
    level = times[np.abs(survival - 0.5) <= 1e-9]
    ends = [*level[:1], *under[:1]]
    return float(np.mean([min(ends), ends[-1]])) if ends else np.nan
