"""Lines of coefficients, with their stars and their standard errors beneath."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from statreport.report import digits
from statreport.report.model_view import ModelView
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.stored_values import bootstrap_limits, known
from statreport.report.tables.composed import AnalysisColumn, Cell, Chosen, Line, every_term
from statreport.report.words.regressor_names import labelled_coefficients, with_increment
from statreport.report.words.term_lookup import INTERCEPT
from statreport.results.estimate_records import Coefficient, Effect
from statreport.text.document import Text

LEAST_DECIMALS = 3
MOST_DECIMALS = 8


@dataclass(frozen=True)
class Entry:
    estimate: float | None
    std_error: float | None = None
    p_value: float | None = None
    limits: Sequence[float] = ()
    lacking: str = NOT_ESTIMABLE


@dataclass(frozen=True)
class CoefficientKey:
    """What identifies a row across the models."""

    place: int
    """Regressors come first, then the constants."""
    term: str
    level: str | None
    label: str


def coefficient_lines(columns: Sequence[AnalysisColumn], chosen: Chosen = every_term) -> list[Line]:
    """Of the `chosen` terms, in the order that the formulas first name them. Thresholds count as the intercept."""
    entries = [
        {key: entry for key, entry in _entries(column) if chosen(column, INTERCEPT if key.place else key.term)}
        for column in columns
    ]
    keys = list(dict.fromkeys(key for of_column in entries for key in of_column))
    terms = {term: place for place, term in enumerate(dict.fromkeys(key.term for key in keys))}
    return [
        Line(key.label, entry_cells(columns[0].view, [of_column.get(key) for of_column in entries]))
        for key in sorted(keys, key=lambda key: (key.place, terms[key.term]))
    ]


def _entries(column: AnalysisColumn) -> Iterator[tuple[CoefficientKey, Entry]]:
    view = column.view
    if not (view.model.coefficients or view.model.thresholds):
        yield from _of_the_exposure(column)
        return
    for key, row in _keyed(view, column.equation):
        yield key, _entry(view, row)
    for threshold in view.model.thresholds:
        below, above = (view.names.level(view.outcome.outcome, name) for name in (threshold.below, threshold.above))
        label = f"Threshold between {below} and {above}"
        yield CoefficientKey(2, label, None, label), Entry(threshold.estimate, threshold.std_error)


def _keyed(view: ModelView, equation: str) -> Iterator[tuple[CoefficientKey, Coefficient]]:
    for label, row in labelled_coefficients(view.names, view.model, equation):
        label = with_increment(view.names, view.model, label, row)
        constant = row.term == INTERCEPT and row.standardized is None
        yield CoefficientKey(int(constant), row.term, row.level, label), row


def _of_the_exposure(column: AnalysisColumn) -> Iterator[tuple[CoefficientKey, Entry]]:
    """A sensitivity analysis stores comparisons. One shares a line with a coefficient that makes the same one."""
    view = column.view
    main = view.each_model()[0]
    peers = list(_keyed(main, main.equations[0]))
    for effect in view.predictors.comparisons():
        if effect.outcome != column.equation:
            continue
        label = view.names.effect(effect)
        key, factor = CoefficientKey(0, effect.term, label, label), 1.0
        for peer_key, peer in peers if _is_a_coefficient(main, effect) else ():
            if peer.term == effect.term and (effect.kind == "step" or peer.level == effect.level):
                key, factor = peer_key, peer.per / known(effect.value) if effect.kind == "step" else 1.0
        estimate, error = (None if value is None else value * factor for value in (effect.estimate, effect.std_error))
        yield key, Entry(estimate, error, effect.p_value)


def _is_a_coefficient(main: ModelView, effect: Effect) -> bool:
    if effect.stratum or effect.kind == "contrast" or effect.term not in main.predictors:
        return False
    alike = (
        (row.kind, row.against) == (effect.kind, effect.against) for row in main.predictors.comparisons(effect.term)
    )
    return not main.predictors[effect.term].modifiers and any(alike)


def _entry(view: ModelView, row: Coefficient) -> Entry:
    if row.estimate is None:
        return Entry(None, lacking="omitted" if row.status == "collinear" else NOT_ESTIMABLE)
    limits = bootstrap_limits(row) if shows_bootstrap(view) else []
    error = None if row.std_error is None else row.std_error * row.per
    return Entry(row.estimate * row.per, error, row.p_value, [limit * row.per for limit in limits])


def shows_bootstrap(view: ModelView) -> bool:
    return view.quoting.bootstrap and view.model.bootstrap is not None and view.study.show_intervals != "model"


def _decimals(view: ModelView, entries: Sequence[Entry]) -> int:
    """Unless the author chose, enough for two figures of every standard error; without one, of the coefficient."""
    if view.numbers.decimals is not None:
        return view.numbers.decimals
    sizes = [abs(size) for entry in entries if (size := entry.std_error or entry.estimate)]
    needed = max((1 - math.floor(math.log10(size)) for size in sizes), default=LEAST_DECIMALS)
    return max(needed, LEAST_DECIMALS) if needed > 0 else int(needed > -2)  # errors in tens need no thousandths


def entry_cells(view: ModelView, entries: Sequence[Entry | None]) -> list[Cell]:
    """To one precision."""
    decimals = _decimals(view, [entry for entry in entries if entry])

    def written(value: float) -> str:
        return _written(view, value, decimals)

    def cell(entry: Entry) -> Cell:
        if entry.estimate is None:
            return Cell(entry.lacking)
        error = "" if entry.std_error is None else f"({written(entry.std_error)})"
        interval: Text = view.numbers.between(list(map(written, entry.limits)))
        if interval and not view.numbers.bracketed:
            interval = ("[", interval, "]")
        return Cell(written(entry.estimate) + _stars(view, entry.p_value), [error, interval])

    return [cell(entry) if entry else Cell() for entry in entries]


def coefficient_texts(view: ModelView, row: Coefficient) -> list[str]:
    """One of the main model's coefficients and its standard error, as the table writes them."""
    if row.estimate is None:
        return []
    models = view.in_written_order()
    alike = [(other, peer) for other in models for peer in other.model.coefficients if peer.term == row.term]
    line = [_entry(other, peer) for other, peer in alike if peer.level == row.level]
    return entry_texts(view, _entry(view, row), line)


def entry_texts(view: ModelView, entry: Entry, line: Sequence[Entry]) -> list[str]:
    """An estimate and any standard error, to the precision of their line."""
    decimals = _decimals(view, line)
    return [_written(view, value, decimals) for value in (entry.estimate, entry.std_error) if value is not None]


def _written(view: ModelView, value: float, decimals: int) -> str:
    if (decimals > MOST_DECIMALS and view.numbers.decimals is None) or 1e12 <= abs(value) < math.inf:
        return digits.scientific(value, 4)
    return digits.fixed(value, decimals)


def _stars(view: ModelView, p_value: float | None) -> str:
    return "" if p_value is None else "*" * sum(p_value < level for level in view.numbers.stars)
