"""The analysis sample: the one set of rows behind every table, and their values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.data.reading.columns import TypedColumn
from statreport.data.reading.table import SourceTable
from statreport.data.samples.row_selection import History, fault_in_rows
from statreport.data.samples.visits import Visits
from statreport.data.samples.weighting import Weighting
from statreport.data.values import Values, any_of, is_missing, level_codes
from statreport.data.variables.derived import Derivations


@dataclass(kw_only=True)
class Sample(Weighting):
    table: SourceTable
    columns: dict[str, TypedColumn]
    """Over all rows of the table."""
    rows: Array | None
    """The analysed rows, or None for all."""
    history: History
    numbers: Array | None = None
    """The row numbers of `columns`, if those are not the table's."""
    described: Sequence[str] = ()
    """The columns that Table 1 shows."""
    derived: Derivations = field(default_factory=Derivations)
    """How the option derive made some of the `columns`."""
    recomputed: Derivations = field(default_factory=Derivations)
    """The derived columns that follow their sources, when these are imputed."""
    imputable: Sequence[str] = ()
    """The variables of the imputation model. Analysed rows may lack their values."""
    supplied: Sequence[Mapping[str, Values]] = ()
    """Sets that were imputed elsewhere, over all rows of the table."""
    gaps: Mapping[str, Array] = field(default_factory=dict)
    """In a completed sample, the analysed rows of each column that hold imputed values."""
    visits: Visits | None = None

    def values(self, name: str) -> Values:
        values = self.columns[name].values
        return values if self.rows is None else values[self.rows]

    @property
    def aliases(self) -> dict[str, dict[str, str]]:
        """The labels by code, for each column that has any."""
        return {name: column.aliases for name, column in self.columns.items() if column.aliases}

    def on_rows(self, rows: Array) -> Self:
        return replace(
            self,
            rows=rows if self.rows is None else self.rows[rows],
            weights=self.weights[rows],
            clusters=None if self.clusters is None else np.unique(self.clusters[rows], return_inverse=True)[1],
            second_clusters=None if self.second_clusters is None else level_codes(self.second_clusters[rows]),
            survey=self.survey and self.survey.on_rows(rows),
            trials=self.trials and self.trials.on_rows(rows),
            visits=self.visits and self.visits.on_rows(rows),
            gaps={name: imputed[rows] for name, imputed in self.gaps.items()},
        )

    def clustered_by(self, names: Sequence[str]) -> Self:
        first, second, *_ = *(level_codes(self.values(name)) for name in names), None, None
        return replace(self, clusters=first, second_clusters=second)

    def visited_at(self, name: str | None) -> Self:
        """With the visits that this column gives."""
        if name == (self.visits.column if self.visits else None):
            return self
        return replace(self, visits=Visits.of(name, self.columns[name], self.values(name)) if name else None)

    def filled(self, values: Mapping[str, Values], gaps: Mapping[str, Array]) -> Self:
        """A sample with other values in the analysed rows of some columns, and of those derived from them."""
        following = [name for name in self.recomputed.expressions if values.keys() & self.recomputed.sources([name])]
        derive = self.recomputed.lookup(lambda name: values[name] if name in values else self.values(name))
        gaps = {**gaps, **{name: is_missing(self.values(name)) for name in following}}
        values = {**values, **{name: derive(name) for name in following}}
        columns = {
            name: replace(column, values=values[name] if name in values else self.values(name))
            for name, column in self.columns.items()
        }
        return replace(self, columns=columns, rows=None, numbers=self.row_numbers, gaps=gaps, supplied=())

    def imputed(self, names: Iterable[str]) -> Array:
        """Which rows hold an imputed value in any of these columns."""
        return any_of((self.gaps[name] for name in self.gaps.keys() & names), len(self))

    def refuse_rows(self, wrong: Array, fault: str, remedy: str) -> None:
        """Says "`fault` in 2 rows (row 4 and 9). `remedy`", if any row is wrong."""
        if wrong.any():
            raise fault_in_rows(self.row_numbers[wrong], fault, remedy)

    @cached_property
    def once(self) -> Array | slice:
        """Picks each analysed row of the table once."""
        return slice(None) if self.trials is None else np.unique(self.row_numbers, return_index=True)[1]

    @property
    def table_rows(self) -> int:
        """How many of the table's rows are analysed."""
        return len(np.unique(self.row_numbers)) if self.frequency else len(self)

    @cached_property
    def row_numbers(self) -> Array:
        numbers = np.asarray(self.table.row_numbers if self.numbers is None else self.numbers)
        return numbers if self.rows is None else numbers[self.rows]
