"""A logistic curve in one number, as its location and scale: p = 1 / (1 + exp(-(x - location) / scale))."""

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.data.design import Design
from statreport.estimates.comparisons import two_values
from statreport.estimates.estimates import Estimates, Intervals
from statreport.results.estimate_records import CurveStatus, ResponseCurve

UNKNOWN = np.full(2, np.nan)


def is_response_curve(design: Design) -> bool:
    encoding = design.encoding
    if not encoding.intercept or len(encoding.names) != 2:
        return False
    name = encoding.terms[1].factors[0]
    return not encoding.factors[name].levels and not two_values(design, name)


def location_and_scale(estimates: Estimates, known: Intervals) -> ResponseCurve:
    """Both are unbounded when the slope's interval covers zero."""
    intercept, slope = known.estimate[0, :2]
    location = scale = np.nan
    locations = scales = UNKNOWN
    status: CurveStatus = "not estimable"
    scale_status: CurveStatus = "not estimable"
    if np.isfinite(intercept + slope) and slope:
        location = -intercept / slope
        scale = 1 / slope
        slopes = _slope_limits(estimates, known)
        if slopes.prod() > 0:
            scales = 1 / slopes[::-1]
            locations = _location_limits(estimates, location)
        if np.isnan(slopes).all():
            status = scale_status = "shrunk" if estimates.shrunk else "estimated"
        else:
            status = "estimated" if np.isfinite(locations).all() else "unbounded"
            scale_status = "estimated" if np.isfinite(scales).all() else "unbounded"
    if estimates.study.design == "case-control":
        location = np.nan
        locations = UNKNOWN
        status = "case-control"
    return ResponseCurve(
        outcome=estimates.outcome.name,
        term=estimates.design.encoding.names[1][0],
        location=location,
        location_lower=locations[0],
        location_upper=locations[1],
        scale=scale,
        scale_lower=scales[0],
        scale_upper=scales[1],
        status=status,
        scale_status=scale_status,
    )


def _slope_limits(estimates: Estimates, known: Intervals) -> Array:
    resampled = estimates.resampled
    if estimates.shrunk and resampled.draws:
        return np.array(resampled.rule.limits(resampled.draws["values"][:, 0, 1], known.estimate[0, 1])[:2])
    return np.array([known.lower[0, 1], known.upper[0, 1]])


def _location_limits(estimates: Estimates, location: float) -> Array:
    """Fieller's: the values of x at which a linear predictor of zero is not rejected."""
    if estimates.shrunk:
        draws = estimates.resampled.draws["values"]
        with np.errstate(all="ignore"):
            return np.array(estimates.resampled.rule.limits(-draws[:, 0, 0] / draws[:, 0, 1], np.array(location))[:2])
    functionals = estimates.functionals(np.array([[1.0, location], [0.0, 1.0]]))
    critical = critical_value(estimates.study.confidence, estimates.degrees_of(functionals).min())
    spread = critical**2 * functionals @ estimates.covariance @ functionals.T
    leading = estimates.beta[0, 1] ** 2 - spread[1, 1]
    if leading <= 0:
        return UNKNOWN
    return location + (spread[0, 1] + np.array([-1, 1]) * np.sqrt(spread[0, 1] ** 2 + leading * spread[0, 0])) / leading
