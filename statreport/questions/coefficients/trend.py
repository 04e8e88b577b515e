"""Tests for trend: the model is fitted again with a score in place of each level of an ordered category."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from statreport.core.arrays import Array, quantiles
from statreport.crosscheck.expected import Tally
from statreport.data.design import Design
from statreport.data.doubts.missing_codes import non_answers
from statreport.data.encoding import Factor, code_terms
from statreport.data.formula.cut_points import banding, is_banded
from statreport.data.formula.expressions import Scope
from statreport.data.reading.columns import TypedColumn
from statreport.estimates.comparisons import EffectPlan
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.estimates.term_tests import term_tests
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.questions.checking.contrast_checks import column_row
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import TermTest, Trend
from statreport.results.model_records import CoefficientsRecord
from statreport.system.deferred import made_from

TREND = Role("Trends", "Test for a trend in {}", asked=False, needs=frozenset({Capability.SUBMODELS}))
MOST_TESTED = 20
SCORE = "the score of a trend"
"""The name of the column that takes the category's place."""


def trend_analyses(model: Specification) -> Iterator[Analysis]:
    """Each has the trend's scores, in the column SCORE, in place of the category."""
    design = model.design
    if model.shrunk or not design.encoding.intercept:
        return
    alone = [name for name, predictor in design.predictors.items() if predictor.direct and not predictor.modifiers]
    trends = {name: trend for name in alone if (trend := _trend(design, name))}
    if not trends:
        return
    # All trends are planned at once, so they share one copy of the analysed rows.
    first, others = _on_its_own_rows(design), made_from(model.further_sets, _on_its_own_rows)
    for name, trend in list(trends.items())[:MOST_TESTED]:
        scored, further = _scored(first, name, trend), made_from(others, partial(_scored, name=name, trend=trend))
        refitted = Specification(scored, model.family, model.study, further_sets=further)
        yield Analysis(TREND, name, refitted, EffectPlan(len(scored.encoding.names)))


def _on_its_own_rows(design: Design) -> Design:
    return replace(design, sample=design.sample.filled({}, design.sample.gaps))


def add_trend(tables: CoefficientsRecord, whole: Design, analysed: Analysed) -> None:
    """Fills in one category's slope and test. A model of classes has no single slope."""
    name, design = analysed.analysis.name, analysed.analysis.model.design
    trend = _trend(whole, name)
    assert trend
    for estimates in analysed.outcomes:
        test = _test_of(tables, name, estimates)
        slope = estimates.contrasts(column_row(design, SCORE, None)[None]).at(0, 0) if estimates.vectors == 1 else None
        if slope and slope.p_value is not None:
            test.trend_p = slope.p_value
        else:
            test.trend_p = term_tests(estimates, [design.encoding.spans[SCORE]])[0].p_value
        test.trend = Trend(by=trend.by, scores=trend.scores, slope=slope.estimate if slope else None)


def _test_of(tables: CoefficientsRecord, name: str, estimates: Estimates) -> TermTest:
    return next(test for test in tables.terms if test.term == name and test.outcome in (None, estimates.outcome.name))


def check_trend(tables: CoefficientsRecord, whole: Design, analysed: Analysed, tally: Tally) -> None:
    vector, row = np.zeros(1, int), column_row(analysed.analysis.model.design, SCORE, None)[None]
    for second in analysed.second_fits():
        test = _test_of(tables, analysed.analysis.name, second.estimates)
        if test.trend is None or test.trend.slope is None:
            continue
        expected = second.contrasts(vector, row).at(0)
        tally.estimate(expected, test.trend.slope)
        if second.estimates.method == "profile":
            answer = second.answers[0]
            root = answer.likelihood_root(answer.contrasts(second.parameters(vector, row)).gradient[0])
            tally.statistic(test.trend_p, root, np.inf)
        else:
            tally.p_value(test.trend_p, expected)


def _trend(design: Design, name: str) -> Trend | None:
    levels = design.in_shown_order(name, design.levels(name))
    if len(levels) < 3:
        return None
    numbers = _banded_numbers(design, name)
    if numbers is None:
        column = design.sample.columns.get(name)
        if column and column.aliases and non_answers(column, design.sample.values(name)):
            return None  # "Don't know" has no rank
        ranks = {level: float(rank) for rank, level in enumerate(levels, 1)}
        return Trend(by="rank", scores=ranks) if column and column.ordered else None
    scores = {}
    observed = ~design.imputed([name])
    for level in levels:
        rows = np.asarray(design.values(name) == level)
        if (rows & observed).any():
            rows &= observed
        weights = design.sample.weights[rows]
        weights = weights * design.sample.cases[rows].sum() / weights.sum()
        scores[level] = float(quantiles(numbers[rows], weights, [0.5])[0])
    return Trend(by="median", scores=scores)


def _banded_numbers(design: Design, name: str) -> Array | None:
    """The number that was cut into these bands, in the formula or by the option derive."""
    derived = design.sample.derived
    node = design.encoding.factors[name].node
    state = design.encoding.state
    if name in derived:
        node = derived.nodes[name]
        state = derived.state
    if not is_banded(node):
        return None
    return Scope(design.sample.values, state, aliases=dict(derived.aliases)).numbers(banding(node).parts[0], name)


def _scored(design: Design, name: str, trend: Trend) -> Design:
    levels = design.categories[name]
    scores = np.array([trend.scores[level] for level in levels.categories])[levels.codes]
    sample, encoding = design.sample, design.encoding
    factors = {other: factor for other, factor in encoding.factors.items() if other != name}
    factors[SCORE] = Factor(SCORE, f"`{SCORE}`")
    terms = [
        [SCORE if factor == name else factor for factor in term.factors] for term in encoding.terms if term.factors
    ]
    return replace(
        design,
        sample=replace(sample, columns=sample.columns | {SCORE: TypedColumn(scores)}),
        encoding=replace(
            encoding, factors=factors, terms=code_terms(terms, factors, True), kinds={**encoding.kinds, SCORE: "number"}
        ),
        exposure=None,
        findings=(),
    )
