"""The objective Σ w loss(η, y), with the gradient Σ w loss' x and the Hessian Σ w loss'' x x', in cached tiles."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array, Rows, spans
from statreport.core.linalg import pair_positions
from statreport.core.losses import Logistic, RowLoss, Softmax, with_baseline
from statreport.core.objective import Evaluation, Geometry, Objective
from statreport.core.penalties import take
from statreport.core.separating_margins import Margins
from statreport.core.softmax_derivatives import softmax_derivatives

TILE = 1 << 16
"""Numbers in the arrays of one tile of rows."""
ONE = np.ones((1, 1))


@dataclass(frozen=True, kw_only=True)
class RowObjective(Objective):
    row_loss: RowLoss
    target: Array
    """(members or 1, vectors, rows)"""

    @property
    def vectors(self) -> int:
        return int(self.target.shape[1])

    @property
    def members(self) -> int:
        return max(len(self.weights), len(self.target))

    @property
    def geometry(self) -> Geometry:
        return self.row_loss.geometry

    @property
    def has_exact_roots(self) -> bool:
        return True

    @property
    def logistic(self) -> bool:
        """Whether the loss is the logit's, which has short cuts of its own."""
        return isinstance(self.row_loss, Logistic)

    def take(self, members: Array | slice) -> Self:
        penalty = self.penalty.take(members) if self.penalty else None
        return replace(self, target=take(self.target, members), weights=take(self.weights, members), penalty=penalty)

    def on_rows(self, rows: Array) -> Self:
        return self._restricted(rows, target=self.target[..., rows])

    def in_single_precision(self) -> Self:
        target, weights = (part.astype(np.float32, copy=False) for part in (self.target, self.weights))
        return replace(self, matrix=self.matrix.single, target=target, weights=weights)

    def symmetric(self) -> Self:
        if self.row_loss != Softmax():
            return self
        return replace(self, row_loss=Softmax(anchored=False), target=with_baseline(self.target))

    def anchored(self, theta: Array) -> Array:
        if self.row_loss != Softmax(anchored=False):
            return theta
        vectors = self.coefficients(theta)
        return (vectors[:, 1:] - vectors[:, :1]).reshape(len(theta), -1)

    def loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        members = len(theta)
        matrix = self.matrix
        blocks = members * self.vectors * (self.vectors + 1) // 2
        packed = matrix.batches_well(blocks)
        in_single = matrix.columns.dtype == np.float32 and len(self.target) == 1 and len(self.weights) == members
        if in_single and packed and not value and self.row_loss == Softmax() and self.offset is None:
            return self._softmax_loss(theta, hessian)
        grams = matrix.packed_grams if packed else matrix.plain_grams
        losses = np.zeros(members if value else 0)
        gradient = np.zeros((members * self.vectors, matrix.width))
        second = np.zeros(0)
        for rows in spans(matrix.rows, self._tile_rows(members)):
            eta = self.predictor(theta, rows)
            target = self.target[..., rows]
            weights = self.weights[:, rows]
            if value:
                losses += np.einsum("bn,bn->b", self.row_loss.value(eta, target), weights)
            slopes, curvature = self.row_loss.derivatives(eta, target, weights, hessian)
            if hessian:
                part = grams(curvature.reshape(blocks, -1), rows)
                second = second + part if rows.start else part
            gradient += slopes.reshape(len(gradient), -1) @ matrix.columns[:, rows].T
        if hessian:
            second = assemble(matrix.unpack(second) if packed else second, self.vectors)
        return Evaluation(losses, gradient.reshape(members, -1), second)

    def _softmax_loss(self, theta: Array, hessian: bool) -> Evaluation:
        coefficients = self.coefficients(theta)
        gradient, blocks = softmax_derivatives(self.matrix, coefficients, self.target[0], self.weights, hessian)
        second = np.zeros(0)
        if hessian:
            width = self.matrix.width
            places = pair_positions(self.vectors)[:, None, :, None] * blocks.shape[2] + pair_positions(width)[:, None]
            second = blocks.reshape(len(theta), -1).take(places.reshape(self.size, self.size), axis=1)
        return Evaluation(np.zeros(0), gradient.reshape(len(theta), -1), second)

    def _tile_rows(self, members: int) -> int:
        numbers = TILE * 8 // self.matrix.columns.itemsize
        return max(512, numbers // max(members * self.vectors, self.matrix.width // 6))

    def row_losses(self, eta: Array) -> Array:
        return self.row_loss.value(eta, self.target)

    def held_out_loss(self, eta: Array, testing: Array) -> Array:
        members, rows = np.nonzero(testing)
        target = np.broadcast_to(self.target, (len(eta), *self.target.shape[1:]))
        losses = self.row_loss.value(eta[members, :, rows].T[None], target[members, :, rows].T[None])[0]
        return np.bincount(members, losses * testing[members, rows], len(testing))

    def row_slopes(self, theta: Array) -> Array:
        return self.row_loss.derivatives(self.predictor(theta), self.target, ONE, False)[0][0]

    def row_curvatures(self, theta: Array) -> Array:
        """For a batch of one, the second derivatives at unit weight, (pairs of vectors, rows)."""
        return self.row_loss.derivatives(self.predictor(theta), self.target, ONE, True)[1][0]

    def information_roots(self, theta: Array) -> Callable[[Rows], Array]:
        curvatures = self.row_curvatures(theta)
        alike = curvatures.shape[1] == 1
        curvatures = np.broadcast_to(curvatures, (len(curvatures), self.matrix.rows))

        def roots(rows: Rows) -> Array:
            if self.vectors == 1:
                columns = self.matrix.columns
                chosen = columns[:, rows] if isinstance(rows, slice) else columns.take(rows, axis=1)
                return (chosen * np.sqrt(np.abs(curvatures[0, 0 if alike else rows]))).T[:, None]
            values, axes = np.linalg.eigh(curvatures[:, rows].T[:, pair_positions(self.vectors)])
            return self.roots_through(axes.swapaxes(1, 2) * np.sqrt(np.abs(values))[:, :, None], rows)

        return roots

    def scores_over_roots(self, theta: Array, slopes: Array) -> Array | None:
        if self.vectors > 1 or not (curvatures := self.row_curvatures(theta)[0]).min() > 1e-100:
            return None
        return slopes[0] / np.sqrt(curvatures)

    def leverages(self, theta: Array, inverse: Array) -> Array:
        """The hat values at unit weight, loss'' x' H⁻¹ x; for several vectors, the trace of that block."""
        blocks = inverse.reshape(self.vectors, self.matrix.width, self.vectors, self.matrix.width)
        total = np.zeros(self.matrix.rows)
        for k, m, curvature in zip(*np.triu_indices(self.vectors), self.row_curvatures(theta), strict=True):
            total += (1 if k == m else 2) * curvature * self.matrix.leverages(blocks[None, k, :, m])[0]
        return total

    def margins(self) -> Margins:
        return self.row_loss.margins(self.matrix, self.weights[0], self.target[0])

    def absent(self, weights: Array) -> Array:
        return self.row_loss.absent(self.target[0], weights)

    def hessian_product(self, theta: Array) -> Callable[[Array], Array]:
        push = self.row_loss.push(self.predictor(theta), self.target, self.weights)
        columns = self.matrix.columns

        def product(direction: Array) -> Array:
            moved = push(self.linear_predictor(direction))
            return (moved.reshape(-1, columns.shape[1]) @ columns.T).reshape(direction.shape)

        return product

    def hessian_within(self, theta: Array, columns: Array) -> Array:
        curvature = self.row_loss.derivatives(self.predictor(theta), self.target, self.weights, True)[1]
        count = columns.shape[1]
        blocks = np.empty((*curvature.shape[:2], count, count))
        for member, chosen in enumerate(columns):
            tile = self.matrix.columns[chosen]
            if self.vectors == 1 and self.geometry.convex:  # the symmetric product is half the work
                tile *= np.sqrt(np.abs(curvature[member, 0]))
                np.matmul(tile, tile.T, out=blocks[member, 0])
            else:
                blocks[member] = (tile * curvature[member][:, None]) @ tile.T
        return assemble(blocks.reshape(-1, count, count), self.vectors)


def assemble(blocks: Array, vectors: int) -> Array:
    """Hessians from their blocks, (members x pairs of vectors, columns, columns)."""
    if vectors == 1:
        return blocks
    width = blocks.shape[-1]
    grid = blocks.reshape(-1, vectors * (vectors + 1) // 2, width, width)[:, pair_positions(vectors)]
    return grid.transpose(0, 1, 3, 2, 4).reshape(-1, vectors * width, vectors * width)
