"""The fixed sentences of observational studies say what was done, and leave out no finding."""

import numpy as np
import pandas as pd
import pytest
from support import mentions

import statreport as sr
from statreport.render.layout import all_text
from statreport.report.compose import compose
from statreport.report.words.comparison_words import named_once
from statreport.results.study_records import Results


def report(formula, frame, **options):
    results = Results.model_validate(sr.analyze(formula, frame, bootstrap=0, **options).to_dict())
    return "".join(all_text(compose(results)[0]))


@pytest.fixture
def cohort():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": rng.normal(size=120), "age": rng.uniform(40, 80, 120), "g": list("abc") * 40})
    return frame.assign(y=frame.x + 5 * (frame.g == "c") + rng.normal(size=120), t=rng.exponential(size=120), dead=1)


def test_a_summary_of_several_kinds_of_case_gives_each_ratio():
    cells = {
        ("control", 0): 40,
        ("control", 1): 40,
        ("mild", 0): 20,
        ("mild", 1): 20,
        ("severe", 0): 10,
        ("severe", 1): 40,
    }
    frame = pd.DataFrame([cell for cell, count in cells.items() for _ in range(count)], columns=["kind", "x"])
    text = report("kind ~ x", frame, exposure="x", design="case-control", baseline="control")
    summary = text[text.index("80 were in the control group") :].partition("This was a case-control")[0]
    mentions(summary, "was 4.00 (95% CI", "was 1.00 (")  # (40/10)/(40/40) and (20/20)/(40/40)


def test_a_cox_model_names_the_imputation_that_ran(cohort):
    cohort.loc[:9, "age"] = np.nan
    text = report("Surv(t, dead) ~ x + age", cohort, exposure="x", impute=2)
    assert "2 times by substantive-model-compatible" in text and "Nelson-Aalen cumulative hazard and" not in text


def test_a_cut_has_its_unit_and_a_population_its_own_noun(cohort):
    words = {"labels": {"age": "Age, years"}, "unit": "patients", "population": "obese adults who had surgery"}
    text = report("y ~ x + age", cohort, exposure="x", subgroups=["age >= 60"], **words)
    mentions(text, "age (<60 or ≥60 years)", "We analysed 120 obese adults who had surgery.")


def test_sensitivity_analyses_of_several_levels_give_the_largest_difference(cohort):
    asked = [{"name": "Older", "select": "age > 42"}, {"name": "Younger", "select": "age < 78"}]
    text = report("y ~ g + x", cohort, exposure="g", labels={"g": "Group"}, sensitivity=asked)
    mentions(text, "every estimate lay within the corresponding 95% CI", "For group c compared with group a, the")


def test_a_variable_of_three_levels_is_named_once_in_a_sentence():
    places = [
        f"among {who} with a stay of {days} days" for who, days in [("men", "1-2"), ("those", "3-4"), ("those", "5-9")]
    ]
    assert named_once(places) == [places[0], "for 3-4 days", "for 5-9 days"]
    assert named_once(places[:2]) == places[:2]


def of_cells(cells, columns):
    return pd.DataFrame([cell for cell, count in cells.items() for _ in range(count)], columns=columns)


@pytest.mark.parametrize(
    ("classes", "told"),
    [
        (["5 hours or less", "6 hours", "7 hours or more"], "a higher category of sleep"),
        (["7 hours or more", "6 hours", "5 hours or less"], "a category of sleep nearer 5 hours or less"),
    ],
)
def test_an_ordinal_finding_names_its_outcome(classes, told):
    cells = {(name, x): 10 + 20 * place * x for place, name in enumerate(classes) for x in (0, 1)}
    options = {"family": "ordinal", "levels": {"y": classes}, "labels": {"y": "Sleep"}}
    text = report("y ~ x", of_cells(cells, ["y", "x"]), exposure="x", **options)
    mentions(text, f"odds of {told} were higher", "probability of the highest category of sleep")


def test_a_small_group_does_not_hide_the_ratio_of_a_large_one():
    counts = {"same": (60, 60, 30), "worse": (100, 300, 50), "better": (20, 2, 10)}
    cells = {(vote, x): n for x, row in counts.items() for vote, n in zip(("Ash", "Birch", "Cedar"), row, strict=True)}
    text = report("vote ~ x", of_cells(cells, ["vote", "x"]), exposure="x", baseline="Ash", reference={"x": "same"})
    summary = text.partition("We used multinomial")[0]
    mentions(summary, "3.00 (", "0.10 (")  # (300/100)/(60/60) and (2/20)/(60/60)


def test_methods_name_the_intervals_of_differences_within_strata(cohort):
    cohort = cohort.assign(n=np.random.default_rng(2).poisson(4, 120), arm=["new", "old"] * 60)
    results = sr.analyze("n ~ arm * g", cohort, family="poisson", exposure="arm", bootstrap=50).to_dict()
    text = "".join(all_text(compose(Results.model_validate(results))[0]))
    mentions(text, "within each category of", "intervals for the marginal effects were obtained by the delta method")


def test_the_rest_are_counted_as_others():
    frame = of_cells({(1, 1): 30, (0, 1): 10, (1, 0): 12, (0, 0): 8}, ["y", "white"])
    labels = {"y": "Loan approved", "white": "White applicant"}
    text = report("y ~ white", frame, exposure="white", unit="applications", labels=labels)
    assert "12 of 20 others (60%)" in text
