"""What every finding has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import MISSING, asdict, dataclass, field, fields
from numbers import Real
from typing import Any, ClassVar, dataclass_transform

from statreport.findings.naming import Labels
from statreport.results.record import plain
from statreport.results.study_records import WordedFinding

__all__ = ["AlwaysNote", "AlwaysWarning", "Finding", "Labels", "QuotesCells", "harmed"]

NOT_SHOWN = "The values are not shown, since they may identify people; keep_levels = true shows them."


def harmed(*, default: Any = MISSING) -> Any:
    """Marks a fact that names the only terms, columns or coefficients whose estimates a finding harms."""
    return field(default=default, metadata={"harmed": True})


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(harmed,))
@dataclass(frozen=True, eq=False, repr=False)
class Finding(ABC):
    """Every subclass is made a frozen, keyword-only dataclass, whose fields are its facts."""

    code: ClassVar[str]

    def __init_subclass__(cls) -> None:
        # There are hundreds, so they share the methods below, and no docstring is worked out from their fields.
        cls.__doc__ = cls.__doc__ or cls.__name__
        dataclass(cls, frozen=True, kw_only=True, eq=False, repr=False)  # type: ignore[call-overload]

    def _facts(self) -> dict[str, Any]:
        return {fact.name: getattr(self, fact.name) for fact in fields(self)}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Finding) and type(other) is type(self) and self._facts() == other._facts()

    def __hash__(self) -> int:
        return hash(tuple(self._facts().values()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self._facts()})"

    @abstractmethod
    def warns(self) -> bool:
        """Whether it changes the conclusion. It is a note all the same if it is confined to what only adjusts."""

    @abstractmethod
    def message(self, labels: Labels) -> str:
        """Names the variable, the count and the remedy."""

    def confined_to(self) -> Iterable[str]:
        """The terms or columns whose own estimates are all that it harms; none if it can harm any estimate."""
        for fact in fields(self):
            if fact.metadata.get("harmed"):
                yield from _terms_in(getattr(self, fact.name))

    def topic(self) -> object:
        """What it is about, whatever its counts and sizes: its class, and the facts that are not numbers."""
        return type(self), _without_numbers(asdict(self))

    def worded(self, labels: Labels) -> WordedFinding:
        terms = set(self.confined_to())
        beside_the_point = bool(terms) and terms <= labels.model.adjusting
        return WordedFinding(
            code=self.code,
            severity="warning" if self.warns() and not beside_the_point else "note",
            message=self.message(labels),
            facts=plain(asdict(self)),
        )


class AlwaysWarning(Finding):
    def warns(self) -> bool:
        return True


class AlwaysNote(Finding):
    def warns(self) -> bool:
        return False


class QuotesCells(Finding):
    """Its message gives each value from the column through `cell`, which hides one that may identify people."""

    column: str

    def cell(self, text: str, labels: Labels) -> str:
        return "…" if self.column in labels.withheld else text

    def worded(self, labels: Labels) -> WordedFinding:
        worded = super().worded(labels)
        if self.column not in labels.withheld:
            return worded
        counts = {name: fact for name, fact in worded.facts.items() if isinstance(fact, int)}
        facts = {"column": self.column, **counts}
        return worded.model_copy(update={"message": f"{worded.message} {NOT_SHOWN}", "facts": facts})


def _terms_in(names: str | Iterable[str | tuple[str, ...]]) -> Iterator[str]:
    """From a name, several names, or coefficients, which are pairs of a term and a level."""
    for name in [names] if isinstance(names, str) else names:
        yield name if isinstance(name, str) else name[0]


def _without_numbers(facts: object) -> object:
    if isinstance(facts, dict):
        return {name: _without_numbers(fact) for name, fact in facts.items()}
    if isinstance(facts, list | tuple):
        return [_without_numbers(fact) for fact in facts]
    return None if isinstance(facts, Real) and not isinstance(facts, bool) else facts
