"""Stored natural effects, against those that follow from the cross-check's fits of both models."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.answer import Answer
from statreport.crosscheck.expected import Expected, Tally
from statreport.crosscheck.mediated_means import mediated_mean
from statreport.estimates.comparisons import Comparison
from statreport.estimates.estimates import Estimates
from statreport.estimates.natural_effects import exposure_ends, mediated_comparisons, mediator_ends
from statreport.questions.analyses import Analysed
from statreport.questions.checking.claims import kept_columns
from statreport.questions.checking.contrast_checks import Stated, column_row, compare_contrasts
from statreport.questions.checking.second_fit import SecondFit
from statreport.questions.reported_values import plan_rows
from statreport.results.mediation_records import PARTS, MediatedEffect, Mediation


def check_mediation(tally: Tally, record: Mediation, fit: Estimates, analysed: Analysed) -> None:
    """The mediator's model in full, and the effects without their limits."""
    [path], plan = analysed.outcomes, analysed.analysis.effects
    rows = [*record.comparisons, *record.conditional]
    planned = [(plan_rows(plan)[one.column], one.factor) for one in plan.effects if one.column is not None]
    stated = [Stated(record.mediator, *contrast, row) for contrast, row in zip(planned, record.paths, strict=True)]
    for own in record.coefficients:
        stated.append(Stated(record.mediator, column_row(path.design, own.term, own.level), 1.0, own))
    tally.reported = len(PARTS) * len(rows) + len(record.indices)
    tally.reported += sum(one.record.estimate is not None for one in stated)
    if (of_path := SecondFit.of(path)) is None:
        return
    compare_contrasts(tally, of_path, stated)
    if fit.limit or path.limit or (of_outcome := SecondFit.of(fit)) is None:
        return
    sets = list(zip(fit.sets, of_outcome.answers, path.sets, of_path.answers, strict=True))
    indirect = {}
    for row, comparison in zip(rows, mediated_comparisons(fit.design, record.mediator), strict=True):
        neither, direct, both = np.mean([_means(*models, comparison) for models in sets], axis=0)
        indirect[row.value, *row.stratum.values()] = both - direct
        for part, value in zip(PARTS, (both - direct, direct - neither, both - neither), strict=True):
            for stored in (row, record) if row is rows[0] else (row,):
                _compare(tally, getattr(stored, part), value)
    tally.estimates -= len(PARTS)  # the first comparison is stored twice
    for index in record.indices:
        [high], [low] = index.stratum.values(), index.relative_to.values()
        gap = float(high or 0) - float(low or 0) if index.per_unit else 1.0
        _compare(tally, index, (indirect[index.value, high] - indirect[index.value, low]) / gap)


def _compare(tally: Tally, stored: MediatedEffect, value: float) -> None:
    unknown, yardstick = np.array(np.nan), np.fmax(stored.std_error or 0.0, 1e-3 * abs(value))
    tally.estimate(
        Expected(value=np.array(value), error=unknown, degrees=unknown, yardstick=yardstick), stored.estimate
    )


def _predictor(fit: Estimates, answer: Answer, settings: Mapping[str, Any]) -> Array:
    design, kept = fit.design, kept_columns(fit)
    coefficients = answer.contrasts(np.eye(len(kept), len(kept) + fit.extras)).value
    return coefficients @ design.encoding.matrix(design.setting(settings), len(design.sample))[kept]


def _means(fit: Estimates, answer: Answer, path: Estimates, of_path: Answer, comparison: Comparison) -> list[float]:
    """Y(0, 0), Y(1, 0) and Y(1, 1). The outcome's columns are built anew at each value of the mediator."""
    name = path.outcome.name
    ends, binary = exposure_ends(fit.design, comparison), mediator_ends(fit.design, name)
    residuals = None if binary else path.outcome.values - _predictor(path, of_path, {})

    def mean(exposed: int, mediated: int) -> float:
        def predictor(values: Array) -> Array:
            return _predictor(fit, answer, ends[exposed] | {name: binary[int(values[0])] if binary else values})

        expected = _predictor(path, of_path, ends[mediated])
        return mediated_mean(fit.family.name, predictor, expected, residuals, fit.weights, fit.design.offset)

    return [mean(0, 0), mean(1, 0), mean(1, 1)]
