"""The variance components of mixed models, as lines across analyses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from statreport.report.outcomes import group_words
from statreport.report.outcomes.group_words import components, effect_label, group_label, grouping_named
from statreport.report.prose import capital
from statreport.report.tables import fact_lines
from statreport.report.tables.composed import AnalysisColumn, Cell, Line

HEADING = "Random effects"
SHARES = ("icc", "r2_marginal", "r2_conditional")


def component_lines(columns: Sequence[AnalysisColumn], *, variances: bool) -> list[Line]:
    """SDs and correlations. With `variances` the SDs are in brackets, which beside coefficients would be errors."""
    of_columns = [dict(_cells(column, variances)) for column in columns]
    order = sorted(dict.fromkeys(key for cells in of_columns for key in cells), key=lambda key: key[0])
    lines = [Line(key[1], [Cell(cells.get(key, "")) for cells in of_columns], depth=1) for key in order]
    heading = f"{HEADING}: {'variance (SD)' if variances else 'SD'}"
    return [Line(heading, [Cell()] * len(columns), strong=variances), *lines] if lines else []


def _cells(column: AnalysisColumn, variances: bool) -> Iterator[tuple[tuple[int, str], str]]:
    """Each under its label, after a number that orders the kinds of line."""
    view, mixed = column.view, column.view.model.mixed
    if mixed is None or column.varied_terms:
        return

    def spread(deviation: float | None) -> str:
        if not deviation:
            return "0"
        text = view.numbers.significant(deviation)
        return f"{view.numbers.significant(deviation**2)} ({text})" if variances else text

    for row in components(view, column.equation):
        group, effect = group_label(view, grouping_named(view, row.group)), effect_label(view, row.term)
        yield (0, f"{group}: {effect}"), spread(row.sd)
        for other, value in row.correlations.items():
            whose = f" ({group})" if len(mixed.groupings) > 1 else ""
            label = f"Correlation of {effect_label(view, other)} and {effect}{whose}"
            yield (2, label), "Undefined" if value is None else view.numbers.bounded(value, 2)
    if mixed.residual_sd is not None:
        yield (1, "Residual"), spread(mixed.residual_sd)


def group_lines(columns: Sequence[AnalysisColumn]) -> list[Line]:
    counts = [
        {group_words.groups(view, grouping): grouping.levels for grouping in group_words.groupings(view)}
        for view in (column.view for column in columns)
    ]
    return [
        Line.of_texts(capital(name), [fact_lines.count_text(of_column.get(name)) for of_column in counts])
        for name in dict.fromkeys(name for of_column in counts for name in of_column)
    ]


def every_line(columns: Sequence[AnalysisColumn], *, variances: bool) -> list[Line]:
    metrics = [fact_lines.metric_line(columns, name) for name in ("theta", *SHARES)]
    facts = [replace(line, strong=variances) for line in (*metrics, *group_lines(columns)) if line.filled]
    return [*component_lines(columns, variances=variances), *facts]
