"""The metrics that are built from a loss of each row, for a fit's own rows, resamples, folds and new data alike.

Below, y is the outcome, w the weights, which are (members or 1, rows), and a sum is over the rows unless it says so.
"""

import numpy as np
from scipy import special

from statreport.core import negative_binomial_loss, poisson_loss
from statreport.core.arrays import Array
from statreport.core.linalg import dot
from statreport.core.losses import with_baseline


def weighted_sums(values: Array, weights: Array) -> Array:
    """Σ w v for each member, where either may be shared by all members."""
    if len(weights) == 1:
        return values @ weights[0]
    return weights @ values[0] if len(values) == 1 else dot(values, weights)


def weighted_means(values: Array, weights: Array) -> Array:
    return weighted_sums(values, weights) / weights.sum(axis=1)


def squared_errors(predicted: Array, observed: Array) -> Array:
    """Each row's Σₖ (pₖ - yₖ)², from predictions of the shape (..., quantities, rows).

    Their mean is the mean squared error of a quantity, and the Brier score of an event or of classes.
    """
    gaps = predicted - observed
    return np.einsum("...kn,...kn->...n", gaps, gaps)


def ranked_errors(above: Array, ranks: Array) -> Array:
    """Each row's mean over the cuts k of (P(y > k) - [y > k])². Their mean is the ranked probability score."""
    cuts = above.shape[-2]
    return squared_errors(above, ranks > np.arange(cuts)[:, None]) / cuts


def r2_tjur(risks: Array, events: Array, weights: Array) -> Array:
    """The mean predicted risk of the rows with the event, less that of the rows without."""
    totals = weights @ with_baseline(events[None]).T
    with_event = weighted_sums(risks, weights * events)
    return with_event / totals[:, 1] - (weighted_sums(risks, weights) - with_event) / totals[:, 0]


def null_class_loss(totals: Array) -> Array:
    """-Σₖ nₖ log(nₖ / n), the loss of predicting the classes' shares, from their weights nₖ, (members, classes)."""
    return -special.xlogy(totals, totals / totals.sum(axis=1, keepdims=True)).sum(axis=1)


def pseudo_r2(loss: Array, totals: Array) -> dict[str, Array]:
    """McFadden's 1 - L / L₀, and Nagelkerke's (1 - exp(2 (L - L₀) / n)) / (1 - exp(-2 L₀ / n)).

    The `loss` L is minus the log-likelihood, and L₀ is the `null_class_loss` of the classes' `totals`.
    """
    null = null_class_loss(totals)
    total = totals.sum(axis=1)
    return {
        "r2_mcfadden": 1 - loss / null,
        "r2_nagelkerke": np.expm1(2 * (loss - null) / total) / np.expm1(-2 * null / total),
    }


def count_losses(eta: Array, counts: Array, phi: float) -> Array:
    """Half of each row's deviance at the mean μ = exp(eta), with the variance μ + φ² μ²: Poisson's if φ is 0."""
    return negative_binomial_loss.half_deviances(eta, phi, counts) if phi else poisson_loss.half_deviances(eta, counts)


def null_count_losses(counts: Array, offset: Array, phi: float, weights: Array) -> Array:
    """`count_losses` at one rate r for all rows: μ = r exp(offset), where Σ w (y - μ) / (1 + φ² μ) = 0."""
    times = np.exp(offset)
    rates = weights @ counts / (weights @ times)
    for _ in range(100 if phi else 0):
        means = rates[:, None] * times
        spread = 1 + phi**2 * means
        steps = dot((counts - means) / spread, weights) / dot(means * (1 + phi**2 * counts) / spread**2, weights)
        rates = rates * np.exp(np.clip(steps, -1, 1))
        if (np.abs(steps) < 1e-4).all():
            break
    return count_losses(np.log(rates)[:, None] + offset, counts, phi)


def null_count_loss(counts: Array, offset: Array, phi: float, weights: Array) -> Array:
    """Σ w `null_count_losses`, or NaN where one rate leaves nothing to explain. Poisson's has a closed form."""
    events = weights @ counts
    saturated = weights @ (special.xlogy(counts, counts) - counts * offset)
    loss = saturated - special.xlogy(events, events / (weights @ np.exp(offset)))
    explainable = loss > 1e-13 * np.abs(saturated)
    if phi:
        loss[explainable] = dot(null_count_losses(counts, offset, phi, weights[explainable]), weights[explainable])
    return np.where(explainable, loss, np.nan)
