"""Refusing a file that would not fit in memory, before it is read."""

import os
from contextlib import suppress
from pathlib import Path

from statreport.data.reading.unpacking import OPENERS, PIECE
from statreport.errors import StatReportError

BYTES_A_CELL = 24
"""The least that an analysis holds: a number as it was read, in the design, and in work on it."""
CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))


def memory_bytes() -> float:
    """The machine's, or its container's; infinite where the system does not say."""
    sizes = [float("inf")]
    with suppress(AttributeError, ValueError, OSError):
        sizes.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for limit in CONTAINER_LIMITS:
        with suppress(ValueError, OSError):
            sizes.append(int(limit.read_text()))
    return min(size for size in sizes if size > 0)


def refuse_past_memory(rows: int, columns: int, source: str) -> None:
    _refuse(rows * columns * BYTES_A_CELL, f"{source} has {rows:,} rows, which in the columns used", "Set")


def refuse_large_file(path: Path, columns: int | None) -> None:
    """Of plain text, so many `columns` are kept, and its first lines tell the number of all. Any other is whole."""
    needed = size = path.stat().st_size
    if columns is not None and size > PIECE and path.suffix.lower() not in OPENERS:
        with path.open("rb") as file:
            needed = size * file.read(PIECE).count(b"\n") // PIECE * columns * BYTES_A_CELL
    _refuse(needed, f"{path.name} has {size / 1e9:,.1f} GB, which", "Save it as a folder of Parquet files, and set")


def _refuse(needed: int, subject: str, remedy: str) -> None:
    if needed > (memory := memory_bytes()):
        raise StatReportError(
            f"{subject} would take about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{memory / 1e9:,.1f} GB. {remedy} partitioned = true, which reads a part at a time."
        )
