"""A claim with a propensity score: statsmodels fits the score, and then the model under the weights of that fit."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy import special

from statreport.crosscheck import unpenalised
from statreport.crosscheck.claim import Array, Claim, StatedScore
from statreport.crosscheck.peers.peer import FAILURES, Peer
from statreport.crosscheck.stacked_equations import estimand_weights, fitted_logits, independent_columns
from statreport.crosscheck.tolerances import TOLERANCE
from statreport.crosscheck.verdict import Difference, Reconciliation, largest_gap


def on_own_weights(claim: Claim) -> tuple[Claim, float]:
    """The claim with the check's own score, also in each resample; and how far ours is from it, in standard errors."""
    assert claim.score
    columns = independent_columns(claim.score)
    score = replace(claim.score, logits=fitted_logits(columns, claim.score.exposed, claim.score.sampled))
    information = (columns.T * score.sampled * special.expit(score.logits) * special.expit(-score.logits)) @ columns
    errors = np.sqrt((np.linalg.solve(information, columns.T).T * columns).sum(axis=1))
    gap = largest_gap(claim.score.logits, score.logits, errors)
    if score.pairs is not None:
        return claim, gap if _are_nearest(score, score.pairs) else np.inf
    weights = estimand_weights(score, score.logits)
    scale = 1 / weights.mean()
    observations = replace(claim.observations, weights=weights * scale, case_weights=weights * scale)
    resamples = []
    for resample in claim.reported.resamples:
        with suppress(*FAILURES):
            logits = fitted_logits(columns, score.exposed, resample.counts * score.sampled).clip(-30, 30)
            drawn = resample.counts * estimand_weights(score, logits) * scale
            resamples.append(replace(resample, observations=replace(observations, weights=drawn)))
    reported = replace(claim.reported, resamples=resamples)
    return replace(claim, observations=observations, reported=reported, score=score), gap


def _are_nearest(score: StatedScore, pairs: Array) -> bool:
    """Whether each pair has a row of either group, within the caliper; and no row is used twice, or has a nearer
    neighbour that was left out."""
    apart = np.abs(np.diff(score.logits[pairs])).ravel()
    slack = 1e-5 * (1 + score.logits.std())
    if len(np.unique(pairs)) < pairs.size or (score.exposed[pairs] != [True, False]).any():
        return False
    if apart.max() > 0.2 * score.logits.std(ddof=1) + slack:
        return False
    strata = np.zeros(len(score.logits), int) if score.within is None else score.within
    # Subgroups are set far apart on the line, so that none has a neighbour in another.
    line = score.logits + strata * (2 * np.ptp(score.logits) + 1)
    free = ~np.isin(np.arange(len(line)), pairs)
    for side, matched in zip((False, True), pairs.T, strict=True):
        others = np.concatenate([[-np.inf], np.sort(line[free & (score.exposed == side)]), [np.inf]])
        places = np.searchsorted(others, line[matched])
        if (np.minimum(others[places] - line[matched], line[matched] - others[places - 1]) < apart - slack).any():
            return False
    return True


def compare(claim: Claim, peer: Peer) -> Reconciliation:
    own, gap = on_own_weights(claim)
    verdict = unpenalised.compare(own, peer)
    return replace(
        verdict, differences={**verdict.differences, "propensity": Difference(gap, TOLERANCE, "statsmodels")}
    )
