"""Whether the study's `unit` names what a column identifies, as "children" does in a file with a row for each visit."""

import re
from collections.abc import Iterable, Mapping

from statreport.study.options import Study
from statreport.text.english import singular
from statreport.text.label_units import split_unit

PERSONS = frozenset(
    {
        *("patient", "participant", "subject", "person", "individual", "respondent", "volunteer", "member"),
        *("child", "infant", "baby", "boy", "girl", "toddler", "newborn", "neonate", "adolescent", "teenager", "youth"),
        *("adult", "man", "woman", "male", "female", "mother", "father", "parent", "veteran", "survivor", "smoker"),
        *("student", "pupil", "schoolchildren", "teacher", "worker", "employee", "customer", "client", "user"),
        *("resident", "voter", "driver", "athlete", "doctor", "physician", "nurse", "donor", "recipient", "inmate"),
        *("animal", "rat", "mouse", "dog", "cat", "pig", "cow", "sheep", "horse", "chick", "bird", "fish", "tree"),
        *("player", "plant", "firm", "company", "household"),
    }
)
"""What is commonly followed over several rows, and is seldom itself one of an individual's rows."""
ANY_INDIVIDUAL = frozenset(
    {"", "p", "pt", "pat", "patient", "s", "sub", "subj", "usubj", "subject", "participant", "person", "individual"}
    | {"ind", "indiv", "respondent", "resp", "record", "new", "unique", "seqn", "mrn"}
)
"""What an identifier is called, without "id", when it does not say of what."""
_NUMBERING = re.compile(r"^(?:id(?:entifier)?)|(?:id(?:entifier)?|number|num|nr|no|code|name)$")
_QUALIFIER = re.compile(r" (?:with|without|in|of|on|from|at|who|aged|under|over) .*")


def column_of_people(study: Study, columns: Iterable[str], labels: Mapping[str, str]) -> str | None:
    """Of the `columns` that group the rows, the first that identifies one of the study's `unit`.

    A column does so if its label, or else its name, is that of the unit: `child_id` for "children". A mere `id` does so
    for persons, unless it numbers a survey's sampling units or rows that stand for several cases.
    """
    for column in columns:
        if names_the_unit(study.unit, labels.get(column, column), *standing_of(study, column)):
            return column
    return None


def standing_of(study: Study, column: str) -> tuple[bool, bool]:
    """Whether the options say that the column is of individuals, and whether the rows are grouped otherwise."""
    individual = bool(study.long and column == study.long.id) or bool(study.visit and column == study.cluster)
    return individual, bool(study.strata or study.weight_type == "frequency" or "cbind(" in (study.formula or ""))


def names_a_person(column: str) -> bool:
    """As `id`, `patnr` and `subject_id` do."""
    called = re.sub(r"[\W_]", "", column.casefold())
    stem = _NUMBERING.sub("", called)
    return called == "id" or (len(stem) > 1 or called.endswith("id")) and stem in ANY_INDIVIDUAL - {""}


def names_the_unit(unit: str | None, label: str, individual: bool, grouped: bool) -> bool:
    if not unit:
        return False
    plural = _QUALIFIER.sub("", unit.casefold()).split(" ")[-1]
    noun = singular(plural)
    called = re.sub(r"[\W_]", "", split_unit(label)[0].casefold())
    stem = _NUMBERING.sub("", called)
    individual = individual or stem in ANY_INDIVIDUAL
    return bool({noun, plural} & {called, stem}) or (noun in PERSONS and individual and not grouped)
