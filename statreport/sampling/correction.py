"""Standard errors that allow for how few units an estimate rests on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value


@dataclass(frozen=True, kw_only=True)
class Correction(ABC):
    """A covariance of the working parameters, with degrees of freedom. A functional is a row of their multipliers."""

    covariance: Array

    @abstractmethod
    def degrees(self, functionals: Array) -> Array:
        """The degrees of freedom of each functional's t distribution."""

    @abstractmethod
    def joint_degrees(self, tested: Array) -> float:
        """The denominator's degrees of freedom, in a Wald F test of all the functionals."""

    @abstractmethod
    def stretch(self, confidence: float, degrees: float) -> Array:
        """T, such that T V T' with the critical value at `degrees` gives each functional about its own interval."""


@dataclass(frozen=True, kw_only=True)
class ScaledErrors(Correction):
    """The model's covariance times φ = max(1, Pearson's X² / m), for counts with only m rows to spare.

    Only the part of φ above 1 is estimated, so t has m φ / (φ - 1) degrees of freedom. That runs from the normal
    distribution at φ = 1 to the m of a quasi-likelihood model at a large φ.
    """

    dispersion: float
    spare_rows: float

    def degrees(self, functionals: Array) -> Array:
        return np.full(len(functionals), self.joint_degrees(functionals))

    def joint_degrees(self, tested: Array) -> float:
        return self.spare_rows * self.dispersion / (self.dispersion - 1) if self.dispersion > 1 else np.inf

    def stretch(self, confidence: float, degrees: float) -> Array:
        identity = np.eye(len(self.covariance))
        return identity * critical_value(confidence, self.joint_degrees(identity)) / critical_value(confidence, degrees)
