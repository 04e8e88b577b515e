"""People of a model of repeated rows who may be several people under one identifier."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.design import Design
from statreport.data.samples.people import people_among
from statreport.data.values import kind_of, level_codes
from statreport.errors import StatReportError
from statreport.estimates.comparisons import groups_of
from statreport.estimates.occasions import possible_visits
from statreport.estimates.specification import Specification
from statreport.study.options import Study

CROSSOVER = 0.75
"""The share of people in several arms from which that is the design."""
MOST_COPIES = 3
"""More rows than this at a typical visit are its trials or items."""


def ask_about_shared_identifiers(model: Specification) -> None:
    design, study = model.design, model.study
    if design.sample.frequency or not (design.random or study.correlation or study.visit):
        return
    columns = [*study.cluster_columns, *(term.group for term in design.random if len(term.grouping.columns) == 1)]
    named = study.changed(unit=study.unit or "participants")
    name = people_among(design.sample, named, columns, study.labels)
    if name is None or name not in design.sample.columns or meant_as_is(study, name):
        return
    person = level_codes(design.sample.values(name))
    for seen, meant in (*_in_several_arms(design, study, person), *_seen_twice(design, study, person)):
        raise StatReportError(
            f"Of the {person.max() + 1:,} values of {name}, {seen}. If different people share a value, as when each "
            "centre numbers its own, make one that tells them apart with derive, such as "
            f'"centre * 1000 + {name}"; or correct the rows. If {meant}, set {as_is_line(study, name)}.'
        )


def _in_several_arms(design: Design, study: Study, person: Array) -> Iterator[tuple[str, str]]:
    arm = design.exposure
    if study.design != "trial" or not arm or not groups_of(design, arm):
        return
    known = ~design.imputed([arm])
    arms = pd.Series(level_codes(design.values(arm))[known]).groupby(person[known])
    several = int((arms.nunique() > 1).sum())
    if 0 < several < CROSSOVER * (arms.size() > 1).sum():
        yield f"{several:,} {'is' if several == 1 else 'are'} in more than one arm of {arm}", "people did change arms"


def _seen_twice(design: Design, study: Study, person: Array) -> Iterator[tuple[str, str]]:
    """At visits that most people share, in rows that no grouping or category of the model tells apart.

    Visits that the study names are checked with the sample.
    """
    if design.sample.visits:
        return
    categories = (name for name in design.predictors if kind_of(design.values(name)) == "category")
    keys = [person, *(term.codes for term in design.random), *(level_codes(design.values(one)) for one in categories)]
    found = []
    for visits in possible_visits(design, study):
        cells = pd.DataFrame(dict(enumerate([*keys, visits.codes]))).value_counts()
        attended = pd.Series(visits.codes).groupby(person).nunique().median()
        if cells.max() == 1:
            return
        if attended >= max(2, len(visits.names) / 2) and cells.median() <= MOST_COPIES:
            twice = len(np.unique(cells[cells > 1].index.get_level_values(0)))
            found.append(f"{twice:,} {'has' if twice == 1 else 'have'} the same {visits.column} more than once")
    yield from ((seen, "a person was measured more than once then") for seen in found)
