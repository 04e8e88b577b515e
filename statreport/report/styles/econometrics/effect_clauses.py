"""One regressor's estimate in an economist's words and units."""

import math
import re

from statreport.report.model_view import ModelView
from statreport.report.number_format import sided
from statreport.report.outcomes.linear_probability import probability_of
from statreport.report.stored_values import known
from statreport.report.styles.econometrics.labelled_scales import logged_in
from statreport.report.words import comparison_words
from statreport.results.estimate_records import Effect, Estimate
from statreport.text import english, quantity_labels
from statreport.text.document import Text
from statreport.text.label_units import measured

TENTH_MORE = 1.1
COUNTED_RATE = re.compile(
    r" (?!(?:dollars|euros|pounds|cents|\w*grams|\w*litres|tons|tonnes|hours|days|years) )[a-z]+s per [\d,]+.*"
)


def lone_effect(view: ModelView, term: str) -> Effect | None:
    effects, test = view.predictors.comparisons(term), view.predictors[term]
    if len(effects) != 1 or test.modifiers or test.kind == "contrast" or effects[0].estimate is None:
        return None
    return effects[0]


def side(limits: list[float]) -> int:
    return (limits[0] > 0) - (limits[1] < 0) if limits else 0


def _is_quotable(view: ModelView, effect: Effect) -> bool:
    limits = view.quoting.interval(effect)
    return bool(limits) and all(map(math.isfinite, limits)) and not view.quoting.too_extreme(*limits)


def is_per_tenth(view: ModelView, effect: Effect) -> bool:
    """Whether a logged regressor's slope is told for 10% more, whatever its stored step.

    With an outcome in levels, the step stays if the author chose it, or if other sections quote estimates for it.
    """
    logged = view.names.logarithm(effect.term)
    if effect.kind != "step" or not (logged or logged_in(view, effect.term)):
        return False
    if view.logarithm:
        return True
    is_chosen = {effect.term, logged[0] if logged else ""} & set(view.study.per)
    is_quoted = view.model.subgroups or view.results.sensitivity or view.results.outcome_models
    return not (is_chosen or is_quoted or view.shrunk) and _is_quotable(view, effect)


def signed(view: ModelView, effect: Effect, estimate: Estimate) -> tuple[list[str], str]:
    """A linear model's estimate and limits, and their unit."""
    values = [known(estimate.estimate), *view.quoting.interval(estimate)]
    if is_per_tenth(view, effect):
        logged = view.names.logarithm(effect.term)
        values = [
            value * math.log(TENTH_MORE, logged[1] if logged else math.e) / known(effect.value) for value in values
        ]
    if probability_of(view):
        return view.numbers.percentages(*values), " percentage points"
    if not view.logarithm:
        return view.quoting.texts(*values), view.names.difference_unit(effect.outcome)
    amount, *limits = view.quoting.percent_texts(*values)
    return [amount, *(f"{limit}%" for limit in limits)], "%"


def outcome_words(view: ModelView) -> str:
    """On its own scale, with any article."""
    if event := probability_of(view):
        return f"the probability of {event}"
    if view.of_means:
        return quantity_labels.as_subject(view.wording.unlogged if view.logarithm else view.wording.topic)
    return f"the probability of {view.wording.topic}" if view.absolute.is_probability else counted_outcome(view)


def counted_outcome(view: ModelView) -> str:
    return "the " + view.wording.modelled().removeprefix("mean ").removeprefix("of ").removeprefix("the ")


def _is_a_fraction(view: ModelView, term: str) -> bool:
    """A column that is labelled a proportion often holds percentages."""
    if not re.match("(the )?(proportion|fraction) ", view.names.words(term)) or view.names.unit(term):
        return False
    summaries = [value for row in view.results.table1.variables if row.name == term for value in row.cells[:1]]
    return any(all(isinstance(value, int | float) and value <= 1 for value in summary) for summary in summaries)


def _step(view: ModelView, effect: Effect, *, again: bool = False) -> str:
    """As in "an additional year of schooling". `again` follows the coefficient, which named the regressor."""
    names, term = view.names, effect.term
    if is_per_tenth(view, effect):
        logged = names.logarithm(term)
        return f"a 10% increase in {names.words(logged[0]) if logged else logged_in(view, term)}"
    words, size = names.words(term), names.step(term, effect.value)
    step = names.step_words(term, effect.value).removeprefix("each ")
    if step.startswith("additional dollar of "):
        return "a $1 increase" + f" in {words}" * (not again)
    if _is_a_fraction(view, term) and known(effect.value) < 1:
        size = f"{100 * known(effect.value):.6g} percentage points" if term not in names.logged else size
    if points := re.fullmatch(r"(\S+) percentage points?", size):
        kind = "point" if "percent" in words else "percentage-point"
        step = f"{'one' if points[1] == '1' else points[1]}-{kind} increase in {words}"
    elif step == f"additional {size} of {words}":
        step = f"increase of {size} in {words}"
    return f"a {step}" if step.startswith("one-") else english.with_article(step)


def _bracket(view: ModelView, effect: Effect, limits: list[str], *, brief: bool) -> Text:
    tested = effect.p_value is not None and not brief and not view.quoting.bootstrap
    test = ("; ", view.numbers.p_clause(known(effect.p_value))) if tested else ""
    return (f" ({view.quoting.ci} ", view.numbers.between(limits), test, ")")


def clause(view: ModelView, term: str, *, brief: bool, again: bool = False) -> Text:
    """Nothing where the usual words serve."""
    effect = lone_effect(view, term)
    if not effect or not view.of_means or view.shrunk or not _is_quotable(view, effect):
        return ""
    texts, unit = signed(view, effect, effect)
    direction = side(view.quoting.interval(effect))
    size, ends = sided(texts, unit, known(effect.estimate), direction)
    outcome, record = outcome_words(view), view.model.instrumentation
    is_instrumented = bool(record and term in record.predictors)
    if effect.kind != "step" or view.logarithm and not is_instrumented:
        if probability_of(view):
            compared = comparison_words.than(view.names, effect)
        elif level := logged_in(view, term) * (effect.kind == "step"):
            compared = f"for each 10% increase in {level}"
        elif effect.kind == "step" and "-point increase in " in (step := _step(view, effect)):
            compared = f"for {step}"
        else:
            return ""
        verb = "were" if view.logarithm and english.is_plural(outcome) else "was"
        return (f"{outcome} {verb} {size}", _bracket(view, effect, ends, brief=brief), f" {compared}")
    if COUNTED_RATE.fullmatch(unit) and not is_instrumented and all(text.strip("−0.") for text in texts):
        size, ends = sided(texts, "", known(effect.estimate), direction)
        size, *ends = (text.replace("lower", "fewer").replace("higher", "more") for text in (size, *ends))
        told = f"{_step(view, effect, again=again)} was associated with {size}{unit}"
        return (told, _bracket(view, effect, ends, brief=brief))
    if direction * known(effect.estimate) > 0:
        change = f"{'an increase' if direction > 0 else 'a decrease'} of {size.rpartition(' ')[0]} in {outcome}"
    else:  # beside limits on both sides of zero, the estimate keeps its sign too
        change = f"a change of {measured(texts[0], unit)} in {outcome}"
        ends = [measured(text, unit, bare=True) for text in texts[1:]]
    if is_instrumented:
        told = f"the two-stage estimate implies {change} for {_step(view, effect, again=again)}"
    else:
        told = f"{_step(view, effect, again=again)} was associated with {change}"
    return (told, _bracket(view, effect, ends, brief=brief))
