"""From typed columns to a table: those of a pandas DataFrame, or of any source that can give pandas Series."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from statreport.data.reading.numerals import as_typed
from statreport.data.reading.table import GLIMPSED_ROWS, Cells, SourceTable, Wanted, mixed_cells, tidy, unwanted
from statreport.data.values import EXACT_LIMIT, fold, number_or_none
from statreport.errors import StatReportError
from statreport.study.spellings import level_text

Series: TypeAlias = "pd.Series[Any]"
ReadColumns = Callable[[list[int], int | None], tuple[list[Series], int]]
"""Gives the columns at these positions, in at most so many rows, and the number of rows."""


@dataclass(frozen=True)
class NumberedRows:
    """Some rows of a larger table. The frame's index has their numbers in it."""

    frame: pd.DataFrame

    @property
    def columns(self) -> Any:
        return self.frame.columns


def is_dask_frame(data: object) -> bool:
    return hasattr(data, "to_delayed") and hasattr(data, "columns")


def table_from_columns(
    header: list[str], places: Mapping[str, int], read: ReadColumns, source: str, kind: str = "DataFrame"
) -> SourceTable:
    """The table of any source whose columns have types. `kind` names its format."""
    columns, rows = read(list(places.values()), None)
    if not rows:
        raise StatReportError(f"{source} has no rows.")
    cells = dict(zip(places, map(_cells_of, columns), strict=True))
    table = SourceTable(header, cells, range(1, rows + 1), {"format": kind}, index=pd.RangeIndex(rows))
    table.digest, table.glimpse = partial(_digest, columns), partial(_glimpse, read, unwanted(header, places))
    return table


def _glimpse(read: ReadColumns, places: Mapping[str, int]) -> dict[str, Cells]:
    cells = {}
    for name, column in zip(places, read(list(places.values()), GLIMPSED_ROWS)[0] if places else [], strict=True):
        with suppress(StatReportError):
            cells[name] = _cells_of(column)
    return cells


def table_from_frame(frame: pd.DataFrame, wanted: Wanted, source: str = "The DataFrame") -> SourceTable:
    """A level of the index is a column where it is asked for by name, so "." does not take it; and in the glimpse."""
    frame = _with_levels(frame, wanted.names)
    header = [tidy(str(name)) for name in frame.columns]
    places = wanted.locate(header, source)
    frame = _with_levels(frame, [str(name) for name in frame.index.names])

    def read(positions: list[int], rows: int | None) -> tuple[list[Series], int]:
        # Holding the Series keeps pandas from writing a later edit of the frame into the arrays shared with it.
        return [frame.iloc[:rows, position] for position in positions], len(frame)

    table = table_from_columns([tidy(str(name)) for name in frame.columns], places, read, source)
    return replace(table, header=header, index=frame.index)


def _with_levels(frame: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """The frame with those levels of its index as further columns, unless it has columns of their names."""
    if not any(name is not None for name in frame.index.names):
        return frame
    lacking = set(map(fold, names)) - {fold(tidy(str(name))) for name in frame.columns}
    frame = frame.copy(deep=False)
    for place, name in enumerate(frame.index.names):
        if name is not None and fold(tidy(str(name))) in lacking:
            frame.insert(frame.shape[1], name, frame.index.get_level_values(place), allow_duplicates=True)
    return frame


def _digest(columns: Sequence[Series]) -> str:
    parts = (pd.util.hash_pandas_object(column, index=False).to_numpy().tobytes() for column in columns)
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


def without_order(series: Series) -> Series:
    """Drops an order of levels that nobody chose. Numerals stay categories, sorted; other values become plain."""
    levels = list(series.cat.categories)
    numbers = [number_or_none(str(level)) for level in levels]
    if None in numbers:
        return series.astype(object)
    return series.cat.reorder_categories([level for _, level in sorted(zip(numbers, levels, strict=True))])


def from_arrow(column: Any, name: str, schema: Any = None) -> Series:
    """An Arrow column as pandas'. A dictionary's order counts if it is ordered, or `schema` notes who ordered it."""
    import pyarrow

    exact = {pyarrow.int64(): pd.Int64Dtype(), pyarrow.uint64(): pd.UInt64Dtype()}  # a gap would make them floats
    series = column.to_pandas(types_mapper=exact.get, date_as_object=False).rename(name)
    notes = ((schema and schema.pandas_metadata) or {}).get("columns", [])
    if any(note.get("field_name") == name and note["pandas_type"] == "categorical" for note in notes):
        return series.astype("category")  # Parquet itself keeps categories of text only
    if not pyarrow.types.is_dictionary(column.type) or column.type.ordered:
        return series
    # A factor of R's and an Enum of an older polars have orders that are meant, but not marked.
    if schema and (b"r" in (schema.metadata or {}) or b"_PL_ENUM_VALUES" in (schema.field(name).metadata or {})):
        return series
    return without_order(series)


def _cells_of(series: Series) -> Cells:
    if isinstance(series.dtype, pd.SparseDtype):
        series = pd.Series(np.asarray(series), name=series.name)
    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        texts = [str(level_text(level)) for level in dtype.categories]
        return Cells(codes=series.cat.codes.to_numpy(), texts=texts, declared=True, ordered=bool(dtype.ordered))
    if dtype.kind in "iuf":
        plain = isinstance(dtype, np.dtype)
        numbers = series.to_numpy(float) if plain else series.to_numpy(float, na_value=np.nan)
        if dtype.kind == "f":
            return Cells(as_typed(numbers) if dtype.itemsize == 4 else numbers)
        if not (np.abs(numbers) >= EXACT_LIMIT).any():
            return Cells(numbers)
    if dtype.kind == "M":
        return Cells(pd.to_datetime(series, utc=True).dt.tz_localize(None).to_numpy("datetime64[ms]"))
    if dtype.kind == "c":
        return Cells(codes=np.arange(len(series)), texts=[str(value) for value in series])
    try:
        return mixed_cells(*pd.factorize(series))
    except TypeError:
        raise StatReportError(f'The column "{series.name}" holds lists or tables. Give it one value a cell.') from None
