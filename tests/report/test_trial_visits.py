"""A trial with several rows a person counts people, whatever its family."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep
from support import markdown, mentions

import statreport as sr
from statreport.text.document import plain_text

OPTIONS = {
    "design": "trial",
    "exposure": "arm",
    "cluster": "id",
    "unit": "patients",
    "row_unit": "visits",
    "bootstrap": 0,
}


@pytest.fixture(scope="module")
def trial():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"id": np.repeat(np.arange(120), 3), "month": np.tile([1, 3, 5], 120)})
    frame["arm"] = np.where(frame.id % 2, "drug", "placebo")
    frame["sex"] = np.where(frame.id % 3, "female", "male")
    frame["grade"] = random.integers(1, 4, 360).astype(float)
    frame.loc[[0, 1, 2, 5, 10], "grade"] = np.nan
    return frame.assign(response=(frame.grade > 2).astype(float).where(frame.grade.notna()))


@pytest.mark.parametrize(("outcome", "family"), [("grade", "ordinal"), ("grade", "linear"), ("response", "logit")])
def test_people_are_counted_and_told_at_their_last_visit(trial, outcome, family, tmp_path):
    result = sr.analyze(
        f"{outcome} ~ arm + C(month)", trial, family=family, subgroups=["sex"], population="adults with gout", **OPTIONS
    )
    mentions(
        markdown(result, tmp_path),
        "Of 120 patients randomised, 119 were analysed, with 355 of 360 visits. At month 5, ",
        "compared drug with placebo in adults with gout.",
        "Flow of patients from",
    )
    people = trial.dropna().groupby(["sex", "arm"]).id.nunique()
    cells = list(map(plain_text, result._composed[1]["subgroups"].rows[-1].cells))
    assert [int(cell.partition(";")[0]) for cell in cells[1:3]] == people["male"].tolist()


def test_outcomes_that_were_not_imputed_were_still_missing(trial, tmp_path):
    result = sr.analyze("grade ~ arm", trial, family="linear", sensitivity=[{"name": "MI", "impute": 5}], **OPTIONS)
    text = markdown(result, tmp_path)
    mentions(text, "missing outcomes were not imputed", "name columns that predict it in auxiliary")
    assert "nothing was missing" not in text


def test_a_random_term_says_whose_rows_they_are(trial, tmp_path):
    result = sr.analyze("grade ~ arm + (1 | id)", trial, family="linear", **OPTIONS | {"cluster": None})
    mentions(markdown(result, tmp_path), "119 were analysed, with 355 of 360 visits")


def test_outcomes_without_a_clear_difference_share_a_sentence(trial, tmp_path):
    rows = trial[trial.month == 1].assign(a=lambda frame: frame.id // 2 % 5, b=lambda frame: frame.id // 2 % 7)
    outcomes = [{"name": name, "formula": f"{column} ~ arm"} for name, column in (("Pain", "a"), ("Sleep", "b"))]
    options = {"design": "trial", "exposure": "arm", "family": "linear", "reference": {"arm": "placebo"}}
    text = markdown(sr.analyze("grade ~ arm", rows, outcomes=outcomes, bootstrap=0, **options), tmp_path)
    mentions(text, "that the drug group differed from the placebo group in pain (", ") or sleep (")


def test_a_patients_follow_up_is_person_time(trial, tmp_path):
    labels = {"month": "Follow-up, years", "grade": "Infections"}
    options = {"family": "poisson", "unit": "patients", "labels": labels, "bootstrap": 0}
    rows = trial.dropna()
    text = markdown(sr.analyze("grade ~ arm + offset(log(month))", rows, **options), tmp_path)
    mentions(text, f"{rows.month.sum():,} person-years")


def test_clusters_of_one_row_are_independent_cases(trial, tmp_path):
    result = sr.analyze("response ~ arm", trial, select="month == 5", **OPTIONS)
    counts = trial[trial.month == 5].groupby("arm").response.agg(["sum", "count"]).to_numpy().ravel()
    row = result.table("marginal").iloc[0]
    limits = [row["risk_difference_lower"], row["risk_difference_upper"]]
    assert limits == pytest.approx(confint_proportions_2indep(*counts, method="newcomb"))
    assert "robust to clustering" not in markdown(result, tmp_path)
