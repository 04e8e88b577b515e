"""A column on its way to a type: its distinct texts, how often each occurs, and which of them mean missing."""

import re
from dataclasses import replace
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.data.answers import meant_as_is
from statreport.data.reading.coded_columns import codebook_row
from statreport.data.reading.table import DEFAULT_MISSING, UNCALCULATED, SourceTable, tidy
from statreport.data.values import fold, kind_of
from statreport.findings.finding import Finding
from statreport.study.options import Study
from statreport.study.spellings import level_text

MISSING_AMONG_NUMBERS = {text.casefold() for text in DEFAULT_MISSING} | {"<na>"}


class Entries:
    """`recorded` are the texts that occur and are not missing, and `real` their indices among `texts`.

    `stored` are the cells that the source holds as numbers, and `stated` the study's spellings of a missing value.
    """

    def __init__(self, table: SourceTable, name: str, study: Study, *, as_levels: bool, fitted: bool) -> None:
        self.table = table
        self.name = name
        self.study = study
        self.as_levels = as_levels
        self.fitted = fitted
        self.as_is = meant_as_is(study, name)
        described = codebook_row(study, name)
        cells = table.cells[name]
        if described.values or described.type == "number":
            cells = replace(cells, value_labels={}, text_labels={})
        self.cells = cells
        self.findings: list[Finding] = []
        given = study.missing_values or []
        self.by_default = not isinstance(study.missing_values, list)
        if isinstance(given, dict):
            given = [text for key, texts in given.items() if fold(key) == fold(name) for text in texts]
        self.stated = set(map(tidy, [*given, *described.missing_codes()]))
        labelled = (
            [*described.value_labels().items(), *table.cells[name].value_labels.items()] if study.codebook else []
        )
        self.stated |= {level_text(code) for code, label in labelled if label in self.stated}
        self.missing = {"", UNCALCULATED} | self.stated
        if self.by_default and not cells.declared:
            self.missing |= DEFAULT_MISSING.difference(described.value_labels())
        joined = "".join(cells.texts)
        self.texts = list(map(str.strip if joined.isascii() and "\0" not in joined else tidy, cells.texts))
        if "e-79" in joined and cells.declared and not self.as_is:
            self.texts = ["0" if re.fullmatch(r"5\.(4|39\d+)e-79", text) else text for text in self.texts]
        if cells.text_labels:
            self.texts = [text if text in self.stated else cells.text_labels.get(text, text) for text in self.texts]
        self.codes = np.zeros(0, int) if cells.codes is None else cells.codes
        self.counts = np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]
        gaps = np.fromiter(map(self.missing.__contains__, self.texts), bool, len(self.texts))
        self.real: list[int] = np.flatnonzero(~gaps & (self.counts > 0)).tolist()
        self.recorded = list(map(self.texts.__getitem__, self.real))

    @cached_property
    def stored(self) -> Array:
        return np.zeros(0) if self.cells.numbers is None else self.cells.numbers[~np.isnan(self.cells.numbers)]

    def first_row(self, indices: list[int]) -> int:
        """The number of the first row that holds any of these `texts`."""
        numbers = self.table.row_numbers if self.table.wide_rows is None else self.table.wide_rows
        return int(numbers[int(np.isin(self.codes, indices).argmax())])

    def row_of(self, place: int) -> int:
        """The number of the first row that holds `recorded[place]`."""
        return self.first_row([self.real[place]])

    def spread(self, distinct: Array, blank: object = np.nan) -> Array:
        """Each row's value, given a value for each recorded text."""
        lookup = np.full(len(self.texts) + 1, blank, distinct.dtype)
        lookup[self.real] = distinct
        values, numbers = lookup[self.codes], self.cells.numbers
        return values if numbers is None or kind_of(values) == "date" else np.where(self.codes < 0, numbers, values)
