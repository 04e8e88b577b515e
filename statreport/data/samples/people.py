"""Who each row belongs to, where people have several."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.answers import meant_as_is
from statreport.data.formula.terms import parse_formula
from statreport.data.samples.sample import Sample
from statreport.data.values import level_codes
from statreport.data.variables.names import among
from statreport.study.options import Study
from statreport.study.unit_names import column_of_people, names_the_unit, standing_of
from statreport.study.wording import heeds_words


def person_of_each_row(sample: Sample, study: Study, labels: Mapping[str, str] | None = None) -> Array | None:
    """Codes from 0; None where each case is one of the study's `unit`, or the sample does not say whose it is."""
    column = _column_of_people(sample, study, labels)
    if column is None or column not in sample.columns:
        return None
    codes = level_codes(sample.values(column))
    return codes if codes.max() + 1 < sample.cases.sum() else None


def person_of_each_table_row(sample: Sample, study: Study) -> Array | None:
    """In a trial, the same for every row, analysed or not, as a number; NaN where that is unknown."""
    column, allocation = _column_of_people(sample, study, None), sample.history.allocation
    if not allocation or column not in allocation.columns or person_of_each_row(sample, study) is None:
        return None
    codes = pd.factorize(allocation.columns[column or ""].values)[0]
    return np.where(codes >= 0, codes, np.nan)


def counts_units(sample: Sample, study: Study, labels: Mapping[str, str]) -> bool:
    """Whether each case is known to be one of the study's `unit`."""
    column = _column_of_people(sample, study, labels)
    return column is None or (column in sample.columns and person_of_each_row(sample, study, labels) is None)


def _column_of_people(sample: Sample, study: Study, labels: Mapping[str, str] | None) -> str | None:
    """Any of the study's models may tell."""
    columns = [study.long.id] if study.long and meant_as_is(study, study.long.id) else []
    for model in study.each_model() or [study]:
        columns += model.cluster_columns
        groupings = parse_formula(model.formula).groupings if model.formula else []
        columns += [grouping[0] for grouping in groupings if len(grouping) == 1]
    return people_among(sample, study, columns, labels)


def people_among(
    sample: Sample, study: Study, columns: Sequence[str], labels: Mapping[str, str] | None = None
) -> str | None:
    """The first of the columns that identifies one of the study's `unit`."""
    for column in columns:
        _is_of_people.note(column, sample.table.labels.get(column, column), *standing_of(study, column))
    return column_of_people(study, columns, {**sample.table.labels, **(study.labels if labels is None else labels)})


@heeds_words()
def _is_of_people(study: Study, column: str, in_file: str, individual: bool, grouped: bool) -> list[bool]:
    """By each reading that callers use: labels with their keys as typed or resolved, and the unit or its stand-in."""
    resolved = [in_file, *(label for key, label in study.labels.items() if among([key], [column]))][-1]
    return [
        names_the_unit(unit, label, individual, grouped)
        for unit in (study.unit, study.unit or "participants", "participants")
        for label in (study.labels.get(column, in_file), resolved)
    ]
