"""The output folder is replaced whole or not at all, and inputs are never touched."""

import errno
import os
import sys

import pytest
from support import contents, mentions, refusal

import statreport as sr


@pytest.fixture
def no_analysis(monkeypatch):
    monkeypatch.setattr("statreport.analysis.plan.Plan.of", lambda *_: pytest.fail("The analysis began."))


def failing(function, call, failure):
    calls = []

    def replacement(*arguments):
        calls.append(arguments)
        if len(calls) == call:
            raise failure
        return function(*arguments)

    return replacement


@pytest.mark.slow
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


@pytest.mark.parametrize("blocked", ["report/.statreport-lock", "report/report.docx", "report/results.json"])
def test_a_place_that_cannot_be_written_is_found_before_the_analysis(blocked, study, command, no_analysis):
    (study / blocked).mkdir(parents=True)  # even for a user whom permissions do not bind
    mentions(command("run", "--format", "docx", status=2), "another place")


def test_a_folder_below_a_file_is_found_before_the_analysis(study, command, no_analysis):
    mentions(command("run", "-o", "birthwt.csv/out", status=2), "Cannot write")


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() == 0, reason="permissions do not bind this user")
@pytest.mark.parametrize("locked", ["report", "report/figures"])
def test_a_read_only_folder_is_found_before_the_analysis(locked, study, command, no_analysis):
    (study / "report/figures").mkdir(parents=True)
    (study / locked).chmod(0o555)
    mentions(command("run", status=2), "Cannot write", "permissions")
    (study / locked).chmod(0o755)


@pytest.mark.parametrize(
    ("module", "flags", "extra"),
    [("typst", ["--format", "pdf"], "[pdf]"), ("distributed", ["--scheduler", "unused"], "[cluster]")],
)
def test_a_missing_extra_is_found_before_the_analysis(module, flags, extra, study, command, monkeypatch, no_analysis):
    monkeypatch.setitem(sys.modules, module, None)
    mentions(command("run", *flags, status=2), extra)
    assert not (study / "report").exists()


@pytest.mark.slow
def test_a_later_run_leaves_no_old_numbers_and_keeps_the_users_files(study, command):
    command("run", "--format", "tex")
    (study / "report/figures/mine.png").write_text("mine")
    command("report", "birthwt.csv", "bwt ~ age", "--bootstrap", 0)
    files = contents(study / "report")
    assert b"odds" not in files["report.tex"]
    assert "figures/bootstrap.svg" not in files and files["figures/mine.png"] == b"mine"
