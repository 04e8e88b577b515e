"""Writing a set of files so that either all are replaced or none is, whatever stops the program.

New files are staged inside the folder, beside a journal that names them. Every old file is then moved out before any
new one is moved in, so files of two runs never stand side by side. Deleting the journal commits the swap; whoever
next locks the folder and finds a journal undoes it.
"""

import contextlib
import errno
import hashlib
import json
import os
import shutil
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from statreport.errors import StatReportError

LOCK = ".statreport-lock"
STAGING = ".statreport-staging"
JOURNAL = "journal.json"
WAIT_SECONDS = 120
READER_SECONDS = 10

Journal = dict[str, str | None]
"""The files of a swap, in order, each with the hash of its new content; None for one that is only removed."""


@contextlib.contextmanager
def locked(folder: Path, reading: bool = False) -> Iterator[None]:
    """Keeps other threads and processes out of a folder, having undone any swap that was cut short there.

    With `reading`, a folder that cannot be written to is used without a lock.
    """
    from filelock import FileLock, Timeout

    with contextlib.ExitStack() as stack:
        try:
            # A singleton knows whether this thread holds it already.
            lock = FileLock(os.path.join(os.path.realpath(folder), LOCK), is_singleton=True)
            if not lock.is_locked:
                stack.callback(_remove_empty, _absent([folder, *folder.parents]))
                folder.mkdir(parents=True, exist_ok=True)
                stack.enter_context(lock.acquire(timeout=WAIT_SECONDS))
                # While it is still held: filelock tries again if the file that it wins has been deleted.
                stack.callback(_try_to, os.unlink, lock.lock_file)
                _recover(folder)
        except Timeout:
            raise StatReportError(
                f"Another run of statreport is using {folder}, and did not finish in {WAIT_SECONDS} seconds. Wait for "
                "it, or write to another folder."
            ) from None
        except OSError as failure:
            if not reading or os.path.exists(folder / STAGING / JOURNAL):
                raise _cannot_write(folder, failure) from None
        yield


def settle(folder: Path) -> None:
    """Before reading: waits for a swap that is under way, or undoes one that was cut short."""
    if os.path.exists(folder / STAGING):
        with locked(folder, reading=True):
            pass


def write_named(
    path: Path, content: bytes, inputs: Sequence[Path] = (), beside: Mapping[str, bytes] | None = None
) -> None:
    """The file that a user named, with any that go `beside` it. A link, a pipe or a device is written through."""
    beside = beside or {}
    if not _is_special(path):
        write_files(path.parent, {path.name: content, **beside}, inputs)
        return
    check_named(path, inputs)
    if beside:
        write_files(path.parent, beside, inputs)
    if _is_stream(path):
        _send(path, content)
    else:
        real = Path(os.path.realpath(path))
        write_files(real.parent, {real.name: content}, inputs)


def check_named(path: Path, inputs: Sequence[Path] = ()) -> None:
    """Finds what would stop `write_named`, before any work is done."""
    if not _is_stream(path):
        real = Path(os.path.realpath(path)) if os.path.islink(path) else path
        check_writable(real.parent, [real.name], inputs)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, or a link to one."""
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def _is_special(path: Path) -> bool:
    return os.path.islink(path) or _is_stream(path)


def _send(path: Path, content: bytes) -> None:
    try:
        with open(path, "wb", opener=_open_with_reader) as stream:
            stream.write(content)
    except OSError as failure:
        reason = "no program is reading it" if failure.errno in (errno.ENXIO, errno.EPIPE) else failure.strerror
        raise StatReportError(f"Cannot write to {path}: {reason}. Name a plain file instead.") from None


def _open_with_reader(path: str, flags: int) -> int:
    """A plain open would wait for ever on a pipe that nobody reads."""
    if not stat.S_ISFIFO(os.stat(path).st_mode):
        return os.open(path, os.O_WRONLY)
    deadline = time.monotonic() + READER_SECONDS
    while True:
        try:
            descriptor = os.open(path, os.O_WRONLY | getattr(os, "O_NONBLOCK", 0))
        except OSError as failure:
            if failure.errno != errno.ENXIO or time.monotonic() >= deadline:
                raise
            time.sleep(0.05)
        else:
            os.set_blocking(descriptor, True)
            return descriptor


def write_files(
    folder: Path,
    files: Mapping[str, bytes],
    inputs: Iterable[Path] = (),
    stale: Iterable[str] = (),
    kept: Mapping[str, str] | None = None,
) -> None:
    """In the same step, `stale` files are removed, and each of `kept` is copied to the new name that it maps to.

    A file has the permissions of the one that it replaces or copies.
    """
    originals = {new: name for name, new in (kept or {}).items()}
    files = {**files, **{new: (folder / name).read_bytes() for new, name in originals.items()}}
    journal: Journal = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    journal |= {name: None for name in stale if name not in files}
    check_targets(folder, journal, inputs)
    with locked(folder):
        made = _absent(parent for name in journal for parent in (folder / name).parents)
        try:
            try:
                _swap(folder, files, journal, originals)
            finally:
                _recover(folder)
                _remove_empty(made)
        except OSError as failure:
            raise _cannot_write(folder, failure) from None


def _swap(folder: Path, files: Mapping[str, bytes], journal: Journal, originals: Mapping[str, str]) -> None:
    staging = folder / STAGING
    staging.mkdir()
    for place, (name, content) in enumerate(files.items()):
        _write_to_disk(staging / f"new{place}", content, like=folder / originals.get(name, name))
    if len(journal) > 1:  # one rename is atomic by itself
        _write_to_disk(staging / "draft", json.dumps(journal).encode())
        os.replace(staging / "draft", staging / JOURNAL)
    for place, name in enumerate(journal):
        if os.path.lexists(folder / name) and (len(journal) > 1 or name not in files):
            os.replace(folder / name, staging / f"old{place}")
    for place, name in enumerate(files):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(staging / f"new{place}", folder / name)
    (staging / JOURNAL).unlink(missing_ok=True)


def _write_to_disk(path: Path, content: bytes, like: Path | None = None) -> None:
    with open(path, "wb") as file:
        if like and os.path.isfile(like):  # before the content, which may be private
            _copy_permissions(like, path)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _copy_permissions(source: Path, target: Path) -> None:
    """As far as the user and the file system allow."""
    status = source.stat()
    if hasattr(os, "chown"):
        _try_to(os.chown, target, -1, status.st_gid)
        _try_to(os.chown, target, status.st_uid, -1)
    _try_to(target.chmod, stat.S_IMODE(status.st_mode))


def _try_to(action: Callable[..., object], *arguments: object) -> None:
    with contextlib.suppress(OSError):
        action(*arguments)


def _recover(folder: Path) -> None:
    staging = folder / STAGING
    if staging.is_symlink():
        staging.unlink()
    if (staging / JOURNAL).exists():
        _undo(folder, _read_journal(folder))
        (staging / JOURNAL).unlink()
    shutil.rmtree(staging, ignore_errors=True)


def _read_journal(folder: Path) -> Journal:
    try:
        journal = dict(json.loads((folder / STAGING / JOURNAL).read_bytes()))
        check_targets(folder, journal, ())
    except (ValueError, TypeError, StatReportError):
        raise StatReportError(
            f"A run was stopped while it wrote to {folder}, and its changes cannot be undone. Delete "
            f"{folder / STAGING}, and run the study again."
        ) from None
    return journal


def _undo(folder: Path, journal: Journal) -> None:
    """It may itself be cut short and repeated. A file that someone has saved since the swap stays."""
    staging = folder / STAGING
    for place, (name, digest) in enumerate(journal.items()):
        target = folder / name
        staged = staging / f"new{place}"
        if not staged.exists() and target.is_file() and hashlib.sha256(target.read_bytes()).hexdigest() == digest:
            os.replace(target, staged)
    for place, name in enumerate(journal):
        target = folder / name
        earlier = staging / f"old{place}"
        if os.path.lexists(earlier) and not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            os.replace(earlier, target)


def _absent(paths: Iterable[Path]) -> list[Path]:
    """The paths that do not exist, the deepest first."""
    return sorted({path for path in paths if not os.path.exists(path)}, reverse=True)


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        _try_to(folder.rmdir)


def _cannot_write(folder: Path, failure: OSError) -> StatReportError:
    state = "Nothing there was changed."
    if os.path.exists(folder / STAGING / JOURNAL):
        state = f"Its earlier files are safe in {STAGING}, and the next command that can write there puts them back."
    is_full = failure.errno in (errno.ENOSPC, errno.EDQUOT)
    remedy = "Free some space" if is_full else "Check the path and its permissions"
    return StatReportError(
        f"Cannot write to {folder}: {failure.strerror or failure}. {state} {remedy}, close any program that holds "
        "these files, or choose another place."
    )


def check_writable(folder: Path, names: Sequence[str], inputs: Iterable[Path]) -> None:
    """Tries the first steps of a swap before any work is done, and leaves nothing behind."""
    check_targets(folder, names, inputs)
    with locked(folder):
        try:
            (folder / STAGING).mkdir()
            (folder / STAGING).rmdir()
            for parent in {(folder / name).parent for name in names}:
                if os.path.exists(parent) and not os.access(parent, os.W_OK | os.X_OK):
                    raise OSError(errno.EACCES, f"its folder {parent.name} is read-only")
        except OSError as failure:
            raise _cannot_write(folder, failure) from None


def check_targets(folder: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    """Refuses a name that is an input, is no plain file, or leads out of the folder."""
    sources = [path for path in inputs if os.path.exists(path)]
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise StatReportError(f"{folder} is a file. Name a folder for the output.")
    for target in (folder / name for name in names):
        if os.path.exists(target) and any(os.path.samefile(target, source) for source in sources):
            raise StatReportError(f"{target} is one of the inputs, and would be overwritten. Write to another place.")
        if os.path.isdir(target):
            raise StatReportError(f"{target} is a folder, where a file should go. Move it, or write to another place.")
        if _is_special(target):
            raise StatReportError(
                f"{target} is a link, a pipe or a device, and would be replaced by a plain file. Move it away, or "
                "write to another place."
            )
        if os.path.exists(target.parent) and not os.path.isdir(target.parent):
            raise StatReportError(f"{target.parent} is a file, where a folder should go. Move it, or write elsewhere.")
        if not Path(os.path.realpath(target.parent)).is_relative_to(os.path.realpath(folder)):
            raise StatReportError(
                f"{target.parent} leads outside {folder}. Remove that link, or write to another place."
            )
