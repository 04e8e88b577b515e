"""Pearson's dispersion: how much more counts vary than their model says."""

import numpy as np

from statreport.core.arrays import Array
from statreport.core.poisson_loss import expected_counts
from statreport.families.solved import Solved


def pearson_of_counts(fit: Solved, alpha: float) -> tuple[float, float]:
    """Σ (y - μ)² / (μ + alpha μ²) over its degrees of freedom, and those degrees: the cases less the coefficients.

    Rows whose mean an infinite estimate holds at zero are left out.
    """
    rows = (fit.weights > 0) & ~fit.limit.separated[0] if fit.limit else fit.weights > 0
    degrees = float(fit.cases[rows].sum() - (fit.rank - fit.likelihood.extras))
    if degrees <= 0:
        return np.nan, degrees
    mean = np.maximum(expected_counts(fit.eta[0, rows]), 1e-100)
    squares = (fit.outcome.values[rows] - mean) ** 2 / (mean + alpha * mean**2)
    return float(np.average(squares, weights=fit.weights[rows]) * fit.cases[rows].sum() / degrees), degrees


def pearson_of_trials(fit: Solved, chances: Array) -> tuple[float, float, float]:
    """Σ (events - n p)² / (n p (1 - p)) over the data's own rows, divided by its degrees of freedom; those degrees;
    and the fewer that it behaves as if it had: where few events are expected, it varies more than a chi-square does.
    """
    sample = fit.design.sample
    assert sample.trials is not None
    _, first, row = np.unique(sample.row_numbers, return_index=True, return_inverse=True)
    trials = np.bincount(row, sample.trials.counts)
    events = np.bincount(row, sample.trials.counts * sample.trials.is_event)
    copies = (sample.weights / sample.trials.counts)[first]
    chances = chances[first]
    variances = chances * (1 - chances)
    # A separated row is fitted exactly, and says nothing of the spread.
    telling = variances > (1e-7 if fit.limit and len(fit.limit.cone) else 0)
    degrees = float(copies[telling].sum() - fit.rank)
    if degrees < 1:
        return np.nan, degrees, degrees
    squares = (events - trials * chances)[telling] ** 2 / (trials * variances)[telling]
    kurtosis = np.average((1 - 6 * variances[telling]) / (trials * variances)[telling], weights=copies[telling])
    return float(squares @ copies[telling] / degrees), degrees, degrees / max(1.0, 1 + kurtosis / 2)
