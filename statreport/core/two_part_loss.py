"""Counts in two parts: a negative binomial f with the log mean η and α = φ², and a logit ζ that governs the zeros.

A hurdle has P(0) = σ(-ζ), and P(y) = σ(ζ) f(y) / (1 - f(0)) above it. Zero inflation has P(y) = σ(ζ) [y = 0] +
σ(-ζ) f(y). In both, a row's loss is -log f(y) if y > 0, plus a function G of ζ and of z = -log f(0).
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from statreport.core.arrays import Array, Rows, spans
from statreport.core.negative_binomial_loss import CountRows, count_cost
from statreport.core.objective import Evaluation, Geometry, Objective
from statreport.core.poisson_loss import LARGEST_LOG, overall_rate_start, without_events
from statreport.core.row_objective import TILE
from statreport.core.separating_margins import Margins, RowMargins

PAIRS = ((0, 0), (0, 1), (1, 1), (0, 2), (1, 2), (2, 2))
"""The order of the second derivatives by η, ζ and φ."""


def zero_cost(eta: Array, phi: Array) -> CountRows:
    """Its half deviance is z = -log f(0) = log(1 + α μ) / α."""
    return CountRows.of(eta, phi, np.zeros(1))


class Joint(NamedTuple):
    """G(z, ζ), and its derivatives."""

    value: Array
    by_z: Array
    by_logit: Array
    by_z_twice: Array
    across: Array
    by_logit_twice: Array


class Mixing(ABC):
    """How the logit and the negative binomial make one distribution."""

    truncated: bool
    """Whether zeros come from the logit alone."""

    @abstractmethod
    def joint(self, z: Array, logit: Array, positive: Array) -> Joint: ...

    @abstractmethod
    def log_scale(self, eta: Array) -> tuple[Array, Array]:
        """log c, where P(y) = c f(y) for every y > 0, so that the mean is c μ; and its slopes by η, ζ and φ.

        `eta` has those three along its last axis but one, and so have the slopes.
        """


class Truncation(Mixing):
    truncated = True

    def joint(self, z: Array, logit: Array, positive: Array) -> Joint:
        reached = -np.expm1(-z)
        odds = positive * np.exp(-z) / reached
        chance = special.expit(logit)
        value = np.logaddexp(0, np.where(positive, -logit, logit)) + positive * np.log(reached)
        return Joint(value, odds, chance - positive, -odds * (1 + odds), np.zeros(1), chance * special.expit(-logit))

    def log_scale(self, eta: Array) -> tuple[Array, Array]:
        log_mean, logit, phi = np.moveaxis(eta.astype(float), -2, 0)
        none = zero_cost(log_mean, phi)
        z = none.half_deviance()
        reached = -np.expm1(-z)
        odds = np.exp(-z) / reached
        slopes = np.stack([odds * none.residual, special.expit(-logit), -odds * none.phi_slope()], axis=-2)
        return special.log_expit(logit) - np.log(reached), slopes


class Inflation(Mixing):
    truncated = False

    def joint(self, z: Array, logit: Array, positive: Array) -> Joint:
        zero = ~positive
        chance = special.expit(logit)
        excess, counted = zero * special.expit(logit + z), zero * special.expit(-logit - z)
        doubt = excess * counted
        value = np.logaddexp(0, logit) - zero * np.logaddexp(logit, -z)
        return Joint(value, counted, chance - excess, -doubt, -doubt, chance * special.expit(-logit) - doubt)

    def log_scale(self, eta: Array) -> tuple[Array, Array]:
        logit = eta[..., 1, :].astype(float)
        slopes = np.zeros(eta.shape)
        slopes[..., 1, :] = -special.expit(logit)
        return special.log_expit(-logit), slopes


def log_means(mixing: Mixing, eta: Array) -> tuple[Array, Array]:
    """The logarithm of the overall mean, η + log c, and its slopes."""
    log_scale, slopes = mixing.log_scale(eta)
    slopes[..., 0, :] += 1
    return np.clip(eta[..., 0, :], -LARGEST_LOG, LARGEST_LOG) + log_scale, slopes


def part_offsets(mixing: Mixing, offset: Array) -> Array:
    """(2, rows). More time makes any count likelier, but has no bearing on whether a zero is an excess one."""
    return np.array([offset, offset * mixing.truncated])


@dataclass(frozen=True, kw_only=True)
class TwoPartObjective(Objective):
    """The parameters are the count part's coefficients, the zero part's, and φ."""

    counts: Array
    curvature: float
    mixing: Mixing
    held: Array
    """Orthonormal rows: the directions of θ that belong to terms which a part lacks. A gauge holds them at zero."""

    @property
    def vectors(self) -> int:
        return 2

    @property
    def extras(self) -> int:
        return 1

    @property
    def redundant(self) -> int:
        return len(self.held)

    @property
    def geometry(self) -> Geometry:
        return Geometry(curvature=self.curvature, bounded=False, certain_move=0.5, convex=False)

    @cached_property
    def free(self) -> Array:
        """The projector onto the other directions."""
        return np.eye(self.size) - (self.held.T @ self.held if len(self.held) else 0)

    @cached_property
    def _distinct(self) -> tuple[Array, Array]:
        return np.unique(self.counts, return_inverse=True)

    def start(self) -> Array:
        theta = overall_rate_start(self, self.counts)
        theta[:, -1] = 0.7
        return np.asarray(theta @ self.free)

    def clear_of_saddles(self, theta: Array) -> Array:
        """As for the negative binomial, φ = 0 is one."""
        least = np.maximum(self.weights @ self.counts**2, 1) ** -0.25
        moved = np.array(theta, float)
        moved[:, -1] = np.where(np.abs(theta[:, -1]) < least, least, theta[:, -1])
        return moved

    def predictor(self, theta: Array, rows: slice = slice(None)) -> Array:
        eta = self.linear_predictor(theta @ self.free, rows)
        if self.offset is not None:
            eta += part_offsets(self.mixing, self.offset[rows])
        return np.concatenate([eta, np.broadcast_to(theta[:, -1:, None], eta[:, :1].shape)], axis=1)

    def _derivatives(self, eta: Array, rows: slice, order: int) -> list[Array]:
        """Each row's loss; from `order` 1 its slopes by η, ζ and φ; and at 2 its second derivatives, as in PAIRS."""
        counts, phi = self.counts[rows], eta[:, 2, :1]
        positive = counts > 0
        own, none = CountRows.of(eta[:, 0], phi, counts), zero_cost(eta[:, 0], phi)
        joint = self.mixing.joint(none.half_deviance(), eta[:, 1], positive)
        distinct, places = self._distinct

        def cost(derivative: int) -> Array:
            return count_cost(distinct, phi, derivative)[:, places[rows]]

        parts = [positive * (own.half_deviance() + cost(0)) + joint.value]
        if not order:
            return parts
        z_eta, z_phi = -none.residual, none.phi_slope()
        by_phi = positive * (own.phi_slope() + cost(1)) + joint.by_z * z_phi
        parts += [joint.by_z * z_eta - positive * own.residual, joint.by_logit, by_phi]
        if order == 1:
            return parts
        along, across, extra = (
            positive * of_own + joint.by_z * of_none
            for of_own, of_none in zip(own.curvatures(), none.curvatures(), strict=True)
        )
        return [
            *parts,
            along + joint.by_z_twice * z_eta**2,
            joint.across * z_eta,
            joint.by_logit_twice,
            across + joint.by_z_twice * z_eta * z_phi,
            joint.across * z_phi,
            extra + positive * cost(2) + joint.by_z_twice * z_phi**2,
        ]

    def loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        members, width = len(theta), self.matrix.width
        places = (slice(0, width), slice(width, 2 * width), slice(2 * width, None))
        losses, gradient = np.zeros(members), np.zeros(theta.shape)
        second = np.zeros((members, self.size, self.size) if hessian else 0)
        for rows in spans(self.matrix.rows, max(256, TILE // members)):
            columns = self.matrix.columns[:, rows]
            multipliers = (columns, columns, np.ones((1, columns.shape[1])))
            with np.errstate(over="ignore", invalid="ignore"):  # a trial step that overflows is taken back
                derivatives = self._derivatives(self.predictor(theta, rows), rows, 1 + hessian)
                parts = [part * self.weights[:, rows] for part in derivatives]
                losses += parts[0].sum(axis=1)
                for place, multiplier, slopes in zip(places, multipliers, parts[1:4], strict=True):
                    gradient[:, place] += slopes @ multiplier.T
                for (first, other), bends in zip(PAIRS, parts[4:], strict=False):
                    if other == 2:
                        second[:, places[first], -1] += bends @ multipliers[first].T
                    elif bends.any():
                        second[:, places[first], places[other]] += self._grams(bends, rows)
        if hessian:
            second = np.triu(second) + np.triu(second, 1).transpose(0, 2, 1)
        if len(self.held):
            stiffness = self.totals[:, None, None] * (self.held.T @ self.held)
            pull = (stiffness @ theta[:, :, None])[:, :, 0]
            losses, gradient = losses + (pull * theta).sum(axis=1) / 2, gradient @ self.free + pull
            second = self.free @ second @ self.free + stiffness if hessian else second
        return Evaluation(losses if value else np.zeros(0), gradient, second)

    def _grams(self, weights: Array, rows: slice) -> Array:
        """For weights of either sign."""
        if self.matrix.batches_well(len(weights)):
            return self.matrix.grams(weights, rows)
        columns = self.matrix.columns[:, rows]
        return np.array([(columns * weighting) @ columns.T for weighting in weights])

    def row_losses(self, eta: Array) -> Array:
        phi, positive = eta[:, 2], self.counts > 0
        own = CountRows.of(eta[:, 0], phi, self.counts).half_deviance() + count_cost(self.counts, phi, 0)
        z = zero_cost(eta[:, 0], phi).half_deviance()
        return np.asarray(positive * own + self.mixing.joint(z, eta[:, 1], positive).value)

    def held_out_loss(self, eta: Array, testing: Array) -> Array:
        return (self.row_losses(eta) * testing).sum(axis=1)

    def row_slopes(self, theta: Array) -> Array:
        return np.vstack(self._derivatives(self.predictor(theta), slice(None), 1)[1:])

    def scores(self, slopes: Array, rows: Rows = slice(None)) -> Array:
        return np.asarray(self.free @ np.array(list(super().parameter_scores(slopes, rows))))

    def parameter_scores(self, slopes: Array, rows: Rows = slice(None)) -> Iterator[Array]:
        return iter(self.scores(slopes, rows))

    def information_roots(self, theta: Array) -> Callable[[Rows], Array]:
        """Of each linear predictor's own second derivative, where that is positive."""
        bends = self._derivatives(self.predictor(theta), slice(None), 2)[4:]
        sizes = np.sqrt(np.maximum(np.vstack([bends[0], bends[2]]), 0)).T
        return lambda rows: self.roots_through(sizes[rows, :, None] * np.eye(2, 3), rows) @ self.free

    def stated_extras(self, extras: Array) -> Array:
        return np.abs(extras)

    def margins(self) -> Margins:
        return PartMargins(self)

    def absent(self, weights: Array) -> Array:
        return np.repeat(without_events(self.counts, weights), 2, axis=1)

    def on_rows(self, rows: Array) -> Self:
        return self._restricted(rows, counts=self.counts[rows])


class PartMargins(RowMargins):
    """Those that can only gain by growing: -η of the least count, and ζ towards the row's own side; then φ, held."""

    def __init__(self, objective: TwoPartObjective) -> None:
        super().__init__(objective.matrix, 2)
        counts, truncated = objective.counts, objective.mixing.truncated
        self.sides = np.where((counts > 0) == truncated, 1.0, -1.0)
        self.present = np.tile(objective.weights[0] > 0, (3, 1))
        self.present[0] &= counts >= truncated
        self.separable = self.present & np.array([counts == truncated, counts >= 0, counts < 0])

    def signs(self, kinds: Array, rows: Array) -> Array:
        return np.eye(3)[kinds] * np.where(kinds == 1, self.sides[rows], -1.0)[:, None]
