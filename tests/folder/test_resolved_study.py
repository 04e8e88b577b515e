"""The study.toml beside a report states every method, and a later run is held to them."""

import re
import shutil
import tomllib

import numpy as np
import pandas as pd
import pytest
from support import ROOT, contents, mentions, refusal
from sweep import studies

import statreport as sr
from statreport.analyzing import analyse_study
from statreport.folder import chosen_methods
from statreport.folder.differences import ResultsComparer
from statreport.folder.verifying import SHOWS_OPTIONS
from statreport.results.study_records import Authored
from statreport.study.user_input import make_study

MIXED = """\
data = "birthwt.csv"
formula = "bwt ~ smoke + race"
exposure = "smoke"
bootstrap = 0

[[models]]
name = "Low"
formula = "low ~ smoke + race"

[[models]]
name = "Race"
formula = "race ~ smoke"

[[sensitivity]]
name = "Binary"
formula = "low ~ smoke"

[[sensitivity]]
name = "Textbook"
covariance = "model"
"""


def resolved(folder):
    return tomllib.loads((folder / "study.toml").read_text(encoding="utf-8"))


def numbers_differing(first, second):
    found = ResultsComparer(same_release=True).differences(first.to_dict(), second.to_dict())
    return [str(difference) for difference in found if not SHOWS_OPTIONS.match(difference.path)]


@pytest.mark.slow
def test_each_analysis_states_its_own_methods_and_the_report_repeats(study):
    (study / "study.toml").write_text(MIXED)
    first = sr.run(study, "out")
    stated = resolved(study / "out")
    assert (stated["format"], stated["family"], stated["covariance"]) == (2, "linear", "jackknife")
    assert stated["reference"] == {"smoke": "No", "race": "Black"}
    assert (stated["seed"], stated["folds"], stated["bootstrap_method"]) == (1, 10, "percentile")
    low, race = stated["models"]
    assert (low["family"], low["covariance"], low["interval"], low["event"]) == ("logit", "model", "profile", "Yes")
    assert (race["family"], race["baseline"]) == ("multinomial", "White")
    assert [entry["family"] for entry in stated["sensitivity"]] == ["logit", "linear"]

    sr.run("out", "again")
    assert contents(study / "again") == contents(study / "out")

    text = (study / "out/study.toml").read_text(encoding="utf-8")
    (study / "again/study.toml").write_text(text.partition("\n[resolved]")[0], encoding="utf-8")
    assert not numbers_differing(first, sr.run("again"))


@pytest.mark.slow
@pytest.mark.parametrize("number", [0, 7, 10, 12, 16, 17, 21, 26, 36, 47, 60])
def test_the_stated_methods_give_the_same_numbers_as_options(number):
    drawn = studies.study(number)
    options = {name: value for name, value in drawn.options.items() if name not in ("validation", "thresholds")}
    options |= {"formula": drawn.formula, "bootstrap": 0, "show_intervals": "both"}

    def analysed(options):
        return analyse_study(drawn.frame[:300], make_study(options), Authored(text=None, templates={}))

    try:
        first = analysed(options)
    except sr.StatReportError as refused:  # a random study may be one
        pytest.skip(str(refused))
    stated, record = chosen_methods.stated(first._results)
    assert make_study(chosen_methods.unstated(stated, record)[0]) == make_study(options)
    assert not numbers_differing(first, analysed(stated))


@pytest.mark.slow
def test_later_defaults_do_not_move_a_stored_study(study, command, monkeypatch):
    (study / "study.toml").write_text('data = "birthwt.csv"\nformula = "low ~ smoke + age"\n')
    first = sr.run(study, "out")
    monkeypatch.setattr("statreport.limits.DEFAULT_BOOTSTRAP_COST", 0)
    monkeypatch.setattr("statreport.limits.DEFAULT_PROFILE_COEFFICIENTS", 0)
    monkeypatch.setattr(
        "statreport.analysis.specifying.chosen_covariance", lambda design, family, study: _robust(study)
    )
    assert numbers_differing(first, sr.run(study))
    assert not numbers_differing(first, sr.run("out"))
    mentions(command("verify", "out"), "Verified", "bootstrap, covariance and interval")


def _robust(study):
    return "hc1" if study.covariance == "auto" else study.covariance


def test_a_chosen_cluster_and_century_are_stated(tmp_path, command):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"firm": np.repeat(np.arange(15), 4), "x": random.normal(size=60)})
    frame["y"] = frame["x"] + random.normal(size=60)
    frame["day"] = [f"{13 + row % 15}/03/{70 + row % 23}" for row in range(60)]
    frame.to_csv(tmp_path / "panel.csv", index=False)
    command("report", tmp_path / "panel.csv", "y ~ x + years(day) | firm", "--bootstrap", 0, "-o", tmp_path / "out")
    stated = resolved(tmp_path / "out")
    assert (stated["cluster"], stated["covariance"], stated["century"]) == ("firm", "jackknife", 1930)
    command("verify", tmp_path / "out")


def test_an_edited_option_is_obeyed_and_an_override_chooses_afresh(study):
    sr.run(study, "out", bootstrap=0)
    linear = sr.run("out", formula="bwt ~ smoke").to_dict()["models"][0]
    assert (linear["family"], linear["covariance"]) == ("linear", "jackknife")
    path = study / "out/study.toml"
    path.write_text(path.read_text().replace('interval = "profile"', 'interval = "wald"'))
    assert sr.run("out").to_dict()["models"][0]["interval"] == "wald"


def test_a_damaged_list_of_choices_names_a_remedy_that_works(study):
    sr.run(study, "out", bootstrap=0)
    path = study / "out/study.toml"
    path.write_text(path.read_text().replace('    "family",', '    "models.7.family",'))
    mentions(refusal(sr.run, "out"), "damaged", "options_sha256")
    path.write_text("".join(line for line in path.read_text().splitlines(True) if "options_sha256" not in line))
    sr.run("out")


@pytest.mark.parametrize(("ending", "covariance"), [("", "jackknife"), ("[resolved]\nfiles = {}\n", "model")])
def test_only_what_an_earlier_release_resolved_keeps_the_textbook_errors(ending, covariance, study):
    text = 'format = 1\ndata = "birthwt.csv"\nformula = "bwt ~ smoke"\nbootstrap = 0\n'
    (study / "study.toml").write_text(text + ending)
    assert sr.run(study).to_dict()["models"][0]["covariance"] == covariance


def test_verify_lists_what_differs_from_an_earlier_release(tmp_path, command):
    sample = shutil.copytree(ROOT / "tests/formats/1", tmp_path / "study")
    printed = command("verify", sample, status=1)
    mentions(
        printed,
        "metrics.r2_mcfadden.lower was",
        "more in metrics",
        "and is now",
        "statreport 0.1.0 wrote this folder",
        "CHANGELOG.md",
    )
    assert "has changed since" not in printed
    # Only an interaction's ratio differs, since it now follows `per`.
    assert set(re.findall(r"coefficients\[(.+?)\]\.(\w+)", printed)) == {
        ("treated:x Yes", key) for key in ("ratio", "per")
    }
