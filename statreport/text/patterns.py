"""Regular expressions that are compiled when first used, since a report's labels need only some of them."""

import re
from functools import cached_property
from typing import Any, cast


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
    """It has a compiled pattern's methods, but cannot be passed to the functions of `re`."""
    return cast(re.Pattern[str], _Waiting(source, flags))
