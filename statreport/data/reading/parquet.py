"""Parquet: one file, or a folder of parts."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from statreport.data.reading.frames import Series, from_arrow, table_from_columns, without_order
from statreport.data.reading.past_memory import refuse_past_memory
from statreport.data.reading.table import SourceTable, Wanted
from statreport.data.reading.unpacking import refuse_too_many_cells
from statreport.data.values import number_or_none
from statreport.errors import StatReportError, listed, quoted
from statreport.study.options import Study

SUFFIXES = (".parquet", ".pq")


def parts_of(folder: Path) -> list[Path]:
    """The files of a folder that holds one Parquet table, without markers such as _SUCCESS; none for another folder."""
    parts = []
    for path in folder.rglob("*"):
        if path.is_file() and not any(name.startswith(("_", ".")) for name in path.relative_to(folder).parts):
            if path.suffix.lower() not in SUFFIXES and folder.suffix.lower() not in SUFFIXES:
                return []
            parts.append(path)
    return sorted(parts, key=Path.as_posix)


def open_dataset(path: Path) -> tuple[Any, list[str]]:
    """Arrow's dataset, under a schema that holds those of all its parts; and the names of its columns."""
    try:
        import pyarrow
        from pyarrow import dataset
    except ImportError:
        raise StatReportError('Parquet needs pyarrow: install statreport with its extra "[parquet]".') from None
    partitioning = _partitioning(path) if path.is_dir() else None
    source = dataset.dataset(path, format="parquet", partitioning=partitioning)
    parts = list(source.get_fragments())
    for part in parts:
        if odd := set(part.physical_schema.names) ^ set(parts[0].physical_schema.names):
            raise StatReportError(
                f"The files in {path.name} are not parts of one table: {Path(parts[0].path).name} and "
                f"{Path(part.path).name} differ in the columns {quoted(sorted(odd), 5)}. Name one file."
            )
    # A column may be whole numbers, or empty, in the first part alone.
    schemas = [source.schema, *(part.physical_schema for part in parts)]
    try:
        schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
    except pyarrow.ArrowException:
        raise _unlike_types(path, parts) from None
    source = dataset.dataset(path, schema, format="parquet", partitioning=partitioning)
    return source, [name for name in source.schema.names if not name.startswith("__index_level_")]


def _unlike_types(folder: Path, parts: list[Any]) -> StatReportError:
    import pyarrow

    fault = "their columns have different types"
    for name in reversed(parts[0].physical_schema.names):
        files = {part.physical_schema.field(name).type: Path(part.path).name for part in reversed(parts)}
        try:
            pyarrow.unify_schemas([pyarrow.schema([(name, kind)]) for kind in files], promote_options="permissive")
        except pyarrow.ArrowException:
            fault = f"{name} is {listed(f'{kind} in {file}' for kind, file in files.items())}"
    return StatReportError(f"The files in {folder.name} are not parts of one table: {fault}. Store it as one type.")


def read_parquet(path: Path, wanted: Wanted, study: Study) -> SourceTable:
    source, header = open_dataset(path)
    schema = source.schema
    places = wanted.locate(header, path.name)
    length = source.count_rows()
    refuse_past_memory(length, len(places), path.name)
    refuse_too_many_cells(length, len(places), path.name)
    keys = set(header) - set(next(iter(source.get_fragments())).physical_schema.names)

    def read(positions: list[int], rows: int | None) -> tuple[list[Series], int]:
        names = [header[position] for position in positions]
        part = source.to_table(columns=names) if rows is None else source.head(rows, columns=names)
        columns = [from_arrow(part[name], name, schema) for name in names]
        return [_codes_kept_apart(column) if column.name in keys else column for column in columns], length

    return replace(table_from_columns(header, places, read, path.name, "Parquet"), index=None)


def _partitioning(folder: Path) -> Any:
    """A column that subfolders give is whole numbers only if all are written plainly, which 01 is not."""
    import pyarrow
    from pyarrow import dataset

    inferred = dataset.dataset(folder, format="parquet", partitioning="hive")
    stored = next(iter(inferred.get_fragments())).physical_schema
    names = [name.partition("=") for part in parts_of(folder) for name in part.relative_to(folder).parts[:-1]]
    padded = {key for key, _, value in names if re.fullmatch(r"-?0\d+", value)}
    given = {key for key, equals, _ in names if equals} | (set(inferred.schema.names) - set(stored.names))
    fields = [key.with_type(pyarrow.string()) if key.name in padded else key for key in inferred.schema]
    fields = [stored.field(key.name) if key.name in stored.names else key for key in fields if key.name in given]
    return dataset.partitioning(pyarrow.schema(fields), flavor="hive")


def _codes_kept_apart(series: Series) -> Series:
    """Subfolders such as site=01 and site=1 are two groups, so their column is no quantity."""
    numbers = [number_or_none(str(value)) for value in series.dropna().unique()]
    if None in numbers or len(set(numbers)) == len(numbers):
        return series
    return without_order(series.astype("category"))
