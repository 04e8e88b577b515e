"""Reading study.toml, and writing the resolved one that goes beside a report."""

import hashlib
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from statreport.errors import StatReportError
from statreport.stored import FORMAT, check_format, read_text
from statreport.study import Study, make_study

NAME = "study.toml"
HEADER = "# Written by statreport, which replaces it on every run. [resolved] records what it found and wrote.\n"


@dataclass(frozen=True)
class StudyFile:
    path: Path
    study: Study
    resolved: dict[str, Any]
    named_scheduler: bool

    @property
    def data(self) -> Path:
        return self.path.parent / (self.study.data or "")


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, "study file"))
    except (tomllib.TOMLDecodeError, RecursionError) as failure:
        raise StatReportError(
            f"{path} is not valid TOML: {failure}. Text needs straight quotes, a key may appear only once, and a path "
            "is best written with forward slashes."
        ) from None


def open_study(path: Path, overrides: Mapping[str, Any] | None = None) -> StudyFile:
    """Only `overrides`, which come from the person who runs it, can name a scheduler."""
    path = path / NAME if os.path.isdir(path) else path
    options = read_toml(path)
    check_format(options.pop("format", FORMAT), str(path))
    resolved, scheduler = options.pop("resolved", {}), options.pop("scheduler", None)
    options |= overrides or {}
    lacking = ['data is missing. Name the data file, such as data = "survey.csv".'] * ("data" not in options)
    study = make_study(options, str(path), lacking)
    return StudyFile(
        path, study, resolved if isinstance(resolved, dict) else {}, scheduler is not None and not study.scheduler
    )


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def relative(path: Path, folder: Path) -> str:
    target = os.path.join(os.path.realpath(path.parent), path.name)
    try:
        return Path(os.path.relpath(target, os.path.realpath(folder))).as_posix()
    except ValueError:  # on another drive
        return path.name


def resolved_study(content: Mapping[str, Any], paths: Mapping[str, str], files: Mapping[str, bytes]) -> dict[str, Any]:
    factors = [factor for model in content["models"] for factor in model["stored"]["encoding"]["factors"]]
    outcomes = {
        row["outcome"]: row["classes"] for model in content["models"] for row in model["outcomes"] if "classes" in row
    }
    resolved = {
        "data_sha256": content["data"]["sha256"],
        "reading": {key: value for key, value in content["data"]["reading"].items() if value is not None},
        "levels": outcomes | {factor["name"]: factor["levels"] for factor in factors if factor["levels"]},
        "versions": content["versions"],
        "files": {name: digest(files[name]) for name in sorted(files)},
    }
    seed = content["study"].get("seed", Study.model_fields["seed"].default)
    return {"format": FORMAT, **paths, **content["study"], "seed": seed, "resolved": resolved}


def to_toml(study: Mapping[str, Any]) -> bytes:
    return (HEADER + tomli_w.dumps(study)).encode(errors="replace")


def written_files(resolved: Any) -> dict[str, str]:
    """The recorded outputs and their hashes, leaving out any name that leads out of the folder."""
    files = resolved.get("files") if isinstance(resolved, dict) else None
    names = files if isinstance(files, dict) else {}
    return {
        name: str(names[name])
        for name in names
        if not Path(name).anchor and ".." not in Path(name).parts and "\0" not in name
    }
