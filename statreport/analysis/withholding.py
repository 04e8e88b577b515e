"""Keeping what may identify a person out of the results, unless the study sets keep_levels.

That is the name and the value of an absorbed level, of a cluster, and of a stratum with few rows. A column that the
author also made a predictor, a subgroup or a row of Table 1 is shown there as any other.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from statreport.data.design import Design
from statreport.data.designs.groupings import groupings_of
from statreport.data.encoding import Encoding
from statreport.data.reading.sources import Data
from statreport.data.values import as_category, kind_of
from statreport.errors import StatReportError, counted
from statreport.estimates.level_effects import KEEP_LEVELS
from statreport.estimates.new_rows import read_columns
from statreport.estimates.prediction import Predictions
from statreport.estimates.specification import Specification
from statreport.limits import FEWEST_NAMED_ROWS
from statreport.results.data_records import DescribedLevel, TableOne
from statreport.results.prediction_records import StoredModel
from statreport.study.options import Study

WITHHELD = "withheld_strata"
"""In a stored encoding, how many strata it lacks."""
POOLED = f"Others, each under {FEWEST_NAMED_ROWS} rows"


@dataclass(frozen=True)
class Identifiers:
    """The columns of some models whose levels may not all be named."""

    nameable: Mapping[str, Collection[str]]
    """By column, the levels that may."""

    @classmethod
    def of(cls, models: Sequence[Specification]) -> Self:
        modelled = {name for model in models for name in _modelled_columns(model.design)}
        nameable: dict[str, set[str]] = {}
        for model in models:
            for name, levels in _identifying_columns(model):
                if name not in modelled:
                    nameable[name] = nameable.get(name, levels) & levels
        return cls(nameable)

    def out_of_table(self, table: TableOne) -> TableOne:
        """The small strata of a column make one row, and a column that has no others is left out."""
        variables = []
        for variable in table.variables:
            if (nameable := self.nameable.get(variable.name)) is None:
                variables.append(variable)
            elif shown := [row for row in variable.levels if row.level in nameable]:
                small = [row for row in variable.levels if row.level not in nameable]
                variables.append(variable.model_copy(update={"levels": shown + _pooled(small)}))
        return table.model_copy(update={"variables": variables})

    def out_of_model(self, stored: StoredModel, design: Design) -> StoredModel:
        """Without the small strata and their baselines. The absorbed effects are not in it to begin with."""
        encoding = Encoding.from_dict(stored.encoding)
        strata = self._nameable_strata(design)
        withheld = 0 if design.strata is None else len(design.strata.categories) - len(strata)
        encoding = self._without_codes(encoding)
        equations = stored.equations
        if withheld and any(equation.baseline for equation in equations):
            encoding = _with_strata(encoding, design, strata)
            equations = [
                equation.model_copy(update={"baseline": [row for row in equation.baseline if row.stratum in strata]})
                for equation in equations
            ]
        elif withheld:  # no prediction depends on the stratum
            encoding = replace(encoding, strata=[], combinations=[])
            withheld = 0
        content = encoding.to_dict() | ({WITHHELD: withheld} if withheld else {})
        return stored.model_copy(update={"encoding": content, "equations": equations})

    def _nameable_strata(self, design: Design) -> list[str]:
        if design.strata is None:
            return []
        columns = [name for factor in design.encoding.strata for name in factor.node.names()]
        derived = design.encoding.derived
        sources = derived.sources(name for name in columns if name in derived)
        # New rows could not be placed without the levels of such a source.
        if self.nameable.keys() & sources or any(not self.nameable.get(name, True) for name in columns):
            return []
        return sorted(_large_levels(design.strata))

    def _without_codes(self, encoding: Encoding) -> Encoding:
        """The codes and levels by which new rows are read name every level of a column, needed or not."""

        def nameable(name: str, level: str) -> bool:
            return name not in self.nameable or level in self.nameable[name]

        def codes(aliases: Mapping[str, dict[str, str]], needed: Collection[str]) -> dict[str, dict[str, str]]:
            return {
                name: {code: level for code, level in levels.items() if nameable(name, level)}
                for name, levels in aliases.items()
                if name in needed
            }

        derived = encoding.derived
        levels = {name: levels for name, levels in derived.levels.items() if name not in self.nameable}
        derived = replace(derived, levels=levels, aliases=codes(derived.aliases, derived.kinds))
        needed = {*encoding.factors, *encoding.columns_needed}
        return replace(encoding, aliases=codes(encoding.aliases, needed), derived=derived)


def _modelled_columns(design: Design) -> list[str]:
    """The predictors and outcomes, with what they are derived from."""
    used = [name for factor in design.encoding.factors.values() for name in factor.node.names()]
    return design.sample.derived.behind([*used, *(name for outcome in design.outcomes for name in outcome.columns)])


def _identifying_columns(model: Specification) -> Iterator[tuple[str, set[str]]]:
    """The columns that may identify people, each with the levels that may be named all the same."""
    design = model.design
    study = model.study
    if study.keep_levels:
        return
    sample = design.sample
    groups = {*study.cluster_columns, *(name for effect in groupings_of(design) for name in effect.columns)}
    strata = [study.strata, *(name for factor in design.encoding.strata for name in factor.node.names())]
    for name in sample.derived.behind(filter(None, [*groups, *strata])):
        if name not in sample.columns:
            continue
        if name in groups:
            yield name, set()
        elif kind_of(values := design.categories.get(name, sample.values(name))) == "category":
            large = _large_levels(values)
            if len(large) < len(pd.unique(values)):
                yield name, large


def _large_levels(values: pd.Categorical) -> set[str]:
    rows = np.bincount(values.codes + 1, minlength=len(values.categories) + 1)[1:]
    return set(values.categories[rows >= FEWEST_NAMED_ROWS])


def _with_strata(encoding: Encoding, design: Design, strata: Sequence[str]) -> Encoding:
    """Each variable in strata() keeps the levels that occur in these."""
    assert design.strata is not None
    rows = np.asarray(design.strata.isin(strata))
    scope = design.encoding.scope(design.values)
    factors = []
    for factor in encoding.strata:
        present = set(as_category(scope.factor(factor.node, factor.name))[rows])
        factors.append(replace(factor, levels=[level for level in factor.levels if level in present]))
    return replace(encoding, strata=factors, combinations=[name for name in encoding.combinations if name in strata])


def _pooled(rows: Sequence[DescribedLevel]) -> list[DescribedLevel]:
    if not rows:
        return []
    n = np.sum([row.n for row in rows], axis=0)
    share = np.sum([row.share for row in rows], axis=0)
    return [DescribedLevel(level=POOLED, n=n.tolist(), share=share.tolist())]


def for_new_rows(predictions: Predictions, stored: StoredModel, data: Data, study: Study, scale: str) -> Predictions:
    """Refuses rows whose risks need the baseline of a stratum that was withheld."""
    encoding = predictions.encoding
    if not (withheld := stored.encoding.get(WITHHELD)):
        return predictions
    if scale == "link":
        return replace(predictions, encoding=replace(encoding, strata=[]))
    refusal = StatReportError(
        "Some new rows lie in no stratum that the results hold. The names and baseline hazards of "
        f"{counted(withheld, 'stratum', 'strata')} were left out, since they may identify people. {KEEP_LEVELS}"
    )
    if not all(factor.levels for factor in encoding.strata):
        raise refusal
    columns, count = read_columns(encoding, data, encoding.columns_needed, study)
    try:
        encoding.strata_of(encoding.scope(columns.__getitem__), count)
    except StatReportError:
        raise refusal from None
    return predictions
