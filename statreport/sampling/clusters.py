"""Rows that depend on each other within clusters. G clusters hold cases, and s_g is a cluster's summed score."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, critical_value, significance
from statreport.core.newton import newton
from statreport.core.newton_steps import free_inverse
from statreport.core.objective import Objective
from statreport.core.resample_counts import uniform_counts
from statreport.core.solution import Status
from statreport.results.estimate_records import SignificanceKind
from statreport.sampling.correction import Correction
from statreport.sampling.jackknife import Jackknife, Units
from statreport.sampling.nesting import Nesting
from statreport.sampling.scheme import Covariance, Optimum, Sampling, adjusted_wald, deal_whole_units


def hotelling(statistic: float, tested: int, count: int) -> Significance:
    """From Q, as `Clusters.score_test` defines it."""
    if statistic > count * (1 - 1e-9):
        return Significance()
    spare = count - tested
    return significance(spare * statistic / (count - statistic), tested, spare)


@dataclass(frozen=True, kw_only=True)
class Clusters(Sampling):
    clusters: Array
    """Each row's cluster, coded from 0."""

    @property
    def unit(self) -> str:
        return "cluster"

    @property
    def robust(self) -> bool:
        return True

    @cached_property
    def _single_cases(self) -> bool:
        return bool((self.cases == 1).all())

    def on_rows(self, rows: Array) -> Self:
        return replace(super().on_rows(rows), clusters=np.unique(self.clusters[rows], return_inverse=True)[1])

    def count_units(self, cases: Array) -> int:
        return int(np.count_nonzero(np.bincount(self.clusters, cases)))

    def count_units_by(self, codes: Array, cases: Array) -> Array:
        count = int(codes.max()) + 1
        return np.bincount(np.unique((self.clusters * count + codes)[cases > 0]) % count, minlength=count)

    def largest_share(self, shares: Array) -> float:
        return float(np.bincount(self.clusters, shares).max())

    def unit_scores(self, equations: Objective, theta: Array) -> Array:
        """Each cluster's summed scores, (parameters, clusters)."""
        slopes = equations.row_slopes(theta) * equations.weights[0]
        parts = self._stacked(equations.scores(slopes)) if self.estimated else equations.parameter_scores(slopes)
        return np.array([np.bincount(self.clusters, scores) for scores in parts])

    def covariance(self, optimum: Optimum, kind: Covariance) -> Array:
        """The sandwich times G / (G - 1); under least squares, hc1 or absorbed effects, also times
        (n - 1) / (n - `unnested_rank`)."""
        count = self.count_units(optimum.cases)
        correction = count / max(count - 1, 1)
        if optimum.least_squares or kind == "hc1" or optimum.effects_rank:
            correction *= (optimum.n - 1) / (optimum.n - optimum.unnested_rank)
        return correction * self.sandwich(optimum)

    def sandwich(self, optimum: Optimum) -> Array:
        sums = self.unit_scores(optimum.equations, optimum.theta)
        return optimum.inverse @ (sums @ sums.T) @ optimum.inverse

    def jackknife(self, optimum: Optimum, dispersion: float) -> Correction:
        """Leaves out one cluster at a time, with c = (G - 1) / G, on at most G - 1 degrees of freedom."""
        units = self._through_weights(self._units(optimum), optimum)
        return self.leaving_out(units, optimum.row_information, optimum.inverse, units.copies.sum())

    @staticmethod
    def leaving_out(units: Units, information: Array, inverse: Array, count: float) -> Jackknife:
        """Of these among so many clusters."""
        return Jackknife.of(
            units,
            information,
            inverse,
            factor=(count - 1) / count,
            degrees=count - 1,
            model_degrees=np.inf,
        )

    def _units(self, optimum: Optimum) -> Units:
        equations = optimum.equations
        roots = equations.information_roots(optimum.theta)
        return Units(
            members=self.clusters,
            copies=(np.bincount(self.clusters, optimum.cases) > 0).astype(float),
            roots=lambda rows: roots(rows) * np.sqrt(equations.weights[0, rows, None, None]),
            scores=self.unit_scores(equations, optimum.theta).T.__getitem__,
            spreads=optimum.spreads(self.clusters),
        )

    def degrees(self, optimum: Optimum | None) -> float:
        """G - 1."""
        return self.count_units(optimum.cases if optimum else self.cases) - 1

    def nesting(self, equations: Objective) -> Nesting | None:
        return Nesting.find(equations.matrix.columns, equations.weights[0], self.clusters)

    @property
    def joint_kind(self) -> SignificanceKind:
        return "score"

    def joint_test(self, optimum: Optimum, tested: Array) -> Significance:
        """`score_test` at the fit under L θ = 0, since Wald's test rejects far too often.

        The efficient scores are (L - L H H₀⁻¹) s_g, where H₀⁻¹ inverts H within the directions that were fitted.
        """
        equations = optimum.equations
        if optimum.exact or self.count_units(optimum.cases) <= len(tested):
            return Significance()
        pinned = tested.T @ tested
        start = equations.start()
        start -= start @ pinned
        if optimum.limit:
            pinned = pinned + optimum.limit.projector
            start += (optimum.theta - start) @ optimum.limit.projector
        null = newton(equations, start, pinned[None], patient=True)
        if null.status[0] != Status.CONVERGED:
            return Significance()
        hessian = equations.evaluate(null.theta, value=False, hessian=True).hessian
        efficient = tested - tested @ hessian[0] @ free_inverse(hessian, pinned[None], equations.totals, 1e-13)[0]
        return self.score_test(equations, null.theta, efficient, None)

    def wald_test(self, optimum: Optimum | None, statistic: float, count: int, degrees: float) -> Significance:
        return adjusted_wald(statistic, count, self.degrees(optimum), degrees)

    def score_test(self, wider: Objective, theta: Array, efficient: Array, variance: Array | None) -> Significance:
        """Hotelling's test that the clusters' q efficient scores u_g have a mean of zero.

        With Q = (Σ u)' (Σ u u')⁻¹ Σ u, F = (G - q) Q / (q (G - Q)), on q and G - q degrees of freedom.
        """
        scores = efficient @ self.unit_scores(wider, theta)
        count = self.count_units(wider.weights[0])
        tested = len(scores)
        if count <= tested or not np.isfinite(scores).all():
            return Significance()
        _, sizes, directions = np.linalg.svd(scores, full_matrices=False)
        statistic = float((directions.sum(axis=1) ** 2).sum())
        return hotelling(statistic, tested, count) if sizes[-1] > 1e-6 * sizes[0] else Significance()

    def mean_error(self, deviations: Array, rows: Array, weights: Array) -> float:
        """√(G / (G - 1) Σ t_g²) / Σ w, where t_g sums a cluster's weighted deviations."""
        squares = (np.bincount(self.clusters[rows], deviations * weights) ** 2).sum()
        return float(np.sqrt(squares * self.units / (self.units - 1)) / weights.sum())

    def total_covariance(self, influences: Array) -> Array:
        """G / (G - 1) Σ t_g t_g', where t_g sums a cluster's influences."""
        sums = np.array([np.bincount(self.clusters, influence) for influence in self._stacked(influences)])
        return sums @ sums.T * self.units / max(self.units - 1, 1)

    def draw(self, bits: np.random.BitGenerator, replicates: int, units: int) -> Array:
        counts = uniform_counts(bits, replicates, int(self.clusters.max()) + 1, units)[:, self.clusters]
        return counts if self._single_cases else counts * self.cases

    def widening(self, confidence: float) -> float:
        """√(G / (G - 1)) t / z, with t on G - 1 degrees of freedom, as the standard errors have them."""
        count = self.units
        return float(np.sqrt(count / (count - 1)) * critical_value(confidence, count - 1) / critical_value(confidence))

    def groups(self) -> tuple[Array, bool]:
        return self.clusters, False

    def deal(self, cases: Array, strata: Array, folds: int, generator: np.random.Generator) -> Array:
        return deal_whole_units(self.clusters, cases, strata, folds, generator)
