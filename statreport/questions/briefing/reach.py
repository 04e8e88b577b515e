"""Whether any real cases are like those that a gap's two average predictions describe."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.values import kind_of
from statreport.estimates import comparisons
from statreport.questions.briefing.against_data import MATERIAL, MOSTLY_BEYOND, PLAIN_ERRORS
from statreport.questions.briefing.drivers import Averages
from statreport.results.briefing_records import COMMON_LEVEL, Gap, Reach
from statreport.results.capabilities import Capability

USUAL = (0.05, 0.95)
"""The centiles of outcomes between which an average for their cases is believable."""
FEWEST_NEAR = 10
SLACK = 0.5
"""In residual standard deviations. Without it, half the cases miss the end of a short scale by a hair."""


def with_reach(averages: Averages, name: str, gap: Gap, influential: Sequence[str]) -> Gap:
    """`influential` are the predictors whose values move the predictions."""
    return gap.model_copy(update={"reach": _reach(averages, name, gap, influential)})


def _reach(averages: Averages, name: str, gap: Gap, influential: Sequence[str]) -> Reach:
    design, figure = averages.estimates.design, averages.figure
    is_number = _is_number(design, name)
    others = [other for other in influential if other != name]
    if is_number and others and _out_of_reach(design, name, [gap.value, gap.against], others) > MOSTLY_BEYOND:
        return "direction"
    is_share = {Capability.RISKS, Capability.CLASS_PROBABILITIES} & set(figure.model.family.measure.offers)
    if is_share or figure.time is not None or not (observed := figure.observed(design)):
        return "levels"
    outcomes, means = observed
    size, counted = abs(gap.at_value - gap.at_against), means.weights > 0
    if size > 2 * np.ptp(outcomes[counted]):  # twice, since a mean's gap may rightly span two tight groups
        return "direction"
    if not figure.is_mean and max(gap.at_value, gap.at_against) > outcomes[counted].max():
        return "direction"  # of a count, whose gap grows with its levels
    for end, level in ((gap.value, gap.at_value), (gap.against, gap.at_against)):
        rows = counted & (_nearest(design, name, end) if is_number else np.asarray(design.values(name) == end))
        if not rows.any():
            continue
        (low, high), seen = np.quantile(outcomes[rows], USUAL), means.mean(outcomes, rows)
        least = max(MATERIAL * size, PLAIN_ERRORS * means.error(seen.influence))
        if not low <= level <= high and abs(level - seen.value) > least:
            return "size"
    return "levels"


def _is_number(design: Design, name: str) -> bool:
    return not comparisons.groups_of(design, name) and kind_of(design.values(name)) == "number"


def _nearest(design: Design, name: str, value: Any) -> Array:
    distances = np.abs(design.values(name).astype(float) - value)
    share = min(max(COMMON_LEVEL, FEWEST_NEAR / len(distances)), 1)
    return np.asarray(distances <= np.quantile(distances, share, method="lower"))


def _out_of_reach(design: Design, name: str, ends: Sequence[Any], others: Sequence[str]) -> float:
    """The larger share of cases for which an end is further from what their other values suggest than any case is."""
    values = design.values(name).astype(float)
    columns = [np.ones(len(values))]
    for other in others:
        if _is_number(design, other):
            columns.append(design.values(other).astype(float))
        columns += [np.asarray(design.values(other) == group) for group in comparisons.groups_of(design, other)[1:]]
    matrix = np.column_stack(columns)
    suggested = matrix @ np.linalg.lstsq(matrix, values, rcond=None)[0]
    residuals = values - suggested
    slack = SLACK * residuals.std()
    low, high = suggested + residuals.min() - slack, suggested + residuals.max() + slack
    return max(float(np.average((end < low) | (end > high), weights=design.sample.weights)) for end in ends)
