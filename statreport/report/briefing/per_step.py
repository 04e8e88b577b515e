"""A number whose link with the outcome is a straight line, told for each step."""

import re
from dataclasses import replace

from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.briefing.gap_phrases import how_sure
from statreport.report.stored_values import known
from statreport.results.briefing_records import Gap
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Effect
from statreport.text.quantity_labels import as_subject

MOST_STEPS = 100
"""Between the quoted values. A smaller step says nothing to a reader, unless the author chose it."""
A_DATE = re.compile(r"(calendar |model |birth )?year( of \w+| \w+(ed|t|d))?", re.IGNORECASE)
"""A label whose further years are later, and not longer."""


def per_step(words: EverydayWords, term: str, gap: Gap) -> str:
    """A sentence without its capital. Nothing, where one figure would not hold for every step."""
    view = words.view
    if not (effect := _steady_effect(words, term, gap)) or not (step := _step(words, term, gap, effect)):
        return ""
    words, estimate = replace(words, in_percent=view.measure.ratio), known(effect.estimate)
    said = f"{words.figure_was} about {words.difference(estimate)} {'higher' if estimate > 0 else 'lower'} {step}"
    lower, upper = view.quoting.interval(effect) or (None, None)
    ranged = gap.model_copy(update={"lower": lower, "upper": upper})
    said += how_sure(words, ranged) if term == view.model.exposure else "."
    limited = ["is an average over an uneven trend"] * _is_uneven(words, term, gap)
    if gap.reach == "direction":
        ends = sorted([known(gap.value), known(gap.against)])
        low, high = (words.amount(view.names.level(term, end), term) for end in ends)
        limited.append(f"may not hold all the way from {low} to {high}")
    return f"{said} That figure {', and '.join(limited)}." if limited else said


def _step(words: EverydayWords, term: str, gap: Gap, effect: Effect) -> str:
    names = words.view.names
    step = names.increment_of_row(term, effect.value).removeprefix("per ")
    is_bare = step.split(" ")[-1] in ("unit", "units") or step.startswith("increase ")
    is_telling = 1 <= abs(known(gap.value) - known(gap.against)) / known(effect.value) <= MOST_STEPS and not is_bare
    if not (is_telling or term in words.view.study.per or gap.reach != "levels") or term in names.logged:
        return ""
    noun = words.noun(term)
    if noun in ("year", "calendar year") and effect.value == 1:
        return "each year than the year before"
    if noun and A_DATE.fullmatch(noun):
        return f"when the {noun} was {names.step(term, effect.value)} later"
    if is_bare:
        return f"for each rise of {known(effect.value):,g}" + (f" in {as_subject(noun)}" if noun else "")
    if words.is_money(term) and " " not in step:
        return f"for each {step} increase"
    return f"for each extra {step}"


def _is_uneven(words: EverydayWords, term: str, gap: Gap) -> bool:
    return bool(gap.misfit) or term in (*words.bent, *words.briefing.curved)


def _steady_effect(words: EverydayWords, term: str, gap: Gap) -> Effect | None:
    """A line that fits poorly stands as an average only if the curve's figures cannot be told, and it does not turn."""
    view = words.view
    if words.is_share or view.shrunk or term not in view.predictors or words.is_clock(term):
        return None
    effects = view.predictors.comparisons(term)
    if len(effects) != 1 or effects[0].kind != "step" or view.predictors[term].modifiers or not effects[0].estimate:
        return None
    if isinstance(gap.value, str) or words.is_yes_or_no(term) or view.quoting.too_extreme(effects[0].estimate):
        return None
    effect, seen = effects[0], gap.misfit
    if term != view.model.exposure and (effect.p_value or 0) >= view.significance:
        return None  # a driver's step has no range beside it, and only the curve showed its link
    along = known(effect.estimate) * (known(gap.value) - known(gap.against))
    turns = any(row.far_end or row.unsure_end or row.uncertain for row in words.briefing.drivers if row.term == term)
    if turns or along * (gap.at_value - gap.at_against) <= 0:
        return None
    if seen and (seen.is_step or (seen.at_high - seen.at_low) * known(effect.estimate) <= 0):
        return None
    if gap.reach == "levels" and (term not in view.study.per if seen else term in words.briefing.curved):
        return None
    # With a zero part, the coefficient's ratio is not that of the averages.
    is_of_averages = not view.offers(Capability.ZERO_PART) if view.measure.ratio else view.of_means
    return effect if is_of_averages else None
