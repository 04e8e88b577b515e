"""What an earlier run worked out, by keys that stand for all that it depended on."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from statreport.storage.plain_values import NotPlainError, from_plain, to_plain

Kept = TypeVar("Kept")
UNREADABLE = (LookupError, TypeError, ValueError, AttributeError, ImportError, RecursionError)


class Memory:
    """Whoever makes it vouches that the `earlier` entries are of the same data and release."""

    def __init__(self, earlier: Mapping[str, Any]) -> None:
        self._earlier = earlier
        self.entries: dict[str, Any] = {}
        """Those that this run has used or made, as plain data."""
        self.has_news = False

    def recall(self, key: str) -> Any:
        """A new copy, or None."""
        with suppress(*UNREADABLE):
            plain = self.entries.get(key) or self._earlier[key]
            value = from_plain(plain)
            self.entries[key] = plain
            return value
        return None

    def keep(self, key: str, value: object) -> None:
        self.has_news = True
        self.entries.pop(key, None)
        with suppress(NotPlainError):
            self.entries[key] = to_plain(value)


def remembered(memory: Memory | None, key: Callable[[], str], work: Callable[[], Kept]) -> Kept:
    if memory is None:
        return work()
    if (value := memory.recall(name := key())) is None:
        memory.keep(name, value := work())
    return value  # type: ignore[no-any-return]
