"""Models that fit without complaint, and used to mislead."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import analysed, finding, markdown, mentions, refusal

import statreport as sr
from statreport.text.bands import in_numeric_order


def people(rows=400, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.uniform(20, 80, rows).round(1),
            "x": random.normal(size=rows),
            "sex": random.integers(1, 3, rows),
            "a": random.choice(["no", "yes"], rows),
            "b": random.choice(["p", "q"], rows),
            "c": random.choice(["u", "v", "w"], rows),
        }
    )
    signal = 0.8 * frame["sex"] + 0.02 * frame["age"] + 0.5 * frame["x"] - 2
    return frame.assign(
        y=(signal > random.logistic(size=rows)).astype(int), cost=np.exp(signal + random.normal(size=rows))
    )


def codes(formula, frame, **options):
    return {found["code"] for found in sr.fit(formula, frame, **options).findings}


def text(formula, frame, folder, **options):
    result = sr.analyze(formula, frame, bootstrap=0, **options)
    return markdown(result, folder).replace("\\", "").replace("\u00a0", " ")


@pytest.mark.parametrize("options", [{}, {"per": {"sex": 1}}])
@pytest.mark.parametrize("values", [(1, 2), (-1, 1), (0, 50)])
def test_a_number_with_two_values_compares_them(values, options):
    frame = people()
    frame["sex"] = np.where(frame["sex"] == 1, *values)
    peer = smf.logit("y ~ sex + age", frame).fit(disp=0)
    low, high = (peer.predict(frame.assign(sex=value)).mean() for value in values)
    (row,) = analysed("y ~ sex + age", frame, exposure="sex", **options)["marginal"]
    assert (row["against"], row["value"]) == values
    assert (row["risk_difference"], row["risk_ratio"]) == pytest.approx((high - low, high / low))


def test_a_risk_beyond_the_data_is_called_extrapolated(tmp_path):
    frame = people().assign(grade=lambda f: f["c"].map({"u": 1, "v": 2, "w": 3}))
    share = round(100 * (frame["grade"] == 3).mean())
    summary = text("y ~ grade", frame, tmp_path, exposure="grade").split("## Summary")[1].split("\n## ")[0]
    mentions(summary, f"extrapolation for the {share}% of observations already at the maximum of 3 for grade")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_ordinary_models_raise_none_of_these(seed):
    frame = people([15, 40, 400, 3000][seed % 4], seed).assign(
        old=lambda f: (f["age"] > 60) * 1, site=lambda f: f.index % 12
    )
    alarms = {"derived-column", "staggered-adoption", "units", "reference"}
    for formula in (
        "y ~ (age + x)**2 + old + sex",
        "y ~ a + b + c",
        "I(cost - x) ~ x",
        "y ~ age",
        "sex ~ (a + x)*(a + x)",
    ):
        assert not alarms & codes(formula, frame), formula
    assert not alarms & codes("y ~ x", frame, cluster="site")


def test_the_outcome_among_its_predictors():
    mentions(refusal(sr.fit, "cost ~ x + log(cost)", people()), "log(cost)", "both sides", 'as_is = ["cost"]')
    mentions(refusal(sr.fit, "I(cost > 1) ~ x + cost", people()), "both sides")
    assert sr.fit("cost ~ x + log(cost)", people(), as_is="cost").n == 400


@pytest.mark.parametrize("terms", ["x + x:x", "x*x", "x:age:x", "age*x*x"])
def test_a_number_crossed_with_itself(terms):
    mentions(refusal(sr.fit, f"cost ~ {terms}", people()), "I(x**2)", 'as_is = ["x"]')
    assert sr.fit(f"cost ~ {terms}", people(), as_is="x").n == 400


def test_what_has_no_square_may_be_crossed_with_itself():
    assert len(sr.fit("cost ~ sex*sex + a*a", people()).coefficients) == 3


@pytest.mark.parametrize("formula", ["cost ~ a", "y ~ x + a"])
def test_duplicated_rows(formula):
    frame = people(150)
    twice = pd.concat([frame, frame])
    outcome = formula.split()[0]
    mentions(refusal(sr.analyze, formula, twice), "150 of 300 rows", f'as_is = ["{outcome}"]')
    assert sr.fit(formula, twice, as_is=outcome).n == 300
    if "x" in formula:
        some = pd.concat([frame, frame[:40]]).sample(frac=1, random_state=0)
        assert "40 of 190 rows" in refusal(sr.analyze, formula, some)


@pytest.mark.parametrize("seed", range(5))
def test_rare_events_in_rounded_person_time_are_no_copies(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"arm": [0, 1] * 80, "years": random.uniform(0.5, 2, 160).round(2)})
    model = sr.fit("falls ~ arm + offset(log(years))", frame.assign(falls=random.poisson(frame["years"] / 9)))
    assert model.n == 160


def test_copies_in_a_long_table():
    frame = people(20_000)
    assert "5,000 of 25,000 rows" in refusal(sr.fit, "cost ~ x", pd.concat([frame, frame[::4]]))


def test_rows_that_agree_for_another_reason_are_no_copies():
    frame = people().assign(years=lambda f: f["age"] // 1)
    sr.fit("old ~ years", frame[["years"]].assign(old=(frame["years"] + frame["x"] > 50) * 1))
    sr.fit("price ~ years", frame.assign(price=np.sin(frame["years"])))


def test_a_penalty_depends_on_the_reference():
    mentions(finding(sr.fit("y ~ c + x", people(), penalty="lasso", alpha=2), "penalty-reference"), "c (u)")
    assert "penalty-reference" not in codes("y ~ a + x", people(), penalty="lasso", alpha=2)


@pytest.mark.slow
@pytest.mark.parametrize(("unit", "step"), [(1e-7, 1e-7), (4e11, 5e11)])
def test_tiny_or_huge_units_are_shown_per_a_round_step(unit, step, tmp_path):
    frame = people()
    slope = smf.logit("y ~ x", frame).fit(disp=0).params["x"] / unit
    frame["x"] *= unit
    model = analysed("y ~ x", frame, exposure="x")
    assert model["effects"][0]["value"] == step
    assert model["effects"][0]["estimate"] == pytest.approx(slope * step)
    assert model["coefficients"][1]["estimate"] == pytest.approx(slope)
    mentions(text("y ~ x", frame, tmp_path, exposure="x"), f"odds ratio {np.exp(slope * step):.2f}", "set per")


@pytest.mark.slow
@pytest.mark.parametrize("outcome", ["log(cost)", "log2(cost)", "log10(cost)", "I((log(cost)) / log(3))"])
@pytest.mark.parametrize(("sign", "word"), [(1, "higher"), (-1, "lower")])
def test_a_logged_outcome_reads_as_a_percentage(outcome, sign, word, tmp_path):
    frame = people().assign(x=lambda f: sign * f["x"])
    peer = smf.ols("np.log(cost) ~ x", frame).fit()
    near, far = sorted(np.abs(100 * np.expm1(peer.conf_int().loc["x"])))
    expected = f"{abs(100 * np.expm1(peer.params['x'])):.1f}% {word} cost (95% CI {near:.1f}% to {far:.1f}%"
    assert expected in text(f"{outcome} ~ x", frame, tmp_path, exposure="x", covariance="model")


def test_a_spline_of_a_number_that_is_mostly_zero(tmp_path):
    frame = people().assign(packs=lambda f: np.where(f.index % 10 < 8, 0, f["age"]))
    model = analysed("y ~ rcs(packs, 4)", frame, exposure="packs")
    others = frame["packs"][frame["packs"] > 0]
    np.testing.assert_allclose(model["knots"]["rcs(packs, 4)"], others.quantile([0.05, 0.35, 0.65, 0.95]))
    assert [(row["against"], row["value"]) for row in model["marginal"]] == [(0, others.quantile(0.5, "lower"))]


@pytest.mark.parametrize("terms", ["rcs(age, 4)", "age + I(age**2)"])
def test_a_curve_is_compared_with_its_reference(terms):
    frame = people()
    model = analysed(f"y ~ {terms}", frame, exposure="age", reference={"age": 25})
    scores = sr.fit(f"y ~ {terms}", frame).predict(
        pd.DataFrame({"age": [r["value"] for r in model["effects"]]}), "link"
    )
    assert {row["against"] for row in model["effects"] + model["shapes"] + model["marginal"]} == {25}
    np.testing.assert_allclose([r["estimate"] for r in model["effects"][1:]], scores["score"][1:] - scores["score"][0])
    assert "extrapolation" in finding(sr.fit(f"y ~ {terms}", frame, reference={"age": 5}), "reference")
    assert "categorical" in refusal(sr.fit, "y ~ age", frame, reference={"age": 25})


@pytest.mark.parametrize("terms", ["a*b + x", "a*b + a*c + x", "a*(b + c + sex + x)"])
def test_a_crude_ratio_agrees_with_the_counts_beside_it(terms):
    rows = [row for row in analysed(f"y ~ {terms}", people(1000))["effects"] if row["term"] == "a"]
    for reference, row in zip(rows[::2], rows[1::2], strict=True):
        odds = [own["counts"][1] / own["counts"][0] for own in (reference, row)]
        assert np.exp(row["crude"]["estimate"]) == pytest.approx(odds[1] / odds[0])


def test_sparse_cells_include_those_of_an_interaction(tmp_path):
    frame = people()
    cell = frame.index[(frame["a"] == "yes") & (frame["b"] == "q") & (frame["y"] == 1)]
    report = text("y ~ a * b", frame.drop(cell[2:]), tmp_path)
    assert "a (yes) and b (q): 2 observations with the event" in report
    assert "Every cell" not in report


@pytest.mark.slow
def test_each_part_of_a_split_table_says_that_its_p_is_joint(tmp_path):
    frame = people(900).assign(kind=lambda f: "class " + (f.index % 7).astype(str))
    headers = re.findall(r"^\| Characteristic .*RRR.*", text("kind ~ x + a", frame, tmp_path), re.MULTILINE)
    assert len(headers) > 1
    assert all("Joint p, all categories" in header for header in headers)


def test_a_treatment_has_no_location_and_scale():
    frame = people()
    assert not analysed("y ~ sex", frame)["curves"]
    assert analysed("y ~ age", frame)["curves"]


@pytest.mark.parametrize(
    "order",
    [
        ["0-4", "5-9", "10-14", "65+"],
        ["Placebo", "5 mg", "20 mg", "100 mg", "Unknown"],
        ["<18.5", "18.5 to <25", "25 - 30", ">30"],
        ["under $5,000", "$5,000-9,999", "$10,000 or more"],
        ["(-10, -5]", "(-5, 5]", "(5, 10]", "(10, 20]"],
        ["site-2", "site-10"],
    ],
)
def test_bands_are_put_in_numeric_order(order):
    assert in_numeric_order(sorted(order, key=str.casefold)) == order


@pytest.mark.parametrize("order", [["2 years", "6 months"], ["1k", "500"], ["65+", "0-4", "5-9"], ["a", "b"]])
def test_other_orders_are_kept(order):
    assert in_numeric_order(order) == order


def test_bands_are_shown_in_order_with_the_released_reference():
    frame = people().assign(dose=lambda f: f["c"].map({"u": "5 mg", "v": "20 mg", "w": "100 mg"}))
    result = sr.analyze("y ~ dose", frame, exposure="dose", bootstrap=0)
    stored = result.to_dict()
    order = ["5 mg", "20 mg", "100 mg"]
    assert [row["level"] for row in stored["models"][0]["effects"]] == stored["table1"]["groups"] == order
    assert stored["models"][0]["effects"][2]["status"] == "reference"
    mentions(finding(result, "reference"), "“100 mg”", '"5 mg"')
