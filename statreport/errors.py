"""What the package says when something is wrong: a refusal, and the phrases that messages share."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_SERIAL_COMMA = ContextVar("serial_comma", default=False)


class StatReportError(Exception):
    """A refusal. The message names the cause and the remedy."""


class NoOverlapError(StatReportError):
    """These `factors` of a propensity score leave some rows without a counterpart."""

    def __init__(self, message: str, factors: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.factors = tuple(factors)


@contextmanager
def serial_commas(wanted: bool) -> Iterator[None]:
    """How every list is punctuated meanwhile. Lists are made far below whatever knows the style."""
    token = _SERIAL_COMMA.set(wanted)
    try:
        yield
    finally:
        _SERIAL_COMMA.reset(token)


def before_last(count: int, word: str = "and") -> str:
    """What stands before the last of so many items."""
    return f"{',' * (count > 2 and _SERIAL_COMMA.get())} {word} "


def listed(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    """Join items as prose: "a, b and c"."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])}{before_last(len(words), last)}{words[-1]}" if len(words) > 1 else "".join(words)


def quoted(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    return listed((f'"{shortened(str(item))}"' for item in items), most, last)


def shortened(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.0f} {noun if count == 1 else plural or noun + 's'}"


def nearest(name: str, choices: Iterable[str]) -> str:
    """The closing sentence of a message about an unknown name."""
    known = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(name.casefold()[:200], list(known), n=1)
    hint = f'Did you mean "{known[close[0]]}"? ' if close else ""
    return f"{hint}Choose from {quoted(known.values(), 40, 'or')}." if known else "There is none to choose from."
