"""The ways in which the value of an option may be written."""

import os
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from statreport import limits


def level_text(value: Any) -> Any:
    """How a value is spelled as a level: 1.0 and 1 are both "1"."""
    value = value.item() if hasattr(value, "item") else value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    return str(value) if isinstance(value, int | float) else value


def _word(value: Any) -> Any:
    word = value.strip().lower().replace("_", "-") if isinstance(value, str) else value
    return None if word == "none" else word


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int | float) else value


def _as_plain_list(value: Any) -> Any:
    """An array or an index will do for a list. A set, which has no order, becomes text and is refused."""
    if isinstance(value, set | frozenset):
        return str(value)
    return value.tolist() if hasattr(value, "tolist") else value


def one_or_several(value: Any) -> Any:
    """A list of one name is that name."""
    value = _as_plain_list(value)
    if not isinstance(value, list | tuple):
        return value
    return list(value) if len(value) > 1 else next(iter(value), None)


def path_as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def named_rules(value: Any) -> Any:
    rules = _as_list(value)
    return {str(rule): rule for rule in rules} if isinstance(rules, list | tuple) else rules


def _not_truth(value: Any) -> Any:
    """True and False become text and are refused, where pydantic would count them as 1 and 0."""
    return str(value) if isinstance(value, bool) else value


def as_strengths(value: Any) -> Any:
    """A grid may be an array, or on the command line, numbers with commas between them."""
    if isinstance(value, str) and ("," in value or value.startswith("[")):
        return [part.strip() for part in value.strip("[]").split(",")]
    return value.tolist() if hasattr(value, "tolist") else value


Word = BeforeValidator(_word)
Listed = BeforeValidator(_as_list)
FromArray = BeforeValidator(_as_plain_list)
Count = BeforeValidator(_not_truth)
Level = Annotated[str, BeforeValidator(level_text)]
Levels = Annotated[list[Level], Listed]
Name = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Name], Listed, FromArray]
Order = Annotated[list[Level], Field(min_length=1), FromArray]
Merges = Annotated[dict[Annotated[Level, Field(min_length=1)], Annotated[Order, Listed]], Field(min_length=1)]
Strength = Annotated[float, Field(ge=0, le=1e100)]
Grid = Annotated[list[Strength], Field(min_length=1, max_length=limits.STRENGTHS)]


def option(default: Any, description: str, **bounds: Any) -> Any:
    return Field(default, description=description, **bounds)


class OptionTable(BaseModel):
    """An option whose value is a table of further keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
