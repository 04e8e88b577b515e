"""`and` and `or` have three values, as in R and SQL, wherever a condition can stand."""

import itertools

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.hazard_regression import PHReg
from support import estimates, markdown, mentions, refusal

import statreport as sr

N = 270
RANDOM = np.random.default_rng(2)
PAIRS = np.array(list(itertools.product([0, 1, np.nan], repeat=2)))[RANDOM.permutation(N) % 9]
FRAME = pd.DataFrame({"a": PAIRS[:, 0], "b": PAIRS[:, 1], "x": RANDOM.normal(size=N), "y": RANDOM.normal(size=N)})
A, B = (FRAME[name].astype("boolean") for name in "ab")  # pandas has the same logic
CONDITIONS = {"a == 1 and b == 1": A & B, "a or b": A | B, "not (a and b > 0)": ~(A & B), "missing(a)": A.isna()}
every_condition = pytest.mark.parametrize(("condition", "truth"), CONDITIONS.items(), ids=list(CONDITIONS))


def line(x, y):
    known = ~(pd.isna(x) | pd.isna(y))
    return pytest.approx(np.polyfit(x[known].astype(float), y[known].astype(float), 1)[::-1])


@every_condition
def test_in_a_formula_and_in_derive(condition, truth):
    assert estimates(f"y ~ I({condition})", FRAME) == line(truth, FRAME["y"])
    assert estimates("y ~ c", FRAME, derive={"c": condition}) == line(truth, FRAME["y"])
    assert estimates(f"I({condition}) ~ x", FRAME, family="linear") == line(FRAME["x"], truth)


@every_condition
def test_in_rules(condition, truth):
    stays = ~truth.fillna(False).to_numpy(bool)
    assert estimates("y ~ x", FRAME, exclude=condition) == line(FRAME["x"][stays], FRAME["y"][stays])
    known = FRAME[truth.notna()]
    assert estimates("y ~ x", known, select=condition) == line(FRAME["x"][~stays], FRAME["y"][~stays])


def test_in_subgroups():
    result = sr.analyze("y ~ x", FRAME, exposure="x", subgroups=["a == 1 and b == 1"], bootstrap=0)
    groups = FRAME.groupby(A & B)
    slopes = [np.polyfit(rows["x"], rows["y"], 1)[0] for _, rows in groups]
    assert result.table("subgroups")["estimate"].to_numpy() == pytest.approx(slopes)


def test_new_rows_need_only_what_decides_the_condition():
    model = sr.fit("y ~ I(a == 1 and b == 1)", FRAME)
    predicted = model.predict(pd.DataFrame({"a": [0, 1], "b": [np.nan, 1]})).iloc[:, 0].to_numpy()
    assert predicted == pytest.approx(FRAME["y"].groupby(A & B).mean().to_numpy())


@pytest.mark.parametrize("options", [{}, {"impute": 2}], ids=["complete rows", "imputed"])
def test_survivors_have_no_cause_of_death(options, tmp_path):
    died = RANDOM.random(N) < 0.6
    cause = pd.Series(RANDOM.choice(["Cancer", "Other"], N)).where(died)
    frame = FRAME[["x"]].assign(days=RANDOM.permutation(N) + 1, died=died.astype(int), cause=cause)
    result = sr.analyze('Surv(days, died == 1 and cause == "Cancer") ~ x', frame, bootstrap=0, **options)
    expected = PHReg(frame["days"], frame[["x"]], (cause == "Cancer").astype(int)).fit().params
    assert result.table()["estimate"].to_numpy() == pytest.approx(expected, rel=1e-5)
    mentions(markdown(result, tmp_path), "All 270")


def test_beside_a_column_that_it_uses():
    frame = FRAME.assign(a=FRAME["a"].fillna(0)).query("a == 0 or b == b").assign(b=lambda f: f["b"].where(f["a"] == 1))
    columns = np.column_stack([np.ones(len(frame)), frame["a"], frame["b"].fillna(0)])
    expected = np.linalg.lstsq(columns, frame["y"])[0]
    result = sr.analyze("y ~ a + I(a == 1 and b == 1)", frame, exposure="a", bootstrap=0)
    assert result.table()["estimate"].to_numpy() == pytest.approx(expected)


def test_ifelse_chooses_between_texts():
    model = sr.fit("y ~ sign", FRAME, derive={"sign": 'ifelse(x > 0, "Up", "Down")'})
    assert model.coefficients["estimate"].to_numpy() == line(FRAME["x"] <= 0, FRAME["y"])
    assert model.predict(pd.DataFrame({"x": [2]})).iloc[0, 0] == pytest.approx(FRAME["y"][FRAME["x"] > 0].mean())


def test_fill_down_reads_rows_that_are_left_out():
    frame = FRAME.assign(x=FRAME["x"].where(FRAME.index % 10 == 1))
    kept = frame.assign(x=frame["x"].ffill())[frame["x"].isna()]
    found = estimates("y ~ filled", frame, derive={"filled": "fill_down(x)"}, exclude="not missing(x)")
    assert found == line(kept["x"], kept["y"])
    mentions(refusal(sr.fit, "y ~ fill_down(x)", frame), "derive")
