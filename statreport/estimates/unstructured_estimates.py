"""Generalised least squares under one unstructured covariance of each person's visits."""

from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, quadratic_form, significance
from statreport.core.unstructured import RestrictedPoint
from statreport.estimates.satterthwaite_estimates import SatterthwaiteEstimates


@dataclass(kw_only=True, eq=False)
class UnstructuredEstimates(SatterthwaiteEstimates):
    point: RestrictedPoint
    directions: Array
    """What each of the point's coefficients moves in θ, as a column."""

    @property
    def visit_covariance(self) -> Array:
        """Σ, with NaN for two visits at which nobody was seen together."""
        return np.where(self.point.patterns.together > 0, self.point.sigma, np.nan)

    @property
    def log_likelihood(self) -> float:
        """The restricted one, of the raw columns. It differs from that of the working ones by log|∂β/∂θ|."""
        raw = self.basis.raw(np.eye(len(self.theta)))
        kept = [column for column in range(self.width) if column not in self.basis.aliases]
        return float(-self.point.deviance / 2 + np.linalg.slogdet(raw[:, kept])[1])

    def joint_test(self, tested: Array) -> Significance:
        """Kenward and Roger's F for several restrictions, since Satterthwaite's rejects too often with few people."""
        if len(tested) == 1:
            return self.wald_test(tested)
        scale, degrees = self.satterthwaite.matched_moments(tested)
        if np.isnan(scale):
            return Significance()
        moved = tested @ self.directions
        statistic = quadratic_form(tested @ self.values, moved @ self.point.adjusted_covariance @ moved.T)
        return significance(scale * statistic, len(tested), degrees)

    def influence(self) -> Array:
        """V x u for each row, where u is its entry of W r."""
        sample, rows = self.design.sample, self.weights > 0
        assert sample.clusters is not None and sample.visits
        residuals = (self.outcome.values - self.eta[0])[rows]
        weighted = np.zeros(len(rows))
        weighted[rows] = self.point.weighted_residuals(residuals, sample.clusters[rows], sample.visits.codes[rows])
        return np.asarray(self.covariance @ self.basis.matrix.columns * weighted)
