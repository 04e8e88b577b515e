"""The covariance that a claim states, from a peer's information and the scores of its rows."""

import numpy as np
from scipy import sparse

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array, Claim
from statreport.crosscheck.jackknife_errors import jackknife_covariance, model_dispersion, residual_dispersion
from statreport.crosscheck.likelihood import Expansion, Likelihood
from statreport.crosscheck.stacked_equations import stacked_scores
from statreport.crosscheck.two_way_errors import one_way_claims, two_way

HIGH_LEVERAGE = 0.99


def stated_covariance(claim: Claim, likelihood: Likelihood, optimum: Expansion, inverse: Array) -> tuple[Array, float]:
    """The working parameters' covariance, φ H⁻¹, the jackknife's or c H⁻¹ (Σ s s') H⁻¹; and its fragility.

    That is how much further apart two right sets of errors may be than usual, as some divide by one less a hat value.
    """
    kind = claim.sampling.covariance
    if kind == "model" and claim.sampling.clusters is None:
        return inverse * model_dispersion(claim, likelihood, optimum), 1.0
    if kind == "scaled":
        return inverse * (claim.sampling.scale or residual_dispersion(claim, likelihood, optimum)), 1.0
    if claim.sampling.second_clusters is not None:
        return _in_two_ways(claim, likelihood, optimum, inverse)
    if kind == "jackknife":
        covariance, highest = jackknife_covariance(claim, likelihood, optimum, inverse)
    else:
        filling = _filling(claim, likelihood, optimum.point, inverse)
        covariance = _small_sample_factor(claim, likelihood) * inverse @ filling @ inverse
        blocks = likelihood.blocks() if kind == "hc3" else []
        hats = (_hat_values(claim, likelihood, block, optimum.point, inverse).max() for block in blocks)
        highest = max(hats, default=0)
    return covariance, max(1.0, float((1 - HIGH_LEVERAGE) / abs(1 - highest)))


def _in_two_ways(claim: Claim, likelihood: Likelihood, optimum: Expansion, inverse: Array) -> tuple[Array, float]:
    reported = likelihood.coordinates.functionals(np.eye(claim.model.size)[1:]) if claim.model.absorbed else None
    if reported is None:
        reported = np.eye(len(inverse))
    if claim.sampling.covariance == "jackknife":
        parts, fragilities = zip(
            *(stated_covariance(one, likelihood, optimum, inverse) for one in one_way_claims(claim)), strict=True
        )
        return two_way(list(parts), reported, floored=True), max(fragilities)
    sandwiches = [
        inverse @ _filling(one, likelihood, optimum.point, inverse) @ inverse for one in one_way_claims(claim)
    ]
    return _small_sample_factor(claim, likelihood) * two_way(sandwiches, reported, floored=False), 1.0


def _hat_values(claim: Claim, likelihood: Likelihood, block: Block, point: Array, inverse: Array) -> Array:
    """The hat value of one case of each row."""
    leverages = likelihood.peer.leverages(block, point, inverse)
    return leverages if claim.sampling.frequency else leverages * block.weights


def _filling(claim: Claim, likelihood: Likelihood, point: Array, inverse: Array) -> Array:
    """Σ s s' over the scores s of the independent units, each divided by 1 - h under hc3."""
    sampling = claim.sampling
    filling = np.zeros(inverse.shape)
    cluster_sums = np.zeros((0 if sampling.clusters is None else sampling.clusters.max() + 1, len(point)))
    row_scores = stacked_scores(claim, likelihood, point, left_out=False)
    for block in likelihood.blocks():
        scores = row_scores(block)
        if sampling.covariance == "hc3":
            scores = scores / (1 - _hat_values(claim, likelihood, block, point, inverse))[:, None]
        if sampling.clusters is None:
            scaled = scores * (np.sqrt(block.weights) if sampling.frequency else block.weights)[:, None]
            filling += scaled.T @ scaled
        else:
            present, places = np.unique(sampling.clusters[block.rows], return_inverse=True)
            cluster_sums[present] += sparse.csr_array((block.weights, (places, np.arange(len(places))))) @ scores
    if sampling.survey_strata is not None:
        return _within_strata(cluster_sums, sampling.survey_strata)
    return filling + cluster_sums.T @ cluster_sums


def _within_strata(sums: Array, strata: Array) -> Array:
    """A stratum of n clusters adds n times their covariance. A lonely one adds its square: the grand mean is zero."""
    filling = np.zeros((sums.shape[1], sums.shape[1]))
    for members in np.split(np.argsort(strata), np.cumsum(np.bincount(strata))[:-1]):
        totals = np.zeros((len(members), sums.shape[1]))
        known = members < len(sums)
        totals[known] = sums[members[known]]
        filling += totals.T @ totals if len(members) == 1 else len(members) * np.cov(totals, rowvar=False)
    return filling


def _small_sample_factor(claim: Claim, likelihood: Likelihood) -> float:
    """c: n / (n - p) under hc1. For G clusters, G / (G - 1), times (n - 1) / (n - p) under hc1, least squares,
    absorbed effects or two-way clusters, whose G is the smaller."""
    sampling = claim.sampling
    if sampling.survey_strata is not None:
        return 1.0
    degrees = claim.cases - claim.model.size + claim.model.redundant - claim.model.absorbed + claim.model.nested
    if sampling.clusters is None:
        return claim.cases / degrees if sampling.covariance == "hc1" else 1.0
    count = min(int(np.count_nonzero(np.bincount(codes, claim.observations.weights))) for codes in sampling.ways)
    count = sampling.units or count
    factor = count / max(count - 1, 1)
    as_fixest = claim.model.absorbed or sampling.second_clusters is not None
    if sampling.covariance == "hc1" or likelihood.peer.estimates_dispersion or as_fixest:
        factor *= (claim.cases - 1) / degrees
    return factor
