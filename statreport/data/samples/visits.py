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
PARTS_OF_YEAR = {month: place for place, month in enumerate(MONTHS, 1)} | {"spr": 4, "sum": 7, "aut": 10, "fal": 10}
"""By their first letters. A winter may open its year or close it."""
COUNTING = (
    "one two three four five six seven eight nine ten eleven twelve",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "i ii iii iv v vi vii viii ix x xi xii",
)
_YEAR = r"(?P<year>(?:1[89]|20)\d\d)"
_PART = r"(?P<part>\d\d?)"
_NAMED_PART = rf"(?P<part>{'|'.join(PARTS_OF_YEAR)})[a-z]*"
_QUARTER = r"(?:q|qtr|quarter|h)"
_CALENDARS = (
    rf"\D*{_YEAR}\D*{_PART}\D*",
    rf"\D*{_PART}\D*{_YEAR}\D*",
    rf"{_NAMED_PART}[\W_]*{_YEAR}",
    rf"{_YEAR}[\W_]*{_NAMED_PART}",
    rf"{_QUARTER} ?(?P<part>[1-4])\D*(?P<year>\d\d)",
    rf"(?P<part>[1-4]){_QUARTER}\D*(?P<year>\d\d)",
    rf"\D*(?P<year>\d\d)[\W_]*{_QUARTER} ?(?P<part>[1-4])",
)
_PART_THEN_YEAR = re.compile(r"([1-9]|1[0-2])(19|20)\d\d")
_LARGEST_FIRST = re.compile(r"(c|cycle|v|visit|period|phase|wave)[\W_]*\d|\d{4}")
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
        is_text = kind_of(values) == "category" or all(_PART_THEN_YEAR.fullmatch(str(name)) for name in names)
        declared = not is_text or column.ordered or bool(column.aliases)
        order = list(range(len(names))) if declared else _order_of_texts(names)
        places = pd.unique(levels.codes).tolist() if order is None else order
        return cls(name, np.argsort(places)[levels.codes], [names[place] for place in places], order is not None)

    def on_rows(self, rows: Array) -> Self:
        return replace(self, codes=self.codes[rows])


def _order_of_texts(names: Sequence[str]) -> list[int] | None:
    texts = list(map(fold, names))
    for words in map(str.split, COUNTING):
        counter = re.compile(rf"(?<![^\W_])({'|'.join(words)})(?![^\W_])")
        found = [counter.search(text) for text in texts]
        if all(found) and len({match[0] for match in found if match}) > 1:
            texts = [counter.sub(str(words.index(match[0]) + 1), match.string, 1) for match in found if match]
    return _order_of_calendar(texts) or _order_of_words(texts)


def _order_of_calendar(names: Sequence[str]) -> list[int] | None:
    """Of such texts as "March 2020", "Q12021" and "4/2019". Without a year, months may run into the next."""
    for spelling in _CALENDARS:
        found = [match for name in names if (match := re.fullmatch(spelling, name))]
        if len(found) < len(names):
            continue
        keys = [(int(match["year"]), PARTS_OF_YEAR.get(match["part"]) or int(match["part"])) for match in found]
        if max(keys)[0] < 100 and max(keys)[0] - min(keys)[0] > 50:  # they cross a century
            keys = [(year + 100 * (year < 50), part) for year, part in keys]
        # Digits beside a month's name are its day, which does not order the months.
        has_days = found[0]["part"].isdigit() and any(re.search("|".join(MONTHS), name) for name in names)
        if len(set(keys)) == len(keys) and not has_days:
            return sorted(range(len(keys)), key=keys.__getitem__)
    return None


def _order_of_words(names: Sequence[str]) -> list[int] | None:
    """Of such texts as "baseline", "week 2" and "6 months"; None if they do not say."""
    keys: list[tuple[int, list[float]]] = []
    frames = set()
    for name in names:
        numbers = [float(number) for number in _NUMBER.findall(name.replace("-", " ") if name.count("-") > 1 else name)]
        words = re.findall(r"[^\W\d_]+", name)
        if not numbers:
            if "".join(words) not in STAGES:
                return None
            keys.append((STAGES["".join(words)], []))
            continue
        units = [DAYS[unit] for word in words if (unit := word.removesuffix("s")) in DAYS]
        timed = len(units) == len(numbers)
        frames.add(tuple(word for word in words if not (timed and word.removesuffix("s") in DAYS)))
        keys.append((0, [float(np.dot(numbers, units))] if timed else numbers))
    stages = {stage for stage, _ in keys}
    if len(frames) > 1 or (0 in stages and not stages <= {-3, -2, 0}) or len(set(map(repr, keys))) < len(keys):
        return None
    order = sorted(range(len(keys)), key=keys.__getitem__)
    # Of several numbers, as in "4/10" and "1/11", nothing may say which counts the longer span.
    from_last = sorted(order, key=lambda place: (keys[place][0], keys[place][1][::-1]))
    numbered = [name for name, (stage, _) in zip(names, keys, strict=True) if not stage]
    return order if order == from_last or all(map(_LARGEST_FIRST.match, numbered)) else None
