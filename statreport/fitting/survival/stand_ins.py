"""A few linear predictors that stand in for all the rows', where a risk is summed over many steps of time."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array

NODES = 16
"""In each unit of η. exp(-H exp(η)) is at most 1 within π / 2 of the real line, so the error is about 6.4^-NODES."""
_ANGLES = np.pi * (np.arange(NODES) + 0.5) / NODES
_TO_SERIES = np.cos(np.outer(_ANGLES, np.arange(NODES))) * np.append(1, np.full(NODES - 1, 2)) / NODES


@dataclass(frozen=True)
class StandIns:
    """A smooth function of a row's η and cell is Σ `parts` f(`eta`, `cells`) over the points of the row's group.

    A group is of rows that are alike, and has one point. Or, with one cause, it is of the rows in a unit of η, and has
    Chebyshev's points.
    """

    eta: Array
    """(causes, points), group after group."""
    cells: Array
    groups: Array
    parts: Array
    """(points of a group, rows)"""

    @classmethod
    def of(cls, eta: Array, cells: Array) -> Self:
        if len(eta) == 1 and (np.abs(eta) < 1e3).all():
            units = np.floor(eta)
            first, groups = _alike(units, cells)
            if len(first) * NODES < len(cells):
                points = units[0, first, None] + (1 + np.cos(_ANGLES)) / 2
                series = np.polynomial.chebyshev.chebvander(2 * (eta - units)[0] - 1, NODES - 1)
                return cls(points.reshape(1, -1), np.repeat(cells[first], NODES), groups, _TO_SERIES @ series.T)
        first, groups = _alike(eta, cells)
        return cls(eta[:, first], cells[first], groups, np.ones((1, len(cells))))

    def of_rows(self, values: Array) -> Array:
        """From a function's values at the points."""
        by_group = values.reshape(-1, len(self.parts)).T
        return np.asarray(np.einsum("kn,kn->n", by_group.take(self.groups, axis=1), self.parts))

    def weights(self, shares: Array) -> Array:
        """Those of the points that give the same sums as these of the rows."""
        return np.ravel([np.bincount(self.groups, part * shares) for part in self.parts], order="F")


def _alike(eta: Array, cells: Array) -> tuple[Array, Array]:
    """A row of each group, and each row's group. Equal rows that the sort leaves apart only cost a point more."""
    order = np.argsort((eta * np.exp(-np.arange(len(eta)) / 7)[:, None]).sum(axis=0) + 1e3 * np.pi * cells)
    keys = np.vstack([eta, cells]).take(order, axis=1)
    new = np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0))
    groups = np.empty(len(cells), np.intp)
    groups[order] = np.cumsum(new) - 1
    return order[new], groups
