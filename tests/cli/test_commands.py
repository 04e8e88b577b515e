import io
import json
import queue
import subprocess
import sys

import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import BIRTHS, contents, mentions

import statreport as sr
from statreport.cli.progress import progress_display


@pytest.mark.slow
def test_the_demo_runs_and_verifies(study, command):
    mentions(command("demo"), "odds ratio 2.33")
    assert {"report.html", "report.md", "results.json", "study.toml"} < set(contents(study / "statreport-demo"))
    command("verify", "statreport-demo")


def test_flags_mean_what_keywords_do(study, command):
    flags = """--reference race=White --per lwt=10 --labels race=Black=B --exclude Young=age<16 --exclude age>=40
        --categorical ftv,ptl --missing-values ftv=6 --penalty Elastic_Net --alpha 2 --l1-ratio 0.2 --standardize false
        --bootstrap 0"""
    command("report", "birthwt.csv", "low ~ race + lwt + ftv", *flags.split())
    options = {
        "reference": {"race": "White"},
        "per": {"lwt": 10},
        "labels": {"race=Black": "B"},
        "categorical": ["ftv", "ptl"],
        "exclude": {"Young": "age<16", "age>=40": "age>=40"},
        "missing_values": {"ftv": [6]},
        "penalty": "elastic-net",
        "alpha": 2,
        "l1_ratio": 0.2,
        "standardize": False,
        "bootstrap": 0,
    }
    expected = sr.analyze("low ~ race + lwt + ftv", "birthwt.csv", **options).to_dict()
    assert json.loads((study / "report/results.json").read_bytes()) == expected


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Name a command"),
        (["reprot"], 'Did you mean "report"'),
        (["report", "birthwt.csv", "--penalty", "ridge"], "formula"),
        (["report", "births.csv", "low ~ age"], 'Did you mean "birthwt.csv"'),
        (["report", "birthwt.csv", "low", "~", "age"], "in quotes"),
        (["run", "--bootstrp", "3"], "Did you mean --bootstrap"),
        (["run", "--format", "word"], '"docx"'),
        (["run", "--reference", "smoke"], "COLUMN=LEVEL"),
        (["run", "--reference", "smoke=Never"], '"No" or "Yes"'),
        (["run", "--exposure", "race"], "not a predictor"),
        (["run", "-o", "birthwt.csv"], "is a file"),
        (["run", "absent.toml"], "cannot be read"),
        (["verify", "."], "does not exist"),
        (["render", "birthwt.csv"], "not JSON"),
    ],
)
def test_bad_input_is_one_message_and_exit_2(arguments, words, study, command):
    mentions(command(*arguments, status=2), "Error: ", words)
    assert not (study / "report").exists()


def test_predict_and_render_need_no_data(study, command):
    command("run")
    frame = pd.read_csv("birthwt.csv")
    (study / "birthwt.csv").unlink()
    frame[["lwt", "smoke", "age"]].head().to_csv("new.csv", index=False, sep=";")
    found = pd.read_csv(io.StringIO(command("predict", "report", "new.csv")))
    peer = smf.logit("y ~ smoke + age + lwt", frame.assign(y=1 * (frame["low"] == "Yes"))).fit(disp=False)
    expected = peer.get_prediction(frame.head()).summary_frame()[["predicted", "ci_lower", "ci_upper"]]
    assert found[["probability", "lower", "upper"]].to_numpy() == pytest.approx(expected.to_numpy())
    mentions(command("predict", "report", "new.csv", "-o", "new.csv", status=2), "one of the inputs")

    command("render", "report", "-o", "again")
    (study / "again/.statreport-rendered.toml").unlink()
    assert contents(study / "again").items() <= contents(study / "report").items()


@pytest.mark.slow
def test_a_fit_imports_no_heavy_library(study):
    program = "import sys, statreport; statreport.fit('low ~ age', 'birthwt.csv').coefficients; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded and not {"statsmodels", "matplotlib", "scipy.stats"} & set(loaded)


@pytest.mark.slow
def test_a_long_run_shows_progress(study, command, monkeypatch):
    monkeypatch.setattr("statreport.cli.progress.LOG_SECONDS", 0.001)
    mentions(command("run", "--bootstrap", 20_000), "Bootstrap: ")


def test_a_step_that_reports_nothing_is_shown_again(monkeypatch):
    lines = queue.Queue()
    monkeypatch.setattr("statreport.cli.progress.LOG_SECONDS", 0.001)
    monkeypatch.setattr("statreport.cli.progress.print", lambda line, file: lines.put(line), raising=False)
    with progress_display() as note:
        note("Bootstrap", 1, 4)
        assert [lines.get(timeout=60) for _ in range(2)] == ["Bootstrap: 25%"] * 2


def test_predict_on_the_link_scale(study, command):
    command("run", "--bootstrap", 0)
    frame = pd.read_csv("birthwt.csv")
    found = pd.read_csv(io.StringIO(command("predict", "report", "birthwt.csv", "--scale", "link")))
    peer = smf.logit("y ~ smoke + age + lwt", frame.assign(y=1 * (frame["low"] == "Yes"))).fit(disp=False)
    assert found.iloc[:, 0].to_numpy() == pytest.approx(peer.fittedvalues.to_numpy(), abs=1e-6)
    mentions(command("predict", "report", "birthwt.csv", "--scale", "lnik", status=2), 'Did you mean "link"')


def test_predict_keeps_named_columns_as_they_were_written(command, tmp_path):
    command("report", BIRTHS, "low ~ age", "--bootstrap", "0", "-o", tmp_path / "report")
    new = tmp_path / "new.csv"
    new.write_text("id,age,remark\n007,20,=1+1\n12345678901234567890,,\n", encoding="utf-8")
    lines = command("predict", tmp_path / "report", new, "--keep", "id", "--keep", "remark").splitlines()
    assert [line.split(",")[:2] for line in lines] == [["id", "remark"], ["007", "'=1+1"], ["12345678901234567890", ""]]
    mentions(command("predict", tmp_path / "report", new, "--keep", "idd", status=2), 'no column "idd"')
