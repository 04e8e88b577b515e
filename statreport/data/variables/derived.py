"""Columns that are computed from others. This holds no rows, so it can be stored and used on new ones."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from statreport.core.arrays import Array
from statreport.data.formula.expressions import Scope
from statreport.data.values import Values, as_category
from statreport.data.variables.level_orders import merged
from statreport.errors import StatReportError
from statreport.study.formula_syntax import GROUPED, Node, parse_expression


def parse_derivation(name: str, expression: str) -> Node:
    node = parse_expression(expression, f"expression for {name}")
    if not node.names():
        raise StatReportError(f"In derive, the expression for {name} uses no column. Name one in it, without quotes.")
    return node


@dataclass(frozen=True, kw_only=True)
class Derivations:
    expressions: Mapping[str, str] = field(default_factory=dict)
    """By the new column's name, each after those that it uses."""
    state: dict[str, list[float]] = field(default_factory=dict)
    """What quantiles, center and scale learned, once and for all."""
    kinds: Mapping[str, str] = field(default_factory=dict)
    """The kind of each column that the expressions use or give."""
    levels: Mapping[str, list[str]] = field(default_factory=dict)
    """The levels of those that are categories."""
    aliases: Mapping[str, dict[str, str]] = field(default_factory=dict)
    merges: Mapping[str, dict[str, str]] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.expressions

    @cached_property
    def nodes(self) -> dict[str, Node]:
        return {name: parse_derivation(name, expression) for name, expression in self.expressions.items()}

    @cached_property
    def grouped(self) -> list[str]:
        """The columns in which a row takes its value from the rows of its group."""
        return [name for name, node in self.nodes.items() if any(part.calls(*GROUPED) for part in node.walk())]

    def behind(self, names: Iterable[str]) -> list[str]:
        """These columns and all that they are computed from, each after those that it uses."""
        visited: dict[str, None] = {}

        def visit(name: str) -> None:
            if name not in visited:
                for used in self.nodes[name].names() if name in self else ():
                    visit(used)
                visited[name] = None

        for name in names:
            visit(name)
        return list(visited)

    def sources(self, names: Iterable[str]) -> list[str]:
        """The names, with each derived column replaced by those that it comes from."""
        return [name for name in self.behind(names) if name not in self]

    def only(self, names: Iterable[str]) -> Self:
        """Only the derivations that these columns need."""
        kept = self.behind(name for name in names if name in self)

        def part(facts: Mapping[str, Any]) -> dict[str, Any]:
            return {name: facts[name] for name in kept if name in facts}

        return replace(
            self,
            expressions=part(self.expressions),
            kinds=part(self.kinds),
            levels=part(self.levels),
            aliases=part(self.aliases),
            merges=part(self.merges),
        )

    def without(self, names: Collection[str]) -> Self:
        """The same, with these counted as columns of the data."""
        return replace(self, expressions={name: text for name, text in self.expressions.items() if name not in names})

    def computed(self, name: str, column: Callable[[str], Values], weights: Array | None = None) -> Values:
        """A column before the option levels. With `weights`, it learns what is not yet in `state`."""
        node = self.nodes[name]
        where = f'{name} = "{self.expressions[name]}"'
        values = Scope(column, self.state, weights, dict(self.aliases)).factor(node, where)
        if values.ndim > 1:
            raise StatReportError(f"In derive, {where} gives several columns. Write it in the formula instead.")
        return values

    def lookup(self, source: Callable[[str], Values]) -> Callable[[str], Values]:
        """Gives any column, from a function that gives those that are not derived."""
        known: dict[str, Values] = {}

        def column(name: str) -> Values:
            if name not in self:
                return source(name)
            if name not in known:
                known[name] = self._arranged(name, self.computed(name, column))
            return known[name]

        return column

    def _arranged(self, name: str, values: Values) -> Values:
        if name not in self.levels:
            return values
        levels = self.levels[name]
        given = merged(as_category(values), self.merges[name]) if name in self.merges else as_category(values)
        return given.set_categories([*levels, *(level for level in given.categories if level not in levels)])
