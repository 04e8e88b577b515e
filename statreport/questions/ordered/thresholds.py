"""The thresholds of an ordered outcome."""

from itertools import pairwise

import numpy as np

from statreport.core.arrays import Array
from statreport.core.separation import Fate
from statreport.estimates.estimates import Estimates
from statreport.estimates.propagation import propagate
from statreport.questions.question import Inquiry, Question
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Threshold
from statreport.results.model_records import ThresholdsRecord


class ThresholdQuestion(Question):
    record = ThresholdsRecord
    section = "estimates"
    needs = frozenset({Capability.THRESHOLDS})

    def answer(self, inquiry: Inquiry) -> ThresholdsRecord:
        return ThresholdsRecord(thresholds=threshold_records(inquiry.outcomes[0]))


def threshold_records(estimates: Estimates) -> list[Threshold]:
    """With Wald's limits. One that is infinite, or depends on the choice among collinear columns, has no value."""
    intercept = np.eye(1, estimates.width)
    derived = propagate(estimates, _thresholds)
    values, errors, margins = derived.value, derived.error, derived.margin
    unknown = np.repeat(estimates.aliased(intercept), len(values))
    if estimates.limit:
        unknown |= estimates.limit.fates(_thresholds(estimates)[1]) != Fate.FINITE
    values[unknown] = np.nan
    errors[unknown | estimates.nested(intercept)] = np.nan
    margins[np.isnan(errors)] = np.nan
    rows = zip(pairwise(estimates.outcome.classes), values, errors, margins, strict=True)
    return [
        Threshold(below=below, above=above, estimate=value, std_error=error, lower=value - margin, upper=value + margin)
        for (below, above), value, error, margin in rows
    ]


def _thresholds(estimates: Estimates) -> tuple[Array, Array]:
    """The first is minus the intercept, and each later one is that plus an extra parameter."""
    functionals = np.repeat(-estimates.functionals(np.eye(1, estimates.width)), estimates.extras + 1, axis=0)
    functionals[1:, estimates.basis.matrix.width :] = np.eye(estimates.extras)
    return functionals @ estimates.values, functionals
