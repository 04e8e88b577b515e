"""Iterative refinement of least squares, with residuals in twice the working precision.

Error-free transformations give that precision everywhere; `longdouble` is plain double on some platforms.
"""

import math

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis


def refine(
    columns: Array, target: Array, weights: Array, beta: Array, basis: Basis, inverse: Array
) -> tuple[Array, float]:
    """Correct `beta` by (X'WX)⁻¹ X'W (y - Xβ) in the raw columns. Returns it with the residual sum of squares."""
    # What rounding takes from a large term's coefficient would otherwise return as noise in the small ones.
    remainder = np.zeros_like(beta)
    for _ in range(4):
        high, low = _residuals(columns, target, beta, remainder)
        squares = float(high**2 @ weights)
        high, spill = _product(high, weights)
        low = low * weights + spill
        gradient = np.array([_exact_dot(column, high) + column @ low for column in columns])
        working = basis.working(gradient)
        correction = basis.raw(inverse @ working)
        beta, remainder = _sum(beta, remainder + correction)
        squares = max(squares - float(working @ inverse @ working), 0.0)
        if (np.abs(correction) <= 1e-14 * np.abs(beta)).all():
            break
    return beta, squares


def _halves(values: Array) -> tuple[Array, Array]:
    stretched = values * (2.0**27 + 1)
    high = stretched - (stretched - values)
    return high, values - high


def _product(first: Array, second: Array) -> tuple[Array, Array]:
    """The rounded product and its exact error (Dekker)."""
    product = first * second
    a, b = _halves(first)
    c, d = _halves(second)
    return product, ((a * c - product) + a * d + b * c) + b * d


def _sum(first: Array, second: Array) -> tuple[Array, Array]:
    """The rounded sum and its exact error (Knuth)."""
    total = first + second
    part = total - first
    return total, (first - (total - part)) + (second - part)


def _residuals(columns: Array, target: Array, beta: Array, remainder: Array) -> tuple[Array, Array]:
    high = target
    low = -(remainder @ columns)
    for column, coefficient in zip(columns, beta, strict=True):
        product, error = _product(column, -coefficient)
        high, spill = _sum(high, product)
        low += error + spill
    return _sum(high, low)


def _exact_dot(first: Array, second: Array) -> float:
    product, error = _product(first, second)
    return math.fsum(product.tolist()) + float(error.sum())
