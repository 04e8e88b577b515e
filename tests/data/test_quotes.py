"""Quoted cells of several lines are read. Stray quotes and rows with an extra cell are refused, wherever they are."""

import numpy as np
import pandas as pd
import pytest
from support import estimates, mentions, refusal

import statreport as sr

Y, X = np.random.default_rng(9).normal(size=(2, 7000)).round(3)
NOTES = [
    "Paid\nabout 1,200 a year",
    "Paid\nfrom 1,200 to 1,300 a year",
    "a,b\nc,d\n\ne,f",
    "12 High St\nLondon,UK\n1,5",
    'He said "no"\r\nand left;at once',
    "ends in a break\n",
    "1\n2\n3",
]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("order", [["y", "x", "note"], ["note", "y", "x"], ["y", "note", "x"]], ids="-".join)
@pytest.mark.parametrize("rows", [30, 7000])
def test_cells_of_several_lines(separator, order, rows, tmp_path):
    frame = pd.DataFrame({"y": Y, "x": X, "note": "none"})[:rows]
    frame.loc[[0, 1, 5, *range(rows - 20, rows, 2)], "note"] = np.resize(NOTES, 13)
    frame[order].to_csv(tmp_path / "data.csv", index=False, sep=separator)
    assert estimates("y ~ x", tmp_path / "data.csv") == pytest.approx(np.polyfit(X[:rows], Y[:rows], 1)[::-1])


def saved(folder, notes, last="ok"):
    lines = [f"{y},{notes.get(row, 'none')},{x},{last}" for row, (y, x) in enumerate(zip(Y, X, strict=True), 2)]
    (folder / "data.csv").write_text("\n".join(["y,note,x,last", *lines, ""]))
    return folder / "data.csv"


@pytest.mark.parametrize("row", [2, 720, 6500, 7000])
@pytest.mark.parametrize("note", ["a, b", 'pipes 5", 6"', '"a"b",c"'])
@pytest.mark.parametrize("last", ["ok", ""])
def test_a_long_row(row, note, last, tmp_path):
    mentions(refusal(sr.fit, "y ~ x", saved(tmp_path, {row: note}, last)), f"Row {row} ", "5 cells")


def test_inches_and_one_trailing_separator_are_harmless(tmp_path):
    path = saved(tmp_path, {9: '5" nail', 6500: '5" by 6"', 6600: '5" nail'})
    path.write_text(path.read_text().replace("ok\n", "ok,\n", 1))
    assert estimates("y ~ x", path) == pytest.approx(np.polyfit(X, Y, 1)[::-1])


@pytest.mark.parametrize("row", [2, 6500])
@pytest.mark.parametrize(("later", "gap"), [("none", 1), ('"', 1), ('"', 3), ('6"', 1), ('"a"', 1), ('"a, b"', 4)])
@pytest.mark.parametrize("note", ['"', '"tall'])
def test_a_stray_quote(row, note, later, gap, tmp_path):
    mentions(refusal(sr.fit, "y ~ x", saved(tmp_path, {row: note, row + gap: later})), f"line {row} ", "quot")
