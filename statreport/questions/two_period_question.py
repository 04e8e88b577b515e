"""The difference in differences of two groups and two periods, and the table of means behind it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from statreport.data.design import Design
from statreport.estimates.comparisons import EffectPlan
from statreport.estimates.observed import observed_in
from statreport.estimates.specification import Specification
from statreport.estimates.two_periods import layout_of, margin_rows, plan_differences
from statreport.findings.asides import Aside
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.questions.checking.verdicts import disagreement
from statreport.questions.question import Inquiry, Question
from statreport.questions.reported_values import level_of, naming, plan_rows
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import BootstrapLimits, Coefficient, Effect, Estimate
from statreport.results.model_records import CoefficientsRecord
from statreport.results.two_period_records import TwoPeriods, TwoPeriodsRecord

CELLS = Role("Crude estimates", "Means by group and {}", asked=False, needs=frozenset({Capability.SUBMODELS}))


class TwoPeriodQuestion(Question):
    record = TwoPeriodsRecord
    section = "estimates"

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        model = models[place]
        if not (layout := layout_of(model, self.source.words)):
            return
        terms = [(layout.group,), (layout.period,), (layout.group, layout.period)]
        cells = model.restricted(terms, model.study.changed(solver="auto", step=None, max_iterations=None))
        cells = replace(cells, design=_unabsorbed(cells.design), further_sets=[*map(_unabsorbed, cells.further_sets)])
        rows = margin_rows(cells.design, layout)
        yield Analysis(CELLS, layout.period, cells, EffectPlan(rows.shape[1], contrasts=list(rows)))

    def answer(self, inquiry: Inquiry) -> TwoPeriodsRecord:
        if not (layout := layout_of(inquiry.main.analysis.model, self.source.words)):
            return TwoPeriodsRecord()
        [estimates] = inquiry.outcomes
        design = estimates.design
        plan = plan_differences(design, layout)
        [compared] = plan.effects
        estimate = estimates.contrasts(plan_rows(plan)[[compared.column or 0]]).at(0, 0)
        factors = {layout.product} if layout.product else {layout.group, layout.period}
        term = next(term.name for term in design.encoding.terms if set(term.factors) == factors)
        coefficients = [row for row in inquiry.record(CoefficientsRecord).coefficients if row.term == term]
        effect = Effect(
            outcome=estimates.names[0],
            level=level_of(compared.value),
            **naming(compared) | vars(estimate) | vars(_resampled(estimate, coefficients)),
        )
        cells = [
            [observed_in(estimates, {layout.group: group, layout.period: period}) for period in layout.periods]
            for group in layout.groups
        ]
        record = TwoPeriods(**vars(layout), term=term, effect=effect, cells=cells)

        def read(analysed: Analysed) -> None:
            analysis = analysed.analysis
            found = [analysed.known[0].at(0, analysis.effects.width + place) for place in range(5)]
            record.changes, record.gaps, record.unadjusted = found[:2], found[2:4], found[4]
            if doubts := list(disagreement(analysed.checked.of_further_analysis(analysis.effects.extra))):
                inquiry.further.append(Aside(doubts, analysis.heading, further=True))

        inquiry.refit(CELLS, read)
        return TwoPeriodsRecord(two_periods=record)


def _unabsorbed(design: Design) -> Design:
    return replace(design, absorbed=())


def _resampled(estimate: Estimate, coefficients: Sequence[Coefficient]) -> BootstrapLimits:
    """The limits of the coefficient, which is the same number but for the coding of the two variables."""
    if len(coefficients) != 1 or not estimate.estimate or not coefficients[0].estimate:
        return BootstrapLimits()
    row, factor = coefficients[0], estimate.estimate / coefficients[0].estimate
    ends = [(row.bootstrap_lower, row.bootstrap_lower_error), (row.bootstrap_upper, row.bootstrap_upper_error)]
    (lower, lower_error), (upper, upper_error) = (
        (None if limit is None else limit * factor, None if error is None else error * abs(factor))
        for limit, error in ends[:: int(np.sign(factor))]
    )
    return BootstrapLimits(
        bootstrap_lower=lower,
        bootstrap_upper=upper,
        bootstrap_lower_error=lower_error,
        bootstrap_upper_error=upper_error,
        bootstrap_status=row.bootstrap_status,
    )
