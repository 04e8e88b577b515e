"""Risk groups: rows divided at centiles of the prognostic index in the development rows, and how each group fared."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from statreport.core.arrays import Array, quantiles
from statreport.data.designs.status import endings
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.prediction import equation_of
from statreport.questions.performance.metrics import metric
from statreport.questions.survival.observed_curves import ObservedGroup
from statreport.questions.validation.cohort import Cohort
from statreport.questions.validation.recalibration import SCORE, Refit, fit_on
from statreport.results.capabilities import Capability
from statreport.results.validation_records import Agreement, GroupedCohort, RiskGroup, RiskGroups

NAMES: tuple[Literal["development", "validation"], ...] = ("development", "validation")


def risk_groups(estimates: Estimates, cohorts: Sequence[Cohort], centiles: Sequence[float], refit: Refit) -> RiskGroups:
    """The development cohort comes first. Group k holds the rows with cut[k - 1] < index <= cut[k]."""
    indices = [_prognostic_index(estimates, cohort) for cohort in cohorts]
    cuts = quantiles(indices[0], cohorts[0].model.design.sample.weights, centiles)
    rounding = 1e-9 * (np.ptp(indices[0]) + 1e-3 * np.abs(indices[0]).max())
    follow_ups = [cohort.model.design.outcomes[0].times for cohort in cohorts]
    reach = max((float(times.max(initial=0)) for times in follow_ups if times is not None), default=0.0)
    grouped = [
        _grouped(name, cohort, np.searchsorted(cuts + rounding, index) + 1, refit, reach)
        for name, cohort, index in zip(NAMES, cohorts, indices, strict=False)
        if len(index)
    ]
    record = RiskGroups(centiles=list(centiles), cuts=cuts.tolist(), cohorts=grouped)
    offers, risks = estimates.family.measure.offers, cohorts[0].risks
    if Capability.EVENT_PROBABILITY in offers:
        record.cut_risks = np.minimum(estimates.family.link.bounded(cuts), 1).tolist()
    elif risks and not estimates.study.imputing and estimates.design.strata is None and not estimates.outcome.competing:
        # Under proportional hazards, 1 - risk is any one row's to the power exp(the difference in index).
        record.cut_time, row = max(risks), indices[0].argmin()
        hazard = -np.log1p(-risks[record.cut_time][row])
        record.cut_risks = (-np.expm1(-hazard * np.exp(cuts - indices[0][row]))).tolist()
    return record


def _prognostic_index(estimates: Estimates, cohort: Cohort) -> Array:
    """The sum of the report's equation, Σ b x + offset. A count's offset is its exposure, and so is left out."""
    offers = estimates.family.measure.offers
    index = cohort.eta[0]
    if Capability.COUNTS in offers and cohort.model.design.offset is not None:
        return index - cohort.model.design.offset
    if offers.isdisjoint({Capability.RISKS_BY_TIME, Capability.THRESHOLDS}):
        return index
    origin = estimates.basis.scaled(np.eye(1, len(estimates.basis.scale)))  # these equations have no intercept
    return index - equation_of(estimates, with_errors=False).predictor(origin, None)[0, 0]


def _grouped(
    name: Literal["development", "validation"], cohort: Cohort, numbers: Array, refit: Refit, reach: float
) -> GroupedCohort:
    design = cohort.model.design
    offers = cohort.model.family.measure.offers
    members = {int(number): numbers == number for number in np.unique(numbers)}
    cases, values = design.sample.cases, design.outcomes[0].values
    groups = [
        RiskGroup(
            group=number,
            n=int(cases @ rows),
            events=round(float(cases @ (values * rows))) if Capability.EVENTS in offers else None,
        )
        for number, rows in members.items()
    ]
    record = GroupedCohort(cohort=name, groups=groups)
    if Capability.RISKS_BY_TIME in offers:
        _follow(record, cohort, members, refit, reach)
        return record
    judge = cohort.judge(refit)
    with np.errstate(all="ignore"):
        for group in record.groups:
            group.agreement = judge.agreement_among(members[group.group])
    return record


def _follow(record: GroupedCohort, cohort: Cohort, members: Mapping[int, Array], refit: Refit, reach: float) -> None:
    """Adds each group's curve, its risks, and its hazard ratio from a Cox model of the groups alone."""
    model = cohort.model
    indicators = {f"group {number}": rows.astype(float) for number, rows in list(members.items())[1:]}
    fitted = fit_on(model, indicators, refit, robust=False) if indicators else None
    if fitted:
        logs = fitted.contrasts(np.eye(len(members))[1:], profiled=False)
        for place, group in enumerate(record.groups[1:]):
            estimable = logs.status[0, place] == "estimated"
            limits = [logs.estimate[0, place], logs.lower[0, place], logs.upper[0, place]]
            group.hazard_ratio = metric(*np.exp(limits)) if estimable else metric(np.nan)
    # Curves take only their rows and weights from a fit, so any will do.
    fitted = fitted or fit_on(model, {SCORE: np.arange(len(cohort.rows)) % 2.0}, refit, robust=False)
    if fitted is None:
        return
    codes = endings(model.design).codes
    weights = model.design.sample.weights
    for group in record.groups:
        rows = np.flatnonzero(members[group.group])
        observed = ObservedGroup(
            fit=likelihood_of(fitted),
            term=None,
            level=str(group.group),
            rows=rows,
            endings=codes[rows],
            start=None,
            reach=reach,
        )
        if model.design.outcomes[0].competing:
            record.incidence_curves.append(observed.incidence_curve(code=1))
        else:
            record.kaplan_meier.append(observed.kaplan_meier())
        for time, risks in sorted(cohort.risks.items()):
            risk = observed.incidence(1, "", time)
            predicted = float(np.average(risks[rows], weights=weights[rows]))
            group.agreement.append(
                Agreement(time=time, predicted=predicted, observed=risk.estimate, lower=risk.lower, upper=risk.upper)
            )
