"""A sequence whose length is known, and whose items are worked out only if one is read."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")


class Deferred(Sequence[Item]):
    def __init__(self, count: int, work: Callable[[], Sequence[Item]], key: object = None) -> None:
        """`key` stands for the items in a fingerprint, which then leaves them undone."""
        self._count, self._work, self.key = count, work, key
        self._items: Sequence[Item] | None = None
        self._lock = threading.Lock()

    @classmethod
    def done(cls, items: Sequence[Item], key: object) -> "Deferred[Item]":
        ready = cls(len(items), lambda: items, key)
        ready._items = items
        return ready

    @property
    def is_waiting(self) -> bool:
        return self._items is None

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: Any) -> Any:
        with self._lock:
            if self._items is None:
                self._items = self._work()
        return self._items[place]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def made_from(items: Sequence[Item], make: Callable[[Item], Made]) -> Sequence[Made]:
    """One for each item: at once, unless those are still waiting to be worked out."""
    if not isinstance(items, Deferred):
        return list(map(make, items))
    if items.is_waiting:
        return Deferred(len(items), lambda: list(map(make, items)), items.key)
    return Deferred.done(list(map(make, items)), items.key)
