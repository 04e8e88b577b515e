"""The exposure's hazard ratios in each period of follow-up: the author's periods, or round ones where they drift."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.expected import Tally
from statreport.data.design import Design
from statreport.errors import StatReportError
from statreport.estimates.comparisons import Comparison, EffectPlan, rows_in
from statreport.estimates.specification import Specification
from statreport.estimates.survival.periods import in_period, period_of, round_cuts, split, varying_columns
from statreport.estimates.term_tests import contrast_test
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.questions.checking.contrast_checks import Stated, compare_contrasts, count_estimates
from statreport.questions.checking.verdicts import attempting
from statreport.questions.question import Inquiry, Question
from statreport.questions.reported_values import level_of, plan_rows, ratio_of
from statreport.questions.survival.proportional_hazards import exposure_drifts
from statreport.results.capabilities import Capability
from statreport.results.model_records import CoefficientsRecord, ProportionalityRecord
from statreport.results.over_time_records import PeriodEffect, PeriodsRecord

PERIODS = Role("Periods", "Hazard ratios of {} by period", asked=True)
ROUND_PERIODS = PERIODS._replace(asked=False)


class PeriodQuestion(Question):
    record = PeriodsRecord
    section = "estimates"
    needs = frozenset({Capability.LIKELIHOOD, Capability.RISKS_BY_TIME})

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

    def answer(self, inquiry: Inquiry) -> PeriodsRecord:
        record, main = PeriodsRecord(), inquiry.main.analysis

        def read(analysed: Analysed) -> None:
            [estimates] = analysed.outcomes
            stated = list(_period_effects(main, analysed))
            record.period_effects = [effect for _, effect in stated]
            record.periods_p = contrast_test(estimates, np.eye(estimates.width)[main.effects.width :]).p_value
            with attempting():
                _check(inquiry.tallies["periods"], analysed, stated)

        tests = {test.term: test.proportional_p for test in inquiry.record(CoefficientsRecord).terms}
        if main.model.study.periods:
            inquiry.refit(PERIODS, read)
        elif exposure_drifts(main.model, tests, inquiry.record(ProportionalityRecord)):
            inquiry.refit(ROUND_PERIODS, read)
        return record


def _cuts(model: Specification) -> list[float]:
    return sorted(set(model.study.periods)) or round_cuts(model.design)


def _require_splittable(model: Specification) -> None:
    design = model.design
    [outcome] = design.outcomes
    assert outcome.times is not None
    if design.exposure is None:
        raise StatReportError("periods gives the hazard ratios of an exposure. Name one, with the option exposure.")
    if Capability.SUBDISTRIBUTION in model.family.measure.offers:
        raise StatReportError(
            'periods is not offered for a Fine-Gray model. Set family = "cox" for cause-specific ratios by period; or '
            "give times, for the cumulative incidence and the time lost by each."
        )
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


def _period_effects(main: Analysis, analysed: Analysed) -> Iterator[tuple[Stated, PeriodEffect]]:
    design, cuts, [estimates] = main.model.design, _cuts(main.model), analysed.outcomes
    [outcome] = design.outcomes
    assert outcome.times is not None
    contrasts, periods = plan_rows(main.effects), period_of(outcome.times[-1], cuts)
    for effect in main.effects.effects:
        if effect.predictor != design.exposure or effect.column is None or effect.value == effect.against:
            continue
        rows = np.array([in_period(design, contrasts[effect.column], at, len(cuts) + 1) for at in range(len(cuts) + 1)])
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


def _check(tally: Tally, analysed: Analysed, stated: Sequence[tuple[Stated, PeriodEffect]]) -> None:
    tally.reported = count_estimates([effect for _, effect in stated])
    for second in analysed.second_fits():
        compare_contrasts(tally, second, [claimed for claimed, _ in stated])
