"""A variable's values: floats with NaN for missing, dates, or a pandas Categorical of text levels."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.errors import StatReportError, counted, nearest, quoted, shortened
from statreport.study.spellings import level_text

Values = Any
"""`Array | pd.Categorical`; which one is known only from the data."""

TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
EXACT_LIMIT = 2**53
"""From here on, neighbouring whole numbers are the same float."""


def kind_of(values: Values) -> str:
    if isinstance(values, pd.Categorical):
        return "category"
    return "date" if values.dtype.kind == "M" else "number"


def is_missing(values: Values) -> Array:
    return np.asarray(pd.isna(values))


def any_of(masks: Iterable[Array], rows: int) -> Array:
    """The rows that are true in any mask; none, if there is no mask."""
    return np.asarray(np.any([np.zeros(rows, bool), *masks], axis=0))


def category(codes: Array, levels: Sequence[str]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=_of_levels(tuple(levels)))


@lru_cache(maxsize=64)
def _of_levels(levels: tuple[str, ...]) -> pd.CategoricalDtype:
    """Checking the levels takes pandas far longer than coding the rows."""
    return pd.CategoricalDtype(pd.Index(list(levels), dtype=object))


def as_category(values: Values) -> pd.Categorical:
    """Only the levels that occur, with numbers and dates in their natural order."""
    if isinstance(values, pd.Categorical):
        used = np.bincount(values.codes[values.codes >= 0], minlength=len(values.categories)) > 0
        return values if used.all() else values.remove_unused_categories()
    codes, distinct = pd.factorize(values, sort=True)
    if kind_of(values) == "date":
        return category(codes, [str(day).removesuffix("T00:00:00.000") for day in distinct])
    return category(codes, [level_text(value) for value in distinct.tolist()])


def renamed(values: pd.Categorical, names: Sequence[str], first: Iterable[str] = ()) -> pd.Categorical:
    """Gives each level its new name, and merges those that get the same. The levels in `first` lead, in that order."""
    places = {level: place for place, level in enumerate(dict.fromkeys([*first, *names]))}
    return category(np.array([*(places[name] for name in names), -1])[values.codes], list(places))


def level_counts(values: pd.Categorical) -> dict[str, int]:
    counts = np.bincount(values.codes + 1, minlength=len(values.categories) + 1)[1:]
    return dict(zip(values.categories, counts.tolist(), strict=True))


def level_codes(values: Values) -> Array:
    """The codes of `as_category` for values without gaps, without the cost of spelling each level."""
    plain = values.codes if kind_of(values) == "category" else values
    if plain.dtype.kind in "if" and len(plain) and 0 <= plain.min() <= plain.max() <= 4 * len(plain):
        whole = plain.astype(np.intp)
        if (whole == plain).all():  # counting is several times quicker than hashing
            present = np.bincount(whole) > 0
            return whole if present.all() else (np.cumsum(present) - 1)[whole]
    return pd.factorize(plain, sort=True)[0]


def fold(name: str) -> str:
    """A name without the differences that nobody means: case, spacing and the spelling of accents."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def number_or_none(text: str) -> float | None:
    try:
        return None if "_" in text else float(text)
    except ValueError:
        return None


def spelt_number(text: str) -> float | None:
    """The number that a text spells, where true and yes are 1, and false and no are 0."""
    return TRUTH.get(text.casefold(), number_or_none(text))


def is_long_integer(text: str) -> bool:
    return len(text) > 15 and bool(re.fullmatch(r"[-+]?[0-9]+", text)) and abs(float(text)) >= EXACT_LIMIT


def as_number(values: Values, where: str) -> Values:
    """Levels count as numbers if they all spell numbers, or true and false."""
    if isinstance(values, pd.Categorical):
        numbers = list(map(spelt_number, values.categories))
        if None not in numbers:
            return np.array([*numbers, np.nan])[values.codes]
        words = quoted((level for level, n in zip(values.categories, numbers, strict=True) if n is None), 3)
        raise StatReportError(f"{where} needs numbers, but meets the text {words}. Use a numeric column there.")
    if isinstance(values, str | list):
        raise StatReportError(f"{where} needs a number where it has {shortened(repr(values))}.")
    if kind_of(np.asarray(values)) == "date":
        raise StatReportError(
            f"{where} needs numbers, but meets dates. Choose a time scale: days(column) or years(column)."
        )
    return values


def as_codes(values: pd.Categorical, aliases: Mapping[str, str]) -> pd.Categorical:
    """A labelled column with each label put back to its code. New data may hold either."""
    code_of = {label: code for code, label in aliases.items()}
    labels = [match_level(level, list(code_of), aliases) for level in values.categories]
    codes = [level if label is None else code_of[label] for level, label in zip(values.categories, labels, strict=True)]
    return renamed(values, codes)


def match_level(value: str, levels: Sequence[str], aliases: Mapping[str, str] | None = None) -> str | None:
    """The level that a user means: itself, the label of its code, or the only one that differs by case or spelling."""
    if value in levels:
        return value
    if aliases and aliases.get(value) in levels:
        return aliases[value]

    def plain(text: str) -> object:
        if is_long_integer(text):
            return Decimal(text)
        number = spelt_number(text.strip())
        return " ".join(text.casefold().replace(">=", "≥").split()) if number is None else number

    close = [level for level in levels if plain(level) == plain(value)]
    return close[0] if len(close) == 1 else None


def places_among(
    values: Values, levels: Sequence[str], aliases: Mapping[str, str] | None, refusal: Callable[[str], str]
) -> Array:
    """Each new value's place in a model's levels, or -1 for a gap. `refusal` is given, say, '"c" in 2 rows'."""
    given = as_category(values)
    matched = {level: match_level(level, levels, aliases) for level in given.categories}
    if unseen := [level for level, match in matched.items() if match is None]:
        raise StatReportError(refusal(f"{quoted(unseen, last='or')} in {counted(given.isin(unseen).sum(), 'row')}"))
    return np.array([*(levels.index(match) for match in matched.values()), -1])[given.codes]


def require_level(
    value: str, levels: Sequence[str], aliases: Mapping[str, str] | None, option: str, column: str
) -> str:
    if (level := match_level(value, levels, aliases)) is None:
        raise StatReportError(
            f'{option}: "{shortened(value)}" is not a level of {column} in the analysed rows. {nearest(value, levels)}'
        )
    return level


def blanked(values: Values, rows: Array) -> Values:
    if isinstance(values, pd.Categorical):
        return category(np.where(rows, -1, values.codes), list(values.categories))
    values = values.copy()
    values[rows] = np.nan if values.dtype.kind == "f" else np.datetime64("NaT")
    return values


def compact_dates(values: Array) -> Array | None:
    """Numbers such as 20240131 as dates, if they all are."""
    if values.dtype.kind != "f" or not 18000101 <= np.fmin.reduce(values) <= np.fmax.reduce(values) <= 21001231:
        return None
    codes, distinct = pd.factorize(values)
    dates = pd.to_datetime(distinct.astype(int).astype(str), format="%Y%m%d", errors="coerce")
    if dates.isna().any() or (distinct % 1).any():
        return None
    return np.append(dates.to_numpy("datetime64[ms]"), np.datetime64("NaT"))[codes]
