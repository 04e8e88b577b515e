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
    if not study.unit:
        return None
    plural = _QUALIFIER.sub("", study.unit.casefold()).split(" ")[-1]
    noun = singular(plural)
    grouped = study.strata or study.weight_type == "frequency" or "cbind(" in (study.formula or "")
    for column in columns:
        called = re.sub(r"[\W_]", "", split_unit(labels.get(column, column))[0].casefold())
        stem = _NUMBERING.sub("", called)
        individual = stem in ANY_INDIVIDUAL or bool(study.long and column == study.long.id)
        individual = individual or bool(study.visit and column == study.cluster)
        if {noun, plural} & {called, stem} or (noun in PERSONS and individual and not grouped):
            return column
    return None
