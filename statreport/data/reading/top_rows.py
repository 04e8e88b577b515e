"""Rows under the header that belong to it: units, labels, or a survey's questions and their identifiers."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any, Literal

import pandas as pd

from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.reading.data_rows import Row, filled
from statreport.data.reading.dates import is_date
from statreport.data.reading.numerals import is_number
from statreport.data.reading.table import DEFAULT_MISSING, Cells, SourceTable
from statreport.data.values import fold
from statreport.errors import StatReportError, counted, listed, shortened
from statreport.study.options import Study

MOST_ROWS = 3
SAMPLE = 30
FRAME_HEAD = 200
_IMPORT_ID = re.compile(r"""\{\s*["']ImportId["']\s*:""")
_WORDING = re.compile(r".*[?:]|[(\[].*[)\]]|(\S+ +){3}.+", re.DOTALL)
"""Matches what reads like a question or a label."""
Verdict = Literal["data", "doubtful", "heading"]


def count_headings(header: Sequence[str], rows: Sequence[Row], study: Study, ask_about: Sequence[str] = ()) -> int:
    """How many of the first rows are no data. `ask_about` names each, as "Row 2 of a.csv", to ask if one is unclear."""
    for place, row in enumerate(rows[:MOST_ROWS]):
        if any(map(_IMPORT_ID.match, filled(row))):  # Qualtrics ends its header with this row
            return place + 1
    for place, row in enumerate(rows[:MOST_ROWS]):
        below = rows[MOST_ROWS if len(rows) > 3 * MOST_ROWS else place + 1 :]
        cells, verdict = _judge(header, row, below, study)
        if verdict == "data" or meant_as_is(study, *cells) or (verdict == "doubtful" and not ask_about):
            return place
        if verdict == "doubtful":
            examples = listed((f'"{shortened(text, 20)}" under {name}' for name, text in cells.items()), 3)
            raise StatReportError(
                f"{ask_about[place]} looks like a row of units or a second header, not data: it has {examples}, unlike "
                "the cells below. Delete that row (units can go in the option labels); or if it is data, set "
                f"{as_is_line(study, next(iter(cells)))}."
            )
    return min(len(rows), MOST_ROWS)


def refuse_headings(table: SourceTable, study: Study) -> None:
    """Refuses such rows in a frame, or a file made from one. Its rows are the user's to choose, so none is skipped."""
    cells = table.cells
    if not cells or any(c.numbers is not None and not pd.isna(c.numbers[0]) for c in cells.values()):
        return
    rows = list(zip(*(_first_cells(column) for column in cells.values()), strict=True))
    if not all(meant_as_is(study, name) for name in cells) and (count := count_headings(list(cells), rows, study)):
        name, text = next((name, cell) for name, cell in zip(cells, rows[0], strict=True) if cell or not any(rows[0]))
        drop = f", as with data[{count}:]" if table.reading["format"] == "DataFrame" else ""
        raise StatReportError(
            f'The data begin with {counted(count, "row")} of a further header, such as "{shortened(str(text), 40)}" '
            f"under {name}. Leave {'it' if count == 1 else 'them'} out{drop}; or if that is data, set "
            f"{as_is_line(study, *cells)}."
        )


def _first_cells(cells: Cells) -> list[str]:
    numbers: Any = [] if cells.numbers is None else cells.numbers[:FRAME_HEAD]
    codes = [-1] * len(numbers) if cells.codes is None else cells.codes[:FRAME_HEAD].tolist()
    return [
        cells.texts[code] if code >= 0 else "" if pd.isna(number) else str(number)
        for code, number in zip_longest(codes, numbers)
    ]


def _judge(header: Sequence[str], row: Row, below: Sequence[Row], study: Study) -> tuple[dict[str, str], Verdict]:
    """The row's cells that are unlike their columns of numbers or levels, and what that makes of the row."""
    if len(below) < 3 or any(map(_is_quantity, filled(row))) or filled(row) == filled(header):
        return {}, "data"
    given = study.missing_values or []
    stated = {text for texts in given.values() for text in texts} if isinstance(given, dict) else set(given)
    missing = DEFAULT_MISSING | stated
    above_numbers, above_levels, above_prose = {}, {}, False
    for position, (name, cell) in enumerate(zip(header, row, strict=False)):
        text = str(cell).strip()
        if not name or text in missing:
            continue
        column = [other for later in below for other in filled(later[position : position + 1]) if other not in missing]
        counts = Counter(map(fold, column))
        if fold(text) in counts:
            return {}, "data"
        if column and all(map(_is_quantity, column[:SAMPLE])):
            above_numbers[name] = text
        elif len(column) >= 10 and list(counts.values()).count(1) <= len(column) / 50:
            above_levels[name] = text
        else:
            above_prose = True
    cells = above_numbers | above_levels
    distinct = len(set(cells.values()))
    is_worded = any(_WORDING.fullmatch(text) or _letters(text) == _letters(name) for name, text in cells.items())
    if len(set(above_numbers.values())) > 1 or (distinct > 1 and is_worded):
        return cells, "heading"
    is_doubtful = (distinct > 1 or not above_prose) if above_numbers else (distinct > 2 or is_worded)
    return cells, "doubtful" if is_doubtful else "data"


def _is_quantity(text: str) -> bool:
    return is_number(text) or is_date(text)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", fold(text))
