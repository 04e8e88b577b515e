"""What the estimator of a mixed model tells of its random terms."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.results.random_records import Integration


@dataclass(frozen=True, kw_only=True)
class RandomEffects:
    """Each sequence follows `Design.random`. All is on the scale of the linear predictor, for the raw columns."""

    covariances: Sequence[Array]
    """Σ of each term, (effects, effects). A variance on the boundary is exactly zero."""
    modes: Sequence[Array]
    """The most likely effects of each group given its rows, (groups, effects)."""
    method: Integration
    log_likelihood: float
    """The one that was maximised, with all its constants: under REML, the restricted one."""
    full_log_likelihood: float | None = None
    """Under REML, the maximum of the unrestricted one, by which models with other fixed terms can be compared."""
    residual_variance: float | None = None
    """Of a linear model."""
    dispersion: float | None = None
    """The negative binomial's α, in a variance of μ + α μ² within a group."""
    points: int | None = None
    """Of the quadrature."""
    factor_slopes: Array | None = None
    """Where ΛΛ' is the covariance of all terms' effects: the derivatives of Λ by its entries, the first extras."""

    @classmethod
    def pooled(cls, sets: Sequence[Self]) -> Self:
        """The means over imputed sets."""

        def mean(name: str) -> float | None:
            values = [getattr(member, name) for member in sets]
            return None if values[0] is None else float(np.mean(values))

        return replace(
            sets[0],
            covariances=[np.mean(parts, axis=0) for parts in zip(*(one.covariances for one in sets), strict=True)],
            modes=[np.mean(parts, axis=0) for parts in zip(*(one.modes for one in sets), strict=True)],
            log_likelihood=np.nan,
            full_log_likelihood=None,
            residual_variance=mean("residual_variance"),
            dispersion=mean("dispersion"),
        )

    def row_variances(self, columns: Sequence[Array]) -> Array:
        """Σ z'Σz over the terms, for each row of their `columns`."""
        parts = [((sigma @ z) * z).sum(axis=0) for sigma, z in zip(self.covariances, columns, strict=True)]
        return np.asarray(sum(parts[1:], start=parts[0]))
