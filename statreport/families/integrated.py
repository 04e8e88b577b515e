"""Predictions averaged over normal random effects, which a curved link does not commute with."""

from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.integrated.densities import Density
from statreport.families.link import Link


@dataclass(frozen=True, kw_only=True)
class IntegratedLink(Link):
    """m = E f(η + b), with b ~ N(0, |Λ'z|²) for a row's random columns z. By the variance, m has the slope m'' / 2.

    After η, `eta` holds each column of z that differs between rows, as a further vector; and then the extras, of which
    the first are the entries of Λ. So a predictor that is set moves the variance too.
    """

    within: Link
    """f, which holds within a group."""
    density: Density
    units: Array
    """The derivative of Λ by each of its entries, (entries, columns, columns)."""
    constants: Array
    """z, with NaN where it differs between rows."""

    @property
    def bounds(self) -> tuple[float, float]:
        return self.within.bounds

    @property
    def vectors(self) -> int:
        return 1 + int(np.isnan(self.constants).sum())

    def shares(self, weights: Array, offset: Array | None) -> Array:
        return self.within.shares(weights, offset)

    def _loadings(self, eta: Array) -> tuple[Array, Array, Array]:
        """z, Λ and Λ'z, for each member."""
        vectors = self.vectors
        columns = np.tile(self.constants[:, None], (len(eta), 1, eta.shape[2] if vectors > 1 else 1))
        if vectors > 1:
            columns[:, np.isnan(self.constants)] = eta[:, 1:vectors]
        factor = np.tensordot(eta[:, vectors : vectors + len(self.units), 0], self.units, 1)
        return columns, factor, factor.transpose(0, 2, 1) @ columns

    def mean(self, eta: Array) -> Array:
        return self.density.averaged(eta[:, 0], (self._loadings(eta)[2] ** 2).sum(axis=1))[0][:, None]

    def _with_slopes(self, eta: Array) -> tuple[Array, Array]:
        """m, and its derivatives by everything in `eta`."""
        columns, factor, loadings = self._loadings(eta)
        mean, slope, bend = self.density.averaged(eta[:, 0], (loadings**2).sum(axis=1))
        by_columns = (factor @ loadings)[:, np.isnan(self.constants)]
        by_entries = np.einsum("kij,mir,mjr->mkr", self.units, columns, loadings)
        by_spread = np.concatenate([by_columns, by_entries], axis=1) * bend[:, None]
        unused = np.zeros((len(eta), self.density.extras, eta.shape[2]))
        return mean, np.concatenate([slope[:, None], by_spread, unused], axis=1)

    def summed_slopes(self, eta: Array, shares: Array, columns: Array) -> tuple[Array, Array]:
        slopes = self._with_slopes(eta)[1] * shares
        return (slopes[:, : self.vectors] @ columns.T)[:, None], slopes[:, None, self.vectors :].sum(axis=3)

    def unbounded(self, eta: Array) -> tuple[Array, Array]:
        """The log odds of a probability, or else the logarithm."""
        mean, slopes = self._with_slopes(eta[None])
        rest = 1 - mean if self.bounds[1] == 1 else 1
        return np.log(mean / rest), slopes / (mean * rest)

    def bounded(self, values: Array) -> Array:
        return 1 / (1 + np.exp(-values)) if self.bounds[1] == 1 else np.exp(values)
