"""Dates in any spelling or display format are the same dates, whenever they are read."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from support import finding, mentions, refusal

import statreport as sr
from statreport.data.reading.columns import type_column
from statreport.data.reading.sources import read_table
from statreport.data.reading.table import Wanted
from statreport.study.options import Study

RANDOM = np.random.default_rng(3)
Y = RANDOM.normal(size=80)
MOMENTS = pd.Timestamp("1941-01-01") + pd.to_timedelta(RANDOM.integers(80 * 365 * 1440, size=80), "min")
DAYS = MOMENTS.normalize()


def read(data, **options):
    study = Study(**options)
    values = type_column(read_table(data, Wanted(["when"]), study), "when", study).values
    return list(pd.Index(values))


@pytest.mark.parametrize(
    "day", ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%y-%m-%d", "%d-%b-%y", "%d%b%Y", "%B %d, %Y"]
)
@pytest.mark.parametrize("time", ["", " %H:%M", "T%H:%M:%S.%f", " %I:%M %p", ", %I:%M:%S %p", ":%H:%M:%S", " %I:%M%p"])
def test_spellings(day, time):
    assert read({"when": MOMENTS.strftime(day + time)}) == list(MOMENTS if time else DAYS)


def test_mixed_spellings_and_time_zones():
    texts = ["2024-01-31", "13/2/2024 9:05", "1 Mar 2024", "2024-01-31T10:00:00+02:00", "14/02/2024 10:00 UTC"]
    expected = ["2024-01-31", "2024-02-13 09:05", "2024-03-01", "2024-01-31 08:00", "2024-02-14 10:00"]
    assert read({"when": texts}) == list(map(pd.Timestamp, expected))
    assert read({"when": texts[::3]}) == list(map(pd.Timestamp, expected[::3]))


@pytest.mark.parametrize("wrong", ["2023-02-29", "31/04/2024", "00/01/2024", "today", "9999", "2024-01-31 25:00"])
def test_what_is_no_date_is_named(wrong):
    dates = ["2024-01-31", "2024-02-29", "2024-03-01"]
    mentions(refusal(read, {"when": [*dates, wrong, *["13/01/2024"] * ("/" in wrong)]}), f'"{wrong}"', "is not one")


def test_a_number_among_dates_is_not_lost_in_silence():
    data = {"when": ["2024-01-31", "2024-02-29", 45000]}
    mentions(refusal(read, data), "45000", "missing_values")
    assert pd.isna(read(data, missing_values={"when": ["45000"]})[2])


def test_the_century_is_fixed_and_stored():
    data = {"y": Y, "when": DAYS.strftime("%d/%m/%y")}
    result = sr.analyze("y ~ years(when)", data, bootstrap=0)
    assert result.to_dict()["data"]["reading"]["century"] == 1930
    mentions(finding(result, "two-digit-year"), "1930 to 2029", str(DAYS.min().date()), "century")
    assert result.findings == sr.analyze("y ~ years(when)", data, bootstrap=0, century=1930).findings
    assert read({"when": ["31/01/29"]}) == [pd.Timestamp("2029-01-31")]
    assert read({"when": ["31/01/29", "31/01/01"]}, century=1850) == list(pd.to_datetime(["1929-01-31", "1901-01-31"]))


def test_years_that_the_usual_century_would_part_are_asked_about():
    born = pd.date_range("1922-01-20", "1985-01-20", periods=60).normalize()
    data = {"when": born.strftime("%d/%m/%y")}
    mentions(refusal(read, data), "when", "century = 1922")
    assert read(data, century=1922) == list(born)


def test_a_short_year_that_may_come_first():
    mentions(refusal(read, {"when": pd.date_range("2023-12-01", periods=60).strftime("%y-%m-%d")}), "the year or")


def labelled(folder, suffix, numbers, display):
    write = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}[suffix]
    frame = pd.DataFrame({"y": Y[: len(numbers)], "when": np.asarray(numbers, float)})
    write(frame, str(path := folder / f"data.{suffix}"), variable_format={"when": display})
    return path


@pytest.mark.parametrize(
    ("suffix", "displays", "start", "tick"),
    [
        ("dta", ["%td", "%tdDD/NN/CCYY", "%-tdMonth_dd,_CCYY", "%d", "%dD_m_Y"], "1960-01-01", "D"),
        ("dta", ["%tc", "%tcCCYY-NN-DD_HH:MM", "%tC", "%tcHH:MM"], "1960-01-01", "ms"),
        ("sav", ["DATE11", "ADATE8", "SDATE10", "QYR8", "MOYR8", "DATETIME20", "YMDHMS19"], "1582-10-14", "s"),
        ("xpt", ["DATE9.", "DDMMYYS10.", "YYMMDDN8.", "WORDDATE18.", "MONYY7.", "E8601DA10."], "1960-01-01", "D"),
        ("xpt", ["DATETIME20.", "E8601DT19.", "DTDATE9."], "1960-01-01", "s"),
    ],
)
def test_display_formats(suffix, displays, start, tick, tmp_path):
    numbers = (DAYS.to_numpy("datetime64[ms]") - np.datetime64(start)) / np.timedelta64(1, tick)
    for display in displays:
        found = read(labelled(tmp_path, suffix, [*numbers[1:], np.nan], display))
        assert found == [*DAYS[1:], pd.NaT], display


@pytest.mark.parametrize("display", ["%tw", "%tm", "%tmMon_CCYY", "%tq", "%th"])
def test_statas_periods_are_dates_or_counts(display, tmp_path):
    counts = np.arange(-30, 130, 2)
    path = labelled(tmp_path, "dta", counts, display)
    assert read(path) == list(pd.read_stata(path)["when"])
    mentions(finding(sr.fit("y ~ years(when)", path), "number-format"), "as_is")
    assert read(path, as_is=["when"]) == list(counts)


@pytest.mark.parametrize(
    ("suffix", "display"), [("dta", "%ty"), ("dta", "%9.0g"), ("sav", "DOT8"), ("xpt", "DOLLAR8.")]
)
def test_other_formats_stay_numbers(suffix, display, tmp_path):
    assert read(labelled(tmp_path, suffix, [1990, 2001], display)) == [1990, 2001]


@pytest.mark.parametrize("display", ['"on "dd.mm.yyyy', 31, 57])
def test_workbook_formats_that_older_readers_lost(display, tmp_path):
    """The numbers are of built-in formats, which Chinese and Japanese workbooks use."""
    book = openpyxl.Workbook()
    book.active.append(["when"])
    book.active.append([45322])
    book.active["A2"].number_format = display if isinstance(display, str) else "0.00"
    if isinstance(display, int):
        book.active["A2"]._style.numFmtId = display
    book.save(tmp_path / "data.xlsx")
    assert read(tmp_path / "data.xlsx") == [pd.Timestamp("2024-01-31")]


@pytest.mark.parametrize("spelling", ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M:%S"])
def test_a_long_column_with_gaps(spelling, tmp_path):
    moments = pd.Series(pd.date_range("2020-01-01", periods=9000, freq="4321s"))
    moments[[3, 7000, 7001]] = pd.NaT
    frame = pd.DataFrame({"row": moments.index, "when": moments})
    frame.to_csv(tmp_path / "data.csv", index=False, date_format=spelling, na_rep="NA")
    assert read(tmp_path / "data.csv") == list(moments)
