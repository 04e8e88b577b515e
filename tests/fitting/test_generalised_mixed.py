"""Mixed models of events and counts, against lme4, glmmTMB and exact integrals."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import integrate, special, stats
from support import REFERENCE, analysed, estimates_of, finding, mentions, refusal

import statreport as sr
from statreport.core.integrated.densities import LogitDensity
from statreport.fitting.estimators import estimator_of
from statreport.questions.checking.verdicts import check_fits
from statreport.questions.registry import cautions

R = json.loads((REFERENCE / "generalised_mixed.json").read_text())
ROWS = pd.read_csv(REFERENCE / "grouped_events.csv")
RATES = "visits ~ time + arm + offset(log(years))"
MODELS = {
    "logit": ("ill ~ time + arm + (1 | id)", "logit"),
    "probit": ("ill ~ time + arm + (1 | id)", "probit"),
    "poisson": (f"{RATES} + (1 | id)", "poisson"),
    "negative-binomial": ("days ~ time + arm + (1 | id)", "negative-binomial"),
    "slopes": ("ill ~ time + arm + (time | id)", "logit"),
    "crossed": ("ill ~ time + arm + (1 | id) + (1 | rater)", "probit"),
    "nested": (f"{RATES} + (1 | site) + (1 | id)", "poisson"),
    "uncorrelated": ("days ~ time + arm + (time || id)", "negative-binomial"),
}
NONE = np.zeros((0, 3))


@cache
def fitted(name):
    formula, family = MODELS[name]
    return estimates_of(formula, ROWS, family=family)[0]


def spreads(fit):
    return np.sqrt(np.concatenate([np.diag(part) for part in fit.random_effects.covariances]))


def codes(formula, frame, **options):
    result = sr.analyze(formula, frame, **{"bootstrap": 0} | options)
    return {found["code"]: found for found in result.findings}


@pytest.mark.parametrize("name", MODELS)
def test_a_fit_is_that_of_r_and_the_cross_check_agrees(name):
    fit, expected = fitted(name), R[name]
    known = fit.coefficients(NONE)
    assert known.estimate[0] == pytest.approx(expected["estimate"], abs=1e-4)
    assert known.std_error[0] == pytest.approx(expected["std_error"], rel=1e-3)
    assert spreads(fit) == pytest.approx(expected["sd"], rel=1e-3)
    assert fit.random_effects.log_likelihood == pytest.approx(expected["log_likelihood"], abs=1e-5)
    if fit.family.name == "negative-binomial":
        assert fit.random_effects.dispersion == pytest.approx(expected["alpha"], rel=1e-3)
    assert check_fits([(fit, known)], NONE).verdict.status == "agreed"


def test_rows_of_trials_are_those_of_glmer():
    herds = pd.read_csv(REFERENCE / "cbpp.csv")
    model = analysed("cbind(incidence, size - incidence) ~ period + (1 | herd)", herds)
    for field in ("estimate", "std_error"):
        assert [row[field] for row in model["coefficients"]] == pytest.approx(R["trials"][field], abs=1e-4)
    metrics = model["outcomes"][0]["metrics"]
    assert metrics["log_likelihood"]["estimate"] == pytest.approx(R["trials"]["log_likelihood"], abs=1e-5)
    assert model["crosscheck"]["status"] == "agreed"


def test_absolute_effects_integrate_out_a_variance_that_moves_with_time():
    contrast = {"name": "change", "compare": {"time": [0, 5]}}
    model = analysed(MODELS["slopes"][0], ROWS, exposure="arm", contrasts=[contrast], as_is=list(ROWS))
    assert model["risks"][-1]["risk"] == pytest.approx(R["risk_in_b"][0], rel=1e-4)
    [slope] = [margin for margin in model["margins"] if margin["term"] == "time"]
    for ours, name in ((slope, "slope_of_time"), (model["contrasts"][0], "five_against_zero")):
        assert [ours["estimate"], ours["std_error"]] == pytest.approx(R[name], rel=1e-3)


def test_the_risks_of_a_lone_predictor_are_not_counts_of_independent_rows():
    risk = analysed("ill ~ arm + (1 | id)", ROWS, exposure="arm", as_is=list(ROWS))["risks"][0]
    lower, upper = sm.stats.proportion_confint(56, 128, method="wilson")
    assert risk["risk_upper"] - risk["risk_lower"] > 1.3 * (upper - lower)


@pytest.mark.parametrize("spread", [0, 0.3, 2, 15])
def test_the_mean_risk_is_the_exact_integral(spread):
    eta = np.array([-9.0, -1.0, 0.4, 6.0])
    exact = integrate.quad_vec(lambda u: special.expit(eta + spread * u) * stats.norm.pdf(u), -10, 10)[0]
    assert LogitDensity().averaged(eta, np.array(spread**2))[0] == pytest.approx(exact, rel=1e-6)


def test_a_large_spread_gets_the_nodes_that_it_needs():
    random = np.random.default_rng(0)
    effects = np.repeat(random.normal(0, 7, 150), 4)
    y = (random.random(600) < special.expit(effects)).astype(int)
    [fit] = estimates_of("y ~ (1 | g)", pd.DataFrame({"y": y, "g": np.arange(600) // 4}), family="logit")
    events = y.reshape(-1, 4).sum(axis=1)

    def integrand(u):
        chance = special.expit(fit.beta[0, 0] + spreads(fit)[0] * u)
        return chance**events * (1 - chance) ** (4 - events) * stats.norm.pdf(u)

    assert spreads(fit)[0] > 5
    exact = np.log(integrate.quad_vec(integrand, -9, 9)[0]).sum()
    assert fit.random_effects.log_likelihood == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("terms", ["(1 | g)", "(x | g)"])
@pytest.mark.parametrize("family", ["poisson", "negative-binomial"])
def test_groups_that_are_all_alike_give_exact_zeros_and_the_plain_fit(terms, family):
    frame = pd.DataFrame({"y": [2, 3, 2, 4, 5] * 8, "x": list(range(5)) * 8, "g": np.arange(40) // 5})
    [fit] = estimates_of(f"y ~ x + {terms}", frame, family=family)
    plain = sm.GLM(frame["y"], sm.add_constant(frame["x"]), sm.families.Poisson()).fit()
    assert not spreads(fit).any() and not fit.random_effects.dispersion
    known = fit.contrasts(np.eye(2))
    assert np.r_[known.estimate[0], known.std_error[0]] == pytest.approx(np.r_[plain.params, plain.bse], rel=1e-4)


def test_the_unit_and_origin_of_time_change_nothing():
    [fit] = estimates_of(MODELS["slopes"][0], ROWS.assign(time=ROWS["time"] * 86400 + 1.7e9), family="logit")
    assert fit.random_effects.log_likelihood == pytest.approx(R["slopes"]["log_likelihood"], abs=1e-5)
    assert fit.contrasts(np.eye(3)).std_error[0, 1] * 86400 == pytest.approx(R["slopes"]["std_error"][1], rel=1e-3)


def test_with_huge_counts_an_interval_between_groups_is_the_t_test_of_their_logarithms():
    random = np.random.default_rng(1)
    levels = random.normal(12, 0.5, 10)
    group = np.arange(40) // 4
    frame = pd.DataFrame({"y": random.poisson(np.exp(levels[group])), "arm": group % 2, "g": group})
    known = estimates_of("y ~ arm + (1 | g)", frame, family="poisson")[0].contrasts(np.eye(2))
    exact = sm.OLS(levels, sm.add_constant(np.arange(10) % 2)).fit().conf_int()[1]
    assert [known.lower[0, 1], known.upper[0, 1]] == pytest.approx(exact, abs=3e-3)


def test_separation_is_named_and_the_other_estimates_are_those_without_its_rows():
    frame = ROWS.assign(rare=((ROWS["ill"] == 1) & (ROWS.index % 9 == 0)).astype(int))
    model = sr.fit("ill ~ time + arm + rare + (1 | id)", frame, as_is=list(frame))
    mentions(finding(model, "separation"), "rare")
    [without] = estimates_of(MODELS["logit"][0], frame[frame["rare"] == 0])
    assert model.coefficients["estimate"][:3].tolist() == pytest.approx(without.beta[0], abs=1e-4)


def test_an_outcome_that_the_groups_decide_is_refused():
    constant = ROWS.assign(ill=ROWS["id"] % 3 == 0)
    mentions(refusal(estimates_of, MODELS["logit"][0], constant), "never varies within a group of id")
    ordered = ROWS.assign(ill=ROWS["time"] > ROWS["id"] % 5)
    mentions(refusal(estimates_of, MODELS["logit"][0], ordered), "Within the groups of id", "separate ill")


@pytest.mark.parametrize("name", ["logit", "uncorrelated"])
@pytest.mark.parametrize("field", ["estimate", "std_error", "sd"])
def test_a_planted_fault_is_caught(name, field):
    fit = replace(fitted(name))
    known = fit.coefficients(NONE)
    if field == "sd":
        covariances = [part * 1.01 for part in fit.random_effects.covariances]
        fit.random_effects = replace(fit.random_effects, covariances=covariances)
    else:
        getattr(known, field)[0, 2] += 0.005 * known.std_error[0, 2]
    assert check_fits([(fit, known)], NONE).verdict.status == "differs"


@pytest.mark.parametrize(("name", "outer"), [("logit", "id"), ("negative-binomial", "id"), ("nested", "site")])
def test_a_resample_is_the_fit_of_its_groups_under_new_names(name, outer):
    fit = fitted(name)
    counts = np.random.default_rng(0).integers(0, 3, 49)[ROWS[outer]]
    refits = estimator_of(fit.model).refitter(fit, NONE)(counts[None], 1.0)
    copies = [ROWS[counts > k].assign(id=ROWS["id"] + 100 * k, site=ROWS["site"] + 100 * k) for k in range(2)]
    [expected] = estimates_of(MODELS[name][0], pd.concat(copies, ignore_index=True), family=MODELS[name][1])
    assert refits.values[0, 0] == pytest.approx(expected.beta[0], abs=1e-3)


def test_groups_that_agree_by_chance_do_not_narrow_the_bootstrap():
    """Each group has nearly the same slope, so its resamples spread a third as far as the estimate's own error."""
    x = np.tile(np.linspace(-1.5, 1.5, 12), 10)
    group = np.repeat(np.arange(10), 12)
    counts = np.exp(1 + 0.4 * x + np.linspace(-0.6, 0.6, 10)[group]) + np.random.default_rng(0).normal(0, 0.5, 120)
    frame = pd.DataFrame({"y": counts.round().clip(0).astype(int), "x": x, "g": group})
    slope = analysed("y ~ x + (1 | g)", frame, family="poisson", bootstrap=200)["coefficients"][1]
    within = sm.GLM(frame["y"], np.column_stack([x, np.eye(10)[group]]), family=sm.families.Poisson()).fit()
    assert slope["bootstrap_upper"] - slope["bootstrap_lower"] == pytest.approx(3.92 * within.bse.iloc[0], rel=0.2)


def test_crossed_groups_are_simulated_about_the_estimate():
    fit = fitted("crossed")
    refitter = estimator_of(fit.model).refitter(fit, NONE).of_block(range(4))
    draws = refitter(np.ones((4, len(ROWS))), 1.0).values[:, 0]
    scores = (draws - R["crossed"]["estimate"]) / R["crossed"]["std_error"]
    assert 0.5 < np.sqrt((scores**2).mean()) < 1.7


def test_overdispersion_within_groups_is_asked_about_and_each_answer_works():
    formula = MODELS["negative-binomial"][0]
    question = refusal(sr.fit, formula, ROWS, family="poisson")
    mentions(question, 'set family = "negative-binomial"', 'set covariance = "model"')
    warning = codes(formula, ROWS, family="poisson", covariance="model")["overdispersion"]
    assert warning["severity"] == "warning" and "jackknife" not in warning["message"]
    assert "overdispersion" not in codes(formula, ROWS, family="negative-binomial")
    plain = ROWS.assign(days=np.random.default_rng(0).poisson(1 + ROWS["id"] % 7))
    assert "overdispersion" not in codes(formula, plain, family="poisson")


def test_the_question_names_the_outcome_that_it_is_about():
    further = [{"name": "Days ill", "formula": MODELS["negative-binomial"][0], "family": "poisson"}]
    question = refusal(codes, MODELS["logit"][0], ROWS, exposure="arm", outcomes=further)
    mentions(question, "Days ill", "negative-binomial")


def test_overdispersed_proportions_are_asked_about_and_each_answer_works():
    random = np.random.default_rng(2)
    events = random.binomial(40, special.expit(random.normal(size=60) + random.normal(size=10).repeat(6)))
    frame = pd.DataFrame({"k": events, "g": np.arange(60) // 6, "week": np.arange(60) % 6})
    formula = "cbind(k, 40 - k) ~ week + (1 | g)"
    mentions(refusal(codes, formula, frame), f'set formula = "{formula} + (1 | g:week)"')
    mentions(refusal(codes, formula, frame.assign(week=frame["week"] // 2)), "number the rows", "(1 | row)")
    assert "overdispersed-trials" in codes(formula, frame, covariance="model")
    assert "overdispersed-trials" not in codes(f"{formula} + (1 | g:week)", frame)


def test_a_new_group_is_predicted_as_the_rows_are_averaged():
    model = sr.fit(MODELS["slopes"][0], ROWS, as_is=list(ROWS))
    predicted = model.predict(ROWS.assign(arm="b", id=0))["probability"]
    assert predicted.mean() == pytest.approx(R["risk_in_b"][0], rel=1e-4)


def test_laplace_is_doubted_where_small_groups_differ_widely():
    random = np.random.default_rng(3)
    group, time = np.divmod(np.arange(450), 3)
    eta = random.normal(0, 4, 150)[group] + random.normal(0, 0.5, 150)[group] * time - 2 + 0.5 * time
    frame = pd.DataFrame({"y": (random.random(450) < special.expit(eta)).astype(int), "g": group, "time": time})
    doubted = [cautions(estimates_of(f"y ~ time + ({term} | g)", frame)[0]) for term in ("time", "1")]
    assert [[found.code for found in each] for each in doubted] == [["rough-approximation"], []]
    assert not cautions(fitted("slopes"))


def test_rows_that_are_all_but_certain_raise_no_dispute():
    """A lone huge value gives a working coefficient an error in the hundreds."""
    random = np.random.default_rng(4)
    x = np.append(random.normal(size=59), 30000)
    frame = pd.DataFrame({"y": (x + random.logistic(size=60) > 0).astype(int), "x": x, "g": np.arange(60) % 10})
    [fit] = estimates_of("y ~ x + (1 | g)", frame, as_is=list(frame))
    none = np.zeros((0, 2))
    assert check_fits([(fit, fit.coefficients(none))], none).verdict.status == "agreed"


def test_by_default_the_risks_have_the_models_own_intervals():
    result = sr.analyze(MODELS["logit"][0], ROWS, exposure="time", as_is=list(ROWS))
    mentions(finding(result, "bootstrap-skipped"), "its own intervals")
    assert {risk["interval"] for risk in result.to_dict()["models"][0]["risks"]} == {"delta"}
