"""Spreadsheets: choosing the sheet, and its rows."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from statreport.data.reading.data_rows import Row, filled
from statreport.data.reading.dates import is_date, is_duration
from statreport.data.reading.header_and_body import table_from_rows
from statreport.data.reading.sheet_facts import Merge, SheetFacts, inspect_ods, inspect_xlsx
from statreport.data.reading.table import UNCALCULATED, Cells, SourceTable, Wanted
from statreport.data.reading.unpacking import refuse_swollen_workbook
from statreport.data.values import fold
from statreport.errors import StatReportError, nearest, quoted
from statreport.findings.about_files import MergedCells, SheetByNumber, SheetChosen
from statreport.study.options import Study

_ISO_DURATION = re.compile(r"(-?)PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S")
_NEAR_DAY_ZERO = re.compile(r"190[04]-\d\d-\d\d")


def read_workbook(path: Path, wanted: Wanted, study: Study) -> SourceTable:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    refuse_swollen_workbook(path)
    known = inspect_ods(path) if path.suffix.lower() == ".ods" else {}
    spread: dict[str, dict[int, int]] = defaultdict(dict)
    with CalamineWorkbook.from_path(str(path)) as workbook:
        tabs = list(workbook.sheet_names)
        sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if not names:
            raise StatReportError(f"{path.name} holds only charts. Name the workbook with their data.")
        candidates = names if study.sheet is None else [_named_sheet(study.sheet, tabs, names, visible, path.name)]
        rows = {name: _rows(workbook, path, name, known.get(name), spread[name]) for name in candidates}
        heads = {name: list(islice(rows[name], 100)) for name in candidates}
        name = _best_sheet(heads, visible, wanted, path.name)
        reading = {"format": "workbook", "sheet": name}
        table = table_from_rows(chain(heads[name], rows[name]), wanted, study, path.name, reading)
    places = wanted.locate(table.header, path.name)
    if merged := [column for column, place in places.items() if spread[name].get(place, 0) >= table.row_numbers[0]]:
        table.findings.append(MergedCells(columns=merged))
    table.cells = {column: _with_long_times(cells) for column, cells in table.cells.items()}
    if len(candidates) > 1:
        table.findings.append(SheetChosen(sheet=name, hidden=name not in visible))
    elif study.sheet is not None and fold(study.sheet) != fold(name) and tabs.index(name) != visible.index(name):
        table.findings.append(SheetByNumber(number=study.sheet, sheet=name))
    return table


def _named_sheet(asked: str, tabs: Sequence[str], names: Sequence[str], visible: Sequence[str], source: str) -> str:
    by_key = {str(place): name for place, name in enumerate(visible, 1)} | {fold(name): name for name in tabs}
    name = by_key.get(fold(asked))
    if name is None:
        counting = "Hidden sheets and charts have no number. " if len(visible) < len(tabs) and asked.isdigit() else ""
        raise StatReportError(f'{source} has no sheet "{asked}". {counting}{nearest(asked, names)}')
    if name not in names:
        raise StatReportError(f'"{name}" in {source} is a chart, with no cells. Choose {quoted(names, last="or")}.')
    return name


def _best_sheet(heads: dict[str, list[Row]], visible: Sequence[str], wanted: Wanted, source: str) -> str:
    """The sheet with the most of the wanted names in one row; a hidden one only if no other is as good."""
    asked = {fold(name) for name in wanted.names}
    hits = {
        name: max((len(asked & set(map(fold, texts))) + (len(texts) > 1) for texts in map(filled, rows)), default=0)
        for name, rows in heads.items()
    }
    best = [name for name in heads if hits[name] == max(hits.values())]
    best = [name for name in best if name in visible] or best
    if len(best) > 1 and asked and hits[best[0]] > len(asked):
        raise StatReportError(
            f"{source} has these columns on the sheets {quoted(best)}. Choose one with the option sheet."
        )
    return best[0]


def _rows(workbook: Any, path: Path, name: str, facts: SheetFacts | None, spread: dict[int, int]) -> Iterator[Row]:
    """Every row from the first, and every cell from column A. For `spread`, see `_unmerged`."""
    facts = inspect_xlsx(path, name) if path.suffix.lower() in (".xlsx", ".xlsm") else facts or SheetFacts()
    if facts.sparse:
        return _unmerged(_plain_rows(_sparse_rows(path, name), facts), facts.merges, spread)
    has_merges = path.suffix.lower() != ".ods"  # calamine reads none from ODS, whose own are among the facts
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=has_merges)
    merges = facts.merges or (sheet.merged_cell_ranges if has_merges else ())
    return _unmerged(_plain_rows(_dense_rows(sheet), facts), merges, spread)


def _plain_rows(rows: Iterator[Row], facts: SheetFacts) -> Iterator[list[Any]]:
    for index, row in enumerate(rows):
        cells = [] if row.count("") == len(row) else [_cell(value) for value in row]
        for position in facts.uncalculated.get(index, ()):
            cells += [""] * (position + 1 - len(cells))
            cells[position] = UNCALCULATED
        yield cells


def _unmerged(rows: Iterator[list[Any]], merges: Sequence[Merge], spread: dict[int, int]) -> Iterator[Row]:
    """A merged cell's value goes to each row that it spans, unless the row has nothing else.

    `spread` receives, by column, the number of the last row that was so filled.
    """
    starting = defaultdict(list)
    for (top, left), (bottom, _) in merges:
        starting[top].append((left, bottom))
    spanning: list[tuple[int, int, Any]] = []
    for index, cells in enumerate(rows):
        if spanning := [merge for merge in spanning if merge[1] >= index]:
            for position, _, value in spanning if cells else ():
                cells += [""] * (position + 1 - len(cells))
                cells[position] = value
                spread[position] = index + 1
        if index in starting:
            spanning += [(at, end, cells[at]) for at, end in starting[index] if filled(cells[at : at + 1])]
        yield cells


def _dense_rows(sheet: Any) -> Iterator[Row]:
    if sheet.start is not None:
        margin = [""] * sheet.start[1]  # calamine keeps the empty rows above the cells, but not the columns before
        yield from (margin + row for row in sheet.iter_rows())


def _sparse_rows(path: Path, name: str) -> Iterator[list[Any]]:
    """The rows one by one: slower for each cell than calamine, but empty space costs nothing."""
    from openpyxl import load_workbook

    with closing(load_workbook(path, read_only=True, data_only=True)) as workbook:
        sheet = workbook[name]
        sheet.reset_dimensions()
        for row in sheet.iter_rows(values_only=True):
            yield ["" if value is None else value for value in row]


def _cell(value: Any) -> Any:
    if isinstance(value, datetime.timedelta):
        return str(pd.Timedelta(value))
    if isinstance(value, str):  # in an .ods file, calamine leaves a time of 24 hours or more as it is stored
        is_time = value.endswith("S") and _ISO_DURATION.fullmatch(value)
        return _ISO_DURATION.sub(r"\1\2:\3:\4", value) if is_time else value
    return str(value) if isinstance(value, bool | datetime.date | datetime.time) else value


def _with_long_times(cells: Cells) -> Cells:
    """In a format such as h:mm, 24 hours or more come as a date just after the workbook's day zero, in 1900 or 1904."""
    early = [text for text in cells.texts if _NEAR_DAY_ZERO.match(text) and is_date(text)]
    if not early or sum(map(is_date, cells.texts)) > len(early):
        return cells
    if not any(map(is_duration, cells.texts)) and not (max(early) < "1900-03" and any(":" in text for text in early)):
        return cells
    durations = {text: str(pd.Timestamp(text) - _day_zero(text)) for text in early}
    return replace(cells, texts=[durations.get(text, text) for text in cells.texts])


def _day_zero(date: str) -> pd.Timestamp:
    """Spreadsheets count a 29 February 1900."""
    return pd.Timestamp("1904-01-01" if date >= "1904" else "1899-12-30" if date >= "1900-03" else "1899-12-31")
