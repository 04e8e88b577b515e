"""The rows of the main table, which its forest plot shares."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from statreport.report.model_view import ModelView
from statreport.report.sentences.evidence import shown_trend
from statreport.report.words.regressor_names import interaction_label
from statreport.results.estimate_records import Effect


@dataclass(frozen=True)
class Tested:
    p_value: float | None
    p_holm: float | None = None


@dataclass(frozen=True)
class EffectRow:
    term: str
    label: str
    depth: int = 0
    effect: Effect | None = None
    test: Tested | None = None
    banner: bool = False
    within: str | None = None
    """With the term and label, what identifies the row across models."""


def rows_of(view: ModelView, equation: str) -> list[EffectRow]:
    rows = [row for term in view.predictors.with_rows for row in _predictor(view, equation, term)]
    if view.shrunk:
        return rows
    for test in view.model.terms:
        if test.predictors and test.status != "in an interaction" and test.outcome in (None, equation):
            label = interaction_label(view.names, view.model, test)
            rows.append(EffectRow(test.term, f"Interaction: {label}", test=Tested(test.p_value, test.p_holm)))
    return rows


def _predictor(view: ModelView, equation: str, term: str) -> Iterator[EffectRow]:
    names = view.names
    test = view.predictors.test(equation, term)
    tested = Tested(test.p_value, test.p_holm)
    effects = view.effects.of(equation, term)
    step = test.kind == "step"
    label = _step_label(view, term, effects[0]) if step else names.variable(term)
    if test.held:
        label += f", at {names.stratum(test.held)}"
    if step and not effects[0].stratum:
        yield EffectRow(term, label, effect=effects[0], test=tested)
        return
    if test.relative_to and test.kind == "level" and len({effect.value for effect in effects}) == 2:
        yield from _event_study(view, effects, tested)
        return
    if test.relative_to:
        label += f", relative to {names.stratum(test.relative_to)}"
    yield EffectRow(term, label, test=tested)
    for stratum, members in groupby(effects, lambda effect: effect.stratum):
        where = names.stratum_title(stratum) if stratum else None
        if where:
            yield EffectRow(term, where, depth=1, effect=next(members) if step else None)
        for effect in _reference_first(list(members)):
            yield EffectRow(term, names.level(term, effect.value), depth=2 if where else 1, effect=effect, within=where)
    if trend := shown_trend(view, equation, term):
        yield EffectRow(term, "Test for trend", depth=1, test=Tested(trend.trend_p))
    if test.nonlinear_p is not None:
        yield EffectRow(term, "Test of non-linearity", depth=1, test=Tested(test.nonlinear_p))


def _step_label(view: ModelView, term: str, effect: Effect) -> str:
    """A count's step does not repeat the label's other words: "Previous pregnancies, per pregnancy"."""
    increment = view.names.increment_of_row(term, effect.value)
    if increment != view.names.increment(term, effect.value):
        increment = f"per {increment.partition(' of ')[0].split()[-1]}"
    return f"{view.names.bare(term)}, {increment}"


def _event_study(view: ModelView, effects: list[Effect], tested: Tested) -> Iterator[EffectRow]:
    """One comparison has a row in each stratum, without the N of just one of its two levels."""
    compared = [effect for effect in effects if effect.value != effect.against]
    term = compared[0].term
    yield EffectRow(term, view.names.effect(compared[0], with_stratum=False), test=tested)
    for effect in compared:
        yield EffectRow(term, view.names.stratum_title(effect.stratum), 1, effect.model_copy(update={"n": None}))


def _reference_first(effects: list[Effect]) -> list[Effect]:
    """The reference moves to the top, unless the levels' order means something, as that of numbers does."""
    levels = [effect.level or "0" for effect in effects]
    if levels != sorted(levels, key=str.casefold) or any(character.isdigit() for character in "".join(levels)):
        return effects
    return sorted(effects, key=lambda effect: effect.status != "reference")


def stacked_rows(view: ModelView) -> list[EffectRow]:
    """Every equation's rows, one block below another. With one estimate each, an outcome is a single row."""
    blocks = {equation: rows_of(view, equation) for equation in view.equations}
    if len(blocks) == 1:
        return blocks[view.equations[0]]
    if view.several and single_effect(view):
        return [
            EffectRow(equation, view.wording.subject(equation), effect=_compared(rows)[0], test=rows[0].test)
            for equation, rows in blocks.items()
        ]
    return [
        row
        for name, rows in blocks.items()
        for row in (EffectRow(name, view.wording.subject(name), banner=True), *rows)
    ]


def _compared(rows: list[EffectRow]) -> list[Effect]:
    return [row.effect for row in rows if row.effect and row.effect.status != "reference"]


def single_effect(view: ModelView) -> Effect | None:
    """The first equation's only comparison, if it has no other."""
    effects = _compared(rows_of(view, view.equations[0]))
    return effects[0] if len(effects) == 1 else None
