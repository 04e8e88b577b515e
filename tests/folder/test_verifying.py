import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import mentions

from statreport.folder.file_hashes import digest


@pytest.fixture
def ran(study, command):
    command("run", "study.toml")
    return study


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def as_if_from_elsewhere(folder, factor):
    """Results with another version and rounding, and the hash that such a run would have recorded."""
    path = folder / "results.json"
    content, before = json.loads(path.read_bytes()), digest(path.read_bytes())
    content["versions"]["numpy"] = "1.0.0"
    content["models"][0]["coefficients"][1]["estimate"] *= factor
    path.write_text(json.dumps(content))
    edit(folder / "study.toml", before, digest(path.read_bytes()))


@pytest.mark.slow
def test_a_moved_study_verifies(ran, command):
    moved = shutil.copytree(ran, ran.parent / "else where")
    (ran / "birthwt.csv").unlink()
    mentions(command("verify", moved / "report"), "Verified")
    mentions(command("verify", "report", status=2), "--data")
    command("verify", "report", "--data", moved / "birthwt.csv")


@pytest.mark.slow
def test_changed_data(ran, command):
    edit(ran / "birthwt.csv", "No,19,182", "No,19,192")
    mentions(command("verify", "report", status=1), "The data changed", ".estimate was", "and is now")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["report.html", "report.md", "figures/bootstrap.svg", "results.json"])
def test_a_file_edited_by_hand(name, ran, command):
    edit(ran / "report" / name, "smoke", "smoking")
    mentions(command("verify", "report", status=1), f"{name} was edited")


@pytest.mark.slow
def test_an_edit_is_found_even_with_its_hash_put_right(ran, command):
    path = ran / "report/report.md"
    before = digest(path.read_bytes())
    edit(path, "189", "198")
    edit(ran / "report/study.toml", before, digest(path.read_bytes()))
    mentions(command("verify", "report", status=1), "report.md is not what results.json gives")


@pytest.mark.slow
def test_a_changed_study(ran, command):
    edit(ran / "study.toml", "200", "300")
    mentions(command("verify", ".", status=1), "has changed since the report was written: bootstrap")


def test_another_machines_rounding_passes_and_its_versions_are_reported(ran, command):
    as_if_from_elsewhere(ran / "report", 1 + 1e-9)
    mentions(command("verify", "report"), "numpy was 1.0.0", "tolerance")


@pytest.mark.slow
def test_a_changed_number_is_given_old_and_new(ran, command):
    as_if_from_elsewhere(ran / "report", 1.001)
    mentions(command("verify", "report", status=1), "coefficients[smoke Yes].estimate was 0.671", "is now 0.670")


@pytest.mark.slow
def test_a_format_rendered_later_is_covered(ran, command):
    command("render", "report", "--format", "docx")
    command("verify", "report")
    (ran / "report/report.docx").write_bytes(b"edited")
    mentions(command("verify", "report", status=1), "report.docx was edited")


@pytest.mark.slow
@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
@pytest.mark.parametrize("windows_lines", [0, 20, -1])
def test_converted_line_endings_are_no_change(ending, windows_lines, study, command):
    data = study / "birthwt.csv"
    data.write_bytes(data.read_bytes().replace(b"\n", b"\r\n", windows_lines))
    (study / "text.md").write_text("# Discussion\n\nOne line,\nand another.\n")
    edit(study / "study.toml", "bootstrap = 200", 'bootstrap = 0\ntext = "text.md"')
    command("run", "--format", "csv")
    for path in filter(Path.is_file, study.rglob("*.*")):
        path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", ending))
    command("verify", ".")

    data.write_bytes(data.read_bytes().replace(b"No,19,182", b"No,19,192"))
    (study / "report/report.md").write_bytes((study / "report/report.md").read_bytes() + ending)
    mentions(command("verify", ".", status=1), "The data changed", "report.md was edited")


@pytest.mark.slow
def test_a_converted_binary_file_is_a_change(ran, command):
    command("render", "report", "--figure", "forest", "--format", "png")
    path = ran / "report/figures/forest.png"
    path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n"))
    mentions(command("verify", "report", status=1), "forest.png was edited")


@pytest.mark.slow
def test_a_folder_of_parquet_parts(study, command):
    (study / "parts").mkdir()
    births = pd.read_csv("birthwt.csv")
    births[:100].to_parquet("parts/part-0.parquet")
    births[100:].to_parquet("parts/part-1.parquet")
    command("report", "parts", "low ~ age", "--bootstrap", 0)
    command("verify", "report")
    births[101:].to_parquet("parts/part-1.parquet")
    mentions(command("verify", "report", status=1), "The data changed")
