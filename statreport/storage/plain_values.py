"""Records, findings and their like as JSON, and back to exactly what they were.

Whatever JSON lacks is an object with the key "@". Reading one runs none of its class's code.
"""

import math
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from statreport.results.record import Record

TAG = "@"
PACKAGE = "statreport."
COLLECTIONS = {"tuple": tuple, "set": set, "frozenset": frozenset}
AS_IS = frozenset({str, int, bool, type(None)})


class NotPlainError(TypeError):
    """Arrays are among what is refused, so that no rows can be kept."""


def to_plain(value: Any) -> Any:
    kind = type(value)
    if kind in AS_IS:
        return value
    if kind is float:
        return value if math.isfinite(value) else {TAG: "float", "of": repr(value)}
    if kind is list:
        return [to_plain(item) for item in value]
    if kind is dict:
        if TAG not in value and all(type(key) is str for key in value):
            return {key: to_plain(item) for key, item in value.items()}
        return {TAG: "dict", "of": [[to_plain(key), to_plain(item)] for key, item in value.items()]}
    if kind in COLLECTIONS.values():
        return {TAG: kind.__name__, "of": to_plain(list(value) if kind is tuple else sorted(value, key=repr))}
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        return {TAG: "numpy", "of": [value.dtype.str, to_plain(value.item())]}
    if not kind.__module__.startswith(PACKAGE) or "." in kind.__qualname__:
        raise NotPlainError(kind.__name__)
    return {TAG: f"{kind.__module__.removeprefix(PACKAGE)}:{kind.__name__}", "of": to_plain(_content(value))}


def _content(value: Any) -> Any:
    if isinstance(value, Record) and not value.__pydantic_private__:
        return vars(value)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, tuple):
        return list(value)
    raise NotPlainError(type(value).__name__)


def from_plain(plain: Any) -> Any:
    kind = type(plain)
    if kind is list:
        return [from_plain(item) for item in plain]
    if kind is not dict:
        return plain
    if TAG not in plain:
        return {key: from_plain(item) for key, item in plain.items()}
    tag, content = plain[TAG], from_plain(plain["of"])
    if builtin := {**COLLECTIONS, "dict": dict, "float": float}.get(tag):
        return builtin(content)
    if tag == "numpy":
        return np.dtype(content[0]).type(content[1])
    return _rebuilt(_class_named(tag), content)


@cache
def _class_named(tag: str) -> type:
    module, _, name = tag.partition(":")
    kind = None if "__" in module else getattr(import_module(PACKAGE + module), name)
    if not isinstance(kind, type) or not (is_dataclass(kind) or issubclass(kind, Record | Enum | tuple)):
        raise NotPlainError(tag)
    return kind


def _rebuilt(kind: type, content: Any) -> Any:
    if issubclass(kind, Enum):
        return kind(content)
    if issubclass(kind, tuple):
        return tuple.__new__(kind, content)
    value: Any = object.__new__(kind)
    if isinstance(value, Record):
        value.__setstate__({"__dict__": content, "__pydantic_fields_set__": set(content)})
    else:
        vars(value).update(content)
    return value
