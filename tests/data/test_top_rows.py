"""Rows of questions, labels or units under the header are no cases, and an odd first case is no header."""

import numpy as np
import pandas as pd
import pytest
from support import finding, mentions, refusal

import statreport as sr

RANDOM = np.random.default_rng(6)
FRAME = pd.DataFrame(
    {
        "id": [f"R_{row}" for row in range(60)],
        "sex": RANDOM.choice(["Female", "Male"], 60),
        "again": RANDOM.choice(["No", "Yes"], 60),
        "age": RANDOM.integers(20, 70, 60),
        "score": RANDOM.normal(size=60).round(2),
    }
)
ODDS = pd.crosstab(FRAME["sex"], FRAME["again"]).pipe(lambda counts: counts["Yes"] / counts["No"])
QUESTIONS = ["Response ID", "What is your sex?", "Would you come again?", "How old are you?", "Score"]
IDENTIFIERS = [f'{{"ImportId":"QID{number}"}}' for number in range(5)]
TOPS = {
    "Qualtrics": [QUESTIONS, IDENTIFIERS],
    "questions": [QUESTIONS],
    "labels and units": [["Case", "Sex at birth", "Return", "Age", "Total"], ["", "", "", "years", "points"]],
    "lower half of a merged header": [["id", "sex", "again", "in years", "points"]],
}


def topped(rows, columns=5):
    return pd.concat([pd.DataFrame(rows, columns=FRAME.columns), FRAME], ignore_index=True).iloc[:, :columns]


def saved(frame, folder, suffix="csv"):
    (frame.to_csv if suffix == "csv" else frame.to_excel)(folder / f"data.{suffix}", index=False)
    return folder / f"data.{suffix}"


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(("top", "columns"), [*((top, 5) for top in TOPS), ("Qualtrics", 3), ("questions", 3)])
def test_they_are_skipped(top, columns, suffix, tmp_path):
    model = sr.fit("again ~ sex", saved(topped(TOPS[top], columns), tmp_path, suffix))
    assert model.n == 60
    assert model.coefficients["ratio"][1] == pytest.approx(ODDS["Male"] / ODDS["Female"])
    mentions(finding(model, "skipped-rows"), "header", "rows 2 and 3" if len(TOPS[top]) == 2 else "row 2 ")


@pytest.mark.parametrize("top", ["Qualtrics", "questions"])
def test_a_frame_that_kept_them_is_refused(top):
    frame = topped(TOPS[top])
    mentions(refusal(sr.fit, "again ~ sex", frame), "header", f"data[{len(TOPS[top])}:]")
    assert sr.fit("again ~ sex", frame[len(TOPS[top]) :]).n == 60


def test_an_unclear_row_is_asked_about(tmp_path):
    path = saved(topped([["R_x", "Other", "", "unknown", ""]]), tmp_path)
    mentions(refusal(sr.fit, "score ~ sex", path), "Row 2", 'as_is = ["age"]')
    assert sr.analyze("score ~ sex", path, as_is=["age"], bootstrap=0).to_dict()["data"]["rows"] == 61


@pytest.mark.parametrize(
    ("row", "options"),
    [
        (["R_x", "Prefer not to say", "Maybe", 30, 1.0], {}),
        (["R_x", "Male", "Yes", "refused", "unknown"], {}),
        (["R_x", "", "", "refused", "unknown"], {"missing_values": ["refused", "unknown"]}),
        (["R_x", "", "", "", ""], {}),
    ],
)
def test_an_odd_first_case_is_kept(row, options, tmp_path):
    result = sr.analyze("sex ~ 1", saved(topped([row]), tmp_path), bootstrap=0, **options)
    assert result.to_dict()["data"]["rows"] == 61


def test_one_column_with_a_level_of_its_own_name(tmp_path):
    path = saved(pd.DataFrame({"treated": ["Treated", "Not treated", "Not treated"] * 10}), tmp_path)
    assert sr.fit("treated ~ 1", path, event="Treated").coefficients["ratio"][0] == pytest.approx(0.5)
