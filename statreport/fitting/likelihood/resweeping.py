"""Resamples of a model with absorbed effects that do not nest in the resampled clusters."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.sweeping import Sweeper, UnsettledError
from statreport.estimates.draws import Refits
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.fitting.refitter import Readout, Refitter, without_information

UNINFORMED = 1e-12


@dataclass(frozen=True, kw_only=True)
class Resweeper(Refitter):
    """Not needed where every level lies within a cluster, whose rows are reweighted alike."""

    codes: list[Array]
    columns: Array
    """The working columns after the intercept, and then the residuals."""
    theta: Array

    @classmethod
    def of(cls, fit: LikelihoodEstimates, contrasts: Array) -> Self:
        columns = np.vstack([fit.likelihood.matrix.columns[1:], -fit.slopes])
        codes = [effect.codes for effect in fit.design.absorbed]
        return cls(readout=Readout.of(fit, contrasts), codes=codes, columns=columns, theta=fit.values)

    def __call__(self, weightings: Array, share: float) -> Refits:
        """θ moves by the regression of the residuals on the columns, both swept under the resample's weights."""
        theta = np.tile(self.theta, (len(weightings), 1))
        failed = np.zeros(len(weightings), bool)
        limits = {}
        for member, weights in enumerate(weightings.astype(float)):
            sweeper = Sweeper(self.codes, weights)
            try:
                swept = np.array([sweeper.residuals(column) for column in self.columns])
            except UnsettledError:
                failed[member] = True
                continue
            products = (swept[:-1] * weights) @ swept.T / weights.sum()
            values, vectors = np.linalg.eigh(products[:, :-1])
            kept = values > UNINFORMED
            theta[member, 1:] += vectors[:, kept] @ (products[:, -1] @ vectors[:, kept] / values[kept])
            if not kept.all():
                limits[member] = without_information(np.pad(vectors[:, ~kept].T, ((0, 0), (1, 0))))
        return self.readout(theta, limits, failed)
