"""Estimates that solve Σ w s(θ) = 0 over the rows, where the scores s are the gradient of an objective.

With H the derivative of that sum, a row's influence is -H⁻¹ w s, and the sampling scheme gives every kind of
covariance that the option of that name offers. The objective need not be a likelihood.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.distributions import Significance
from statreport.core.newton_steps import free_inverse
from statreport.core.objective import Objective
from statreport.data.samples.absorbed_effects import count_parameters
from statreport.errors import StatReportError
from statreport.estimates.absorbing import crossing_effects, within_clusters
from statreport.estimates.estimates import Estimates
from statreport.families.family import Method
from statreport.results.estimate_records import SignificanceKind
from statreport.sampling.correction import Correction, ScaledErrors
from statreport.sampling.nesting import Nesting, in_any
from statreport.sampling.two_way import TwoWayClusters, TwoWayJackknife


@dataclass(kw_only=True, eq=False)
class EquationEstimates(Estimates):
    equations: Objective
    """With one member."""
    theta: Array
    """The root, as a batch of one."""

    @property
    def values(self) -> Array:
        return np.asarray(self.theta[0])

    def influence(self) -> Array:
        return np.asarray(-self.inverse @ self.equations.scores(self.slopes) * self.weights)

    @cached_property
    def eta(self) -> Array:
        return np.asarray(self.equations.predictor(self.theta)[0])

    @cached_property
    def slopes(self) -> Array:
        """The derivatives of each row's loss by its `eta`. Under a canonical link, the prediction less the outcome."""
        return self.equations.row_slopes(self.theta)

    @property
    def rank(self) -> int:
        return super().rank - self.equations.redundant

    @property
    def effects_rank(self) -> int:
        """The part of the rank that absorbed effects take."""
        return count_parameters(self.design.absorbed)

    @property
    def unnested_rank(self) -> int:
        """The rank without the absorbed effects that are nested in the clusters."""
        return self.rank - self.effects_rank + count_parameters(crossing_effects(self.design))

    @property
    def least_squares(self) -> bool:
        """Whether the objective is a sum of squares, whose size then gives the dispersion."""
        return self.equations.geometry.quadratic

    @cached_property
    def squares(self) -> float:
        """Under least squares, RSS = Σ w (y - prediction)²."""
        return float(self.slopes[0] ** 2 @ self.weights) if self.least_squares else np.nan

    @property
    def exact(self) -> bool:
        """Whether the residuals are only rounding."""
        return self.least_squares and self.squares <= 1e-20 * self.n * self.equations.unit**2

    @property
    def dispersion(self) -> float:
        """RSS / (n - rank) under least squares, and otherwise 1."""
        if self.least_squares and self.n <= self.rank:
            raise StatReportError(
                f"The model has {self.rank:,} parameters for {self.n:,} rows, which leaves none to tell their errors. "
                "Use fewer terms."
            )
        return self.squares / (self.n - self.rank) if self.least_squares else 1.0

    @property
    def pearson_dispersion(self) -> tuple[float, float]:
        """Pearson's X² over its degrees of freedom, and those degrees; 1 and infinity unless rows are counts."""
        return 1.0, np.inf

    def spreads(self, units: Array) -> Array | None:
        """Absorbed effects make Poisson means very unequal, and overdispersion then grows with them: ω = 1 + alpha μ,
        with alpha by moments and μ a unit's typical mean. Amounts have no unit in which to state the 1, so ω = μ.
        """
        if not (self.design.absorbed and self.family.link.curved):
            return None
        means = self.expected[0]
        weighted = self.weights * means
        typical = np.bincount(units, weighted * means) / np.bincount(units, weighted).clip(1e-300)
        if self.family.needs_robust_errors:
            return np.asarray(typical / typical.max())
        return np.asarray(1 + max(self.weights @ (self.slopes[0] ** 2 - means) / (weighted @ means), 0) * typical)

    @cached_property
    def information(self) -> Array:
        """H, the Hessian of the objective at θ."""
        return np.asarray(self.equations.evaluate(self.theta, value=False, hessian=True).hessian[0])

    @cached_property
    def inverse(self) -> Array:
        """H⁻¹, within the directions in which θ is finite."""
        pinned = self.limit.projector[None] if self.limit else None
        return np.asarray(free_inverse(self.information[None], pinned, self.equations.totals)[0])

    @cached_property
    def leverage(self) -> Array:
        """The hat value of one case of each row, less the part that absorbed effects have in it.

        Where the objective is no `RowObjective` it is a squared score, which can pass 1.
        """
        return self.weights / np.maximum(self.cases, 1) * self.equations.leverages(self.theta, self.inverse)

    @cached_property
    def row_information(self) -> Array:
        """The sum of the rows' parts in H, as `Objective.information_roots` gives them."""
        if self.equations.has_exact_roots and not self.limit:
            return self.information
        roots = self.equations.information_roots(self.theta)
        total = np.zeros_like(self.information)
        for rows in spans(len(self.weights), 4096):
            tile = roots(rows) * np.sqrt(self.weights[rows, None, None])
            total += np.tensordot(tile, tile, ((0, 1), (0, 1)))
        return total

    @cached_property
    def nesting(self) -> Nesting | None:
        if self.shrunk:
            return None
        return in_any(self.nesting_by(way) for way in range(len(self.model.sampling.ways)))

    def nesting_by(self, way: int) -> Nesting | None:
        return self.model.sampling.ways[way].nesting(within_clusters(self.design, self.basis, self.equations, way))

    @cached_property
    def correction(self) -> Correction | None:
        if self.shrunk or self.model.covariance not in ("jackknife", "scaled"):
            return None
        pearson, spare_rows = self.model.dispersion or self.pearson_dispersion
        dispersion = self.dispersion * (pearson if pearson > 1 else 1.0)
        if self.model.covariance == "scaled":
            return ScaledErrors(covariance=self.inverse * dispersion, dispersion=dispersion, spare_rows=spare_rows)
        return self.model.sampling.jackknife(self, dispersion)

    @cached_property
    def sandwich(self) -> Array:
        return self.model.sampling.sandwich(self)

    @cached_property
    def covariance(self) -> Array:
        if self.correction:
            return self.correction.covariance
        if self.study.covariance == "hc3" and (alone := self.leverage > 1 - 1e-9).any():
            raise StatReportError(
                f"covariance hc3 is undefined, because row {self.design.sample.row_numbers[alone.argmax()]} alone "
                'determines a coefficient (its leverage is 1). Merge its level with another, or use "hc1".'
            )
        return self.model.sampling.covariance(self, self.model.covariance)

    @property
    def quadratic_covariance(self) -> Array:
        """With two-way clusters it is V₁ + V₂, which errs on the safe side and never needs repair."""
        if isinstance(self.correction, TwoWayJackknife):
            return np.sum([way.covariance for way in self.correction.ways], axis=0)
        if isinstance(sampling := self.model.sampling, TwoWayClusters):
            return np.sum([way.covariance(self, self.model.covariance) for way in sampling.ways], axis=0)
        return self.covariance

    @property
    def method(self) -> Method | None:
        return None if self.shrunk else "t" if self.least_squares else "wald"

    @cached_property
    def degrees(self) -> float:
        return self.model.sampling.degrees(self)

    def joint_test(self, tested: Array) -> Significance:
        return self.model.sampling.joint_test(self, tested)

    @property
    def joint_kind(self) -> SignificanceKind:
        return self.model.sampling.joint_kind
