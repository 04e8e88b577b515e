"""Data in memory that are not pandas': a dict of columns, a polars frame, an Arrow table."""

from collections.abc import Mapping
from typing import Any

import narwhals.stable.v1 as nw
import pandas as pd

from statreport.data.reading.frames import Series, from_arrow, table_from_columns, table_from_frame, without_order
from statreport.data.reading.table import SourceTable, Wanted, tidy
from statreport.errors import StatReportError


def table_from_dict(columns: Mapping[Any, Any], wanted: Wanted) -> SourceTable:
    """A single value stands for a column that is the same in every row."""
    lengths = {
        name: len(values)
        for name, values in columns.items()
        if hasattr(values, "__len__") and not isinstance(values, str)
    }
    if len(set(lengths.values())) > 1:
        shortest, longest = (choose(lengths, key=lengths.__getitem__) for choose in (min, max))
        raise StatReportError(
            f'The column "{longest}" has {lengths[longest]:,} values, and "{shortest}" has {lengths[shortest]:,}. '
            "Give all the same number, with None for a missing value."
        )
    try:
        frame = pd.DataFrame({name: _dict_column(columns[name]) for name in columns}, None if lengths else [0])
    except (ValueError, TypeError) as failure:
        raise StatReportError(f"The dict does not make a table: {failure}. Give each name a list of values.") from None
    return table_from_frame(frame, wanted, "The dict")


def _dict_column(values: Any) -> Any:
    column = values if isinstance(values, pd.Series) else nw.from_native(values, series_only=True, pass_through=True)
    return _as_pandas(column).array if isinstance(column, nw.Series) else values


def as_pandas_frame(data: Any) -> Any:
    """A polars frame or an Arrow table as pandas'; anything else as it is."""
    frame = data if isinstance(data, pd.DataFrame) else nw.from_native(data, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        return data
    schema = data.schema if frame.implementation.is_pyarrow() else None
    return pd.DataFrame({name: _as_pandas(frame.get_column(name), schema) for name in frame.columns})


def table_from_native(data: Any, wanted: Wanted) -> SourceTable:
    """Only the wanted columns are converted, or of a lazy frame, computed."""
    frame = nw.from_native(data, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise StatReportError(
            "The data must be a file's path, a pandas or polars DataFrame, an Arrow table or a dict of columns, not "
            f"{type(data).__name__}."
        )
    names = frame.collect_schema().names()
    header = [tidy(name) for name in names]
    schema = data.schema if frame.implementation.is_pyarrow() else None

    def read(positions: list[int], rows: int | None) -> tuple[list[Series], int]:
        chosen = [names[position] for position in positions]
        part: Any = (frame if rows is None else frame.head(rows)).select(chosen or names[:1])
        part = part.collect() if isinstance(part, nw.LazyFrame) else part
        return [_as_pandas(part.get_column(name), schema) for name in chosen], len(part)

    return table_from_columns(header, wanted.locate(header, "The DataFrame"), read, "The DataFrame")


def _as_pandas(column: Any, schema: Any = None) -> Series:
    """polars' own conversion would need pyarrow. Of its two kinds of category, only an Enum has an order."""
    if column.implementation.is_pyarrow():
        return from_arrow(column.to_native(), column.name, schema)
    if not column.implementation.is_polars():
        return column.to_pandas()
    if column.dtype == nw.Enum:
        levels = column.cat.get_categories().to_list()
        return pd.Series(pd.Categorical(column.to_list(), levels, ordered=True), name=column.name)
    if column.dtype == nw.Categorical:
        return without_order(pd.Series(pd.Categorical(column.to_list()), name=column.name))
    if column.dtype.is_float() or column.dtype == nw.Datetime or column.dtype == nw.Date:
        return pd.Series(column.to_native().to_numpy(), name=column.name)
    if column.dtype == nw.Decimal:
        return pd.Series(column.cast(nw.Float64).to_numpy(), name=column.name)
    if column.dtype.is_integer() and column.dtype not in (nw.Int128, nw.UInt128) and not column.null_count():
        return pd.Series(column.to_numpy(), name=column.name)
    return pd.Series(column.to_list(), dtype=object, name=column.name)
