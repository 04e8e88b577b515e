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
from statreport.study.wording import heeds_words

MOST_EFFECTS = 6
MOST_PERIODS = 10_000
FEWEST_LEVELS = 3
"""Of a term that stands for units or periods."""
ONE_WAY = 0.75
"""So many of the units that change do so first in one direction."""
FEWEST_PLAIN = 4
MOST_MIXED = 0.05
"""The share of the units' periods that may hold both treated and untreated rows."""
CALENDAR = re.compile(r"(?<![a-z])(date|quarter|qtr|yr|t)(?![a-z])")
FEWEST_ON_A_SIDE = 0.05
"""The share of rows that are treated, and that are not, for the pattern alone to suggest an order of periods."""
LOGARITHM = re.compile(r"log\d*\((\w+|`[^`]+`)\)")
YEARS = (1800, 2100)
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
    ordered_by_rows: bool = False
    """Whether the periods' order is the file's, since their names give none."""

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
    def is_plain(self) -> bool:
        """Whether the pattern alone shows an adoption, where the model does not absorb anything called a time."""
        if not self.period.order_known and not FEWEST_ON_A_SIDE <= self.treated.mean() <= 1 - FEWEST_ON_A_SIDE:
            return False  # some order will always fit a few stray rows
        keepers = (self.adopters & ~self.switched).sum()
        return bool(len(self.period.names) >= FEWEST_LEVELS and keepers >= max(FEWEST_PLAIN, 9 * self.switched.sum()))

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


def adopted_term(design: Design) -> str | None:
    """The exposure; or without one, the only predictor."""
    return design.exposure or (next(iter(design.predictors)) if len(design.predictors) == 1 else None)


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
    numbered = any(number_or_none(design.levels(one.name)[0][:4]) is not None for one in written)
    if not design.absorbed and (len(written) > MOST_EFFECTS or not numbered):
        return None
    timed = {name for one in (*design.absorbed, *written) for name in one.columns if _is_time(design, study, name)}
    written.sort(key=lambda one: (one.name not in timed, -one.levels))
    effects = [effect for effect in (*design.absorbed, *written) if term not in effect.columns][:MOST_EFFECTS]
    absorbed_times = [name for effect in design.absorbed for name in effect.columns if name in timed]
    found = [
        rollout
        for name in dict.fromkeys(absorbed_times or (name for effect in effects for name in effect.columns))
        for unit in effects
        if name not in unit.columns and (name in timed or not timed.issuperset(unit.columns))
        for rollout in _in_each_order(design, name, term, second, unit)
        if (design.absorbed and name in timed) or rollout.is_plain
    ]

    def oddness(rollout: Rollout) -> tuple[object, ...]:
        period = rollout.period
        doubts = not rollout.is_kept, rollout.switched.any(), not period.order_known
        untimed = not _is_time(design, study, period.column)
        return *doubts, untimed, period.column == study.cluster, len(period.names) * untimed, rollout.unit.levels

    return min(found, key=oddness, default=None)


def _at_second_value(design: Design, name: str) -> Array | None:
    """The rows at the second of two values, or with a dose above zero."""
    values = design.values(name)
    if kind_of(values) == "category":
        return values.codes == 1 if len(values.categories) == 2 else None
    if kind_of(values) != "number":
        return None
    lowest = values == values.min()
    is_dose = values.min() == 0 and not LOGARITHM.fullmatch(name)  # whose zero is a dose of 1
    return ~lowest if is_dose or (lowest | (values == values.max())).all() else None


def _column(design: Design, name: str) -> str:
    """That of a factor such as C(year)."""
    factor = design.encoding.factors.get(name)
    return next(iter(factor.node.names()), name) if factor else name


def _is_time(design: Design, study: Study, name: str) -> bool:
    column = _column(design, name)
    values = design.sample.values(column)
    in_years = kind_of(values) == "number" and YEARS[0] <= values.min() <= values.max() <= YEARS[1]
    return kind_of(values) == "date" or bool(in_years) or _is_called_a_period(study, column)


@heeds_words()
def _is_called_a_period(study: Study, column: str) -> bool:
    called = f"{column} {study.labels.get(column, '')}".casefold()
    return bool(TIME.search(called) or CALENDAR.search(called))


def _in_each_order(design: Design, name: str, term: str, second: Array, unit: AbsorbedEffect) -> Iterator[Rollout]:
    """Where the names do not tell the order: that of the rows, if all bears it out; and a guess, by treated share."""
    column = _column(design, name)
    values = design.sample.values(column)
    if level_codes(values).max() >= MOST_PERIODS:
        return
    period = Visits.of(column, design.sample.columns[column], values)
    if period.order_known:
        yield from _readings(term, second, unit, period)
        return
    if _rows_may_follow_time(period, unit):
        # A return, or a move out of treatment, is just what a wrong or reversed order would show.
        for rollout in _readings(term, second, unit, replace(period, order_known=True)):
            if rollout.rising and not rollout.switched.any():
                yield replace(rollout, ordered_by_rows=True)
    order = np.argsort(np.bincount(period.codes, second) / np.bincount(period.codes), kind="stable")
    guess = replace(period, codes=np.argsort(order)[period.codes], names=[period.names[place] for place in order])
    yield from _readings(term, second, unit, guess)


def _rows_may_follow_time(period: Visits, unit: AbsorbedEffect) -> bool:
    """Whether every unit has its periods in one order, which a sort of their names would not give."""
    names = [name.casefold() for name in period.names]
    is_sorted = sorted(names) in (names, names[::-1]) or sorted(period.names) == list(period.names)
    return not is_sorted and not (pd.Series(period.codes).groupby(unit.codes).diff() < 0).any()


def _readings(term: str, second: Array, unit: AbsorbedEffect, period: Visits) -> Iterator[Rollout]:
    count = len(period.names)
    cells = level_codes(unit.codes * count + period.codes)
    rows = np.empty(cells.max() + 1, np.intp)
    rows[cells] = np.arange(len(cells))
    units, periods = unit.codes[rows], period.codes[rows]
    shares = np.bincount(cells, second) / np.bincount(cells)

    def first(chosen: Array) -> Array:
        found = np.full(unit.levels, NEVER)
        owners, earliest = np.unique(units[chosen], return_index=True)
        found[owners] = periods[chosen][earliest]
        return found

    for rising in (True, False):
        treated = shares > 0 if rising else shares < 1
        start = first(treated)
        if (shares % 1 > 0).mean() > MOST_MIXED:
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
