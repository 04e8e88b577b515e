"""The options that only word a report, and the few decisions that an analysis takes from them all the same.

Every such decision is a function under `heeds_words`. A run notes each call, and what it worked out serves a later run
only if they all come out the same under that run's words.
"""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from statreport.study.options import Study

HEEDED = ("labels", "phrases", "unit", "row_unit", "style")
WORDING = (*HEEDED, "title", "authors", "source", "population", "text", "templates", "sections")
"""Any option that is not listed here is taken to change the numbers."""

Arguments = ParamSpec("Arguments")
Decision = TypeVar("Decision")


class WordRead(NamedTuple):
    decider: str
    arguments: tuple[Any, ...]

    def _decider(self) -> "Decider[Any, Any]":
        module, _, name = self.decider.partition(":")
        if not module.startswith("statreport.") or "__" in module:
            raise LookupError(module)
        if not isinstance(decider := getattr(import_module(module), name), Decider):
            raise LookupError(name)
        return decider

    @property
    def reaches_fits(self) -> bool:
        return self._decider().reaches_fits

    def differs(self, before: Study, after: Study) -> bool:
        """A further analysis has the study's unit, but not its labels, so it is decided both ways."""
        decide = self._decider().decide
        pairs = [(before, after), (Study(unit=before.unit), Study(unit=after.unit))]
        return any(decide(old, *self.arguments) != decide(new, *self.arguments) for old, new in pairs)


_LISTENERS: dict[object, set[WordRead]] = {}
"""For the whole process, so that no thread's read is missed. One that is another study's does no harm."""


def note_reads(made: Collection[WordRead]) -> None:
    for reads in list(_LISTENERS.values()):
        reads.update(made)


class Decider(Generic[Arguments, Decision]):
    def __init__(self, decide: Callable[Concatenate[Study, Arguments], Decision], reaches_fits: bool) -> None:
        self.decide, self.reaches_fits = decide, reaches_fits

    def note(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        """Says that the decision mattered, where it has been taken by other means."""
        assert not named
        note_reads([WordRead(f"{self.decide.__module__}:{self.decide.__name__}", arguments)])

    def __call__(self, study: Study, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Decision:
        self.note(*arguments, **named)
        return self.decide(study, *arguments, **named)


class heeds_words:  # noqa: N801 (a decorator)
    """For a module's function of a study's HEEDED options, and of plain values that results may show.

    Without `reaches_fits`, it bears only on a design, which is in its fit's key, or on what no fit depends on.
    """

    def __init__(self, *, reaches_fits: bool = True) -> None:
        self.reaches_fits = reaches_fits

    def __call__(self, decide: Callable[Concatenate[Study, Arguments], Decision]) -> Decider[Arguments, Decision]:
        return Decider(decide, self.reaches_fits)


@contextmanager
def noting_reads() -> Iterator[set[WordRead]]:
    reads = _LISTENERS[listener := object()] = set()
    try:
        yield reads
    finally:
        del _LISTENERS[listener]
