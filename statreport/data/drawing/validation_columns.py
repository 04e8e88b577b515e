"""The columns of a validation file: read or derived, and then coded as those of the study's own rows."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from statreport import limits
from statreport.data.formula.expressions import Scope, codes_key
from statreport.data.reading.columns import TypedColumn, type_column
from statreport.data.reading.sources import Data, read_table
from statreport.data.reading.table import SourceTable, Wanted
from statreport.data.samples.sample import Sample
from statreport.data.values import Values, as_category, as_number, fold, kind_of, match_level, renamed
from statreport.data.variables.derived import parse_derivation
from statreport.data.variables.level_orders import merged
from statreport.errors import StatReportError, listed
from statreport.study.options import Study


class ValidationColumns:
    """A column is made by its entry in `replacing`, or else as the study made it, or else is the file's.

    Inside its own entry, a name means the file's column, so that age = "age / 12" converts one.
    """

    def __init__(self, like: Sample, study: Study, replacing: Mapping[str, str]) -> None:
        self.known = like.columns
        self.study = study
        spellings = {fold(name): name for name in (*study.derive, *like.columns)}
        replacing = {spellings.get(fold(name), name): text for name, text in replacing.items()}
        self.inherited = like.derived.without(replacing)
        inherited = set(map(fold, self.inherited.expressions))
        unused = {name: text for name, text in study.derive.items() if fold(name) not in inherited}
        self.expressions = unused | replacing
        self.nodes = {name: parse_derivation(name, text) for name, text in self.expressions.items()}
        self.spellings = spellings | {fold(name): name for name in (*self.expressions, *self.inherited.expressions)}
        self.columns: dict[str, TypedColumn] = {}

    def spelt(self, name: str) -> str:
        return name if name in self.known else self.spellings.get(fold(name), name)

    def _inputs(self, name: str) -> list[str]:
        node = self.nodes.get(name) or self.inherited.nodes.get(name)
        return list(map(self.spelt, node.names())) if node else []

    def behind(self, names: Iterable[str]) -> list[str]:
        """These columns and all that they are computed from, each after those that it uses."""
        visited: dict[str, None] = {}

        def visit(name: str, users: Sequence[str]) -> None:
            if name in users:
                circle = listed(users[users.index(name) :])
                raise StatReportError(f"In derive, {circle} depend on each other. Compute one from the file's columns.")
            if len(users) > limits.NESTING:
                raise StatReportError(f"derive is nested too deeply: the limit is {limits.NESTING} steps. Join some.")
            if name not in visited:
                for used in self._inputs(name):
                    if used != name:
                        visit(used, [*users, name])
                visited[name] = None

        for name in names:
            visit(self.spelt(name), [])
        return list(visited)

    def read(
        self,
        data: Data,
        *,
        fitted: Collection[str],
        shared: Sequence[str],
        further: Sequence[str],
        groupings: Collection[str | None],
    ) -> SourceTable:
        """Fills `columns`, not yet merged. The `shared` ones mean what the study's do; `further` ones need not."""
        names = self.behind([*shared, *further])
        of_the_file = [name for name in names if name in self._inputs(name) or not self._inputs(name)]
        table = read_table(data, Wanted(of_the_file), self.study)
        alike = set(self.inherited.sources([*shared, *(name for name in names if name in self.inherited)]))
        strict = set(self.behind(fitted))
        fitted = set(self.inherited.sources(fitted))
        derive = self.inherited.lookup(lambda name: self.merged(name).values)
        for name in names:
            if name in self.inherited:
                self.columns[name] = TypedColumn(derive(name))
                continue
            like = self.known[name] if name in alike else None
            if name in of_the_file:
                is_category = like is not None and (name in groupings or kind_of(like.values) == "category")
                as_levels = is_category and name not in self.nodes
                self.columns[name] = type_column(table, name, self.study, as_levels=as_levels, fitted=name in strict)
            if name in self.nodes:
                self.columns[name] = TypedColumn(self._computed(name))
            if like is not None:
                self.columns[name] = _coded_like(like, self.columns[name], name, name in fitted, name in groupings)
        self.columns |= {name: self.columns[self.spelt(name)] for name in (*shared, *further)}
        table.cells = {}
        return table

    def merged(self, name: str) -> TypedColumn:
        """With the levels that the study merged."""
        column = self.columns[name]
        if name not in self.known or name in self.inherited or kind_of(column.values) != "category":
            return column
        merges = self.known[name].merges
        return replace(column, values=merged(as_category(column.values), merges)) if merges else column

    def _computed(self, name: str) -> Values:
        """Nothing is learned from these rows: a centring or a quantile is the study's own, or is refused."""
        node = self.nodes[name]
        inputs = {used: self.spelt(used) for used in node.names()}
        columns = {used: self.columns[name] if spelt == name else self.merged(spelt) for used, spelt in inputs.items()}
        aliases = {used: column.aliases for used, column in columns.items() if column.aliases}
        state: dict[str, list[float]] = self.inherited.state | {codes_key(used): [] for used in aliases}
        where = f'{name} = "{self.expressions[name]}"'
        values = Scope(lambda used: columns[used].values, state, aliases=aliases).factor(node, where)
        if values.ndim > 1:
            raise StatReportError(f"In derive, {where} gives several columns. Give it one.")
        return values


def _coded_like(known: TypedColumn, column: TypedColumn, name: str, fitted: bool, grouping: bool) -> TypedColumn:
    """A category gets the study's levels too, so that a rule may name one that this file lacks."""
    kind = kind_of(known.values)
    if kind == "number" and fitted and not grouping:
        return replace(column, values=as_number(column.values, name))
    if kind != "category":
        return column
    levels = [*known.merges, *(level for level in known.values.categories if level not in known.merges.values())]
    given = as_category(column.values)
    if grouping and len(levels) * len(given.categories) > 10_000:  # identifiers, which need no matching
        return replace(column, values=given)
    spelt = [match_level(level, levels, known.aliases) or level for level in given.categories]
    return replace(column, values=renamed(given, spelt, levels), aliases=column.aliases | known.aliases)
