"""Sensitivity analyses: each is its own fit, the main one stays, and unlike measures are kept apart."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support import BIRTHS, finding, mentions, refusal

import statreport as sr
from statreport.questions.checking.verdicts import CheckedFits
from statreport.report.model_view import views_of
from statreport.report.sections.sensitivity_section import summary_sentence
from statreport.report.styles import STYLES
from statreport.results.check_records import CrossCheck
from statreport.text.document import Heading, Paragraph, plain_text

FORMULA = "low ~ smoke + age + lwt"
OPTIONS = {"exposure": "smoke", "bootstrap": 0, "interval": "wald"}


def births():
    frame = pd.read_csv(BIRTHS)
    return frame.assign(y=(frame["low"] == "Yes").astype(int), w=1 + frame["ftv"])


def analyse(*entries, formula=FORMULA, data=None, **options):
    return sr.analyze(formula, births() if data is None else data, sensitivity=list(entries), **OPTIONS | options)


def said(result, heading="Sensitivity analyses"):
    blocks = result._composed[0].blocks
    start = next(k for k, block in enumerate(blocks) if isinstance(block, Heading) and block.text == heading)
    return plain_text(next(block for block in blocks[start:] if isinstance(block, Paragraph)).text)


def test_each_is_the_fit_on_its_own_rows_and_the_main_one_stays():
    frame = births()
    frame.loc[::9, "lwt"] = np.nan
    main = {"exclude": {"Under 16": "age < 16"}, "per": {"lwt": 10}, "data": frame}
    result = analyse(
        {"name": "Young", "exclude": {"Over 30": "age > 30"}},
        {"name": "Bare", "formula": "low ~ smoke"},
        {"name": "Poisson", "family": "poisson", "covariance": "hc0"},
        {"name": "Weighted", "weights": "w", "weight_type": "frequency"},
        **main,
    )
    kept = frame[frame["age"] >= 16]
    whole = kept.dropna(subset="lwt")
    terms = "y ~ smoke + age + lwt"
    expected = [
        smf.logit(terms, whole[whole["age"] <= 30]).fit(disp=0),
        smf.logit("y ~ smoke", kept).fit(disp=0),
        smf.glm(terms, whole, family=sm.families.Poisson()).fit(cov_type="HC0"),
        smf.logit(terms, whole.loc[whole.index.repeat(whole["w"])]).fit(disp=0),
    ]
    table = result.table("sensitivity")
    assert list(table["n"]) == [fit.nobs for fit in expected]
    assert list(table["estimate"]) == pytest.approx([fit.params["smoke[T.Yes]"] for fit in expected], rel=1e-6)
    assert list(table["lower"]) == pytest.approx([fit.conf_int()[0]["smoke[T.Yes]"] for fit in expected], abs=1e-5)
    assert list(table["comparable"]) == [True, True, False, True]
    stored = result.to_dict()
    assert {own["model"]["crosscheck"]["status"] for own in stored["sensitivity_analyses"]} == {"agreed"}
    alone = analyse(**main).to_dict()
    assert all(stored[key] == alone[key] for key in ("models", "data", "table1"))
    mentions(said(result), "the risk ratio was", "another measure", "three sensitivity analyses that could be compared")


def test_agreement_follows_the_stated_rule():
    result = analyse({"name": "Teenagers", "exclude": "age > 19"}, {"name": "White", "exclude": 'race != "White"'})
    lower, upper = smf.logit("y ~ smoke + age + lwt", births()).fit(disp=0).conf_int().iloc[1]
    teenagers, white = (
        smf.logit("y ~ smoke + age + lwt", births().query(rows)).fit(disp=0)
        for rows in ("age <= 19", "race == 'White'")
    )
    assert lower < teenagers.params.iloc[1] < upper < white.params.iloc[1]
    assert [row["agrees"] for row in result.to_dict()["sensitivity"]] == [True, False]
    mentions(
        said(result), "“Teenagers” agreed", "but not in the analysis “Teenagers”", "“White” did not agree", "lies above"
    )
    assert summary_sentence(views_of(result._results, STYLES["medical"])[0]) == (
        "One of the two sensitivity analyses agreed with the main one; “White” did not."
    )


def test_a_step_a_curve_and_a_baseline_are_the_main_models():
    older = {"name": "Older", "exclude": "age < 22"}
    [row] = analyse(older, exposure="lwt", per={"lwt": 10}).to_dict()["sensitivity"]
    fit = smf.logit("y ~ smoke + age + lwt", births().query("age >= 22")).fit(disp=0)
    assert row["estimate"] == pytest.approx(10 * fit.params["lwt"], rel=1e-6)
    curved = analyse(older, formula="bwt ~ rcs(lwt, 3)", exposure="lwt", interval=None).to_dict()["sensitivity"]
    assert len(curved) == 4
    assert all(row["comparable"] for row in curved)
    fewer_white = {"name": "Fewer", "exclude": 'race == "White" and age > 21'}
    classes = analyse(fewer_white, formula="race ~ smoke").to_dict()["sensitivity"]
    assert {(row["outcome"], row["comparable"]) for row in classes} == {("Black", True), ("Other", True)}


def test_another_outcome_or_event_is_not_compared():
    result = analyse({"name": "Preterm", "formula": "preterm ~ smoke"}, {"name": "Reversed", "event": "No"})
    assert not any(row["comparable"] for row in result.to_dict()["sensitivity"])
    assert summary_sentence(views_of(result._results, STYLES["medical"])[0]) == ""


def test_complete_rows_beside_imputation():
    frame = births()
    frame.loc[::5, "lwt"] = np.nan
    result = analyse({"name": "Complete", "impute": 0}, data=frame, impute=2, auxiliary=["ftv"])
    [row] = result.to_dict()["sensitivity"]
    fit = smf.logit("y ~ smoke + age + lwt", frame).fit(disp=0)
    assert (row["n"], row["estimate"]) == (fit.nobs, pytest.approx(fit.params["smoke[T.Yes]"], rel=1e-6))
    assert not any("consider multiple imputation" in found["message"] for found in result.findings)


def test_complete_rows_of_sets_imputed_elsewhere():
    frame = births()
    gaps = frame.assign(lwt=frame["lwt"].mask(frame.index % 5 == 0), set=0)
    stacked = pd.concat([gaps, *(gaps.fillna({"lwt": 100 + 20 * k}).assign(set=k) for k in (1, 2))])
    [row] = analyse({"name": "Complete", "impute": 0}, data=stacked, imputed="set").to_dict()["sensitivity"]
    fit = smf.logit("y ~ smoke + age + lwt", gaps).fit(disp=0)
    assert (row["n"], row["std_error"]) == (fit.nobs, pytest.approx(fit.bse["smoke[T.Yes]"], rel=1e-6))


def test_warnings_come_under_the_name(monkeypatch):
    result = analyse(
        {"name": "Few", "exclude": 'low == "Yes" and smoke == "No"'}, {"name": "Same", "exclude": "age > 99"}
    )
    assert finding(result, "separation").startswith("Sensitivity analysis “Few”: ")
    assert finding(result, "nothing-excluded").startswith("Sensitivity analysis “Same”: ")
    mentions(said(result), "“Few”, the odds ratio was not estimable")
    differs = CrossCheck(status="differs", differences={"coefficients": 1.0}, tolerances={"coefficients": 1e-6})
    monkeypatch.setattr(CheckedFits, "of_further_analysis", lambda *_: differs)
    assert "“Bare”" in finding(analyse({"name": "Bare", "formula": "low ~ smoke"}), "crosscheck")


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"formula": "low ~ smoke"}, ["name is missing"]),
        ({"name": "A"}, ['"A"', "changes nothing"]),
        ({"name": "A", "impute": 0}, ["changes nothing"]),
        ({"name": "A", "title": "T"}, ["title cannot change"]),
        ({"name": "A", "bootstrap": 100}, ["bootstrap is not offered"]),
        ({"name": "A", "seed": 4}, ["seed matters only"]),
        ({"name": "A", "famly": "probit"}, ['Did you mean "family"']),
        ({"name": "A", "family": "gamma"}, ["family cannot be"]),
        ({"name": "A", "weights": "w"}, ["weights needs weight_type"]),
        ({"name": "A", "formula": "low ~ smoke + agee"}, ["“A”", "agee"]),
        ({"name": "A", "formula": "low ~ age"}, ["“A”", "exposure"]),
        ({"name": "A", "exclude": 'smoke == "No"'}, ["“A”", "constant"]),
    ],
)
def test_refusals(entry, words):
    mentions(refusal(analyse, entry), *words)


def test_it_needs_an_exposure_and_a_report():
    entries = [{"name": "A", "family": "probit"}]
    mentions(refusal(sr.analyze, FORMULA, BIRTHS, sensitivity=entries), "needs exposure")
    mentions(refusal(sr.fit, FORMULA, BIRTHS, exposure="smoke", sensitivity=entries), "Use analyze")


def test_a_study_file_is_verified(command, tmp_path):
    births().to_csv(tmp_path / "births.csv", index=False)
    (tmp_path / "text.md").write_text('# Discussion\n\nUnweighted, it was {{ sensitivity("Plain") }}.\n')
    (tmp_path / "study.toml").write_text(
        'data = "births.csv"\nformula = "low ~ smoke"\nexposure = "smoke"\nbootstrap = 0\ntext = "text.md"\n'
        'weights = "w"\nweight_type = "sampling"\nsections = ["sensitivity", "discussion"]\n'
        '[[sensitivity]]\nname = "Plain"\nexclude = ["age > 99"]\nweights = "none"\n'
    )
    command("run", str(tmp_path / "study.toml"))
    command("verify", str(tmp_path))
    text = (tmp_path / "report/report.md").read_text(encoding="utf-8").replace("\xa0", " ")
    mentions(text, "Unweighted, it was 2.02 (95% CI 1.08 to 3.80)", "unweighted")
