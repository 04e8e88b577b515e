"""Waiting for a study's files to be saved."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from time import sleep
from typing import Any

from statreport.errors import StatReportError
from statreport.folder.study_file import NAME, toml_or_nothing
from statreport.study.file_options import paths_in
from statreport.system.paths import user_path

PAUSE_SECONDS = 0.2


def saves(study: Path, overrides: Mapping[str, Any]) -> Iterator[None]:
    """Yields at once, and then whenever the files have changed and come to rest, even while the caller was busy."""
    path = study / NAME if os.path.isdir(study) else study
    seen = _state(path, overrides)
    while True:
        yield
        last = seen
        while (now := _state(path, overrides)) == seen or now != last:
            last = now
            sleep(PAUSE_SECONDS)
        seen = now


def _state(study: Path, overrides: Mapping[str, Any]) -> dict[Path, tuple[int, int, int]]:
    """Of the study file and of all that it names, whether or not it is valid."""
    options = toml_or_nothing(study) | dict(overrides)
    named = [*paths_in(options).values(), *([codebook] if isinstance(codebook := options.get("codebook"), str) else [])]
    files = [study]
    for name in named:
        with suppress(OSError, ValueError, StatReportError):
            path = study.parent / user_path(name)
            files += [*path.rglob("*.j2"), *path.rglob("*.parquet")] if path.is_dir() else [path]
    state = {}
    for path in files:
        with suppress(OSError, ValueError):
            status = path.stat()
            state[path] = (status.st_mtime_ns, status.st_size, status.st_ino)
    return state
