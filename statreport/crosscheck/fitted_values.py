"""Comparing the log-likelihood and the predictions, which penalised and unpenalised fits both report."""

import numpy as np

from statreport.crosscheck.claim import Array, Claim
from statreport.crosscheck.likelihood import Likelihood
from statreport.crosscheck.tolerances import TOLERANCE
from statreport.crosscheck.verdict import Difference, Quantity

EXACT_FIT = 100
"""Residuals within this many times the rounding leave the log-likelihood to chance."""


def fitted_differences(
    claim: Claim, likelihood: Likelihood, point: Array, value: float, rounding: float
) -> dict[Quantity, Difference]:
    """`value` is the likelihood's at `point`, and `rounding` is the noise in a linear predictor."""
    if claim.reported.log_likelihood is None or claim.reported.predictions is None:
        return {}
    peer = likelihood.peer
    differences: dict[Quantity, Difference] = {}
    residual = np.sqrt(peer.dispersion(value, likelihood.total))
    if residual > EXACT_FIT * rounding:
        yardstick = max(1.0, claim.cases / 1000, likelihood.total * rounding / residual / TOLERANCE)
        gap = abs(claim.reported.log_likelihood - peer.log_likelihood(value, likelihood.total))
        differences["log_likelihood"] = Difference(float(gap / yardstick), TOLERANCE)
    yardsticks = likelihood.yardsticks
    gaps = []
    for block in likelihood.blocks():
        theirs = peer.predict(block, point)
        sizes = np.maximum(theirs / yardsticks.prediction, 1) if yardsticks.relative else 1.0
        gaps.append((np.abs(claim.reported.predictions[:, block.rows] - theirs) / sizes).max())
    # The row furthest out magnifies the rounding in a coefficient.
    yardstick = max(yardsticks.prediction, 10 * rounding / TOLERANCE)
    differences["predictions"] = Difference(float(np.max(gaps) / yardstick), TOLERANCE)
    return differences
