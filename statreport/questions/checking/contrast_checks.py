"""Stored coefficients and effects, against a second fit."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from statreport.core.arrays import Array
from statreport.crosscheck.claim import ProfileLimits
from statreport.crosscheck.expected import Tally
from statreport.data.design import Design
from statreport.data.values import kind_of
from statreport.estimates.comparisons import contrast_rows
from statreport.estimates.estimates import Intervals
from statreport.questions.checking.second_fit import SecondFit
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Effect, Estimate, Named
from statreport.results.model_records import CoefficientsRecord, ModelResults


class Stated(NamedTuple):
    """A reported contrast of the raw columns, times a factor."""

    outcome: str
    row: Array
    factor: float
    record: Estimate
    part: int = 0


def compare_contrasts(tally: Tally, second: SecondFit, stated: Sequence[Stated], *, profiled: bool = True) -> None:
    """Those of the fit's own outcome. Unless `profiled`, profile limits are left to the caller."""
    names = second.estimates.names
    stated = [claimed for claimed in stated if claimed.outcome in names and claimed.record.estimate is not None]
    if not stated:
        return
    vectors = np.array([names.index(claimed.outcome) + claimed.part for claimed in stated])
    rows = np.array([claimed.row for claimed in stated])
    expected = second.contrasts(vectors, rows)
    by_profile = second.estimates.method == "profile"
    for place, (_, _, factor, record, _) in enumerate(stated):
        here = expected.at(place, factor)
        tally.estimate(here, record.estimate, record.std_error)
        if not by_profile:
            tally.interval(here, record.lower, record.upper)
            tally.p_value(record.p_value, here)
    if by_profile and profiled:
        answer = second.answers[0]
        limits = np.array([(claimed.record.lower, claimed.record.upper) for claimed in stated], float).T
        lower, upper = limits / [claimed.factor for claimed in stated]
        functionals = answer.contrasts(second.parameters(vectors, rows)).gradient
        gaps = answer.profile_gaps(functionals, ProfileLimits(confidence=tally.confidence, lower=lower, upper=upper))
        tally.note(gaps)
        tally.limits += len(gaps)


def of_intervals(second: SecondFit, known: Intervals, extra: Array) -> list[Stated]:
    estimates = second.estimates
    rows = np.vstack([np.eye(extra.shape[1]), extra])
    return [
        Stated(outcome, rows[column], 1.0, known.at(vector, column))
        for (vector, outcome), column in product(enumerate(estimates.names), range(estimates.reported.start, len(rows)))
    ]


def stated_effect(model: CoefficientsRecord, design: Design, effect: Effect, record: Estimate) -> Stated:
    test = next(test for test in model.predictors if test.term == effect.term)
    ends = (1.0, 0.0) if effect.kind == "step" else (effect.value, effect.against)
    value, against = (as_in_design(design, effect.term, end) for end in ends)
    others, less = (settings_in_design(design, part) for part in (test.held | effect.stratum, test.relative_to))
    [row] = contrast_rows(design, design.predictors[effect.term], [value], against, others, less)
    return Stated(effect.outcome, row, float(effect.value or 0) if effect.kind == "step" else 1.0, record)


def column_row(design: Design, term: str, level: str | None) -> Array:
    names = design.encoding.names
    span = design.encoding.spans[term]
    return np.eye(1, len(names), names.index((term, level), span.start, span.stop))[0]


def count_estimates(records: Sequence[Estimate | None]) -> int:
    return sum(record is not None and record.estimate is not None for record in records)


def check_effects(
    tally: Tally, model: ModelResults, seconds: Sequence[tuple[SecondFit, Intervals]], extra: Array
) -> None:
    """Each fit comes with the intervals that were claimed of it, whose profile limits have been checked."""
    tally.reported = count_estimates(
        [*model.coefficients, *model.effects, *model.zero_coefficients, *model.zero_effects]
    )
    for second, known in seconds:
        design = second.estimates.design
        names = second.estimates.names
        coefficients = [row for row in model.coefficients if row.outcome in names]
        effects = [row for row in model.effects if row.outcome in names and row.estimate is not None]
        stated = [Stated(row.outcome, column_row(design, row.term, row.level), 1.0, row) for row in coefficients]
        stated += [stated_effect(model, design, row, row) for row in effects]
        zeros = [
            Stated(row.outcome, column_row(design, row.term, row.level), 1.0, row) for row in model.zero_coefficients
        ]
        zeros += [stated_effect(model, design, row, row) for row in model.zero_effects if row.estimate is not None]
        stated += [claimed._replace(part=1) for claimed in zeros]
        stated = [_match_score_limits(tally, model, claimed) for claimed in stated]
        compare_contrasts(tally, second, stated, profiled=False)
        if second.estimates.method == "profile":
            _match_limits(tally, stated, of_intervals(second, known, extra))


def _match_score_limits(tally: Tally, model: ModelResults, stated: Stated) -> Stated:
    """A risk ratio of counts repeats the limits of its comparison of risks, which are checked against the counts.

    Returns what is left to compare with the fit.
    """
    record = stated.record
    if Capability.RISK_RATIOS not in model.measure.offers or not isinstance(record, Named) or record.estimate is None:
        return stated
    for row in model.marginal:
        same = (row.outcome, row.term, row.level) == (record.outcome, record.term, record.level)
        if not (same and row.interval == "score" and row.risk_ratio and row.risk_ratio_lower and row.risk_ratio_upper):
            continue
        repeats = record.kind == "step" or record.value == row.value if isinstance(record, Effect) else model.intercept
        if row.unadjusted or not repeats:
            continue
        limits = np.log([row.risk_ratio_lower, row.risk_ratio_upper])
        per_unit = not isinstance(record, Effect) or record.kind == "step"
        if per_unit and isinstance(row.value, float) and isinstance(row.against, float):
            limits = np.sort(limits * stated.factor / (row.value - row.against))
        tally.limits += tally.exactly([record.lower, record.upper], limits)
        return stated._replace(record=record.model_copy(update=dict.fromkeys(("lower", "upper", "p_value"))))
    return stated


def _match_limits(tally: Tally, stated: Sequence[Stated], checked: Sequence[Stated]) -> None:
    by_contrast = {(claimed.outcome, (claimed.row + 0.0).tobytes()): claimed.record for claimed in checked}
    for outcome, row, factor, record, _ in stated:
        if (right := by_contrast.get((outcome, (row + 0.0).tobytes()))) and right.std_error:
            for limit, expected in ((record.lower, right.lower), (record.upper, right.upper)):
                if limit is not None and expected is not None:
                    tally.note((limit / factor - expected) / right.std_error)
                    tally.limits += 1


def as_in_design(design: Design, name: str, value: Any) -> Any:
    """A record holds a date as text."""
    if isinstance(value, str) and not design.levels(name) and kind_of(values := design.values(name)) == "date":
        return np.datetime64(value).astype(values.dtype)
    return value


def settings_in_design(design: Design, settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: as_in_design(design, name, value) for name, value in settings.items()}
