"""OLS, Logit and MNLogit, from statsmodels' own start."""

from typing import Any

import numpy as np

from statreport.crosscheck.claim import Answer, Array, Claim, NoAnswerError

MOST_EXPANDED = 300_000


def _conditioned(matrix: Array, intercept: bool) -> tuple[Array, Array]:
    """Orthogonal columns, since statsmodels loses digits on raw ones, and the map from their coefficients back."""
    centre = matrix.mean(axis=0) * (intercept & (np.arange(matrix.shape[1]) > 0))
    centred = matrix - centre
    lengths = np.linalg.norm(centred, axis=0)
    orthogonal, triangle = np.linalg.qr(centred / lengths)
    back = np.linalg.inv(triangle) / lengths[:, None] * np.sqrt(len(matrix))
    back[0] -= centre @ back
    return orthogonal * np.sqrt(len(matrix)), back


def _fit(family: str, outcome: Array, columns: Array, weights: Array | None, **errors: Any) -> Any:
    if family == "linear":
        from statsmodels.regression.linear_model import OLS, WLS

        return (OLS(outcome, columns) if weights is None else WLS(outcome, columns, weights)).fit(**errors)
    if weights is None:
        from statsmodels.discrete.discrete_model import Logit, MNLogit

        result = (Logit if family == "logit" else MNLogit)(outcome, columns).fit(
            method="newton", maxiter=200, disp=0, **errors
        )
        converged = result.mle_retvals["converged"]
    elif family == "logit":
        from statsmodels.genmod.families import Binomial
        from statsmodels.genmod.generalized_linear_model import GLM

        result = GLM(outcome, columns, Binomial(), var_weights=weights).fit(tol=1e-12, tol_criterion="params", **errors)
        converged = result.converged
    else:
        raise NoAnswerError("statsmodels' MNLogit takes no weights")
    if not converged or not np.isfinite(result.params).all():
        raise NoAnswerError("statsmodels did not converge")
    return result


def _cases(claim: Claim, counts: Array | None) -> tuple[Array, Array | None]:
    """The rows to give statsmodels, repeated where they stand for several cases, and any weights that remain."""
    weights = claim.weights if counts is None else counts if claim.frequency else counts * claim.weights
    if (weights % 1 == 0).all() and (claim.frequency or (claim.weights == 1).all()) and weights.sum() <= MOST_EXPANDED:
        return np.repeat(np.arange(len(weights)), weights.astype(int)), None
    return np.flatnonzero(weights), weights[weights > 0]


def refit(claim: Claim, counts: Array) -> Array:
    rows, weights = _cases(claim, counts)
    columns, back = _conditioned(claim.matrix[rows], claim.intercept)
    return np.atleast_2d((back @ _fit(claim.family, claim.outcome[rows], columns, weights).params).T)


def solve(claim: Claim) -> Answer:
    columns, back = _conditioned(claim.matrix, claim.intercept)
    rows, weights = _cases(claim, None)
    linear, kind, errors = claim.family == "linear", claim.covariance, {}
    if claim.clusters is not None:
        groups = np.unique(claim.clusters[rows], return_inverse=True)[1]
        errors = {"cov_type": "cluster", "cov_kwds": {"groups": groups}}
    elif kind != "model":
        errors = {"cov_type": kind.upper() if linear else "HC0"}
    result = _fit(claim.family, claim.outcome[rows], columns[rows], weights, **errors)
    coefficients = np.atleast_2d((back @ result.params).T)
    blocks = np.kron(np.eye(len(coefficients)), back)
    variances = ((blocks @ np.asarray(result.cov_params())) * blocks).sum(axis=1).reshape(coefficients.shape)
    # Outside OLS, statsmodels gives HC0 for HC1, and always gives clusters the small-sample factor.
    cases, size = len(rows), coefficients.size
    if claim.clusters is not None and not (kind == "hc1" or (linear and kind == "model")):
        variances *= (cases - size) / (cases - 1)
    elif claim.clusters is None and kind == "hc1" and not linear:
        variances *= cases / (cases - size)
    predictions = np.atleast_2d(result.model.predict(result.params, columns).T)[-len(coefficients) :]
    same_errors = (linear or kind != "hc3") and not (claim.frequency and weights is not None)
    return Answer(
        type(result.model).__name__,
        coefficients,
        np.where(same_errors, np.sqrt(np.abs(variances)), claim.std_errors),
        predictions,
        np.sqrt(np.abs(variances)) if same_errors else None,
        float(result.llf) if weights is None else None,
    )
