"""The economists' table. The numbers are Wooldridge's, Introductory Econometrics, table 14.2."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from support import BIRTHS, ROOT, markdown, mentions

import statreport as sr
from statreport.text.document import plain_text


@pytest.fixture(scope="module")
def wages():
    return sr.run(ROOT / "reports/wages")


def test_models_are_columns_in_the_authors_order(wages):
    table = wages._composed[1]["estimates"]
    assert [column.title.split("\n")[1] for column in table.columns[1:]] == [
        "OLS",
        "Controls",
        "Year effects",
        "Worker effects",
    ]
    rows = {plain_text(row.cells[0]): list(map(plain_text, row.cells[1:])) for row in table.rows}
    assert rows["Union member"][2:] == ["0.182***", "0.080***"]
    assert rows["Married"][2:] == ["0.108***", "0.047**"]
    assert rows["Observations"] == ["4,360"] * 4
    assert rows["Worker fixed effects"] == ["No", "No", "No", "Yes"]
    assert [kind.removesuffix(" (jackknife)") for kind in rows["Standard errors"]] == [
        "Robust (HC1)",
        *["Clustered"] * 3,
    ]
    errors = [float(plain_text(cell).strip("()")) for cell in table.rows[1].cells[3:]]
    assert errors == pytest.approx([0.027, 0.023], abs=0.0011)  # the plain sandwich's, which the jackknife just exceeds


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"style": "economics", "exposure": "smoke"}, {"style": "economics"}, {}])
@pytest.mark.parametrize("formula", ["low ~ smoke + age", "race ~ smoke + age", "Surv(age, low) ~ smoke + lwt"])
def test_each_reader_gets_their_own_words(formula, options, tmp_path):
    text = markdown(sr.analyze(formula, BIRTHS, bootstrap=0, **options), tmp_path)
    assert not re.search(r"(?i)exposure|\brisks?\b" if options else r"(?i)exposure", text)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_a_saved_table_can_be_input_into_a_paper(wages, tmp_path):
    table = wages.save(tmp_path / "table.tex", table="estimates").read_text(encoding="utf-8")
    mentions(table, "0.080")
    for place, use in enumerate((r"\input{table}", r"\begin{table}\input{table}\end{table}")):
        body = rf"See Table~\ref{{tab:table}}. {use} Afterwards."
        (tmp_path / f"paper{place}.tex").write_text(
            rf"\documentclass{{article}}\begin{{document}}{body}\end{{document}}"
        )
    for name in ("paper0", "paper1", "table"):
        subprocess.run(["pdflatex", "-halt-on-error", name], cwd=tmp_path, check=True, capture_output=True, timeout=120)
        text = "".join(page.extract_text() for page in PdfReader(tmp_path / f"{name}.pdf").pages)
        mentions(text, "Table 1", "0.080", *(["Afterwards"] if name != "table" else []))


def told(formula, label, tmp_path, **options):
    """The outcome y is 0.2 x + 0.1 z, with errors orthogonal to both; the event's share is 1/4, or 3/4 with d."""
    x, z, error = (np.ravel(axis) for axis in np.meshgrid(np.arange(6.0), np.arange(4.0), [-0.1, 0.1]))
    d = (x > 2).astype(int)
    frame = pd.DataFrame({"y": 0.2 * x + 0.1 * z + error, "x": x, "z": z, "d": d, "event": (z < 1 + 2 * d) * 1})
    labels = {"y": label, "event": label, "x": "Schooling, years", "z": "Age, years", "d": "Training"}
    labels |= options.pop("labels", {})
    return markdown(sr.analyze(formula, frame, style="economics", bootstrap=0, labels=labels, **options), tmp_path)


@pytest.mark.parametrize(
    ("label", "converted"),
    [("Log wage", True), ("ln(wage)", True), ("Log10 wage", False), ("Log odds", False), ("Logging income", False)],
)
def test_a_label_shows_a_natural_logarithm(label, converted, tmp_path):
    text = told("y ~ x + z", label, tmp_path, exposure="x")
    assert ("22.1% higher" in text) == ("from log points" in text) == converted  # exp(0.2) - 1


def test_two_labelled_logarithms_give_an_elasticity_and_no_unit(tmp_path):
    text = told("y ~ x + z", "Log price, dollars", tmp_path, exposure="x", labels={"x": "Log area"})
    mentions(text, "elasticity of price with respect to area was 0.200", "1.9% higher", "therefore an elasticity")
    mentions(told("y ~ d", "Log price, dollars", tmp_path, exposure="d"), "mean log price was 0.95 (")


def test_a_rescaled_coefficient_is_told_with_its_step(tmp_path):
    text = told("y ~ x + z", "Wage", tmp_path, exposure="x", per={"x": 10})
    mentions(text, "coefficient on schooling, per 10 years, was 2.000")


def test_a_column_with_another_outcome_is_told(tmp_path):
    models = [{"name": "Other", "formula": "d ~ x + z", "family": "linear"}]
    text = told("y ~ x + z", "Wage", tmp_path, exposure="x", models=models)
    mentions(text, "training as the outcome (column 2), the coefficient was 0.257")  # 4.5 / 17.5
    assert "used linear regression to model" not in text


def test_the_methods_say_which_column_has_other_tests(tmp_path):
    models = [{"name": "Logit", "family": "logit"}]
    text = told("event ~ d", "Employment", tmp_path, exposure="d", family="probit", models=models)
    mentions(text, "In the model “Logit”, p-values were from likelihood-ratio tests")


def test_a_summary_of_many_regressors_gives_the_signs_of_all(tmp_path):
    text = told("y ~ x + z + d", "Wage", tmp_path)
    mentions(text, "significantly positive for age, and not statistically distinguishable from zero for training")


def test_a_linear_probability_model_is_in_percentage_points(tmp_path):
    text = told("event ~ d", "Employment", tmp_path, exposure="d", family="linear")
    mentions(text, "we regressed an indicator for employment", "50.0 percentage points higher", "was 75.0%")


def test_other_columns_are_named_by_what_they_change(tmp_path):
    models = [{"name": "Short", "formula": "y ~ x"}]
    text = told("y ~ x + z", "Wage", tmp_path, exposure="x", models=models)
    mentions(text, "we regressed the wage on schooling", "Without controls (column 2), the coefficient was unchanged")


def test_many_specifications_go_by_their_columns_and_a_reversal_of_sign_is_told(tmp_path):
    centre, week = np.divmod(np.arange(200), 20)
    x, z, noise = np.random.default_rng(0).normal(size=(3, 200))
    frame = pd.DataFrame({"centre": centre, "week": week, "x": x + centre, "z": z, "y": 2 * centre - x + noise})
    models = [
        {"name": "Pooled", "formula": "y ~ x"},
        {"name": "Centres", "formula": "y ~ x | centre"},
        {"name": "Both", "formula": "y ~ x | centre + week"},
    ]
    options = {"unit": "centres", "row_unit": "weeks", "cluster": "centre", "exposure": "x", "models": models}
    text = markdown(sr.analyze("y ~ x + z | centre + week", frame, style="economics", bootstrap=0, **options), tmp_path)
    mentions(
        text,
        "a balanced panel of 10 centres, each observed in 20 weeks",
        "all 200 centre-weeks",
        "Our main specification is column 1",
        "Without controls or fixed effects (column 2), the coefficient had the opposite sign",
        "With centre fixed effects (columns 1, 3 and 4), it ranged",
    )


@pytest.mark.parametrize("cluster", ["none", "centre"])
def test_an_abstract_says_a_change_of_sign_and_sets_no_other_kind_of_interval_beside_it(cluster, tmp_path):
    centre = np.repeat(np.arange(10), 20)
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    frame = pd.DataFrame({"centre": centre, "x": x + centre, "y": 2 * centre - x + noise})
    models = [{"name": "Pooled", "formula": "y ~ x", "cluster": cluster}]
    options = {"style": "economics", "cluster": "centre", "exposure": "x", "bootstrap": 0, "models": models}
    abstract, rest = markdown(sr.analyze("y ~ x | centre", frame, **options), tmp_path).split("## Methods", 1)
    [pooled] = re.findall(r"Without fixed effects, the estimate had the opposite sign, at (.*)", abstract)
    assert float(pooled[:4]) == pytest.approx(np.polyfit(frame["x"], frame["y"], 1)[0], abs=0.006)
    assert ("CI" in pooled) == (cluster == "centre") == ("unclustered standard error" not in rest)


def test_a_sparse_term_is_told_with_every_column_that_has_it(tmp_path):
    state, year = np.divmod(np.arange(240), 6)
    x, noise = np.random.default_rng(1).normal(size=(2, 240))
    laws = {"ban": (state < 3) & (year > 2), "fine": (state > 33) & (year > 3)}
    frame = pd.DataFrame({"state": state, "year": year + 1990, "x": x, "y": x + noise, **laws})
    models = [
        {"name": "Bare", "formula": "y ~ x | state + year"},
        {"name": "Fine", "formula": "y ~ x + fine | state + year"},
        {"name": "Ends", "formula": "y ~ x | state + year", "select": "year in [1990, 1995]"},
    ]
    options = {"unit": "states", "cluster": "state", "covariance": "model", "exposure": "x", "same_rows": False}
    options |= {"style": "economics", "bootstrap": 0, "models": models, "labels": {"y": "Rate, deaths per 1,000"}}
    text = markdown(sr.analyze("y ~ x + ban + fine | state + year", frame, tests={"Ban": ["ban"]}, **options), tmp_path)
    mentions(text, "(columns 1 and 3)", "40 states annually from 1990 to 1995", "only the data for 1990 and 1995")
    mentions(text, "more deaths per 1,000")


def test_an_abstract_opens_with_its_question_and_no_heading_is_bare(tmp_path):
    text = told("y ~ x + z", "Wage", tmp_path, exposure="x", unit="workers")
    mentions(
        text,
        "We estimated the relationship between schooling and the wage, using a sample of 48 workers.",
        "an additional year of schooling was associated with an increase of 0.200 in the wage",
        "The estimation sample included all 48 workers.",
    )
    assert "## Descriptive statistics" not in text


def test_a_logged_regressor_is_told_for_a_tenth_more_unless_the_author_chose(tmp_path):
    x = np.repeat([1.0, 2, 4, 8], 6)
    frame = pd.DataFrame({"x": x, "y": -5 * np.log(x) + np.resize([-1, 1], 24)})
    options = {"style": "economics", "bootstrap": 0, "exposure": "log(x)"}
    text = markdown(sr.analyze("y ~ log(x)", frame, **options), tmp_path)
    mentions(text, "10% increase in x was associated with a decrease of 0.477")  # 5 log 1.1
    varied = [{"name": "Small x only", "select": "x < 8"}]
    text = markdown(sr.analyze("y ~ log(x)", frame, sensitivity=varied, **options), tmp_path / "again")
    mentions(text, "doubling of x was associated with a decrease of 3.47")  # 5 log 2


def test_subgroups_of_a_linear_probability_model_keep_the_step_and_the_points(tmp_path):
    x, group, row = (np.ravel(axis) for axis in np.meshgrid([0.0, 10, 20], ["a", "b"], np.arange(20)))
    frame = pd.DataFrame({"x": x, "group": group, "y": (row < 4 + x * np.where(group == "a", 0.1, 0.5)) * 1})
    options = {"family": "linear", "exposure": "x", "per": {"x": 10}, "labels": {"x": "Distance, miles"}}
    result = sr.analyze("y ~ x + group", frame, style="economics", bootstrap=0, subgroups=["group"], **options)
    pattern = r"distance \(per 10 miles\) was 5\.0* percentage points .* 25\.0* percentage points"  # 1/20 and 5/20
    assert re.search(pattern, markdown(result, tmp_path))


def test_an_unclear_slope_keeps_its_sign_and_is_called_insignificant(tmp_path):
    x = np.repeat(np.arange(4.0), 2)
    frame = pd.DataFrame({"x": x, "y": -0.5 * x + np.resize([-3, 3], 8)})
    text = markdown(sr.analyze("y ~ x", frame, style="economics", bootstrap=0), tmp_path)
    mentions(text, "a change of −0.5", "not statistically significant at the 5% level")
