"""Satterthwaite's degrees of freedom, for a covariance V of estimates that rests on estimated variances θ."""

from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array


@dataclass(frozen=True)
class Satterthwaite:
    covariance: Array
    """V"""
    slopes: Array
    """dV/dθ, (variances, estimates, estimates)."""
    spread: Array
    """The covariance of θ."""

    def degrees(self, functionals: Array) -> Array:
        """2 (a' V a)² / (g' cov(θ) g) for each row a, where g is the derivative of a' V a by θ."""
        variances = ((functionals @ self.covariance) * functionals).sum(axis=-1)
        rates = ((functionals @ self.slopes) * functionals).sum(axis=-1) / np.where(variances > 0, variances, 1)
        noise = ((self.spread @ rates) * rates).sum(axis=0)
        return np.asarray(np.divide(2, noise, out=np.full(len(noise), np.inf), where=noise > 0))

    def joint_degrees(self, tested: Array) -> float:
        """Of the F test that all q rows are zero: 2 E / (E - q), with E = Σ m / (m - 2).

        Each m is the degrees of one principal component of the rows' estimates, so the result depends a little on how
        the rows are scaled. F has no mean if some m is 2 or less, and then has 2, or the largest m if that is less.
        """
        components = np.linalg.eigh(tested @ self.covariance @ tested.T)[1]
        degrees = self.degrees(components.T @ tested)
        if degrees.min() <= 2:
            return float(min(2, degrees.max()))
        excess = (2 / (degrees - 2)).sum()
        return float(2 + 2 * len(degrees) / excess) if excess else np.inf
