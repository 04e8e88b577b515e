"""A table as it was read, before its columns are typed."""

import datetime
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.values import EXACT_LIMIT, fold, number_or_none
from statreport.errors import StatReportError, listed, nearest, quoted, shortened
from statreport.findings.finding import Finding

UNCALCULATED = "#UNCALCULATED"
"""Stands for a formula that was saved without its result."""
_SHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
DEFAULT_MISSING = frozenset(["", "NA", "N/A", "n/a", "NaN", "NaT", "NULL", ".", *_SHEET_ERRORS])
GLIMPSED_ROWS = 5_000
GLIMPSED_COLUMNS = 200
_NO_BREAK_SPACES = str.maketrans("\xa0\u202f", "  ")


@dataclass(frozen=True)
class Cells:
    """One column. A cell is `texts[code]` where its code is 0 or more, and otherwise its number (NaN if empty)."""

    numbers: Array | None = None
    codes: Array | None = None
    texts: Sequence[str] = ()
    declared: bool = False
    """The source says that the texts are categories, in this order."""
    ordered: bool = False
    """The source also says that their order is one of rank."""
    value_labels: dict[float, str] = field(default_factory=dict)
    text_labels: dict[str, str] = field(default_factory=dict)
    period: str | None = None
    """What the source counts, such as "months", if its dates are the first days of those."""


@dataclass
class SourceTable:
    header: list[str]
    cells: dict[str, Cells]
    """The columns that were asked for, by the names that they were asked by."""
    row_numbers: Sequence[int] | Array
    reading: dict[str, Any]
    """How the source was read: its format, separator, decimal mark and so on."""
    labels: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    digest: Callable[[], str] = str
    index: "pd.Index[Any] | None" = None
    """The index of the frame that it came from."""
    wide_rows: Array | None = None
    """Under the option long, the number in the file of the row that each comes from."""
    glimpse: Callable[[], dict[str, Cells]] = dict
    """The first rows of the columns that were not asked for, by their names. It reads on demand, and never refuses."""

    def __getstate__(self) -> dict[str, Any]:
        """A saved model holds nothing of the columns that it does not use."""
        return vars(self) | {"glimpse": dict}

    def index_of(self, numbers: Array) -> "pd.Index[Any]":
        """A frame's own labels of the rows with these numbers; or their places among a file's rows of data, from 0."""
        if self.index is None:
            return pd.Index(np.searchsorted(self.row_numbers, numbers))
        return self.index[numbers - 1]


def tidy(text: str) -> str:
    """A text without what cannot be seen: padding, and the difference between a space and a no-break space."""
    return unicodedata.normalize("NFC", text.strip().strip("\ufeff\u200b\0 ")).translate(_NO_BREAK_SPACES)


@dataclass(frozen=True)
class Wanted:
    names: Sequence[str]
    everything: bool = False
    derived: Sequence[str] = ()
    """The columns that will be added, whose names the source must not have."""

    def locate(self, header: Sequence[str], source: str) -> dict[str, int]:
        """The position of each wanted column."""
        exact: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for position, name in enumerate(header):
            exact.setdefault(name, []).append(position)
            loose.setdefault(fold(name), []).append(position)
        if taken_names := [name for name in self.derived if fold(name) in loose]:
            raise StatReportError(
                f"derive makes {quoted(taken_names)}, which {source} has already. Give a derived column a new name."
            )
        matches = {name: exact.get(name) or loose.get(fold(name), []) for name in self.names}
        if self.everything:
            taken = {position for positions in matches.values() for position in positions}
            matches |= {name: places for name, places in exact.items() if name and places[0] not in taken}
        if absent := [name for name, positions in matches.items() if not positions]:
            named = [name for name in header if name]
            hint = nearest(absent[0], [*named, *self.derived])
            if named and all(number_or_none(name) is not None for name in named):
                hint = "Its first row holds numbers: add a header row with the columns' names."
            raise StatReportError(f"{source} has no column {quoted(absent, 5, 'or')}. {hint}")
        for name, positions in matches.items():
            if len(positions) > 1:
                raise StatReportError(
                    f'{source} has a duplicate header: "{shortened(name)}" could mean columns '
                    f"{listed(position + 1 for position in positions)}. Rename all but one."
                )
        places = {name: positions[0] for name, positions in matches.items()}
        for position, count in Counter(places.values()).items():
            if count > 1:
                spellings = quoted(name for name, place in places.items() if place == position)
                raise StatReportError(f'{spellings} all mean the column "{header[position]}". Use one spelling.')
        return dict(sorted(places.items(), key=lambda item: item[1]))


def unwanted(header: Sequence[str], places: Mapping[str, int]) -> dict[str, int]:
    """The positions of the columns to glimpse: those beside `places` that have a name to themselves."""
    counts = Counter(map(fold, header))
    taken = set(places.values())
    others = [(name, at) for at, name in enumerate(header) if name and at not in taken and counts[fold(name)] == 1]
    return dict(others[:GLIMPSED_COLUMNS])


def mixed_cells(codes: Array, distinct: Any) -> Cells:
    """Cells from the codes of distinct Python values, of which some may be numbers."""
    values = list(distinct)
    numeric = np.array([*map(_fits_a_float, values), True])
    numbers = np.where(numeric, np.fromiter([*values, np.nan], object), np.nan).astype(float)
    texts = [_text(value) for value, flag in zip(values, numeric, strict=False) if not flag]
    places = np.where(numeric, -1, np.cumsum(~numeric) - 1).astype(np.int32)
    return Cells(numbers[codes] if numeric[:-1].any() else None, places[codes], texts)


def _fits_a_float(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return True
    is_integer = isinstance(value, int | np.integer) and not isinstance(value, bool | np.timedelta64)
    return is_integer and abs(int(value)) < EXACT_LIMIT


def _text(value: Any) -> str:
    return str(pd.Timedelta(value) if isinstance(value, datetime.timedelta | np.timedelta64) else value)
