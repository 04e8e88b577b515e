"""The files of Stata, SPSS and SAS, with their labels. Their dates and durations are numbers with a display format."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.reading.frames import Series, table_from_columns
from statreport.data.reading.table import SourceTable, Wanted, tidy
from statreport.data.reading.unpacking import refuse_too_many_cells
from statreport.data.values import fold
from statreport.study.options import Study

SECOND = 1000
DAY = 86_400_000
YEAR = 366 * DAY
FURTHEST = 250 * YEAR
"""The longest duration; pandas holds little more."""
STATA_PERIODS = {"w": "weeks", "m": "months", "q": "quarters", "h": "half-years"}
_MONTHS = {"months": 1, "quarters": 3, "half-years": 6}
_FORMATS: dict[str, dict[str, tuple[int, str | None]]] = {
    "Stata": {r"%-?t?d.*": (DAY, "1960-01-01"), r"%-?tc.*": (1, "1960-01-01")},
    "SPSS": {r"[dm]?time": (SECOND, None), r"[aejs]?date|datetime|ymdhms|qyr|moyr|wkyr": (SECOND, "1582-10-14")},
    "SAS": {
        r"time(ampm)?|hhmm|mmss|hour|tod|nltim(e|ap)|(e|b|is)8601(tm|tz|tx|lz)": (SECOND, None),
        r"datetime|dateampm|mdyampm|dt(date|monyy|wkdatx|year|yyqc)|nldatm\w*|eurdfdt"
        r"|(e|b|is)8601(d[ntzx]|lx)": (SECOND, "1960-01-01"),
        r"date|(ddmmyy|mmddyy|yymmdd|mmyy|yymm|yyqr?)[bcdnps]?|monyy|yymon|w(eek|ord)dat[ex]|julian|nldate\w*"
        r"|eurdf(dd|de|my|wdx|wkx)|(e|b|is)8601da": (DAY, "1960-01-01"),
    },
}
"""For each display format, the milliseconds in a tick, and the day from which it counts (None for a duration)."""
_STATA_TIME_ALONE = re.compile(r"%-?t[cC]([Hh][Hh]|MM|mm|SS|ss|\.s+|[aA]\.?[mM]\.?|[_:.])+")


def read_labelled(package: str, function: str, path: Path, wanted: Wanted, study: Study) -> SourceTable:
    """Reads a file of this statistics package with the named `function` of pyreadstat."""
    import pyreadstat

    options: dict[str, Any] = {"encoding": study.encoding} if study.encoding else {}
    reader = getattr(pyreadstat, function)
    meta = reader(str(path), metadataonly=True, **options)[1]
    header = meta.column_names
    places = wanted.locate(header, path.name)
    refuse_too_many_cells(meta.number_rows or 0, len(places), path.name)
    as_is = set(map(fold, study.as_is))

    def read(positions: list[int], rows: int | None) -> tuple[list[Series], int]:
        nonlocal meta
        names = [header[position] for position in positions]
        # pyreadstat's own conversion wraps times at 24 hours, and knows only some formats of dates.
        columns = names or header[:1]  # with none, it would count no rows
        frame, meta = reader(
            str(path), usecols=columns, row_limit=rows or 0, disable_datetime_conversion=True, **options
        )
        for column in names:
            kind, display = meta.readstat_variable_types[column], meta.original_variable_types.get(column) or ""
            if kind != "string" and not (_period_of(package, display) and fold(column) in as_is):
                frame[column] = _as_times(frame[column], package, display)
            if kind == "float" and frame[column].dtype.kind == "f":
                frame[column] = frame[column].astype("float32")
        return [frame[column] for column in names], len(frame)

    table = table_from_columns(header, places, read, path.name, package)
    value_labels = meta.variable_value_labels
    catalogue = path.with_suffix(".sas7bcat")
    if function == "read_sas7bdat" and catalogue.is_file():
        # Read apart: pyreadstat would turn a measurement with one labelled code into a category.
        formats = pyreadstat.read_sas7bcat(str(catalogue), **options)[1].value_labels
        value_labels = {column: formats.get(name, {}) for column, name in meta.variable_to_label.items()}
    for name, position in places.items():
        labels = value_labels.get(header[position], {}).items()
        table.cells[name] = replace(
            table.cells[name],
            value_labels={float(code): tidy(label) for code, label in labels if not isinstance(code, str)},
            period=_period_of(package, meta.original_variable_types.get(header[position]) or ""),
            text_labels={tidy(code): tidy(label) for code, label in labels if isinstance(code, str)},
        )
        if label := meta.column_names_to_labels.get(header[position]):
            table.labels[name] = label
    return table


def _period_of(package: str, display: str) -> str | None:
    """What a Stata date counts, if that is longer than a day."""
    match = re.match(r"%-?t([wmqh])", display)
    return STATA_PERIODS[match[1]] if match and package == "Stata" else None


def _as_times(series: Series, package: str, display: str) -> Series:
    """Dates or durations if the display format says so, and otherwise the column as it is."""
    if period := _period_of(package, display):
        return pd.Series(_first_days(series.to_numpy(float), period), name=series.name)
    name = display if package == "Stata" else display.rstrip("0123456789.")
    clock = next((clock for form, clock in _FORMATS[package].items() if re.fullmatch(form, name, re.IGNORECASE)), None)
    if clock is None:
        return series
    tick, start = clock
    ticks = np.round(series.to_numpy(float) * tick)
    furthest = np.nanmax(np.abs(ticks), initial=0)
    if not furthest < 2**62:
        return series
    elapsed = ticks.astype("timedelta64[ms]")
    # A format may show only the time of day of a full date.
    if (start is None and furthest < FURTHEST) or (_STATA_TIME_ALONE.fullmatch(display) and furthest < YEAR):
        return pd.Series(elapsed, name=series.name)
    return pd.Series(np.datetime64(start or "1582-10-14", "ms") + elapsed, name=series.name)


def _first_days(counts: Array, period: str) -> Array:
    """The first day of each period since 1960. Stata's year has 52 weeks, of which the last is longer."""
    months, days = np.floor(counts) * _MONTHS.get(period, 0), 0 * counts
    if period == "weeks":
        months, days = counts // 52 * 12, np.floor(counts % 52) * 7
    first = np.datetime64("1960-01") + months.astype("timedelta64[M]")
    return first.astype("datetime64[ms]") + days.astype("timedelta64[D]")
