"""An event's risk in each group, with score intervals: Wilson's, and against the reference, Newcombe's and Koopman's.

Those formulas are for counts of independent cases. Any other risk stands for the number of independent cases that
would give it the same precision, its effective size.
"""

from dataclasses import dataclass
from functools import singledispatch
from typing import Literal

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value, tail_probability
from statreport.core.follow_up import SAME_TIME
from statreport.core.proportions import koopman, newcombe, ratio_score, wilson
from statreport.data.design import Design
from statreport.data.samples.random_terms import coarsest
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.comparisons import columns_of, rows_in
from statreport.estimates.estimates import Estimates
from statreport.estimates.propagation import Derived
from statreport.estimates.survival.risk_plan import RiskPlan
from statreport.sampling.two_way import TwoWayClusters

FEW_EVENTS = 10
"""With fewer in some group, or so few cases without one, bootstrap and delta limits cover too seldom."""


@dataclass(frozen=True)
class GroupRisks:
    risks: Array
    sizes: Array
    reference: int
    confidence: float
    method: Literal["score", "effective score"]
    gains: Array | float = 1.0
    """(difference and ratio, groups): factors on both sizes in a comparison, where its risks are correlated."""

    def _pairs(self, values: Array) -> Array:
        return np.array([values, np.full(len(values), values[self.reference])])

    def table(self) -> Array:
        """(value, lower and upper; risk, difference and ratio; groups; 1)"""
        critical = critical_value(self.confidence)
        risks, sizes = self._pairs(self.risks), self._pairs(self.sizes)
        gains = np.broadcast_to(self.gains, sizes.shape)
        with np.errstate(all="ignore"):
            measures = [
                [self.risks, *wilson(self.risks, self.sizes, critical)],
                [risks[0] - risks[1], *newcombe(risks, sizes * gains[0], critical)],
                [risks[0] / risks[1], *koopman(risks, sizes * gains[1], critical)],
            ]
        return np.array(measures).swapaxes(0, 1)[..., None]

    def p_values(self) -> Array:
        """Of the tests that Koopman's intervals invert."""
        sizes = self._pairs(self.sizes) * np.broadcast_to(self.gains, (2, len(self.sizes)))[1]
        return tail_probability(ratio_score(self._pairs(self.risks), sizes, 1.0) ** 2, 1)


def is_unadjusted(design: Design, name: str) -> bool:
    """Whether the model holds a risk for each group of this predictor, and nothing else."""
    alone = list(design.predictors) == [name] and design.offset is None and not design.absorbed
    return alone and (design.encoding.intercept or bool(design.levels(name)))


def _dependent_units(estimates: Estimates, groups: int) -> Array | None:
    """The independent unit that each row belongs to; None where the cases themselves are independent and alike."""
    sample = estimates.design.sample
    if estimates.design.random:
        return coarsest(estimates.design.random).codes
    if sample.clusters is not None:
        study = estimates.study
        alike = len(study.cluster_columns) == 1 and not (study.weights or study.propensity or sample.survey)
        singly = alike and not sample.trials and len(np.unique(sample.clusters)) == len(sample.clusters)
        return None if singly else sample.clusters
    if sample.trials:
        rows = np.unique(sample.row_numbers, return_inverse=True)[1]
        binomial = not estimates.model.robust or estimates.error_scale == 1 or rows.max() < groups
        return None if binomial else rows
    return np.arange(len(estimates.weights)) if estimates.model.sampling.robust else None


def _memberships(estimates: Estimates, group: Setting) -> list[Array]:
    """Each group's weights, of the rows whose group and outcome were both observed."""
    design = estimates.design
    weights = estimates.weights * ~design.imputed([group.name, *estimates.outcome.columns])
    return [weights * rows_in(design, {group.name: value}) for value in group.values]


def effective_cases(estimates: Estimates, weights: Array) -> float:
    """So many equally weighted cases are as precise as these: (sum w)^2 / sum w^2."""
    return float(weights.sum() ** 2 / (weights**2 / np.maximum(estimates.cases, 1)).sum())


def counts_suffice(estimates: Estimates, group: Setting) -> bool:
    """Whether the groups are unadjusted counts of independent cases."""
    design = estimates.design
    observed = not design.imputed([group.name, *estimates.outcome.columns]).any()
    independent = _dependent_units(estimates, len(group.values)) is None
    return is_unadjusted(design, group.name) and observed and independent


@singledispatch
def observed_risks(estimates: Estimates, group: Setting) -> GroupRisks:
    """The share of each group that had the event, whatever the model adjusts for."""
    confidence = estimates.study.confidence
    events = estimates.outcome.values == 1
    members = _memberships(estimates, group)
    with np.errstate(all="ignore"):
        with_event, without = np.array([[weights[events].sum(), weights[~events].sum()] for weights in members]).T
        risks = with_event / (with_event + without)
        sizes = np.array([effective_cases(estimates, weights) for weights in members])
        units = _dependent_units(estimates, len(members))
        if units is None:
            return GroupRisks(risks, sizes, group.reference, confidence, "score")

        def sizes_by(codes: Array) -> Array:
            totals = np.array([[np.bincount(codes, part) for part in (one, one * events)] for one in members])
            return _effective_sizes(totals / totals[:, :1].sum(axis=2, keepdims=True), risks, sizes, confidence)

        sampling = estimates.model.sampling
        if isinstance(sampling, TwoWayClusters):  # variances add up, and a size is the inverse of one
            first, second, cells = (1 / sizes_by(term.clusters) for term in sampling.terms)
            sizes = 1 / np.max([first + second - cells, first, second], axis=0)
        else:
            sizes = sizes_by(units)
    return GroupRisks(risks, sizes, group.reference, confidence, "effective score")


def _effective_sizes(totals: Array, risks: Array, sizes: Array, confidence: float) -> Array:
    """From each unit's shares of its group's weight and events, (groups, 2, units), by the jackknife over units.

    A size is p (1 - p) / variance, at most the cases, times (z / t)^2 on one degree of freedom fewer than the units.
    A group whose cases all had one outcome says nothing of how they cluster. It is taken to lose as large a share of
    its size as any other group, or if none can tell, to be as many cases as it has units.
    """
    shares, events = totals.swapaxes(0, 1)
    counts = np.count_nonzero(shares, axis=1)
    variances = (((events - risks[:, None] * shares) / (1 - shares)) ** 2).sum(axis=1) * (counts - 1) / counts
    kept = np.minimum(risks * (1 - risks) / variances / sizes, 1)
    telling = (risks > 0) & (risks < 1) & (counts > 1)
    least = 1 / (shares**2).sum(axis=1)
    borrowed = np.maximum(sizes * kept[telling].min(), least) if telling.any() else least
    small_sample = (critical_value(confidence) / critical_value(confidence, counts - 1.0)) ** 2
    return np.where(telling, sizes * kept, borrowed) * small_sample


def has_few_events(risks: Array, errors: Array, cases: Array) -> bool:
    sizes = np.minimum(risks * (1 - risks) / errors**2, cases)
    return bool((sizes * np.minimum(risks, 1 - risks) < FEW_EVENTS).any())


def as_shares(
    estimates: Estimates, risks: Array, errors: Array, margins: Array, apart: Array, cases: Array, reference: int
) -> GroupRisks | None:
    """Standardised risks as shares of effective sizes; None if one is at a bound, or has no error.

    A size is p (1 - p) (z / margin)^2, at most the group's cases. In a comparison both sizes are scaled so that the
    delta method would give its own margin. `apart` has those margins, of the differences and of the log ratios.
    """
    confidence = estimates.study.confidence
    spread = risks * (1 - risks)
    if not (spread > 0).all() or not (errors > 1e-6 * spread).all():
        return None
    alone = np.array([margins, margins / risks]) ** 2
    gains = (alone + alone[:, [reference]]) / apart**2
    sizes = np.minimum(spread / errors**2, cases) * (critical_value(confidence) * errors / margins) ** 2
    return GroupRisks(risks, sizes, reference, confidence, "effective score", gains)


@singledispatch
def cases_in_groups(estimates: Estimates, group: Setting) -> Array:
    members = (rows_in(estimates.design, {group.name: value}) for value in group.values)
    return np.array([effective_cases(estimates, estimates.weights * rows) for rows in members])


def modelled_risks(estimates: Estimates, group: Setting, derived: Derived) -> GroupRisks | None:
    """None where the model's usual limits serve. `derived` has the risks, their differences and their log ratios."""
    risks, errors, margins = derived.value[0, :, 0], derived.error[0, :, 0], derived.margin[..., 0]
    cases = cases_in_groups(estimates, group)
    tabulated = bool(estimates.design.sample.trials) and is_unadjusted(estimates.design, group.name)
    if not (tabulated or has_few_events(risks, errors, cases)):
        return None
    return as_shares(estimates, risks, errors, margins[0], margins[1:], cases, group.reference)


def has_baselines(plan: RiskPlan) -> bool:
    """Whether the arms' risks need none of the arm's coefficients, so that even an arm without events has one."""
    design = plan.fit.design
    return plan.arms is not None and not design.predictors[design.exposure or ""].modifiers


def arms_with_few_events(
    estimates: Estimates, plan: RiskPlan, setting: Setting, derived: Derived, time: float
) -> GroupRisks | None:
    """The arms' risks as shares of their effective sizes, if other limits would cover too seldom.

    A size is p (1 - p) (z / margin)², at most the arm's cases. An arm without events has its units still at risk.
    """
    columns = np.eye(estimates.width)[columns_of(estimates.design, setting.predictor)]
    if plan.arms is None or estimates.nested(columns).any():
        return None
    risks, margins = derived.value[0, :, 0], derived.margin[0, :, 0]
    confidence = estimates.study.confidence
    at_risk = (plan.times[-1] >= time * (1 - SAME_TIME)) & (len(plan.times) == 1 or plan.times[0] < time)
    remaining = estimates.model.sampling.count_units_by(plan.arms.codes, estimates.cases * at_risk)
    cases = np.bincount(plan.arms.codes, estimates.cases)
    sizes = np.minimum(risks * (1 - risks) * (critical_value(confidence) / margins) ** 2, cases)
    sizes = np.where((risks > 0) & (risks < 1), sizes, remaining)
    if not np.isfinite([risks, sizes]).all() or (sizes * np.minimum(risks, 1 - risks) >= FEW_EVENTS).all():
        return None
    return GroupRisks(risks, sizes, setting.reference, confidence, "effective score")
