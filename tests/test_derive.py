"""Derived columns against the same columns made with pandas."""

import numpy as np
import pandas as pd
import pytest
from support import BIRTHS, analysed, estimates, mentions, refusal, survey

import statreport as sr
from statreport.analysis.specifying import specify
from statreport.cli import main
from statreport.study.user_input import make_study

BANDS = {"band": "cut(age, [40, 55])"}
NAMES = ["<40", "40 to <55", "≥55"]


def banded(values, points=(40, 55), names=NAMES):
    return pd.cut(values, [-np.inf, *points, np.inf], right=False, labels=names)


def with_gaps():
    frame = survey()
    frame.loc[::7, "age"] = np.nan
    return frame


@pytest.mark.parametrize("outcome", ["score", "ill", "mode"])
def test_a_cut_is_closed_on_the_left(outcome):
    frame = survey().astype({"age": float})
    frame.loc[:20, "age"] = [40, 55, 39.999] * 7
    expected = estimates(f"{outcome} ~ band + x", frame.assign(band=banded(frame["age"])))
    model = sr.fit(f"{outcome} ~ band + x", frame, derive=BANDS)
    assert list(model.coefficients["level"][1:3]) == NAMES[1:]
    np.testing.assert_allclose(model.coefficients["estimate"], expected, rtol=1e-9)
    np.testing.assert_allclose(estimates(f"{outcome} ~ cut(age, c(40, 55)) + x", frame), expected, rtol=1e-9)


@pytest.mark.parametrize("seed", range(4))
def test_quantiles_are_of_the_analysed_rows_and_their_names_are_true(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"y": random.normal(size=90), "x": (random.normal(size=90) + 1) * 10.0 ** (2 * seed - 3)})
    frame.loc[:9, "y"] = np.nan
    rows = frame[10:]
    points = rows["x"].quantile([0.25, 0.5, 0.75]).to_numpy()
    expected = estimates("y ~ q", rows.assign(q=banded(rows["x"], points, list("abcd"))))
    for model in (sr.fit("y ~ q", frame, derive={"q": "quantiles(x, 4)"}), sr.fit("y ~ quantiles(x, 4)", frame)):
        np.testing.assert_allclose(model.coefficients["estimate"], expected, rtol=1e-9)
        shown = [float(level.lstrip("≥").split()[0]) for level in model.coefficients["level"][1:]]
        assert list(np.searchsorted(shown, rows["x"], "right")) == list(np.searchsorted(points, rows["x"], "right"))
        # Three rows have other quartiles.
        np.testing.assert_allclose(model.predict(rows[["x"]][:3]).iloc[:, 0], model.predict(rows).iloc[:3, 0])


def test_frequency_weights_are_repeated_rows():
    frame = survey()[:80].assign(w=np.arange(80) % 4 + 1)
    options = {"derive": {"q": "quantiles(x, 3)", "z": "scale(age)"}}
    np.testing.assert_allclose(
        estimates("score ~ q + z", frame, weights="w", weight_type="frequency", **options),
        estimates("score ~ q + z", frame.loc[frame.index.repeat(frame["w"])], **options),
    )


def test_a_derived_column_stands_wherever_a_column_does():
    frame = survey()
    derive = {"High": "score > middle", "middle": "score - x", "ward": "age - age % 2", "old": "age >= 70", **BANDS}
    made = frame.assign(high=frame["x"] > 0, ward=frame["age"] // 2, old=frame["age"] >= 70, band=banded(frame["age"]))
    options = {"exposure": "band", "cluster": "ward", "exclude": {"Old": "old"}, "reference": {"band": ">=55"}}
    options |= {"labels": {"band": "Age", "band=<40": "Young"}}
    ours = analysed("high ~ band + treated", frame, derive=derive, **options)
    theirs = analysed("high ~ band + treated", made, **options)
    assert ours["n"] == theirs["n"] == (frame["age"] < 70).sum()
    for first, second in zip(ours["coefficients"], theirs["coefficients"], strict=True):
        assert first == pytest.approx(second)


def test_rows_that_are_left_out_need_no_logarithm():
    frame = survey()
    rows = frame[(frame["x"] > 0) & (np.log(frame["x"].abs()) <= 0.5)]
    rules = {"Negative": "x <= 0", "Large": "lx > 0.5"}
    np.testing.assert_allclose(
        estimates("score ~ lx", frame, derive={"lx": "log(x)"}, exclude=rules), estimates("score ~ log(x)", rows)
    )


def test_either_of_two_conditions_is_known_when_one_holds():
    frame = with_gaps()
    model = sr.fit("score ~ either", frame, derive={"either": "age > 50 or x > 0"})
    assert model.n == (frame["age"].notna() | (frame["x"] > 0)).sum()


def test_a_rule_may_use_quantiles():
    frame = survey()
    first = sr.fit("score ~ q", frame, derive={"q": "quantiles(x, 4)"}).coefficients["level"]
    model = sr.fit("score ~ q", frame, derive={"q": "quantiles(x, 4)"}, exclude=f"q == '{first[3]}'")
    assert model.n == 0.75 * len(frame)
    assert list(model.coefficients["level"][1:]) == list(first[1:3])


def test_stored_results_predict_from_the_sources_alone(tmp_path, capsys):
    frame = survey()
    derive = {"q": "quantiles(age, 3)", "in_a": "group == 'a'"}
    levels = {"in_a": {"Other": "False", "A": "True"}}
    sr.analyze("score ~ q + in_a", frame, derive=derive, levels=levels, bootstrap=0).save(tmp_path / "results.json")
    made = frame.assign(q=banded(frame["age"], frame["age"].quantile([1 / 3, 2 / 3])), in_a=frame["group"] == "a")
    new = made[made["group"] == "b"][:5]
    new[["age", "group"]].to_csv(tmp_path / "new.csv", index=False)
    assert not main(["predict", str(tmp_path), str(tmp_path / "new.csv"), "-o", str(tmp_path / "out.csv")])
    expected = sr.fit("score ~ q + in_a", made).predict(new)
    np.testing.assert_allclose(pd.read_csv(tmp_path / "out.csv"), expected)
    model = sr.fit("score ~ in_a", frame, derive=derive)
    mentions(refusal(model.predict, pd.DataFrame({"group": ["z"]})), '"z"', "has not seen")


def test_a_contrast_takes_a_derived_column_or_its_sources():
    model = sr.fit("score ~ band + ratio", survey(), derive={**BANDS, "ratio": "x / age"})
    expected = model.coefficients["estimate"][2]
    assert model.contrast({"band": "≥55"}, {"band": "<40"})["estimate"][0] == pytest.approx(expected)
    assert model.contrast({"age": 60, "x": 0}, {"age": 30, "x": 0})["estimate"][0] == pytest.approx(expected)
    mentions(refusal(model.contrast, {"age": 60}, {"age": 30}), "depends on x, through ratio")


def test_sources_are_imputed_and_bands_follow_them():
    frame = with_gaps()
    derive = {"q": "quantiles(age, 3)", "unknown": "missing(age)"}
    model = specify(frame, make_study({"formula": "ill ~ q + x + unknown", "derive": derive, "impute": 3}))[0]
    assert [variable.name for variable in model.imputation.variables] == ["age"]
    points = frame["age"].quantile([1 / 3, 2 / 3])
    for design in (model.design, *model.further_sets):
        assert list(design.values("q").codes) == list(banded(design.sample.values("age"), points).codes)
        assert list(design.values("unknown").codes) == list(design.imputed(["q"])) == list(frame["age"].isna())


def test_bands_are_imputed_alike_in_a_formula():
    frame = with_gaps()
    np.testing.assert_allclose(
        estimates("ill ~ q + x", frame, derive={"q": "quantiles(age, 3)"}, impute=2),
        estimates("ill ~ quantiles(age, 3) + x", frame, impute=2),
    )


def test_stacked_sets_are_each_derived_from():
    frame = with_gaps()
    sets = [frame.assign(set=0), *(frame.fillna({"age": age}).assign(set=age) for age in (30, 50, 60))]
    stacked = pd.concat(sets)
    made = stacked.assign(band=banded(stacked["age"]), y=stacked["score"] / stacked["age"])
    ours = sr.fit("y ~ band + x", stacked, derive={**BANDS, "y": "score / age"}, imputed="set").coefficients
    pd.testing.assert_frame_equal(ours, sr.fit("y ~ band + x", made, imputed="set").coefficients)


@pytest.mark.parametrize(
    ("formula", "derive", "words"),
    [
        ("low ~ band", {"band": "cut(lwtt, [100])"}, ['no column "lwtt"', 'Did you mean "lwt"']),
        ("low ~ age", {"band": "cut(lwtt, [100])"}, ['no column "lwtt"']),
        ("low ~ bands", {"band": "cut(lwt, [100])"}, ['Did you mean "band"']),
        ("low ~ age", {"age": "age / 10"}, ["age is computed from itself"]),
        ("low ~ age", {"age": "lwt / 10"}, ['derive makes "age"', "new name"]),
        ("low ~ a", {"a": "b + 1", "b": "a + 1"}, ["a and b depend on each other"]),
        ("low ~ a", {"a": "3"}, ["uses no column"]),
        ("low ~ a", {"a": "rcs(age, 3)"}, ["several columns"]),
        ("low ~ a", {"a": "1 / (age - 19)"}, ['a = "1 / (age - 19)" is infinite or undefined']),
        ("low ~ a", {"a": "quantiles(ftv, 4)"}, ["cannot make 4 groups", "cut(column, [1])"]),
        ("low ~ cut(age, [30, 20])", {}, ["rising numbers"]),
        ("low ~ cut(age, c(0, 20, Inf))", {}, ["open-ended"]),
        ("low ~ cut(age, 4)", {}, ["quantiles(bmi, 4)"]),
        ("low ~ quantiles(age, 2.5)", {}, ["number of groups"]),
    ],
)
def test_mistakes_are_named(formula, derive, words):
    mentions(refusal(sr.fit, formula, BIRTHS, derive=derive), *words)


def test_ifelse_fills_what_only_some_rows_have():
    random = np.random.default_rng(0)
    died = random.random(200) < 0.4
    year = np.where(died, random.integers(83, 93, 200), np.nan)
    frame = pd.DataFrame({"died": died, "year": year, "x": random.normal(size=200)})
    model = sr.fit("Surv(time, died) ~ x", frame, derive={"time": "ifelse(died, year - 82, 11)"})
    by_hand = sr.fit("Surv(time, died) ~ x", frame.assign(time=np.where(died, year - 82, 11)))
    assert model.n == 200
    pd.testing.assert_frame_equal(model.coefficients, by_hand.coefficients)
    with pytest.raises(sr.StatReportError, match="option derive"):
        sr.fit("Surv(ifelse(died, year - 82, 11), died) ~ x", frame)


def test_ifelse_follows_imputed_values():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=200), "y": random.normal(size=200)})
    frame.loc[::7, "x"] = np.nan
    model = sr.fit("y ~ x + above", frame, derive={"above": "ifelse(x > 0, x, 0)"}, impute=2)
    design = model._first.design
    assert design.values("above") == pytest.approx(np.maximum(design.values("x"), 0))
