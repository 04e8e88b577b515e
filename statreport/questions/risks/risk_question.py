"""Which predictors get standardised risks, and which kind of interval each gets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import tail_probability
from statreport.estimates.averaging.settings import MOST_LEVELS, ColumnMoves, Setting, standardised_predictors
from statreport.estimates.comparisons import columns_of
from statreport.estimates.draws import Statistic
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.propagation import Derived
from statreport.estimates.survival.risk_plan import RiskPlan
from statreport.questions.analyses import Analysed
from statreport.questions.checking.average_checks import check_risks, follows_the_fit
from statreport.questions.checking.observed_checks import check_counted_risks
from statreport.questions.question import Inquiry, Question
from statreport.questions.risks.group_risks import (
    GroupRisks,
    arms_with_few_events,
    counts_suffice,
    has_baselines,
    is_unadjusted,
    modelled_risks,
    observed_risks,
)
from statreport.questions.risks.shared_intervals import share_with_risk_ratios
from statreport.questions.risks.standardisation import (
    estimable,
    limits_table,
    risk_records,
    setting_for,
    spans_of,
    standardised,
)
from statreport.questions.risks.trial_arms import add_number_needed
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Estimate, Risk, RiskContrast
from statreport.results.model_records import CoefficientsRecord, ModelResults, RisksRecord


class RiskQuestion(Question):
    record = RisksRecord
    section = "risks"
    needs = frozenset({Capability.AVERAGES})

    def statistics(self, estimates: Estimates, known: Intervals) -> Sequence[Statistic]:
        moves = [ColumnMoves.of(estimates.design, setting) for setting in modelled_settings(estimates, known)]
        return [estimates.resampled_averages(moves)] if moves else []

    def answer(self, inquiry: Inquiry) -> RisksRecord:
        return risks_of(inquiry.main, inquiry.record(CoefficientsRecord))

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        if follows_the_fit(model, inquiry.outcomes[0].design):
            yield partial(check_risks, inquiry.tallies["risks"], model, inquiry.main.checked.averages)
        yield partial(check_counted_risks, inquiry.tallies["counted_risks"], model, inquiry.outcomes)


def risks_of(main: Analysed, tables: CoefficientsRecord) -> RisksRecord:
    with np.errstate(all="ignore"):
        rows = [row for pair in main.with_intervals() for row in _records(*pair)]
    contrasts = [row for row in rows if isinstance(row, RiskContrast)]
    first = main.outcomes[0]
    if first.study.design == "trial" and Capability.RISKS in first.offers:
        for contrast in contrasts:
            if contrast.term == first.design.exposure and contrast.kind == "level":
                add_number_needed(contrast)
    if Capability.RISK_RATIOS in first.offers:
        share_with_risk_ratios(tables, contrasts, first.design.encoding.intercept)
    return RisksRecord(risks=[row for row in rows if not isinstance(row, RiskContrast)], marginal=contrasts)


def _plan_of(estimates: Estimates) -> RiskPlan | None:
    return RiskPlan.of(likelihood_of(estimates)) if Capability.RISKS_BY_TIME in estimates.offers else None


def modelled_settings(estimates: Estimates, known: Intervals) -> list[Setting]:
    predictors = standardised_predictors(estimates.model)
    if not predictors or not estimates.surfaces:
        return []
    plan, observed = _plan_of(estimates), _observed_groups(estimates, known)
    return [
        setting_for(estimates.design, predictor)
        for predictor in predictors
        if (plan and has_baselines(plan)) or estimable(estimates, predictor, known)
        if not (observed and observed.name == predictor.name)
    ]


def _compares_event(estimates: Estimates, setting: Setting) -> bool:
    return Capability.EVENT_PROBABILITY in estimates.offers and setting.kind == "level" and not estimates.shrunk


def _observed_groups(estimates: Estimates, known: Intervals) -> Setting | None:
    """Those of the only predictor, if counts are all that the model holds or if it cannot compare them.

    A trial's arms can be compared without adjustment, so they are too where the adjusted model cannot.
    """
    design = estimates.design
    name = design.exposure or next(iter(design.predictors), None)
    if name is None or Capability.EVENT_PROBABILITY not in estimates.offers or len(design.levels(name)) > MOST_LEVELS:
        return None
    if not (is_unadjusted(design, name) or (estimates.study.design == "trial" and name == design.exposure)):
        return None
    groups = Setting.of_groups(design, design.predictors[name])
    if groups is None or estimates.shrunk:
        return None
    separated = (known.status[:, columns_of(design, groups.predictor)] == "separated").any()
    return groups if separated or counts_suffice(estimates, groups) else None


def _records(estimates: Estimates, known: Intervals) -> Iterator[Risk]:
    if observed := _observed_groups(estimates, known):
        unadjusted = not is_unadjusted(estimates.design, observed.name)
        yield from _scored_records(estimates, observed, observed_risks(estimates, observed), unadjusted)
    if not (settings := modelled_settings(estimates, known)):
        return
    plan = _plan_of(estimates)
    by_surface = [standardised(estimates, place, settings) for place in range(len(estimates.surfaces))]
    for setting, span, of_surfaces in zip(settings, spans_of(settings), zip(*by_surface, strict=True), strict=True):
        for place, (surface, derived) in enumerate(zip(estimates.surfaces, of_surfaces, strict=True)):
            count = len(surface.quantities)
            if _compares_event(estimates, setting) and (scored := modelled_risks(estimates, setting, derived)):
                yield from _scored_records(estimates, setting, scored)
            elif plan and (scored := _few_events_by(estimates, plan, setting, derived, surface.time or 0)):
                yield from risk_records(estimates, setting, scored.table(), time=surface.time, interval=scored.method)
            else:
                drawn = span, slice(place * count, (place + 1) * count)
                table = limits_table(estimates, setting, derived, surface.link, drawn)
                records = list(risk_records(estimates, setting, table, time=surface.time))
                if Capability.ZERO_PART in estimates.offers:
                    _add_log_ratios(records, setting, derived, table)
                yield from records


def _add_log_ratios(records: Sequence[Risk], setting: Setting, derived: Derived, table: Array) -> None:
    """With the limits that the ratio itself has."""
    for record in records:
        if isinstance(record, RiskContrast):
            at = (2, list(setting.values).index(record.value), 0)
            value, error, (lower, upper) = derived.value[at], derived.error[at], np.log(table[1:, *at])
            p_value = tail_probability((value / error) ** 2, 1, derived.degrees[at])
            record.log_ratio = Estimate(
                estimate=value, std_error=error, lower=lower, upper=upper, p_value=float(p_value), status="estimated"
            )


def _few_events_by(
    estimates: Estimates, plan: RiskPlan, setting: Setting, derived: Derived, time: float
) -> GroupRisks | None:
    if plan.arms is None and setting.kind == "level" and not estimates.shrunk:
        return modelled_risks(estimates, setting, derived)
    return arms_with_few_events(estimates, plan, setting, derived, time)


def with_score_intervals(estimates: Estimates, known: Intervals, setting: Setting) -> list[Risk]:
    """The risks of any predictor's groups, against any of them, if their counts call for score intervals."""
    if not _compares_event(estimates, setting):
        return []
    observed, risks = _observed_groups(estimates, known), None
    with np.errstate(all="ignore"):
        if observed and is_unadjusted(estimates.design, setting.name):
            risks = observed_risks(estimates, setting)
        elif estimable(estimates, setting.predictor, known):
            risks = modelled_risks(estimates, setting, standardised(estimates, 0, [setting])[0])
        return list(_scored_records(estimates, setting, risks)) if risks else []


def _scored_records(
    estimates: Estimates, setting: Setting, risks: GroupRisks, unadjusted: bool = False
) -> Iterator[Risk]:
    p_values = iter(np.delete(risks.p_values(), setting.reference))
    for record in risk_records(estimates, setting, risks.table(), interval=risks.method, unadjusted=unadjusted):
        if isinstance(record, RiskContrast):
            record.p_value = next(p_values)
        yield record
