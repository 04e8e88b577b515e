"""What an interval across the null is compatible with."""

import math

from statreport.report.model_view import ModelView
from statreport.report.sentences.effect_amounts import (
    amount_texts,
)
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Effect

SLIGHT, MUCH = 1.2, 2.0
"""A ratio, or its reciprocal, is slight below the first and large from the second."""


def either_way(view: ModelView, effect: Effect) -> str:
    """What an interval across the null allows, as in "a rate from 5% lower to 1% higher"."""
    vague = "a lower or a higher value" if view.logarithm else view.measure.either_way
    if view.offers(Capability.RISK_RATIOS):
        vague = f"a lower or a higher {view.wording.risk}"
    limits = view.quoting.interval(effect)
    if "higher " not in vague or view.quoting.too_extreme(*limits) or not all(map(math.isfinite, limits)):
        return vague
    noun = ("a " if vague.startswith("a ") else "") + vague.rpartition("higher ")[2]
    _, lower, upper = amount_texts(view, effect, effect)
    if view.logarithm:
        return f"{noun} from {lower.lstrip('−')} lower to {upper} higher"
    if not view.measure.ratio:
        return vague
    if max(map(abs, limits)) >= math.log(MUCH):  # percentages would make like ends look unlike
        return both_ways(vague, *limits)
    return f"{noun} {in_percent(*limits)}"


def in_percent(lower: float, upper: float) -> str:
    """From a ratio's logged limits."""
    fall, rise = (abs(round(100 * math.expm1(limit))) or "less than 1" for limit in (lower, upper))
    return f"from {fall}% lower to {rise}% higher"


def both_ways(vague: str, lower: float, upper: float) -> str:
    """Gives each end of "lower or higher" its size, from a ratio's logged limits: a half is as far as a double."""

    def size(limit: float) -> str:
        return "much" if abs(limit) >= math.log(MUCH) else "somewhat" if abs(limit) >= math.log(SLIGHT) else "slightly"

    sized = vague.replace("lower ", f"{size(lower)} lower ").replace("higher ", f"{size(upper)} higher ")
    return f"both {sized.replace(' or ', ' and ')}"
