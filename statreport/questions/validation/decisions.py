"""What acting on predicted risks would do: at chosen thresholds, and along all of them."""

from collections.abc import Sequence

import numpy as np

from statreport.core.arrays import Array, quantiles
from statreport.questions.validation.row_means import RowMeans
from statreport.results.validation_records import Decision, DecisionCurve

ROUNDING = 1e-9
"""A risk that equals a threshold may fall short of it by this share."""
POINTS = 100


def decision(outcome: str, threshold: float, risks: Array, events: Array, means: RowMeans) -> Decision:
    """Of acting on risks of at least t. Net benefit is (true positives - false positives t / (1 - t)) / n."""
    positive = risks >= threshold * (1 - ROUNDING)
    gains = np.where(events, 1, -threshold / (1 - threshold))
    measures = {
        "sensitivity": means.proportion(positive, among=events),
        "specificity": means.proportion(~positive, among=~events),
        "ppv": means.proportion(events, among=positive),
        "npv": means.proportion(~events, among=~positive),
        "net_benefit": means.symmetric(means.mean(gains * positive), high=1),
    }
    cells = {
        name + suffix: value
        for name, values in measures.items()
        for suffix, value in zip(("", "_lower", "_upper"), values, strict=True)
    }
    return Decision(
        outcome=outcome,
        threshold=threshold,
        positive=means.proportion(positive).estimate,
        net_benefit_all=means.mean(gains).value,
        **cells,
    )


def decision_curve(risks: Array, events: Array, weights: Array, thresholds: Sequence[float]) -> DecisionCurve:
    """Net benefit up to the risk that few rows pass, or beyond the thresholds. Near 1, a false positive swamps all."""
    shares = weights / weights.sum()
    prevalence = shares @ events
    reach = max(min(float(quantiles(risks, weights, [0.98])[0]), 0.8), 1.2 * prevalence)
    highest = max(thresholds, default=0.0)
    top = max(min(max(reach, 1.25 * highest), 0.95), highest)
    grid = np.unique(np.append(np.linspace(0, top, POINTS + 1), thresholds).round(12))
    passed = np.searchsorted(grid * (1 - ROUNDING), risks, side="right")
    true, false = (
        np.cumsum(np.bincount(passed, shares * side, len(grid) + 1)[::-1])[::-1][1:] for side in (events, ~events)
    )
    odds = grid / (1 - grid)
    return DecisionCurve(
        threshold=grid.tolist(),
        net_benefit=(true - false * odds).tolist(),
        net_benefit_all=(prevalence - (1 - prevalence) * odds).tolist(),
    )
