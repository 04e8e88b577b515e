"""The exposure's comparisons in another model, made as the main model makes them."""

from collections.abc import Mapping, Sequence
from typing import Any

from statreport.data.design import Design
from statreport.estimates import comparisons
from statreport.estimates.comparisons import Comparison, EffectPlan


def plan_exposure(design: Design, main: Design, strata: Sequence[Mapping[str, Any]] | None = None) -> EffectPlan:
    """Its comparisons, without references. They are the main model's: other rows would have another median or SD.

    `strata` replace those of the design's own interactions.
    """
    name = design.exposure
    assert name
    predictor = design.predictors[name]
    source = main if enters_alike(design, main, name) else design
    like = [effect for effect in comparisons.plan_effects(source, [name]).effects if effect.value != effect.against]
    pairs = list(dict.fromkeys((effect.value, effect.against) for effect in like))
    kind = like[0].kind
    if kind == "level":
        present = comparisons.groups_of(design, name)
        against = like[0].against if like[0].against in present else comparisons.reference_of(design, name)
        pairs = [(level, against) for level in present if level != against]
    held: dict[str, Any] = {}
    less: dict[str, Any] = {}
    if strata is None:
        strata, held = _strata(design, main, name)
        less = comparisons.relative_to(main, main.predictors[name]) if name == main.exposure else {}
        if not any(less.items() <= stratum.items() for stratum in strata):
            less = {}
    plan = EffectPlan(len(design.encoding.names))
    for stratum in strata:
        for value, against in pairs:
            ends = (1.0, 0.0) if kind == "step" else (value, against)
            [row] = comparisons.contrast_rows(design, predictor, [ends[0]], ends[1], {**held, **stratum}, less)
            if row.any():
                plan.effects.append(Comparison(name, kind, value, against, dict(stratum), plan.place(row), less))
    return plan


def enters_alike(design: Design, main: Design, name: str) -> bool:
    if name not in main.predictors or name in design.increments or name in design.chosen_references:
        return False
    if name in main.increments and not design.levels(name):
        return design.predictors[name].direct  # a number keeps its step, even if it has only two values
    here, there = (comparisons.kind_of_effect(side, side.predictors[name]) for side in (design, main))
    return here == there or (here, there) == ("step", "contrast")


def _strata(design: Design, main: Design, name: str) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """A modifier that is a number stays at the main model's values."""
    modifiers = design.predictors[name].modifiers
    same = name in main.predictors and main.predictors[name].modifiers == modifiers
    if same and all(comparisons.groups_of(design, other) == comparisons.groups_of(main, other) for other in modifiers):
        return comparisons.strata_of(main, main.predictors[name])
    return comparisons.strata_of(design, design.predictors[name])
