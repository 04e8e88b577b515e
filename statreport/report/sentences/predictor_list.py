"""Predictors with one estimate each, told together: those that raise the outcome, that lower it, and the rest."""

from collections.abc import Iterator, Sequence

from statreport.errors import listed
from statreport.report.model_view import ModelView
from statreport.report.prose import in_series, sentence
from statreport.report.sentences import effect_sentences, risk_sentences
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect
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
        if not risk_sentences.leads(view, term) and effect_sentences.is_quotable(view, rows[0]):
            effects.append(rows[0])
    return effects if len(effects) > 1 else []


def sentences(view: ModelView, effects: Sequence[Effect], lead_in: str) -> Iterator[Text]:
    first = True
    sides = {side: [row for row in effects if effect_sentences.direction_of(view, row) == side] for side in (1, -1, 0)}
    for side in (1, -1):
        for start in range(0, len(sides[side]), MOST_IN_A_SENTENCE):
            rows = sides[side][start : start + MOST_IN_A_SENTENCE]
            yield sentence(lead_in * first, _clause(view, rows, first=first, also=start > 0))
            first = False
    if sides[0]:
        names = listed((view.names.words(row.term) for row in sides[0]), len(effects), last="or")
        yield sentence(lead_in * first, f"there was no clear evidence of an association with {names}")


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
    if effect_sentences.direction_of(view, effect) * effect_sentences.direction_of(view, crude) >= 0:
        return ""
    which = f"with {view.names.words(effect.term)}" if alone else comparison_words.versus(view.names, effect)
    told = f"Before {view.style.words.adjustment}, the association {which} was in the opposite direction"
    if view.logarithm:
        return f"{told}."
    return (f"{told}; the {view.quoting.name} was ", view.quoting.in_sentence(crude, labelled=True), ".")


def _clause(view: ModelView, rows: Sequence[Effect], *, first: bool, also: bool) -> Text:
    told = [effect_sentences.as_listed(view, row, first=first and row is rows[0]) for row in rows]
    subject = told[0][0]
    if not first:
        subject = ("they were " if " were " in subject else "it was ") + "also " * also
    if not view.of_means:
        subject += "higher " if effect_sentences.direction_of(view, rows[0]) > 0 else "lower "
    return (subject, in_series(item for _, item in told))
