"""Marginal standardisation: set a predictor for every row, and average the predictions."""

from collections.abc import Iterator, Sequence
from functools import singledispatch
from itertools import pairwise
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.estimates import comparisons
from statreport.estimates.averaging.engine import average, rows_of
from statreport.estimates.averaging.settings import ColumnMoves, Setting
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.propagation import Derived, propagate_over
from statreport.estimates.surface import Surface
from statreport.families.link import Link
from statreport.questions.reported_values import RAN_OFF, level_of
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Risk, RiskContrast, RiskInterval


def estimable(estimates: Estimates, predictor: Predictor, known: Intervals) -> bool:
    """Whether absolute effects mean anything, and can be found for every setting of the predictor."""
    columns = comparisons.columns_of(estimates.design, predictor)
    status = known.status[:, columns]
    if estimates.family.parts > 1:
        status = estimates.statuses_of_predictions(np.eye(estimates.width)[columns])
    return Capability.AVERAGES in estimates.offers and bool(np.isin(status, ("estimated", "shrunk")).all())


def setting_for(design: Design, predictor: Predictor) -> Setting:
    """Its groups; the study's values; a step, for a straight line; all of a short scale; or else its quartiles."""
    name = predictor.name
    if groups := Setting.of_groups(design, predictor):
        return groups
    if name in design.shown_values or (not predictor.direct and comparisons.short_scale(design, name)):
        shown = comparisons.curve_values(design, name)
        against = shown[0] if predictor.direct and len(shown) > 1 else comparisons.curve_reference(design, name)
        values = sorted({against, *shown})
        if len(values) > 1:
            return Setting(predictor, "contrast", values, values.index(against))
    if predictor.direct and (step := comparisons.step_of(design, name)) <= np.ptp(design.values(name)):
        return Setting(predictor, "step", [None, step])
    values = comparisons.typical(design, name, (0.25, 0.75))
    if values[0] == values[1] and np.ptp(design.values(name)):
        values[1] = comparisons.typical_of_others(design, name, values[0], [0.5])[0]
    if name not in design.chosen_references:
        return Setting(predictor, "contrast", values)
    values = sorted({design.chosen_references[name], *values})
    return Setting(predictor, "contrast", values, values.index(design.chosen_references[name]))


def _measures(risks: Array, reference: int) -> Array:
    """The risks r, their differences r - r₀ and their log ratios log(r / r₀), along a new axis before the values."""
    risks = np.where(risks < RAN_OFF, 0, np.where(risks > 1 / RAN_OFF, np.inf, risks))
    base = risks[..., reference : reference + 1, :]
    return np.stack([risks, risks - base, np.log(risks / base)], axis=-3)


def standardised(estimates: Estimates, place: int, settings: Sequence[Setting]) -> list[Derived]:
    """On the surface at that place, each setting's (risk, difference and log ratio; values; quantities)."""

    def measures(surface: Surface) -> tuple[Array, Array]:
        values, gradients = [], []
        per_exposure = surface.per_exposure(rows_of(surface))
        for setting, averaged in zip(settings, average(surface, settings), strict=True):
            risks, slopes = averaged.with_gradients(surface, per_exposure)
            relative = slopes / risks[..., None]
            values.append(_measures(risks, setting.reference))
            gradients.append([slopes, slopes - slopes[setting.reference], relative - relative[setting.reference]])
        return np.concatenate(values, axis=1), np.concatenate(gradients, axis=1)

    derived = propagate_over(estimates, place, measures)
    return [
        Derived(*(None if part is None else part[:, span] for part in vars(derived).values()))  # type: ignore[arg-type]
        for span in spans_of(settings)
    ]


def spans_of(settings: Sequence[Setting]) -> list[slice]:
    """Where each one's values stand among those of all."""
    return [slice(*ends) for ends in pairwise(np.cumsum([0, *(len(setting.values) for setting in settings)]))]


def limits_table(
    estimates: Estimates, setting: Setting, derived: Derived, link: Link, drawn: tuple[slice, slice]
) -> Array:
    """(value, lower and upper; risk, difference and ratio; values; quantities): by the bootstrap, or the delta method.

    `drawn` says where the values and quantities stand in each resample's averages.
    """
    resampled = estimates.resampled
    values, margin = derived.value, derived.margin
    if resampled.draws:
        draws, left_out = (
            _measures(part["averages"][:, *drawn], setting.reference) if part else None
            for part in (resampled.draws, resampled.jackknife)
        )
        assert draws is not None
        lower, upper, *_ = resampled.rule.limits(draws, values, jackknife=left_out, widening=derived.widening)
        lower[0], upper[0] = np.clip([lower[0], upper[0]], *link.bounds)
    else:
        lower, upper = values - margin, values + margin
        lower[0], upper[0] = link.limits(values[0], margin[0])
    table = np.array([values, lower, upper])
    table[:, 2] = np.exp(table[:, 2])
    columns = np.eye(estimates.width)[comparisons.columns_of(estimates.design, setting.predictor)]
    if (unknown := estimates.beyond_resamples(columns) if resampled.draws else estimates.nested(columns)).any():
        table[1:, :, ColumnMoves.of(estimates.design, setting).affected_by(unknown)] = np.nan
    return table


def risk_records(estimates: Estimates, setting: Setting, table: Array, **stated: Any) -> Iterator[Risk]:
    """For each value and quantity a `Risk`; and but for the reference, a `RiskContrast` after it."""
    assert setting.kind != "slope"
    method: RiskInterval | None = "bootstrap" if estimates.resampled.draws else None if estimates.shrunk else "delta"
    for place, value in enumerate(setting.values):
        beyond = share_beyond(estimates.design, setting.name, value) if setting.kind == "step" and value else 0.0
        for k, outcome in enumerate(estimates.family.predicted(estimates.outcome)):
            risks, difference, ratio = table[:, :, place, k].T
            risk = Risk(
                outcome=outcome,
                term=setting.name,
                level=level_of(value),
                kind=setting.kind,
                value=value,
                against=setting.values[setting.reference],
                beyond=beyond,
                **{"interval": method, **stated, **_with_limits("risk", risks)},
            )
            yield risk
            if place != setting.reference:
                compared = _with_limits("risk_difference", difference) | _with_limits("risk_ratio", ratio)
                yield RiskContrast(**vars(risk), reference_risk=table[0, 0, setting.reference, k], **compared)


def _with_limits(name: str, values: Array) -> dict[str, Any]:
    return dict(zip((name, f"{name}_lower", f"{name}_upper"), values, strict=True))


@singledispatch
def share_beyond(design: Design, name: str, step: float, largest: float | None = None) -> float:
    """Of the rows that the step takes past the largest value in the data."""
    values = design.values(name)
    largest = values.max() if largest is None else largest
    return float(np.average(values + step * (1 - 1e-9) > largest, weights=design.sample.weights))
