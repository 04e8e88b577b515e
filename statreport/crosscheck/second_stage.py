"""A claim with instruments, as one of least squares: statsmodels fits both stages, one after the other."""

from dataclasses import replace

import numpy as np

from statreport.crosscheck.claim import Array, Claim, Observations
from statreport.crosscheck.dummy_regression import residuals_on
from statreport.crosscheck.within_effects import without_effects


def as_second_stage(claim: Claim) -> Claim:
    """Its columns are the first stage's fits X̂, and its outcome is X̂ b + (y - X b), with b the regression of y on X̂.

    Least squares on those gives b again, with the residuals y - X b that the errors must rest on.
    """
    claim = without_effects_in_both(claim)
    resamples = [
        replace(resample, observations=_projected(claim, resample.observations, claim.weights_in(resample)))
        for resample in claim.reported.resamples
    ]
    projected = _projected(claim, None, claim.observations.weights)
    return replace(claim, observations=projected, reported=replace(claim.reported, resamples=resamples))


def without_effects_in_both(claim: Claim) -> Claim:
    """The first stage's columns are scaled first, so that what absorbed effects leave can be told from rounding."""
    width, observations = claim.model.columns, claim.observations
    both = observations.read_columns(np.arange(len(observations.weights)))
    both[:, width:] = standardised(both[:, width:], claim.model.intercept)[0]
    claim = replace(claim, observations=replace(observations, read_columns=lambda rows: both[rows]))
    return without_effects(claim) if observations.effects else claim


def standardised(values: Array, intercept: bool) -> tuple[Array, Array]:
    """Within ±1, and centred but for the intercept; and the scale."""
    centred = values - values.mean(axis=0) * intercept * (np.arange(values.shape[1]) > 0)
    scale = np.abs(centred).max(axis=0)
    return centred / np.where(scale > 0, scale, 1), scale


def _projected(claim: Claim, of_resample: Observations | None, weights: Array) -> Observations:
    from statsmodels.regression.linear_model import WLS

    observations, intercept = of_resample or claim.observations, claim.model.intercept
    raw, instruments = np.hsplit(observations.read_columns(np.arange(len(weights))), [claim.model.columns])
    columns, scale = standardised(raw, intercept)
    if intercept:  # absorbing has swept out the first stage's
        instruments[:, 0] = 1
    left = residuals_on(columns, instruments, weights)
    slopes = WLS(observations.outcome, columns - left, weights, hasconst=False).fit().params
    fitted, outcome = raw - left * scale, observations.outcome - left @ slopes
    return replace(observations, read_columns=lambda rows: fitted[rows], outcome=outcome, weights=weights)
