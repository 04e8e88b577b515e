"""Rows that depend on each other if they share either of two clusters, such as a firm or a year.

With V₁ and V₂ the covariances by each, and V₁₂ that by their cells, V = V₁ + V₂ - V₁₂ (Cameron, Gelbach and Miller).
Such a difference can be too small by chance, and even negative: see `combined`. G is the smaller number of clusters.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.linalg import null_space

from statreport.core.arrays import Array
from statreport.core.distributions import Significance
from statreport.core.objective import Objective
from statreport.data.values import level_codes
from statreport.errors import StatReportError
from statreport.sampling.clusters import Clusters
from statreport.sampling.correction import Correction
from statreport.sampling.jackknife import Jackknife
from statreport.sampling.scheme import Covariance, Optimum, adjusted_wald

NO_BOOTSTRAP = (
    "The bootstrap is not offered with two-way clusters, since resampling either kind of cluster breaks up the other. "
    "Set bootstrap = 0, or cluster by one column."
)
NEGATIVE = -1e-8
ROUNDING = 1e-14


def combined(
    first: Array, second: Array, cells: Array, least: float = 1.0, unreported: int = 0, negligible: float = ROUNDING
) -> Array:
    """V = V₁ + V₂ - V₁₂, raised to V₁₂ in each direction e with V e = λ V₁₂ e and λ < `least`.

    That does not depend on the parameters' units. The leading `unreported` parameters have no say in it, nor have
    those with a `negligible` share of the largest variance, such as a dispersion at its bound. V₁₂ may be singular, so
    the directions are found from its share c of V₁ + V₂ + V₁₂, of which V has 1 - 2 c.
    """
    whole = first + second - cells
    if not np.isfinite(whole).all():
        return whole
    total = first + second + cells
    variances = np.diag(total)
    scale = np.sqrt(variances.clip(1e-20 * variances.max(initial=0) + 1e-300))
    judged = np.diag((variances > negligible * variances[unreported:].max(initial=0)) / scale)[unreported:]
    sizes, axes = np.linalg.eigh(judged @ total @ judged.T)
    whitener = (axes[:, sizes > 1e-13] / np.sqrt(sizes[sizes > 1e-13])).T @ judged
    shares, directions = np.linalg.eigh(whitener @ cells @ whitener.T)
    lifts = total @ whitener.T @ directions
    return np.asarray(whole + (lifts * np.where(1 - 2 * shares < least * shares, 3 * shares - 1, 0)) @ lifts.T)


@dataclass(frozen=True, kw_only=True)
class TwoWayJackknife(Correction):
    """A functional has the fewer of its degrees of freedom by either kind of cluster."""

    ways: tuple[Jackknife, Jackknife]

    def degrees(self, functionals: Array) -> Array:
        return np.asarray(np.minimum(*(way.degrees(functionals) for way in self.ways)))

    def joint_degrees(self, tested: Array) -> float:
        return min(way.joint_degrees(tested) for way in self.ways)

    def stretch(self, confidence: float, degrees: float) -> Array:
        return max((way.stretch(confidence, degrees) for way in self.ways), key=np.trace)


@dataclass(frozen=True, kw_only=True)
class TwoWayClusters(Clusters):
    """Folds keep the first kind of cluster whole."""

    second: Array
    """Each row's other cluster, coded from 0."""

    @cached_property
    def ways(self) -> tuple[Clusters, ...]:
        return self._by(self.clusters), self._by(self.second)

    @cached_property
    def terms(self) -> tuple[Clusters, ...]:
        """The `ways`, and then their cells."""
        return *self.ways, self._by(level_codes(self.clusters * (int(self.second.max()) + 1) + self.second))

    def _by(self, codes: Array) -> Clusters:
        return Clusters(cases=self.cases, unequal=self.unequal, clusters=codes.astype(np.intp))

    def on_rows(self, rows: Array) -> Self:
        return replace(super().on_rows(rows), second=level_codes(self.second[rows]))

    def count_units(self, cases: Array) -> int:
        return min(way.count_units(cases) for way in self.ways)

    def count_units_by(self, codes: Array, cases: Array) -> Array:
        return np.asarray(np.minimum(*(way.count_units_by(codes, cases) for way in self.ways)))

    def covariance(self, optimum: Optimum, kind: Covariance) -> Array:
        """As in fixest, the sandwich times G / (G - 1) and (n - 1) / (n - `unnested_rank`). It is only raised where
        it is negative."""
        count = self.count_units(optimum.cases)
        factor = count / max(count - 1, 1) * (optimum.n - 1) / max(optimum.n - optimum.unnested_rank, 1)
        first, second, cells = (term.sandwich(optimum) for term in self.terms)
        return factor * combined(first, second, cells, NEGATIVE, optimum.effects_rank > 0)

    def sandwich(self, optimum: Optimum) -> Array:
        first, second, cells = (term.sandwich(optimum) for term in self.terms)
        return combined(first, second, cells, unreported=optimum.effects_rank > 0)

    def jackknife(self, optimum: Optimum, dispersion: float) -> Correction:
        first, second, cells = (term.jackknife(optimum, dispersion) for term in self.terms)
        assert isinstance(first, Jackknife) and isinstance(second, Jackknife)
        covariance = combined(first.covariance, second.covariance, cells.covariance, 1.0, optimum.effects_rank > 0)
        return TwoWayJackknife(covariance=covariance, ways=(first, second))

    def score_test(self, wider: Objective, theta: Array, efficient: Array, variance: Array | None) -> Significance:
        """Hotelling's F of u' V⁻¹ u on G - 1 degrees, for the summed efficient score u and its two-way covariance."""
        count = self.count_units(wider.weights[0])
        spreads = []
        for term in self.terms:
            present = np.bincount(term.clusters, wider.weights[0]) > 0
            scores = (efficient @ term.unit_scores(wider, theta))[:, present]
            if count <= len(scores) or not np.isfinite(scores).all():
                return Significance()
            spreads.append(np.atleast_2d(np.cov(scores)) * scores.shape[1])
        total, spread = scores.sum(axis=1), combined(spreads[0], spreads[1], spreads[2])
        if null_space(spread, 1e-12).size:
            return Significance()
        return adjusted_wald(float(total @ np.linalg.solve(spread, total)), len(total), count - 1)

    def mean_error(self, deviations: Array, rows: Array, weights: Array) -> float:
        first, second, cells = (term.mean_error(deviations, rows, weights) ** 2 for term in self.terms)
        return float(np.sqrt(max(first + second - cells, cells)))

    def total_covariance(self, influences: Array) -> Array:
        first, second, cells = (term.total_covariance(influences) for term in self.terms)
        return combined(first, second, cells, negligible=0.0)  # these need share no unit

    def draw(self, bits: np.random.BitGenerator, replicates: int, units: int) -> Array:
        raise StatReportError(NO_BOOTSTRAP)
