"""What a study's codebook says of a column, and the column as the labelled category that it describes."""

from collections.abc import Iterable, Mapping

import pandas as pd

from statreport.data.values import Values, as_category, fold, match_level, renamed
from statreport.errors import StatReportError, counted, quoted
from statreport.study.data_options import VariableOptions
from statreport.study.options import Study

UNDESCRIBED = VariableOptions.model_construct()


def codebook_row(study: Study, name: str) -> VariableOptions:
    if not isinstance(study.codebook, dict):
        return UNDESCRIBED
    if name in study.codebook:
        return study.codebook[name]
    folded = fold(name)
    return next((row for key, row in study.codebook.items() if fold(key) == folded), UNDESCRIBED)


def codebook_labels(study: Study, names: Iterable[str], in_file: Mapping[str, str]) -> dict[str, str]:
    """Each label with its unit. A unit alone follows the label `in_file`, or the name."""
    labels = {}
    for name in names:
        row = codebook_row(study, name)
        if row.label or row.unit:
            label = row.label or in_file.get(name, name)
            has_unit = not row.unit or label.endswith((f", {row.unit}", f"({row.unit})"))
            labels[name] = label if has_unit else f"{label}, {row.unit}"
    return labels


def with_value_labels(values: Values, name: str, study: Study) -> tuple[pd.Categorical, dict[str, str]]:
    """The levels that occur, in the codebook's order, and their labels by code. A cell may hold a code or a label."""
    labels = codebook_row(study, name).value_labels()
    given = as_category(values)
    code_of = {label: code for code, label in labels.items()}
    codes = {
        level: match_level(level, list(labels)) or code_of.get(match_level(level, list(code_of)) or "")
        for level in given.categories
    }
    unknown = [level for level, code in codes.items() if code is None]
    if unknown and fold(name) not in map(fold, study.levels):  # which gives every level its place
        raise StatReportError(
            f"{name} is {quoted(unknown, 5, 'or')} in {counted(given.isin(unknown).sum(), 'row')}, but the codebook "
            f'has only {quoted(labels, 20)} for it. Add each to its values, with ";" between them, or to its missing '
            "codes; or if it is a measurement, make its type number."
        )
    present = set(codes.values())
    aliases = {code: label for code, label in labels.items() if code in present}
    names = [level if code is None else labels[code] for level, code in codes.items()]
    return renamed(given, names, aliases.values()), aliases
