"""Paths as users write them, and reading the files that they name."""

import io
import os
from pathlib import Path

from statreport.errors import StatReportError


def user_path(path: str | os.PathLike[str]) -> Path:
    """With a leading ~ as the home folder, since no shell expands it in Python, in quotes or in a study file."""
    return Path(os.path.expanduser(path))


def located(name: str | Path, option: str, folder: Path, confined: bool) -> Path:
    """The file that an option names. If `confined`, it must be in the study's folder."""
    path = folder / user_path(name)
    if confined and not path.resolve().is_relative_to(folder.resolve()):
        raise StatReportError(
            f'{option} names "{name}", which is outside the study\'s folder. Move it into that folder.'
        )
    return path


def relative(path: Path, folder: Path) -> str:
    """The path as a study file in `folder` names it."""
    target = os.path.join(os.path.realpath(path.parent), path.name)
    try:
        text = Path(os.path.relpath(target, os.path.realpath(folder))).as_posix()
    except ValueError:  # on another drive
        return path.name
    return f"./{text}" if text.startswith("~") else text


def read_text(path: Path, what: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path, what)), encoding="utf-8-sig").read()
    except UnicodeError:
        raise StatReportError(f"The {what} {path} is not UTF-8 text. Save it as UTF-8.") from None


def read_bytes(path: Path, what: str) -> bytes:
    try:
        return path.read_bytes()
    except (OSError, ValueError) as failure:
        reason = getattr(failure, "strerror", None) or failure
        raise StatReportError(f"The {what} {path} cannot be read: {reason}. Check the path.") from None
