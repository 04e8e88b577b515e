"""The diagnostics of instruments, as lines across analyses."""

from collections.abc import Iterator, Sequence

from statreport.report.model_view import ModelView
from statreport.report.notes import instrument_notes, table_notes
from statreport.report.sentences.instrument_sentences import f_text, least_f
from statreport.report.tables.composed import AnalysisColumn, Cell, Line, analyses_in

ROWS = ("first_stage", "overidentification")


def line(columns: Sequence[AnalysisColumn], name: str) -> Line:
    if name == "first_stage":
        return Line.of_texts("First-stage F", ["" if column.varied_terms else _f(column.view) for column in columns])
    cells = [Cell() if column.varied_terms else overidentification_cell(column.view) for column in columns]
    return Line("Over-identification test", cells)


def filled_lines(columns: Sequence[AnalysisColumn]) -> list[Line]:
    return [made for name in ROWS if (made := line(columns, name)).filled]


def _f(view: ModelView) -> str:
    value = least_f(view)
    return "" if value is None else f_text(view, value)


def overidentification_cell(view: ModelView) -> Cell:
    if not (test := view.model.overidentification):
        return Cell()
    return Cell(view.numbers.index(test.statistic or 0, 2), [("(", view.numbers.p_clause(test.p_value), ")")])


def notes(columns: Sequence[AnalysisColumn], names: Sequence[str] = ROWS) -> Iterator[str]:
    """Which instruments each has, and what the lines of these `names` are."""
    if not (fitted := [column for column in columns if not column.varied_terms]):
        return
    views, tags = analyses_in(fitted)
    yield from table_notes.of_each(views, tags, instrument_notes.footnote)
    if "first_stage" in names and any(len(view.model.first_stage) > 1 for view in views):
        yield "With several instrumented terms, the first-stage F is the least of their conditional Fs."
    if "overidentification" in names:
        yield from table_notes.of_each(views, tags, instrument_notes.overidentification)
