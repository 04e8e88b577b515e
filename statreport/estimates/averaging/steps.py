"""The average prediction as the rows are, and with a number raised by a step in every row."""

from collections.abc import Iterator, Sequence

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.averaging.tiles import Tile
from statreport.estimates.comparisons import columns_of
from statreport.estimates.surface import Surface


class RaisedBySteps:
    """The steps of several numbers, which share the average as observed. Each enters as a straight line."""

    def __init__(self, surface: Surface, settings: Sequence[Setting]) -> None:
        self.settings = settings
        self.totals = Linearised.zeros(surface, 1 + len(settings))

    def add(self, tile: Tile) -> None:
        if self.settings:
            self._add(tile, 0, [], np.zeros((0, len(tile.rows))))
        for place, setting in enumerate(self.settings, 1):
            raised = tile.with_settings({setting.name: np.array([setting.values[1]], float)})
            unmoved = tile.with_settings({setting.name: np.zeros(1)})
            change = raised.columns(setting.predictor.terms) - unmoved.columns(setting.predictor.terms)
            self._add(tile, place, columns_of(tile.design, setting.predictor), change)

    def _add(self, tile: Tile, place: int, columns: list[int], change: Array) -> None:
        surface = tile.surface
        self.totals.columns[place, columns] += change @ tile.shares
        if not surface.link.curved:
            return
        eta = tile.eta[None].copy()
        eta[0, : len(surface.beta)] += surface.beta[:, columns] @ change
        if surface.differentiable:
            moved = tile.centred.copy()
            moved[columns] += change
            by_columns, by_further = tile.slopes(eta, tile.shares, moved)
            self.totals.by_coefficients[place] += by_columns[0]
            self.totals.by_further[place] += by_further[0]
        self.totals.values[place] += surface.mean(eta, tile.rows)[0] @ tile.shares

    def results(self) -> Iterator[Linearised]:
        return (self.totals.at(0, place + 1) for place in range(len(self.settings)))
