"""The shape of a fitted curve, in words."""

import re
from itertools import pairwise

from statreport.report import digits
from statreport.report.model_view import ModelView
from statreport.report.stored_values import known
from statreport.results.estimate_records import Shape
from statreport.text import english

SLIGHTEST_REVERSAL = 0.02
"""As a share of the curve's range."""
MOST_LIMBS = 4
VERBS = {1: "rose", -1: "fell", 0: "showed no clear change"}


def shape(view: ModelView, term: str) -> str:
    """A clause; or nothing where the tests support no shape, or one clause cannot tell it."""
    shapes = [curve for curve in view.model.shapes if curve.term == term]
    if len(shapes) != 1 or len(view.equations) != 1 or view.shrunk or None in shapes[0].y:
        return ""
    test = view.predictors.test(view.equations[0], term)
    if test.modifiers or test.p_value is None or test.p_value >= view.significance:
        return ""
    curve = shapes[0]
    heights = list(map(known, curve.y))
    bent = test.nonlinear_p is not None and test.nonlinear_p < view.significance
    subject = f"the estimated {view.wording.modelled().replace('mean median ', 'median ')}"
    name = view.names.words(term)
    if curve.turns and bent and len(curve.clear_sides) > len(curve.turns) and any(curve.clear_sides):
        return f"{subject} {_limbs(view, curve, heights)}"
    steps = [after - before for before, after in pairwise(heights)]
    sign = 1 if heights[-1] > heights[0] else -1
    against = sum(abs(step) for step in steps if step * sign < 0)
    if against > SLIGHTEST_REVERSAL * (max(heights) - min(heights)):
        return ""
    return f"{subject} {VERBS[sign]} with {name}"


def _limbs(view: ModelView, curve: Shape, heights: list[float]) -> str:
    """Each stretch between the turns, in order. Neighbours without a clear change are told as one."""
    name = view.names.words(curve.term)
    grid = list(map(known, curve.x))
    nearest = min(range(len(grid)), key=lambda place: abs(grid[place] - curve.turns[0]))
    first = 1 if heights[nearest] > heights[0] else -1
    signs = [first * (-1) ** place * clear for place, clear in enumerate(curve.clear_sides)]
    modelled = view.wording.modelled()
    plural = english.is_plural(modelled.partition(" of ")[0])
    limbs = [signs[0]]
    ends = []
    for sign, turn in zip(signs[1:], curve.turns, strict=True):
        if sign or limbs[-1]:
            limbs.append(sign)
            # Coarsely, since a turn is never known closely.
            ends.append(f"about {view.names.with_unit(digits.roughly(turn, grid[-1] - grid[0]), curve.term)}")
    if len(limbs) > MOST_LIMBS and min(limbs.count(1), limbs.count(-1)) > 1:
        return f"rose and fell more than once with {name}"
    if limbs[0] == 0 and len(limbs) == 2:
        return f"{VERBS[limbs[1]]} with {name} beyond {ends[0]}, with no clear change below that"
    if limbs[-1] == 0 and len(limbs) == 2:
        return f"{VERBS[limbs[0]]} with {name} up to {ends[0]}, with no clear change beyond that"
    if limbs == [-1, 1]:
        lowest = f"{'were' if plural else 'was'} lowest where {name} {view.names.was(curve.term)} {ends[0]}"
        if name == "age":
            return f"{'were' if plural else 'was'} lowest at an age of {ends[0]}, and higher at younger and older ages"
        if re.match(r"age at |\w+al age$", name):
            return f"{lowest.replace(' where ', ' when ', 1)}, and higher at younger and older ages"
        return f"{lowest}, and rose on either side of that"
    told: list[str] = []
    for (sign, following), end in zip(pairwise(limbs), ends, strict=True):
        reach = ("and peaked at" if sign > 0 else "to a low at") if sign and following else "up to"
        told.append(f"{VERBS[sign]}{'' if told else f' with {name}'} {reach} {end}")
    return f"{', then '.join(told)}, then {VERBS[limbs[-1]]} beyond that"
