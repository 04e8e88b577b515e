"""The report of people's visits, whichever estimator fitted them."""

import json

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE

import statreport as sr
from statreport.report.stored_numbers import stored_number
from statreport.text.document import Paragraph, plain_text

R = json.loads((REFERENCE / "visits.json").read_text())
TRIAL = {"design": "trial", "exposure": "arm", "unit": "patients", "bootstrap": 0}
CLUSTERS = {"cluster": "id", "visit": "week"}
UNSTRUCTURED = CLUSTERS | {"correlation": "unstructured"}
FORMULA = "score ~ before + arm * C(week)"


@pytest.fixture(scope="module")
def trial():
    return pd.read_csv(REFERENCE / "visits.csv")


@pytest.fixture(scope="module")
def with_baseline(trial):
    return pd.concat([trial[trial.week == 2].assign(week=0, score=trial.before), trial])


@pytest.fixture(scope="module")
def result(trial):
    outcomes = [{"name": "Doubled", "formula": "twice ~ before + arm * C(week)", "correlation": "unstructured"}]
    extras = {"subgroups": ["sex"], "outcomes": outcomes, "derive": {"twice": "2 * other"}}
    return sr.analyze(FORMULA, trial.assign(other=trial.score), **TRIAL, **UNSTRUCTURED, **extras)


def manuscript(result):
    return "\n".join(str(block) for block in result._composed[0].manuscript)


def summary_of(result):
    return next(plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph))


def test_means_and_differences_are_those_of_emmeans(result):
    assert result.table("visits")[["estimate", "lower", "upper"]].to_numpy() == pytest.approx(
        np.array(R["means"]), rel=1e-4
    )
    differences = result.table("visit_differences")[["estimate", "std_error", "df", "p_value"]].to_numpy()
    assert differences == pytest.approx(np.array(R["differences"]), rel=3e-4, abs=2e-5)
    test = result.to_dict()["models"][0]["visit_test"]
    assert [test["statistic"], test["df_denominator"], test["p_value"]] == pytest.approx(R["test"], rel=3e-4)


def test_those_seen_and_their_means_are_counted_from_the_data(result, trial):
    seen = trial.groupby(["week", "arm"]).score.agg(["count", "mean", "std"]).to_numpy()
    assert result.table("visits")[["seen", "observed_mean", "observed_sd"]].to_numpy() == pytest.approx(seen)
    arms = result.to_dict()["models"][0]["arms"]
    assert [arm["people"] for arm in arms] == [20, 20]
    assert [arm["people_analysed"] for arm in arms] == trial.dropna().groupby("arm").id.nunique().tolist()


def test_subgroups_and_further_outcomes_are_compared_at_the_last_visit(result):
    subgroups = result.table("subgroups")
    assert subgroups[["estimate", "std_error"]].to_numpy() == pytest.approx(np.array(R["subgroups"]), rel=3e-4)
    assert subgroups.interaction_p[0] == pytest.approx(R["subgroups_p"], rel=3e-4)
    outcomes, (last, _, _, p_value) = result.table("outcomes"), R["differences"][3]
    assert outcomes[["estimate", "p_value"]].to_numpy() == pytest.approx(
        np.array([[last, p_value], [2 * last, p_value]]), rel=3e-4
    )
    assert "Doubled at week 12" in manuscript(result)


def test_a_placeholder_reaches_a_visit(result):
    paths = ("visit_differences/12/estimate", "visit_differences/all/estimate", "visits/drug/2/estimate")
    found = [stored_number(result._results, f"models/Model 1/{path}")[1] for path in paths]
    assert found == pytest.approx([R["differences"][3][0], R["differences"][4][0], R["means"][1][0]], rel=3e-4)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("score ~ arm * C(week)", CLUSTERS),
        ("score ~ arm * C(week)", CLUSTERS | {"correlation": "ar1", "style": "economics"}),
        ("score ~ arm * C(week) + (1 | id)", {"style": "apa"}),
    ],
)
def test_the_summary_has_people_and_the_last_visit_and_no_baseline(with_baseline, formula, options):
    """With everyone seen throughout, every estimator gives the plain differences of the means."""
    complete = with_baseline[with_baseline.groupby("id").score.transform("count") == 5]
    result = sr.analyze(formula, complete, **TRIAL, **options)
    means = complete.pivot_table("score", "week", "arm")
    gaps = means.drug - means.control
    assert result.table("visit_differences").estimate.tolist() == pytest.approx([*gaps, gaps[gaps.index > 0].mean()])
    summary = summary_of(result)
    assert f"all {complete.id.nunique()} randomised patients at five visits" in summary.replace("ized", "ised")
    assert "At week 12, the mean difference" in summary and f"{gaps[12]:.2f}".replace("-", "−") in summary
    assert "effect-at-baseline" not in [finding["code"] for finding in result.findings]


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("score ~ arm + C(week)", UNSTRUCTURED),
        ("score ~ arm + week", CLUSTERS),
        ("score ~ arm + week + I(week^2) + (week | id)", {}),
        ("score ~ arm + log(week + 1) + (1 | id)", {}),
    ],
)
def test_an_added_interaction_frees_each_visit_and_stays_out_of_the_summary(with_baseline, formula, options):
    complete = with_baseline[with_baseline.groupby("id").score.transform("count") == 5]
    result = sr.analyze(formula, complete, **TRIAL, **options)
    means = complete.pivot_table("score", "week", "arm")
    gaps = means.drug - means.control
    assert result.table("visit_differences").estimate.tolist() == pytest.approx([*gaps, gaps[gaps.index > 0].mean()])
    summary = summary_of(result)
    one_effect = result.table("effects").query("level == 'drug'").estimate.item()
    assert "Across the five visits" in summary and f"was {abs(one_effect):.1f} points" in summary
    assert "includes the visit before treatment, and so understates the effect" in summary
    assert "the mean difference" not in summary.partition("At week 12")[2].partition("Across")[0]
    assert "the interaction of arm with visit." in manuscript(result) and "straight" not in manuscript(result)
    assert "effect-at-baseline" in [finding["code"] for finding in result.findings]


@pytest.mark.parametrize(("time", "said"), [("week", "a straight line"), ("log(week)", "a set form")])
def test_an_authors_own_course_over_time_is_named_in_the_methods_and_under_the_table(trial, time, said):
    result = sr.analyze(f"score ~ arm * {time} + (1 | id)", trial, **TRIAL)
    assert manuscript(result).count(f"was taken to follow {said} over time") == 2
    assert ("assuming straight-line trends" in summary_of(result)) == (time == "week")


def test_attrition_is_of_everyone_in_the_trial(trial):
    rows = trial.assign(score=trial.score.mask(trial.id.isin(trial.id.unique()[:3])))
    complete = (rows.groupby("id").score.count() == 4).sum()
    text = manuscript(sr.analyze(FORMULA, rows, **TRIAL, **UNSTRUCTURED))
    assert f"Of the 40 patients in the trial, {complete} (" in text
    assert f"missing at {rows.score.isna().mean():.0%} of visits" in text and "(missing not at random)" in text


def test_table_one_describes_over_all_rows_what_varies_within_people(trial):
    rows = trial.dropna().assign(dose=lambda frame: np.arange(len(frame)) % 7 + 0.5)
    result = sr.analyze("score ~ arm + before + dose + (1 | id)", rows, **TRIAL)
    described = {row["name"]: row for row in result.to_dict()["table1"]["variables"]}
    assert described["dose"]["rows"] == [len(rows), *rows.groupby("arm").size()]
    assert [cell[0] for cell in described["dose"]["cells"]] == pytest.approx(
        [rows.dose.mean(), *rows.groupby("arm").dose.mean()]
    )
    assert described["before"]["cells"][0][0] == pytest.approx(rows.groupby("id").before.first().mean())
    assert f"what varied within patients is described over all {len(rows)} observations" in manuscript(result)


def test_an_identifier_that_people_share_is_asked_about(trial):
    number = trial.id.factorize()[0]
    partner = number[(trial.arm != trial.arm[0]).to_numpy()][0]
    shared = trial.assign(id=np.where(number == partner, 0, number))
    for formula, options in [
        ("score ~ arm + (1 | id)", {}),
        ("score ~ arm", {"cluster": "id", "correlation": "exchangeable"}),
    ]:
        with pytest.raises(sr.StatReportError, match=r'1 is in more than one arm of arm.*as_is = \["id"\]'):
            sr.analyze(formula, shared, **TRIAL, **options)
    with pytest.raises(sr.StatReportError, match="1 has the same week more than once"):
        sr.analyze("score ~ week + (1 | id)", shared, bootstrap=0)
    assert "39 patients" in summary_of(sr.analyze("score ~ arm + (1 | id)", shared, **TRIAL, as_is=["id"]))


def test_a_crossover_and_the_centres_of_a_trial_are_not_asked_about(trial):
    rows = trial.dropna().assign(number=lambda frame: frame.id.factorize()[0])
    crossover = rows.assign(arm=np.where((rows.number + (rows.week > 2)) % 2, "drug", "control"))
    for formula, frame in [("(1 | id)", crossover), ("week + (1 | centre)", rows.assign(centre=rows.number // 5))]:
        assert f"{len(rows)} " in summary_of(sr.analyze(f"score ~ arm + {formula}", frame, **TRIAL))


def test_one_effect_is_told_as_across_the_visits_beside_each_visits_risks(trial):
    rows = trial.dropna().assign(high=lambda frame: frame.score > 15)
    result = sr.analyze("high ~ arm", rows, **TRIAL, **CLUSTERS)
    risks = rows.pivot_table("high", "week", "arm")
    ratios = result.table("visit_differences").query("scale == 'ratio'").estimate[:4]
    assert ratios.tolist() == pytest.approx((risks.drug / risks.control).tolist(), rel=1e-6)
    assert "Across the four visits, the risk ratio" in summary_of(result)


def test_imputed_sets_are_pooled_at_each_visit(trial):
    gaps = trial.assign(before=trial.before.mask(trial.id.isin([3, 8])))
    result = sr.analyze(FORMULA, gaps, **TRIAL, **UNSTRUCTURED, impute=3)
    differences, effects = result.table("visit_differences")[:4], result.table("effects").query("level == 'drug'")
    assert differences[["estimate", "lower"]].to_numpy() == pytest.approx(
        effects[["estimate", "lower"]].to_numpy(float)
    )
    assert differences.estimate.to_numpy() == pytest.approx(np.array(R["differences"])[:4, 0], abs=0.4)
    assert result.to_dict()["models"][0]["crosscheck"]["status"] == "agreed"


def test_the_plain_page_compares_the_last_visit(trial):
    text = manuscript(sr.analyze(FORMULA, trial, **TRIAL, **UNSTRUCTURED, style="plain"))
    assert f"it was then {abs(R['differences'][3][0]):.1f} points lower in the drug " in text
    assert "cases" not in text.partition("What could change this")[0]


def test_table_one_has_a_row_for_each_person_whatever_they_are_called(trial):
    result = sr.analyze(FORMULA, trial.rename(columns={"id": "code"}), cluster="code", visit="week", bootstrap=0)
    assert result.to_dict()["table1"]["n"][0] == trial.dropna().id.nunique()
    assert "Characteristics of the 40 participants" in manuscript(result)


def test_a_slope_that_is_no_time_makes_no_visits(trial):
    result = sr.analyze("score ~ dose + (1 | id)", trial.rename(columns={"week": "dose"}), bootstrap=0)
    assert result.to_dict()["models"][0]["schedule"] is None


def test_counts_are_of_the_groups_own_noun_and_two_interactions_have_two_labels(trial):
    rows = trial.assign(
        high=trial.score > trial.score.median(), sex=np.where(trial.id.factorize()[0] % 2, "Girls", "Boys")
    )
    models = [{"name": "Curved", "formula": "high ~ sex * (week + I(week^2))"}]
    options = {"exposure": "sex", "unit": "children", "bootstrap": 0, "labels": {"sex": "Sex", "week": "Week"}}
    result = sr.analyze("high ~ sex + week", rows, **CLUSTERS, **options, models=models, as_is=["week"])
    last = rows[(rows.week == rows.week.max()) & (rows.sex == "Girls")]
    assert f"{last.high.sum()} of {len(last)} girls (" in summary_of(result)
    assert "Interaction: Sex × Week'" in manuscript(result) and "Sex × Week squared" in manuscript(result)


def test_one_week_numbered_diets_and_crossed_columns_read_as_english(trial):
    rows = trial.assign(week=trial.week // 2, diet=np.where(trial.arm == "drug", 2, 1))
    options = {"exposure": "diet", "categorical": ["diet"], "labels": {"week": "Time, weeks"}, "bootstrap": 0}
    text = manuscript(sr.analyze("score ~ diet * week + (1 | id) + (1 | sex:week)", rows, **options))
    assert "'1 week'" in text and "on diet 2" in text and "sex–time combinations" in text
