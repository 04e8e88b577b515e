"""The average prediction when every row has one value of a predictor, for many values at once.

A column is a part that the value fixes times the rest, and few rests differ: 200 dummies have one, a column of ones.
So the work for each value does not grow with the number of values.
"""

from collections.abc import Iterator

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.data.encoding import ABSENT, Term
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.averaging.tiles import CELLS, Tile, as_values
from statreport.estimates.comparisons import columns_of
from statreport.estimates.surface import Surface


class AtValues:
    def __init__(self, surface: Surface, setting: Setting) -> None:
        design, predictor, values = surface.design, setting.predictor, setting.values
        self.design = design
        self.predictor = predictor
        self.values = values
        self.columns = np.array(columns_of(design, predictor))
        self.others = np.setdiff1d(np.arange(len(design.encoding.names)), self.columns)
        self.totals = Linearised.zeros(surface, len(values))
        self.totals.values[[(predictor.name, value) in surface.lacking for value in values]] = np.nan
        factors = design.encoding.factors
        # A factor such as I(a * b) has no part that a alone fixes.
        self.separable = predictor.direct or all(len(factors[name].node.names()) == 1 for name in predictor.factors)
        if self.separable:
            self._separate()

    def _separate(self) -> None:
        fixed = []
        rests: dict[tuple[tuple[str, int], ...], int] = {}
        places = []
        for term in self.predictor.terms:
            is_fixed = np.array([name in self.predictor.factors for name in term.factors])
            names = [name for name in term.factors if name in self.predictor.factors]
            fixed.append(Term(names, np.array(term.columns)[:, is_fixed].tolist()))
            for column in term.columns:
                pairs = zip(term.factors, column, strict=True)
                rest = tuple((name, choice) for name, choice in pairs if name not in names and choice != ABSENT)
                places.append(rests.setdefault(rest, len(rests)))
        setting = self.design.setting({self.predictor.name: self.values})
        parts = self.design.encoding.columns(setting, fixed)
        self.parts = np.array([np.broadcast_to(part, len(self.values)) for part in parts], float).T
        self.rest_of = np.array(places)
        self.rests = [Term([name for name, _ in rest], [[choice for _, choice in rest]]) for rest in rests]

    def _batches(self, tile: Tile) -> Iterator[tuple[slice, Array, Array, Array]]:
        """Some values, their fixed parts (values, own columns), the rests (rests, rows), and each column's rest."""
        if self.separable:
            rests = tile.columns(self.rests)
            for span in spans(len(self.values), CELLS // (len(tile.rows) * len(tile.surface.eta))):
                yield span, self.parts[span], rests, self.rest_of
            return
        name = self.predictor.name
        for place, value in enumerate(self.values):
            columns = tile.with_settings({name: as_values(self.design, name, value)}).columns(self.predictor.terms)
            yield slice(place, place + 1), np.ones((1, len(columns))), columns, np.arange(len(columns))

    def add(self, tile: Tile) -> None:
        totals = self.totals
        link = tile.surface.link
        beta = tile.surface.beta[:, self.columns]
        if link.curved:
            without = tile.eta.copy()
            without[: len(beta)] -= beta @ tile.columns(self.predictor.terms)
        for span, parts, rests, rest_of in self._batches(tile):
            totals.columns[span, self.columns] += parts * (rests @ tile.shares)[rest_of]
            if not link.curved:
                continue
            multipliers = (parts[:, None] * beta) @ np.eye(len(rests))[rest_of]
            eta = np.repeat(without[None], len(parts), axis=0)
            eta[:, : len(beta)] += np.tensordot(multipliers, rests, 1)
            if tile.surface.differentiable:
                columns = np.vstack([rests, tile.matrix[:1], tile.centred[self.others]])
                by_columns, by_further = tile.slopes(eta, tile.shares, columns)
                by_rests, by_constant, by_others = np.split(by_columns, [len(rests), len(rests) + 1], axis=-1)
                fixed, centre = parts[:, None, None], tile.surface.basis.centre[self.columns]
                by_its_columns = fixed * by_rests[..., rest_of] - centre * by_constant
                totals.by_coefficients[span, ..., self.columns] += by_its_columns
                totals.by_coefficients[span, ..., self.others] += by_others
                totals.by_further[span] += by_further
            totals.values[span] += tile.surface.mean(eta, tile.rows) @ tile.shares
