"""Stored standardised risks, their comparisons and marginal effects, against averages from a second fit."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.answer import Smooth
from statreport.crosscheck.average_predictions import Averager, column_slopes
from statreport.crosscheck.expected import Scale, Tally
from statreport.crosscheck.peers.peer import FAILURES
from statreport.data.design import Design
from statreport.data.values import kind_of
from statreport.errors import StatReportError
from statreport.estimates.comparisons import Comparison, groups_of, rows_in
from statreport.questions.checking.claims import kept_columns
from statreport.questions.checking.contrast_checks import settings_in_design
from statreport.questions.checking.second_fit import SecondFit
from statreport.questions.given_values import combinations
from statreport.questions.reported_values import RAN_OFF
from statreport.results.capabilities import Capability
from statreport.results.contrast_records import LevelMean, LevelPair, OfMeans, PlannedContrast
from statreport.results.estimate_records import Estimate, Risk, RiskContrast
from statreport.results.margin_records import Margin
from statreport.results.model_records import ModelResults
from statreport.results.record import Settings

AVERAGED_CELLS = 15_000_000
"""For risks, and again for marginal effects. The exposure's come first."""
CELLS_OF_AN_AVERAGE = 100_000
"""What one costs whatever its size."""
CANCELLED = 1e-7
"""The least yardstick of a marginal effect, in SDs of the outcome. Centring can cancel an effect and its error."""


@dataclass
class Budget:
    """In rows times columns, not in time, so that what is checked depends on the study alone."""

    left: float

    def spend(self, cells: int, times: int) -> None:
        self.left -= (cells + CELLS_OF_AN_AVERAGE) * times

    @property
    def spent(self) -> bool:
        return self.left <= 0


@dataclass(frozen=True)
class _Average:
    """The average prediction, with some predictors set for all rows, and one raised by a step or differentiated by."""

    time: float | None
    at: tuple[tuple[str, Any], ...] = ()
    among: tuple[tuple[str, Any], ...] = ()
    moved: str | None = None
    step: float | None = None
    as_rate: bool = False
    """Under an offset, whether it is divided by the average person-time."""


@dataclass(frozen=True)
class SecondAverages:
    """Of one outcome. Each is worked out once."""

    second: SecondFit
    _averages: dict[tuple[int, _Average], Smooth] = field(default_factory=dict)
    _averagers: dict[tuple[int, float | None], Averager] = field(default_factory=dict)

    @cached_property
    def predicted(self) -> list[str]:
        return self.second.estimates.family.predicted(self.second.estimates.outcome)

    def has_errors(self, time: float | None) -> bool:
        """The robust error of a baseline hazard is not worked out."""
        return time is None or not self.second.estimates.model.robust

    def get(self, place: int, wanted: _Average, outcome: str, budget: Budget) -> Smooth:
        if (place, wanted) not in self._averages:
            fit = self.second.estimates
            budget.spend(len(fit.weights) * len(fit.values), 3 if wanted.moved and not wanted.step else 1)
            self._averages[place, wanted] = self._average(place, wanted)
        average = self._averages[place, wanted]
        quantity = [self.predicted.index(outcome)]
        return Smooth(average.value[quantity], average.gradient[quantity])

    def _average(self, place: int, wanted: _Average) -> Smooth:
        fit = self.second.estimates.sets[place]
        design = fit.design
        if (place, wanted.time) not in self._averagers:
            self._averagers[place, wanted.time] = Averager.of(self.second.answers[place], wanted.time)
        averager = self._averagers[place, wanted.time]
        rows = np.flatnonzero(fit.weights * rows_in(design, dict(wanted.among)))
        weights = (fit.weights * fit.population)[rows]
        spans = np.exp(design.offset[rows]) if wanted.as_rate and design.offset is not None else 1.0
        shares = weights / (weights * spans).sum()
        at = settings_in_design(design, dict(wanted.at))
        kept = kept_columns(fit)
        name = wanted.moved
        if name is None:
            return averager.average(rows, shares, lambda some: _columns(design, some, at)[:, kept])
        values = design.values(name)

        def with_values(some: Array, given: Array) -> Array:
            return _columns(design, some, {**at, name: given})[:, kept]

        if step := wanted.step:
            # Only straight lines take steps. Added to a huge value, a small step would lose its digits.
            def read(some: Array) -> tuple[Array, Array]:
                change = with_values(some, np.array([step])) - with_values(some, np.zeros(1))
                return with_values(some, values[some]), change

            return averager.moved(rows, shares, read)
        spread = float(values.std())
        return averager.differentiated(
            rows, shares, lambda some: column_slopes(with_values, some, values[some], spread)
        )


def _columns(design: Design, rows: Array, settings: Mapping[str, Any]) -> Array:
    """The rows are in their order."""
    part = design if len(rows) == len(design.sample) else design.on_rows(rows)
    return design.encoding.matrix(part.setting(settings), len(rows)).T


def _exposure_first(model: ModelResults, records: Sequence[Any]) -> list[Any]:
    return sorted(records, key=lambda record: record.term != model.exposure)


def _owner(outcomes: Sequence[SecondAverages], record: Risk | Margin | OfMeans) -> SecondAverages | None:
    return next((averages for averages in outcomes if record.outcome in averages.predicted), None)


def follows_the_fit(model: ModelResults, design: Design) -> bool:
    """Whether risks by a time need no more than the fit and its own baseline, and are averaged over all rows."""
    decided = model.time_to_event
    if decided is None:
        return True
    one_cause = not decided.causes or Capability.SUBDISTRIBUTION in model.measure.offers
    return decided.risk_method == "model" and one_cause and not design.outcomes[0].entry_name


def check_risks(tally: Tally, model: ModelResults, outcomes: Sequence[SecondAverages]) -> None:
    """Those that were standardised from the model. Only limits by the delta method are compared."""
    budget = Budget(AVERAGED_CELLS)
    by_term: dict[str, list[Risk]] = {}
    for record in _exposure_first(model, [*model.risks, *model.marginal]):
        if record.interval != "score":
            tally.reported += count_risks([record])
            by_term.setdefault(record.term, []).append(record)
    for records in by_term.values():
        for record in [] if budget.spent else records:
            if averages := _owner(outcomes, record):
                with suppress(*FAILURES):
                    _check_risk(tally, averages, record, budget)


def _check_risk(tally: Tally, averages: SecondAverages, record: Risk, budget: Budget) -> None:
    def risk(place: int, value: Any) -> Smooth:
        wanted = _Average(record.time, at=((record.term, value),), as_rate=record.time is None)
        if record.kind == "step":
            moved = None if value is None else record.term
            wanted = _Average(record.time, moved=moved, step=value, as_rate=record.time is None)
        average = averages.get(place, wanted, record.outcome, budget)
        if record.time is None:  # as they are reported
            return Smooth(np.where(average.value < RAN_OFF, 0, average.value), average.gradient)
        return average

    second = averages.second
    errors = record.interval == "delta" and averages.has_errors(record.time)
    expected = second.derived(lambda place: risk(place, record.value), with_errors=errors).at(0)
    scale: Scale = "log odds" if record.time is not None or second.estimates.family.link.bounds == (0, 1) else "log"
    tally.estimate(expected, record.risk)
    tally.interval(expected, record.risk_lower, record.risk_upper, scale)
    if not isinstance(record, RiskContrast):
        return
    reference = second.derived(lambda place: risk(place, record.against)).at(0)
    tally.estimate(reference, record.reference_risk)
    difference = second.derived(
        lambda place: risk(place, record.value) - risk(place, record.against), with_errors=errors
    ).at(0)
    tally.estimate(difference, record.risk_difference)
    tally.interval(difference, record.risk_difference_lower, record.risk_difference_upper)
    ratio = second.derived(
        lambda place: risk(place, record.value).log() - risk(place, record.against).log(), with_errors=errors
    ).at(0)
    if record.interval == "effective score":  # the ratio of the pooled risks, on which Koopman's limits are centred
        ratio = replace(ratio, value=np.log(expected.value / reference.value))
    tally.estimate(ratio, _log(record.risk_ratio))
    tally.interval(ratio, _log(record.risk_ratio_lower), _log(record.risk_ratio_upper))


def check_overall_ratios(
    tally: Tally,
    stated: Sequence[tuple[Comparison, Estimate]],
    subgroup: str | None,
    outcomes: Sequence[SecondAverages],
) -> None:
    """Log ratios of average predictions, over the rows of each level of any `subgroup`."""
    budget = Budget(AVERAGED_CELLS)
    for compared, record in stated:
        tally.reported += record.estimate is not None
        if outcomes and record.estimate is not None and not budget.spent:
            expected = outcomes[0].second.derived(partial(_log_ratio, outcomes[0], compared, subgroup, budget)).at(0)
            tally.estimate(expected, record.estimate, record.std_error)
            tally.interval(expected, record.lower, record.upper)


def _log_ratio(
    averages: SecondAverages, compared: Comparison, subgroup: str | None, budget: Budget, place: int
) -> Smooth:
    among = tuple(pair for pair in compared.stratum.items() if pair[0] == subgroup)
    at = tuple(pair for pair in compared.stratum.items() if pair not in among)
    name = compared.predictor
    sides = [_Average(None, (*at, (name, value)), among) for value in (compared.value, compared.against)]
    if compared.kind == "step":
        sides = [_Average(None, at, among, name, compared.value), _Average(None, at, among)]
    after, before = (averages.get(place, side, averages.predicted[0], budget).log() for side in sides)
    return after - before


def _log(ratio: float | None) -> float | None:
    """A ratio that underflowed has no digits to compare."""
    return float(np.log(ratio)) if ratio is not None and ratio > 1e-300 else None


def count_risks(records: Sequence[Risk]) -> int:
    """With a contrast's reference, difference and ratio."""
    fields = ("risk", "reference_risk", "risk_difference", "risk_ratio")
    return sum(getattr(record, name, None) is not None for record in records for name in fields)


def check_margins(tally: Tally, model: ModelResults, outcomes: Sequence[SecondAverages]) -> None:
    budget = Budget(AVERAGED_CELLS)
    records = [record for record in (*model.margins, *model.margins_by_stratum) if record.estimate is not None]
    tally.reported = len(records)
    for record in _exposure_first(model, records):
        if budget.spent:
            return
        if not record.jumps and (averages := _owner(outcomes, record)):
            with suppress(*FAILURES, StatReportError):  # a step may leave a function's domain
                _check_margin(tally, averages, record, budget)


def _check_margin(tally: Tally, averages: SecondAverages, record: Margin, budget: Budget) -> None:
    design = averages.second.estimates.design
    among = tuple((name, value) for name, value in record.stratum.items() if groups_of(design, name))
    at = tuple(pair for pair in record.stratum.items() if pair not in among)
    if record.kind == "step" and kind_of(design.values(record.term)) == "date":
        return

    def effect(place: int) -> Smooth:
        if record.kind == "step":
            return averages.get(place, _Average(record.time, at, among, moved=record.term), record.outcome, budget)
        with_value, without = (
            averages.get(place, _Average(record.time, (*at, (record.term, end)), among), record.outcome, budget)
            for end in (record.value, record.against)
        )
        return (with_value - without) / record.per

    expected = averages.second.derived(effect, with_errors=averages.has_errors(record.time)).at(0)
    fit = averages.second.estimates
    if not fit.family.link.curved:
        unit = np.std(design.values(record.term)) if record.kind == "step" else record.per
        expected = replace(expected, yardstick=np.fmax(expected.yardstick, CANCELLED * fit.outcome.values.std() / unit))
    tally.estimate(expected, record.estimate, record.std_error)
    if record.interval == "delta":
        tally.interval(expected, record.lower, record.upper)


def check_comparisons(
    tally: Tally, records: Sequence[PlannedContrast | LevelMean | LevelPair], outcomes: Sequence[SecondAverages]
) -> None:
    """The author's contrasts, means and pairs; but not those at the means, nor those that counts gave."""
    budget = Budget(AVERAGED_CELLS)
    for record in (record for record in records if record.estimate is not None):
        tally.reported += 1
        if not budget.spent and record.interval != "score" and (averages := _owner(outcomes, record)):
            with suppress(*FAILURES):
                _check_comparison(tally, averages, record, budget)


def _check_comparison(
    tally: Tally, averages: SecondAverages, record: PlannedContrast | LevelMean | LevelPair, budget: Budget
) -> None:
    design = averages.second.estimates.design
    ratio = isinstance(record, PlannedContrast) and record.scale == "ratio"
    group: Settings = {}
    if isinstance(record, PlannedContrast):
        if record.at_means or (ratio and record.interval == "effective score"):
            return
        sides = [[record.at | values for values in combinations(side)] for side in (record.after, record.before)]
        group = settings_in_design(design, record.group)
    else:
        levels = [record.level, record.against] if isinstance(record, LevelPair) else [record.level]
        sides = [[{record.term: level if design.levels(record.term) else float(level)}] for level in levels]
    if len(sides) == 1 and design.absorbed:
        return

    def mean(place: int, side: Sequence[Settings]) -> Smooth:
        wanted = (_Average(record.time, (*at.items(),), (*group.items(),), as_rate=record.time is None) for at in side)
        parts = [averages.get(place, one, record.outcome, budget) for one in wanted]
        mixed = Smooth(np.mean([part.value for part in parts], 0), np.mean([part.gradient for part in parts], 0))
        return mixed.log() if ratio else mixed

    def quantity(place: int) -> Smooth:
        first, *less = (mean(place, side) for side in sides)
        return first - less[0] if less else first

    expected = averages.second.derived(quantity, with_errors=averages.has_errors(record.time)).at(0)
    estimate, *limits = (_log(value) if ratio else value for value in (record.estimate, record.lower, record.upper))
    tally.estimate(expected, estimate, record.std_error)
    if len(sides) == 2 and (record.interval == "delta" or (record.interval == "model" and not ratio)):
        tally.interval(expected, limits[0], limits[1])
