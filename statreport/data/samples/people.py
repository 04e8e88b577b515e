"""Who each row belongs to, where people have several."""

from collections.abc import Mapping, Sequence

from statreport.core.arrays import Array
from statreport.data.answers import meant_as_is
from statreport.data.formula.terms import parse_formula
from statreport.data.samples.sample import Sample
from statreport.data.values import level_codes
from statreport.data.variables.names import among
from statreport.study.options import Study
from statreport.study.unit_names import column_of_people
from statreport.study.wording import heeds_words


def person_of_each_row(sample: Sample, study: Study, labels: Mapping[str, str]) -> Array | None:
    """Codes from 0; None where each case is one of the study's `unit`, or the sample does not say whose it is."""
    column = _column_of_people(sample, study, labels)
    if column is None or column not in sample.columns:
        return None
    codes = level_codes(sample.values(column))
    return codes if codes.max() + 1 < sample.cases.sum() else None


def counts_units(sample: Sample, study: Study, labels: Mapping[str, str]) -> bool:
    """Whether each case is known to be one of the study's `unit`."""
    column = _column_of_people(sample, study, labels)
    return column is None or (column in sample.columns and person_of_each_row(sample, study, labels) is None)


def _column_of_people(sample: Sample, study: Study, labels: Mapping[str, str]) -> str | None:
    """Any of the study's models may tell."""
    columns = [study.long.id] if study.long and meant_as_is(study, study.long.id) else []
    for model in study.each_model() or [study]:
        columns += model.cluster_columns
        groupings = parse_formula(model.formula).groupings if model.formula else []
        columns += [grouping[0] for grouping in groupings if len(grouping) == 1]
    return people_among(sample, study, columns, labels)


def people_among(sample: Sample, study: Study, columns: Sequence[str], labels: Mapping[str, str]) -> str | None:
    """The first of the columns that identifies one of the study's `unit`."""
    for column in columns:
        _words_for_people.note(column)
    return column_of_people(study, columns, {**sample.table.labels, **labels})


@heeds_words(reaches_fits=False)
def _words_for_people(study: Study, column: str) -> object:
    return study.unit, study.row_unit, [item for item in study.labels.items() if among([item[0]], [column])]
