import contextlib

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import estimates, mentions, refusal, survey

import statreport as sr

FRAME = survey()[["score", "x", "age", "group", "treated", "copies"]]


@pytest.mark.parametrize(
    "terms",
    [
        "x * group", "group + group:treated", "x:group", "group / x", "group - 1", "0 + group:treated",
        "(x + group + treated)**2", "x * group * treated - x:group:treated", "C(copies) + I(x**2)", "I(age > 40) * x",
        "np.log(age) + np.sqrt(age)", "I(x / age - 2 * copies)", "C(group, Treatment('b'))", "1", "Q('x')",
    ],
)  # fmt: skip
def test_a_formula_means_what_it_does_in_patsy(terms):
    peer = smf.ols(f"score ~ {terms}", FRAME).fit()
    model = sr.fit(f"score ~ {terms}", FRAME)
    assert sorted(model.coefficients["estimate"]) == pytest.approx(sorted(peer.params))
    assert model.predict(FRAME)["mean"].to_numpy() == pytest.approx(peer.fittedvalues.to_numpy())


def test_an_interaction_alone_fits_every_cell_mean():
    means = FRAME.groupby(["group", "treated"])["score"].transform("mean")
    assert sr.fit("score ~ group:treated", FRAME).predict(FRAME)["mean"].to_numpy() == pytest.approx(means.to_numpy())


def test_coefficients_follow_the_formulas_order():
    table = sr.fit("score ~ treated + x:group + . - copies - group", FRAME).coefficients
    assert list(table["term"].unique()) == ["Intercept", "treated", "x:group", "x", "age"]


@pytest.mark.parametrize("name", ["class", "lambda", "C", "I", "log", "np", "in", "True", "größe", "age.years"])
def test_keywords_and_function_names_can_be_columns(name):
    found = estimates(f"score ~ {name} + C(copies) + log(age)", FRAME.rename(columns={"x": name}))
    assert found[1] == pytest.approx(smf.ols("score ~ x + C(copies) + np.log(age)", FRAME).fit().params["x"])


def test_integer_powers_do_not_overflow():
    frame = FRAME.assign(big=FRAME["age"] * 10**9)
    assert estimates("score ~ I(big**3)", frame)[1] * 1e27 == pytest.approx(
        np.polyfit(FRAME["age"] ** 3, FRAME["score"], 1)[0]
    )


@pytest.mark.parametrize(
    "term", ["open('made', 'w')", "I(__import__('os').mkdir('made'))", "x.to_csv('made')", "{np.save('made', x)}"]
)
def test_a_formula_runs_no_code(term, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mentions(refusal(sr.fit, f"score ~ {term}", FRAME), "runs no code")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("score x", ['"~"']),
        ("score ~ x +", ["at its end"]),
        ("score ~ x^2", ["I(x**2)"]),
        ("score ~ x * (1 | group)", ["random term", "by itself"]),
        ("score ~ blood pressure", ["backticks"]),
        ("score ~ score + x", ["also a predictor"]),
        ("score ~ lgo(age)", ['Did you mean "log"']),
        ("score ~ log(copies - 1)", ["zeros", "copies"]),
        ("score ~ exp(age * 100)", ["overflows"]),
        ("score ~ log(group)", ["needs numbers"]),
        ("score ~ rcs(copies, 7)", ["distinct values"]),
    ],
)
def test_mistakes_get_a_remedy(formula, words):
    mentions(refusal(sr.fit, formula, FRAME), *words)


WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 31))).add_prefix("x")
WIDE = WIDE.assign(**{name: np.arange(3000) % size for name, size in {"a": 500, "b": 499, "c": 1500, "d": 60}.items()})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("x0 ~ (" + " + ".join(f"x{j}" for j in range(1, 31)) + ")**12", {}),
        ("x0 ~ " + " * ".join(f"x{j}" for j in range(1, 31)), {}),
        ("x0 ~ " + "(" * 5000 + "x1" + ")" * 5000, {}),
        ("x0 ~ I(" + "-" * 5000 + "x1)", {}),
        ("x0 ~ x1" + " + x1" * 30_000, {}),
        ("x0 ~ C(a):C(b)", {}),
        ("x0 ~ C(c)", {}),
        ("x0 ~ poly(x1, 100000)", {}),
        ("d ~ x1", {"family": "multinomial"}),
        ("x0 ~ x1", {"bootstrap": 10**9}),
    ],
    ids=["power", "product", "brackets", "signs", "length", "cells", "levels", "degree", "classes", "replicates"],
)
def test_past_a_limit_is_a_refusal(formula, options):
    mentions(refusal(sr.fit, formula, WIDE, **options), "limit")


WORDS = [
    *FRAME,
    *"+-*:/()[]{},~.|&<>=!^`'\"%",
    "**",
    "==",
    "0",
    "1",
    "2",
    "3",
    "1e400",
    "'a'",
    "in",
    "not",
    "and",
    "True",
]
WORDS += [f"{name}(" for name in ("I", "C", "log", "poly", "rcs", "scale", "days", "missing", "Q", "c", "Treatment")]
SEEDS = [
    "x + C( copies , Treatment( 2 ) ) * treated",
    "rcs( age , [ 30 , 40 , 50 ] ) + poly( x , 2 )",
    "I( group in [ 'a' ] and not x < 0 ) + scale( log( age ) )",
    "( x + age + group ) ** 2 - 1",
    "I( x * 2 ** copies ) : group",
]


def mutated(random):
    words = SEEDS[random.integers(len(SEEDS))].split()
    for _ in range(random.integers(1, 3)):
        place = random.integers(len(words))
        words[place : place + random.integers(3)] = [WORDS[random.integers(len(WORDS))]]
    return "score ~ " + " ".join(words)


def test_mutated_formulas_are_fitted_or_refused_and_never_crash():
    random = np.random.default_rng(0)
    fitted = 0
    for _ in range(1500):
        with contextlib.suppress(sr.StatReportError):
            fitted += len(sr.fit(mutated(random), FRAME).coefficients) > 0
    assert fitted > 30
