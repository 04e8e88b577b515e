"""From the rows of a text file or a sheet to a table: finding the header, and reading the body below it."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain, islice, zip_longest
from operator import itemgetter
from typing import Any

import numpy as np

from statreport.core.arrays import Array
from statreport.data.reading.column_builder import ColumnBuilder
from statreport.data.reading.data_rows import Body, Row, RowBlock, filled
from statreport.data.reading.notation import are_ticks
from statreport.data.reading.numerals import marks_shown
from statreport.data.reading.regular_rows import RegularRows
from statreport.data.reading.table import DEFAULT_MISSING, GLIMPSED_ROWS, Cells, SourceTable, Wanted, tidy, unwanted
from statreport.data.reading.top_rows import MOST_ROWS, count_headings
from statreport.data.values import fold
from statreport.errors import StatReportError
from statreport.findings.about_files import SkippedRows
from statreport.study.options import Study
from statreport.study.spellings import level_text

HEAD = 500
HEAD_CELLS = 100_000
LEAST_HEAD = 30
CHUNK_CELLS = 40_000
GLIMPSED_CELLS = 200_000

Rest = Callable[[RegularRows], Iterator[Row]]
"""Gives a text file's further rows, some of them as a `RowBlock`."""


def table_from_rows(
    rows: Iterator[Row], wanted: Wanted, study: Study, source: str, reading: dict[str, Any], rest: Rest | None = None
) -> SourceTable:
    """The wanted columns below the header. The header's row and the decimal mark are added to `reading`."""
    head, last_number, is_long = _head(rows)
    if not head:
        raise StatReportError(f"{source} is empty. It needs a header row and rows of data.")
    start = _header_index([row for _, row in head], wanted)
    reading["header_row"], header_cells = head[start]
    head = head[start + 1 :]
    header = [tidy(str(level_text(cell))) for cell in header_cells]
    while len(header) > 1 and not header[-1]:
        header.pop()
    places = wanted.locate(header, source)
    names = [f"Row {number} of {source}" for number, _ in head[:MOST_ROWS]]
    count = count_headings(header, [row for _, row in head], study, names)
    headings, head = [number for number, _ in head[:count]], head[count:]
    reading["decimal"] = study.decimal or _decimal_mark([row for _, row in head])
    mark = reading["decimal"] or ""
    body = Body(header, [row for _, row in head], source, "separator" in reading)
    builders = {position: ColumnBuilder(mark, body.delimited) for position in places.values()}
    glimpse = _Glimpse(unwanted(header, places), mark, len(header))
    if rest and is_long:
        regular = RegularRows(body, builders, reading["separator"], mark)
        rows = chain(islice(rows, max(glimpse.size - len(head), 0)), rest(regular))
    numbers = _fill(builders, glimpse.watching(body.data_rows(chain(head, _numbered(rows, last_number + 1)))))
    if not numbers:
        raise StatReportError(f"{source} has a header but no rows of data.")
    columns = {name: builders[position].finish() for name, position in places.items()}
    skipped = [SkippedRows(source=source, row_numbers=headings, kind="headings")] if headings else []
    findings = [*skipped, *body.findings()]
    return SourceTable(header, columns, np.concatenate(numbers), reading, findings=findings, glimpse=glimpse.cells)


class _Glimpse:
    """Keeps the first cells of the columns that were not asked for."""

    def __init__(self, places: dict[str, int], mark: str, width: int) -> None:
        self.places = places
        self.mark = mark
        self.size = min(GLIMPSED_ROWS, max(HEAD, GLIMPSED_CELLS // width)) if places else 0
        self.rows: list[Row] = []

    def watching(self, rows: Iterator[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
        for number, row in islice(rows, self.size):
            yield number, row
            if isinstance(row, RowBlock):
                break
            self.rows.append([row[position] for position in self.places.values()])
        yield from rows

    def cells(self) -> dict[str, Cells]:
        cells = {}
        for name, column in zip(self.places, zip(*self.rows, strict=True), strict=False):
            builder = ColumnBuilder(self.mark, all(isinstance(cell, str) for cell in column))
            builder.add(list(column))
            cells[name] = builder.finish()
        return cells


def _head(rows: Iterator[Row]) -> tuple[list[tuple[int, Row]], int, bool]:
    """The first rows that are not empty, the number of the last one read, and whether more may follow."""
    head = []
    number = cells = 0
    for number, row in enumerate(rows, 1):
        if filled(row):
            head.append((number, row))
            cells += len(row)
        if len(head) == HEAD or (cells > HEAD_CELLS and len(head) >= LEAST_HEAD):
            return head, number, True
    return head, number, False


def _numbered(rows: Iterator[Row], number: int) -> Iterator[tuple[int, Row]]:
    for row in rows:
        yield number, row
        number += row.rows if isinstance(row, RowBlock) else 1


def _fill(builders: dict[int, ColumnBuilder], rows: Iterator[tuple[int, Row]]) -> list[Array]:
    """Feeds the builders and returns the row numbers. Cells wait in one flat list, to spare the garbage collector."""
    width = len(builders)
    pick = itemgetter(*builders) if width > 1 else lambda row: [row[position] for position in builders]
    size = max(2000, CHUNK_CELLS // max(width, 1))
    gathered: list[Array] = []
    numbers: list[int] = []
    cells: list[Any] = []

    def flush() -> None:
        if numbers:
            gathered.append(np.array(numbers))
            for place, builder in enumerate(builders.values()):
                builder.add(cells[place::width])
        numbers.clear()
        cells.clear()

    for number, row in rows:
        if isinstance(row, RowBlock):
            flush()
            gathered.append(np.arange(number, number + row.rows))
            for position, builder in builders.items():
                builder.add_block(row.columns[position])
            continue
        numbers.append(number)
        cells.extend(pick(row))
        if len(numbers) == size:
            flush()
    flush()
    return gathered


def _header_index(rows: list[Row], wanted: Wanted) -> int:
    """The first row with the most of the wanted names; failing that, the first that is about as full as the data."""
    names = {fold(name) for name in wanted.names}
    hits = [len(names & {fold(text) for text in filled(row)}) for row in rows[:100]]
    if max(hits) > len(names) / 2:
        return hits.index(max(hits))
    counts = [len(filled(row)) for row in rows]
    usual = Counter(counts[len(counts) // 2 :]).most_common(1)[0][0]
    return next(index for index, count in enumerate(counts) if count >= max(min(2, usual), 0.7 * usual))


def _decimal_mark(rows: list[Row]) -> str | None:
    """The mark that the rows show, if only one. A column that could list answers, as "1,3" does, is no evidence."""
    texts: set[str] = set()
    for column in zip_longest(*rows, fillvalue=""):
        distinct = {cell.strip() for cell in column if isinstance(cell, str)} - DEFAULT_MISSING
        if are_ticks(distinct) == "no":
            texts |= distinct
    shown = marks_shown(texts)
    return shown.pop() if len(shown) == 1 else None
