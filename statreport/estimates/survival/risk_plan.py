"""Which baseline hazards stand behind the risks by a time, and who has a risk by which time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from statreport import limits
from statreport.core.arrays import Array
from statreport.core.follow_up import SAME_TIME, FollowUp
from statreport.data.designs.status import Endings, endings
from statreport.data.samples.intervals import first_intervals
from statreport.estimates.averaging.settings import standardised_predictors
from statreport.estimates.comparisons import columns_of, groups_of, rows_in
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.survival.drift import will_drift
from statreport.estimates.survival.late_entry import GRID, after, round_step, starts
from statreport.families.solved import partial_likelihood
from statreport.findings.about_survival import OutsideFollowUp, RisksOfIntervals, ShortGroups, ShortStrata
from statreport.findings.finding import Finding
from statreport.results.survival_records import RiskMethod, Unfollowed

MOST_GROUPS = 12
MOST_UNFOLLOWED = 0.05
"""The share of cases whose strata may end before a time, and still leave a risk by then."""
EVENTS_PER_COEFFICIENT = 3
"""A competing cause with fewer has a baseline hazard alone: its coefficients could run off, and it matters little."""
FEWEST_IN_A_CELL = 20
"""Cases of each arm that a trial's stratum needs, for baselines of its own."""


def followed(times: Array, groups: Array, time: float) -> Array:
    """For each code of `groups`, whether its follow-up has begun and not ended by then."""
    reaches = np.bincount(groups, times[-1] >= time * (1 - SAME_TIME)) > 0
    return reaches if len(times) == 1 else reaches & (np.bincount(groups, times[0] < time) > 0)


@dataclass(frozen=True)
class Arms:
    codes: Array
    multipliers: Array
    """Of the raw columns, which then give a row's code. So whatever sets a row's arm also picks its baseline."""

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1


def _arms(fit: LikelihoodEstimates) -> Arms | None:
    design = fit.design
    if design.exposure is None or fit.shrunk:
        return None
    levels = groups_of(design, design.exposure)
    if not 2 <= len(levels) <= MOST_GROUPS:
        return None
    codes = np.argmax([rows_in(design, {design.exposure: level}) for level in levels], axis=0)
    predictor = design.predictors[design.exposure]
    terms = [term for term in predictor.terms if len(term.factors) == 1]
    columns = [0, *(column for term in terms for column in design.encoding.spans[term.name])]
    rows = np.unique(codes, return_index=True)[1]
    if not set(columns[1:]) <= set(columns_of(design, predictor)) or len(rows) < len(levels):
        return None
    if fit.aliased(np.eye(len(design.encoding.names))[columns[1:]]).any():
        return None
    patterns = design.on_rows(rows).matrix()[columns].T
    multipliers = np.zeros(len(design.encoding.names))
    multipliers[columns] = np.linalg.lstsq(patterns, codes[rows], rcond=None)[0]
    return Arms(codes, multipliers) if np.allclose(patterns @ multipliers[columns], codes[rows]) else None


def _merged(fit: LikelihoodEstimates, strata: Array, arms: Arms, horizons: Sequence[float]) -> Array:
    """Strata in which an arm is small, or ends early, are taken together; with one more, if they still are."""
    times = partial_likelihood(fit).follow_up.times

    def wanting(codes: Array) -> Array:
        cells = codes * arms.count + arms.codes
        size = (int(codes.max()) + 1) * arms.count
        lacking = np.bincount(cells, fit.cases, size) < FEWEST_IN_A_CELL
        for time in horizons:
            reached = np.pad(of_cells := followed(times, cells, time), (0, size - len(of_cells)))
            lacking |= ~reached & np.resize(followed(times, arms.codes, time), size)
        return np.asarray(lacking.reshape(-1, arms.count).any(axis=1))

    while strata.any() and (together := wanting(strata)).any():
        if together.sum() == 1:
            together[np.where(together, np.inf, np.bincount(strata, fit.cases)).argmin()] = True
        strata = np.unique(np.where(together[strata], -1, strata), return_inverse=True)[1]
    return strata


@dataclass(frozen=True, kw_only=True)
class RiskPlan:
    """A cell has a baseline of its own: it is a stratum, or in a trial one arm of a stratum.

    Groups that a propensity score balanced are arms too: averaged over confounders, hazards are seldom proportional.
    So are an exposure's groups whose hazards were found not to be, since one baseline would misstate their risks.
    """

    fit: LikelihoodEstimates
    endings: Endings
    strata: Array
    arms: Arms | None
    earliest: float | None = None
    """A time before which the `start` may not lie."""

    @classmethod
    def of(cls, fit: LikelihoodEstimates, as_fitted: bool = False) -> Self:
        """`as_fitted` keeps to the model's own baselines, even in a trial."""
        balanced = fit.study.design == "trial" or fit.study.propensity
        plan = cls.by_arm(fit, fit.study.times) if fit.study.times and not as_fitted else None
        if plan and (balanced or len(plan.times) == 1 and will_drift(fit)):
            return plan
        return cls(fit=fit, endings=endings(fit.design), strata=partial_likelihood(fit).follow_up.strata, arms=None)

    @classmethod
    def by_arm(cls, fit: LikelihoodEstimates, horizons: Sequence[float], earliest: float | None = None) -> Self | None:
        """With a baseline for each of the exposure's groups, if it has any."""
        if (arms := _arms(fit)) is None:
            return None
        strata = _merged(fit, partial_likelihood(fit).follow_up.strata, arms, horizons)
        return cls(fit=fit, endings=endings(fit.design), strata=strata, arms=arms, earliest=earliest)

    @property
    def method(self) -> RiskMethod:
        if self.arms is None:
            return "model"
        design = self.fit.design
        return "product-limit" if len(design.predictors) == 1 and design.offset is None else "arm baselines"

    @property
    def times(self) -> Array:
        return partial_likelihood(self.fit).follow_up.times

    @property
    def merged_strata(self) -> bool:
        return bool(self.strata.max() < partial_likelihood(self.fit).follow_up.strata.max())

    @cached_property
    def cells(self) -> Array:
        return self.strata * self.arms.count + self.arms.codes if self.arms else self.strata

    @cached_property
    def start(self) -> float | None:
        """The time from which risks count events: one for all cells, and no earlier than the observed curves'."""
        if len(self.times) == 1:
            return None
        candidates = self._cells_start(), self._curves_start(), self.earliest
        return max((start for start in candidates if start is not None), default=None)

    def _curves_start(self) -> float | None:
        """The start that the exposure's groups share. Groups that people move between fill up late by nature."""
        design = self.fit.design
        levels = groups_of(design, design.exposure) if design.exposure else []
        if not 2 <= len(levels) <= MOST_GROUPS or not self.population.all():
            return None
        groups = [np.flatnonzero(rows_in(design, {design.exposure or "": level})) for level in levels]
        distinct = set(
            starts(self.times, self.endings.codes > 0, self.fit.cases, [rows for rows in groups if len(rows)])
        )
        return distinct.pop() if len(distinct) == 1 else None

    def _cells_start(self) -> float | None:
        """The latest start of the cells that are large enough to have one; or if there are none, everyone's."""
        cases = self.fit.cases
        ended = self.endings.codes > 0
        large = np.flatnonzero(np.bincount(self.cells, cases) >= FEWEST_IN_A_CELL)[:MOST_GROUPS]
        distinct = set(starts(self.times, ended, cases, [np.flatnonzero(self.cells == cell) for cell in large]))
        if len(distinct) == 1:
            return distinct.pop()
        if distinct:
            return max(start for start in distinct if start is not None)
        return starts(self.times, ended, cases, [np.arange(len(cases))])[0]

    @cached_property
    def counted(self) -> Array:
        """The rows' endings as risks count them."""
        return after(self.start, self.times, self.endings.codes)

    @cached_property
    def follow_up(self) -> FollowUp:
        """The follow-up with a risk set for each event of any kind in a cell."""
        fitted = partial_likelihood(self.fit).follow_up
        if self.arms is None and self.start is None and self.modelled_causes == 1:
            return fitted
        return self.within_cells(self.counted == 1 if fitted.competition else self.counted > 0)

    def within_cells(self, events: Array) -> FollowUp:
        fitted = partial_likelihood(self.fit).follow_up
        return replace(FollowUp.of(self.times, events, self.cells, fitted.case_weights), competition=fitted.competition)

    @property
    def modelled_causes(self) -> int:
        """The event, and then those that compete. A subdistribution hazard gives the risk by itself."""
        return 1 if partial_likelihood(self.fit).follow_up.competition else 1 + len(self.endings.causes)

    @cached_property
    def population(self) -> Array:
        """The rows to average over."""
        if not self.fit.outcome.in_intervals:
            return np.ones(len(self.fit.cases), bool)
        return first_intervals(self.times, self.fit.cases)

    def followed(self, time: float) -> Array:
        """Whether each stratum has a risk by that time."""
        return followed(self.times, self.strata, time) & (self.start is None or time > self.start)

    def _unfollowed_share(self, time: float) -> float:
        return float(np.average(~self.followed(time)[self.strata], weights=self.fit.weights))

    @cached_property
    def risk_times(self) -> list[float]:
        """Those of the study's times by which there is a risk."""
        return [time for time in dict.fromkeys(self.fit.study.times) if self._unfollowed_share(time) <= MOST_UNFOLLOWED]

    def _span(self, rows: Array | slice) -> tuple[float, float]:
        """The start and end of the rows' follow-up, rounded inwards, so that neither is a row's own time."""
        times = self.times[:, rows]
        step, decimals = round_step(float(self.times.max()) or 1.0, 4 * GRID)
        first = max(float(times.min()) if len(times) == 2 else 0.0, self.start or 0.0)
        ends = math.ceil(first / step - 1e-9), math.floor(times.max() / step + 1e-9)
        return round(ends[0] * step, decimals), round(ends[1] * step, decimals)

    @cached_property
    def unfollowed(self) -> list[Unfollowed]:
        """The reported groups whose follow-up misses a time. A model could give them a risk only by extrapolating."""
        design = self.fit.design
        groups = []
        for predictor in standardised_predictors(self.fit.model) if self.risk_times else []:
            for value in groups_of(design, predictor.name):
                rows = np.flatnonzero(rows_in(design, {predictor.name: value}))
                for time in self.risk_times if len(rows) else []:
                    if not followed(self.times[:, rows], np.zeros(len(rows), int), time)[0]:
                        first, last = self._span(rows)
                        groups.append(Unfollowed(term=predictor.name, value=value, time=time, first=first, last=last))
        return groups

    def lacking(self, time: float) -> list[tuple[str, Any]]:
        return [(group.term, group.value) for group in self.unfollowed if group.time == time]

    def findings(self) -> list[Finding]:
        fit = self.fit
        findings: list[Finding] = []
        outside = []
        for time in dict.fromkeys(fit.study.times):
            if not (reached := self.followed(time)).any():
                outside.append(time)
            elif share := self._unfollowed_share(time):
                short = np.flatnonzero(~reached)
                findings.append(
                    ShortStrata(
                        time=time,
                        strata=self._names(short),
                        count=len(short),
                        share=share,
                        withheld=share > MOST_UNFOLLOWED,
                    )
                )
        first, last = self._span(slice(None)) if fit.study.times else (0.0, 0.0)
        if outside:
            findings.append(OutsideFollowUp(times=outside, first=first, last=last))
        for term, time in dict.fromkeys((group.term, group.time) for group in self.unfollowed):
            groups = [group for group in self.unfollowed if (group.term, group.time) == (term, time)]
            spans = [(group.first, group.last) for group in groups]
            findings.append(ShortGroups(term=term, time=time, levels=[group.value for group in groups], spans=spans))
        split = fit.outcome.in_intervals
        if self.risk_times and (split or first > (self.start or 0.0)):
            averaged = int(fit.cases @ self.population)
            findings.append(RisksOfIntervals(first=first, averaged=averaged, cases=fit.n, one_row_each=not split))
        return findings

    def _names(self, strata: Array) -> Sequence[str]:
        """A small stratum may be a person or a family, as may a cluster, and is not named."""
        design, study = self.fit.design, self.fit.study
        assert design.strata is not None
        if self.merged_strata:
            return []
        if not study.keep_levels:
            clustered = any(set(study.cluster_columns) & set(one.node.names()) for one in design.encoding.strata)
            strata = strata[(np.bincount(self.strata)[strata] >= limits.FEWEST_NAMED_ROWS) & (not clustered)]
        return list(design.strata.categories[strata])


def is_adjusted(plan: RiskPlan, code: int) -> bool:
    """Whether the competing cause of that code gets coefficients."""
    fit = plan.fit
    coefficients = 1 if fit.shrunk else max(fit.likelihood.size - 1, 1)
    return code <= plan.modelled_causes and bool(
        fit.cases @ (plan.endings.codes == code) >= EVENTS_PER_COEFFICIENT * coefficients
    )
