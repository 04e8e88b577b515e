"""How every table is set: its number above an italic title, symbols for headings, and "Note." before its notes."""

import re
from collections.abc import Collection
from dataclasses import replace

from statreport.report.number_format import NumberFormat
from statreport.text.document import Span, Table, Text

HEADINGS = {
    **{name: ("", name) for name in ("p", "df", "F", "N", "n", "SD", "SE", "t", "z", "R²")},
    **{f"{words}p": (words, "p") for words in ("Holm ", "Adjusted ")},
    "Mean": ("", "M"),
    "Cohen's d": ("Cohen's ", "d"),
}
"""The program's headings that are or end in a symbol."""
ABBREVIATED = re.compile(r"\b(CI|SD|SE|IQR|OR|HR): ")
DEFINED_SYMBOL = re.compile(r"\b(SD|SE|N)(?= = )")


def dressed(table: Table, numbers: NumberFormat, authors_words: Collection[str]) -> Table:
    def heading(title: Text) -> Text:
        if not isinstance(title, str) or title not in HEADINGS or title in authors_words:
            return title
        words, symbol = HEADINGS[title]
        return (words, numbers.symbol(symbol))

    def defining(note: str) -> Text:
        parts = DEFINED_SYMBOL.split(ABBREVIATED.sub(r"\1 = ", note))
        return tuple(numbers.symbol(part) if place % 2 else part for place, part in enumerate(parts))

    notes = [defining(note) if isinstance(note, str) else note for note in table.notes if note]
    return replace(
        table,
        caption=table.caption and Span(table.caption, emphasis=True),
        label_above=True,
        columns=[
            replace(column, title=heading(column.title)) if column.numeric else column for column in table.columns
        ],
        rows=[replace(row, strong=False) for row in table.rows],
        notes=[Span("Note.", emphasis=True), *notes] if notes else [],
    )
