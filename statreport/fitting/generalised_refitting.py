"""Resamples of a mixed model of events or counts: of its outermost groups, or where groups cross, from the model."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg

from statreport.core.arrays import Array
from statreport.core.integrated.densities import EventDensity
from statreport.core.integrated.fit import climb, failures, on_rows
from statreport.core.integrated.infinite_part import at_limit, find_limits, finite_part, resized
from statreport.core.integrated.marginal import Responses
from statreport.core.integrated.quadrature import NODES, Quadrature
from statreport.core.mixed.structure import RandomStructure
from statreport.core.separation import Limit
from statreport.estimates.draws import Refits
from statreport.fitting.mixed_estimator import SimulatingRefitter

TOLERANCE = 1e-6
UPDATED = 1e-8
"""The tolerance where the Hessian is only updated from the gradients, and so may understate what is left."""
UNMOVED = 0.02


@dataclass(frozen=True, kw_only=True)
class GeneralisedMixedRefitter(SimulatingRefitter):
    responses: Responses
    structure: RandomStructure
    theta: Array
    hessian: Array
    """At `theta`."""
    nodes: int | None

    @property
    def most_at_once(self) -> int:
        return 125 if self.nodes else 25

    def __call__(self, weights: Array, share: float) -> Refits:
        weights = weights.astype(float)
        theta, failed = np.zeros((len(weights), len(self.theta))), np.zeros(len(weights), bool)
        limits: dict[int, Limit] = {}
        alone = list(range(len(weights)))
        if self.nodes:
            alone = sorted(find_limits(self.responses, weights))
            if len(together := np.setdiff1d(np.arange(len(weights)), alone)):
                theta[together], failed[together] = self._together(weights[together])
        for member in alone:
            if self.structure.outermost is None:
                problem = self._simulated(self.generator(member))
            else:
                problem = self._repeated(weights[member])
            theta[member], failed[member], limit = self._alone(*problem)
            limits |= {member: limit} if limit else {}
        return self.readout(theta, limits, failed)

    @cached_property
    def _start(self) -> Array:
        """The estimate's finite part, moved off any boundary."""
        start = self.theta.copy()
        if limit := find_limits(self.responses, self.responses.weights[None]).get(0):
            start -= resized(limit, len(self.responses.columns), len(start)).projector @ start
        scales = np.append(np.equal(*self.structure.free), [True] * self.responses.density.extras)
        places = len(self.responses.columns) + np.flatnonzero(scales)
        start[places] = np.maximum(start[places], 0.1)
        return start

    def _copies(self, weights: Array) -> Array:
        """How often a member holds each of the outermost groups."""
        codes = self.structure.tiers[-1].codes
        return np.rint(np.bincount(codes, weights) / np.maximum(np.bincount(codes, self.responses.weights), 1e-100))

    def _together(self, weights: Array) -> tuple[Array, Array]:
        tier = self.structure.tiers[0]
        quadrature = Quadrature(self.responses, tier.codes, tier.columns[0], np.array(list(map(self._copies, weights))))
        quadrature.nodes = NODES[max(NODES.index(self.nodes) - 3, 0)]
        with np.errstate(all="ignore"):
            found = quadrature.maximise(np.tile(self._start, (len(weights), 1)), TOLERANCE, UNMOVED)
        return found.theta, failures(found, self.responses)

    def _repeated(self, weights: Array) -> tuple[Responses, RandomStructure]:
        copies = self._copies(weights).astype(int)[self.structure.tiers[-1].codes]
        rows = np.repeat(np.arange(len(copies)), copies)
        return self.responses.on_rows(rows), on_rows(
            self.structure, rows, np.arange(len(rows)) - rows.searchsorted(rows)
        )

    def _simulated(self, generator: np.random.Generator) -> tuple[Responses, RandomStructure]:
        """Each case has an outcome of its own, so a row of events becomes two, and a weighted count several."""
        responses, density = self.responses, self.responses.density
        beta, entries, phi = responses.split(self.theta)
        eta = (
            beta @ responses.columns + responses.offset + self.structure.draw(self.structure.factor(entries), generator)
        )
        if isinstance(density, EventDensity):
            events = density.draw(eta, phi, responses.weights, generator)
            weights = np.concatenate([responses.weights - events, events])
            outcome, rows = np.divmod(np.flatnonzero(weights), len(eta))
            weights = weights[weights > 0]
        else:
            rows = np.repeat(np.arange(len(eta)), responses.weights.astype(int))
            weights = np.ones(len(rows))
            outcome = density.draw(eta[rows], phi, weights, generator)
        drawn = replace(responses.on_rows(rows), outcome=outcome.astype(float), weights=weights)
        return drawn, on_rows(self.structure, rows, 0 * rows)

    def _alone(self, responses: Responses, structure: RandomStructure) -> tuple[Array, bool, Limit | None]:
        limit = find_limits(responses, responses.weights[None]).get(0)
        responses, informed = finite_part(responses, limit)
        if not informed.size:
            return self.theta, True, None
        embedding = linalg.block_diag(informed, np.eye(len(self.theta) - len(informed)))
        guess = (embedding.T @ self.hessian @ embedding)[None]
        found = climb(responses, structure, self._start @ embedding, TOLERANCE if self.nodes else UPDATED, guess)[0]
        limit = limit and resized(limit, len(informed), len(self.theta))
        theta = at_limit(embedding @ found.theta[0], limit, self.readout.basis.matrix.reach)
        return theta, bool(failures(found, responses)[0]), limit
