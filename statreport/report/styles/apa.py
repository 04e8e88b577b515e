"""For a psychology journal, after the 7th edition of the APA's manual."""

from collections.abc import Iterator

from statreport.report.citation_forms import APA_AUTHOR_YEAR
from statreport.report.model_view import ModelView
from statreport.report.sections import table1_section
from statreport.report.style import Style
from statreport.report.styles.psychology import (
    abstract_text,
    cell_tables,
    coefficient_table,
    design_words,
    further_means,
    mediation_paths,
    participants,
    results_text,
    stated_effects,
    table_look,
    worded_symbols,
)
from statreport.report.styles.psychology.apa_numbers import ApaNumbers
from statreport.report.tables import main_table, side_by_side
from statreport.text.document import Table
from statreport.text.english import in_title_case
from statreport.text.vocabulary import VOCABULARIES


class CoefficientTables:
    stub = "Predictor"
    of_effects = False

    def main(self, view: ModelView) -> Table:
        return coefficient_table.table(view, list(stated_effects.average_notes(view)))

    def further(self, view: ModelView) -> Iterator[Table]:
        if not view.predictors and any(model.predictors for model in view.results.models):
            yield coefficient_table.table(view)

    def in_supplement(self, view: ModelView) -> Iterator[Table]:
        if cell_tables.replaces_table_one(view):
            yield from (block for block in table1_section.blocks(view) if isinstance(block, Table))
        if view.predictors:
            yield main_table.table(view, "effects", named=len(view.results.models) > 1)
        if any(model.tests for model in view.results.models):
            yield from side_by_side.together(view)

    def effects_key(self, view: ModelView) -> str:
        return "effects"

    def introduction(self, view: ModelView, term: str) -> str:
        return ""


STYLE = Style(
    citations=APA_AUTHOR_YEAR,
    words=VOCABULARIES["apa"],
    tables=CoefficientTables(),
    numbers=ApaNumbers(bracketed=True, large_p_decimals=3, stars=(0.05, 0.01, 0.001)),
    titles={
        "summary": "Abstract",
        "methods": "Method",
        "flow": "Sample",
        "table1": "Descriptive Statistics",
        "outcomes": "Further Outcomes",
        "questions": "Comparisons",
    },
    cased=in_title_case,
    writers={"flow": participants.blocks, "table1": cell_tables.blocks, "outcomes": further_means.blocks},
    narrator=results_text.blocks,
    findings=abstract_text.findings,
    aim=abstract_text.aim,
    spares_estimates=design_words.is_an_anova,
    framing=design_words.framing,
    paths=mediation_paths.told,
    methods_of_tests=design_words.methods_of_tests,
    methods_of_outcomes=further_means.methods,
    with_symbols=worded_symbols.with_symbols,
    dress=table_look.dressed,
    reports_prediction=False,
    adds_absolute_scale=False,
    states_statistics=True,
    describes_cells=True,
)
