from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from support import TERMS, analysed, columns, estimates, every_family, survey

import statreport as sr

SHARES = {"ridge": 0.0, "lasso": 1.0, "elastic-net": 0.5}
PEERS = {"score": sm.OLS, "ill": sm.Logit, "mode": sm.MNLogit}


def by_scikit_learn(outcome, x, y, alpha, share):
    """Raw coefficients of each class against the first."""
    centre, scale = x.mean(axis=0), x.std(axis=0)
    if outcome != "score":
        learner = LogisticRegression(C=1 / alpha, l1_ratio=share, solver="saga", tol=1e-11, max_iter=10**5)
    else:
        learner = ElasticNet(alpha / len(y), l1_ratio=share, tol=1e-13, max_iter=10**6) if share else Ridge(alpha)
    learner.fit((x - centre) / scale, y)
    slopes = np.atleast_2d(learner.coef_) / scale
    raw = np.column_stack([learner.intercept_ - slopes @ centre, slopes])
    return (raw[1:] - raw[0] if len(raw) > 1 else raw).ravel()


@every_family
@pytest.mark.parametrize("solver", ["newton", "gd", "proximal"])
def test_every_solver_reaches_statsmodels_optimum_on_awkward_scales(outcome, solver):
    frame = survey()
    peer = PEERS[outcome](frame[outcome], columns(frame)).fit(disp=False)
    frame = frame.assign(x=frame["x"] * 1e-7, age=1.7e12 + frame["age"] * 1e6)
    found = estimates(f"{outcome} ~ {TERMS}", frame, solver=solver, **{"baseline": "bus"} if outcome == "mode" else {})
    expected = np.atleast_2d(np.asarray(peer.params).T) / [1, 1e-7, 1e6, 1, 1, 1]
    assert found.reshape(expected.shape)[:, 1:] == pytest.approx(expected[:, 1:], rel=1e-6)


@every_family
@pytest.mark.parametrize("penalty", SHARES)
@pytest.mark.parametrize("first_order", [False, True])
def test_penalised_fits_match_scikit_learn(outcome, penalty, first_order):
    frame, solver = survey(), "auto" if not first_order else "gd" if penalty == "ridge" else "proximal"
    alpha, baseline = 150 if outcome == "score" else 16, {"baseline": "bus"} if outcome == "mode" else {}
    found = estimates(f"{outcome} ~ {TERMS}", frame, penalty=penalty, alpha=alpha, solver=solver, **baseline)
    expected = by_scikit_learn(outcome, columns(frame)[:, 1:], frame[outcome], alpha, SHARES[penalty])
    assert found == pytest.approx(expected, abs=1e-6)
    assert ((found == 0) == (expected == 0)).all()
    assert (found == 0).any() or penalty != "lasso"


@pytest.mark.parametrize("penalty", SHARES)
def test_more_columns_than_rows(penalty):
    random = np.random.default_rng(1)
    x = random.normal(size=(40, 150))
    y = x[:, :3] @ [3, -2, 1] + random.normal(size=40)
    found = estimates("y ~ .", pd.DataFrame(x).add_prefix("x").assign(y=y), penalty=penalty, alpha=10)
    assert found == pytest.approx(by_scikit_learn("score", x, y, 10, SHARES[penalty]), abs=1e-6)


def test_an_unstandardised_penalty_on_every_coefficient():
    frame = survey()
    found = estimates(f"ill ~ {TERMS}", frame, penalty="ridge", alpha=3, standardize=False, penalize_intercept=True)
    peer = LogisticRegression(C=1 / 3, fit_intercept=False, solver="newton-cholesky", tol=1e-12)
    assert found == pytest.approx(peer.fit(columns(frame), frame["ill"]).coef_[0], abs=1e-7)


def exact_least_squares(x, y):
    x, y = np.vectorize(Fraction)(x), np.vectorize(Fraction)(y)
    rows = np.column_stack([x.T @ x, x.T @ y])
    for k in range(len(rows)):
        pivot = rows[k] / rows[k, k]
        rows = rows - np.outer(rows[:, k], pivot)
        rows[k] = pivot
    return rows[:, -1].astype(float)


@pytest.mark.parametrize(("degree", "noise"), [(5, 1e7), (9, 1.0)])
def test_least_squares_keeps_its_digits_on_raw_polynomials(degree, noise):
    x = np.vander(np.arange(10.0, 50.0), degree + 1, increasing=True)
    y = x.sum(axis=1) + np.round(np.random.default_rng(2).normal(scale=noise, size=len(x)))
    found = estimates("y ~ .", pd.DataFrame(x[:, 1:]).add_prefix("x").assign(y=y))
    assert found == pytest.approx(exact_least_squares(x, y), rel=1e-13, abs=0)


def test_a_large_fit_that_starts_from_a_subsample_is_exact():
    random = np.random.default_rng(3)
    x = random.normal(size=(210_000, 3))
    y = (x @ [1, -0.5, 0.004] + random.logistic(size=len(x)) > 1) * 1
    ours = sr.fit("y ~ .", pd.DataFrame(x).add_prefix("x").assign(y=y)).coefficients
    peer = sm.Logit(y, sm.add_constant(x)).fit(disp=False)
    assert np.abs((ours["estimate"] - peer.params) / peer.bse).max() < 1e-5
    assert ours["std_error"].to_numpy() == pytest.approx(peer.bse, rel=1e-6)
    held = sm.Logit(y, sm.add_constant(x[:, 1:]), offset=ours["upper"][1] * x[:, 0]).fit(disp=False)
    assert 2 * (peer.llf - held.llf) == pytest.approx(3.841459, abs=5e-4)


def test_firth_finds_the_better_of_two_optima():
    x, y = np.array([-1, -1, -1, 1, 1, 1, -20, 20.0]), np.array([0, 0, 0, 1, 1, 1, 0, 1])
    slopes = np.linspace(0.01, 4, 40_000)  # by symmetry the intercept is zero
    eta = np.outer(slopes, x)
    spread = 0.25 / np.cosh(eta / 2) ** 2
    value = (y * eta - np.logaddexp(0, eta)).sum(axis=1) + np.log(spread.sum(axis=1) * (spread @ x**2)) / 2
    found = estimates("y ~ x", pd.DataFrame({"x": x, "y": y}), penalty="firth")
    assert found == pytest.approx([0, slopes[value.argmax()]], abs=1e-3)


def test_firth_adds_a_half_to_each_cell_of_a_two_by_two_table():
    frame = pd.DataFrame({"x": [0] * 10 + [1] * 6, "y": [1] * 3 + [0] * 7 + [1] * 6})
    assert estimates("y ~ x", frame, penalty="firth")[1] == pytest.approx(np.log(6.5 / 0.5 * 7.5 / 3.5))


@every_family
def test_the_certificate_and_history_are_recorded(outcome):
    model = analysed(f"{outcome} ~ {TERMS}", survey(), solver="gd", penalty="ridge", alpha=2)
    assert model["solver"] == "gd"
    assert model["convergence"]["residual"] < 1e-8
    assert model["convergence"]["objective"][-1] < model["convergence"]["objective"][0]
