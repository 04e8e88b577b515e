"""The output folder is replaced whole or not at all, and inputs are never touched."""

import errno
import os

import pytest
from support import contents, mentions, refusal

import statreport as sr


def failing(function, call, failure):
    calls = []

    def replacement(*arguments):
        calls.append(arguments)
        if len(calls) == call:
            raise failure
        return function(*arguments)

    return replacement


@pytest.mark.parametrize("step", ["fsync", "replace"])
@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(errno.ENOSPC, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failed_write_leaves_the_earlier_report_whole(step, failure, status, study, command, monkeypatch):
    command("run")
    before = contents(study)
    monkeypatch.setattr(os, step, failing(getattr(os, step), 4, failure))
    command("run", "--seed", 2, "--format", "csv", status=status)
    assert contents(study) == before


def test_bad_input_leaves_the_earlier_report_whole(study, command):
    command("run")
    before = contents(study)
    command("report", "birthwt.csv", "low ~ smok", status=2)
    assert contents(study) == before


def test_no_input_is_overwritten(study, command):
    before = contents(study)
    mentions(command("run", "-o", ".", status=2), "would be overwritten")
    mentions(command("report", "birthwt.csv", "low ~ age", "-o", ".", status=2), "would be overwritten")
    mentions(refusal(sr.analyze("low ~ age", "birthwt.csv", bootstrap=0).save, "birthwt.csv"), "one of the inputs")
    assert contents(study) == before


def test_a_link_does_not_lead_the_output_elsewhere(study, command):
    (study / "report").mkdir()
    (study / "report/figures").symlink_to(study.parent)
    mentions(command("run", status=2), "leads outside")


def test_a_later_run_leaves_no_old_numbers_and_keeps_the_users_files(study, command):
    command("run", "--format", "tex")
    (study / "report/figures/mine.png").write_text("mine")
    command("report", "birthwt.csv", "bwt ~ age", "--bootstrap", 0)
    files = contents(study / "report")
    assert b"odds" not in files["report.tex"]
    assert "figures/bootstrap.svg" not in files and files["figures/mine.png"] == b"mine"
