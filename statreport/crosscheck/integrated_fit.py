"""Comparing a mixed model of events or counts with a second likelihood, at the reported estimates and beside them.

Along the column of the covariance V that belongs to a parameter, scaled by its standard error, the log-likelihood's
slope is the step that remains to that parameter's optimum, in standard errors. Its curvature there is (V H V) / V of
that parameter, which is 1 if V inverts the information H, and is wrong by the same share as the variance if not.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from statreport.crosscheck.claim import Array
from statreport.crosscheck.integrated_likelihood import IntegratedLikelihood, MixedPoint, MixedRows
from statreport.crosscheck.peers.peer import FAILURES, NoAnswerError
from statreport.crosscheck.tolerances import DERIVED_TOLERANCE
from statreport.crosscheck.verdict import Difference, Quantity, Reconciliation, Skipped, Verdict, largest_gap

MOST_ROW_VISITS = 3_000_000
"""Rows times the points at which the likelihood is worked out."""
MOST_CROSSED = 1000
FURTHEST_ORIGIN = 3000
"""In SDs of a random slope's column. Beyond it, the covariance of the raw effects has too few digits."""


@dataclass(frozen=True, kw_only=True)
class Neighbours:
    """The points so many standard errors to each side, along one parameter's column of the covariance."""

    distance: float
    below: MixedPoint
    above: MixedPoint


@dataclass(frozen=True, kw_only=True)
class MixedClaim:
    rows: MixedRows
    estimates: MixedPoint
    std_errors: Array
    log_likelihood: float
    neighbours: Sequence[Neighbours]
    """For each coefficient, and then for the other parameters."""
    crossed_effects: int
    """Those that tie the groups together, which make a factorisation slow."""


def check_integrated(claim: MixedClaim) -> Verdict:
    rows = claim.rows
    if len(rows.outcome) * 2 * len(claim.neighbours) > MOST_ROW_VISITS or claim.crossed_effects > MOST_CROSSED:
        return Skipped("the model is too large for the second implementation of its likelihood")
    slopes = [column for _, columns in rows.terms for column in columns if np.ptp(column)]
    if any(abs(column.mean()) > FURTHEST_ORIGIN * column.std() for column in slopes):
        return Skipped("a variable with a random slope is too far from zero for the precision of the check")
    try:
        return _compare(claim)
    except (NoAnswerError, *FAILURES) as failure:
        return Skipped(f"its own calculation failed ({failure})")


def _compare(claim: MixedClaim) -> Reconciliation:
    likelihood = IntegratedLikelihood(claim.rows)
    centre = likelihood(claim.estimates)
    below, above = np.array([(likelihood(pair.below), likelihood(pair.above)) for pair in claim.neighbours]).T
    distances = np.array([pair.distance for pair in claim.neighbours])
    remaining = (above - below) / (2 * distances)
    width = len(claim.std_errors)
    moves = np.diag([pair.above.coefficients - pair.below.coefficients for pair in claim.neighbours[:width]])
    errors = moves / (2 * np.sqrt(np.maximum((2 * centre - above - below)[:width], 1e-300)))
    cases = max(1.0, len(claim.rows.outcome) / 1000)
    gaps: dict[Quantity, float] = {
        "coefficients": np.abs(remaining).max(),
        "std_errors": largest_gap(claim.std_errors, errors, errors),
        "log_likelihood": abs(claim.log_likelihood - centre) / cases,
    }
    return Reconciliation(
        peer=None,
        refitted=False,
        differences={name: Difference(float(gap), DERIVED_TOLERANCE) for name, gap in gaps.items()},
        parameters=claim.estimates.coefficients + remaining[:width] * errors,
        std_errors=errors,
        resamples=0,
        profile_limits=0,
        answer=None,
    )
