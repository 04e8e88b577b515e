"""The name of every table and figure that a report can have, so that a wrong one is refused before any fitting."""

import re

TABLES = (
    "first-stage",
    *("mediation", "paths", "mediator-model"),
    *("periods", "restricted-means", "subgroup-periods", "subgroup-means"),
    *("balance", "e-values"),
    *("score-chart", "equation", "development", "discrimination"),
    *("visits", "attrition", "visit-covariance", "adoption", "event-periods", "two-periods"),
    *("table1", "estimates", "effects", "models", "adjustment", "trial", "survival", "incidence-table", "risks"),
    *("marginal", "margins", "curves", "outcomes", "subgroups", "reri", "sensitivity", "ranking", "comparison"),
    *("performance", "validation", "case-mix", "imputed", "complete-rows", "diagnostics", "proportionality"),
    *("influence", "coefficients", "thresholds", "crosscheck", "checklist", "rates", "tests", "terms"),
    *("random", "anova", "cell-means", "correlations", "segments", "all-segments", "drivers"),
    *("contrasts", "means", "pairs", "risk-groups", "validation-subgroups", "dictionary", "observed"),
)
FIGURES = (
    "first-stage-plot",
    "path-diagram",
    *("nomogram", "roc-curves"),
    "event-study",
    "periods-forest",
    *("balance-plot", "overlap"),
    *("flow", "kaplan-meier", "incidence", "forest", "shape", "probabilities", "stacked", "outcomes-forest"),
    *("subgroups-forest", "sensitivity-forest", "ranked", "tuning", "classification", "validation-calibration"),
    *("decision", "chains", "residuals", "schoenfeld", "rootogram", "bootstrap", "convergence"),
    *("interaction", "standardised-means", "risk-group-curves", "observed-bars", "visit-means", "gains"),
)
FIGURES_AS_TABLES = ("gains",)
"""Figures whose numbers `show` also gives as a table."""
NEEDED_OPTIONS = {
    **dict.fromkeys(("subgroups", "subgroups-forest", "reri", "subgroup-periods", "subgroup-means"), "subgroups"),
    **dict.fromkeys(("sensitivity", "sensitivity-forest"), "sensitivity"),
    **dict.fromkeys(("validation", "validation-calibration", "case-mix"), "validation"),
    **dict.fromkeys(("validation-subgroups", "risk-groups", "risk-group-curves"), "validation"),
    **dict.fromkeys(("outcomes", "outcomes-forest"), "outcomes"),
    **dict.fromkeys(("models", "adjustment", "comparison", "discrimination", "roc-curves"), "models"),
}
"""Without that option, an analysis cannot have the exhibit."""


def first_of_series(name: str) -> str:
    """The first of the series that it belongs to, as "shape" is of "shape-2" and of "outcome-1-shape"."""
    return re.sub(r"^outcome-\d+-|(-scale-\d+)?(-\d+)?$", "", name)
