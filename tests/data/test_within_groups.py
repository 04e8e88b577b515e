"""mean(), first() and lag(), and wide files declared long, against pandas and statsmodels."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import statreport as sr
from statreport.data.drawing.study_sample import draw_sample
from statreport.study.user_input import make_study

WEEKS = [0, 2, 6, 12]
LONG = {"id": "id", "time": "week", "at": WEEKS, "columns": {"pain": [f"pain{week}" for week in WEEKS]}}


def panel(seed=1):
    """Shuffled, with some rows and some values lost."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"id": np.repeat([f"person{n}" for n in range(40)], 4), "week": WEEKS * 40})
    frame = frame.assign(x=random.normal(size=160), y=random.normal(size=160))
    return frame.assign(x=frame["x"].mask(random.random(160) < 0.1)).sample(frac=0.9, random_state=seed)


def expected_columns(frame):
    by_week = frame.set_index(["id", "week"])["x"]
    before = frame["week"].map(dict(zip(WEEKS[1:], WEEKS, strict=False))).fillna(-1)
    earliest = frame.groupby("id")["week"].transform("min")
    return {
        "mean(x, id)": frame.groupby("id")["x"].transform("mean").to_numpy(),
        "first(x, id, week)": by_week.reindex(zip(frame["id"], earliest, strict=True)).to_numpy(),
        "lag(x, [id], week)": by_week.reindex(zip(frame["id"], before, strict=True)).to_numpy(),
    }


@pytest.mark.parametrize("seed", range(3))
def test_they_use_all_rows_of_the_file(seed):
    frame = panel(seed)
    for expression, expected in expected_columns(frame).items():
        options = {"formula": "y ~ made", "derive": {"made": expression}, "select": "week > 0", "cluster": "id"}
        made = draw_sample(frame, make_study(options))[0].values("made")
        assert made == pytest.approx(expected[(frame["week"] > 0) & ~np.isnan(expected)])


def test_a_study_with_a_lag_stores_no_group_and_validates_on_its_own_groups():
    frame, other = (panel(seed).assign(before=lambda f: expected_columns(f)["lag(x, [id], week)"]) for seed in (1, 2))
    options = {"cluster": "id", "bootstrap": 0}
    plain = sr.analyze("y ~ before", frame, validation=other, as_is=["before"], **options).to_dict()
    frame, other = frame.drop(columns="before"), other.drop(columns="before")
    made = sr.analyze("y ~ before", frame, validation=other, derive={"before": "lag(x, id, week)"}, **options).to_dict()
    assert made["models"][0]["validation"]["metrics"] == plain["models"][0]["validation"]["metrics"]
    assert "person1" not in json.dumps(made)


def test_new_rows_must_bring_the_column():
    model = sr.fit("y ~ usual", panel(), derive={"usual": "mean(x, id)"}, cluster="id")
    assert model.predict(pd.DataFrame({"usual": [0]})).iloc[0, 0] == pytest.approx(model.coefficients["estimate"][0])
    with pytest.raises(sr.StatReportError, match="need a column usual"):
        model.predict(panel())


@pytest.mark.parametrize(
    ("expression", "options", "words"),
    [
        ("lag(x, id, week > 0)", {}, "tied within a group"),
        ("lag(x, id, y)", {}, "do not share their times"),
        ("lag(x, week, id)", {}, "needs numbers"),
        ("lag(x, id)", {}, r"write lag\(x, group, order\)"),
        ("lag(x, id, week)", {"impute": 2}, "cannot be imputed"),
        ("mean(x, id)", {"impute": 2}, "would not follow the imputed"),
        ("mean(y, id)", {}, "own outcome"),
        ("first(y, id, week)", {}, "own outcome"),
        ("center(mean(x, id))", {}, "depends on the analysed rows"),
    ],
)
def test_what_would_be_wrong_is_refused(expression, options, words):
    with pytest.raises(sr.StatReportError, match=words):
        sr.fit("y ~ made", panel(), derive={"made": expression}, cluster="id", **options)


def wide():
    random = np.random.default_rng(2)
    person = random.normal(size=40)
    frame = pd.DataFrame({"id": range(101, 141), "arm": ["a", "b"] * 20})
    frame = frame.assign(**{f"pain{week}": person + random.normal(size=40) for week in WEEKS})
    return frame.assign(pain6=frame["pain6"].mask(frame.index % 9 == 2))


def melted():
    return pd.wide_to_long(wide(), "pain", "id", "week").reset_index().dropna()


@pytest.mark.parametrize("name", ["wide.csv", "wide.xlsx", "wide.dta", "wide.parquet"])
def test_a_wide_file_is_its_melted_table_clustered_by_its_id(tmp_path, name):
    method, options = {
        "wide.csv": ("to_csv", {"index": False, "na_rep": "NA"}),
        "wide.xlsx": ("to_excel", {"index": False, "na_rep": "NA"}),
        "wide.dta": ("to_stata", {"write_index": False}),
        "wide.parquet": ("to_parquet", {}),
    }[name]
    getattr(wide(), method)(tmp_path / name, **options)
    table = sr.fit("pain ~ arm + week", tmp_path / name, long=LONG, covariance="model").coefficients
    rows = melted()
    expected = smf.ols("pain ~ arm + week", rows).fit(cov_type="cluster", cov_kwds={"groups": rows["id"]})
    assert table["estimate"].to_numpy() == pytest.approx(expected.params)
    assert table["std_error"].to_numpy() == pytest.approx(expected.bse)


def test_occasions_in_words_keep_their_order_and_give_a_baseline():
    long = LONG | {"at": ["Start", "Early", "Late", "End"]}
    options = {"long": long, "derive": {"start": "first(pain, id, week)"}, "select": 'week != "Start"'}
    table = sr.fit("pain ~ week + start", wide().set_index("id"), **options).coefficients
    rows = melted().merge(wide()[["id", "pain0"]]).query("week > 0")
    assert table["estimate"].to_numpy() == pytest.approx(smf.ols("pain ~ C(week) + pain0", rows).fit().params)
    assert list(table["level"][1:3]) == ["Late", "End"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"at": [0, 2, 6]}, "pain has 4 columns, and at has 3"),
        ({"at": [0, 2, 2, 6]}, "twice"),
        ({"id": "arm"}, "repeats an earlier value in 38 rows"),
        ({"time": "ARM"}, "have already"),
        ({"columns": {"pain": ["pain0", "pain2", "pain6", "pain13"]}}, 'no column "pain13".*pain12'),
    ],
)
def test_mistakes_in_long(change, words):
    with pytest.raises(sr.StatReportError, match=words):
        sr.fit("pain ~ 1", wide(), long=LONG | change)
