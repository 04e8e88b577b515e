"""How variables become the columns of a design. It holds no rows, so it can be stored and used on new ones."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import combinations, product
from math import prod
from typing import Any, Self

import numpy as np
import pandas as pd

from statreport import limits
from statreport.core.arrays import Array
from statreport.data.doubts.spreads import Spread
from statreport.data.formula.expressions import Scope
from statreport.data.formula.terms import parse_formula
from statreport.data.values import Values, as_number, category, places_among
from statreport.data.variables.derived import Derivations
from statreport.errors import StatReportError, counted, quoted
from statreport.study.formula_syntax import Node, parse_expression

ABSENT = -1
"""In a term's column, marks a category that takes no part in it."""
ALWAYS_STORED = ("factors", "terms", "state", "kinds", "aliases")


@dataclass(frozen=True)
class Factor:
    name: str
    source: str
    levels: Sequence[str] = ()
    reference: str | None = None
    width: int = 0
    """The columns of a spline or polynomial."""

    @cached_property
    def node(self) -> Node:
        if self.source == f"`{self.name}`":
            return Node("name", self.name)
        node = parse_expression(self.source, "formula")
        return replace(node, parts=node.parts[:1]) if node.calls("C") else node

    def choices(self, full: bool) -> list[int]:
        if self.levels:
            return [place for place, level in enumerate(self.levels) if full or level != self.reference]
        return list(range(max(self.width, 1)))


def written_term(formula: str, factors: Sequence[Factor]) -> str:
    """Their interaction, as it can be added to that formula: a column that it has inside C() must stay there."""
    categorical = parse_formula(formula).categorical
    return ":".join(f"C({factor.source})" if factor.name in categorical else factor.source for factor in factors)


@dataclass(frozen=True)
class Term:
    factors: Sequence[str]
    columns: Sequence[Sequence[int]]
    """For each column, the level or basis column that it takes from each factor."""

    @property
    def name(self) -> str:
        return ":".join(self.factors) or "Intercept"


@dataclass(frozen=True)
class RandomCoding:
    """How variables become the columns of one random term. It holds no group."""

    grouping: Sequence[str]
    factors: Sequence[Factor]
    terms: Sequence[Term]

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        factors = [Factor(**factor) for factor in stored["factors"]]
        return cls(stored["grouping"], factors, [Term(**term) for term in stored["terms"]])


@dataclass(frozen=True)
class Encoding:
    factors: Mapping[str, Factor]
    terms: Sequence[Term]
    state: dict[str, list[float]]
    kinds: Mapping[str, str]
    """Each data column's kind: number, category or date."""
    aliases: Mapping[str, dict[str, str]]
    merges: Mapping[str, dict[str, str]] = field(default_factory=dict)
    """By column, what the option levels makes of each level in the data."""
    offsets: Sequence[Factor] = ()
    strata: Sequence[Factor] = ()
    combinations: Sequence[str] = ()
    """Where `strata` has several variables, the strata that occur."""
    derived: Derivations = field(default_factory=Derivations)
    """How those of the formula's columns that the data lack are computed."""
    spreads: Mapping[str, Spread] = field(default_factory=dict)
    """Where the values lay, for each numeric column that new rows must have."""
    random: Sequence[RandomCoding] = ()

    @cached_property
    def of_random_terms(self) -> list[Self]:
        """For each random term, an encoding whose columns are that term's."""
        return [
            replace(self, factors={factor.name: factor for factor in coding.factors}, terms=coding.terms, random=())
            for coding in self.random
        ]

    def random_columns(self, values: Callable[[Factor], Values], rows: int) -> list[Array]:
        """The `matrix` of each random term."""
        return [encoding.matrix(values, rows) for encoding in self.of_random_terms]

    @property
    def columns_needed(self) -> list[str]:
        """The columns that new rows must have, or have the sources of."""
        slopes = [factor for coding in self.random for factor in coding.factors]
        factors = [*self.factors.values(), *self.offsets, *self.strata, *slopes]
        return list(dict.fromkeys(name for factor in factors for name in factor.node.names()))

    @property
    def intercept(self) -> bool:
        return not self.terms[0].factors

    @cached_property
    def spans(self) -> dict[str, range]:
        ends = np.cumsum([len(term.columns) for term in self.terms]).tolist()
        return {term.name: range(end - len(term.columns), end) for term, end in zip(self.terms, ends, strict=True)}

    @cached_property
    def names(self) -> list[tuple[str, str | None]]:
        """Each column's term and level."""

        def level(factor: Factor, choice: int) -> str:
            if factor.levels:
                return "" if choice == ABSENT else factor.levels[choice]
            return str(choice + 1) if factor.width else ""

        return [
            (term.name, ":".join(filter(None, map(level, map(self.factors.__getitem__, term.factors), column))) or None)
            for term in self.terms
            for column in term.columns
        ]

    def scope(self, column: Callable[[str], Values]) -> Scope:
        return Scope(column, self.state, aliases=dict(self.aliases))

    def columns(self, values: Callable[[Factor], Values], terms: Sequence[Term] | None = None) -> Iterator[Array]:
        """The columns of some terms, one by one. Values of length one stand for every row."""
        for term in self.terms if terms is None else terms:
            factors = [self.factors[name] for name in term.factors]
            parts = [self._coded(factor, values(factor)) for factor in factors]
            for column in term.columns:
                pieces = [
                    _indicator(part, choice) if factor.levels else part[choice] if factor.width else part
                    for factor, part, choice in zip(factors, parts, column, strict=True)
                    if choice != ABSENT
                ]
                with np.errstate(over="ignore"):
                    yield prod(pieces[1:], start=pieces[0]) if pieces else np.ones(1)

    def matrix(self, values: Callable[[Factor], Values], rows: int) -> Array:
        """All the columns, in the shape (columns, rows)."""
        matrix = np.empty((len(self.names), rows))
        for target, column in zip(matrix, self.columns(values), strict=True):
            target[:] = column
        return matrix

    def offset_of(self, scope: Scope, rows: int) -> Array | None:
        """The sum of the offsets in new rows; NaN where it is missing."""
        if not self.offsets:
            return None
        return sum((scope.numbers(offset.node, f"offset({offset.name})") for offset in self.offsets), np.zeros(rows))

    def strata_of(self, scope: Scope, rows: int) -> Array | None:
        """The name of each new row's stratum; None where it is missing."""
        if not self.strata:
            return None
        parts = [category(self._coded(by, scope.factor(by.node, by.name)), by.levels) for by in self.strata]
        given = crossed_strata(parts)
        if len(parts) > 1 and (unseen := sorted(set(given.categories) - set(self.combinations))):
            raise StatReportError(
                f"The stratum is {quoted(unseen, last='or')} in {counted(given.isin(unseen).sum(), 'row')}, which the "
                f"model has not seen. Its strata are {quoted(self.combinations, 20)}: correct or remove those rows."
            )
        return np.broadcast_to(np.array([*given.categories, None], object)[given.codes], rows)

    def _coded(self, factor: Factor, values: Values) -> Array:
        if not factor.levels:
            return as_number(values, factor.name)
        if isinstance(values, pd.Categorical) and list(values.categories) == list(factor.levels):
            return values.codes
        return places_among(
            values,
            factor.levels,
            self.aliases.get(factor.name),
            lambda unseen: (
                f"{factor.name} is {unseen}, a level that the model has not seen. Its levels are "
                f"{quoted(factor.levels, 20)}: correct or remove those rows."
            ),
        )

    def restricted(self, terms: Sequence[Sequence[str]]) -> Self:
        """The encoding of a smaller model, with an intercept."""
        factors = {name: self.factors[name] for term in terms for name in term}
        return replace(self, factors=factors, terms=code_terms(terms, factors, True))

    def to_dict(self) -> dict[str, Any]:
        stored = asdict(self)
        stored["factors"] = list(stored["factors"].values())
        stored["derived"] = stored["derived"] if self.derived.expressions else {}
        return {key: value for key, value in stored.items() if value or key in ALWAYS_STORED}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            factors={factor["name"]: Factor(**factor) for factor in stored["factors"]},
            terms=[Term(**term) for term in stored["terms"]],
            state=stored["state"],
            kinds=stored["kinds"],
            aliases=stored["aliases"],
            merges=stored.get("merges", {}),
            offsets=[Factor(**factor) for factor in stored.get("offsets", [])],
            strata=[Factor(**factor) for factor in stored.get("strata", [])],
            combinations=stored.get("combinations", []),
            derived=Derivations(**stored.get("derived", {})),
            spreads={name: Spread(**spread) for name, spread in stored.get("spreads", {}).items()},
            random=[RandomCoding.from_dict(coding) for coding in stored.get("random", [])],
        )


def crossed_strata(parts: Sequence[pd.Categorical]) -> pd.Categorical:
    """The combinations that occur, named as "North, male"."""
    crossed = parts[0]
    for part in parts[1:]:
        known = (crossed.codes >= 0) & (part.codes >= 0)
        width = len(part.categories)
        codes = np.full(len(known), -1)
        pairs, codes[known] = np.unique((crossed.codes.astype(int) * width + part.codes)[known], return_inverse=True)
        firsts = crossed.categories[pairs // width]
        names = [f"{first}, {second}" for first, second in zip(firsts, part.categories[pairs % width], strict=True)]
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise StatReportError(f"Two strata would both be called {quoted(twice[:1])}. Take the commas out of them.")
        crossed = category(codes, names)
    return crossed


def _indicator(codes: Array, level: int) -> Array:
    return np.where(codes < 0, np.nan, codes == level) if codes.min(initial=0) < 0 else codes == level


def code_terms(terms: Sequence[Sequence[str]], factors: Mapping[str, Factor], intercept: bool) -> list[Term]:
    """Give each term the columns that lower terms do not already span.

    A term spans one piece for each subset of its categories. A piece whose smaller neighbour is also new absorbs it
    by coding that category in full.
    """
    spanned = {frozenset[str]()} if intercept else set()
    coded = {}
    total = 0
    for term in sorted(terms, key=len):
        categories = [name for name in term if factors[name].levels]
        _check_width(total + prod(len(factors[name].choices(False)) for name in term), 2 ** len(categories))
        pieces = []
        for subset in (subset for size in range(len(categories) + 1) for subset in combinations(categories, size)):
            if (key := frozenset(term).difference(categories).union(subset)) not in spanned:
                spanned.add(key)
                pieces.append(dict.fromkeys(subset, False))
        columns: list[Sequence[int]] = []
        for piece in _absorb(pieces, categories):
            choices = [
                [ABSENT] if name in categories and name not in piece else factors[name].choices(piece.get(name, False))
                for name in term
            ]
            total += prod(map(len, choices))
            _check_width(total, 0)
            columns += [column[::-1] for column in product(*choices[::-1])]
        coded[tuple(term)] = Term(tuple(term), columns)
    ordered = [coded[tuple(term)] for term in terms]
    if intercept:
        ordered.insert(0, Term((), [()]))
    if twice := [name for name, count in Counter(term.name for term in ordered).items() if count > 1]:
        raise StatReportError(
            f"{twice[0]} is both a column's name and an interaction in the formula. Rename the column."
        )
    return ordered


def _absorb(pieces: list[dict[str, bool]], categories: Sequence[str]) -> list[dict[str, bool]]:
    for name in categories:
        remaining = {frozenset(piece.items()): piece for piece in pieces}
        for piece in pieces:
            if name in piece and remaining.pop(frozenset(piece.items()) - {(name, False)}, None) is not None:
                piece[name] = True
        pieces = list(remaining.values())
    return pieces


def _check_width(columns: int, pieces: int) -> None:
    if max(columns, pieces) > limits.COEFFICIENTS:
        raise StatReportError(
            f"The formula expands to at least {max(columns, pieces):,} coefficients, and the limit is "
            f"{limits.COEFFICIENTS:,}. Cross fewer variables, or group their levels."
        )
