"""Files as people save them give the clean file's result, or a message with the cause."""

import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from support import TERMS, estimates, finding, markdown, mentions, refusal, survey

import statreport as sr

FORMULA = f"score ~ {TERMS}"
FRAME = survey().head(60)[["group", "score", "x", "age", "treated"]].replace({"group": {"c": "café"}})
CLEAN = FRAME.to_csv(index=False)
GERMAN = FRAME.to_csv(index=False, sep=";", decimal=",")
HEADER, BODY = CLEAN.split("\n", 1)
EXPECTED = smf.ols(FORMULA, FRAME).fit().params.iloc[[0, 4, 5, 1, 2, 3]].to_numpy()

SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": FRAME.to_string(index=False),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "Excel's Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "sep line": "sep=;\n" + GERMAN,
    "titles": "Survey, wave 2,,,,\nExported by the registry\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,,\n\n"),
    "trailing separators": f"{HEADER}\n" + BODY.replace("\n", ",\n"),
    "stray spaces": CLEAN.replace(",", " , "),
    "text padded with NUL": CLEAN.replace("\nb,", "\nb\0\0,", 3),
    "upper-case header": f"{HEADER.upper()}\n{BODY}",
    "an index column": FRAME.to_csv(),
    "a true minus sign": CLEAN.replace("-", "−"),
    "full-width digits": CLEAN.replace("7", "７"),
    "a footnote": CLEAN + "\nSource: the registry\n",
    "a repeated header": f"{HEADER}\n" + BODY.replace("\n", f"\n{HEADER}\n", 1),
    "units": f"{HEADER}\n,points,cm,years,\n{BODY}",
    "a totals row": CLEAN + "Total,600,1.5,3000,\n",
    "yes in any case": CLEAN.replace("Yes", "YES", 3),
    "currency": FRAME.assign(score=FRAME["score"].map("${}".format)).to_csv(index=False),
    "an incomplete row": CLEAN + "a,#N/A,1,20,No\n",
}
AMBIGUOUS = {
    "one unit": (f"{HEADER}\n,,cm,,\n{BODY}", ["Row 2", "units"]),
    "thousands": (GERMAN + "a;1.234;0,5;20;No\n", ["1.234", "score", "row 62", "decimal"]),
    "both marks": (GERMAN + "a;1.5;0,5;20;No\n", ["score", "mixes"]),
    "duplicate header": (
        FRAME.assign(copy=1).rename(columns={"copy": "age"}).to_csv(index=False),
        ["duplicate", "age"],
    ),
    "a word": (CLEAN + "a,5,1,unknown,No\n", ["age", '"unknown"', "row 62", "missing_values"]),
    "signs after numbers": (re.sub(r",(\d+\.\d*[0-6])(?=,)", r",\1-", CLEAN), ["score", "also text"]),
    "infinity": (CLEAN + "a,5,inf,20,No\n", ["x is infinite", "row 62"]),
    "too many cells": (CLEAN + "a,5,1,20,No,7\n", ["Row 62", "6 cells"]),
    "an open quote": (CLEAN.replace("\nb,", '\n"b,', 1), ["quot"]),
    "unlabelled totals": (
        CLEAN + f",{FRAME['score'].sum()},{FRAME['x'].sum()},{FRAME['age'].sum()},\n",
        ["totals row"],
    ),
    "no header": (BODY, ["no column"]),
    "no rows": (HEADER, ["no rows"]),
    "empty": ("", ["empty"]),
}


def saved(folder, content, name="data.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_text_files(content, tmp_path):
    table = sr.fit(FORMULA, saved(tmp_path, content)).coefficients
    assert table["estimate"].to_numpy() == pytest.approx(EXPECTED)
    assert list(table["level"][3:]) == ["b", "café", "Yes"]


@pytest.mark.parametrize(("content", "words"), AMBIGUOUS.values(), ids=AMBIGUOUS)
def test_ambiguous_files_are_refused_with_the_cause(content, words, tmp_path):
    mentions(refusal(sr.fit, FORMULA, saved(tmp_path, content)), *words)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_workbooks_with_a_title_and_another_sheet(suffix, tmp_path):
    with pd.ExcelWriter(path := tmp_path / f"data.{suffix}", engine={"ods": "odf"}.get(suffix)) as book:
        pd.DataFrame({"About": ["The survey"]}).to_excel(book, sheet_name="Notes", index=False)
        FRAME.to_excel(book, sheet_name="Wave 2", index=False, startrow=3, startcol=1)
    assert estimates(FORMULA, path) == pytest.approx(EXPECTED)
    mentions(finding(sr.fit(FORMULA, path), "sheet"), "Wave 2")
    mentions(refusal(sr.fit, FORMULA, path, sheet="Wave 3"), 'Did you mean "Wave 2"')


@pytest.mark.parametrize("suffix", ["parquet", "xpt"])
def test_parquet_and_sas(suffix, tmp_path):
    path = tmp_path / f"data.{suffix}"
    FRAME.to_parquet(path) if suffix == "parquet" else pyreadstat.write_xport(FRAME, str(path))
    assert estimates(FORMULA, path) == pytest.approx(EXPECTED)


@pytest.mark.parametrize("suffix", ["dta", "sav"])
def test_stata_and_spss_bring_their_labels_and_missing_codes(suffix, tmp_path):
    path = tmp_path / f"data.{suffix}"
    frame = FRAME.assign(group=FRAME["group"].map({"a": 1, "b": 2, "café": 3}))
    labels = {
        "variable_value_labels": {"group": {1: "low", 2: "middle", 3: "high"}},
        "column_labels": {"x": "Exposure"},
    }
    frame.loc[60] = [1, 5.0, 0.0, -99 if suffix == "sav" else np.nan, "No"]
    if suffix == "sav":
        pyreadstat.write_sav(frame, str(path), missing_ranges={"age": [-99]}, **labels)
    else:
        pyreadstat.write_dta(frame, str(path), **labels)
    result = sr.analyze(FORMULA, path, bootstrap=0)
    assert result.table()["estimate"].to_numpy() == pytest.approx(EXPECTED)
    assert list(result.table()["level"][3:5]) == ["middle", "high"]
    assert result.to_dict()["labels"] == {"x": "Exposure"}


def test_a_long_file_is_typed_as_a_whole(tmp_path):
    """It is read in chunks, and the gap and the word come after the first."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(45_000, 2)), columns=["y", "x"])
    frame.loc[44_000, "x"] = np.nan
    text = frame.to_csv(index=False, na_rep="NA")
    assert estimates("y ~ x", saved(tmp_path, text)) == pytest.approx(smf.ols("y ~ x", frame).fit().params.to_numpy())
    mentions(refusal(sr.fit, "y ~ x", saved(tmp_path, text.replace("NA", "oops"))), '"oops"', "row 44002")


def test_the_report_says_how_the_file_was_read(tmp_path):
    result = sr.analyze(FORMULA, saved(tmp_path, ("Title\n\n" + GERMAN).encode("cp1252")), bootstrap=0)
    mentions(
        markdown(result, tmp_path), "CP1252 text separated by semicolons, with decimal commas, with the header in row 3"
    )


@pytest.mark.parametrize("suffix", ["xlsx", "dta", "sav", "parquet"])
def test_a_damaged_file(suffix, tmp_path):
    mentions(refusal(sr.fit, FORMULA, saved(tmp_path, CLEAN, f"data.{suffix}")), "cannot be read")


def test_a_mistyped_file_or_column_gets_the_nearest_name(tmp_path):
    path = saved(tmp_path, CLEAN)
    mentions(refusal(sr.fit, FORMULA, tmp_path / "date.csv"), 'Did you mean "data.csv"')
    mentions(refusal(sr.fit, "score ~ aeg", path), 'Did you mean "age"')


def mangled(random):
    content = bytearray([CLEAN, GERMAN][random.integers(2)].encode()[: random.integers(40, 900)])
    pieces = [
        *(bytes([byte]) for byte in b'",;\n\r\0\xff\t .-e%'),
        b"1e999",
        b"NA",
        b"2024-01-31",
        b"Total",
        b"sep=",
        b"",
    ]
    for _ in range(random.integers(1, 6)):
        place = random.integers(len(content))
        content[place : place + random.integers(4)] = pieces[random.integers(len(pieces))]
    return bytes(content)


def test_mangled_files_are_fitted_or_refused_and_never_crash(tmp_path):
    random = np.random.default_rng(0)
    fitted = 0
    for _ in range(300):
        try:
            fitted += len(sr.fit(FORMULA, saved(tmp_path, mangled(random))).coefficients) > 0
        except sr.StatReportError as failure:
            assert failure.__cause__ is None  # a cause is a crash that the reader passed on as a damaged file
    assert 0 < fitted < 300
