"""New rows in other codes or units than the model's own."""

import numpy as np
import pandas as pd
import pytest
from support import mentions, refusal

import statreport as sr

FORMULA = "ill ~ male + grade + glucose + log(crp) + kg + year"


def patients(seed, rows=300):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "male": random.integers(0, 2, rows),
            "grade": random.integers(1, 5, rows),
            "glucose": random.normal(6, 1.2, rows).round(1),
            "crp": random.lognormal(1.5, 1, rows),
            "kg": random.normal(75, 14, rows).round(),
            "year": random.integers(2001, 2016, rows),
            "years": random.exponential(3, rows),
        }
    )
    return frame.assign(ill=(frame["glucose"] - 6 > random.logistic(size=rows)) * 1)


def validate(new, formula=FORMULA, **options):
    return sr.analyze(formula, patients(0), validation=new, bootstrap=0, **options)


CHANGES = {
    "male": lambda values: values + 1,
    "grade": lambda values: values - 1,
    "glucose": lambda values: values * 18,
    "crp": lambda values: values / 10,
    "kg": lambda values: values * 2.2,
    "year": lambda values: values - 2000,
}


@pytest.mark.parametrize("name", CHANGES)
def test_validation_data_in_other_codes_or_units(name):
    new = patients(1).assign(**{name: lambda f: CHANGES[name](f[name])})
    mentions(refusal(validate, new), "validation", f"column {name}", f'as_is = ["{name}"]')
    assert validate(new, as_is=name).to_dict()["models"][0]["validation"]["n"] == 300


@pytest.mark.parametrize(
    ("formula", "options", "name", "factor"),
    [
        ("glucose ~ kg", {}, "glucose", 18),
        ("Surv(years, ill) ~ kg", {"times": [2]}, "years", 12),
        ("grade ~ kg + offset(log(years))", {}, "years", 365),
        ("ill ~ high", {"derive": {"high": "glucose > 7"}}, "glucose", 18),
        ("ill ~ cut(glucose, [6])", {}, "glucose", 18),
    ],
)
def test_outcomes_times_and_the_sources_of_derived_columns_count_too(formula, options, name, factor):
    new = patients(1).assign(**{name: lambda f: f[name] * factor})
    assert f"column {name}" in refusal(validate, new, formula, **options)


@pytest.mark.parametrize("seed", range(1, 5))
def test_another_case_mix_is_left_alone(seed):
    new = patients(seed, [30, 300][seed % 2])
    new = new.assign(male=1, glucose=new["glucose"] + 2, crp=new["crp"] * 2.5, grade=new["grade"] + new["male"])
    validate(new)
    validate(new.assign(years=new["years"] / 3), "Surv(years, ill) ~ kg")


@pytest.mark.parametrize("name", ["male", "glucose"])
@pytest.mark.parametrize("rows", [1, 100])
def test_predict_asks_too(name, rows):
    new = patients(1).query("male == 1").head(rows).assign(**{name: lambda f: CHANGES[name](f[name])})
    assert f"column {name}" in refusal(sr.fit(FORMULA, patients(0)).predict, new)
    assert len(sr.fit(FORMULA, patients(0), as_is=name).predict(new)) == rows


def test_a_stored_model_asks_too(command, tmp_path):
    patients(1).assign(male=lambda f: f["male"] + 1).to_csv(new := tmp_path / "new.csv")
    sr.analyze(FORMULA, patients(0), bootstrap=0).save(tmp_path / "results.json")
    assert "column male" in command("predict", tmp_path, new, status=2)
    command("predict", tmp_path, new, "--as-is", "male")


def test_chosen_values_may_be_predicted_and_contrasted():
    model = sr.fit("ill ~ male + kg + year", patients(0))
    grid = pd.DataFrame({"male": 0.5, "kg": np.linspace(0, 200, 30), "year": np.arange(2020, 2050)})
    assert model.predict(grid).notna().all(axis=None)
    assert len(model.contrast({"kg": 1}, {"kg": 0})) == 1
