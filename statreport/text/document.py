"""A document: a handful of block types, with no markup in them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal

from statreport.text.bibliography import Source


@dataclass(frozen=True)
class Tied:
    """Words that stay on one line, such as those of "p = 0.03"."""

    words: tuple[str, ...]

    def spelt(self, tie: str = " ") -> str:
        return tie.join(self.words)


@dataclass(frozen=True)
class Interval:
    lower: str
    upper: str
    bracketed: bool = False
    """Whether it is written "[a, b]", which needs no parentheses around it."""

    def spelt(self, tie: str = " ") -> str:
        return f"[{self.lower},{tie}{self.upper}]" if self.bracketed else tie.join((self.lower, "to", self.upper))

    def enclosed(self) -> "Text":
        return self if self.bracketed else ("(", self, ")")


@dataclass(frozen=True)
class WithInterval:
    """As in "2.33 (95% CI 1.06 to 5.29)". It is short enough for one line; a narrow cell may give it two."""

    estimate: str
    interval: Interval
    label: str = ""

    def spelt(self, tie: str = " ") -> str:
        if self.interval.bracketed and not self.label:
            return f"{self.estimate} {self.interval.spelt(tie)}"
        label = f"{self.label} " if self.label else ""
        return f"{self.estimate} ({label}{self.interval.spelt(tie)})"


@dataclass(frozen=True)
class Span:
    """Text in a style. Spans do not nest."""

    text: "Text"
    strong: bool = False
    emphasis: bool = False
    code: bool = False
    link: str = ""


@dataclass(frozen=True)
class Pointer:
    """Becomes " (Table 2)" once blocks are numbered, or nothing if that block is not shown."""

    key: str
    sentence: str = ""
    """One that only sends the reader there, without its full stop. It is left out with the block.
    The number stands in brackets at its end, or in place of "{label}"."""


@dataclass(frozen=True)
class Citation:
    """The sources of the words before it. Only a paragraph of a whole report shows it."""

    sources: tuple[Source, ...]
    shown: str = ""
    """As in " [3]" or " (Cox 1972)", once the sources are numbered."""


def cite(*sources: Source) -> Citation:
    return Citation(sources)


Unbroken = Tied | Interval | WithInterval
Part = str | Unbroken | Span | Pointer | Citation
Text = Part | tuple["Text", ...]


def parts_of(text: Text) -> Iterator[Part]:
    if isinstance(text, tuple):
        for inner in text:
            yield from parts_of(inner)
    else:
        yield text


def plain_text(text: Text) -> str:
    match text:
        case str():
            return text
        case tuple():
            return "".join(map(plain_text, text))
        case Span():
            return plain_text(text.text)
        case Citation():
            return text.shown
        case Pointer():
            return ""
        case _:
            return text.spelt()


def joined(texts: Iterable[Text], separator: str = " ") -> Text:
    """The texts that are not empty, with the separator between them."""
    parts: list[Text] = []
    for text in filter(None, texts):
        parts += [separator, text] if parts else [text]
    return tuple(parts)


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1
    opens_supplement: bool = False


@dataclass(frozen=True)
class Paragraph:
    text: Text
    role: Literal["", "lead", "warning", "note", "quote", "reference"] = ""


@dataclass(frozen=True)
class Item:
    text: Text
    depth: int = 0
    number: int | None = None


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Item]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Column:
    title: Text
    group: str = ""
    """A heading shared with its neighbours."""
    numeric: bool = True
    centred: bool = False
    """For numbers whose stars and brackets would spoil an alignment on the right."""
    unshared: Literal["leads", "follows", "dropped"] = "leads"
    """Where the `group` goes in a format that cannot share a heading. One that names a statistic follows the title."""


@dataclass(frozen=True)
class Row:
    cells: Sequence[Text]
    depth: int = 0
    strong: bool = False
    banner: bool = False
    """Its one cell heads the rows below."""
    continues: bool = False
    """It belongs to the row above, as standard errors do to their coefficients."""
    ruled: bool = False
    """A line parts it from the rows above."""


@dataclass(frozen=True)
class Table:
    key: str
    caption: Text
    columns: Sequence[Column]
    rows: Sequence[Row]
    notes: Sequence[Text] = ()
    label: str = ""
    label_above: bool = False
    """Whether the label has a line to itself, above the caption."""


@dataclass(frozen=True)
class Figure:
    key: str
    caption: Text
    alt: str
    image: Callable[[str], bytes]
    """The picture as svg, png or pdf."""
    size: tuple[float, float]
    """Width and height in inches."""
    label: str = ""
    drawing: Callable[[], Any] = lambda: None
    """Gives it as a new matplotlib figure."""
    narrow: Callable[[], bytes | None] = lambda: None
    """The picture as svg, laid out for a phone, if it has such a layout."""
    page_of: str = ""
    """The key of the figure that it continues."""


Block = Heading | Paragraph | Bullets | Code | Table | Figure


@dataclass(frozen=True)
class Document:
    title: str
    authors: Sequence[str]
    blocks: Sequence[Block]
    templates: dict[str, str] = field(default_factory=dict)
    """The study's own templates, by name."""

    @property
    def manuscript(self) -> list[Block]:
        return list(takewhile(lambda block: not (isinstance(block, Heading) and block.opens_supplement), self.blocks))

    @property
    def notes(self) -> list[Paragraph]:
        """What the program tells the analyst. They follow one heading, at the start of the supplement."""
        return [block for block in self.blocks if isinstance(block, Paragraph) and block.role in ("warning", "note")]

    @property
    def supplement(self) -> list[Block]:
        return list(self.blocks[len(self.manuscript) :])
