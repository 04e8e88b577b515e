"""Generalised least squares under one unstructured covariance of each person's visits."""

from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.unstructured import RestrictedPoint
from statreport.estimates.satterthwaite_estimates import SatterthwaiteEstimates


@dataclass(kw_only=True, eq=False)
class UnstructuredEstimates(SatterthwaiteEstimates):
    point: RestrictedPoint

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

    def influence(self) -> Array:
        """V x u for each row, where u is its entry of W r."""
        sample, rows = self.design.sample, self.weights > 0
        assert sample.clusters is not None and sample.visits
        residuals = (self.outcome.values - self.eta[0])[rows]
        weighted = np.zeros(len(rows))
        weighted[rows] = self.point.weighted_residuals(residuals, sample.clusters[rows], sample.visits.codes[rows])
        return np.asarray(self.covariance @ self.basis.matrix.columns * weighted)
