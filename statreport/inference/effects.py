"""The comparisons that a reader wants from a model, as contrasts of its coefficients.

A level against its reference, a stated step of a number, or for a curve, quantiles against the median. A predictor
in an interaction gets them within each stratum of the others.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from statreport.core.arrays import Array, quantiles
from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.data.values import kind_of

MOST_STRATA = 12
MOST_VARIED = 3


@dataclass(frozen=True)
class Effect:
    predictor: str
    kind: str
    """level, step or contrast"""
    value: Any
    """The level or value that is compared; for a step, its size."""
    against: Any
    stratum: dict[str, Any]
    column: int | None
    """Among the coefficients and then the extra contrasts; None for a reference."""

    @property
    def factor(self) -> float:
        return float(self.value) if self.kind == "step" else 1.0


@dataclass
class Plan:
    width: int
    effects: list[Effect] = field(default_factory=list)
    contrasts: list[Array] = field(default_factory=list)

    @property
    def extra(self) -> Array:
        return np.reshape(self.contrasts, (-1, self.width))

    def place(self, row: Array) -> int:
        if np.count_nonzero(row) == 1 and row.sum() == 1:
            return int(row.argmax())
        self.contrasts.append(row)
        return self.width + len(self.contrasts) - 1


def groups_of(design: Design, name: str) -> list[Any]:
    """The levels of a category, or 0 and 1 for a number that has no other values; otherwise none."""
    if levels := design.levels(name):
        return levels
    values = design.values(name)
    if name in design.increments or kind_of(values) != "number":
        return []
    return [0.0, 1.0] if np.isin(values[:50], (0, 1)).all() and ((values == 0) | (values == 1)).all() else []


def reference_of(design: Design, name: str) -> Any:
    return design.reference(name) if design.levels(name) else 0.0


def typical(design: Design, name: str, shares: Iterable[float]) -> list[Any]:
    """Values that occur at these quantiles."""
    values, weights = design.values(name), design.sample.weights
    if kind_of(values) == "date":
        return list(quantiles(values.astype(np.int64), weights, list(shares), observed=True).astype(values.dtype))
    return list(quantiles(values, weights, list(shares), observed=True).tolist())


def evenly(design: Design, name: str, count: int, trim: float = 0.01) -> Array:
    low, high = typical(design, name, (trim, 1 - trim))
    low, high = (low, high) if low < high else typical(design, name, (0, 1))
    return low + (high - low) * np.linspace(0, 1, count)


def kind_of_effect(design: Design, predictor: Predictor) -> str:
    return "level" if groups_of(design, predictor.name) else "step" if predictor.direct else "contrast"


def strata_of(design: Design, predictor: Predictor) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The combinations of modifiers to show, and the modifiers that are held at their reference or median."""
    varied, held, count = dict[str, list[Any]](), {}, 1
    for name in predictor.modifiers:
        groups = groups_of(design, name)
        values = groups or list(dict.fromkeys(typical(design, name, (0.25, 0.5, 0.75))))
        if len(predictor.modifiers) <= MOST_VARIED and (not varied or count * len(values) <= MOST_STRATA):
            varied[name], count = values, count * len(values)
        else:
            held[name] = reference_of(design, name) if groups else typical(design, name, [0.5])[0]
    return [dict(zip(varied, values, strict=True)) for values in product(*varied.values())], held


def columns_of(design: Design, predictor: Predictor) -> list[int]:
    return [column for term in predictor.terms for column in design.encoding.spans[term.name]]


def predictor_columns(design: Design, predictor: Predictor, settings: Mapping[str, Any]) -> Array:
    """The predictor's own columns under some settings, (columns, 1 or values or rows)."""
    return np.array(np.broadcast_arrays(*design.encoding.columns(design.setting(settings), predictor.terms)), float)


def contrast_rows(design: Design, predictor: Predictor, values: Any, against: Any, others: Mapping[str, Any]) -> Array:
    """Each value against one, with the modifiers set, (values, all columns)."""
    at, base = (predictor_columns(design, predictor, {**others, predictor.name: v}) for v in (values, against))
    rows = np.zeros((len(values), len(design.encoding.names)))
    rows[:, columns_of(design, predictor)] = (at - base).T
    return rows


def plan_effects(design: Design, names: Iterable[str] | None = None) -> Plan:
    plan = Plan(len(design.encoding.names))
    for name in design.predictors if names is None else names:
        predictor = design.predictors[name]
        kind = kind_of_effect(design, predictor)
        if kind == "step":
            values, against = [1.0], 0.0
        elif kind == "level":
            values, against = groups_of(design, name), reference_of(design, name)
        else:
            values, against = (
                list(dict.fromkeys(typical(design, name, (0.1, 0.25, 0.5, 0.75, 0.9)))),
                typical(design, name, [0.5])[0],
            )
            values = values if len(values) > 1 else sorted({against, *typical(design, name, (0, 1))})
        strata, held = strata_of(design, predictor)
        for stratum in strata:
            for value, row in zip(
                values, contrast_rows(design, predictor, values, against, held | stratum), strict=True
            ):
                if kind == "step":
                    # A step changes nothing where it is multiplied by a modifier of zero.
                    column = plan.place(row) if row.any() else None
                    plan.effects.append(Effect(name, kind, design.increments.get(name, 1.0), None, stratum, column))
                else:
                    plan.effects.append(
                        Effect(name, kind, value, against, stratum, plan.place(row) if row.any() else None)
                    )
    return plan


def nonlinear_columns(design: Design, predictor: Predictor) -> list[int]:
    """The columns without which the predictor would be a straight line; none if it has no such special case."""
    encoding = design.encoding
    own = [encoding.factors[name] for name in predictor.factors]
    if not any(factor.width or factor.name == predictor.name for factor in own) or groups_of(design, predictor.name):
        return []
    if any(len(factor.node.names()) > 1 for factor in own):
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
