"""What the figures of fit need, binned so that its size does not grow with the rows and no row can be read from it."""

import numpy as np
from scipy import special

from statreport.core.arrays import Array, moments, quantiles
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.likelihood.tuned import HeldOut
from statreport.results.performance_records import Classification, Polyline, ResidualPlots

QUANTILE_DECIMALS = 2
"""In small data each quantile is one row's residual, so it is stored no finer than a figure can show."""


def smooth(x: Array, y: Array, weights: Array) -> Polyline:
    """Local linear regression with tricube weights over the nearest three quarters of the cases."""
    low, high = quantiles(x, weights, [0.01, 0.99])
    if high - low < 1e-9 * max(abs(high), 1e-300):
        return Polyline(x=[], y=[])
    near = np.clip(x, 2 * low - high, 2 * high - low)  # a far value would overflow
    bins = np.clip(((near - low) / (high - low) * 400).astype(int), -1, 400) + 1
    mass = np.bincount(bins, weights)
    x, y = (np.bincount(bins, weights * values)[mass > 0] / mass[mass > 0] for values in (x, y))
    mass = mass[mass > 0]
    if len(x) <= 4:
        return Polyline(x=x.tolist(), y=y.tolist())
    grid = np.linspace(low, high, 41)
    fitted = []
    for point in grid:
        offsets = (x - point) / (high - low)
        order = np.argsort(np.abs(offsets))
        reach = np.abs(offsets[order[max(3, np.searchsorted(np.cumsum(mass[order]), 0.75 * mass.sum()))]]) * 1.001
        root = np.sqrt(mass * np.maximum(1 - np.abs(offsets / reach) ** 3, 0) ** 3)
        fitted.append(np.linalg.lstsq(np.column_stack([root, root * offsets]), root * y)[0][0])
    return Polyline(x=grid.tolist(), y=fitted)


def classification_curves(fit: LikelihoodEstimates, held_out: HeldOut | None) -> list[Classification]:
    """For each class that the link predicts, against the rest: the ROC curve, calibration and the risks' histogram."""
    if len(fit.design.outcomes) > 1 or not fit.design.predictors:
        return []
    recorded = np.flatnonzero(fit.weights)
    rows, weights, eta, *_ = held_out or HeldOut(recorded, fit.weights[recorded], fit.eta[:, recorded], 0)
    risks = fit.family.link.mean(eta[None].copy())[0]
    records = []
    for k, risk in enumerate(risks, len(fit.outcome.classes) - len(risks)):
        events = (fit.outcome.values[rows] == k).astype(float)
        roc = roc_line(risk, events, weights)
        record = Classification(outcome=fit.outcome.classes[k], held_out=held_out is not None, roc=roc)
        if fit.study.design != "case-control":
            record.calibration = smooth(risk, events, weights)
            record.histogram = np.histogram(risk, 40, (0, 1), weights=weights)[0].tolist()
        records.append(record)
    return records


def roc_line(risks: Array, events: Array, weights: Array) -> Polyline:
    _, which = np.unique(-risks.round(10), return_inverse=True)
    x, y = (np.append(0, np.cumsum(np.bincount(which, weights * part))) for part in (1 - events, events))
    x, y = x / x[-1], y / y[-1]
    kept = np.unique(np.minimum(np.searchsorted(x + y, np.linspace(0, 2, 201) - 1e-9), len(x) - 1))
    return Polyline(x=x[kept].tolist(), y=y[kept].tolist())


def residual_plots(fit: LikelihoodEstimates, fitted: Array, residuals: Array) -> ResidualPlots | None:
    spread = moments(residuals, fit.weights)[1]
    if spread <= 1e-10 * fit.likelihood.unit or np.ptp(fitted) <= 1e-10 * fit.likelihood.unit:
        return None
    counts, across, up = np.histogram2d(fitted, residuals, (64, 44), weights=fit.cases)
    columns, rows = np.nonzero(counts)
    extreme = special.ndtri(0.5 / fit.n)
    shares = (np.arange(fit.n) + 0.5) / fit.n if fit.n <= 100 else special.ndtr(np.linspace(extreme, -extreme, 100))
    places = np.clip((shares * fit.n - 0.5) / (fit.n - 1), 0, 1)
    return ResidualPlots(
        x=((across[columns] + across[columns + 1]) / 2).tolist(),
        y=((up[rows] + up[rows + 1]) / 2).tolist(),
        count=counts[columns, rows].astype(int).tolist(),
        trend=smooth(fitted, residuals, fit.weights),
        normal=special.ndtri(shares).tolist(),
        observed=quantiles(residuals / spread, fit.weights, places).round(QUANTILE_DECIMALS).tolist(),
    )
