"""A few thousand rows of the design at a time, with some variables set, so that memory does not grow with the data."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.data.design import Design
from statreport.data.encoding import Factor, Term
from statreport.data.values import Values, category
from statreport.estimates.surface import Surface

CELLS = 2**19
FEWEST_ROWS = 1024
MOST_ROWS = 32_768


def as_values(design: Design, name: str, given: Any) -> Values:
    """A level or a number, or several, typed as the variable is."""
    values = np.atleast_1d(given)
    if levels := design.levels(name):
        places = {level: place for place, level in enumerate(levels)}
        return category(np.array([places[level] for level in values]), levels)
    return values


@dataclass(frozen=True, kw_only=True)
class Tile:
    surface: Surface
    rows: Array
    shares: Array
    """Over all tiles, they sum to one."""
    settings: Mapping[str, Values]

    @property
    def design(self) -> Design:
        return self.surface.design

    def with_settings(self, settings: Mapping[str, Values]) -> Self:
        return replace(self, settings={**self.settings, **settings})

    def values(self, name: str) -> Values:
        if name in self.settings:
            return self.settings[name]
        values = self.surface.observed(name)
        return values.take(self.rows, axis=-1) if isinstance(values, np.ndarray) else values[self.rows]

    def factor(self, factor: Factor) -> Values:
        if factor.name in self.settings or self.settings.keys().isdisjoint(factor.node.names()):
            return self.values(factor.name)
        return self.design.encoding.scope(self.values).factor(factor.node, factor.name)

    def columns(self, terms: Sequence[Term]) -> Array:
        """(columns, rows)"""
        matrix = np.empty((sum(len(term.columns) for term in terms), len(self.rows)))
        for target, column in zip(matrix, self.design.encoding.columns(self.factor, terms), strict=True):
            target[:] = column
        return matrix

    @cached_property
    def matrix(self) -> Array:
        return self.columns(self.design.encoding.terms)

    @cached_property
    def centred(self) -> Array:
        """The columns less the basis's centre, so that a sum over one that is far from zero keeps its digits."""
        return self.matrix - self.surface.basis.centre[:, None] * self.matrix[0]

    @cached_property
    def eta(self) -> Array:
        """(vectors + extras, rows)"""
        eta = self.surface.eta[:, self.rows]
        if self.settings:
            beta = self.surface.beta
            eta[: len(beta)] += beta @ (self.matrix - replace(self, settings={}).matrix)
        return eta

    def slopes(self, eta: Array, shares: Array, columns: Array) -> tuple[Array, Array]:
        return self.surface.slopes(eta, shares, columns, self.rows)


def tiles(surface: Surface, rows: Array, at: Mapping[str, Any]) -> Iterator[Tile]:
    design = surface.design
    settings = {name: as_values(design, name, value) for name, value in at.items()}
    shares = surface.weights[rows] / surface.weights[rows].sum()
    size = CELLS // max(len(design.encoding.names), len(surface.eta))
    for span in spans(len(rows), min(max(size, FEWEST_ROWS), MOST_ROWS)):
        yield Tile(surface=surface, rows=rows[span], shares=shares[span], settings=settings)
