"""A sequence whose length is known, and whose items are worked out only if one is read."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")


class Deferred(Sequence[Item]):
    def __init__(self, count: int, work: Callable[[], Sequence[Item]]) -> None:
        self._count, self._work = count, work
        self._items: Sequence[Item] | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, place: Any) -> Any:
        with self._lock:
            if self._items is None:
                self._items = self._work()
        return self._items[place]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)
