"""Where a gap that the page quotes is at odds with the data, or reaches beyond them."""

from collections.abc import Sequence
from math import comb
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.data.design import Design
from statreport.data.values import kind_of
from statreport.estimates import comparisons
from statreport.questions.briefing.drivers import Averages, common_values, rows_at
from statreport.results.briefing_records import COMMON_LEVEL, FEW_CASES, Gap, Misfit, RawLeader

PLAIN_ERRORS = 3
"""The standard errors by which a mean residual plainly differs from zero."""
MATERIAL = 0.25
"""The share of the gap by which it must miss, too."""
FEW_VALUES = 20
UNEVEN = 0.5
"""The share of a gap by which it must differ between two strata, beyond what the model expects."""
UNEVEN_P = 0.001
MOSTLY_BEYOND = 1 / 3
"""The share of all cases that a level has no match for, above which its average is an extrapolation."""


def checked(averages: Averages, name: str, gap: Gap, influential: Sequence[str]) -> Gap:
    """`influential` are the predictors whose values clearly move the predictions."""
    design = averages.estimates.design
    if not comparisons.groups_of(design, name):
        is_number = kind_of(design.values(name)) == "number"
        return gap.model_copy(update={"misfit": _misfit(averages, name, gap)}) if is_number else gap
    for level in (gap.value, gap.against):
        beyond = {other: _unmatched(design, name, level, other) for other in influential if other != name}
        if beyond and beyond[worst := max(beyond, key=beyond.__getitem__)] > MOSTLY_BEYOND:
            return gap.model_copy(update={"confined_level": level, "confined_in": worst})
    return gap


def raw_leader(averages: Averages, name: str, gap: Gap) -> RawLeader | None:
    """The level that is highest as observed, where the gap starts from another; or else a rare one that is lowest."""
    design = averages.estimates.design
    levels, known = comparisons.groups_of(design, name), ~design.imputed([name])
    seen = {level: averages.figure.seen(design, comparisons.rows_in(design, {name: level}) & known) for level in levels}
    figures = {level: row.value for level, row in seen.items() if row.value is not None and row.n >= FEW_CASES}
    if gap.value not in figures or (top := max(figures, key=figures.__getitem__)) == gap.against:
        return None
    if figures[top] <= figures[gap.value]:
        bottom = min(figures, key=figures.__getitem__)
        is_rare = bottom not in common_values(design, name)
        return RawLeader(level=bottom, value=figures[bottom], is_rare=True, is_lowest=True) if is_rare else None
    return RawLeader(level=top, value=figures[top], is_rare=top not in common_values(design, name))


def raw_strata(averages: Averages, name: str, gap: Gap, modifier: str) -> list[Gap]:
    """The observed gap at two levels of a category, if the model plainly misses how it differs between them.

    In each level, d = the mean residual at one end less that at the other. The extreme two d are compared, by
    Bonferroni's rule for all pairs.
    """
    design, figure = averages.estimates.design, averages.figure
    observed = figure.observed(design) if figure.time is None else None
    if observed is None or not comparisons.groups_of(design, modifier):
        return []
    outcomes, means = observed
    residuals = outcomes - np.mean([figure.fitted(one) for one in averages.estimates.sets], axis=0)
    known = ~design.imputed_outcomes & (means.weights > 0)
    ends = [rows_at(design, name, end) & known for end in (gap.value, gap.against)]
    found = []
    for level in common_values(design, modifier) if np.isfinite(residuals).all() else ():
        cells = [rows & rows_at(design, modifier, level) for rows in ends]
        if all(design.sample.cases[rows].sum() >= FEW_CASES for rows in cells):
            high, low = (means.mean(residuals, rows) for rows in cells)
            first, second = (means.mean(outcomes, rows).value for rows in cells)
            seen = Gap(
                value=gap.value, against=gap.against, at_value=first, at_against=second, stratum={modifier: level}
            )
            found.append((high.value - low.value, high.influence - low.influence, seen))
    if len(found) < 2:
        return []
    narrow, *_, wide = sorted(found, key=lambda entry: entry[0])
    critical = critical_value(1 - UNEVEN_P / comb(len(found), 2), means.sampling.degrees(None))
    least = UNEVEN * abs(gap.at_value - gap.at_against)
    missed = wide[0] - narrow[0]
    shown = (wide[2].at_value - wide[2].at_against) - (narrow[2].at_value - narrow[2].at_against)
    is_plain = min(missed, shown) > least and missed > critical * means.error(wide[1] - narrow[1])
    return [wide[2], narrow[2]] if is_plain else []


def _unmatched(design: Design, name: str, level: Any, other: str) -> float:
    """The share of all cases whose value of `other` lies outside those found at this level."""
    rows, values = comparisons.rows_in(design, {name: level}), design.values(other)
    if groups := comparisons.groups_of(design, other):
        members = (np.asarray(values == group) for group in groups)
        return sum(float(np.average(one, weights=design.sample.weights)) for one in members if not one[rows].any())
    outside = (values < values[rows].min()) | (values > values[rows].max())
    return float(np.average(outside, weights=design.sample.weights))


def _misfit(averages: Averages, name: str, gap: Gap) -> Misfit | None:
    """Judged by the mean residual at each value, or of the nearest 5% of rows, which no predictor confounds."""
    design, figure = averages.estimates.design, averages.figure
    observed = figure.observed(design) if figure.time is None else None
    if observed is None:
        return None
    outcomes, means = observed
    fitted = np.mean([figure.fitted(one) for one in averages.estimates.sets], axis=0)
    known = ~design.imputed([name]) & ~design.imputed_outcomes & (means.weights > 0)
    if not known.any() or not np.isfinite(fitted).all():
        return None
    residuals = outcomes - fitted - means.mean(outcomes - fitted, known).value
    values, ends = design.values(name).astype(float), sorted(float(end or 0) for end in (gap.value, gap.against))
    distances = [np.abs(values - end) for end in ends]
    share = 0 if len(np.unique(values[known])) <= FEW_VALUES else COMMON_LEVEL  # neighbours would hide a step
    near = [known & (far <= np.quantile(far[known], share, method="lower")) for far in distances]
    missed = [means.mean(residuals, rows) for rows in near if design.sample.cases[rows].sum() >= FEW_CASES]
    least = MATERIAL * abs(gap.at_value - gap.at_against)
    if not any(abs(one.value) > least and abs(one.value) > PLAIN_ERRORS * means.error(one.influence) for one in missed):
        return None
    step = _step(averages, values, known, ends)
    if step:
        ends, near = step, [known & (values <= step[0]), known & (values >= step[1])]
    at_low, at_high = (means.mean(outcomes, rows).value for rows in near)
    bands = [] if step else [[float(values[rows].min()), float(values[rows].max())] for rows in near]
    return Misfit(low=ends[0], high=ends[1], at_low=at_low, at_high=at_high, is_step=bool(step), bands=bands)


def _step(averages: Averages, values: Array, known: Array, ends: Sequence[Any]) -> list[Any]:
    """Of few values, the neighbours between which the figure jumps, if one side lies wholly above the other."""
    distinct = np.unique(values[known]).tolist()
    if len(distinct) > FEW_VALUES:
        return []
    seen = {value: averages.figure.seen(averages.estimates.design, known & (values == value)) for value in distinct}
    solid = {value: row.value for value, row in seen.items() if row.value is not None and row.n >= FEW_CASES}
    points, figures = list(solid), np.array(list(solid.values()))
    if len(points) < 3:
        return []
    cut = int(np.abs(np.diff(figures)).argmax()) + 1
    lower, higher = sorted((figures[:cut], figures[cut:]), key=lambda side: float(side.mean()))
    is_step = higher.min() - lower.max() > max(np.ptp(lower), np.ptp(higher))
    before, after = distinct[distinct.index(points[cut]) - 1], points[cut]
    return [before, after] if is_step and ends[0] < after <= ends[1] else []
