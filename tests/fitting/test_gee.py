"""Generalised estimating equations, against geepack and against their definition."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.spatial import distance
from support import REFERENCE, TEXTBOOK, analysed, estimates_of, finding, markdown, mentions, refusal

import statreport as sr
from statreport.cli import main
from statreport.core.working_correlation import Autoregressive
from statreport.questions.checking.verdicts import check_fits

GEEPACK = json.loads((REFERENCE / "from_geepack.json").read_text(encoding="utf-8"))
STRUCTURES = ("exchangeable", "ar1", "unstructured")
TERMS = "arm + x + visit"
MODELS = {
    "linear": (f"score ~ {TERMS}", "linear"),
    "logit": (f"ill ~ {TERMS}", "logit"),
    "probit": (f"ill ~ {TERMS}", "probit"),
    "rates": (f"count ~ {TERMS} + offset(log(years))", "poisson"),
    "risks": (f"ill ~ {TERMS}", "poisson"),
    "overdispersed": (f"count ~ {TERMS} + offset(log(years))", "negative-binomial"),
}
CASES = [(name, structure) for name in MODELS for structure in STRUCTURES]
CASES.remove(("linear", "unstructured"))  # which is fitted by REML
NUMBERS = ["estimate", "std_error", "lower", "upper"]


def visits():
    return pd.read_csv(REFERENCE / "repeated_visits.csv").sample(frac=1, random_state=0)


def gee(structure="exchangeable", **options):
    return {"cluster": "id", "visit": "visit", "correlation": structure} | options


def fitted(name, structure, frame=None, **options):
    formula, family = MODELS[name]
    return estimates_of(formula, visits() if frame is None else frame, **gee(structure, family=family, **options))[0]


def verdict(fit, **spoilt):
    extra = np.zeros((0, fit.width))
    return check_fits([(fit, replace(fit.coefficients(extra), **spoilt))], extra).verdict


def pairs_of(values):
    people = len(values) // 2
    rows = pd.DataFrame({"id": np.arange(2 * people) // 2, "visit": [1, 2] * people, "y": values})
    return rows.assign(x=np.random.default_rng(1).normal(size=people)[rows["id"]])


@pytest.mark.parametrize(("name", "structure"), [case for case in CASES if case[0] in GEEPACK])
def test_estimates_errors_and_correlations_are_geepacks(name, structure):
    fit, expected = fitted(name, structure, **TEXTBOOK), GEEPACK[name][structure]
    known = fit.coefficients(np.zeros((0, 4)))
    np.testing.assert_allclose(known.estimate[0], expected["estimate"], atol=1e-7)
    np.testing.assert_allclose(known.std_error[0], expected["std_error"], rtol=1e-6)
    correlations = fit.root.correlation[0, fit.correlated.structure.informed()]
    np.testing.assert_allclose(correlations, expected["correlation"], atol=1e-7)


def test_a_negative_binomial_keeps_the_dispersion_of_its_independent_fit():
    frame = visits().sort_values(["id", "visit"])
    fit = fitted("overdispersed", "exchangeable", **TEXTBOOK)
    assert fit.overdispersion == pytest.approx(GEEPACK["overdispersion"], rel=1e-6)
    family = sm.families.NegativeBinomial(alpha=GEEPACK["overdispersion"])
    columns, exchangeable = sm.add_constant(frame[["arm", "x", "visit"]]), sm.cov_struct.Exchangeable()
    peer = sm.GEE(frame["count"], columns, frame["id"], None, family, exchangeable, exposure=frame["years"])
    np.testing.assert_allclose(fit.beta[0], peer.fit().params, atol=2e-3)  # its moments allow for the coefficients


@pytest.mark.parametrize("structure", ["ar1", "unstructured"])
def test_the_default_errors_are_the_jackknife_of_the_equations(structure):
    frame, expected = visits(), GEEPACK["logit"][structure]
    occasions, given = np.unique(frame["visit"]), np.atleast_1d(expected["correlation"])
    if structure == "ar1":
        correlation, noise = given[0] ** np.abs(occasions - occasions[:, None]), 0
    else:
        correlation, noise = np.eye(len(occasions)) + distance.squareform(given), 4 * len(given) / len(frame)
    parts = []
    for _, person in frame.groupby("id"):
        columns = np.column_stack([np.ones(len(person)), person[["arm", "x", "visit"]]])
        risk = 1 / (1 + np.exp(-columns @ expected["estimate"]))
        spread, when = np.sqrt(risk * (1 - risk)), occasions.searchsorted(person["visit"])
        working = np.outer(spread, spread) * correlation[np.ix_(when, when)]
        slopes = columns.T * spread**2
        parts.append(
            (slopes @ np.linalg.solve(working, slopes.T), slopes @ np.linalg.solve(working, person.ill - risk))
        )
    whole = sum(part for part, _ in parts)
    moves = np.array([np.linalg.solve(whole - part, score) for part, score in parts])
    errors = np.sqrt((moves**2).sum(axis=0) * (len(parts) - 1) / len(parts) * (1 + noise))
    np.testing.assert_allclose(fitted("logit", structure).contrasts(np.eye(4)).std_error[0], errors, rtol=1e-6)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "structure"), CASES)
def test_statsmodels_agrees_with_each_family_and_structure(name, structure):
    check = verdict(fitted(name, structure, covariance="model" if structure == "ar1" else "auto"))
    assert (check.status, check.peer, check.checker("coefficients")) == ("agreed", "GEE", "statsmodels")
    assert check.checker("std_errors") == ("statsmodels" if structure == "ar1" else "statreport")


def test_the_cross_check_catches_planted_faults(monkeypatch):
    fit = fitted("logit", "ar1")
    known = fit.contrasts(np.eye(4))
    for field in ("estimate", "std_error"):
        assert verdict(fit, **{field: getattr(known, field) + 0.01 * known.std_error}).status == "differs"
    estimate = Autoregressive.estimate
    with monkeypatch.context() as patched:
        patched.setattr(Autoregressive, "estimate", lambda *given: 0.99 * estimate(*given))
        assert not verdict(fitted("logit", "ar1")).agrees_on("correlation")
    monkeypatch.setattr(Autoregressive, "whiten", lambda _, __, values: values)
    assert not verdict(fitted("logit", "ar1")).agrees_on("coefficients")


@pytest.mark.parametrize(
    ("name", "structure"), [("linear", "ar1"), ("logit", "unstructured"), ("rates", "exchangeable")]
)
def test_a_replicate_is_the_fit_of_the_clusters_that_it_drew(name, structure):
    frame, (formula, family) = visits(), MODELS[name]
    model = sr.fit(formula, frame, **gee(structure, family=family))
    boot = model.bootstrap(20)
    for index in (0, 19):
        drawn = frame.loc[frame.index.repeat(boot.counts(index))]
        drawn = drawn.assign(id=100 * drawn["id"] + drawn.groupby(level=0).cumcount().to_numpy())
        gap = boot.draws[index] - fitted(name, structure, drawn).beta[0]
        assert (np.abs(gap) < 1e-4 * model.coefficients["std_error"]).all()


def test_weights_equal_repeated_rows_or_repeated_people():
    frame = visits().drop(columns="years").assign(copies=lambda rows: 1 + rows.index % 3)
    formula, options = MODELS["logit"][0], gee(visit=None)
    weighted = sr.fit(formula, frame, weights="copies", weight_type="frequency", **options)
    repeated = sr.fit(formula, frame.loc[frame.index.repeat(frame["copies"])], **options)
    np.testing.assert_allclose(weighted.coefficients[NUMBERS], repeated.coefficients[NUMBERS], rtol=1e-6)
    people = frame.loc[frame.index.repeat(frame["weight"])]
    people = people.assign(id=100 * people["id"] + people.groupby(level=0).cumcount().to_numpy())
    sampled = fitted("logit", "ar1", frame, weights="weight", weight_type="sampling")
    np.testing.assert_allclose(sampled.beta, fitted("logit", "ar1", people).beta, atol=1e-7)
    assert verdict(sampled).status == "agreed"


@pytest.mark.parametrize("structure", ["exchangeable", "ar1"])
def test_clusters_of_one_give_the_independent_fit(structure):
    frame = visits().groupby("id").head(1)
    model = analysed("ill ~ x", frame, **gee(structure))
    expected = sm.Logit(frame["ill"], sm.add_constant(frame["x"])).fit(disp=0).params
    assert [row["estimate"] for row in model["coefficients"]] == pytest.approx(list(expected))
    assert model["working_correlation"][0]["estimate"] is None
    assert model["crosscheck"]["status"] == "agreed"


@pytest.mark.parametrize("structure", ["exchangeable", "ar1"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_correlation_of_one_is_held_inside_its_bounds(structure, sign):
    values = np.outer(np.random.default_rng(0).normal(size=30), [1, sign]).ravel()
    frame = pairs_of(values)
    result = sr.analyze("y ~ x", frame, bootstrap=20, **gee(structure))
    model = result.to_dict()["models"][0]
    mentions(finding(result, "held-correlation"), "bounds of a correlation")
    assert abs(model["working_correlation"][0]["estimate"]) <= 0.9
    # With balanced clusters and a predictor that is constant in each, every working correlation gives least squares.
    assert model["coefficients"][1]["estimate"] == pytest.approx(np.polyfit(frame["x"], values, 1)[0], abs=1e-9)
    assert model["bootstrap"]["failed"] == 0


def test_pairs_of_visits_that_make_no_correlation_matrix_are_repaired():
    random = np.random.default_rng(0)
    rows = []
    for person in range(90):
        first = random.integers(2)
        seen = [{1: first, 2: first}, {2: first, 3: first}, {1: first, 3: 1 - first}][person % 3]
        seen = dict(enumerate(random.integers(2, size=3), 1)) if person < 6 else seen
        rows += [(person, visit, ill, random.normal()) for visit, ill in seen.items()]
    model = analysed("ill ~ x", pd.DataFrame(rows, columns=["id", "visit", "ill", "x"]), **gee("unstructured"))
    [working] = model["working_correlation"]
    first, second, third = (pair["estimate"] for pair in working["pairs"])
    assert working["repaired"]
    assert np.linalg.eigvalsh([[1, first, second], [first, 1, third], [second, third, 1]])[0] == pytest.approx(0.1)
    assert model["crosscheck"]["status"] == "agreed"


def test_separated_rows_leave_the_estimates_of_the_others():
    frame = visits().assign(site=lambda rows: np.where(rows["id"] <= 6, "b", "a"))
    frame.loc[frame["site"] == "b", "ill"] = 0
    result = sr.analyze(f"ill ~ {TERMS} + site", frame, bootstrap=20, **gee("ar1"))
    mentions(finding(result, "separation"), "site")
    *others, site = result.to_dict()["models"][0]["coefficients"]
    assert site["status"] == "separated"
    rest = fitted("logit", "ar1", frame[frame["site"] == "a"])
    assert [row["estimate"] for row in others] == pytest.approx(list(rest.beta[0]), abs=1e-7)
    complete = sr.analyze("ill ~ x", frame.assign(ill=frame["x"] > 0), bootstrap=20, **gee("unstructured"))
    assert finding(complete, "separation")


def test_three_huge_clusters_need_no_matrix_and_have_few_degrees():
    random = np.random.default_rng(0)
    site = np.arange(90_000) % 3
    x = random.normal(size=len(site)) + site
    frame = pd.DataFrame({"site": site, "x": x, "y": x + 5 * site + random.normal(size=len(site))})
    model = sr.fit("y ~ x", frame, cluster="site", correlation="exchangeable")
    within = frame - frame.groupby("site").transform("mean")
    assert model.coefficients["estimate"].iloc[1] == pytest.approx(
        within.x @ within.y / (within.x @ within.x), abs=1e-4
    )
    assert finding(model, "few-degrees")


def test_each_outcome_of_a_formula_has_its_own_rows():
    frame = visits().assign(other=lambda rows: rows["ill"].mask(rows.index % 5 == 0))
    fits = estimates_of(f"ill + other ~ {TERMS}", frame, **gee("ar1"))
    np.testing.assert_allclose(fits[1].beta, fitted("logit", "ar1", frame.dropna()).beta, atol=1e-7)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("count ~ x", {"family": "ordinal"}, "correlation is for linear"),
        ("Surv(years, ill) ~ x", {}, "correlation is not offered with this Cox"),
        ("score ~ x | visit", {}, "absorbed effects"),
        ("ill ~ x", {"penalty": "firth"}, "penalty is not offered with correlation"),
        ("ill ~ x", {"weights": "years", "weight_type": "sampling"}, "varies within id"),
        ("ill ~ x", {"weights": "weight", "weight_type": "frequency", "correlation": "ar1"}, "one case at each visit"),
    ],
)
def test_what_is_not_offered_is_refused_by_name(formula, options, words):
    mentions(refusal(sr.fit, formula, visits(), **gee(**options)), words)


def test_a_joint_test_is_hotellings_of_the_scores_in_the_smaller_fit():
    frame = visits()
    smaller = estimates_of("score ~ arm", frame, **gee())[0]
    alpha, information, scores = smaller.root.correlation[0, 0], 0, []
    for _, person in frame.groupby("id"):
        columns = np.column_stack([np.ones(len(person)), person[["arm", "x", "visit"]]])
        weighted = np.linalg.solve(alpha + (1 - alpha) * np.eye(len(person)), columns).T
        information += weighted @ columns
        scores.append(weighted @ (person["score"] - columns[:, :2] @ smaller.beta[0]))
    scores = np.array(scores)
    efficient = scores[:, 2:] - scores[:, :2] @ np.linalg.solve(information[:2, :2], information[:2, 2:])
    total, people = efficient.sum(axis=0), len(scores)
    statistic = total @ np.linalg.solve(efficient.T @ efficient, total)
    [test] = analysed(MODELS["linear"][0], frame, tests={"Both": ["x", "visit"]}, **gee())["tests"]
    assert test["statistic"] == pytest.approx((people - 2) * statistic / (2 * (people - statistic)), rel=1e-6)


@pytest.mark.slow
def test_a_study_reports_verifies_and_predicts(tmp_path):
    frame = visits().assign(sex=lambda rows: np.where(rows["id"] % 3, "m", "f"))
    frame.to_csv(tmp_path / "visits.csv", index=False)
    (tmp_path / "study.toml").write_text(
        'data = "visits.csv"\nformula = "ill ~ arm + x + visit"\nexposure = "arm"\nbootstrap = 0\nsubgroups = ["sex"]\n'
        'cluster = "id"\nvisit = "visit"\ncorrelation = "ar1"\n'
        '[[outcomes]]\nname = "Score"\nformula = "score ~ arm"\ncorrelation = "exchangeable"\n'
        '[[sensitivity]]\nname = "Free"\ncorrelation = "unstructured"\n'
        '[[sensitivity]]\nname = "Rows"\ncluster = "none"\n',
        encoding="utf-8",
    )
    result = sr.run(tmp_path, tmp_path / "report", formats=["md"])
    text = markdown(result, tmp_path)
    expected = GEEPACK["logit"]["ar1"]
    mentions(text, f"autoregressive working correlation ({expected['correlation'][0]:.2f})", "completely at random")
    mentions(text, "ratios are population averages", "Liang KY", "with an unstructured working correlation")
    assert "AIC" not in text
    assert "og-likelihood" not in text
    assert main(["verify", str(tmp_path / "report")]) == 0
    frame[:3].to_csv(tmp_path / "new.csv", index=False)
    main(["predict", str(tmp_path / "report"), str(tmp_path / "new.csv"), "-o", str(tmp_path / "predicted.csv")])
    eta = expected["estimate"][0] + frame[["arm", "x", "visit"]][:3] @ expected["estimate"][1:]
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "predicted.csv")["probability"], 1 / (1 + np.exp(-eta)), atol=1e-6
    )


def test_equations_that_vanish_as_the_estimates_run_off_are_not_taken_for_solved():
    """Simulated rows, whose every digit matters."""
    frame = pd.read_csv(REFERENCE / "runaway_gee.csv", float_precision="round_trip")
    options = {"cluster": "id", "visit": "visit", "correlation": "unstructured", "as_is": list(frame)}
    model = analysed("y ~ arm + x + C(idle)", frame, **options)
    assert all(abs(row["estimate"]) < 10 for row in model["coefficients"])
    assert model["crosscheck"]["status"] == "agreed"
