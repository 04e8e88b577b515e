"""Restricted means of the exposure's groups: the areas under their own curves, and those standardised."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import tail_probability
from statreport.crosscheck.expected import Tally
from statreport.data.design import Design
from statreport.errors import StatReportError
from statreport.estimates.comparisons import columns_of, groups_of, reference_of, rows_in
from statreport.estimates.draws import Draws, Refits, Statistic
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.propagation import propagate_influences
from statreport.estimates.survival.drift import exposure_drifts, will_drift
from statreport.estimates.survival.late_entry import starts
from statreport.estimates.survival.risk_plan import MOST_GROUPS, RiskPlan, followed
from statreport.estimates.survival.time_lost import (
    GroupCurves,
    InResamples,
    TimedEstimates,
    TimeLost,
    round_horizon,
    shared_origin,
)
from statreport.findings.about_survival import NoRestrictedMeans
from statreport.questions.checking.restricted_mean_checks import check_curve_areas, check_standardised_areas
from statreport.questions.question import Inquiry, Question
from statreport.results.capabilities import Capability
from statreport.results.model_records import CoefficientsRecord, ModelResults, ProportionalityRecord
from statreport.results.over_time_records import RestrictedMean, RestrictedMeans, RestrictedMeansRecord
from statreport.study.spellings import level_text

MOST_MERGED = 0.25
"""The share of a cohort whose strata may be taken together, in means that are still called adjusted for them."""


@dataclass(frozen=True)
class GroupMeans:
    """Of one model. Its first imputed set decides the groups and the window for all."""

    estimates: Estimates
    earliest: float | None = None
    """In a subgroup, where the whole study's means start."""
    against: str | None = None
    """In a subgroup, the whole study's reference, which a refitted design does not know."""
    _by_arm: dict[tuple[int, float], RiskPlan | None] = field(default_factory=dict, init=False)

    @cached_property
    def plan(self) -> RiskPlan:
        return RiskPlan.of(likelihood_of(self.estimates), as_fitted=True)

    @cached_property
    def values(self) -> list[Any]:
        """The exposure's groups; or none, for everyone."""
        design = self.estimates.design
        values = groups_of(design, design.exposure) if design.exposure else []
        return values if 2 <= len(values) <= MOST_GROUPS and all(map(len, self._rows(values, design))) else []

    @staticmethod
    def _rows(values: Sequence[Any], design: Design) -> list[Array]:
        name = design.exposure or ""
        return [np.flatnonzero(rows_in(design, {name: value}) & ~design.imputed([name])) for value in values]

    @cached_property
    def groups(self) -> list[Array]:
        return self.groups_in(self.estimates)

    def groups_in(self, member: Estimates) -> list[Array]:
        """Under matching, each imputed set has rows of its own."""
        return self._rows(self.values, member.design) or [np.arange(len(member.weights))]

    @cached_property
    def reference(self) -> int:
        if self.against is not None and self.values:
            return [str(level_text(value)) for value in self.values].index(self.against)
        design = self.estimates.design
        return self.values.index(reference_of(design, design.exposure or "")) if self.values else 0

    @cached_property
    def origin(self) -> float | None:
        plan = self.plan
        begun = starts(plan.times, plan.endings.codes > 0, plan.fit.cases, self.groups)
        by_arm = RiskPlan.by_arm(plan.fit, plan.fit.study.times) if len(plan.times) == 2 else None
        own = shared_origin(plan.times, self.groups, [*begun, by_arm.start if by_arm else None, plan.start])
        return max((start for start in (own, self.earliest) if start is not None), default=None)

    @cached_property
    def horizons(self) -> list[float]:
        plan = self.plan
        return list(dict.fromkeys(plan.fit.study.times)) or round_horizon(
            plan.times[-1], plan.fit.cases, self.groups, self.origin or 0.0
        )

    def reached(self, horizon: float) -> Array:
        def in_set(member: Estimates) -> list[bool]:
            times = RiskPlan.of(likelihood_of(member), as_fitted=True).times
            groups = self.groups_in(member)
            return [len(rows) > 0 and followed(times[:, rows], np.zeros(len(rows), int), horizon)[0] for rows in groups]

        sets = self.estimates.sets if self.estimates.study.matching else [self.estimates]
        return np.asarray(np.all(list(map(in_set, sets)), axis=0) & (horizon > (self.origin or 0.0)))

    def curves(self, member: Estimates) -> GroupCurves:
        return GroupCurves.of(RiskPlan.of(likelihood_of(member), as_fitted=True), self.groups_in(member), self.origin)

    def by_arm(self, member: Estimates, horizon: float) -> RiskPlan | None:
        """Of the estimates, or of one of their sets."""
        if (key := (id(member), horizon)) not in self._by_arm:
            self._by_arm[key] = RiskPlan.by_arm(likelihood_of(member), [horizon], self.origin)
        return self._by_arm[key]

    def adjusts(self, horizon: float) -> bool:
        """Whether there is anything to standardise over, and a baseline in every arm to do it with."""
        design = self.estimates.design
        others = len(design.predictors) > 1 or design.offset is not None or design.strata is not None
        if not (self.values and others and self.reached(horizon).any()):
            return False
        return all(self._keeps_strata(self.by_arm(member, horizon)) for member in self.estimates.sets)

    def _keeps_strata(self, plan: RiskPlan | None) -> bool:
        if plan is None or plan.start != self.origin:
            return False
        own = RiskPlan.of(plan.fit, as_fitted=True).strata
        merged = np.bincount(plan.strata[np.unique(own, return_index=True)[1]])[plan.strata] > 1
        return plan.fit.study.design == "trial" or float(np.average(merged, weights=plan.fit.cases)) <= MOST_MERGED

    def _standardised(self, member: Estimates, horizon: float) -> TimeLost:
        plan = self.by_arm(member, horizon)
        assert plan and isinstance(member, TimedEstimates)
        return member.time_lost(plan, horizon)

    def in_resamples(self) -> Iterator[tuple[str, InResamples]]:
        fit = self.estimates
        for horizon in self.horizons:
            yield _key(horizon, adjusted=False), partial(self.curves(fit).resampled, horizon)
            if self.adjusts(horizon) and (plan := self.by_arm(fit, horizon)) and isinstance(fit, TimedEstimates):
                yield _key(horizon, adjusted=True), fit.resampled_time_lost(plan, horizon)

    def fill(self, record: RestrictedMeans, horizons: Sequence[float]) -> None:
        for horizon in horizons:
            groups, differences = self.records(horizon, adjusted=False)
            record.rmst += groups
            record.rmst_differences += differences
            if self.adjusts(horizon):
                try:
                    groups, differences = self.records(horizon, adjusted=True)
                except StatReportError:  # its model did not converge, and the text then says that none is adjusted
                    continue
                record.adjusted_rmst += groups
                record.adjusted_rmst_differences += differences

    def checks(self, record: RestrictedMeans, tallies: Mapping[str, Tally]) -> Iterator[Callable[[], None]]:
        if record.rmst:
            yield partial(check_curve_areas, tallies["restricted_means"], record, self.estimates, self.groups_in)
        if record.adjusted_rmst:
            tally = tallies["adjusted_restricted_means"]
            yield partial(check_standardised_areas, tally, record, self.estimates, self.by_arm)

    def records(self, horizon: float, *, adjusted: bool) -> tuple[list[RestrictedMean], list[RestrictedMean]]:
        """The groups' means, and their differences from the reference's."""
        estimates, count, origin = self.estimates, len(self.groups), self.origin or 0.0
        others = [place for place in range(count) if place != self.reference]
        mixing = np.vstack([np.eye(count), np.eye(count)[others] - np.eye(count)[self.reference]])
        lost = bool(self.plan.endings.causes)
        signed, window = (mixing, 0.0) if lost else (-mixing, (horizon - origin) * mixing.sum(axis=1))
        without_events = np.zeros(count, bool)

        def quantity(member: Estimates) -> tuple[Array, Array, Array]:
            found = self._standardised(member, horizon) if adjusted else self.curves(member).time_lost(horizon)
            without_events[found.values <= 0] = True
            return window + signed @ found.values, signed @ found.influences, mixing @ self._like(member)

        with np.errstate(all="ignore"):
            derived = propagate_influences(estimates, quantity)
            value = np.where((mixing != 0) @ ~self.reached(horizon), np.nan, derived.value)
            unknown = np.isnan(value) | ((mixing != 0) @ self._single_units) | ~((mixing != 0) @ ~without_events)
            error, margin = (np.where(unknown, np.nan, part) for part in (derived.error, derived.margin))
            p_value = tail_probability((value / np.where(error > 0, error, np.nan)) ** 2, 1, derived.degrees)
            limits = np.array([value - margin, value + margin, *np.full((2, len(value)), np.nan)])
            key, resampled = _key(horizon, adjusted=adjusted), estimates.resampled
            if key in resampled.draws:
                draws = window + resampled.draws[key] @ signed.T
                left_out = window + resampled.jackknife[key] @ signed.T if resampled.jackknife else None
                found = resampled.rule.limits(draws, value, jackknife=left_out, widening=derived.widening)
                limits[2:] = np.where(unknown, np.nan, [found.lower, found.upper])
        limits[:, :count] = limits[:, :count].clip(0, max(horizon - origin, 0))
        values = self.values or [None]
        rows = [
            RestrictedMean(
                term=estimates.design.exposure if self.values else None,
                level=str(level_text(values[group])) if self.values else None,
                value=values[group],
                against=values[self.reference] if place >= count else None,
                measure="time lost" if lost else "time free",
                start=origin,
                time=horizon,
                estimate=value[place],
                std_error=error[place],
                p_value=p_value[place] if place >= count else None,
                **dict(zip(("lower", "upper", "bootstrap_lower", "bootstrap_upper"), limits[:, place], strict=True)),
            )
            for place, group in enumerate([*range(count), *others])
        ]
        return rows[:count], rows[count:]

    def _like(self, member: Estimates) -> Array:
        """For each group, a functional of θ that rests on the same rows: the exposure's columns, there less overall."""
        design, weights = member.design, member.weights
        rows = np.zeros((len(self.groups), member.width))
        own = columns_of(design, design.predictors[design.exposure or ""]) if self.values else []
        for place, column in enumerate(design.columns()):
            if place in own:
                means = [np.average(column[group], weights=weights[group]) for group in self.groups_in(member)]
                rows[:, place] = means - np.average(column, weights=weights)
        return member.functionals(rows)

    @cached_property
    def _single_units(self) -> Array:
        """Within a single cluster, the rows' influences cancel and say nothing of the error."""
        return np.array([self.estimates.model.sampling.on_rows(rows).units < 2 for rows in self.groups])


def _key(horizon: float, *, adjusted: bool) -> str:
    return f"{'standardised ' * adjusted}time lost by {horizon}"


@dataclass(frozen=True)
class _Drawn:
    key: str
    time_lost: InResamples

    def __call__(self, refits: Refits, weights: Array) -> Draws:
        return {self.key: self.time_lost(refits.theta, weights)}


def _has_no_curve(estimates: Estimates) -> bool:
    return estimates.outcome.calendar or Capability.RECURRENT_EVENTS in estimates.offers


class RestrictedMeanQuestion(Question):
    record = RestrictedMeansRecord
    section = "estimates"
    needs = frozenset({Capability.LIKELIHOOD, Capability.RISKS_BY_TIME})

    def statistics(self, estimates: Estimates, known: Intervals) -> Sequence[Statistic]:
        means = GroupMeans(estimates)
        if _has_no_curve(estimates) or not (estimates.study.times or (means.values and will_drift(estimates))):
            return []
        return [_Drawn(*pair) for pair in means.in_resamples()] if means.plan.population.all() else []

    def answer(self, inquiry: Inquiry) -> RestrictedMeansRecord:
        [estimates] = inquiry.outcomes
        tests = {test.term: test.proportional_p for test in inquiry.record(CoefficientsRecord).terms}
        drifts = exposure_drifts(estimates.model, tests, inquiry.record(ProportionalityRecord).proportional_p)
        record, means = RestrictedMeansRecord(exposure_drifts=drifts), GroupMeans(estimates)
        if _has_no_curve(estimates) or not (estimates.study.times or (drifts and means.values)):
            return record
        if not means.plan.population.all():
            inquiry.note(estimates, [NoRestrictedMeans()])
            return record
        means.fill(record, means.horizons)
        return record

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        return GroupMeans(inquiry.outcomes[0]).checks(model, inquiry.tallies)
