"""The log-rank test of the groups that the Kaplan-Meier curves show."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import tail_probability
from statreport.core.follow_up import FollowUp
from statreport.core.matrix import Matrix
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.families.solved import partial_likelihood


def log_rank(fit: LikelihoodEstimates, groups: Sequence[Array]) -> float:
    """The p-value of (O - E)' V⁻ (O - E), with each group's observed and expected events summed over the event times.

    At a time with d events among n at risk, of whom the groups have shares s, E = d s and V = d (n - d) / (n - 1)
    (diag(s) - s s'). Under sampling weights or clusters it is the score test with their variance.
    """
    stratified = partial_likelihood(fit).follow_up
    follow_up = FollowUp.of(stratified.times, stratified.events, case_weights=stratified.case_weights)
    weights = memberships(groups, len(fit.weights)) * fit.weights
    at_risk = follow_up.risk_sums(weights)
    failed = follow_up.event_sums(weights[:, follow_up.failing])
    everyone = at_risk.sum(axis=0)
    shares = at_risk / np.where(everyone > 0, everyone, 1)
    spread = failed.sum(axis=0)
    sampling = fit.model.sampling
    if not sampling.robust:
        spread = spread * (everyone - spread) / np.maximum(everyone - 1, 1)
    contrasts, variances = comparable(np.diag(shares @ spread) - (shares * spread) @ shares.T, failed.sum())
    if sampling.robust:
        return robust_score_test(fit, groups, contrasts, follow_up)
    excess = contrasts @ (failed.sum(axis=1) - shares @ failed.sum(axis=0))
    return float(tail_probability((excess**2 / variances).sum(), len(contrasts))) if len(contrasts) else np.nan


def memberships(groups: Sequence[Array], rows: int) -> Array:
    members = np.zeros((len(groups), rows))
    for member, of_group in zip(members, groups, strict=True):
        member[of_group] = 1
    return members


def comparable(variance: Array, events: float) -> tuple[Array, Array]:
    """Independent contrasts of the groups, and their variances. One that is never at risk beside another is in none."""
    values, directions = np.linalg.eigh(variance)
    compared = values > 1e-10 * events
    return directions[:, compared].T, values[compared]


def robust_score_test(
    fit: LikelihoodEstimates, groups: Sequence[Array], contrasts: Array, follow_up: FollowUp
) -> float:
    """The p-value of those contrasts in a partial likelihood of the groups alone, by the sampling scheme's variance."""
    sampling, likelihood = fit.model.sampling, partial_likelihood(fit)
    if not len(contrasts) or min(sampling.on_rows(rows).units for rows in groups) < 2:
        return np.nan
    members = memberships(groups, len(fit.weights))
    weights = members * fit.weights
    matrix = Matrix(np.vstack([np.ones(len(fit.weights)), contrasts @ members]))
    null = replace(likelihood, matrix=matrix, weights=weights.sum(axis=0)[None], offset=None, follow_up=follow_up)
    return sampling.score_test(null, null.start(), np.eye(null.size)[1:], None).p_value
