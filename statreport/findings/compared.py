"""What the cross-check compares, and who compares it, in words."""

from typing import NamedTuple

from statreport.results.check_records import Checker

CHECKERS: dict[Checker | None, str] = {
    "statsmodels": "statsmodels",
    "statreport": "a second implementation in statreport",
    None: "a cross-check",
}
IN_ERRORS = "in standard errors"


class CheckedQuantity(NamedTuple):
    name: str
    unit: str = ""
    """How its differences are measured, if not in its own units."""
    leading: bool = False
    """Whether a manuscript mentions it."""


COMPARED = {
    "coefficients": CheckedQuantity("coefficients", IN_ERRORS, leading=True),
    "optimality": CheckedQuantity("optimality of the coefficients", IN_ERRORS, leading=True),
    "variances": CheckedQuantity("variance components", IN_ERRORS, leading=True),
    "std_errors": CheckedQuantity("standard errors", "relative to their size", leading=True),
    "propensity": CheckedQuantity("propensity scores", IN_ERRORS, leading=True),
    "correlation": CheckedQuantity("working correlation"),
    "visit_covariance": CheckedQuantity("covariance of the visits", IN_ERRORS, leading=True),
    "log_likelihood": CheckedQuantity("log-likelihood"),
    "predictions": CheckedQuantity("predictions"),
    "profile_limits": CheckedQuantity("profile limits", IN_ERRORS),
    "resamples": CheckedQuantity("coefficients of resamples", IN_ERRORS),
    "effects": CheckedQuantity("tabulated estimates", IN_ERRORS),
    "pooled": CheckedQuantity("pooled estimates", IN_ERRORS, leading=True),
    "crude": CheckedQuantity("crude estimates", IN_ERRORS, leading=True),
    "complete_rows": CheckedQuantity("estimates from complete rows", IN_ERRORS),
    "trends": CheckedQuantity("trends", IN_ERRORS),
    "risks": CheckedQuantity("standardised estimates", IN_ERRORS, leading=True),
    "margins": CheckedQuantity("marginal effects", IN_ERRORS),
    "contrasts": CheckedQuantity("planned comparisons", IN_ERRORS),
    "adoption": CheckedQuantity("imputation estimates", IN_ERRORS, leading=True),
    "instruments": CheckedQuantity("diagnostics of the instruments", "relative to their size", leading=True),
    "counted_risks": CheckedQuantity("score intervals", leading=True),
    "kaplan_meier": CheckedQuantity("Kaplan-Meier estimates", leading=True),
    "medians": CheckedQuantity("medians and limits of survival"),
    "incidence": CheckedQuantity("cumulative incidences", leading=True),
    "gray_test": CheckedQuantity("Gray's test"),
    "balance": CheckedQuantity("balance of the groups"),
    "restricted_means": CheckedQuantity("restricted means"),
    "adjusted_restricted_means": CheckedQuantity("adjusted restricted means"),
    "periods": CheckedQuantity("hazard ratios by period", IN_ERRORS),
    "mediation": CheckedQuantity("direct and indirect effects", IN_ERRORS, leading=True),
    "product_limit_risks": CheckedQuantity("risks in each arm", leading=True),
}
