"""min, max and ifelse on text, against the same columns made with pandas."""

import numpy as np
import pandas as pd
import pytest

import statreport as sr
from statreport.data.drawing.study_sample import draw_sample
from statreport.study.user_input import make_study

RANDOM = np.random.default_rng(3)
FRAME = pd.DataFrame({name: RANDOM.normal(size=90) for name in "yab"} | {"kind": ["p", "q", "r"] * 30})


def derived(expression, frame=FRAME):
    study = make_study({"formula": "y ~ made", "derive": {"made": expression}})
    return draw_sample(frame, study)[0].values("made")


def test_min_and_max_are_within_a_row_and_missing_if_a_value_is():
    frame = FRAME.assign(b=FRAME["b"].mask(FRAME.index % 17 == 3))
    complete = frame.dropna()[["a", "b"]]
    assert derived("min(a, b, 0.5)", frame) == pytest.approx(complete.min(axis=1).clip(upper=0.5))
    assert derived("max(a, b)", frame) == pytest.approx(complete.max(axis=1))


def test_the_earlier_of_two_dates():
    frame = FRAME.assign(seen=pd.date_range("2020-01-01", periods=90))
    made = derived('days(min(seen, "2020-02-01")) - days(seen)', frame)
    assert made == pytest.approx(np.minimum(31 - np.arange(90), 0))


def test_max_may_stand_in_a_formula():
    result = sr.analyze("y ~ max(a, 0)", FRAME, bootstrap=0)
    assert result.table()["estimate"].to_numpy() == pytest.approx(np.polyfit(FRAME["a"].clip(0), FRAME["y"], 1)[::-1])


def test_max_of_one_column_is_refused():
    with pytest.raises(sr.StatReportError, match="within a row"):
        derived("a / max(a)")


@pytest.mark.parametrize(
    ("expression", "levels"),
    [
        ('ifelse(a < 0, "Low", ifelse(a < 1, "Medium", "High"))', ["Low", "Medium", "High"]),
        ('ifelse(a < 0, ifelse(b < 0, "21", "18"), ifelse(b < 0, "20", "19"))', ["21", "18", "20", "19"]),
        ('ifelse(a < 0, "Yes", "No")', ["No", "Yes"]),
        ('ifelse(a < 0, "Well", ifelse(b < 0, kind, "Other"))', ["Well", "p", "q", "r", "Other"]),
    ],
)
def test_texts_come_in_the_order_written(expression, levels):
    assert list(derived(expression).categories) == levels
    table = sr.analyze("y ~ made", FRAME, derive={"made": expression}, bootstrap=0).table()
    assert list(table["level"][1:]) == levels[1:]


def test_only_a_missing_condition_or_chosen_value_gives_a_gap():
    frame = FRAME.assign(kind=FRAME["kind"].where(FRAME["a"] > 0), a=FRAME["a"].mask(FRAME.index == 7))
    known = frame.drop(index=7)
    made = derived('ifelse(a <= 0, "Alive", ifelse(kind in ["p", "q"], kind, "Other"))', frame)
    assert list(made) == list(known["kind"].fillna("Alive").replace("r", "Other"))
