"""The average of a model's predictions: Σ w f(x) / Σ w over some rows, where x is a row's columns under a setting.

Standardised risks, marginal effects and curves are all such averages, or differences and ratios of them.
"""

from collections.abc import Mapping, Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from statreport.core.arrays import Array, thinned
from statreport.estimates.averaging.at_values import AtValues
from statreport.estimates.averaging.derivatives import Derivatives
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.averaging.steps import RaisedBySteps
from statreport.estimates.averaging.tiles import tiles
from statreport.estimates.surface import Surface

NOTHING: Mapping[str, Any] = {}


@singledispatch
def average(
    surface: Surface,
    settings: Sequence[Setting],
    by: Mapping[str, Any] = NOTHING,
    at: Mapping[str, Any] = NOTHING,
    most: int | None = None,
) -> list[Linearised]:
    """For each setting, an entry for each of its values, or one for its slope.

    The rows are those of `rows_of`, and each is also given the values `at`. Where the link is straight, an entry holds
    only the predictor's own part, which is all that its comparisons need.
    """
    slopes = Derivatives(surface, [setting.predictor for setting in settings if setting.kind == "slope"])
    steps = RaisedBySteps(surface, [setting for setting in settings if setting.kind == "step"])
    levels = [AtValues(surface, setting) for setting in settings if setting.kind not in ("slope", "step")]
    for tile in tiles(surface, rows_of(surface, by, most), at):
        slopes.add(tile)
        steps.add(tile)
        for values in levels:
            values.add(tile)
    by_kind = {"slope": slopes.results(), "step": steps.results()}
    at_values = (values.totals for values in levels)
    averages = [next(by_kind.get(setting.kind, at_values)) for setting in settings]
    if any(group in surface.lacking for group in (*at.items(), *by.items())):
        for averaged in averages:
            averaged.values[:] = np.nan
    return averages


@singledispatch
def rows_of(surface: Surface, by: Mapping[str, Any] = NOTHING, most: int | None = None) -> Array:
    """The rows that have weight and the values `by`; evenly thinned, if there are more than the `most`."""
    chosen = surface.weights > 0
    for name, value in by.items():
        chosen &= np.asarray(surface.observed(name) == value)
    rows = np.flatnonzero(chosen)
    return rows if most is None else rows[thinned(len(rows), most)]
