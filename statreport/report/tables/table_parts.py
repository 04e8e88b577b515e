"""What tables are built from."""

from collections.abc import Container, Iterable
from dataclasses import replace

from statreport.text.document import Column, Row, Table, Text


def stub(title: Text) -> Column:
    """A column of words, such as the first."""
    return Column(title, numeric=False)


def shared_title(title: str, titles: Iterable[str]) -> str:
    """The heading over some columns, unless one's own title has it already, as "Active treatment" has "Treatment"."""
    return "" if any(f" {title.lower()} " in f" {own.lower()} " for own in titles) else title


def in_blocks(blocks: Iterable[tuple[Text, Iterable[Row]]]) -> list[Row]:
    """Blocks of rows, each under its banner if there are several."""
    titled = list(blocks)
    return [row for title, rows in titled for row in [Row([title], banner=True)] * (len(titled) > 1) + list(rows)]


def trimmed(table: Table, always: Container[Text] = ()) -> Table:
    """Without the columns that have nothing in any row, unless their titles are `always` shown."""
    body = [row.cells for row in table.rows if not row.banner]
    kept = [
        place for place, column in enumerate(table.columns) if column.title in always or any(row[place] for row in body)
    ]
    rows = [row if row.banner else replace(row, cells=[row.cells[place] for place in kept]) for row in table.rows]
    return replace(table, columns=[table.columns[place] for place in kept], rows=rows)


def columns_of(first: Text, *titles: Text) -> list[Column]:
    return [stub(first), *map(Column, titles)]
