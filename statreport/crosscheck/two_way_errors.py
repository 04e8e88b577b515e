"""Errors clustered in two ways: V = V₁ + V₂ - V₁₂, from the covariance by each kind of cluster and by their cells."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from statreport.crosscheck.claim import Array, Claim


def one_way_claims(claim: Claim) -> list[Claim]:
    """By the first clusters, by the second, and by their cells."""
    ways = np.column_stack(claim.sampling.ways)
    cells = np.unique(ways, axis=0, return_inverse=True)[1].ravel()
    return [
        replace(claim, sampling=replace(claim.sampling, clusters=codes, second_clusters=None))
        for codes in (*ways.T, cells)
    ]


def two_way(parts: list[Array], reported: Array, floored: bool) -> Array:
    """Among the `reported` functionals, V's eigenvalues relative to V₁₂ are raised to 1: if `floored` all that are
    lower, and otherwise the negative ones."""
    first, second, cells = parts
    whole = first + second - cells
    reported = reported / np.linalg.norm(reported, axis=1, keepdims=True)
    span = first + second + cells  # the cells alone may be too few to span every direction
    reported = linalg.orth(reported @ span @ reported.T, 1e-12).T @ reported
    variances, axes = linalg.eigh(reported @ whole @ reported.T, reported @ span @ reported.T)
    for variance, functional in zip(variances, axes.T @ reported, strict=True):
        of_cells = functional @ cells @ functional
        if variance < of_cells * (1 if floored else -1e-8):
            whole = whole + (of_cells - variance) * np.outer(span @ functional, span @ functional)
    return whole
