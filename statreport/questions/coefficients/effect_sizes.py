"""How much of a least-squares fit a term accounts for."""

from collections.abc import Callable, Sequence

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import quadratic_form
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.term_tests import informed_functionals
from statreport.questions.coefficients.error_strata import ErrorStrata
from statreport.results.capabilities import Capability


def partial_eta_squared(estimates: Estimates, columns: Sequence[int]) -> float:
    return share_of_squares(estimates, lambda fit: informed_functionals(fit, columns))


def share_of_squares(estimates: Estimates, hypothesis: Callable[[Estimates], Array]) -> float:
    """SS / (SS + RSS), where SS = (L θ)' (L H⁻¹ L')⁻¹ L θ is what the hypothesis L θ = 0 adds to the weighted RSS.

    Those are type II sums of squares, and type III too, for a term in no interaction. They describe the fit, and do
    not depend on the standard errors. Under imputation it is the mean over the sets. With clusters, RSS is that of
    the hypothesis's own error stratum, and an unbalanced design has none.
    """
    if estimates.shrunk or Capability.LIKELIHOOD not in estimates.offers or not likelihood_of(estimates).least_squares:
        return np.nan
    shares = []
    for fit in map(likelihood_of, estimates.sets):
        tested = hypothesis(fit)
        squares = quadratic_form(tested @ fit.values, tested @ fit.inverse @ tested.T) if len(tested) else np.nan
        shares.append(np.nan if fit.exact or not len(tested) else squares / (squares + _error(fit, tested)))
    return float(np.mean(shares))


def residual_sd(estimates: Estimates) -> float:
    """σ, where σ² = (Σ w (y - prediction)² / Σ w) n / (n - rank), averaged over any imputed sets."""

    def variance(fit: Estimates) -> float:
        squares = np.nan_to_num(fit.outcome.values - fit.expected[0]) ** 2
        return float(np.average(squares, weights=fit.weights) * fit.n / (fit.n - fit.rank))

    return float(np.sqrt(np.mean(list(map(variance, estimates.sets)))))


def spread_within_groups(estimates: Estimates) -> float:
    """What Cohen's d divides by: σ, of a least-squares fit of a measurement to independent rows. Otherwise NaN."""
    design, study = estimates.design, estimates.study
    dependent = design.sample.clusters is not None or design.absorbed or design.random or study.unequal_weights
    if dependent or estimates.shrunk or estimates.outcome.event is not None or estimates.outcome.logarithm:
        return np.nan
    fits = estimates.sets
    plain = all(isinstance(fit, LikelihoodEstimates) and fit.least_squares and not fit.exact for fit in fits)
    return residual_sd(estimates) if plain and not study.propensity else np.nan


def _error(fit: LikelihoodEstimates, tested: Array) -> float:
    """A survey's clusters are only how it was drawn: its sums of squares describe the population."""
    sample = fit.design.sample
    if sample.clusters is None or sample.survey or sample.clusters.max() + 1 == len(sample):
        return fit.squares
    if fit.design.absorbed or not (strata := ErrorStrata.of(fit.design, fit.weights)):
        return np.nan
    directions = tested @ fit.inverse @ fit.basis.matrix.columns
    return float(fit.weights[0]) * strata.error(directions, fit.outcome.values - fit.expected[0])
