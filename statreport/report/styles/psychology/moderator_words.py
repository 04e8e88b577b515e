"""An interaction's name, and the places at which it is probed."""

import re
from collections.abc import Sequence

from statreport.errors import listed
from statreport.report.method_sentences import Methods, explaining
from statreport.report.model_view import ModelView
from statreport.report.words import comparison_words
from statreport.results.record import Settings
from statreport.text.english import in_words

PLACES = {
    "one sd": ("1 SD below the mean", "the mean", "1 SD above the mean"),
    "quartiles": ("the lower quartile", "the median", "the upper quartile"),
}


def nesting(view: ModelView, predictors: Sequence[str]) -> tuple[str, str] | None:
    """x and b in y ~ b + b:x, whose last term tests x's effects at each level of b, and not whether they differ."""
    terms = [set(term["factors"]) for term in view.model.stored.encoding["terms"]]
    outer = [name for name in predictors if {name} in terms]
    if len(predictors) != 2 or len(outer) != 1 or set(predictors) not in terms or view.model.absorbed:
        return None
    if not any(set(test.predictors) == set(predictors) and test.df > 1 for test in view.model.terms):
        return None
    is_category = any(row.term == outer[0] and row.kind == "level" for row in view.model.effects)
    return (next(name for name in predictors if name not in outer), outer[0]) if is_category else None


def any_nested(view: ModelView) -> bool:
    return any(nesting(view, test.predictors) for test in view.model.terms)


def interaction(view: ModelView, predictors: Sequence[str]) -> str:
    if nested := nesting(view, predictors):
        return "the effect of {} within levels of {}".format(*map(view.names.words, nested))
    ways = f"{in_words(len(predictors))}-way " * (len(predictors) > 2)
    return f"the {ways}interaction between {listed(map(view.names.words, predictors))}"


def place(view: ModelView, settings: Settings, *, again: bool = False, valued: bool = True) -> str:
    """Where a simple effect holds. `again` is for when the last sentence named the moderator."""
    names = view.names
    for probe in view.model.probes:
        if list(settings) == [probe.term] and (value := settings[probe.term]) in probe.values:
            index = probe.values.index(float(value or 0))
            amount = names.value_words(probe.term, value)
            if probe.at == "one sd":  # with the decimals of the table of means
                values = [names.uncentred(probe.term, one) for one in probe.values]
                text = view.numbers.alike(values, values[1] - values[0])[index]
                amount = names.with_unit(names.written(probe.term, values[index], text), probe.term)
            of = f" of {names.words(probe.term)}" * (not again)
            return f"at {PLACES[probe.at][index]}{of}" + f" ({amount})" * valued
    if len(settings) == 1:
        [(term, value)] = settings.items()
        if comparison_words.amount_of(names, term, value):
            return comparison_words.at_values(names, term, [value, value])[again and bool(names.unit(term))]
    return comparison_words.stratum(names, settings) if settings else ""


def methods(view: ModelView) -> Methods:
    for probe in view.model.probes:
        words = view.names.words(probe.term)
        at = (
            f"the mean of {words} and at 1 SD above and below it"
            if probe.at == "one sd"
            else f"the quartiles of {words}"
        )
        yield explaining(re.escape(f"{PLACES[probe.at][0]} of {words}".lower()), f"We probed the interaction at {at}.")
