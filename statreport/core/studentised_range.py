"""The range of k independent normal means over an estimate of their standard error, for Tukey's comparisons.

SciPy's takes a tenth of a second for each quantile, and under robust errors every pair has its own.
"""

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value

WIDTHS = np.linspace(0, 16, 4001)
NEGLIGIBLE = 1e-14
NODES = 400


class StudentisedRange:
    """Its statistic is given as t, a pair's difference over its standard error. The range is √2 times that."""

    def __init__(self, means: int) -> None:
        """P(range > w) = k ∫ φ(z) (Φ(z)^(k-1) - (Φ(z) - Φ(z - w))^(k-1)) dz, by the trapezium rule."""
        self.means = means
        largest, step = np.linspace(-8, 16, 121, retstep=True)
        below = special.ndtr(largest)
        shares = np.minimum(special.ndtr(largest - WIDTHS[:, None]) / below, 1 - 1e-16)
        beyond = -np.expm1((means - 1) * np.log1p(-shares)) * below ** (means - 1)
        self._log_tails = np.log(means * step * beyond @ np.exp(-(largest**2) / 2) / np.sqrt(2 * np.pi))

    def tail(self, t: Array, degrees: Array) -> Array:
        """The mean of P(range > √2 |t| s) over s = √(χ²(degrees) / degrees), on a grid of log s."""
        half = np.minimum(degrees, 1e8) / 2
        least, most = special.gammaincinv(half, NEGLIGIBLE) / half, special.gammainccinv(half, NEGLIGIBLE) / half
        logs = np.linspace(np.log(least), np.log(most), NODES)
        density = np.exp(half * (logs - np.expm1(logs)))
        tails = np.exp(np.interp(np.abs(t) * np.sqrt(2 * np.exp(logs)), WIDTHS, self._log_tails))
        return np.minimum((density * tails).sum(axis=0) / density.sum(axis=0), 1)

    def critical(self, confidence: float, degrees: Array) -> Array:
        """By bisection, between the value for one pair and Bonferroni's for all."""
        pairs = self.means * (self.means - 1) / 2
        low, high = (critical_value(1 - (1 - confidence) / count, degrees) for count in (1, pairs))
        for _ in range(30):
            middle = (low + high) / 2
            short = self.tail(middle, degrees) > 1 - confidence
            low, high = np.where(short, middle, low), np.where(short, high, middle)
        return np.asarray((low + high) / 2)
