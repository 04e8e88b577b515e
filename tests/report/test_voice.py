"""What a person would notice is said, in words that are grammatical for any label."""

import numpy as np
import pandas as pd
import pytest
from support import BIRTHS, SURVEY, mentions

import statreport as sr
from statreport.render.layout import all_text
from statreport.text import english
from statreport.text.document import Heading, Paragraph, Table, plain_text

RANDOM = np.random.default_rng(5)
X = RANDOM.uniform(0, 40, 600)
NOISE = RANDOM.normal(size=600)


def summary(formula, data, **options):
    blocks = sr.analyze(formula, data, **{"bootstrap": 0} | options)._composed[0].blocks
    return next(plain_text(block.text) for block in blocks if isinstance(block, Paragraph))


@pytest.mark.parametrize(
    ("label", "inside"),
    [("Low birth weight", "low birth weight"), ("BMI", "BMI"), ("Apgar score", "Apgar score"), ("eGFR", "eGFR")],
)
def test_a_label_loses_its_capital_unless_it_is_a_name(label, inside):
    assert english.in_sentence(label) == inside


def test_counts_are_given_in_the_authors_words():
    phrases = {"smoke=Yes": "mothers who smoked", "smoke=No": "mothers who did not"}
    options = {"exposure": "smoke", "unit": "births", "labels": {"low": "Low birth weight"}, "phrases": phrases}
    mentions(
        summary("low ~ smoke + age", BIRTHS, **options),
        "Low birth weight occurred in 59 of 189 births (31%): 30 of 74 (41%) among mothers who smoked and 29 of 115 "
        "(25%) among mothers who did not.",
    )


@pytest.mark.parametrize(
    ("curve", "words"),
    [
        (-((X - 25) ** 2) / 100, "rose with x and peaked at about 25"),
        ((X - 15) ** 2 / 100, "was lowest where x was about 15"),
        (-((X - 60) ** 2) / 100, "mean of y rose with x."),
    ],
)
def test_a_turn_is_told_only_inside_the_data(curve, words):
    mentions(summary("y ~ x + I(x**2)", pd.DataFrame({"x": X, "y": curve + NOISE / 3})), words)


def test_a_fall_that_may_be_chance_is_not_a_peak():
    noise = NOISE - np.polyval(np.polyfit(X, NOISE, 2), X)
    told = summary("y ~ x + I(x**2)", pd.DataFrame({"x": X, "y": -((X - 32) ** 2) / 400 + 2 * noise}))
    mentions(told, "rose with x up to about 32, with no clear change beyond")


@pytest.mark.parametrize(
    ("own_effect", "words"), [(0.0, "but this was no longer clear after"), (-1.0, "was reversed after")]
)
def test_what_adjustment_does_to_an_association(own_effect, words):
    exposed = X + 5 * NOISE > 20
    columns = np.column_stack([np.ones(600), X, exposed])
    noise = RANDOM.normal(size=600)
    noise -= columns @ np.linalg.lstsq(columns, noise)[0]
    frame = pd.DataFrame({"z": X, "a": np.where(exposed, "Yes", "No"), "y": X / 5 + own_effect * exposed + noise})
    mentions(summary("y ~ a + z", frame, exposure="a"), "Before adjustment", "higher", words)


def test_two_logarithms_are_told_for_a_tenth_more():
    frame = pd.DataFrame({"size": X + 1, "price": (X + 1) ** 2 * np.exp(NOISE / 1000)})
    mentions(summary("log(price) ~ log(size)", frame), "10% increase in size", "21.0")  # 1.1 squared


def test_an_indicator_that_is_the_outcome_keeps_its_event():
    frame = pd.read_csv(SURVEY).rename(columns={"ill": "married"})
    mentions(summary("married ~ x", frame), "The outcome “married” was recorded")


def test_the_supplement_follows_the_manuscript_and_numbers_its_own_tables():
    document = sr.analyze("low ~ smoke + age", BIRTHS, exposure="smoke", bootstrap=50)._composed[0]
    headings = [block.text for block in document.manuscript if isinstance(block, Heading)]
    assert headings[0] == "Summary" and not {"Warnings", "Diagnostics", "Appendix"} & set(headings)
    assert all(block.label.startswith("Table S") for block in document.supplement if isinstance(block, Table))
    assert "Monte Carlo" not in " ".join(plain_text(b.text) for b in document.manuscript if isinstance(b, Paragraph))


@pytest.mark.parametrize(("shown", "columns"), [("both", 2), ("model", 1), ("bootstrap", 1)])
def test_the_table_and_the_sentence_show_the_chosen_interval(shown, columns):
    result = sr.analyze("low ~ smoke", BIRTHS, exposure="smoke", bootstrap=200, show_intervals=shown)
    effect = result.table("effects").iloc[1]
    prefix = "bootstrap_" if shown == "bootstrap" else ""
    limits = "{:.2f} to {:.2f}".format(*np.exp(effect[[f"{prefix}lower", f"{prefix}upper"]].to_numpy(float)))
    assert sum("CI" in plain_text(column.title) for column in result._composed[1]["estimates"].columns) == columns
    mentions(all_text(result._composed[0]), f"CI {limits}")


def test_further_analyses_have_placeholders(tmp_path):
    frame = pd.read_csv(SURVEY)
    text = tmp_path / "text.md"
    calls = [
        'subgroup("group", "b")',
        'interaction("group")',
        'margin("x")',
        "nnt",
        'trend("band")',
        'validation("auc")',
    ]
    text.write_text("\n\n".join("> {{ " + call + " }}" for call in [*calls, 'threshold(0.5, "ppv")']))
    options = {
        "exposure": "treated",
        "design": "trial",
        "subgroups": ["group"],
        "derive": {"band": "quantiles(age, 3)"},
    }
    options |= {"validation": frame[200:], "thresholds": [0.5], "text": str(text), "bootstrap": 0}
    result = sr.analyze("ill ~ treated + x + band", frame[:200], **options)
    told = [plain_text(b.text) for b in result._composed[0].blocks if isinstance(b, Paragraph) and b.role == "quote"]
    subgroup = result.table("subgroups").iloc[1]
    expected = [
        f"{subgroup['ratio']:.2f} (95% CI",
        f"p = {subgroup['interaction_p']:.2f}",
        f"{100 * result.table('margins').set_index('term').loc['x', 'estimate']:.1f} percentage points",
        f"{np.ceil(result.table('marginal').loc[0, 'nnt']):.0f} for one",
        f"p = {result.table('terms')['trend_p'].iloc[-1]:.2f}",
        f"{result.table('validation').set_index('metric').loc['auc', 'estimate']:.3f} (95% CI",
        f"{100 * result.table('thresholds').loc[0, 'ppv']:.1f}% (95% CI",
    ]
    assert [said[: len(start)] for said, start in zip(told, expected, strict=True)] == expected


def test_a_step_and_a_slope_have_different_labels():
    options = {"exposure": "age", "per": {"age": 10}, "labels": {"age": "Age, years"}, "bootstrap": 0}
    document, displays = sr.analyze("race ~ age + smoke", BIRTHS, **options)._composed
    assert displays["marginal"].rows[0].cells[0] == "Age (higher by 10 years)"
    assert displays["margins"].rows[0].cells[0] == "Age, slope per 10 years"
    mentions(all_text(document), "With age 10 years higher, the probability of White was on average")
    text = all_text(sr.analyze("low ~ age + smoke", BIRTHS, family="probit", **options)._composed[0])
    mentions(text, "average marginal effect of age on", ") per 10 years", "set 10 years higher for every")
    text = all_text(sr.analyze("low ~ age * smoke", BIRTHS, **options)._composed[0])
    mentions(text, "The average marginal effect of age (per 10 years) on the risk of")
