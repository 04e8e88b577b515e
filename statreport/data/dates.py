"""Recognising dates in text."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.errors import StatReportError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_LAST = r"\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2})"
_DATE = re.compile(
    rf"(?:\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}|{_YEAR_LAST}"
    rf"|\d{{1,2}}[-. ]*{_MONTH}[-, ]*\d{{2,4}}|{_MONTH} \d{{1,2}},? \d{{4}})"
    r"(?:[T ,]+\d{1,2}:\d{2}.*)?",
    re.IGNORECASE,
)


def is_date(text: str) -> bool:
    return bool(_DATE.fullmatch(text))


def read_dates(texts: Sequence[str], column: str) -> Array:
    """Dates, if the column as a whole settles whether the day or the month comes first."""
    doubtful = [text for text in texts if re.match(_YEAR_LAST, text)]
    parts = np.array([re.split(r"\D", text)[:2] for text in doubtful], int).reshape(-1, 2)
    day_first, month_first = ((part > 12).any() for part in parts.T)
    if doubtful and day_first == month_first:
        raise StatReportError(
            f'The dates in {column} are ambiguous: "{doubtful[0]}" could put the day or the month first. '
            "Write them as 2024-01-31."
        )
    dates = [
        pd.to_datetime(text, dayfirst=bool(day_first and re.match(_YEAR_LAST, text)), errors="coerce", utc=True)
        for text in texts
    ]
    if wrong := [text for text, date in zip(texts, dates, strict=True) if pd.isna(date)]:
        raise StatReportError(
            f'{column} holds dates, but "{wrong[0]}" is not one. Correct it, or list it in missing_values.'
        )
    return pd.DatetimeIndex(dates).tz_localize(None).to_numpy("datetime64[ms]")
