"""A mean or a straight line of observed values, with the covariance that their sampling calls for."""

from typing import NamedTuple

import numpy as np

from statreport.analysis.observing.observed_rows import ObservedRows
from statreport.core.arrays import Array
from statreport.core.distributions import critical_value


class SimpleFit(NamedTuple):
    values: Array
    covariance: Array
    """NaN where the rows are too few."""
    degrees: float

    def limits(self, at: Array, confidence: float) -> tuple[Array, Array]:
        """Of a'β for each row a of `at`: a'β ± t √(a' V a)."""
        errors = np.sqrt(np.maximum(((at @ self.covariance) * at).sum(axis=1), 0))
        margin = critical_value(confidence, max(self.degrees, 1)) * errors
        return at @ self.values - margin, at @ self.values + margin


def simple_fit(observed: ObservedRows, rows: Array, columns: Array, response: Array) -> SimpleFit:
    """Weighted least squares on the `rows`: β = A⁻¹ X'Wy, with A = X'WX and the p `columns` as X'.

    Independent cases have V = s² A⁻¹, on n - p degrees of freedom. A survey has the design's variance of the
    influences A⁻¹ x w e, as a subpopulation. Clusters, and rows with sampling weights, have the jackknife:
    V = (G - 1) / G Σ d d' with d = (A - A_g)⁻¹ s_g, for each unit's part A_g of A and its score s_g.
    Its degrees of freedom are the effective number of units less one: the least (Σ a)² / Σ a² - 1 over the diagonal
    entries a of the A_g. On G - 1, the 95% interval of a mean of six unequal clusters covers 90% of the time.
    """
    weights = observed.sample.weights[rows]
    sampling = observed.sampling.on_rows(rows)
    count = len(columns)
    information = (columns * weights) @ columns.T
    inverse = np.linalg.inv(information)
    values = inverse @ (columns @ (weights * response))
    residuals = response - values @ columns
    scores = columns * (weights * residuals)
    unknown = np.full((count, count), np.nan)
    if sampling.units <= count:
        return SimpleFit(values, unknown, 0)
    if observed.sample.survey or observed.sample.second_clusters is not None:
        degrees = sampling.degrees(None)
        return SimpleFit(values, sampling.total_covariance(inverse @ scores) if degrees else unknown, degrees)
    if not sampling.robust:
        degrees = sampling.units - count
        return SimpleFit(values, inverse * (weights @ residuals**2) / degrees, degrees)
    units = sampling.groups()[0]
    parts = np.array([[np.bincount(units, weights * first * second) for first in columns] for second in columns])
    rests = information - parts.T
    if np.linalg.det(rests).min() <= 1e-10 * np.linalg.det(information):  # one unit alone decides the slope
        return SimpleFit(values, unknown, 0)
    totals = np.array([np.bincount(units, score) for score in scores]).T
    shifts = np.linalg.solve(rests, totals[..., None])[..., 0]
    sizes = np.diagonal(parts)
    effective = float((sizes.sum(axis=0) ** 2 / (sizes**2).sum(axis=0)).min())
    return SimpleFit(values, shifts.T @ shifts * (1 - 1 / sampling.units), max(effective - 1, 1))
