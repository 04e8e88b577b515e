"""Generalised estimating equations: θ solves Σ w D' V⁻¹ (y - μ) = 0 over the clusters, with D = dμ/dθ.

V = S R S, where S holds the rows' working standard deviations and R is the working correlation. With K'K = R⁻¹, a step
of Fisher's scoring is the least-squares fit of K S⁻¹ (y - μ) on K S⁻¹ D. R is estimated again before each step.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.linalg import apply, dot
from statreport.core.losses import Squared
from statreport.core.matrix import Matrix
from statreport.core.newton_steps import free_inverse
from statreport.core.row_objective import RowObjective
from statreport.core.working_correlation import CorrelationStructure

TOLERANCE = 1e-8
"""On a step's length, in standard errors."""
VANISHED = 1e-10
MOST_STEPS = 200
TILE = 1 << 18
"""Numbers in the whitened columns of the members that are solved together."""


@dataclass(frozen=True)
class MeanAndVariance:
    mean: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    """μ and dμ/dη, as functions of the linear predictor."""
    variance: tuple[float, float, float]
    """The multipliers of 1, μ and μ² in the working variance."""

    def standardised(self, eta: Array, target: Array) -> tuple[Array, Array]:
        """dμ/dη and y - μ, each over the working standard deviation."""
        mean = self.mean(eta.copy())
        constant, linear, square = self.variance
        deviation = np.sqrt(np.maximum(constant + mean * (linear + square * mean), 1e-14))
        return self.slope(eta) / deviation, (target - mean) / deviation


class Root(NamedTuple):
    """Each field has an entry for each member."""

    theta: Array
    correlation: Array
    held: Array
    """Whether R was estimated once, at independence, because iterating it failed."""
    repaired: Array
    """Whether that estimate was moved towards zero, to be usable and to leave a stable root."""


@dataclass(frozen=True, kw_only=True)
class CorrelatedEquations:
    rows: Array
    """The places of its rows among all. The other arrays have these alone, in the structure's order."""
    columns: Array
    target: Array
    offset: Array
    moments: MeanAndVariance
    structure: CorrelationStructure
    unit: float
    """The size of the outcome's spread, below which residuals are rounding."""

    def without(self, left_out: Array) -> Self:
        """`left_out` is a mask over all rows."""
        kept, old = ~left_out[self.rows], self.structure
        structure = replace(old, clusters=old.clusters[kept], visits=old.visits[kept], cases=old.cases[kept])
        parts = {name: getattr(self, name)[..., kept] for name in ("rows", "columns", "target", "offset")}
        return replace(self, **parts, structure=structure)

    def _residuals(self, theta: Array, weights: Array) -> tuple[Array, Array, Array]:
        """What `standardised` gives, and the root of the scale φ, which is the residuals' mean square."""
        slopes, residuals = self.moments.standardised(theta @ self.columns + self.offset, self.target)
        scale = np.sqrt(dot(residuals**2, weights) / np.maximum(weights.sum(axis=1), 1e-300))
        return slopes, residuals, scale

    def _correlation(self, residuals: Array, scale: Array, weights: Array) -> Array:
        """An exact fit has none."""
        scaled = residuals / np.where(scale > 1e-10 * self.unit, scale, np.inf)[:, None]
        return np.nan_to_num(self.structure.estimate(scaled, weights / self.structure.cases), posinf=2, neginf=-2)

    def _whitened(self, slopes: Array, residuals: Array, correlation: Array) -> Array:
        """(members, the columns and then the residuals, rows)"""
        both = np.empty((len(slopes), len(self.columns) + 1, len(self.rows)))
        np.multiply(self.columns, slopes[:, None], out=both[:, :-1])
        both[:, -1] = residuals
        return self.structure.whiten(correlation, both)

    def as_least_squares(self, theta: Array, correlation: Array, weights: Array) -> RowObjective:
        """For one member, over all rows: the problem whose gradient and Hessian at θ are those of the equations."""
        both = np.zeros((len(self.columns) + 1, len(weights)))
        if len(self.rows):
            slopes, residuals, _ = self._residuals(theta, weights[None, self.rows])
            both[:, self.rows] = self._whitened(slopes, residuals, correlation)[0]
        target = theta @ both[:-1] + both[-1]
        return RowObjective(
            row_loss=Squared(), matrix=Matrix(both[:-1]), target=target[None], weights=weights[None], unit=self.unit
        )

    def solve(self, weights: Array, independent: Array, pinned: Array | None, tolerance: float = TOLERANCE) -> Root:
        """From each member's `independent` fit. θ does not move along the directions that `pinned` projects on.

        Any fixed R gives consistent estimates. So where R leaves the positive definite matrices, or will not settle,
        that of the independent fit's residuals is held instead, moved towards zero as far as is needed.
        """
        if not len(self.rows):
            none = np.zeros(len(weights), bool)
            return Root(independent, np.zeros((len(weights), 0)), none, none)
        parts = spans(len(weights), TILE // self.columns.size + 1)
        roots = [self._solve(weights[part].take(self.rows, 1), independent[part], pinned, tolerance) for part in parts]
        return Root(*map(np.concatenate, zip(*roots, strict=True)))

    @np.errstate(all="ignore")
    def _solve(self, weights: Array, independent: Array, pinned: Array | None, tolerance: float) -> Root:
        theta, correlation, converged = self.score(weights, independent, None, pinned, tolerance)
        held, repaired = ~converged, np.zeros(len(theta), bool)
        if held.any():
            _, residuals, scale = self._residuals(independent[held], weights[held])
            first = self._correlation(residuals, scale, weights[held])
            repaired[held] = ~self.structure.usable(first)
            first = np.where(repaired[held, None], self.structure.repaired(first), first)
            correlation[held] = first
        for share in (1, 0.5):
            if not (rest := ~converged).any():
                break
            repaired[rest] |= share < 1
            fixed = correlation[rest] * share
            theta[rest], correlation[rest], converged[rest] = self.score(
                weights[rest], independent[rest], fixed, pinned, tolerance
            )
        # What is left has the root under independence.
        theta[~converged], correlation[~converged] = independent[~converged], 0
        return Root(theta, correlation, held, repaired)

    @np.errstate(all="ignore")
    def score(
        self, weights: Array, start: Array, fixed: Array | None, pinned: Array | None, tolerance: float = TOLERANCE
    ) -> tuple[Array, Array, Array]:
        """θ, R and whether they converged, under weights of its own rows. R is estimated unless it is `fixed`."""
        theta, correlations = start.copy(), fixed
        converged = np.zeros(len(theta), bool)
        lengths, previous = np.ones(len(theta)), np.zeros(theta.shape)
        active, first_size = np.arange(len(theta)), np.zeros(len(theta))
        for _ in range(MOST_STEPS):
            batch = weights[active]
            slopes, residuals, scale = self._residuals(theta[active], batch)
            correlation = self._correlation(residuals, scale, batch) if fixed is None else fixed[active]
            sound = np.isfinite(scale) & self.structure.usable(correlation)
            if fixed is None:
                correlations = correlation.copy() if correlations is None else correlations
                correlations[active] = correlation
            both = self._whitened(slopes, residuals, correlation * sound[:, None])
            both *= np.sqrt(batch)[:, None]
            products = both[:, :-1] @ both.swapaxes(1, 2)
            size = np.einsum("bpp->b", products[..., :-1]) / theta.shape[1]
            # Where θ runs off, the equations vanish with their information, which is no root.
            sound &= np.isfinite(products).all(axis=(1, 2)) & (size > VANISHED * first_size[active])
            first_size[active] = np.where(first_size[active] > 0, first_size[active], size)
            products[~sound], size[~sound] = 0, 1
            step = apply(free_inverse(products[..., :-1], pinned, size, 1e-13), products[..., -1])
            decrement, distance = np.sqrt(np.abs(dot(step, products[..., -1]))), np.sqrt(dot(step, step))
            close = (decrement <= tolerance * scale) & (distance <= 1e-3 * np.maximum(scale, self.unit))
            done = sound & (close | (distance <= 1e-13 * np.abs(theta[active]).max(axis=1, initial=self.unit)))
            # A step that takes back much of the last one shows that full steps overshoot.
            undone = -dot(step, previous[active]) > 0.5 * dot(previous[active], previous[active])
            lengths[active[undone]] /= 2
            previous[active] = step
            allowed = np.minimum(1, 3 * np.maximum(scale, 1) / distance.clip(1e-300))
            theta[active] += step * (lengths[active] * allowed)[:, None]
            converged[active[done]] = True
            if not len(active := active[sound & ~done]):
                break
        assert correlations is not None
        return theta, correlations, converged
