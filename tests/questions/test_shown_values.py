"""The option `at`, against predictions from statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import statreport
from statreport.errors import StatReportError


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(8)
    rows = pd.DataFrame({"x": rng.normal(size=300), "age": rng.uniform(20, 80, 300), "dose": rng.integers(0, 7, 300)})
    rows = rows.assign(site=rng.choice(list("abc"), 300), flag=rng.integers(0, 2, 300), time=rng.exponential(size=300))
    rows["y"] = rows.x * rows.age / 60 + rng.normal(size=300)
    return rows.assign(event=(rows.y > 0).astype(int))


def run(rows, formula, **options):
    return statreport.analyze(formula, rows, bootstrap=0, **options)


def test_effects_margins_and_risks_at_a_moderators_values(rows, tmp_path):
    result = run(rows, "event ~ x * age + site", exposure="x", at={"age": [70, 30]})
    model, fit = result._results.models[0], smf.logit("event ~ x * age + site", rows).fit(disp=0)
    effects = {row.stratum["age"]: row.estimate for row in model.effects if row.term == "x"}
    assert effects == pytest.approx({age: fit.params.x + age * fit.params["x:age"] for age in (30, 70)})
    assert [row.stratum for row in model.margins_by_stratum if row.term == "x"] == [{"age": 30}, {"age": 70}]
    assert [curve.stratum for curve in model.curves_by_stratum] == [{"age": 30}, {"age": 70}]
    assert len(model.risks_by_stratum) == 10
    for row in model.risks_by_stratum:
        assert row.risk == pytest.approx(fit.predict(rows.assign(x=row.value, **row.stratum)).mean())
        assert row.risk_lower < row.risk < row.risk_upper
    assert "Standardised risk of “event” by x and age" in result.save(tmp_path / "report.md").read_text("utf-8")


def test_a_curve_is_tabulated_at_them(rows, tmp_path):
    formula = "event ~ age + I(age**2) + x"
    result = run(rows, formula, exposure="age", at={"age": [30, 50, 75]})
    model, fit = result._results.models[0], smf.logit(formula, rows).fit(disp=0)
    along = {age: fit.params.age * age + fit.params["I(age ** 2)"] * age**2 for age in (30, 50, 75)}
    effects = {row.value: row.estimate or 0 for row in model.effects if row.term == "age"}
    assert effects == pytest.approx({age: height - along[50] for age, height in along.items()})
    risks = {row.value: row.risk for row in model.risks}
    assert risks == pytest.approx({age: fit.predict(rows.assign(age=age)).mean() for age in along})
    report = result.save(tmp_path / "report.md").read_text("utf-8")
    assert "90th centile" not in report
    assert "at its quartiles" not in report


def test_a_short_scale_is_shown_whole(rows):
    model = run(rows, "event ~ poly(dose, 2)", exposure="dose")._results.models[0]
    assert [row.value for row in model.effects] == [row.value for row in model.risks] == list(range(7))


@pytest.mark.parametrize("outcome", ["y", "Surv(time, event)"])
def test_a_line_for_each_without_curves_of_predictions(rows, outcome):
    model = run(rows, f"{outcome} ~ x * site", at={"site": ["c", "a"]})._results.models[0]
    assert [shape.stratum for shape in model.shapes] == [{"site": "c"}, {"site": "a"}]


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ({"age": [10]}, "which runs from 20.* to 79.*Give values in that range"),
        ({"age": ["old"]}, '"old" is not among the values of age'),
        ({"agee": [30]}, 'Did you mean "age"'),
        ({"site": ["d"]}, 'not a level of site.*"a", "b" or "c"'),
        ({"flag": [0.5]}, "flag is only 0 or 1"),
        ({"dose": [1]}, "in no interaction and is no curve"),
        ({"time": [1]}, 'Use "log\\(time\\)" as the key'),
        ({"age": list(range(30, 42)), "site": ["a", "b", "c"], "flag": [0, 1]}, "72 combinations"),
    ],
)
def test_refusals(rows, at, message):
    with pytest.raises(StatReportError, match=message):
        run(rows, "y ~ x * (age + site + flag) + dose + log(time)", at=at)
