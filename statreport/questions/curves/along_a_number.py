"""Effects along a number: the linear predictor's shape, and the average prediction."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.estimates import comparisons
from statreport.estimates.averaging.engine import average, rows_of
from statreport.estimates.averaging.scenarios import Scenario, whole_average
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.estimates import Estimates
from statreport.estimates.propagation import propagate_over
from statreport.estimates.surface import Surface
from statreport.results.estimate_records import RiskCurve, Shape

MOST_LINES = 8
MOST_CHOSEN_LINES = 12
CURVE_POINTS = 31
CURVE_ROWS = 20_000
SLIGHTEST_TURN = 0.02
"""As a share of the line's range. Less than this reads as levelling off."""


def drawn_strata(design: Design, predictor: Predictor) -> list[dict[str, Any]]:
    most = MOST_CHOSEN_LINES if comparisons.has_chosen_strata(design, predictor) else MOST_LINES
    return comparisons.strata_of(design, predictor)[0][:most]


def shapes(estimates: Estimates, predictor: Predictor) -> list[Shape]:
    """Against the predictor's reference value, with a pointwise Wald or t band."""
    design = estimates.design
    against = comparisons.curve_reference(design, predictor.name)
    grid = np.unique(np.append(comparisons.evenly(design, predictor.name, 61), against))
    held = comparisons.strata_of(design, predictor)[1]
    records = []
    for stratum in drawn_strata(design, predictor):
        settings = held | stratum
        rows = comparisons.contrast_rows(design, predictor, grid, against, settings)
        band = estimates.contrasts(rows, profiled=False)
        for vector, outcome in enumerate(estimates.names):
            vertices = turns(grid, band.estimate[vector])
            clear = []
            if vertices:
                ends = comparisons.contrast_rows(design, predictor, [grid[0], *vertices, grid[-1]], against, settings)
                p_values = estimates.contrasts(np.diff(ends, axis=0), profiled=False).p_value[vector]
                clear = (p_values < 1 - estimates.study.confidence).tolist()
            records.append(
                Shape(
                    outcome=outcome,
                    term=predictor.name,
                    stratum=stratum,
                    against=against,
                    x=list(grid),
                    y=band.estimate[vector].tolist(),
                    lower=band.lower[vector].tolist(),
                    upper=band.upper[vector].tolist(),
                    turns=vertices,
                    clear_sides=clear,
                )
            )
    return records


def turns(grid: Array, heights: Array) -> list[float]:
    """Each is the vertex of the parabola through three points, which is exact for a quadratic."""
    if grid.dtype.kind != "f" or not np.isfinite(heights).all():
        return []
    vertices = []
    for place in _turning_places(heights, SLIGHTEST_TURN * np.ptp(heights)):
        x = grid[place - 1 : place + 2]
        slopes = np.diff(heights[place - 1 : place + 2]) / np.diff(x)
        middles = (x[:-1] + x[1:]) / 2
        vertices.append(float(middles[0] - slopes[0] * (middles[1] - middles[0]) / (slopes[1] - slopes[0])))
    return vertices


def _turning_places(heights: Array, least: float) -> list[int]:
    """Peaks and troughs by turns, between which the line moves by more than `least`."""
    places = []
    direction = 0
    furthest = 0
    for place, height in enumerate(heights):
        move = height - heights[furthest]
        if move * direction > 0:
            furthest = place
        elif abs(move) > least:
            if direction:
                places.append(furthest)
            direction = int(np.sign(move))
            furthest = place
    return places


def average_curves(
    estimates: Estimates, predictor: Predictor, grid: Sequence[Any], at: Mapping[str, Any], most: int | None
) -> Iterator[dict[str, Any]]:
    """For each predicted quantity, the fields of a curve: its standardised average, with a pointwise band."""

    def averages(surface: Surface) -> tuple[Array, Array]:
        [averaged] = average(surface, [Setting(predictor, "contrast", grid)], at=at, most=most)
        if not surface.link.curved:  # the engine leaves out what all the values share
            shared = whole_average(surface, Scenario(at))
            others = np.setdiff1d(np.arange(shared.columns.size), comparisons.columns_of(surface.design, predictor))
            averaged.values[:] += shared.values
            averaged.columns[:, others] = shared.columns[:, others]
        return averaged.with_gradients(surface, surface.per_exposure(rows_of(surface, most=most)))

    [surface] = estimates.surfaces
    most = most if surface.link.curved else None
    curve = propagate_over(estimates, 0, averages)
    margin = curve.margin * (np.nan if estimates.design.absorbed else 1)  # absorbed effects' errors are unknown
    with np.errstate(all="ignore"):
        heights = np.array([curve.value, *surface.link.limits(curve.value, margin)])
    rows = len(rows_of(surface, most=most))
    sampled = rows if 1 < rows < len(rows_of(surface)) else None
    for place, outcome in enumerate(surface.quantities):
        band = dict(zip(("y", "lower", "upper"), heights[..., place].tolist(), strict=True))
        yield {"outcome": outcome, "term": predictor.name, "x": grid, **band, "sampled": sampled}


def risk_curves(estimates: Estimates, predictor: Predictor) -> list[RiskCurve]:
    """If it is the only predictor, any one row stands for all."""
    alone = len(estimates.design.predictors) == 1
    grid = list(comparisons.evenly(estimates.design, predictor.name, CURVE_POINTS, 0.0 if alone else 0.01))
    return [RiskCurve(**curve) for curve in average_curves(estimates, predictor, grid, {}, 1 if alone else CURVE_ROWS)]
