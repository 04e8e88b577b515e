"""The methods and the flow say what the shown numbers used, once."""

import numpy as np
import pandas as pd
from support import markdown, mentions

import statreport as sr

RANDOM = np.random.default_rng(4)
DATA = pd.DataFrame(
    {
        "arm": ["Control", "Drug"] * 60,
        "sex": ["Female", "Female", "Male", "Male"] * 30,
        "age": np.arange(20.0, 140.0),
        "ill": RANDOM.integers(0, 2, 120),
        "score": RANDOM.normal(size=120),
    }
)
TRIAL = {"design": "trial", "exposure": "arm", "reference": {"arm": "Control"}, "bootstrap": 0, "unit": "patients"}


def section(text, title):
    return text.split(f"## {title}\n")[1].split("\n## ")[0]


def test_a_ratio_of_counts_names_no_standard_errors(tmp_path):
    told = section(markdown(sr.analyze("ill ~ arm", DATA, family="poisson", **TRIAL), tmp_path), "Methods")
    mentions(told, "with two arms", "between the arms", "Koopman's score interval")
    assert "standard errors" not in told


def test_subgroups_keep_the_method_of_the_model(tmp_path):
    result = sr.analyze("ill ~ arm", DATA, family="poisson", subgroups=["sex"], **TRIAL)
    mentions(section(markdown(result, tmp_path), "Methods"), "Koopman's", "Otherwise, confidence intervals", "HC3")


def test_a_moderator_is_named_and_a_logarithm_is_told_once(tmp_path):
    result = sr.analyze("score ~ arm * sex + log2(age)", DATA, exposure="arm", bootstrap=0)
    told = section(markdown(result, tmp_path), "Methods")
    mentions(told, "in relation to arm and sex")
    assert told.count("log-transformed") == 1 and "logarithm" not in told


def test_the_flow_gives_the_selection_and_cites_its_exhibits(tmp_path):
    gapped = DATA.assign(score=DATA.score.mask(DATA.age == 20))
    result = sr.analyze("score ~ arm + sex", gapped, select="age < 120", **TRIAL)
    told = section(markdown(result, tmp_path), "Sample")
    mentions(told, "age was below 120", "analysed (Figure 1).", "missing for 1 patient (1.0%)", "Table 1")
    assert "{" not in told


def test_data_are_not_called_complete_when_table_one_shows_gaps(tmp_path):
    frame = pd.DataFrame({"y": [1.0, 4, 2, 8, 5, 7] * 5, "x": range(30), "bmi": [None, *range(20, 49)]})
    for variables, complete in ((["x"], True), (["x", "bmi"], False)):
        result = sr.analyze("y ~ x", frame, bootstrap=0, table1={"variables": variables})
        assert ("had complete data" in markdown(result, tmp_path)) == complete


def test_nobody_is_with_or_without_a_status(tmp_path):
    frame = DATA.assign(score=np.arange(120) * 7 % 13, nodes=["No", "No", "No", "Yes", "Yes"] * 24)
    for phrase, told in (("nodal status", "varied by nodal status"), ("diabetes", "without diabetes")):
        options = {"exposure": "arm", "subgroups": ["nodes"], "phrases": {"nodes": phrase}, "bootstrap": 0}
        results = markdown(sr.analyze("score ~ arm", frame, **options), tmp_path).partition("## Subgroups")[2]
        mentions(results, told)
        assert "without nodal status" not in results
