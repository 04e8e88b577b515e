"""What a model predicts for each row, in the form that averages and their errors need."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.data.design import Design
from statreport.data.values import Values
from statreport.families.link import Link


@dataclass(frozen=True, kw_only=True)
class Surface:
    """A row's prediction is a function of its linear predictors x'β, and of further parameters that all rows share."""

    design: Design
    basis: Basis
    link: Link
    beta: Array
    """The raw coefficients of the linear predictors, (vectors, columns)."""
    eta: Array
    """Their values at the observed columns, and then any extras: (vectors + extras, rows)."""
    weights: Array
    """What each row counts for in an average."""
    quantities: Sequence[str]
    """What is predicted: the outcome, or each of its classes."""
    differentiable: bool
    """Whether derivatives by the parameters are of any use. After shrinkage they are not."""
    known_vectors: int = 0
    """So many of the last vectors are not estimated: they give columns on which the link also depends."""
    time: float | None = None
    lacking: Collection[tuple[str, Any]] = ()
    """The predictors and their values for which it predicts nothing."""
    _observed: dict[str, Values] = field(default_factory=dict)

    def observed(self, name: str) -> Values:
        """A column or a factor in all rows, worked out once."""
        if name not in self._observed:
            self._observed[name] = self.design.values(name)
        return self._observed[name]

    @property
    def further(self) -> int:
        """How many parameters it has besides the coefficients."""
        return len(self.eta) - len(self.beta)

    def mean(self, eta: Array, rows: Array) -> Array:
        """As `Link.mean`, for these of the design's rows."""
        return self.link.mean(eta)

    def slopes(self, eta: Array, shares: Array, columns: Array, rows: Array) -> tuple[Array, Array]:
        """As `Link.summed_slopes`, for these of the design's rows."""
        return self.link.summed_slopes(eta, shares, columns)

    def per_exposure(self, rows: Array) -> float:
        """What turns a mean over these rows into a rate: Σ w / Σ w t, with t the person-time; else 1."""
        offset = self.design.offset
        return 1.0 if offset is None else float(self.link.shares(self.weights[rows], offset[rows]).sum())


@dataclass(frozen=True, kw_only=True)
class ExtendedSurface(Surface, ABC):
    """One with parameters beyond the estimates' θ, such as a baseline hazard, so that only it knows their errors.

    A gradient has each vector's working parameters, and then the further ones.
    """

    @abstractmethod
    def errors(self, gradients: Array) -> Array:
        """The standard errors, uncorrected for few units, of quantities whose gradients are these rows."""

    @abstractmethod
    def like_contrasts(self, gradients: Array) -> Array:
        """For each quantity, a functional of θ that rests on the same rows."""
