"""A finding's facts, and the clauses that are made of them."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from statreport.report.outcomes.outcome_words import OutcomeWords
from statreport.report.prose import named_or_counted
from statreport.report.words.display_names import Names


@dataclass(frozen=True)
class Case:
    """A finding's stored facts, with the study's words for them."""

    facts: Mapping[str, Any]
    names: Names
    unit: str
    """What N counts, in the plural."""
    spelt: Callable[[str], str] = str
    dropping_out: Collection[str] = ()
    """The outcomes whose missed visits every model allows for, if they were missed at random."""

    shares: str = ""
    """What clearly sets those excluded for missing values apart, as a predicate."""
    lone: Collection[str] = ()
    """The terms that have one coefficient."""
    adopter: Mapping[str, str] = field(default_factory=dict)
    """For a term that a single unit took up, what that unit is, such as "state"."""
    wording: OutcomeWords | None = None
    """The outcome's words, where the finding is of the main model."""
    modifiers: Mapping[str, Collection[str]] = field(default_factory=dict)
    """What each predictor interacts with, where the finding is of one further model."""
    least_proportional: str = ""
    """The term with the clearest evidence against proportionality, if its own test has any."""

    def __getitem__(self, fact: str) -> Any:
        return self.facts[fact]

    def words(self, fact: str, last: str = "and") -> str:
        """The variables that a fact names: one, several, or those of some coefficients."""
        return named_or_counted(self._named(fact), "variables", last=last)

    def form(self, fact: str, singular: str, plural: str) -> str:
        return singular if len(self._named(fact)) == 1 else plural

    def was(self, fact: str) -> str:
        """A variable and its verb."""
        return f"{self.words(fact)} {self.names.was(self[fact])}"

    def _named(self, fact: str) -> list[str]:
        return list(dict.fromkeys(map(self.names.words, terms_of(self[fact]))))


def terms_of(fact: str | Iterable[str | list[str]]) -> list[str]:
    return [fact] if isinstance(fact, str) else [name if isinstance(name, str) else name[0] for name in fact]


class Limitation(NamedTuple):
    """Its texts are clauses, without a capital or a full stop."""

    general: str
    """True of every finding of the code, for those whose facts were not stored."""
    specific: Callable[[Case], str] | None = None
    """It may be empty, where the facts add nothing to the general one."""
    in_summary: str | Callable[[Case], str] = ""
    """Where it puts the main estimate itself in doubt."""
    about: str = ""
    """The fact that names its terms, if it may spare the main estimate."""
    even_as_note: bool = False
    """Whether an author would state it, where it touches the main estimate, though it is no warning."""
    leads_summary: bool = False
    """Whether no other caveat may crowd it out."""

    def summarised(self, case: Case) -> str:
        return self.in_summary if isinstance(self.in_summary, str) else self.in_summary(case)


def of_a_column(template: str) -> Limitation:
    return Limitation(template.format("a variable"), lambda case: template.format(case.words("column")))
