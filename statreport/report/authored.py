"""The author's Markdown as blocks. Placeholders are filled after parsing, so that no label is read as markup."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from statreport.errors import StatReportError, shortened
from statreport.report.placeholders import Display, Placeholders, resolve
from statreport.text.document import (
    Block,
    Bullets,
    Code,
    Column,
    Figure,
    Heading,
    Item,
    Paragraph,
    Row,
    Span,
    Table,
    Text,
    plain_text,
)

PLACEHOLDER = re.compile(r"(?<!\\)\{\{((?:(?!\{\{)[^\n])*?)\}\}")
MARK = re.compile("\ue000(\\d+)\ue001")
OPENING = re.compile(r"(\d+\.?\s*)?(introduction|background|abstract|summary)", re.IGNORECASE)
CLOSING = re.compile(r"(\d+\.?\s*)?(discussion|conclusion|limitation|reference|acknowledg|funding)", re.IGNORECASE)


def authored_sections(text: str, placeholders: Placeholders, generated: Mapping[str, str]) -> dict[str, list[Block]]:
    """The author's blocks, by the name of their section. `generated` has those names by their titles, in lower case.

    What stands under such a title is for that section. Of the rest, everything from the first closing heading, such as
    Discussion, follows the results, and what comes before it precedes them.
    """
    blocks = filled_blocks(text, lambda source: resolve(source, placeholders))
    level = _level_of_sections([block for block in blocks if isinstance(block, Heading)], generated)
    sections: dict[str, list[Block]] = {"introduction": [], "discussion": []}
    own, joins = "introduction", None
    for block in blocks:
        if isinstance(block, Heading) and block.level <= level:
            joins = generated.get(_title(block))
            if joins == "summary" and own == "discussion":  # a closing summary is no abstract
                joins = None
            if joins:
                continue
        if isinstance(block, Heading) and joins:
            block = replace(block, level=min(block.level - level + 1, 3))
        elif isinstance(block, Heading) and CLOSING.match(block.text):
            own = "discussion"
        sections.setdefault(joins or own, []).append(block)
    return sections | {name: _promoted(sections[name]) for name in ("introduction", "discussion")}


def _title(heading: Heading) -> str:
    return re.sub(r"^\d+\.?\s*", "", heading.text).strip(" .:").lower()


def _level_of_sections(headings: Sequence[Heading], generated: Mapping[str, str]) -> int:
    """The highest, apart from that of a title over the whole text."""
    first = headings[0] if headings else None
    if first and not (_title(first) in generated or OPENING.match(first.text) or CLOSING.match(first.text)):
        return min((heading.level for heading in headings[1:]), default=first.level)
    return min((heading.level for heading in headings), default=1)


def filled_blocks(text: str, fill: Callable[[str], Text | Display]) -> list[Block]:
    """`fill` gives a placeholder's value from its source. One error lists all that it refuses."""
    reader = _MarkdownReader(text, fill)
    blocks = list(reader.blocks())
    if reader.mistakes:
        raise StatReportError(
            "\n- ".join(["The author's text has placeholders that cannot be filled:", *reader.mistakes])
        )
    return blocks


def _promoted(blocks: list[Block]) -> list[Block]:
    """The blocks, with their highest heading at the level of a section."""
    top = min((block.level for block in blocks if isinstance(block, Heading)), default=1)
    return [
        replace(block, level=min(block.level - top + 1, 3)) if isinstance(block, Heading) else block for block in blocks
    ]


class _MarkdownReader:
    def __init__(self, text: str, fill: Callable[[str], Text | Display]) -> None:
        self.fill = fill
        self.text = text.replace("\ue000", "")
        self.sources: list[re.Match[str]] = []
        self.mistakes: list[str] = []
        self.displays: list[Display] = []

    def _mark(self, match: re.Match[str]) -> str:
        self.sources.append(match)
        return f"\ue000{len(self.sources) - 1}\ue001"

    def _literal(self, text: str) -> str:
        return MARK.sub(lambda mark: self.sources[int(mark[1])][0], text)

    def _filled(self, text: str) -> Text:
        pieces = MARK.split(text)  # text and the numbers of marks, by turns
        return tuple(
            self._value(self.sources[int(piece)]) if place % 2 else piece for place, piece in enumerate(pieces)
        )

    def _value(self, source: re.Match[str]) -> Text:
        try:
            value = self.fill(source[1])
        except StatReportError as failure:
            line = self.text.count("\n", 0, source.start()) + 1
            self.mistakes.append(f"line {line}, {shortened(source[0])}: {failure}")
            return ""
        if not isinstance(value, Table | Figure):
            return value
        self.displays.append(value)
        return ""

    def _spans(self, token: Any) -> tuple[Span, ...]:
        spans = []
        style = Span("")
        for child in token.children:
            kind, _, edge = child.type.partition("_")
            if kind == "strong":
                style = replace(style, strong=edge == "open")
            elif kind == "em":
                style = replace(style, emphasis=edge == "open")
            elif kind == "link":
                target = str(child.attrs.get("href", ""))
                style = replace(style, link=target if re.match("https?://|mailto:", target) else "")
            elif kind == "code":
                spans.append(replace(style, text=self._literal(child.content), code=True))
            else:
                spans.append(replace(style, text=" " if kind.endswith("break") else self._filled(child.content)))
        return tuple(spans)

    def blocks(self) -> Iterator[Block]:
        from markdown_it import MarkdownIt

        tokens = MarkdownIt("commonmark", {"html": False}).enable("table").parse(PLACEHOLDER.sub(self._mark, self.text))
        group: list[Any] = []
        for token in tokens:
            group.append(token)
            if token.level == 0 and token.nesting <= 0:
                yield from self._block(group)
                yield from self.displays
                group = []
                self.displays = []

    def _block(self, tokens: Sequence[Any]) -> Iterator[Block]:
        first = tokens[0]
        if first.type == "heading_open":
            yield Heading(plain_text(self._spans(tokens[1])), int(first.tag[1]))
        elif first.type.endswith("list_open"):
            yield Bullets(list(self._items(tokens)))
        elif first.type == "table_open":
            cells = [tuple(span.text for span in self._spans(token)) for token in tokens if token.type == "inline"]
            width = sum(token.type == "th_open" for token in tokens)
            rows = [Row(cells[start : start + width]) for start in range(width, len(cells), width)]
            yield Table("", "", [Column(title, numeric=False) for title in cells[:width]], rows)
        else:
            for token in tokens:
                if token.type in ("fence", "code_block"):
                    yield Code(self._literal(token.content).rstrip())
                elif token.type == "inline" and plain_text(spans := self._spans(token)).strip():
                    yield Paragraph(spans, "quote" if first.type == "blockquote_open" else "")

    def _items(self, tokens: Sequence[Any]) -> Iterator[Item]:
        counters: list[int | None] = []
        for token in tokens:
            if token.type.endswith("list_open"):
                counters.append(int(token.attrs.get("start", 1)) if token.type.startswith("ordered") else None)
            elif token.type.endswith("list_close"):
                counters.pop()
            elif token.type == "list_item_close" and counters[-1] is not None:
                counters[-1] += 1
            elif token.type in ("inline", "fence", "code_block"):
                is_code = token.children is None
                spans = Span(self._literal(token.content), code=True) if is_code else self._spans(token)
                yield Item(spans, min(len(counters) - 1, 3), counters[-1])
