"""What is done to one predictor in every row, before predictions are averaged."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.predictors import Predictor
from statreport.estimates import comparisons
from statreport.estimates.specification import Specification
from statreport.results.estimate_records import EffectKind

MOST_LEVELS = 30
MOST_PREDICTORS = 60


def standardised_predictors(model: Specification) -> list[Predictor]:
    """Those whose absolute effects are reported: the exposure first, and as many others as a table can show."""
    design, wanted = model.design, model.family.standardises
    exposure = [design.predictors[design.exposure]] if design.exposure and wanted != "nothing" else []
    if wanted in ("nothing", "the exposure") or (exposure and wanted != "all"):
        return exposure
    others = [name for name in design.predictors if name != design.exposure and len(design.levels(name)) <= MOST_LEVELS]
    return exposure + [design.predictors[name] for name in others[:MOST_PREDICTORS]]


@dataclass(frozen=True)
class Setting:
    """A "level" or a "contrast" gives it each of `values`. A "step" leaves it and then raises it, and has the values
    None and that step. A "slope" differentiates the prediction by it, and has no values.
    """

    predictor: Predictor
    kind: EffectKind | Literal["slope"]
    values: Sequence[Any] = ()
    reference: int = 0
    """The place of the value that the others are compared with."""

    @property
    def name(self) -> str:
        return self.predictor.name

    @classmethod
    def of_groups(cls, design: Design, predictor: Predictor) -> Self | None:
        """Each level of a category, or both values of a number that has just two."""
        name = predictor.name
        groups = comparisons.groups_of(design, name) or comparisons.two_values(design, name)
        return cls(predictor, "level", groups, groups.index(comparisons.reference_of(design, name))) if groups else None


@dataclass(frozen=True)
class ColumnMoves:
    """A setting as changes to the predictor's raw columns. Arrays are (columns, rows or 1)."""

    setting: Setting
    columns: list[int]
    removed: Array
    added: Sequence[Array]
    """One for each of its values."""

    @classmethod
    def of(cls, design: Design, setting: Setting) -> Self:
        def at(value: Any) -> Array:
            return comparisons.predictor_columns(design, setting.predictor, {setting.name: value})

        columns = comparisons.columns_of(design, setting.predictor)
        if setting.kind == "step":
            nothing = np.zeros((len(columns), 1))
            return cls(setting, columns, nothing, [nothing, at(setting.values[1]) - at(0.0)])
        observed = comparisons.predictor_columns(design, setting.predictor, {})
        return cls(setting, columns, observed, list(map(at, setting.values)))

    @property
    def is_step(self) -> bool:
        return self.setting.kind == "step"

    @property
    def alike_in_all_rows(self) -> bool:
        return all(added.shape[1] == 1 for added in self.added)

    def affected_by(self, unknown: Array) -> Array:
        """Which values' averages rest on the `unknown` columns. Both run along the last axis."""
        touched = [unknown[..., added.any(axis=1)].any(axis=-1) | unknown.all(axis=-1) for added in self.added]
        return np.stack(touched, axis=-1)
