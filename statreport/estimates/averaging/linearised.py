"""Average predictions with their derivatives by the parameters, summed tile by tile."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.surface import Surface


@dataclass(frozen=True)
class Linearised:
    """The first axis runs over entries, such as a predictor's values."""

    values: Array
    """(entries, quantities)"""
    by_coefficients: Array
    """(entries, quantities, vectors, raw columns less the basis's centre)"""
    by_further: Array
    """(entries, quantities, further parameters)"""
    columns: Array
    """(entries, raw columns): the means of the predictor's own columns, which tell what can be estimated."""

    @classmethod
    def zeros(cls, surface: Surface, count: int) -> Self:
        shape = (count, len(surface.quantities))
        vectors, width = surface.beta.shape
        return cls(
            np.zeros(shape),
            np.zeros((*shape, vectors * surface.differentiable, width)),
            np.zeros((*shape, surface.further)),
            np.zeros((count, width)),
        )

    @classmethod
    def stacked(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def at(self, *places: int) -> Self:
        return type(self)(*(part[list(places)] for part in vars(self).values()))

    def against(self, reference: int, gap: float = 1.0) -> Self:
        """The other entries less this one, for each unit of the `gap` between them."""
        return type(self)(*((np.delete(part, reference, 0) - part[reference]) / gap for part in vars(self).values()))

    def with_gradients(self, surface: Surface, factor: float = 1.0) -> tuple[Array, Array]:
        """The values times a factor, and their derivatives by the working parameters and then the further ones."""
        values, basis = self.values, surface.basis
        by_coefficients = self.by_coefficients[:, :, : len(surface.beta) - surface.known_vectors]
        if not surface.link.curved:  # then the mean prediction is that at the mean columns
            values = values + self.columns @ surface.beta.T
            by_coefficients = self.columns[:, None, None]
        else:  # the columns were centred before they were summed
            basis = replace(basis, centre=np.zeros_like(basis.centre))
        working = basis.working(by_coefficients.reshape(-1, by_coefficients.shape[-1]))
        return values * factor, np.concatenate([working.reshape(*values.shape, -1), self.by_further], axis=-1) * factor
