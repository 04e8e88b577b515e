"""The option levels. Expected values are from R's glm(low ~ I(race != "White") + age, binomial)."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import BIRTHS, analysed, mentions, refusal

import statreport as sr
from statreport.cli.arguments import parse
from statreport.study.user_input import make_study

MERGES = {"race": {"White": ["White"], "Not white": ["Black", "Other"]}}
ESTIMATES = [-0.1911252951486, 0.6184242304437, -0.0402258953724]
WHITE = 0.232049836359
NOT_WHITE = 0.359312703997


def test_merged_levels_are_one_in_the_fit_and_in_new_rows():
    model = sr.fit("low ~ race + age", BIRTHS, levels=MERGES)
    assert model.coefficients["estimate"].tolist() == pytest.approx(ESTIMATES)
    rows = pd.DataFrame({"race": ["White", "Black", "other", "Not white"], "age": 25})
    assert model.predict(rows)["probability"].tolist() == pytest.approx([WHITE, *[NOT_WHITE] * 3])
    mentions(refusal(model.predict, rows.assign(race="Asian")), '"Asian"', "not seen")


def test_a_study_file_keeps_its_merges_for_verify_and_predict(study, command):
    (study / "study.toml").write_text(
        'data = "birthwt.csv"\nformula = "low ~ race + age"\nbootstrap = 0\n'
        'levels = { race = { White = ["White"], "Not white" = ["Black", "Other"] } }\n'
    )
    command("run", "study.toml")
    command("verify", "report")
    (study / "new.csv").write_text("race,age\nOther,25\n")
    command("predict", "report", "new.csv", "-o", "out.csv")
    assert pd.read_csv("out.csv")["probability"][0] == pytest.approx(NOT_WHITE)


def test_a_labelled_column_is_merged_by_codes_or_labels(tmp_path):
    frame = pd.read_csv(BIRTHS)
    codes = {1: "White", 2: "Black", 3: "Other"}
    frame["race"] = frame["race"].map({label: code for code, label in codes.items()})
    pyreadstat.write_sav(frame, tmp_path / "births.sav", variable_value_labels={"race": codes})
    model = sr.fit("low ~ race + age", tmp_path / "births.sav", levels={"race": {"W": 1, "Rest": [2, "Other"]}})
    rows = pd.DataFrame({"race": [1, 2, 3], "age": 25})
    assert model.predict(rows)["probability"].tolist() == pytest.approx([WHITE, NOT_WHITE, NOT_WHITE])


def test_numbers_become_a_category_whose_first_level_is_the_reference():
    frame = pd.read_csv(BIRTHS)
    model = sr.fit("bwt ~ ftv", frame, levels={"ftv": {"Some": [1, 2, 3, 4, 6], "No visit": [0]}})
    means = frame.groupby(frame["ftv"] == 0)["bwt"].mean()
    assert model.coefficients["estimate"].tolist() == pytest.approx([means[False], means[True] - means[False]])


def test_an_outcome_can_be_merged():
    model = sr.fit("race ~ 1", BIRTHS, levels=MERGES, event="Not white")
    assert model.coefficients["estimate"][0] == pytest.approx(np.log(93 / 96))


def test_rules_see_the_files_levels_and_an_excluded_level_needs_no_place():
    model = analysed("low ~ race", BIRTHS, levels={"race": {"W": "White", "B": "Black"}}, exclude='race == "Other"')
    assert model["n"] == 96 + 26


@pytest.mark.parametrize(
    ("levels", "words"),
    [
        ({"race": ["White", "Blak", "Other"]}, ['"Blak"', 'Did you mean "Black"']),
        ({"race": ["White", "Black", "white", "Other"]}, ['"White" twice']),
        ({"race": {"A": ["White", "Other"], "B": ["Black", "Other"]}}, ['"Other" twice']),
        ({"race": ["White", "Black"]}, ['leaves out "Other"']),
        ({"rase": ["White"]}, ['Did you mean "race"']),
        ({"race": []}, ["levels cannot be"]),
        ({"race": {"White", "Black", "Other"}}, ["levels cannot be"]),
        (["White", "Black"], ["levels cannot be"]),
    ],
)
def test_a_wrong_list_is_explained(levels, words):
    mentions(refusal(sr.fit, "low ~ race", BIRTHS, levels=levels), *words)


@pytest.mark.parametrize("declared", ["not", "by the option", "by pandas"])
def test_only_an_undeclared_order_of_bands_is_sorted_by_number(declared):
    downwards = ["10-14", "5-9"]
    frame = pd.DataFrame({"band": downwards * 10, "y": np.arange(20.0) ** 0.5})
    if declared == "by pandas":
        frame["band"] = pd.Categorical(frame["band"], downwards, ordered=True)
    levels = {"band": downwards} if declared == "by the option" else {}
    expected = downwards[::-1] if declared == "not" else downwards
    results = sr.analyze("y ~ band", frame, levels=levels, bootstrap=0).to_dict()
    assert [row["level"] for row in results["table1"]["variables"][1]["levels"]] == expected
    assert [row["level"] for row in results["models"][0]["effects"]] == expected
    turned = sr.analyze("band ~ y", frame, levels=levels, bootstrap=0).to_dict()
    assert turned["table1"]["groups"] == expected
    assert turned["models"][0]["outcomes"][0]["declared_order"] == (declared != "not")


def test_levels_and_times_are_flags():
    flags = ["--levels", "a=Low, High", "--levels", '{ b = { X = [1, 2], Y = "3" } }', "--times", "30,365.25"]
    study = make_study({"formula": "y ~ x", **parse(["run", *flags, "--times", "730"])[1]})
    assert study.levels == {"a": ["Low", "High"], "b": {"X": ["1", "2"], "Y": ["3"]}}
    assert study.times == [30, 365.25, 730]


def test_a_full_stop_after_a_level_is_asked_about():
    rows = {"y": [float(row * 7 % 11) for row in range(40)], "site": ["Lyon", "Bern"] * 19 + ["Lyon.", "Bern"]}
    with pytest.raises(sr.StatReportError, match=r'a full stop: "Lyon" \(19 rows\) and "Lyon\." \(1 row\)'):
        sr.fit("y ~ site", rows)
