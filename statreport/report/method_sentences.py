"""A sentence of the methods belongs to a section, and follows it to the supplement."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from statreport.text.document import Block, Bullets, Figure, Paragraph, Table, Text, plain_text

ALWAYS = "methods"


@dataclass(frozen=True)
class MethodSentence:
    text: Text
    section: str | None = ALWAYS
    """The section, table or figure that it explains; None for a detail that only the supplement gives."""
    term: str = ""
    """A pattern, in lower case, for the words that it explains. The rest of the manuscript must use them."""
    abridges: bool = False
    """Whether details say the same in full, so that the supplement does not need it."""


Methods = Iterable[Text | MethodSentence]
"""Bare text always stands in the manuscript."""


class Shown(NamedTuple):
    """What the manuscript holds, apart from its methods."""

    names: Collection[str]
    """Of its sections, tables and figures."""
    text: str
    """In lower case."""
    columns: Collection[str] = ()
    """The titles of its tables' columns."""

    def needs(self, sentence: MethodSentence) -> bool:
        placed = sentence.section == ALWAYS or sentence.section in self.names
        return placed and re.search(sentence.term, self.text) is not None


def shown_in(sections: Mapping[str, Sequence[Block]]) -> Shown:
    blocks = [block for name, content in sections.items() if name != ALWAYS for block in content]
    names = {name for name, content in sections.items() if len(content) > 1}
    names |= {block.key for block in blocks if isinstance(block, Table | Figure)}
    columns = {plain_text(column.title) for block in blocks if isinstance(block, Table) for column in block.columns}
    return Shown(names, " ".join(plain_text(text) for block in blocks for text in _texts(block)).lower(), columns)


def _texts(block: Block) -> Sequence[Text]:
    match block:
        case Paragraph():
            return [block.text]
        case Bullets():
            return [item.text for item in block.items]
        case Figure():
            return [block.caption]
        case Table():
            titles = [text for column in block.columns for text in (column.group, column.title)]
            return [block.caption, *titles, *(row.cells[0] for row in block.rows), *block.notes]
        case _:
            return []


def tagged(sentences: Methods) -> Iterator[MethodSentence]:
    """Without the empty ones."""
    for sentence in sentences:
        sentence = sentence if isinstance(sentence, MethodSentence) else MethodSentence(sentence)
        if sentence.text:
            yield sentence


def of_section(section: str | None, sentences: Methods) -> Iterator[MethodSentence]:
    """Gives the section those that have none yet."""
    return (replace(one, section=section) if one.section == ALWAYS else one for one in tagged(sentences))


def detail(text: Text) -> MethodSentence:
    return MethodSentence(text, None)


def explaining(term: str, text: Text) -> MethodSentence:
    return MethodSentence(text, term=term)


def abridged(brief: Text, full: Text, term: str = "") -> Iterator[MethodSentence]:
    """One for the manuscript and one for the supplement."""
    differs = plain_text(brief) != plain_text(full)
    yield MethodSentence(brief, term=term, abridges=differs)
    if differs:
        yield detail(full)
