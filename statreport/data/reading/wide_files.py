"""The option `long`: a file with a column for each occasion, read as one with a row for each."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.reading.table import DEFAULT_MISSING, Cells, SourceTable, Wanted, tidy
from statreport.data.values import fold, number_or_none
from statreport.errors import StatReportError, counted, listed
from statreport.study.data_options import LongOptions
from statreport.study.options import Study


def read_long(read: Callable[[Wanted], SourceTable], wanted: Wanted, long: LongOptions, study: Study) -> SourceTable:
    """Each row of the file becomes one for each occasion. The new rows are numbered from 1."""
    _check_lists(long, study)
    members = [column for wide in long.columns.values() for column in wide]
    made = [long.time, *long.columns]
    header = read(Wanted([long.id])).header
    if clash := [name for name in made if fold(name) in map(fold, header)]:
        raise StatReportError(f'long makes "{clash[0]}", which the data have already. Give it a new name.')
    layout = Wanted([long.id, *members]).locate(header, "The wide file")
    names = [*header, *made]
    places = wanted.locate(names, "The data")
    if wanted.everything:  # "." is not to take each occasion's column as well
        occasions = {layout[column] for column in members}
        places = {name: place for name, place in places.items() if name in wanted.names or place not in occasions}
    in_file = [header[place] for place in sorted({*layout.values(), *places.values()}) if place < len(header)]
    wide = read(Wanted(in_file))
    identifiers = wide.cells[header[layout[long.id]]]
    _check_identifiers(identifiers, long.id, wide)

    count, rows = len(long.at), len(wide.row_numbers)

    def column(place: int) -> Cells:
        if place < len(header):
            return _repeated(wide.cells[header[place]], count)
        if names[place] == long.time:
            return _occasions(long.at, rows)
        parts = [wide.cells[header[layout[member]]] for member in long.columns[names[place]]]
        return _interleaved(parts, rows, names[place])

    def glimpse() -> dict[str, Cells]:
        return {name: _repeated(cells, count) for name, cells in wide.glimpse().items()}

    return replace(
        wide,
        header=names,
        cells={name: column(place) for name, place in places.items()},
        row_numbers=range(1, rows * count + 1),
        wide_rows=np.repeat(wide.row_numbers, count),
        index=None,
        labels={name: wide.labels[names[place]] for name, place in places.items() if names[place] in wide.labels},
        glimpse=glimpse,
    )


def _check_lists(long: LongOptions, study: Study) -> None:
    for name, wide in long.columns.items():
        if len(wide) != len(long.at):
            raise StatReportError(
                f"In long, {name} has {counted(len(wide), 'column')}, and at has {len(long.at):,} occasions. Give "
                "one column for each, in the same order."
            )
    members = [column for wide in long.columns.values() for column in wide]
    occasions = [text if (number := number_or_none(text)) is None else str(number) for text in long.at]
    for texts in (occasions, [long.id, long.time, *long.columns, *members]):
        if (twice := pd.Index(map(fold, texts)).duplicated()).any():
            raise StatReportError(f'long has "{texts[int(twice.argmax())]}" twice. Give each a name of its own.')
    stated = study.missing_values if isinstance(study.missing_values, dict) else {}
    codes = {fold(name): set(texts) for name, texts in stated.items()}
    for name, wide in long.columns.items():
        if lost := [column for column in wide if not codes.get(fold(column), set()) <= codes.get(fold(name), set())]:
            raise StatReportError(
                f"missing_values has codes for {lost[0]}, which long makes part of {name}. Give them for {name}."
            )


def _check_identifiers(cells: Cells, name: str, table: SourceTable) -> None:
    values = np.full(len(table.row_numbers), None, object) if cells.numbers is None else cells.numbers.astype(object)
    if cells.codes is not None:
        texts = [None if (text := tidy(cell)) in DEFAULT_MISSING else text for cell in cells.texts]
        values = np.where(cells.codes >= 0, np.array([*texts, None], object)[cells.codes], values)
    for wrong, fault in ((pd.isna(values), "is missing"), (pd.Index(values).duplicated(), "repeats an earlier value")):
        if wrong.any():
            numbers = np.asarray(table.row_numbers)[wrong].tolist()
            raise StatReportError(
                f"In long, the id {name} {fault} in {counted(len(numbers), 'row')} (row {listed(numbers, 5)}). A wide "
                "file has one row for each id. Correct those; or if the file is long already, leave long out."
            )


def _repeated(cells: Cells, count: int) -> Cells:
    def repeat(values: Array | None) -> Array | None:
        return None if values is None else np.repeat(values, count)

    return replace(cells, numbers=repeat(cells.numbers), codes=repeat(cells.codes))


def _occasions(at: Sequence[str], rows: int) -> Cells:
    """Numbers as they are; texts as the labels of 1, 2, 3, which keeps their order."""
    numbers = list(map(number_or_none, at))
    if None not in numbers:
        return Cells(np.tile(np.array(numbers, float), rows))
    codes = np.arange(1.0, len(at) + 1)
    return Cells(np.tile(codes, rows), value_labels=dict(zip(codes.tolist(), at, strict=True)))


def _interleaved(parts: Sequence[Cells], rows: int, name: str) -> Cells:
    """One column from one for each occasion, with the cells of a row of the file together."""
    stored = [part.numbers for part in parts if part.numbers is not None and not pd.isna(part.numbers).all()]
    dated = [numbers.dtype.kind == "M" for numbers in stored]
    if any(dated) and (not all(dated) or any(any(map(tidy, part.texts)) for part in parts)):
        raise StatReportError(f"In long, only some columns of {name} are stored as dates. Store them all alike.")
    for kind in ("value_labels", "text_labels"):
        labels = {pair for part in parts for pair in getattr(part, kind).items()}
        if len(dict(labels)) < len(labels):
            raise StatReportError(f"In long, the columns of {name} label one code differently. Code them all alike.")
    numbers = np.full((rows, len(parts)), np.nan).astype(stored[0].dtype if any(dated) else float)
    codes = np.full((rows, len(parts)), -1, np.int32)
    texts: dict[str, int] = {}
    for place, part in enumerate(parts):
        if any(part.numbers is known for known in stored):
            numbers[:, place] = part.numbers
        if part.codes is not None:
            codes[:, place] = np.array([*(texts.setdefault(text, len(texts)) for text in part.texts), -1])[part.codes]
    has_texts = bool(texts) and not any(dated)
    return Cells(
        numbers.ravel() if stored or not has_texts else None,
        codes.ravel() if has_texts else None,
        list(texts),
        declared=all(part.declared for part in parts),
        ordered=all(part.ordered and list(part.texts) == list(texts) for part in parts),
        value_labels={code: label for part in parts for code, label in part.value_labels.items()},
        text_labels={code: label for part in parts for code, label in part.text_labels.items()},
        period=parts[0].period,
    )
