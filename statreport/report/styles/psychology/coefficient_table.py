"""The regression table: a row for each coefficient, and a block of rows for each model and equation."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from statreport.report import digits, two_parts
from statreport.report.model_view import ModelView
from statreport.report.notes import column_notes, method_notes, random_notes, table_notes
from statreport.report.number_format import NOT_ESTIMABLE
from statreport.report.outcomes.group_words import counted_groups
from statreport.report.prose import capital, sentence
from statreport.report.sentences import statistic_text
from statreport.report.stored_values import bootstrap_limits, limits_of
from statreport.report.styles.psychology import model_fit
from statreport.report.tables import regression_table
from statreport.report.tables.composed import AnalysisColumn
from statreport.report.tables.table_parts import stub, trimmed
from statreport.report.words.regressor_names import labelled_coefficients, with_increment
from statreport.results.estimate_records import Coefficient, Effect, SignificanceStatistic
from statreport.text.document import Column, Row, Table, Text, joined

Cells = dict[str, Text]
"""By the column's symbol."""


class Quantity(NamedTuple):
    """A coefficient or an effect, for the step in which it is shown."""

    row: Coefficient | Effect
    test: SignificanceStatistic
    per: float = 1.0

    @classmethod
    def of(cls, view: ModelView, row: Coefficient | Effect) -> "Quantity":
        """Results that were made in another style have no statistics."""
        model = view.model
        if isinstance(row, Effect):
            pairs = zip(model.effects, model.effect_statistics, strict=False)
            return cls(row, next((test for other, test in pairs if other is row), SignificanceStatistic()))
        tests = zip(model.coefficients, model.coefficient_statistics, strict=False)
        return cls(row, next((test for other, test in tests if other is row), SignificanceStatistic()), row.per)

    def values(self, view: ModelView) -> list[float]:
        """The estimate and any limits."""
        row = self.row
        limits = bootstrap_limits(row) if view.quoting.bootstrap else limits_of(row.lower, row.upper)
        return [value * self.per for value in (row.estimate or 0.0, *limits)]

    def texts(self, view: ModelView) -> tuple[str, str, list[str]]:
        """b, its standard error and its limits, to two decimals unless the error is too small for that."""
        values, error = self.values(view), (self.row.std_error or 0) * self.per
        finest = max(4 * error, min(10 * error, abs(values[0])))
        decimals = max(0 if error >= 100 else 2, 1 - digits.magnitude(finest or values[0]))
        if decimals > 7:
            estimate, *limits = map(digits.significant, values)
            return estimate, digits.significant(error) if error else "", limits
        estimate, *limits = view.numbers.amounts(*values, decimals=decimals)
        return estimate, view.numbers.index(error, decimals) if error else "", limits


def table(view: ModelView, averages: Sequence[Text] = ()) -> Table:
    views = [other for other in view.in_written_order() if other.model.coefficients]
    blocks = [(part, equation) for other in views for part in two_parts.parts(other) for equation in other.equations]
    lines = [list(_lines(*block)) for block in blocks]
    degrees = {cells["df"] for of_block in lines for _, cells in of_block if "df" in cells}
    shared = f"({degrees.pop()})" if len(degrees) == 1 else ""
    ratios = dict.fromkeys(_ratio_title(other) for other in views if other.measure.ratio)
    ci = capital(view.quoting.ci) if all(other.quoting.bootstrap for other in views) else view.ci
    symbol = view.numbers.symbol
    titles: Cells = {"b": symbol("b"), "SE": symbol("SE"), "CI": (f"{ci} for ", symbol("b")), "β": "β"}
    for short in ratios:
        titles[short] = symbol(short) if short.isupper() else capital(short)
        titles[f"{short} CI"] = (f"{ci} for ", symbol(short) if short.isupper() else short)
    titles |= {"t": (symbol("t"), shared), **({} if shared else {"df": symbol("df")}), "z": symbol("z")}
    titles |= {"χ²": "χ²(1)", "p": symbol("p"), "Holm": ("Holm ", symbol("p"))}
    rows, fits = [], []
    for (other, equation), of_block in zip(blocks, lines, strict=True):
        name = [other.model.name] * (len(views) > 1) + [other.wording.subject(equation)] * _needs_subject(other, views)
        heading = [*name, *filter(None, [two_parts.heading(other)])]
        rows += [Row([": ".join(heading)], banner=True)] * bool(heading)
        rows += [Row([label, *(cells.get(key, "") for key in titles)], 1 if name else 0) for label, cells in of_block]
        first = (not other.by_class or equation == other.equations[0]) and any(other is whole for whole in views)
        if first and (fit := model_fit.summary(other, equation)):
            whose = ": ".join(name[: len(name) - other.by_class])
            fits.append((f"{whose}: ", fit, ".") if whose else sentence("", fit))
    columns = [stub("Predictor"), *map(Column, titles.values())]
    notes = [
        *_samples(view, views),
        *fits,
        *averages,
        *_notes(view, views, {key for of in lines for _, c in of for key in c}),
    ]
    caption = regression_table.caption(views)
    if model_fit.is_hierarchical(view):
        caption = f"Hierarchical {method_notes.model_noun(view)} of {model_fit.as_data(view.wording.topic)}"
    return trimmed(Table("estimates", caption, columns, rows, notes))


def _ratio_title(view: ModelView) -> str:
    """Models of counts share one column, where the headings of their parts say what it holds."""
    return "ratio" if any(other.zero_coefficients for other in view.results.models) else view.measure.short


def _needs_subject(view: ModelView, views: Sequence[ModelView]) -> bool:
    return len(view.equations) > 1 or len({other.wording.topic for other in views}) > 1


def _lines(view: ModelView, equation: str) -> Iterator[tuple[str, Cells]]:
    for label, row in labelled_coefficients(view.names, view.model, equation):
        label = with_increment(view.names, view.model, label, row)
        yield label, _cells(view, row)
    for threshold in view.model.thresholds:
        below, above = (view.names.level(view.outcome.outcome, name) for name in (threshold.below, threshold.above))
        values = {"b": threshold.estimate, "SE": threshold.std_error}
        cells: Cells = {key: view.numbers.index(value, 2) for key, value in values.items() if value is not None}
        yield f"Threshold between {below} and {above}", cells


def _cells(view: ModelView, row: Coefficient) -> Cells:
    if row.estimate is None:
        return {"b": NOT_ESTIMABLE}
    numbers, predictor = view.numbers, view.predictors.get(row.term)
    stands_alone = predictor is not None and not predictor.modifiers and predictor.kind != "contrast"
    quantity = Quantity.of(view, row if two_parts.has_parts(view) else _same_effect(view, row) or row)
    estimate, error, limits = quantity.texts(view)
    cells: Cells = {"b": estimate, "SE": error, "p": numbers.p_value(quantity.row.p_value)}
    if view.measure.ratio and stands_alone:
        ratio, *limits = view.quoting.texts(*quantity.values(view))
        cells |= {_ratio_title(view): ratio, f"{_ratio_title(view)} CI": numbers.between(limits)}
    elif not view.measure.ratio or row.standardized is not None:
        cells["CI"] = numbers.between(limits)
    if view.of_means and stands_alone and row.standardized is not None and not view.model.absorbed:
        cells["β"] = numbers.bounded(row.standardized, 2)
    if statistic := statistic_text.of_one(quantity.test, row.estimate):
        cells[statistic.symbol] = statistic.value
        cells |= {"df": statistic.degrees} if statistic.symbol == "t" else {}
    return cells | ({"Holm": numbers.p_value(row.p_holm)} if view.several else {})


def _same_effect(view: ModelView, row: Coefficient) -> Effect | None:
    """The one that sentences quote, whose interval may have come from another method."""
    for effect in view.effects.of(row.outcome, row.term):
        alike = effect.level == row.level and not effect.stratum and effect.estimate is not None
        if alike and math.isclose(effect.estimate or 0, (row.estimate or 0) * row.per, rel_tol=1e-9):
            return effect
    return None


def sample_note(view: ModelView) -> Text:
    if view.several or regression_table.needs_its_sample_told(view):
        return method_notes.sample(view)
    within = f" {view.unit} from {counted_groups(view)}" if view.model.mixed else ""
    return (view.numbers.equation("N", f"{view.model.n:,}"), f"{within}.")


def _samples(view: ModelView, views: Sequence[ModelView]) -> list[Text]:
    if column_notes.share_rows(views):
        return [sample_note(view)]
    return [(f"{other.model.name}: ", sample_note(other)) for other in views]


def _notes(view: ModelView, views: Sequence[ModelView], shown: set[str]) -> Iterator[Text]:
    names, symbol = [other.model.name for other in views], view.numbers.symbol
    columns = [AnalysisColumn(other, other.equations[0], other.model.name) for other in views]
    yield from regression_table.of_the_scale(columns)
    if crossed := [test for other in views for test in other.predictors.values() if test.modifiers]:
        numbers = {test.term: "at their means" if test.term in view.names.centred else "at zero" for test in crossed}
        where = dict.fromkeys("at the reference level" if one.kind == "level" else numbers[one.term] for one in crossed)
        held = f"with the other interacting variables {' or '.join(where)}"
        differ = ", and so can differ from the main effects" * (list(where) != ["at their means"])
        yield f"Lower-order coefficients are simple effects, {held}{differ}."
    for other in views:
        if other.model.absorbed:
            whose = other.model.name if len(views) > 1 else "The model"
            yield f"{whose} has fixed effects for {other.names.absorbed(other.model.absorbed)}."
    yield from table_notes.of_each(views, names, lambda one: random_notes.named_structure(one) * bool(one.model.mixed))
    yield from table_notes.of_each(views, names, table_notes.inference)
    yield from table_notes.of_each(views, names, lambda one: method_notes.bootstrap(one) * one.quoting.bootstrap)
    ratios = {other.measure.short: other.measure.name for other in views if other.measure.short in shown}
    partly = ", not given for terms in an interaction" * bool(crossed)
    spelt: list[Text] = ["CI = confidence interval", *[f"β = standardized coefficient{partly}"] * ("β" in shown)]
    spelt += [(symbol(short), f" = {name}") for short, name in ratios.items() if short.isupper()]
    yield (joined(spelt, "; "), ".")
