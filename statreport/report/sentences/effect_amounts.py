"""An estimate's size, side and unit, as a sentence quotes them."""

import math
import re

from statreport.report.model_view import ModelView
from statreport.report.number_format import sided
from statreport.report.stored_values import known
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect, Estimate
from statreport.text import english, quantity_labels

TENTH_MORE = 1.1
DURATION = re.compile(r"^(the )?(time (to|until|in|on)|duration|length of)\b|\b(time|duration|lifespan|stay|latency)$")


def direction_of(view: ModelView, estimate: Estimate | None) -> int:
    """1 or −1 if the interval lies above or below the null; otherwise 0."""
    limits = view.quoting.interval(estimate) if estimate and estimate.estimate is not None else []
    if not limits or view.quoting.too_extreme(*limits):
        return 0
    return (limits[0] > 0) - (limits[1] < 0)


def is_elastic(view: ModelView, effect: Effect) -> bool:
    """Whether both are logged, so that the effect is told for a predictor that is 10% higher."""
    return bool(view.logarithm and effect.kind == "step" and view.names.logarithm(effect.term))


def amount_texts(view: ModelView, effect: Effect, estimate: Estimate) -> list[str]:
    values = [known(estimate.estimate), *view.quoting.interval(estimate)]
    if not view.logarithm:
        return view.quoting.texts(*values)
    if is_elastic(view, effect) and (logged := view.names.logarithm(effect.term)):
        values = [value * math.log(TENTH_MORE, logged[1]) / known(effect.value) for value in values]
    amount, *limits = view.quoting.percent_texts(*values)
    return [amount, *(f"{limit}%" for limit in limits)]


def amount_unit(view: ModelView, effect: Effect) -> str:
    if view.logarithm:
        return "%"
    return view.names.difference_unit(effect.outcome) if view.of_means else ""


def than_words(view: ModelView, effect: Effect) -> str:
    if is_elastic(view, effect) and (logged := view.names.logarithm(effect.term)):
        return f"for each 10% increase in {view.names.words(logged[0])}"
    return comparison_words.than(view.names, effect)


def has_sides(view: ModelView, effect: Effect, estimate: Estimate) -> bool:
    """Whether it is a difference whose estimate and limits can each be called higher or lower."""
    limits = view.quoting.interval(estimate) if estimate.estimate is not None else []
    if not view.of_means or not limits or view.quoting.too_extreme(*limits) or not all(map(math.isfinite, limits)):
        return False
    return all(text.strip("−0.%") for text in amount_texts(view, effect, estimate))


def sided_amount(view: ModelView, effect: Effect, estimate: Estimate) -> tuple[str, list[str]]:
    """As in "2 kg lower" with the limits 1 and 3, or across zero, "5 lower" and "1 higher"."""
    texts, unit = amount_texts(view, effect, estimate), amount_unit(view, effect)
    size, limits = sided(texts, unit, known(estimate.estimate), direction_of(view, estimate))
    name = view.logarithm.of if view.logarithm else effect.outcome
    if view.names.is_named(name) and DURATION.search(view.names.words(name)):
        size, *limits = (text.replace(" higher", " longer").replace(" lower", " shorter") for text in (size, *limits))
    return size, limits


def mean_was(view: ModelView, effect: Effect, aside: str = "") -> str:
    """The subject and verb before a difference that is called higher or lower."""
    modelled = view.wording.modelled(effect.outcome)
    words = view.wording.averaged(effect.outcome)
    if effect.kind == "step" and modelled == f"mean {view.wording.words(effect.outcome)}":
        words = view.wording.words(effect.outcome)
    if not words and not view.logarithm:
        return f"the {modelled}{aside} was "
    subject = quantity_labels.as_subject(words or view.wording.modelled(effect.outcome, "the "))
    return f"{subject}{aside} {'were' if english.is_plural(subject) else 'was'} {'on average ' * bool(words)}"


def is_quotable(view: ModelView, effect: Effect) -> bool:
    """Whether it has a finite interval, and a size that can be called higher or lower."""
    limits = view.quoting.interval(effect) if effect.estimate is not None else []
    if not limits or view.quoting.too_extreme(*limits) or not all(map(math.isfinite, limits)):
        return False
    return not view.of_means or not direction_of(view, effect) or has_sides(view, effect, effect)
