"""Frames for levels that can follow the rows' own noun: "homes within a mile of the trail", "adults living alone"."""

import re
from collections.abc import Sequence

from statreport.text import english
from statreport.text.patterns import lazy_pattern

_DISTANCE = lazy_pattern(r"distance (?:to|from) ((?:(?! (?:to|from|in|at|by) ).)+)")
_HOW_FAR = lazy_pattern(
    r"(within|more than|less than|over|under|at least|at most|up to) [\w., ]+ (miles?|km|m|(kilo)?met(re|er)s?|blocks?)"
)
_HOME = lazy_pattern("(place of )?residence|living (arrangements?|situation)")
_AT_HOME = lazy_pattern(r"(?:living |lives )?(alone|(?:with|in|on|off|at|near|outside) [a-z][a-z ]+)")
_SOMEWHERE = lazy_pattern(r"(in|on|off|near|inside|outside) [a-z][a-z ]+")
_MATCH = lazy_pattern("(.+) (?:mis)?match(?:ing| status)?")


def of_level(variable: str, level: str, levels: Sequence[str], those: str, again: bool) -> str | None:
    noun, whom = variable.removeprefix("the "), "those" if again else those
    level, levels = level[:1].lower() + level[1:], [name[:1].lower() + name[1:] for name in levels]
    if level not in levels:
        return None
    if (goal := _DISTANCE.fullmatch(noun)) and all(map(_HOW_FAR.fullmatch, levels)):
        if level.startswith("within "):
            return f"among {whom} {level}{'' if again else f' of {goal[1]}'}"
        return f"among {whom} {level} {'away' if again else f'from {goal[1]}'}"
    if _HOME.fullmatch(noun) and english.are_people(those) and all(map(_AT_HOME.fullmatch, levels)):
        link, _, where = re.sub("^(living|lives) ", "", level).partition(" ")
        return f"among {whom} living {link} {english.one_of(where) if link == 'with' else where}".rstrip()
    if noun == "location" and all(map(_SOMEWHERE.fullmatch, levels)):
        return f"among {whom} {level}"
    if (paired := _MATCH.fullmatch(noun)) and set(levels) == {"matched", "mismatched"}:
        state = level.removesuffix("ed")
        return f"among {whom} with {english.with_article(state if again else f'{paired[1]} {state}')}"
    return None
