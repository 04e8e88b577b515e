"""The elimination of random effects, against the same algebra on whole matrices."""

import numpy as np
import pytest
from scipy.linalg import block_diag

from statreport.core.mixed.linear_deviance import LinearMixed
from statreport.core.mixed.products import cross_products
from statreport.core.mixed.structure import RandomStructure
from statreport.core.mixed.variance_search import minimise

ROWS = 120
SHAPES = ["one", "uncorrelated", "nested", "crossed", "sparse"]


def problem(shape, seed=0):
    random = np.random.default_rng(seed)
    inner, other = random.integers(0, 24, ROWS), random.integers(0, 5, ROWS)
    line = np.array([np.ones(ROWS), random.normal(3, 2, ROWS)])
    terms = {
        "one": [(inner, line)],
        "uncorrelated": [(inner, line[:1]), (23 - inner, line[1:])],
        "nested": [(inner // 8, line), (inner, line), (inner // 2, line[:1])],
    }.get(shape, [(other, line), (inner, line), (inner // 3, line[:1])])
    structure = RandomStructure.of(terms)
    factor = structure.factor(random.normal(size=structure.size))
    return structure, factor, random.integers(0, 3, ROWS).astype(float), random.normal(size=(3, ROWS))


def whole(structure, factor, weights, columns):
    z = np.hstack([np.eye(t.levels)[t.codes] * column[:, None] for t in structure.tiers for column in t.columns])
    turned = z @ block_diag(*(np.kron(factor[t.span, t.span], np.eye(t.levels)) for t in structure.tiers))
    inner = np.eye(z.shape[1]) + turned.T * weights @ turned
    hat = turned @ np.linalg.solve(inner, turned.T)
    inverse = np.diag(weights) - weights[:, None] * hat * weights
    return np.linalg.slogdet(inner)[1], columns @ inverse @ columns.T, z.T @ inverse @ columns.T, np.diag(hat)


@pytest.mark.parametrize("singular", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_an_elimination_is_the_algebra_of_the_whole_matrices(shape, singular, monkeypatch):
    if shape == "sparse":
        monkeypatch.setattr("statreport.core.mixed.crossed.SMALL", 0)
        monkeypatch.setattr("statreport.core.mixed.crossed.FULL_SHARE", 2)
    structure, factor, weights, columns = problem(shape)
    factor[:, 1] *= not singular
    found = cross_products(structure, weights, columns).eliminate(factor[None])
    log_determinant, reduced, scores, variances = whole(structure, factor, weights, columns)
    assert found.log_determinant[0] == pytest.approx(log_determinant)
    assert found.reduced[0] == pytest.approx(reduced)
    mixture = np.array([1.0, -2, 0.5])
    assert np.concatenate([a.ravel() for a in found.scores(mixture)]) == pytest.approx(scores @ mixture, abs=1e-9)
    assert found.row_variances() == pytest.approx(variances)

    adjoint = np.outer(mixture, mixture) + np.eye(3)

    def value(at):
        log_determinant, reduced, *_ = whole(structure, at, weights, columns)
        return log_determinant + np.vdot(adjoint, reduced)

    expected = [(value(factor + d) - value(factor - d)) / 2e-5 for d in structure.factor(1e-5 * np.eye(structure.size))]
    assert found.slopes(adjoint[None])[0][structure.free] == pytest.approx(expected, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("shape", SHAPES[:4])
def test_a_search_that_starts_at_no_variance_leaves_it(shape):
    structure, factor, weights, columns = problem(shape)
    outcome = structure.draw(factor, np.random.default_rng(1)) + columns[2]
    model = LinearMixed.of(structure, weights, columns[:2], outcome)
    assert not model.profile(0 * factor[None]).slopes.any()
    found = minimise(structure, lambda at, _: model.profile(at)[:2], 0 * factor[None])
    assert found.converged[0]
    assert found.value[0] < model.profile(factor[None]).deviance[0]
    assert found.value[0] == pytest.approx(model.solve().value, abs=1e-5)


def test_a_repeated_group_counts_as_separate_groups():
    random = np.random.default_rng(2)
    inner = np.arange(ROWS) // 4
    line = np.array([np.ones(ROWS), random.normal(size=ROWS)])
    outcome = random.normal(size=30)[inner] + random.normal(size=10)[inner // 3] + random.normal(size=ROWS)
    repeats = np.array([2, 0, 1, 3, 0, 1, 1, 0, 1, 1])

    def model(rows, codes):
        structure = RandomStructure.of([(codes, line[:1, rows]), (codes // 3, line[:1, rows])])
        return LinearMixed.of(structure, np.ones(len(rows)), line[:, rows], outcome[rows])

    copies = model(np.arange(ROWS).reshape(10, -1).repeat(repeats, axis=0).ravel(), inner)
    expected = copies.solve()
    weighted = model(np.arange(ROWS), inner).resampled(repeats[None, inner // 3], repeats[None], line, outcome)
    found = weighted.solve_from(np.eye(2), 1e-8)
    assert found.value[0] == pytest.approx(expected.value)
    assert weighted.profile(found.factor).beta == pytest.approx(copies.profile(expected.factor[None]).beta)
