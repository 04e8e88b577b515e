"""What the labels of a trial's arms, and its unit, tell of how to word it."""

import re

from statreport.text import level_labels, word_classes
from statreport.text.patterns import lazy_pattern

_CLINICAL = lazy_pattern(
    r"\b(placebo|sham|usual care|standard care|rx|drug|medication|vaccine|\w*therapy|treatment)\b", re.IGNORECASE
)
_SPECIMENS = lazy_pattern(
    r"(.+ )?((sub-?)?plots|pots|plants|seeds|seedlings|trees|leaves|fruits|animals|mice|rats|pups|rabbits|pigs|piglets|"
    r"cows|calves|cattle|sheep|lambs|chicks|chickens|hens|birds|fish|flies|insects|larvae|eggs|litters|cages|pens|"
    r"tanks|cultures|wells|plates|samples|specimens|batches|runs|dishes|flasks|tubes|goats|hamsters|bees|beetles|tadpoles|"
    r"cakes|loaves|cheeses|wafers|boards|beams|parts|components|batteries|machines|engines)"
)
_GRADED = lazy_pattern(r"(?:\w+ )??(dose|dosage|intensity|frequency|exposure)(?: \w+)?")
_AMOUNT_OF = lazy_pattern(r"^(?:level|amount|degree|type|kind) of | (?:level|amount|type|condition|group|arm)$")
_NO_SUBSTANCE = (
    *("arm", "group", "condition", "allocation", "assignment", "level", "study", "trial", "experimental"),
    *("size", "index", "score", "count", "number", "length", "duration", "time", "category", "setting"),
)
_COUNTABLE = lazy_pattern(
    r"((?:[a-z-]+ ){0,2})(technique|method|device|regimen|diet|drug|strategy|protocol|programme|program|procedure|"
    r"approach|type|schedule|formulation|\w+scope|catheter|dressing|vaccine|route|format|variety|fertili[sz]er|"
    r"recipe|formula|feed|spray|coating|material|catalyst|mixture|version)"
    r"( of [a-z -]+)?"
)
_NOTHING_GIVEN = lazy_pattern(r"\b(no|none|not|placebo|sham|control|usual|standard|untreated|wait\w*)\b", re.IGNORECASE)


def is_clinical(words: str) -> bool:
    return bool(_CLINICAL.search(words))


def are_specimens(unit: str) -> bool:
    """Those of the field or the laboratory, whose study is an experiment with groups, and not a trial with arms."""
    return bool(_SPECIMENS.fullmatch(unit.lower()))


def is_a_grade(level: str) -> bool:
    """Whether it says how much, and not of what."""
    return level.lower() == "none" or level_labels.is_degree(level) and " " not in level


def graded(variable: str, level: str) -> str | None:
    """As in "low-dose" and "no-supplement", where the label ends with what there was more or less of."""
    if not is_a_grade(level):
        return None
    grade = level.lower()
    if dose := _GRADED.fullmatch(variable.lower()):
        return f"{'zero' if grade == 'none' else grade}-{dose[1]}"
    thing = _AMOUNT_OF.sub("", variable[:1].lower() + variable[1:])
    last = re.fullmatch(r"(?:(?!(?:of|to|in|on|for|per|with|at|by) )\S+ ){0,2}([a-z]{3,})", thing)
    is_anothers = "'" in thing or any(map(word_classes.is_person, thing.split(" ")[:-1]))  # as "partner status" is
    if not last or last[1] in _NO_SUBSTANCE or is_anothers:
        return None
    return f"{'no' if grade == 'none' else grade}-{last[1]}"


def in_plural(variable: str, arms: list[str]) -> str | None:
    """As in "injection techniques", where each of the arms is surely one."""
    found = _COUNTABLE.fullmatch(variable.removeprefix("the "))
    if not found or any(map(_NOTHING_GIVEN.search, arms)):
        return None
    return f"{found[1]}{word_classes.plural_of(found[2])}{found[3] or ''}"
