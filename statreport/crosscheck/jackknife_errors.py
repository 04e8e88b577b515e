"""The one-step jackknife: V = c sum d_g d_g' over the independent units, d_g = H^-1 (s_g + A_g (A - A_g)^+ s_g).

A_g sums the curvatures of a unit's rows, and A those of all. Where A is the information H, d_g is (H - H_g)^+ s_g.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array, Claim
from statreport.crosscheck.likelihood import Expansion, Likelihood
from statreport.crosscheck.peers.peer import Products
from statreport.crosscheck.stacked_equations import stacked_scores

HEAVY = 0.3
"""The trace of A^-1 A_g from which a unit is solved for, and not summed as a series."""
MOST_TERMS = 20
SINGULAR = 1e-9


def jackknife_covariance(
    claim: Claim, likelihood: Likelihood, optimum: Expansion, inverse: Array
) -> tuple[Array, float]:
    """V, and the highest hat value that is not plainly one."""
    sampling = claim.sampling
    whole = _whole_curvature(likelihood, optimum)
    root = np.linalg.cholesky(inverse)
    values, vectors = np.linalg.eigh(root.T @ whole @ root)
    whitener = root @ vectors[:, values > SINGULAR] / np.sqrt(values[values > SINGULAR])
    colouring = whole @ whitener
    squares = np.zeros(whole.shape)
    unspread = np.zeros(whole.shape)
    count = highest = 0.0
    row_scores = stacked_scores(claim, likelihood, optimum.point, left_out=True)
    for block, units, repeats in _whole_units(claim, likelihood):
        shares = block.weights / repeats[units]
        scores = _summing(units, shares, len(repeats)) @ row_scores(block)
        parts = likelihood.peer.row_curvatures(block, optimum.point)
        owners = units[parts.rows]
        whitened = Products(owners, parts.left @ whitener / repeats[owners, None], parts.right @ whitener)
        gains, heavy = _series(scores @ whitener, whitened)
        for unit in heavy:
            members = np.flatnonzero(owners == unit)
            hats, axes = np.linalg.eigh(whitened.left[members].T @ whitened.right[members])
            alone = hats > 1 - SINGULAR
            gains[unit] = axes @ (scores[unit] @ whitener @ axes * np.where(alone, -1, hats / (1 - hats)))
            highest = hats[hats < 1 - SINGULAR / 100].max(initial=highest)
            if sampling.of_rows:
                # A row with a hat value of one has no residual, so the model's own variance stands in.
                directions = colouring @ axes[:, alone]
                unspread += directions @ directions.T * (shares[units == unit].mean() if sampling.unequal else 1)
        scores += gains @ colouring.T
        squares += (scores.T * repeats) @ scores
        count += repeats.sum()
    if unspread.any():
        squares += residual_dispersion(claim, likelihood, optimum) * unspread
    return _factor(claim, sampling.units or count) * inverse @ squares @ inverse, highest


def _factor(claim: Claim, units: float) -> float:
    """c: (G - 1) / G for G clusters or weighted rows; for rows, also (n - p) / (n - p - absorbed)."""
    if not claim.sampling.of_rows:
        return (units - 1) / units
    spare = claim.cases - claim.model.size
    return spare / (spare - claim.model.absorbed) * ((units - 1) / units if claim.sampling.unequal else 1.0)


def model_dispersion(claim: Claim, likelihood: Likelihood, optimum: Expansion) -> float:
    """RSS / (n - p - absorbed) under least squares, and otherwise 1."""
    return likelihood.peer.dispersion(optimum.value, claim.cases - claim.model.size - claim.model.absorbed)


def residual_dispersion(claim: Claim, likelihood: Likelihood, optimum: Expansion) -> float:
    """For counts, max(1, Σ (y - μ)² / var(μ) / (rows - p)) over the data's rows; otherwise the model's."""
    peer = likelihood.peer
    if not claim.sampling.counts:
        return model_dispersion(claim, likelihood, optimum)
    pearson = 0.0
    spare = -float(claim.model.size + claim.model.absorbed)
    for block, units, repeats in _whole_units(claim, likelihood):
        shares = block.weights / repeats[units]
        means = peer.predict(block, optimum.point)[0]
        residuals = np.bincount(units, shares * (block.outcome - means))
        pearson += float(repeats @ (residuals**2 / np.bincount(units, shares * peer.variances(means))))
        spare += float(repeats.sum())
    return max(1.0, pearson / spare) if spare > 0 else 1.0


def _whole_curvature(likelihood: Likelihood, optimum: Expansion) -> Array:
    if likelihood.peer.rows_hold_the_information:
        return optimum.information
    parts = (likelihood.peer.row_curvatures(block, optimum.point) for block in likelihood.blocks())
    return np.asarray(sum(part.left.T @ part.right for part in parts))


def _whole_units(claim: Claim, likelihood: Likelihood) -> Iterator[tuple[Block, Array, Array]]:
    """Blocks that split no unit; their rows' units, coded from 0; and how many alike each unit stands for."""
    sampling = claim.sampling
    clusters = sampling.clusters
    if clusters is None:
        for block in likelihood.blocks():
            repeats = block.weights if sampling.frequency else np.ones(len(block.rows))
            yield block, np.arange(len(block.rows)), repeats
        return
    # Matched sets lie within clusters, but risk sets reach across them.
    together = clusters if claim.observations.times is None else np.zeros_like(clusters)
    for block in replace(likelihood, observations=replace(claim.observations, together=together)).blocks():
        _, first, units = np.unique(clusters[block.rows], return_index=True, return_inverse=True)
        yield block, units, np.ones(len(first)) if sampling.repeats is None else sampling.repeats[block.rows[first]]


def _summing(units: Array, weights: Array, count: int) -> sparse.csc_array:
    return sparse.csc_array((weights, units, np.arange(len(units) + 1)), shape=(count, len(units)))


def _series(scores: Array, parts: Products) -> tuple[Array, Array]:
    """Where A is the identity, A_g (I - A_g)^-1 s_g as A_g s_g + A_g A_g s_g + ...; and the units it fails for."""
    owners = parts.rows
    traces = np.bincount(owners, np.einsum("tp,tp->t", parts.left, parts.right), len(scores))
    heavy = traces > HEAVY
    if np.array_equal(owners, np.arange(len(scores))):  # with one term each, the series is geometric
        sums = np.einsum("tp,tp->t", parts.right, scores) / np.where(heavy, np.inf, 1 - traces)
        return parts.left * sums[:, None], np.flatnonzero(heavy)
    negligible = 1e-8 * np.sqrt((scores**2).mean())
    gains = np.zeros(scores.shape)
    term = scores * ~heavy[:, None]
    for _ in range(MOST_TERMS):
        term = _summing(owners, np.einsum("tp,tp->t", parts.right, term[owners]), len(scores)) @ parts.left
        gains += term
        if np.abs(term).max() <= negligible:
            break
    return gains, np.flatnonzero(heavy | ~(np.abs(term).max(axis=1) <= negligible))
