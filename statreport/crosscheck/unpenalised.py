"""Comparing a maximum-likelihood fit with the optimum of a peer's likelihood."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from statreport.crosscheck.answer import Answer
from statreport.crosscheck.claim import Array, Claim
from statreport.crosscheck.coordinates import Coordinates
from statreport.crosscheck.fitted_values import fitted_differences
from statreport.crosscheck.jackknife_errors import model_dispersion
from statreport.crosscheck.likelihood import ROUNDING, Expansion, Likelihood
from statreport.crosscheck.optimum import find_optimum
from statreport.crosscheck.peers.peer import FAILURES, NoAnswerError, Peer
from statreport.crosscheck.standard_errors import stated_covariance
from statreport.crosscheck.tolerances import RESAMPLE_ROUNDING, SEARCH_TOLERANCE, TOLERANCE
from statreport.crosscheck.verdict import Difference, Quantity, Reconciliation, checker, largest_gap

FLAT = 1e-5
"""With less information than this many cases hold, standard errors depend on where in a plateau a solver stopped."""


def solve(claim: Claim, peer: Peer) -> Answer:
    """The check's own fit, by Newton's method from the claim's estimates."""
    likelihood = Likelihood(peer, claim.observations, Coordinates.orthonormal(claim))
    return _answer(claim, likelihood, find_optimum(likelihood, claim.reported.parameters, refit=False).at)


def _rounding(claim: Claim, likelihood: Likelihood, optimum: Expansion) -> float:
    """The noise in a linear predictor, from the size of its terms and the condition of the columns."""
    coordinates = likelihood.coordinates
    scaled = coordinates.vectors(coordinates.to_raw(optimum.point)) * coordinates.scale
    slopes = scaled[:, int(claim.model.intercept) :]
    residual = np.sqrt(model_dispersion(claim, likelihood, optimum))
    return float(likelihood.rounding(float(np.abs(slopes).sum())) + ROUNDING * coordinates.condition * residual)


def _answer(claim: Claim, likelihood: Likelihood, optimum: Expansion) -> Answer:
    inverse = np.linalg.inv(optimum.information)
    covariance, fragility = stated_covariance(claim, likelihood, optimum, inverse)
    if not np.isfinite(covariance).all():
        raise NoAnswerError("it found no standard errors of its own")
    # A robust error can be zero, and an exact fit has no errors to measure in, only rounding.
    noise = (_rounding(claim, likelihood, optimum) / TOLERANCE) ** 2 * likelihood.total
    floor = inverse * max(model_dispersion(claim, likelihood, optimum), noise)
    flat = np.linalg.eigvalsh(optimum.information)[0] <= FLAT * likelihood.yardsticks.curvature
    return Answer(
        likelihood=likelihood,
        point=optimum.point,
        covariance=None if flat else covariance,
        floor=floor + covariance if flat else floor,
        fragility=fragility,
        optimum=optimum,
    )


def compare(claim: Claim, peer: Peer) -> Reconciliation:
    """Measure the reported estimates, errors, fitted values, limits and resamples against the check's own."""
    reported = claim.reported
    size = claim.model.size
    likelihood = Likelihood(peer, claim.observations, Coordinates.orthonormal(claim))
    solved = find_optimum(likelihood, reported.parameters)
    optimum = solved.at
    answer = _answer(claim, likelihood, optimum)
    ours = answer.contrasts(np.vstack([np.eye(size), reported.contrasts]))
    errors = answer.errors(ours)
    yardstick = answer.yardsticks(ours)
    gap = largest_gap(reported.estimates, ours.value, yardstick)
    differences: dict[Quantity, Difference] = {"coefficients": Difference(gap, TOLERANCE, checker(solved.refitted))}
    if answer.covariance is not None:
        gap = largest_gap(reported.std_errors, errors, yardstick * answer.fragility)
        differences["std_errors"] = Difference(gap, TOLERANCE)
    rounding = _rounding(claim, likelihood, optimum)
    differences |= fitted_differences(claim, likelihood, optimum.point, optimum.value, rounding)
    limits = answer.profile_gaps(ours.gradient, reported.profile) if reported.profile else np.zeros(0)
    if len(limits):
        differences["profile_limits"] = Difference(float(limits.max()), SEARCH_TOLERANCE)
    single = RESAMPLE_ROUNDING * likelihood.yardsticks.predictor * np.sqrt(likelihood.total) / SEARCH_TOLERANCE
    in_single = replace(answer, floor=single**2 * np.linalg.inv(optimum.information)).yardsticks(ours)
    if resamples := _resample_gaps(claim, likelihood, np.maximum(yardstick, in_single)[:size]):
        gaps, refitted = zip(*resamples, strict=True)
        differences["resamples"] = Difference(max(gaps), SEARCH_TOLERANCE, checker(all(refitted)))
    return Reconciliation(
        peer=solved.peer,
        refitted=solved.refitted,
        differences=differences,
        parameters=ours.value[:size],
        std_errors=errors[:size],
        resamples=len(resamples),
        profile_limits=len(limits),
        answer=answer.without_rows(),
    )


def _resample_gaps(claim: Claim, likelihood: Likelihood, yardstick: Array) -> list[tuple[float, bool]]:
    """One for each resample that can be solved, with whether statsmodels solved it."""
    gaps = []
    for resample in claim.reported.resamples:
        with suppress(*FAILURES):
            resampled = likelihood.reweighted(claim.weights_in(resample))
            if resample.observations:
                resampled = replace(likelihood, observations=resample.observations)
            solved = find_optimum(resampled, resample.parameters)
            theirs = likelihood.coordinates.to_raw(solved.at.point)
            gaps.append((largest_gap(resample.parameters, theirs, yardstick), solved.refitted))
    return gaps
