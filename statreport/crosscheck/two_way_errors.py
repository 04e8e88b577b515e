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
    reported = linalg.orth(reported @ cells @ reported.T, 1e-12).T @ reported
    ratios, axes = linalg.eigh(reported @ whole @ reported.T, reported @ cells @ reported.T)
    for ratio, axis in zip(ratios, axes.T, strict=True):
        if ratio < (1 if floored else -1e-8):
            moved = cells @ reported.T @ axis
            whole = whole + (1 - ratio) * np.outer(moved, moved)
    return whole
