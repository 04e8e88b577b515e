"""The pieces of a table that workers read: runs of Parquet row groups, or the partitions of a Dask DataFrame."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from statreport import limits
from statreport.core.arrays import spans
from statreport.data.reading import parquet
from statreport.data.reading.frames import from_arrow, is_dask_frame
from statreport.data.reading.part_orders import merged_order
from statreport.data.reading.sources import Data, existing_file, file_digest, folder_digest
from statreport.errors import StatReportError, quoted
from statreport.partitioned.cluster import Cluster, task
from statreport.study.options import Study
from statreport.system.paths import user_path

PIECE_ROWS = 1 << 19
"""Row groups are joined up to so many rows, which are one task."""


class Piece:
    """Consecutive rows."""

    def frames(self, names: Sequence[str], most: int) -> Iterator[pd.DataFrame]:
        """These columns, at `most` so many rows at a time. The index numbers the rows of the whole table from 1."""
        raise NotImplementedError

    def place(self, first: int, last: int) -> str:
        """Where these rows of the whole table lie, in words."""
        return f"rows {first:,} to {last:,}"


@dataclass(frozen=True)
class RowGroups(Piece):
    path: str
    groups: Sequence[int]
    first: int
    schema: Any
    """That of the whole table, to which each file's own types are widened."""
    keys: dict[str, Any]
    """The columns that the file's subfolders give."""
    name: str
    before: int
    """The rows in earlier files."""

    def place(self, first: int, last: int) -> str:
        own = f"{super().place(first - self.before, last - self.before)} of {self.name}"
        return f"{own} ({super().place(first, last)} of the whole table)" if self.before else own

    def frames(self, names: Sequence[str], most: int) -> Iterator[pd.DataFrame]:
        import pyarrow.parquet

        first = self.first
        notes = (self.schema.pandas_metadata or {}).get("columns", [])
        categories = {note.get("field_name") for note in notes if note["pandas_type"] == "categorical"}
        try:
            with pyarrow.parquet.ParquetFile(self.path, buffer_size=1 << 16, pre_buffer=False) as file:
                stored = sorted({*names} & {*file.schema_arrow.names})
                for batch in file.iter_batches(most, self.groups, stored, use_threads=False):
                    columns = {}
                    for name in names:
                        kind = self.schema.field(name).type
                        given = batch[name] if name in stored else pyarrow.repeat(self.keys.get(name), len(batch))
                        given = given if given.type == kind else given.cast(kind)
                        plain = kind == pyarrow.float64() and name not in categories
                        columns[name] = given.to_numpy(False) if plain else from_arrow(given, name, self.schema)
                    yield _numbered(pd.DataFrame(columns, copy=False), first)
                    first += len(batch)
        except (OSError, pyarrow.ArrowException) as failure:
            raise StatReportError(
                f"A worker cannot read {self.path}: {failure}. Every worker needs the files, whole, at that path."
            ) from None


@dataclass(frozen=True)
class Partition(Piece):
    frame: pd.DataFrame
    first: int

    def frames(self, names: Sequence[str], most: int) -> Iterator[pd.DataFrame]:
        if absent := [name for name in names if name not in self.frame.columns]:
            raise StatReportError(
                f"The partition from row {self.first:,} lacks the column {quoted(absent, 5)}. Give all partitions the "
                "same columns."
            )
        for rows in spans(len(self.frame), most):
            yield _numbered(self.frame.iloc[rows][list(names)], self.first + rows.start)


@dataclass(frozen=True)
class Reordered(Piece):
    piece: Piece
    levels: dict[str, list[Any]]
    """Those of the whole table, for each category whose parts differ in them."""

    def frames(self, names: Sequence[str], most: int) -> Iterator[pd.DataFrame]:
        for frame in self.piece.frames(names, most):
            frame = frame.copy(deep=False)
            for name in self.levels.keys() & set(names):
                frame[name] = frame[name].astype("category").cat.set_categories(self.levels[name])
            yield frame

    def place(self, first: int, last: int) -> str:
        return self.piece.place(first, last)


def _numbered(frame: pd.DataFrame, first: int) -> pd.DataFrame:
    frame.index = pd.RangeIndex(first, first + len(frame))
    return frame


@dataclass(frozen=True)
class SplitSource:
    name: str
    pieces: Sequence[Any]
    """Tasks that each give a `Piece`, which is not empty."""
    rows: int
    numeric: dict[str, bool]
    """Every column, and whether it is stored as numbers."""
    categories: Sequence[str]
    """The columns that are stored with their levels."""
    reading: dict[str, Any]
    digest: str


def open_source(data: Data, cluster: Cluster) -> SplitSource:
    source = _of_frame(data, cluster) if is_dask_frame(data) else _of_files(parquet_path(data), cluster)
    if not source.rows:
        raise StatReportError(f"{source.name} has no rows.")
    return source


def in_one_order(source: SplitSource, used: Sequence[str], study: Study, cluster: Cluster) -> SplitSource:
    """With the same levels in every piece, for the categories that are used."""
    if not (names := [name for name in used if name in source.categories]):
        return source
    found = cluster.compute(cluster.calls(partial(_orders, names), [[piece] for piece in source.pieces]))
    levels = {}
    for name in names:
        orders = dict.fromkeys(order for some in found for order in some[name])
        if len(orders) > 1 and None not in orders:
            ordered = any(is_ordered for _, is_ordered in orders)
            levels[name] = merged_order(str(name), [order for order, _ in orders], ordered, study)
    if not levels:
        return source
    shared = cluster.shared(levels)
    return replace(source, pieces=[task(Reordered, piece, shared) for piece in source.pieces])


def _orders(names: Sequence[str], piece: Piece) -> dict[str, list[Any]]:
    """Each column's lists of levels, and whether they are ordered. None stands for those of an identifier."""
    orders: dict[str, dict[Any, None]] = {name: {} for name in names}
    for frame in piece.frames(names, PIECE_ROWS):
        for name in names:
            if isinstance(kind := frame[name].dtype, pd.CategoricalDtype):
                few = len(kind.categories) <= limits.LEVELS
                orders[name][(tuple(kind.categories), kind.ordered) if few else None] = None
    return {name: list(found) for name, found in orders.items()}


def parquet_path(data: Data) -> Path:
    path = existing_file(user_path(data), "data file") if isinstance(data, str | os.PathLike) else None
    if path is None or not (path.is_dir() or parquet.is_parquet(path)):
        given = "a table in memory" if path is None else path.name
        raise StatReportError(
            f"partitioned = true needs Parquet files or a Dask DataFrame, and not {given}. Save the rows as a folder "
            "of Parquet files, or leave partitioned out."
        )
    return path


def _of_files(path: Path, cluster: Cluster) -> SplitSource:
    try:
        table, header = parquet.open_dataset(path.absolute())
    except (OSError, ValueError) as failure:
        raise StatReportError(f"{path.name} cannot be read as Parquet: {failure}. Save it again.") from None
    from pyarrow import dataset, types

    pieces, rows = [], 0
    for part in table.get_fragments():
        keys = dataset.get_partition_keys(part.partition_expression)
        name = parquet.name_in(path.absolute(), part.path)
        piece = partial(RowGroups, part.path, schema=table.schema, keys=keys, name=name, before=rows)
        groups, first = [], rows
        for group in (group for group in part.row_groups if group.num_rows):
            groups.append(group.id)
            rows += group.num_rows
            if rows - first >= PIECE_ROWS:
                pieces.append(piece(groups, first + 1))
                groups, first = [], rows
        pieces += [piece(groups, first + 1)] if groups else []
    files = parquet.parts_of(path) if path.is_dir() else [path]
    digests = cluster.compute([task(_part_digest, file.absolute()) for file in files])
    kinds = {name: table.schema.field(name).type for name in header}
    return SplitSource(
        name=path.name,
        pieces=[cluster.shared(piece) for piece in pieces],
        rows=rows,
        numeric={name: types.is_integer(kind) or types.is_floating(kind) for name, kind in kinds.items()},
        categories=[name for name, kind in kinds.items() if types.is_dictionary(kind)],
        reading=parquet.reading_of(path, table),
        digest=folder_digest(path, digests) if path.is_dir() else digests[0],
    )


def _part_digest(path: Path) -> str:
    try:
        return file_digest(path)
    except OSError as failure:
        raise StatReportError(
            f"A worker cannot read {path}: {failure.strerror}. Every worker needs the files at that path."
        ) from None


def _of_frame(frame: Any, cluster: Cluster) -> SplitSource:
    parts = frame.to_delayed()
    lengths, digests = zip(*cluster.compute([task(_length_and_digest, part) for part in parts]), strict=True)
    firsts = np.cumsum([1, *lengths]).tolist()
    return SplitSource(
        name="The Dask DataFrame",
        pieces=[
            task(Partition, part, first) for part, first, rows in zip(parts, firsts, lengths, strict=False) if rows
        ],
        rows=sum(lengths),
        numeric={name: kind.kind in "iuf" for name, kind in frame.dtypes.items()},
        categories=[name for name, kind in frame.dtypes.items() if isinstance(kind, pd.CategoricalDtype)],
        reading={"format": "DataFrame"},
        digest=hashlib.sha256(b"".join(digests)).hexdigest(),
    )


def _length_and_digest(frame: pd.DataFrame) -> tuple[int, bytes]:
    return len(frame), hashlib.sha256(pd.util.hash_pandas_object(frame, index=False).to_numpy().tobytes()).digest()


def stacked(*frames: pd.DataFrame | None) -> pd.DataFrame:
    """One below the other. Categories stay so, with their levels in the order in which they first come."""
    given = [frame for frame in frames if frame is not None]
    given = [frame for frame in given if len(frame)] or given[:1]
    if len(given) == 1:
        return given[0]
    columns = {}
    for name in given[-1].columns:
        parts = [frame[name] for frame in given]
        if all(isinstance(part.dtype, np.dtype) and part.dtype.kind in "iuf" for part in parts):
            columns[name] = np.concatenate([part.to_numpy() for part in parts])
            continue
        if categories := [part for part in parts if isinstance(part.dtype, pd.CategoricalDtype)]:
            plain = [part.dropna().unique() for part in parts if not isinstance(part.dtype, pd.CategoricalDtype)]
            levels = list(dict.fromkeys(v for some in (*(c.cat.categories for c in categories), *plain) for v in some))
            unsorted = any(list(c.cat.categories) != sorted(c.cat.categories, key=str) for c in categories)
            if not any(isinstance(level, str) for level in levels) and not (unsorted and categories[0].cat.ordered):
                levels.sort()
            kind = pd.CategoricalDtype(levels, categories[0].cat.ordered)
            parts = [part.astype("category").cat.set_categories(kind.categories, kind.ordered) for part in parts]
        columns[name] = pd.concat(parts, ignore_index=True)
    frame = pd.DataFrame(columns, copy=False)
    frame.index = pd.Index(np.concatenate([part.index for part in given]))
    return frame
