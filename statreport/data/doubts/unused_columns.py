"""The columns that a study does not name, in every row, since they may explain the gaps of those that it does."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from statreport.data.doubts.structural_gaps import FORM
from statreport.data.reading.columns import type_column
from statreport.data.reading.sources import Data, read_table
from statreport.data.reading.table import Cells, SourceTable, Wanted
from statreport.data.values import Values
from statreport.errors import StatReportError
from statreport.study.options import Study

MOST_CELLS = 3_000_000
FEWEST_COLUMNS = 3


def read_unused(data: Data, table: SourceTable, study: Study) -> dict[str, Values]:
    """Of a large file only some are read: those named like a form's, and then those with the fewest values."""
    rows = len(table.row_numbers)
    cells = table.glimpse()
    columns = {}
    with suppress(StatReportError):  # what the study does not use cannot be its fault
        if any(len(_filled(head)) < rows for head in cells.values()):
            names = sorted(cells, key=lambda name: (not FORM.fullmatch(name), len(np.unique(_filled(cells[name])))))
            whole = read_table(data, Wanted(names[: max(FEWEST_COLUMNS, MOST_CELLS // rows)]), study)
            cells = whole.cells if _same_rows(whole, table) else {}
        others = replace(table, cells=cells)
        for name in cells:
            with suppress(StatReportError):
                columns[name] = type_column(others, name, study, fitted=False).values
    return columns


def _same_rows(first: SourceTable, second: SourceTable) -> bool:
    """Rows are in the file's order, and reading more columns could only add some."""
    return len(first.row_numbers) == len(second.row_numbers) and first.row_numbers[-1] == second.row_numbers[-1]


def _filled(cells: Cells) -> Values:
    return cells.codes if cells.numbers is None else cells.numbers
