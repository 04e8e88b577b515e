"""What init writes: a study that runs, a codebook that changes nothing, and a schema that takes every study."""

import json
import tomllib
from pathlib import Path

import jsonschema
import numpy as np
import pandas as pd
import pyreadstat
import pytest

import statreport as sr
from statreport.cli import main
from statreport.study.json_schema import study_schema
from statreport.study.user_input import make_study

ROOT = Path(__file__).parents[2]
STUDIES = sorted([*ROOT.glob("reports/**/study.toml"), *ROOT.glob("benchmarks/papers/*/study.toml")])
SCHEMA = jsonschema.Draft202012Validator(study_schema())
RANDOM = np.random.default_rng(8)


def initialised(data, *arguments):
    assert main(["init", str(data), *arguments]) == 0
    text = (data.parent / "study.toml").read_text(encoding="utf-8")
    assert text.startswith("#:schema ./study.schema.json\n")
    SCHEMA.validate(study := tomllib.loads(text))
    return study


@pytest.mark.slow
def test_a_trial_is_not_adjusted_for_what_may_follow_randomisation(tmp_path):
    columns = {"id": range(80), "arm": ["A", "B"] * 40, "age": RANDOM.normal(50, 9, 80), "dose": RANDOM.random(80)}
    frame = pd.DataFrame(columns | {"score": RANDOM.normal(size=80)})
    frame.to_csv(tmp_path / "data.csv", index=False)
    study = initialised(tmp_path / "data.csv")
    assert (study["formula"], study["design"], study["table1"]) == ("score ~ arm", "trial", {"variables": ["age"]})
    difference = frame.groupby("arm")["score"].mean().diff()["B"]
    assert sr.run(tmp_path, bootstrap=0).table()["estimate"][1] == pytest.approx(difference)


@pytest.mark.parametrize(
    ("arguments", "formula", "design"),
    [((), "pain ~ treat + preOp_age", None), (("--design", "trial"), "pain ~ treat", "trial")],
)
def test_a_treatment_is_a_trial_only_if_the_author_says_so(arguments, formula, design, tmp_path):
    columns = {"preOp_age": np.arange(80) * 7 % 31, "treat": [0, 1] * 40, "pain": np.arange(80) * 3 % 17}
    pd.DataFrame(columns).to_csv(tmp_path / "data.csv", index=False)
    study = initialised(tmp_path / "data.csv", *arguments)
    assert (study["formula"], study["exposure"], study.get("design")) == (formula, "treat", design)


def test_a_panel_absorbs_its_units_and_periods(tmp_path):
    frame = pd.DataFrame({"state": np.repeat(range(30), 4), "year": [2001, 2002, 2003, 2004] * 30})
    frame = frame.assign(area=np.sqrt(frame["state"]), rate=RANDOM.normal(size=120), tax=RANDOM.normal(size=120))
    frame.assign(national=np.sin(frame["year"])).to_csv(tmp_path / "data.csv", index=False)
    study = initialised(tmp_path / "data.csv")
    assert (study["formula"], study["cluster"]) == ("rate ~ tax | state + year", "state")
    assert sr.run(tmp_path, bootstrap=0).to_dict()["models"][0]["n"] == 120


def test_the_codebook_has_the_labels_of_spss_and_applies_no_suspected_code(tmp_path):
    frame = pd.DataFrame({"y": RANDOM.normal(size=90), "mood": [-1, 0, 1] * 30, "age": RANDOM.integers(20, 60, 90)})
    frame = frame.assign(clinic=[1, 2] * 45, age=frame["age"].mask(frame.index < 4, 999))
    labels = {"mood": {-1: "Low, très", 0: "Even", 1: "High"}, "clinic": {1: "Dr A", 2: "Dr B"}}
    pyreadstat.write_sav(frame, tmp_path / "data.sav", column_labels={"mood": "Mood"}, variable_value_labels=labels)
    initialised(tmp_path / "data.sav", "y ~ mood")
    book = pd.read_csv(tmp_path / "codebook.csv", index_col=0, keep_default_na=False)
    assert list(book.loc["mood", ["label", "values"]]) == ["Mood", " -1=Low, très; 0=Even; 1=High"]
    assert book.loc["clinic", "values"] == book.loc["age", "missing"] == ""
    assert "999" in book.loc["age", "notes"]
    assert list(sr.run(tmp_path, bootstrap=0).table()["level"][1:]) == ["Even", "High"]
    with_book, without = (
        sr.fit("mood ~ y", tmp_path / "data.sav", family="ordinal", codebook=path).coefficients
        for path in (tmp_path / "codebook.csv", None)
    )
    assert with_book.equals(without)
    with pytest.raises(sr.StatReportError, match="999"):
        sr.run(tmp_path, formula="y ~ age")


def test_a_codebook_that_exists_is_left_alone(tmp_path):
    pd.DataFrame({"y": RANDOM.normal(size=40), "x": RANDOM.normal(size=40)}).to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "codebook.csv").write_text("mine")
    assert "codebook" not in initialised(tmp_path / "data.csv")
    assert (tmp_path / "codebook.csv").read_text() == "mine"


def test_the_command_prints_a_valid_schema(capsys):
    assert main(["schema"]) == 0
    jsonschema.Draft202012Validator.check_schema(json.loads(capsys.readouterr().out))


@pytest.mark.parametrize("path", STUDIES, ids=lambda path: path.parent.relative_to(ROOT).as_posix())
def test_the_schema_takes_every_study(path):
    SCHEMA.validate(tomllib.loads(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize(
    "options",
    [
        {"categorical": "x", "subgroups": "z", "authors": "A", "penalty": "none", "impute": "none"},
        {"exclude": "x < 0", "event": 1, "reference": {"x": 2}, "missing_values": {"x": -99}},
        {"exclude": ["x < 0"], "levels": {"x": [1, 2], "z": {"Low": 1, "High": [2, 3]}}, "missing_values": "?"},
        {"validation": "other.csv", "codebook": {"x": {"type": "ordered", "missing": 9}}},
        {"cluster": "id", "models": [{"name": "Pooled", "cluster": "none"}]},
        {"outcomes": [{"name": "Harm", "formula": "z ~ x", "role": "harm"}]},
    ],
)
def test_the_schema_takes_the_short_forms(options):
    make_study({"formula": "y ~ x", "exposure": "x"} | options)
    SCHEMA.validate(options)


@pytest.mark.parametrize(
    "options",
    [
        {"famly": "logit"},
        {"family": "logot"},
        {"folds": 1},
        {"covariance": "none"},
        {"models": [{"title": "A"}]},
        {"outcomes": [{"name": "A", "formula": "z ~ x", "family": "logot"}]},
        {"sensitivity": [{"impute": 0}]},
        {"tables": [{"name": "A", "rows": [{"lable": "B"}]}]},
    ],
)
def test_the_schema_refuses_mistakes(options):
    assert not SCHEMA.is_valid(options)
