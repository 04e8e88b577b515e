"""CSV in which text stays text: a spreadsheet would run a cell that starts like a formula."""

import csv
import io
import re
from collections.abc import Iterable
from typing import Any

from statreport.text.document import Table, plain_text

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def _inert(value: Any) -> Any:
    if value is None or value != value:
        return ""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value) else value


def to_csv(header: Iterable[Any], rows: Iterable[Iterable[Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_inert, header))
    writer.writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode(errors="replace")


def flattened(table: Table) -> tuple[list[str], list[list[str]]]:
    """Its header and rows, as text."""
    header = []
    for column in table.columns:
        title = plain_text(column.title).replace("\n", ", ")
        header.append(f"{column.group}: {title}" if column.group else title)
    rows = ([plain_text(cell) for cell in row.cells] for row in table.rows)
    return header, [cells + [""] * (len(header) - len(cells)) for cells in rows]
