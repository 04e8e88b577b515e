"""The answers to a doubt about a column. Each line keeps what the study has already, so it replaces the old one."""

import json
from collections.abc import Mapping, Sequence

from statreport.data.values import fold
from statreport.findings.remedies import setting
from statreport.study.options import Study


def meant_as_is(study: Study, *columns: str) -> bool:
    """Whether the option as_is names any of them."""
    return not {fold(name.replace("`", "")) for name in study.as_is}.isdisjoint(map(fold, columns))


def as_is_line(study: Study, *columns: str) -> str:
    return setting("as_is", list(dict.fromkeys([*study.as_is, *columns])))


def table_line(option: str, entries: Mapping[str, object]) -> str:
    return f"{option} = {_inline(entries)}"


def as_missing(study: Study, cells: Mapping[str, Sequence[object]]) -> str:
    """What to do so that these cells of each column are missing, as in "set missing_values = ..."."""
    given = study.missing_values or {}
    if isinstance(study.missing_values, list) or isinstance(given, list):
        further = dict.fromkeys(cell for column in cells.values() for cell in column)
        return f"set {setting('missing_values', [*given, *further])}, which holds for every column"
    entries: dict[str, list[object]] = {name: list(texts) for name, texts in given.items()}
    spellings = {fold(name): name for name in given}
    for name, column in cells.items():
        entries.setdefault(spellings.get(fold(name), name), []).extend(column)
    return f"set {table_line('missing_values', entries)}"


def _inline(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{_inline(key)} = {_inline(entry)}" for key, entry in value.items()) + " }"
    return json.dumps(value, ensure_ascii=False)
