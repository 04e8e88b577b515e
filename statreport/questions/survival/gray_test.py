"""Gray's test that groups have the same cumulative incidence of the event."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import tail_probability
from statreport.core.follow_up import Competition, FollowUp
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.families.solved import partial_likelihood
from statreport.questions.survival.log_rank import comparable, memberships, robust_score_test


def gray_test(fit: LikelihoodEstimates, groups: Sequence[Array], endings: Array) -> float:
    """The p-value of z' V⁻ z, where z_k = Σ_t (d_k - d R_k / R) for the events d. There is none with late entry.

    In group k, n_k are at risk, S_k is the share free of every event and F_k the event's incidence, all just before t;
    h_k = n_k / S_k, and R_k = h_k (1 - F_k). Under sampling weights or clusters it is the robust score test of Fine and
    Gray's model with a censoring curve for each group, whose score is the same z but for ties.
    """
    fitted = partial_likelihood(fit).follow_up
    if len(fitted.times) == 2:
        return np.nan
    members = memberships(groups, len(endings))
    follow_up = FollowUp.of(fitted.times, endings > 0)
    weights = members * fit.weights
    events, rivals = (
        follow_up.event_sums((weights * kind)[:, follow_up.failing]) for kind in (endings == 1, endings > 1)
    )
    at_risk = follow_up.risk_sums(weights)
    if not fit.model.sampling.robust:
        scores, variance = _scores(at_risk, events, rivals)
        contrasts, variances = comparable(variance, events.sum())
        statistic = ((contrasts @ scores) ** 2 / variances).sum()
        return float(tail_probability(statistic, len(contrasts))) if len(contrasts) else np.nan
    shares = at_risk / np.maximum(at_risk.sum(axis=0), np.finfo(float).tiny)
    spread = events.sum(axis=0)
    contrasts, _ = comparable(np.diag(shares @ spread) - (shares * spread) @ shares.T, spread.sum())
    plain = FollowUp.of(fitted.times, endings == 1, case_weights=fitted.case_weights)
    competition = Competition(endings > 1, members.argmax(axis=0), endings == 0)
    return robust_score_test(fit, groups, contrasts, replace(plain, competition=competition))


def _over(top: Array, bottom: Array) -> Array:
    """Zero where nothing is left to divide by."""
    return np.where(bottom > 1e-12, top / np.maximum(bottom, 1e-12), 0)


def _scores(at_risk: Array, events: Array, rivals: Array) -> tuple[Array, Array]:
    """z and V, from counts of the shape (groups, times).

    The common incidence F rises by d / h. With a_ik = h_i (δ_ik - h_k / h), and C_ik the sum of a_ik dF / (1 - F) over
    later times, an event in group k moves z_i by (a_ik + (1 - b_k) C_ik) / h_k and a competing one by -b_k C_ik / h_k,
    where b_k = (1 - F) / S_k just after it. V sums their products over the h_k dF expected events and the observed
    competing ones, each lessened for ties.
    """
    after = np.cumprod(1 - _over(events + rivals, at_risk), axis=1)
    before = np.pad(after, ((0, 0), (1, 0)), constant_values=1)[:, :-1]
    rises = before * _over(events, at_risk)
    sizes = _over(at_risk, before)
    remaining = sizes * (1 - np.cumsum(rises, axis=1) + rises)
    failed, everyone = events.sum(axis=0), sizes.sum(axis=0)
    scores = events.sum(axis=1) - _over(remaining, remaining.sum(axis=0)) @ failed
    common = _over(failed, everyone)
    spared = 1 - np.cumsum(common)
    hazard = _over(common, spared + common)
    variance = np.zeros((len(sizes), len(sizes)))
    for group, size in enumerate(sizes):
        direct = -sizes * _over(size, everyone)
        direct[group] += size
        running = np.cumsum(direct * hazard, axis=1)
        later = running[:, -1:] - running
        ratio = _over(spared, after[group])
        by_event, by_rival = direct + (1 - ratio) * later, ratio * later
        untied = 1 - _over(np.maximum(failed - 1, 0), everyone * before[group] - 1)
        variance += (by_event * untied * _over(common, size)) @ by_event.T
        untied = 1 - _over(np.maximum(rivals[group] - 1, 0), at_risk[group] - 1)
        variance += (by_rival * untied * _over(rivals[group], size**2)) @ by_rival.T
    return scores, variance
