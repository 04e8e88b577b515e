"""Gray's test, from statsmodels' curves of each group."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from statreport.crosscheck.claim import Array
from statreport.crosscheck.peers.cox_peer import ranked_times
from statreport.crosscheck.survival_curves import FollowedRows


def _ratio(top: Array, bottom: Array) -> Array:
    return np.asarray(np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=bottom > 1e-12))


def _described(group: FollowedRows, moments: Array) -> list[Array]:
    """At each moment: those at risk, the events of both kinds, S before and after, and F before. Times are ranks."""
    counts = [
        np.bincount(group.times[:, 0], group.weights * counted, moments[-1] + 1)
        for counted in (group.endings >= 0, group.endings == 1, group.endings > 1)
    ]
    counts[0] = counts[0][::-1].cumsum()[::-1]
    curves: list[Array] = [np.ones(len(moments)), np.ones(len(moments)), np.zeros(len(moments))]
    if group.endings.any():
        free, incidence = group.survival(), group.incidence(group.endings == 1)
        curves = [free.at(moments - 0.5)[0], free.at(moments)[0], incidence.at(moments - 0.5)[0]]
    return [*(count[moments] for count in counts), *curves]


def gray_p(everyone: FollowedRows, groups: Sequence[Array]) -> float:
    """Of independent rows without late entry: each group's events less those expected in the subdistribution's risk
    sets, against the sum over groups and kinds of event of ∫ g g' d<M>, for the slope g of the scores in each count.
    """
    ranks = ranked_times(everyone.times, everyone.endings > 0)[1]
    moments = np.unique(ranks[everyone.endings > 0])
    parts = (
        FollowedRows(times=ranks[rows, None], endings=everyone.endings[rows], weights=everyone.weights[rows])
        for rows in groups
    )
    at_risk, events, others, before, after, incidence = np.stack([_described(part, moments) for part in parts], axis=1)
    uncensored = _ratio(at_risk, before)
    exposed = uncensored * (1 - incidence)
    failed, total = events.sum(axis=0), uncensored.sum(axis=0)
    excess = (events - failed * _ratio(exposed, exposed.sum(axis=0))).sum(axis=1)
    step = _ratio(failed, total)
    left = 1 - step.cumsum()
    variance = np.zeros((len(groups), len(groups)))
    for group, own in enumerate(np.eye(len(groups))):
        now = uncensored[group] * (own[:, None] - _ratio(uncensored, total))
        carried = now * _ratio(step, left + step)
        to_come = carried[:, ::-1].cumsum(axis=1)[:, ::-1] - carried
        through_survival = to_come * _ratio(left, after[group])
        for slopes, count, tied, among in (
            (now + to_come - through_survival, uncensored[group] * step, failed, total * before[group]),
            (through_survival, others[group], others[group], at_risk[group]),
        ):
            spread = count * np.where((tied > 1) & (among > 1 + 1e-12), _ratio(among - tied, among - 1), 1)
            scaled = _ratio(slopes, uncensored[group])
            variance += np.einsum("it,jt,t->ij", scaled, scaled, spread)
    sizes, axes = np.linalg.eigh(variance)
    kept = sizes > 1e-10 * failed.sum()
    statistic = ((excess @ axes)[kept] ** 2 / sizes[kept]).sum()
    return float(special.chdtrc(kept.sum(), statistic)) if kept.any() else np.nan
