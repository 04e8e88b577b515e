"""Gathering the cells of one column of a text file or a sheet."""

from typing import Any

import numpy as np
import pandas as pd

from statreport.data.reading.dates import is_date
from statreport.data.reading.numerals import is_padded, plain_numbers
from statreport.data.reading.table import DEFAULT_MISSING, Cells, mixed_cells
from statreport.data.values import EXACT_LIMIT


class ColumnBuilder:
    """Gathers a column chunk by chunk. Many distinct plain numbers are converted at once, so their text is not kept."""

    def __init__(self, mark: str, delimited: bool) -> None:
        self.mark = mark
        self.delimited = delimited
        self.texts: dict[str, int] = {}
        self.chunks: list[tuple[int, Any, Any]] = []
        """Each has its number of rows, and its numbers and codes as in `Cells`."""
        self.gap = ""
        """How its missing cells are spelled."""
        self.varied = False
        self.has_words = False
        self.holds_moments = False
        self.moments: list[str] = []
        """Date-times in the order of their rows. Until the end, their codes count down from -2."""

    def expect(self, head: list[str], gap: str) -> None:
        """In a long text file, the first rows show whether it holds many distinct numbers or date-times."""
        recorded = [text for text in head if text not in DEFAULT_MISSING]
        self.varied = len(set(recorded)) > len(head) / 2 and self._quantities(recorded) is not None
        hardly_repeats = len(set(head)) > 0.9 * len(head)
        self.holds_moments = hardly_repeats and all(":" in text and is_date(text) for text in recorded)
        self.gap = next((text for text in head if text in DEFAULT_MISSING), gap)

    @property
    def holds_quantities(self) -> bool:
        """Whether its cells so far were plain numbers, with one spelling of a gap."""
        return self.varied and not self.has_words

    def add_block(self, values: Any) -> None:
        if self.holds_moments:  # they hardly repeat, so looking each up would take longer than reading it
            first = -2 - len(self.moments)
            self.chunks.append((len(values), None, np.arange(first, first - len(values), -1, dtype=np.int32)))
            self.moments += values.tolist()
            return
        if values.dtype.kind != "f":
            places, texts = pd.factorize(values)
            self.chunks.append((len(values), None, np.array([*map(self._code, texts.tolist())], np.int32)[places]))
            return
        gaps = np.isnan(values)
        codes = np.where(gaps, np.int32(self._code(self.gap)), np.int32(-1)) if gaps.any() else None
        self.chunks.append((len(values), values, codes))

    def add(self, column: list[Any]) -> None:
        varied = self.varied or (self.delimited and len(set(column[:600])) > 300)
        if varied and (numbers := self._quantities(column)) is not None:
            self.chunks.append((len(column), numbers, None))
            return
        values = np.array(column, object)
        numbers, textual = None, np.ones(len(values), bool)
        if varied:
            gaps = np.fromiter(map(DEFAULT_MISSING.__contains__, column), bool, len(column))
            if (recorded := self._quantities(values[~gaps].tolist())) is not None:
                numbers, textual = np.full(len(values), np.nan), gaps
                numbers[~gaps] = recorded
        cells = mixed_cells(*pd.factorize(values[textual]))
        codes = np.full(len(values), -1, np.int32)
        codes[textual] = np.array([*map(self._code, cells.texts), -1])[cells.codes]
        self.chunks.append((len(values), cells.numbers if numbers is None else numbers, codes))

    def _quantities(self, texts: list[str]) -> Any:
        """Plain numbers, unless they may be codes that a float would not give back: 007, or one of 18 digits."""
        numbers = plain_numbers(texts, self.mark)
        if numbers is None:
            return None
        whole = (numbers == np.floor(numbers)).all()
        if whole and ((np.abs(numbers) >= EXACT_LIMIT).any() or any(map(is_padded, texts))):
            return None
        return numbers

    def _code(self, text: str) -> int:
        if self.varied and text not in self.texts:
            if text in DEFAULT_MISSING and not self.texts:
                self.gap = text
            self.has_words |= text != self.gap
        return self.texts.setdefault(text, len(self.texts))

    def finish(self) -> Cells:
        def joined(part: int, filler: Any) -> Any:
            if all(chunk[part] is None for chunk in self.chunks):
                return None
            return np.concatenate([np.full(c[0], filler) if c[part] is None else c[part] for c in self.chunks])

        codes = joined(2, np.int32(-1))
        if self.moments:
            codes = np.where(codes < -1, len(self.texts) - 2 - codes, codes)
        cells = Cells(joined(1, np.nan), codes, [*self.texts, *self.moments])
        self.chunks.clear()
        return cells
