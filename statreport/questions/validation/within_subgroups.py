"""Discrimination and calibration within each subgroup of the validation rows."""

from collections.abc import Iterator, Mapping
from typing import Literal

import pandas as pd

from statreport.questions.validation.cohort import Cohort
from statreport.questions.validation.recalibration import Refit
from statreport.results.capabilities import Capability
from statreport.results.validation_records import FEWEST_IN_A_SUBGROUP, ValidatedSubgroup


def in_subgroups(cohort: Cohort, subgroups: Mapping[str, pd.Categorical], refit: Refit) -> Iterator[ValidatedSubgroup]:
    """A row that lacks a variable is in none of its subgroups."""
    for term, values in subgroups.items():
        for code, level in enumerate(values.categories):
            members = values.codes[cohort.rows] == code
            if not members.any():
                continue
            part = cohort.among(members)
            judge = part.judge(refit)
            too_few = _too_few(part, judge.summary.n, judge.summary.events)
            summary = judge.summary if too_few else judge.judgement().summary
            yield ValidatedSubgroup(term=term, level=level, too_few=too_few, **dict(summary))


def _too_few(
    part: Cohort, cases: int, events: int | None
) -> Literal["events", "non-events", "cases", "clusters"] | None:
    if events is not None and events < FEWEST_IN_A_SUBGROUP:
        return "events"
    if (
        Capability.EVENT_PROBABILITY in part.model.family.measure.offers
        and cases - (events or 0) < FEWEST_IN_A_SUBGROUP
    ):
        return "non-events"
    if cases < FEWEST_IN_A_SUBGROUP:
        return "cases"
    return "clusters" if part.model.sampling.units < 2 else None
