"""A number whose link with the outcome is a straight line, told for each step."""

import math
from dataclasses import replace

from statreport.report.briefing.everyday_words import EverydayWords
from statreport.report.stored_values import known
from statreport.results.briefing_records import Driver
from statreport.results.estimate_records import Effect

MOST_STEPS = 100
"""Between the quoted values. A smaller step says nothing to a reader, unless the author chose it."""


def per_step(words: EverydayWords, driver: Driver) -> str:
    """Nothing, where one figure would not hold for every step."""
    view, gap, term = words.view, driver.gap, driver.term
    if not (effect := _steady_effect(words, driver)):
        return ""
    step = view.names.increment_of_row(term, effect.value).removeprefix("per ")
    steps = abs(known(gap.value) - known(gap.against)) / known(effect.value)
    is_telling = 1 <= steps <= MOST_STEPS and step.split(" ")[-1] not in ("unit", "units")
    if step.startswith("increase ") or not (is_telling or term in view.study.per):
        return ""
    size = replace(words, in_percent=view.measure.ratio).difference(known(effect.estimate))
    change = f"adds about {size} to" if known(effect.estimate) > 0 else f"takes about {size} off"
    said = f"Each extra {step} {change} the {words.figure}"
    if gap.misfit:  # the line misses the data at one of the two values
        return f"{said}."
    (start, before), (end, after) = sorted([(gap.value, gap.at_value), (gap.against, gap.at_against)])
    first, second = words.values(before, after)
    here, there = words.places(term, [start, end], is_number=True, named=True)
    return f"{said}, which goes from {first}{words.per} {here} to {second} {there}."


def _steady_effect(words: EverydayWords, driver: Driver) -> Effect | None:
    """A line that fits poorly stands as an average only if the author gave its step, and the data do not turn."""
    view, gap, term = words.view, driver.gap, driver.term
    if words.is_share or view.shrunk or not driver.is_number or term not in view.predictors or words.is_clock(term):
        return None
    effects = view.predictors.comparisons(term)
    if len(effects) != 1 or effects[0].kind != "step" or view.predictors[term].modifiers or not effects[0].estimate:
        return None
    effect, seen = effects[0], gap.misfit
    along = known(effect.estimate) * (known(gap.value) - known(gap.against)) / known(effect.value)
    turns = driver.far_end or driver.unsure_end or driver.uncertain or along * (gap.at_value - gap.at_against) <= 0
    if turns or seen and (seen.is_step or (seen.at_high - seen.at_low) * known(effect.estimate) <= 0):
        return None
    if (seen or term in words.briefing.curved) and term not in view.study.per:
        return None
    if not view.measure.ratio:
        return effect if view.of_means else None
    # With a zero part, the coefficient's ratio is not that of the averages.
    is_of_averages = gap.at_against > 0 and math.isclose(math.log(gap.at_value / gap.at_against), along, rel_tol=1e-3)
    return effect if is_of_averages else None
