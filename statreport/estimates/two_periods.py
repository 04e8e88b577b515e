"""Two groups in two periods, written as `group * period` or with their product as the exposure."""

from collections.abc import Mapping, Sequence
from itertools import combinations, product
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.variables.names import among
from statreport.estimates.comparisons import Comparison, EffectPlan, contrast_rows, groups_of, reference_of, rows_in
from statreport.estimates.occasions import Occasions
from statreport.estimates.specification import Specification
from statreport.results.capabilities import Capability
from statreport.results.two_period_records import TwoPeriodLayout
from statreport.study.options import Study
from statreport.study.spellings import level_text
from statreport.study.wording import heeds_words
from statreport.text.period_labels import later_place

OF_OTHER_KINDS = {Capability.CLASS_PROBABILITIES, Capability.ZERO_PART, Capability.RISKS_BY_TIME}
MOST_SEARCHED = 30
"""Indicators, among which the factors of a product are looked for."""


def _pair(design: Design, name: str) -> list[Any]:
    """A plain predictor's two values, the reference first; otherwise none."""
    values = groups_of(design, name) if design.predictors[name].direct else []
    return sorted(values, key=lambda value: value != reference_of(design, name)) if len(values) == 2 else []


def factors_of_exposure(design: Design) -> dict[str, Any]:
    """The one cell of two other predictors that the exposure marks; nothing unless it is their product."""
    name = design.exposure
    if not name or not (own := _pair(design, name)):
        return {}
    marked = rows_in(design, {name: own[1]})
    rows = np.flatnonzero(marked)
    constant = {
        other: value
        for other in design.predictors
        if other != name
        for value in _pair(design, other)
        if np.all(design.values(other)[rows] == value)
    }
    cells = map(dict, combinations(list(constant.items())[:MOST_SEARCHED], 2))
    return next((cell for cell in cells if np.array_equal(rows_in(design, cell), marked) and _full(design, cell)), {})


def _full(design: Design, cell: Mapping[str, Any]) -> bool:
    """Whether every cell of those variables has rows."""
    every = product(*(_pair(design, name) for name in cell))
    return all(rows_in(design, dict(zip(cell, values, strict=True))).any() for values in every)


@heeds_words(reaches_fits=False)
def _later(study: Study, name: str, in_file: str, first: str, second: str) -> int | None:
    """Psychologists call the same model a factorial design."""
    if study.style == "apa":
        return None
    labels = {}
    for key, label in study.labels.items():
        column, _, level = key.partition("=")
        if among([column.strip()], [name]):
            labels[level.strip()] = label
    names = [name, in_file, labels.get("", "")]
    labelled = later_place(names, [labels.get(level, level) for level in (first, second)])
    return later_place(names, [first, second]) if labelled is None else labelled


def layout_of(model: Specification, words: Study) -> TwoPeriodLayout | None:
    """None unless just one of the two variables is a period, by its name or by the labels of `words`."""
    design, study, measure = model.design, model.study, model.family.measure
    name = design.exposure
    if not name or len(design.outcomes) > 1 or model.shrunk or design.first_stage or OF_OTHER_KINDS & measure.offers:
        return None
    if words.design == "trial" or words.partitioned or study.mediator or design.strata is not None:
        return None
    if not (measure.ratio or Capability.MEAN_DIFFERENCES in measure.offers) or not _pair(design, name):
        return None
    exposure = design.predictors[name]
    cell = {} if exposure.modifiers else factors_of_exposure(design)
    crossed = (other for other in exposure.modifiers if sum(other in term.factors for term in exposure.terms) == 1)
    terms = [set(term.factors) for term in design.encoding.terms]
    candidates = [list(cell)] if cell else [[name, other] for other in crossed if {name, other} in terms]
    for names in candidates:
        pairs = {one: _pair(design, one) for one in names}
        if not all(pairs.values()) or not (design.absorbed or all({one} in terms for one in names)):
            continue
        later = {
            one: _later(words, one, design.sample.table.labels.get(one, ""), *(str(level_text(v)) for v in pair))
            for one, pair in pairs.items()
        }
        dated = [one for one in names if later[one] is not None]
        if len(dated) != 1 or not _full(design, pairs) or Occasions.of(design, study):
            continue
        period, group = sorted(names, key=lambda one: one not in dated)
        periods = pairs[period][:: 1 if later[period] else -1]
        groups = sorted(pairs[group], key=lambda value: value == cell[group]) if cell else pairs[group]
        if not cell or cell[period] == periods[1]:
            return TwoPeriodLayout(
                group=group, period=period, product=name if cell else None, groups=groups, periods=periods
            )
    return None


def compared_values(design: Design, layout: TwoPeriodLayout) -> list[Any]:
    """The exposure's reference and its other value."""
    if layout.product:
        return _pair(design, layout.product)
    return layout.groups if design.exposure == layout.group else layout.periods


def plan_differences(
    design: Design, layout: TwoPeriodLayout, strata: Sequence[Mapping[str, Any]] = ({},)
) -> EffectPlan:
    """In each stratum, (m₁₁ - m₁₀) - (m₀₁ - m₀₀), with m the linear predictor by group and period."""
    exposure = design.predictors[design.exposure or ""]
    against, value = compared_values(design, layout)
    other, sides = (layout.period, layout.periods) if exposure.name == layout.group else (layout.group, layout.groups)
    plan = EffectPlan(len(design.encoding.names))
    for stratum in strata:
        # Any other modifier cancels, so any value of it will do.
        held = {name: design.values(name)[0] for name in exposure.modifiers} | dict(stratum)
        at, less = ({}, None) if layout.product else ({other: sides[1]}, {other: sides[0]})
        [row] = contrast_rows(design, exposure, [value], against, held | at, less)
        plan.effects.append(Comparison(exposure.name, "level", value, against, dict(stratum), plan.place(row)))
    return plan


def margin_rows(design: Design, layout: TwoPeriodLayout) -> Array:
    """Of a model of the four cells alone: each group's change, each period's gap, and the change in the gap."""

    def row(group: int, period: int) -> Array:
        cell = {layout.group: layout.groups[group], layout.period: layout.periods[period]}
        return np.concatenate(list(design.encoding.columns(design.setting(cell))), dtype=float)

    cells = np.array([[row(group, period) for period in (0, 1)] for group in (0, 1)])
    changes, gaps = cells[:, 1] - cells[:, 0], cells[1] - cells[0]
    return np.vstack([changes, gaps, changes[1] - changes[0]])
