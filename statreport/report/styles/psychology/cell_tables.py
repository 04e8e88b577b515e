"""Cell means and correlations, where the results hold them."""

from collections.abc import Iterator

from statreport.errors import listed
from statreport.report.describing import correlation_matrix
from statreport.report.describing.observed_view import ObservedView
from statreport.report.model_view import ModelView
from statreport.report.sections import table1_section
from statreport.report.styles.psychology.model_fit import as_data
from statreport.report.tables.table_parts import stub
from statreport.results.observed_records import SummarisedVariable
from statreport.study.spellings import level_text
from statreport.text.document import Block, Column, Paragraph, Pointer, Row, Table, Text

CELLS, CORRELATIONS = "cell-means", "correlations"


def replaces_table_one(view: ModelView) -> bool:
    """Not where the author asked for that, where a trial needs it, or where it alone would show the outcome."""
    study = view.study
    asked = study.table1 or any(table.name == "table1" for table in study.tables)
    is_needed = study.design == "trial" and not has_only_the_design(view)
    return bool(_stored(view)) and view.of_means and not asked and not is_needed


def has_only_the_design(view: ModelView) -> bool:
    """Whether Table 1 would hold nothing but the factors and the outcome of the cell means."""
    if not (cells := _stored(view).get(CELLS)):
        return False
    shown = {*cells.record.by, *(variable.name for variable in cells.record.variables)}
    return all(variable.name in shown for variable in view.results.table1.variables)


def _stored(view: ModelView) -> dict[str, ObservedView]:
    """An exhibit of the author's with the same name has taken the place of ours."""
    taken = {exhibit.name for exhibit in (*view.study.tables, *view.study.figures) if not exhibit.show}
    keys = [key for key in (CELLS, CORRELATIONS) if key in view.results.observed and key not in taken]
    return {key: ObservedView(view.results, view.results.observed[key], view.numbers) for key in keys}


def blocks(view: ModelView) -> Iterator[Block]:
    if not replaces_table_one(view):
        yield from table1_section.blocks(view)
    stored = _stored(view)
    told: list[Text] = []
    tables: list[Table] = []
    if (cells := stored.get(CELLS)) and cells.record.variables:
        by = listed(map(cells.names.words, cells.record.by))
        outcomes = listed(as_data(cells.names.words(variable.name)) for variable in cells.record.variables)
        told.append(Pointer(CELLS, f"{{label}} gives the means and standard deviations of {outcomes} by {by}"))
        tables.append(_cell_table(cells))
    if (matrix := stored.get(CORRELATIONS)) and matrix.record.correlations:
        shown = "the Pearson correlations" if told else "the means, standard deviations, and Pearson correlations"
        told.append(Pointer(CORRELATIONS, f"{{label}} shows {shown} of the study variables"))
        tables.append(correlation_matrix.matrix(_coded_as_fitted(view, matrix), CORRELATIONS))
    if tables:
        yield Paragraph(tuple(told))
        yield from tables


def _coded_as_fitted(view: ModelView, matrix: ObservedView) -> ObservedView:
    """The model's reference level is 0, so that a correlation's sign can be read beside a coefficient's."""
    others = {
        (row.term, level_text(row.against)): level_text(row.value)
        for term in view.predictors
        for row in view.predictors.comparisons(term)
        if row.kind == "level"
    }
    columns, pairs = list(matrix.record.columns), matrix.record.correlations
    for place, column in enumerate(columns):
        if (other := others.get((column.name, column.level or ""))) and column.mean is not None:
            columns[place] = column.model_copy(update={"level": other, "mean": 1 - column.mean})
            pairs = [
                pair.model_copy(update={"r": -pair.r}) if pair.r and column.name in (pair.first, pair.second) else pair
                for pair in pairs
            ]
    record = matrix.record.model_copy(update={"columns": columns, "correlations": pairs})
    return ObservedView(view.results, record, view.numbers)


def _moments(view: ObservedView, variable: SummarisedVariable, place: int) -> list[str]:
    means, deviations = (variable.statistics.get(name) or [None] * len(variable.n) for name in ("mean", "sd"))
    values = (means[place], deviations[place])
    return ["–" if value is None else view.numbers.alike([value], deviations[0] or 1)[0] for value in values]


def _cell_table(view: ObservedView) -> Table:
    """A row for each cell, under a column for each factor."""
    record = view.record
    several = len(record.variables) > 1
    columns = [stub(view.names.bare(name)) for name in record.by]
    for variable in record.variables:
        group = view.names.variable(variable.name) if several else ""
        columns += [Column(view.numbers.symbol(name), group) for name in ("n", "M", "SD")]

    def summaries(place: int) -> list[str]:
        return [text for one in record.variables for text in (f"{one.n[place]:,}", *_moments(view, one, place))]

    rows = [
        Row([*map(view.names.level, record.by, levels), *summaries(place)])
        for place, levels in enumerate(record.groups, 1)
    ]
    rows.append(Row(["Total", *[""] * (len(record.by) - 1), *summaries(0)], ruled=True))
    notes: list[Text] = [*view.rows_notes(), *view.ungrouped("count toward the total only")]
    if record.population.people:
        notes.append(("Each ", view.numbers.symbol("n"), f" counts {record.population.unit}."))
    if any("–" in row.cells[len(record.by) :] for row in rows):
        notes.append("A dash marks a cell with too few values to describe.")
    outcomes = listed(as_data(view.names.words(variable.name)) for variable in record.variables)
    by = listed(map(view.names.words, record.by))
    return Table(CELLS, f"Means and standard deviations of {outcomes} by {by}", columns, rows, notes)
