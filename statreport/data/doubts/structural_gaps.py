"""Values that are missing by the structure of a table, and not because they are unknown."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.formula.rewriting import among_levels
from statreport.data.values import Values, as_category, is_missing, kind_of
from statreport.errors import listed, quoted
from statreport.study.formula_syntax import spelled
from statreport.study.spellings import level_text

MOST_VALUES = 12
SCREENED = 20_000
ALWAYS = 0.95
"""The share of gaps from which a value counts as never having the column: a few cells are filled by mistake."""
FORM = re.compile(
    r"(?i)redcap_.*(instrument|event_name)|(.*[\W_])?(form|instrument|(record|row)[\W_]?type)([\W_]?name)?"
)


@dataclass(frozen=True)
class Structure:
    """The rows in which another column, the switch, has certain values."""

    switch: str
    rows: Array
    condition: str
    """Picks them, in an expression."""
    opposite: str
    """Picks the others, and is never undecided."""
    words: str
    """As in 'is "No"'."""
    levels: tuple[str, ...]
    """The values, unless they are a range."""
    leaves_one_value: bool
    log_chance: float
    """The log of the chance that so many gaps would fall in those rows, if they fell at random."""


@dataclass(frozen=True)
class Switch:
    """A column whose values may decide where another is recorded."""

    name: str
    values: Values
    """In every row of the table."""
    kept: Array
    ranges: bool = False
    """Whether a range of its numbers counts too, such as ages under 18."""

    @cached_property
    def _levels(self) -> pd.Categorical | None:
        values = self.values[self.kept]
        if kind_of(values) == "date" or len(pd.unique(values[:2000])) > MOST_VALUES + 1:
            return None
        levels = as_category(values)
        return levels if len(levels.categories) <= MOST_VALUES else None

    def explain(self, gaps: Array) -> Structure | None:
        """`gaps` are of the kept rows. The column must be nearly always missing in some, and mostly there elsewhere."""
        if len(gaps) > 2 * SCREENED and not self._screen(gaps):
            return None
        if self._levels is not None:
            return self._by_level(self._levels, gaps)
        return self._by_range(gaps) if self.ranges and kind_of(self.values) == "number" else None

    def _screen(self, gaps: Array) -> bool:
        """Whether a sample of the rows shows a structure, which spares most passes over a long table."""
        places = np.random.default_rng(0).integers(len(gaps), size=SCREENED)
        rows = places if len(gaps) == len(self.kept) else np.flatnonzero(self.kept)[places]
        sample = replace(self, values=self.values[rows], kept=np.ones(SCREENED, bool))
        return sample.explain(gaps[places]) is not None

    def _by_level(self, levels: pd.Categorical, gaps: Array) -> Structure | None:
        codes = levels.codes + 1
        sizes = np.bincount(codes, minlength=len(levels.categories) + 1)
        empty = (np.bincount(codes[gaps], minlength=len(sizes)) >= ALWAYS * sizes) & (sizes > 0)
        # Two columns are often unknown together. Only a form's empty name is a value of its own.
        empty[0] &= bool(FORM.fullmatch(self.name))
        if not empty.any() or (chance := _log_chance(empty[codes], gaps)) is None:
            return None
        texts = list(levels.categories[empty[1:]])
        name = spelled(self.name)
        numeric = kind_of(self.values) != "category"
        among, others = among_levels(name, texts, numeric), among_levels(name, texts, numeric, negated=True)
        words = [text if numeric else quoted([text]) for text in texts]
        if empty[0]:
            among = " or ".join([f"missing({name})", *([among] if texts else [])])
            others = " and ".join([f"not missing({name})", *([others] if texts else [])])
            words.append("empty")
        elif not sizes[1:][~empty[1:]].any():
            others = f"missing({name})"
        else:
            others = self._decided(others)
        one_left = np.count_nonzero(sizes[1:][~empty[1:]]) == 1
        # Any set of the levels might have been the empty one.
        chance += math.log(math.comb(np.count_nonzero(sizes), int(empty.sum())))
        words_of = f"is {listed(words, last='or')}"
        return Structure(self.name, empty[codes], among, others, words_of, tuple(texts), one_left, chance)

    def _by_range(self, gaps: Array) -> Structure | None:
        values = self.values[self.kept]
        recorded = values[~gaps & ~np.isnan(values)]
        if not len(recorded):
            return None
        low, high = recorded.min(), recorded.max()
        below, above = values < low, values > high
        rows, edge, sign, opposite, word = (
            (below, low, "<", ">=", "below") if below.sum() > above.sum() else (above, high, ">", "<=", "above")
        )
        # Gaps that only grow likelier towards one end also leave a range without values.
        if rows.sum() < 0.8 * (gaps & ~np.isnan(values)).sum() or (chance := _log_chance(rows, gaps)) is None:
            return None
        name, limit = spelled(self.name), level_text(edge)
        others = self._decided(f"{name} {opposite} {limit}")
        return Structure(self.name, rows, f"{name} {sign} {limit}", others, f"is {word} {limit}", (), False, chance)

    def _decided(self, condition: str) -> str:
        return f"missing({spelled(self.name)}) or {condition}" if pd.isna(self.values).any() else condition


def _log_choices(count: int, chosen: int) -> float:
    return math.lgamma(count + 1) - math.lgamma(chosen + 1) - math.lgamma(count - chosen + 1)


def _log_chance(rows: Array, gaps: Array) -> float | None:
    """The log of the hypergeometric C(m, k) C(n - m, g - k) / C(n, g), that k of g gaps lie in m of n rows.

    None unless the other rows mostly have the column.
    """
    size, inside, total = int(rows.sum()), int(gaps[rows].sum()), int(gaps.sum())
    others = len(rows) - size
    if not size or not others or total - inside > others / 2:
        return None
    return _log_choices(size, inside) + _log_choices(others, total - inside) - _log_choices(len(rows), total)


def find_structures(gaps: Array, switches: Mapping[str, Switch], chance: float) -> list[Structure]:
    """The structures that random gaps would show with less than `chance` / len(switches), the plainest first."""
    explained = filter(None, (switch.explain(gaps) for switch in switches.values()))
    limit = math.log(chance / max(len(switches), 1))
    return sorted((structure for structure in explained if structure.log_chance < limit), key=attrgetter("log_chance"))


def heads_blocks(values: Values, others: Mapping[str, Values]) -> bool:
    """Whether a column is written only in the first row of each block, as a sheet with merged cells is saved.

    Of k values placed at random in n rows, the first lies in row one, and each is followed by g - 1 gaps or more,
    with the chance C(n - kg + k - 1, k - 1) / C(n, k). Blocks may also be told by another column that changes there.
    """
    starts = np.flatnonzero(~is_missing(values))
    rows, count = len(values), len(starts)
    if count < 2 or starts[0] > 0 or count > 2 * rows / 3 or len(pd.unique(values[starts])) < 2:
        return False
    shortest = int(np.diff(starts, append=rows).min())
    chance = _log_choices(rows - count * shortest + count - 1, count - 1) - _log_choices(rows, count)
    named_once = shortest > 1 and kind_of(values) == "category" and len(pd.unique(values[starts])) == count
    return named_once or chance < math.log(0.002) or block_owner(values, others) is not None


def block_owner(values: Values, others: Mapping[str, Values]) -> str | None:
    """A column, such as a person's number, that changes in each row that has a value, and in few others."""
    starts = np.flatnonzero(~is_missing(values))
    for name, other in others.items() if len(starts) > 4 else ():
        codes, distinct = pd.factorize(other)
        changes = np.flatnonzero(np.diff(codes, prepend=-2))
        one_block_each = len(distinct) == len(changes) <= min(1.5 * len(starts), 0.7 * len(values))
        if one_block_each and np.isin(starts, changes).all():
            return name
    return None
