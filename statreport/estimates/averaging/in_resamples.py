"""The engine's averages in a block of resamples. They need no derivatives, and so can be far quicker."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.core.matrix import Matrix
from statreport.estimates.averaging.settings import ColumnMoves
from statreport.estimates.draws import Draws, Refits
from statreport.families.link import Link

MANY_ROWS = 2000
"""Over so many, the rounding of single precision averages out, far below the printed digit."""


def predictors(theta: Array, matrix: Matrix, vectors: int, offset: Array | None) -> Array:
    """As `Objective.predictor`, for working columns alone: (members, vectors + extras, rows)."""
    columns = matrix.columns
    coefficients, extras = np.hsplit(theta.astype(columns.dtype, copy=False), [vectors * matrix.width])
    eta = (coefficients.reshape(-1, matrix.width) @ columns).reshape(len(theta), vectors, -1)
    if offset is not None:
        eta += offset
    return np.concatenate([eta, np.repeat(extras[..., None], matrix.rows, 2)], axis=1) if extras.size else eta


class ResampledAverages(ABC):
    """A bootstrap statistic, "averages": (members, values of all settings, quantities of all surfaces).

    It holds arrays only, so that it can be sent to a cluster.
    """

    moves: Sequence[ColumnMoves]

    @abstractmethod
    def averages(self, theta: Array, weights: Array) -> Array: ...

    def __call__(self, refits: Refits, weights: Array) -> Draws:
        missing = np.asarray(np.isnan(refits.values).any(axis=1))
        unknown = np.hstack([move.affected_by(missing[:, move.columns]) for move in self.moves])
        return {"averages": np.where(unknown[..., None], np.nan, self.averages(refits.theta, weights))}


@dataclass(frozen=True)
class LinkAverages(ResampledAverages):
    """The averages of a surface that is a link of the linear predictors."""

    basis: Basis
    vectors: int
    offset: Array | None
    link: Link
    moves: Sequence[ColumnMoves]
    population: Array | float = field(default=1.0, kw_only=True)
    """As `Estimates.population`. That it is not estimated again changes no average to first order."""

    def predictors(self, theta: Array) -> tuple[Array, Array]:
        """Each member's `eta` and `beta`, as a surface has them."""
        matrix = self.basis.matrix.single if self.basis.matrix.rows >= MANY_ROWS else self.basis.matrix
        beta = self.basis.raw(theta[:, : self.vectors * matrix.width].reshape(len(theta), self.vectors, -1))
        return predictors(theta, matrix, self.vectors, self.link.offsets(self.offset)), beta

    def averages(self, theta: Array, weights: Array) -> Array:
        eta, beta = self.predictors(theta)
        beta = np.pad(beta, ((0, 0), (0, eta.shape[1] - beta.shape[1]), (0, 0)))
        shares = self.link.shares((weights * self.population).astype(eta.dtype, copy=False), self.offset)[:, :, None]
        return np.concatenate(list(self._of_settings(eta, beta, shares)), axis=1, dtype=float)

    def _of_settings(self, eta: Array, beta: Array, shares: Array) -> Iterator[Array]:
        """Steps that move all rows alike are taken together."""

        def change(move: ColumnMoves, columns: Array) -> Array:
            return (beta[..., move.columns] @ columns).astype(eta.dtype)

        stepped: Iterator[Array] = iter(())
        if shifts := [change(move, move.added[1]) for move in self.moves if move.is_step and move.alike_in_all_rows]:
            together = np.concatenate([np.zeros_like(shifts[0]), *shifts], axis=2).transpose(0, 2, 1)
            stepped = iter(self.link.shifted_averages(eta, together, shares).transpose(1, 0, 2))
            observed = next(stepped)
        for move in self.moves:
            if move.is_step and move.alike_in_all_rows:
                yield np.stack([observed, next(stepped)], axis=1)
                continue
            base = eta if move.is_step else eta - change(move, move.removed)
            if move.alike_in_all_rows:
                yield self.link.shifted_averages(base, change(move, np.hstack(move.added)).transpose(0, 2, 1), shares)
            else:
                yield np.stack([self.link.average(base + change(move, added), shares) for added in move.added], axis=1)
