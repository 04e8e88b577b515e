"""Of a time to an event: the observed curves, and what was decided about follow-up."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from statreport.data.design import Design
from statreport.data.designs.status import NONE, endings
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.survival.risk_plan import RiskPlan, is_adjusted
from statreport.families.censoring_groups import censoring_p, censoring_predictor
from statreport.families.solved import partial_likelihood
from statreport.findings.about_assumptions import STRICT
from statreport.findings.about_survival import CompetingEvents, LateStart, UnevenCensoring
from statreport.findings.finding import Finding
from statreport.questions.assumption import Assumption, Examination
from statreport.questions.checking.observed_checks import (
    Cohorts,
    check_gray_test,
    check_incidence,
    check_kaplan_meier,
    check_product_limit_risks,
)
from statreport.questions.question import Inquiry
from statreport.questions.survival.gray_test import gray_test
from statreport.questions.survival.log_rank import log_rank
from statreport.questions.survival.observed_curves import (
    durations,
    exposure_groups,
    incidence_curves,
    incidences,
    median_follow_up,
    observed_groups,
)
from statreport.results.capabilities import Capability
from statreport.results.description import FittedModel
from statreport.results.model_records import ModelResults, SurvivalRecord
from statreport.results.record import Record
from statreport.results.survival_records import CompetingCause, TimeToEvent

MOST_EXAMINED = 30


class SurvivalQuestion(Assumption):
    record = SurvivalRecord
    section = "estimates"
    needs = frozenset({Capability.LIKELIHOOD, Capability.RISKS_BY_TIME})

    @classmethod
    def examine(cls, estimates: Estimates) -> Examination:
        fit = likelihood_of(estimates)
        plan = RiskPlan.of(fit)
        decided = _time_to_event(plan)
        record = SurvivalRecord(time_to_event=decided)
        findings = plan.findings()
        subdistribution = Capability.SUBDISTRIBUTION in fit.offers
        if subdistribution:
            decided.censoring_by = censoring_predictor(fit.design)
            findings += _uneven_censoring(fit.design, decided.censoring_by)
        if decided.causes:
            events = sum(cause.events for cause in decided.causes)
            findings.append(CompetingEvents(condition=decided.competing, events=events, kept_at_risk=subdistribution))
        if fit.outcome.calendar:
            return Examination(record, findings)
        members = exposure_groups(fit)
        groups = observed_groups(fit, members, plan.endings)
        if Capability.RECURRENT_EVENTS in fit.offers:
            record.survival = [replace(group, start=None).summary(with_median=False) for group in groups]
            return Examination(record, findings)
        if starts := sorted({group.start for group in groups if group.start is not None}):
            findings.append(LateStart(starts=starts, events=sum(group.left_out for group in groups)))
        record.survival = [group.summary(with_median=not decided.causes) for group in groups]
        record.logrank_p = log_rank(fit, list(members.values())) if members and not subdistribution else None
        if decided.causes:
            record.gray_p = gray_test(fit, list(members.values()), plan.endings.codes) if members else None
            record.incidence = list(incidences(groups, plan.endings))
            record.incidence_curves = incidence_curves(groups, plan.endings)
        else:
            record.kaplan_meier = [group.kaplan_meier() for group in groups]
            times = sorted(set(fit.study.times))
            record.survival_at = [group.survival_at(time) for time in times for group in groups]
        return Examination(record, findings)

    def answer(self, inquiry: Inquiry) -> Record:
        fit = likelihood_of(inquiry.outcomes[0])
        times, outcome = partial_likelihood(fit).follow_up.times, inquiry.record(FittedModel).outcomes[0]
        if not fit.outcome.in_intervals:
            outcome.follow_up = median_follow_up(times, endings(fit.design).codes, fit.observed_weights)
            outcome.longest_follow_up = float(durations(times).max())
        elif fit.outcome.person is not None and Capability.RECURRENT_EVENTS in fit.offers:
            outcome.longest_follow_up = float(np.bincount(fit.outcome.person, durations(times)).max())
        return super().answer(inquiry)

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        cohorts, tallies = Cohorts(inquiry.outcomes[0], model), inquiry.tallies
        yield partial(check_kaplan_meier, tallies["kaplan_meier"], tallies["medians"], cohorts)
        yield partial(check_incidence, tallies["incidence"], cohorts)
        yield partial(check_gray_test, tallies["gray_test"], cohorts)
        yield partial(check_product_limit_risks, tallies["product_limit_risks"], cohorts)


def _uneven_censoring(design: Design, allowed_for: str | None) -> list[Finding]:
    names = [name for name in design.predictors if name != allowed_for][:MOST_EXAMINED]
    terms = [name for name in names if censoring_p(design, name) * len(names) < STRICT]
    return [UnevenCensoring(terms=terms)] if terms else []


def _time_to_event(plan: RiskPlan) -> TimeToEvent:
    fit = plan.fit
    return TimeToEvent(
        competing=fit.outcome.competing or NONE,
        causes=[
            CompetingCause(
                column=plan.endings.column,
                values=list(values),
                events=int(fit.cases @ (plan.endings.codes == code)),
                adjusted=is_adjusted(plan, code),
            )
            for code, values in enumerate(plan.endings.causes, 2)
        ],
        risk_method=plan.method,
        merged_strata=plan.merged_strata,
        risk_start=plan.start if fit.study.times else None,
        unfollowed=plan.unfollowed,
        calendar=fit.outcome.calendar,
    )
