"""Telling the rows of data from totals, notes and repeats of the header."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from statreport.data.reading.numerals import is_number
from statreport.errors import StatReportError, counted
from statreport.findings.about_files import ShortRows, SkippedRows, TotalsLeftOut, TotalsReadAsData
from statreport.findings.finding import Finding
from statreport.study.spellings import level_text

Row = Sequence[Any]
"""Cells as text; a sheet's may be numbers too."""

TAIL = 12
_TOTAL = r"(grand |sub-?)?total(s|e|es|aal)?|sum|summe|somme|suma|gesamt(summe)?|insgesamt|totaal"
TOTAL = re.compile(rf"({_TOTAL})\s*(\(.*\))?:?", re.IGNORECASE)
SUMMARY = re.compile(rf"({_TOTAL}|mean|average|median|mittelwert|moyenne|sd)\s*(\(.*\))?:?", re.IGNORECASE)


class RowBlock(NamedTuple):
    """Rows of data that were read at once."""

    rows: int
    columns: dict[int, Any]
    """By position: an array of floats or of texts."""


def filled(row: Row) -> list[str]:
    return [text for cell in row if (text := (cell if isinstance(cell, str) else str(level_text(cell))).strip())]


class Body:
    """Passes on the rows that are data, and remembers the others."""

    def __init__(self, header: list[str], head: list[Row], source: str, delimited: bool) -> None:
        self.header = header
        self.head = head
        self.source = source
        self.delimited = delimited
        self.margin = next((position for position, name in enumerate(header) if name), 0)
        """The unnamed columns before the table."""
        self.short: list[int] = []
        self.skipped: dict[Any, list[int]] = {"header": [], "footnote": [], "stray": []}
        self.summaries: dict[int, str] = {}
        self.subtotals: dict[int, str] = {}

    def data_rows(self, rows: Iterator[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
        """The rows of data, each as wide as the header. More rows follow a `RowBlock`, so no footer comes before it."""
        tail: deque[tuple[int, Row]] = deque()
        margin = self.margin
        width = len(self.header)
        for number, row in rows:
            if isinstance(row, RowBlock):
                yield from (self._squared(*tail.popleft()) for _ in range(len(tail)))
                yield number, row
                continue
            first = str(row[margin]).strip() if len(row) > margin else ""
            if not first and not (row and filled(row)):
                continue
            if not first and not self.delimited and not filled(row[:width]):
                self.skipped["stray"].append(number)
                continue
            if first == self.header[margin] and filled(row) == filled(self.header):
                self.skipped["header"].append(number)
                continue
            tail.append((number, row))
            if len(tail) > TAIL:
                yield self._squared(*tail.popleft())
        while len(tail) > 1 and self._is_footer(*tail[-1]):
            tail.pop()
        yield from (self._squared(*item) for item in tail)

    def _squared(self, number: int, row: Row) -> tuple[int, Row]:
        width = len(self.header)
        label = row[self.margin] if self.margin and len(row) > self.margin and row[0] == "" else row[0]
        if isinstance(label, str) and label[:1] in "TtSsGg " and TOTAL.fullmatch(label.strip()):
            self.subtotals[number] = label.strip()
        if len(row) > width and self.delimited and (filled(row[width:]) or self._may_be_shifted(row)):
            raise StatReportError(
                f"Row {number} of {self.source} has {counted(len(row), 'cell')}, but the header has {width}. Put "
                "quotes round a cell that holds the separator, name every column, or set the option separator."
            )
        if len(row) < width:
            self.short.append(number)
            return number, [*row, *[""] * (width - len(row))]
        return number, row if len(row) == width else row[:width]

    def _may_be_shifted(self, row: Row) -> bool:
        """Whether its empty extra cell could be that of the last column, pushed along by a separator within a cell."""
        return self._ends_neatly_with_gaps and bool(filled(row[len(self.header) - 1 :]))

    @cached_property
    def _ends_neatly_with_gaps(self) -> bool:
        """Whether hardly any row has trailing separators, and the last column may be empty."""
        width = len(self.header)
        trailing = sum(len(row) > width for row in self.head)
        return trailing <= max(1, len(self.head) / 20) and any(len(row) == width and not row[-1] for row in self.head)

    def _is_footer(self, number: int, row: Row) -> bool:
        for position, cell in enumerate(row):
            if isinstance(cell, str) and SUMMARY.fullmatch(cell.strip()) and self._is_unusual(position, cell):
                self.summaries[number] = cell.strip()
                return True
        position = next(position for position, cell in enumerate(row) if filled([cell]))
        texts = filled(row[: len(self.header)]) or filled(row)
        is_prose = len(texts) == 1 and not is_number(texts[0]) and re.search(r"\w\W* +\S|^[#*]|\x1a", texts[0])
        is_captioned = len(texts) <= 2 and texts[0].endswith(":") and not is_number(texts[-1])
        several_columns = len(self.header) > self.margin + 1
        if several_columns and (is_prose or is_captioned) and self._is_unusual(position, row[position]):
            self.skipped["footnote"].append(number)
            return True
        return False

    def _is_unusual(self, position: int, cell: str) -> bool:
        """Whether the text is a label of this row alone, rather than a level of its column."""
        return sum(row[position : position + 1] == [cell] for row in self.head) <= 1

    def findings(self) -> list[Finding]:
        source = self.source
        findings: list[Finding] = []
        if self.summaries:
            captions = list(self.summaries.values())
            findings.append(TotalsLeftOut(source=source, row_numbers=list(self.summaries), captions=captions))
        if self.subtotals:
            captions = list(dict.fromkeys(self.subtotals.values()))
            findings.append(TotalsReadAsData(source=source, row_numbers=list(self.subtotals), captions=captions))
        if self.short:
            findings.append(ShortRows(source=source, row_numbers=self.short))
        skipped = {kind: numbers for kind, numbers in self.skipped.items() if numbers}
        return findings + [SkippedRows(source=source, row_numbers=rows, kind=kind) for kind, rows in skipped.items()]
