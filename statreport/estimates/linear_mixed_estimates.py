"""A linear mixed model at the maximum of its restricted likelihood."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.core.mixed.linear_deviance import LinearMixed
from statreport.estimates.random_effects import RandomEffects
from statreport.estimates.satterthwaite_estimates import SatterthwaiteEstimates


@dataclass(kw_only=True, eq=False)
class LinearMixedEstimates(SatterthwaiteEstimates):
    problem: LinearMixed
    factor: Array
    """Λ"""
    variance: float
    """σ²"""
    deviance: float
    """The restricted one, of the working columns."""

    @cached_property
    def _effects(self) -> list[Array]:
        return self.problem.effects(self.factor, self.theta)

    def influence(self) -> Array:
        """(X' V⁻¹ X)⁻¹ x (y - x'β - z'b) of each row, with b the predicted effects."""
        residuals = self.outcome.values - self.eta[0] - self.problem.structure.effects(self._effects)
        return np.asarray(self.covariance / self.variance @ (self.basis.matrix.columns * (residuals * self.weights)))

    @cached_property
    def random_effects(self) -> RandomEffects:
        structure = self.problem.structure
        # Unlike the full likelihood, the restricted one depends on the columns' units.
        raw = self.correction.to_raw[np.abs(self.correction.to_raw).any(axis=1)]
        informed = (
            np.linalg.svd(self.problem.null(0))[2][len(self.problem.null(0)) :] if self.limit else np.eye(len(raw))
        )
        units = np.log(np.abs(np.diag(np.linalg.qr(raw @ informed.T, mode="r")))).sum()
        return RandomEffects(
            covariances=[self.variance * covariance for covariance in structure.covariances(self.factor)],
            modes=structure.raw_effects(self._effects),
            method="REML",
            log_likelihood=float(units - self.deviance / 2),
            full_log_likelihood=float(-replace(self.problem, restricted=False).solve(self.factor).value / 2),
            residual_variance=self.variance,
        )
