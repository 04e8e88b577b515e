import re
import tomllib

import pytest
from support import contents, mentions, refusal

import statreport as sr


def add(study, lines):
    with (study / "study.toml").open("a") as file:
        file.write(lines)


def test_every_mistake_is_listed_at_once(study):
    add(study, 'penalti = "ridge"\nsolver = "fast"\nconfidence = 95\nweights = "age"\n[[models]]\nconfidence = 0.9\n')
    words = [
        "5 mistakes",
        'Did you mean "penalty"',
        "newton, gd or proximal",
        "0.5 to 0.9999",
        "weight_type",
        "top level",
    ]
    mentions(refusal(sr.run, study), *words)


def test_broken_toml(study):
    add(study, "title = Births\n")
    mentions(refusal(sr.run, study), "not valid TOML", "line 5")


@pytest.mark.slow
def test_the_resolved_study_records_the_run_and_repeats_it(study):
    first = sr.run(study, "out")
    resolved = tomllib.loads((study / "out/study.toml").read_text())
    assert (resolved["seed"], resolved["data"]) == (1, "../birthwt.csv")
    assert resolved["resolved"]["levels"]["smoke"] == ["No", "Yes"]
    assert resolved["resolved"]["reading"]["separator"] == ","
    assert sr.run("out/study.toml").to_dict() == first.to_dict()


@pytest.mark.slow
def test_several_models_share_their_rows(study):
    text = (study / "birthwt.csv").read_text()
    (study / "birthwt.csv").write_text(text.replace(",Black,", ",,", 4))
    add(study, '[[models]]\nname = "With race"\nformula = "low ~ smoke + race"\n')
    content = sr.run(study, "out").to_dict()
    assert [model["n"] for model in content["models"]] == [185, 185]
    assert len(content["comparison"]) == 2
    mentions((study / "out/report.md").read_text(), "in two models", "Models ranked by cross-validation")


def test_a_study_files_scheduler_is_not_contacted(study, monkeypatch):
    monkeypatch.setattr("statreport.system.workers._on_cluster", pytest.fail)
    add(study, 'scheduler = "tcp://127.0.0.1:1"\n')
    with pytest.warns(UserWarning, match="scheduler was ignored"):
        sr.run(study)


@pytest.mark.parametrize("line", ['text = "../secret.md"', 'text = "link.md"', 'templates = ".."'])
def test_a_study_reads_no_text_outside_its_folder(line, study):
    (study.parent / "secret.md").write_text("secret")
    (study / "link.md").symlink_to(study.parent / "secret.md")
    add(study, line)
    mentions(refusal(sr.run, study), "outside the study's folder")


@pytest.mark.slow
def test_a_run_writes_inside_its_output_folder_alone(study):
    before = contents(study.parent)
    sr.run(study, "out", formats=["tex", "csv"], name="../../name")
    assert {name: content for name, content in contents(study.parent).items() if "/out/" not in name} == before


def test_init_guesses_a_formula_that_runs(study, command):
    (study / "study.toml").unlink()
    mentions(command("init", "birthwt.csv"), "only a guess")
    mentions((study / "study.toml").read_text(), 'race: 3 levels: "Black", "Other" and "White"')
    assert sr.run(study, bootstrap=0).to_dict()["models"][0]["formula"].startswith("low ~ ")
    mentions(command("init", "birthwt.csv", status=2), "exists already")


def test_the_options_that_init_suggests_are_valid(study, command):
    command("init", "birthwt.csv", "low ~ smoke + age + race", "-o", "new.toml")
    path = study / "new.toml"
    path.write_text(
        re.sub(
            r"^# ((?!cluster|weight|text|categorical|strata|impute|subgroups)\w+ = |\[\[)",
            r"\1",
            path.read_text(),
            flags=re.MULTILINE,
        )
    )
    assert len(sr.run(path, bootstrap=0, folds=2).to_dict()["study"]) > 10
