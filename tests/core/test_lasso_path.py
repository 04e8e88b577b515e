"""A path with kept Hessians ends where the safeguarded solver does."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import lasso_path as reference_path

import statreport as sr
from statreport.core.lasso_path import lasso_path
from statreport.core.newton import newton
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.tuning.cross_validation import strengths


def data(rows, columns, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, columns)) + random.normal(size=(rows, 1))
    x[:, 1] = x[:, 0]
    signal = x[:, 2] - x[:, 3]
    frame = pd.DataFrame(x).add_prefix("x")
    return frame, signal + random.logistic(size=rows)


@pytest.mark.parametrize("columns", [8, 150])
@pytest.mark.parametrize("penalty", ["lasso", "elastic-net"])
@pytest.mark.parametrize("family", ["linear", "logit", "multinomial", "poisson", "ordinal", "cox"])
def test_each_strength_reaches_its_optimum(family, penalty, columns):
    frame, latent = data(70, columns, columns)
    classes = np.digitize(latent, [-1, 1])
    frame["y"] = {"linear": latent, "logit": latent > 0, "cox": np.exp(-latent)}.get(family, classes)
    outcome = "Surv(y, y < 3)" if family == "cox" else "y"
    model = sr.fit(f"{outcome} ~ .", frame, family=family, penalty=penalty, alpha=5)
    problem = pose(model._model)
    template = problem.likelihood.symmetric()
    unit = problem.shrinkage.unit(problem.likelihood)
    alphas = np.geomspace(40, 1, 25)

    def at_strength(alpha):
        return problem.shrinkage.objective(template, unit.times(alpha))

    for alpha, (theta, converged) in zip(alphas, lasso_path(at_strength, alphas, template.start()), strict=True):
        assert converged.all()
        objective = at_strength(alpha)
        assert objective.evaluate(theta).value == pytest.approx(newton(objective, theta).value, abs=1e-6)


def test_a_saturated_path_ends_early_with_the_same_choice(monkeypatch):
    frame, latent = data(60, 150, 0)
    frame = frame.drop(columns="x1").copy().assign(y=latent)
    early = sr.fit("y ~ .", frame, penalty="lasso")
    monkeypatch.setattr("statreport.fitting.tuning.cross_validation.WORSE", np.inf)
    whole = sr.fit("y ~ .", frame, penalty="lasso")
    assert len(early._first.tuning.alphas) < len(whole._first.tuning.alphas) == 100
    assert early.alpha == whole.alpha
    x = frame.drop(columns="y").to_numpy()
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    alphas = strengths(pose(whole._model))[:30]
    expected = reference_path(x, latent - latent.mean(), alphas=alphas / 60, tol=1e-12, max_iter=100_000)[1]
    assert whole._first.tuning.path[:30, 0, 1:] == pytest.approx(expected.T, abs=1e-5)
