"""Reading labels cheaply: a report needs only some of the patterns, and asks about each label hundreds of times."""

import re
from functools import cached_property, lru_cache
from typing import Any, cast

read_once = lru_cache(maxsize=4096)
"""For a function of words alone."""


class _Waiting:
    def __init__(self, source: str, flags: int) -> None:
        self._source, self._flags = source, flags

    @cached_property
    def _compiled(self) -> re.Pattern[str]:
        return re.compile(self._source, self._flags)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        vars(self)[name] = found = getattr(self._compiled, name)
        return found


def lazy_pattern(source: str, flags: int = 0) -> re.Pattern[str]:
    """Compiled when first used. It has a compiled pattern's methods, but cannot be passed to the functions of `re`."""
    return cast(re.Pattern[str], _Waiting(source, flags))
