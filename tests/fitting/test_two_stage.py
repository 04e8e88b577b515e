"""Two-stage least squares, against R's ivreg; and the questions that it gets as any estimator does."""

import json

import numpy as np
import pandas as pd
import pytest
from support import ROOT, analysed, markdown, mentions, refusal

import statreport as sr

MARKET = pd.read_csv(ROOT / "tests/reference/instruments.csv")
FROM_R = json.loads((ROOT / "tests/reference/from_ivreg.json").read_text(encoding="utf-8"))
UNUSED = {"as_is": ["firm", "year"]}


def by_hand(frame, controls=("w",)):
    """The just-identified estimate of x: (Z'X)⁻¹ Z'y."""
    columns, instruments = (np.column_stack([frame[[name, *controls]], np.ones(len(frame))]) for name in "xz")
    return np.linalg.solve(instruments.T @ columns, instruments.T @ frame["y"])[0]


@pytest.mark.parametrize("name", FROM_R)
def test_estimates_and_errors_are_those_of_ivreg_and_are_cross_checked(name):
    case = FROM_R[name]
    model = analysed(case["formula"], MARKET, **UNUSED, **case["options"])
    rows = {row["term"]: row for row in model["coefficients"]}
    for field in ("estimate", "std_error"):
        assert [rows[term][field] for term in case["terms"]] == pytest.approx(case[field], rel=1e-8)
    assert model["crosscheck"]["status"] == "agreed"


def test_subgroups_have_the_instruments_crossed_too():
    model = analysed("y ~ 1 | x ~ z", MARKET, exposure="x", subgroups=["sex"], **UNUSED)
    expected = [by_hand(rows, ()) for _, rows in MARKET.groupby("sex")]
    assert [row["estimate"] for row in model["subgroups"]] == pytest.approx(expected)
    assert model["subgroup_analyses"][0]["crosscheck"]["status"] == "agreed"


def test_a_marginal_effect_averages_the_slopes():
    slopes = FROM_R["an interaction"]["estimate"]
    margins = sr.fit("y ~ w + sex + x:sex | x ~ z", MARKET, **UNUSED).margins("x")
    assert margins["estimate"][0] == pytest.approx(slopes[0] + slopes[1] * (MARKET["sex"] == "M").mean())


@pytest.mark.parametrize(
    ("absorbed", "options"), [("", {}), ("", {"cluster": "firm"}), ("| year", {}), ("| firm", {"cluster": "firm"})]
)
def test_a_resample_fits_both_stages_again(absorbed, options):
    bootstrap = sr.fit(f"y ~ w {absorbed} | x ~ z", MARKET, **UNUSED, **options).bootstrap(5)
    drawn = MARKET.loc[MARKET.index.repeat(bootstrap.counts(4))]
    dummies = pd.get_dummies(drawn[absorbed[2:]], prefix="is", drop_first=True, dtype=float) if absorbed else drawn[[]]
    expected = by_hand(pd.concat([drawn, dummies], axis=1), ["w", *dummies])
    assert bootstrap.draws[4, list(bootstrap.intervals["term"]).index("x")] == pytest.approx(expected)


def test_imputed_sets_are_pooled():
    random = np.random.default_rng(0)
    sets = [MARKET.assign(set=k, z=MARKET["z"] + random.normal(0, 0.3, len(MARKET))) for k in (1, 2, 3)]
    options = {"covariance": "model", **UNUSED}
    pooled = sr.fit("y ~ w | x ~ z", pd.concat(sets), imputed="set", **options).coefficients.iloc[1]
    estimates = list(map(by_hand, sets))
    within = np.mean([sr.fit("y ~ w | x ~ z", rows, **options).coefficients["std_error"][1] ** 2 for rows in sets])
    assert pooled["estimate"] == pytest.approx(np.mean(estimates))
    assert pooled["std_error"] ** 2 == pytest.approx(within + 4 / 3 * np.var(estimates, ddof=1))


def test_rows_with_an_imputed_instrument_are_not_complete():
    gappy = MARKET.assign(z=MARKET["z"].where(MARKET.index % 5 > 0))
    model = analysed("y ~ w | x ~ z", gappy, impute=3, **UNUSED)
    assert model["effects"][0]["complete_rows"]["estimate"] == pytest.approx(by_hand(gappy.dropna()))


@pytest.mark.slow
def test_the_default_interval_covers_under_confounding_and_unequal_spread():
    random = np.random.default_rng(1)
    covered = 0
    for _ in range(200):
        hidden, z, noise = random.normal(size=(3, 150))
        x = z + hidden
        frame = pd.DataFrame({"x": x, "z": z, "y": 2 * x + 2 * hidden + noise * np.abs(2 * z)})
        row = sr.fit("y ~ 1 | x ~ z", frame).coefficients.iloc[1]
        covered += row["lower"] < 2 < row["upper"]
    assert covered >= 182


def test_the_report_names_the_instruments_and_claims_no_likelihood(tmp_path):
    text = markdown(sr.analyze("y ~ w | x ~ z", MARKET, bootstrap=50, **UNUSED), tmp_path)
    mentions(text, "two-stage least squares", "We instrumented x with z", "only through x")
    assert not any(word in text for word in ("Adjusted R²", "Newton", "Crude", "Cook"))


def test_a_dot_leaves_out_both_sides_of_the_instruments():
    model = sr.fit("y ~ . | x ~ z", MARKET[["y", "w", "x", "z"]])
    assert model.coefficients["estimate"][1] == pytest.approx(by_hand(MARKET))


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ 1 | x + w ~ z", {}, ["do not determine x and w"]),
        ("y ~ w | x ~ I(2 * w)", {}, ["neither the controls"]),
        ("y ~ w | firm | x ~ I(firm / 7)", {}, ["absorbed effects"]),
        ("y ~ w + z | x ~ z", {}, ["do not determine x"]),
        ("y ~ x + w | x ~ z", {}, ["x is instrumented"]),
        ("y ~ I(x**2) | x ~ z", {}, ["I(x**2) is made from"]),
        ("y ~ w | x ~ z:x", {}, ["other variables"]),
        ("y ~ w | x ~ z | firm", {}, ["Instruments come last"]),
        ("y ~ w + [x ~ z]", {}, ["Instruments come last"]),
        ("I(y > 0) ~ w | x ~ z", {}, ['family = "linear"']),
        ("y ~ w | x ~ z", {"penalty": "ridge"}, ["penalty is not offered with instruments"]),
        ("y ~ w | x ~ z", {"solver": "gd"}, ["solver is not offered"]),
        ("y ~ w | x ~ z", {"validation": MARKET}, ["validation needs a likelihood", "two-stage least squares"]),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(formula, options, words):
    mentions(refusal(sr.analyze, formula, MARKET, **UNUSED, **options), *words)


def test_what_needs_a_likelihood_is_refused_by_name():
    model = sr.fit("y ~ w | x ~ z", MARKET, **UNUSED)
    mentions(refusal(lambda: model.metrics), "metrics needs a likelihood")
    mentions(refusal(sr.compare, ["y ~ w | x ~ z", "y ~ w"], MARKET, **UNUSED), "compare needs a likelihood")
