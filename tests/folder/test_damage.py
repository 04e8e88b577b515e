"""A damaged results.json or study.toml gets a plain message."""

import json
import shutil

import pytest
from support import ROOT, mentions, refusal

import statreport as sr


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ROOT / "tests/formats/1", tmp_path / "study") / "report"


@pytest.mark.parametrize("content", [b"", b'{"format": 1, "findi', b"\x00\xff\xfe\x81", b"[]", b"<<<<<<< HEAD\n{}"])
def test_results_that_are_not_results(content, folder, command):
    (folder / "results.json").write_bytes(content)
    for arguments in (["verify"], ["render"], ["predict", folder.parent / "data.csv"]):
        mentions(command(arguments[0], folder, *arguments[1:], status=2), "results.json", "damaged", "run the study")


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (["findings"], None),
        (["models"], []),
        (["models"], [3]),
        (["data"], {}),
        (["table1"], "x"),
        (["models", 0, "effects"], [{}]),
        (["models", 0, "effects", 1, "estimate"], "x"),
        (["models", 0, "outcomes"], []),
    ],
)
def test_results_with_a_wrong_part(path, value, folder):
    content = place = json.loads((folder / "results.json").read_bytes())
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    (folder / "results.json").write_text(json.dumps(content))
    for use in (repr, lambda result: result.save(folder / "new.md")):
        message = refusal(lambda use=use: use(sr.load(folder)))
        mentions(message, "results.json is damaged", "run the study again")
        assert "Error" not in message


@pytest.mark.parametrize(
    "content", [b"", b'formula = "ill ~', b"\xff\xfe\x81", b"resolved = 3", b"[resolved]\nfiles = 1"]
)
def test_a_damaged_record_of_the_run(content, folder, command):
    (folder / "study.toml").write_bytes(content)
    mentions(command("verify", folder, status=2), "study.toml is damaged", "move it away")
    mentions(command("run", folder.parent, status=2), "study.toml is damaged", "move it away")
    mentions(command("render", folder, "--format", "csv"), "Warning", "study.toml is damaged")
    assert (folder / "study.toml").read_bytes() == content


def test_tables_of_results_that_lack_one(folder, command):
    content = json.loads((folder / "results.json").read_bytes())
    del content["models"][0]["risks"]
    (folder / "results.json").write_text(json.dumps(content))
    mentions(command("render", folder, "--format", "csv", status=2), "results.json is damaged")


@pytest.mark.slow
def test_the_remedies_work(study, command):
    command("run")
    (study / "report/results.json").write_text("{")
    (study / "report/study.toml").unlink()
    command("run")
    command("verify", "report")
