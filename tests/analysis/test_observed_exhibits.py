"""describe, correlate and scatter, against pandas, SciPy and statsmodels."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats

import statreport
from statreport import StatReportError

ALL = ["n", "mean", "sd", "median", "quartiles", "min", "max", "missing"]


def make(seed=0, n=240):
    rng = np.random.default_rng(seed)
    site = rng.integers(0, 30, n)
    x = rng.normal(size=n) + rng.normal(size=30)[site]
    return pd.DataFrame(
        {
            "x": x,
            "y": 0.3 * x + rng.normal(size=n) + rng.normal(size=30)[site],
            "z": np.where(rng.random(n) < 0.2, np.nan, rng.exponential(size=n)),
            "arm": rng.choice(["Drug", "Placebo"], n),
            "week": rng.choice([0, 4, 12], n),
            "grade": rng.choice(["Low", "Mid", "High"], n),
            "w": rng.integers(1, 5, n),
            "site": [f"secret{k}" for k in site],
            "region": site % 3,
            "who": [f"secret-person{k}" for k in range(n)],
            "patient_id": np.arange(n) + 700,
        }
    )


FRAME = make()


def run(kind, formula=None, frame=FRAME, options=None, **exhibit):
    options = {"bootstrap": 0, **(options or {})} if formula else options or {}
    return statreport.analyze(formula, frame, **{kind: [{"name": "it", **exhibit}]}, **options)


def stored(*arguments, **exhibit):
    return run(*arguments, **exhibit).to_dict()["observed"]["it"]


def test_crossed_statistics_are_those_of_pandas_and_choose_no_rows():
    result = run("tables", "y ~ x", describe=["z"], by=["week", "arm"], summary=ALL)
    record = result.to_dict()["observed"]["it"]
    expected = FRAME.groupby(["week", "arm"]).z.describe()
    assert result.to_dict()["data"]["analysed"] == len(FRAME)
    assert record["groups"] == [[str(week), arm] for week, arm in expected.index]
    [variable] = record["variables"]
    assert variable["n"][1:] == expected["count"].tolist()
    assert variable["missing"][0] == FRAME.z.isna().sum()
    theirs = {"mean": "mean", "sd": "std", "median": "50%", "q1": "25%", "q3": "75%", "min": "min", "max": "max"}
    for name, column in theirs.items():
        assert variable["statistics"][name][1:] == pytest.approx(expected[column].tolist())
    assert result.table("it").shape == (8, 9)


def test_only_the_statistics_that_are_shown_are_stored():
    assert list(stored("tables", describe=["x"], summary=["mean"])["variables"][0]["statistics"]) == ["mean"]


def test_a_derived_category_keeps_its_order_and_labels():
    options = {
        "derive": {"band": "cut(z, [1])"},
        "levels": {"grade": ["Low", "Mid", "High"]},
        "labels": {"grade": "Grade", "grade=Mid": "Middling", "band": "Band"},
    }
    table = run("tables", "y ~ x", options=options, describe=["grade", "band"], by="arm").table("it")
    assert [label.strip() for label in table.iloc[:5, 0]] == ["Grade, n (%)", "Low", "Middling", "High", "Band, n (%)"]
    drug = FRAME.grade[FRAME.arm == "Drug"] == "Low"
    assert table.iloc[1, 2] == f"{drug.sum()} ({100 * drug.mean():.0f})"


def test_a_label_of_no_level_is_refused():
    with pytest.raises(StatReportError, match="Mid"):
        run("tables", "y ~ x", options={"labels": {"grade=Mud": "Middling"}}, describe=["grade"])


def test_two_levels_are_one_share():
    table = run("tables", describe=["arm"], by="week", summary=["n", "mean"]).table("it")
    assert table.iloc[0, :3].tolist() == ["arm: Placebo", "240", f"{100 * (FRAME.arm == 'Placebo').mean():.1f}"]


@pytest.mark.parametrize(
    "exhibit", [{"describe": ["z"], "by": "arm"}, {"correlate": ["x", "y", "z"]}, {"scatter": ["week", "y"]}]
)
def test_frequencies_are_repeated_rows(exhibit):
    def numbers(value):
        if isinstance(value, dict):
            return numbers(list(value.values()))
        if isinstance(value, list):
            return [number for part in value for number in numbers(part)]
        return [value] if isinstance(value, int | float) else []

    weighted = stored("figures", options={"weights": "w", "weight_type": "frequency"}, **exhibit)
    repeated = stored("figures", frame=FRAME.loc[FRAME.index.repeat(FRAME.w)], **exhibit)
    assert numbers(weighted) == pytest.approx(numbers(repeated))


def limits(record, place):
    return [record["variables"][0]["statistics"][name][place] for name in ("lower", "upper")]


def test_the_interval_of_a_mean_is_students():
    values = FRAME.y[FRAME.arm == "Drug"]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert limits(stored("figures", describe=["y"], by="arm"), 1) == pytest.approx(list(expected))


def test_clusters_and_weights_have_the_jackknife():
    options = {"cluster": "site", "weights": "w", "weight_type": "sampling"}
    [line] = stored("figures", options=options, scatter=["x", "y"])["lines"]

    def slope(part):
        return sm.WLS(part.y, sm.add_constant(part.x), part.w).fit().params.x

    shifts = np.array([slope(FRAME[FRAME.site != site]) - slope(FRAME) for site in FRAME.site.unique()])
    count = len(shifts)
    squares = FRAME.w * (FRAME.x - np.average(FRAME.x, weights=FRAME.w)) ** 2
    sizes = pd.concat([FRAME.w, squares], axis=1).groupby(FRAME.site).sum()
    margin = stats.t.ppf(0.975, (sizes.sum() ** 2 / (sizes**2).sum()).min() - 1) * np.sqrt(
        shifts @ shifts * (count - 1) / count
    )
    assert [line["slope_lower"], line["slope_upper"]] == pytest.approx([slope(FRAME) - margin, slope(FRAME) + margin])


def test_a_group_of_a_survey_is_a_subpopulation():
    options = {"cluster": "site", "strata": "region", "weights": "w", "weight_type": "sampling"}
    result = run("figures", options=options, describe=["y"], by="arm")
    weights = FRAME.w * (FRAME.arm == "Drug")
    mean = np.average(FRAME.y, weights=weights)
    totals = (weights * (FRAME.y - mean) / weights.sum()).groupby([FRAME.region, FRAME.site]).sum().groupby("region")
    margin = stats.t.ppf(0.975, FRAME.site[weights > 0].nunique() - 3) * np.sqrt((totals.var() * totals.size()).sum())
    assert limits(result.to_dict()["observed"]["it"], 1) == pytest.approx([mean - margin, mean + margin])


def test_intervals_cover_and_tests_hold_their_size_under_clusters():
    """Each column is one replicate, on the same unequal clusters."""
    rng = np.random.default_rng(5)
    site = np.repeat(np.arange(25), np.ceil(rng.lognormal(1.5, 0.9, 25)).astype(int))
    columns = {f"v{k}": rng.normal(size=25)[site] + rng.normal(size=len(site)) for k in range(600)}
    names = list(columns)
    figures = [{"name": f"m{k}", "describe": names[k : k + 12]} for k in range(0, 600, 12)]
    options = {
        "cluster": "site",
        "table1": {"variables": ["v0"]},
        "figures": figures,
        "tables": [{"name": "r", "correlate": names[:30]}],
    }
    observed = statreport.analyze(None, {**columns, "site": site}, **options).to_dict()["observed"]
    found = [row["statistics"] for record in observed.values() for row in record["variables"]]
    assert 0.925 < np.mean([row["lower"][0] < 0 < row["upper"][0] for row in found]) < 0.98
    assert 0.01 < np.mean([pair["p_value"] < 0.05 for pair in observed["r"]["correlations"]]) < 0.08


def test_correlations_are_pairwise():
    result = run("tables", correlate=["x", "y", "z", "arm"])
    numeric = FRAME.assign(arm=1.0 * (FRAME.arm == "Placebo"))
    for pair in result.to_dict()["observed"]["it"]["correlations"]:
        both = numeric[[pair["first"], pair["second"]]].dropna()
        assert [pair["n"], pair["r"], pair["p_value"]] == pytest.approx([len(both), *stats.pearsonr(*both.values.T)])
    assert f"({FRAME.z.count()})" in result.table("it").to_string()


def test_the_band_is_that_of_least_squares():
    line = stored("figures", scatter=["x", "y"], by="arm")["lines"][1]
    part = FRAME[FRAME.arm == "Placebo"]
    band = sm.OLS(part.y, sm.add_constant(part.x)).fit().get_prediction(sm.add_constant(line["grid"])).conf_int()
    assert np.column_stack([line["lower"], line["upper"]]) == pytest.approx(band)


@pytest.mark.parametrize("n", [5, 9, 14, 37, 101])
def test_no_bin_is_under_five_rows(n):
    """With y numbering the rows, the bins' means tell how many rows each has."""
    rng = np.random.default_rng(n)
    frame = pd.DataFrame({"x": np.sort(rng.exponential(size=n).round(1)), "y": np.arange(n) + 0.5})
    [line] = stored("figures", frame=frame, scatter=["x", "y"])["lines"]
    start = 0
    for mean in line["y"]:
        size = round(2 * (mean - start))
        assert size >= 5
        start += size
    assert start == n


def test_points_are_stored_only_on_request_and_without_their_order():
    assert stored("figures", scatter=["x", "y"], points=True)["lines"][0]["x"] == sorted(FRAME.x)
    text = json.dumps(stored("figures", scatter=["x", "y"]))
    assert not any(repr(value) in text for value in [*FRAME.x, *FRAME.y])


def test_one_persons_number_is_not_stored():
    frame = FRAME.assign(arm=["Alone", *FRAME.arm[1:]])
    record = stored("tables", frame=frame, describe=["x"], by="arm", summary=ALL)
    assert record["variables"][0]["statistics"]["mean"][1] is None
    assert record["variables"][0]["cells"][1] == [None, None]


def test_imputed_values_count_as_missing():
    result = run("tables", "y ~ x + z", options={"impute": 2, "bootstrap": None}, describe=["z"], summary=ALL)
    [variable] = result.to_dict()["observed"]["it"]["variables"]
    assert variable["statistics"]["mean"] == pytest.approx([FRAME.z.mean()])
    assert variable["missing"] == [FRAME.z.isna().sum()]


@pytest.mark.parametrize("key", ["models", "outcomes", "sensitivity"])
def test_an_exhibit_is_on_the_rows_of_its_analysis(key):
    entry = {"name": "Other", "formula": "y ~ x", "exclude": {"Late": "week > 4"}, "derive": {"twice": "2 * z"}}
    record = stored(
        "tables", "y ~ x", options={key: [entry], "exposure": "x"}, describe=["twice"], of="Other", summary=ALL
    )
    assert record["variables"][0]["statistics"]["mean"] == pytest.approx([2 * FRAME.z[FRAME.week <= 4].mean()])


@pytest.mark.parametrize(
    ("exhibit", "words"),
    [
        ({"describe": ["who"]}, "who has 240 distinct values"),
        ({"describe": ["y"], "by": "x"}, "x has 240 distinct values"),
        ({"describe": ["y"], "by": "site"}, "site identifies the clusters"),
        ({"scatter": ["patient_id", "y"], "points": True}, "patient_id looks like an identifier"),
        ({"describe": ["grde"]}, "grade"),
        ({"correlate": ["x", "grade"]}, "grade is a category of 3 levels"),
        ({"correlate": ["x", "X"]}, "each named once"),
        ({"describe": ["x", "grade"]}, "Make two figures"),
    ],
)
def test_refusals_name_the_column_and_come_before_imputing(exhibit, words):
    stages = set()
    options = {"cluster": "site", "impute": 2, "bootstrap": None, "progress": lambda stage, *_: stages.add(stage)}
    with pytest.raises(StatReportError, match=words) as refusal:
        run("figures", "y ~ x + z", options=options, **exhibit)
    assert "secret" not in str(refusal.value).replace("no secret", "")
    assert "Imputation" not in stages or words in ("each named once", "Make two figures")


@pytest.mark.parametrize(
    "exhibit",
    [
        {"describe": ["grade", "arm"], "by": "week"},
        {"describe": ["y", "z"], "by": ["week", "arm", "grade"]},
        {"describe": ["y"]},
        {"correlate": ["x", "y", "z"]},
        {"scatter": ["x", "y"], "by": "arm", "points": True},
    ],
)
def test_each_figure_is_drawn(exhibit):
    assert run("figures", **exhibit).figure("it").axes
