"""A mixed model's metrics: how the variance divides between its fixed terms, its groups and the rest."""

from collections.abc import Sequence

import numpy as np

from statreport.estimates.estimates import Estimates
from statreport.estimates.random_effects import RandomEffects
from statreport.questions.performance.metrics import log_orderings, metric
from statreport.results.performance_records import Metric


def mixed_metrics(estimates: Estimates) -> dict[str, Metric]:
    """Imputed sets are averaged, and have no likelihood."""
    of_sets = [_shares(member) for member in estimates.sets]
    values = {name: float(np.mean([of_set[name] for of_set in of_sets])) for name in of_sets[0]}
    if len(of_sets) == 1:
        values |= _of_the_likelihood(estimates)
    return {name: metric(value) for name, value in values.items()}


def random_effects_of(estimates: Estimates) -> RandomEffects:
    effects = estimates.random_effects
    assert effects, "a question that calls this needs Capability.RANDOM_EFFECTS"
    return effects


def covariance_parameters(widths: Sequence[int]) -> int:
    """Of random terms with so many effects each."""
    return sum(width * (width + 1) // 2 for width in widths)


def _shares(estimates: Estimates) -> dict[str, float]:
    """Nakagawa's, with Johnson's rule for slopes. With F the variance of x'β, G the mean of z'Σz and E the rest:

    icc = G / (G + E), r2_marginal = F / (F + G + E) and r2_conditional = (F + G) / (F + G + E).
    An intercept for each single count is overdispersion, and belongs to E.
    """
    design, effects, cases = estimates.design, random_effects_of(estimates), estimates.cases
    between = float(np.average(effects.row_variances([term.columns for term in design.random]), weights=cases))
    linear = estimates.beta[0] @ design.matrix()
    fixed = float(cases @ (linear - np.average(linear, weights=cases)) ** 2 / (cases.sum() - 1))
    fixed = np.nan if estimates.separated else fixed * (np.ptp(linear) > 0)
    terms = zip(design.random, effects.covariances, strict=True)
    of_rows = sum(float(covariance[0, 0]) for term, covariance in terms if term.levels >= cases.sum())
    between, within = max(between - of_rows, 0), _remaining_variance(estimates, effects) + of_rows
    total = fixed + between + within
    if not between + within > 0:
        return dict.fromkeys(("icc", "r2_marginal", "r2_conditional"), np.nan)
    shares = {
        "icc": between / (between + within),
        "r2_marginal": fixed / total,
        "r2_conditional": (fixed + between) / total,
    }
    return shares | ({"theta": 1 / effects.dispersion} if effects.dispersion else {})


def _remaining_variance(estimates: Estimates, effects: RandomEffects) -> float:
    """On the scale of the linear predictor: σ², or the family's own at the outcome's mean."""
    if effects.residual_variance is not None:
        return effects.residual_variance
    assert estimates.family.density
    mean = float(np.average(estimates.outcome.values, weights=estimates.cases))
    return float(estimates.family.density.latent_variance(mean, (effects.dispersion or 0.0) ** 0.5))


def _of_the_likelihood(estimates: Estimates) -> dict[str, float]:
    """A restricted likelihood changes with the coding of the fixed terms, so AIC and BIC use the full one."""
    effects = random_effects_of(estimates)
    values = {"log_likelihood": effects.log_likelihood + log_orderings(estimates.design.sample)}
    full = effects.full_log_likelihood if effects.method == "REML" else effects.log_likelihood
    if full is not None:
        count = estimates.basis.matrix.width + covariance_parameters([len(sigma) for sigma in effects.covariances])
        count += (effects.residual_variance is not None) + (effects.dispersion is not None)
        deviance = -2 * (full + log_orderings(estimates.design.sample))
        values |= {"aic": deviance + 2 * count, "bic": deviance + float(np.log(estimates.n)) * count}
    return values
