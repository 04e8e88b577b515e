"""A multinomial model's derivatives for many members in single precision.

Classes are the outermost axis here, so that every step runs over one long array. Nothing guards against overflow: it
gives NaN, and such a member is left to the safeguarded solver.
"""

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.matrix import Matrix

TILE = 1 << 18
"""Numbers in the probabilities of one tile."""


def softmax_derivatives(
    matrix: Matrix, coefficients: Array, target: Array, weights: Array, second: bool
) -> tuple[Array, Array]:
    """The gradient Σ w (p_k - y_k) x, and if asked, the Hessian's blocks Σ w p_k (δ_km - p_m) x x'.

    Their shapes are (members, vectors, columns) and (members, pairs of vectors, pairs of columns).
    """
    members, vectors, width = coefficients.shape
    gradient = np.zeros((vectors, members, width))
    blocks = np.zeros((vectors * (vectors + 1) // 2, members, width * (width + 1) // 2 * second), np.float32)
    by_class = coefficients.transpose(1, 0, 2).astype(np.float32)
    for rows in spans(matrix.rows, 2048):
        columns = matrix.columns[:, rows]
        for some in spans(members, max(8, TILE // (vectors * columns.shape[1]))):
            tile_weights = np.ascontiguousarray(weights[some, rows])
            chances = (by_class[:, some].reshape(-1, width) @ columns).reshape(vectors, *tile_weights.shape)
            total = np.exp(chances, out=chances).sum(axis=0, initial=1)
            chances *= np.reciprocal(total, out=total)
            if second:
                curvature = _curvature(chances, tile_weights)
                packed = matrix.packed_grams(curvature.reshape(-1, tile_weights.shape[1]), rows)
                blocks[:, some] += packed.reshape(len(blocks), len(tile_weights), -1)
            chances -= target[:, None, rows]
            chances *= tile_weights
            gradient[:, some] += (chances.reshape(-1, tile_weights.shape[1]) @ columns.T).reshape(vectors, -1, width)
    return gradient.transpose(1, 0, 2), blocks.transpose(1, 0, 2)


def _curvature(chances: Array, weights: Array) -> Array:
    vectors = len(chances)
    pairs = np.empty((vectors * (vectors + 1) // 2, *weights.shape), np.float32)
    negated = chances * -weights
    start = 0
    for k in range(vectors):
        np.multiply(negated[k], chances[k:], out=pairs[start : start + vectors - k])
        pairs[start] -= negated[k]
        start += vectors - k
    return pairs
