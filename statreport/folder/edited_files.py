"""Telling the files that statreport wrote from the author's work, which is never overwritten."""

import itertools
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import tomli_w

from statreport.errors import StatReportError, listed
from statreport.folder import study_file
from statreport.folder.file_hashes import record_files, unedited, written_files
from statreport.system.writing import write_files

RENDERED = ".statreport-rendered.toml"
"""The hashes of what was rendered from results that lie elsewhere, in the form of a study's [resolved]."""


def with_rendered_record(folder: Path, files: Mapping[str, bytes]) -> dict[str, bytes]:
    record = study_file.toml_or_nothing(folder / RENDERED)
    record_files(record, files)
    return {**files, RENDERED: tomli_w.dumps(record).encode()}


def write_keeping_edits(
    folder: Path, files: dict[str, bytes], inputs: list[Path], resolved: dict[str, Any], stale: Sequence[str] = ()
) -> None:
    """An edited file is kept under another name. `resolved` is the record of the folder's earlier run."""
    kept = _names_for_edited(folder, files, resolved)
    write_files(folder, files, inputs, stale, kept)
    if kept:
        which, were = ("A file", "it was") if len(kept) == 1 else ("Files", "they were")
        moves = listed(f"{name} as {new}" for name, new in kept.items())
        message = f"{which} in {folder} had been edited, or came from elsewhere, so {were} kept: {moves}."
        warnings.warn(message, stacklevel=2)


def _names_for_edited(folder: Path, files: Mapping[str, bytes], resolved: Mapping[str, Any]) -> dict[str, str]:
    """A free name for each file that `files` would replace, and that is not known to be as statreport wrote it."""
    rendered = study_file.toml_or_nothing(folder / RENDERED)
    records = [(record, written_files(record)) for record in (resolved, rendered)]

    def replaceable(name: str) -> bool:
        path = folder / name
        if name == RENDERED or not os.path.isfile(path) or path.read_bytes() == files[name]:
            return True
        if name == study_file.NAME:
            return study_file.is_as_written(path)
        return any(name in hashes and unedited(path, hashes[name], record) for record, hashes in records)

    try:
        return {name: _free_name(folder, name) for name in files if not replaceable(name)}
    except OSError as failure:
        raise StatReportError(
            f"{failure.filename} cannot be read ({failure.strerror}), so it may hold edits, and was not replaced. "
            "Close any program that holds it, or write to another folder."
        ) from None


def _free_name(folder: Path, name: str) -> str:
    path = PurePosixPath(name)
    # A copy that ended in .j2 would be taken for one more template.
    stem, suffix = (path.name, "") if path.suffix == ".j2" else (path.stem, path.suffix)
    marks = itertools.chain([".edited"], (f".edited-{number}" for number in itertools.count(2)))
    names = (str(path.with_name(stem + mark + suffix)) for mark in marks)
    return next(free for free in names if not os.path.lexists(folder / free))
