"""What a style needs to quote every test with its statistic. Other styles pay nothing for it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import numpy as np
from scipy import special

from statreport.data.design import Design
from statreport.data.values import kind_of
from statreport.estimates import comparisons
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.specification import Specification
from statreport.estimates.term_tests import SMALLEST_P, contrast_test, term_tests
from statreport.questions.analyses import Analysis
from statreport.questions.coefficients.coefficient_rows import adjust_across_outcomes
from statreport.questions.coefficients.effect_sizes import share_of_squares, spread_within_groups
from statreport.questions.joint_tests.main_effects import averaged_effects, marginal_rows
from statreport.questions.joint_tests.wald_statistic import wald_statistic
from statreport.questions.question import Inquiry, Question, StudyInputs
from statreport.questions.reported_values import plan_rows
from statreport.report.styles import STYLES
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Estimate, SignificanceStatistic, TermTest
from statreport.results.model_records import CoefficientsRecord
from statreport.results.statistic_records import AverageSlope, MarginalMean, ModelTest, Probe, StatisticsRecord

Factors = frozenset[str]
MOST_MEANS = 12
"""Of one category: a sentence names the highest and the lowest."""


class StatisticsQuestion(Question):
    record = StatisticsRecord
    section = "estimates"
    apart = True
    needs = frozenset({Capability.STANDARD_ERRORS})

    def __init__(self, source: StudyInputs) -> None:
        super().__init__(source)
        self._wanted = STYLES[source.study.style].states_statistics
        self._steps: list[tuple[Specification, set[Factors]]] = []
        """Each model that extends the one before it, with the terms of that one."""

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        order = self.source.study.written_order() if self._wanted else []
        if len(models) == len(order) and (step := order.index(place)):
            earlier, model = models[order[step - 1]], models[place]
            if _is_nested(earlier, model):
                self._steps.append((model, _terms(earlier)))
        return ()

    def depends_on(self, analysis: Analysis, place: int) -> object:
        return self._wanted, [earlier for model, earlier in self._steps if model.design is analysis.model.design]

    def answer(self, inquiry: Inquiry) -> StatisticsRecord:
        record = StatisticsRecord()
        if not self._wanted:
            return record
        analysis, tables = inquiry.main.analysis, inquiry.record(CoefficientsRecord)
        coefficients, effects = iter(tables.coefficients), iter(tables.effects)
        for estimates, known in inquiry.main.with_intervals():
            record.omnibus += _beyond(estimates, set())
            for model, earlier in self._steps:
                record.increments += _beyond(estimates, earlier) if model.design is analysis.model.design else ()
            record.main_effects += _main_effects(estimates)
            if estimates.vectors == 1 and not estimates.shrunk:
                means = list(_marginal_means(estimates))
                record.marginal_means += means
                with_means = {row.term for row in means}
                record.average_slopes += [row for row in _average_slopes(estimates) if row.term not in with_means]
            functionals = estimates.functionals(plan_rows(analysis.effects))
            degrees = estimates.degrees_of(functionals).reshape(known.estimate.shape)
            for vector in range(len(estimates.names)):
                behind = partial(_behind, estimates, known, degrees, vector)
                record.coefficient_statistics += [behind(column, next(coefficients)) for column in estimates.reported]
                rows = [(planned.column, next(effects)) for planned in analysis.effects.effects]
                record.effect_statistics += [behind(*row) for row in rows]
                spread = spread_within_groups(estimates)
                record.effect_sizes += [
                    row.estimate / spread if row.kind == "level" and row.estimate is not None else None
                    for _, row in rows
                ]
            of_zeros = {(row.term, row.level): row for row in tables.zero_coefficients}
            record.zero_statistics += [
                _behind(estimates, known, degrees, 1, column, of_zeros[name])
                for column, name in enumerate(estimates.design.encoding.names)
                if name in of_zeros
            ]
        record.probes += _probes(analysis.model.design, analysis.effects)
        if len(inquiry.outcomes) > 1:
            adjust_across_outcomes(record.main_effects, lambda row: row.term)
        return record


def _terms(model: Specification) -> set[Factors]:
    return {frozenset(term.factors) for term in model.design.encoding.terms}


def _is_nested(smaller: Specification, larger: Specification) -> bool:
    """Whether they differ only in the terms that the larger adds."""

    def apart_from_terms(model: Specification) -> object:
        design, encoding = model.design, model.design.encoding
        named = (design.outcomes, design.absorbed, encoding.offsets, encoding.strata)
        names = [[part.name for part in parts] for parts in named]
        names += [[term.group, *term.names] for term in design.random]
        return names, type(model.family), model.study.penalty, encoding.intercept, design.first_stage is None

    same_rows = np.array_equal(smaller.design.sample.row_numbers, larger.design.sample.row_numbers)
    same_rows = same_rows and np.array_equal(smaller.design.sample.weights, larger.design.sample.weights)
    return same_rows and apart_from_terms(smaller) == apart_from_terms(larger) and _terms(smaller) < _terms(larger)


def _outcome(estimates: Estimates) -> str | None:
    return None if Capability.CLASS_EQUATIONS in estimates.offers else estimates.outcome.name


def _beyond(estimates: Estimates, held: set[Factors]) -> Iterator[ModelTest]:
    """The test of all terms but those `held`. Without an intercept it would also be of the outcome's level."""
    encoding = estimates.design.encoding
    terms = [term for term in encoding.terms if term.factors and frozenset(term.factors) not in held]
    if terms and encoding.intercept:
        [test] = term_tests(estimates, [[column for term in terms for column in encoding.spans[term.name]]])
        yield ModelTest(outcome=_outcome(estimates), df=test.df, **test.fields())


def _main_effects(estimates: Estimates) -> Iterator[TermTest]:
    predictors = estimates.design.predictors.values()
    for term, rows in averaged_effects(estimates):
        test = contrast_test(estimates, rows)
        tested = math.isfinite(test.p_value)
        yield TermTest(
            outcome=_outcome(estimates),
            term=term.name,
            status="tested" if tested else "not estimable",
            df=test.df,
            gvif=None,
            predictors=[one.name for one in predictors if term in one.terms] if len(term.factors) > 1 else [],
            partial_eta2=share_of_squares(estimates, partial(Estimates.functionals, rows=rows)) if tested else None,
            **test.fields(),
        )


def _marginal_means(estimates: Estimates) -> Iterator[MarginalMean]:
    """Only of a linear model that its columns describe in full."""
    design = estimates.design
    if Capability.MEAN_DIFFERENCES not in estimates.offers or design.absorbed or design.offset is not None:
        return
    for term, levels, rows in marginal_rows(estimates, MOST_MEANS):
        means = estimates.contrasts(rows, profiled=False)
        if (means.status == "estimated").all() and np.isfinite(means.std_error).all():
            for level, mean, error in zip(levels, means.estimate[0], means.std_error[0], strict=True):
                yield MarginalMean(
                    outcome=estimates.outcome.name, term=term, level=level, estimate=mean, std_error=error
                )


def _average_slopes(estimates: Estimates) -> Iterator[AverageSlope]:
    for term, rows in averaged_effects(estimates):
        if len(rows) == len(term.factors) == 1 and not estimates.design.encoding.factors[term.factors[0]].levels:
            slope = estimates.contrasts(rows, profiled=False)
            if slope.status.item() == "estimated":
                yield AverageSlope(
                    outcome=estimates.outcome.name,
                    term=term.name,
                    estimate=slope.estimate.item(),
                    lower=slope.lower.item(),
                    upper=slope.upper.item(),
                )


def _probes(design: Design, plan: comparisons.EffectPlan) -> Iterator[Probe]:
    for name in dict.fromkeys(name for row in plan.effects for name in row.stratum):
        if kind_of(design.values(name)) == "number" and comparisons.shown_at(design, name) == "centiles":
            values = sorted({row.stratum[name] for row in plan.effects if name in row.stratum})
            if values == comparisons.around_the_mean(design, name):
                yield Probe(term=name, at="one sd", values=values)
            elif values == comparisons.typical(design, name, (0.25, 0.5, 0.75)):
                yield Probe(term=name, at="quartiles", values=values)


def _behind(
    estimates: Estimates, known: Intervals, degrees: np.ndarray, vector: int, column: int | None, row: Estimate
) -> SignificanceStatistic:
    """The statistic that gives the row's p-value; none where another method, such as a score test, supplied that."""
    if column is None or row.p_value is None or row.estimate is None or not row.std_error:
        return SignificanceStatistic()
    agrees = partial(math.isclose, row.p_value, rel_tol=1e-6)
    if estimates.method == "profile":
        if row.p_value < SMALLEST_P or not agrees(known.p_value[vector, column]):
            return SignificanceStatistic()
        return SignificanceStatistic(statistic=special.chdtri(1, row.p_value), method="likelihood-ratio")
    return wald_statistic(row, degrees[vector, column])
