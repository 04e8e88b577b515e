"""The option `derive`: adding its columns to a table, while the rows to analyse are being chosen."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from statreport import limits
from statreport.core.arrays import Array
from statreport.data.formula.cut_points import is_banded
from statreport.data.formula.expressions import Scope, codes_key
from statreport.data.formula.open_conditions import tolerates_gaps
from statreport.data.formula.terms import Written
from statreport.data.reading.columns import TypedColumn, as_in_codebook
from statreport.data.samples.row_selection import Selection
from statreport.data.values import Values, any_of, as_number, fold, is_missing, kind_of
from statreport.data.variables.derived import Derivations, parse_derivation
from statreport.data.variables.level_orders import Declared, with_declared_levels
from statreport.errors import StatReportError, listed
from statreport.study.options import Study


def define(study: Study, mentioned: Iterable[str]) -> Derivations:
    """Every derived column, by the names that it is `mentioned` by. As in a file, their case does not matter."""
    by_fold = {fold(name): name for name in study.derive}
    if len(by_fold) < len(study.derive):
        raise StatReportError("derive names one column twice, in two spellings. Keep one.")
    expressions: dict[str, str] = {}

    def visit(name: str, users: Sequence[str]) -> None:
        key = by_fold.get(fold(name))
        if key is None or name in expressions:
            return
        if key in users:
            circle = users[users.index(key) :]
            fault = f"{key} is computed from itself" if len(circle) == 1 else f"{listed(circle)} depend on each other"
            raise StatReportError(f"In derive, {fault}. Give a derived column a name that the data do not have.")
        if len(users) == limits.NESTING:
            raise StatReportError(f"derive is nested too deeply: the limit is {limits.NESTING} steps. Join some.")
        for used in parse_derivation(key, study.derive[key]).names():
            visit(used, [*users, key])
        expressions[name] = study.derive[key]

    for name in mentioned:
        visit(name, [])
    for name in study.derive:
        if fold(name) not in map(fold, expressions):
            visit(name, [])
    return Derivations(expressions=expressions)


class Deriver:
    """A column is computed as late as it can be, so that only the analysed rows teach it, or can make it fail."""

    def __init__(self, derivations: Derivations, selection: Selection, orders: Mapping[str, Declared]) -> None:
        self.selection = selection
        self.columns = selection.columns
        self.orders = orders
        self.outlined: set[str] = set()
        self.in_kept_rows_only: set[str] = set()
        aliases = {name: self._as_declared(name).aliases for name, column in self.columns.items() if column.aliases}
        aliases = {name: labels for name, labels in aliases.items() if labels}
        self.derivations = replace(derivations, aliases=aliases, state={})

    def _as_declared(self, name: str) -> TypedColumn:
        """An expression sees levels as a formula does: merged."""
        if name not in self.orders:
            return self.columns[name]
        return with_declared_levels(self.columns[name], name, self.orders[name], np.zeros(0, int))

    def _pending(self, names: Iterable[str]) -> list[str]:
        return [name for name in self.derivations.behind(names) if name not in self.columns or name in self.outlined]

    def add_now(self, names: Iterable[str]) -> None:
        """Computes columns that decide which rows are analysed. They learn from the rows that are kept so far."""
        names = list(names)
        if not self._pending(names):
            return
        study = self.selection.study
        weights = np.ones(int(self.selection.kept.sum()))
        if study.weights:
            self.add([study.weights], weights)
            given = as_number(self.columns[study.weights].values, f"The weight column {study.weights}")
            weights = np.nan_to_num(given[self.selection.kept], posinf=0).clip(0)
            if study.weight_type == "sampling" and weights.any():
                weights /= weights[weights > 0].mean()
        self.add(names, weights)

    def outline(self, names: Iterable[str]) -> None:
        """Says where each column is missing, which is all that choosing the rows needs."""
        for name in self._pending(names):
            node = self.derivations.nodes[name]
            if tolerates_gaps(node):
                self.add_now([name])
            elif name not in self.columns:
                self.columns[name] = TypedColumn(np.where(self._lacks_input(name), np.nan, 0.0))
                self.outlined.add(name)

    def _lacks_input(self, name: str) -> Array:
        inputs = self.derivations.nodes[name].names()
        return any_of((is_missing(self.columns[used].values) for used in inputs), len(self.selection.kept))

    def add(self, names: Iterable[str], weights: Array) -> None:
        """`weights` are those of the kept rows."""
        for name in self._pending(names):
            node = self.derivations.nodes[name]
            copied = node.parts[0] if node.calls("fill_down", "first", "lag") else node
            ordered = is_banded(node) or (copied.kind == "name" and self._as_declared(copied.value).ordered)
            column = TypedColumn(self._values(name, weights), ordered=ordered)
            if node.calls("first", "lag") and copied.kind == "name":
                column.aliases = self._as_declared(copied.value).aliases
            column = as_in_codebook(column, name, self.selection.study)
            self.columns[name] = replace(column, merges=column.aliases)  # so that new rows get its labels too
            if aliases := column.aliases and self._as_declared(name).aliases:
                self.derivations = replace(self.derivations, aliases={**self.derivations.aliases, name: aliases})
            self.outlined.discard(name)

    def _values(self, name: str, weights: Array) -> Values:
        kept = self.selection.kept
        inputs = {used: self._as_declared(used).values for used in self.derivations.nodes[name].names()}
        self.derivations.state.update({codes_key(used): [] for used in inputs if used in self.derivations.aliases})
        if name in self.derivations.grouped:
            if partial := self.in_kept_rows_only.intersection(self.derivations.behind([name])):
                raise StatReportError(
                    f"{name} is computed on all rows of the file, but {min(partial)} cannot be computed in some that "
                    "are left out. Change its expression, or list those values in missing_values."
                )
            return self.derivations.computed(name, inputs.__getitem__)
        values = self.derivations.computed(name, lambda used: inputs[used][kept], weights)
        if kept.all():
            return values
        with suppress(StatReportError):  # a row may have been left out because it has no logarithm, say
            return self.derivations.computed(name, inputs.__getitem__)
        self.in_kept_rows_only.add(name)
        places = np.where(kept, np.cumsum(kept) - 1, -1)
        return pd.api.extensions.take(values, places, allow_fill=True)

    def scope(self, name: str) -> Scope:
        """For the parts of a column's expression, on all rows."""
        state, aliases = self.derivations.state, dict(self.derivations.aliases)
        return Scope(lambda used: self._as_declared(used).values, state, aliases=aliases, where=name)

    def learn_cuts(self, factors: Iterable[Written], weights: Array) -> None:
        """Learns the quantiles in a formula, so that every imputed set has those of the observed values."""
        kept = self.selection.kept
        derivations = self.derivations
        scope = Scope(
            lambda name: self._as_declared(name).values[kept], derivations.state, weights, dict(derivations.aliases)
        )
        for factor in factors:
            for node in factor.node.walk():
                if node.calls("quantiles"):
                    scope.factor(node, factor.name)

    def refuse_undefined(self, names: Iterable[str]) -> None:
        for name in self.derivations.behind(name for name in names if name in self.derivations):
            values = self.columns[name].values
            if name in self.outlined or kind_of(values) != "number":
                continue
            if name not in self.derivations:
                self.selection.refuse_infinite([name])
                continue
            grouped = name in self.derivations.grouped
            self.selection.refuse_rows(
                np.isinf(values) if grouped else ~np.isfinite(values) & ~self._lacks_input(name),
                f'{name} = "{self.derivations.expressions[name]}" is infinite or undefined',
                "It overflows, divides by zero or takes a root of a negative number. Change the expression, or leave "
                "those rows out with the option exclude.",
            )

    def frozen(self) -> Derivations:
        """The derivations of the columns that were computed, once the option levels has been applied."""
        derivations = self.derivations.only(self.columns)
        columns = {name: self.columns[name] for name in derivations.behind(derivations.expressions)}
        kinds = {name: kind_of(column.values) for name, column in columns.items()}
        return replace(
            derivations,
            kinds=kinds,
            levels={name: list(columns[name].values.categories) for name in kinds if kinds[name] == "category"},
            merges={name: column.merges for name, column in columns.items() if column.merges},
        )
