"""What the cross-check concludes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from statreport.crosscheck.answer import Answer
from statreport.crosscheck.claim import Array
from statreport.results.check_records import Checker

Quantity = Literal[
    "coefficients",
    "optimality",
    "variances",
    "std_errors",
    "visit_covariance",
    "correlation",
    "propensity",
    "log_likelihood",
    "predictions",
    "profile_limits",
    "resamples",
]


@dataclass(frozen=True)
class Difference:
    size: float
    tolerance: float
    by: Checker = "statreport"

    @property
    def excess(self) -> float:
        """Over 1 where the two sides disagree."""
        return np.inf if np.isnan(self.size) else self.size / self.tolerance


@dataclass(frozen=True, kw_only=True)
class Reconciliation:
    """How far each reported quantity is from the check's own."""

    peer: str | None
    refitted: bool
    """Whether statsmodels fitted the model from its own start."""
    differences: Mapping[Quantity, Difference]
    parameters: Array
    std_errors: Array
    """The check's own, as are `parameters`; NaN where it has none."""
    resamples: int
    profile_limits: int
    answer: Answer | None
    """From which further numbers can be worked out, if the check has a fit of its own."""

    @property
    def agreed(self) -> bool:
        return all(difference.excess <= 1 for difference in self.differences.values())


@dataclass(frozen=True)
class Skipped:
    reason: str


Verdict = Reconciliation | Skipped


def checker(refitted: bool) -> Checker:
    return "statsmodels" if refitted else "statreport"


def largest_gap(reported: Array, theirs: Array, yardstick: Array) -> float:
    """max |reported - theirs| / yardstick, among the numbers that are reported."""
    compared = ~np.isnan(reported) & (reported != theirs)
    return float(np.max(np.abs(reported - theirs)[compared] / yardstick[compared], initial=0.0))
