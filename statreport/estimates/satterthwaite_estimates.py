"""Estimates by generalised least squares, whose errors rest on variances that were estimated by REML."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, critical_value, quadratic_form, significance
from statreport.core.mixed.satterthwaite import Satterthwaite
from statreport.estimates.estimates import Estimates
from statreport.families.family import Method
from statreport.results.estimate_records import SignificanceKind
from statreport.sampling.correction import Correction


@dataclass(frozen=True, kw_only=True)
class SatterthwaiteErrors(Correction):
    satterthwaite: Satterthwaite
    to_raw: Array
    """(raw coefficients, working parameters)"""

    def degrees(self, functionals: Array) -> Array:
        return self.satterthwaite.degrees(functionals)

    def joint_degrees(self, tested: Array) -> float:
        """The hypothesis is first written as orthonormal contrasts of the raw coefficients, as lmerTest has a term."""
        raw = self.to_raw[np.abs(self.to_raw).any(axis=1)]
        lengths = np.linalg.norm(raw, axis=1)
        contrasts = np.linalg.solve((raw / lengths[:, None]).T, tested.T)
        contrasts[np.abs(contrasts).max(axis=1) < 1e-9 * np.abs(contrasts).max()] = 0
        return self.satterthwaite.joint_degrees(np.linalg.qr(contrasts / lengths[:, None])[0].T @ raw)

    def stretch(self, confidence: float, degrees: float) -> Array:
        """Each principal direction of the covariance's own uncertainty is scaled by its own critical value."""
        sizes, directions = np.linalg.eigh(self.covariance)
        kept = sizes > 1e-14 * sizes[-1]
        whitener = directions[:, kept] / np.sqrt(sizes[kept])
        slopes = whitener.T @ self.satterthwaite.slopes @ whitener
        uncertainty = (np.tensordot(self.satterthwaite.spread, slopes, 1) @ slopes).sum(axis=0)
        axes = (whitener @ np.linalg.eigh(uncertainty)[1]).T
        excess = critical_value(confidence, self.degrees(axes)) / critical_value(confidence, degrees) - 1
        return np.asarray(np.eye(len(sizes)) + self.covariance @ (axes.T * excess) @ axes)


@dataclass(kw_only=True, eq=False)
class SatterthwaiteEstimates(Estimates):
    """A subclass gives `influence`, from which `sandwich` tells how a bootstrap of whole units spreads."""

    theta: Array
    satterthwaite: Satterthwaite

    @property
    def values(self) -> Array:
        return self.theta

    @cached_property
    def covariance(self) -> Array:
        """The model's own."""
        return self.satterthwaite.covariance

    @cached_property
    def correction(self) -> SatterthwaiteErrors:
        to_raw = self.basis.working(np.eye(self.width))
        return SatterthwaiteErrors(covariance=self.covariance, satterthwaite=self.satterthwaite, to_raw=to_raw)

    @cached_property
    def sandwich(self) -> Array:
        sampling = self.model.sampling
        if sampling.simulated:
            return self.covariance
        return sampling.total_covariance(self.influence()) * (sampling.units - 1) / sampling.units

    @property
    def method(self) -> Method:
        return "t"

    def wald_test(self, tested: Array) -> Significance:
        statistic = quadratic_form(tested @ self.values, tested @ self.covariance @ tested.T)
        return significance(statistic, len(tested), self.correction.joint_degrees(tested))

    @property
    def joint_kind(self) -> SignificanceKind:
        return "F"
