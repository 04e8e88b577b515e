"""The linear functions of the parameters that decide whether a likelihood has a finite optimum.

The likelihood does not fall while no margin does. A separable margin improves it by growing without end; any other
must stay as it is. Masks over the margins have the shape of `present`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.matrix import Matrix


class Margins(ABC):
    present: Array
    """The margins of rows that have weight."""
    separable: Array
    saturation: float = 10.0
    """Newton's method has taken a separated margin past this by the time it stalls."""
    far: float = 200.0
    """A margin this large adds nothing to the loss."""

    @abstractmethod
    def values(self, theta: Array) -> Array: ...

    @abstractmethod
    def tiles(self, chosen: Array) -> Iterator[Array]:
        """The chosen margins as rows of multipliers of the parameters, in their own order."""

    def rows_of(self, chosen: Array) -> Array:
        """(kinds, rows): the rows that have a chosen margin. Margins of any other shape override it."""
        return chosen


class RowPairs(Margins):
    """A margin is one row's η less another's. The first holds the intercept, which cancels in the others."""

    matrix: Matrix
    above: Array
    below: Array

    def values(self, theta: Array) -> Array:
        eta = theta @ self.matrix.columns
        return np.concatenate([theta[:1], eta[self.above] - eta[self.below]])

    def tiles(self, chosen: Array) -> Iterator[Array]:
        columns = self.matrix.columns
        if chosen[0]:
            yield np.eye(1, len(columns))
        pairs = np.flatnonzero(chosen[1:])
        for part in spans(len(pairs), max(4096, 4 * len(columns))):
            yield (columns[:, self.above[pairs[part]]] - columns[:, self.below[pairs[part]]]).T


class RowMargins(Margins):
    """Margins of the shape (kinds, rows): each a combination of one row's linear predictors and the extras."""

    def __init__(self, matrix: Matrix, vectors: int) -> None:
        self.matrix = matrix
        self.vectors = vectors

    @abstractmethod
    def signs(self, kinds: Array, rows: Array) -> Array:
        """(margins, vectors + extras)"""

    def values(self, theta: Array) -> Array:
        count = self.vectors * self.matrix.width
        eta = theta[:count].reshape(self.vectors, -1) @ self.matrix.columns
        rows = np.arange(self.matrix.rows)
        margins = []
        for kind in range(len(self.present)):
            signs = self.signs(np.full(len(rows), kind), rows)
            margins.append((signs[:, : self.vectors] * eta.T).sum(axis=1) + signs[:, self.vectors :] @ theta[count:])
        return np.array(margins)

    def tiles(self, chosen: Array) -> Iterator[Array]:
        kinds, rows = np.nonzero(chosen)
        for part in spans(len(rows), max(4096, 4 * self.vectors * self.matrix.width)):
            signs = self.signs(kinds[part], rows[part])
            values = self.matrix.columns[:, rows[part]].T
            by_coefficients = (signs[:, : self.vectors, None] * values[:, None]).reshape(len(signs), -1)
            yield np.hstack([by_coefficients, signs[:, self.vectors :]])


class Equations(RowMargins):
    """One margin a row, its linear predictor negated. Only the rows marked `sinking` gain as that falls for ever.

    Each extra is a further kind of margin, which is never separable, so that a limiting fit still estimates it.
    """

    def __init__(self, matrix: Matrix, weights: Array, sinking: Array | bool = False, extras: int = 0) -> None:
        super().__init__(matrix, 1)
        self.present = np.tile(weights > 0, (1 + extras, 1))
        self.separable = np.zeros_like(self.present)
        self.separable[0] = self.present[0] & sinking

    def signs(self, kinds: Array, rows: Array) -> Array:
        return -np.eye(len(self.present))[kinds]


class ClassPairs(RowMargins):
    """A row with each class other than its own: its own linear predictor less that class's."""

    def __init__(self, matrix: Matrix, weights: Array, target: Array) -> None:
        super().__init__(matrix, len(target))
        self.indicators = np.vstack([1 - target.sum(axis=0), target])
        self.present = (self.indicators == 0) & (weights > 0)
        self.separable = self.present

    def signs(self, kinds: Array, rows: Array) -> Array:
        return (self.indicators[:, rows].T - np.eye(len(self.indicators))[kinds])[:, 1:]

    def values(self, theta: Array) -> Array:
        eta = np.vstack([np.zeros(self.matrix.rows), theta.reshape(self.vectors, -1) @ self.matrix.columns])
        return (eta * self.indicators).sum(axis=0) - eta
