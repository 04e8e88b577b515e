"""Frozen dataclasses that are quick to define.

`dataclass(frozen=True)` writes and compiles six methods for each class, which over our hundreds of classes is a tenth
of a small report's time. Here it only collects the fields, and the methods are closures over them.
"""

from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from reprlib import recursive_repr
from typing import Any, TypeVar, dataclass_transform, overload

Kind = TypeVar("Kind", bound=type)


@overload
def frozen(kind: Kind, /, *, kw_only: bool = False) -> Kind: ...
@overload
def frozen(*, kw_only: bool) -> Callable[[Kind], Kind]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(kind: Any = None, /, *, kw_only: bool = False) -> Any:
    """As `dataclass(frozen=True)`, but without `InitVar`. A subclass that adds fields needs this decorator too."""
    if kind is None:
        return lambda kind: frozen(kind, kw_only=kw_only)
    kind.__doc__ = kind.__doc__ or kind.__name__  # or `dataclass` would work one out from a signature
    dataclass(kind, init=False, repr=False, eq=False, kw_only=kw_only)  # type: ignore[call-overload]
    for name, method in _methods(kind, fields(kind)).items():
        if vars(kind).get(name) is None:
            setattr(kind, name, method)
    return kind


def _methods(kind: type, own: tuple[Field[Any], ...]) -> dict[str, Callable[..., Any]]:
    names = [one.name for one in own]
    compared = [one.name for one in own if one.compare]

    def equals(self: object, other: object) -> Any:
        if type(other) is not type(self):
            return NotImplemented
        return [getattr(self, name) for name in compared] == [getattr(other, name) for name in compared]

    def hashed(self: object) -> int:
        return hash(tuple([getattr(self, name) for name in compared]))

    def shown(self: object) -> str:
        values = ", ".join(f"{one.name}={getattr(self, one.name)!r}" for one in own if one.repr)
        return f"{type(self).__qualname__}({values})"

    def refuse(self: object, name: str) -> None:
        if type(self) is kind or name in names:
            raise FrozenInstanceError(f"cannot change field {name!r}")

    def assign(self: object, name: str, value: object) -> None:
        refuse(self, name)
        object.__setattr__(self, name, value)

    def delete(self: object, name: str) -> None:
        refuse(self, name)
        object.__delattr__(self, name)

    return {
        "__init__": _initialiser(kind, own),
        "__eq__": equals,
        "__hash__": hashed,
        "__repr__": recursive_repr()(shown),
        "__setattr__": assign,
        "__delattr__": delete,
    }


def _initialiser(kind: type, own: tuple[Field[Any], ...]) -> Callable[..., None]:
    defaults = {one.name: one.default for one in own if one.init or one.default_factory is not MISSING}
    factories = {one.name: one.default_factory for one in own if one.default_factory is not MISSING}
    accepted = {one.name for one in own if one.init}
    positional = [one.name for one in own if one.init and not one.kw_only]
    required = {name for name, default in defaults.items() if default is MISSING and name not in factories}
    has_more_to_do = hasattr(kind, "__post_init__")

    def initialise(self: Any, /, *values: object, **given: object) -> None:
        count = len(values) + len(given)
        if values:
            given.update(zip(positional, values, strict=False))
        if len(given) != count:
            raise TypeError(f"{kind.__name__} was given too many values, or two for one field")
        if not required <= given.keys() <= accepted:
            lacking, unknown = sorted(required - given.keys()), sorted(given.keys() - accepted)
            raise TypeError(f"{kind.__name__} lacks {lacking}" if lacking else f"{kind.__name__} takes no {unknown}")
        state = self.__dict__
        state.update(defaults)
        state.update(given)
        for name, make in factories.items():
            if name not in given:
                state[name] = make()
        if has_more_to_do:
            self.__post_init__()

    return initialise
