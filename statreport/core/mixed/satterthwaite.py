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

    def matched_moments(self, tested: Array) -> tuple[float, float]:
        """Kenward and Roger's λ and m, for which λ F has the mean and variance of F(q, m). NaN if there are none.

        With Gᵢ = (A V A')⁻¹ A ∂ᵢV A' for the q rows A, they follow from a₁ = Σ cov(θ)ᵢⱼ tr Gᵢ tr Gⱼ and
        a₂ = Σ cov(θ)ᵢⱼ tr GᵢGⱼ. The test is then exact wherever it is Hotelling's, or an analysis of variance.
        """
        count = len(tested)
        rates = np.linalg.solve(tested @ self.covariance @ tested.T, tested @ self.slopes @ tested.T)
        traces = np.trace(rates, axis1=1, axis2=2)
        first = traces @ self.spread @ traces
        second = (np.tensordot(self.spread, rates, 1) * rates.transpose(0, 2, 1)).sum()
        shape = ((count + 1) * first - (count + 4) * second) / ((count + 2) * second)
        noise = (first + 6 * second) / (2 * count) / (3 * count + 2 * (1 - shape))
        inverse_mean = 1 - second / count
        with np.errstate(all="ignore"):
            variance = (1 + shape * noise) / (1 - (count - shape) * noise) ** 2 / (1 - (count + 2 - shape) * noise)
            degrees = 4 + (count + 2) / (variance * inverse_mean**2 - 1)
            scale = inverse_mean * degrees / (degrees - 2)
        return (float(scale), float(degrees)) if scale > 0 and degrees > 0 else (np.nan, np.nan)
