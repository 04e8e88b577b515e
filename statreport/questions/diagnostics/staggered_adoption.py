"""A treatment that units take up at different times, in a model with effects of both units and periods."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.values import kind_of, level_codes, number_or_none
from statreport.findings.about_specification import StaggeredAdoption
from statreport.findings.finding import Finding

MOST_EFFECTS = 6
FEWEST_PERIODS = 3


def staggered_adoption(design: Design) -> Iterator[Finding]:
    effects = _effects(design)
    if not 2 <= len(effects) <= MOST_EFFECTS:
        return
    for name in design.predictors:
        treated = None if name in effects else _treated(design, name)
        if treated is None:
            continue
        # Units that are numbered by their date of adoption look like periods too, but are rarely the fewer.
        pairs = sorted(permutations(effects, 2), key=lambda pair: effects[pair[1]].max())
        for unit, period in pairs:
            if (dates := _adoption_dates(treated, effects[unit], effects[period])) > 1:
                yield StaggeredAdoption(term=name, unit=unit, period=period, dates=dates)
                break


def _effects(design: Design) -> dict[str, Array]:
    """The codes of each effect, absorbed or a term. If none is absorbed, some term must be numbered like periods."""
    effects = {effect.name: effect.codes for effect in design.absorbed}
    terms = [term.name for term in design.encoding.terms if len(design.levels(term.name)) >= FEWEST_PERIODS]
    if not effects and not any(number_or_none(design.levels(name)[0][:4]) is not None for name in terms):
        return {}
    return effects | {name: design.categories[name].codes.astype(np.intp) for name in terms}


def _treated(design: Design, name: str) -> Array | None:
    """The rows at the second of two values, or with a dose above zero."""
    values = design.values(name)
    if kind_of(values) == "category":
        return values.codes == 1 if len(values.categories) == 2 else None
    if kind_of(values) != "number":
        return None
    lowest = values == values.min()
    return ~lowest if values.min() == 0 or (lowest | (values == values.max())).all() else None


def _adoption_dates(treated: Array, units: Array, periods: Array) -> int:
    """How many periods units first change in, if nine in ten that change do so once, and all in one direction."""
    count = int(periods.max()) + 1
    if count < FEWEST_PERIODS or treated.all():
        return 0
    cells = level_codes(units * count + periods)
    shares = np.bincount(cells, treated) / np.bincount(cells)
    if (shares % 1 > 0).mean() > 0.05:
        return 0
    rows = np.empty(len(shares), np.intp)
    rows[cells] = np.arange(len(cells))
    unit, period = units[rows], periods[rows]
    steps = np.diff(shares.round()) * (np.diff(unit) == 0)
    changes = np.bincount(unit[1:], np.abs(steps))
    once = (changes[unit[1:]] == 1) & (steps == np.sign(steps.sum())) & (steps != 0)
    if once.sum() < 0.9 * np.count_nonzero(changes):
        return 0
    # After a gap in a unit's record, the period of its change is not known.
    return len(np.unique(period[1:][once & (np.diff(period) == 1)]))
