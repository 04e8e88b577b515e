"""Reading a codebook into the study, which from then on holds its rows in place of its path."""

from pathlib import Path

import pandas as pd

from statreport.data.reading.coded_columns import codebook_row
from statreport.data.reading.sources import Data, existing_file, read_table
from statreport.data.reading.table import Cells, Wanted, tidy
from statreport.data.values import fold, number_or_none
from statreport.errors import StatReportError, listed, nearest, shortened
from statreport.study.data_options import VariableOptions
from statreport.study.options import Study
from statreport.study.spellings import level_text
from statreport.system.paths import located

COLUMNS = ("variable", *VariableOptions.model_fields)
TYPES = ("number", "category", "ordered")


def with_codebook_read(study: Study, folder: Path = Path(), confined: bool = False) -> Study:
    """Its words go into the report, so a study file is `confined` to a codebook in its folder."""
    if not isinstance(study.codebook, str):
        return study
    path = existing_file(located(study.codebook, "codebook", folder, confined), "codebook")
    table = read_table(path, Wanted(["variable"], everything=True), Study(missing_values=[]))
    columns = {fold(name): _texts(cells, len(table.row_numbers)) for name, cells in table.cells.items()}
    for name in columns.keys() - COLUMNS:
        # Notes of the author's are harmless, but not a misspelt heading, whose codes would go unused.
        if meant := [key for key in COLUMNS if key not in columns and key[:4] in name]:
            raise StatReportError(f'{path.name} has a column "{name}". Call it "{meant[0]}", or add one of that name.')
    rows: dict[str, VariableOptions] = {}
    seen = set()
    for place, number in enumerate(table.row_numbers):
        cells = {key: columns[key][place] for key in COLUMNS if key in columns and columns[key][place]}
        if not cells:
            continue
        where = f"{path.name}, row {number}"
        name = cells.pop("variable", "").strip("`")
        if not name or fold(name) in seen:
            fault = f"{name} has a row already" if name else "the variable is not named"
            raise StatReportError(f"{where}: {fault}. Give each variable one row, with all its values in one cell.")
        if (kind := cells.get("type", TYPES[0])).lower() not in TYPES:
            raise StatReportError(f'{where}: type cannot be "{shortened(kind)}". It is {listed(TYPES, 3, "or")}.')
        seen.add(fold(name))
        if cells:
            rows[name] = VariableOptions.model_validate(cells)
    return study.changed(codebook=rows or None)


def _texts(cells: Cells, rows: int) -> list[str]:
    """Each cell as it was typed."""
    numbers = [float("nan")] * rows if cells.numbers is None else cells.numbers.tolist()
    codes = [-1] * rows if cells.codes is None else cells.codes.tolist()
    return [
        tidy(cells.texts[code]) if code >= 0 else "" if number != number else str(level_text(number))
        for code, number in zip(codes, numbers, strict=True)
    ]


def with_codebook_checked(study: Study, data: Data) -> Study:
    """The study with its codebook read. Each row must be well formed, and be of a column that there is."""
    study = with_codebook_read(study)
    if not study.codebook or isinstance(study.codebook, str):
        return study
    entries = [*study.models, *study.outcomes, *study.sensitivity]
    derived = [
        *study.derive,
        *(name for entry in entries if isinstance(new := entry.get("derive"), dict) for name in new),
    ]
    derived += study.validation.derive if study.validation else []
    known = [*read_table(data, Wanted([]), study).header, *derived]
    known += map(str, filter(None, data.index.names)) if isinstance(data, pd.DataFrame) else []
    folded, made = set(map(fold, known)), set(map(fold, derived))
    for name, row in study.codebook.items():
        if fold(name) not in folded:
            raise StatReportError(
                f'The codebook has a row for "{shortened(name)}", which is neither in the data nor in derive. Correct '
                f"or remove it. {nearest(name, filter(None, known))}"
            )
        try:
            check_row(row, fold(name) in made)
        except StatReportError as fault:
            raise StatReportError(f"In the codebook's row for {name}, {fault}") from None
    for name, wide in study.long.columns.items() if study.long else ():
        for column in wide:
            row, whole = codebook_row(study, column), codebook_row(study, name)
            if (row.values and not whole.values) or not set(row.missing_codes()) <= set(whole.missing_codes()):
                raise StatReportError(
                    f"The codebook has codes for {column}, which long makes part of {name}. Give them for {name}."
                )
    for analysis in (*study.each_model(), *study.each_outcome(), *map(study.varied, study.sensitivity)):
        _refuse_ambiguous_levels(analysis)
    return study


def _refuse_ambiguous_levels(study: Study) -> None:
    """With "1=0; 2=1; 3=2", a reference of 1 could be either of two levels."""
    outcome = (study.formula or "").partition("~")[0].strip(" `")
    named = [("reference", name, level) for name, level in study.reference.items()]
    for option, name, level in [*named, ("event", outcome, study.event), ("baseline", outcome, study.baseline)]:
        labels = codebook_row(study, name).value_labels()
        if level and level in labels.values() and labels.get(level, level) != level:
            raise StatReportError(
                f'{option} is "{level}", which for {name} is both a code and the label of another. Add a word to its '
                "labels in the codebook, such as their unit."
            )


def check_row(row: VariableOptions, derived: bool = False) -> None:
    labels = row.value_labels()
    if row.missing_codes() and derived:
        raise StatReportError("missing is given for a derived column. Give the codes of those that it comes from.")
    for code, label in labels.items():
        # Numbers that are labels are asked about where an expression meets them.
        if label != code and label in labels and number_or_none(label) is None:
            raise StatReportError(f'"{shortened(label)}" is both a code and the label of another. Change that label.')
