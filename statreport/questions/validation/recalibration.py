"""Observed against predicted: overall, in groups and as a curve, and as the stretch and shift that would align them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array, quantiles
from statreport.data.encoding import Encoding, Factor, code_terms
from statreport.data.reading.columns import TypedColumn
from statreport.errors import StatReportError
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.families.link import MonotoneLink
from statreport.questions.performance.fit_plots import roc_line, smooth
from statreport.questions.validation.row_means import Bounded, RowMeans
from statreport.results.validation_records import Agreement, CalibrationCurve
from statreport.study.formula_syntax import parse_expression
from statreport.study.options import Study

Refit = Callable[[Specification], Sequence[Estimates]]
"""Fits a model as it is specified, and gives each outcome's estimates."""
SCORE = "linear predictor"
MOST_GROUPS = 10
SMALLEST_GROUP = 20


def agreement(predicted: Array, observed: Array, means: RowMeans, among: Array | bool = True) -> Agreement:
    """The mean prediction and the mean outcome, which is boolean for an event. Censored rows count in the first."""
    if observed.dtype == bool:
        actual = means.proportion(observed, among)
    else:
        actual = means.symmetric(means.mean(observed, among), low=0 if observed.min() >= 0 else -np.inf)
    weights = (means.censoring or means).weights * among
    mean = float(np.average(predicted, weights=weights))
    return Agreement(predicted=mean, observed=actual.estimate, lower=actual.lower, upper=actual.upper)


def calibration_curve(predicted: Array, observed: Array, means: RowMeans) -> CalibrationCurve:
    """Agreement in up to ten groups, cut at quantiles of the predictions, and along a smooth curve."""
    count = int(np.clip(means.sampling.cases.sum() // SMALLEST_GROUP, 1, MOST_GROUPS))
    cuts = quantiles(predicted, (means.censoring or means).weights, np.linspace(0, 1, count + 1))[1:-1]
    groups = np.searchsorted(cuts + 1e-9 * np.ptp(predicted), predicted)
    known = means.weights > 0
    rows = predicted[known], observed[known].astype(float), means.weights[known]
    return CalibrationCurve(
        smooth=smooth(*rows),
        groups=[agreement(predicted, observed, means, groups == group) for group in np.unique(groups)],
        roc=roc_line(*rows) if observed.dtype == bool and np.ptp(rows[1]) else None,
    )


def calibration_slope(new: Specification, scores: Array, extras: int, refit: Refit, robust: bool) -> Bounded:
    """The b of the family's model a + b scores + offset, which has `extras` more parameters, with Wald's interval."""
    sample = new.design.sample
    varying = new.matched_sets.within(scores) if new.matched_sets else scores
    if np.ptp(varying) <= 1e-9 * np.abs(scores).max() or sample.cases.sum() <= 2 + extras:
        return Bounded(np.nan)
    fitted = fit_on(new, {SCORE: scores}, refit, robust)
    if fitted is None:
        return Bounded(np.nan)
    slope = fitted.contrasts(np.array([[0.0, 1.0]]), profiled=False)
    return Bounded(slope.estimate[0, 0], slope.lower[0, 0], slope.upper[0, 0])


def fit_on(new: Specification, columns: Mapping[str, Array], refit: Refit, robust: bool) -> Estimates | None:
    """The family's unpenalised model of these columns, on the same rows, with the same offset and strata."""
    factors = {name: Factor(name, f"`{name}`") for name in columns}
    terms = code_terms([[name] for name in columns], factors, True)
    encoding = Encoding(factors, terms, {}, dict.fromkeys(columns, "number"), {})
    typed = {name: TypedColumn(values) for name, values in columns.items()}
    if competing := new.design.outcomes[0].competing:
        named = parse_expression(competing, "option competing").names()
        typed |= {name: TypedColumn(new.design.sample.values(name)) for name in named}
    sample = replace(new.design.sample, columns=typed, rows=None, numbers=new.design.sample.row_numbers, gaps={})
    design = replace(new.design, sample=sample, encoding=encoding, categories={}, exposure=None)
    robust = (robust or new.study.covariance != "model") and not new.sampling.robust
    kept = new.study.model_dump(include={"weights", "weight_type", "cluster", "strata", "confidence"})
    study = Study(**kept, interval="wald", covariance="hc1" if robust else "model")
    try:
        return refit(Specification(design, new.family, study))[0]
    except StatReportError:  # too few rows for the fit to converge
        return None


def calibration_intercept(link: MonotoneLink, eta: Array, observed: Array, means: RowMeans) -> Bounded:
    """The a for which Σ w (y - μ(eta + a)) = 0, so that the mean prediction equals the mean outcome.

    Its standard error is that of this sum, divided by Σ w μ'. For `simple` events the sum's variance is Σ w μ (1 - μ).
    """
    weights = means.weights
    if not link.bounds[0] < np.average(observed, weights=weights) < link.bounds[1]:
        return Bounded(np.nan)
    longest = 1.0 if link.curved else np.inf
    shift = 0.0
    for _ in range(200):
        predicted = link.bounded(eta + shift)
        slope = weights @ link.density(eta + shift)
        step = weights @ (observed - predicted) / slope
        if abs(step) < 1e-10 * max(1, np.abs(eta).max()):
            break
        shift += float(np.clip(step, -longest, longest))
    else:
        return Bounded(np.nan)
    if means.simple and link.bounds == (0, 1):
        error = np.sqrt(weights @ (predicted * (1 - predicted))) / slope
    else:
        error = means.error(weights * (observed - predicted) / slope)
    return Bounded(shift, shift - means.critical * error, shift + means.critical * error)
