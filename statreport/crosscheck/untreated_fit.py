"""The imputation estimator again: a regression on dummies in the fitted rows, its predictions, and their gaps."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from statreport.crosscheck.claim import Array
from statreport.crosscheck.dummy_regression import MOST_ITERATIONS, residuals_on, uses_dummies
from statreport.crosscheck.expected import Expected
from statreport.crosscheck.peers.peer import NoAnswerError

MOST_CLUSTERS = 100
MOST_WORK = 1.5e9
"""Rows x columns² x fits, up to which the jackknife is done too."""


def expected_gaps(
    outcome: Array,
    controls: Sequence[Array],
    effects: Sequence[Array],
    clusters: Array,
    weights: Array,
    fitted: Array,
    groups: Sequence[Array],
    sets: int,
) -> Expected:
    """Each group's weighted mean gap, and its error by a refit without each cluster. `sets` share the effort."""
    rows = np.arange(len(outcome))
    parts = [sparse.csr_array((np.ones(len(rows)), (rows, codes))) for codes in effects]
    parts += [sparse.csr_array(((one - one.mean()) / one.std())[:, None]) for one in controls if np.ptp(one) > 0]
    matrix = sparse.csr_array(sparse.hstack(parts))
    # A mixture of the columns is predicted exactly in just those rows whose prediction the fit determines.
    mixture = matrix @ np.random.default_rng(0).uniform(1, 2, matrix.shape[1])
    values = np.column_stack([outcome - outcome.mean(), mixture])
    dense = matrix.toarray() if uses_dummies(effects) else None

    def means(weights: Array) -> Array:
        taken = weights * fitted
        if not taken.any():
            return np.full(len(groups), np.nan)
        gaps, misses = (_by_lsmr(values, matrix, taken) if dense is None else residuals_on(values, dense, taken)).T
        counted = weights * (np.abs(misses) < 1e-6)
        return np.array([counted[group] @ gaps[group] / (counted[group].sum() or np.nan) for group in groups])

    whole, errors = means(weights), np.full(len(groups), np.nan)
    count = int(clusters.max()) + 1
    if dense is not None and count <= MOST_CLUSTERS and dense.size * dense.shape[1] * count * sets <= MOST_WORK:
        changes = np.array([means(weights * (clusters != cluster)) for cluster in range(count)]) - whole
        errors = np.sqrt((changes**2).sum(axis=0) * (1 - 1 / len(np.unique(clusters[fitted]))))
    yardstick = np.fmax(errors, outcome.std() / np.sqrt(len(outcome)))
    return Expected(value=whole, error=errors, degrees=np.full(len(groups), np.nan), yardstick=yardstick)


def _by_lsmr(values: Array, matrix: sparse.csr_array, weights: Array) -> Array:
    from scipy.sparse.linalg import lsmr

    root, sizes = np.sqrt(weights), np.sqrt((matrix * matrix).T @ weights)
    scaled = sparse.csr_array(matrix * (1 / np.where(sizes > 0, sizes, 1)))
    weighted = sparse.csr_array(scaled * root[:, None])
    gaps = values.copy()
    for column in gaps.T:
        slopes, stop, *_ = lsmr(weighted, column * root, atol=1e-14, btol=1e-14, conlim=0, maxiter=MOST_ITERATIONS)
        if stop == 7:
            raise NoAnswerError("its own fit to the untreated rows did not converge")
        column -= scaled @ slopes
    return gaps
