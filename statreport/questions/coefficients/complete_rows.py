"""Under imputation, the same model on the rows in which none of its values was imputed."""

from collections.abc import Iterator

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.expected import Tally
from statreport.data.design import Design
from statreport.estimates.comparisons import plan_effects
from statreport.estimates.specification import Specification
from statreport.questions.analyses import Analysed, Analysis, Role
from statreport.questions.checking.contrast_checks import compare_contrasts, stated_effect
from statreport.results.model_records import CoefficientsRecord

COMPLETE_ROWS = Role("Complete rows", "{}", asked=False)


def complete_rows(design: Design) -> Array:
    used = [*design.encoding.kinds, *(design.score.encoding.kinds if design.score else ())]
    return np.flatnonzero(~design.imputed(used) & ~design.imputed_outcomes)


def on_complete_rows(model: Specification) -> Specification | None:
    """None if those are plainly too few."""
    rows = complete_rows(model.design)
    if len(rows) <= len(model.design.encoding.names) + 1:
        return None
    complete = model.design.on_rows(rows)
    if any(len(np.unique(outcome.values)) < max(len(outcome.classes), 2) for outcome in complete.outcomes):
        return None
    return Specification(complete, model.family, model.study)


def complete_row_analyses(model: Specification) -> Iterator[Analysis]:
    if model.imputation and (complete := on_complete_rows(model)):
        yield Analysis(COMPLETE_ROWS, "Analysis of the complete rows", complete, plan_effects(model.design))


def add_complete_rows(tables: CoefficientsRecord, whole: Design, analysed: Analysed) -> None:
    """Fills in each effect's estimate from those rows."""
    effects = iter(tables.effects)
    for estimates, known in analysed.with_intervals():
        for vector in range(len(estimates.names)):
            for comparison, effect in zip(analysed.analysis.effects.effects, effects, strict=False):
                if comparison.column is not None:
                    effect.complete_rows = known.at(vector, comparison.column, comparison.factor)


def check_complete_rows(tables: CoefficientsRecord, whole: Design, analysed: Analysed, tally: Tally) -> None:
    stated = [stated_effect(tables, whole, row, row.complete_rows) for row in tables.effects if row.complete_rows]
    for second in analysed.second_fits():
        compare_contrasts(tally, second, stated)
