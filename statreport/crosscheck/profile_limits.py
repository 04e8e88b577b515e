"""A profile limit is right if the peer's likelihood, maximised with the estimate held there, has fallen far enough.

The root of twice the fall must be the normal quantile. Its distance from that is about the limit's, in standard errors.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from statreport.crosscheck.claim import Array, ProfileLimits
from statreport.crosscheck.likelihood import Expansion, Likelihood
from statreport.crosscheck.optimum import climb
from statreport.crosscheck.peers.peer import FAILURES
from statreport.crosscheck.tolerances import SEARCH_TOLERANCE

MOST_PASSES = 25
MOST_DOUBLINGS = 40
SETTLED = 2e-5
"""A step that promises less likelihood than this is the last."""


def limit_gaps(
    likelihood: Likelihood, optimum: Expansion, inverse: Array, functionals: Array, limits: ProfileLimits
) -> Array:
    """|√(2 (l - l at the limit)) - z|, for each limit that could be checked."""
    values = np.concatenate([limits.lower, limits.upper])
    sides = np.repeat([-1.0, 1.0], len(functionals))
    outward = np.vstack([-functionals, functionals])
    checked = ~np.isnan(values) & outward.any(axis=1)
    distances = (sides * values - outward @ optimum.point)[checked]
    profiles = _Profiles(
        likelihood=likelihood,
        optimum=optimum,
        inverse=inverse,
        outward=outward[checked],
        distances=distances,
        critical=float(special.ndtri((1 + limits.confidence) / 2)),
    )
    gaps = profiles.quick_gaps()
    doubtful = np.flatnonzero(~(gaps <= SEARCH_TOLERANCE))
    worst_first = doubtful[np.argsort(-gaps[doubtful])]
    gaps[doubtful] = np.nan
    for index in worst_first:
        with suppress(*FAILURES):
            gaps[index] = profiles.careful_gap(index)
        if gaps[index] > SEARCH_TOLERANCE:  # one settles the verdict, and each costs several passes
            break
    return np.asarray(gaps[~np.isnan(gaps)])


@dataclass(frozen=True, kw_only=True)
class _Profiles:
    likelihood: Likelihood
    optimum: Expansion
    inverse: Array
    outward: Array
    """For each limit, the functional that rises from the estimate towards it."""
    distances: Array
    """How far it has to rise."""
    critical: float

    @cached_property
    def variances(self) -> Array:
        return np.asarray(((self.outward @ self.inverse) * self.outward).sum(axis=1))

    @cached_property
    def paths(self) -> Array:
        """H⁻¹ f / (f' H⁻¹ f): how the parameters follow a unit rise of the functional f, to first order."""
        return np.asarray(self.outward @ self.inverse / self.variances[:, None])

    def _root(self, value: Array | float, distance: Array | float) -> Array:
        return np.asarray(np.sign(distance) * np.sqrt(2 * np.maximum(self.optimum.value - value, 0)))

    def quick_gaps(self) -> Array:
        """All limits in each pass, by steps that reuse the optimum's information; NaN where those do not settle."""
        values = np.full(len(self.distances), np.nan)
        active = np.arange(len(values))
        points = self.optimum.point + self.distances[:, None] * self.paths
        previous = np.full(len(values), np.inf)
        for _ in range(MOST_PASSES):
            if not len(active):
                break
            value, scores = self.likelihood.at_each(points[active])
            steps = scores @ self.inverse
            steps -= self.paths[active] * (steps * self.outward[active]).sum(axis=1, keepdims=True)
            points[active] += steps
            gains = (scores * steps).sum(axis=1) / 2
            settled = gains < SETTLED
            values[active[settled]] = (value + gains)[settled]
            going = ~settled & (gains < previous)
            active = active[going]
            previous = gains[going]
        return np.asarray(np.abs(self._root(values, self.distances) - self.critical))

    def careful_gap(self, index: int) -> float:
        """By full Newton fits, each twice as far out as the last, so that the likelihood cannot overflow."""
        distance = float(self.distances[index])
        reach = self.critical * float(np.sqrt(self.variances[index]))
        point = self.optimum.point
        reached = 0.0
        for doubling in range(MOST_DOUBLINGS):
            target = float(np.clip(distance, -reach * 2**doubling, reach * 2**doubling))
            if reached:
                start = self.optimum.point + (point - self.optimum.point) * target / reached
            else:
                start = point + target * self.paths[index]
            maximum = climb(self.likelihood, start, held=self.outward[index])
            root = float(self._root(maximum.value, target))
            if target == distance or abs(root) > self.critical + 1:
                return abs(root - self.critical)
            point = maximum.point
            reached = target
        return np.nan
