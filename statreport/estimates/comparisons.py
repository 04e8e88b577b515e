"""The comparisons that a reader wants from a model, as contrasts of its coefficients.

A level against its reference, a stated step of a number, or for a curve, quantiles against the median. A predictor
in an interaction gets them within each stratum of the others. Where absorbed effects take its own effect, as in an
event study, each stratum's comparison is less that of the reference stratum.
"""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import singledispatch
from itertools import product
from typing import Any

import numpy as np

from statreport.core.arrays import Array, moments, quantiles
from statreport.data.design import Design, probes_at_one_sd
from statreport.data.predictors import Predictor
from statreport.data.samples.absorbed_effects import AbsorbedEffect
from statreport.data.values import Values, kind_of
from statreport.results.estimate_records import EffectKind, ShownAt

MOST_STRATA = 12
MOST_VARIED = 3
LONGEST_RATING = 11
SHORT_SCALE = 7
MOST_CELLS = 2000
TINY_SD = 0.2
HUGE_SD = 500


@dataclass(frozen=True)
class Comparison:
    predictor: str
    kind: EffectKind
    value: Any
    """The level or value that is compared; for a step, its size."""
    against: Any
    stratum: dict[str, Any]
    column: int | None
    """Among the coefficients and then the extra contrasts; None for a reference."""
    relative_to: dict[str, Any] = field(default_factory=dict)

    @property
    def factor(self) -> float:
        return float(self.value) if self.kind == "step" else 1.0


@dataclass
class EffectPlan:
    """Comparisons, and the `contrasts` that those need which are no single one of the `width` coefficients."""

    width: int
    effects: list[Comparison] = field(default_factory=list)
    contrasts: list[Array] = field(default_factory=list)

    @property
    def extra(self) -> Array:
        return np.reshape(self.contrasts, (-1, self.width))

    def place(self, row: Array) -> int:
        if np.count_nonzero(row) == 1 and row.sum() == 1:
            return int(row.argmax())
        self.contrasts.append(row)
        return self.width + len(self.contrasts) - 1


def two_values(design: Design, name: str) -> list[float]:
    """The values of a number that has just two, in order; otherwise none."""
    values = design.values(name)
    if kind_of(values) != "number" or len(np.unique(values[:50])) > 2:
        return []
    ends = [float(values.min()), float(values.max())]
    return ends if ends[0] < ends[1] and np.isin(values, ends).all() else []


def groups_of(design: Design, name: str) -> list[Any]:
    """A category's levels as they are shown, or the values of a number that has just two; otherwise none."""
    if levels := design.levels(name):
        return design.in_shown_order(name, levels)
    return [] if name in design.increments else two_values(design, name)


def reference_of(design: Design, name: str) -> Any:
    return design.reference(name) if design.levels(name) else two_values(design, name)[0]


def curve_reference(design: Design, name: str) -> Any:
    """What a curve is compared with: the study's choice; else the median, or the nearest to it of several in `at`."""
    if name in design.chosen_references:
        return design.chosen_references[name]
    [median] = _readable(design, name, typical(design, name, [0.5]))
    shown = design.shown_values.get(name, ())
    return min(shown, key=lambda value: abs(value - median)) if len(shown) > 1 else median


def short_scale(design: Design, name: str) -> list[float]:
    """The values of a number that has up to seven; otherwise none."""
    values = design.values(name)
    if kind_of(values) != "number" or len(np.unique(values[:200])) > SHORT_SCALE:
        return []
    scale = np.unique(values)
    return scale.tolist() if len(scale) <= SHORT_SCALE else []


@singledispatch
def scale_ends(design: Design, name: str) -> list[float]:
    """The ends of a number that takes from three to eleven consecutive whole values; otherwise none."""
    values = design.values(name)
    if kind_of(values) != "number" or len(np.unique(values[:200])) > LONGEST_RATING:
        return []
    scale = np.unique(values)
    is_rating = 2 < len(scale) <= LONGEST_RATING and scale[0] in (0, 1) and (np.diff(scale) == 1).all()
    return [float(scale[0]), float(scale[-1])] if is_rating else []


def shown_at(design: Design, name: str) -> ShownAt:
    return "chosen" if name in design.shown_values else "scale" if short_scale(design, name) else "centiles"


def curve_values(design: Design, name: str) -> list[Any]:
    """Where a number is tabulated: at the study's values, at all of a short scale, or else at five centiles."""
    if listed := design.shown_values.get(name) or short_scale(design, name):
        return list(listed)
    values = set(typical(design, name, (0.1, 0.25, 0.5, 0.75, 0.9)))
    median = typical(design, name, [0.5])[0]
    if len(values) < 3 and (design.values(name) != median).any():
        values = {median, *typical_of_others(design, name, median, (0.25, 0.5, 0.75))}
    return sorted(set(_readable(design, name, list(values))))


def _readable(design: Design, name: str, values: list[Any]) -> list[Any]:
    """On a curve, a value of over four figures, such as 85 months in years, is rounded.

    It keeps two figures of the spread between the outer deciles, and stays within the data.
    """
    predictor = design.predictors.get(name)
    if not predictor or predictor.direct or kind_of(design.values(name)) != "number" or short_scale(design, name):
        return values
    long = [value for value in values if value != round(value) and value != float(f"{value:.4g}")]
    if not long:
        return values
    least, low, high, most = typical(design, name, (0, 0.1, 0.9, 1))
    decimals = max(1 - math.floor(math.log10(high - low or most - least)), 0)
    rounded = {value: round(value, max(decimals, 1 - math.floor(math.log10(abs(value))))) for value in long}
    return [rounded[value] if value in rounded and least <= rounded[value] <= most else value for value in values]


def has_chosen_strata(design: Design, predictor: Predictor) -> bool:
    return any(name in design.shown_values for name in predictor.modifiers)


def step_of(design: Design, name: str) -> float:
    """The increment that a number's effect is shown for.

    A ratio for one unit of a tiny or huge scale overflows or reads as 1, so it gets a round number near the SD.
    Nobody thinks in factors of e, so a natural logarithm gets a doubling, or for an elasticity, 10% more.
    """
    if name in design.increments:
        return design.increments[name]
    if name in design.natural_logs:
        return math.log(1.1 if design.outcomes[0].logarithm else 2)
    if not design.outcomes[0].multiplicative:
        return 1.0
    values = design.values(name)
    deviation = moments_of(design, name)[1]
    tiny = 0 < deviation < TINY_SD and np.ptp(values) < 1
    if not tiny and deviation < HUGE_SD:
        return 1.0
    rounds = [float(f"{digit}e{math.floor(math.log10(deviation))}") for digit in (1, 2, 5, 10)]
    return min(rounds, key=lambda step: abs(math.log(step / deviation)))


def cells_of(design: Design) -> Iterator[tuple[dict[str, Any], Array]]:
    """The levels of each category, then the cells of each interaction of categories, with their rows."""
    single = [name for name, factor in design.encoding.factors.items() if not factor.width]
    groups = {name: levels for name in single if (levels := groups_of(design, name))}
    crossed = [tuple(name for name in term.factors if name in groups) for term in design.encoding.terms]
    for names in sorted(dict.fromkeys([*((name,) for name in groups), *filter(None, crossed)]), key=len):
        if math.prod(len(groups[name]) for name in names) <= MOST_CELLS:
            for values in product(*(groups[name] for name in names)):
                cell = dict(zip(names, values, strict=True))
                yield cell, rows_in(design, cell)


@singledispatch
def moments_of(design: Design, name: str) -> tuple[float, float]:
    return moments(design.values(name), design.sample.weights)


@singledispatch
def typical(design: Design, name: str, shares: Iterable[float]) -> list[Any]:
    """Values that occur at these quantiles."""
    values = design.values(name)
    weights = design.sample.weights
    if kind_of(values) == "date":
        return list(quantiles(values.astype(np.int64), weights, list(shares), observed=True).astype(values.dtype))
    return list(quantiles(values, weights, list(shares), observed=True).tolist())


@singledispatch
def typical_of_others(design: Design, name: str, common: Any, shares: Iterable[float]) -> list[Any]:
    """Values that occur at these quantiles of the rows that do not have the `common` value."""
    return typical(design.on_rows(np.flatnonzero(design.values(name) != common)), name, shares)


def evenly(design: Design, name: str, count: int, trim: float = 0.01) -> Array:
    low, high = typical(design, name, (trim, 1 - trim))
    low, high = (low, high) if low < high else typical(design, name, (0, 1))
    return low + (high - low) * np.linspace(0, 1, count)


def kind_of_effect(design: Design, predictor: Predictor) -> EffectKind:
    if groups_of(design, predictor.name):
        return "level"
    return "step" if predictor.direct else "contrast"


def _fewest_strata(design: Design, predictor: Predictor, but: str) -> int:
    others = (name for name in predictor.modifiers if name != but)
    return math.prod(len(design.shown_values.get(name) or groups_of(design, name)) or 3 for name in others)


def around_the_mean(design: Design, name: str) -> list[float]:
    """m - s, m and m + s, with s² = Σ w (x - m)² / Σ w × n / (n - 1), if the study probes a column there.

    None where that would leave the data, as it does for a skewed variable.
    """
    values, cases = design.values(name), float(design.sample.cases.sum())
    is_a_column = name in design.encoding.kinds or design.centring(name)
    if not is_a_column or kind_of(values) != "number" or cases < 2:
        return []
    probes_at_one_sd.note()
    if not design.probes_at_one_sd:
        return []
    mean, spread = moments_of(design, name)
    spread *= math.sqrt(cases / (cases - 1))
    mean = 0.0 if abs(mean) < 1e-6 * spread else mean  # that of a centred variable is rounding
    inside = spread > 0 and values.min() <= mean - spread and mean + spread <= values.max()
    return [mean - spread, mean, mean + spread] if inside else []


def _moderating_values(design: Design, name: str, room: int) -> list[Any]:
    """Every value of a short scale, or without `room` its ends and median; else quartiles or m ± s.

    Where quartiles coincide, the 5th and 95th centiles join them, so that the rarer values are not passed over.
    """
    values = design.values(name)
    if len(np.unique(values[:200])) <= SHORT_SCALE and len(scale := np.unique(values)) <= SHORT_SCALE:
        ends = sorted({*typical(design, name, (0, 0.5, 1))})
        return scale.tolist() if len(scale) <= max(room, 3) and kind_of(values) == "number" else ends
    shown = set(around_the_mean(design, name) or typical(design, name, (0.25, 0.5, 0.75)))
    if len(shown) < 3:
        shown.update(typical(design, name, (0.05, 0.95)))
    if len(shown) < 2:
        shown.update(typical_of_others(design, name, next(iter(shown)), [0.5]))
    return sorted(shown)


def strata_of(design: Design, predictor: Predictor) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The combinations of modifiers to show, and the modifiers that are held at their reference or median.

    One that the study gives values is never held.
    """
    varied = {name: design.shown_values[name] for name in predictor.modifiers if name in design.shown_values}
    held = {}
    count = math.prod(map(len, varied.values()))
    for name in predictor.modifiers:
        if name in varied:
            continue
        groups = groups_of(design, name)
        values = groups or _moderating_values(design, name, MOST_STRATA // _fewest_strata(design, predictor, name))
        if len(predictor.modifiers) <= MOST_VARIED and (not varied or count * len(values) <= MOST_STRATA):
            varied[name] = values
            count *= len(values)
        else:
            held[name] = reference_of(design, name) if groups else typical(design, name, [0.5])[0]
    return [dict(zip(varied, values, strict=True)) for values in product(*varied.values())], held


def relative_to(design: Design, predictor: Predictor) -> dict[str, Any]:
    """The reference of each modifier that varies where absorbed effects hold the predictor constant.

    That is for the exposure; or without one, for the side with fewer values of an interaction that is all absorbed.
    """
    effect = _absorbing(design, predictor.name) if predictor.modifiers else None
    if effect is None or design.exposure not in (None, predictor.name):
        return {}
    varying = [name for name in predictor.modifiers if not _constant_within(effect, design.values(name))]
    if design.exposure is None:
        rivals = [name for name in design.predictors if name in (predictor.name, *varying)]
        leading = min(rivals, key=lambda name: max(len(groups_of(design, name)), 2))
        if leading != predictor.name or not all(_absorbing(design, name) for name in varying):
            return {}
    strata, held = strata_of(design, predictor)
    return {
        name: reference_of(design, name) if groups_of(design, name) else strata[0][name]
        for name in varying
        if name not in held
    }


def _absorbing(design: Design, name: str) -> AbsorbedEffect | None:
    return next((effect for effect in design.absorbed if _constant_within(effect, design.values(name))), None)


def _constant_within(effect: AbsorbedEffect, values: Values) -> bool:
    plain = values.codes if kind_of(values) == "category" else values
    return np.array_equal(plain[effect.examples][effect.codes], plain)


def columns_of(design: Design, predictor: Predictor) -> list[int]:
    return [column for term in predictor.terms for column in design.encoding.spans[term.name]]


def predictor_columns(design: Design, predictor: Predictor, settings: Mapping[str, Any]) -> Array:
    """The predictor's own columns under some settings, (columns, 1 or values or rows)."""
    return np.array(np.broadcast_arrays(*design.encoding.columns(design.setting(settings), predictor.terms)), float)


def contrast_rows(
    design: Design,
    predictor: Predictor,
    values: Any,
    against: Any,
    others: Mapping[str, Any],
    less: Mapping[str, Any] | None = None,
) -> Array:
    """Each value against one, with the modifiers set, (values, all columns); `less` the same at these settings."""
    at, base = (predictor_columns(design, predictor, {**others, predictor.name: v}) for v in (values, against))
    rows = np.zeros((len(values), len(design.encoding.names)))
    rows[:, columns_of(design, predictor)] = (at - base).T
    return rows - contrast_rows(design, predictor, values, against, {**others, **less}) if less else rows


def plan_effects(design: Design, names: Iterable[str] | None = None, whole: Design | None = None) -> EffectPlan:
    """A smaller model makes the comparisons of the `whole` that it is part of."""
    plan = EffectPlan(len(design.encoding.names))
    whole = whole or design
    for name in design.predictors if names is None else names:
        kind = kind_of_effect(whole, whole.predictors[name])
        values, against = _compared(whole, name, kind)
        strata, held = strata_of(whole, whole.predictors[name])
        less = relative_to(whole, whole.predictors[name])
        for stratum in strata:
            rows = contrast_rows(design, design.predictors[name], values, against, held | stratum, less)
            for value, row in zip(values, rows, strict=True):
                # A reference changes nothing, nor does a step that is multiplied by a modifier of zero.
                column = plan.place(row) if row.any() else None
                if kind == "step":
                    plan.effects.append(Comparison(name, kind, step_of(whole, name), None, stratum, column, less))
                else:
                    plan.effects.append(Comparison(name, kind, value, against, stratum, column, less))
    return plan


def _compared(design: Design, name: str, kind: EffectKind) -> tuple[list[Any], Any]:
    if kind == "step":
        return [1.0], 0.0
    if kind == "level":
        return groups_of(design, name), reference_of(design, name)
    against = curve_reference(design, name)
    return sorted({against, *curve_values(design, name)}), against


def nonlinear_columns(design: Design, predictor: Predictor) -> list[int]:
    """The columns without which the predictor would be a straight line; none if it has no such special case."""
    encoding = design.encoding
    factors = [encoding.factors[name] for name in predictor.factors]
    if not any(factor.width or factor.name == predictor.name for factor in factors) or groups_of(
        design, predictor.name
    ):
        return []
    if any(len(factor.node.names()) > 1 for factor in factors):
        # Leaving out a term such as I(a * b) would test an interaction, and not a curve.
        return []
    return [
        column
        for term in predictor.terms
        for column, choices in zip(encoding.spans[term.name], term.columns, strict=True)
        if any(
            name in predictor.factors and (choice > 0 if encoding.factors[name].width else name != predictor.name)
            for name, choice in zip(term.factors, choices, strict=True)
        )
    ]


def rows_in(design: Design, settings: Mapping[str, Any]) -> Array:
    """Which analysed rows have these levels."""
    return np.all([np.asarray(design.values(name) == value) for name, value in settings.items()], axis=0)
