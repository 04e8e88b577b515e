"""The effects after "|" in a formula: each row's level of them, and the rows that are alone in a level."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.sweeping import singletons
from statreport.data.formula.terms import Formula
from statreport.data.samples.row_selection import Selection
from statreport.data.values import Values, level_codes
from statreport.errors import StatReportError, listed
from statreport.findings.about_absorbed import Singletons


@dataclass(frozen=True)
class AbsorbedEffect:
    columns: Sequence[str]
    """It has a level for each combination of them that occurs."""
    codes: Array

    @classmethod
    def of(cls, columns: Sequence[str], values: Callable[[str], Values]) -> Self:
        codes = level_codes(values(columns[0]))
        for name in columns[1:]:
            further = level_codes(values(name))
            codes = level_codes(codes * (further.max() + 1) + further)
        return cls(columns, codes)

    @property
    def name(self) -> str:
        return ":".join(self.columns)

    @cached_property
    def levels(self) -> int:
        return int(self.codes.max()) + 1

    @cached_property
    def examples(self) -> Array:
        """One row of each level."""
        rows = np.empty(self.levels, np.intp)
        rows[self.codes] = np.arange(len(self.codes))
        return rows

    def nested_in(self, clusters: Array | None) -> bool:
        return clusters is not None and np.array_equal(clusters[self.examples][self.codes], clusters)

    def on_rows(self, rows: Array) -> Self:
        return replace(self, codes=level_codes(self.codes[rows]))


def count_parameters(effects: Sequence[AbsorbedEffect]) -> int:
    """Σ (levels - 1), beyond the intercept. As in fixest, effects that partly repeat each other count in full."""
    return sum(effect.levels - 1 for effect in effects)


def drop_singletons(selection: Selection, formulas: Sequence[Formula], weights: Array) -> Array:
    """Drops the rows that are alone in a level of any model's effect, and gives the `weights` of the rest."""
    written = dict.fromkeys(columns for formula in formulas for columns in formula.absorbed)
    if not written:
        return weights
    rows = selection.rows
    effects = [AbsorbedEffect.of(columns, lambda name: selection.columns[name].values[rows]) for columns in written]
    frequency = selection.study.weight_type == "frequency"
    alone = singletons([effect.codes for effect in effects], weights if frequency else np.ones(len(weights)))
    if not alone.any():
        return weights
    names = [effect.name for effect in effects]
    if alone.all():
        raise StatReportError(
            f"No rows are left to analyse: each is the only one in its level of {listed(names, last='or')}, or becomes "
            'so once such rows are left out. After "|", name only columns whose values repeat: they are '
            "absorbed as fixed effects, and are not instruments."
        )
    dropped = np.zeros(len(selection.kept), bool)
    dropped[rows] = alone
    selection.findings.append(Singletons(effects=names, left_out=int(alone.sum()), eligible=len(alone)))
    selection.drop(dropped, "Alone in a level of an absorbed effect", "singleton")
    return weights[~alone] if frequency else weights[~alone] / weights[~alone].mean()
