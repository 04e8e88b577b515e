"""The hidden file in an output folder that lets a run reuse the analyses of the one before it.

It serves only the same data, read by the same code, and only if its checksum holds. Otherwise it is ignored.
"""

import hashlib
import json
import os
import platform
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from statreport.analysis.stamping import library_versions
from statreport.analysis.unworded import OF_THE_STUDY
from statreport.data.reading.sources import file_digest
from statreport.errors import StatReportError
from statreport.folder.file_hashes import digest
from statreport.storage.memory import UNREADABLE, Memory
from statreport.storage.plain_values import from_plain, to_plain
from statreport.study.options import Study
from statreport.study.wording import HEEDED, WordRead, noting_reads

FOLDER = ".statreport-reuse"
STORE = "analyses.json"
IGNORE = ".gitignore"
READERS = ("pydantic", "pyarrow", "pyreadstat", "python-calamine", "openpyxl")
"""Libraries that results do not list, but whose versions could change what is read."""
OPENING = b'{"sha256": "%s", "content":\n'
CLOSING = b"}\n"


@cache
def release() -> dict[str, str]:
    """The source stands in too, since it changes between two releases."""
    package = Path(__file__).resolve().parent.parent
    source = hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        source.update(path.read_bytes())
    versions = library_versions() | {"source": source.hexdigest(), "machine": platform.machine()}
    for name in READERS:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions | {"system": platform.system(), "processor": str(np.show_config("dicts").get("SIMD Extensions"))}


@contextmanager
def reusing(output: Path, study: Study, sources: Sequence[Path]) -> Iterator[Memory | None]:
    """If the block succeeds, what it used or made replaces the store. `sources` are the data files."""
    if (stamp := _stamp(study, sources)) is None:
        yield None
        return
    earlier, earlier_reads = _valid_entries(output / FOLDER / STORE, stamp, study)
    memory = Memory(earlier)
    with noting_reads() as reads:
        yield memory
    if not memory.entries or memory.has_news and stamp != _stamp(study, sources):  # the data changed meanwhile
        forget(output)
    elif memory.has_news:
        reused = [key for key, entry in memory.entries.items() if entry is earlier.get(key)]
        is_whole = any(key.startswith(OF_THE_STUDY) for key in reused)
        reads |= {read for read in earlier_reads if reused and (is_whole or read.reaches_fits)}
        content = {
            "stamp": stamp,
            "words": study.model_dump(include=set(HEEDED)),
            "reads": to_plain(sorted(map(tuple, reads), key=repr)),
            "entries": dict(sorted(memory.entries.items())),
        }
        with suppress(OSError):  # the report is written, and only the next run's time is at stake
            _write(output / FOLDER, json.dumps(content, separators=(",", ":"), allow_nan=False).encode())


def forget(output: Path) -> None:
    if not (folder := output / FOLDER).is_symlink():
        with suppress(OSError):
            for name in (STORE, IGNORE):
                (folder / name).unlink(missing_ok=True)
            folder.rmdir()


def _stamp(study: Study, sources: Sequence[Path]) -> dict[str, Any] | None:
    """None where the data cannot be read twice, as from a pipe; or not at all, which the run will explain."""
    try:
        if not all(path.is_file() or path.is_dir() for path in sources):
            return None
        data = [[path.name, file_digest(path)] for path in sources]
    except (OSError, ValueError, StatReportError):
        return None
    # What a cluster's workers take from the words is not noted here.
    words = digest(ascii(study.model_dump(include=set(HEEDED))).encode()) if study.scheduler else None
    return {"release": release(), "data": data, "words": words}


def _valid_entries(path: Path, stamp: dict[str, Any], study: Study) -> tuple[dict[str, Any], list[WordRead]]:
    """Those that the study's words leave as they were, and the reads of words that went into them."""
    with suppress(OSError, StatReportError, *UNREADABLE):
        opening, newline, rest = (path.read_bytes() if path.is_file() else b"").partition(b"\n")
        text = rest.removesuffix(CLOSING)
        if opening + newline != OPENING % digest(text).encode() or (content := json.loads(text))["stamp"] != stamp:
            return {}, []
        before = Study(**content["words"])
        reads = [WordRead(*read) for read in from_plain(content["reads"])]
        changed = [read for read in reads if read.differs(before, study)]
        if not any(read.reaches_fits for read in changed):
            entries = content["entries"].items()
            return {key: entry for key, entry in entries if not (changed and key.startswith(OF_THE_STUDY))}, reads
    return {}, []


def _write(folder: Path, text: bytes) -> None:
    """By renaming, so that no link is written through and no reader finds half a file."""
    if folder.is_symlink():
        return
    folder.mkdir(exist_ok=True)
    for name, content in ((IGNORE, b"*\n"), (STORE, OPENING % digest(text).encode() + text + CLOSING)):
        handle, draft = tempfile.mkstemp(dir=folder)
        try:
            with open(handle, "wb") as file:
                file.write(content)
            os.replace(draft, folder / name)
        finally:
            Path(draft).unlink(missing_ok=True)
