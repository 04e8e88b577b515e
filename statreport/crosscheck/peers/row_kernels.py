"""The log density of a row of a mixed model, less that at a mean which equals its outcome."""

from collections.abc import Callable

import numpy as np
from scipy import special

from statreport.crosscheck.claim import Array


def _of_count(eta: Array, y: Array, alpha: float) -> Array:
    gap = np.minimum(eta, 300) - np.log(np.maximum(y, 1))
    excess = np.where(y > 0, y * np.expm1(gap), np.exp(gap))
    return y * gap - ((y + 1 / alpha) * np.log1p(alpha * excess / (1 + alpha * y)) if alpha else excess)


KERNELS: dict[str, Callable[[Array, Array, float], Array]] = {
    "logit": lambda eta, y, _: special.log_expit((2 * y - 1) * eta),
    "probit": lambda eta, y, _: special.log_ndtr((2 * y - 1) * eta),
    "poisson": _of_count,
    "negative-binomial": _of_count,
}


def saturated_rows(family: str, outcome: Array, weights: Array, alpha: float) -> float:
    """What the kernels leave out of the log-likelihood."""
    if KERNELS[family] is not _of_count:
        return 0.0
    y, weights = outcome[outcome > 0], weights[outcome > 0]
    if not alpha:
        return float(weights @ (y * np.log(y) - y - special.gammaln(y + 1)))
    ways = -np.log(y) - special.betaln(y, 1 / alpha)
    return float(weights @ (ways - y * np.log1p(1 / (alpha * y)) - np.log1p(alpha * y) / alpha))
