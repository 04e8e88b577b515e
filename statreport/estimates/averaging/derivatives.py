"""The average derivative of the prediction by a number, through its curves and interactions.

In a row it is f'(η) β' ∂x/∂v, for the number v and the columns x. The parts ∂x/∂v and f'' are central differences.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.predictors import Predictor
from statreport.data.values import kind_of
from statreport.errors import StatReportError
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.tiles import Tile
from statreport.estimates.comparisons import columns_of
from statreport.estimates.surface import Surface

STEP = 1e-4
"""The step of a central difference, relative to the scale of what moves. It keeps about eight digits."""
JUMP = 1000
"""Where the slopes on the two sides of a value differ by this factor, the steeper is a jump."""
DAY = np.timedelta64(1, "D")


class Derivatives:
    """The slopes of several numbers at once, since those that enter as straight lines share all their work."""

    def __init__(self, surface: Surface, predictors: Sequence[Predictor]) -> None:
        design = surface.design
        self.predictors = predictors
        self.beta = surface.beta
        self.totals = Linearised.zeros(surface, len(predictors))
        self.columns = [columns_of(design, predictor) for predictor in predictors]
        self.straight = [predictor.direct and not predictor.modifiers for predictor in predictors]
        self.scales = {number.name: _scale(design.values(number.name)) for number in predictors if not number.direct}

    def add(self, tile: Tile) -> None:
        curved = tile.surface.link.curved
        ones = np.ones((1, len(tile.rows)))
        if curved and any(self.straight):
            mean_slopes = tile.slopes(tile.eta[None], tile.shares, ones)[0][0]
            unit_bend = _bend(tile, ones) if len(self.beta) == 1 else None
        for place, (predictor, columns) in enumerate(zip(self.predictors, self.columns, strict=True)):
            beta = self.beta[:, columns]
            straight = self.straight[place]
            moves = ones if straight else self._column_slopes(tile, predictor)
            self.totals.columns[place, columns] += moves @ tile.shares
            if not curved:
                continue
            slopes = mean_slopes if straight else tile.slopes(tile.eta[None], tile.shares, moves)[0][0]
            if straight and unit_bend:
                by_coefficients, by_further = (beta.item() * part for part in unit_bend)
            else:
                by_coefficients, by_further = _bend(tile, beta @ moves)
            by_coefficients[..., columns] += slopes
            self.totals.values[place] += (slopes * beta).sum(axis=(1, 2))
            self.totals.by_coefficients[place] += by_coefficients
            self.totals.by_further[place] += by_further

    def results(self) -> Iterator[Linearised]:
        return map(self.totals.at, range(len(self.predictors)))

    def _column_slopes(self, tile: Tile, predictor: Predictor) -> Array:
        """∂x/∂v of the predictor's columns, (columns, rows). A date's are per day."""
        name = predictor.name
        if predictor.direct:
            return tile.with_settings({name: np.ones(1)}).columns(predictor.terms)
        factors = [tile.design.encoding.factors[factor] for factor in predictor.factors]
        held = {factor.name: tile.factor(factor) for factor in factors if factor.levels}
        values = tile.values(name)
        step: Any
        unit: Any
        if kind_of(values) == "date":
            step = np.timedelta64(1, "m")
            unit = DAY
        else:
            floor, spread = self.scales[name]
            step = STEP * np.clip(np.abs(values), floor, spread)
            unit = 1.0
        points = [values - step, values, values + step]
        try:
            below, at, above = (tile.with_settings(held | {name: point}).columns(predictor.terms) for point in points)
        except StatReportError:  # at the edge of a function's domain, as for the root of 0, the slope is infinite
            return np.full((len(columns_of(tile.design, predictor)), len(tile.rows)), np.nan)
        left = (at - below) / ((points[1] - points[0]) / unit)
        right = (above - at) / ((points[2] - points[1]) / unit)
        slopes = np.where(np.abs(left) > JUMP * np.abs(right), right, (left + right) / 2)
        return np.where(np.abs(right) > JUMP * np.abs(left), left, slopes)


def _scale(values: Array) -> tuple[float, float]:
    """The least and the most that a step is relative to. Near zero it shrinks, since logarithms bend there."""
    if kind_of(values) == "date":
        return 1.0, 1.0
    spread = float(values.std()) or 1.0
    return 0.0 if values.min() > 0 else min(spread, 1.0) / 100, spread


def _bend(tile: Tile, direction: Array) -> tuple[Array, Array]:
    """How the derivatives by the parameters change as each row's linear predictors move along its `direction`."""
    length = np.abs(direction).max(axis=0)
    move = STEP * direction / np.where(length > 0, length, 1)
    eta = np.repeat(tile.eta[None], 2, axis=0)
    eta[0, : len(move)] += move
    eta[1, : len(move)] -= move
    # About one of the rows, since the difference would lose the digits of a column that is far from zero.
    origin = tile.centred[:, 0]
    columns = np.vstack([np.ones(len(length)), tile.centred - origin[:, None]])
    by_columns, by_further = (
        ends[0] - ends[1] for ends in tile.slopes(eta, tile.shares * length / (2 * STEP), columns)
    )
    return by_columns[..., 1:] + by_columns[..., :1] * origin, by_further
