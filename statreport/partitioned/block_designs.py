"""A block of rows as a design, by the code that makes one in memory.

A few rows, the witnesses, hold every level of the table between them. They stand above each block while it is read,
so that its columns get the types, levels and codes of the whole, and are then taken off.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from statreport.analysis.specifying import recoded
from statreport.core.arrays import Array
from statreport.data.design import Design
from statreport.data.designs.design_builder import DesignBuilder
from statreport.data.drawing.study_sample import draw_sample
from statreport.data.reading.frames import NumberedRows
from statreport.data.values import Values, as_category, kind_of
from statreport.errors import StatReportError
from statreport.families.choice import reads_classes
from statreport.families.family import Family
from statreport.partitioned.pieces import Piece, stacked
from statreport.study.options import Study

BLOCK_CELLS = 3 << 20


def block_rows(columns: int) -> int:
    return int(np.clip(BLOCK_CELLS // max(columns, 1), 1024, 1 << 17))


@contextmanager
def in_rows(piece: Piece, frame: pd.DataFrame) -> Iterator[None]:
    try:
        yield
    except StatReportError as refusal:
        place = piece.place(frame.index[0], frame.index[-1])
        raise StatReportError(f"{refusal} This was met in {place}; others may have it too.") from None


def builder_of(frame: pd.DataFrame, study: Study, state: dict[str, list[float]] | None = None) -> DesignBuilder:
    sample, formulas = draw_sample(NumberedRows(frame), study, classes=reads_classes(study), whole=False)
    return DesignBuilder(sample, formulas[0], study, formulas, state)


@dataclass(frozen=True, kw_only=True)
class Reader:
    names: Sequence[str]
    """The columns to read."""
    study: Study
    family: Family
    like: Design
    """Without rows of the data. It has the coding of the whole."""

    def blocks(self, witnesses: pd.DataFrame, piece: Piece) -> Iterator[Design]:
        """Some may have no analysed row. Their samples' histories and columns still count the witnesses."""
        width = len(self.like.encoding.names) * max(len(self.like.outcomes[0].classes) - 1, 1)
        for frame in piece.frames(self.names, block_rows(max(width, len(self.names)))):
            with in_rows(piece, frame):
                block = self.design(witnesses, frame)
            yield block

    def design(self, witnesses: pd.DataFrame, frame: pd.DataFrame | None) -> Design:
        like = self.like
        builder = builder_of(stacked(witnesses, frame), self.study, like.encoding.state)
        sample = builder.sample
        for name, column in like.sample.columns.items():
            if (kind := kind_of(sample.columns[name].values)) != kind_of(column.values):
                raise StatReportError(
                    f"{name} reads as a {kind} here, and elsewhere as a {kind_of(column.values)}. Store it as one type."
                )
        [coding] = like.outcomes
        outcome = recoded(self.family.code_outcome(builder.responses()[0]), coding)
        categories = {}
        for name, levels in like.categories.items():
            values = builder.categories.get(name)
            if values is None:
                values = builder.scope.factor(builder.formula.factors[name].node, name)
            categories[name] = with_levels(values, list(levels.categories), name)
        design = replace(
            like,
            sample=sample,
            outcomes=[replace(outcome, columns=coding.columns)],
            categories=categories,
            offset=builder.offset,
        )
        above = len(witnesses) if sample.rows is None else int(np.searchsorted(sample.rows, len(witnesses)))
        return design.on_rows(slice(above, None))  # type: ignore[arg-type]


def with_levels(values: Values, levels: list[str], name: str) -> pd.Categorical:
    given = as_category(values)
    if list(given.categories) == levels:
        return given
    if not set(given.categories) <= set(levels):
        raise StatReportError(f"{name} has levels here that are spelt otherwise elsewhere. Spell them alike.")
    return given.set_categories(pd.Index(levels, dtype=object))


def cluster_keys(block: Design, study: Study) -> Array:
    """A hash of each row's cluster, which is the same in every block."""
    values = block.sample.values(study.cluster_columns[0])
    if kind_of(values) == "category":
        return np.asarray(pd.util.hash_array(np.asarray(values.categories, object), categorize=False)[values.codes])
    return np.asarray(pd.util.hash_array(values + 0.0 if kind_of(values) == "number" else values))
