"""Hurdle and zero-inflated models, against pscl (tests/reference/two_parts.R wrote the values) and statsmodels."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, special, stats
from support import REFERENCE, analysed, finding, markdown, mentions, refusal

import statreport as sr
from statreport.core import two_part_loss
from statreport.core.matrix import Matrix

R = json.loads((REFERENCE / "two_parts.json").read_text(encoding="utf-8"))
COUNTS = pd.read_csv(REFERENCE / "two_parts.csv")
MODEL = "y ~ arm + x"
CASES = {
    "plain": (MODEL, {}),
    "fewer": (MODEL, {"zero_part": "x"}),
    "offset": (f"{MODEL} + offset(log(years))", {}),
    "weighted": (MODEL, {"weights": "copies", "weight_type": "frequency"}),
}
both = pytest.mark.parametrize("family", R)


def of_both_parts(model, field):
    return [row[field] for row in model["coefficients"] + model["zero_coefficients"]]


def result_of(frame, family, formula=MODEL, **options):
    return sr.analyze(formula, frame, family=family, exposure="arm", **{"bootstrap": 0} | options)


def first_model(result):
    return result.to_dict()["models"][0]


@pytest.mark.slow
@both
@pytest.mark.parametrize("case", CASES)
def test_it_matches_pscl(family, case):
    (formula, options), expected = CASES[case], R[family][case]
    model = analysed(formula, COUNTS, family=family, exposure="arm", **options)
    assert of_both_parts(model, "estimate") == pytest.approx(expected["estimates"], abs=2e-5)
    assert of_both_parts(model, "std_error") == pytest.approx(expected["errors"], rel=1e-3)
    metrics = [model["metrics"][name]["estimate"] for name in ("theta", "log_likelihood", "aic")]
    assert metrics == pytest.approx([expected[name] for name in ("theta", "log_likelihood", "aic")], rel=1e-5)
    assert model["crosscheck"]["status"] == "agreed"
    if case != "weighted":
        time = COUNTS["years"].mean() if case == "offset" else 1
        assert [row["risk"] * time for row in model["risks"]] == pytest.approx(expected["means"], rel=1e-5)
        assert model["metrics"]["expected_zeros"]["estimate"] == pytest.approx(expected["zeros"], rel=1e-5)
        assert model["rootogram"]["expected"][2] == pytest.approx(expected["twos"], rel=1e-5)


@both
def test_it_predicts_the_overall_mean_and_the_chance_of_a_zero(family):
    first = sr.fit(CASES["offset"][0], COUNTS, family=family).predict(COUNTS).iloc[0]
    expected = R[family]["offset"]
    assert (first["count"], first["probability_of_zero"]) == pytest.approx(
        (expected["first_mean"], expected["first_zero"]), rel=1e-4
    )


@pytest.mark.parametrize("mixing", [two_part_loss.Truncation(), two_part_loss.Inflation()])
@pytest.mark.parametrize("seed", range(3))
def test_the_derivatives_are_those_of_the_loss(mixing, seed):
    random = np.random.default_rng(seed)
    objective = two_part_loss.TwoPartObjective(
        matrix=Matrix(np.vstack([np.ones(40), random.normal(size=40)])),
        counts=random.poisson(2, 40) * (random.random(40) < 0.7) * 1.0,
        weights=random.uniform(0.5, 2, (1, 40)),
        offset=random.normal(size=40) / 3,
        curvature=1.0,
        mixing=mixing,
        held=np.eye(5)[3 : 3 + seed % 2],
    )
    theta = random.normal(size=(1, 5)) / 2
    at = objective.evaluate(theta, hessian=True)
    for place, step in enumerate(1e-5 * np.eye(5)):
        above, below = objective.evaluate(theta + step), objective.evaluate(theta - step)
        assert (above.value - below.value) / 2e-5 == pytest.approx(at.gradient[0, place], abs=1e-5)
        assert (above.gradient - below.gradient)[0] / 2e-5 == pytest.approx(at.hessian[0, place], abs=1e-5)


@both
def test_statsmodels_refits_it_and_a_planted_fault_is_caught(family, monkeypatch):
    verdict = analysed(MODEL, COUNTS, family=family, cluster="ward")["crosscheck"]
    assert (verdict["status"], verdict["refitted"]) == ("agreed", True)
    right = two_part_loss.zero_cost
    monkeypatch.setattr(two_part_loss, "zero_cost", lambda eta, phi: right(eta + 0.02, phi))
    assert analysed(MODEL, COUNTS, family=family)["crosscheck"]["status"] == "differs"


@pytest.mark.slow
@both
@pytest.mark.parametrize("style", ["medical", "economics", "apa"])
def test_the_summary_quotes_the_overall_mean_and_the_tables_name_the_zero_part(family, style, tmp_path):
    text = markdown(result_of(COUNTS, family, style=style), tmp_path)
    summary = text.split("\n## ")[1]
    mentions(summary, "overall mean", f"{np.diff(R[family]['plain']['means'])[0]:.2f}")
    assert "count-part" not in summary
    mentions(text, "a count above zero" if family == "hurdle" else "an excess zero", "Expected zeros")


def test_a_term_that_the_zero_part_lacks_keeps_its_effect_and_shifts_no_label(tmp_path):
    result = result_of(COUNTS, "hurdle", zero_part="x", style="economics")
    expected = R["hurdle"]["fewer"]
    assert first_model(result)["margins"][0]["estimate"] == pytest.approx(np.diff(expected["means"])[0], rel=1e-4)
    constant, slope = expected["estimates"][3:]
    zero_part = markdown(result, tmp_path).partition("Zero part")[2].replace("−", "-")
    mentions(zero_part, f"| x | {slope:.3f}", f"| Constant | {constant:.3f}")


def test_a_further_outcome_is_told_by_its_overall_mean(tmp_path):
    further = {"name": "Visits", "formula": MODEL, "family": "hurdle"}
    result = sr.analyze("years ~ arm", COUNTS, exposure="arm", bootstrap=0, outcomes=[further])
    without, with_it = R["hurdle"]["plain"]["means"]
    assert result.to_dict()["outcomes"][1]["ratio"] == pytest.approx(with_it / without, rel=1e-5)
    assert f"ratio of means {with_it / without:.2f}" in markdown(result, tmp_path)


@pytest.mark.slow
def test_models_of_counts_stand_side_by_side(tmp_path):
    models = [{"name": family, "family": family} for family in ("poisson", "negative-binomial", *R)]
    result = sr.analyze(MODEL, COUNTS, bootstrap=0, name="hurdle", family="hurdle", models=models)
    poisson = smf.poisson(MODEL, COUNTS).fit(disp=0).predict()
    zeros = f"| {np.exp(-poisson).sum():.0f} |"
    mentions(markdown(result, tmp_path), "odds of a count above zero", "odds of an excess zero", "AIC", zeros)
    mentions(finding(result, "excess-zeros"), '"hurdle"', '"zero-inflated"')


@both
def test_what_cannot_be_fitted_is_refused_by_name(family):
    mentions(refusal(result_of, COUNTS.assign(y=COUNTS["y"] + 1), family), "needs zeros", "negative-binomial")
    mentions(refusal(result_of, COUNTS.assign(y=COUNTS["y"].clip(0, 1)), family), "logit")
    mentions(refusal(result_of, COUNTS, family, zero_part="years"), "zero_part", "years")
    mentions(refusal(result_of, COUNTS, family, penalty="ridge", alpha=1.0), "penalty")
    mentions(refusal(result_of, COUNTS, "poisson", zero_part="x"), "zero_part", family)


def test_without_excess_zeros_the_fit_is_the_negative_binomial_and_says_so():
    frame = COUNTS.assign(y=np.where(COUNTS.index % 8 == 0, COUNTS["y"], np.maximum(COUNTS["y"], 1)))
    result = result_of(frame, "zero-inflated")
    model, plain = first_model(result), smf.negativebinomial(MODEL, frame).fit(disp=0, gtol=1e-7, maxiter=200)
    assert [row["estimate"] for row in model["coefficients"]] == pytest.approx(plain.params[:3], abs=1e-5)
    assert [row["std_error"] for row in model["coefficients"]] == pytest.approx(plain.bse[:3], rel=1e-4)
    assert {row["status"] for row in model["zero_coefficients"]} <= {"separated", "no data"}
    assert model["marginal"][0]["risk_ratio"] == pytest.approx(np.exp(plain.params.iloc[1]), rel=1e-5)
    mentions(finding(result, "no-excess-zeros"), "negative-binomial")


@both
def test_a_level_without_zeros_is_named_and_keeps_its_overall_mean(family):
    frame = COUNTS.assign(y=np.where(COUNTS["arm"] == "b", np.maximum(COUNTS["y"], 1), COUNTS["y"]))
    result = result_of(frame, family, "y ~ arm")
    model = first_model(result)
    assert model["zero_coefficients"][1]["status"] == "separated"
    assert [row["risk"] for row in model["risks"]] == pytest.approx(frame.groupby("arm")["y"].mean(), rel=1e-5)
    mentions(finding(result, "part-at-limit"), "zero part", "arm")


@both
def test_without_overdispersion_the_count_part_is_poisson(family):
    random = np.random.default_rng(3)
    frame = COUNTS.assign(y=random.binomial(8, 0.5, len(COUNTS)) * (random.random(len(COUNTS)) < 0.6))
    result = result_of(frame, family, "y ~ arm")
    positive = frame.query("arm == 'a' and y > 0")["y"].mean()
    rate = optimize.brentq(lambda mean: mean / -np.expm1(-mean) - positive, 0.1, 20)
    assert first_model(result)["coefficients"][0]["estimate"] == pytest.approx(np.log(rate))
    mentions(finding(result, "poisson-limit"), "count part")


def test_counts_too_skewed_for_any_theta_give_the_logarithmic_series():
    random = np.random.default_rng(4)
    frame = COUNTS.assign(y=np.minimum(random.zipf(2.2, len(COUNTS)), 200) * (random.random(len(COUNTS)) < 0.6))
    result = result_of(frame, "hurdle", "y ~ arm")
    model = first_model(result)
    assert [row["risk"] for row in model["risks"]] == pytest.approx(frame.groupby("arm")["y"].mean(), rel=1e-4)
    assert model["coefficients"][0]["status"] == "separated"
    mentions(finding(result, "theta-zero"), "logarithmic series")


def test_of_several_optima_the_highest_is_reported():
    """Zeros are in excess at both ends of x, and the zero part can take up either."""
    random = np.random.default_rng(0)
    x = random.uniform(-2, 2, 300)
    y = random.negative_binomial(5, 5 / 8, 300) * (random.random(300) > special.expit(3 * np.abs(x) - 5))

    def loss(point):
        mean, excess, theta = np.exp(point[0] + point[1] * x), special.expit(point[2] + point[3] * x), np.exp(point[4])
        return -np.log(excess * (y == 0) + (1 - excess) * stats.nbinom.pmf(y, theta, theta / (theta + mean))).sum()

    optima = sorted(optimize.minimize(loss, [1, 0, -5, slope, 1]).fun for slope in (-3, 3))
    result = sr.analyze("y ~ x", pd.DataFrame({"x": x, "y": y}), family="zero-inflated", bootstrap=0)
    assert first_model(result)["metrics"]["log_likelihood"]["estimate"] == pytest.approx(-optima[0])
    mentions(finding(result, "several-optima"), f"{optima[1] - optima[0]:.2f}")


def overall_ratio(rows, crossed):
    """Of a hurdle, from statsmodels: the logarithm of arm b's mean over arm a's, in each level of `wide`."""
    from patsy import dmatrix
    from statsmodels.discrete.truncated_model import TruncatedLFNegativeBinomialP

    columns = dmatrix(crossed, rows)
    positive = (rows["y"] > 0).to_numpy()
    zero = smf.logit(f"any ~ {crossed}", rows.assign(any=positive * 1)).fit(disp=0).params.to_numpy()
    truncated = TruncatedLFNegativeBinomialP(rows["y"].to_numpy()[positive], np.asarray(columns)[positive])
    *count, alpha = truncated.fit(disp=0, maxiter=500, gtol=1e-8).params

    def mean(part, arm):
        matrix = np.asarray(dmatrix(columns.design_info, part.assign(arm=arm)))
        mu = np.exp(matrix @ count)
        return np.mean(special.expit(matrix @ zero) * mu / (1 - (1 + alpha * mu) ** (-1 / alpha)))

    return [np.log(mean(part, "b") / mean(part, "a")) for _, part in rows.groupby("wide")]


@pytest.mark.filterwarnings("ignore")
def test_subgroups_and_sensitivity_analyses_give_the_ratio_of_overall_means(tmp_path):
    frame = COUNTS.assign(wide=np.where(COUNTS["ward"] > 20, "yes", "no"))
    varied = [{"name": "Wide", "select": "wide == 'yes'"}, {"name": "One part", "family": "negative-binomial"}]
    result = result_of(frame, "hurdle", subgroups=["wide"], sensitivity=varied)
    model, rows = first_model(result), result.to_dict()["sensitivity"]
    first, second = model["subgroups"]
    assert [first["estimate"], second["estimate"]] == pytest.approx(overall_ratio(frame, "arm * wide + x"), abs=1e-4)
    # The two subgroups share only the slopes of x, and so are nearly independent.
    gap = (first["estimate"] - second["estimate"]) / np.hypot(first["std_error"], second["std_error"])
    assert first["interaction_p"] == pytest.approx(2 * stats.norm.sf(abs(gap)), abs=0.02)
    assert [rows[0]["estimate"]] == pytest.approx(overall_ratio(frame.query("wide == 'yes'"), "arm + x"), abs=1e-4)
    main = model["marginal"][0]
    inside = [main["risk_ratio_lower"] <= row["ratio"] <= main["risk_ratio_upper"] for row in rows]
    assert [row["agrees"] for row in rows] == inside
    assert model["crosscheck"]["status"] == "agreed"
    assert f"The ratio of means, {main['risk_ratio']:.2f} in the main analysis" in markdown(result, tmp_path)


def test_a_step_between_two_close_rows_is_found():
    random = np.random.default_rng(0)
    x = np.append(random.normal(size=398), [-1e-4, 1e-4])
    frame = pd.DataFrame({"x": x, "y": (x > 0) * (1 + random.negative_binomial(3, 0.4, 400))})
    slope = sr.fit("y ~ x", frame, family="zero-inflated").coefficients["estimate"].iloc[1]
    beyond = smf.negativebinomial("y ~ x", frame[x > 0]).fit(disp=0, gtol=1e-6, maxiter=200)
    assert slope == pytest.approx(beyond.params["x"], abs=1e-4)


@both
@pytest.mark.parametrize("options", [{}, {"zero_part": "1", "auxiliary": ["years"]}])
def test_a_few_rows_can_be_imputed(family, options):
    frame = COUNTS[:50].assign(x=lambda rows: rows["x"].mask(rows.index % 7 == 0))
    model = first_model(result_of(frame, family, impute=2, **options))
    assert (model["n"], model["imputation"]["sets"]) == (50, 2)


def test_beside_a_sensitivity_analysis_the_main_column_has_the_overall_ratio():
    table = {"name": "both", "of": ["Main", "Fewer"], "rows": ["arm"]}
    varied = {"name": "Fewer", "select": "ward > 5"}
    result = result_of(COUNTS, "hurdle", name="Main", sensitivity=[varied], tables=[table])
    text, (without, with_it) = result.table("both").to_csv(), R["hurdle"]["plain"]["means"]
    assert f"{with_it / without:.2f} (" in text
    assert " part" not in text


def test_tiny_units_raise_no_false_alarm_where_the_zero_part_lacks_them():
    random = np.random.default_rng(4)
    x, molar = random.normal(size=300), random.lognormal(size=300)
    counts = random.negative_binomial(3, 3 / (3 + np.exp(1.5 + 0.3 * x))) * (random.normal(size=300) < 0.5 + x)
    frame = pd.DataFrame({"y": counts, "x": x, "molar": molar * 1e-9})
    model = analysed("y ~ x + molar + I(molar**2)", frame, family="zero-inflated", zero_part="1")
    assert model["crosscheck"]["status"] == "agreed"
