"""Writing a set of files so that either all are replaced or none is."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from statreport.errors import StatReportError


def write_files(
    folder: Path, files: Mapping[str, bytes], inputs: Iterable[Path] = (), stale: Iterable[str] = ()
) -> None:
    """Everything is staged beside its target, then renamed into place. `stale` files go in the same step."""
    names = [*files, *(name for name in stale if name not in files)]
    check_targets(folder, names, inputs)
    made = [path for path in (folder, *folder.parents) if not os.path.exists(path)]
    staging, touched = None, list[tuple[Path, Path]]()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        staging = Path(tempfile.mkdtemp(prefix=".statreport-", dir=folder))
        for place, content in enumerate(files.values()):
            with open(staging / f"new{place}", "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        for place, name in enumerate(names):
            target, earlier = folder / name, staging / f"old{place}"
            made[:0] = [path for path in target.parents if not path.exists()]
            target.parent.mkdir(parents=True, exist_ok=True)
            if os.path.lexists(target):
                _keep(target, earlier)
            touched.append((target, earlier))
            if name in files:
                os.replace(staging / f"new{place}", target)
            else:
                target.unlink(missing_ok=True)
        touched, made = [], []
    except OSError as failure:
        raise StatReportError(
            f"Cannot write to {folder}: {failure.strerror or failure}. Nothing there was changed. Free some space, "
            "close any program that holds these files, or choose another place."
        ) from None
    finally:
        for target, earlier in touched:
            with contextlib.suppress(OSError):
                _restore(earlier, target)
        if staging:
            shutil.rmtree(staging, ignore_errors=True)
        for path in made:
            with contextlib.suppress(OSError):
                path.rmdir()


def _keep(target: Path, earlier: Path) -> None:
    """A second name leaves the file in place until it is replaced; not every file system has them."""
    try:
        os.link(target, earlier, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(target, earlier, follow_symlinks=False)


def _restore(earlier: Path, target: Path) -> None:
    target.unlink(missing_ok=True)
    if os.path.lexists(earlier):
        os.rename(earlier, target)


def check_targets(folder: Path, names: Iterable[str], inputs: Iterable[Path]) -> None:
    sources = [path for path in inputs if os.path.exists(path)]
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise StatReportError(f"{folder} is a file. Name a folder for the output.")
    for target in (folder / name for name in names):
        if os.path.exists(target) and any(os.path.samefile(target, source) for source in sources):
            raise StatReportError(f"{target} is one of the inputs, and would be overwritten. Write to another place.")
        if os.path.isdir(target):
            raise StatReportError(f"{target} is a folder, where a file should go. Move it, or write to another place.")
        if not Path(os.path.realpath(target.parent)).is_relative_to(os.path.realpath(folder)):
            raise StatReportError(
                f"{target.parent} leads outside {folder}. Remove that link, or write to another place."
            )
