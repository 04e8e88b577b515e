"""Comparing our answer with statsmodels'."""

import warnings
from typing import Any

import numpy as np

from statreport.crosscheck import penalised, unpenalised
from statreport.crosscheck.claim import Answer, Claim, NoAnswerError

TOLERANCE = 1e-4
PENALISED_TOLERANCE = 1e-2
"""statsmodels' coordinate descent is less exact than its Newton fits."""


def skipped(reason: str) -> dict[str, Any]:
    return {"status": "skipped", "reason": reason, "max_difference": None}


def check(claim: Claim) -> dict[str, Any]:
    tolerance = PENALISED_TOLERANCE if claim.penalty else TOLERANCE
    with warnings.catch_warnings(record=True), np.errstate(all="ignore"):  # recording, as its import resets filters
        warnings.simplefilter("ignore")
        try:
            answer = penalised.solve(claim, tolerance) if claim.penalty else unpenalised.solve(claim)
        except NoAnswerError as reason:
            return skipped(str(reason))
        except (np.linalg.LinAlgError, ValueError, ArithmeticError) as failure:
            return skipped(f"statsmodels failed ({failure})")
        if not np.isfinite(answer.yardstick).all():
            return skipped("statsmodels gave no standard errors")
        differences, refitted = _differences(claim, answer)
    return {
        "status": "agreed" if all(value <= tolerance for value in differences.values()) else "differs",
        "max_difference": differences["coefficients"],
        "tolerance": tolerance,
        "peer": answer.model,
        "differences": differences,
        "resamples": refitted,
        "coefficients": answer.coefficients,
        "std_errors": answer.std_errors,
    }


def _differences(claim: Claim, answer: Answer) -> tuple[dict[str, float], int]:
    size = np.abs(claim.outcome).max() if claim.family == "linear" else 1.0
    spread = claim.outcome.std() + 1e-7 * size if claim.family == "linear" else 1.0
    # An exact fit has no standard errors to measure in, only rounding.
    floor = 1e-7 * (size / np.sqrt((claim.matrix**2).mean(axis=0)) + np.abs(answer.coefficients))
    yardstick = np.maximum(answer.yardstick, floor)
    differences = {"coefficients": np.abs(claim.coefficients - answer.coefficients) / yardstick}
    if answer.std_errors is not None:
        differences["std_errors"] = np.abs(claim.std_errors - answer.std_errors) / yardstick
    exact = claim.family == "linear" and np.abs(claim.outcome - answer.predictions[0]).max() < 1e-7 * size
    if answer.log_likelihood is not None and not exact:
        differences["log_likelihood"] = np.abs(claim.log_likelihood - answer.log_likelihood) / max(
            1, len(claim.outcome) / 1000
        )
    differences["predictions"] = np.abs(claim.predictions - answer.predictions) / spread
    replicates = []
    for counts, coefficients in claim.replicates:
        try:
            replicates.append(np.abs(coefficients - unpenalised.refit(claim, counts)) / yardstick)
        except (NoAnswerError, np.linalg.LinAlgError):
            continue
    if replicates:
        differences["resamples"] = np.array(replicates)
    return {name: float(np.max(values)) for name, values in differences.items()}, len(replicates)
