"""What was observed in each group: Kaplan-Meier curves and medians, or where events compete, cumulative incidences."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.core.follow_up import SAME_TIME
from statreport.data.designs.status import Endings
from statreport.estimates.comparisons import groups_of, rows_in
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.survival.late_entry import GRID, after, round_step, starts
from statreport.estimates.survival.product_limit import Curve
from statreport.estimates.survival.risk_plan import MOST_GROUPS
from statreport.results.survival_records import Incidence, IncidenceCurve, KaplanMeier, SurvivalAt, SurvivalGroup
from statreport.study.spellings import level_text

TICKS = 6
MOST_TICKS = 10
ROBUST_CELLS = 20_000_000
"""Rows times event times up to which the jackknife's variance is found at each. Beyond that it is interpolated."""
FEWEST_VARIANCES = 30


def durations(times: Array) -> Array:
    return np.asarray(times[1] - times[0] if len(times) == 2 else times[0])


def median_follow_up(times: Array, endings: Array, weights: Array) -> float:
    """By the reverse Kaplan-Meier method, of the time from entry. Each row must be all of someone's follow-up."""
    if endings.all():
        return np.nan
    curve = Curve.of(durations(times)[None], endings == 0, weights)
    return curve.median(curve.survival)


def exposure_groups(fit: LikelihoodEstimates) -> dict[str, Array]:
    """The rows in which each level of a categorical exposure was observed; or none."""
    design = fit.design
    levels = groups_of(design, design.exposure) if design.exposure else []
    if design.exposure is None or len(levels) > MOST_GROUPS:
        return {}
    observed = ~design.imputed([design.exposure])
    cells = {str(level_text(level)): rows_in(design, {design.exposure: level}) & observed for level in levels}
    return {level: np.flatnonzero(rows) for level, rows in cells.items() if rows.any()}


@dataclass(frozen=True, kw_only=True)
class ObservedGroup:
    fit: LikelihoodEstimates
    term: str | None
    level: str | None
    rows: Array
    endings: Array
    """Of these rows."""
    start: float | None
    reach: float = 0.0
    """The end of a longer time axis that its curve shares, and whose step its ticks take."""

    @cached_property
    def times(self) -> Array:
        return _times(self.fit)[:, self.rows]

    @cached_property
    def curve(self) -> Curve:
        return Curve.of(self.times, after(self.start, self.times, self.endings) > 0, self.fit.weights[self.rows])

    @property
    def first(self) -> float:
        entry = float(self.times[0].min()) if len(self.times) == 2 else 0.0
        return max(entry, self.start or 0.0)

    @property
    def left_out(self) -> int:
        """The events, of any kind, up to the start."""
        return int(self.fit.cases[self.rows] @ (self.endings != after(self.start, self.times, self.endings)))

    def _variances(self, kind: Array, passed: Array) -> Array:
        """Of the incidence after so many times of events, by the infinitesimal jackknife."""
        influence = np.zeros((1, len(self.fit.weights)))
        variances = []
        for count in passed.tolist():
            influence[0, self.rows] = self.curve.influence(kind, count)
            variances.append(self.fit.model.sampling.total_covariance(influence)[0, 0])
        return np.array(variances)

    def _spread_over(self, passed: Array) -> Array:
        """As many of these as the jackknife can afford."""
        count = min(len(passed), max(FEWEST_VARIANCES, ROBUST_CELLS // len(self.fit.weights)))
        return passed[np.unique(np.linspace(0, len(passed) - 1, count).round().astype(int))]

    @cached_property
    def _critical(self) -> float:
        """NaN within a single cluster, where the rows' influences cancel and say nothing of the error."""
        sampling = self.fit.model.sampling
        units = sampling.on_rows(self.rows).units
        degrees = sampling.degrees(None)
        if self.fit.correction:  # a group's curve rests on its own clusters alone
            degrees = min(degrees, max(units - 1, 1))
        return np.nan if units < 2 else float(critical_value(self.fit.study.confidence, degrees))

    def _with_limits(self, incidence: Array, variance: Array) -> Array:
        """The estimate, its error, and its limits on the scale of log(-log(1 - F))."""
        error = np.sqrt(variance) * (np.nan if np.isnan(self._critical) else 1)
        with np.errstate(all="ignore"):
            hazard = -np.log1p(-np.where(incidence < 1 - 1e-12, incidence, np.nan))
            margin = self._critical * error / (1 - incidence) / hazard
            limits = -np.expm1(-hazard * np.exp([-margin, margin]))
        return np.array([incidence, error, *limits])

    @cached_property
    def _survival(self) -> Array:
        """S(t) = Π (1 - d / n) with its limits, at each time of an event: by Greenwood's variance, unless robust."""
        curve = self.curve
        variance = curve.greenwood
        if self.fit.model.sampling.robust and (alive := np.count_nonzero(curve.survival > 0)):
            passed = self._spread_over(np.arange(1, alive + 1))
            ratios = self._variances(self.endings > 0, passed) / variance[passed - 1]
            variance = variance * np.interp(np.arange(1, len(variance) + 1), passed, ratios)
        _, _, lower, upper = self._with_limits(1 - curve.survival, variance)
        return np.array([curve.survival, 1 - upper, 1 - lower])

    def _rate(self, lengths: Array) -> Array:
        """r = Σ w d / Σ w t and its limits: Garwood's, the gamma quantiles of shapes D and D + 1 over the time.

        Under a robust scheme they are r exp(± c s / r), where s is the error of the total of w (d - r t) / Σ w t.
        """
        weights, events = self.fit.weights[self.rows], (self.endings == 1).astype(float)
        count, time = weights @ events, weights @ lengths
        if not time:
            return np.full(3, np.nan)
        rate, sampling = count / time, self.fit.model.sampling
        if not sampling.robust:
            tail = (1 - self.fit.study.confidence) / 2
            lower = special.gammaincinv(count, tail) if count else 0.0
            return np.array([count, lower, special.gammaincinv(count + 1, 1 - tail)]) / time
        influence = np.zeros((1, len(self.fit.weights)))
        influence[0, self.rows] = weights * (events - rate * lengths) / time
        margin = self._critical * np.sqrt(sampling.total_covariance(influence)[0, 0]) / rate if count else np.nan
        return rate * np.exp([0, -margin, margin])

    def summary(self, with_median: bool) -> SurvivalGroup:
        cases = self.fit.cases[self.rows]
        median, lower, upper = map(self.curve.median, self._survival) if with_median else [np.nan] * 3
        lengths = np.diff(self.times, axis=0, prepend=0)[-1]
        rate, rate_lower, rate_upper = self._rate(lengths)
        person = self.fit.outcome.person
        return SurvivalGroup(
            people=None if person is None or cases.max() > 1 else len(np.unique(person[self.rows])),
            time=cases @ lengths,
            rate=rate,
            rate_lower=rate_lower,
            rate_upper=rate_upper,
            term=self.term,
            level=self.level,
            n=int(cases.sum()),
            events=int(cases @ (self.endings == 1)),
            competing=int(cases @ (self.endings > 1)),
            start=self.start,
            median=median,
            median_lower=lower,
            median_upper=upper,
        )

    @cached_property
    def _grid(self) -> Array:
        """Round times from the start to the end: those by which the curves have moved. None is a row's own."""
        everyone = _times(self.fit)
        step, decimals = round_step(float(np.ptp(everyone) if len(everyone) == 2 else everyone.max()) or 1.0, GRID)
        ends = math.floor(self.first / step + 1e-9), math.ceil(self.times.max() / step - 1e-9)
        grid = (np.arange(ends[0], max(ends) + 1) * step).round(decimals)
        kept = np.diff(self.curve.passed(grid), prepend=-1) > 0
        kept[-1] = True
        return grid[kept]

    def _drawn(self) -> dict[str, Any]:
        """What both kinds of curve have."""
        ticks = _ticks(self.fit, self.reach)
        cases = self.fit.cases[self.rows]
        return {
            "term": self.term,
            "level": self.level,
            "time": self._grid.tolist(),
            "risk_times": ticks,
            "at_risk": [
                int(cases @ _at_risk(self.times, tick, first=tick in (ticks[0], self.first))) for tick in ticks
            ],
        }

    def _survival_by(self, times: Array) -> Array:
        return np.pad(self._survival, ((0, 0), (1, 0)), constant_values=1)[:, self.curve.passed(times)]

    def kaplan_meier(self) -> KaplanMeier:
        survival, lower, upper = self._survival_by(self._grid).tolist()
        return KaplanMeier(survival=survival, lower=lower, upper=upper, **self._drawn())

    def survival_at(self, time: float) -> SurvivalAt:
        """Before the first event, the variance of 0 gives no interval."""
        survival, lower, upper = self._survival_by(np.array([time]))[:, 0]
        if time <= self.first or time > self.times.max() * (1 + SAME_TIME) and survival > 0:
            survival = np.nan
        if not 0 < survival < 1:
            lower = upper = np.nan
        return SurvivalAt(term=self.term, level=self.level, time=time, survival=survival, lower=lower, upper=upper)

    def incidence_curve(self, code: int, cause: str | None = None) -> IncidenceCurve:
        kind = self.endings == code
        passed = self.curve.passed(self._grid)
        incidence = self.curve.incidence(kind)
        exact = self._spread_over(np.unique(passed))
        variance = np.interp(incidence[passed], incidence[exact], self._variances(kind, exact))
        estimate, _, lower, upper = self._with_limits(incidence[passed], variance)
        lower, upper = (np.where(estimate > 0, limit, 0).tolist() for limit in (lower, upper))
        return IncidenceCurve(
            competing=code > 1, cause=cause, estimate=estimate.tolist(), lower=lower, upper=upper, **self._drawn()
        )

    def incidence(self, code: int, cause: str, time: float) -> Incidence:
        kind = self.endings == code
        passed = self.curve.passed(np.array([time]))
        values = self._with_limits(self.curve.incidence(kind)[passed], self._variances(kind, passed))[:, 0]
        if not self.first < time <= self.times.max() * (1 + SAME_TIME):
            values[:] = np.nan
        return Incidence(
            term=self.term,
            level=self.level,
            cause=cause,
            competing=code > 1,
            time=time,
            **dict(zip(("estimate", "std_error", "lower", "upper"), values, strict=True)),
        )


def observed_groups(fit: LikelihoodEstimates, groups: dict[str, Array], endings: Endings) -> list[ObservedGroup]:
    """The exposure's, or without any, everyone."""
    members: dict[Any, Array] = groups or {None: np.arange(len(fit.weights))}
    term = fit.design.exposure if groups else None
    by_group = starts(_times(fit), endings.codes > 0, fit.cases, list(members.values()))
    return [
        ObservedGroup(fit=fit, term=term, level=level, rows=rows, endings=endings.codes[rows], start=start)
        for (level, rows), start in zip(members.items(), by_group, strict=True)
    ]


def incidences(groups: Sequence[ObservedGroup], endings: Endings) -> Iterator[Incidence]:
    """Of each cause by the study's times; or without any, by the last round time at which every group has some left."""
    fit = groups[0].fit
    times = list(dict.fromkeys(fit.study.times))
    if not times:
        reach = min(float(np.quantile(group.times[-1], 0.9)) for group in groups)
        begun = max(group.first for group in groups)
        if reach > begun:
            step, decimals = round_step(reach - begun, TICKS)
            times = [round(math.floor(reach / step + 1e-9) * step, decimals)]
    for code, cause in _causes(fit, endings):
        for time in times:
            yield from (group.incidence(code, cause, time) for group in groups)


def incidence_curves(groups: Sequence[ObservedGroup], endings: Endings) -> list[IncidenceCurve]:
    return [group.incidence_curve(*cause) for cause in _causes(groups[0].fit, endings) for group in groups]


def _causes(fit: LikelihoodEstimates, endings: Endings) -> Iterator[tuple[int, str]]:
    competing = (", ".join(values) or str(fit.outcome.competing) for values in endings.causes)
    return enumerate([fit.outcome.name, *competing], 1)


def _times(fit: LikelihoodEstimates) -> Array:
    assert fit.outcome.times is not None
    return fit.outcome.times


def _at_risk(times: Array, moment: float, first: bool) -> Array:
    """At the first moment, rows that only then start are counted too."""
    following = times[-1] >= moment
    if len(times) == 1:
        return following
    return following & (times[0] <= moment if first else times[0] < moment)


def _step_through(times: Sequence[float], usual: float, span: float) -> float:
    """A step of which the study's times are multiples, if one gives neither too few ticks nor too many."""
    least = min(times, default=0.0)
    parts = [least / count for count in range(2, MOST_TICKS + 1) if (least / count).is_integer()]
    steps = [usual, *(step for step in (least, *parts) if step > 0 and TICKS / 2 <= span / step <= MOST_TICKS)]
    return next((step for step in steps if all(math.isclose(time / step, round(time / step)) for time in times)), usual)


def _ticks(fit: LikelihoodEstimates, reach: float) -> list[float]:
    times = _times(fit)
    first, last = float(times.min()) if len(times) == 2 else 0.0, float(times.max())
    if last <= first:
        return [first]
    step, decimals = round_step(max(last, reach) - first, TICKS)
    if (fitting := _step_through(fit.study.times, step, last - first)) != step:
        step, decimals = fitting, 10
    multiples = range(math.ceil(first / step), math.floor(last / step + 1e-9) + 1)
    return [round(multiple * step, decimals) for multiple in multiples]
