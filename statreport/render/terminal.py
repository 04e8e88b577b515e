"""Plain text, for a terminal."""

import textwrap
from dataclasses import replace

from statreport.document import Document, Paragraph, Table
from statreport.render import tables
from statreport.render.layout import spans
from statreport.typeset import one_line

COLUMNS, MOST_ROWS = 100, 60


def opening(document: Document) -> str:
    """The title, the summary and the warnings."""
    parts = [one_line(document.title)]
    for block in document.blocks:
        if isinstance(block, Paragraph) and block.role in ("lead", "warning"):
            text = "Warning: " * (block.role == "warning") + "".join(span.text for span in spans(block.text))
            parts.append(textwrap.fill(text, COLUMNS, break_on_hyphens=False))
    return "\n\n".join(parts)


def table(source: Table) -> str:
    """The first rows of a report's table, in parts if it is wide."""
    texts = []
    for part in tables.parts(source):
        rows = [
            row if row.banner else replace(row, cells=[row.cells[place] for place in part.columns])
            for row in source.rows[:MOST_ROWS]
        ]
        texts.append(grid(replace(source, columns=[source.columns[place] for place in part.columns], rows=rows)))
    return "\n\n".join(texts) + f"\n... and {len(source.rows) - MOST_ROWS:,} more rows" * (len(source.rows) > MOST_ROWS)


def grid(source: Table) -> str:
    columns = list(source.columns)
    groups = [
        column.group * (column.group != before.group)
        for column, before in zip(columns, columns[:1] + columns, strict=False)
    ]
    rows = [groups] * any(groups) + [[column.title for column in columns]]
    rows += [
        ["  " * row.depth + row.cells[0], *([""] * (len(columns) - 1) if row.banner else row.cells[1:])]
        for row in source.rows
    ]
    rows = [list(map(one_line, cells)) for cells in rows]
    widths = [max(map(len, cells)) for cells in zip(*rows, strict=True)]
    aligned = [str.rjust if column.numeric else str.ljust for column in columns]
    lines = (
        "  ".join(pad(text, size) for pad, text, size in zip(aligned, cells, widths, strict=True)).rstrip()
        for cells in rows
    )
    return "\n".join([one_line(source.caption), *lines])
