"""Reading a block of lines at once, by pandas' C reader, if each is a plain row of data."""

import io
import re
import warnings
from collections.abc import Mapping

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.reading.column_builder import ColumnBuilder
from statreport.data.reading.data_rows import TAIL, TOTAL, Body, RowBlock
from statreport.data.reading.table import DEFAULT_MISSING
from statreport.data.values import EXACT_LIMIT
from statreport.system.process import CHANGING_SETTINGS

EXACT_FLOATS = {} if tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1) else {"float_precision": "round_trip"}
CACHED = 1 << 17
"""So many bytes stay in the processor's cache."""
_QUOTED = re.compile(rb'"[^"\n]*"')


class RegularRows:
    """`builders` are those of the wanted columns, by their positions."""

    def __init__(self, body: Body, builders: Mapping[int, ColumnBuilder], separator: str, mark: str) -> None:
        self.body = body
        self.separator = separator
        self.mark = mark
        self.wanted = list(builders)
        self.labels = {0, body.margin}
        """The first columns, which would show a total or a repeated header, and are read even if not wanted."""
        self.builders = {position: ColumnBuilder(mark, True) for position in self.labels} | dict(builders)
        self.reads_all = len(self.builders) == len(body.header)
        full = [row for row in body.head if len(row) >= len(body.header)]
        gap = next((cell for row in full for cell in row if cell in DEFAULT_MISSING), "")
        for position, builder in self.builders.items():
            builder.expect([row[position] for row in full], gap)

    def __call__(self, lines: bytes) -> RowBlock | None:
        """Reads all but the last lines, which may be a footer. None if some line needs a closer look."""
        if self.separator == " " or not self.separator.isascii() or self.separator == self.mark or b"\0" in lines:
            return None
        count = self._count(lines)
        if count <= TAIL:
            return None
        numeric = [position for position, builder in self.builders.items() if builder.holds_quantities]
        columns = self._columns(lines, numeric, count)
        if columns is not None and (codes := self._may_be_codes(columns, numeric, lines)):
            columns = self._columns(lines, [position for position in numeric if position not in codes], count)
        if columns is None or not all(self._is_data(columns[position], lines) for position in self.labels):
            return None
        kept = count - TAIL
        return RowBlock(kept, {position: columns[position][:kept] for position in self.wanted})

    def _count(self, lines: bytes) -> int:
        """The number of lines, if each has a cell for every column; otherwise 0."""
        separator = self.separator.encode()
        if self.reads_all and b'"' not in lines:  # pandas then refuses a long row, which alone can hide a short one
            count, gaps = _occurrences(b"\n" + separator, lines)
            return count if gaps == count * (len(self.body.header) - 1) and lines.endswith(b"\n") else 0
        outline = lines.translate(None, bytes(set(range(256)) - set(separator + b'"\n')))
        if b'"' in outline:
            if not _quotes_open_cells(lines, separator):
                return 0
            outline = _QUOTED.sub(b"", outline.replace(b'""', b""))
        row = separator * (len(self.body.header) - 1) + b"\n"
        count = len(outline) // len(row)
        return count if outline == row * count else 0

    def _columns(self, lines: bytes, numeric: list[int], count: int) -> dict[int, Array] | None:
        """The lines, with floats in the `numeric` columns and texts in the rest; None unless `count` rows come."""
        texts: dict[int, type] = {position: object for position in self.builders if position not in numeric}
        try:
            frame = self._parsed(lines, numeric, texts)  # pandas finds numbers faster than it reads those it is told of
            if {dtype.kind for position, dtype in frame.dtypes.items() if position in numeric} - {"f", "i"}:
                frame = self._parsed(lines, numeric, texts | dict.fromkeys(numeric, float))
        except ValueError:  # a word among numbers, or a long row
            return None
        if frame.shape != (count, len(self.builders)):
            return None
        return {position: frame[position].to_numpy(texts.get(position, float)) for position in self.builders}

    def _parsed(self, lines: bytes, numeric: list[int], types: Mapping[int, type]) -> pd.DataFrame:
        with CHANGING_SETTINGS, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            return pd.read_csv(
                io.BytesIO(lines),
                sep=self.separator,
                decimal=self.mark or ".",
                header=None,
                usecols=None if self.reads_all else list(self.builders),
                dtype=types,
                keep_default_na=False,
                na_values={position: [self.builders[position].gap] for position in numeric},
                skipinitialspace=b" " in lines,
                skip_blank_lines=False,
                **EXACT_FLOATS,
            )

    def _may_be_codes(self, columns: Mapping[int, Array], numeric: list[int], lines: bytes) -> list[int]:
        """Columns that a float would not give back: whole numbers such as 007 or of 18 digits, and "inf"."""
        doubtful, whole = [], []
        for position in numeric:
            values = columns[position]
            is_whole = _are_whole(values[:50]) and _are_whole(values)
            is_too_large = (np.abs(values) >= EXACT_LIMIT if is_whole else np.isinf(values)).any()
            if is_too_large or not (is_whole or self.mark):
                doubtful.append(position)
            elif is_whole:
                whole.append(position)
        return doubtful + whole if whole and _has_padding(lines, self.separator) else doubtful

    def _is_data(self, column: Array, lines: bytes) -> bool:
        is_blank = bool(pd.isna(column).any())
        if column.dtype.kind != "f":
            texts = {text.strip() for text in pd.unique(column).tolist()}
            if any(map(TOTAL.fullmatch, texts)) or (texts - {""}) & {self.body.header[self.body.margin]}:
                return False
            is_blank |= "" in texts
        empty_row = rb'(?m)^(?:[%s" \t\r]|\xc2\xa0)*\n' % re.escape(self.separator.encode())
        return not (is_blank and re.search(empty_row, lines))


def _occurrences(signs: bytes, lines: bytes) -> list[int]:
    """Of each sign, in one pass, and five times as fast as `bytes.count`."""
    codes = np.frombuffer(lines, np.uint8)
    counts = [0] * len(signs)
    for start in range(0, len(codes), CACHED):
        part = codes[start : start + CACHED]
        for place, sign in enumerate(signs):
            counts[place] += int(np.count_nonzero(part == sign))
    return counts


def _quotes_open_cells(lines: bytes, separator: bytes) -> bool:
    """Whether every other quotation mark starts a cell or is doubled. Elsewhere one is text, as in 5" nails."""
    codes = np.frombuffer(b"\n" + lines, np.uint8)
    before = codes[np.flatnonzero(codes == ord('"'))[::2] - 1]
    return bool(np.isin(before, list(separator + b'\n"'), kind="table").all())


def _are_whole(values: Array) -> bool:
    return not (values > np.floor(values)).any()


def _has_padding(lines: bytes, separator: str) -> bool:
    """Whether some cell starts with a zero and another digit."""
    codes = np.frombuffer(b"\n" + lines, np.uint8)
    before = codes[:-2][(codes[1:-1] == ord("0")) & (codes[2:] - np.uint8(ord("0")) < 10)]
    return bool(np.isin(before, list(f'{separator}\n" '.encode()), kind="table").any())
