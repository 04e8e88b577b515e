"""The source of study/option_types.py. An editor reads types without running code, so it cannot ask `Study`."""

import textwrap
import types
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from statreport.study import options, spellings
from statreport.study.options import FURTHER_ANALYSES, Study

HEAD = '''"""The options, as an editor sees them. `make generated` writes this file from `Study`: edit that instead."""

import os
from collections.abc import Collection, Mapping
from typing import Any, Literal, TypedDict

from statreport.study.options import FamilyName, SectionName
'''
ALIASES = {options.FamilyName: "FamilyName", options.SectionName: "SectionName"}
SPECIAL = {"validation": "str | os.PathLike[str] | Any", "exclude": "Mapping[str, str] | Collection[str] | str"}
"""These take other forms in Python than in a study file."""


def alternatives(annotation: Any, rules: tuple[Any, ...] = ()) -> list[str]:
    """The types that a caller may give, which the validators among `rules` widen."""
    origin = get_origin(annotation)
    parts = get_args(annotation)
    converters = [getattr(rule, "func", None) for rule in rules]
    if origin is Annotated:
        return alternatives(parts[0], (*rules, *parts[1:]))
    if origin in (Union, types.UnionType):
        return list(dict.fromkeys(name for part in parts for name in alternatives(part, rules)))
    if origin is Literal:
        return [ALIASES.get(annotation) or f"Literal[{', '.join(map(repr, parts))}]"]
    if origin is list:
        items = alternatives(parts[0])
        return [f"Collection[{' | '.join(items)}]", *(items if spellings.Listed.func in converters else [])]
    if origin is dict:
        key = "Any" if len(alternatives(parts[0])) > 1 else "str"
        return [f"Mapping[{key}, {' | '.join(alternatives(parts[1]))}]"]
    if annotation is types.NoneType:
        return ["Literal['none']", "None"] if spellings.Word.func in converters else ["None"]
    if annotation is Any:
        return ["Any"]
    if issubclass(annotation, BaseModel):
        return ["Mapping[str, Any]"]
    return ["str", "float"] if spellings.level_text in converters else [annotation.__name__]


def fields(names: list[str]) -> str:
    lines = []
    for name in names:
        field = Study.model_fields[name]
        kind = SPECIAL.get(name) or " | ".join(alternatives(field.annotation, tuple(field.metadata)))
        description = textwrap.fill(f"{field.description}.", 108, subsequent_indent=" " * 4)
        lines += [f"    {name}: {kind}", f'    """{description}"""']
    return "\n".join(lines)


def source() -> str:
    of_analyze = [*FURTHER_ANALYSES, "models"]
    of_fit = [name for name in Study.model_fields if name not in ("formula", "data", *of_analyze)]
    return (
        f"{HEAD}\n\nclass FitOptions(TypedDict, total=False):\n{fields(of_fit)}\n\n\n"
        f"class AnalyzeOptions(FitOptions, total=False):\n{fields(of_analyze)}\n"
    )
