"""Expected values are from R's glm and confint, and from statsmodels. The ships are those of R's MASS."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from support import BIRTHS, REFERENCE, analysed, finding, mentions, refusal

import statreport as sr

SHIPS = REFERENCE / "ships.csv"
RATES = "incidents ~ type + period + offset(log(service))"
ESTIMATES = [-5.80233141467, -0.74296081641, -0.75449151777, -0.18451546053, 0.38849474472, 0.50303476041]


def column(model, name):
    return [row[name] for row in model["coefficients"]]


def codes(result):
    return {found["code"]: found["severity"] for found in result.findings}


def test_an_offset_implies_rate_ratios_that_match_r():
    model = analysed(RATES, SHIPS, interval="profile")
    assert (model["family"], model["measure"]["name"]) == ("poisson", "rate ratio")
    assert column(model, "estimate") == pytest.approx(ESTIMATES, rel=1e-8)
    assert column(model, "std_error")[-1] == pytest.approx(0.11152008116)
    assert (column(model, "lower")[-1], column(model, "upper")[-1]) == pytest.approx((0.285710, 0.723255), abs=2e-5)
    expected = {"log_likelihood": -83.98471768, "dispersion": 2.7834526, "r2_deviance": 0.52092024, "rmse": 6.4513883}
    assert {name: model["metrics"][name]["estimate"] for name in expected} == pytest.approx(expected)
    assert model["crosscheck"]["status"] == "agreed"


def test_rates_are_observed_and_standardised_over_person_time():
    model = analysed(RATES, SHIPS, exposure="period", covariance="model")
    late = next(row for row in model["effects"] if row["level"] == "p75")
    assert (late["events"], late["time"], late["rate"]) == pytest.approx((217, 74663, 217 / 74663))
    assert late["crude"]["estimate"] == pytest.approx(np.log(217 / 74663 / (139 / 88911)))
    [row] = model["marginal"]
    assert (row["reference_risk"], row["risk"]) == pytest.approx((0.0016519638335, 0.0027319060236))
    assert row["risk_difference_upper"] - row["risk_difference"] == pytest.approx(1.959964 * 0.00023899061533)


def test_resampled_rates_are_over_each_resamples_person_time():
    ships = pd.read_csv(SHIPS)
    formula = "incidents ~ period + offset(log(service))"
    boot = sr.fit(formula, ships, covariance="model").bootstrap(200)
    late = (ships["period"] == "p75").to_numpy()
    counts = np.array([boot.counts(index) for index in range(200)]) * late
    rates = counts @ ships["incidents"].to_numpy() / (counts @ ships["service"].to_numpy())
    [row] = analysed(formula, ships, exposure="period", bootstrap=200, covariance="model")["marginal"]
    assert [row["risk_lower"], row["risk_upper"]] == pytest.approx(np.quantile(rates, [0.025, 0.975]), rel=0.06)


def test_a_stored_model_predicts_counts_and_rates(command, tmp_path):
    sr.analyze(RATES, SHIPS, bootstrap=0, covariance="model").save(tmp_path / "results.json")
    pd.DataFrame({"type": "B", "period": "p75", "service": [1000, None]}).to_csv(tmp_path / "new.csv", index=False)
    command("predict", str(tmp_path), str(tmp_path / "new.csv"), "-o", str(tmp_path / "predicted.csv"))
    predicted = pd.read_csv(tmp_path / "predicted.csv")
    expected = np.exp(0.865497808308 + 1.959964 * 0.080966741477 * np.array([0, -1, 1]))
    np.testing.assert_allclose(predicted.loc[0, ["count", "lower", "upper"]].astype(float), expected, rtol=1e-6)
    rates = predicted.loc[0, ["rate", "rate_lower", "rate_upper"]].astype(float)
    np.testing.assert_allclose(rates, expected / 1000, rtol=1e-6)
    assert np.isnan(predicted.loc[1, "count"])


def test_the_rootogram_matches_r():
    rootogram = analysed(RATES, SHIPS)["rootogram"]
    assert rootogram["lowest"][:3] == [0, 1, 3]
    assert (rootogram["observed"][0], rootogram["expected"][0]) == pytest.approx((8, 6.772082135))
    assert (sum(rootogram["observed"]), sum(rootogram["expected"])) == pytest.approx((34, 34))


def test_overdispersion_warns_unless_the_errors_allow_for_it():
    result = sr.analyze(RATES, SHIPS, bootstrap=0, covariance="model")
    mentions(finding(result, "overdispersion"), "2.8 times", "negative-binomial")
    assert codes(result)["overdispersion"] == "warning"
    assert codes(sr.analyze(RATES, SHIPS, bootstrap=0))["overdispersion"] == "note"


def test_one_early_event_is_no_overdispersion():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=200), "time": 1.0, "y": random.poisson(0.5, 200)})
    frame.loc[0, ["time", "y"]] = [0.002, 1]
    result = sr.analyze("y ~ x + offset(log(time))", frame, bootstrap=0)
    assert result.to_dict()["models"][0]["metrics"]["dispersion"]["estimate"] > 3
    assert "overdispersion" not in codes(result)


def test_two_values_give_risk_ratios_with_robust_errors():
    formula = "low ~ smoke + age + lwt"
    births = pd.read_csv(BIRTHS).assign(low=lambda frame: (frame["low"] == "Yes") * 1)
    peer = smf.glm(formula, births, family=sm.families.Poisson()).fit(cov_type="HC0", tol=1e-12)
    model = analysed(formula, BIRTHS, family="poisson", covariance="model")
    assert model["measure"]["name"] == "risk ratio"
    assert column(model, "estimate") == pytest.approx(peer.params.tolist())
    assert column(model, "std_error") == pytest.approx(peer.bse.tolist())
    assert model["metrics"]["brier"]["estimate"] == pytest.approx(np.mean(peer.resid_response**2))
    assert model["crosscheck"]["status"] == "agreed"


def test_risks_above_one_are_noted():
    frame = pd.DataFrame({"x": np.repeat([0, 1, 2, 3], 10), "y": [1] + [0] * 9 + [1, 0] * 5 + [1] * 20})
    peer = smf.glm("y ~ x", frame, family=sm.families.Poisson()).fit()
    result = sr.analyze("y ~ x", frame, family="poisson", bootstrap=0)
    mentions(finding(result, "risk-above-one"), f"{(peer.fittedvalues > 1).sum()} observations")


def test_risk_ratios_and_odds_ratios_are_ranked_by_one_loss():
    models = [{"name": "Ratios", "family": "poisson"}]
    ranking = sr.analyze("low ~ smoke + lwt", BIRTHS, bootstrap=0, models=models).to_dict()["comparison"]
    assert {row["measure"] for row in ranking} == {"mean squared error"}
    assert abs(ranking[0]["loss"] - ranking[1]["loss"]) < 0.01


def test_a_level_without_events_is_named_and_the_rest_stand():
    ships = pd.read_csv(SHIPS)
    ships.loc[ships["type"] == "D", "incidents"] = 0
    model = sr.fit(RATES, ships)
    mentions(finding(model, "separation"), "no events among the 7 observations whose type was D")
    rest = ships[ships["type"] != "D"]
    peer = smf.poisson("incidents ~ type + period", rest, exposure=rest["service"]).fit(disp=0)
    np.testing.assert_allclose(model.coefficients["estimate"].dropna(), peer.params, rtol=1e-6)


@pytest.mark.parametrize("solver", ["newton", "gd"])
def test_large_counts_and_offsets_give_the_same_ratios(solver):
    ships = pd.read_csv(SHIPS).eval("incidents = incidents * 100000000").eval("service = service * 1e-15")
    estimates = sr.fit(RATES, ships, solver=solver).coefficients["estimate"]
    np.testing.assert_allclose(estimates, np.add(ESTIMATES, [np.log(1e23), 0, 0, 0, 0, 0]), rtol=1e-7)


@pytest.mark.slow
def test_the_step_that_a_refusal_suggests_converges():
    message = refusal(sr.fit, RATES, SHIPS, step=1)
    step = float(message.split("A step of ")[1].split()[0])
    np.testing.assert_allclose(sr.fit(RATES, SHIPS, step=step).coefficients["estimate"], ESTIMATES, rtol=1e-6)


def test_a_shrunken_fits_calibration_slope_matches_statsmodels():
    ships = pd.read_csv(SHIPS)
    options = {"penalty": "ridge", "alpha": 100}
    scores = np.log(sr.fit(RATES, ships, **options).predict(ships)["rate"])
    peer = sm.Poisson(ships["incidents"], sm.add_constant(scores), exposure=ships["service"]).fit(disp=0)
    slope = analysed(RATES, ships, **options)["metrics"]["calibration_slope"]["estimate"]
    assert slope == pytest.approx(peer.params.iloc[1])


def test_without_an_offset_the_ratio_is_of_means():
    frame = pd.DataFrame({"arm": list("aaabbb"), "y": [1, 2, 3, 4, 6, 8]})
    model = analysed("y ~ arm", frame, family="poisson", exposure="arm")
    assert model["measure"]["name"] == "ratio of means"
    assert column(model, "ratio")[1] == pytest.approx(3)
    assert model["marginal"][0]["risk_difference"] == pytest.approx(4)
    expected = stats.poisson.logpmf(frame["y"], [2, 2, 2, 6, 6, 6]).sum()
    assert model["metrics"]["log_likelihood"]["estimate"] == pytest.approx(expected)


@pytest.mark.parametrize("family", ["poisson", "negative-binomial"])
@pytest.mark.parametrize(
    ("name", "value", "words"),
    [("incidents", -3, "negative"), ("incidents", 2.5, "whole number"), ("service", 0, "service")],
)
def test_bad_rows_are_named(family, name, value, words):
    ships = pd.read_csv(SHIPS).astype({name: float})
    ships.loc[6, name] = value
    mentions(refusal(sr.fit, RATES, ships, family=family), words, "row 7")


def test_what_cannot_be_fitted_is_refused():
    mentions(refusal(sr.fit, RATES, pd.read_csv(SHIPS).assign(incidents=0)), "incidents", "every analysed row")
    mentions(refusal(sr.fit, "incidents ~ type + offset(service)", SHIPS), "offset(log(")
    mentions(refusal(sr.fit, RATES, SHIPS, penalty="firth"), "Firth")
    mentions(refusal(sr.fit, "low ~ smoke", BIRTHS, family="poisson", design="case-control"), "risk ratio", "logit")


def test_counts_too_large_for_statsmodels_are_no_disagreement():
    verdict = analysed(RATES, pd.read_csv(SHIPS).eval("incidents = incidents * 1000000000"))["crosscheck"]
    assert verdict["status"] == "skipped"
    mentions(verdict["reason"], "digits")


def test_resamples_of_large_counts_that_lack_a_level_keep_the_other_ratios():
    arms = np.repeat(list("abcd"), [10, 10, 2, 2])
    frame = pd.DataFrame({"arm": arms, "y": np.random.default_rng(0).integers(10**5, 10**7, 24)})
    boot = sr.fit("y ~ arm", frame, family="poisson").bootstrap(200)
    assert boot.lacking > 10
    assert boot.failed == 0
    for index, draw in enumerate(boot.draws):
        means = frame.loc[frame.index.repeat(boot.counts(index))].groupby("arm")["y"].mean()
        assert draw[1] == pytest.approx(np.log(means["b"] / means["a"]), abs=1e-6)
