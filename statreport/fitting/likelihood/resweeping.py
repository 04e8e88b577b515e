"""Resamples of a model with absorbed effects that each must fit again."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.absorbed_poisson import PoissonSummit, climb_with_effects
from statreport.core.arrays import Array
from statreport.core.separation import Limit
from statreport.core.sweeping import Sweeper, UnsettledError
from statreport.estimates.draws import Refits
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.fitting.refitter import Readout, Refitter, without_information

UNINFORMED = 1e-12
RESAMPLE_SETTLED = 1e-5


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


@dataclass(frozen=True, kw_only=True)
class CountResweeper(Resweeper):
    """Of a Poisson model. The last of `columns` holds the counts."""

    eta: Array

    @classmethod
    def of(cls, fit: LikelihoodEstimates, contrasts: Array) -> Self:
        columns = np.vstack([fit.likelihood.matrix.columns[1:], fit.outcome.values])
        codes = [effect.codes for effect in fit.design.absorbed]
        return cls(readout=Readout.of(fit, contrasts), codes=codes, columns=columns, theta=fit.values, eta=fit.eta[0])

    def __call__(self, weightings: Array, share: float) -> Refits:
        """Each is fitted to convergence from the full data's fit, and keeps the raw intercept at zero."""
        theta = np.tile(self.theta, (len(weightings), 1))
        failed = np.zeros(len(weightings), bool)
        limits = {}
        for member, weights in enumerate(weightings.astype(float)):
            rows = np.flatnonzero(weights)
            columns, counts, codes = self.columns[:-1, rows], self.columns[-1, rows], [one[rows] for one in self.codes]
            try:
                summit = climb_with_effects(columns, counts, weights[rows], codes, self.eta[rows], RESAMPLE_SETTLED)
            except UnsettledError:
                failed[member] = True
                continue
            theta[member, 1:] += summit.slopes
            if len(summit.null):
                limits[member] = _limit(summit)
        intercepts = self.readout.basis.raw(np.eye(len(self.theta)))[:, 0]
        theta[:, 0] -= theta @ intercepts / intercepts[0]
        return self.readout(theta, limits, failed)


def _limit(summit: PoissonSummit) -> Limit:
    """Slopes that send some means to zero are infinite, on the side to which the fit took them."""
    null = np.pad(summit.null, ((0, 0), (1, 0)))
    margins = -(summit.null @ summit.columns[:, summit.vanished]).T
    witness = summit.null @ summit.slopes
    cone = margins[margins @ witness > 1]
    return (
        replace(without_information(null), cone=cone, direction=witness @ null)
        if len(cone)
        else without_information(null)
    )
