"""What every family promises."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from outcome_kinds import each_family, formula_of, table
from support import analysed, estimates_of

import statreport as sr
from statreport.crosscheck.peers import PEERS
from statreport.families.choice import FAMILIES
from statreport.questions.checking.verdicts import check_fits
from statreport.study.user_input import make_study

NUMBERS = ["estimate", "std_error", "lower", "upper", "p_value"]
each_penalised_family = pytest.mark.parametrize("family", [name for name, one in FAMILIES.items() if one.parts == 1])


def table_for(family):
    """Without excess zeros a zero part lies at its boundary, of which test_two_parts.py has the tests."""
    frame = table()
    excess = (np.random.default_rng(1).random(len(frame)) < 0.35) & (FAMILIES[family].parts > 1)
    return frame.assign(visits=np.where(excess, 0, frame["visits"] * FAMILIES[family].parts))


def fitted(family):
    return estimates_of(formula_of(family), table_for(family), family=family)[0]


def fit(family, frame, **options):
    """Rows are repeated on purpose."""
    return sr.fit(formula_of(family), frame, family=family, as_is=list(frame), **options)


def reweighted(estimates, members):
    """Counts of whole units, as a resample has them."""
    units = estimates.model.sampling.groups()[0]
    return np.random.default_rng(0).poisson(1.0, (members, units.max() + 1))[:, units] * 1.0


def resampled(frame, counts):
    """A matched set that is drawn twice is two sets."""
    drawn = frame.loc[frame.index.repeat(counts)]
    return drawn.assign(set=100 * drawn["set"] + drawn.groupby(level=0).cumcount().to_numpy())


def differences(function, theta, step=1e-6):
    moves = step * np.eye(theta.shape[1])
    return np.stack([(function(theta + move) - function(theta - move)) / (2 * step) for move in moves], axis=-1)


def test_the_registries_and_the_option_agree():
    assert list(FAMILIES) == list(PEERS)
    for name in FAMILIES:
        assert make_study({"formula": "y ~ x", "family": name}).family == name


@each_family
@pytest.mark.parametrize("members", [1, 30])
def test_derivatives_match_finite_differences(family, members):
    estimates = fitted(family)
    random = np.random.default_rng(0)
    objective = replace(estimates.likelihood, weights=reweighted(estimates, members))
    theta = estimates.theta + random.normal(0, 0.05, (members, objective.size))
    at = objective.evaluate(theta, hessian=True)
    np.testing.assert_allclose(at.gradient, differences(lambda t: objective.evaluate(t).value, theta), atol=2e-6)
    np.testing.assert_allclose(at.hessian, differences(lambda t: objective.evaluate(t).gradient, theta), atol=2e-6)


@each_family
def test_the_rows_add_up_to_the_whole(family):
    estimates = fitted(family)
    objective = replace(estimates.likelihood, weights=reweighted(estimates, 1))
    theta = 1.1 * estimates.theta
    at = objective.evaluate(theta)
    scores = objective.scores(objective.row_slopes(theta)) @ objective.weights[0]
    np.testing.assert_allclose(scores, at.gradient[0], atol=1e-8)
    assert objective.row_losses(objective.predictor(theta))[0] @ objective.weights[0] == pytest.approx(at.value[0])


@each_family
def test_the_links_slopes_match_finite_differences(family):
    estimates = fitted(family)
    link = estimates.family.link
    eta = np.array(estimates.eta[:, :5])
    # With a share and a column for one row alone, the summed slopes are that row's.
    by_rows = [link.summed_slopes(eta[None], row, row[None]) for row in np.eye(5)]
    slopes = np.stack([np.hstack([by_vectors[0, ..., 0], by_extras[0]]) for by_vectors, by_extras in by_rows], axis=-1)
    for place, move in enumerate(1e-6 * np.eye(len(eta))[:, :, None]):
        means = link.mean((eta + move)[None]) - link.mean((eta - move)[None])
        np.testing.assert_allclose(slopes[:, place], means[0] / 2e-6, atol=1e-7)
        unbounded = link.unbounded(eta + move)[0] - link.unbounded(eta - move)[0]
        np.testing.assert_allclose(link.unbounded(eta)[1][:, place], unbounded / 2e-6, atol=1e-7)
    np.testing.assert_allclose(link.bounded(link.unbounded(eta)[0]), link.mean(eta[None].copy())[0])


@each_family
@pytest.mark.parametrize("options", [{}, {"covariance": "hc1"}, {"cluster": "site"}, {"penalty": "ridge", "alpha": 4}])
def test_weights_equal_repeated_rows(family, options):
    frame = table_for(family)
    if FAMILIES[family].parts > 1 and "penalty" in options:
        with pytest.raises(sr.StatReportError, match="penalty is not offered"):
            fit(family, frame, **options)
        return
    weighted = fit(family, frame, weights="copies", weight_type="frequency", **options)
    repeated = fit(family, frame.loc[frame.index.repeat(frame["copies"])], **options)
    np.testing.assert_allclose(weighted.coefficients[NUMBERS], repeated.coefficients[NUMBERS], rtol=1e-5, atol=1e-8)


@each_family
@pytest.mark.parametrize("options", [{}, {"cluster": "site"}, {"weights": "weight", "weight_type": "sampling"}])
def test_a_replicate_equals_its_refit(family, options):
    frame = table_for(family)
    model = fit(family, frame, **options)
    boot = model.bootstrap(20)
    baseline = {"baseline": frame["mode"].mode()[0]} if FAMILIES[family].measure.kind == "classes" else {}
    for index in (0, 19):
        refit = fit(family, resampled(frame, boot.counts(index)), **options, **baseline).coefficients
        drawn = boot.draws[index, : boot.draws.shape[1] // FAMILIES[family].parts]  # a zero part's come last
        assert (np.abs(drawn - refit["estimate"]) < 1e-4 * model.coefficients["std_error"]).all()


@each_penalised_family
@pytest.mark.parametrize(
    ("solver", "options"), [("gd", {}), ("gd", {"penalty": "ridge"}), ("proximal", {"penalty": "lasso"})]
)
def test_the_solvers_agree(family, solver, options):
    options = options | {"alpha": 4} if options else options
    first_order = fit(family, table(), solver=solver, **options).coefficients["estimate"]
    np.testing.assert_allclose(first_order, fit(family, table(), **options).coefficients["estimate"], atol=1e-6)


@each_family
def test_the_cross_check_agrees_and_catches_a_spoilt_fit(family):
    estimates = fitted(family)
    extra = np.zeros((0, estimates.width))
    known = estimates.coefficients(extra)
    assert check_fits([(estimates, known)], extra).verdict.status == "agreed"
    for field in ("estimate", "std_error"):
        values = getattr(known, field).copy()
        values[-1, 1] += 0.02 * known.std_error[-1, 1]
        assert check_fits([(estimates, replace(known, **{field: values}))], extra).verdict.status == "differs"


@each_penalised_family
@pytest.mark.parametrize("penalty", ["ridge", "lasso"])
def test_a_tuned_model_is_checked_and_validated(family, penalty):
    model = analysed(formula_of(family), table(), family=family, penalty=penalty, alpha=[0.5, 5, 50], folds=3)
    assert model["crosscheck"]["status"] == "agreed"
    assert np.isfinite(model["tuning"]["loss"]).all()
    assert any(metric["correction"] == "outer folds" for metric in model["metrics"].values())


@pytest.mark.parametrize("family", [name for name, family in FAMILIES.items() if "random" in family.accepts])
def test_a_mixed_model_is_checked_stored_and_predicts(family, command, tmp_path):
    frame, formula = table(120), formula_of(family, "x + (1 | site)")
    options = {"family": family, "keep_levels": True, "covariance": "model"}  # the counts are overdispersed
    result = sr.analyze(formula, frame, bootstrap=0, **options)
    assert sr.load(result.save(tmp_path / "results.json")).to_dict() == result.to_dict()
    assert result.to_dict()["models"][0]["crosscheck"]["status"] == "agreed"
    new = frame[:4].assign(site=[0, 1, 98, 99])
    new.to_csv(tmp_path / "new.csv", index=False)
    command("predict", str(tmp_path), str(tmp_path / "new.csv"), "-o", str(tmp_path / "predicted.csv"))
    direct = sr.fit(formula, frame, **options).predict(new).select_dtypes("number")
    assert list(direct.lower.isna()) == [True, True, False, False]
    np.testing.assert_allclose(pd.read_csv(tmp_path / "predicted.csv")[list(direct)], direct, rtol=1e-9)


@pytest.mark.slow
@each_family
def test_results_round_trip_predict_and_render_in_every_format(family, command, tmp_path):
    frame = table_for(family)
    formula = formula_of(family, "group * x + rcs(age, 3)")
    result = sr.analyze(formula, frame, family=family, exposure="group", bootstrap=30)
    loaded = sr.load(result.save(tmp_path / "results.json"))
    assert loaded.to_dict() == result.to_dict() == json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    for suffix in ("html", "md", "docx", "tex", "pdf", "csv"):
        assert loaded.save(tmp_path / f"report.{suffix}").stat().st_size > 500
    text = (tmp_path / "report.md").read_text(encoding="utf-8")
    measure = FAMILIES[family].measure
    assert measure.model in text
    assert ("odds" in text) == ("odds" in measure.model_dump_json() or FAMILIES[family].parts > 1)
    frame[:5].to_csv(tmp_path / "new.csv", index=False)
    command("predict", str(tmp_path), str(tmp_path / "new.csv"), "-o", str(tmp_path / "predicted.csv"))
    direct = sr.fit(formula, frame, family=family).predict(frame[:5]).select_dtypes("number")
    np.testing.assert_allclose(pd.read_csv(tmp_path / "predicted.csv")[list(direct)], direct, rtol=1e-9)


@pytest.mark.slow
@each_family
def test_a_working_correlation_is_fitted_checked_and_stored_or_else_refused(family, tmp_path):
    frame, formula = table(), formula_of(family)
    options = {"family": family, "cluster": "site", "correlation": "exchangeable"}
    if FAMILIES[family].measure.kind not in ("quantity", "binary", "count") or FAMILIES[family].parts > 1:
        with pytest.raises(sr.StatReportError, match="correlation"):
            sr.fit(formula, frame, **options)
        return
    result = sr.analyze(formula, frame, exposure="group", bootstrap=20, **options)
    check = result.to_dict()["models"][0]["crosscheck"]
    assert (check["status"], check["peer"], check["resamples"]) == ("agreed", "GEE", 3)
    assert sr.load(result.save(tmp_path / "results.json")).to_dict() == result.to_dict()
    assert np.isfinite(sr.fit(formula, frame, **options).predict(frame[:5]).select_dtypes("number")).all(axis=None)
