"""Each folder here was written by the first release of its format version, and never changes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import analysed, mentions, refusal

import statreport as sr
from statreport.storage.migrations import RESULTS_FORMAT, migrate
from statreport.storage.results_file import STUDY_FORMAT

HERE = Path(__file__).parent
SAMPLES = [folder for version in range(1, RESULTS_FORMAT + 1) if (folder := HERE / str(version)).exists()]
every_version = pytest.mark.parametrize("sample", SAMPLES, ids=lambda folder: folder.name)


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.slow
@every_version
def test_stored_results_open_whole(sample, command, tmp_path):
    stored = json.loads((sample / "report/results.json").read_bytes())
    assert stored["format"] == int(sample.name)
    assert holds(sr.load(sample / "report").to_dict(), stored | {"format": RESULTS_FORMAT})
    command(
        "render", sample / "report", "-o", tmp_path, *(f"--format={suffix}" for suffix in ("md", "docx", "tex", "csv"))
    )
    mentions((tmp_path / "report.md").read_text(encoding="utf-8"), "A sample study", "Drafted by statreport's tests")
    assert len(command("predict", sample / "report", sample / "data.csv").splitlines()) == 121


@every_version
@pytest.mark.parametrize("study", ["study.toml", "report/study.toml"])
def test_stored_studies_give_their_stored_numbers(sample, study):
    stored, fresh = sr.load(sample / "report").table(), sr.run(sample / study).table()
    for column in ("estimate", "bootstrap_upper"):
        assert fresh[column].to_numpy(float) == pytest.approx(stored[column].to_numpy(float), rel=1e-3, nan_ok=True)


@pytest.mark.parametrize("path", sorted(HERE.glob("*/kinds/*.json")), ids=lambda path: path.stem)
def test_the_stored_results_of_each_kind_of_study_open_whole(path):
    stored, loaded = json.loads(path.read_bytes()), sr.load(path)
    assert holds(loaded.to_dict(), stored | {"format": RESULTS_FORMAT})
    assert loaded._composed[0].manuscript


WORDS = ("kind", "name", "modelled", "prediction")
# Every family and variant of 0.2.0: a formula that calls for it, and the words that it stored.
MEASURES_OF_FORMAT_2 = [
    ("linear", "y ~ x", ("quantity", "difference in mean", "mean", "mean")),
    ("logit", "ill ~ x", ("binary", "odds ratio", "odds", "probability")),
    ("probit", "ill ~ x", ("binary", "coefficient", "probability", "probability")),
    ("poisson", "ill ~ x", ("binary", "risk ratio", "risk", "probability")),
    ("multinomial", "grade ~ x", ("classes", "relative risk ratio", "class", "probability")),
    ("ordinal", "grade ~ x", ("ordered", "common odds ratio", "odds of a higher grade", "probability")),
    ("poisson", "visits ~ x", ("count", "ratio of means", "mean", "mean")),
    ("poisson", "visits ~ x + offset(log(time))", ("count", "rate ratio", "rate", "rate")),
    ("negative-binomial", "visits ~ x", ("count", "ratio of means", "mean", "mean")),
    ("negative-binomial", "visits ~ x + offset(log(time))", ("count", "rate ratio", "rate", "rate")),
    ("cox", "Surv(time, ill) ~ x", ("survival", "hazard ratio", "hazard", "risk")),
    ("cox", "Surv(time, grade == 1) ~ x", ("survival", "cause-specific hazard ratio", "cause-specific hazard", "risk")),
    ("conditional-logit", "ill ~ x + strata(set)", ("matched", "matched odds ratio", "odds", "relative odds")),
]


@pytest.fixture(scope="module")
def outcomes():
    random = np.random.default_rng(1)
    draws = {"x": random.normal(size=240), "y": random.normal(size=240), "time": random.uniform(1, 9, 240)}
    draws |= {"ill": random.integers(0, 2, 240), "grade": random.integers(0, 3, 240), "set": np.arange(240) // 4}
    return pd.DataFrame(draws | {"visits": random.negative_binomial(2, 0.3, 240)})


@pytest.mark.parametrize("family, formula, words", MEASURES_OF_FORMAT_2)
def test_a_measure_of_format_2_offers_what_its_family_does_now(family, formula, words, outcomes):
    competing = {"competing": "grade == 2"} if "grade == 1" in formula else {}
    present = analysed(formula, outcomes, family=family, **competing)["measure"]["offers"]
    main, varied = ({"family": family, "measure": dict(zip(WORDS, words, strict=True))} for _ in range(2))
    migrate({"format": 2, "study": {}, "models": [main], "sensitivity_analyses": [{"model": varied}]}, None, None)
    assert main["measure"]["offers"] == varied["measure"]["offers"] == present


@pytest.mark.slow
@every_version
def test_a_stored_sample_offers_what_a_fresh_run_does(sample):
    results = sr.load(sample / "report").to_dict(), sr.run(sample / "study.toml", bootstrap=0).to_dict()
    stored, fresh = ([model["measure"]["offers"] for model in result["models"]] for result in results)
    assert stored == fresh


def test_a_newer_version_gets_a_clear_message(tmp_path):
    (tmp_path / "results.json").write_text(json.dumps({"format": RESULTS_FORMAT + 1}))
    (tmp_path / "study.toml").write_text(f"format = {STUDY_FORMAT + 1}\nnovelty = true")
    for work in (sr.load, sr.run):
        mentions(refusal(work, tmp_path), "newer release", "upgrade")


def test_damaged_results(tmp_path):
    content = json.loads(Path(shutil.copy(HERE / "1/report/results.json", tmp_path)).read_bytes())
    del content["models"][0]["effects"]
    (tmp_path / "results.json").write_text(json.dumps(content))
    mentions(refusal(sr.load, tmp_path), "damaged", "models.0.effects")


def test_keys_that_a_later_release_added_are_passed_over(tmp_path):
    sample = SAMPLES[-1] / "report"
    content = json.loads((sample / "results.json").read_bytes())
    content["novelty"] = content["models"][0]["effects"][0]["novelty"] = 1
    (tmp_path / "results.json").write_text(json.dumps(content))
    assert sr.load(tmp_path).to_dict() == sr.load(sample).to_dict()
