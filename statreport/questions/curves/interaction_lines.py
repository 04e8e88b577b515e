"""The lines of an interaction's plot: along one predictor, with one for each value of those that modify it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.estimates import comparisons
from statreport.estimates.averaging.engine import rows_of
from statreport.estimates.estimates import Estimates, Intervals
from statreport.questions.curves.along_a_number import CURVE_POINTS, CURVE_ROWS, average_curves, drawn_strata
from statreport.results.capabilities import Capability
from statreport.results.margin_records import InteractionLine

MOST_PROFILED = 12
"""Levels along a plot's axis."""


def groups_in(design: Design, stratum: Mapping[str, Any]) -> dict[str, Any]:
    """The part of a stratum that chooses rows, where the rest sets numbers."""
    return {name: value for name, value in stratum.items() if comparisons.groups_of(design, name)}


def crossed_number(design: Design) -> Predictor | None:
    """A number in an interaction: the exposure, or else one that modifies it, or else the first.

    A straight line that the study gives values has a line at each, and so comes last.
    """

    def order(number: Predictor) -> tuple[bool, bool]:
        return number.direct and number.name in design.shown_values, number.name != design.exposure

    numbers = [predictor for predictor in _crossed(design) if not comparisons.groups_of(design, predictor.name)]
    return min(numbers, key=order, default=None)


def _crossed_category(design: Design) -> Predictor | None:
    """That with the most levels, so that the lines are few. Of equals, the exposure has the lines."""
    sizes = {predictor.name: len(comparisons.groups_of(design, predictor.name)) for predictor in _crossed(design)}
    names = [name for name, size in sizes.items() if 1 < size <= MOST_PROFILED]
    return design.predictors[max(names, key=lambda name: (sizes[name], name != design.exposure))] if names else None


def _crossed(design: Design) -> list[Predictor]:
    return [
        predictor
        for predictor in design.predictors.values()
        if 0 < len(predictor.modifiers) <= comparisons.MOST_VARIED
        and design.exposure in (None, predictor.name, *predictor.modifiers)
    ]


def interaction_lines(estimates: Estimates, known: Intervals) -> Iterator[InteractionLine]:
    """Standardised predictions; or where a model has none, its ratios. Probabilities along a number are margins'."""
    design = estimates.design
    number = crossed_number(design)
    predictor = number or _crossed_category(design)
    predicts = {Capability.AVERAGES, Capability.PREDICTIONS} <= estimates.offers
    if predictor is None or (number and predicts and estimates.family.link.curved):
        return
    names = (predictor.name, *predictor.modifiers)
    if not all(name in design.predictors for name in names):
        return
    columns = [column for name in names for column in comparisons.columns_of(design, design.predictors[name])]
    if not np.isin(known.status[: len(estimates.names), columns], ("estimated", "shrunk")).all():
        return
    if not predicts and not all(_has_common_reference(design.predictors[name]) for name in names):
        return
    strata = comparisons.strata_of(design, predictor)[0]
    for stratum in filter(None, drawn_strata(design, predictor)):
        if predicts:
            members = rows_of(estimates.surfaces[0], groups_in(design, stratum))
        else:
            chosen = [np.asarray(design.values(name) == value) for name, value in groups_in(design, stratum).items()]
            members = np.flatnonzero(np.all([estimates.weights > 0, *chosen], axis=0))
        if not len(members):
            continue
        grid = comparisons.groups_of(design, predictor.name) or list(
            comparisons.evenly(design.on_rows(members), predictor.name, CURVE_POINTS)
        )
        if predicts:
            lines = average_curves(estimates, predictor, grid, stratum, CURVE_ROWS)
        else:
            lines = _ratios(estimates, predictor, grid, stratum)
        for line in lines:
            yield InteractionLine(stratum=stratum, strata=len(strata), of_levels=not number, **line)


def _has_common_reference(predictor: Predictor) -> bool:
    """Not if a third variable modifies it, nor without a term of its own, as when strata or matching take that."""
    alone = any(set(term.factors) <= set(predictor.factors) for term in predictor.terms)
    return alone and len(predictor.modifiers) == 1


def _ratios(
    estimates: Estimates, predictor: Predictor, grid: Sequence[Any], stratum: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    """η(x, m) - η(x₀, m₀) = [η(x, m) - η(x₀, m)] + [η(x₀, m) - η(x₀, m₀)], so that all lines share one reference."""
    design = estimates.design
    [(modifier, value)] = stratum.items()
    against = {
        name: (comparisons.reference_of if comparisons.groups_of(design, name) else comparisons.curve_reference)(
            design, name
        )
        for name in (predictor.name, modifier)
    }
    origin = {predictor.name: against[predictor.name]}
    rows = comparisons.contrast_rows(design, predictor, grid, against[predictor.name], stratum)
    rows += comparisons.contrast_rows(design, design.predictors[modifier], [value], against[modifier], origin)
    band = estimates.contrasts(rows, profiled=False)
    for vector, outcome in enumerate(estimates.names):
        heights = {"y": band.estimate[vector], "lower": band.lower[vector], "upper": band.upper[vector]}
        line = {name: values.tolist() for name, values in heights.items()}
        yield {"outcome": outcome, "term": predictor.name, "x": grid, "sampled": None, "against": against, **line}
