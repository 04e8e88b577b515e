"""How many resamples a model gets. It follows from the data alone, so that a default never depends on the clock."""

from collections.abc import Sequence

import numpy as np

from statreport import limits
from statreport.analysis.resampling_troubles import FragileCells
from statreport.data.samples.absorbed_effects import count_parameters
from statreport.estimates.absorbing import crossing_effects, refitted_effects
from statreport.estimates.estimates import Estimates
from statreport.findings.about_absorbed import SlowResamples, ThinResamples
from statreport.findings.about_clusters import NoTwoWayBootstrap
from statreport.findings.about_imputation import NoBootstrapOfImputations
from statreport.findings.about_resampling import (
    BootstrapReduced,
    BootstrapSkipped,
    FewResamples,
    FewRowsOfCounts,
    NothingToResample,
    OwnIntervalsSuffice,
)
from statreport.findings.finding import Finding
from statreport.fitting.bootstrap import LEAST_SCORED
from statreport.fitting.estimators import estimator_of
from statreport.results.capabilities import Capability
from statreport.study.options import DEFAULT_REPLICATES

FEWER_REPLICATES = 500
SCORED_ROWS = 6e6
"""About so many rows in all are scored before a metric's Monte Carlo error is below its printed digit."""
MOST_SHARE = 0.1
"""Of the cases: the parameters of absorbed effects that resampling may break up before a resample misleads."""


def replicate_count(outcomes: Sequence[Estimates], fragile: Sequence[FragileCells]) -> tuple[int, list[Finding]]:
    """The number that the study asks for, or the most that the model can afford; and what to say about it."""
    first, study = outcomes[0], outcomes[0].study
    if first.model.imputation:
        return 0, [] if study.bootstrap == 0 else [NoBootstrapOfImputations()]
    if first.design.sample.second_clusters is not None:
        return 0, [] if study.bootstrap == 0 else [NoTwoWayBootstrap(matched=bool(study.matching))]
    if doubts := _against_resampling(first):
        return study.bootstrap or 0, doubts
    if study.bootstrap is not None:
        few = too_few(study.bootstrap, study.confidence)
        return study.bootstrap, [FewResamples(replicates=study.bootstrap, confidence=study.confidence)] if few else []
    if first.design.random and (first.model.sampling.simulated or Capability.MEAN_DIFFERENCES not in first.offers):
        return 0, [OwnIntervalsSuffice()]
    if first.error_scale and not first.design.sample.trials:
        return 0, [FewRowsOfCounts(rows=first.n)]
    if not (first.shrunk or any((fit.statuses(np.eye(first.width)) == "estimated").any() for fit in outcomes)):
        return 0, [NothingToResample()]
    size = {"rows": len(first.weights), "coefficients": first.parameters * len(outcomes)}

    def cost(count: int) -> float:
        return sum(_cost(estimates, cells, count) for estimates, cells in zip(outcomes, fragile, strict=True))

    if first.parameters <= limits.DEFAULT_BOOTSTRAP_COEFFICIENTS:
        if cost(DEFAULT_REPLICATES) <= limits.DEFAULT_BOOTSTRAP_COST:
            return DEFAULT_REPLICATES, []
        worthwhile = cost(FEWER_REPLICATES) <= limits.DEFAULT_BOOTSTRAP_COST / 2
        if worthwhile and not too_few(FEWER_REPLICATES, study.confidence):
            return FEWER_REPLICATES, [BootstrapReduced(replicates=FEWER_REPLICATES, **size)]
    return 0, [BootstrapSkipped(**size)]


def too_few(replicates: int, confidence: float) -> bool:
    return 0 < replicates * (1 - confidence) / 2 < 10


def _cost(estimates: Estimates, fragile: FragileCells, replicates: int) -> float:
    """Of refitting, drawing and scoring, in the unit of `Estimator.refit_cost`."""
    rows = len(estimates.weights)
    predictors = estimates.vectors + estimates.extras
    scored = min(replicates, max(LEAST_SCORED, SCORED_ROWS / rows))
    scoring = rows * (10 if Capability.MEAN_DIFFERENCES in estimates.offers else predictors * (100 + 2 * predictors))
    refit = estimator_of(estimates.model).refit_cost(estimates, 1.0 if estimates.limit else fragile.chance(estimates))
    return float(replicates * (refit + 3 * rows + 100 * estimates.parameters) + scored * scoring)


def _against_resampling(fit: Estimates) -> list[Finding]:
    """Why the default bootstrap is left out; or what is doubtful about one that was asked for."""
    crossing = crossing_effects(fit.design)
    asked = fit.study.bootstrap
    refitted = refitted_effects(fit.model)
    if not refitted or asked == 0:
        return []
    parameters = count_parameters(crossing)
    if parameters > MOST_SHARE * fit.n:
        return [ThinResamples(parameters=parameters, cases=fit.n, ran=asked is not None)]
    solved_for = sum(sorted(effect.levels for effect in fit.design.absorbed)[:-1])
    slow = len(fit.weights) * fit.parameters > limits.DEFAULT_RESWEPT_CELLS
    if asked is None and (slow or solved_for > limits.DEFAULT_RESWEPT_LEVELS):
        return [SlowResamples(effects=[effect.name for effect in refitted])]
    return []
