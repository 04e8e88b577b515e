"""The question that every model answers."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from statreport.estimates.comparisons import columns_of
from statreport.estimates.specification import Specification
from statreport.questions.analyses import Analysed, Analysis
from statreport.questions.checking.contrast_checks import check_effects, count_estimates
from statreport.questions.checking.verdicts import attempting
from statreport.questions.coefficients.coefficient_rows import adjust_across_outcomes
from statreport.questions.coefficients.complete_rows import (
    COMPLETE_ROWS,
    add_complete_rows,
    check_complete_rows,
    complete_row_analyses,
    complete_rows,
)
from statreport.questions.coefficients.crude import CRUDE, add_crude, check_crude, crude_analyses
from statreport.questions.coefficients.outcome_tables import MOST_HISTOGRAMS, OutcomeTables
from statreport.questions.coefficients.trend import TREND, add_trend, check_trend, trend_analyses
from statreport.questions.question import Inquiry, Question
from statreport.results.capabilities import Capability
from statreport.results.model_records import CoefficientsRecord, ModelResults

COLUMNS = {
    CRUDE: (add_crude, check_crude, "crude"),
    COMPLETE_ROWS: (add_complete_rows, check_complete_rows, "complete_rows"),
    TREND: (add_trend, check_trend, "trends"),
}
"""What further analyses add to the tables: how it is filled in, how cross-checked, and where that is counted."""


class CoefficientQuestion(Question):
    record = CoefficientsRecord
    section = "estimates"

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        model = models[place]
        return [*crude_analyses(model), *complete_row_analyses(model), *trend_analyses(model)]

    def answer(self, inquiry: Inquiry) -> CoefficientsRecord:
        model = inquiry.main.analysis.model
        parts = [OutcomeTables(*pair, inquiry.main.analysis.effects) for pair in inquiry.main.with_intervals()]
        tables = coefficient_tables(parts)
        if Capability.ZERO_PART in parts[0].estimates.offers:
            _add_zero_part(tables, replace(parts[0], part=1))

        def read(analysed: Analysed) -> None:
            add, check, tally = COLUMNS[analysed.analysis.role]
            add(tables, model.design, analysed)
            with attempting():
                check(tables, model.design, analysed, inquiry.tallies[tally])

        for role in COLUMNS:
            inquiry.refit(role, read)
        if len(parts) > 1:
            _for_several_outcomes(tables)
        return tables

    def checks(self, inquiry: Inquiry, model: ModelResults) -> Iterable[Callable[[], None]]:
        tallies, main = inquiry.tallies, inquiry.main
        crude_coefficients = sum(row.crude_estimate is not None for row in model.coefficients)
        tallies["crude"].reported = count_estimates([row.crude for row in model.effects]) + crude_coefficients
        tallies["complete_rows"].reported = count_estimates([row.complete_rows for row in model.effects])
        tallies["trends"].reported = sum(bool(test.trend and test.trend.slope is not None) for test in model.terms)
        tally = tallies["pooled" if model.imputation else "effects"]
        yield partial(check_effects, tally, model, main.checked.seconds, main.analysis.effects.extra)


def coefficient_tables(parts: Sequence[OutcomeTables]) -> CoefficientsRecord:
    model = parts[0].estimates.model
    tests = [part.tests() for part in parts]
    return CoefficientsRecord(
        coefficients=[row for part in parts for row in part.coefficients()],
        effects=[row for part in parts for row in part.effects()],
        terms=[row for of_terms, _ in tests for row in of_terms],
        predictors=[row for _, of_predictors in tests for row in of_predictors],
        histograms=[row for part in parts for row in part.histograms()],
        complete_n=int(model.design.sample.cases[complete_rows(model.design)].sum()) if model.imputation else None,
    )


def _add_zero_part(tables: CoefficientsRecord, part: OutcomeTables) -> None:
    """Without the terms that it lacks."""
    design = part.estimates.design
    held = part.estimates.family.held(design)[part.part]
    tables.zero_coefficients = [row for row, lacked in zip(part.coefficients(), held, strict=True) if not lacked]
    present = {name for name, predictor in design.predictors.items() if not held[columns_of(design, predictor)].all()}
    tables.zero_measure = part.estimates.family.zero_measure
    tables.zero_effects = [row for row in part.effects() if row.term in present]


def _for_several_outcomes(tables: CoefficientsRecord) -> None:
    """Adjusts the p-values across them, and keeps one histogram of each."""
    adjust_across_outcomes(tables.coefficients, lambda row: (row.term, row.level))
    adjust_across_outcomes(tables.effects, lambda row: (row.term, row.value, row.stratum))
    adjust_across_outcomes(tables.terms, lambda row: row.term)
    adjust_across_outcomes(tables.predictors, lambda row: row.term)
    first = {row.outcome: row for row in reversed(tables.histograms)}
    tables.histograms = list(reversed(first.values()))[:MOST_HISTOGRAMS]
