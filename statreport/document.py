"""A document: a handful of block types, with no markup in them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Span:
    text: str
    strong: bool = False
    emphasis: bool = False
    code: bool = False
    link: str = ""


@dataclass(frozen=True)
class Pointer:
    """Becomes " (Table 2)" once blocks are numbered, or nothing if that block is not shown."""

    key: str


Text = str | Sequence[str | Span | Pointer]


@dataclass(frozen=True)
class Heading:
    text: str
    level: int = 1


@dataclass(frozen=True)
class Paragraph:
    text: Text
    role: Literal["", "lead", "warning", "quote"] = ""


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
    title: str
    group: str = ""
    """A heading shared with its neighbours."""
    numeric: bool = True


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    depth: int = 0
    strong: bool = False
    banner: bool = False
    """Its one cell heads the rows below."""


@dataclass(frozen=True)
class Table:
    key: str
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    label: str = ""


@dataclass(frozen=True)
class Figure:
    key: str
    caption: str
    alt: str
    image: Callable[[str], bytes]
    """The picture as svg, png or pdf."""
    size: tuple[float, float]
    """Width and height in inches."""
    label: str = ""


Block = Heading | Paragraph | Bullets | Code | Table | Figure


@dataclass(frozen=True)
class Document:
    title: str
    authors: Sequence[str]
    blocks: Sequence[Block]
    templates: dict[str, str] = field(default_factory=dict)
    """The study's own, by name."""
