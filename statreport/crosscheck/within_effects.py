"""A claim with absorbed effects, as one without: they are regressed out of its columns and outcome."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from statreport.crosscheck.claim import Array, Claim, Observations
from statreport.crosscheck.peers.peer import NoAnswerError

MOST_DUMMIES = 500
MOST_CELLS = 1_500_000
MOST_ITERATIONS = 3000


def uses_dummies(effects: Sequence[Array]) -> bool:
    levels = sum(int(codes.max()) + 1 for codes in effects)
    return levels <= MOST_DUMMIES and levels * len(effects[0]) <= MOST_CELLS


def without_effects(claim: Claim) -> Claim:
    """The claim in the residuals on the effects' dummies (Frisch-Waugh-Lovell), with the outcome's mean added back."""
    observations = claim.observations
    mean = float(np.average(observations.outcome, weights=observations.weights))
    within = _within(observations, observations.weights, mean)
    predictions = claim.reported.predictions
    reported = replace(
        claim.reported,
        predictions=None if predictions is None else predictions - (observations.outcome - within.outcome),
        resamples=[
            replace(resample, observations=_within(observations, claim.weights_in(resample), mean))
            for resample in claim.reported.resamples
        ],
    )
    counts = [len(np.unique(codes[observations.weights > 0])) - 1 for codes in observations.effects]
    nested = [_is_nested(codes, claim.sampling.clusters) for codes in observations.effects]
    model = replace(claim.model, absorbed=sum(counts), nested=int(np.dot(counts, nested)))
    return replace(claim, observations=within, model=model, reported=reported)


def _is_nested(codes: Array, clusters: Array | None) -> bool:
    return clusters is not None and len(np.unique(codes * (clusters.max() + 1) + clusters)) == len(np.unique(codes))


def _within(observations: Observations, weights: Array, mean: float) -> Observations:
    rows = np.flatnonzero(weights)
    values = np.column_stack([observations.read_columns(rows), observations.outcome[rows]])
    values -= np.average(values, axis=0, weights=weights[rows])
    effects = [np.unique(codes[rows], return_inverse=True)[1] for codes in observations.effects]
    dummies = sparse.hstack(
        [sparse.csr_array((np.ones(len(rows)), (np.arange(len(rows)), codes))) for codes in effects]
    )
    residuals = np.ones((len(weights), values.shape[1]))
    if uses_dummies(observations.effects):
        residuals[rows, 1:] = residuals_on(values[:, 1:], dummies.toarray(), weights[rows])
    else:
        residuals[rows, 1:] = _by_lsmr(values[:, 1:], dummies.tocsr(), weights[rows])
    return Observations(
        read_columns=lambda some: residuals[some, :-1], outcome=residuals[:, -1] + mean, weights=weights
    )


def residuals_on(values: Array, regressors: Array, weights: Array) -> Array:
    """By statsmodels. The regressors are about 1 in size, and may be redundant."""
    from scipy import linalg
    from statsmodels.regression.linear_model import WLS

    # statsmodels' own pseudo-inverse can take the rounding in a redundant column for information.
    triangle, order = linalg.qr(regressors[weights > 0], mode="r", pivoting=True)
    independent = regressors[:, order[: np.count_nonzero(np.abs(np.diag(triangle)) > 1e-8)]]
    parameters = WLS(values, independent, weights, hasconst=False).fit().params
    return np.asarray(values - independent @ np.reshape(parameters, (independent.shape[1], -1)))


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
