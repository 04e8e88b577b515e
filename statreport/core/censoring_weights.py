"""Fine and Gray's weights: a row that ended in a competing event at T stays at risk at t > T, with G(t-) / G(T-).

G is the Kaplan-Meier estimate of staying uncensored in the row's cell, which is its group within its stratum. The
weight is a factor of the row times a factor of the risk set, so sums over risk sets need no row for each pair.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.follow_up import SAME_TIME, Bins, FollowUp

NONE_LEFT = 1e-13


@dataclass(frozen=True, kw_only=True)
class Lingering:
    """One group's rows with a competing event."""

    rows: Array
    follow_up: FollowUp
    """Their further risk sets: from the end of their own follow-up to the end of their stratum."""
    first: Array
    passed: Array
    """For each risk set, the range of the times of censoring that come before it in this group's cell."""


@dataclass(frozen=True)
class CensoringPlan:
    """What the weights of the rows do not change."""

    losses: FollowUp
    """With censoring as the event. At a tied time, the other endings come first."""
    groups: list[Lingering]

    @classmethod
    def of(cls, follow_up: FollowUp) -> Self:
        competition = follow_up.competition
        assert competition
        distinct, places = np.unique(follow_up.times[-1], return_inverse=True)
        slack = SAME_TIME * float(np.median(follow_up.set_times)) if follow_up.sets else 0.0
        ranks = 2 * np.cumsum(np.diff(distinct, prepend=-np.inf) > slack)
        span, count = int(ranks[-1]) + 2, int(competition.groups.max()) + 1
        censored = competition.censored
        losses = FollowUp.of((ranks[places] + censored)[None], censored, follow_up.strata * count + competition.groups)
        keys = losses.set_strata * span + losses.set_times
        set_ranks = ranks[np.searchsorted(distinct, follow_up.set_times)]
        groups = []
        for group in np.unique(competition.groups[competition.rows]).tolist():
            rows = np.flatnonzero(competition.rows & (competition.groups == group))
            strata = follow_up.strata[rows]
            further = replace(
                follow_up,
                times=follow_up.times[:, rows],
                events=follow_up.events[rows],
                strata=strata,
                case_weights=None,
                competition=None,
                enter=follow_up.leave[rows],
                leave=np.searchsorted(follow_up.set_strata, strata, side="right"),
            )
            origins = (follow_up.set_strata * count + group) * span
            first, passed = np.searchsorted(keys, [origins, origins + set_ranks])
            groups.append(Lingering(rows=rows, follow_up=further, first=first, passed=passed))
        return cls(losses, groups)


class Uncensored:
    """G(t) = Π (1 - c) over the times of censoring, where c is the weighted share lost. One for each member."""

    def __init__(self, follow_up: FollowUp, weights: Array) -> None:
        if "censoring" not in follow_up.prepared:
            follow_up.prepared["censoring"] = CensoringPlan.of(follow_up)
        plan: CensoringPlan = follow_up.prepared["censoring"]
        self.losses, self.groups = plan.losses, plan.groups
        lost = self.losses.event_sums(weights.take(self.losses.failing, axis=1))
        self.at_risk = np.where(lost > 0, np.maximum(self.losses.risk_sums(weights), lost), 1)
        self.shares = lost / self.at_risk
        self.logs = np.zeros((len(weights), self.losses.sets + 1))
        np.cumsum(np.log(np.maximum(1 - self.shares, NONE_LEFT)), axis=1, out=self.logs[:, 1:])

    def _between(self, first: Array, passed: Array) -> Array:
        """Exactly zero once all are lost: any weight at all would give a separated model a finite optimum."""
        left = np.exp(self.logs.take(passed, axis=1) - self.logs.take(first, axis=1))
        return np.where(left > 2 * NONE_LEFT, left, 0)

    def at_sets(self, group: Lingering) -> Array:
        """G(t-), (members, risk sets)."""
        return self._between(group.first, group.passed)

    def row_factors(self, group: Lingering) -> Array:
        """1 / G(T-), (members, the group's rows). Only a row without weight can outlast its cell."""
        left = self._between(self.losses.enter[group.rows], self.losses.leave[group.rows])
        return np.where(left > 0, 1 / np.maximum(left, NONE_LEFT), 0)

    def slopes(self, by_rows: list[Array], by_sets: list[Array]) -> Array:
        """For a batch of one: how each row's weight moves, through G, a sum over pairs of a lingering row and a set.

        Each group gives that sum's parts by row and by set. With q(u) the part of the pairs that have T ≤ u < t, it is
        -Σ_u q(u) (dN(u) - Y(u) c(u)) / (n(u) (1 - c(u))), where dN marks the row's loss and Y its being among the n.
        """
        losses = self.losses
        of_rows = np.zeros((1, len(losses.events)))
        changes = np.zeros((1, losses.sets + 1))
        for group, by_row, by_set in zip(self.groups, by_rows, by_sets, strict=True):
            of_rows[:, group.rows] = by_row
            for places, sign in ((group.first, 1), (group.passed, -1)):
                changes += sign * Bins(places, losses.sets + 1, 1).sums(by_set)
        spanning = np.cumsum(changes, axis=1)[:, :-1] - losses.risk_sums(of_rows)
        left = 1 - self.shares
        per_loss = np.where(left > 1e-9, spanning / (self.at_risk * np.maximum(left, 1e-9)), 0)
        slopes = losses.while_at_risk(per_loss * self.shares)
        slopes[:, losses.failing] -= per_loss[:, losses.own_set]
        return slopes
