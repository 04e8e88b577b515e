"""The exposure's hazard ratios in each period of follow-up: the author's periods, or round ones where they drift."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.expected import Tally
from statreport.data.design import Design
from statreport.errors import StatReportError
from statreport.estimates.comparisons import Comparison, EffectPlan, rows_in
from statreport.estimates.draws import Draws, Refits, Resampled, State, Statistic
from statreport.estimates.estimates import Estimates
from statreport.estimates.propagation import widening
from statreport.estimates.specification import Specification
from statreport.estimates.survival.drift import exposure_drifts, will_drift
from statreport.estimates.survival.periods import in_period, period_of, round_cuts, split, split_rows, varying_columns
from statreport.estimates.term_tests import contrast_test
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.questions.checking.contrast_checks import Stated, compare_contrasts, count_estimates
from statreport.questions.checking.second_fit import SecondFit
from statreport.questions.checking.verdicts import attempting
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.questions.reported_values import level_of, plan_rows, ratio_of
from statreport.results.capabilities import Capability
from statreport.results.model_records import CoefficientsRecord, ProportionalityRecord
from statreport.results.over_time_records import PeriodEffect, PeriodsRecord

PERIODS = Role("Periods", "Hazard ratios of {} by period", asked=True)
ROUND_PERIODS = PERIODS._replace(asked=False)
DRAWN, EITHER = "ratios by period", "ratios by period, either way"


class PeriodQuestion(Question):
    record = PeriodsRecord
    section = "estimates"
    needs = frozenset({Capability.LIKELIHOOD, Capability.RISKS_BY_TIME})

    def __init__(self, source: StudyInputs) -> None:
        super().__init__(source)
        self._fits: dict[int, Estimates | None] = {}

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        """The study's periods are for whichever further models can take them."""
        model = models[place]
        asked = model.study.periods
        insisted = asked and (place == 0 or asked != self.source.study.periods)
        with suppress(*(() if insisted else (StatReportError,))):
            _require_splittable(model)
            if cuts := _cuts(model):
                by_period = split(model, cuts)
                effects = EffectPlan(len(by_period.design.encoding.names))
                return [Analysis(PERIODS if asked else ROUND_PERIODS, model.design.exposure or "", by_period, effects)]
        return []

    def further_statistics(self, inquiry: Inquiry) -> Sequence[Statistic]:
        main = inquiry.main.analysis
        if not (fit := self._fit(inquiry, lambda: will_drift(inquiry.outcomes[0]))):
            return ()
        cuts = _cuts(main.model)
        rows = np.array([row for _, of_effect in _contrasts(main, cuts) for row in of_effect]).reshape(-1, fit.width)
        repeated = split_rows(main.model, main.model.design, cuts)[0]
        total = float(inquiry.outcomes[0].weights.sum())
        return [_Refitted(inquiry.refitter(fit, rows), repeated, fit.width, total)]

    def _fit(self, inquiry: Inquiry, drifts: Callable[[], bool]) -> Estimates | None:
        def read(analysed: Analysed) -> None:
            self._fits[inquiry.place] = analysed.outcomes[0]

        if inquiry.place not in self._fits:
            asked = inquiry.main.analysis.model.study.periods
            self._fits[inquiry.place] = None
            if asked or drifts():
                inquiry.refit(PERIODS if asked else ROUND_PERIODS, read)
        return self._fits[inquiry.place]

    def answer(self, inquiry: Inquiry) -> PeriodsRecord:
        main = inquiry.main.analysis
        tests = {test.term: test.proportional_p for test in inquiry.record(CoefficientsRecord).terms}
        fit = self._fit(
            inquiry, lambda: exposure_drifts(main.model, tests, inquiry.record(ProportionalityRecord).proportional_p)
        )
        del self._fits[inquiry.place]
        if fit is None:
            return PeriodsRecord()
        return periods_record(main, _cuts(main.model), fit, inquiry.tallies["periods"], inquiry.outcomes[0].resampled)


@dataclass(frozen=True)
class _Refitted:
    """Each person's periods are drawn together, with the weight that the resample gives that person."""

    refit: Callable[[Array, float], Refits]
    rows: Array
    width: int
    total_weight: float

    def __call__(self, refits: Refits, weights: Array) -> Draws:
        again = self.refit(weights[:, self.rows], float(weights.sum(axis=1).mean()) / self.total_weight)
        values = np.where((refits.state == State.FAILED)[:, None, None], np.nan, again.values)
        return {DRAWN: values[..., self.width :], EITHER: again.either[..., self.width :]}


def periods_record(
    whole: Analysis, cuts: Sequence[float], fit: Estimates, tally: Tally, resampled: Resampled | None = None
) -> PeriodsRecord:
    """`fit` is of the analysis's model, split at the cuts. The record is cross-checked as it is made."""
    stated = list(_period_effects(whole, cuts, fit))
    effects = [effect for _, effect in stated]
    if stated and resampled and DRAWN in resampled.draws:
        rows, draws = np.array([claimed.row for claimed, _ in stated]), resampled.draws
        centres = np.where(fit.beyond_resamples(rows), np.nan, fit.contrasts(rows, profiled=False).estimate)
        stretch = widening(fit, fit.functionals(rows))
        limits = resampled.rule.limits(draws[DRAWN], centres, draws[EITHER], resampled.jackknife.get(DRAWN), stretch)
        for place, (claimed, effect) in enumerate(stated):
            if effect.estimate is not None:
                effects[place] = effect.model_copy(update=vars(limits.at(0, place, claimed.factor)))
    tally.reported += count_estimates(effects)
    with attempting():
        if second := SecondFit.of(fit):
            compare_contrasts(tally, second, [claimed for claimed, _ in stated])
    test = contrast_test(fit, np.eye(fit.width)[whole.effects.width :])
    return PeriodsRecord(period_effects=effects, periods_p=test.p_value)


def _cuts(model: Specification) -> list[float]:
    return sorted(set(model.study.periods)) or round_cuts(model.design)


def _require_splittable(model: Specification) -> None:
    design = model.design
    [outcome] = design.outcomes
    assert outcome.times is not None
    if design.exposure is None:
        raise StatReportError("periods gives the hazard ratios of an exposure. Name one, with the option exposure.")
    if model.shrunk:
        raise StatReportError("periods is not offered under a penalty. Leave one of the two out.")
    if outcome.calendar:
        raise StatReportError(
            "periods is not offered on the time scale of the calendar. Leave it out; or write the difference of the "
            "two dates in Surv(), in place of the start and the stop."
        )
    if not varying_columns(design):
        raise StatReportError(f"periods needs {design.exposure} as a term by itself. Add it to the formula.")
    cuts = sorted(set(model.study.periods))
    events = np.bincount(period_of(outcome.times[-1], cuts), outcome.values, len(cuts) + 1)
    for period in np.flatnonzero(events == 0):
        ends = [f"after {cuts[period - 1]:g}"] if period else []
        ends += [f"up to {cuts[period]:g}"] if period < len(cuts) else []
        low, high = np.quantile(outcome.times[-1, outcome.values == 1], [0.1, 0.9])
        raise StatReportError(
            f"periods leaves no event in the period {' and '.join(ends)}. Most events came between about "
            f"{float(f'{low:.2g}'):g} and {float(f'{high:.2g}'):g}: cut follow-up there, in the data's own unit."
        )


def _contrasts(whole: Analysis, cuts: Sequence[float]) -> Iterator[tuple[Comparison, Array]]:
    """Each of the exposure's comparisons, with its row of the split design in each period."""
    design, contrasts, count = whole.model.design, plan_rows(whole.effects), len(cuts) + 1
    for effect in whole.effects.effects:
        if effect.predictor == design.exposure and effect.column is not None and effect.value != effect.against:
            yield effect, np.array([in_period(design, contrasts[effect.column], at, count) for at in range(count)])


def _period_effects(
    whole: Analysis, cuts: Sequence[float], estimates: Estimates
) -> Iterator[tuple[Stated, PeriodEffect]]:
    design = whole.model.design
    [outcome] = design.outcomes
    assert outcome.times is not None
    periods = period_of(outcome.times[-1], cuts)
    for effect, rows in _contrasts(whole, cuts):
        known = estimates.contrasts(rows)
        for period, (start, end) in enumerate(zip([0.0, *cuts], [*cuts, None], strict=True)):
            events = design.sample.cases * outcome.values * (periods == period)
            record = PeriodEffect(
                outcome=outcome.name,
                term=effect.predictor,
                level=level_of(effect.value),
                kind=effect.kind,
                value=effect.value,
                against=effect.against,
                stratum=effect.stratum,
                start=start,
                end=end,
                events=int(events.sum()),
                **_events_by_side(design, effect, events),
                **vars(known.at(0, period, effect.factor)),
            )
            record.ratio = ratio_of(record.estimate, estimates.family.measure)
            yield Stated(outcome.name, rows[period], effect.factor, record), record


def _events_by_side(design: Design, effect: Comparison, events: Array) -> dict[str, Any]:
    """Among those whose group was observed."""
    if effect.kind != "level" or effect.stratum:
        return {}
    observed = events * ~design.imputed([effect.predictor])
    sides = {"exposed_events": effect.value, "reference_events": effect.against}
    return {name: int(observed @ rows_in(design, {effect.predictor: value})) for name, value in sides.items()}
