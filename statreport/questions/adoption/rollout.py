"""Which units took up a treatment, and when, in a model with effects of both units and periods."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.data.samples.visits import Visits
from statreport.data.values import kind_of, level_codes, number_or_none
from statreport.estimates.occasions import TIME
from statreport.study.options import Study

MOST_EFFECTS = 6
FEWEST_LEVELS = 3
"""Of a term that stands for units or periods."""
ONE_WAY = 0.75
"""So many of the units that change do so first in one direction."""
MOST_MIXED = 0.05
"""The share of a unit's periods, apart from its first treated one, that may hold treated and untreated rows."""
CALENDAR = re.compile(r"(?<![a-z])(date|quarter|qtr|yr|t)(?![a-z])")
NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True, kw_only=True)
class Rollout:
    term: str
    rising: bool
    """Whether units move to the term's second value, or to a dose."""
    treated: Array
    unit: AbsorbedEffect
    period: Visits
    start: Array
    """Each unit's first treated period, or NEVER."""
    before: Array
    """The last period in which it was seen before that, or -1."""
    back: Array
    """The first later period in which it was untreated, or NEVER."""

    @cached_property
    def adopters(self) -> Array:
        return np.asarray((self.start < NEVER) & (self.before >= 0))

    @property
    def always(self) -> Array:
        return np.asarray(self.before < 0)

    @property
    def dated(self) -> Array:
        """After a gap in a unit's record, the period of its change is not known."""
        return np.asarray(self.adopters & (self.before == self.start - 1))

    @property
    def dates(self) -> Array:
        return np.unique(self.start[self.dated if self.dated.any() else self.adopters])

    @property
    def switched(self) -> Array:
        return np.asarray(self.back < NEVER)

    @property
    def is_kept(self) -> bool:
        """Whether at least half of the units that change do so once."""
        return bool((self.adopters & ~self.switched).sum() >= (self.adopters | self.switched).sum() / 2)

    @property
    def staggered(self) -> bool:
        """Whether a regression compares adopters with units that are, or have been, treated."""
        at_once = self.before[self.adopters].max() < self.start[self.adopters].min()
        return bool(not at_once or self.always.any() or self.switched.any())

    @cached_property
    def usable(self) -> Array:
        """The rows before any return. Later ones may bear an effect, so they are neither treated nor untreated."""
        return np.asarray(self.period.codes < self.back[self.unit.codes])

    def since(self) -> Array:
        """Each row's period, counted from its unit's first treated one; NEVER where that is not known."""
        return np.where(self.dated[self.unit.codes], self.period.codes - self.start[self.unit.codes], NEVER)


def term_effects(design: Design) -> list[AbsorbedEffect]:
    """The categories among the terms, which may be effects of units or periods that were written out."""
    names = [term.name for term in design.encoding.terms if len(design.levels(term.name)) >= FEWEST_LEVELS]
    return [AbsorbedEffect([name], level_codes(design.categories[name])) for name in names]


def rollout_of(design: Design, study: Study, term: str) -> Rollout | None:
    """Units that are numbered by their date of adoption look like periods too, so the likeliest reading is taken."""
    second = _at_second_value(design, term)
    if second is None:
        return None
    written = term_effects(design)
    if not design.absorbed and all(number_or_none(design.levels(one.name)[0][:4]) is None for one in written):
        return None
    effects = [effect for effect in (*design.absorbed, *written) if term not in effect.columns]
    if not 2 <= len(effects) <= MOST_EFFECTS:
        return None
    names = list(dict.fromkeys(name for effect in effects for name in effect.columns))
    timed = [name for name in names if _is_time(design, study, name)]
    found = [
        rollout
        for name in timed or names
        for unit in effects
        if name not in unit.columns
        for rollout in _readings(design, term, second, unit, name)
    ]

    def oddness(rollout: Rollout) -> tuple[object, ...]:
        is_cluster = _column(design, rollout.period.column) == study.cluster and len(timed) != 1
        sizes = len(rollout.period.names) * (not timed), rollout.unit.levels
        return not rollout.is_kept, not rollout.period.order_known, rollout.switched.mean() > 0, is_cluster, sizes

    return min(found, key=oddness, default=None)


def _at_second_value(design: Design, name: str) -> Array | None:
    """The rows at the second of two values, or with a dose above zero."""
    values = design.values(name)
    if kind_of(values) == "category":
        return values.codes == 1 if len(values.categories) == 2 else None
    if kind_of(values) != "number":
        return None
    lowest = values == values.min()
    return ~lowest if values.min() == 0 or (lowest | (values == values.max())).all() else None


def _column(design: Design, name: str) -> str:
    """That of a factor such as C(year)."""
    factor = design.encoding.factors.get(name)
    return next(iter(factor.node.names()), name) if factor else name


def _is_time(design: Design, study: Study, name: str) -> bool:
    column = _column(design, name)
    called = f"{column} {study.labels.get(column, '')}".casefold()
    return kind_of(design.sample.values(column)) == "date" or bool(TIME.search(called) or CALENDAR.search(called))


def _readings(design: Design, term: str, second: Array, unit: AbsorbedEffect, name: str) -> Iterator[Rollout]:
    column = _column(design, name)
    period = Visits.of(column, design.sample.columns[column], design.sample.values(column))
    if not period.order_known:
        period = _without_names(period, unit, second)
    count = len(period.names)
    cells = level_codes(unit.codes * count + period.codes)
    rows = np.empty(cells.max() + 1, np.intp)
    rows[cells] = np.arange(len(cells))
    units, periods = unit.codes[rows], period.codes[rows]
    shares = np.bincount(cells, second) / np.bincount(cells)

    def first(chosen: Array, places: Array = periods) -> Array:
        found = np.full(unit.levels, NEVER)
        owners, earliest = np.unique(units[chosen], return_index=True)
        found[owners] = places[chosen][earliest]
        return found

    for rising in (True, False):
        treated = shares > 0 if rising else shares < 1
        start = first(treated)
        if ((shares % 1 > 0) & (periods != start[units])).mean() > MOST_MIXED or (shares % 1 > 0).mean() > 0.3:
            return
        before = np.full(unit.levels, -1)
        earlier = periods < start[units]
        np.maximum.at(before, units[earlier], periods[earlier])
        back = first(~treated & ~earlier)
        rows_treated = second if rising else ~second
        rollout = Rollout(
            term=term,
            rising=rising,
            treated=rows_treated,
            unit=unit,
            period=period,
            start=start,
            before=before,
            back=back,
        )
        changers = (rollout.adopters | rollout.switched).sum()
        # Between two periods, every change looks like one that is kept.
        if changers and rollout.adopters.sum() >= (ONE_WAY if count > 2 else 1) * changers:
            yield rollout


def _without_names(period: Visits, unit: AbsorbedEffect, second: Array) -> Visits:
    """Where the names do not tell the order: that of the rows if all units follow it, or else by treated share."""
    sequence = pd.Series(period.codes).groupby(unit.codes).diff()
    if not (sequence < 0).any():
        return replace(period, order_known=True)
    order = np.argsort(np.bincount(period.codes, second) / np.bincount(period.codes), kind="stable")
    return replace(period, codes=np.argsort(order)[period.codes], names=[period.names[place] for place in order])
