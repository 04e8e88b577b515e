"""Plain text, for a terminal."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from statreport.errors import counted, listed
from statreport.render import tables
from statreport.text.document import Block, Document, Figure, Paragraph, Table, plain_text
from statreport.text.typeset import one_line

COLUMNS = 100
MOST_ROWS = 60


def opening(document: Document) -> str:
    """The title, the summary, and the analyst's warnings and notes."""
    leads = [block for block in document.manuscript if isinstance(block, Paragraph) and block.role == "lead"]
    texts = [plain_text(block.text) for block in leads]
    texts += [f"{note.role.capitalize()}: {plain_text(note.text)}" for note in document.notes]
    filled = (textwrap.fill(one_line(text), COLUMNS, break_on_hyphens=False) for text in texts)
    return "\n\n".join([one_line(document.title), *filled])


def contents(document: Document) -> str:
    """How much stands in the manuscript, and how much in its supplement."""
    parts = {"Manuscript": document.manuscript, "Supplement": document.supplement}
    return " ".join(f"{name}: {_displays(blocks)}." for name, blocks in parts.items() if blocks)


def _displays(blocks: Sequence[Block]) -> str:
    table_keys = {block.key for block in blocks if isinstance(block, Table) and block.key}
    figures = {block.key for block in blocks if isinstance(block, Figure)}
    counts = [counted(len(keys), noun) for keys, noun in ((table_keys, "table"), (figures, "figure")) if keys]
    return listed(counts) or "text only"


def table(source: Table) -> str:
    """The first rows of a report's table, in parts if it is wide."""
    texts = []
    for part in tables.parts(source):
        rows = [
            row if row.banner else replace(row, cells=[row.cells[place] for place in part.columns])
            for row in source.rows[:MOST_ROWS]
        ]
        texts.append(grid(replace(source, columns=[source.columns[place] for place in part.columns], rows=rows)))
    text = "\n\n".join(texts)
    if len(source.rows) > MOST_ROWS:
        text += f"\n... and {len(source.rows) - MOST_ROWS:,} more rows"
    return text


def grid(source: Table) -> str:
    """A whole table, in aligned columns."""
    columns = list(source.columns)
    groups = [
        "" if column.group == before.group else column.group
        for column, before in zip(columns, columns[:1] + columns, strict=False)
    ]
    rows = [groups] if any(groups) else []
    rows.append([plain_text(column.title) for column in columns])
    for row in source.rows:
        label, *others = map(plain_text, row.cells)
        rows.append(["  " * row.depth + label, *(["" for _ in columns[1:]] if row.banner else others)])
    rows = [list(map(one_line, cells)) for cells in rows]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    aligned = [str.center if column.centred else str.rjust if column.numeric else str.ljust for column in columns]
    lines = (
        "  ".join(pad(text, size) for pad, text, size in zip(aligned, cells, widths, strict=True)).rstrip()
        for cells in rows
    )
    return "\n".join([one_line(plain_text(source.caption)), *lines])
