"""Penalised least squares: what is left of some dense columns R once the random effects are eliminated.

With the rows' weights W, let V = W⁻¹ + Z Λ Λ' Z'. A level with the cross products C = Z'WZ and B = Z'W(other columns)
takes B' K B from the others' cross products, where K = Λ (I + Λ' C Λ)⁻¹ Λ'. Derivatives run back through those steps.
"""

from abc import ABC, abstractmethod

import numpy as np

from statreport.core.arrays import Array
from statreport.core.mixed.structure import RandomStructure


class Elimination(ABC):
    """At one Λ for each member of a batch."""

    log_determinant: Array
    """log|I + Λ' Z' W Z Λ|, (members,)."""
    reduced: Array
    """R V⁻¹ R', (members, columns, columns)."""

    @abstractmethod
    def slopes(self, adjoint: Array) -> Array:
        """The derivative of `log_determinant` + tr(A `reduced`) by each entry of the tiers' blocks of Λ.

        A is symmetric, (members, columns, columns).
        """

    @abstractmethod
    def scores(self, mixture: Array) -> list[Array]:
        """a = Z' V⁻¹ R' c for each tier, (effects, levels), of a batch of one.

        u = Λ' a minimises |R' c - Z Λ u|² + |u|², with the rows weighted, and so the effects are Λ Λ' a.
        """

    @abstractmethod
    def row_variances(self) -> Array:
        """z' Λ (I + Λ' Z' W Z Λ)⁻¹ Λ' z of each row, in a batch of one."""


class CrossProducts(ABC):
    """All that is needed of the rows, whatever Λ is."""

    def __init__(self, structure: RandomStructure, weights: Array, columns: Array) -> None:
        self.structure = structure
        self.dense = np.asarray((columns * weights) @ columns.T)

    @property
    @abstractmethod
    def most_at_once(self) -> int:
        """The members that one elimination can take."""

    @abstractmethod
    def eliminate(self, factor: Array) -> Elimination:
        """`factor` is Λ, (members, width, width)."""
