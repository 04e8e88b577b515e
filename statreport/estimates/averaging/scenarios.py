"""The whole average prediction when several variables are set at once, under any link."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.averaging.engine import rows_of
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.tiles import tiles
from statreport.estimates.surface import Surface


@dataclass(frozen=True)
class Scenario:
    """The rows that have the values `by`, each given the values `at`."""

    at: Mapping[str, Any] = field(default_factory=dict)
    by: Mapping[str, Any] = field(default_factory=dict)
    at_means: bool = False
    """Whether every row's columns are then replaced by their means over those rows."""


def mean_columns(surface: Surface, scenario: Scenario) -> Array:
    return np.sum([tile.matrix @ tile.shares for tile in tiles(surface, rows_of(surface, scenario.by), scenario.at)], 0)


def whole_average(surface: Surface, scenario: Scenario) -> Linearised:
    """One entry, Σ w f(x) / Σ w. Its `columns` are the means of all the columns."""
    total = Linearised.zeros(surface, 1)
    total.columns[0] = means = mean_columns(surface, scenario)
    for tile in tiles(surface, rows_of(surface, scenario.by), scenario.at):
        eta = tile.eta[None].copy()
        if not surface.link.curved:  # `with_gradients` adds the columns' part to this, which absorbed effects give
            total.values[0] += (eta[0] - surface.beta @ tile.matrix) @ tile.shares
            continue
        move = means[:, None] - tile.matrix if scenario.at_means else np.zeros((len(means), 1))
        eta[0, : len(surface.beta)] += surface.beta @ move
        by_columns, by_further = tile.slopes(eta, tile.shares, tile.centred + move)
        total.by_coefficients[0] += by_columns[0]
        total.by_further[0] += by_further[0]
        total.values[0] += surface.mean(eta, tile.rows)[0] @ tile.shares
    if any(group in surface.lacking for group in (*scenario.at.items(), *scenario.by.items())):
        total.values[:] = np.nan
    return total
