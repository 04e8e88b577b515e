"""Compressed files, and how far they may grow."""

import bz2
import gzip
import lzma
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

from statreport import limits
from statreport.errors import StatReportError

OPENERS: dict[str, Callable[..., IO[Any]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ARCHIVES = (".zip", ".tar", ".tgz", ".7z", ".rar", ".zst")
PIECE = 1 << 20
SAVE_AS_TEXT = "Save the rows of data as CSV, and name that file."


def opened(path: Path, mode: str, **options: Any) -> IO[Any]:
    """The open file. A compressed one is unpacked as it is read."""
    return OPENERS.get(path.suffix.lower(), open)(path, mode, **options)


def allowed_bytes(path: Path) -> int:
    return max(limits.UNPACKED_BYTES, limits.UNPACKED_RATIO * path.stat().st_size)


def workbook_limit(path: Path) -> int:
    """The most bytes that it may unpack to. Unlike a text file, a workbook is held in memory whole."""
    return min(allowed_bytes(path), limits.WORKBOOK_BYTES)


def refuse_swollen_text(path: Path) -> None:
    """Compressed text does not state its size, so it is unpacked as far as the limit, and nothing is kept."""
    if path.suffix.lower() not in OPENERS:
        return
    left = limit = allowed_bytes(path)
    with opened(path, "rb") as file:
        for piece in iter(partial(file.read, PIECE), b""):
            if (left := left - len(piece)) < 0:
                raise too_large(path, limit, "Unpack it yourself, and name the text file.")


def refuse_swollen_workbook(path: Path) -> None:
    if not zipfile.is_zipfile(path):
        return
    limit = workbook_limit(path)
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > limit:
            raise too_large(path, limit)


def too_large(path: Path, limit: int, remedy: str = SAVE_AS_TEXT) -> StatReportError:
    return StatReportError(
        f"{path.name} would grow from {path.stat().st_size / 1e6:,.1f} MB to more than {limit / 1e6:,.0f} MB when "
        f"unpacked, which is the limit for a file of its size. {remedy}"
    )


def refuse_too_many_cells(rows: int, columns: int, source: str) -> None:
    """Guards against a file that states a vast number of rows, which it may hold in next to no space."""
    if rows * max(columns, 1) > limits.DESIGN_CELLS:
        raise StatReportError(
            f"{source} has {rows:,} rows, which in the columns used is past the limit of {limits.DESIGN_CELLS:,} "
            "cells. Save a file with fewer rows; or for Parquet, set partitioned = true."
        )
