"""The option describe as a table: in Table 1's layout, or with the chosen statistics as columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from statreport.report.describing.observed_view import ObservedView
from statreport.report.stored_values import known
from statreport.report.style import Style
from statreport.report.tables import described_rows
from statreport.report.tables.table_parts import stub
from statreport.results.data_records import DescribedLevel
from statreport.results.observed_records import SummarisedVariable
from statreport.results.study_records import Results
from statreport.study.exhibit_options import ExhibitOptions
from statreport.text.document import Column, Row, Table, Text
from statreport.text.english import opening

MOST_COLUMNS = 9
"""Of numbers. With more, the groups are rows."""
TITLES = {
    "n": "N",
    "mean": "Mean",
    "sd": "SD",
    "median": "Median",
    "quartiles": "Q1 to Q3",
    "min": "Minimum",
    "max": "Maximum",
    "missing": "Missing",
    "share": "%",
}


class StatisticsLine(NamedTuple):
    label: str
    depth: int
    cells: Sequence[dict[str, Text]]
    """For everyone and then for each group, by statistic."""


def table(results: Results, style: Style, exhibit: ExhibitOptions) -> Iterator[Table]:
    view = ObservedView.of(results, style, exhibit)
    made = described(view, exhibit.name, exhibit.summary, yes_alone=True)
    are_moments = {*exhibit.summary} - {"n"} == {"mean", "sd"} and not any(one.levels for one in view.record.variables)
    if style.describes_cells and are_moments:
        made = replace(made, caption=f"Means and standard deviations{view.by_words}")
    yield made


def described(view: ObservedView, key: str, summary: Sequence[str], *, yes_alone: bool = False) -> Table:
    record = view.record
    if summary or len(record.n) > MOST_COLUMNS:
        columns, rows, keys = _of_statistics(view, list(dict.fromkeys(summary or ["n", "mean", "sd"])))
    else:
        columns, rows, keys = _like_table_one(view, key == "table1" and bool(record.by), yes_alone)
    notes: list[Text] = [*view.rows_notes(), *keys, *view.ungrouped("count towards All only")]
    if any(
        n and cell[0] is None
        for variable in record.variables
        for n, cell in zip(variable.n, variable.cells, strict=False)
    ):
        notes.append("No summary is given of one individual's values.")
    subjects = view.subjects([variable.name for variable in record.variables])
    if key != "table1":  # which has that caption
        subjects = subjects.replace("characteristics of the ", "descriptive statistics for the ", 1)
    caption = opening(subjects) + view.by_words
    return Table(key, caption, columns, rows, notes)


def _group_columns(view: ObservedView) -> list[Column]:
    """One for everyone and each group. The last column of `by` has the titles, under the others' levels."""
    record = view.record
    columns = [Column(f"All\nN = {record.n[0]:,}")]
    for levels, n in zip(record.groups, record.n[1:], strict=True):
        if len(levels) == 1:
            title, above = view.names.level(record.by[0], levels[0]), view.names.bare(record.by[0])
        else:
            title, above = view.group_label(levels, len(levels) - 1), view.group_label(levels[:-1])
        columns.append(Column(f"{title}\nN = {n:,}", above))
    return columns


def _like_table_one(view: ObservedView, compared: bool, yes_alone: bool) -> tuple[list[Column], list[Row], list[str]]:
    record = view.record
    columns = [
        stub("Variable" if len(record.variables) == 1 else "Characteristic"),
        *_group_columns(view),
        *[Column("SMD")] * compared,
    ]
    rows = [
        Row(row.cells[: len(columns)], row.depth, row.strong)
        for variable in record.variables
        for row in (*_rows_of(view, variable, yes_alone), *described_rows.missing(variable))
    ]
    notes = list(described_rows.notes(record.variables, len(record.groups) * compared, view.words))
    notes += _denominators(view)
    return columns, rows, notes


def _rows_of(view: ObservedView, variable: SummarisedVariable, yes_alone: bool) -> list[Row]:
    """With `yes_alone`, a variable of yes and no has one row."""
    rows = list(described_rows.of_variable(view.names, view.numbers, variable))
    answers = [view.names.answer(variable.name, row.level) for row in variable.levels]
    if not yes_alone or answers not in ([False, True], [True, False]):
        return rows
    label, *_, difference = rows[0].cells
    return [Row([label, *rows[1 + answers.index(True)].cells[1:-1], difference], strong=True)]


def _denominators(view: ObservedView) -> Iterator[str]:
    if any(variable.levels and variable.missing for variable in view.record.variables):
        yield "Percentages are of those with a recorded value."


def _of_statistics(view: ObservedView, shown: list[str]) -> tuple[list[Column], list[Row], list[str]]:
    """A category's percentages stand where a number's means do."""
    record = view.record
    has_levels = any(variable.levels for variable in record.variables)
    has_numbers = not all(variable.levels for variable in record.variables)
    shown = [name for name in shown if has_numbers or name in ("n", "missing")]
    if has_levels and "mean" not in shown:
        shown.append("share")
    if len(shown) > 1 or not record.by or len(record.n) > MOST_COLUMNS:  # a count may not stand under another title
        shown += ["missing"] * (not {"n", "missing"} & {*shown} and any(row.missing for row in record.variables))
    counts_gaps = "n" in shown or "missing" in shown
    titles = TITLES | ({"mean": "Mean or %"} if has_levels else {})
    lines = [line for variable in record.variables for line in _lines(view, variable, shown[0], counts_gaps)]
    notes = list(_denominators(view))
    if "n" in shown and has_levels:
        notes.append("For a categorical variable, N is the denominator of the percentages.")
    notes += ["SD: standard deviation."] * ("sd" in shown) + ["Q1, Q3: the quartiles."] * ("quartiles" in shown)
    if len(record.n) * len(shown) > MOST_COLUMNS and record.by:
        return [stub("Variable"), *(Column(titles[name]) for name in shown)], _groups_as_rows(view, lines, shown), notes
    if record.by and len(shown) == 1:
        columns = _group_columns(view)
        notes.insert(0, _meaning(shown[0], has_levels))
    else:
        groups = ["All", *map(view.group_label, record.groups)] if record.by else [""]
        if record.by and "n" not in shown:
            groups = [f"{group} (N = {n:,})" for group, n in zip(groups, record.n, strict=True)]
        columns = [Column(titles[name], group) for group in groups for name in shown]
    rows = [
        Row([line.label, *(cells.get(name, "") for cells in line.cells for name in shown)], line.depth)
        for line in lines
    ]
    return [stub("Variable"), *columns], rows, notes


def _meaning(statistic: str, has_levels: bool) -> str:
    """Of the cells of a table that has one statistic, which no column then names."""
    plurals = {"n": "the numbers recorded", "missing": "the numbers missing", "sd": "SDs", "share": "percentages"}
    plurals |= {"mean": "means, or percentages for a category" if has_levels else "means", "median": "medians"}
    plurals |= {"quartiles": "Q1 to Q3", "min": "minima", "max": "maxima"}
    return f"Values are {plurals[statistic]}."


def _groups_as_rows(view: ObservedView, lines: Sequence[StatisticsLine], shown: Sequence[str]) -> list[Row]:
    groups = ["All", *map(view.group_label, view.record.groups)]
    rows = []
    for line in lines:
        rows.append(Row([line.label, *("" for _ in shown)], line.depth, strong=not line.depth))
        if any(cells.get(name) for cells in line.cells for name in shown):
            for group, cells in zip(groups, line.cells, strict=True):
                rows.append(Row([group, *(cells.get(name, "") for name in shown)], line.depth + 1))
    return rows


def _lines(view: ObservedView, variable: SummarisedVariable, first: str, counts_gaps: bool) -> Iterator[StatisticsLine]:
    """Unless a column `counts_gaps`, a line does, in the `first` column."""
    name = variable.name
    missing = variable.missing or [0] * len(variable.n)
    counts: list[dict[str, Text]] = [
        {"n": f"{n:,}", "missing": f"{gaps:,}"} for n, gaps in zip(variable.n, missing, strict=True)
    ]
    if len(variable.levels) == 2:
        is_reference = variable.levels[1].level == view.results.study.get("reference", {}).get(name)
        compared = variable.levels[0 if is_reference else 1]
        level = next((row for row in variable.levels if view.names.answer(name, row.level)), compared)
        cells = [count | share for count, share in zip(counts, _shares(view, variable, level), strict=True)]
        yield StatisticsLine(view.share_label(name, level.level), 0, cells)
    else:
        cells = [count | _numbers(view, variable, place) for place, count in enumerate(counts)]
        yield StatisticsLine(view.names.variable(name), 0, cells)
        for level in variable.levels:
            yield StatisticsLine(view.names.level(name, level.level), 1, _shares(view, variable, level))
    if variable.missing and not counts_gaps:
        yield StatisticsLine("Missing, n", 1, [{first: count["missing"]} for count in counts])


def _shares(view: ObservedView, variable: SummarisedVariable, level: DescribedLevel) -> list[dict[str, Text]]:
    texts = view.numbers.probabilities(*level.share)
    return [{"mean": f"{text}%", "share": text} if n else {} for text, n in zip(texts, variable.n, strict=True)]


def _numbers(view: ObservedView, variable: SummarisedVariable, place: int) -> dict[str, Text]:
    """All of a variable's have one precision, which its spread among everyone sets."""
    values = {name: value for name, values in variable.statistics.items() if (value := values[place]) is not None}
    if not values:
        return {}
    overall = [known(value or 0) for value in variable.cells[0]]
    spread = variable.statistics.get("sd", [None])[0]
    spread = spread or (overall[1] if variable.summary == "mean" else overall[2] - overall[1])
    spread = spread or max(abs(value or 0) for column in variable.statistics.values() for value in column)
    texts = dict(zip(values, view.numbers.alike(list(values.values()), spread), strict=True))
    extremes = {name: variable.statistics[name] for name in ("min", "max") if name in values}
    if all(value == round(value) for column in extremes.values() for value in column if value is not None):
        texts |= zip(extremes, view.numbers.alike([values[name] for name in extremes], spread, 0), strict=True)
    return {**texts, "quartiles": view.numbers.between([texts[name] for name in ("q1", "q3") if name in texts])}
