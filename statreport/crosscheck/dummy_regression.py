"""Regressing values on the dummies of absorbed effects: by statsmodels, or where they are many, by LSMR."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.peer import NoAnswerError

MOST_DUMMIES = 500
MOST_CELLS = 1_500_000
MOST_ITERATIONS = 3000


def uses_dummies(effects: Sequence[Array]) -> bool:
    levels = sum(int(codes.max()) + 1 for codes in effects)
    return levels <= MOST_DUMMIES and levels * len(effects[0]) <= MOST_CELLS


def dummies_of(effects: Sequence[Array], rows: Array) -> sparse.csr_array:
    present = [np.unique(codes[rows], return_inverse=True)[1] for codes in effects]
    places = np.arange(len(rows))
    return sparse.hstack([sparse.csr_array((np.ones(len(rows)), (places, codes))) for codes in present]).tocsr()


def less_dummies(values: Array, dummies: sparse.csr_array, weights: Array, direct: bool) -> Array:
    if not values.size:
        return values
    return residuals_on(values, dummies.toarray(), weights) if direct else _by_lsmr(values, dummies, weights)


def independent(regressors: Array, weights: Array) -> Array:
    """Without the redundant ones, whose rounding statsmodels' own pseudo-inverse can take for information."""
    from scipy import linalg

    triangle, order = linalg.qr(regressors[weights > 0], mode="r", pivoting=True)
    return regressors[:, order[: np.count_nonzero(np.abs(np.diag(triangle)) > 1e-8)]]


def residuals_on(values: Array, regressors: Array, weights: Array) -> Array:
    """By statsmodels. The regressors are about 1 in size, and may be redundant."""
    from statsmodels.regression.linear_model import WLS

    kept = independent(regressors, weights)
    parameters = WLS(values, kept, weights, hasconst=False).fit().params
    return np.asarray(values - kept @ np.reshape(parameters, (kept.shape[1], -1)))


def _by_lsmr(values: Array, dummies: sparse.csr_array, weights: Array) -> Array:
    from scipy.sparse.linalg import lsmr

    root = np.sqrt(weights)
    scaled = sparse.csr_array(dummies * root[:, None] / np.sqrt(dummies.T @ weights))
    residuals = values * root[:, None]
    for column in residuals.T:
        effects, stop, *_ = lsmr(scaled, column, atol=1e-14, btol=1e-14, conlim=0, maxiter=MOST_ITERATIONS)
        if stop == 7:
            raise NoAnswerError("its own removal of the absorbed effects did not converge")
        column -= scaled @ effects
    return np.asarray(residuals / root[:, None])
