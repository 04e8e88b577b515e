"""Linear algebra on stacks of small matrices and on tall ones."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from statreport.core.arrays import Array


def invert(matrices: Array) -> Array:
    """Invert a stack of positive definite matrices. A singular one gives huge or NaN entries, and no exception."""
    count, size, _ = matrices.shape
    if count >= 2 * size and size <= 48:
        return _by_halves(matrices) if size > 20 and matrices.dtype == np.float32 else _sweep(matrices)
    try:
        return np.linalg.inv(matrices)
    except np.linalg.LinAlgError:
        return _sweep(matrices)


def _by_halves(matrices: Array) -> Array:
    """Invert through the Schur complement, which leaves three quarters of the work to matrix products."""
    half = matrices.shape[1] // 2
    across = matrices[:, :half, half:]
    first = np.ascontiguousarray(_sweep(matrices[:, :half, :half]))
    with np.errstate(all="ignore"):
        solved = first @ across
        second = np.ascontiguousarray(_sweep(matrices[:, half:, half:] - across.transpose(0, 2, 1) @ solved))
        corner = solved @ -second
        return np.block([[first - corner @ solved.transpose(0, 2, 1), corner], [corner.transpose(0, 2, 1), second]])


def _sweep(matrices: Array) -> Array:
    """Gauss-Jordan elimination with the stack as the fast axis, where one LAPACK call a matrix is mostly overhead."""
    work = matrices.transpose(1, 2, 0).copy()
    update = np.empty_like(work)
    with np.errstate(all="ignore"):
        for k in range(len(work)):
            pivot = 1 / work[k, k]
            row = work[k] * pivot
            work -= np.multiply(work[k][:, None], row, out=update)
            work[k] = work[:, k] = row
            work[k, k] = -pivot
    return np.negative(work, out=work).transpose(2, 0, 1)


def apply(matrices: Array, vectors: Array) -> Array:
    """Multiply each vector by its own matrix, or by the only one."""
    if len(matrices) == 1:
        return vectors @ matrices[0].T
    return np.einsum("bij,bj->bi", matrices, vectors.astype(matrices.dtype, copy=False))


def dot(first: Array, second: Array) -> Array:
    return np.einsum("bi,bi->b", first, second)


def diagonal(matrices: Array) -> Array:
    """A writable view of each matrix's diagonal."""
    return np.einsum("bii->bi", matrices)


@cache
def pair_positions(size: int) -> Array:
    """For each entry of a symmetric matrix, its place in `triu_indices` order."""
    positions = np.zeros((size, size), np.intp)
    upper = np.triu_indices(size)
    positions[upper] = positions.T[upper] = np.arange(len(upper[0]))
    return positions


def upper_factor(matrix: Array) -> Array:
    """R of the QR decomposition."""
    return np.asarray(np.linalg.qr(matrix, mode="r"))


def triangle(tiles: Iterable[Array], width: int) -> Array:
    """R of the QR decomposition of the stacked tiles, without ever holding them all."""
    upper = np.zeros((width, width))
    for tile in tiles:
        upper = upper_factor(np.vstack([upper, tile]))
    return upper


def split_space(rows: Array, tolerance: float = 1e-9, scale: float | None = None) -> tuple[Array, Array]:
    """Orthonormal rows that span the row space, and ones that span the null space."""
    if not rows.size:
        return np.zeros((0, rows.shape[1])), np.eye(rows.shape[1])
    _, values, directions = np.linalg.svd(rows, full_matrices=len(rows) < rows.shape[1])
    rank = int((values > tolerance * (values[0] if scale is None else scale)).sum())
    return directions[:rank], directions[rank:]


def square_root(covariance: Array) -> Array:
    """F with F @ F.T equal to a positive semidefinite matrix; the symmetric root, which is unique."""
    values, vectors = np.linalg.eigh(covariance)
    return (vectors * np.sqrt(np.where(values > 1e-15 * values.max(initial=0), values, 0))) @ vectors.T
