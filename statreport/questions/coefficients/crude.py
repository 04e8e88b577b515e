"""Crude estimates: each predictor by itself, on the same rows and by the same method."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from statreport import limits
from statreport.crosscheck.expected import Tally
from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.estimates.comparisons import groups_of, plan_effects, strata_of
from statreport.estimates.specification import Specification
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.questions.checking.contrast_checks import Stated, column_row, compare_contrasts, stated_effect
from statreport.questions.reported_values import plan_rows
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Coefficient, Estimate
from statreport.results.model_records import CoefficientsRecord

CRUDE = Role("Crude estimates", "Crude estimate of {}", asked=False, needs=frozenset({Capability.SUBMODELS}))
MOST_PREDICTORS = 200


def crude_analyses(model: Specification) -> Iterator[Analysis]:
    design = model.design
    if model.shrunk or not design.encoding.intercept or len(design.predictors) > MOST_PREDICTORS:
        return
    if design.absorbed and len(design.predictors) == 1:
        return  # a crude model keeps the effects, so it would be this one
    study = model.study.changed(solver="auto", step=None, max_iterations=None)
    recorded = design.outcomes[0].recorded
    cases = design.sample.cases.sum(where=True if recorded is None else recorded)
    for name, predictor in design.predictors.items():
        if predictor.modifiers and _adjusts(design, predictor):
            continue
        smaller = model.restricted(_crude_terms(design, predictor), study)
        if len(smaller.design.encoding.names) < min(cases, limits.UNPENALISED_COEFFICIENTS + 1):
            yield Analysis(CRUDE, name, smaller, plan_effects(smaller.design, [name], design), borrows_errors=True)


def _crude_terms(design: Design, predictor: Predictor) -> list[Sequence[str]]:
    """The predictor by itself within each stratum that is shown, so that it agrees with the counts beside it."""
    factors = {factor for term in predictor.terms for factor in term.factors}
    written = [term.factors for term in design.encoding.terms if term.factors and factors.issuperset(term.factors)]
    shown = list(strata_of(design, predictor)[0][0])
    entangled = any(len(design.encoding.factors[name].node.names()) > 1 for name in predictor.factors)
    if entangled or not all(groups_of(design, name) and design.predictors[name].direct for name in shown):
        return written
    parts = dict.fromkeys(tuple(f for f in term.factors if f in predictor.factors) for term in predictor.terms)
    crossings = [subset for size in range(len(shown) + 1) for subset in combinations(shown, size)]
    saturated: list[Sequence[str]] = [part + subset for part in [(), *parts] for subset in crossings if part + subset]
    return written if set(map(frozenset, saturated)) == set(map(frozenset, written)) else saturated


def _adjusts(design: Design, predictor: Predictor) -> bool:
    """Whether its modifiers bring in every other predictor, or any that the strata do not show."""
    held = strata_of(design, predictor)[1]
    factors = {factor for term in _crude_terms(design, predictor) for factor in term}
    inside = {name for name, other in design.predictors.items() if factors.intersection(other.factors)}
    return len(inside) == len(design.predictors) or not inside.isdisjoint(held)


def add_crude(tables: CoefficientsRecord, whole: Design, analysed: Analysed) -> None:
    """Fills in one predictor's crude estimates."""
    name, plan = analysed.analysis.name, analysed.analysis.effects
    rows = plan_rows(plan)
    wanted = sorted({comparison.column for comparison in plan.effects if comparison.column is not None})
    effects = iter(effect for effect in tables.effects if effect.term == name)
    coefficients = {}
    for estimates in analysed.outcomes:
        known = estimates.contrasts(rows[wanted])
        values = np.where(estimates.statuses(rows[: plan.width]) == "estimated", estimates.beta, np.nan)
        for vector, outcome in enumerate(estimates.names):
            for comparison, effect in zip(plan.effects, effects, strict=False):
                if comparison.column is not None:
                    effect.crude = known.at(vector, wanted.index(comparison.column), comparison.factor)
            for column, (term, level) in enumerate(estimates.design.encoding.names[1:], 1):
                coefficients[outcome, term, level] = float(values[vector, column])
    for row in _coefficients(tables, whole, analysed):
        row.crude_estimate = coefficients.get((row.outcome, row.term, row.level))


def _coefficients(tables: CoefficientsRecord, whole: Design, analysed: Analysed) -> list[Coefficient]:
    """Those that have a crude counterpart. In an interaction it would mean something else."""
    terms = {term.name for term in analysed.analysis.model.design.encoding.terms if term.factors}
    alone = not whole.predictors[analysed.analysis.name].modifiers
    return [row for row in tables.coefficients if alone and row.term in terms]


def check_crude(tables: CoefficientsRecord, whole: Design, analysed: Analysed, tally: Tally) -> None:
    design = analysed.analysis.model.design
    effects = [effect for effect in tables.effects if effect.term == analysed.analysis.name]
    stated = [stated_effect(tables, design, effect, effect.crude) for effect in effects if effect.crude]
    for row in _coefficients(tables, whole, analysed):
        crude = Estimate(estimate=row.crude_estimate, status="estimated")
        stated.append(Stated(row.outcome, column_row(design, row.term, row.level), 1.0, crude))
    for second in analysed.second_fits():
        compare_contrasts(tally, second, stated)
