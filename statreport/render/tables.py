"""Fitting a table to the page, the same way in every format. An interval is never broken."""

import math
from dataclasses import dataclass
from itertools import groupby

from statreport.render.runs import runs
from statreport.text.document import Row, Table, Text, WithInterval, plain_text
from statreport.text.typeset import width

# In digit widths.
PAGE = 112.0
PADDING = 2.0
INDENT = 2.0
LEAST_TEXT = 21.0
LEAST_ON_SCREEN = 13.0
"""The style sheet gives a column of text at least 7 em."""
LONGEST_WORD = 32.0
"""A longer one is broken, rather than given a column's width."""
PAGE_LINES = 46
"""Of a table, on a page that also has its caption and notes."""
NOTE_LINES = 6
SHORT_ROWS = 18

BOLD = 1.08
"""How much wider bold text is."""


@dataclass(frozen=True)
class TablePart:
    """Some of a table's columns. A table that is too wide has several parts, one below another."""

    columns: list[int]
    shares: list[float]
    """Each column's share of the page's width."""
    stacked: bool
    cramped: bool = False
    """Whether its labels were given little more room than their longest word."""


def cell_lines(text: Text, stacked: bool) -> list[Text]:
    """Where space is short, an interval goes below its estimate."""
    if stacked and isinstance(text, WithInterval) and not text.label:
        return [text.estimate, text.interval.enclosed()]
    return [text]


def _cell_width(row: Row, place: int, stacked: bool) -> float:
    size = max(width(plain_text(line)) for line in cell_lines(row.cells[place], stacked))
    if place:
        return size
    return size * (BOLD if row.strong else 1) + INDENT * row.depth


def _widest_word(text: Text) -> float:
    """An interval or a p-value counts as one word."""
    words = "".join(run.tied for run in runs(text)).split(" ")
    return min(max(map(width, words)), LONGEST_WORD)


def _widths(table: Table, stacked: bool, cramped: bool = False) -> list[tuple[float, float]]:
    """The least that each column needs, and the most that it can use."""
    widths = []
    rows = [row for row in table.rows if not row.banner]
    for place, column in enumerate(table.columns):
        body = max((_cell_width(row, place, stacked and column.numeric) for row in rows), default=0)
        heading = plain_text(column.title)
        title = BOLD * max(map(width, heading.split("\n")))
        sharing = sum(other.group == column.group for other in table.columns)
        word = BOLD * max(_widest_word(column.title), _widest_word(column.group) / sharing)
        text = min(body, LEAST_TEXT / 2 if cramped else LEAST_TEXT)
        least = max(body if column.numeric else text, word, min(title / 3, 18))
        if least < body:
            words = (BOLD * _widest_word(row.cells[place]) + INDENT * row.depth for row in rows)
            least = max(least, min(body, max(words)))
        widths.append((least + PADDING, max(least, body, min(title, 26)) + PADDING))
    return widths


def parts(table: Table, page: float = PAGE) -> list[TablePart]:
    """For a page that is this many digits wide."""
    everything = list(range(len(table.columns)))
    for stacked, cramped in ((False, False), (True, False), (True, True)):
        widths = _widths(table, stacked, cramped)
        if sum(least for least, _ in widths) <= page:
            return [TablePart(everything, _shares(table, widths, everything, page), stacked, cramped)]
    widths = _widths(table, True)
    groups = [list(run) for name, run in groupby(everything, lambda place: table.columns[place].group) if name]
    blocks = groups if len(groups) > 1 else [[place] for place in everything[1:]]
    repeated = [place for place in everything if not any(place in block for block in blocks)]

    def split(size: int) -> list[list[int]]:
        return [sorted(repeated + sum(blocks[start : start + size], [])) for start in range(0, len(blocks), size)]

    fitting = (
        size
        for size in range(min(len(blocks), 12), 0, -1)
        if all(sum(widths[p][0] for p in part) <= page for part in split(size))
    )
    count = math.ceil(len(blocks) / next(fitting, 1))
    chosen = split(math.ceil(len(blocks) / count)) if blocks else [everything]
    level = _widths(table, False)
    stacked = any(sum(level[place][0] for place in columns) > page for columns in chosen)
    widths = widths if stacked else level
    return [TablePart(columns, _shares(table, widths, columns, page), stacked) for columns in chosen]


def stays_whole(table: Table, part: TablePart, page: float) -> bool:
    """Whether no page may end inside it: a short one, or one that a page can hold with its notes."""
    if len(table.rows) <= SHORT_ROWS:
        return True

    def height(row: Row, place: int, share: float) -> int:
        if table.columns[place].numeric:
            return len(cell_lines(row.cells[place], part.stacked))
        return max(math.ceil(_cell_width(row, place, False) / max(share * page - PADDING, 1)), 1)

    cells = list(zip(part.columns, part.shares, strict=True))
    lines = sum(1 if row.banner else max(height(row, *cell) for cell in cells) for row in table.rows)
    notes = sum(width(plain_text(note)) for note in table.notes) / (page * sum(part.shares))
    return lines + max(notes - NOTE_LINES, 0) <= PAGE_LINES


def least_width(table: Table, part: TablePart) -> int:
    """The least width that the part needs on a screen, in digit widths."""
    widths = _widths(table, part.stacked)
    floors = [0 if column.numeric else LEAST_ON_SCREEN + PADDING for column in table.columns]
    return math.ceil(sum(max(widths[place][0], floors[place]) for place in part.columns))


def _shares(table: Table, widths: list[tuple[float, float]], columns: list[int], page: float) -> list[float]:
    """Spare room goes to text that would wrap, then to titles that would, then to the gaps."""
    sizes = {place: widths[place][0] for place in columns}
    for numeric, most in ((False, 2 * LEAST_TEXT), (True, page), (False, page)):
        alike = [place for place in columns if table.columns[place].numeric == numeric]
        wants = {place: max(min(widths[place][1], most) - sizes[place], 0) for place in alike}
        granted = min(1.0, max(page - sum(sizes.values()), 0) / (sum(wants.values()) or 1))
        sizes |= {place: sizes[place] + granted * want for place, want in wants.items()}
    total = sum(sizes.values())
    filled = 1.0 if total > page / 2 else 0.7
    return [round(filled * size / total, 4) for size in sizes.values()]
