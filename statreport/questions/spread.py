"""Whether residuals, counts, or events among trials spread as their model says.

For counts, `alpha` gives the variance mu + alpha mu^2, and is 0 for the Poisson.
"""

from dataclasses import replace

import numpy as np
from scipy import special

from statreport.core.arrays import Array, moments, quantiles
from statreport.core.distributions import tail_probability
from statreport.core.poisson_loss import expected_counts
from statreport.estimates.estimates import Estimates
from statreport.estimates.integrated_estimates import GeneralisedMixedEstimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.two_part_estimates import TwoPartEstimates
from statreport.families.counts import refused_with_zero_part
from statreport.families.dispersion import pearson_of_counts, pearson_of_trials
from statreport.findings.about_assumptions import STRICT, UnequalVariance
from statreport.findings.about_counts import (
    FewCountedEvents,
    Overdispersed,
    OverdispersedInGroups,
    PoissonLimit,
    RisksAboveOne,
)
from statreport.findings.about_families import OverdispersedTrials, OverdispersedTrialsInGroups
from statreport.findings.about_groups import RoughApproximation
from statreport.findings.about_zeros import PoissonCountPart, TooManyZeros
from statreport.findings.finding import Finding
from statreport.questions.assumption import Assumption, Examination
from statreport.questions.performance.fit_plots import residual_plots
from statreport.results.capabilities import Capability
from statreport.results.model_records import SpreadRecord
from statreport.results.performance_records import Rootogram

NOTABLE = 1.2
"""A smaller dispersion moves standard errors by less than a tenth."""
VAGUE_EFFECTS = 4.0
"""A variance of a row's random part, given the data, over which no link is near the parabola that Laplace takes."""
PLAIN_EXCESS = 3.0
"""Standard deviations by which the zeros must outnumber those expected."""
FEWEST_EXCESS = 5
MOST_BINS = 30
MOST_SINGLE_COUNTS = 40
MOST_MEANS = 5000
NEGLIGIBLE = 1e-7
"""If no row's variance exceeds its mean by this share, the fit is at the Poisson limit."""


class CountSpread(Assumption):
    record = SpreadRecord
    section = "diagnostics"
    needs = frozenset({Capability.LIKELIHOOD, Capability.COUNTS})

    @classmethod
    def examine(cls, estimates: Estimates) -> Examination:
        """A model that estimates alpha has its root as its one extra parameter."""
        fit = likelihood_of(estimates)
        name = fit.outcome.name
        findings, in_parts = _few_events(fit), Capability.ZERO_PART in fit.offers
        alpha = float(fit.values[-1] ** 2) if fit.extras else 0.0
        if fit.extras and alpha * expected_counts(fit.eta[0]).max() < NEGLIGIBLE:
            alpha = 0.0
            findings.append((PoissonCountPart if in_parts else PoissonLimit)(outcome=name))
        metrics = {"theta": 1 / alpha if alpha else np.inf} if fit.extras else {}
        scales = np.ones(len(fit.weights))
        if isinstance(fit, TwoPartEstimates):
            scales = np.exp(fit.equations.mixing.log_scale(fit.eta)[0])
            metrics["theta"] *= not fit.logarithmic_series
        above = scales * _reaching(np.ones(1), expected_counts(fit.eta[0]), alpha)
        observed, expected = float(fit.weights @ (fit.outcome.values == 0)), float(fit.weights @ (1 - above))
        metrics |= {"observed_zeros": observed, "expected_zeros": max(expected, 0.0)}
        if not in_parts and _takes_a_zero_part(fit):
            spread = np.sqrt(fit.weights**2 / np.maximum(fit.cases, 1) @ (above * (1 - above)))
            if observed - expected > max(PLAIN_EXCESS * spread, expected / 10, FEWEST_EXCESS):
                findings.append(
                    TooManyZeros(outcome=name, observed=observed, expected=expected, poisson=not fit.extras)
                )
        if not (fit.shrunk or in_parts):
            metrics["dispersion"] = dispersion = pearson_of_counts(fit, alpha)[0]
            if not fit.extras and clearly_overdispersed(fit, fit.eta[0], fit.leverage, dispersion):
                findings.append(Overdispersed(outcome=name, dispersion=dispersion, robust=fit.model.robust))
        return Examination(SpreadRecord(rootogram=rootogram(fit, alpha, scales)), findings, metrics)


def _takes_a_zero_part(fit: Estimates) -> bool:
    """Whether the study would be accepted with such a family."""
    plain = not (fit.design.absorbed or fit.study.covariance == "hc3" or refused_with_zero_part(fit.study))
    return bool(plain and fit.design.encoding.intercept and fit.outcome.values.max() > 1)


def _few_events(fit: Estimates) -> list[Finding]:
    events, parameters = int(fit.outcome.values @ fit.cases), fit.basis.matrix.width - fit.design.encoding.intercept
    few = not fit.shrunk and events < 10 * parameters
    return [FewCountedEvents(outcome=fit.outcome.name, events=events, parameters=parameters)] if few else []


def clearly_overdispersed(fit: Estimates, eta: Array, leverage: Array, dispersion: float) -> bool:
    """By a score test that is Pearson's where means are large.

    Pearson's own statistic leaps at one event where few were expected, so rows with small means count for less:
    Σ ((y - μ)² - y + h μ) / (1 + μ), with h the hat value, is the excess of a chi-squared over its degrees of
    freedom, Σ (1 - h) (μ / (1 + μ))².
    """
    if not dispersion > NOTABLE or fit.outcome.values.max() <= 1:
        return False
    return is_clear_excess(*excess_of_spread(fit, eta, leverage))


def excess_of_spread(fit: Estimates, eta: Array, leverage: Array) -> tuple[float, float]:
    """The two sums of `clearly_overdispersed`."""
    counts = fit.outcome.values
    mean = expected_counts(eta)
    excess = fit.cases @ (((counts - mean) ** 2 - counts + leverage * mean) / (1 + mean))
    degrees = fit.cases @ ((1 - leverage) * (mean / (1 + mean)) ** 2)
    return excess, degrees


def is_clear_excess(excess: float, degrees: float) -> bool:
    return bool(excess > 0 and special.chdtrc(degrees, degrees + excess) < STRICT)


def _reaching(counts: Array, mean: Array, alpha: float) -> Array:
    """The negative binomial's chance of at least these counts."""
    if alpha:
        return special.betainc(counts, 1 / alpha, alpha * mean / (1 + alpha * mean))
    return special.gammainc(counts, mean)


def rootogram(fit: LikelihoodEstimates, alpha: float, scales: Array) -> Rootogram:
    """The cases observed in each bin of counts, and those expected: the sum of the rows' chances of that bin.

    A zero part `scales` each row's chance of every count above zero.
    """
    counts = fit.outcome.values
    top = int(quantiles(counts, fit.cases, 0.99, observed=True)) + 1
    width = 1 if top <= MOST_SINGLE_COUNTS else -(-top // MOST_BINS)
    lowest = np.arange(0, top + width, width)
    if counts.min() == 0:  # zeros keep a bar of their own
        lowest = np.append(0, lowest[:-1] + 1) if width > 1 else lowest
    observed = np.bincount(np.searchsorted(lowest, counts, "right") - 1, fit.weights, len(lowest))
    eta, places = np.unique(fit.eta[0] if len(counts) <= MOST_MEANS else fit.eta[0].round(3), return_inverse=True)
    reaching = _reaching(lowest[1:, None].astype(float), expected_counts(eta), alpha)
    at_least = np.concatenate([[fit.weights.sum()], reaching @ np.bincount(places, fit.weights * scales), [0]])
    expected = np.maximum(-np.diff(at_least), 0)
    return Rootogram(lowest=lowest.tolist(), observed=observed.tolist(), expected=expected.tolist())


class EventSpread(Assumption):
    """Rows of several trials may vary more than their chances say, and under a log link a chance may pass 1."""

    record = SpreadRecord
    section = "diagnostics"
    needs = frozenset({Capability.LIKELIHOOD, Capability.EVENT_PROBABILITY})

    @classmethod
    def examine(cls, estimates: Estimates) -> Examination:
        fit = likelihood_of(estimates)
        name = fit.outcome.name
        chances = fit.expected[0]
        findings: list[Finding] = []
        if cases := int(fit.cases[chances > 1 + 1e-6].sum()):
            findings.append(RisksAboveOne(outcome=name, cases=cases, largest=float(chances.max())))
        if fit.design.sample.trials is None or fit.shrunk:
            return Examination(SpreadRecord(), findings)
        dispersion, _, degrees = pearson_of_trials(fit, chances)
        ignored = not (fit.correction or fit.model.sampling.robust) and fit.family.assumed_spread(fit.design)
        if ignored and dispersion > NOTABLE and special.chdtrc(degrees, degrees * dispersion) < STRICT:
            findings.append(OverdispersedTrials(outcome=name, dispersion=dispersion))
        return Examination(SpreadRecord(), findings, {"dispersion": dispersion})


class SpreadInGroups(Assumption):
    """Counts or proportions about their own group's fitted values. What the groups' effects fit costs degrees."""

    record = SpreadRecord
    section = "diagnostics"
    needs = frozenset({Capability.RANDOM_EFFECTS, Capability.EVENTS})

    @classmethod
    def examine(cls, estimates: Estimates) -> Examination:
        fit = estimates.sets[0]
        assert isinstance(fit, GeneralisedMixedEstimates)
        examination = cls._of_counts(fit) if Capability.COUNTS in fit.offers else cls._of_events(fit)
        doubt = np.average(fit.mode.elimination.row_variances(), weights=fit.responses.weights)
        rough = [RoughApproximation(outcome=fit.outcome.name)] if not fit.nodes and doubt > VAGUE_EFFECTS else []
        return replace(examination, findings=[*examination.findings, *rough])

    @staticmethod
    def _of_events(fit: GeneralisedMixedEstimates) -> Examination:
        if fit.family.assumed_spread(fit.design) is None:
            return Examination(SpreadRecord())
        dispersion, degrees, effective = pearson_of_trials(fit.unmixed, fit.conditional_moments[0])
        left = 1 - float(fit.effect_leverage @ fit.weights) / max(degrees, 1)
        if not left * degrees >= 1:
            return Examination(SpreadRecord())
        dispersion /= left
        clear = dispersion > NOTABLE and special.chdtrc(left * effective, left * effective * dispersion) < STRICT
        findings = [OverdispersedTrialsInGroups(outcome=fit.outcome.name, dispersion=dispersion)] if clear else []
        return Examination(SpreadRecord(), findings, {"dispersion": dispersion})

    @staticmethod
    def _of_counts(fit: GeneralisedMixedEstimates) -> Examination:
        name, weights, findings = fit.outcome.name, fit.responses.weights, _few_events(fit)
        alpha = fit.random_effects.dispersion
        if alpha == 0:
            findings.append(PoissonLimit(outcome=name))
        metrics = {} if alpha is None else {"theta": 1 / alpha if alpha else np.inf}
        mean, variance, _ = fit.conditional_moments
        leverage = np.minimum(fit.effect_leverage + len(fit.responses.columns) / weights.sum(), 1)
        if (degrees := weights @ (1 - leverage)) >= 1:
            dispersion = float(weights @ ((fit.outcome.values - mean) ** 2 / np.maximum(variance, 1e-100)) / degrees)
            metrics["dispersion"] = dispersion
            if alpha is None and clearly_overdispersed(fit, fit.conditional_eta, leverage, dispersion):
                findings.append(OverdispersedInGroups(outcome=name, dispersion=dispersion, robust=False))
        return Examination(SpreadRecord(), findings, metrics)


class ResidualSpread(Assumption):
    record = SpreadRecord
    section = "diagnostics"
    needs = frozenset({Capability.LIKELIHOOD, Capability.MEAN_DIFFERENCES})

    @classmethod
    def examine(cls, estimates: Estimates) -> Examination:
        fit = likelihood_of(estimates)
        record = SpreadRecord(residuals=residual_plots(fit, fit.eta[0], -fit.slopes[0]))
        findings = [UnequalVariance(outcome=fit.outcome.name)] if constant_variance(fit) < STRICT else []
        return Examination(record, findings)


def constant_variance(fit: LikelihoodEstimates) -> float:
    """Koenker's test: n r² is chi-squared, where r is the correlation of the squared residuals with the fitted values.

    Absorbed effects make the residuals dependent, so there is none then.
    """
    if fit.shrunk or fit.model.robust or fit.exact or fit.design.absorbed:
        return np.nan
    squares = fit.slopes[0] ** 2
    mean, spread = moments(squares, fit.weights)
    centre, width = moments(fit.eta[0], fit.weights)
    if min(spread / mean, width / fit.likelihood.unit) < 1e-9:
        return np.nan
    correlation = ((squares - mean) * (fit.eta[0] - centre)) @ fit.weights / (fit.n * spread * width)
    return float(tail_probability(fit.n * correlation**2, 1))
