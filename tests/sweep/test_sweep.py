import json
from dataclasses import replace

import pytest
from support import BIRTHS

import statreport as sr
from statreport.text.document import Paragraph, plain_text
from sweep import compare, reading, run, studies, trial
from sweep.families import FAMILIES

GENERATED = [number for number in (*range(100), 100, 130) if not studies.uses_real_table(number)]
DRAWN = GENERATED[:12]


@pytest.mark.slow
@pytest.mark.parametrize("number", GENERATED)
def test_an_ordinary_study_ends_in_a_sound_report_or_a_refusal(number):
    study = studies.study(number)
    ending = trial.attempt(study, draw=number in DRAWN)
    assert not ending.faults, "\n".join([str(study.description()), *ending.faults])


def test_the_quick_sweep_reaches_every_family_and_format():
    assert {studies.study(number).family for number in GENERATED} == set(FAMILIES)
    assert any("strata" in studies.study(number).options for number in GENERATED)
    assert any("|" in studies.study(number).formula for number in GENERATED)
    assert {name for number in DRAWN for name in studies.study(number).formats} == {"md", "html", "docx", "pdf", "tex"}


def test_a_study_depends_on_its_seed_and_number_alone():
    first, other, again = studies.study(7), studies.study(7, seed=2), studies.study(7)
    assert first.description() == again.description() != other.description()
    assert first.frame.equals(again.frame)


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        (lambda frame: frame["absent"], "KeyError"),
        (lambda frame: frame.notna().to_numpy().sum() / 0, "RuntimeWarning"),
    ],
)
def test_a_crash_or_a_numerical_warning_is_a_fault(spoil, fault, monkeypatch):
    study = studies.study(0)

    def analyze(*arguments, **options):
        spoil(study.frame)
        raise sr.StatReportError("Refused.")

    monkeypatch.setattr(sr, "analyze", analyze)
    assert fault in trial.attempt(study).faults[0]


def test_what_is_not_a_number_is_found_in_text():
    unfit = ["The odds were ∞ times as high.", "It rose by nan%.", "From −inf to 2.", "| Age | None |"]
    fit = ["| Age | 2.1 (0.4 to ∞) |", "Infants and finance give information."]
    assert trial.unfit_lines([*unfit, *fit]) == unfit
    assert trial.unfit_lines(["None against Some"], own_words={"None"}) == []


@pytest.mark.parametrize(
    ("written", "spoilt", "fault"),
    [
        ("were higher", "were lower", "the wrong way"),
        ("1.08 to 3.80", "1.08 to 3.90", "No stored estimate"),
        ("odds ratio 2.02", "odds ratio 2.20", "No stored estimate"),
        ("p = 0.027", "p = 0.27", "No stored p-value"),
        ("30 of 74", "30 of 115", "No stored group"),
        ("Table 2", "Table 1", "Table 1 lacks"),
    ],
)
def test_a_spoilt_sentence_is_found(written, spoilt, fault):
    result = sr.analyze("low ~ smoke", BIRTHS, exposure="smoke", bootstrap=0)
    document = result._composed[0]
    assert reading.faults(document, result.to_dict()) == []
    blocks = [
        replace(block, text=plain_text(block.text).replace(written, spoilt)) if isinstance(block, Paragraph) else block
        for block in document.blocks
    ]
    assert fault in reading.faults(replace(document, blocks=blocks), result.to_dict())[0]


def test_a_comparison_lists_what_was_lost_or_changed_and_nothing_else():
    first = {"close": 1.0, "far": 1.0, "lost": None, "flag": 1, "rows": [{"n": 1}, {"n": 2}], "versions": {"a": "1"}}
    second = {"close": 1 + 1e-12, "far": 1.00001, "flag": True, "rows": [{"n": 3}], "versions": {"a": "2"}, "new": 0}
    assert list(compare.differences(first, second)) == [
        ".far: 1.0 -> 1.00001",
        ".lost: missing",
        ".flag: 1 -> True",
        ".rows: 2 items -> 1",
        ".rows[0].n: 1 -> 3",
    ]


def test_recorded_runs_agree_until_one_is_changed(tmp_path, capsys):
    folders = [str(tmp_path / "a"), str(tmp_path / "b")]
    for folder in folders:
        run.run_one(0, run.parse(["--no-render", "--families", "linear", "--record", folder]))
    assert compare.main([*folders, "--markdown"]) == 0

    (tmp_path / "b/00000.md").write_text("Other words.")
    assert compare.main(folders) == 0
    assert compare.main([*folders, "--markdown"]) == 1
    assert "+Other words." in capsys.readouterr().out

    record = json.loads((tmp_path / "b/00000.json").read_text())
    record["results"]["data"]["rows"] += 1
    (tmp_path / "b/00000.json").write_text(json.dumps(record))
    assert compare.main(folders) == 1
    assert "00000 .results.data.rows" in capsys.readouterr().out
