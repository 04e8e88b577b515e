"""The hashes that a study's [resolved] records. A file whose line endings Git has converted counts as unedited."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

BINARY = (".pdf", ".docx", ".png")
"""Outputs that a conversion would ruin."""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def written_files(resolved: Any) -> dict[str, str]:
    """The recorded outputs and their hashes, leaving out any name that leads out of the folder."""
    files = resolved.get("files") if isinstance(resolved, dict) else None
    names = files if isinstance(files, dict) else {}
    inside = [name for name in names if not Path(name).anchor and ".." not in Path(name).parts and "\0" not in name]
    return {name: str(names[name]) for name in inside}


def record_files(resolved: dict[str, Any], files: Mapping[str, bytes]) -> None:
    hashes = written_files(resolved) | {name: digest(content) for name, content in files.items()}
    resolved["files"] = dict(sorted(hashes.items()))
    for name, content in files.items():
        if not name.endswith(BINARY) and are_mixed([content]):
            record_mixed(resolved, hashes[name], [content])


def record_mixed(resolved: dict[str, Any], recorded: str, content: Iterable[bytes]) -> None:
    """Beside the hash of a file with both kinds of line ending goes its hash with LF alone."""
    if not isinstance(resolved.get("mixed_line_endings"), dict):
        resolved["mixed_line_endings"] = {}
    resolved["mixed_line_endings"][recorded] = _digest_with(b"\n", content)


def pieces(path: Path) -> Iterator[bytes]:
    """A file's content, cut only after a line's end."""
    with path.open("rb") as file:
        while piece := file.read(1 << 20) + file.readline():
            yield piece


def are_mixed(content: Iterable[bytes]) -> bool:
    """Git makes such endings all alike, and the file's first hash can then no longer be found from it."""
    endings = windows = 0
    for piece in content:
        endings += piece.count(b"\n")
        windows += piece.count(b"\r\n")
    return 0 < windows < endings


def _digest_with(ending: bytes, content: Iterable[bytes]) -> str:
    hashed = hashlib.sha256()
    for piece in content:
        hashed.update(piece.replace(b"\r\n", b"\n").replace(b"\n", ending))
    return hashed.hexdigest()


def only_converted(path: Path, recorded: str, resolved: Mapping[str, Any]) -> bool:
    """Whether a text file has the recorded hash once its lines all end in LF, or all in CRLF."""
    mixed = resolved.get("mixed_line_endings")
    hashes = (recorded, mixed.get(recorded) if isinstance(mixed, dict) else None)
    return path.suffix not in BINARY and any(_digest_with(end, pieces(path)) in hashes for end in (b"\n", b"\r\n"))


def unedited(path: Path, recorded: str, resolved: Mapping[str, Any]) -> bool:
    return digest(path.read_bytes()) == recorded or only_converted(path, recorded, resolved)
