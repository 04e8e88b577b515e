"""Lines of effects in their own measure, with their intervals."""

from collections.abc import Iterator, Sequence

from statreport.report.model_view import ModelView
from statreport.report.tables.composed import AnalysisColumn, Cell, Chosen, Line, Plotted, every_term
from statreport.report.tables.table_rows import EffectRow, rows_of
from statreport.results.estimate_records import Effect


def effect_lines(
    columns: Sequence[AnalysisColumn],
    chosen: Chosen = every_term,
    *,
    percent: bool = False,
    tests: bool = True,
) -> Iterator[Line]:
    """The `chosen` predictors as the formulas first name them, and then the tests of interactions.

    `percent` applies to a logged outcome. `tests` says whether a line may hold a test alone.
    """
    by_term: dict[str, dict[tuple[str, int, str | None, str], dict[int, EffectRow]]] = {}
    for place, column in enumerate(columns):
        headings: dict[str, str] = {}  # under another heading, a row of the same label is another quantity
        for row in rows_of(column.view, column.equation):
            if chosen(column, row.term) and (tests or row.effect or not (row.test and row.depth)):
                key = (row.label, row.depth, row.within, headings.setdefault(row.term, row.label))
                by_term.setdefault(row.term, {}).setdefault(key, {})[place] = row
    predictors = {term for column in columns for term in column.view.predictors}
    for term in sorted(by_term, key=lambda term: term not in predictors):
        for (label, depth, *_), rows in by_term[term].items():
            cells = [_cell(column.view, rows.get(place), percent, tests) for place, column in enumerate(columns)]
            overall = "Estimate" if any(row.effect for row in rows.values()) else "p"
            yield Line(label, cells, depth, strong=depth == 0, overall=overall)


def _cell(view: ModelView, row: EffectRow | None, percent: bool, tests: bool) -> Cell:
    if row and row.effect:
        return Cell(view.quoting.cell(row.effect, percent=percent), plotted=_plotted(view, row.effect, percent))
    if tests and row and row.test and row.test.p_value is not None:
        return Cell(view.numbers.p_clause(row.test.p_value))
    return Cell()


def _plotted(view: ModelView, effect: Effect, percent: bool) -> Plotted | None:
    if effect.status == "reference":
        return None
    names, measure = view.names, view.measure
    comparison = names.comparison(effect) + (f", where {names.stratum(effect.stratum)}" if effect.stratum else "")
    limits = [] if effect.estimate is None else view.quoting.interval(effect)
    if percent and view.logarithm:
        estimate = None if effect.estimate is None else view.quoting.percentages(effect.estimate)[0]
        limits = view.quoting.percentages(*limits)
        name = f"percentage difference in {view.wording.unlogged}"
        return Plotted(names.bare(effect.term), comparison, estimate, limits, name, False)
    name = measure.name if measure.ratio else view.wording.joined_to(measure.name, view.wording.words(effect.outcome))
    return Plotted(names.bare(effect.term), comparison, effect.estimate, limits, name, measure.ratio, effect)
