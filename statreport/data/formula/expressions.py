"""Evaluating an expression on columns. A condition is 1, 0, or NaN where it cannot be told."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from statreport.core.arrays import Array, moments
from statreport.data.formula import bases, cut_points, within_groups
from statreport.data.values import (
    TRUTH,
    Values,
    as_category,
    as_codes,
    as_number,
    category,
    compact_dates,
    is_long_integer,
    is_missing,
    kind_of,
    number_or_none,
    require_level,
    spelt_number,
)
from statreport.errors import StatReportError, counted, listed
from statreport.study.formula_syntax import BASES, COMPARISONS, CUTS, ELEMENTWISE, EXTREMES, GROUPED, Node
from statreport.study.spellings import level_text

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "%": np.mod,
    "**": np.power,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
CHOOSERS: dict[str, Callable[[Any, Any], Any]] = {
    "min": np.minimum,
    "max": np.maximum,
    "least": np.fmin,
    "greatest": np.fmax,
}
MOST_BASIS_COLUMNS = 20


def is_condition(node: Node) -> bool:
    if node.calls("I"):
        return is_condition(node.parts[0])
    compares = node.kind == "chain" and node.value[0] in (*COMPARISONS, "and", "or")
    return compares or node.kind == "not" or node.calls("missing")


def items_of_mean(node: Node, where: str) -> tuple[list[Node], int]:
    """The items of a row_mean(), and how many a row needs: half, unless it says otherwise."""
    items = [part for part in node.parts if part.kind != "keyword"]
    given = {part.value: part.parts[0].constant for part in node.parts if part.kind == "keyword"}
    fewest = given.pop("at_least", (len(items) + 1) // 2)
    are_columns = len(items) > 1 and all(item.names() and item.kind != "list" for item in items)
    if given or not are_columns or fewest not in range(1, len(items) + 1):
        raise StatReportError(
            f'In {where}, row_mean() takes two or more items, as in "row_mean(q1, 6 - q2, q3)". A row needs half of '
            'them, or as many as a last "at_least = 2" says, from 1 to their number.'
        )
    return items, int(fewest or 1)


def codes_key(column: str) -> str:
    """In a scope's state, marks a labelled column that counts as its codes.

    A model stored by 0.1.0 lacks the mark: it was fitted on what the labels spell, and must predict from that.
    """
    return f"codes({column!r})"


@dataclass
class Scope:
    column: Callable[[str], Values]
    state: dict[str, list[float]] = field(default_factory=dict)
    """What center, scale, poly and the splines learned from the analysed rows."""
    weights: Array | None = None
    aliases: dict[str, dict[str, str]] = field(default_factory=dict)
    where: str = ""

    def factor(self, node: Node, name: str) -> Values:
        """A factor's values: numbers, a category, or a basis of the shape (columns, rows)."""
        self.where = name
        with np.errstate(all="ignore"):
            if node.calls(*BASES):
                return self._basis(node)
            values = self.value(node)
        if is_condition(node):
            return category(np.nan_to_num(values, nan=-1).astype(int), ["False", "True"])
        if isinstance(values, list):
            raise StatReportError(f"{name} is a list, which cannot be a term. Join terms with +.")
        return self.number(node) if node.calls("I") and kind_of(values) == "category" else values

    def numbers(self, node: Node, name: str) -> Array:
        """One number a row, where nothing else will do."""
        self.where = name
        with np.errstate(all="ignore"):
            return np.asarray(self.number(node), float)

    def number(self, node: Node) -> Any:
        return self._as_number(node, self.value(node))

    def _as_number(self, node: Node, values: Any) -> Any:
        if isinstance(values, pd.Categorical) and (labels := self._labels(node)):
            values = as_codes(values, labels)
        return as_number(values, self.where)

    def _labels(self, node: Node) -> dict[str, str]:
        """The labels by code, if the node is a labelled column that counts as its codes."""
        while node.calls("I", "C", "first", "lag"):
            node = node.parts[0]
        if node.kind != "name" or not self.aliases.get(node.value):
            return {}
        if self.weights is not None:
            self.state.setdefault(codes_key(node.value), [])
        return self.aliases[node.value] if codes_key(node.value) in self.state else {}

    def value(self, node: Node) -> Any:
        match node.kind:
            case "name":
                return self.column(node.value)
            case "number" | "text":
                return node.value
            case "list":
                return [self.value(part) for part in node.parts]
            case "negative":
                return -self.number(node.parts[0])
            case "not":
                return 1 - self.truth(node.parts[0])
            case "chain":
                return self._chain(node)
            case "call":
                return self._call(node)
        raise StatReportError(f'In {self.where}, "{node.value} =" is out of place. Write "==" to compare.')

    def truth(self, node: Node) -> Any:
        """Yes and no mean what they say, whatever their codes; a number is true unless it is 0."""
        values = self.value(node)
        spelled = isinstance(values, pd.Categorical) and all(level.casefold() in TRUTH for level in values.categories)
        return np.abs(np.sign(as_number(values, self.where) if spelled else self._as_number(node, values)))

    def _chain(self, node: Node) -> Any:
        if node.value[0] in COMPARISONS:
            pairs = zip(node.value, node.parts, node.parts[1:], strict=False)
            return _all([self._compare(*pair) for pair in pairs])
        if node.value[0] == "and":
            return _all([self.truth(part) for part in node.parts])
        if node.value[0] == "or":
            return 1 - _all([1 - self.truth(part) for part in node.parts])
        result = self.number(node.parts[0])
        for symbol, part in zip(node.value, node.parts[1:], strict=True):
            result = OPERATORS[symbol](result, self.number(part))
        return result

    def _compare(self, symbol: str, first: Node, second: Node) -> Any:
        if symbol == "in":
            if second.kind != "list" or not second.parts:
                raise StatReportError(f'In {self.where}, "in" needs a list, such as ["a", "b"].')
            return 1 - _all([1 - self._compare("==", first, item) for item in second.parts])
        if not first.names() and second.names():
            return self._compare(symbol.translate(str.maketrans("<>", "><")), second, first)
        left, right = self.value(first), self.value(second)
        if isinstance(left, pd.Categorical) and second.written and _are_long_numbers(left.categories):
            exact = [OPERATORS[symbol](Decimal(level), Decimal(second.written)) for level in left.categories]
            return np.array([*exact, np.nan])[left.codes]
        if isinstance(left, pd.Categorical) and symbol in ("==", "!=") and isinstance(right, str | float):
            column = listed(first.names())
            meant = second.written if is_long_integer(second.written) else level_text(right)
            if second.written and (label := self._labels(first).get(meant)) in left.categories:
                meant = label
            level = require_level(meant, list(left.categories), self.aliases.get(column), self.where, column)
            return np.where(left.isna(), np.nan, OPERATORS[symbol](left, level))
        if isinstance(left, pd.Categorical) and isinstance(right, pd.Categorical) and symbol in ("==", "!="):
            left, right = np.asarray(left), np.asarray(right)
        elif isinstance(left, np.ndarray) and kind_of(left) == "date":
            right = self._date(right)
        else:
            left, right = self._as_number(first, left), self._as_number(second, right)
        return np.where(pd.isna(left) | pd.isna(right), np.nan, OPERATORS[symbol](left, right))

    def _date(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and kind_of(value) == "date":
            return value
        if isinstance(value, np.ndarray) and (dates := compact_dates(value)) is not None:
            return dates
        date = pd.to_datetime(value, format="ISO8601", errors="coerce") if isinstance(value, str) else pd.NaT
        if pd.isna(date):
            raise StatReportError(f'{self.where} needs dates: a column of them, or one written as "2024-01-31".')
        return date.to_datetime64()

    def _call(self, node: Node) -> Any:
        name = node.value
        argument = node.parts[0]
        if name in (*BASES, "Treatment"):
            raise StatReportError(f"In {self.where}, {name}() cannot stand inside another expression. Make it a term.")
        if name in CUTS:
            return self._bands(node)
        if name == "ifelse":
            return self._either(node)
        if name in (*EXTREMES, "least", "greatest"):
            return self._extreme(node)
        if name == "row_mean":
            return self._row_mean(node)
        if name in GROUPED:
            return self._from_group(node)
        if name == "fill_down":
            return self._filled_down(node)
        if len(node.parts) != 1 or (name not in ELEMENTWISE and not argument.names()):
            raise StatReportError(f"In {self.where}, {name}() takes one column or expression, and nothing else.")
        if name in ("I", "C", "missing", "days", "years"):
            inner = self.value(argument)
            if isinstance(inner, list):
                raise StatReportError(f"In {self.where}, {name}() takes a column, not a list.")
            if name in ("days", "years"):
                days = (self._date(inner) - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
                return days if name == "days" else 1970 + days / 365.2425
            if name == "missing":
                return pd.isna(inner).astype(float)
            return as_category(inner) if name == "C" else inner
        values = self.number(argument)
        if name in ELEMENTWISE:
            self._check_domain(name, argument, np.asarray(values))
            return getattr(np, name)(values)
        mean, deviation = self._learned(node, lambda weights: _sample_moments(values, weights))
        return (values - mean) / (deviation or 1 if name == "scale" else 1)

    def _extreme(self, node: Node) -> Values:
        """The least or greatest within each row, of numbers or dates. Only least() and greatest() skip gaps."""
        if len(node.parts) < 2 or not node.names():
            raise StatReportError(
                f"In {self.where}, {node.value}() compares two or more values within a row, at least one of them a "
                f'column, as in "{node.value}(years, 5)".'
            )
        values = [self.value(part) for part in node.parts]
        if not any(map(_are_dates, values)):
            return reduce(CHOOSERS[node.value], map(self._as_number, node.parts, values))
        # A column of dates that nobody has was not read as one.
        dates = (np.datetime64("NaT") if np.all(pd.isna(value)) else self._date(value) for value in values)
        return np.full(len(next(filter(_are_dates, values))), reduce(CHOOSERS[node.value], dates))

    def _row_mean(self, node: Node) -> Array:
        """Of the items that a row has, if those are enough."""
        items, fewest = items_of_mean(node, self.where)
        values = np.array([self.number(item) for item in items], float)
        answered = (~np.isnan(values)).sum(axis=0)
        return np.where(answered >= fewest, np.nansum(values, axis=0) / np.maximum(answered, 1), np.nan)

    def _from_group(self, node: Node) -> Values:
        arguments = ("x", "group") if node.calls("mean") else ("x", "group", "order")
        well_formed = len(node.parts) == len(arguments) and all(part.names() for part in node.parts)
        grouping = node.parts[1].parts if well_formed and node.parts[1].kind == "list" else node.parts[1:2]
        lists = [part for part in (node.parts[0], *grouping, *node.parts[2:]) if part.kind == "list"]
        if not well_formed or lists or not all(part.names() for part in grouping):
            raise StatReportError(
                f"In {self.where}, write {node.value}({', '.join(arguments)}), where each is a column. The group may "
                "also be a list of columns, such as [site, id]."
                + " For the mean of several columns, write row_mean(a, b, c)."
                * node.calls("mean")
            )
        groups = within_groups.group_codes([self.value(part) for part in grouping])
        if node.calls("mean"):
            return within_groups.group_means(self.number(node.parts[0]), groups)
        order = self.value(node.parts[2])
        order = order if _are_dates(order) else self._as_number(node.parts[2], order)
        find = within_groups.first_rows if node.calls("first") else within_groups.previous_rows
        return pd.api.extensions.take(self.value(node.parts[0]), find(groups, order, self.where), allow_fill=True)

    def _filled_down(self, node: Node) -> Values:
        """Each gap takes the last value above it; with a second column, only from rows that share its value."""
        if len(node.parts) > 2 or any(part.kind != "name" for part in node.parts):
            raise StatReportError(
                f"In {self.where}, fill_down() takes one or two columns, as in fill_down(sex, patient)."
            )
        values, *blocks = map(self.value, node.parts)
        starts = ~is_missing(values)
        for block in blocks:
            starts |= np.diff(pd.factorize(block)[0], prepend=-2) != 0
        return values[np.maximum.accumulate(np.where(starts, np.arange(len(values)), 0))]

    def _either(self, node: Node) -> Values:
        """The value that is not chosen may be missing."""
        if len(node.parts) != 3 or not node.parts[0].names():
            raise StatReportError(
                f"In {self.where}, ifelse() takes a condition on columns and two values or columns, as in "
                '"ifelse(died, year, 1992)".'
            )
        condition, first, second = node.parts
        truth = self.truth(condition)
        values = [self.value(first), self.value(second)]
        if any(map(_are_dates, values)):
            return np.where(np.isnan(truth), np.datetime64("NaT"), np.where(truth != 0, *map(self._date, values)))
        if any(map(self._is_text, (first, second), values)):
            return _either_level(truth, values, self.where)
        numbers = map(self._as_number, (first, second), values)
        return np.where(np.isnan(truth), np.nan, np.where(truth != 0, *numbers))

    def _is_text(self, node: Node, values: Any) -> bool:
        if not isinstance(values, pd.Categorical):
            return isinstance(values, str)
        return node.calls("ifelse") or None in map(spelt_number, self._labels(node) or values.categories)

    def _bands(self, node: Node) -> pd.Categorical:
        values = np.asarray(self.number(node.parts[0]), float)
        if node.calls("cut"):
            points = cut_points.given_points(node)
        else:
            count = int(node.parts[1].value)
            learned = self._learned(
                node, lambda weights: cut_points.quantile_points(values, weights, count, self.where)
            )
            points = learned[: count - 1]
        return cut_points.in_bands(values, points, cut_points.shown_points(node, self.state))

    def _check_domain(self, name: str, argument: Node, values: Array) -> None:
        if name in ("exp", "abs"):
            return
        edge = -1 if name == "log1p" else 0
        at = 0 if name == "sqrt" else (values == edge).sum()
        below = (values < edge).sum()
        if at or below:
            faults = []
            if at:
                faults.append(counted(at, "zero") if edge == 0 else f"{counted(at, 'value')} of -1")
            if below:
                faults.append(f"{counted(below, 'value')} below {edge}")
            subject = argument.value if argument.kind == "name" else f"its argument, from {listed(argument.names())},"
            raise StatReportError(
                f"{self.where} cannot be computed: {subject} has {listed(faults)}, which {name} cannot take. "
                f"Shift the variable, as in {name}(x + 1), or leave those rows out with the option exclude."
            )

    def _learned(self, node: Node, learn: Callable[[Array], list[float]]) -> list[float]:
        if str(node) not in self.state:
            if self.weights is None:
                raise StatReportError(f"{node.value}() depends on the analysed rows, so {self.where} cannot use it.")
            self.state[str(node)] = learn(self.weights)
        return self.state[str(node)]

    def _basis(self, node: Node) -> Array:
        name = node.value
        argument, *rest = node.parts
        given = {part.value: self.value(part.parts[0]) for part in rest if part.kind == "keyword"}
        raw = given.pop("raw", False) if name == "poly" else False
        sizes = [self.value(part) for part in rest if part.kind != "keyword"] + list(given.values())
        default_size = 2.0 if name == "poly" else 4.0
        size: Any = sizes[0] if sizes else default_size
        least = {"poly": 1, "ns": 2}.get(name, 3)
        is_count = isinstance(size, float) and size.is_integer() and least <= size <= MOST_BASIS_COLUMNS
        is_knots = name == "rcs" and isinstance(size, list) and all(isinstance(knot, float) for knot in size)
        allowed = {"poly": {"degree"}, "rcs": {"knots", "k", "nk"}}.get(name, {"df"})
        well_formed = len(sizes) <= 1 and set(given) <= allowed and argument.names() and np.isscalar(raw)
        if not (well_formed and (is_count or (is_knots and 3 <= len(set(size)) <= MOST_BASIS_COLUMNS))):
            raise StatReportError(
                f"{self.where} is not understood. Write {name}(column, n) with a whole n from {least} to the limit of "
                f"{MOST_BASIS_COLUMNS}" + (", or rcs(column, [20, 30, 40]) for chosen knots." if name == "rcs" else ".")
            )
        values = self.number(argument)
        if raw:
            return np.array([values**power for power in range(1, int(size) + 1)])

        def learn(weights: Array) -> list[float]:
            if is_knots:
                return sorted(set(size))
            if name == "poly" and len(np.unique(values)) > size:
                return bases.polynomial_recurrence(values, weights, int(size))
            count = int(size) + (name == "ns")
            if name != "poly" and len(knots := bases.default_knots(values, weights, count, name != "rcs")) == count:
                return knots
            raise StatReportError(
                f"{self.where} needs more distinct values than it has. Lower its number, or drop {name}()."
            )

        return (bases.polynomial if name == "poly" else bases.spline)(values, self._learned(node, learn))


def _are_dates(values: Any) -> bool:
    return isinstance(values, np.ndarray) and kind_of(values) == "date"


def _either_level(truth: Array, values: Sequence[Any], where: str) -> pd.Categorical:
    """The levels come in the order written, except that no comes before yes."""
    if any(isinstance(value, list) for value in values):
        raise StatReportError(f"In {where}, ifelse() takes values or columns, not a list.")
    parts = [category(np.zeros(1, int), [level_text(v)]) if np.isscalar(v) else as_category(v) for v in values]
    levels = list(dict.fromkeys(level for part in parts for level in part.categories))
    if all(level.casefold() in TRUTH for level in levels):
        levels.sort(key=lambda level: TRUTH[level.casefold()])
    first, second = (part.set_categories(levels).codes for part in parts)
    return category(np.where(np.isnan(truth), -1, np.where(truth != 0, first, second)), levels)


def _are_long_numbers(levels: Sequence[str]) -> bool:
    return any(map(is_long_integer, levels)) and None not in map(number_or_none, levels)


def _sample_moments(values: Array, weights: Array) -> list[float]:
    """The weighted mean m of the known values, and their deviation sqrt(Σ w (x - m)² / (Σ w - 1))."""
    if (gaps := np.isnan(values)).any():
        values = values[~gaps]
        weights = weights[~gaps]
    mean, deviation = moments(values, weights)
    return [mean, deviation * float(np.sqrt(weights.sum() / max(weights.sum() - 1, 1)))]


def _all(conditions: list[Any]) -> Any:
    """False if any is false; otherwise unknown if any is unknown."""
    stacked = np.array(np.broadcast_arrays(*conditions), float)
    return np.where((stacked == 0).any(axis=0), 0.0, stacked.min(axis=0))
