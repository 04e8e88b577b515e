"""Text as runs of one style each, which is how every format writes it."""

from dataclasses import dataclass

from statreport.text.document import Citation, Part, Pointer, Span, Text, Unbroken, parts_of
from statreport.text.typeset import one_line

NO_BREAK = "\u00a0"


@dataclass(frozen=True)
class TextRun:
    pieces: tuple[str | Unbroken, ...]
    strong: bool = False
    emphasis: bool = False
    code: bool = False
    link: str = ""

    @property
    def text(self) -> str:
        return self._spelt(" ")

    @property
    def tied(self) -> str:
        """Its text, with no-break spaces inside intervals and p-values."""
        return self._spelt(NO_BREAK)

    def _spelt(self, tie: str) -> str:
        return one_line("".join(piece if isinstance(piece, str) else piece.spelt(tie) for piece in self.pieces))


def runs(text: Text) -> list[TextRun]:
    """One for each span, and one for each stretch of text between spans."""
    in_order = []
    unstyled: list[Part] = []
    for part in parts_of(text):
        if isinstance(part, Span):
            styled = TextRun(_pieces(part.text), part.strong, part.emphasis, part.code, part.link)
            in_order += [TextRun(_pieces(tuple(unstyled))), styled]
            unstyled = []
        else:
            unstyled.append(part)
    return [run for run in (*in_order, TextRun(_pieces(tuple(unstyled)))) if run.pieces]


def _pieces(text: Text) -> tuple[str | Unbroken, ...]:
    pieces: list[str | Unbroken] = []
    for part in parts_of(text):
        if isinstance(part, Span):
            pieces += _pieces(part.text)
        elif isinstance(part, Citation):
            pieces += filter(None, [part.shown])
        elif part and not isinstance(part, Pointer):
            pieces.append(part)
    return tuple(pieces)


def split_lines(text: Text) -> list[Text]:
    """A column's title, cut at its line breaks."""
    lines: list[list[Part]] = [[]]
    for part in parts_of(text):
        if isinstance(part, str):
            first, *others = part.split("\n")
            lines[-1].append(first)
            lines += [[other] for other in others]
        else:
            lines[-1].append(part)
    return [tuple(line) for line in lines]
