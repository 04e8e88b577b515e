"""The average effect of an exposure that units adopt and keep, and its course before and after adoption."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from weakref import WeakKeyDictionary

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.data.values import number_or_none
from statreport.estimates.comparisons import contrast_rows, groups_of
from statreport.estimates.draws import Draws, Refits, Statistic
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.rollout import NEVER
from statreport.findings.about_adoption import EarlierGaps, RegressionContrasts
from statreport.questions.adoption.average_gaps import AdoptionPanel, Averaged, panel_of
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.results.adoption_records import Adoption, AdoptionRecord, EarlierTest, EventPeriod
from statreport.results.estimate_records import BootstrapLimits
from statreport.results.model_records import ModelResults
from statreport.results.record import Value

MOST_EARLIER = 5
KEY = "adoption"


class EventStudy:
    """Of one fitted model."""

    def __init__(self, panel: AdoptionPanel) -> None:
        self.panel, self.since = panel, panel.rollout.since()
        self.periods = np.unique(self.since[panel.treated & (self.since < NEVER)]).tolist()
        self.after = panel.among_treated([panel.treated, *(self.since == period for period in self.periods)])

    @cached_property
    def before(self) -> Averaged | None:
        """The last k untreated periods of each adopter are held out of the fit, and predicted as treated ones are.

        k is the most, up to five, that leaves half of the adopters a period to fit, and each of the k an interval;
        or failing that, an estimate.
        """
        panel, rollout, since = self.panel, self.panel.rollout, self.since
        if not rollout.dated.any():
            return None
        most = min(MOST_EARLIER, int(np.median(rollout.start[rollout.dated])) - 1)
        untested = None
        for count in range(max(most, 1), 0, -1):
            groups = [np.flatnonzero(since == -period) for period in range(count, 0, -1)]
            averaged = Averaged(panel, panel.untreated & ((since < -count) | (since == NEVER)), groups)
            if all(averaged.rows_of(group).size for group in range(count)):
                if np.isfinite(averaged.gaps.covariance).all():
                    return averaged
                untested = untested or averaged
        return untested

    def rows(self) -> list[EventPeriod]:
        count = len(self.before.groups) if self.before else 0
        earlier = [(place - count, self.before.record(place)) for place in range(count) if self.before]
        later = [(period, self.after.record(place)) for place, period in enumerate(self.periods, 1)]
        return [EventPeriod(period=period, **vars(row)) for period, row in (*earlier, *later) if row.n]

    def earlier_test(self) -> EarlierTest | None:
        """Hotelling's; or Bonferroni's where that would have too few degrees of freedom to find anything."""
        if not self.before:
            return None
        count = len(self.before.groups)
        test = self.before.test(range(count), np.eye(count))
        if count == 1 or (test.df_denominator or 0) >= count:
            return test
        p_values = np.array([self.before.record(group).p_value for group in range(count)], float)
        return EarlierTest(df=count, p_value=np.minimum(count * p_values.min(), 1))


def adoption_record(estimates: Estimates, after: Averaged) -> Adoption:
    """The first group of `after` is all the treated rows."""
    panel, design, average = after.panel, estimates.design, after.record(0)
    rollout, names = panel.rollout, panel.rollout.period.names
    against, value = adopted_values(panel)
    row = contrast_rows(design, design.predictors[rollout.term], [value], against, {}, {})
    steps = np.diff(np.array([number_or_none(name) for name in names], float))
    compared = np.bincount(rollout.period.codes, panel.untreated) > 0
    return Adoption(
        **vars(average),
        term=rollout.term,
        value=value,
        against=against,
        unit=list(rollout.unit.columns),
        period=rollout.period.column,
        step=steps[0] if np.allclose(steps, steps[0]) else None,
        cluster=list(panel.clusters.columns),
        clusters=panel.clusters.levels,
        staggered=rollout.staggered,
        dates=[names[date] for date in rollout.dates],
        units=rollout.unit.levels,
        never_treated=int((rollout.start == NEVER).sum()),
        always_treated=int(rollout.always.sum()),
        switched_back=int((rollout.switched & rollout.adopters).sum()),
        undated=int((rollout.adopters & ~rollout.dated).sum()),
        uncompared_periods=[name for name, has in zip(names, compared, strict=True) if not has],
        left_out=int(design.sample.cases[rollout.treated].sum()) - average.n,
        regression=estimates.contrasts(np.asarray(row)).at(0, 0),
    )


def adopted_values(panel: AdoptionPanel) -> list[Value]:
    """The exposure's value before adoption, and after."""
    design, rollout = panel.designs[0], panel.rollout
    values = design.levels(rollout.term) or groups_of(design, rollout.term)
    return list(values[:: 1 if rollout.rising else -1])


def whole_panel(estimates: Estimates) -> AdoptionPanel | None:
    """Of a model in which the exposure has one effect."""
    panel = panel_of(estimates)
    return panel if isinstance(panel, AdoptionPanel) and panel.has_one_effect else None


class AdoptionQuestion(Question):
    record = AdoptionRecord
    section = "estimates"

    def __init__(self, source: StudyInputs) -> None:
        super().__init__(source)
        self._studies: WeakKeyDictionary[Estimates, EventStudy] = WeakKeyDictionary()

    def statistics(self, estimates: Estimates, known: Intervals) -> Sequence[Statistic]:
        """Only resamples of the clusters that its errors have."""
        panel, clusters = whole_panel(estimates), estimates.design.sample.clusters
        if not panel or clusters is None or not np.array_equal(clusters, panel.clusters.codes):
            return ()
        return [partial(_resampled, panel.among_treated([panel.treated]))]

    def answer(self, inquiry: Inquiry) -> AdoptionRecord:
        estimates = inquiry.outcomes[0]
        if not (panel := whole_panel(estimates)):
            return AdoptionRecord()
        self._studies[estimates] = study = EventStudy(panel)
        adoption = adoption_record(estimates, study.after)
        adoption = adoption.model_copy(update=vars(_bootstrap_limits(estimates, adoption)))
        adoption.earlier_test = test = study.earlier_test()
        if test and test.p_value is not None and test.p_value < 1 - panel.confidence:
            inquiry.note(estimates, [EarlierGaps(term=adoption.term, periods=test.df, p_value=test.p_value)])
        compared = {name for contrast in estimates.study.contrasts for name in contrast.compare}
        compared |= set(estimates.study.pairwise)
        if adoption.staggered and adoption.term in compared:
            inquiry.note(estimates, [RegressionContrasts(name=adoption.term)])
        return AdoptionRecord(adoption=adoption, event_study=study.rows())

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        if not model.adoption:
            return
        study, tally = self._studies.pop(inquiry.outcomes[0]), inquiry.tallies[KEY]
        later = [(study.periods.index(row.period) + 1, row) for row in model.event_study if row.period >= 0]
        yield partial(study.after.check, tally, [(0, model.adoption), *later])
        if before := study.before:
            earlier = [(row.period + len(before.groups), row) for row in model.event_study if row.period < 0]
            yield partial(before.check, tally, earlier)


def _resampled(averaged: Averaged, refits: Refits, weights: Array) -> Draws:
    return {KEY: np.array([averaged.sets[0].refit(np.asarray(row, float)) for row in weights])}


def _bootstrap_limits(estimates: Estimates, adoption: Adoption) -> BootstrapLimits:
    """Draws from few adopters spread too little, so they are stretched to the jackknife's error and its t."""
    resampled, confidence = estimates.resampled, estimates.study.confidence
    draws = resampled.draws.get(KEY)
    if draws is None or adoption.std_error is None or np.isfinite(draws).sum() < 2:
        return BootstrapLimits()
    spread = np.nanstd(draws) * np.sqrt(resampled.rule.share)
    widening = (
        critical_value(confidence, adoption.df) / critical_value(confidence) * max(adoption.std_error / spread, 1)
    )
    left_out = resampled.jackknife.get(KEY)
    centre = np.full((1, 1), adoption.estimate)
    return resampled.rule.limits(draws, centre, None, left_out, np.array([widening])).at(0, 0)
