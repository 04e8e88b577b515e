import numpy as np
import pytest

from statreport.core.families import Linear, Logit, Multinomial
from statreport.core.firth import FirthObjective
from statreport.core.matrix import Matrix
from statreport.core.objective import Objective

FAMILIES = [(Linear(), 2), (Logit(), 2), (Multinomial(), 4), (Multinomial(anchored=False), 4)]
every_loss = pytest.mark.parametrize(("family", "classes"), FAMILIES, ids=str)


def posed(family, classes, members, kind=Objective):
    random = np.random.default_rng(0)
    target = family.target(random.integers(classes, size=40), classes)[None]
    objective = kind(family, Matrix(random.normal(size=(3, 40))), target, random.poisson(1.0, (members, 40)) * 1.0)
    return objective, random.normal(size=(members, objective.size))


def differences(function, theta, step=1e-6):
    moves = step * np.eye(theta.shape[1])
    return np.stack([(function(theta + move) - function(theta - move)) / (2 * step) for move in moves], axis=1)


@every_loss
@pytest.mark.parametrize("members", [1, 30])
def test_derivatives_match_finite_differences(family, classes, members):
    objective, theta = posed(family, classes, members)
    at = objective.evaluate(theta, hessian=True)
    assert at.gradient == pytest.approx(differences(lambda t: objective.evaluate(t).value, theta), abs=1e-6)
    assert at.hessian == pytest.approx(differences(lambda t: objective.evaluate(t).gradient, theta), abs=1e-6)


def test_firths_gradient_matches_finite_differences():
    objective, theta = posed(Logit(), 2, 3, FirthObjective)
    expected = differences(lambda t: objective.evaluate(t).value, theta)
    assert objective.evaluate(theta).gradient == pytest.approx(expected, abs=1e-6)


@every_loss
def test_curvature_stays_below_its_bound(family, classes):
    objective, theta = posed(family, classes, 1)
    gram = objective.matrix.columns * objective.weights @ objective.matrix.columns.T
    bound = family.curvature_bound * np.kron(np.eye(objective.vectors), gram)
    assert np.linalg.eigvalsh(bound - objective.evaluate(theta / 100, hessian=True).hessian[0]).min() > -1e-9


@pytest.mark.parametrize("family", [Logit(), Multinomial()], ids=str)
def test_losses_are_exact_at_extreme_predictors(family):
    eta, target = np.array([[[1e300, -1e300, 800.0, -800.0]]]), np.array([[[1.0, 1.0, 0.0, 0.0]]])
    assert family.loss(eta, target).tolist() == [[0.0, 1e300, 800.0, 0.0]]
    assert family.mean(eta).tolist() == [[[1.0, 0.0, 1.0, 0.0]]]
