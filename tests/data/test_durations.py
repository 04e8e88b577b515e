"""Durations are days, in whatever form a file holds them, and the report says so."""

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from odf import opendocument, table
from openpyxl.utils.datetime import CALENDAR_MAC_1904
from support import estimates, finding, markdown, mentions, refusal

import statreport as sr

RANDOM = np.random.default_rng(4)
Y = RANDOM.normal(size=40)
SECONDS = np.array([0, 86_400, 70 * 86_400, *RANDOM.integers(200_000, size=37)])
CLOCKS = [f"{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}" for seconds in SECONDS]


def check(data, seconds=SECONDS):
    model = sr.fit("y ~ wait", data)
    assert model.coefficients["estimate"].to_numpy() == pytest.approx(np.polyfit(seconds / 86_400, Y, 1)[::-1])
    mentions(finding(model, "number-format"), "wait", "days")


@pytest.mark.parametrize(
    ("suffix", "display"),
    [
        ("sav", "TIME8"),
        ("sav", "DTIME11"),
        ("sav", "MTIME5"),
        ("xpt", "TIME8."),
        ("xpt", "MMSS5."),
        ("dta", "%tcHH:MM"),
    ],
)
def test_labelled_files(suffix, display, tmp_path):
    write = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}[suffix]
    seconds = SECONDS - 5000
    frame = pd.DataFrame({"y": Y, "wait": seconds * (1000.0 if suffix == "dta" else 1.0)})
    write(frame, str(path := tmp_path / f"data.{suffix}"), variable_format={"wait": display})
    check(path, seconds)


@pytest.mark.parametrize("display", ["h:mm:ss", "[h]:mm", "mm:ss"])
@pytest.mark.parametrize("kind", ["under a day", "longer", "from 1904"])
def test_xlsx(display, kind, tmp_path):
    seconds = SECONDS % 86_400 if kind == "under a day" else SECONDS
    book = openpyxl.Workbook()
    if kind == "from 1904":
        book.epoch = CALENDAR_MAC_1904
    book.active.append(["y", "wait"])
    for row in zip(Y, seconds / 86_400, strict=True):
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = display
    book.save(tmp_path / "data.xlsx")
    check(tmp_path / "data.xlsx", seconds)


def test_ods(tmp_path):
    sheet = table.Table(name="data")
    rows = [[{"valuetype": "string", "stringvalue": name} for name in ("y", "wait")]]
    for y, clock in zip(Y, CLOCKS, strict=True):
        stored = "PT{:0>2}H{}M{}S".format(*clock.split(":"))
        rows.append([{"valuetype": "float", "value": y}, {"valuetype": "time", "timevalue": stored}])
    for cells in rows:
        sheet.addElement(row := table.TableRow())
        for cell in cells:
            row.addElement(table.TableCell(**cell))
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save(str(tmp_path / "data.ods"))
    check(tmp_path / "data.ods")


def test_text():
    check({"y": Y, "wait": CLOCKS})
    check({"y": Y, "wait": [f"-{clock}" for clock in CLOCKS]}, -SECONDS)


def test_hours_or_minutes_are_asked_about_but_a_few_slots_are_levels():
    data = {"y": Y, "wait": [f"{minute % 20}:30" for minute in range(40)]}
    mentions(refusal(sr.fit, "y ~ wait", data), '"0:30"', "minutes and seconds", "categorical")
    assert len(estimates("y ~ wait", data, categorical=["wait"])) == 20
    assert len(estimates("y ~ titre", {"y": Y, "titre": ["1:10", "1:20", "1:40", "1:80"] * 10})) == 4


def test_no_label_names_another_unit(tmp_path):
    frame = pd.DataFrame({"y": Y, "wait": 1.0 * SECONDS})
    labels = {"column_labels": {"wait": "Waiting time (hh:mm)"}, "variable_format": {"wait": "TIME8"}}
    pyreadstat.write_sav(frame, str(path := tmp_path / "data.sav"), **labels)
    text = markdown(sr.analyze("y ~ wait", path, bootstrap=0), tmp_path)
    assert "hh:mm" not in text
    mentions(text, "Waiting time", "per day")
    mentions(refusal(sr.fit, "y ~ wait", path, labels={"wait": "Wait (hours)"}), '"wait_hours" = "wait * 24"')
    found = estimates("y ~ wait_hours", path, derive={"wait_hours": "wait * 24"}, labels={"wait_hours": "Wait (hours)"})
    assert found == pytest.approx(np.polyfit(SECONDS / 3600, Y, 1)[::-1])
