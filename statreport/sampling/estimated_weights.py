"""What the estimation of propensity weights adds to the error of anything that is computed from them.

The score's parameters γ solve Σ u_i = 0, with the information H. At fixed weights, a statistic has the weighted parts
t_i. With l_i the derivative of a row's log weight by γ, and C = Σ t_i l_i', the stacked equations give row i

    t_i + C H⁻¹ u_i.

Leaving unit g out moves γ by d_g = (H - H_g)⁺ u_g, and so takes t_g + (C - C_g) d_g from the statistic's equations.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.sampling.jackknife import Units, whitened_moves


@dataclass(frozen=True, kw_only=True)
class EstimatedWeights:
    columns: Array
    """The score's columns z, (parameters, rows), in coordinates in which H is the identity."""
    residuals: Array
    """u_i is z_i times this."""
    curvatures: Array
    """H_i is z_i z_i' times this."""
    log_slopes: Array
    """l_i is z_i times this."""
    units: Array | None
    """Each row's unit, coded from 0; or None if the units are the rows."""

    def stacked(self, parts: Array) -> Array:
        """t_i + C H⁻¹ u_i, from t: (statistics, rows)."""
        return parts + (self._crossed(parts) @ self.columns) * self.residuals

    def left_out(self, parts: Array) -> Array:
        """t_g + (C - C_g) d_g, from t: (units, statistics)."""
        moves = self._moves if self.units is None else self._moves[self.units]
        own = parts * (1 - self.log_slopes * np.einsum("kr,rk->r", self.columns, moves))
        return self._summed(own).T + self._moves @ self._crossed(parts).T

    def _crossed(self, parts: Array) -> Array:
        return (parts * self.log_slopes) @ self.columns.T

    def _summed(self, parts: Array) -> Array:
        return parts if self.units is None else np.array([np.bincount(self.units, part) for part in parts])

    @cached_property
    def _moves(self) -> Array:
        scores = self._summed(self.columns * self.residuals).T
        roots = (self.columns * np.sqrt(self.curvatures)).T[:, None]
        units = Units(self.units, np.ones(len(scores)), roots.__getitem__, scores.__getitem__)
        return whitened_moves(units, len(self.columns))
