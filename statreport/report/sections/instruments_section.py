"""The first stage of each model that has one: its sentences, table and figure."""

from collections.abc import Callable, Iterator, Sequence

from statreport.report.figures import first_stage_plot
from statreport.report.model_view import ModelView
from statreport.report.notes import instrument_notes, method_notes, table_notes
from statreport.report.prose import pointing
from statreport.report.sentences import instrument_sentences
from statreport.report.sentences.instrument_sentences import column_title, column_words, f_text
from statreport.report.stored_values import limits_of
from statreport.report.tables.coefficient_lines import Entry, entry_cells, entry_texts
from statreport.report.tables.composed import Cell, Line, rows_from
from statreport.report.tables.instrument_lines import overidentification_cell
from statreport.report.tables.table_parts import stub
from statreport.report.words.column_names import called, numbers_columns
from statreport.results.instrument_records import FirstStage
from statreport.text.document import Block, Column, Table, Text, joined

KEY = "first-stage"


def opening(view: ModelView) -> Iterator[Block]:
    """Before the estimates, whose intervals depend on it."""
    if view.model.instrumentation:
        yield from _blocks(view, [_strength(view), *_judgement(view)], view)


def closing(view: ModelView) -> Iterator[Block]:
    """Where only further models have instruments."""
    if not view.model.instrumentation and (views := instrument_notes.instrumented_models(view)):
        first = views[0]
        named = f"We used instruments in {called(view.results, view.style, first.model.name)}."
        yield from _blocks(view, [named, _strength(first), *_judgement(first)], first)


def _strength(view: ModelView) -> Text:
    """By its coefficient, as the table writes it, where the style tells those and there is only one."""
    rows = [row for stage in view.model.first_stage for row in stage.coefficients]
    value = instrument_sentences.least_f(view)
    if not view.style.tells_coefficients or len(rows) != 1 or value is None or not (row := rows[0]).std_error:
        return instrument_sentences.strength(view)
    peers = (peer for other in view.each_model() for stage in other.model.first_stage for peer in stage.coefficients)
    line = [Entry(peer.estimate, peer.std_error) for peer in peers if (peer.term, peer.level) == (row.term, row.level)]
    amount, error = entry_texts(view, Entry(row.estimate, row.std_error), line)
    slope = f"the coefficient on the instrument was {amount} (standard error {error})"
    return (f"In the first stage, {slope}, with ", view.numbers.equation("F", f_text(view, value)), ".")


def _judgement(view: ModelView) -> list[Text]:
    return [*instrument_sentences.consequences(view), instrument_sentences.agreement(view)]


def _blocks(view: ModelView, told: list[Text], first: ModelView) -> Iterator[Block]:
    views = instrument_notes.instrumented_models(view)
    for other in views:
        if other.model.name != first.model.name:
            where = f" in {called(view.results, view.style, other.model.name)}"
            told.append(instrument_sentences.agreement(other, where))
    yield pointing(told[0], KEY, joined(told[1:]))
    yield _table(view, views)
    yield from first_stage_plot.figures(first)


def _table(view: ModelView, views: Sequence[ModelView]) -> Table:
    stages = [(other, stage) for other in views for stage in other.model.first_stage]
    numbers = view.numbers

    def line(label: str, text: Callable[[ModelView, FirstStage], Text]) -> Line:
        return Line.of_texts(label, [text(*pair) for pair in stages])

    def f_of(other: ModelView, value: float | None) -> str:
        return "" if value is None else f_text(other, value)

    coefficients = [
        {
            column_title(other, row): "omitted"
            if row.estimate is None
            else numbers.with_limits(numbers.amounts(row.estimate, *limits_of(row.lower, row.upper)))
            for row in stage.coefficients
        }
        for other, stage in stages
    ]
    labels = dict.fromkeys(label for cells in coefficients for label in cells)
    several = len(stages) > len(views)
    facts = [
        line("F", lambda other, stage: "exact fit" if stage.exact else f_of(other, stage.f)),
        line("Conditional F", lambda other, stage: f_of(other, stage.conditional_f) * several),
        line("Partial R²", lambda other, stage: numbers.bounded(stage.partial_r2 or 0, 3)),
        Line(
            "Over-identification test",
            [overidentification_cell(one) if stage is one.model.first_stage[0] else Cell() for one, stage in stages],
        ),
        line(f"Anderson–Rubin {view.ci} for the second-stage coefficient", _confidence_set),
    ]
    lines = [Line.of_texts(label, [cells.get(label, "") for cells in coefficients]) for label in labels]
    each = "each" if len(stages) > 1 else "the"
    key: Text = f"Coefficients have {view.ci}s, and {each} regression includes the exogenous regressors."
    if view.style.tells_coefficients:
        lines = [_with_errors(view, stages, label) for label in labels]
        stars = numbers.star_key(numbers.stars)
        included = f". {each.capitalize()} regression includes the exogenous regressors."
        key = ("Standard errors are in parentheses. ", stars, included)
    lines += [Line(fact.label, fact.cells, ruled=not place) for place, fact in enumerate(facts) if fact.filled]
    doubted = [column_title(*pair) for pair in stages]
    alike, named = len(set(doubted)) == 1, len(views) > 1 or not view.model.instrumentation
    centred = view.style.tells_coefficients
    heads = [
        Column("\n".join(_heading(other) * named + [title] * (not alike or not named)), centred=centred)
        for (other, _), title in zip(stages, doubted, strict=True)
    ]
    names = [other.model.name for other in views]
    notes: list[Text] = [
        key,
        "F is the Wald test of "
        f"the instruments{', and the conditional F allows for the other instrumented terms' * several}.",
        *table_notes.of_each(views, names, _sample),
        *table_notes.of_each(views, names, instrument_notes.overidentification),
        "CI: confidence interval.",
    ]
    caption = f"First-stage regression{'s' * (len(stages) > 1)}" + f" of {column_words(*stages[0])}" * alike
    return Table(KEY, caption, [stub("Instrument"), *heads], rows_from(lines), notes)


def _with_errors(view: ModelView, stages: Sequence[tuple[ModelView, FirstStage]], label: str) -> Line:
    rows = (
        next((row for row in stage.coefficients if column_title(other, row) == label), None) for other, stage in stages
    )
    entries = [Entry(row.estimate, row.std_error, row.p_value, lacking="omitted") if row else None for row in rows]
    return Line(label, entry_cells(view, entries))


def _heading(view: ModelView) -> list[str]:
    """With the number that the model has in the regression table."""
    name = view.model.name
    if not (view.style.cites_columns and numbers_columns(view.study)):
        return [name]
    number = [other.model.name for other in view.in_written_order()].index(name) + 1
    return [f"({number})", *[name] * (name != f"Model {number}")]


def _sample(view: ModelView) -> str:
    return f"N = {view.model.n:,}, with {method_notes.standard_errors(view) or 'conventional standard errors'}."


def _confidence_set(view: ModelView, stage: FirstStage) -> Text:
    rows = (row for row in view.model.anderson_rubin if (row.term, row.level) == (stage.term, stage.level))
    steps = (row.per for row in view.model.coefficients if row.term == stage.term and row.per != 1)
    scaled = next((f", {view.names.increment(stage.term, per)}" for per in steps), "")
    return next(((instrument_sentences.pieces(view, row), scaled) for row in rows), "")
