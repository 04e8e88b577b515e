"""Ranking models by their loss on the same held-out cases."""

from collections.abc import Sequence

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.inference.estimates import Record, critical_value
from statreport.inference.problem import Problem
from statreport.inference.tuning import HeldOut

WORST_LOSS = -np.log(1e-5)
"""A separated training fold predicts with certainty, so its loss is capped at a probability of 1e-5."""


def comparable(designs: Sequence[Design]) -> bool:
    return len({(design.family, *(outcome.name for outcome in design.outcomes)) for design in designs}) == 1


def row_losses(problem: Problem, predictions: Sequence[HeldOut]) -> tuple[Array, Array]:
    """Squared error or deviance, and weight, for each held-out entry of every outcome."""
    losses = []
    for index, held in enumerate(predictions):
        member = problem.outcome(index)
        loss = member.family.loss(held.eta[None], member.target[..., held.rows])[0]
        losses.append(2 * (np.minimum(loss, WORST_LOSS) if held.separated else loss))
    return np.concatenate(losses), np.concatenate([held.weights for held in predictions])


def rank_models(
    names: Sequence[str], problems: Sequence[Problem], predictions: Sequence[Sequence[HeldOut]]
) -> list[Record]:
    """Best first. A difference from the best is paired, case by case."""
    sample, study = problems[0].design.sample, problems[0].study
    losses, weights = zip(*map(row_losses, problems, predictions), strict=True)
    rows, weight = np.concatenate([held.rows for held in predictions[0]]), weights[0]

    def summary(values: Array) -> tuple[float, float]:
        mean = values @ weight / weight.sum()
        if sample.frequency and sample.clusters is None and len(predictions[0]) == 1:
            squares, units = (values - mean) ** 2 @ weight, weight.sum()
        elif sample.clusters is None:
            squares, units = np.bincount(rows, (values - mean) * weight) ** 2 @ (1 / sample.cases), sample.cases.sum()
        else:
            squares, units = (
                (np.bincount(sample.clusters[rows], (values - mean) * weight) ** 2).sum(),
                sample.clusters.max() + 1,
            )
        return float(mean), float(np.sqrt(squares * units / (units - 1)) / weight.sum())

    order = sorted(range(len(names)), key=lambda index: losses[index] @ weight)
    records, critical = [], critical_value(study.confidence)
    for rank, index in enumerate(order, 1):
        (loss, error), (difference, spread) = summary(losses[index]), summary(losses[index] - losses[order[0]])
        model = problems[index].study
        records.append(
            {
                "rank": rank,
                "name": names[index],
                "formula": model.formula,
                "penalty": model.penalty,
                "n": int(sample.cases.sum()),
                "measure": "mean squared error" if problems[0].design.family == "linear" else "deviance",
                "loss": loss,
                "std_error": error,
                "difference": difference,
                "difference_std_error": spread,
                "lower": difference - critical * spread,
                "upper": difference + critical * spread,
                "separated_folds": sum(held.separated for held in predictions[index]),
            }
        )
    return records
