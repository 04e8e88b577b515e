"""The author's tables and figures of rows, those that show an automatic one, and where they all stand."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from outcome_kinds import each_family, formula_of, table
from support import mentions, refusal

import statreport as sr
from statreport.analysis import specifying
from statreport.report.exhibits.automatic_names import FIGURES, TABLES
from statreport.text.document import Figure, Heading, Paragraph, Table, plain_text

DATA = table()
FULL = "ill ~ group + x + age"
MODELS = [{"name": "Crude", "formula": "ill ~ group"}, {"name": "Full"}]


def study(formula=FULL, data=DATA, **options):
    return sr.analyze(formula, data, **{"name": "Full", "exposure": "group", "bootstrap": 0} | options)


def cells(result, name):
    """By each row's label, its cells; a row without a label follows under that of the row above, with a +."""
    found, last = {}, ""
    for label, *texts in result.table(name).to_numpy().tolist():
        last = label or f"{last}+"
        found[last] = [text.replace("−", "-") for text in texts]
    return found


def notes(result, name):
    return " ".join(map(plain_text, result._composed[1][name].notes))


def outline(result):
    """The headings, and the keys of the tables and figures."""
    blocks = [block for block in result._composed[0].blocks if isinstance(block, Heading | Table | Figure)]
    return [getattr(block, "key", None) or block.text for block in blocks]


def prose(result):
    return " ".join(plain_text(block.text) for block in result._composed[0].blocks if isinstance(block, Paragraph))


def test_coefficients_tests_and_facts_are_those_of_each_column():
    models = [
        {"name": "Short", "formula": "score ~ x"},
        {"name": "Full"},
        {"name": "Young", "select": "age < 50", "reference": {"group": "b"}},
    ]
    rows = [
        {"row": "x", "label": "Dose", "digits": 4},
        "group",
        {"label": "Controls", "has": ["age", "group"]},
        {"label": "Sample", "text": ["All", "All", "Under 50"]},
        {"label": "Tests"},
        "Groups",
        "r2_adjusted",
        "aic",
        "n",
    ]
    mine = {"name": "mine", "rows": rows, "digits": 2, "cells": "error", "caption": "Mine", "note": "A *note*."}
    options = {"models": models, "tests": {"Groups": ["group"]}, "covariance": "model", "exposure": "x"}
    result = study("score ~ x + log(age) + group", tables=[mine], **options)
    young = DATA[DATA["age"] < 50]
    long = "score ~ x + np.log(age) + group"
    fits = [smf.ols(formula, rows).fit() for formula, rows in (("score ~ x", DATA), (long, DATA), (long, young))]
    shown = cells(result, "mine")
    assert shown["Dose"] == [f"{fit.params['x']:.4f}***" for fit in fits]
    assert shown["Dose+"] == [f"({fit.bse['x']:.4f})" for fit in fits]
    assert shown["group: b+"] == ["", f"({fits[1].bse['group[T.b]']:.2f})", ""]
    assert shown["Controls"] == ["No", "Yes", "Yes"]
    assert shown["Sample"] == ["All", "All", "Under 50"]
    joint = (fit.f_test("group[T.b] = 0, group[T.c] = 0").fvalue for fit in fits[1:])
    assert shown["Groups"] == ["", *(f"F = {value:.2f}" for value in joint)]
    assert shown["Adjusted R²"] == [f"{fit.rsquared_adj:.2f}" for fit in fits]
    assert shown["AIC"] == [f"{fit.aic + 2:.2f}" for fit in fits]
    assert shown["Observations"] == ["240", "240", str(len(young))]
    told = notes(result, "mine")
    mentions(
        told,
        "(2): the omitted category is a",
        "(3): the omitted category is b",
        "Column 3 used only the records in which",
    )
    mentions(told, "AIC can compare only", "A *note*.")
    assert "also includes" not in told


@pytest.fixture(scope="module")
def trial():
    contrasts = [{"name": "B less a", "compare": {"group": ["a", "b"]}}]
    return study(
        models=MODELS,
        interval="wald",
        contrasts=contrasts,
        tests={"Others": ["x", "age"]},
        outcomes=[{"name": "Score", "formula": "score ~ group + rcs(age, 3)"}],
        sensitivity=[{"name": "Old", "exclude": {"Young": "age < 40"}}],
        tables=[
            {"name": "across", "of": ["Full", "Old", "Score"], "rows": ["observed", "group", "B less a", "n"]},
            {"name": "down", "of": ["Crude", "Full", "Old"], "rows": ["events", "group"], "transpose": True},
            {"name": "errors", "of": ["Full", "Old"], "rows": ["group", "x"], "cells": "error", "place": "supplement"},
            {"name": "fit", "show": "performance", "digits": 1, "place": "table1"},
            {"name": "scores", "show": "estimates", "of": "Score", "place": "subgroups"},
            {"name": "steps", "show": "predictors", "of": "Crude"},
            {"name": "lacking", "show": "survival"},
        ],
        figures=[
            {"name": "trees", "of": ["Crude", "Full", "Score"], "rows": ["group", "n"], "caption": "Groups"},
            {"name": "curve", "show": "shape", "of": "Score"},
        ],
    )


def odds_ratio(fit, name):
    return "{:.2f} ({:.2f} to {:.2f})".format(*np.exp([fit.params[name], *fit.conf_int().loc[name]]))


@pytest.mark.slow
def test_a_column_may_be_a_model_an_outcome_or_a_sensitivity_analysis(trial):
    old = DATA[DATA["age"] >= 40]
    fits = [smf.logit(FULL, rows).fit(disp=0) for rows in (DATA, old)]
    across = trial.table("across").to_numpy().tolist()
    b = DATA[DATA["group"] == "b"]
    observed, effects = (row[1:] for row in across if row[0] == "b")
    assert observed[0] == f"{b['ill'].sum()}/{len(b)} ({100 * b['ill'].mean():.0f})"
    assert observed[2].startswith(f"{b['score'].mean():.1f} ({b['score'].std():.1f})")
    assert effects[:2] == [odds_ratio(fit, "group[T.b]") for fit in fits]
    difference = fits[0].predict(DATA.assign(group="b")).mean() - fits[0].predict(DATA.assign(group="a")).mean()
    assert cells(trial, "across")["B less a, percentage points"][0].startswith(f"{100 * difference:.1f} (")
    assert cells(trial, "across")["N"] == ["240", str(len(old)), "240"]
    mentions(notes(trial, "across"), "Full and Old: the model also includes x and age", "Score: Outcome: score.")
    mentions(notes(trial, "across"), "Old: without the 66 records in which age was below 40")
    assert cells(trial, "down")["Old"] == [str(old["ill"].sum()), "", "1 (reference)"] + [
        odds_ratio(fits[1], f"group[T.{level}]") for level in "bc"
    ]
    errors = cells(trial, "errors")
    assert errors["group: b+"] == [f"({fit.bse['group[T.b]']:.3f})" for fit in fits]
    assert errors["x"][1] == ""
    mentions(notes(trial, "errors"), "estimates for group alone")


def test_the_automatic_table_of_models_has_the_authors_questions(trial):
    shown = cells(trial, "models")
    assert shown["Others"][0] == ""
    assert shown["Others"][1].startswith("p ")
    assert all(shown["B less a, percentage points"])


def test_a_forest_has_a_plot_for_each_scale(trial):
    ratios, differences = (trial._composed[1][key] for key in ("trees", "trees-2"))
    assert odds_ratio(smf.logit("ill ~ group", DATA).fit(disp=0), "group[T.b]") in ratios.alt
    assert "Score" in differences.alt
    assert "Score" not in ratios.alt
    assert plain_text(ratios.caption).startswith("Groups. Lines are 95% CIs.")
    assert trial.figure("trees").axes[0].get_xlabel() == "Odds ratio (log scale)"


def test_exhibits_stand_in_their_places_and_pointers_follow(trial):
    order = outline(trial)
    assert order[order.index("table1") + 1] == "fit"
    assert "performance" not in order
    assert order[order.index("Subgroups") + 1] == "scores"  # a section with nothing else
    assert order[order.index("Supplement") + 1 :][:3] == [
        "Notes for the analyst",
        "Further tables and figures",
        "errors",
    ]
    assert {"across", "down", "steps", "trees", "trees-2", "curve"} <= set(order[: order.index("Supplement")])
    moved = {"name": "fit", "show": "performance", "place": "table1"}
    assert re.search(
        r"(R² was|explained) [^(]*\(Table 2\)", prose(sr.analyze("x ~ group", DATA, bootstrap=0, tables=[moved]))
    )
    assert all(re.fullmatch(r"-?[\d,]+\.\d", value) for [value] in cells(trial, "fit").values())
    assert plain_text(trial._composed[1]["scores"].caption) == "Crude and adjusted differences in mean score"


def test_what_the_results_lack_is_a_warning_and_stored_results_render(trial, tmp_path):
    [told] = (finding["message"] for finding in trial.findings if finding["code"] == "exhibit")
    mentions(told, '"lacking" was left out', '"estimates"')
    loaded = sr.load(trial.save(tmp_path / "results.json"))
    assert loaded.table("down").equals(trial.table("down"))
    for suffix in ("html", "md", "docx", "tex", "csv"):
        assert loaded.save(tmp_path / f"across.{suffix}", table="across").stat().st_size


@pytest.mark.parametrize(("rows", "points"), [(["group", "n"], True), (["x"], False)])
def test_a_replacement_keeps_the_pointer_only_if_it_has_what_is_quoted(rows, points):
    mine = {"name": "estimates", "rows": rows, "of": ["Full", "Crude"], "digits": 1}
    result = study(models=MODELS, style="economics", sections=["estimates"], tables=[mine])
    assert outline(result).count("estimates") == 1
    assert ("Table 1 reports the coefficients" in prose(result)) == points


def test_a_sentence_names_the_model_where_the_authors_columns_differ():
    mine = {"name": "estimates", "rows": ["x"], "of": ["Full", "Crude"], "digits": 1}
    result = study(models=MODELS, exposure="x", style="economics", tables=[mine])
    fit = smf.logit(FULL, DATA).fit(disp=0)
    told = "In the model “Full”, the coefficient on x was"
    mentions(prose(result), f"{told} {fit.params['x']:.1f} (standard error {fit.bse['x']:.1f}; Table")


def test_no_choice_of_sections_loses_an_exhibit_and_the_text_may_place_one(tmp_path):
    text = tmp_path / "text.md"
    text.write_text('# Discussion\n\nSee {{ table("cited") }}{{ table("lacking") }}here.')
    tables = [{"name": name, "rows": ["group"]} for name in ("cited", "plain", "table1")]
    tables.append({"name": "lacking", "show": "trial"})
    result = study(tables=tables, text=str(text), sections=["methods", "discussion"])
    order = outline(result)
    assert order[: order.index("Supplement")][-5:] == ["Discussion", "cited", "Tables and figures", "plain", "table1"]


def test_a_figure_with_the_name_of_a_table_leaves_the_table():
    result = study(figures=[{"name": "estimates", "rows": ["group"]}], sections=["estimates"])
    assert outline(result)[:4] == ["Results", "estimates-table", "forest", "estimates"]
    assert "Table 1" in prose(result)


@pytest.mark.slow
@each_family
@pytest.mark.parametrize("options", [{}, {"cluster": "site", "style": "economics"}], ids=["medical", "economics"])
def test_every_family_has_every_kind_of_row(family, options):
    rows = ["observed", "group", "x", {"label": "Age", "has": "age"}, "Both", "aic", "events", "n"]
    tables = [
        {"name": f"{kind} {turned}", "rows": rows, "cells": kind, "transpose": turned, "of": ["Full", "Old"]}
        for kind in ("interval", "error")
        for turned in (False, True)
    ]
    result = study(
        formula_of(family),
        family=family,
        tests={"Both": ["x", "age"]},
        sensitivity=[{"name": "Old", "exclude": {"Young": "age < 25"}}],
        tables=tables,
        figures=[{"name": "trees", "rows": ["group", "n"], "of": ["Full", "Old"]}],
        **options,
    )
    assert "exhibit" not in {finding["code"] for finding in result.findings}
    for entry in tables:
        text = result.table(entry["name"]).to_csv() + notes(result, entry["name"])
        assert not re.search(r"\b(nan|None|inf)\b", text)
    across, down = (result.table(f"interval {turned}").iloc[:, 1:].to_numpy() for turned in (False, True))
    assert sorted(filter(None, across.flat)) == sorted(filter(None, down.flat))


@pytest.mark.parametrize(
    ("noun", "entry", "words"),
    [
        ("tables", {"rows": ["groop"]}, ['row "groop"', 'Did you mean "group"', '"aic"', '"Others"']),
        ("tables", {"rows": ["Intercept"]}, ['row "Intercept"']),
        ("tables", {"rows": ["x"], "of": "Crude"}, ['row "x"']),
        ("tables", {"rows": ["x"], "of": "Ful"}, ['no analysis "Ful"', '"Crude"']),
        ("tables", {"rows": [{"label": "A", "has": "agee"}]}, ['Did you mean "age"']),
        ("tables", {"rows": [{"label": "A", "text": ["one"]}]}, ["each of the 2 analyses"]),
        ("tables", {"rows": ["x"], "place": "result"}, ['no section "result"', '"supplement"']),
        ("tables", {"rows": ["x"], "show": "risks"}, ["exactly one of"]),
        ("tables", {"rows": ["x"], "name": "a/b"}, ["file"]),
        ("tables", {"show": "forest"}, ["It is a figure"]),
        ("tables", {"show": "subgroups"}, ["needs the option subgroups"]),
        ("figures", {"show": "forrest"}, ['Did you mean "forest"']),
        ("figures", {"rows": ["x"], "cells": "error"}, ["cells is for a table"]),
    ],
)
def test_a_wrong_name_is_refused_before_anything_is_imputed(noun, entry, words, monkeypatch):
    monkeypatch.setattr(specifying, "complete", None)
    options = {noun: [{"name": "mine"} | entry], "tests": {"Others": ["x"]}}
    mentions(refusal(study, models=MODELS, impute=2, **options), *words)


def test_names_are_checked_against_a_dot_and_against_each_other():
    entry = {"name": "mine", "rows": ["agee"]}
    mentions(refusal(study, "ill ~ .", DATA[["ill", "group", "age"]], tables=[entry]), 'Did you mean "age"')
    mentions(refusal(study, tables=[entry], figures=[entry]), "the same name")


def test_every_automatic_exhibit_is_known_before_fitting():
    sources = "\n".join(path.read_text("utf-8") for path in (Path(sr.__file__).parent / "report").rglob("*.py"))
    built = re.findall(r'(?:\b(?:Table|table|figures?|chart|forests)\(\s*(?:view, )?|\nKEY = )"([a-z0-9-]+)"', sources)
    assert len(built) > 40
    assert set(built) <= {*TABLES, *FIGURES}


def test_a_placeholder_reaches_any_stored_number(tmp_path):
    def filled(*placeholders):
        (tmp_path / "text.md").write_text(" | ".join(f"{{{{ number({source}) }}}}" for source in placeholders))
        options = {"interval": "wald", "text": str(tmp_path / "text.md"), "sections": ["introduction"]}
        return prose(study("ill ~ group + I(age / 10)", **options)).replace("−", "-").split(" | ")

    fit = smf.logit("ill ~ group + I(age / 10)", DATA).fit(disp=0)
    b = "models/Full/coefficients/group/b"
    assert filled(
        f'"{b}/ratio"',
        f'"{b}/upper", scale="exp"',
        '"models/Full/coefficients/group/c/p_value", digits=4',
        '"models/Full/coefficients/I(age / 10)/estimate", 3',
        '"models/Full/metrics/aic/estimate", digits=1',
        '"models/Full/outcomes/shares/2", scale="percent"',
        '"data/rows"',
    ) == [
        f"{np.exp(fit.params['group[T.b]']):.2f}",
        f"{np.exp(fit.conf_int().loc['group[T.b]', 1]):.2f}",
        f"{fit.pvalues['group[T.c]']:.4f}",
        f"{fit.params['I(age / 10)']:.3f}",
        f"{fit.aic:.1f}",
        f"{100 * DATA['ill'].mean():.1f}",
        "240",
    ]
    told = refusal(filled, '"models/Full/coefficients/groop/b"', '"models/Full/coefficients/group"', f'"{b}/fmi"')
    mentions(told, 'Did you mean "group"', 'Go on with "b" or "c"', '"fmi" has no value')


@pytest.mark.parametrize(
    ("formula", "family", "expected"),
    [  # AIC() and BIC() of R's lm, glm, glm.nb, polr, coxph and multinom
        ("y ~ x", "linear", [130.51400, 136.79703]),
        ("y ~ x | g", "linear", [137.86459, 152.52500]),
        ("ill ~ x", "probit", [85.50310, 89.69179]),
        ("count ~ x", "poisson", [290.00044, 294.18913]),
        ("count ~ x", "negative-binomial", [233.28036, 239.56340]),
        ("grade ~ x", "ordinal", [135.21438, 141.49741]),
        ("Surv(time, ill) ~ x", "cox", [227.10571, 228.66105]),
        ("grade ~ x", "multinomial", [136.74714, 145.12452]),
        ("ill ~ x", "poisson", []),  # a risk ratio's model has no true likelihood
    ],
)
def test_the_stored_criteria_are_those_of_r(formula, family, expected):
    i = np.arange(1, 61)
    data = pd.DataFrame({"x": np.sin(i), "g": i % 5, "y": np.sin(i) + np.cos(3 * i), "count": i * i % 7 * (i % 3)})
    data = data.assign(ill=(i * i % 7 > 1).astype(int), grade=(i * i + i // 4) % 3, time=i * 17 % 23 + 1)
    metrics = study(formula, data, family=family, exposure="x").to_dict()["models"][0]["metrics"]
    assert [metrics[name]["estimate"] for name in ("aic", "bic") if name in metrics] == pytest.approx(
        expected, abs=1e-4
    )
