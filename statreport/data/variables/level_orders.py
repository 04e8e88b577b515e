"""The option `levels`: the order of a column's levels, and which of them count as one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from statreport.core.arrays import Array
from statreport.data.reading.columns import TypedColumn
from statreport.data.values import as_category, match_level, renamed
from statreport.errors import StatReportError, nearest, quoted, shortened

Declared = Sequence[str] | Mapping[str, Sequence[str]]
"""Levels in order; or in order, each new level with those that it stands for."""


def with_declared_levels(column: TypedColumn, name: str, declared: Declared, analysed: Array) -> TypedColumn:
    """The column with its levels ordered and merged. A level needs a place only if some analysed row has it."""
    values = as_category(column.values)
    present = list(values.categories)
    becomes = _new_names(declared, present, column.aliases, name)
    if left_out := [level for level in as_category(values[analysed]).categories if level not in becomes]:
        raise StatReportError(
            f"levels leaves out {quoted(left_out)}, which {name} has in the analysed rows. List every level; or "
            "if one is no answer, list it in missing_values; or leave those rows out with the option exclude."
        )
    arranged = renamed(values, [becomes.get(level, level) for level in present], becomes.values())
    if all(old == new for old, new in becomes.items()):
        return replace(column, values=arranged, ordered=True)
    # A merged level has no one code, so the codes stop counting as numbers; new rows may still hold them.
    codes = {code: becomes[label] for code, label in column.aliases.items() if label in becomes}
    return replace(column, values=arranged, ordered=True, aliases={}, merges=codes | becomes)


def merged(values: pd.Categorical, merges: Mapping[str, str]) -> pd.Categorical:
    """New rows under a model's merges. They may also hold the merged levels' own names."""
    names = []
    for level in values.categories:
        known = level if level in merges.values() and level not in merges else match_level(level, list(merges))
        names.append(level if known is None else merges.get(known, level))
    return renamed(values, names)


def _new_names(declared: Declared, present: Sequence[str], aliases: Mapping[str, str], name: str) -> dict[str, str]:
    """What each listed level becomes, in the declared order."""
    listed: list[tuple[str, str | None]]
    if isinstance(declared, Mapping):
        listed = [(member, group) for group, members in declared.items() for member in members]
    else:
        listed = [(member, None) for member in declared]
    becomes: dict[str, str] = {}
    for member, group in listed:
        level = match_level(member, present, aliases)
        if level is None:
            raise StatReportError(
                f'levels lists "{shortened(member)}", which no row of {name} has. {nearest(member, present)}'
            )
        if level in becomes:
            raise StatReportError(f'levels lists "{shortened(level)}" twice for {name}. Give each level one place.')
        becomes[level] = level if group is None else group
    return becomes
