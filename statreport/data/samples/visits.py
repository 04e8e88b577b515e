"""The occasion on which each row was measured."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.reading.columns import TypedColumn
from statreport.data.values import Values, as_category, fold, kind_of

DAYS = {"min": 1 / 1440, "h": 1 / 24, "hr": 1 / 24, "d": 1.0, "w": 7.0, "wk": 7.0, "mo": 30.4, "y": 365.25}
DAYS |= {"minute": 1 / 1440, "hour": 1 / 24, "day": 1.0, "week": 7.0, "month": 30.4, "yr": 365.25, "year": 365.25}
STAGES = {
    **dict.fromkeys(("screening",), -3),
    **dict.fromkeys(("baseline", "bl", "pre", "pretest", "before", "pretreatment"), -2),
    **dict.fromkeys(("mid", "during"), -1),
    **dict.fromkeys(("post", "posttest", "after", "posttreatment"), 1),
    **dict.fromkeys(("followup", "fu"), 2),
}
"""Numbered visits stand at 0, and have no known order with the stages that follow the baseline."""
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PART_OF_YEAR = re.compile(rf"({'|'.join(MONTHS)})[a-z]*|[qhm](\d\d?)")
_NUMBER = re.compile(r"(?:(?<!\w)-)?\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Visits:
    column: str
    codes: Array
    """Each row's place in `names`. A person may lack any visit, and a part of the rows may lack one wholly."""
    names: Sequence[str]
    """In the order of time."""
    order_known: bool
    """If not, they stand in the order in which the rows first have them."""

    @classmethod
    def of(cls, name: str, column: TypedColumn, values: Values) -> Self:
        """`values` are the analysed rows of the column."""
        levels = as_category(values)
        names = list(levels.categories)
        declared = kind_of(values) != "category" or column.ordered or bool(column.aliases)
        order = list(range(len(names))) if declared else _order_of_calendar(names) or _order_of_words(names)
        places = pd.unique(levels.codes).tolist() if order is None else order
        return cls(name, np.argsort(places)[levels.codes], [names[place] for place in places], order is not None)

    def on_rows(self, rows: Array) -> Self:
        return replace(self, codes=self.codes[rows])


def _order_of_calendar(names: Sequence[str]) -> list[int] | None:
    """Of such texts as "March 2020" and "Q1 2021". Without a year, months may run into the next."""
    keys = []
    for name in map(fold, names):
        year = re.search(r"\d{4}", name)
        part = _PART_OF_YEAR.fullmatch(re.sub(r"\d{4}|[\W_]", "", name))
        if not part or not year:
            return None
        keys.append((int(year[0]), MONTHS.index(part[1]) if part[1] else int(part[2])))
    return sorted(range(len(keys)), key=keys.__getitem__)


def _order_of_words(names: Sequence[str]) -> list[int] | None:
    """Of such texts as "baseline", "week 2" and "6 months"; None if they do not say."""
    keys: list[tuple[int, list[float]]] = []
    frames = set()
    for name in map(fold, names):
        numbers = [float(number) for number in _NUMBER.findall(name.replace("-", " ") if name.count("-") > 1 else name)]
        words = re.findall(r"[^\W\d_]+", name)
        if not numbers:
            if "".join(words) not in STAGES:
                return None
            keys.append((STAGES["".join(words)], []))
            continue
        units = [DAYS[unit] for word in words if (unit := word.removesuffix("s")) in DAYS]
        timed = len(units) == len(numbers) == 1
        frames.add(tuple(word for word in words if not (timed and word.removesuffix("s") in DAYS)))
        keys.append((0, [numbers[0] * units[0]] if timed else numbers))
    stages = {stage for stage, _ in keys}
    if len(frames) > 1 or (0 in stages and not stages <= {-3, -2, 0}) or len(set(map(repr, keys))) < len(keys):
        return None
    return sorted(range(len(keys)), key=keys.__getitem__)
