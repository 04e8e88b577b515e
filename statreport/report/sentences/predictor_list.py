"""Predictors with one estimate each, told together: those that raise the outcome, that lower it, and the rest."""

import math
import re
from collections.abc import Iterator, Sequence

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.number_format import spoken
from statreport.report.prose import in_series, sentence
from statreport.report.sentences import risk_sentences
from statreport.report.sentences.effect_amounts import (
    amount_texts,
    direction_of,
    is_quotable,
    mean_was,
    sided_amount,
    than_words,
)
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect
from statreport.text import english
from statreport.text.document import Text

MOST_IN_A_SENTENCE = 3


def listable(view: ModelView, terms: Sequence[str]) -> list[Effect]:
    """Nothing unless there are several."""
    if len(view.equations) > 1 or view.shrunk or not (view.of_means or view.measure.ratio):
        return []
    effects = []
    for term in terms:
        rows, test = view.predictors.comparisons(term), view.predictors[term]
        if len(rows) != 1 or test.modifiers or test.relative_to or test.held or test.kind == "contrast":
            continue
        if not risk_sentences.leads(view, term) and is_quotable(view, rows[0]):
            effects.append(rows[0])
    return effects if len(effects) > 1 else []


def sentences(view: ModelView, effects: Sequence[Effect], lead_in: str) -> Iterator[Text]:
    first = True
    sides = {side: [row for row in effects if direction_of(view, row) == side] for side in (1, -1, 0)}
    for side in (1, -1):
        for place, rows in enumerate(_in_parallel(view, sides[side])):
            yield sentence(lead_in * first, _clause(view, rows, first=first, also=place > 0))
            first = False
    if sides[0]:
        names = listed((view.names.words(row.term) for row in sides[0]), len(effects), last="or")
        yield sentence(lead_in * first, f"there was no clear evidence of an association with {names}")


def _in_parallel(view: ModelView, effects: Sequence[Effect]) -> Iterator[list[Effect]]:
    """Lists of like length, whose items share a frame: "with a fracture" cannot follow "among men than among women"."""
    for has_cause in (True, False):
        alike = [row for row in effects if bool(view.of_means or _cause(view, row)) == has_cause]
        count = math.ceil(len(alike) / MOST_IN_A_SENTENCE)
        yield from (alike[place * len(alike) // count : (place + 1) * len(alike) // count] for place in range(count))


def _cause(view: ModelView, effect: Effect) -> str:
    """What an outcome can be higher "with"; nothing if the comparison has no such noun."""
    had = re.fullmatch(r"among [\w -]+? with (.+) than among those without", than_words(view, effect))
    return comparison_words.agent(view.names, effect) or (had[1] if had else "")


def reversals(view: ModelView, terms: Sequence[str]) -> Iterator[Text]:
    """A reader would take an adjusted direction for the observed one. A term's first reversal stands for any others."""
    if len(view.equations) > 1 or view.shrunk:
        return
    for term in terms:
        rows = view.predictors.comparisons(term)
        told = (_reversed(view, row, alone=len(rows) == 1) for row in rows)
        if first := next(filter(None, told), None):
            yield first


def _reversed(view: ModelView, effect: Effect, *, alone: bool) -> Text:
    """Nothing, unless the crude and adjusted intervals lie on opposite sides of the null.

    A comparison that is `alone` is named by its predictor.
    """
    if not effect.crude or effect.stratum:
        return ""
    crude = effect.model_copy(update=dict(effect.crude))
    if direction_of(view, effect) * direction_of(view, crude) >= 0:
        return ""
    which = f"with {view.names.words(effect.term)}" if alone else comparison_words.versus(view.names, effect)
    told = f"Before {view.style.words.adjustment}, the association {which} was in the opposite direction"
    if view.logarithm:
        return f"{told}."
    return (f"{told}; the {view.quoting.name} was ", view.quoting.in_sentence(crude, labelled=True), ".")


def _clause(view: ModelView, rows: Sequence[Effect], *, first: bool, also: bool) -> Text:
    told = [_as_listed(view, row, first=first and row is rows[0]) for row in rows]
    subject = told[0][0]
    if not first:
        subject = ("they were " if " were " in subject else "it was ") + "also " * also
    if not view.of_means:
        subject += "higher " if direction_of(view, rows[0]) > 0 else "lower "
    return (subject, in_series(item for _, item in told))


def _as_listed(view: ModelView, effect: Effect, *, first: bool) -> tuple[str, Text]:
    """A subject with its verb, and the estimate as an item of a list. The `first` names its measure and interval."""
    label = f"{view.quoting.ci} " * first
    if view.of_means:
        size, limits = sided_amount(view, effect, effect)
        return mean_was(view, effect), (
            f"{size} ({label}",
            view.numbers.between(limits),
            f") {than_words(view, effect)}",
        )
    amount, *limits = amount_texts(view, effect, effect)
    measure = f"{view.wording.after_modelled(view.measure.name)} " * first
    modelled = view.wording.modelled(effect.outcome, named=True)
    subject = f"the {modelled} {'were' if english.is_plural(modelled) else 'was'} "
    cause = _cause(view, effect)
    compared = f"with {cause}" if cause else than_words(view, effect)
    return subject, (f"{compared} ({measure}{amount}, {label}", view.numbers.between(spoken(limits)), ")")
