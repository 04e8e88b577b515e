"""Which of a model's terms an author means by a name."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

INTERCEPT = "Intercept"
COLUMN = re.compile(r"""`([^`]+)`|"[^"]*"|'[^']*'|(?<![\w.])([^\W\d][\w.]*)(?![\w.]*\s*(?:\(|=(?!=)))""")
FIRST_ARGUMENT = re.compile(r"\(([^(),`]+)[,)]")
"""A stored name has lost the backticks around a column with spaces."""
CROSSING = re.compile(r":(?![^(]*\))")
AS_CATEGORY = re.compile(r"C\(([^,()]+)(?:,.*)?\)")

Factors = Sequence[str]


def _bare(name: str) -> str:
    name = "".join(name.replace("`", "").split())
    return match[1] if (match := AS_CATEGORY.fullmatch(name)) else name


def columns_in(factor: str) -> list[str]:
    """The columns that an expression uses. A name without brackets is a column, whatever it holds."""
    if "(" not in factor:
        return [factor]
    words = [ticked or word for ticked, word in COLUMN.findall(factor)]
    return list(dict.fromkeys(filter(None, [*words, *FIRST_ARGUMENT.findall(factor)])))


def is_written_as(name: str, factors: Factors) -> bool:
    """Whether it is that term, with its factors in any order."""
    return _bare(name) == _bare(":".join(factors)) or sorted(map(_bare, CROSSING.split(name))) == sorted(
        map(_bare, factors)
    )


def means(name: str, factors: Factors) -> bool:
    """Whether it is that term, or a column that a term without an interaction is made from."""
    made_from = columns_in(factors[0]) if len(factors) == 1 else []
    return is_written_as(name, factors) or _bare(name) in map(_bare, made_from)


@dataclass(frozen=True)
class ModelTerms:
    terms: Sequence[Factors]
    """Without the intercept."""
    absorbed: Sequence[Factors] = ()

    @classmethod
    def stored(cls, encoding: Mapping[str, Any], absorbed: Iterable[Factors]) -> Self:
        strata = [[factor["name"]] for factor in encoding.get("strata", [])]
        return cls([term["factors"] for term in encoding["terms"] if term["factors"]], [*absorbed, *strata])

    def named(self, name: str) -> list[str]:
        """The terms that it means, as results name them."""
        return [":".join(factors) for factors in self.terms if means(name, factors)]

    def holds(self, name: str) -> bool:
        """As a term, an absorbed effect or strata."""
        return any(means(name, factors) for factors in (*self.terms, *self.absorbed))

    def names(self, *, absorbed: bool) -> list[str]:
        return [":".join(factors) for factors in (*self.terms, *(self.absorbed if absorbed else ()))]
