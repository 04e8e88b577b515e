"""Who was seen at each visit, each group's observed and fitted mean there, and how the groups compared."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from statreport.data.encoding import written_term
from statreport.data.formula.rewriting import among_levels, with_terms_added
from statreport.errors import StatReportError
from statreport.estimates.comparisons import EffectPlan
from statreport.estimates.estimates import Estimates
from statreport.estimates.occasions import Occasions
from statreport.estimates.specification import Specification
from statreport.estimates.term_tests import term_tests
from statreport.findings.about_visits import EffectAtBaseline
from statreport.findings.asides import Aside
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.questions.checking.average_checks import check_comparisons
from statreport.questions.checking.verdicts import attempting, disagreement
from statreport.questions.contrasts.one_interval import SharedIntervals
from statreport.questions.question import Inquiry, Question
from statreport.questions.visits.visit_means import VisitMeans
from statreport.results.capabilities import Capability
from statreport.results.record import Value
from statreport.results.visit_records import FollowedGroup, Schedule, VisitsRecord, VisitTest
from statreport.study.options import Study
from statreport.study.variations import for_refitting

BY_VISIT = Role("Visits", "The model with {} by visit", asked=False, needs=frozenset({Capability.SUBMODELS}))


class VisitQuestion(Question):
    record = VisitsRecord
    section = "estimates"
    needs = frozenset({Capability.AVERAGES, Capability.PREDICTIONS, Capability.STANDARD_ERRORS})

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        """A main model with one effect of its exposure cannot tell the visits apart, so a further one does."""
        model = models[place]
        occasions = None if place or self.source.of_a_further_outcome else _occasions(model)
        term = model.design.exposure
        if occasions and term and occasions.term and occasions.standardised and not occasions.crosses_time(term):
            with suppress(StatReportError):
                crossed = self.source.specify(_crossed(model, occasions, term))
                if len(crossed.design.sample) == len(model.design.sample):
                    yield Analysis(BY_VISIT, term, crossed, EffectPlan(len(crossed.design.encoding.names)))

    def answer(self, inquiry: Inquiry) -> VisitsRecord:
        main = inquiry.outcomes[0]
        occasions = _occasions(main.model)
        if occasions is None or main.design.absorbed:
            return VisitsRecord()
        records: list[VisitsRecord] = []

        def read(analysed: Analysed) -> None:
            if further := _occasions(analysed.analysis.model):
                records.append(_record(inquiry, analysed, further, occasions))
                verdict = analysed.checked.of_further_analysis(analysed.analysis.effects.extra)
                name = analysed.analysis.name
                inquiry.further.append(Aside(disagreement(verdict), BY_VISIT.heading, further=True, variable=name))

        inquiry.refit(BY_VISIT, read)
        term = main.design.exposure
        if term and occasions.term and not occasions.crosses_time(term) and occasions.baseline(main.study):
            inquiry.note(main, [EffectAtBaseline(term=term, time=occasions.visits.column)])
        return records[0] if records else _record(inquiry, inquiry.main, occasions, occasions)


def _occasions(model: Specification) -> Occasions | None:
    """Of a model that predicts one thing."""
    alone = len(model.design.outcomes) == 1 and Capability.CLASS_PROBABILITIES not in model.family.measure.offers
    return Occasions.of(model.design, model.study) if alone else None


def _crossed(model: Specification, occasions: Occasions, term: str) -> Study:
    """With the exposure's interaction with each visit; or, unless those are few and shared, with time as it is.

    A time that is a number stays one, since random slopes and other terms may need it. Indicators complete it.
    """
    design = model.design
    study = Study.model_validate(for_refitting(model.study.main_choices()))
    formula, column = study.formula or "", f"`{occasions.visits.column}`"

    def written(factors: Iterable[str]) -> str:
        return written_term(formula, [design.encoding.factors[factor] for factor in factors])

    def indicator(visit: Value) -> str:
        numeric = not isinstance(visit, str)
        return f"I({among_levels(column, [repr(visit) if numeric else str(visit)], numeric)})"

    added = [] if occasions.timing else [f"C({column})"]
    if occasions.timing and occasions.are_shared(term):
        added = list(map(indicator, occasions.unmodelled()))
    times = [*(written(time.factors) for time in occasions.time_terms), *added]
    added += [f"{written([group])}:{time}" for group in design.predictors[term].factors for time in times]
    return study.changed(formula=with_terms_added(formula, added))


def _record(inquiry: Inquiry, analysed: Analysed, occasions: Occasions, of_main: Occasions) -> VisitsRecord:
    [(estimates, known)] = analysed.with_intervals()
    is_main, term = analysed is inquiry.main, occasions.term
    crossed = term is not None and occasions.crosses_time(term)
    means = VisitMeans(
        estimates, occasions, of_main.design, SharedIntervals(inquiry, estimates, known) if is_main else None
    )
    schedule = Schedule(
        column=occasions.visits.column,
        visits=occasions.values,
        baseline=occasions.baseline(estimates.study),
        timing=of_main.timing,
        last=of_main.settings[-1],
        standardised=occasions.standardised,
        term=term,
        groups=[_followed(means, level) for level in means.levels],
        crossing=None if not crossed else "written" if is_main else "added",
        course=occasions.course(term) if term else None,
    )
    record = VisitsRecord(schedule=schedule, visits=list(means.rows()))
    if term and crossed:
        record.visit_differences, contrasts = means.differences(schedule.baseline)
        record.visit_test = _test(estimates, occasions, term)
        with attempting():
            check_comparisons(inquiry.tallies["contrasts"], contrasts, analysed.checked.averages)
    return record


def _followed(means: VisitMeans, level: Value) -> FollowedGroup:
    occasions, rows = means.occasions, means.rows_of(level)
    seen = np.bincount(occasions.person[rows & means.observed])
    return FollowedGroup(level=level, people=means.people(level), complete=int((seen == len(occasions.values)).sum()))


def _test(estimates: Estimates, occasions: Occasions, term: str) -> VisitTest:
    """Of every term that has both the group and time."""
    design = estimates.design
    timed = {other.name for name in occasions.timing for other in design.predictors[name].terms}
    crossed = [other.name for other in design.predictors[term].terms if other.name in timed]
    [test] = term_tests(estimates, [[column for name in crossed for column in design.encoding.spans[name]]])
    return VisitTest(df=test.df, **test.fields())
