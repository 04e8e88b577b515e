"""Critical values and p-values."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from statreport.core.arrays import Array


def critical_value(confidence: float, degrees: Any = np.inf) -> Any:
    """The (1 + confidence) / 2 quantile of t, or where the degrees of freedom are infinite, of the normal."""
    share = (1 + confidence) / 2
    return np.where(np.isinf(degrees), special.ndtri(share), special.stdtrit(degrees, share))[()]


def tail_probability(statistic: Any, count: Any, degrees: Any = np.inf) -> Any:
    """P(χ²(count) > statistic); or with finite `degrees`, P(F(count, degrees) > statistic / count)."""
    statistic = np.maximum(statistic, 0)
    if np.isinf(degrees).all():
        return special.chdtrc(count, statistic)
    return special.fdtrc(count, np.minimum(degrees, 1e12), statistic / count)


class Significance(NamedTuple):
    """A test's result. It is all NaN for a test that cannot be made."""

    statistic: float = np.nan
    """Chi-squared; or where `degrees` are finite, F."""
    degrees: float = np.nan
    """The degrees of freedom of F's denominator."""
    p_value: float = np.nan


def significance(chi_squared: float, count: int, degrees: float = np.inf) -> Significance:
    """The test by a chi-squared statistic of `count` restrictions; with finite `degrees`, by F = χ² / count."""
    statistic = chi_squared if np.isinf(degrees) else chi_squared / count
    return Significance(float(statistic), float(degrees), float(tail_probability(chi_squared, count, degrees)))


def quadratic_form(values: Array, covariance: Array) -> float:
    """Wald's statistic v' C⁻¹ v; NaN where the covariance C is singular, as in an exact fit."""
    spread = np.linalg.eigvalsh(covariance)
    if not spread[0] > 1e-12 * spread[-1] > 0:
        return np.nan
    return float(values @ np.linalg.solve(covariance, values))


def holm(p_values: Sequence[float | None]) -> Array:
    """Holm's adjustment of the m p-values that exist: the i-th smallest is min(1, max_{j ≤ i} (m - j + 1) p_j)."""
    values = np.array(p_values, float)
    order = np.argsort(values)[: np.isfinite(values).sum()]
    values[order] = np.minimum(np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1)), 1)
    return values
