"""Laplace's approximation, for any random terms: Σ w loss + u'u / 2 + log|I + Λ'Z'WZΛ| / 2, at the mode u.

W holds the rows' weighted curvatures there, so it moves with the parameters, both directly and through the mode. With
h the conditional variance of a row's random part, the last term rises by c = h W' / 2 for each unit of the row's η.
"""

from typing import NamedTuple

import numpy as np

from statreport.core.arrays import Array
from statreport.core.integrated.marginal import Marginal, MarginalTerms, Responses
from statreport.core.mixed.elimination import Elimination
from statreport.core.mixed.products import cross_products
from statreport.core.mixed.structure import RandomStructure

LEAST_CURVATURE = 1e-100
STEP = 1e-4
"""Of the differences of the gradient that give the Hessian."""


class Mode(NamedTuple):
    """The most likely random effects."""

    value: float
    """Σ w loss + u'u / 2"""
    effects: list[Array]
    """b = Λu of each tier, (effects, levels)."""
    eta: Array
    working: Array
    """Z b - loss' / loss'', whose weighted fit is the next of Newton's steps."""
    curvatures: Array
    """W"""
    elimination: Elimination


class Laplace(Marginal):
    """Of one member."""

    gives_hessians = False

    def __init__(self, responses: Responses, structure: RandomStructure) -> None:
        self.responses = responses
        self.structure = structure
        self._scores = [np.zeros((len(tier.columns), tier.levels)) for tier in structure.tiers]
        """a, with u = Λ'a. The last mode's are the start of the next."""

    def _effects(self, factor: Array, scores: list[Array]) -> list[Array]:
        covariance = factor @ factor.T
        return [covariance[tier.span, tier.span] @ a for tier, a in zip(self.structure.tiers, scores, strict=True)]

    def mode(self, theta: Array) -> Mode:
        """By Newton's method, halving any step that fails. Its value is infinite if there is none to be found."""
        responses, structure = self.responses, self.structure
        beta, entries, phi = responses.split(theta)
        factor = structure.factor(entries[None])
        fixed = beta @ responses.columns + responses.offset
        scores = accepted = self._scores
        lowest, last, moved = np.inf, np.zeros(len(fixed)), np.inf
        for attempt in range(300):
            effects = self._effects(factor[0], scores)
            random = structure.effects(effects)
            losses, slopes, curvatures = responses.density.expand(fixed + random, responses.outcome, phi)
            value = losses @ responses.weights + sum(map(np.vdot, effects, scores)) / 2
            if not attempt and not np.abs(slopes).max() < 30 * (1 + np.abs(responses.outcome).max()):
                scores = accepted = [0 * score for score in scores]  # the last mode is no guide here
                continue
            moved = np.abs(random - last).max() if np.isfinite(lowest) else np.inf
            if not value <= lowest and moved > 1e-3:
                scores = [(old + new) / 2 for old, new in zip(accepted, scores, strict=True)]
                continue
            accepted, lowest, last = scores, value, random
            curvatures = np.maximum(curvatures, LEAST_CURVATURE)
            working, weights = random - slopes / curvatures, curvatures * responses.weights
            elimination = cross_products(structure, weights, working[None]).eliminate(factor)
            if moved < 1e-6:  # and so this point is within about 1e-12 of the mode
                self._scores = scores
                return Mode(value, effects, fixed + random, working, weights, elimination)
            scores = elimination.scores(np.ones(1))
        return Mode(np.inf, effects, fixed, working, weights, elimination)

    def expand(self, theta: Array, members: Array) -> MarginalTerms:
        responses, structure = self.responses, self.structure
        density, outcome = responses.density, responses.outcome
        _, entries, phi = responses.split(theta[0])
        factor = structure.factor(entries[None])
        mode = self.mode(theta[0])
        variances = mode.elimination.row_variances()
        drift = variances * density.steepening(mode.eta, outcome, phi) / 2  # c / W
        rows = np.vstack([mode.working, drift, responses.columns])
        elimination = cross_products(structure, mode.curvatures, rows).eliminate(factor)
        # With t the working response and d the drift, the gradient is that of log|V| / 2 + t'V⁻¹(t / 2 - d), W held.
        mixing = np.pad([[1.0, -1.0], [-1.0, 0.0]], (0, len(responses.columns)))
        by_entries = elimination.slopes(mixing[None])[0][structure.free] / 2
        gradient = np.append(elimination.reduced[0, 1, 2:] - elimination.reduced[0, 0, 2:], by_entries)
        if density.extras:
            scores = elimination.scores(np.eye(len(rows))[1])
            absorbed = structure.effects(self._effects(factor[0], scores))
            direct, across, _, steepening = density.by_extra(mode.eta, outcome, phi)
            by_phi = responses.weights @ (direct - across * absorbed) + mode.curvatures @ (variances * steepening) / 2
            gradient = np.append(gradient, by_phi)
        return MarginalTerms(mode.value + mode.elimination.log_determinant / 2, gradient[None], np.zeros(0))

    def hessians(self, theta: Array, members: Array) -> Array:
        steps = STEP * np.eye(theta.shape[1])
        gradients = [self.expand(theta + step, members).gradient[0] for step in (*steps, *-steps)]
        above, below = np.split(np.array(gradients), 2)
        hessian = (above - below) / (2 * STEP)
        return np.asarray((hessian + hessian.T)[None] / 2)
