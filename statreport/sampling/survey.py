"""A survey: primary sampling units, drawn with replacement within strata."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, critical_value, quadratic_form
from statreport.core.objective import Objective
from statreport.data.samples.survey_design import SurveyDesign
from statreport.results.estimate_records import SignificanceKind
from statreport.sampling.clusters import Clusters
from statreport.sampling.nesting import Nesting
from statreport.sampling.scheme import Covariance, Optimum, adjusted_wald, wald_statistic


@dataclass(frozen=True, kw_only=True)
class Survey(Clusters):
    """Its clusters are the units that hold rows. The design's other units count as units whose total is zero."""

    strata: Array
    """Each cluster's stratum, coded from 0 and in ascending order."""
    sizes: Array
    """How many units the survey drew in each stratum."""
    of_rows: bool
    """Whether each row of the data is a unit."""

    @classmethod
    def of(cls, design: SurveyDesign, cases: Array, *, unequal: bool, of_rows: bool) -> Self:
        whole = cls(
            cases=cases,
            unequal=unequal,
            clusters=design.units,
            strata=design.strata,
            sizes=design.sizes,
            of_rows=of_rows,
        )
        return whole.on_rows(np.arange(len(cases)))

    def on_rows(self, rows: Array) -> Self:
        units, clusters = np.unique(self.clusters[rows], return_inverse=True)
        kept, strata = np.unique(self.strata[units], return_inverse=True)
        return replace(super().on_rows(rows), clusters=clusters, strata=strata, sizes=self.sizes[kept])

    @property
    def unit(self) -> str:
        return "row" if self.of_rows else "primary sampling unit"

    @property
    def design_strata(self) -> Array:
        return self.strata[self.clusters]

    @cached_property
    def _present(self) -> Array:
        return np.bincount(self.strata)

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum(self._present) - self._present

    @cached_property
    def _rescaling(self) -> Array:
        return self.sizes / np.maximum(self.sizes - 1, 1)

    def _variance(self, totals: Array) -> Array:
        """Σ_h n_h / (n_h - 1) Σ (t - m_h)(t - m_h)' over each stratum's n_h units, whose totals t have the mean m_h.

        A stratum of one unit has the factor 1, and the mean of all units as its m_h. `totals` is (quantities,
        clusters).
        """
        centres = np.add.reduceat(totals, self._starts, axis=1) / self.sizes
        centres[:, self.sizes == 1] = totals.sum(axis=1, keepdims=True) / self.sizes.sum()
        present = totals - centres[:, self.strata]
        present *= np.sqrt(self._rescaling)[self.strata]
        absent = centres * np.sqrt(self._rescaling * (self.sizes - self._present))
        return present @ present.T + absent @ absent.T

    def _degrees(self, cases: Array) -> int:
        strata = self.strata[np.bincount(self.clusters, cases) > 0]
        return len(strata) - len(np.unique(strata))

    def covariance(self, optimum: Optimum, kind: Covariance) -> Array:
        """By linearisation: H⁻¹ V H⁻¹, where V is the `_variance` of the units' summed scores."""
        return optimum.inverse @ self._variance(self.unit_scores(optimum.equations, optimum.theta)) @ optimum.inverse

    def degrees(self, optimum: Optimum | None) -> float:
        """Units less strata, among those that hold cases."""
        return self._degrees(optimum.cases if optimum else self.cases)

    def nesting(self, equations: Objective) -> Nesting | None:
        return None if self.of_rows else super().nesting(equations)

    @property
    def joint_kind(self) -> SignificanceKind:
        return "adjusted Wald"

    def joint_test(self, optimum: Optimum, tested: Array) -> Significance:
        """The `adjusted_wald` test."""
        return self.wald_test(optimum, wald_statistic(optimum, tested), len(tested), np.inf)

    def score_test(self, wider: Objective, theta: Array, efficient: Array, variance: Array | None) -> Significance:
        """The `adjusted_wald` test of u' V⁻¹ u, for the summed efficient score u and its `_variance` V."""
        scores = efficient @ self.unit_scores(wider, theta)
        if not np.isfinite(scores).all():
            return Significance()
        statistic = quadratic_form(scores.sum(axis=1), self._variance(scores))
        return adjusted_wald(statistic, len(scores), self._degrees(wider.weights[0]))

    def mean_error(self, deviations: Array, rows: Array, weights: Array) -> float:
        """√V / Σ w, where V is the `_variance` of the units' weighted deviations."""
        totals = np.bincount(self.clusters[rows], deviations * weights, len(self.strata))
        return float(np.sqrt(self._variance(totals[None])[0, 0]) / weights.sum())

    def total_covariance(self, influences: Array) -> Array:
        return self._variance(np.array([np.bincount(self.clusters, parts) for parts in self._stacked(influences)]))

    def draw(self, bits: np.random.BitGenerator, replicates: int, units: int) -> Array:
        """Rao and Wu's: n - 1 of a stratum's n units, each counting n / (n - 1) times.

        A lonely unit counts twice or not at all, which gives it the variance that it has in the covariance.
        """
        generator = np.random.Generator(bits)
        sizes = np.maximum(self.sizes, 2)
        # Picks of units without rows change nothing, so only the others are placed.
        picks = generator.binomial(sizes - 1, self._present / sizes, (replicates, len(sizes)))
        replicate, stratum = np.divmod(np.repeat(np.arange(picks.size), picks.ravel()), len(sizes))
        picked = self._starts[stratum] + generator.integers(self._present[stratum])
        width = len(self.strata)
        counts = np.bincount(replicate * width + picked, minlength=replicates * width).reshape(replicates, width)
        return (counts * (sizes / (sizes - 1))[self.strata])[:, self.clusters] * self.cases

    def undrawn(self, drawn: Array, weights: Array) -> Array:
        """A left-out unit's weights over its chance of being left out, (1 - 1 / n)^(n - 1) in a stratum of n."""
        sizes = np.maximum(self.sizes, 2)
        chance = (1 - 1 / sizes) ** (sizes - 1)
        return (drawn == 0) * (weights / chance[self.design_strata])

    def widening(self, confidence: float) -> float:
        """t / z: the draws have the right variance, and lack only the t distribution."""
        return float(critical_value(confidence, self.degrees(None)) / critical_value(confidence))
