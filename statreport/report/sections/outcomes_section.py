"""Several outcomes side by side; and in the supplement, each further one in full."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from statreport.report.mediation_view import mediation_in
from statreport.report.method_sentences import tagged
from statreport.report.model_view import ModelView
from statreport.report.notes import imputation_notes
from statreport.report.outcome_view import outcomes_of
from statreport.report.prose import pointing, shown_of
from statreport.report.sections import (
    cross_check_section,
    mediation_section,
    outcomes_forest,
    outcomes_text,
    periods_section,
    restricted_means_section,
    subgroups_section,
    survival_section,
)
from statreport.report.sentences import model_sentences, subgroup_sentences
from statreport.report.tables import main_table
from statreport.report.tables.outcomes_table import KEY, OutcomesTable
from statreport.study.exhibit_options import SUPPLEMENT
from statreport.text.document import Block, Figure, Heading, Paragraph, Pointer, Table, Text, joined, parts_of


def blocks(view: ModelView) -> Iterator[Block]:
    outcomes = outcomes_of(view)
    if not outcomes:
        return
    first, *rest = [*filter(None, outcomes_text.result_paragraphs(outcomes))] or ["Each outcome had its own model."]
    yield pointing(first, KEY)
    yield from map(Paragraph, rest)
    yield from _of_shown_incidences(view)
    yield OutcomesTable(outcomes).table()
    if outcomes_forest.adds_to_the_table(outcomes):
        yield from outcomes_forest.figures(outcomes)


def on_request(view: ModelView) -> Iterator[Block]:
    if (outcomes := outcomes_of(view)) and not outcomes_forest.adds_to_the_table(outcomes):
        yield from outcomes_forest.figures(outcomes)


def _of_shown_incidences(view: ModelView) -> Iterator[Paragraph]:
    """The finding behind a further outcome's cumulative incidence, where the author shows it in the paper."""
    exhibits = [one for one in (*view.study.tables, *view.study.figures) if one.place != SUPPLEMENT]
    for model in view.results.outcome_models:
        keys = [one.show for one in exhibits if one.of == [model.name] and one.show in ("incidence-table", "incidence")]
        if keys and (told := survival_section.incidences(view.alone(model.name))):
            for key in keys:
                told = pointing(told, shown_of(model.name, key or "")).text
            yield Paragraph(told)


def details(view: ModelView) -> Iterator[Block]:
    views = [view, *(view.alone(model.name) for model in view.results.outcome_models)]
    for number, model in enumerate(view.results.outcome_models, 1):
        yield Heading(model.name, 2)
        yield from _keyed(_in_full(views[number], views[:number]), f"outcome-{number}-")


def _methods(view: ModelView) -> list[Text]:
    return [*view.traits.methods, *(told.text for told in tagged(imputation_notes.method_sentences(view)))]


def _in_full(view: ModelView, earlier: Sequence[ModelView]) -> Iterator[Block]:
    """Methods that it shares with the main outcome, the first of the `earlier`, are in the paper."""
    methods = [told for told in _methods(view) if told not in _methods(earlier[0])]
    checks = [model_sentences.proportionality(view), cross_check_section.methods_sentences(view)]
    methods += [sentence.text for sentence in tagged(subgroup_sentences.method_sentences(view))]
    over_time = (*periods_section.method_sentences(view), *restricted_means_section.method_sentences(view))
    checks += [sentence.text for sentence in tagged(over_time)]
    if told := joined([*methods, *checks]):
        yield Paragraph(told)
    yield from survival_section.of_further_outcome(view, earlier)
    if view.predictors:
        yield main_table.table(view)
    if mediation := mediation_in(view):
        yield from mediation_section.of_model(mediation)
    yield from periods_section.blocks(view)
    yield from restricted_means_section.blocks(view)
    yield from subgroups_section.blocks(view)
    if view.model.crosscheck.status == "differs":
        yield from cross_check_section.blocks(view)


def _keyed(blocks: Iterable[Block], prefix: str) -> Iterator[Block]:
    """With keys of their own, so that no pointer leads to an exhibit of the main outcome."""
    for block in blocks:
        if isinstance(block, Table | Figure):
            yield replace(block, key=prefix + block.key)
        elif isinstance(block, Paragraph):
            parts = (replace(x, key=prefix + x.key) if isinstance(x, Pointer) else x for x in parts_of(block.text))
            yield replace(block, text=tuple(parts))
        else:
            yield block
