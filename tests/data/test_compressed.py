"""Compressed text is read as it is unpacked, and nothing compressed may grow without limit."""

import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import estimates, mentions, refusal

import statreport as sr
from statreport import limits
from statreport.data.reading import workbooks

Y, X = np.random.default_rng(10).normal(size=(2, 6000)).round(3)
FRAME = pd.DataFrame({"y": Y, "x": X, "town": "Köln"})


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100_000)


@pytest.mark.parametrize("name", ["data.csv.gz", "DATA.TSV.GZ", "data.csv.bz2", "data.txt.xz"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_compressed_text(name, encoding, tmp_path, low_limit):
    FRAME.to_csv(tmp_path / name, index=False, sep=";", decimal=",", encoding=encoding)
    found = estimates("y ~ x", tmp_path / name, select='town == "Köln"')
    assert found == pytest.approx(np.polyfit(X, Y, 1)[::-1])


def test_what_cannot_be_unpacked(tmp_path):
    FRAME.to_csv(path := tmp_path / "data.csv.gz")
    path.write_bytes(path.read_bytes()[:-100])
    mentions(refusal(sr.fit, "y ~ x", path), "data.csv.gz", "cannot be read")
    FRAME.to_csv(tmp_path / "data.zip")
    FRAME.to_stata(tmp_path / "data.dta.gz")
    for name in ("data.zip", "data.dta.gz"):
        mentions(refusal(sr.fit, "y ~ x", tmp_path / name), name, "Unpack it")


def test_text_past_the_limit(tmp_path, low_limit):
    FRAME[:50].assign(note="a" * 50_000).to_csv(tmp_path / "data.csv.gz")
    mentions(refusal(sr.fit, "y ~ x", tmp_path / "data.csv.gz"), "limit", "Unpack it")


def edited(path, part, change):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts[part] = change(parts[part].decode())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(("suffix", "part"), [("xlsx", "xl/worksheets/sheet1.xml"), ("ods", "content.xml")])
def test_a_workbook_past_the_limit(suffix, part, tmp_path, low_limit):
    FRAME[:20].to_excel(path := tmp_path / f"data.{suffix}", engine={"ods": "odf"}.get(suffix))
    assert sr.fit("y ~ x", path).n == 20
    mentions(refusal(sr.fit, "y ~ x", edited(path, part, lambda xml: xml + " " * 5_000_000)), "limit", "CSV")


def test_one_long_text_in_many_cells(tmp_path, low_limit):
    FRAME[:200].to_excel(path := tmp_path / "data.xlsx", engine="openpyxl", index=False)
    sheet = "xl/worksheets/sheet1.xml"
    edited(path, sheet, lambda xml: re.sub(r'(<c r="C\d+")[^>]*>.*?</c>', r'\1 t="s"><v>0</v></c>', xml))
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/SharedStrings.xml", f"<sst><si><t>{'a' * 30_000}</t></si></sst>")
    mentions(refusal(sr.fit, "y ~ x", path), "limit", "CSV")


def test_repeated_rows_of_an_ods_file(tmp_path):
    FRAME[:20].to_excel(path := tmp_path / "data.ods", engine="odf", index=False)

    def ending_with(cell):
        row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
        return edited(path, "content.xml", lambda xml: xml.replace("</table:table>", f"{row}</table:table>"))

    cell = '<table:table-cell table:number-columns-repeated="1024" {}/>'
    assert sr.fit("y ~ x", ending_with(cell.format(""))).n == 20
    mentions(refusal(sr.fit, "y ~ x", ending_with(cell.format('office:value-type="float" office:value="1"'))), "limit")


def test_a_stray_cell_in_a_sheet_that_states_no_range(tmp_path, monkeypatch):
    monkeypatch.delattr(workbooks, "_dense_rows")
    book = openpyxl.Workbook()
    for row in [["y", "x"], *zip(Y[:20], X[:20], strict=True)]:
        book.active.append(row)
    book.active["XFD1"] = None
    book.active["ZZ5000"] = "stray"
    book.save(path := tmp_path / "data.xlsx")
    assert (
        sr.fit("y ~ x", edited(path, "xl/worksheets/sheet1.xml", lambda xml: re.sub("<dimension.*?>", "", xml))).n == 20
    )


@pytest.mark.parametrize("suffix", ["parquet", "dta"])
def test_more_cells_than_can_be_analysed(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "DESIGN_CELLS", 10_000)
    (FRAME.to_parquet if suffix == "parquet" else FRAME.to_stata)(path := tmp_path / f"data.{suffix}")
    mentions(refusal(sr.fit, "y ~ x", path), path.name, "6,000 rows", "limit")
