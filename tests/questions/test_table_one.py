import re

import numpy as np
import pandas as pd
import pytest
from support import mentions, refusal, survey

import statreport as sr
from statreport.text.document import plain_text

FRAME = survey()
FRAME["income"] = FRAME["age"].mask(FRAME.index % 6 == 0) * 100
FRAME["owner"] = FRAME["tired"].mask(FRAME.index % 9 == 0)


def table(**options):
    result = sr.analyze("ill ~ x", FRAME, bootstrap=0, **options)
    assert result.to_dict()["models"][0]["n"] == len(FRAME)
    shown = result._composed[1]["table1"]
    return [plain_text(column.title) for column in shown.columns], [list(map(plain_text, r.cells)) for r in shown.rows]


def test_chosen_variables_drop_no_row_and_count_their_gaps():
    titles, rows = table(table1={"variables": ["Income", "owner"], "by": "group"})
    groups = [FRAME, *(own for _, own in FRAME.groupby("group"))]
    assert titles[1:5] == [f"{name}\nN = {len(own)}" for name, own in zip(["All", *"abc"], groups, strict=True)]
    assert [float(cell.split()[0].replace(",", "")) for cell in rows[0][1:5]] == pytest.approx(
        [own["income"].mean() for own in groups], abs=0.51
    )
    assert rows[1][:5] == ["Missing, n", *(str(own["income"].isna().sum()) for own in groups)]
    assert rows[4][:2] == ["1", f"{FRAME['owner'].sum():.0f} ({100 * FRAME['owner'].mean():.0f})"]
    assert rows[5][:2] == ["Missing, n", "40"]


def test_derived_columns_describe_and_divide():
    derive = {"old": "age >= 45", "band": "cut(income, [4000])"}
    titles, rows = table(derive=derive, table1={"variables": "band", "by": "old"})
    assert titles[3] == f"Yes\nN = {(FRAME['age'] >= 45).sum()}"
    assert rows[1][1].startswith(f"{(FRAME['income'] < 4000).sum()} (")


def test_groups_can_be_turned_off():
    assert table(table1={"by": "none"})[0] == ["Characteristic", "All\nN = 360"]


@pytest.mark.parametrize(
    ("chosen", "words"),
    [
        ({"variables": ["incme"]}, '"income"'),
        ({"by": "age"}, "quantiles(age, 3)"),
        ({"variable": ["age"]}, '"variables"'),
    ],
)
def test_mistakes(chosen, words):
    mentions(refusal(sr.analyze, "ill ~ x", FRAME, table1=chosen), words)


def test_a_variable_without_a_value():
    mentions(refusal(sr.analyze, "ill ~ x", FRAME.assign(none=np.nan), table1={"variables": ["none"]}), "none")


@pytest.mark.parametrize(
    "values", [np.arange(40.0), np.exp(np.arange(40.0) / 4), pd.date_range("2020-01-01", periods=40)]
)
def test_a_group_without_any_value_has_an_empty_cell(values):
    frame = pd.DataFrame({"y": np.arange(40) % 7, "arm": ["a", "b"] * 20, "other": values})
    frame["other"] = frame["other"].where(frame["arm"] == "a")
    result = sr.analyze("y ~ arm", frame, table1={"variables": ["other"], "by": "arm"}, bootstrap=0)
    everyone, first, second = result.to_dict()["table1"]["variables"][0]["cells"]
    assert everyone == first
    assert set(second) == {None}
    assert not re.search("nan|NaT|None", result.table("table1").to_csv())
