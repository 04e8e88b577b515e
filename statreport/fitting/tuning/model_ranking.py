"""Ranking models by their loss on the same held-out cases."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.estimates.likelihood.tuned import HeldOut
from statreport.estimates.specification import Specification
from statreport.fitting.likelihood.problem import Problem
from statreport.fitting.tuning.discrimination import discrimination
from statreport.results.capabilities import Capability
from statreport.results.performance_records import RankedModel
from statreport.sampling.folds import Splitter

WORST_LOSS = -np.log(1e-5)
"""A separated training fold predicts with certainty, so its loss is capped at a probability of 1e-5."""
PREDICTED = {
    Capability.MEAN_DIFFERENCES,
    Capability.EVENT_PROBABILITY,
    Capability.COUNTS,
    Capability.CLASS_EQUATIONS,
    Capability.THRESHOLDS,
    Capability.RISKS_BY_TIME,
    Capability.MATCHED_SETS,
}
"""The capabilities that say what a model predicts, and so what its loss is a loss of."""


def comparable(models: Sequence[Specification]) -> bool:
    """Whether all predict the same thing of the same outcomes; or an event, which some fit as a quantity."""
    predicted = {capability for model in models for capability in model.family.measure.offers & PREDICTED}
    outcomes = {tuple(outcome.name for outcome in model.design.outcomes) for model in models}
    either_way = {Capability.MEAN_DIFFERENCES, Capability.EVENT_PROBABILITY}
    return len(outcomes) == 1 and (len(predicted) == 1 or predicted == either_way)


def same_strata(models: Sequence[Specification]) -> bool:
    """Whether all group the rows alike, under whatever names."""
    groups = [None if model.design.strata is None else pd.factorize(model.design.strata.codes)[0] for model in models]
    return all(np.array_equal(np.asarray(codes), np.asarray(groups[0])) for codes in groups)


def shared_splitter(models: Sequence[Specification]) -> Splitter:
    """The same folds for all, stratified if any model has classes."""
    return max(models, key=lambda model: len(model.design.outcomes[0].classes)).splitter()


def _event_errors(problems: Sequence[Problem], predictions: Sequence[Sequence[HeldOut]]) -> list[Array]:
    """The probability that each model gave to the class that did not occur. A line may code the classes otherwise."""
    events = next(problem for problem in problems if problem.design.outcomes[0].classes).design.outcomes[0].values
    errors = []
    for problem, (held,) in zip(problems, predictions, strict=True):
        values = problem.design.outcomes[0].values
        without = values[events.argmin()]
        with_event = values[events.argmax()]
        chance = (problem.model.family.link.mean(held.eta[None].copy())[0, 0] - without) / (with_event - without)
        errors.append(np.where(events[held.rows] == 1, 1 - chance, chance))
    return errors


def _row_losses(problem: Problem, predictions: Sequence[HeldOut]) -> Array:
    """Twice the loss of each held-out entry of every outcome."""
    losses = []
    for index, held in enumerate(predictions):
        entries = replace(problem.outcome(index).on_rows(held.rows), weights=held.weights[None])
        eta = held.eta.copy()
        ceiling = WORST_LOSS if held.separated else np.inf
        if held.separated and Capability.COUNTS in problem.model.family.measure.offers:
            # A large count can rightly cost more than that, so the mean is bounded instead.
            eta[0] = np.clip(eta[0], -WORST_LOSS, np.log(problem.design.outcomes[index].values.max()))
            ceiling = np.inf
        losses.append(2 * np.minimum(entries.row_losses(eta[None])[0], ceiling))
    return np.concatenate(losses)


def rank_models(
    names: Sequence[str], problems: Sequence[Problem], predictions: Sequence[Sequence[HeldOut]]
) -> list[RankedModel]:
    """`comparable` models by their mean held-out loss, best first; by the Brier score if their losses differ in type.

    A difference from the best is paired, case by case, and has the standard error of a mean of the differences.
    """
    sampling = problems[0].model.sampling
    rows = np.concatenate([held.rows for held in predictions[0]])
    weights = np.concatenate([held.weights for held in predictions[0]])
    misclassified: list[float | None] = [None] * len(problems)
    if len({problem.model.family.measure.loss for problem in problems}) > 1:
        errors = _event_errors(problems, predictions)
        losses = [error**2 for error in errors]
        misclassified = [float(np.average(error > 0.5, weights=weights)) for error in errors]
        measure = "mean squared error"
    else:
        losses = list(map(_row_losses, problems, predictions))
        measure = problems[0].model.family.measure.loss

    def mean_and_error(values: Array) -> tuple[float, float]:
        mean = float(values @ weights / weights.sum())
        return mean, sampling.mean_error(values - mean, rows, weights)

    order = sorted(range(len(names)), key=lambda index: losses[index] @ weights)
    critical = critical_value(problems[0].study.confidence, sampling.degrees(None))
    concordances = discrimination(problems, predictions)
    records = []
    for rank, index in enumerate(order, 1):
        loss, error = mean_and_error(losses[index])
        difference, spread = mean_and_error(losses[index] - losses[order[0]])
        records.append(
            RankedModel(
                rank=rank,
                name=names[index],
                formula=problems[index].study.formula or "",
                penalty=problems[index].study.penalty,
                n=int(sampling.cases.sum()),
                measure=measure,
                loss=loss,
                std_error=error,
                difference=difference,
                difference_std_error=spread,
                lower=difference - critical * spread,
                upper=difference + critical * spread,
                separated_folds=sum(held.separated for held in predictions[index]),
                misclassification=misclassified[index],
                **concordances[index],
            )
        )
    return records
