"""The objective of a batch: one design under many row weightings.

A plain fit is one row of ones, a fold a 0/1 mask, a bootstrap replicate a row of counts. Coefficients are
(members, vectors x columns).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.families import Family
from statreport.core.linalg import diagonal, pair_positions
from statreport.core.matrix import Matrix
from statreport.core.penalties import Penalty, take

TILE = 1 << 16
"""Numbers in the arrays of one tile of rows, so that a tile's whole computation stays in cache."""


class Evaluation(NamedTuple):
    """`value` includes the whole penalty, the derivatives only its smooth part. What was not asked for is empty."""

    value: Array
    gradient: Array
    hessian: Array


@dataclass(frozen=True)
class Objective:
    family: Family
    matrix: Matrix
    target: Array
    """(members or 1, vectors, rows)"""
    weights: Array
    """(members or 1, rows)"""
    penalty: Penalty | None = None
    unit: float = 1.0
    """The size of a residual, against which convergence is judged."""

    @property
    def vectors(self) -> int:
        return int(self.target.shape[1])

    @property
    def size(self) -> int:
        return self.vectors * self.matrix.width

    @property
    def members(self) -> int:
        return max(len(self.weights), len(self.target))

    @property
    def plain(self) -> bool:
        """Whether this is the likelihood alone."""
        return self.penalty is None

    @cached_property
    def totals(self) -> Array:
        return self.weights.sum(axis=1, dtype=float)

    def take(self, members: Array | slice) -> Self:
        penalty = self.penalty.take(members) if self.penalty else None
        return replace(self, target=take(self.target, members), weights=take(self.weights, members), penalty=penalty)

    def on_rows(self, rows: Array) -> Self:
        matrix = Matrix(self.matrix.columns.take(rows, axis=1))
        return replace(self, matrix=matrix, target=self.target[..., rows], weights=self.weights[:, rows])

    def in_single_precision(self) -> Self:
        target, weights = (part.astype(np.float32, copy=False) for part in (self.target, self.weights))
        return replace(self, matrix=self.matrix.single, target=target, weights=weights)

    def in_double_precision(self) -> Self:
        return replace(self, weights=self.weights.astype(float, copy=False))

    def predictor(self, theta: Array, rows: slice = slice(None)) -> Array:
        columns = self.matrix.columns[:, rows]
        stacked = theta.reshape(-1, len(columns)).astype(columns.dtype, copy=False)
        return (stacked @ columns).reshape(len(theta), self.vectors, -1)

    def evaluate(self, theta: Array, value: bool = True, hessian: bool = False) -> Evaluation:
        """Stream the rows once, tile by tile."""
        members, matrix = len(theta), self.matrix
        blocks = members * self.vectors * (self.vectors + 1) // 2
        packed = matrix.batches_well(blocks)
        grams = matrix.packed_grams if packed else matrix.plain_grams
        losses, gradient = np.zeros(members if value else 0), np.zeros((members * self.vectors, matrix.width))
        curvature = np.zeros(0)
        for rows in spans(matrix.rows, self._tile_rows(members)):
            eta, target, weights = self.predictor(theta, rows), self.target[..., rows], self.weights[:, rows]
            if value:
                losses += np.einsum("bn,bn->b", self.family.loss(eta, target), weights)
            mean = self.family.mean(eta)
            if hessian:
                part = grams(self.family.curvature(mean, weights).reshape(blocks, -1), rows)
                curvature = curvature + part if rows.start else part
            mean -= target
            mean *= weights[:, None]
            gradient += mean.reshape(len(gradient), -1) @ matrix.columns[:, rows].T
        if hessian:
            curvature = assemble(matrix.unpack(curvature) if packed else curvature, self.vectors)
        return self._penalised(theta, Evaluation(losses, gradient.reshape(members, -1), curvature))

    def _tile_rows(self, members: int) -> int:
        numbers = TILE * 8 // self.matrix.columns.itemsize
        return max(512, numbers // max(members * self.vectors, self.matrix.width // 6))

    def _penalised(self, theta: Array, loss: Evaluation) -> Evaluation:
        if self.penalty is None:
            return loss
        if loss.hessian.size:
            diagonal(loss.hessian)[:] += self.penalty.l2
        value = loss.value + self.penalty.value(theta) if loss.value.size else loss.value
        return Evaluation(value, loss.gradient + self.penalty.l2 * theta, loss.hessian)

    def residual(self, theta: Array, gradient: Array) -> Array:
        """The optimality residual: the largest entry of the smallest subgradient, per case and unit."""
        slope = self.penalty.residual(theta, gradient) if self.penalty else gradient
        return np.abs(slope).max(axis=1) / (self.totals * self.unit)


def assemble(blocks: Array, vectors: int) -> Array:
    """Hessians from their blocks, (members x pairs of vectors, columns, columns)."""
    if vectors == 1:
        return blocks
    width = blocks.shape[-1]
    grid = blocks.reshape(-1, vectors * (vectors + 1) // 2, width, width)[:, pair_positions(vectors)]
    return grid.transpose(0, 1, 3, 2, 4).reshape(-1, vectors * width, vectors * width)
