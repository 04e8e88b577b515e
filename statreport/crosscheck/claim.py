"""What the cross-check is given, and what it concludes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Claim:
    """A problem, and our answer to it."""

    family: str
    matrix: Array
    """Raw columns, (rows, columns); with `intercept`, the first is all ones."""
    intercept: bool
    outcome: Array
    """Numbers, or classes coded from 0, the baseline."""
    weights: Array
    frequency: bool
    clusters: Array | None
    covariance: str
    """model, hc0, hc1 or hc3"""
    coefficients: Array
    """(modelled classes, columns)"""
    std_errors: Array
    log_likelihood: float
    predictions: Array
    """(modelled classes, rows)"""
    replicates: Sequence[tuple[Array, Array]] = ()
    """The counts and coefficients of a few bootstrap resamples."""
    penalty: "StatedPenalty | None" = None


@dataclass(frozen=True)
class StatedPenalty:
    alpha: float
    l1_ratio: float
    standardize: bool
    penalize_intercept: bool


@dataclass(frozen=True)
class Answer:
    """What statsmodels found. A part that it cannot give is None."""

    model: str
    coefficients: Array
    yardstick: Array
    """The standard errors in which differences are measured."""
    predictions: Array
    std_errors: Array | None = None
    log_likelihood: float | None = None


class NoAnswerError(Exception):
    """statsmodels has no such model, or failed at it."""
