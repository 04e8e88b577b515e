"""The imputation estimate as a line across analyses."""

from collections.abc import Iterator, Sequence

from statreport.report.adoption_view import adoption_of
from statreport.report.notes import adoption_notes, table_notes
from statreport.report.sentences import adoption_sentences
from statreport.report.tables.coefficient_lines import Entry, entry_cells
from statreport.report.tables.composed import AnalysisColumn, Cell, Line, Plotted, analyses_in


def adoption_line(columns: Sequence[AnalysisColumn], *, errors: bool) -> Line:
    """With `errors` it has its standard error beneath, and otherwise its interval."""
    records = [column.view.model.adoption for column in columns]
    entries = [Entry(one.estimate, one.std_error, one.p_value) if one else None for one in records]
    cells = entry_cells(columns[0].view, entries) if errors else list(map(_cell, columns))
    return Line(adoption_sentences.ESTIMATOR, cells)


def _cell(column: AnalysisColumn) -> Cell:
    if not (adoption := adoption_of(column.view)):
        return Cell()
    view, average = adoption.quoted, adoption.average
    measure = view.wording.joined_to(view.measure.name, view.wording.words(column.equation))
    limits = view.quoting.interval(average)
    plotted = Plotted(adoption_sentences.ESTIMATOR, "", average.estimate, limits, measure, False)
    return Cell(view.quoting.cell(average, percent=True), plotted=plotted)


def adoption_line_notes(columns: Sequence[AnalysisColumn]) -> Iterator[str]:
    staggered = [column for column in columns if adoption_notes.inference(column.view)]
    return table_notes.of_each(*analyses_in(staggered), adoption_notes.inference) if staggered else iter(())
