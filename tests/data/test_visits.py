import numpy as np
import pandas as pd
import pytest

from statreport import analyze
from statreport.analysis.specifying import specify
from statreport.errors import StatReportError
from statreport.study.options import Study


def visited(names, people=12):
    rng = np.random.default_rng(1)
    rows = pd.DataFrame([(person, name) for person in range(people) for name in names], columns=["id", "when"])
    return rows.assign(x=rng.normal(size=len(rows)), y=rng.normal(size=len(rows))).sample(frac=0.95, random_state=1)


@pytest.mark.parametrize(
    "names",
    [
        ["week 2", "week 10", "week 24"],
        ["Screening", "Baseline", "Day 10", "Week 2", "6 months", "1 year"],
        ["pre", "post", "follow-up"],
        ["Day -7", "Day 0", "Day 7"],
        ["V-1", "V-2", "V-10"],
        [0, 2, 10],
    ],
)
def test_visits_stand_in_the_order_of_time(names):
    rows = visited(names)
    [model] = specify(rows, Study(formula="y ~ x", cluster="id", visit="when"))
    visits = model.design.sample.visits
    assert visits.order_known
    assert visits.names == list(map(str, names))
    assert [names[code] for code in visits.codes] == rows.when.tolist()


def test_a_wide_file_says_its_own_people_and_visits():
    wide = visited(["a", "b", "c"], 30).pivot(index="id", columns="when", values="y").reset_index()
    long = {"id": "id", "time": "when", "at": ["start", "middle", "end"], "columns": {"y": ["a", "b", "c"]}}
    [model] = specify(wide, Study(formula="y ~ 1", long=long))
    assert model.design.sample.visits.names == ["start", "middle", "end"]
    assert Study(formula="y ~ 1", long=long, correlation="ar1").cluster == "id"


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (visited([1, 2]), {"correlation": "exchangeable", "cluster": None}, "correlation needs cluster"),
        (visited([1, 2]), {"visit": "when", "cluster": None}, "whose visits"),
        (visited([1, 2]), {"correlation": "ar1"}, "needs visit"),
        (visited([1, 2, 2]), {"correlation": "ar1", "visit": "when"}, "same when a second time"),
        (visited(range(12)), {"correlation": "unstructured", "visit": "when"}, "more people than visits"),
        (visited(["red", "green", "blue"]), {"correlation": "ar1", "visit": "when"}, "order of the visits"),
        (visited([1, 2]), {"correlation": "ar1", "visit": "x"}, "not visits that people share"),
    ],
)
def test_visits_that_cannot_bear_the_correlation_are_refused(rows, options, message):
    with pytest.raises(StatReportError, match=message):
        analyze("y ~ x", rows, **{"cluster": "id", **options})


def test_a_mixed_model_that_names_its_visits_has_each_once():
    rows = visited([1, 2, 3]).assign(site=lambda rows: rows["id"] // 2)
    study = Study(formula="y ~ x + (1 | site) + (1 | id)", visit="when")
    specify(rows, study)
    twice = pd.concat([rows, rows[:1].assign(y=0.5)], ignore_index=True)
    with pytest.raises(StatReportError, match="One id has the same when a second time in 1 row"):
        specify(twice, study)
    specify(twice, study.changed(visit=None))
