"""The controls that a course uses: a fixed step, a grid of alphas, scores, and a line beside a logit."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import special
from sklearn.linear_model import Lasso, Ridge
from support import TERMS, columns, estimates, every_family, finding, markdown, mentions, refusal, survey

import statreport as sr


def small():
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"a": random.normal(1, 2, 60), "b": random.normal(0, 0.7, 60)})
    frame["y"] = 1 + frame["a"] - frame["b"] + random.normal(size=60)
    return frame.assign(ill=(frame["y"] + random.normal(0, 3, 60) > 2).astype(int))


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("outcome", ["y", "ill"])
def test_a_step_gives_the_textbook_iteration(outcome, standardize):
    frame = small()
    inputs, target = frame[["a", "b"]].to_numpy(), frame[outcome].to_numpy()
    if standardize:
        inputs = (inputs - inputs.mean(axis=0)) / inputs.std(axis=0)
    inputs = sm.add_constant(inputs)
    weights, expected = np.zeros(3), []
    for _ in range(20):
        eta = inputs @ weights
        if outcome == "y":
            expected.append(((target - eta) ** 2).sum() / 2)
            weights -= 0.002 * inputs.T @ (eta - target)
        else:
            expected.append((np.logaddexp(0, eta) - target * eta).sum())
            weights -= 0.002 * inputs.T @ (special.expit(eta) - target)
    model = sr.fit(f"{outcome} ~ a + b", frame, solver="gd", step=0.002, standardize=standardize)
    assert model.history["iteration"][:3].tolist() == [0, 1, 2]
    np.testing.assert_allclose(model.history["objective"][:20], expected, rtol=1e-10)
    peer = (sm.OLS if outcome == "y" else sm.Logit)(target, sm.add_constant(frame[["a", "b"]])).fit(disp=0)
    np.testing.assert_allclose(model.coefficients["estimate"], peer.params, rtol=1e-7)


@pytest.mark.parametrize("standardize", [False, True])
def test_a_proximal_step_reaches_the_lasso(standardize):
    frame = small()
    spread = frame[["a", "b"]].std(ddof=0).to_numpy() if standardize else 1
    peer = Lasso(alpha=35 / 60, tol=1e-12).fit(frame[["a", "b"]] / spread, frame["y"])
    found = estimates("y ~ a + b", frame, penalty="lasso", alpha=35, step=0.002, standardize=standardize)
    np.testing.assert_allclose(found, [peer.intercept_, *(peer.coef_ / spread)], atol=1e-8)


def test_a_step_fits_penalised_classes_and_several_outcomes():
    for formula, options in (("mode ~ x", {"penalty": "ridge", "alpha": 5}), ("ill + treated ~ x", {})):
        stepped = estimates(formula, survey(), step=0.004, **options)
        np.testing.assert_allclose(stepped, estimates(formula, survey(), **options), atol=1e-7)


@pytest.mark.parametrize("outcome", ["y", "ill"])
def test_a_step_that_diverges_is_refused_with_one_that_is_safe(outcome):
    message = refusal(sr.fit, f"{outcome} ~ a + b", small(), solver="gd", step=5)
    assert "diverged" in message
    safe = float(re.search(r"A step of (\S+) or less", message)[1])
    objective = sr.fit(f"{outcome} ~ a + b", small(), solver="gd", step=safe).history["objective"]
    assert (np.diff(objective) <= 1e-12).all()


@pytest.mark.parametrize("options", [{"solver": "newton"}, {"solver": "gd"}, {"step": 0.001}, {"penalty": "firth"}])
def test_a_run_that_is_cut_short_is_refused(options):
    mentions(refusal(sr.fit, "ill ~ a + b", small(), max_iterations=2, **options), "2 iterations", "max_iterations")


def test_the_history_of_several_outcomes_is_their_sum():
    frame = survey()
    history = sr.fit("ill + treated ~ x", frame).history["objective"]
    targets = [frame["ill"].isin([1, "Yes"]), frame["treated"] == "Yes"]
    peers = [sm.Logit(target, sm.add_constant(frame["x"])).fit(disp=0).llf for target in targets]
    assert history.iloc[0] == pytest.approx(2 * len(frame) * np.log(2))
    assert history.iloc[-1] == pytest.approx(-sum(peers))


def test_a_list_of_alphas_is_the_grid(tmp_path):
    frame = small()
    options = {"penalty": "ridge", "folds": 60, "standardize": False, "bootstrap": 0}
    result = sr.analyze("y ~ a + b", frame, alpha=np.array([30, 0, 300]), **options)
    table = result.table("tuning")
    assert list(table) == ["alpha", "loss", "std_error"]
    inputs, target = frame[["a", "b"]].to_numpy(), frame["y"].to_numpy()
    for alpha, loss in zip([300, 30, 0], table["loss"], strict=True):
        errors = []
        for row in range(60):
            kept = np.arange(60) != row
            peer = Ridge(alpha * 59 / 60).fit(inputs[kept], target[kept])
            errors.append(peer.predict(inputs[[row]])[0] - target[row])
        assert loss == pytest.approx(np.mean(np.square(errors)), rel=1e-4)
    assert "leftmost point is alpha = 0" in markdown(result, tmp_path)
    assert "end of the list" in finding(sr.fit("y ~ a + b", frame, penalty="ridge", alpha="100, 300"), "alpha-edge")


@every_family
def test_scores_are_the_linear_predictor(outcome):
    frame = survey()
    model = sr.fit(f"{outcome} ~ {TERMS}", frame)
    scores = model.predict(frame, scale="link")
    if model.family == "multinomial":
        probabilities = model.predict(frame).filter(regex="^p_")
        assert [name.replace("score", "p") for name in scores] == list(probabilities)
        np.testing.assert_allclose(special.softmax(scores, axis=1), probabilities, atol=1e-12)
    else:
        np.testing.assert_allclose(scores["score"], columns(frame) @ model.coefficients["estimate"], atol=1e-10)
    assert '"link"' in refusal(model.predict, frame, scale="lnk")


@pytest.mark.parametrize("coding", [{0: 0, 1: 1}, {0: 2, 1: 1}, {0: "alive", 1: "dead"}])
def test_a_line_is_ranked_beside_a_logit(coding):
    frame = small()
    target, inputs = frame["ill"].to_numpy(), sm.add_constant(frame[["a"]].to_numpy())
    candidates = {"line": {"formula": "ill ~ a", "family": "linear"}, "logit": "ill ~ a"}
    table = sr.compare(candidates, frame.assign(ill=frame["ill"].map(coding)), folds=60).set_index("name")
    for name, peer in (("line", sm.OLS), ("logit", sm.Logit)):
        kept = ~np.eye(60, dtype=bool)
        predicted = np.array([peer(target[k], inputs[k]).fit(disp=0).predict(inputs[~k])[0] for k in kept])
        assert table.loc[name, "loss"] == pytest.approx(np.mean((predicted - target) ** 2))
        assert table.loc[name, "misclassification"] == pytest.approx(np.mean((predicted > 0.5) != target))


@pytest.mark.slow
@pytest.mark.parametrize("lonely", ["a", "z"], ids=["the reference", "another level"])
@pytest.mark.parametrize("formula", ["y ~ x + site", "y ~ x * site", "y ~ 0 + site + x"])
def test_a_level_that_a_fold_lacks_is_predicted_at_the_average_of_the_others(formula, lonely):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": random.normal(size=31), "site": ["b"] * 10 + ["c"] * 20 + [lonely]})
    frame["y"] = 500 + frame["x"] + 4 * (frame["site"] == "b") + random.normal(size=31)
    errors = []
    for row in range(30):
        peer = sm.OLS.from_formula(formula, frame.iloc[:30].drop(row)).fit()
        errors.append(peer.predict(frame.iloc[[row]]).iloc[0] - frame["y"][row])
    everywhere = frame.iloc[:30].assign(x=frame["x"][30])
    errors.append(sm.OLS.from_formula(formula, frame.iloc[:30]).fit().predict(everywhere).mean() - frame["y"][30])
    expected = np.mean(np.square(errors))
    assert sr.compare([formula], frame, folds=31)["loss"][0] == pytest.approx(expected)
    ridge = sr.compare([{"formula": formula, "penalty": "ridge", "alpha": 1e-7}], frame, folds=31)
    assert ridge["loss"][0] == pytest.approx(expected, rel=1e-3)
