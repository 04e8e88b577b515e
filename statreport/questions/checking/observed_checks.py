"""Stored numbers that need no model, against statsmodels': risks from counts, survival curves and incidences."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.crosscheck import proportion_limits
from statreport.crosscheck.equal_incidence import gray_p
from statreport.crosscheck.expected import SMALLEST_P, Tally
from statreport.crosscheck.proportion_limits import EventCounts
from statreport.crosscheck.survival_curves import FollowedRows, StepCurve, log_log_limits, median
from statreport.data.designs.status import endings
from statreport.estimates.comparisons import groups_of, rows_in
from statreport.estimates.estimates import Estimates
from statreport.questions.checking.average_checks import count_risks
from statreport.results.estimate_records import Risk, RiskContrast
from statreport.results.model_records import ModelResults
from statreport.results.record import Value
from statreport.study.spellings import level_text


def _observed_rows(fit: Estimates, term: str | None, value: Value) -> Array:
    if term is None:
        return np.arange(len(fit.weights))
    return np.flatnonzero(rows_in(fit.design, {term: value}) & ~fit.design.imputed([term]))


def check_counted_risks(tally: Tally, model: ModelResults, fits: Sequence[Estimates]) -> None:
    """Those with score intervals. The limits are statsmodels'."""
    records = [record for record in (*model.risks, *model.marginal) if record.interval == "score"]
    tally.by = "statsmodels"
    tally.reported = count_risks(records)
    for fit in fits if records else []:
        _check_counts(tally, [record for record in records if record.outcome == fit.outcome.name], fit)


def _check_counts(tally: Tally, records: Sequence[Risk], fit: Estimates) -> None:
    weights = fit.weights * ~fit.design.sample.imputed(fit.outcome.columns)
    critical = special.ndtri((1 + tally.confidence) / 2)

    def counts(term: str, value: Value) -> EventCounts:
        rows = _observed_rows(fit, term, value)
        return EventCounts(weights[rows] @ (fit.outcome.values[rows] == 1), weights[rows].sum())

    for record in records:
        group = counts(record.term, record.value)
        risk = group.events / group.cases
        tally.estimates += tally.exactly([record.risk], [risk])
        limits = proportion_limits.risk_limits(group, tally.confidence)
        tally.limits += tally.exactly([record.risk_lower, record.risk_upper], limits)
        if not isinstance(record, RiskContrast):
            continue
        reference = counts(record.term, record.against)
        base = reference.events / reference.cases
        stored = [record.reference_risk, record.risk_difference, record.risk_ratio]
        tally.estimates += tally.exactly(stored, [base, risk - base, risk / base])
        limits = proportion_limits.difference_limits(group, reference, tally.confidence)
        tally.limits += tally.exactly([record.risk_difference_lower, record.risk_difference_upper], limits)
        # Where every case of a group had the event, statsmodels' test loses half its digits.
        for limit, side in ((record.risk_ratio_lower, 1), (record.risk_ratio_upper, -1)):
            if limit and group.events < group.cases and reference.events < reference.cases:
                statistic = proportion_limits.ratio_statistic(group, reference, limit)
                tally.limits += tally.exactly([side * critical], [statistic])


@dataclass(frozen=True)
class Cohorts:
    """The groups of a time to an event."""

    fit: Estimates
    model: ModelResults
    _cohorts: dict[tuple[str | None, Value, float | None], FollowedRows | None] = field(default_factory=dict)

    def of(self, term: str | None, value: Value, start: float | None) -> FollowedRows | None:
        """None if it has no event. Those up to the `start` are not counted."""
        if (term, value, start) not in self._cohorts:
            assert self.fit.outcome.times is not None
            rows = _observed_rows(self.fit, term, value)
            times = self.fit.outcome.times[:, rows].T
            codes = endings(self.fit.design).codes[rows]
            if start is not None:
                codes = codes * (times[:, -1] > start * (1 + 1e-10))
            cohort = FollowedRows(times=times, endings=codes, weights=self.fit.weights[rows])
            self._cohorts[term, value, start] = cohort if codes.any() else None
        return self._cohorts[term, value, start]

    def named(self, term: str | None, level: str | None) -> FollowedRows | None:
        """As a curve names it."""
        start = next(group.start for group in self.model.survival if (group.term, group.level) == (term, level))
        values = groups_of(self.fit.design, term) if term else []
        return self.of(term, next((value for value in values if str(level_text(value)) == level), None), start)

    @property
    def critical(self) -> float:
        """NaN under robust errors, whose limits are not compared."""
        robust = self.fit.model.sampling.robust
        return np.nan if robust else float(special.ndtri((1 + self.fit.study.confidence) / 2))


def check_kaplan_meier(values: Tally, further: Tally, cohorts: Cohorts) -> None:
    """The curves' `values` are statsmodels'. The `further` medians and limits are worked out from those."""
    values.by = "statsmodels"
    summaries = {(group.term, group.level): group for group in cohorts.model.survival}
    values.reported = sum(len(curve.survival) for curve in cohorts.model.kaplan_meier)
    values.reported += sum(row.survival is not None for row in cohorts.model.survival_at)
    further.reported = sum(summary.median is not None for summary in summaries.values())
    for curve in cohorts.model.kaplan_meier:
        summary = summaries[curve.term, curve.level]
        if not (cohort := cohorts.named(curve.term, curve.level)):
            continue
        steps = cohort.survival()
        survival, errors = steps.at(np.array(curve.time))
        values.estimates += values.exactly(curve.survival, survival)
        further.estimates += _check_median(further, summary.median, steps, steps.values)
        if np.isfinite(cohorts.critical):
            limits = log_log_limits(survival, errors, cohorts.critical)
            further.limits += further.exactly([*curve.lower, *curve.upper], limits.ravel())
            bands = log_log_limits(steps.values, steps.errors, cohorts.critical)
            for stored, band in zip((summary.median_lower, summary.median_upper), bands, strict=True):
                further.limits += _check_median(further, stored, steps, band)
    for row in cohorts.model.survival_at:
        if cohort := cohorts.named(row.term, row.level):
            survival, errors = cohort.survival().at(np.array([row.time]))
            values.estimates += values.exactly([row.survival], survival)
            if np.isfinite(cohorts.critical):
                limits = log_log_limits(survival, errors, cohorts.critical)
                further.limits += further.exactly([row.lower, row.upper], limits.ravel())


def _check_median(tally: Tally, stored: float | None, steps: StepCurve, survival: Array) -> int:
    """Whether the curve reaches a half at all is compared too."""
    expected = median(steps.times, survival)
    if (stored is None) != np.isnan(expected):
        tally.note(np.inf)
    scale = float(steps.times[-1]) or 1.0
    return 0 if stored is None else tally.exactly([stored / scale], [expected / scale])


def check_incidence(tally: Tally, cohorts: Cohorts) -> None:
    model = cohorts.model
    tally.by = "statreport" if cohorts.fit.outcome.entry_name else "statsmodels"
    tally.reported = sum(len(curve.estimate) for curve in model.incidence_curves)
    tally.reported += sum(row.estimate is not None for row in model.incidence)
    causes = list(dict.fromkeys((curve.competing, curve.cause) for curve in model.incidence_curves))
    for curve in model.incidence_curves:
        if cohort := cohorts.named(curve.term, curve.level):
            steps = cohort.incidence(cohort.endings == causes.index((curve.competing, curve.cause)) + 1)
            tally.estimates += tally.exactly(curve.estimate, steps.at(np.array(curve.time))[0])
    for row in model.incidence:
        if cohort := cohorts.named(row.term, row.level):
            steps = cohort.incidence(cohort.endings == causes.index((row.competing, row.cause)) + 1)
            estimate, error = steps.at(np.array([row.time]))
            tally.estimates += tally.exactly([row.estimate], estimate)
            if np.isfinite(cohorts.critical):
                tally.errors += tally.exactly([row.std_error], error)


def check_gray_test(tally: Tally, cohorts: Cohorts) -> None:
    """By the logarithm of its p-value. The robust score test that stands in for it is not compared."""
    fit, stored = cohorts.fit, cohorts.model.gray_p
    if stored is None or fit.model.sampling.robust or not (everyone := cohorts.of(None, None, None)):
        return
    term = cohorts.model.survival[0].term or ""
    groups = [rows for value in groups_of(fit.design, term) if len(rows := _observed_rows(fit, term, value))]
    ours, theirs = np.log(np.maximum([stored, gray_p(everyone, groups)], SMALLEST_P))
    tally.reported = 1
    tally.estimates += tally.exactly([ours], [theirs])


def check_product_limit_risks(tally: Tally, cohorts: Cohorts) -> None:
    """A trial's, where each arm has one curve."""
    model = cohorts.model
    decided = model.time_to_event
    if not decided or decided.risk_method != "product-limit" or model.strata or model.imputation:
        return

    def risk(record: Risk, value: Value) -> np.float64:
        cohort = cohorts.of(record.term, value, decided.risk_start)
        if cohort is None:
            return np.float64(0)
        return np.float64(cohort.incidence(cohort.endings == 1).at(np.array([record.time]))[0][0])

    tally.reported = count_risks([*model.risks, *model.marginal])
    for record in [*model.risks, *model.marginal]:
        expected = risk(record, record.value)
        tally.estimates += tally.exactly([record.risk], [expected])
        if isinstance(record, RiskContrast):
            base = risk(record, record.against)
            stored = [record.reference_risk, record.risk_difference, record.risk_ratio]
            tally.estimates += tally.exactly(stored, [base, expected - base, expected / base])
