"""Wilson's, Newcombe's and Koopman's intervals, by statsmodels."""

from typing import NamedTuple


class EventCounts(NamedTuple):
    events: float
    cases: float


def risk_limits(group: EventCounts, confidence: float) -> tuple[float, float]:
    """Wilson's limits: the p for which |risk - p| = z √(p (1 - p) / cases)."""
    from statsmodels.stats.proportion import proportion_confint

    lower, upper = proportion_confint(*group, alpha=1 - confidence, method="wilson")
    return float(lower), float(upper)


def difference_limits(group: EventCounts, reference: EventCounts, confidence: float) -> tuple[float, float]:
    """Newcombe's limits of a difference of risks, from the root sum of squares of the distances to Wilson's."""
    from statsmodels.stats.proportion import confint_proportions_2indep

    lower, upper = confint_proportions_2indep(*group, *reference, method="newcomb", alpha=1 - confidence)
    return float(lower), float(upper)


def ratio_statistic(group: EventCounts, reference: EventCounts, ratio: float) -> float:
    """The score test of this ratio. At Koopman's limits it is plus and minus the normal quantile."""
    from statsmodels.stats.proportion import score_test_proportions_2indep

    return float(score_test_proportions_2indep(*group, *reference, ratio, compare="ratio", correction=False).statistic)
