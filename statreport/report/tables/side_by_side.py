"""Several models of one study: side by side where they estimate the same thing, and otherwise each by itself."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from statreport.report import two_parts
from statreport.report.model_view import ModelView
from statreport.report.notes import column_notes, gee_notes, method_notes, random_notes, table_notes
from statreport.report.prose import capital
from statreport.report.sentences import part_sentences
from statreport.report.tables import fact_lines, instrument_lines, main_table, part_lines, random_lines
from statreport.report.tables.composed import AnalysisColumn, Line, rows_from
from statreport.report.tables.effect_lines import effect_lines
from statreport.report.tables.question_lines import question_lines, question_names, question_notes
from statreport.report.tables.table_parts import stub
from statreport.text import english
from statreport.text.document import Column, Table, Text


def _beside(view: ModelView) -> list[ModelView]:
    """Models of the same counts stand together whatever their measures, where one has a zero part."""
    by_zeros = {other.model.name for other in part_sentences.compared_by_zeros(view)}
    return [
        other for other in view.in_written_order() if other.model.name in by_zeros or view.estimates_the_same(other)
    ]


def apart(view: ModelView) -> Iterator[Table]:
    beside = {other.model.name for other in _beside(view)}
    for other in view.each_model():
        if other.model.name not in beside and other.predictors:
            yield main_table.table(other, other.table_key, named=True)


def together(view: ModelView) -> Iterator[Table]:
    views = _beside(view)
    if len(views) < 2:
        return
    blocks = [[AnalysisColumn(other, name, other.model.name) for other in views] for name in view.equations]
    asked = question_names(blocks[0])

    def questions(columns: Sequence[AnalysisColumn]) -> list[Line]:
        return [replace(line, strong=line.depth == 0) for line in question_lines(columns, asked, errors=False)]

    lines = []
    for columns in blocks:
        lines += [Line(view.wording.subject(columns[0].equation))] * (len(blocks) > 1)
        lines += [*part_lines.in_parts(columns, effect_lines), *(questions(columns) if view.several else [])]
    if asked and not view.several:
        lines += [Line("Tests and contrasts")] * (len(blocks) > 1) + questions(blocks[0])
    lines += fact_lines.absorbed_lines(blocks[0], strong=True)
    lines += [replace(line, strong=True) for line in instrument_lines.filled_lines(blocks[0])]
    lines += [] if view.several else random_lines.every_line(blocks[0], variances=True)
    if in_parts := part_lines.any_parts(blocks[0]):
        lines += [Line("Fit"), *part_lines.fit_lines(blocks[0])]
    adjusted = "each estimate is adjusted for the other predictors in its column."
    names = [other.model.name for other in views]
    notes: list[Text] = [method_notes.sample(view), f"All models use the same {view.unit}, and {adjusted}"]
    if not column_notes.share_rows(views):
        lines += [] if view.several else [replace(fact_lines.size_line(blocks[0], "N"), strong=True)]
        notes = [*column_notes.samples(view, views, names), capital(adjusted)]
        notes += table_notes.of_each(views, names, partial(method_notes.given_weights, percentages=False))
    notes += table_notes.of_each(views, names, lambda other: other.score.note)
    notes += table_notes.of_each(views, names, two_parts.senses)
    notes += table_notes.of_each(views, names, gee_notes.footnote)
    notes += table_notes.of_each(views, names, random_notes.conditional)
    notes += table_notes.of_each(views, names, random_notes.of_metrics)
    notes += instrument_lines.notes(blocks[0])
    notes += [*methods(views), *question_notes(blocks[0], asked, errors=False)]
    notes.append(table_notes.abbreviations(view, intervals=has_intervals(views)))
    measure = view.wording.joined_to(view.measure.plural, table_notes.outcome_words(view))
    caption = f"{capital(measure)} in {english.in_words(len(views))} models"
    heads = [Column(measure_title(other, f"{other.model.name}\n")) for other in views]
    if in_parts:
        caption = f"Ratios for {table_notes.outcome_words(view)} in {english.in_words(len(views))} models"
        heads = [Column(other.with_ci(f"{other.model.name}\nRatio", other.quoting.kind)) for other in views]
    yield Table("models", caption, [stub("Characteristic"), *heads], rows_from(lines), notes)


def has_intervals(views: Sequence[ModelView]) -> bool:
    return any(view.model.bootstrap or not view.shrunk for view in views)


def methods(views: Sequence[ModelView]) -> Iterator[str]:
    """How the intervals and tests of several models were found."""
    names = [view.model.name for view in views]
    if len({method_notes.model_name(view) for view in views}) > 1:
        yield from table_notes.of_each(views, names, lambda view: f"{capital(method_notes.model_name(view))}.")
    yield from table_notes.of_each(views, names, table_notes.inference)
    yield from table_notes.of_each(views, names, _bootstrap)
    yield from table_notes.of_each(views, names, table_notes.unmet_choice)


def _bootstrap(view: ModelView) -> str:
    return method_notes.bootstrap(view) if view.quoting.bootstrap else ""


def measure_title(view: ModelView, above: str = "", *, percent: bool = False) -> Text:
    """`percent` applies to a logged outcome."""
    title = above + capital(view.quoting.name if percent and view.logarithm else view.measure.short)
    return view.with_ci(title, view.quoting.kind) if has_intervals([view]) else title
