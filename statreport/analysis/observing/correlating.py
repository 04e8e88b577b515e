"""The option correlate: Pearson's correlations, each on the rows that have both columns."""

from itertools import combinations

import numpy as np

from statreport.analysis.observing.observed_rows import ObservedRows
from statreport.analysis.observing.simple_fits import simple_fit
from statreport.core.arrays import Array
from statreport.core.distributions import tail_probability
from statreport.results.observed_records import Correlation

FEWEST_PAIRS = 3
ROUNDING = 1e-10
"""Of a standardised slope's variance. Between a cluster's mean and deviations from it, slope and error are noise."""


def correlations(observed: ObservedRows, columns: dict[str, Array]) -> list[Correlation]:
    found = []
    for first, second in combinations(columns, 2):
        rows = np.flatnonzero(~np.isnan(columns[first] + columns[second]))
        r, p_value = _correlation(observed, rows, columns[first][rows], columns[second][rows])
        found.append(Correlation(first=first, second=second, n=observed.count(rows), r=r, p_value=p_value))
    return found


def _correlation(observed: ObservedRows, rows: Array, x: Array, y: Array) -> tuple[float, float]:
    """r = Σ w u v / √(Σ w u² Σ w v²), for the deviations u and v from the weighted means; and its p-value.

    Independent cases have t = r √((n - 2) / (1 - r²)), which tests either column's slope on the other. Under any other
    sampling the two slopes' tests differ, and the larger p-value is taken.
    """
    n = observed.count(rows)
    if n < FEWEST_PAIRS or np.ptp(x) == 0 or np.ptp(y) == 0:
        return np.nan, np.nan
    weights = observed.sample.weights[rows]
    u, v = (values - np.average(values, weights=weights) for values in (x, y))
    r = float(np.clip(weights @ (u * v) / np.sqrt(weights @ u**2) / np.sqrt(weights @ v**2), -1, 1))
    if not observed.sampling.robust:
        return r, float(tail_probability(r**2 * (n - 2) / max(1 - r**2, 1e-300), 1, n - 2))
    u, v = u / u.std(), v / v.std()
    fits = [simple_fit(observed, rows, np.array([np.ones(len(u)), given]), other) for given, other in ((u, v), (v, u))]
    if np.isnan([fit.covariance for fit in fits]).any():
        return r, np.nan
    tests = [(fit.values[1] ** 2 / max(fit.covariance[1, 1], ROUNDING), 1, fit.degrees) for fit in fits]
    return r, float(max(tail_probability(*test) for test in tests))
