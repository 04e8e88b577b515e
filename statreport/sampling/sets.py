"""Matched sets, which are the independent units of a likelihood that conditions on them."""

from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, quadratic_form, significance
from statreport.core.objective import Objective
from statreport.results.estimate_records import SignificanceKind
from statreport.sampling.clusters import Clusters
from statreport.sampling.nesting import Nesting
from statreport.sampling.scheme import Covariance, Optimum, wald_statistic


@dataclass(frozen=True, kw_only=True)
class Sets(Clusters):
    """Under sampling weights or robust errors, the sets are clusters in all but name."""

    @property
    def unit(self) -> str:
        return "matched set"


@dataclass(frozen=True, kw_only=True)
class MatchedPairs(Clusters):
    """Matched by a propensity score, without replacement. A resample draws whole pairs, and does not match again."""

    @property
    def unit(self) -> str:
        return "matched pair"


@dataclass(frozen=True, kw_only=True)
class ModelledSets(Sets):
    """Whole sets are resampled and dealt to folds, but errors and tests are the likelihood's own."""

    @property
    def robust(self) -> bool:
        return False

    def covariance(self, optimum: Optimum, kind: Covariance) -> Array:
        return optimum.inverse

    def degrees(self, optimum: Optimum | None) -> float:
        return np.inf

    def nesting(self, equations: Objective) -> Nesting | None:
        return None

    @property
    def joint_kind(self) -> SignificanceKind:
        return "Wald"

    def joint_test(self, optimum: Optimum, tested: Array) -> Significance:
        return significance(wald_statistic(optimum, tested), len(tested))

    def wald_test(self, optimum: Optimum | None, statistic: float, count: int, degrees: float) -> Significance:
        return significance(statistic, count, degrees)

    def score_test(self, wider: Objective, theta: Array, efficient: Array, variance: Array | None) -> Significance:
        """u' V⁻¹ u against chi-squared, for the efficient score u; without its variance V, as for clusters."""
        if variance is None:
            return super().score_test(wider, theta, efficient, variance)
        scores = efficient @ wider.evaluate(theta, value=False).gradient[0]
        return significance(quadratic_form(scores, variance), len(efficient))


@dataclass(frozen=True, kw_only=True)
class ModelledGroups(ModelledSets):
    """The coarsest groups of a mixed model."""

    @property
    def unit(self) -> str:
        return "group"


@dataclass(frozen=True, kw_only=True)
class CrossedGroups(ModelledGroups):
    """Groups that cross leave no independent units to draw."""

    @property
    def simulated(self) -> bool:
        return True

    def draw(self, bits: np.random.BitGenerator, replicates: int, units: int) -> Array:
        return np.tile(self.cases, (replicates, 1))
