"""The exposure alone, with a row for each model."""

from collections.abc import Iterator, Sequence

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.notes import (
    adoption_notes,
    column_notes,
    imputation_notes,
    instrument_notes,
    method_notes,
    random_notes,
    table_notes,
)
from statreport.report.prose import capital
from statreport.report.sentences import mediation_sentences
from statreport.report.tables import fact_lines, instrument_lines, side_by_side
from statreport.report.tables.composed import AnalysisColumn, Line, rows_from, transposed
from statreport.report.tables.effect_lines import effect_lines
from statreport.report.tables.table_parts import stub
from statreport.report.tables.table_rows import rows_of
from statreport.results.estimate_records import Effect
from statreport.text.document import Table, Text

KEY = "adjustment"
MOST_COLUMNS = 5


def applies(view: ModelView) -> bool:
    """Whether several models make the same few comparisons of the exposure, and no interaction divides them."""
    if not view.model.exposure or len(view.equations) > 1 or len(view.results.models) == 1:
        return False
    views = models(view)
    if len(views) < 2 or not all(other.model.exposure for other in view.comparable_models()):
        return False
    if any(other.predictors[view.model.exposure].modifiers for other in views):
        return False
    compared = {tuple((effect.kind, effect.value, effect.against) for effect in effects_of(other)) for other in views}
    return len(compared) == 1 and len(compared.pop()) <= MOST_COLUMNS


def models(view: ModelView) -> list[ModelView]:
    return [other for other in view.comparable_models() if other.model.exposure == view.model.exposure]


def effects_of(view: ModelView) -> list[Effect]:
    return [row.effect for row in rows_of(view, view.equations[0]) if row.term == view.model.exposure and row.effect]


def table(view: ModelView) -> Table:
    """What was observed, and the crude estimate, are the main model's: they stand only above models of its rows."""
    exposure = view.model.exposure or ""
    views = models(view)
    names = [other.model.name for other in views]
    columns = [AnalysisColumn(other, other.equations[0], other.model.name) for other in views]
    shared = column_notes.share_rows(views)
    effects = effects_of(view)
    lines = list(effect_lines(columns, lambda column, term: term == exposure, percent=True, tests=False))
    if not shared:
        lines.insert(0, fact_lines.size_line(columns, "N"))
    if not all(other.shrunk for other in views):
        tests = [column.view.predictors.test(column.equation, exposure) for column in columns]
        lines.append(Line.of_texts("p", [view.numbers.p_value(test.p_value) for test in tests]))
    lines += filter(lambda line: line.filled, [instrument_lines.line(columns, "first_stage")])
    heads, by_model = transposed(lines, names)
    counted = shared and all(effect.n is not None for effect in effects)
    above: list[tuple[str, list[Text]]] = []
    if counted:
        above.append((view.observed.title + ", matched" * view.score.matched, list(map(view.observed.cell, effects))))
    if _needs_crude(view, views):
        crude = [effect if effect.status == "reference" else effect.crude for effect in effects]
        label = "Crude" + ", before matching" * view.score.matched
        above.append((label, [view.quoting.cell(estimate, percent=True) for estimate in crude]))
    by_model[:0] = [Line.of_texts(label, [*texts, "", ""][: len(heads)]) for label, texts in above]
    sample, *of_rows = column_notes.samples(view, views, names)
    notes = [sample, view.observed.note if counted or view.traits.conditioning else "", *of_rows]
    notes += _notes(view, views, counted)
    return Table(KEY, _caption(view, views), [stub("Model"), *heads], rows_from(by_model), notes)


def _needs_crude(view: ModelView, views: Sequence[ModelView]) -> bool:
    """No crude row is needed if one of the models is crude itself, or absorbed effects stand in it too."""
    exposure = view.model.exposure or ""
    adjusted = all(other.predictors.is_adjusted(exposure) for other in views)
    adjusted = adjusted and column_notes.share_rows(views)
    return adjusted and not view.model.absorbed and any(effect.crude for effect in effects_of(view))


def _caption(view: ModelView, views: Sequence[ModelView]) -> str:
    measure = view.wording.joined_to(view.measure.plural, table_notes.outcome_words(view))
    if view.logarithm:
        measure = f"percentage differences in {view.names.words(view.logarithm.of)}"
    intervals = f", with {view.ci}s" if side_by_side.has_intervals(views) else ""
    return capital(f"{measure} by {view.names.words(view.model.exposure or '')}{intervals}")


def _adjusted_for(view: ModelView) -> str:
    others = listed(view.predictors.others(view.model.exposure or ""), 20)
    effects = view.names.absorbed(view.model.absorbed)
    if effects:
        others = f"{others}, and for fixed effects of {effects}" if others else f"fixed effects of {effects}"
    return f"Adjusted for {others}." if others else "" if view.score or view.model.mediation else "Not adjusted."


def _adjustment_note(view: ModelView) -> str:
    """Nothing for a model that is named for its adjustment, or for having none."""
    told = _adjusted_for(view)
    if told.lower() in (f"{lead}{view.model.name.lower()}." for lead in ("", "adjusted for ")):
        return ""
    return "" if told == "Not adjusted." and view.model.name.lower() in ("unadjusted", "crude") else told


def _notes(view: ModelView, views: Sequence[ModelView], counted: bool) -> Iterator[str]:
    names = [other.model.name for other in views]
    yield from table_notes.of_each(views, names, _adjustment_note)
    yield from table_notes.of_each(views, names, instrument_notes.footnote)
    yield from table_notes.of_each(views, names, adoption_notes.caution)
    yield from table_notes.of_each(views, names, mediation_sentences.caution)
    yield from table_notes.of_each(views, names, random_notes.footnote)
    yield imputation_notes.uncounted(view, view.model.exposure) if counted else ""
    if view.logarithm:
        yield "A percentage difference is in the geometric mean."
    yield from table_notes.of_each(views, names, method_notes.weighting)
    yield view.score.crude_note if _needs_crude(view, views) else ""
    yield from side_by_side.methods(views)
    if view.quoting.bootstrap and _needs_crude(view, views):
        yield "Crude estimates were not resampled, and so have no interval."
    if len(effects_of(view)) > 2 and not all(other.shrunk for other in views):
        yield f"Each p tests {view.names.words(view.model.exposure or '')} as a whole."
    yield table_notes.abbreviations(view, intervals=side_by_side.has_intervals(views), measure=False)
