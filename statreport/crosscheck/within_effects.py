"""A claim with absorbed effects, as one without: they are regressed out of its columns and outcome."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from statreport.crosscheck.claim import Array, Claim, Observations
from statreport.crosscheck.count_effects import with_fitted_effects
from statreport.crosscheck.dummy_regression import dummies_of, less_dummies, uses_dummies
from statreport.crosscheck.peers.peer import FAILURES


def without_effects(claim: Claim) -> Claim:
    """The claim in the residuals on the effects' dummies (Frisch-Waugh-Lovell), with the outcome's mean added back."""
    observations = claim.observations
    mean = float(np.average(observations.outcome, weights=observations.weights))
    removed = with_fitted_effects if observations.effects_multiply else partial(_within, mean=mean)
    within = removed(observations, observations.weights)
    predictions = claim.reported.predictions
    resamples = []
    for resample in claim.reported.resamples:
        with suppress(*FAILURES):
            resamples.append(replace(resample, observations=removed(observations, claim.weights_in(resample))))
    reported = replace(
        claim.reported,
        predictions=None if predictions is None else predictions - (observations.outcome - within.outcome),
        resamples=resamples,
    )
    counts = [len(np.unique(codes[observations.weights > 0])) - 1 for codes in observations.effects]
    nested = [any(_is_nested(codes, way) for way in claim.sampling.ways) for codes in observations.effects]
    model = replace(claim.model, absorbed=sum(counts), nested=int(np.dot(counts, nested)))
    return replace(claim, observations=within, model=model, reported=reported)


def _is_nested(codes: Array, clusters: Array) -> bool:
    return len(np.unique(codes * (clusters.max() + 1) + clusters)) == len(np.unique(codes))


def _within(observations: Observations, weights: Array, mean: float) -> Observations:
    rows = np.flatnonzero(weights)
    values = np.column_stack([observations.read_columns(rows), observations.outcome[rows]])
    values -= np.average(values, axis=0, weights=weights[rows])
    residuals = np.ones((len(weights), values.shape[1]))
    dummies, direct = dummies_of(observations.effects, rows), uses_dummies(observations.effects)
    residuals[rows, 1:] = less_dummies(values[:, 1:], dummies, weights[rows], direct)
    return Observations(
        read_columns=lambda some: residuals[some, :-1], outcome=residuals[:, -1] + mean, weights=weights
    )
