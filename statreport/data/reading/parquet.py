"""Parquet: one file, or a folder of parts."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from statreport.data.reading.frames import Series, from_arrow, table_from_columns, without_order
from statreport.data.reading.part_orders import merged_order
from statreport.data.reading.past_memory import refuse_past_memory
from statreport.data.reading.table import SourceTable, Wanted
from statreport.data.reading.unpacking import refuse_too_many_cells
from statreport.data.values import number_or_none
from statreport.errors import StatReportError, listed, quoted
from statreport.study.options import Study

SUFFIXES = (".parquet", ".pq", ".parq")
MARK = b"PAR1"
HIDDEN = ("_", ".")


def is_parquet(path: Path) -> bool:
    """By its suffix, or by the mark at both its ends."""
    if not path.is_file():
        return False
    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        with path.open("rb") as file:
            first = file.read(len(MARK))
            file.seek(-len(MARK), os.SEEK_END)
            return first == file.read() == MARK
    except OSError:
        return False


def _files_in(folder: Path) -> Iterator[Path]:
    """Those that Arrow would read: through links, and without markers such as _SUCCESS."""
    for path in sorted(folder.iterdir()):
        if not path.name.startswith(HIDDEN):
            yield from _files_in(path) if path.is_dir() else [path]


def parts_of(folder: Path) -> list[Path]:
    """The files of a folder that holds one Parquet table; none for another folder."""
    return [] if stray_in(folder) else sorted(_files_in(folder), key=Path.as_posix)


def stray_in(folder: Path) -> Path | None:
    """The first file that is not Parquet."""
    return next((path for path in _files_in(folder) if not is_parquet(path)), None)


def name_in(source: Path, part: str | Path) -> str:
    """With its subfolders, since the files in each often have the same names."""
    return Path(part).relative_to(source).as_posix() if source.is_dir() else source.name


def _refuse_hidden_parts(folder: Path) -> None:
    """Arrow passes over any name that starts with _, though it holds rows."""
    for parent in sorted({folder, *(part.parent for part in _files_in(folder))}):
        for path in sorted(parent.glob("_*")):
            if "=" in path.name if path.is_dir() else is_parquet(path) and not path.name.endswith("_metadata"):
                raise StatReportError(
                    f'In {folder.name}, {name_in(folder, path)} would not be read, since its name starts with "_". '
                    "Rename it, or move it out of the folder."
                )


def open_dataset(path: Path) -> tuple[Any, list[str]]:
    """Arrow's dataset, under a schema that holds those of all its parts; and the names of its columns."""
    try:
        import pyarrow
        from pyarrow import dataset
    except ImportError:
        raise StatReportError('Parquet needs pyarrow: install statreport with its extra "[parquet]".') from None
    partitioning = None
    if path.is_dir():
        _refuse_hidden_parts(path)
        partitioning = _partitioning(path)
    source = dataset.dataset(path, format="parquet", partitioning=partitioning)
    parts = list(source.get_fragments())
    _refuse_unlike_columns(path, parts)
    # A column may be whole numbers, or empty, in the first part alone.
    schemas = [source.schema, *(part.physical_schema for part in parts)]
    try:
        schema = pyarrow.unify_schemas(schemas, promote_options="permissive")
    except pyarrow.ArrowException:
        raise _unlike_types(path, parts) from None
    source = dataset.dataset(path, schema, format="parquet", partitioning=partitioning)
    return source, [name for name in source.schema.names if not name.startswith("__index_level_")]


def _refuse_unlike_columns(folder: Path, parts: list[Any]) -> None:
    columns = {part.path: set(part.physical_schema.names) for part in parts}
    every = set[str]().union(*columns.values())
    if odd := sorted(every.difference(every.intersection(*columns.values()))):
        lacking = [name_in(folder, file) for file, names in columns.items() if odd[0] not in names]
        having = [name_in(folder, file) for file, names in columns.items() if odd[0] in names]
        others = f" They also differ in {quoted(odd[1:], 5)}." if odd[1:] else ""
        raise StatReportError(
            f'The files in {folder.name} are not parts of one table: the column "{odd[0]}" is missing from '
            f"{listed(lacking, 3)}, but is in {listed(having, 3)}.{others} Give every file the same columns, empty "
            "where nothing was recorded; or move out any file that does not belong."
        )


def reading_of(path: Path, source: Any) -> dict[str, Any]:
    """The fields of a `Reading`."""
    reading = {"format": "Parquet", "file": path.name}
    if not path.is_dir():
        return reading
    stored = next(iter(source.get_fragments())).physical_schema.names
    keys = [name for name in source.schema.names if name not in stored]
    return {**reading, "files": len(source.files), **({"folder_columns": keys} if keys else {})}


def _unlike_types(folder: Path, parts: list[Any]) -> StatReportError:
    import pyarrow

    fault = "their columns have different types"
    for name in reversed(parts[0].physical_schema.names):
        files = {part.physical_schema.field(name).type: name_in(folder, part.path) for part in reversed(parts)}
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
    reading = reading_of(path, source)
    keys = reading.get("folder_columns", ())

    def read(positions: list[int], rows: int | None) -> tuple[list[Series], int]:
        names = [header[position] for position in positions]
        part = source.to_table(columns=names) if rows is None else source.head(rows, columns=names)
        columns = [from_arrow(part[name], name, schema) for name in names]
        if rows is None:
            columns = [_in_one_order(column, part[column.name], schema, study) for column in columns]
        return [_codes_kept_apart(column) if column.name in keys else column for column in columns], length

    return replace(table_from_columns(header, places, read, path.name, "Parquet"), index=None, reading=reading)


def _in_one_order(series: Series, column: Any, schema: Any, study: Study) -> Series:
    """Arrow joins the levels of its chunks as they come."""
    import pyarrow

    if not pyarrow.types.is_dictionary(column.type) or column.num_chunks < 2 or series.dtype != "category":
        return series
    first, *others = (chunk.dictionary for chunk in column.chunks)
    if all(first.equals(other) for other in others):
        return series
    chunks = (from_arrow(chunk, str(series.name), schema) for chunk in column.chunks)
    orders = [list(chunk.cat.categories) for chunk in chunks if chunk.dtype == "category"]
    levels = merged_order(str(series.name), orders, bool(series.cat.ordered), study)
    return series.cat.set_categories(list(dict.fromkeys([*levels, *series.cat.categories])))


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
