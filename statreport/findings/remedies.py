"""What a finding asks the user to type, in the data's own names and in the syntax of a study file."""

import json
import re
from collections.abc import Sequence

from statreport.errors import listed
from statreport.findings.naming import Labels

MERGE_LEVELS = "merge sparse levels with the option levels"
_CALL = re.compile(r"[\w.]+\(.*\)")


def setting(option: str, value: object) -> str:
    return f"{option} = {json.dumps(value, ensure_ascii=False)}"


def setting_for(option: str, column: str, value: object) -> str:
    """The setting for one column, in an option that is a table of columns."""
    return f"{option} = {{ {setting(json.dumps(column, ensure_ascii=False), value)} }}"


def as_categories(column: str) -> str:
    return setting("categorical", [column])


def in_formula(name: str) -> str:
    """A column, or a term that is already an expression."""
    return name if name.isidentifier() or _CALL.fullmatch(name) else f"`{name}`"


def written_in(term: str, labels: Labels) -> str:
    """Where the user wrote the term, and so would remove it."""
    return "subgroups" if term == labels.model.subgroup else "the formula"


def from_where_written(terms: Sequence[str], labels: Labels, most: int = 4) -> str:
    """What follows "Remove": "age or sex from the formula"."""
    last_is_named = len(terms) <= most + 1
    return f"{listed(terms, most, 'or')} from {written_in(terms[-1], labels) if last_is_named else 'the formula'}"


def imputing(labels: Labels) -> str:
    """The advice to impute, or nothing if the study cannot."""
    obstacles = labels.model.against_imputing
    if obstacles is None:
        return ""
    return f"For multiple imputation, set impute = 20{f', and leave out {listed(obstacles)}' if obstacles else ''}."


def other_family(labels: Labels) -> str:
    """Ends the advice to choose a family that absorbs no effects."""
    return ', with the effects after "|" written as terms inside C()' if labels.model.absorbed else ""


def simpler_model(labels: Labels) -> str:
    shrink = ', or set penalty = "ridge"' if "ridge" in labels.model.penalties else ""
    return f"Use fewer {labels.words.predictor}s{shrink}."
