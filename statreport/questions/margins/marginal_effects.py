"""Average marginal effects as records: over all rows, within groups, or with other variables set."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.data.values import kind_of
from statreport.estimates import comparisons
from statreport.estimates.averaging.engine import average, rows_of
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.estimates import Estimates
from statreport.estimates.propagation import Derived, propagate_over
from statreport.estimates.surface import Surface
from statreport.questions.reported_values import level_of
from statreport.results.margin_records import Margin


def changes_of(design: Design) -> dict[str, Setting]:
    """Each predictor; and after one such as log(income), the columns that it is made of."""
    changes = {}
    for predictor in design.predictors.values():
        changes[predictor.name] = _change(design, predictor)
        if predictor.name not in design.encoding.kinds and not changes[predictor.name].values:
            for name in design.encoding.factors[predictor.name].node.names():
                if design.encoding.kinds[name] != "category":
                    changes[name] = _change(design, replace(predictor, name=name))
    factors = design.encoding.factors
    return {
        name: change
        for name, change in changes.items()
        if change.values or not all(factors[factor].levels for factor in change.predictor.factors)
    }


def _change(design: Design, predictor: Predictor) -> Setting:
    return Setting.of_groups(design, predictor) or Setting(predictor, "slope")


def _unit(design: Design, change: Setting) -> float:
    """The increment that its effect is shown for: the gap between a number's two values, or the step of a slope."""
    if change.values:
        return 1.0 if design.levels(change.name) else float(change.values[1] - change.values[0])
    return 1.0 if kind_of(design.values(change.name)) == "date" else comparisons.step_of(design, change.name)


def marginal_effects(
    estimates: Estimates, changes: Sequence[Setting], at: Mapping[str, Any], by: Mapping[str, Any]
) -> Iterator[Margin]:
    """Over the rows that have the values `by`, each given the values `at`.

    A level's is the average prediction less that at the reference, and a number's the average derivative, per raw unit.
    """
    units = [_unit(estimates.design, change) for change in changes]
    moved: list[Array] = []

    def effects(surface: Surface) -> tuple[Array, Array]:
        parts = zip(changes, units, average(surface, changes, by, at), strict=True)
        entries = [mean.against(change.reference, unit) if change.values else mean for change, unit, mean in parts]
        stacked = Linearised.stacked(entries)
        moved.append(np.nan_to_num(stacked.columns))
        return stacked.with_gradients(surface)

    for place, surface in enumerate(estimates.surfaces if changes else []):
        members = [(member.surfaces[place], rows_of(member.surfaces[place], by)) for member in estimates.sets]
        if not all(len(rows) for _, rows in members):
            continue
        derived = propagate_over(estimates, place, effects)
        shared = {"stratum": {**at, **by}, "time": surface.time, "denominator": None}
        if estimates.design.offset is not None:
            shared["denominator"] = float(1 / np.mean([of_set.per_exposure(rows) for of_set, rows in members]))
        yield from _records(estimates, zip(changes, units, strict=True), derived, moved[-1], shared)


def _records(
    estimates: Estimates,
    changes: Iterable[tuple[Setting, float]],
    derived: Derived,
    moved: Array,
    shared: Mapping[str, Any],
) -> Iterator[Margin]:
    """`moved` has the mean change of the raw columns in each effect."""
    factors = estimates.design.encoding.factors
    statuses = estimates.statuses_of_predictions(moved)
    nested = estimates.nested(moved)
    effects = [
        (change, unit, value)
        for change, unit in changes
        for value in [value for place, value in enumerate(change.values) if place != change.reference] or [None]
    ]
    for quantity, outcome in enumerate(estimates.family.predicted(estimates.outcome)):
        for place, (change, unit, value) in enumerate(effects):
            status: Any = next((status for status in statuses[:, place] if status != "estimated"), "estimated")
            estimate, error, margin = (part[place, quantity] for part in (derived.value, derived.error, derived.margin))
            if status == "estimated" and not np.isfinite(estimate):
                status = "undefined"
            if status != "estimated":
                estimate = np.nan
            if status != "estimated" or nested[place]:
                error = margin = np.nan
            lower, upper = estimate - margin, estimate + margin
            weak = bool(estimates.weak and np.isfinite(error) and np.isnan(margin))
            if weak:
                inverted = estimates.contrasts(moved[[place]])
                lower, upper = inverted.lower.item(), inverted.upper.item()
            yield Margin(
                outcome=outcome,
                term=change.name,
                level=level_of(value),
                kind="level" if change.values else "step",
                value=value if change.values else unit,
                against=change.values[change.reference] if change.values else None,
                estimate=estimate,
                std_error=error,
                lower=lower,
                upper=upper,
                status=status,
                interval="anderson-rubin" if weak else "delta",
                per=unit,
                jumps=not change.values and any(factors[name].levels for name in change.predictor.factors),
                **shared,
            )
