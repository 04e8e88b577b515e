"""The options that name files. A path belongs to a machine, so results hold the other options alone."""

from collections.abc import Mapping
from typing import Any

PATHS = ("data", "validation", "text", "templates")
"""Each is a path, or a table whose `data` is."""


def paths_in(options: Mapping[str, Any]) -> dict[str, str]:
    given = {key: options.get(key) for key in PATHS}
    paths = {key: value.get("data") if isinstance(value, dict) else value for key, value in given.items()}
    return {key: str(path) for key, path in paths.items() if path}


def without_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    kept = {}
    for key, value in options.items():
        if key not in PATHS:
            kept[key] = value
        elif isinstance(value, dict) and value.keys() - {"data"}:
            kept[key] = {name: part for name, part in value.items() if name != "data"}
    return kept


def with_paths(options: Mapping[str, Any], paths: Mapping[str, Any]) -> dict[str, Any]:
    """The options with these paths, and no others."""
    rest = without_paths(options)
    return {**paths, **rest} | {key: {"data": path, **rest[key]} for key, path in paths.items() if key in rest}
