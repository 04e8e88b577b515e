"""Following the advice in a message, to the letter."""

import re
import tomllib
from contextlib import suppress


def answer(message, option):
    """The line that sets this option, as keywords."""
    start = re.search(rf"\b{option} = ", message)
    assert start, f"no {option} in: {message}"
    for end in range(start.end() + 1, len(message) + 1):
        with suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(message[start.start() : end])
    raise AssertionError(f"{option} is not TOML in: {message}")
