"""Spelling out the citations of a document, and listing their sources after the manuscript and the supplement."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from statreport.report.citation_forms import AUTHOR_YEAR, CitationForm
from statreport.report.numbering import ENDS_IN_A_FUNCTION
from statreport.report.style import Style
from statreport.text.bibliography import Source
from statreport.text.document import Block, Bullets, Citation, Document, Heading, Item, Paragraph, Text, parts_of

AUTHORS_LIST = re.compile(r"(\d+\.?\s*)?(references|bibliography|(works|literature) cited)\W*$", re.IGNORECASE)


def with_references(document: Document, style: Style) -> Document:
    form, title = style.citations, "References"
    if any(isinstance(block, Heading) and AUTHORS_LIST.match(block.text) for block in document.blocks):
        # Our numbers would be taken for those of the author's list.
        form, title = form if form.mention else AUTHOR_YEAR, "References for the methods"
    citer = _Citer(form)
    manuscript = citer.cited(document.manuscript, title)
    supplement = citer.cited(document.supplement, "Further references" if citer.sources else title)
    return replace(document, blocks=[*manuscript, *supplement])


def alphabetical(sources: Iterable[Source]) -> list[Source]:
    def place(source: Source) -> tuple[list[str], int]:
        return [surname.casefold() for surname, _ in source.value.authors], source.value.year

    return sorted(sources, key=place)


@dataclass
class _Citer:
    form: CitationForm
    sources: dict[Source, int] = field(default_factory=dict)
    """The number of each that has been cited, in order of first use."""

    def cited(self, blocks: Sequence[Block], title: str) -> list[Block]:
        """The blocks, then a list of the sources that they are the first to cite. Tables cite none."""
        known = len(self.sources)
        blocks = [
            replace(block, text=self._spelt(block.text)) if isinstance(block, Paragraph) else block for block in blocks
        ]
        new = list(self.sources)[known:]
        return [*blocks, Heading(title), *self._entries(new)] if new else blocks

    def _entries(self, sources: Sequence[Source]) -> list[Block]:
        if self.form.mention:
            return [Paragraph(self.form.entry(source.value), "reference") for source in alphabetical(sources)]
        return [Bullets([Item(self.form.entry(source.value), number=self.sources[source]) for source in sources])]

    def _spelt(self, text: Text) -> Text:
        if not any(isinstance(part, Citation) for part in parts_of(text)):
            return text
        parts: list[Text] = []
        for part in filter(None, parts_of(text)):
            if not isinstance(part, Citation):
                parts.append(part)
            elif part.sources:
                parts[-1:] = self._after(parts[-1] if parts else "", part)
        return tuple(parts)

    def _after(self, last: Text, citation: Citation) -> list[Text]:
        """The citation after the words that it supports. Names join any aside that those end with."""
        numbers = {self.sources.setdefault(source, len(self.sources) + 1) for source in citation.sources}
        if not (mention := self.form.mention):
            return [last, replace(citation, shown=f" [{', '.join(map(str, sorted(numbers)))}]")]
        names = "; ".join(mention(source.value) for source in alphabetical(set(citation.sources)))
        if isinstance(last, str) and last.endswith(")") and not ENDS_IN_A_FUNCTION.search(last):
            return [last[:-1], replace(citation, shown=f"; {names}"), ")"]
        return [last, replace(citation, shown=f" ({names})")]
