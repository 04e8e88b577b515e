"""The codebook that init writes. It holds what the file says, and applies nothing that is only suspected."""

import csv
import io
from contextlib import suppress

from statreport.analysis.doubts.identifiers import PLACE, is_named_as_identifier
from statreport.data.doubts.missing_codes import coded
from statreport.data.reading.codebook import COLUMNS, check_row
from statreport.data.reading.columns import TypedColumn, type_column
from statreport.data.reading.table import SourceTable
from statreport.data.values import fold
from statreport.errors import StatReportError, listed
from statreport.study.data_options import VariableOptions
from statreport.study.options import Study
from statreport.study.spellings import level_text

MOST_VALUES = 20


def first_codebook(table: SourceTable, study: Study) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, [*COLUMNS, "notes"])
    writer.writeheader()
    for name in {fold(name): name for name in table.cells if "`" not in name}.values():
        row = {"variable": name, "label": table.labels.get(name, "")}
        with suppress(StatReportError):  # the study file says what is wrong with such a column
            column = type_column(table, name, study)
            if codes := coded(name, column, column.values):
                row["notes"] = f"If it means missing, list under missing: {listed(map(str, codes.cells))}"
            row |= _value_labels(table, name, column, study)
        # A spreadsheet would take these for formulas. The space is dropped when the cell is read.
        writer.writerow({key: f" {cell}" if cell.startswith(tuple("=+-@")) else cell for key, cell in row.items()})
    return text.getvalue().encode("utf-8-sig", errors="replace")


def _value_labels(table: SourceTable, name: str, column: TypedColumn, study: Study) -> dict[str, str]:
    """Only labels that read back the same; and none that may name people or places, since results hold the codebook."""
    cells = table.cells[name]
    labels = {level_text(code): label for code, label in sorted(cells.value_labels.items())} | cells.text_labels
    identifies = is_named_as_identifier(name) or PLACE.fullmatch(name) or name in (*study.cluster_columns, study.strata)
    whole = column.aliases and set(column.values.categories) <= set(labels.values())
    if identifies or not whole or len(labels) > MOST_VALUES:
        return {}
    row = VariableOptions(values="; ".join(f"{code}={label}" for code, label in labels.items()))
    check_row(row)
    return {"values": row.values} if row.value_labels() == labels else {}
