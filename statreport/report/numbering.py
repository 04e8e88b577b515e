"""Numbering the tables and figures that are shown, and putting those numbers into the text that points at them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from statreport.errors import listed
from statreport.text.document import (
    Block,
    Bullets,
    Figure,
    Heading,
    Paragraph,
    Pointer,
    Table,
    Text,
    WithInterval,
    parts_of,
)

ENDS_IN_A_UNIT = re.compile(r"[^\W\d] \((?!not |none|no )[^()\d\s]+( [^()\d\s]+)?\)$")
"""A bracket of a word or two and no number, such as "(T score)", belongs to a label."""
ENDS_IN_A_FUNCTION = re.compile(r"\w\([^()]*\)+$")
"""As "log(age)" does, whose brackets are no aside."""
DRAWN_AS = {
    "discrimination": "roc-curves",
    "estimates": "forest",
    "observed": "observed-bars",
    "outcomes": "outcomes-forest",
    "risks": "stacked",
    "sensitivity": "sensitivity-forest",
    "subgroups": "subgroups-forest",
}
"""The figure that draws a table's numbers. A pointer to the table cites both."""


def numbered(blocks: Sequence[Block], redirected: Mapping[str, str | None] | None = None) -> list[Block]:
    """`redirected` has, for some keys, the exhibit that pointers lead to instead; or None, where they are dropped."""
    labels = _labels(blocks)
    targets = {key: key for key in labels} | dict(redirected or {})
    pointed = {key: labels[target] for key, target in targets.items() if target in labels}
    for table, figure in DRAWN_AS.items():
        if table in pointed and figure in pointed and (" S" in pointed[table]) == (" S" in pointed[figure]):
            pointed[table] += f" and {pointed[figure]}"
    shown = (
        replace(block, label=labels.get(block.key, "")) if isinstance(block, Table | Figure) else block
        for block in blocks
    )
    return [_labelled(block, pointed) for block in shown]


def _labels(blocks: Sequence[Block]) -> dict[str, str]:
    """The label of each table and figure, by its key. One that is shown twice keeps its first number."""
    counts = Counter[str]()
    labels: dict[str, str] = {}
    prefix = ""
    for block in blocks:
        if isinstance(block, Heading) and block.opens_supplement:
            prefix = "S"
        elif isinstance(block, Table | Figure) and block.key and block.key not in labels:
            series = f"{type(block).__name__} {prefix}"
            counts[series] += 1
            labels[block.key] = f"{series}{counts[series]}"
    return labels


def _labelled(block: Block, labels: Mapping[str, str]) -> Block:
    match block:
        case Paragraph():
            return replace(block, text=_resolved(block.text, labels))
        case Bullets():
            return Bullets([replace(item, text=_resolved(item.text, labels)) for item in block.items])
        case Table():
            notes = [_resolved(note, labels) for note in block.notes]
            caption = _resolved(block.caption, labels)
            return replace(block, caption=caption, notes=notes)
        case Figure():
            return replace(block, caption=_resolved(block.caption, labels))
        case _:
            return block


def _resolved(text: Text, labels: Mapping[str, str]) -> Text:
    if not any(isinstance(part, Pointer) for part in parts_of(text)):
        return text
    parts: list[Text] = []
    unlabelled: Text = ""
    cited: list[str] = []  # by pointers in a row, which share their brackets
    for part in filter(None, parts_of(text)):
        if not isinstance(part, Pointer) or part.sentence:
            cited = []
        if not isinstance(part, Pointer):
            parts.append(part)
        elif part.key in labels and part.sentence:
            told = part.sentence if "{label}" in part.sentence else part.sentence + " ({label})"
            space = " " * (bool(parts) and parts[-1] != " ")
            parts.append(f"{space}{told.replace('{label}', labels[part.key])}.")
        elif part.key in labels:
            unlabelled = unlabelled if cited else parts[-1] if parts else ""
            cited += labels[part.key].split(" and ")
            parts[-1:] = [with_label(unlabelled, together(cited))]
    return tuple(parts)


def together(labels: Iterable[str]) -> str:
    """As in "Tables 4 and 5 and Figure 2". The supplement's are a series of their own."""
    series: dict[str, list[str]] = {}
    for label in dict.fromkeys(labels):
        series.setdefault(label.rstrip("0123456789"), []).append(label.partition(" ")[2])
    told = [
        f"{kind.split()[0]}{'s' * (len(numbers) > 1)} {listed(numbers, len(numbers))}"
        for kind, numbers in series.items()
    ]
    return listed(told, len(told))


def with_label(last: Text, label: str) -> Text:
    """Adds the label in brackets, or inside those that the text ends with."""
    if isinstance(last, WithInterval) and (last.label or not last.interval.bracketed):
        return (f"{last.estimate} ({last.label}{' ' if last.label else ''}", last.interval, f"; {label})")
    if isinstance(last, str) and ENDS_IN_A_UNIT.search(last):
        return f"{last}, as shown in {label}"
    if isinstance(last, str) and last.endswith(")") and not ENDS_IN_A_FUNCTION.search(last):
        return f"{last[:-1]}; {label})"
    return (last, f" ({label})")
