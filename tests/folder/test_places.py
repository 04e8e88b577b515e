"""Links, pipes and the home folder, all inside the test's own folder."""

import os
import shutil
import stat

import pytest
from support import BIRTHS, mentions, refusal

import statreport as sr
from statreport.system import writing

needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="this system has no named pipes")


@pytest.fixture(scope="module")
def result():
    return sr.analyze("bwt ~ age", BIRTHS, bootstrap=0)


@pytest.fixture
def predict(result, study, command):
    result.save("results.json")
    return lambda place, status=0: command("predict", ".", "birthwt.csv", "-o", place, status=status)


@pytest.mark.parametrize("exists", [True, False])
def test_a_link_is_written_through(exists, result, predict, study):
    (study / "shared").mkdir()
    link, target = study / "link.csv", study / "shared/table.csv"
    if exists:
        target.write_text("old")
    link.symlink_to(target)
    predict(link)
    assert link.is_symlink() and len(target.read_text().splitlines()) == 190
    result.save(link)
    assert link.is_symlink() and "Intercept" in target.read_text()


def test_a_link_to_an_input_or_to_itself_is_refused(predict, study):
    (study / "link.csv").symlink_to("birthwt.csv")
    mentions(predict("link.csv", status=2), "one of the inputs")
    (study / "loop.csv").symlink_to("loop.csv")
    mentions(predict("loop.csv", status=2), "is a link")
    assert (study / "birthwt.csv").read_bytes() == BIRTHS.read_bytes()


@needs_pipes
def test_a_pipe_is_written_through(result, predict, study):
    pipe = study / "pipe.csv"
    os.mkfifo(pipe)
    reading = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)  # both tables fit into the pipe's buffer
    for write, expected in ((predict, b"mean"), (result.save, b"Intercept")):
        write(pipe)
        assert stat.S_ISFIFO(pipe.stat().st_mode) and expected in os.read(reading, 1 << 16)
    os.close(reading)


@needs_pipes
def test_a_pipe_that_nobody_reads_is_refused(result, tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "READER_SECONDS", 0)
    os.mkfifo(tmp_path / "pipe.csv")
    mentions(refusal(result.save, tmp_path / "pipe.csv"), "no program is reading")


def test_a_link_inside_an_output_folder_is_refused(study, command):
    (study / "report").mkdir()
    (study / "mine.md").write_text("mine")
    (study / "report/report.md").symlink_to(study / "mine.md")
    mentions(command("run", status=2), "report.md is a link")
    assert (study / "report/report.md").is_symlink() and (study / "mine.md").read_text() == "mine"


def test_a_tilde_is_the_home_folder_in_every_path(study, tmp_path, command, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(home))
    shutil.copy(BIRTHS, home / "data.csv")
    (home / "text.md").write_text("# Discussion\n\nIt went well.\n")
    options = ("--bootstrap=0", "--validation=~/data.csv", "--text=~/text.md")
    command("report", "~/data.csv", "bwt ~ age", *options, "-o", "~/out")
    command("verify", "~/out", "--data=~/data.csv")
    command("predict", "~/out", "~/data.csv", "-o", "~/predicted.csv")
    command("render", "~/out", "--format=csv", "-o", "~/tables")
    command("init", "~/data.csv", "bwt ~ age", *options, "-o", "~/new.toml")
    sr.run("~/new.toml")
    (study / "study.toml").write_text('data = "~/data.csv"\nformula = "bwt ~ age"\nbootstrap = 0\n')
    sr.run(study, "~/again")
    sr.load("~/again").save("~/saved.json")
    sr.fit("bwt ~ age", "~/data.csv").predict("~/data.csv")
    analysed = sr.analyze("bwt ~ age", "~/data.csv", bootstrap=0, validation="~/data.csv", text="~/text.md")
    mentions(refusal(analysed.save, "~/data.csv"), "one of the inputs")
    made = {"out", "predicted.csv", "tables", "new.toml", "again", "saved.json"}
    made |= {"new-codebook.csv", "study.schema.json"}
    assert {path.name for path in home.iterdir()} == made | {"data.csv", "text.md"}
    assert not list(tmp_path.rglob("~"))
