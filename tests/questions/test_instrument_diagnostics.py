"""The strength and agreement of instruments, and Anderson and Rubin's sets, against R."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT, analysed, markdown, mentions, refusal

import statreport as sr
from statreport.core.anderson_rubin import InstrumentMoments
from statreport.estimates.reduced_form import ReducedForm
from statreport.estimates.two_stage_estimates import TwoStageEstimates

RANK = np.arange(1, 241)
MARKET = pd.read_csv(ROOT / "tests/reference/instruments.csv").assign(
    faint=lambda d: np.sin(RANK) + d["z"] / 4,
    v=lambda d: np.cos(RANK) + d["w"] + d["x"] / 3,
    u=np.cos(RANK) + np.sin(2 * RANK),
)
FROM_R = json.loads((ROOT / "tests/reference/instrument_tests.json").read_text(encoding="utf-8"))
PLAIN = {"as_is": list(MARKET), "bootstrap": 0}


def of_x(rows):
    return next(row for row in rows if row["term"] == "x")


def limits(row):
    return [row["lower"], row["upper"]]


@pytest.mark.parametrize("name", FROM_R["sets"])
def test_the_first_stage_and_the_set_are_those_of_r_and_lead(name):
    case = FROM_R["sets"][name]
    model = analysed(case["formula"], MARKET, **PLAIN, **case["options"])
    [stage], [found] = model["first_stage"], model["anderson_rubin"]
    assert [stage["f"], stage["conditional_f"]] == pytest.approx([case["f"]] * 2)
    assert [row["estimate"] for row in stage["coefficients"]] == pytest.approx(case["first"])
    assert [row["std_error"] for row in stage["coefficients"]] == pytest.approx(case["first_errors"])
    assert [end for piece in found["pieces"] for end in piece if end is not None] == pytest.approx(case["ends"])
    assert case["f"] < 104.7
    for row in (of_x(model["coefficients"]), of_x(model["effects"]), of_x(model["margins"])):
        assert limits(row) == pytest.approx(limits(found))
    for row in (of_x(model["coefficients"]), of_x(model["terms"]), of_x(model["predictors"])):
        assert row["p_value"] == pytest.approx(case["p"], rel=1e-6)
    assert model["crosscheck"]["status"] == "agreed"
    assert model["crosscheck"]["compared"]["instruments"]["limits"] == len(case["ends"])


def test_f_and_overidentification_are_those_of_fixest_and_ivreg():
    formula = "y ~ w | x ~ z + lottery"
    model = analysed(formula, MARKET, covariance="model", **PLAIN)
    assert model["first_stage"][0]["f"] == pytest.approx(FROM_R["ivreg_f"])
    assert [model["overidentification"][name] for name in ("statistic", "p_value")] == pytest.approx(FROM_R["sargan"])
    assert analysed(formula, MARKET, **PLAIN)["overidentification"]["statistic"] == pytest.approx(FROM_R["hansen"])
    model = analysed("y ~ w | firm | x ~ z + lottery", MARKET, covariance="model", cluster="firm", **PLAIN)
    assert model["first_stage"][0]["f"] == pytest.approx(FROM_R["fixest_f"])
    assert model["crosscheck"]["status"] == "agreed"


def test_several_terms_get_a_conditional_f_and_profiled_sets():
    model = analysed("y ~ w | x + v ~ faint + u + lottery", MARKET, covariance="hc1", **PLAIN)
    assert of_x(model["first_stage"])["conditional_f"] == pytest.approx(FROM_R["two"]["conditional_f"])
    assert limits(of_x(model["coefficients"])) == pytest.approx(FROM_R["two"]["ends"], abs=1e-4)
    assert model["crosscheck"]["status"] == "agreed"


def test_two_terms_that_one_instrument_moves_are_weak_though_each_f_is_large():
    frame = MARKET.assign(x=MARKET["x"] + 2 * MARKET["z"], v=3 * MARKET["z"] + np.cos(3 * RANK))
    model = analysed("y ~ w | x + v ~ z + u", frame, **PLAIN)
    assert all(row["f"] > 104.7 and row["conditional_f"] < 10 for row in model["first_stage"])
    assert model["instrumentation"]["weak"]


@pytest.mark.parametrize("seed", range(20))
def test_one_instrument_gives_the_roots_of_a_quadratic(seed):
    random = np.random.default_rng(seed)
    slopes, root = random.normal(size=(1, 2)) * 3, random.normal(size=(2, 2))
    form = slopes.T @ slopes - 3.84 * root @ root.T
    roots = np.roots([form[1, 1], -2 * form[0, 1], form[0, 0]])
    moments = InstrumentMoments(slopes, (root @ root.T)[..., None, None])
    ends = np.ravel(moments.accepted(np.ones(1), slopes[0, 0] / slopes[0, 1], 1.0, 3.84))
    assert ends[np.isfinite(ends)] == pytest.approx(np.sort(roots[np.isreal(roots)].real), rel=1e-6)
    assert np.isinf(ends).any() == (form[1, 1] < 0)


def test_a_strong_instrument_keeps_the_usual_interval():
    model = sr.fit("y ~ w | x ~ z", MARKET, covariance="model", as_is=list(MARKET))
    row = model.coefficients.set_index("term").loc["x"]
    assert row["upper"] - row["estimate"] == pytest.approx(stats.t.ppf(0.975, 237) * row["std_error"])


def test_frequency_weights_are_repeated_rows():
    frame = MARKET.assign(count=RANK % 3 + 1)
    formula, options = "y ~ w | x ~ faint + lottery", {"weights": "count", "weight_type": "frequency"}
    weighted = analysed(formula, frame, **PLAIN, **options)
    repeated = analysed(formula, frame.loc[frame.index.repeat(frame["count"])], **PLAIN)
    assert weighted["overidentification"] == pytest.approx(repeated["overidentification"])
    assert limits(weighted["anderson_rubin"][0]) == pytest.approx(limits(repeated["anderson_rubin"][0]), rel=1e-4)
    assert weighted["crosscheck"]["status"] == "agreed"


@pytest.mark.parametrize("covariance", ["model", "jackknife"])
def test_two_way_clusters_add_their_variances(covariance):
    options = PLAIN | {"covariance": covariance}
    model = analysed("y ~ w | x ~ z", MARKET.assign(z=MARKET["faint"]), cluster=["firm", "year"], **options)
    rows = [
        of_x(analysed("y ~ x + w", MARKET.assign(x=MARKET["faint"]), cluster=way, **options)["coefficients"])
        for way in ("firm", "year")
    ]
    t = rows[0]["estimate"] / np.hypot(*(row["std_error"] for row in rows))
    degrees = model["first_stage"][0]["df_denominator"]
    assert model["anderson_rubin"][0]["p_value"] == pytest.approx(2 * stats.t.sf(abs(t), degrees))
    assert model["crosscheck"]["status"] == "agreed"


def test_a_pooled_f_is_the_square_of_the_pooled_t():
    random = np.random.default_rng(0)
    sets = pd.concat([MARKET.assign(set=k, faint=MARKET["faint"] + random.normal(0, 0.2, 240)) for k in (1, 2, 3)])
    model = analysed("y ~ w | x ~ faint", sets, imputed="set", **PLAIN)
    row = sr.fit("x ~ faint + w", sets, imputed="set", as_is=list(MARKET)).coefficients.iloc[1]
    assert model["first_stage"][0]["f"] == pytest.approx((row["estimate"] / row["std_error"]) ** 2)
    assert model["crosscheck"]["compared"]["instruments"]["limits"] and model["crosscheck"]["status"] == "agreed"


def test_nothing_else_gives_walds_interval_under_a_weak_instrument():
    options = {"contrasts": [{"name": "Two more", "compare": {"x": [0, 2]}}], "bootstrap": 40, "exposure": "x"}
    model = analysed("y ~ w | x ~ faint + lottery", MARKET, covariance="hc1", **PLAIN | options)
    case = FROM_R["sets"]["hc1"]
    assert limits(model["contrasts"][0]) == pytest.approx(2 * np.array(case["ends"]))
    assert model["contrasts"][0]["p_value"] == pytest.approx(case["p"])
    assert of_x(model["effects"])["bootstrap_lower"] is None
    assert model["effects"][1]["bootstrap_lower"] is not None
    predicted = sr.fit("y ~ w | x ~ faint", MARKET, as_is=list(MARKET)).predict(MARKET.head())
    assert predicted.filter(like="lower").isna().sum().tolist() == [5]


def shaped(shape):
    """The instruments' coefficients are set exactly, in noise from which they are regressed out."""
    random = np.random.default_rng(5)
    z, noise = random.normal(size=(2, 200, 2))
    columns = np.column_stack([np.ones(200), z])
    noise -= columns @ np.linalg.lstsq(columns, noise, rcond=None)[0]
    first, reduced = {"whole line": (0.02, 0.02), "two rays": (0.02, 0.6), "empty": (0.5, 0)}[shape]
    y = reduced * z[:, 0] + (shape == "empty") * z[:, 1] + noise[:, 1]
    return pd.DataFrame({"z": z[:, 0], "u": z[:, 1], "x": first * z[:, 0] + noise[:, 0], "y": y})


@pytest.mark.parametrize(
    ("shape", "style", "words"),
    [
        ("whole line", "medical", "no value"),
        ("two rays", "economics", "or less, or"),
        ("empty", "apa", "empty"),
    ],
)
def test_a_set_that_is_no_interval_is_told_in_words(shape, style, words, tmp_path):
    result = sr.analyze("y ~ 1 | x ~ z + u", shaped(shape), style=style, bootstrap=0)
    assert list(result.table("anderson_rubin")["shape"])[0] == shape
    summary = markdown(result, tmp_path).split("## Summary" if style == "medical" else "## ", 1)[1].split("\n## ")[0]
    mentions(summary, "Anderson–Rubin", words)
    assert "95% CI" not in summary


def test_the_diagnostics_stand_beside_least_squares(tmp_path):
    models = [{"name": "Plain", "formula": "y ~ x + w"}]
    result = sr.analyze("y ~ w | x ~ z + lottery", MARKET, covariance="model", models=models, **PLAIN)
    [row] = [line for line in markdown(result, tmp_path).splitlines() if "First-stage F" in line]
    assert [cell.strip() for cell in row.split("|")[2:4]] == [f"{FROM_R['ivreg_f']:.1f}", ""]


@pytest.mark.parametrize("fault", ["f", "limits", "overidentification"])
def test_a_planted_fault_is_caught(fault, monkeypatch):
    def off(kind, name, change):
        right = getattr(kind, name)
        monkeypatch.setattr(kind, name, lambda *arguments: change(right(*arguments)))

    if fault == "f":
        off(ReducedForm, "wald", lambda statistic: statistic * 1.01)
    elif fault == "limits":
        off(InstrumentMoments, "accepted", lambda pieces: [(low, high * 1.01) for low, high in pieces])
    else:
        off(TwoStageEstimates, "overidentification", lambda test: test._replace(statistic=test.statistic * 1.01))
    assert analysed("y ~ w | x ~ z + lottery", MARKET, **PLAIN)["crosscheck"]["status"] == "differs"


def test_an_instrument_that_fixes_the_exposure_has_no_f():
    model = analysed("y ~ w | x ~ z", MARKET.assign(z=2 * MARKET["x"]), **PLAIN)
    assert model["first_stage"][0]["exact"] and not model["instrumentation"]["weak"]


def test_too_few_instruments_are_counted():
    mentions(refusal(sr.fit, "y ~ w | x + v ~ z", MARKET, as_is=list(MARKET)), "too few: 1 column for 2")
