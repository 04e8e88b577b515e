"""A document as plain dictionaries, with its text already in a format's own markup."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from statreport.render import tables
from statreport.render.runs import TextRun, runs, split_lines
from statreport.text.document import (
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Heading,
    Paragraph,
    Table,
    Text,
    joined,
    plain_text,
)
from statreport.text.typeset import printable

Laid = dict[str, Any]
Inline = Callable[[list[TextRun]], Any]


def lay_out(
    document: Document,
    inline: Inline,
    picture: Callable[[Figure], Any],
    stack: bool = True,
    pages: Sequence[float] = (tables.PAGE,),
) -> Laid:
    """What the templates see. `inline` marks text up, and `picture` gives a figure's source.

    With `stack`, an interval goes below its estimate in a table that is short of room. `pages` has the widths, in
    digits, that the format's sizes of type and page offer. A table takes the first that gives it the fewest parts, and
    one beyond the usual page only where that saves a part.
    """

    def text(content: Text) -> Any:
        return inline(runs(content))

    def captioned(block: Figure | Table) -> Laid:
        above = isinstance(block, Table) and block.label_above
        return {"label": block.label, "label_above": above, "caption": text(block.caption), "key": block.key}

    def lay(block: Block, place: int) -> Laid:
        match block:
            case Heading():
                slug = re.sub(r"[^a-z0-9]+", "-", block.text.lower()).strip("-")
                anchor = slug if slug and slug not in anchors else f"{slug}-{place}"
                anchors.add(anchor)
                return vars(block) | {"text": text(block.text), "anchor": anchor}
            case Paragraph():
                return vars(block) | {"text": text(block.text)}
            case Bullets():
                return {"entries": [vars(item) | {"text": text(item.text)} for item in block.items]}
            case Code():
                return {"lines": [text(line) for line in block.text.splitlines()], "source": printable(block.text)}
            case Figure():
                width, height = (round(inches, 2) for inches in block.size)
                drawn = {"alt": text(block.alt), "source": picture(block), "width": width, "height": height}
                return captioned(block) | drawn
            case Table():
                notes = joined(block.notes)
                fitted = {page: tables.parts(block, page) for page in pages}
                page = min(fitted, key=lambda page: (len(fitted[page]), page > tables.PAGE, fitted[page][0].cramped))
                parts = [_part(block, part, text, stack, page) for part in fitted[page]]
                return captioned(block) | {"notes": text(notes) if notes else None, "parts": parts, "page": page}

    anchors: set[str] = set()
    blocks = [{"kind": type(block).__name__.lower()} | lay(block, place) for place, block in enumerate(document.blocks)]
    return {
        "title": text(document.title) if document.title else None,
        "authors": [text(name) for name in document.authors],
        "blocks": blocks,
    }


def _part(table: Table, part: tables.TablePart, text: Callable[[Text], Any], stack: bool, page: float) -> Laid:
    columns = [table.columns[place] for place in part.columns]
    groups = []
    start = 0
    for name, run in groupby(column.group for column in columns):
        count = len(list(run))
        share = round(sum(part.shares[start : start + count]), 4)
        groups.append({"title": text(name) if name else None, "start": start, "span": count, "share": share})
        start += count

    def cell(cells: Sequence[Text], place: int) -> list[Any]:
        lines = tables.cell_lines(cells[place], stack and part.stacked and table.columns[place].numeric)
        return [text(line) for line in lines if plain_text(line)]

    return {
        "share": round(sum(part.shares), 4),
        "least_width": tables.least_width(table, part),
        "whole": tables.stays_whole(table, part, page),
        "groups": groups if any(column.group for column in columns) else [],
        "columns": [
            {
                "lines": [text(line) for line in split_lines(column.title)],
                "group": text(column.group) if column.group else None,
                "numeric": column.numeric,
                "centred": column.centred,
                "share": share,
            }
            for column, share in zip(columns, part.shares, strict=True)
        ],
        "rows": [
            vars(row)
            | {"cells": [cell(row.cells, place) for place in ([0] if row.banner else part.columns)]}
            | {"shares_label": row.continues and not above.continues and not plain_text(row.cells[0])}
            for above, row in zip([*table.rows[:1], *table.rows], table.rows, strict=False)
        ],
    }


def all_text(document: Document) -> str:
    """Every word of the document, for the check that fonts cover it."""
    texts: list[str] = [block.text for block in document.blocks if isinstance(block, Code)]
    lay_out(document, lambda parts: texts.extend(run.text for run in parts), lambda figure: None)
    return "".join(texts)
