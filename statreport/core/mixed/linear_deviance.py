"""The linear mixed model y = X β + Z Λ u + e, in which u and e are independent normals of variance σ².

With V = I + Z Λ Λ' Z', β and σ² follow from Λ by generalised least squares. If r² is the residuals' r' V⁻¹ r and
m = n - p, the restricted deviance is log|V| + log|X' V⁻¹ X| + m (1 + log(2π r² / m)). The full one has n for m, and no
second term.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.mixed.elimination import CrossProducts
from statreport.core.mixed.nested import NestedProducts
from statreport.core.mixed.products import cross_products
from statreport.core.mixed.satterthwaite import Satterthwaite
from statreport.core.mixed.structure import RandomStructure
from statreport.core.mixed.variance_search import Axes, Minimum, minimise

UNINFORMED = 1e-10
"""Less than this share of the columns' largest cross product is rounding."""
CENTRAL_DIFFERENCE = 1e-3
FEW_LEVELS = 200
"""With no more levels in some tier, the deviance may have several minima."""
CHEAP_SEARCH = 300
"""With no more dense effects, further starts cost little."""


class Profile(NamedTuple):
    """What follows from Λ, for each member."""

    deviance: Array
    slopes: Array
    beta: Array
    variance: Array
    """σ²"""
    unscaled: Array
    """(X' V⁻¹ X)⁻¹"""


@dataclass(frozen=True)
class LinearMixed:
    """One problem; or with `repeats`, one for each resample of the outermost of nested groups."""

    products: CrossProducts
    """Of [X; y], where y is what least squares leaves of the outcome, so that a large mean costs no digits."""
    shift: Array
    """The coefficients of that least-squares fit."""
    dense: Array
    """Each member's own cross products of [X; y]."""
    cases: Array
    repeats: Array | None = None
    restricted: bool = True

    @classmethod
    def of(cls, structure: RandomStructure, weights: Array, columns: Array, outcome: Array) -> Self:
        """A weight is a number of identical rows in the same groups."""
        weighted = columns * weights
        shift = np.linalg.pinv(weighted @ columns.T, UNINFORMED, hermitian=True) @ (weighted @ outcome)
        products = cross_products(structure, weights, np.vstack([columns, outcome - shift @ columns]))
        return cls(products, shift, products.dense[None], np.array([weights.sum()]))

    def resampled(self, weights: Array, repeats: Array, columns: Array, outcome: Array) -> Self:
        """With each outermost group there `repeats` times, which gives the rows these weights, (members, rows)."""
        stacked = np.vstack([columns, outcome - self.shift @ columns])
        dense = np.stack([weights @ (stacked * column).T for column in stacked], axis=1)
        return replace(self, dense=dense, cases=weights.sum(axis=1), repeats=repeats)

    @property
    def structure(self) -> RandomStructure:
        return self.products.structure

    @cached_property
    def _spectrum(self) -> tuple[Array, Array, Array]:
        sizes, directions = np.linalg.eigh(self.dense[:, :-1, :-1])
        return sizes[:, -1], directions, sizes <= UNINFORMED * sizes[:, -1:]

    @property
    def lacking(self) -> list[int]:
        """The members that have `null` directions."""
        return [int(member) for member in np.flatnonzero(self._spectrum[2].any(axis=1))]

    def null(self, member: int) -> Array:
        """The orthonormal directions of β about which the member's rows say nothing."""
        _, directions, lacking = self._spectrum
        return np.asarray(directions[member].T[lacking[member]])

    @cached_property
    def spare(self) -> Array:
        """m"""
        return self.cases - (~self._spectrum[2]).sum(axis=1) if self.restricted else self.cases

    @cached_property
    def _filler(self) -> Array:
        """Added to X' V⁻¹ X, it holds β at zero in the `null` directions, and adds a constant to the deviance."""
        largest, directions, lacking = self._spectrum
        return np.asarray((directions * (lacking * largest[:, None])[:, None]) @ directions.swapaxes(1, 2))

    def profile(self, factor: Array, members: Array | None = None) -> Profile:
        members = np.zeros(len(factor), int) if members is None else members
        with np.errstate(invalid="ignore", divide="ignore"):  # an exact fit has no deviance
            parts = [self._tile(factor[part], members[part]) for part in spans(len(factor), self.products.most_at_once)]
        return Profile(*map(np.concatenate, zip(*parts, strict=True)))

    def _tile(self, factor: Array, members: Array) -> Profile:
        products = self.products
        if self.repeats is not None:
            assert isinstance(products, NestedProducts)
            products = products.repeated(self.repeats[members], self.dense[members])
        elimination = products.eliminate(factor)
        reduced, spare = elimination.reduced, self.spare[members]
        information = reduced[:, :-1, :-1] + self._filler[members]
        sign, log_determinant = np.linalg.slogdet(information)
        information[~(sign > 0)] = np.eye(len(self.shift))
        unscaled = np.linalg.inv(information)
        mixture = np.ones(reduced.shape[:2])
        mixture[:, :-1] = -(unscaled @ reduced[:, :-1, -1:])[..., 0]
        variance = np.where(sign > 0, (reduced[:, -1] * mixture).sum(axis=1) / spare, np.nan)
        deviance = elimination.log_determinant + spare * (1 + np.log(2 * np.pi * variance))
        adjoint = mixture[:, :, None] * mixture[:, None] / variance[:, None, None]
        if self.restricted:
            deviance += log_determinant - self._spectrum[2][members].sum(axis=1) * np.log(self._spectrum[0][members])
            adjoint[:, :-1, :-1] += unscaled
        deviance[~np.isfinite(deviance)] = np.nan
        return Profile(deviance, elimination.slopes(adjoint), self.shift - mixture[:, :-1], variance, unscaled)

    def solve(self, near: Array | None = None) -> Minimum:
        """The best of the minima from several starts, where there may be several. The first is any `near` Λ."""
        starts = _starts(self.structure)
        if near is not None:
            starts[0] = near
        found = minimise(self.structure, lambda factor, _: self.profile(factor)[:2], starts)
        best = np.argmin(np.nan_to_num(found.value, nan=np.inf) + 1e-6 * ~found.converged)
        return Minimum(*(part[best] for part in found))

    def solve_from(self, factor: Array, tolerance: float) -> Minimum:
        """Every member's minimum, from the Λ of a like problem."""
        starts = np.tile(factor, (len(self.cases), 1, 1))
        return minimise(self.structure, lambda factor, members: self.profile(factor, members)[:2], starts, tolerance)

    def satterthwaite(self, factor: Array) -> Satterthwaite:
        """At the minimum, by the observed information, which is half the deviance's Hessian.

        The variances are the coordinates of Λ, and log σ² less its best value at that Λ. The last has the information
        m / 2 and none in common with the others. A direction without variance moves nothing, and so is held fixed.
        """
        size = self.structure.size
        axes = Axes(self.structure, factor[None])
        steps = CENTRAL_DIFFERENCE * np.vstack([np.eye(size), -np.eye(size), np.zeros(size)])
        moved, rates = axes.moved(steps[:, None])
        profile = self.profile(moved[:, 0])
        gradients = axes.gradient(profile.slopes[:, None], rates)[:, 0]
        covariances = profile.variance[:, None, None] * profile.unscaled
        hessian, slopes = (
            (part[:size] - part[size:-1]) / (2 * CENTRAL_DIFFERENCE) for part in (gradients, covariances)
        )
        curvatures, directions = np.linalg.eigh((hessian + hessian.T) / 2)
        kept = curvatures > 1e-5
        return Satterthwaite(
            covariances[-1],
            np.concatenate([np.tensordot(directions.T[kept], slopes, 1), covariances[-1:]]),
            np.diag(2 / np.append(curvatures[kept], self.spare[0])),
        )

    def effects(self, factor: Array, beta: Array) -> list[Array]:
        """Each tier's predicted effects Λ Λ' Z' V⁻¹ (y - X β), (effects, levels)."""
        scores = self.products.eliminate(factor[None]).scores(np.append(self.shift - beta, 1))
        covariance = factor @ factor.T
        return [covariance[tier.span, tier.span] @ a for tier, a in zip(self.structure.tiers, scores, strict=True)]


def _starts(structure: RandomStructure) -> Array:
    """A middling Λ; and with few levels, a small one, a large one and a fixed scatter of others."""
    middling = np.diag(np.sqrt(structure.noise / 2))[None]
    dense = 0 if structure.nested else sum(tier.levels * len(tier.columns) for tier in structure.tiers[1:])
    if structure.tiers[-1].levels > FEW_LEVELS or structure.tiers[0].levels > 10 * FEW_LEVELS or dense > CHEAP_SEARCH:
        return middling
    random = np.random.default_rng(0)
    count = min(2 * (structure.size - 1), 6)
    scattered = structure.factor(random.normal(size=(count, structure.size)))
    scattered *= np.exp(1.5 * random.normal(size=(count, 1, structure.width)))
    return np.concatenate([middling, middling / 10, middling * 10, scattered])
