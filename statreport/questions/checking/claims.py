"""A fit, and what is reported of it, as the plain arrays that the cross-check takes."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.core.objective import Objective
from statreport.crosscheck.claim import (
    Claim,
    Observations,
    ProfileLimits,
    Reported,
    Resample,
    StatedCorrelation,
    StatedModel,
    StatedPenalty,
    StatedRandomTerm,
    StatedSampling,
    StatedScore,
    StatedVisits,
)
from statreport.data.design import Design
from statreport.estimates.draws import State
from statreport.estimates.equations import EquationEstimates
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.gee_estimates import GeeEstimates
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.linear_mixed_estimates import LinearMixedEstimates
from statreport.estimates.unstructured_estimates import UnstructuredEstimates
from statreport.families.censoring_groups import competition_of
from statreport.results.capabilities import Capability

CHECKED_RESAMPLES = 3


def why_unchecked(fit: Estimates) -> str | None:
    if not isinstance(fit, EquationEstimates | LinearMixedEstimates | UnstructuredEstimates) and not fit.limit:
        return "its estimator has no second implementation"
    if fit.study.penalty == "firth":
        return "statsmodels has no Firth logit"
    return "some coefficients have no finite, unique estimate" if fit.limit else None


def _equations(fit: Estimates) -> Objective:
    assert isinstance(fit, EquationEstimates)
    return fit.equations


def claim_to_solve(fit: Estimates) -> Claim:
    """Of a fit without a penalty. Our estimates are only where the cross-check starts."""
    start = np.append(fit.beta[:, kept_columns(fit)], _extras(fit))
    return claim_of(fit, Reported.only(start))


def _extras(fit: Estimates) -> Array:
    return _equations(fit).stated_extras(fit.values[-fit.extras :]) if fit.extras else np.zeros(0)


def _redundant(fit: Estimates) -> int:
    return fit.equations.redundant if isinstance(fit, EquationEstimates) else 0


def claim_of(fit: Estimates, reported: Reported) -> Claim:
    kept, design = kept_columns(fit), fit.design
    observations = Observations(
        read_columns=partial(_columns, design, kept),
        outcome=fit.outcome.values,
        weights=fit.weights,
        offset=fit.design.offset,
        effects=[effect.codes for effect in fit.design.absorbed],
        effects_multiply=fit.family.link.curved,
        times=None if fit.outcome.times is None else fit.outcome.times.T,
        case_weights=fit.weights if fit.study.unequal_weights else None,
        strata=_strata(fit),
        copies=fit.cases if fit.model.matched_sets else None,
    )
    if Capability.SUBDISTRIBUTION in fit.offers:
        ended = competition_of(design)
        observations = replace(
            observations, competing=ended.rows, censored=ended.censored, censoring_groups=ended.groups
        )
    return Claim(
        observations=observations,
        model=_model(fit),
        sampling=_sampling(fit),
        reported=reported,
        score=stated_score(fit),
    )


def stated_score(fit: Estimates) -> StatedScore | None:
    propensity = fit.model.propensity
    if not propensity:
        return None
    return StatedScore(
        columns=propensity.score_design.matrix().T,
        exposed=propensity.exposed,
        sampled=propensity.design.sample.weights,
        logits=propensity.logits,
        estimand=propensity.estimand,
        pairs=propensity.pairs,
        within=pd.factorize(propensity.design.values(name))[0] if (name := fit.study.scored_within) else None,
    )


def _columns(design: Design, kept: list[int], rows: Array) -> Array:
    """(rows, the kept columns and then those of any first stage)"""
    some = design.on_rows(rows)
    columns = some.matrix()[kept]
    return (np.vstack([columns, replace(some, encoding=some.first_stage).matrix()]) if some.first_stage else columns).T


def _strata(fit: Estimates) -> Array | None:
    """Rows that are followed over time share their risk sets, and so are one stratum unless the model has more."""
    if fit.design.strata is not None:
        return fit.design.strata.codes
    return None if fit.outcome.times is None else np.zeros(len(fit.weights), int)


def kept_columns(fit: Estimates) -> list[int]:
    return [column for column in range(fit.width) if column not in fit.basis.aliases]


def _model(fit: Estimates) -> StatedModel:
    study, effects = fit.study, fit.random_effects
    penalty = None
    if fit.shrunk:
        penalty = StatedPenalty(
            alpha=likelihood_of(fit).alpha or 0.0,
            l1_ratio=study.l1_share or 0.0,
            standardize=study.standardize,
            penalize_intercept=study.penalize_intercept,
        )
    return StatedModel(
        family=fit.family.name,
        columns=len(kept_columns(fit)),
        intercept=fit.design.encoding.intercept,
        vectors=fit.vectors,
        extra_parameters=fit.extras,
        redundant=_redundant(fit),
        held=np.flatnonzero(fit.family.held(fit.design)[:, kept_columns(fit)]).tolist(),
        penalty=penalty,
        correlation=_correlation(fit) if isinstance(fit, GeeEstimates) else None,
        visits=_visits(fit),
        random=[
            StatedRandomTerm(codes=term.codes, columns=term.columns, covariance=covariance)
            for term, covariance in zip(fit.design.random, effects.covariances if effects else (), strict=True)
        ],
        residual_variance=effects.residual_variance if effects else None,
        instruments=len(fit.design.first_stage.names) if fit.design.first_stage else 0,
    )


def _visits(fit: Estimates) -> StatedVisits | None:
    visits = fit.design.sample.visits
    if not (visits and isinstance(fit, UnstructuredEstimates)):
        return None
    return StatedVisits(codes=visits.codes, covariance=fit.point.sigma)


def _correlation(fit: GeeEstimates) -> StatedCorrelation:
    visits = np.zeros(len(fit.weights), int)
    visits[fit.correlated.rows] = fit.correlated.structure.visits
    return StatedCorrelation(
        structure=fit.study.correlation or "",
        visits=visits,
        occasions=fit.correlated.structure.occasions,
        values=fit.root.correlation[0],
        held=bool(fit.root.held[0]),
        overdispersion=fit.overdispersion or 0.0,
    )


def _sampling(fit: Estimates) -> StatedSampling:
    study = fit.study
    sample = fit.design.sample
    if survey := sample.survey:
        return StatedSampling(
            frequency=sample.frequency, clusters=survey.units, covariance="hc0", survey_strata=survey.strata
        )
    implied = study.covariance == "model" and study.unequal_weights
    plain = study.covariance == "model" and isinstance(fit, GeeEstimates)
    clusters = sample.clusters
    if clusters is None and fit.model.matched_sets and fit.model.robust:
        clusters = fit.model.matched_sets.codes
    of_rows = clusters is None
    repeats = None
    if of_rows and sample.trials and fit.model.covariance in ("jackknife", "scaled") and sample.frequency:
        clusters = np.unique(sample.row_numbers, return_inverse=True)[1]
        repeats = sample.weights / sample.trials.counts
    return StatedSampling(
        frequency=sample.frequency,
        clusters=clusters,
        covariance="model" if plain else "hc0" if implied else fit.model.covariance,
        second_clusters=sample.second_clusters,
        of_rows=of_rows,
        repeats=repeats,
        scale=fit.error_scale if fit.model.dispersion else None,
        unequal=study.unequal_weights,
        counts=sample.trials is not None or (Capability.COUNTS in fit.offers and not fit.extras),
    )


def reported_of(fit: Estimates, known: Intervals, extra: Array) -> Reported:
    kept = kept_columns(fit)
    width = fit.width
    effects = fit if isinstance(fit, UnstructuredEstimates) else fit.random_effects
    solved = likelihood_of(fit) if Capability.LIKELIHOOD in fit.offers else None
    unreported = np.full(fit.extras, np.nan)

    def flat(values: Array, extras: Array = unreported) -> Array:
        return np.concatenate([values[:, kept].ravel(), extras, values[:, width:].ravel()])

    # A coefficient that collinearity leaves unreported still has the value that predictions use.
    estimates = known.estimate.copy()
    estimates[:, :width] = np.where(np.isnan(estimates[:, :width]), fit.beta, estimates[:, :width])
    errors = known.std_error.copy()
    if _redundant(fit) and fit.design.sample.gaps and not fit.family.reports_intercept:
        # The unreported intercept only centres the columns: here on the first imputed set, in the peer on this one.
        estimates[0, 0] -= fit.beta[0] @ [np.average(column, weights=fit.weights) for column in fit.design.columns()]
        errors[0, 0] = np.nan
    if fit.design.absorbed:
        errors[0, 0] = np.nan
    profile = None
    if fit.method == "profile":
        profile = ProfileLimits(confidence=fit.study.confidence, lower=flat(known.lower), upper=flat(known.upper))
    return Reported(
        contrasts=np.pad(np.kron(np.eye(fit.vectors), extra[:, kept]), ((0, 0), (0, fit.extras))),
        estimates=flat(estimates, _extras(fit)),
        std_errors=flat(errors),
        profile=profile,
        log_likelihood=fit.family.log_likelihood(solved) if solved else effects.log_likelihood if effects else None,
        predictions=fit.family.fitted(solved) if solved else None,
        resamples=[] if effects else _resamples(fit, kept),
    )


def _resamples(fit: Estimates, kept: list[int]) -> list[Resample]:
    resampled = fit.resampled
    resampler = resampled.resampler
    if resampler is None:
        return []
    ordinary = np.flatnonzero(resampled.draws["state"] == State.ORDINARY)
    values = resampled.draws["values"]
    extras = _equations(fit).stated_extras(resampled.draws.get("extras", np.zeros((len(values), 0))))
    return [
        Resample(
            counts=resampler.replicate(index),
            share=resampler.share,
            parameters=np.append(values[index][:, kept], extras[index]).astype(float),
        )
        for index in ordinary[:CHECKED_RESAMPLES].tolist()
        if _has_every_class(fit, resampler.replicate(index))
        if not (isinstance(fit, GeeEstimates) and fit.holds_correlation(resampler.replicate(index)))
    ]


def _has_every_class(fit: Estimates, counts: Array) -> bool:
    """Without one, an ordinal model is a smaller model than the peer's."""
    classes = len(fit.outcome.classes)
    return classes < 3 or bool(np.bincount(fit.outcome.values, counts, classes).all())
