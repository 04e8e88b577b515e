"""CSV and its relatives."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from statreport.data.reading.data_rows import TAIL, Row, filled
from statreport.data.reading.header_and_body import table_from_rows
from statreport.data.reading.numerals import is_number
from statreport.data.reading.regular_rows import CACHED, RegularRows
from statreport.data.reading.table import DEFAULT_MISSING, SourceTable, Wanted
from statreport.data.reading.unpacking import opened, refuse_swollen_text
from statreport.data.values import fold
from statreport.errors import StatReportError
from statreport.study.options import Study

SEPARATORS = "\t;|,"
"""In order of preference, because commas also occur in numbers and prose."""
FIRST_PIECE = 1 << 20
LARGEST_PIECE = 1 << 23


def read_delimited(path: Path, wanted: Wanted, study: Study) -> SourceTable:
    refuse_swollen_text(path)
    encoding = study.encoding or _encoding(path)
    try:
        with opened(path, "rt", encoding=encoding, newline="") as file:
            head = _first_lines(file)
            if head and "\0" in head[0]:
                raise StatReportError(
                    f'{path.name} is not text in the encoding "{encoding}": its first line holds NUL characters. Set '
                    "the option encoding, such as utf-16-le; or if it is another kind of file, give it its proper "
                    "suffix."
                )
            separator = study.separator
            if head and (declared := re.match(r'"?sep=(.)', head[0], re.IGNORECASE)):
                separator = separator or declared[1]
                head[0] = "\n"
            separator = separator or _separator(head, wanted)
            reading = {"format": "text", "encoding": encoding, "separator": separator}
            lines = _Lines(head, file, separator, path.name)
            return table_from_rows(lines.rows, wanted, study, path.name, reading, lines.rest)
    except (UnicodeError, LookupError) as failure:
        raise StatReportError(
            f'{path.name} cannot be read with the encoding "{encoding}" ({failure}). Set the option encoding to the '
            "one it was saved in, such as utf-8 or cp1252."
        ) from None


def _encoding(path: Path) -> str:
    with opened(path, "rb") as file:  # pieces of ASCII tell nothing, and would fill the memory
        raw = b"".join(piece for piece in iter(partial(file.read, 1 << 16), b"") if not piece.isascii())
    if not raw:
        return "utf_8"
    from bs4 import UnicodeDammit

    name = UnicodeDammit(raw, user_encodings=["utf-8", "cp1252"]).original_encoding or "utf-8"
    # As results.json spells it. The byte order is in the file's mark.
    return codecs.lookup(name).name.replace("-", "_").removesuffix("_le").removesuffix("_be")


def _first_lines(file: IO[str]) -> list[str]:
    lines = []
    size = 0
    for line in file:
        lines.append(line.removeprefix("\ufeff"))
        size += len(line)
        if len(lines) == 200 or (size > 500_000 and len(lines) >= 20):
            break
    return lines


class _Lines:
    """A file's rows, one by one or in blocks."""

    def __init__(self, head: list[str], file: IO[str], separator: str, source: str) -> None:
        if separator in '"\r\n':
            raise StatReportError(f"The separator of {source} cannot be {separator!r}. Set the option separator.")
        self._waiting = deque(head)
        self._file = file
        self._separator = separator
        self._source = source
        self._lines_in_blocks = 0
        self._spanned: list[str] = []
        """The lines of the row that is being read."""
        self.rows = self._rows()

    def _lines(self) -> Iterator[str]:
        while line := self._waiting.popleft() if self._waiting else self._file.readline():
            self._spanned.append(line.strip() + "\n" if self._separator == " " else line)
            yield self._spanned[-1]

    def _rows(self) -> Iterator[Row]:
        reader = csv.reader(self._lines(), delimiter=self._separator, skipinitialspace=True)
        last_line = 0
        above: Row = []
        remedy = "Close or remove the quotation mark there."
        try:
            for row in reader:
                if len(self._spanned) > 1 and _swallows_rows(self._spanned, row, above, self._separator):
                    line = self._lines_in_blocks + last_line + 1
                    raise StatReportError(
                        f"A quote opens in line {line} of {self._source} and swallows the rows below. {remedy}"
                    )
                last_line = reader.line_num
                above = row or above
                self._spanned.clear()
                yield row
        except csv.Error as failure:
            line = self._lines_in_blocks + last_line + 1
            raise StatReportError(f"{self._source} cannot be read from line {line} on: {failure}. {remedy}") from None

    def rest(self, regular: RegularRows) -> Iterator[Row]:
        """The further rows. A piece with an irregular line is read row by row, so the next one is kept small."""
        size = FIRST_PIECE
        while True:
            while self._waiting:
                yield from islice(self.rows, 1)
            lines = self._piece(size)
            if not lines:
                return
            block = regular(lines)
            if block:
                self._lines_in_blocks += block.rows
                yield block
                start = len(lines) - 1
                for _ in range(TAIL):
                    start = lines.rfind(b"\n", 0, start)
                lines = lines[start + 1 :]
            size = min(4 * size, LARGEST_PIECE) if block else FIRST_PIECE
            self._waiting.extend(io.StringIO(lines.decode(errors="surrogatepass"), newline=""))

    def _piece(self, size: int) -> bytes:
        """Whole lines of about `size` characters, as UTF-8. They are read in parts that stay in the cache."""
        parts = [self._file.read(min(CACHED, size)).encode(errors="surrogatepass") for _ in range(0, size, CACHED)]
        return b"".join([*parts, self._file.readline().encode(errors="surrogatepass")])


def _separator(lines: list[str], wanted: Wanted) -> str:
    """The separator that splits the most lines into the same number of cells."""

    def agreement(separator: str) -> int:
        try:
            rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if filled(row)]
        except csv.Error:
            return 0
        widths = Counter(len(row) for row in rows if len(row) > 1)
        return max(widths.values()) + widths.total() if widths else 0

    scores = {separator: agreement(separator) for separator in SEPARATORS}
    spaces = agreement(" ")
    # Titles and notes may hold commas, so a rarer separator wins when it is nearly as good.
    best = next(separator for separator in SEPARATORS if scores[separator] >= 0.8 * max(scores.values()))
    is_one_column = bool(lines) and fold(lines[0].replace('"', "")) in map(fold, wanted.names)
    if spaces > 2 * scores[best] and not is_one_column:
        return " "
    return best if scores[best] else ","


def _swallows_rows(lines: Sequence[str], row: Row, above: Row, separator: str) -> bool:
    """Whether `row`, which was read from these `lines`, is badly quoted, or its lines are each a row like `above`."""
    lines = [line for line in lines if line.strip()]
    if len(lines) < 2:
        return False
    if not _is_well_quoted(lines, separator):
        return True
    first, *further = (["" if '"' in cell else cell.strip() for cell in line.split(separator)] for line in lines)
    if any(_are_alike(cells, above) and any(map(is_number, cells)) for cells in further[:-1]):
        return True
    if len(first) < max(len(row), 2) or sum(_are_alike(cells, first) for cells in further) <= len(further) / 2:
        return False
    # Without numbers to go by, prose is known by the space after its commas.
    return any(map(is_number, further[0])) or not any(f"{separator} " in line for line in lines[1:])


def _is_well_quoted(lines: Sequence[str], separator: str) -> bool:
    padding = re.compile(rf'" +(?={re.escape(separator)}|\r?$)')
    unpadded = lines if separator == " " else [padding.sub('"', line) for line in lines]
    try:
        next(csv.reader(unpadded, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _are_alike(cells: Row, others: Row) -> bool:
    """As many cells, with numbers in the same places."""
    return len(cells) == len(others) and all(
        is_number(cell) == is_number(other)
        for cell, other in zip(cells, others, strict=True)
        if cell not in DEFAULT_MISSING and other.strip() not in DEFAULT_MISSING
    )
