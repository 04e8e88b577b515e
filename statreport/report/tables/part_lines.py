"""The blocks of a table in which some models have a count part and a zero part."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from statreport.report import two_parts
from statreport.report.tables import fact_lines
from statreport.report.tables.composed import AnalysisColumn, Cell, Line
from statreport.results.capabilities import Capability

LinesOf = Callable[[Sequence[AnalysisColumn]], Iterable[Line]]
FIT = ("theta", "log_likelihood", "aic", "observed_zeros", "expected_zeros")


def any_parts(columns: Sequence[AnalysisColumn]) -> bool:
    return any(two_parts.shows_parts(column.view) for column in columns)


def count_heading(columns: Sequence[AnalysisColumn]) -> list[Line]:
    return [Line("Count part")] * any_parts(columns)


def zero_blocks(columns: Sequence[AnalysisColumn], lines_of: LinesOf) -> list[Line]:
    """A hurdle's and an inflation's never share a line, since their signs mean opposite things."""
    lines = []
    for kind in (Capability.HURDLE, Capability.EXCESS_ZEROS):
        places = [place for place, column in enumerate(columns) if column.view.offers(kind) and any_parts([column])]
        parts = [replace(columns[place], view=two_parts.zero_view(columns[place].view)) for place in places]
        if parts and (own := list(lines_of(parts))):
            lines.append(Line(two_parts.heading(parts[0].view)))
            for line in own:
                cells = dict(zip(places, line.cells, strict=True))
                lines.append(replace(line, cells=[cells.get(place, Cell()) for place in range(len(columns))]))
    return lines


def in_parts(columns: Sequence[AnalysisColumn], lines_of: LinesOf) -> list[Line]:
    """Without headings, where no model has parts."""
    return [*count_heading(columns), *lines_of(columns), *zero_blocks(columns, lines_of)]


def fit_lines(columns: Sequence[AnalysisColumn], names: Sequence[str] = FIT) -> list[Line]:
    """What models of counts are compared by."""
    return [line for name in names if (line := fact_lines.metric_line(columns, name)).filled]
