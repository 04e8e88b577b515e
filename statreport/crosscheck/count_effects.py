"""A Poisson claim with absorbed effects, as one without. The check fits the effects itself and makes them an offset.

Its columns are their residuals on the effects' dummies under the weights w μ, so that their information and scores
are those of the whole model. The intercept is then zero.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from statreport.crosscheck.claim import Array, Observations
from statreport.crosscheck.dummy_regression import dummies_of, independent, less_dummies, residuals_on, uses_dummies
from statreport.crosscheck.peers.peer import NoAnswerError

MOST_PASSES = 40


def with_fitted_effects(observations: Observations, weights: Array) -> Observations:
    counts = observations.outcome
    counted = np.all([np.bincount(codes, weights * counts)[codes] > 0 for codes in observations.effects], axis=0)
    rows = np.flatnonzero(weights * counted)
    columns = observations.read_columns(rows)[:, 1:]
    offset = np.zeros(len(rows)) if observations.offset is None else observations.offset[rows]
    dummies, direct = dummies_of(observations.effects, rows), uses_dummies(observations.effects)
    scaled = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    fit = _by_statsmodels if direct else _by_reweighting
    eta, slopes = fit(counts[rows].astype(float), scaled, dummies, offset, weights[rows])
    within = np.zeros((len(weights), columns.shape[1] + 1))
    within[:, 0] = 1
    within[rows, 1:] = less_dummies(scaled, dummies, weights[rows] * np.exp(eta), direct)
    offsets = np.full(len(weights), eta.min() - 40)  # a level without a count has a mean of zero
    offsets[rows] = eta - within[rows, 1:] @ slopes
    within[:, 1:] *= columns.std(axis=0)
    return replace(observations, read_columns=within.__getitem__, weights=weights, offset=offsets, effects=())


def _by_statsmodels(
    counts: Array, columns: Array, dummies: sparse.csr_array, offset: Array, weights: Array
) -> tuple[Array, Array]:
    """The linear predictors and the slopes."""
    from statsmodels.genmod.families import Poisson
    from statsmodels.genmod.generalized_linear_model import GLM

    whole = np.hstack([columns, independent(dummies.toarray(), weights)])
    model = GLM(counts, whole, Poisson(), offset=offset, var_weights=weights, hasconst=False)
    result = model.fit(tol=1e-9, tol_criterion="params", maxiter=MOST_PASSES)
    if not result.converged:
        raise NoAnswerError("statsmodels found no finite fit of the absorbed effects")
    return whole @ result.params + offset, np.asarray(result.params[: columns.shape[1]])


def _by_reweighting(
    counts: Array, columns: Array, dummies: sparse.csr_array, offset: Array, weights: Array
) -> tuple[Array, Array]:
    """The same by repeated least squares, where the dummies are too many to hold."""
    eta = np.log((counts + counts.mean()) / 2)
    for _ in range(MOST_PASSES):
        means = np.exp(eta)
        shares = weights * means / means.mean()
        working = eta + counts / means - 1
        within = less_dummies(np.column_stack([columns, working - offset]), dummies, shares, direct=False)
        left = residuals_on(within[:, -1:], within[:, :-1], shares)[:, 0] if columns.size else within[:, -1]
        eta, before = working - left, eta
        if np.abs(eta - before).max() < 1e-6:
            return eta, np.linalg.lstsq(within[:, :-1], within[:, -1] - left, rcond=None)[0]
    raise NoAnswerError("its own fit of the absorbed effects did not converge")
