"""A long text file is read in runs. Whatever it holds, the table is the one that reading row by row gives."""

import numpy as np
import pandas as pd
import pytest

from statreport.data.reading import delimited, header_and_body
from statreport.data.reading.columns import type_column
from statreport.data.reading.regular_rows import RegularRows
from statreport.data.reading.sources import read_table
from statreport.data.reading.table import Wanted
from statreport.errors import StatReportError
from statreport.study.options import Study

ROWS = 3000
CELLS = ["", " ", "NA", ".", "n/a", "inf", "007", "1e3", " 4", "word", '"a, b"', '5" nail', "12345678901234567890", "é"]
LINES = [
    "",
    "{s}{s}{s}{s}",
    "Total{s}1{s}2{s}3{s}4",
    "1{s}2",
    "1{s}2{s}3{s}4{s}5{s}6",
    '1{s}2{s}3{s}"two\nlines"{s}5',
    "{header}",
]


def text_of(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": random.permutation(ROWS),
            "x": random.normal(size=ROWS).round(random.choice([2, 6, 20])),
            "count": random.integers(100_000, size=ROWS),
            "group": random.choice(["a", "None", "b c", "1.0"], ROWS),
            "few": random.integers(3, size=ROWS),
        }
    )
    frame["x"] = frame["x"].mask(random.random(ROWS) < random.choice([0, 0.001, 0.2]))
    frame = frame[random.permutation(list(frame))]
    separator, mark = [(",", "."), (";", ","), ("\t", ".")][seed % 3]
    style = {"quoting": int(random.choice([0, 2])), "na_rep": random.choice(["", "NA"]), "lineterminator": "\n"}
    lines = frame.to_csv(index=False, sep=separator, decimal=mark, **style).splitlines()
    for _ in range(random.integers(3)):
        row = random.integers(600, ROWS)
        cells = lines[row].split(separator)
        cells[random.integers(5)] = random.choice(CELLS)
        lines[row] = separator.join(cells)
    for _ in range(random.integers(3)):
        lines.insert(
            random.choice([random.integers(600, ROWS), len(lines)]),
            random.choice(LINES).format(s=separator, header=lines[0]),
        )
    return random.choice(["\n", "\r\n"]).join(lines) + random.choice(["", "\n"])


def read(path, names):
    study = Study(formula="y ~ x")
    try:
        table = read_table(path, Wanted(names), study)
        columns = [type_column(table, name, study, as_levels=name in ("id", "group")) for name in names]
    except StatReportError as refusal:
        return str(refusal)
    values = [[repr(value) for value in np.asarray(column.values).tolist()] for column in columns]
    return list(table.row_numbers), table.findings, values, [column.findings for column in columns]


@pytest.mark.parametrize("seed", range(60))
def test_runs_change_nothing(seed, tmp_path, monkeypatch):
    path = tmp_path / "long.csv"
    path.write_bytes(text_of(seed).encode())
    names = [["id", "x", "count", "group", "few"], ["x", "group"], ["count"]][seed // 3 % 3]
    monkeypatch.setattr(delimited, "FIRST_PIECE", 4000)
    monkeypatch.setattr(header_and_body, "GLIMPSED_ROWS", 550)
    runs = []
    quick = RegularRows.__call__
    monkeypatch.setattr(RegularRows, "__call__", lambda *given: runs.append(quick(*given)) or runs[-1])
    in_runs = read(path, names)
    monkeypatch.setattr(RegularRows, "__call__", lambda *given: None)
    assert in_runs == read(path, names)
    assert any(runs) or isinstance(in_runs, str) or seed % 3 == 1


def test_every_digit_is_kept(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 2)) * [1, 1e-5], columns=["x", "tiny"])
    frame.to_csv(tmp_path / "digits.csv", index=False)
    table = read_table(tmp_path / "digits.csv", Wanted(["x", "tiny"]), Study())
    assert all((table.cells[name].numbers == frame[name]).all() for name in frame)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("late", [["word"], ["True"] * 3, ["18446744073709551615"], ["", "0.5"]])
def test_whole_numbers_may_turn_into_anything(late, tmp_path, monkeypatch):
    """pandas guesses a type for each part of a run, and these rows fill more than one part."""
    cells = [*map(str, range(70_000)), *late, *map(str, range(50))]
    path = tmp_path / "long.csv"
    path.write_text("count,a,b,c,d,e,f,g\n" + "".join(f"{cell},,,,,,,\n" for cell in cells))
    monkeypatch.setattr(delimited, "FIRST_PIECE", 1 << 23)
    in_runs = read(path, ["count"])
    monkeypatch.setattr(RegularRows, "__call__", lambda *given: None)
    assert in_runs == read(path, ["count"])
