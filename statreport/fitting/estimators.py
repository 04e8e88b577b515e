"""Every estimator, and the fit of a model by the one that it calls for."""

from collections.abc import Sequence

from statreport.estimates.estimates import Estimates
from statreport.estimates.pooling import PooledEstimates
from statreport.estimates.specification import Specification
from statreport.fitting.estimator import Estimator
from statreport.fitting.gee import GeneralisedEquations
from statreport.fitting.generalised_mixed import GeneralisedMixedModel
from statreport.fitting.hazard_model import HazardModel
from statreport.fitting.linear_mixed import RestrictedLikelihood
from statreport.fitting.maximum_likelihood import MaximumLikelihood
from statreport.fitting.propensity_score import weighted
from statreport.fitting.two_part_likelihood import TwoPartLikelihood
from statreport.fitting.two_stage import TwoStageLeastSquares
from statreport.fitting.unstructured_visits import UnstructuredVisits
from statreport.system.workers import Workers

ESTIMATORS: list[Estimator] = [
    TwoStageLeastSquares(),
    UnstructuredVisits(),
    HazardModel(),
    TwoPartLikelihood(),
    RestrictedLikelihood(),
    GeneralisedMixedModel(),
    GeneralisedEquations(),
    MaximumLikelihood(),
]
"""The first that takes a model fits it."""


def estimator_of(model: Specification) -> Estimator:
    return next(estimator for estimator in ESTIMATORS if estimator.takes(model))


def estimate(model: Specification, workers: Workers | None = None) -> Sequence[Estimates]:
    """Of each outcome: pooled over the imputed sets, if the model has any. Each set has its own propensity weights."""
    workers = workers or Workers(1)
    estimator = estimator_of(model)
    first = estimator.fit(weighted(model), workers)
    if not model.further_sets:
        return first

    def fit_set(of_set: Specification) -> Sequence[Estimates]:
        return estimator.fit(weighted(of_set), workers, like=first[0])

    further = model.further_models()
    others = workers.local().sized(first[0].basis.matrix.columns.size).map("Imputed sets", fit_set, further)
    return [PooledEstimates.of(sets) for sets in zip(first, *others, strict=True)]
