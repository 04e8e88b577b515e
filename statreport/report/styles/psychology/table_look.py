"""How every table is set: its number above an italic title, symbols for headings, and "Note." before its notes."""

import re
from collections.abc import Collection
from dataclasses import replace

from statreport.report.number_format import NumberFormat
from statreport.report.styles.psychology import worded_symbols
from statreport.text.document import Column, Row, Span, Table, Text

HEADINGS = {
    **{name: ("", name) for name in ("p", "df", "F", "N", "n", "SD", "SE", "t", "z", "R²")},
    **{f"{words}p": (words, "p") for words in ("Holm ", "Adjusted ")},
    "Mean": ("", "M"),
    "Cohen's d": ("Cohen's ", "d"),
}
"""The program's headings that are or end in a symbol."""
ABBREVIATED = re.compile(r"\b(CI|SD|SE|IQR|OR|HR): ")
DEFINED_SYMBOL = re.compile(r"\b(SD|SE|N)(?= = )")
COUNT = re.compile(r"(?<=\n)(N)(?= = )")
SUMMARY = re.compile(r"((?<=, mean \()SD(?=\)$)|(?<=, )n(?= \(%\)$))")


def dressed(table: Table, numbers: NumberFormat, authors_words: Collection[str]) -> Table:
    def heading(title: Text) -> Text:
        if not isinstance(title, str) or title in authors_words:
            return title
        if title not in HEADINGS:
            return with_symbols(title, COUNT)
        words, symbol = HEADINGS[title]
        return (words, numbers.symbol(symbol))

    def with_symbols(text: str, symbols: re.Pattern[str]) -> Text:
        parts = symbols.split(text)
        if len(parts) == 1:
            return text
        return tuple(numbers.symbol(part) if place % 2 else part for place, part in enumerate(parts))

    def defining(note: str) -> Text:
        note = note.replace("median (first to third quartile)", "median [first quartile, third quartile]")
        return with_symbols(ABBREVIATED.sub(r"\1 = ", note), DEFINED_SYMBOL)

    def stub(label: str) -> Text:
        return with_symbols(label.replace("median (Q1 to Q3)", "median [Q1, Q3]"), SUMMARY)

    def headed(column: Column) -> Column:
        return replace(column, title=heading(column.title), group=column.group.replace("(N = ", "(N\u00a0=\u00a0"))

    def plain_row(row: Row) -> Row:
        cells = [stub(cell) if isinstance(cell, str) else cell for cell in row.cells[:1]]
        return replace(row, cells=[*cells, *row.cells[1:]], strong=False)

    notes = [defining(note) if isinstance(note, str) else note for note in table.notes if note]
    notes = [worded_symbols.with_symbols(note, numbers, authors_words) for note in notes]
    return replace(
        table,
        caption=table.caption and Span(table.caption, emphasis=True),
        label_above=True,
        columns=[headed(column) if column.numeric else column for column in table.columns],
        rows=list(map(plain_row, table.rows)),
        notes=[Span("Note.", emphasis=True), *notes] if notes else [],
    )
