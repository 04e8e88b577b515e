"""Tokens and expressions of the formula language. Text is parsed into nodes and is never run as Python."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

from statreport import limits
from statreport.errors import StatReportError, nearest, shortened

ELEMENTWISE = ("log", "log2", "log10", "log1p", "exp", "sqrt", "abs")
BASES = ("poly", "rcs", "ns", "cr")
CUTS = ("cut", "quantiles")
GROUPED = ("mean", "first", "lag")
SKIPPING = ("row_mean", "least", "greatest")
"""Of the values that a row has."""
FILLING = ("ifelse", "fill_down", *GROUPED, *SKIPPING)
"""These can be known where a column in them is missing, and stand only in derive."""
EXTREMES = ("min", "max")
FUNCTIONS = ("I", "C", *ELEMENTWISE, "center", "scale", *BASES, *CUTS, "days", "years", "missing", *FILLING, *EXTREMES)
SYNONYMS = {
    "factor": "C",
    "as.factor": "C",
    "standardize": "scale",
    "centre": "center",
    "ln": "log",
    "is.na": "missing",
    "if_else": "ifelse",
    "where": "ifelse",
    "pmin": "min",
    "pmax": "max",
    "earliest": "least",
    "latest": "greatest",
    "rowMeans": "row_mean",
    "rowmean": "row_mean",
}
PLACES = {
    "Surv": 'Surv() is the whole outcome, on the left of "~", as in "Surv(time, died) ~ x".',
    "cbind": 'cbind() is the whole outcome, on the left of "~", as in "cbind(cases, total - cases) ~ x".',
    "offset": 'offset() is a term by itself, added on the right of "~", as in "deaths ~ x + offset(log(years))".',
    "strata": (
        'strata() is a term by itself, added on the right of "~", as in "Surv(time, died) ~ x + strata(site)". For '
        'an effect that differs between strata, write "x + x:C(site) + strata(site)".'
    ),
    "cluster": 'Name the column of clusters with the option "cluster" instead.',
}
"""Calls that are no expressions, and where each belongs."""
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=", "in")

_TOKEN = re.compile(
    r"""\s*(?:(?P<quoted>`[^`]+`)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>[^\W\d][\w.\u0300-\u036f]*)
    |(?P<text>"[^"]*"|'[^']*')
    |(?P<symbol>\*\*|[<>=!]=|\S))""",
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Node:
    """`kind` is name, number, text, list, call, keyword, negative, not, or chain: operands joined by operators."""

    kind: str
    value: Any = None
    parts: tuple["Node", ...] = ()
    written: str = field(default="", compare=False)
    """A number as it was typed, with the digits that a float drops."""

    def names(self) -> list[str]:
        """The columns that it uses."""
        if self.kind == "name":
            return [self.value]
        inner = (part for part in self.parts if part.kind != "keyword")
        return list(dict.fromkeys(name for part in inner for name in part.names()))

    def walk(self) -> Iterator["Node"]:
        """Itself and every node inside it."""
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def constant(self) -> float | None:
        """The number that it spells, with its sign."""
        if self.kind == "negative" and (inner := self.parts[0].constant) is not None:
            return -inner
        return self.value if self.kind == "number" and math.isfinite(self.value) else None

    def calls(self, *functions: str) -> bool:
        return self.kind == "call" and self.value in functions

    def __str__(self) -> str:
        return f"{self.value!r}({','.join(map(str, self.parts))})"


class Parser:
    """Recursive descent over one text. `subject` is what messages call it."""

    def __init__(self, text: str, subject: str) -> None:
        if len(text) > limits.FORMULA_LENGTH:
            raise StatReportError(
                f"The {subject} is too long: {len(text):,} characters, and the limit is {limits.FORMULA_LENGTH:,}. "
                'Write "." for all other columns.'
            )
        self.text = text
        self.subject = subject
        self.place = 0
        self.depth = 0
        matches = ((match, match.lastgroup or "") for match in _TOKEN.finditer(text.rstrip()))
        self.tokens = [Token(kind, match[kind], *match.span(kind)) for match, kind in matches]
        self.tokens += [Token("end", "", len(text), len(text))] * 2

    @property
    def next(self) -> Token:
        return self.tokens[self.place]

    def accept(self, *symbols: str) -> str | None:
        token = self.next
        if token.kind in ("symbol", "name") and token.text in symbols:
            self.place += 1
            return token.text
        return None

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            self.fail(f'Expected "{symbol}".')

    def fail(self, remedy: str) -> NoReturn:
        token = self.next
        where = "at its end" if token.kind == "end" else f'at "{shortened(self.text[token.start :], 30)}"'
        if token.kind in ("name", "number") or token.text in ("`", "%", "$", "#", "?", "[", "@"):
            remedy += " A column name with spaces or symbols goes between backticks, as in `blood pressure`."
        raise StatReportError(f"The {self.subject} cannot be read {where}. {remedy}")

    def misplaced(self, call: str) -> NoReturn:
        raise StatReportError(f"In the {self.subject}, {call}() is out of place. {PLACES[call]}")

    def enter(self) -> None:
        self.depth += 1
        if self.depth > limits.NESTING:
            raise StatReportError(
                f"The {self.subject} is nested too deeply: the limit is {limits.NESTING} levels. Remove some brackets."
            )

    def expression(self, level: int = 0) -> Node:
        ladder = (("or", "|"), ("and", "&"), COMPARISONS, ("+", "-"), ("*", "/", "%"))
        if level == len(ladder):
            return self._signed()
        if level == 2 and self.tokens[self.place + 1].text not in (*COMPARISONS, ")", "") and self.accept("not", "!"):
            return self._nested("not", 2)
        parts = [self.expression(level + 1)]
        operators = []
        while operator := self.accept(*ladder[level]):
            operators.append({"|": "or", "&": "and"}.get(operator, operator))
            parts.append(self.expression(level + 1))
        return Node("chain", tuple(operators), tuple(parts)) if operators else parts[0]

    def _nested(self, kind: str, level: int) -> Node:
        self.enter()
        inner = self.expression(level)
        self.depth -= 1
        return Node(kind, None, (inner,)) if kind else inner

    def _signed(self) -> Node:
        if sign := self.accept("-", "+"):
            return self._nested("negative" if sign == "-" else "", 5)
        base = self.atom()
        return Node("chain", ("**",), (base, self._nested("", 5))) if self.accept("**", "^") else base

    def atom(self) -> Node:
        token = self.next
        if self.accept("("):
            inner = self._nested("", 0)
            self.expect(")")
            return inner
        if self.accept("["):
            return Node("list", None, self._arguments("]"))
        if self.accept("{"):
            return Node("call", "I", self._arguments("}"))
        if token.kind in ("symbol", "end"):
            self.fail("Expected a column name.")
        self.place += 1
        if token.kind == "number":
            return Node("number", float(token.text), written=token.text)
        if token.kind != "name":
            return Node("name" if token.kind == "quoted" else "text", token.text[1:-1])
        if self.accept("("):
            return self._call(token.text)
        if token.text in ("True", "TRUE", "False", "FALSE") and self.depth:
            return Node("number", float(token.text[0] == "T"))
        return Node("name", token.text)

    def _call(self, written: str) -> Node:
        name = re.sub(r"^(np|numpy|math)\.", "", written)
        name = SYNONYMS.get(name, name)
        if name in PLACES:
            self.misplaced(name)
        if name not in (*FUNCTIONS, "Treatment", "Q", "c"):
            offered = (*FUNCTIONS, "Surv", "cbind", "offset", "strata")
            raise StatReportError(
                f'The {self.subject} calls "{shortened(written)}", which is not allowed: a formula runs no code. '
                f"{nearest(name, offered)} A column name with brackets goes between backticks."
            )
        arguments = self._arguments(")")
        if name == "Q" and [part.kind for part in arguments] == ["text"]:
            return Node("name", arguments[0].value)
        if name == "Q" or not arguments:
            raise StatReportError(f"In the {self.subject}, {written}() needs a column, as in log(x) or Q('a b').")
        if name in CUTS:
            self._check_bands(name, arguments)
        return Node("list", None, arguments) if name == "c" else Node("call", name, arguments)

    def _check_bands(self, name: str, arguments: tuple[Node, ...]) -> None:
        well_formed = len(arguments) == 2 and arguments[0].kind != "keyword" and arguments[0].names()
        last = arguments[-1]
        if name == "quantiles":
            if not (well_formed and last.constant in range(2, limits.BANDS + 1)):
                raise StatReportError(
                    f"In the {self.subject}, quantiles() takes a column and a number of groups from 2 to the limit of "
                    f"{limits.BANDS}, as in quantiles(bmi, 4)."
                )
            return
        points = [part.constant for part in last.parts if part.constant is not None]
        rising = all(low < high for low, high in pairwise(points))
        if not (well_formed and last.kind == "list" and rising and 0 < len(points) == len(last.parts) < limits.BANDS):
            raise StatReportError(
                f"In the {self.subject}, cut() takes a column and a list of rising numbers, as in cut(bmi, [25, 30]), "
                f"for up to {limits.BANDS} bands. The first and the last band are open-ended, so give only the points "
                "between bands. For groups of equal size, write quantiles(bmi, 4)."
            )

    def _arguments(self, closing: str) -> tuple[Node, ...]:
        parts: list[Node] = []
        while not self.accept(closing):
            if parts and not self.accept(","):
                self.fail(f'Expected "," or "{closing}".')
            if self.next.kind == "name" and self.tokens[self.place + 1].text == "=":
                key = self.next.text
                self.place += 2
                parts.append(Node("keyword", key, (self._nested("", 0),)))
            else:
                parts.append(self._nested("", 0))
        return tuple(parts)


def spelled(column: str) -> str:
    """A column's name as a formula needs it."""
    plain = column.isidentifier() and column not in ("and", "or", "not", "in", "True", "False", "TRUE", "FALSE")
    return column if plain else f"`{column}`"


def parse_expression(text: str, subject: str) -> Node:
    parser = Parser(text, subject)
    parser.depth = 1
    node = parser.expression()
    if parser.next.kind != "end":
        parser.fail('Write "==" to compare.' if parser.next.text == "=" else "Expected an operator.")
    return node
