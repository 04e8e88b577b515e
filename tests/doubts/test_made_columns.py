"""A predictor that was computed from others beforehand."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import analysed, finding, mentions, refusal

import statreport as sr
from statreport.data.formula.rewriting import with_terms_replaced


def people(rows=500, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "treated": random.integers(0, 2, rows),
            "post": random.integers(0, 2, rows),
            "arm": random.choice(["A", "B", "C"], rows),
            "age": random.uniform(20, 80, rows).round(1),
            "kg": random.normal(75, 12, rows).round(2),
            "x": random.normal(size=rows),
        }
    )
    y = frame["treated"] * (frame["age"] - 30) / 10 + frame["x"] + random.normal(size=rows)
    return frame.assign(y=y, ill=(y > 1) * 1)


OTHERS = "treated + post + arm + age + kg + x"
MADE = [
    (lambda f: f["age"] ** 2, "I(age**2)"),
    (lambda f: ((f["age"] - 50) ** 2 / 100).round(2), "I(age**2)"),
    (lambda f: f["age"] ** 3, "I(age**3)"),
    (lambda f: np.log(f["age"]).round(3), "log(age)"),
    (lambda f: f["treated"] * f["age"], "treated:age"),
    (lambda f: ((f["treated"] - 0.5) * (f["age"] - 50)).round(1), "treated:age"),
    (lambda f: f["treated"] * f["post"], "treated:post"),
    (lambda f: (f["arm"] == "B") * f["age"], "age:arm"),
    (lambda f: (f["age"] * f["kg"] / 100).round(2), "age:kg"),
    (lambda f: (f["kg"] * 2.2046).round(), None),
    (lambda f: f["age"] // 1, None),
    (lambda f: f["age"] // 5, None),
    (lambda f: f["kg"] + 0.2 * np.sin(np.arange(len(f))), None),
    (lambda f: (f["kg"] + f["age"]).round(), None),
]


@pytest.mark.parametrize(("made", "term"), MADE)
@pytest.mark.parametrize("outcome", ["y", "ill"])
def test_it_is_asked_about_and_each_answer_settles_it(made, term, outcome):
    frame = people().assign(made=made)
    formula = f"{outcome} ~ {OTHERS} + made"
    offered = f"{outcome} ~ {OTHERS}" + (f" + {term}" if term else "")
    mentions(refusal(sr.analyze, formula, frame), "made is", f'formula = "{offered}"', 'as_is = ["made"]')
    for model in (sr.fit(offered, frame), sr.fit(formula, frame, as_is="made")):
        assert "derived-column" not in {found["code"] for found in model.findings}


def test_the_offered_formula_gives_the_average_effect():
    frame = people().assign(both=lambda f: f["treated"] * f["age"])
    asked = refusal(sr.analyze, "y ~ both + treated + age", frame, exposure="treated")
    peer = smf.ols("y ~ treated + age + both", frame).fit().params
    margins = analysed(re.search('formula = "(.*?)"', asked)[1], frame, exposure="treated")["margins"]
    margin = next(row for row in margins if row["term"] == "treated")
    assert margin["estimate"] == pytest.approx(peer["treated"] + peer["both"] * frame["age"].mean())


def test_a_bare_fit_gives_its_coefficients_and_asks_before_marginal_effects():
    frame = people().assign(age2=lambda f: f["age"] ** 2)
    model = sr.fit("y ~ age + age2", frame)
    assert list(model.coefficients["estimate"]) == pytest.approx(list(smf.ols("y ~ age + age2", frame).fit().params))
    assert "I(age**2)" in refusal(model.margins)


def test_one_answer_settles_several_columns():
    frame = people().assign(age2=lambda f: f["age"] ** 2, age3=lambda f: f["age"] ** 3, lb=lambda f: f["kg"] // 0.4536)
    asked = refusal(sr.analyze, "y ~ age + age2 + age3 + kg + lb", frame)
    assert 'formula = "y ~ age + I(age**2) + I(age**3) + kg"' in asked


def test_the_exposure_is_the_twin_that_stays():
    frame = people().assign(lb=lambda f: f["kg"] // 0.4536)
    assert 'formula = "y ~ lb"' in refusal(sr.analyze, "y ~ kg + lb", frame, exposure="lb")
    assert "remove lb" in refusal(sr.analyze, "y ~ kg + lb * x", frame)


def test_further_models_and_sensitivity_analyses_are_asked_about_too():
    frame = people().assign(age2=lambda f: f["age"] ** 2)
    for further in ("models", "sensitivity"):
        entry = {"name": "Curved", "formula": "y ~ age + age2"}
        assert "I(age**2)" in refusal(sr.analyze, "y ~ age", frame, exposure="age", **{further: [entry]})


def test_where_no_told_estimate_suffers_it_is_only_mentioned():
    frame = people().assign(age2=lambda f: f["age"] ** 2, did=lambda f: f["treated"] * f["post"])
    for formula, exposure, expected in (("y ~ x + age + age2", "x", ["note"]), ("y ~ treated + post + did", "did", [])):
        found = sr.fit(formula, frame, exposure=exposure).findings
        assert [note["severity"] for note in found if note["code"] == "derived-column"] == expected
    assert "I(age**2)" in finding(sr.fit("y ~ age + age2", frame, penalty="ridge", alpha=1), "derived-column")


@pytest.mark.parametrize("seed", range(30))
def test_columns_that_are_only_related_are_left_alone(seed):
    frame = people([20, 40, 400][seed % 3], seed)
    noise = np.random.default_rng(seed + 100).normal(size=(3, len(frame)))
    frame = frame.assign(
        again=frame["kg"] + 2 * noise[0],
        old=(frame["age"] > 60) * 1,
        dose=frame["treated"] * np.exp(noise[1]),
        skewed=np.exp(3 * noise[2]),
    )
    sr.fit(f"y ~ {OTHERS} + again + old + dose + skewed", frame).margins("again")


@pytest.mark.parametrize(
    ("formula", "term", "expected"),
    [
        ("y ~ d + a - 1", "a:b", "y ~ a:b + a - 1"),
        ("y~a+`d`+dd | firm", None, "y ~ a+dd | firm"),
        ("y ~ d + a", None, "y ~ a"),
        ("y ~ .", "a:b", "y ~ . - d + a:b"),
        ("y ~ a + d * b", None, None),
        ("y ~ a + rcs(d, 3)", None, None),
    ],
)
def test_a_term_is_replaced_only_where_it_stands_alone(formula, term, expected):
    assert with_terms_replaced(formula, {"d": term}) == expected
