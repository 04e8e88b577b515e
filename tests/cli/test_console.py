"""Consoles that are not UTF-8."""

import io
import sys

import pandas as pd
import pytest
from support import mentions

import statreport as sr
from statreport.cli import main
from statreport.render.console import for_console


def console(monkeypatch, encoding):
    stream = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stream)
    return stream.buffer


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
def test_a_command_prints_its_minus_signs(encoding, study, monkeypatch):
    printed = console(monkeypatch, encoding)
    options = ["--exposure", "age", "--bootstrap=0", "--covariance=model", "--style=apa"]
    assert main(["report", "birthwt.csv", "bwt ~ age", *options]) == 0
    text = " ".join(printed.getvalue().decode(encoding).split())
    mentions(text, "-7.")  # R's lm: a slope of 12.4 with limits of -7.3 and 32.2
    assert "?" not in text and "\\" not in text


def test_python_objects_print(study, monkeypatch):
    printed = console(monkeypatch, "cp1252")
    print(sr.analyze("bwt ~ smoke", "birthwt.csv", bootstrap=0))
    mentions(printed.getvalue().decode("cp1252"), "-284")  # R's lm: -283.8


@pytest.mark.parametrize(
    ("encoding", "shown"),
    [("cp1252", "-1 × 10^-12, >=30, é, \\u4e2d"), ("utf-8", "−1 × 10⁻¹², ≥30, é, 中")],
)
def test_only_what_the_console_lacks_is_spelled_out(encoding, shown, monkeypatch):
    console(monkeypatch, encoding)
    assert for_console("−1 × 10⁻¹², ≥30, é, 中") == shown


def test_an_exponent_is_spelled_out_whole(monkeypatch):
    console(monkeypatch, "cp1252")
    assert for_console("R² and 10¹⁵") == "R² and 10^15"


def test_redirected_predictions_keep_their_labels(study, monkeypatch):
    births = pd.read_csv("birthwt.csv")
    births.assign(low=births["low"].map({"Yes": "低", "No": "正常"})).to_csv("labelled.csv", index=False)
    sr.analyze("low ~ lwt", pd.read_csv("labelled.csv"), bootstrap=0, event="低").save("results.json")
    printed = console(monkeypatch, "cp1252")
    assert main(["predict", "results.json", "birthwt.csv"]) == 0
    mentions(printed.getvalue().decode(), "正常")
