"""What the figures of fit need, binned so that its size does not grow with the rows and no row can be read from it."""

import numpy as np
from scipy import special

from statreport.core.arrays import Array, moments, quantiles
from statreport.core.families import with_baseline
from statreport.inference.estimates import Record
from statreport.inference.fit import Fit
from statreport.inference.tuning import HeldOut


def smooth(x: Array, y: Array, weights: Array) -> Record:
    """Local linear regression with tricube weights over the nearest three quarters of the cases."""
    low, high = quantiles(x, weights, [0.01, 0.99])
    if high - low < 1e-9 * max(abs(high), 1e-300):
        return {"x": [], "y": []}
    bins = np.clip(((x - low) / (high - low) * 400).astype(int), -1, 400) + 1
    mass = np.bincount(bins, weights)
    x, y = (np.bincount(bins, weights * values)[mass > 0] / mass[mass > 0] for values in (x, y))
    mass, grid = mass[mass > 0], np.linspace(low, high, 41)
    if len(x) <= 4:
        return {"x": x, "y": y}
    fitted = []
    for point in grid:
        offsets = (x - point) / (high - low)
        order = np.argsort(np.abs(offsets))
        reach = np.abs(offsets[order[max(3, np.searchsorted(np.cumsum(mass[order]), 0.75 * mass.sum()))]]) * 1.001
        root = np.sqrt(mass * np.maximum(1 - np.abs(offsets / reach) ** 3, 0) ** 3)
        fitted.append(np.linalg.lstsq(np.column_stack([root, root * offsets]), root * y)[0][0])
    return {"x": grid, "y": np.array(fitted)}


def classification_curves(fit: Fit, held_out: HeldOut | None) -> list[Record]:
    """For the event, or for each class against the rest: the ROC curve, calibration and the risks' histogram."""
    rows, weights, eta = (
        held_out[:3]
        if held_out
        else (np.flatnonzero(fit.weights), fit.weights[fit.weights > 0], fit.eta[:, fit.weights > 0])
    )
    risks, records = with_baseline(fit.likelihood.family.mean(eta[None].copy())[0]), []
    for k in range(fit.design.family == "logit", len(risks)):
        events = (fit.outcome.values[rows] == k).astype(float)
        record = {
            "outcome": fit.outcome.classes[k],
            "held_out": held_out is not None,
            "roc": _roc(risks[k], events, weights),
        }
        if fit.study.design != "case-control":
            record["calibration"] = smooth(risks[k], events, weights)
            record["histogram"] = np.histogram(risks[k], 40, (0, 1), weights=weights)[0]
        records.append(record)
    return records


def _roc(risks: Array, events: Array, weights: Array) -> Record:
    _, which = np.unique(-risks.round(10), return_inverse=True)
    x, y = (np.append(0, np.cumsum(np.bincount(which, weights * part))) for part in (1 - events, events))
    x, y = x / x[-1], y / y[-1]
    kept = np.unique(np.minimum(np.searchsorted(x + y, np.linspace(0, 2, 201) - 1e-9), len(x) - 1))
    return {"x": x[kept], "y": y[kept]}


def residual_plots(fit: Fit) -> Record | None:
    fitted, residuals, weights = fit.mean[0], fit.residuals[0], fit.weights
    spread = moments(residuals, weights)[1]
    if spread <= 1e-10 * fit.likelihood.unit or np.ptp(fitted) <= 1e-10 * fit.likelihood.unit:
        return None
    counts, across, up = np.histogram2d(fitted, residuals, (64, 44), weights=fit.cases)
    columns, rows = np.nonzero(counts)
    extreme = special.ndtri(0.5 / fit.n)
    shares = (np.arange(fit.n) + 0.5) / fit.n if fit.n <= 100 else special.ndtr(np.linspace(extreme, -extreme, 100))
    places = np.clip((shares * fit.n - 0.5) / (fit.n - 1), 0, 1)
    return {
        "x": (across[columns] + across[columns + 1]) / 2,
        "y": (up[rows] + up[rows + 1]) / 2,
        "count": counts[columns, rows].astype(int),
        "trend": smooth(fitted, residuals, weights),
        "normal": special.ndtri(shares),
        "observed": quantiles(residuals / spread, weights, places),
    }


def histogram(draws: Array) -> Record | None:
    """The central 99% of the finite draws."""
    finite = draws[np.isfinite(draws)]
    if len(finite) < 2:
        return None
    low, high = np.quantile(finite, [0.005, 0.995])
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        return None
    return {"low": low, "high": high, "counts": np.histogram(finite, 30, (low, high))[0]}
