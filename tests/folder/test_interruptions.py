"""A run that is killed, or that meets another, leaves one run's files."""

import itertools
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import contents, mentions, refusal

import statreport as sr
from statreport.cli import commands
from statreport.system import writing

KILLED = 9
DYING = f"""
import os, sys
from pathlib import Path
replace, left = os.replace, int(sys.argv[1])
def dying(source, target):
    global left
    left -= ".statreport" in str(source) + str(target)
    if left < 0:
        os._exit({KILLED})
    replace(source, target)
os.replace = dying
"""
OLD = {"report.md": b"old", "results.json": b"old", "figures/gone.svg": b"old"}
NEW = {"report.md": b"new", "results.json": b"new", "tables/terms.csv": b"new"}
WRITE = f"from statreport.system import writing; writing.write_files(Path(sys.argv[2]), {NEW}, stale={list(OLD)})"
RECOVER = "from statreport.system import writing; writing.settle(Path(sys.argv[2]))"
COMMAND = "from statreport.cli import main; main(sys.argv[2:])"


def killed_after(renames, program, *arguments):
    """Whether the program was still renaming then."""
    child = subprocess.run([sys.executable, "-c", DYING + program, str(renames), *arguments], capture_output=True)
    assert child.returncode in (0, KILLED), child.stderr
    return child.returncode == KILLED


def visible(folder):
    return {name: content for name, content in contents(folder).items() if not name.startswith(".")}


def test_a_kill_at_any_rename_mixes_nothing_and_is_undone(tmp_path):
    writing.write_files(tmp_path, OLD)
    for renames in itertools.count():
        if not killed_after(renames, WRITE, tmp_path):
            break
        assert len(set(visible(tmp_path).values())) <= 1
        writing.settle(tmp_path)
        assert contents(tmp_path) == OLD
    assert renames > len(OLD) + len(NEW)
    assert contents(tmp_path) == NEW


def test_a_kill_during_the_recovery_is_recovered_too(tmp_path):
    writing.write_files(tmp_path, OLD)
    assert killed_after(6, WRITE, tmp_path)
    assert killed_after(3, RECOVER, tmp_path)
    writing.settle(tmp_path)
    assert contents(tmp_path) == OLD


def test_a_file_saved_after_the_kill_stays(tmp_path):
    writing.write_files(tmp_path, OLD)
    assert killed_after(5, WRITE, tmp_path)
    (tmp_path / "report.md").write_bytes(b"mine")
    writing.settle(tmp_path)
    assert contents(tmp_path) == OLD | {"report.md": b"mine"}


@pytest.mark.slow
def test_whatever_comes_next_recovers_a_killed_run(study, command):
    command("run")
    before = contents(study / "report")
    assert killed_after(len(before) + 2, COMMAND, "report", "birthwt.csv", "bwt ~ age", "--bootstrap", "0")
    assert not (study / "report/results.json").exists()
    for name in ("loaded", "rendered", "rerun"):
        shutil.copytree("report", name)
    command("verify", ".")
    sr.load("loaded")
    command("render", "rendered")
    command("run", "-o", "rerun")
    for name in ("report", "loaded", "rendered", "rerun"):
        assert contents(study / name) == before


@pytest.mark.parametrize("journal", ["{", '{"../elsewhere.txt": null}'])
def test_a_damaged_journal_changes_nothing(journal, tmp_path):
    staging = tmp_path / "report" / writing.STAGING
    staging.mkdir(parents=True)
    (staging / writing.JOURNAL).write_text(journal)
    (staging / "old0").write_text("earlier")
    before = contents(tmp_path)
    mentions(refusal(sr.load, tmp_path / "report"), "cannot be undone", "run the study again")
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_a_second_run_waits_for_the_first(study, command):
    """The first stops in the middle of its renames until the second has found the lock taken."""
    pausing = """
import os, sys
from statreport.cli import main
replace = os.replace
def pausing(source, target):
    if os.path.basename(source) == "new2":
        print("renaming", flush=True)
        input()
    replace(source, target)
os.replace = pausing
sys.exit(main(["run", "--format", "tex"]))
"""
    waiting = """
import sys, filelock
from statreport.cli import main
acquire = filelock.FileLock.acquire
def announcing(lock, timeout):
    try:
        return acquire(lock, timeout=0)
    except filelock.Timeout:
        print("waiting", flush=True)
        return acquire(lock, timeout=timeout)
filelock.FileLock.acquire = announcing
sys.exit(main(["report", "birthwt.csv", "bwt ~ age", "--bootstrap", "0"]))
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", pausing], **pipes) as first:
        assert first.stdout.readline().strip() == b"renaming"
        with subprocess.Popen([sys.executable, "-c", waiting], **pipes) as second:
            said = second.stdout.readline().strip()
            first.communicate(b"\n")
            second.communicate()
    assert (said, first.returncode, second.returncode) == (b"waiting", 0, 0)
    assert sr.load("report").to_dict()["models"][0]["formula"] == "bwt ~ age"
    assert b"odds" not in (study / "report/report.tex").read_bytes()
    assert {path.name for path in study.glob("report/.*")} <= {".statreport-reuse"}
    command("verify", "report")


def test_threads_take_turns(tmp_path):
    def write(number):
        for _ in range(5):
            writing.write_files(tmp_path, dict.fromkeys(NEW, bytes(number)))
            with writing.locked(tmp_path):
                assert len(set(visible(tmp_path).values())) == 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert set(contents(tmp_path)) == set(NEW)


def test_no_run_gets_in_between_renders_reading_and_writing(study, command, monkeypatch):
    command("run")
    monkeypatch.setattr(writing, "WAIT_SECONDS", 0)
    messages = []

    def load_and_be_disturbed(path):
        other = threading.Thread(target=lambda: messages.append(refusal(writing.write_files, path, NEW)))
        other.start()
        other.join()
        return sr.load(path)

    monkeypatch.setattr(commands, "load", load_and_be_disturbed)
    command("render", "report", "--format", "csv")
    mentions(messages[0], "Another run", "write to another folder")


def test_a_folder_that_cannot_be_locked_still_verifies(study, command):
    command("run")
    os.mkdir(study / "report" / writing.LOCK)  # even for a user whom permissions do not bind
    command("verify", "report")
    mentions(command("run", status=2), "Cannot write", "Nothing there was changed")
