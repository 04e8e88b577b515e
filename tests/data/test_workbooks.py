"""Workbooks as people leave them: indented tables, hidden sheets, charts, formulas and stray cells."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from odf import opendocument, table
from openpyxl.chart import BarChart, Reference
from support import estimates, finding, mentions, refusal

import statreport as sr
from statreport.data.reading import workbooks

Y, X = np.random.default_rng(2).normal(10, 2, size=(2, 30)).round(2).tolist()
ROWS = [["ward", "y", "x"], *([f"w{place}", y, x] for place, (y, x) in enumerate(zip(Y, X, strict=True)))]
LINE = pytest.approx(np.polyfit(X, Y, 1)[::-1])


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book, folder):
    book.save(folder / "data.xlsx")
    return folder / "data.xlsx"


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "csv"])
@pytest.mark.parametrize(
    "footnote",
    [[None, None, "Source: ward records"], ["From the wards"], [None, None, None, "* rounded"], [None, "Note:", "old"]],
    ids=str,
)
def test_totals_and_notes_under_an_indented_table(footnote, suffix, tmp_path):
    body = [*ROWS[:9], ROWS[0], *ROWS[9:], ["Total", sum(Y), sum(X)]]
    rows = [[], *([None, None, *row] for row in body), [], footnote]
    frame = pd.DataFrame([dict(enumerate(row)) for row in rows])
    path = tmp_path / f"data.{suffix}"
    if suffix == "csv":
        frame.to_csv(path, index=False, header=False)
    else:
        frame.to_excel(path, index=False, header=False, engine={"ods": "odf"}.get(suffix))
    model = sr.fit("y ~ x", path)
    assert model.coefficients["estimate"].to_numpy() == LINE
    assert [found["code"] for found in model.findings] == ["totals-row", "skipped-rows", "skipped-rows"]
    mentions(finding(model, "totals-row"), "row 34", "left out")


def test_a_subtotal_in_an_indented_table(tmp_path):
    rows = [[None, *row] for row in [*ROWS[:4], ["Subtotal", 30, 30], *ROWS[4:]]]
    mentions(finding(sr.fit("y ~ x", saved(book_of(data=rows), tmp_path)), "totals-row"), "row 5", "read as data")


def test_hidden_sheets_and_charts_have_no_number(tmp_path):
    book = book_of(old=ROWS[:11], data=ROWS, empty=[])
    book["old"].sheet_state = "hidden"
    chart = BarChart()
    chart.add_data(Reference(book["data"], 2, 2, 2, 9))
    book.create_chartsheet("figure", 0).add_chart(chart)
    book.active = 2
    path = saved(book, tmp_path)
    assert estimates("y ~ x", path) == LINE
    assert estimates("y ~ x", path, sheet=1) == LINE
    mentions(finding(sr.fit("y ~ x", path, sheet=1), "sheet"), 'Sheet 1 is "data"')
    assert sr.fit("y ~ x", path, sheet="old").n == 10
    mentions(refusal(sr.fit, "y ~ x", path, sheet="figure"), "is a chart", '"data"')
    mentions(refusal(sr.fit, "y ~ x", path, sheet=3), "have no number")


def test_a_hidden_sheet_serves_if_it_alone_has_the_columns(tmp_path):
    book = book_of(cover=[["The wards"]], data=ROWS)
    book["data"].sheet_state = "hidden"
    mentions(finding(sr.fit("y ~ x", saved(book, tmp_path)), "sheet"), 'hidden sheet "data"')


def with_results(path, results):
    """Saves a result for each formula, in turn."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = "xl/worksheets/sheet1.xml"
    values = iter(results)
    parts[sheet] = re.sub(r"<v ?/>|<v></v>", lambda _: f"<v>{next(values)}</v>", parts[sheet].decode())
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("placeholder", ["", 0])
def test_formulas_without_results(placeholder, tmp_path):
    book = book_of(data=[[*ROWS[0], "twice"], *([*row, "=2*C2"] for row in ROWS[1:])])
    path = with_results(saved(book, tmp_path), [placeholder] * 30)
    assert estimates("y ~ x", path) == LINE
    mentions(refusal(sr.fit, "y ~ twice", path), "twice", "formulas", "30 rows", "recalculate")
    book["data"]["C2"] = "=1+1"
    path = with_results(saved(book, tmp_path), [placeholder] * 31)
    mentions(refusal(sr.fit, "y ~ x", path), "x holds formulas", "row 2")
    assert estimates("y ~ x", path, as_is=["x"]) == pytest.approx(np.polyfit(X[1:], Y[1:], 1)[::-1])


def test_formulas_with_results(tmp_path):
    book = book_of(data=[[*ROWS[0], "odd"], *([*row, "=MOD(ROW(),2)"] for row in ROWS[1:])])
    odd = np.arange(30) % 2
    path = with_results(saved(book, tmp_path), odd)
    assert estimates("y ~ odd", path) == pytest.approx(np.polyfit(odd, Y, 1)[::-1])


@pytest.mark.parametrize("place", ["Z100000", "XFD5000"])
def test_a_stray_cell_does_not_fill_the_range(place, tmp_path, monkeypatch):
    monkeypatch.delattr(workbooks, "_dense_rows")
    book = book_of(data=ROWS)
    book["data"][place] = "x"
    model = sr.fit("y ~ x", saved(book, tmp_path))
    assert model.coefficients["estimate"].to_numpy() == LINE
    assert [found["code"] for found in model.findings] == ["skipped-rows"]
    mentions(finding(model, "skipped-rows"), "outside the table")


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_merged_cell_serves_each_of_its_rows(suffix, tmp_path):
    frame = pd.DataFrame(
        {"arm": np.repeat(["a", "b", "a"], 10), "dose": np.repeat([1, 2, 4, 5, 7, 9], 5), "x": X, "y": Y}
    )
    path = tmp_path / f"data.{suffix}"
    frame.set_index(["arm", "dose", "x"]).to_excel(path, startrow=2, startcol=1, engine={"ods": "odf"}.get(suffix))
    if suffix == "ods":  # pandas leaves its cells empty, without merging them
        book = opendocument.load(str(path))
        rows = book.getElementsByType(table.TableRow)[3:]
        for column, span in ((1, 10), (2, 5)):
            for row in rows[::span]:
                row.childNodes[column].setAttribute("numberrowsspanned", span)
        book.save(str(path))
    model = sr.fit("y ~ arm + dose", path)
    design = np.column_stack([np.ones(30), frame["arm"] == "b", frame["dose"]])
    assert model.coefficients["estimate"].to_numpy() == pytest.approx(np.linalg.lstsq(design, Y)[0])
    mentions(finding(model, "sheet"), "arm and dose", "merged")


def test_merged_titles_headers_and_notes_add_no_rows(tmp_path):
    top = [["The wards"], ["ward", "Measured", None], [None, "y", "x"]]
    book = book_of(data=[*top, *ROWS[1:], [], ["Source: the ward records"]])
    for cells in ("A1:C1", "A2:A3", "B2:C2", "A35:C900"):
        book["data"].merge_cells(cells)
    model = sr.fit("y ~ x", saved(book, tmp_path))
    assert model.coefficients["estimate"].to_numpy() == LINE
    assert [found["code"] for found in model.findings] == ["skipped-rows"]
