"""Degrees of freedom for estimates whose variances come from maximum likelihood in few groups.

They are those of the linear mixed model that the fit resembles, whose rows have the variances 1 / W. Let ψ be the
variances and covariances, J their expected information under REML, M the information on the coefficients, and v a
contrast's variance. Satterthwaite's degrees are 2 v² / (∇v' J⁻¹ ∇v). Maximum likelihood also understates ψ, by about
δ = -J⁻¹ ∇log|M| / 2, and so v by the factor 1 + ∇v'δ / v. The standard error stays the likelihood's own, and the
degrees are lowered until a 5% test allows for that factor too.

Where ψ has several entries, v is far from linear in them, and their noise lowers it by a further -tr(J⁻¹ ∇²v) / 2.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from typing import Self

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.mixed.products import cross_products
from statreport.core.mixed.structure import RandomStructure

STEP = 1e-4
SECOND_STEP = 1e-2
MOST_DEGREES = 1e6
DEGREES = np.geomspace(1, MOST_DEGREES, 600)


@dataclass(frozen=True, kw_only=True)
class FewGroups:
    covariance: Array
    """M⁻¹"""
    slopes: Array
    """Its derivatives by ψ, (variances, coefficients, coefficients)."""
    spread: Array
    """J⁻¹"""
    shortfall: Array
    """δ"""
    sag: Array
    """-tr(J⁻¹ ∇²M⁻¹) / 2"""
    spare_rows: float
    """Those from which the rows' own dispersion was estimated, if it was."""

    @classmethod
    def of(cls, structure: RandomStructure, entries: Array, columns: Array, weights: Array, spare_rows: float) -> Self:
        products = cross_products(structure, weights, columns)
        factor = structure.factor(entries)
        sizes = _sizes(structure, factor, weights)
        # Each direction keeps the covariance positive, and so does the start, which a variance of zero needs.
        start = factor @ factor.T + STEP * np.diag(sizes**2)
        axes = [sizes * np.isin(np.arange(len(sizes)), pair) for pair in zip(*structure.free, strict=True)]
        directions = np.array([np.outer(axis, axis) for axis in axes])

        def at(covariance: Array) -> tuple[Array, Array, Array]:
            """M⁻¹, and the slopes along each direction of log|V| + log|M| and of log|V|."""
            root = np.linalg.cholesky(covariance)
            elimination = products.eliminate(root[None])
            inverse = np.linalg.inv(elimination.reduced)
            restricted, full = (
                np.tensordot(directions, elimination.slopes(adjoint)[0] @ np.linalg.inv(root)) / 2
                for adjoint in (inverse, 0 * inverse)
            )
            return inverse[0], restricted, full

        inverse, restricted, full = at(start)
        nearby = [at(start + STEP * direction) for direction in directions]
        bends = np.array([restricted - near[1] for near in nearby]) / STEP
        spread = np.linalg.pinv((bends + bends.T) / 4, 1e-7, hermitian=True)
        slopes = np.array([near[0] - inverse for near in nearby]) / STEP
        shortfall = spread @ (full - restricted) / 2

        @cache
        def moved(*along: int) -> Array:
            root = np.linalg.cholesky(start + SECOND_STEP * directions[list(along)].sum(axis=0))
            return np.asarray(np.linalg.inv(products.eliminate(root[None]).reduced[0]))

        sag = np.zeros(inverse.shape)
        for j, k in combinations_with_replacement(range(structure.size), 2) if structure.size > 1 else ():
            bend = (moved(j, k) - moved(j) - moved(k) + inverse) / SECOND_STEP**2
            sag -= spread[j, k] * bend / (2 if j == k else 1)
        return cls(
            covariance=inverse, slopes=slopes, spread=spread, shortfall=shortfall, sag=sag, spare_rows=spare_rows
        )

    def _uncertainty(self, contrasts: Array) -> tuple[Array, Array]:
        """The reciprocals of Satterthwaite's degrees, and the factors by which the variances are understated."""
        variances = np.maximum(((contrasts @ self.covariance) * contrasts).sum(axis=1), 1e-300)
        relative = ((contrasts @ self.slopes) * contrasts).sum(axis=2) / variances
        reciprocals = np.abs(((self.spread @ relative) * relative).sum(axis=0)) / 2 + 1 / self.spare_rows
        sag = np.clip(((contrasts @ self.sag) * contrasts).sum(axis=1) / variances, 0, 1)
        return reciprocals, 1 + np.maximum(self.shortfall @ relative, 0) + sag + len(self.covariance) / self.spare_rows

    def degrees(self, contrasts: Array) -> Array:
        return _allowing_for(*self._uncertainty(contrasts), 1)

    def joint_degrees(self, tested: Array) -> float:
        """From the means over uncorrelated contrasts that span the hypothesis."""
        axes = np.linalg.eigh(tested @ self.covariance @ tested.T)[1]
        reciprocals, factors = self._uncertainty(axes.T @ tested)
        return float(_allowing_for(reciprocals.mean(), factors.mean(), len(tested)))


def _sizes(structure: RandomStructure, factor: Array, weights: Array) -> Array:
    """For each row of Λ, about how far the groups' estimated effects spread, with their noise."""
    variances = (factor**2).sum(axis=1)
    finer = 0.0
    for tier in structure.tiers:
        noise = tier.levels * (1 / (tier.columns**2 @ weights) + finer)
        finer += variances[tier.span].sum() / tier.levels
        variances[tier.span] += noise
    return np.asarray(np.sqrt(variances))


def _allowing_for(reciprocals: Array, factors: Array, count: int) -> Array:
    """The degrees at which F's 95% point is `factors` times that at 1 / `reciprocals`, and at least 1."""
    wanted = factors * special.fdtri(count, 1 / np.clip(reciprocals, 1 / MOST_DEGREES, 1), 0.95)
    return np.asarray(1 / np.interp(wanted, special.fdtri(count, DEGREES[::-1], 0.95), 1 / DEGREES[::-1]))
