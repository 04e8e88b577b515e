"""Lines about each analysis as a whole: its size, its fit, what it holds and what was observed."""

from collections.abc import Iterator, Sequence

from statreport.report.notes import method_notes
from statreport.report.sentences.performance_text import CRITERIA, TITLES, apparent_text
from statreport.report.tables.composed import AnalysisColumn, Cell, Line
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Group

METRICS = {**TITLES, **CRITERIA, "log_likelihood": "Log-likelihood"}
COUNTS = ("n", "events", "observed")


def count_text(count: int | None) -> str:
    return "" if count is None else f"{count:,}"


def size_line(columns: Sequence[AnalysisColumn], label: str) -> Line:
    sizes = [column.outcome.n if column.view.several else column.view.model.n for column in columns]
    return Line.of_texts(label, list(map(count_text, sizes)))


def events_text(column: AnalysisColumn) -> str:
    return count_text(column.view.observed.events(column.outcome))


def metric_text(column: AnalysisColumn, name: str) -> str:
    metrics = column.outcome.metrics
    return apparent_text(column.view, name, metrics[name]) if name in metrics else ""


def metric_line(columns: Sequence[AnalysisColumn], name: str) -> Line:
    titles = {method_notes.log_likelihood(column.view) for column in columns}
    title = titles.pop() if name == "log_likelihood" and len(titles) == 1 else METRICS[name]
    return Line.of_texts(title, [metric_text(column, name) for column in columns])


def holding_line(columns: Sequence[AnalysisColumn], label: str, names: Sequence[str]) -> Line:
    counts = [sum(map(column.terms.holds, names)) for column in columns]
    return Line.of_texts(label, ["Yes" if count == len(names) else "Some" if count else "No" for count in counts])


def _has_indicators(column: AnalysisColumn, crossed: Sequence[str]) -> bool:
    """An indicator for each level is a fixed effect too."""
    terms = {row.term for row in column.view.model.coefficients if row.level is not None}
    return len(crossed) == 1 and not column.varied_terms and bool(terms & {crossed[0], f"C({crossed[0]})"})


def absorbed_lines(columns: Sequence[AnalysisColumn], *, strong: bool) -> Iterator[Line]:
    """Which of the analyses absorbs each effect."""
    absorbed = [{frozenset(row.columns): row.columns for row in column.view.model.absorbed} for column in columns]
    for key, crossed in {key: crossed for effects in absorbed for key, crossed in effects.items()}.items():
        held = [key in effects or _has_indicators(one, crossed) for one, effects in zip(columns, absorbed, strict=True)]
        cells = [Cell("Yes" if has else "No") for has in held]
        yield Line(f"{columns[0].view.names.crossed(crossed)} fixed effects", cells, strong=strong)


def observed_lines(columns: Sequence[AnalysisColumn]) -> Iterator[Line]:
    """In each of the exposure's groups; and in all rows, if any analysis lacks such groups."""
    titles = {column.view.observed.digest_title for column in columns}
    title = f"Observed {titles.pop()}" if len(titles) == 1 else "Observed"
    grouped = [_groups(column) for column in columns]
    overall = ["" if all(grouped) else _observed(column, column.outcome) for column in columns]
    yield Line.of_texts(title, overall)
    keys = dict.fromkeys(key for groups in grouped for key in groups)
    several = len({term for term, _ in keys}) > 1
    for term, label in keys:
        cells = [
            Cell(_observed(column, groups[term, label]) if (term, label) in groups else "")
            for column, groups in zip(columns, grouped, strict=True)
        ]
        names = columns[0].view.names
        named = several or names.answer(term, label) is not None or not any(map(str.isalpha, label))
        yield Line(f"{names.bare(term)}: {label}" if named else label, cells, depth=1)


def _groups(column: AnalysisColumn) -> dict[tuple[str, str], Group]:
    view = column.view
    effects = view.effects.of(column.equation, view.model.exposure or "")
    if any(effect.stratum or effect.n is None for effect in effects):
        return {}
    return {(effect.term, view.names.level(effect.term, effect.value)): effect for effect in effects}


def _observed(column: AnalysisColumn, group: Group | OutcomeSummary) -> str:
    return column.view.observed.digest(group, column.equation)
