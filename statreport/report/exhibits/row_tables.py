"""A table of the author's rows, with a column for each analysis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from statreport.report.everyday_terms import is_for_everyone
from statreport.report.exhibits.chosen_columns import analysis_columns
from statreport.report.exhibits.chosen_rows import ChosenRows
from statreport.report.exhibits.row_notes import table_notes_of
from statreport.report.model_view import ModelView, views_of
from statreport.report.notes import table_notes
from statreport.report.prose import capital
from statreport.report.style import Style
from statreport.report.tables import regression_table, side_by_side
from statreport.report.tables.composed import AnalysisColumn, Cell, Line, analyses_in, rows_from, transposed
from statreport.report.tables.table_parts import stub
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.text.document import Column, Table, plain_text


def has_errors(exhibit: ExhibitOptions, style: Style) -> bool:
    """Whether a table's cells hold coefficients with their standard errors."""
    return exhibit.cells == "error" if exhibit.cells else not style.tables.of_effects


def table_of_rows(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Table]:
    main = views_of(results, style)[0]
    errors = has_errors(exhibit, style)
    columns = analysis_columns(main, exhibit, numbered=errors and not exhibit.transpose)
    chosen = ChosenRows(exhibit.row_options, columns, errors)
    views = analyses_in(columns)[0]
    caption = regression_table.caption(views) if errors else effects_caption(views, percent=True)
    lines = _lines(chosen, brief=is_for_everyone(style, exhibit))
    notes = [note for note in table_notes_of(main, chosen) if note and (exhibit.caption or note != f"{caption}.")]
    measured = not errors and bool(chosen.named("term"))
    if exhibit.transpose:
        measures = [plain_text(side_by_side.measure_title(column.view, percent=True)) for column in columns]
        if measured and len(set(measures)) > 1:
            lines.insert(0, Line.of_texts("Measure", measures))
        elif measured:
            intervals = f", with {views[0].quoting.ci}s" * side_by_side.has_intervals(views)
            notes.insert(0, f"Estimates are {views[0].quoting.plural}{intervals}.")
        heads, lines = transposed(lines, [analysis_name(column) for column in columns])
        heads = [stub("Analysis"), *(replace(head, centred=errors) for head in heads)]
    elif errors:
        heads = [
            stub(capital(main.predictor)),
            *(Column(title, centred=True) for title in regression_table.titles(columns)),
        ]
    else:
        heads = [stub(style.tables.stub), *(_head(column, measured=measured) for column in columns)]
    yield Table(exhibit.name, caption, heads, rows_from(lines), notes)


def _lines(chosen: ChosenRows, *, brief: bool) -> list[Line]:
    """Among effects, each row starts in bold. With errors, a rule closes a run of coefficients, or of tests."""
    lines: list[Line] = []
    runs = [chosen.named("term"), chosen.named("question")]
    above = None
    for row, of_row in chosen.lines():
        if chosen.errors:
            ruled = any(above in run and row.row not in run for run in runs) and bool(of_row[0].cells)
            lines += regression_table.ruled_off(of_row) if ruled else of_row
        else:
            of_row = _in_brief(of_row) if brief and row.row in runs[0] else of_row
            lines += [replace(line, strong=bool(line.cells) and line.depth == 0) for line in of_row]
        above = row.row
    return lines


def _in_brief(lines: list[Line]) -> list[Line]:
    """A predictor's lines without their tests. Two levels need only one line."""
    head, *levels = lines
    if not levels or not head.cells or head.overall != "p" or not all(line.depth for line in levels):
        return lines
    levels = [line for line in levels if line.overall != "p" or not line.filled]
    compared = [line for line in levels if any(cell.plotted for cell in line.cells)]
    if len(levels) == 2 and len(compared) == 1:
        level, reference = compared[0], levels[levels[0] is compared[0]]
        is_a_yes = (level.label.lower(), reference.label.lower()) == ("yes", "no")
        label = head.label if is_a_yes else f"{head.label}: {level.label} against {reference.label}"
        return [replace(level, label=label, depth=0)]
    return [replace(head, cells=[Cell()] * len(head.cells)), *levels]


def analysis_name(column: AnalysisColumn, separator: str = ": ") -> str:
    view = column.view
    return view.model.name + (separator + view.wording.subject(column.equation)) * (len(view.equations) > 1)


def _head(column: AnalysisColumn, *, measured: bool) -> Column:
    name = analysis_name(column, "\n")
    results = column.view.results
    above = f"{name}\n" if results.fitted[1:] or results.sensitivity or column.view.equations[1:] else ""
    return Column(side_by_side.measure_title(column.view, above, percent=True) if measured else name)


def effects_caption(views: Sequence[ModelView], *, percent: bool) -> str:
    """`percent` applies to logged outcomes."""
    outcomes = {table_notes.outcome_words(view) for view in views}
    measures = {view.quoting.plural if percent else view.measure.plural for view in views}
    if len(outcomes) > 1:
        return f"{capital(measures.pop()) if len(measures) == 1 else 'Estimates'}, by outcome"
    if len(measures) > 1:
        return f"Estimates for {outcomes.pop()}"
    if percent and (logarithm := views[0].logarithm):
        return capital(f"{measures.pop()} in {views[0].names.words(logarithm.of)}")
    return capital(views[0].wording.joined_to(measures.pop(), outcomes.pop()))
