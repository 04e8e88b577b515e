"""Putting the sections in order, and numbering their tables and figures."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from types import ModuleType

from statreport.document import Block, Document, Figure, Heading, Paragraph, Pointer, Table
from statreport.report import phrases
from statreport.report.authored import authored_sections
from statreport.report.names import Record
from statreport.report.placeholders import Display, Placeholders
from statreport.report.sections import (
    appendix,
    diagnostics,
    estimates,
    flow,
    methods,
    performance,
    ranking,
    risks,
    selection,
    summary,
    table1,
    warnings,
)  # fmt: skip
from statreport.report.view import View, capital
from statreport.study import SECTIONS

WRITERS: dict[str, ModuleType] = {
    module.__name__.rpartition(".")[2]: module
    for module in (
        summary,
        warnings,
        methods,
        flow,
        table1,
        estimates,
        risks,
        ranking,
        selection,
        performance,
        diagnostics,
        appendix,
    )
}


def compose(content: Record) -> tuple[Document, dict[str, Display]]:
    """The document, and every table and figure by name, whether or not its section is shown."""
    view = View.of(content)
    parts: dict[str, list[Block]] = {}
    for name, writer in WRITERS.items():
        blocks = list(writer.blocks(view))
        parts[name] = [Heading(writer.TITLE), *blocks] if blocks else []
    displays = {block.key: block for blocks in parts.values() for block in blocks if isinstance(block, Table | Figure)}
    if text := content["authored"]["text"]:
        parts |= authored_sections(text, Placeholders(view, displays))
    order = list(dict.fromkeys(SECTIONS if view.study.sections is None else view.study.sections))
    if "warnings" not in order:  # no choice of sections may hide them
        order.insert(order[:1] == ["summary"], "warnings")
    blocks = _numbered((name, block) for name in order for block in parts.get(name, []))
    return Document(
        view.study.title or _title(view), view.study.authors, blocks, content["authored"]["templates"]
    ), displays


def _title(view: View) -> str:
    if exposure := view.model["exposure"]:
        return f"{view.names.bare(exposure)} and {view.topic}: a {phrases.model_name(view)}".replace(": a e", ": an e")
    return f"{capital(phrases.model_name(view))} of {view.topic}"


def _numbered(placed: Iterable[tuple[str, Block]]) -> list[Block]:
    counts, labels, blocks = Counter[str](), dict[str, str](), []
    for section, block in placed:
        if isinstance(block, Table | Figure) and block.key:
            if block.key not in labels:
                series = f"{type(block).__name__} {'A' * (section == 'appendix')}"
                counts[series] += 1
                labels[block.key] = f"{series}{counts[series]}"
            block = replace(block, label=labels[block.key])
        blocks.append(block)
    for place, block in enumerate(blocks):
        if isinstance(block, Paragraph) and not isinstance(block.text, str):
            text = [
                (f" ({labels[part.key]})" if part.key in labels else "") if isinstance(part, Pointer) else part
                for part in block.text
            ]
            blocks[place] = replace(block, text=text)
    return blocks
