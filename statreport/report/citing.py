"""A sentence for each table and figure of the manuscript that its text has not cited."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from statreport.text.document import Block, Bullets, Document, Figure, Heading, Paragraph, Table, joined, plain_text
from statreport.text.english import in_sentence

LABEL = re.compile(r"(?:Table|Figure) \d+")
DETAILS = re.compile(
    r"\.$|\. [A-Z].*| \([^()]*CI\)$|, (?:%|(?:with|relative to|averaged|set to|on|unadjusted|percentage points)\b).*"
)
"""What follows the subject of one of our captions."""


def with_every_exhibit_cited(blocks: Sequence[Block], captioned: Container[str], placed: Container[str]) -> list[Block]:
    """The blocks are numbered. The author wrote the captions of the keys `captioned`, and the text around `placed`."""
    manuscript = Document("", [], blocks).manuscript
    cited = {label for text in _prose(manuscript) for label in LABEL.findall(text)}
    result: list[Block] = []
    host = None  # the place of the section's last ordinary paragraph
    for block in manuscript:
        if isinstance(block, Heading):
            host = None
        elif isinstance(block, Paragraph) and not block.role:
            host = len(result)
        elif isinstance(block, Table | Figure) and block.label and block.label not in cited and block.key not in placed:
            cited.add(block.label)
            told = _sentence(block, ours=block.key not in captioned)
            if host is not None and isinstance(paragraph := result[host], Paragraph) and _is_closed(paragraph):
                result[host] = replace(paragraph, text=joined([paragraph.text, told]))
            else:
                host = len(result)
                result.append(Paragraph(told))
        result.append(block)
    return [*result, *blocks[len(manuscript) :]]


def _prose(blocks: Sequence[Block]) -> Iterator[str]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield plain_text(block.text)
        elif isinstance(block, Bullets):
            yield from (plain_text(item.text) for item in block.items)


def _is_closed(paragraph: Paragraph) -> bool:
    """One that leads into a list is not."""
    return plain_text(paragraph.text).endswith(".")


def _sentence(block: Table | Figure, *, ours: bool) -> str:
    """Only a caption of ours is sure to start with a noun, unless a model's name comes before it."""
    if isinstance(block, Figure) and block.page_of:
        return f"The plot continues in {block.label}."
    subject = DETAILS.sub("", plain_text(block.caption))
    if not ours or not subject or re.match(r"[^“]*: ", subject):
        return f"Further results are given in {block.label}."
    verb = "shows" if isinstance(block, Figure) else "gives"
    return f"{block.label} {verb} the {in_sentence(subject.removeprefix('The '))}."
