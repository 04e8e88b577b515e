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
    likelihood = partial_likelihood(fit)
    stratified = likelihood.follow_up
    follow_up = FollowUp.of(stratified.times, stratified.events, case_weights=stratified.case_weights)
    members = np.zeros((len(groups), len(fit.weights)))
    for member, rows in zip(members, groups, strict=True):
        member[rows] = 1
    weights = members * fit.weights
    at_risk = follow_up.risk_sums(weights)
    failed = follow_up.event_sums(weights[:, follow_up.failing])
    everyone = at_risk.sum(axis=0)
    shares = at_risk / np.where(everyone > 0, everyone, 1)
    spread = failed.sum(axis=0)
    sampling = fit.model.sampling
    if not sampling.robust:
        spread = spread * (everyone - spread) / np.maximum(everyone - 1, 1)
    values, directions = np.linalg.eigh(np.diag(shares @ spread) - (shares * spread) @ shares.T)
    # A group that is never at risk beside another cannot be compared.
    compared = values > 1e-10 * failed.sum()
    if not compared.any():
        return np.nan
    contrasts = directions[:, compared].T
    if not sampling.robust:
        excess = contrasts @ (failed.sum(axis=1) - shares @ failed.sum(axis=0))
        return float(tail_probability((excess**2 / values[compared]).sum(), len(contrasts)))
    if min(sampling.on_rows(rows).units for rows in groups) < 2:
        return np.nan
    matrix = Matrix(np.vstack([np.ones(len(fit.weights)), contrasts @ members]))
    null = replace(likelihood, matrix=matrix, weights=weights.sum(axis=0)[None], offset=None, follow_up=follow_up)
    return sampling.score_test(null, null.start(), np.eye(null.size)[1:], None).p_value
