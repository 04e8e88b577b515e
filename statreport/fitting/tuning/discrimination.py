"""How well each of several models orders the held-out cases of an event or a time to one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.core.partial_likelihood import PartialLikelihood
from statreport.estimates.likelihood.tuned import HeldOut
from statreport.fitting.likelihood.problem import Problem
from statreport.results.capabilities import Capability
from statreport.results.performance_records import Polyline
from statreport.scoring.concordance import Pairs

FALSE_POSITIVES = np.linspace(0, 1, 201)


def discrimination(problems: Sequence[Problem], predictions: Sequence[Sequence[HeldOut]]) -> list[dict[str, Any]]:
    """Each model's fields of a `RankedModel`; none unless all have a concordance. The first is the main model.

    C counts only the pairs within a fold, which one fit predicted. Pairs across folds would count the fits' differences
    against a weak or coarse model. The error of C, or of a difference from the first model's, is that of the sum of the
    cases' influences, as in DeLong's method. The interval of C is symmetric in logit(C).
    """
    lacking: list[dict[str, Any]] = [{} for _ in problems]
    of_times = isinstance(problems[0].likelihood, PartialLikelihood)
    if len(predictions[0]) > 1 or of_times and len({type(problem.model.family) for problem in problems}) > 1:
        return lacking
    scored = []
    for problem, (held,) in zip(problems, predictions, strict=True):
        pairs = _pairs(problem)
        if pairs is None or held.folds is None or not np.isfinite(held.eta[0]).all():
            return lacking
        scored.append(pairs.within(held.rows, held.folds).linearised(held.eta[0], held.weights))
    if np.isnan([value for value, _ in scored]).any():
        return lacking
    sampling, rows, weights = problems[0].model.sampling, predictions[0][0].rows, predictions[0][0].weights
    critical = critical_value(problems[0].study.confidence, sampling.degrees(None))

    def margin(influence: Array) -> float:
        return float(critical * sampling.mean_error(influence / weights * weights.sum(), rows, weights))

    records = []
    for problem, (held,), (value, influence) in zip(problems, predictions, scored, strict=True):
        record: dict[str, Any] = {"concordance": value}
        if 1e-9 < value < 1 - 1e-9 and (reach := margin(influence) / (value * (1 - value))) > 1e-9:
            limits = special.expit(special.logit(value) + np.array([-reach, reach]))
            record["concordance_lower"], record["concordance_upper"] = limits.tolist()
        if problem is not problems[0]:
            record["gain"] = gain = value - scored[0][0]
            if (reach := margin(influence - scored[0][1])) > 1e-9:  # none would claim certainty
                record |= {"gain_lower": max(gain - reach, -1), "gain_upper": min(gain + reach, 1)}
        if not of_times:
            record["roc"] = _mean_roc(held, problem.design.outcomes[0].values[held.rows])
        records.append(record)
    return records


def _pairs(problem: Problem) -> Pairs | None:
    if isinstance(problem.likelihood, PartialLikelihood):
        return Pairs.at_risk(problem.likelihood.follow_up.unweighted())
    if Capability.EVENT_PROBABILITY in problem.model.family.measure.offers:
        return Pairs.of_classes(problem.design.outcomes[0].values)
    return None


def _mean_roc(held: HeldOut, events: Array) -> Polyline:
    """The folds' sensitivities at each specificity, weighted by their pairs, so that the area under it is C."""
    assert held.folds is not None
    heights, pairs = np.zeros(len(FALSE_POSITIVES)), 0.0
    for fold in np.unique(held.folds):
        own = held.folds == fold
        _, places = np.unique(-held.eta[0, own].round(10), return_inverse=True)
        x, y = (
            np.append(0, np.cumsum(np.bincount(places, held.weights[own] * part)))
            for part in (1 - events[own], events[own])
        )
        if x[-1] and y[-1]:
            heights += x[-1] * np.interp(FALSE_POSITIVES, x / x[-1], y)
            pairs += x[-1] * y[-1]
    return Polyline(x=[0, *FALSE_POSITIVES.tolist()], y=[0, *(heights / pairs).tolist()])
