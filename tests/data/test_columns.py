"""Columns that mislead, and rows that are left out."""

import numpy as np
import pandas as pd
import pytest
from support import BIRTHS, TERMS, estimates, every_family, finding, mentions, refusal, survey

import statreport as sr

FRAME = survey()
FIRST = FRAME.index < 5


@pytest.mark.parametrize(
    ("values", "code", "words"),
    [
        (FRAME["copies"], "integer-codes", ["categorical"]),
        (FRAME["group"].mask(FIRST, "None"), "missing-text", ["kept as a level"]),
        (FRAME["age"].mask(FRAME.index < 40), "missing", ["Of 360 rows, 40", "v in 40"]),
        (2 * FRAME["x"] + 1, "collinear", ["x", "left out"]),
        (7, "constant", ["7 in all"]),
    ],
)
def test_a_doubtful_predictor_is_named(values, code, words):
    mentions(finding(sr.fit("score ~ x + v", FRAME.assign(v=values)), code), "v", *words)


def test_identifiers():
    mentions(finding(sr.fit("score ~ patient_id", FRAME.assign(patient_id=FRAME.index)), "identifier"), "patient_id")
    mentions(refusal(sr.fit, "score ~ name", FRAME.assign(name=[f"P{i}" for i in FRAME.index])), "identifier")


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", None])
def test_dates_need_a_time_scale_and_then_any_spelling_serves(spelling):
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(FRAME["age"], "D")
    frame = FRAME.assign(seen=dates.dt.strftime(spelling) if spelling else dates)
    mentions(refusal(sr.fit, "score ~ seen", frame), "dates", "days(")
    assert estimates("score ~ days(seen)", frame)[1] == pytest.approx(np.polyfit(FRAME["age"], FRAME["score"], 1)[0])


def test_dates_that_could_be_read_two_ways():
    frame = FRAME.assign(seen=FRAME["copies"].map("0{}/02/2024".format))
    mentions(refusal(sr.fit, "score ~ days(seen)", frame), "ambiguous")


def test_what_dropping_rows_takes_with_it():
    model = sr.fit("score ~ x + group", FRAME.assign(x=FRAME["x"].mask(FRAME["group"] == "a")), as_is=["x"])
    mentions(finding(model, "level-lost"), "“a” for group")
    assert list(model.coefficients["level"]) == [None, None, "c"]
    model = sr.fit("score ~ x + treated", FRAME.assign(x=FRAME["x"].mask(FRAME["treated"] == "No")), as_is=["x"])
    mentions(finding(model, "constant"), "treated", "left out")


def test_an_empty_cell_of_an_interaction():
    frame = FRAME[(FRAME["group"] != "c") | (FRAME["treated"] == "No")]
    result = sr.analyze("score ~ treated * group", frame, bootstrap=0)
    mentions(finding(result, "empty-cell"), "who were treated and whose group was c")
    effects = result.table("effects").query("term == 'treated' and level == 'Yes'").set_index("stratum")["estimate"]
    means = frame.groupby(["group", "treated"])["score"].mean()
    assert effects["group = b"] == pytest.approx(means["b", "Yes"] - means["b", "No"])
    assert np.isnan(effects["group = c"])


@pytest.mark.parametrize("pair", [(0, 1), (False, True), ("no", "YES"), ("FALSE", "true")], ids=str)
def test_an_obvious_event(pair):
    model = sr.fit("y ~ 1", FRAME.assign(y=np.take(pair, FRAME["ill"])))
    assert model.coefficients["ratio"][0] == pytest.approx(FRAME["ill"].sum() / (1 - FRAME["ill"]).sum())
    assert model.findings == []


def test_doubtful_outcomes():
    mentions(finding(sr.fit("y ~ x", FRAME.assign(y=FRAME["ill"] + 1)), "event"), '"2" was modelled')
    mentions(finding(sr.fit("copies ~ x", FRAME), "coded-outcome"), "multinomial")
    mentions(refusal(sr.fit, "y ~ x", FRAME.assign(y=3)), "constant")
    mentions(refusal(sr.fit, f"score ~ {TERMS}", FRAME.head(4)), "more rows than coefficients")


def test_declared_order_and_the_most_frequent_class_are_the_defaults():
    frame = FRAME.assign(group=pd.Categorical(FRAME["group"], ["unused", "c", "a", "b"]))
    table = sr.fit("mode ~ group", frame).coefficients
    assert list(table["level"][:3]) == [None, "a", "b"]
    assert set(table["outcome"]) == set(FRAME["mode"].value_counts().index[1:])


def test_the_flow_counts_rules_in_order_and_then_missing_values():
    frame = FRAME.assign(x=FRAME["x"].mask(FRAME.index < 30))
    rules = {"Young": "age < 25", "Site": 'site in [1, 2] and group != "a"'}
    flow = sr.analyze("ill ~ x", frame, exclude=rules, bootstrap=0).to_dict()["data"]["flow"]
    adults = frame.query("age >= 25")
    eligible = adults.query("not (site in [1, 2] and group != 'a')")
    assert [step["left"] for step in flow] == [len(adults), len(eligible), eligible["x"].count()]


@pytest.mark.parametrize(("weight", "words"), [(-1, "negative"), (0.5, "whole number")])
def test_impossible_frequencies(weight, words):
    frame = FRAME.assign(w=np.where(FIRST, weight, 1))
    mentions(refusal(sr.fit, "ill ~ x", frame, weights="w", weight_type="frequency"), words, "5 rows")


@every_family
@pytest.mark.parametrize("seed", range(3))
def test_clean_data_get_no_warning(outcome, seed):
    random = np.random.default_rng(seed)
    frame = FRAME.assign(age=random.integers(18, 100, 360), score=FRAME["x"] + random.normal(size=360))
    found = sr.analyze(f"{outcome} ~ {TERMS}", frame, bootstrap=0).findings
    assert [one for one in found if one["severity"] == "warning"] == []


def test_an_influential_row_has_its_number_in_the_file(tmp_path):
    frame = pd.read_csv(BIRTHS)
    frame.loc[40, ["lwt", "bwt"]] = 900, 100
    frame.loc[3, "lwt"] = np.nan
    (tmp_path / "data.csv").write_text("A title\n\n" + frame.to_csv(index=False))
    mentions(finding(sr.analyze("bwt ~ lwt", tmp_path / "data.csv", bootstrap=0), "influence"), "row 44 ")


def test_the_users_frame_is_left_alone():
    frame = FRAME.copy()
    sr.analyze("ill ~ scale(x) + C(copies)", frame, weights="weight", weight_type="sampling", bootstrap=20)
    pd.testing.assert_frame_equal(frame, FRAME)


def test_a_no_break_space_does_not_make_another_level():
    clean = FRAME.assign(group="New " + FRAME["group"])
    pasted = clean.assign(group=clean["group"].mask(FIRST, "New\xa0" + FRAME["group"]))
    means = FRAME.groupby("group")["score"].mean()
    found = estimates("score ~ group", pasted, reference={"group": "New\xa0b"})
    assert found == pytest.approx([means["b"], means["a"] - means["b"], means["c"] - means["b"]])
