"""The effects after "|" in a formula: each row's level of them, and the rows that they fit exactly."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.core.sweeping import singletons
from statreport.data.formula.terms import Formula, Written
from statreport.data.samples.row_selection import Selection
from statreport.data.samples.weighting import Weighting
from statreport.data.values import Values, kind_of, level_codes
from statreport.errors import StatReportError, listed
from statreport.findings.about_absorbed import Singletons, ZeroLevels
from statreport.study.options import ABSORBING_COUNTS, Study

MOST_YEARS = 300


def _years(values: Values) -> tuple[int, ...]:
    texts = [str(value).removesuffix(".0") for value in pd.unique(values)]
    if not texts or not all(len(text) == 4 and text.isdecimal() for text in texts):
        return ()
    first, last = int(min(texts)), int(max(texts))
    return (first, last) if last - first + 1 == len(texts) else ()


@dataclass(frozen=True)
class AbsorbedEffect:
    columns: Sequence[str]
    """It has a level for each combination of them that occurs."""
    codes: Array
    years: tuple[int, ...] = ()
    """The first and the last level, if they could be consecutive calendar years."""

    @classmethod
    def of(cls, columns: Sequence[str], values: Callable[[str], Values]) -> Self:
        codes = level_codes(values(columns[0]))
        for name in columns[1:]:
            further = level_codes(values(name))
            codes = level_codes(codes * (further.max() + 1) + further)
        is_short = len(columns) == 1 and codes.max(initial=0) < MOST_YEARS
        return cls(columns, codes, _years(values(columns[0])) if is_short else ())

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

    def in_clusters(self, sample: Weighting) -> bool:
        """Whether it is nested in either kind of cluster."""
        return any(map(self.nested_in, sample.cluster_ways))

    def on_rows(self, rows: Array) -> Self:
        return replace(self, codes=level_codes(self.codes[rows]))


def count_parameters(effects: Sequence[AbsorbedEffect]) -> int:
    """Σ (levels - 1), beyond the intercept. As in fixest, effects that partly repeat each other count in full."""
    return sum(effect.levels - 1 for effect in effects)


def absorbs_counts(formula: Formula, study: Study) -> bool:
    return bool(formula.absorbed and (study.family in ABSORBING_COUNTS if study.family else formula.offsets))


def counted_outcomes(formulas: Sequence[Formula], study: Study) -> list[tuple[Written, Formula]]:
    """Those of the Poisson models with absorbed effects."""
    models = zip(formulas, study.each_model(), strict=False)
    return [(one, formula) for formula, model in models if absorbs_counts(formula, model) for one in formula.outcomes]


def drop_uninformative(selection: Selection, formulas: Sequence[Formula], weights: Array) -> Array:
    """Drops the rows that their effects alone fit exactly, and gives the `weights` of the rest."""
    return _drop_singletons(selection, formulas, _drop_zero_levels(selection, formulas, weights))


def _effect_in(selection: Selection, columns: Sequence[str]) -> AbsorbedEffect:
    rows = selection.rows
    return AbsorbedEffect.of(columns, lambda name: selection.columns[name].values[rows])


def _drop_zero_levels(selection: Selection, formulas: Sequence[Formula], weights: Array) -> Array:
    empty = np.zeros(len(weights), bool)
    for outcome, formula in counted_outcomes(formulas, selection.study):
        if any(kind_of(selection.columns[name].values) == "category" for name in outcome.node.names()):
            continue  # its event is not yet known; the fit finds such levels
        counted = selection.numbers(outcome)[selection.rows] != 0
        for effect in (_effect_in(selection, columns) for columns in formula.absorbed if counted.any()):
            without = np.bincount(effect.codes, counted) == 0
            if without.any():
                empty |= without[effect.codes]
                finding = ZeroLevels(outcome=outcome.name, effect=effect.name, levels=int(without.sum()))
                selection.findings.append(finding)
    return _without(selection, empty, weights, "In a level of an absorbed effect with only zero outcomes", "zeros")


def _without(
    selection: Selection, gone: Array, weights: Array, reason: str, kind: Literal["singleton", "zeros"]
) -> Array:
    if not gone.any():
        return weights
    dropped = np.zeros(len(selection.kept), bool)
    dropped[selection.rows] = gone
    selection.drop(dropped, reason, kind)
    return weights[~gone] if selection.study.weight_type == "frequency" else weights[~gone] / weights[~gone].mean()


def _drop_singletons(selection: Selection, formulas: Sequence[Formula], weights: Array) -> Array:
    """The rows that are alone in a level of any model's effect."""
    written = dict.fromkeys(columns for formula in formulas for columns in formula.absorbed)
    if not written:
        return weights
    effects = [_effect_in(selection, columns) for columns in written]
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
    selection.findings.append(Singletons(effects=names, left_out=int(alone.sum()), eligible=len(alone)))
    return _without(selection, alone, weights, "Alone in a level of an absorbed effect", "singleton")
