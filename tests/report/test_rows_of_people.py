"""Eyes are not patients: what a count, a rate and a number needed to treat are of."""

import re

import numpy as np
import pandas as pd
import pytest
from support import markdown, mentions

import statreport
from statreport.text.document import Paragraph, plain_text
from statreport.text.english import after_count

LABELS = {"time": "Follow-up, months", "status": "Recurrence", "arm": "Treatment", "id": "Patient"}


def told(result):
    texts = [plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph)]
    return " ".join(texts).replace("\xa0", " ")


def trial(**options):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"id": np.arange(200) // 2, "arm": ["laser", "control"] * 100})
    time = rng.exponential(np.where(frame.arm == "laser", 90, 25))
    frame = frame.assign(time=time.clip(max=48), status=(time < 48).astype(int))
    options = {"design": "trial", "exposure": "arm", "cluster": "id", "unit": "patients", "times": [24]} | options
    return told(statreport.analyze("Surv(time, status) ~ arm", frame, labels=LABELS, bootstrap=0, **options))


@pytest.fixture(scope="module")
def eyes():
    return trial(row_unit="eyes")


def test_of_them_follows_only_one_count(eyes):
    assert "of these 200 eyes" in eyes and "of them" not in eyes


def test_eyes_have_no_person_time(eyes):
    assert "eye-years" in eyes and "person-" not in eyes


def test_paired_organs_are_no_crossover(eyes):
    assert "Each patient contributed one eye to each group." in eyes and "condition" not in eyes


def test_several_times_a_person_give_no_number_of_patients_to_treat(eyes):
    text = trial()
    assert re.search(r"for every [\d.]+ observations", text) and re.search(r"for every [\d.]+ eyes", eyes)
    assert "needed to treat" not in text and "years of follow-up" in text


def test_rows_are_not_counted_as_a_population_of_others():
    text = trial(unit="eyes", population="patients with retinopathy")
    assert "We analysed 200 eyes in a study of patients with retinopathy." in text and "200 patients" not in text


@pytest.mark.parametrize("population", ["mothers of children", "children and parents", "clinics with children"])
def test_a_count_goes_only_before_its_unit(population):
    assert not after_count(population, "children")
    assert after_count("all 90 young children in care", "children") == "young children in care"


def test_a_panels_population_gets_no_count_and_no_second_dates():
    frame = pd.MultiIndex.from_product([range(12), range(1990, 1996)]).to_frame(index=False, name=["state", "year"])
    frame[["x", "y"]] = np.random.default_rng(2).normal(size=(72, 2))
    population = "US states and one district, 1990 to 1995"
    options = {"style": "economics", "unit": "states", "exposure": "x", "cluster": "state", "bootstrap": 0}
    text = told(statreport.analyze("y ~ x | state + year", frame, population=population, **options))
    assert f"The data covered 12 states annually. We studied {population}." in text


@pytest.mark.parametrize(
    ("options", "who"),
    [
        ({}, "participants"),
        ({"unit": "eyes"}, "participants"),
        ({"unit": "patients", "row_unit": "eyes", "table1": {"by": "arm"}}, "patients"),
    ],
)
def test_a_table_of_eyes_counts_the_traits_of_each_person_once(options, who, tmp_path):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"id": np.arange(80) // 2, "arm": ["laser", "control"] * 40})
    frame[["pressure", "y"]] = rng.normal(size=(80, 2))
    frame = frame.assign(sex=np.where(frame.id < 10, "F", "M"), age=40 + frame.id * 7 % 31).drop([0, 2])
    design = {"design": "trial", "exposure": "arm", "cluster": "id", "bootstrap": 0}
    result = statreport.analyze("y ~ arm + sex + age + pressure", frame, **design, **options)
    variables = {row["name"]: row for row in result.to_dict()["table1"]["variables"]}
    assert variables["sex"]["levels"][0]["n"] == [10, 10, 8]
    ages = frame.groupby("id").age.first()
    assert variables["age"]["cells"][0] == pytest.approx([ages.mean(), ages.std()])
    assert variables["pressure"]["cells"][0][0] == pytest.approx(frame.pressure.mean())
    mentions(markdown(result, tmp_path), f"n (%) of {who}", f"within the 40 {who}")
