"""Algebra on very many tiny matrices. They fill the first two axes, so that every step is one long vector operation."""

import numpy as np

from statreport.core.arrays import Array


def product(left: Array, right: Array) -> Array:
    total = left[:, 0, None] * right[0]
    for inner in range(1, len(right)):
        total += left[:, inner, None] * right[inner]
    return np.asarray(total)


def transposed(matrices: Array) -> Array:
    return matrices.swapaxes(0, 1)


def absorb(crossed: Array, factor: Array) -> tuple[Array, Array]:
    """log|A| and S = L⁻¹ Λ', where A = I + Λ' C Λ = L L'. Then S' S = Λ A⁻¹ Λ', which holds for a singular Λ too."""
    inner = product(transposed(factor), product(crossed, factor))
    root = np.array(np.broadcast_to(transposed(factor), inner.shape))
    determinant = np.ones(inner.shape[2:])
    for row in range(len(inner)):
        pivot = np.maximum(inner[row, row], 0) + 1
        determinant *= pivot
        below = inner[row + 1 :, row] / pivot
        inner[row + 1 :, row + 1 :] -= below[:, None] * inner[row, row + 1 :]
        root[row + 1 :] -= below[:, None] * root[row]
        root[row] /= np.sqrt(pivot)
    return np.log(determinant), root


def level_sums(values: Array, codes: Array, levels: int) -> Array:
    """Sums over the last axis, by its codes."""
    flat = values.reshape(-1, len(codes))
    cells = (np.arange(len(flat))[:, None] * levels + codes).ravel()
    return np.bincount(cells, flat.ravel(), len(flat) * levels).reshape(*values.shape[:-1], levels)


def level_products(left: Array, right: Array, codes: Array, levels: int) -> Array:
    """Σ left_i right_j over each level's rows: (left, right, levels)."""
    return np.array([[np.bincount(codes, one * other, levels) for other in right] for one in left])
