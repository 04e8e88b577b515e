"""One quantity has one interval: estimates that are also comparisons of risks take those comparisons' limits."""

import math
from collections.abc import Sequence

from scipy import special

from statreport.results.estimate_records import Coefficient, Effect, PredictorTest, RiskContrast, TermTest
from statreport.results.margin_records import Margin
from statreport.results.model_records import CoefficientsRecord


def share_with_margins(margins: Sequence[Margin], contrasts: Sequence[RiskContrast]) -> None:
    """A level's marginal effect is its risk difference."""
    by_name = {(row.outcome, row.term, row.value, row.against, row.time): row for row in _of_the_model(contrasts)}
    for margin in margins:
        if contrast := by_name.get((margin.outcome, margin.term, margin.value, margin.against, margin.time)):
            _as_difference(margin, contrast)


def share_with_risk_ratios(tables: CoefficientsRecord, contrasts: Sequence[RiskContrast], intercept: bool) -> None:
    """In a model of risk ratios that holds only groups, an effect is the ratio of their counted risks."""
    counted = [row for row in _of_the_model(contrasts) if row.interval == "score"]
    for contrast in counted:
        _as_ratio(tables, contrast, intercept, alone=sum(row.outcome == contrast.outcome for row in counted) == 1)


def _of_the_model(contrasts: Sequence[RiskContrast]) -> list[RiskContrast]:
    return [row for row in contrasts if row.kind == "level" and not row.unadjusted]


def _as_difference(margin: Margin, contrast: RiskContrast) -> None:
    values = (contrast.risk_difference, contrast.risk_difference_lower, contrast.risk_difference_upper)
    factor = (margin.denominator or 1) / margin.per
    estimate, lower, upper = (math.nan if value is None else value * factor for value in values)
    if contrast.interval in (None, "delta") or math.isnan(estimate) or math.isnan(lower) and math.isnan(upper):
        return
    if contrast.interval == "score" or margin.estimate is None and contrast.interval == "effective score":
        margin.estimate = estimate
        margin.status = "estimated"
    if margin.estimate is not None and math.isclose(margin.estimate, estimate, rel_tol=1e-5, abs_tol=1e-9):
        margin.lower, margin.upper = lower, upper
        margin.interval = contrast.interval or "delta"


def _as_ratio(tables: CoefficientsRecord, contrast: RiskContrast, intercept: bool, alone: bool) -> None:
    """`alone` says that this comparison is its variable's whole test."""
    named = (contrast.outcome, contrast.term)
    tests: list[TermTest | PredictorTest] = [*tables.terms, *tables.predictors] if alone else []
    for test in tests:
        if (test.outcome, test.term) == named:
            test.p_value = contrast.p_value
            test.method, test.df_denominator = "score", None
            test.statistic = None if contrast.p_value is None else float(special.chdtri(1, contrast.p_value))
            if isinstance(test, TermTest):
                test.status = "tested"
    if not (contrast.risk_ratio and contrast.risk_ratio_lower and contrast.risk_ratio_upper):
        return
    limits = [math.log(contrast.risk_ratio_lower), math.log(contrast.risk_ratio_upper)]
    numbers = [value for value in (contrast.value, contrast.against) if isinstance(value, int | float)]
    gap = numbers[0] - numbers[1] if len(numbers) == 2 else 1.0
    steps = [row for row in tables.effects if row.kind == "step" and isinstance(row.value, float)]
    rows: list[tuple[Coefficient | Effect, float]] = [(row, gap / float(row.value or 1)) for row in steps]
    rows += [(row, 1.0) for row in tables.effects if row.kind != "step" and row.value == contrast.value]
    if intercept:
        rows += [(row, gap) for row in tables.coefficients if row.level == contrast.level]
    for row, gap in rows:
        if (row.outcome, row.term) == named and row.estimate is not None:
            row.lower, row.upper = sorted(limit / gap for limit in limits)
            row.p_value = contrast.p_value
