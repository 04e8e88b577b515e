"""What was observed of an outcome, and not imputed."""

from collections.abc import Mapping
from functools import singledispatch
from typing import Any

from statreport.estimates.comparisons import rows_in
from statreport.estimates.estimates import Estimates
from statreport.results.description import OutcomeSummary
from statreport.results.estimate_records import Group


@singledispatch
def observed_in(estimates: Estimates, cell: Mapping[str, Any]) -> Group:
    """The outcome among the rows that have these levels."""
    design = estimates.design
    rows = rows_in(design, cell) & ~design.imputed([*cell, *estimates.outcome.columns])
    if not estimates.weights[rows].any():
        return Group(n=0)
    return estimates.family.describe(estimates.outcome, estimates.observed_weights, estimates.cases, rows)


@singledispatch
def observed_summary(estimates: Estimates) -> OutcomeSummary:
    observed = ~estimates.design.sample.imputed(estimates.outcome.columns)
    weights = estimates.observed_weights * observed
    summary = estimates.family.summarise(estimates.outcome, weights, estimates.cases * observed)
    if sets := estimates.model.matched_sets:
        summary.sets = len(sets.sizes)
        summary.uninformative_sets = int((~sets.informative).sum())
    return summary
