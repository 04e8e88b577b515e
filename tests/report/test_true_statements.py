"""What a report counts, shows and calls things, against the data and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support import analysed, mentions

import statreport as sr
from statreport.render.layout import all_text
from statreport.study.options import Study
from statreport.study.unit_names import column_of_people
from statreport.text.document import Paragraph, plain_text


def report(formula, data, **options):
    return sr.analyze(formula, data, **{"bootstrap": 0} | options)


def text(result):
    return all_text(result._composed[0])


def summary(result):
    return next(plain_text(block.text) for block in result._composed[0].blocks if isinstance(block, Paragraph))


def rows(result, key="estimates"):
    return [list(map(plain_text, row.cells)) for row in result._composed[1][key].rows]


def coded():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"arm": np.repeat([0, 1, 1], 40), "smoking": random.choice([1, 2, 3], 120)})
    return frame.assign(ill=np.where(np.arange(120) % 30 == 0, np.nan, random.integers(0, 2, 120)))


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("ill ~ arm", {}),
        ("ill ~ arm", {"categorical": ["ARM"]}),
        ("ill ~ C(arm)", {}),
        ("ill ~ arm", {"levels": {"arm": {"Placebo": [0], "Drug": [1]}}}),
        ("ill ~ given", {"derive": {"given": "arm + 1"}, "categorical": ["given"], "exposure": "given"}),
    ],
)
def test_the_flow_counts_arms_however_they_are_coded(formula, options):
    arms = analysed(formula, coded(), **{"design": "trial", "exposure": "arm"} | options)["arms"]
    assert [(arm["rows"], sum(arm["removed"])) for arm in arms] == [(40, 2), (80, 2)]


@pytest.mark.parametrize(
    ("options", "levels"),
    [
        ({"categorical": ["Smoking"]}, {"1": 1, "2": 2, "3": 3}),
        ({"levels": {"smoking": [3, 1, 2]}}, {"3": 3, "1": 1, "2": 2}),
        ({"labels": {"smoking=1": "No", "smoking=2": "Yes", "smoking=3": "Ex"}}, {"No": 1, "Yes": 2, "Ex": 3}),
        ({"models": [{"formula": "ill ~ arm + C(smoking)"}]}, {"1": 1, "2": 2, "3": 3}),
    ],
)
def test_table_one_counts_a_category_that_the_main_model_lacks(options, levels):
    result = report("ill ~ arm", coded(), table1={"variables": ["smoking"], "by": "none"}, **options)
    counts = coded().dropna()["smoking"].value_counts()
    shown = [(label, int(cell.split()[0])) for label, cell in rows(result, "table1")[1:]]
    assert shown == [(label, counts[code]) for label, code in levels.items()]


def test_one_labelled_value_leaves_a_quantity_a_quantity():
    result = report("ill ~ arm", coded(), table1={"variables": ["smoking"]}, labels={"smoking=3": "3 or more"})
    assert result.to_dict()["table1"]["variables"][0]["summary"] != "levels"


def visits():
    random = np.random.default_rng(2)
    child = np.repeat(np.arange(70), 3)
    frame = pd.DataFrame({"id": child, "girl": child % 2, "age": child % 7 + np.tile([5, 7, 9], 70)})
    frame["y"] = random.normal(size=70)[child] + random.normal(size=210)
    return frame.assign(y=frame["y"].mask((frame.index % 7 == 1) & (child > 0)), dose=random.integers(0, 2, 210))


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ girl + age", {"cluster": "id", "exposure": "girl"}),
        ("y ~ dose + age | id", {"exposure": "dose"}),
        ("y ~ girl + age", {"cluster": "id", "style": "economics", "bootstrap": 20}),
        ("y ~ girl", {"cluster": "id", "models": [{"formula": "y ~ girl + age", "cluster": "none"}]}),
    ],
)
def test_rows_are_never_counted_as_people(formula, options):
    result = report(formula, visits(), unit="children", **options)
    said = text(result) + " ".join(finding["message"] for finding in result.findings)
    usual = "Of 210 observations, 181 (86%), from 70 children,"
    mentions(summary(result), "181 observations from 70 children" if "style" in options else usual)
    assert set(pd.Series([said]).str.findall(r"(\d+) children")[0]) == {"70"}


def test_table_one_has_one_row_a_person():
    ages = visits().dropna()["age"]
    table = report("y ~ girl + age", visits(), unit="children", cluster="id", exposure="girl").to_dict()["table1"]
    assert table["n"] == [70, 35, 35]
    [age] = table["variables"]
    assert age["cells"][0] == pytest.approx([ages.mean(), ages.std()]) and age["rows"][0] == len(ages)


def test_people_are_not_grouped_by_what_changes_between_their_rows():
    options = {"unit": "children", "cluster": "id", "exposure": "dose"}
    assert report("y ~ dose + age", visits(), **options).to_dict()["table1"]["n"] == [70]
    chosen = report("y ~ dose + age", visits(), table1={"by": "dose"}, **options)
    mentions(text(chosen), "Characteristics of the 181 observations from 70 children")


def test_people_with_one_row_each_are_simply_counted():
    once = visits().dropna().drop_duplicates("id")
    assert "observations" not in summary(report("y ~ age", once, unit="children", cluster="id"))


@pytest.mark.parametrize(
    ("unit", "column", "label", "names_them"),
    [
        ("children", "id", None, True),
        ("children", "Child_ID", None, True),
        ("patients with asthma", "subject", None, True),
        ("pregnant women", "USUBJID", None, True),
        ("states", "state", None, True),
        ("lakes", "v1", "Lake", True),
        ("children", "id", "School", False),
        ("children", "school_id", None, False),
        ("children", "mother", None, False),
        ("patients", "hospital", None, False),
        ("visits", "id", None, False),
        ("eyes", "patient", None, False),
        ("births", "id", None, False),
        ("state-years", "state", None, False),
    ],
)
def test_which_column_identifies_the_unit(unit, column, label, names_them):
    found = column_of_people(Study(unit=unit), [column], {column: label} if label else {})
    assert found == (column if names_them else None)


def panel():
    random = np.random.default_rng(3)
    frame = pd.DataFrame([(firm, year) for firm in range(24) for year in range(2010, 2016)], columns=["firm", "year"])
    frame = frame.assign(treated=frame["firm"] % 2, post=(frame["year"] > 2012) * 1, z=random.normal(size=144))
    frame = frame.assign(kind=frame["firm"].map(lambda firm: "abc"[firm % 3]), size=frame["firm"] / 10)
    return frame.assign(y=2 * frame["treated"] * frame["post"] + frame["z"] + random.normal(size=144))


@pytest.mark.parametrize(
    ("terms", "exposure", "term"),
    [
        ("treated * C(year) + z | firm + year", "treated", "treated"),
        ("C(year) * treated + z | firm + year", None, "treated"),
        ("treated:C(year) + z | firm + year", "treated", "treated"),
        ("treated * C(year) + z | firm", "treated", "treated"),
        ("size * C(year) + z | firm + year", "size", "size"),
    ],
)
def test_an_event_study_has_each_years_effect(terms, exposure, term):
    frame = panel()
    years = [2010, 2011, 2013, 2014, 2015]
    frame = frame.assign(**{f"in{year}": frame[term] * (frame["year"] == year) for year in years})
    fit = smf.ols(f"y ~ {' + '.join(f'in{year}' for year in years)} + z + C(firm) + C(year)", frame).fit()
    result = report(f"y ~ {terms}", frame, exposure=exposure, reference={"year": 2012}, covariance="model")
    effects = result.to_dict()["models"][0]["effects"]
    found = {row["stratum"]["year"]: row for row in effects if row["term"] == term and row["status"] != "reference"}
    assert list(found) == list(map(str, years))
    for year in years:
        row = found[str(year)]
        expected = [fit.params[f"in{year}"], *fit.conf_int().loc[f"in{year}"]]
        assert [row["estimate"], row["lower"], row["upper"]] == pytest.approx(expected)
    mentions(summary(result), "in differences", "relative to the difference in 2012")
    assert "not estimable" not in str(rows(result))


def test_a_sensitivity_analysis_of_an_event_study_makes_its_comparisons():
    entries = [
        {"name": "Plain", "formula": "y ~ treated * C(year)"},
        {"name": "Late", "exclude": "year == 2010"},
    ]
    result = report("y ~ treated * C(year) | firm + year", panel(), exposure="treated", sensitivity=entries).to_dict()
    main = [row["estimate"] for row in result["models"][0]["effects"] if row["estimate"] is not None]
    plain, late = ([row for row in result["sensitivity"] if row["name"] == name] for name in ("Plain", "Late"))
    assert [row["estimate"] for row in plain] == pytest.approx(main)  # the panel is balanced
    assert all(row["agrees"] for row in plain)
    assert not any(row["comparable"] for row in late)  # it lacks the reference year


def test_models_side_by_side_keep_differences_in_differences_apart():
    models = [{"formula": "y ~ size * post", "cluster": "firm"}]
    table = rows(report("y ~ size * post | firm", panel(), exposure="size", models=models), "models")
    assert [row[0] for row in table[:4:3]] == ["size, per unit, relative to post = 0", "size, per unit"]
    assert [[bool(cell) for cell in row[1:]] for row in table[:6]] == [[True, False]] * 3 + [[False, True]] * 3


def test_table_one_counts_the_values_of_a_status():
    frame = panel().assign(time=np.arange(1, 145), status=np.tile([0, 1, 1, 2], 36))
    options = {"table1": {"variables": ["status"], "by": "none"}, "competing": "none", "covariance": "model"}
    table = rows(report("Surv(time, status == 1) ~ z", frame, **options), "table1")
    assert table[1:] == [["0", "36 (25)"], ["1", "72 (50)"], ["2", "36 (25)"]]


@pytest.mark.parametrize("exposure", ["treated", "post", None])
@pytest.mark.parametrize("terms", ["treated * post", "treated * post | firm", "treated * post | firm + year"])
def test_the_summary_has_the_difference_in_differences(terms, exposure):
    means = panel().groupby(["treated", "post"])["y"].mean()
    difference = means[1, 1] - means[1, 0] - means[0, 1] + means[0, 0]
    mentions(summary(report(f"y ~ {terms}", panel(), exposure=exposure)), "in differences", f"was {difference:.2f} (")


@pytest.mark.parametrize(
    ("shares", "shown"),
    [
        ([0.3, 0.05, 0.55, 0.1], [0, 1, 2, 3]),
        ([0.02, 0.08, 0.2, 0.4, 0.2, 0.08, 0.02], [0, 1, 2, 3, 4, 5, 6]),
        ([0.1] * 10, [2, 4, 7]),
        ([0.8, *[0.02] * 10], [0, 8]),
    ],
)
def test_the_values_at_which_a_moderator_is_shown(shares, shown):
    scale = np.repeat(np.arange(len(shares)), np.round(np.array(shares) * 300).astype(int))
    x, noise = np.random.default_rng(4).normal(size=(2, 300))
    frame = pd.DataFrame({"x": x, "scale": scale, "y": x * scale + noise})
    slopes = smf.ols("y ~ x * scale", frame).fit().params
    effects = [row for row in analysed("y ~ x * scale", frame, exposure="x")["effects"] if row["term"] == "x"]
    assert [row["stratum"]["scale"] for row in effects] == shown
    assert [row["estimate"] for row in effects] == pytest.approx(slopes["x"] + slopes["x:scale"] * np.array(shown))


@pytest.mark.parametrize("terms", ["z * size + z * treated", "z * size | year", "z * (size + treated + post + kind)"])
def test_no_crude_estimate_is_the_adjusted_one_again(terms):
    effects = analysed(f"y ~ {terms}", panel(), exposure="z", cluster="firm")["effects"]
    assert not any(row["crude"] and row["crude"]["estimate"] == pytest.approx(row["estimate"]) for row in effects)


def test_a_crude_estimate_under_an_interaction_is_that_within_its_stratum():
    effects = analysed("y ~ z * treated + size", panel(), exposure="z")["effects"][:2]
    slopes = [np.polyfit(group["z"], group["y"], 1)[0] for _, group in panel().groupby("treated")]
    assert [row["crude"]["estimate"] for row in effects] == pytest.approx(slopes)


def test_a_negative_binomial_has_its_own_deviance():
    random = np.random.default_rng(5)
    x = random.normal(size=300)
    frame = pd.DataFrame({"x": x, "y": random.negative_binomial(2, 2 / (2 + np.exp(1 + x / 2)))})
    result = report("y ~ x", frame, family="negative-binomial")
    metrics = result.to_dict()["models"][0]["metrics"]
    fit = smf.glm("y ~ x", frame, family=sm.families.NegativeBinomial(alpha=1 / metrics["theta"]["estimate"])).fit()
    assert metrics["r2_deviance"]["estimate"] == pytest.approx(1 - fit.deviance / fit.null_deviance, rel=1e-5)
    mentions(text(result), "The deviance is the negative binomial's")


@pytest.mark.parametrize(
    ("style", "told"),
    [
        ("medical", "mean of the indicator for “employed: unemployed” was 0.75"),
        ("economics", "probability of “employed: unemployed” was 75.0% among smokers"),
    ],
)
def test_a_linear_model_of_two_levels_names_its_event_and_not_the_label(style, told):
    work = ["Unemployed"] * 30 + ["Employed"] * 10 + ["Unemployed"] * 10 + ["Employed"] * 30
    frame = pd.DataFrame({"smoker": np.repeat(["Yes", "No"], 40), "work": work})
    options = {"labels": {"work": "Employed"}, "event": "Unemployed", "unit": "workers", "style": style}
    assert told in summary(report("work ~ smoker", frame, family="linear", exposure="smoker", **options))


def test_a_summary_lists_no_bare_ratios_for_strata_that_it_has_not_named():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"smoker": np.tile(["Yes", "No"], 200), "site": np.repeat(list("ABCD"), 100), "died": 1})
    hazard = np.where(frame.smoker == "Yes", frame.site.map({"A": 1, "B": 3, "C": 0.3, "D": 1.5}), 1)
    frame = frame.assign(time=random.exponential(1 / hazard), age=random.normal(50, 10, 400))
    varied = [{"name": "Under 70", "exclude": {"aged over 70": "age > 70"}}]
    told = summary(report("Surv(time, died) ~ smoker * site", frame, exposure="smoker", sensitivity=varied))
    assert "was lowest" in told
    assert "every estimate lay within" in told
    assert "hazard ratios were" not in told
