"""Negative binomial regression, with the variance mu + mu^2 / theta."""

import numpy as np

from statreport.core.arrays import Array
from statreport.core.integrated.densities import NegativeBinomialDensity
from statreport.core.matrix import Matrix
from statreport.core.negative_binomial_loss import NegativeBinomialObjective
from statreport.core.objective import Objective
from statreport.core.poisson_loss import expected_counts, residual_unit
from statreport.data.design import Design
from statreport.families.counts import CountFamily
from statreport.families.solved import Solved


class NegativeBinomial(CountFamily):
    name = "negative-binomial"
    model = "negative binomial regression"
    density = NegativeBinomialDensity()

    def likelihood(self, design: Design, matrix: Matrix, weights: Array) -> Objective:
        counts = design.outcomes[0].values
        mean = float(np.average(counts, weights=weights[0]))
        return NegativeBinomialObjective(
            matrix=matrix,
            counts=counts,
            weights=weights,
            offset=design.offset,
            unit=residual_unit(mean),
            curvature=mean / (1 + mean / 10),  # as at a theta of 10
        )

    def hat_values(self, fit: Solved) -> Array:
        """The leverages of the weighted least squares that would give the fit if theta were known."""
        mean = expected_counts(fit.eta[0])
        working_weights = fit.weights * mean / (1 + fit.theta[0, -1] ** 2 * mean)
        matrix = fit.likelihood.matrix
        inverse = np.linalg.pinv((matrix.columns * working_weights) @ matrix.columns.T, 1e-12, hermitian=True)
        return np.asarray(working_weights / np.maximum(fit.cases, 1) * matrix.leverages(inverse[None])[0])
