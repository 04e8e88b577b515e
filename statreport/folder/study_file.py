"""Reading study.toml, and writing the resolved one that goes beside a report."""

import json
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from statreport.data.reading.codebook import with_codebook_read
from statreport.errors import StatReportError
from statreport.folder import chosen_methods
from statreport.folder.file_hashes import digest, record_files, written_files
from statreport.results.study_records import Authored, Results
from statreport.storage.author_files import authored_files
from statreport.storage.migrations import with_shared_rows, with_textbook_errors
from statreport.storage.results_file import STUDY_FORMAT, check_format
from statreport.study.file_options import with_paths, without_paths
from statreport.study.options import Study
from statreport.study.user_input import make_study
from statreport.system.paths import read_text, user_path
from statreport.system.writing import settle

NAME = "study.toml"
HEADER = "# Written by statreport, which replaces it on every run. [resolved] records what it found and wrote.\n"


@dataclass(frozen=True)
class OpenedStudy:
    """A study's options, and where its files are."""

    study: Study
    data: Path
    path: Path | None = None
    """The study file, unless the options were given on the command line."""
    resolved: dict[str, Any] = field(default_factory=dict)
    methods: dict[str, Any] = field(default_factory=dict)
    """What an earlier run chose, where a resolved study is run as it was written. They are not in `study`."""
    ignored_scheduler: bool = False

    @property
    def home(self) -> Path:
        return self.path.parent if self.path else Path()

    @property
    def validation(self) -> Path | None:
        path = self.study.validation and self.study.validation.data
        return self.home / user_path(path) if path else None

    def authored(self) -> Authored:
        return authored_files(self.study, self.home, confined=self.path is not None)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path, "study file"))
    except (tomllib.TOMLDecodeError, RecursionError) as failure:
        raise StatReportError(
            f"{path} is not valid TOML: {failure}. Text needs straight quotes, a key may appear only once, and a path "
            "is best written with forward slashes."
        ) from None


def toml_or_nothing(path: Path) -> dict[str, Any]:
    try:
        return read_toml(path)
    except StatReportError:
        return {}


def earlier_study(folder: Path) -> dict[str, Any]:
    """The resolved study of an earlier run; empty unless that is what the folder's study.toml is."""
    study = toml_or_nothing(folder / NAME)
    return study if written_files(study.get("resolved")) else {}


def damaged_study(folder: Path) -> str:
    return (
        f"{folder / NAME} is damaged, or statreport did not write it: it has no readable record of a run. "
        "Restore it from a copy, or move it away and run the study again."
    )


def open_study(path: Path, overrides: Mapping[str, Any] | None = None) -> OpenedStudy:
    """Only `overrides`, which come from the person who runs it, can name a scheduler."""
    path = path / NAME if os.path.isdir(path) else path
    settle(path.parent)
    options = read_toml(path)
    version = options.pop("format", None)
    check_format(STUDY_FORMAT if version is None else version, STUDY_FORMAT, str(path))
    resolved = options.pop("resolved", {})
    resolved = resolved if isinstance(resolved, dict) else {}
    overrides = overrides or {}
    methods: dict[str, Any] = {}
    if version == 1 or (resolved and version is None):
        options = with_shared_rows(options)
    if resolved and version in (1, None):  # a study that an author wrote has today's defaults, whatever its format
        options = with_textbook_errors(options)
    elif resolved.get("options_sha256") == _options_digest(options):
        try:
            options, methods = chosen_methods.unstated(options, resolved, overrides)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise StatReportError(
                f"{path} is damaged: chosen, under [resolved], is not as statreport wrote it. Restore the file from a "
                "copy, or delete its line options_sha256 to run the options as they stand."
            ) from None
    scheduler = options.pop("scheduler", None)
    if isinstance(path_alone := overrides.get("validation"), str | os.PathLike):  # the rest of its table stays
        overrides = {**overrides, "validation": with_paths(options, {"validation": path_alone})["validation"]}
    options |= overrides
    lacking = [] if "data" in options else ['data is missing. Name the data file, such as data = "survey.csv".']
    study = make_study(options, str(path), lacking)
    study = with_codebook_read(study, path.parent, confined="codebook" not in overrides)
    data = path.parent / user_path(study.data or "")
    return OpenedStudy(study, data, path, resolved, methods, scheduler is not None and not study.scheduler)


def is_as_written(path: Path) -> bool:
    """Whether a resolved study, which cannot hold its own hash, has the options and the layout that it was given."""
    study = toml_or_nothing(path)
    if not study or read_text(path, "study file").removeprefix(HEADER) != tomli_w.dumps(study):
        return False
    options = {key: value for key, value in study.items() if key not in ("format", "resolved")}
    if study.get("format") != 1:
        return bool(study.get("resolved", {}).get("options_sha256") == _options_digest(options))
    try:  # format 1 has no such hash, but the results beside it hold the same options
        ran = {"seed": 1} | json.loads((path.parent / "results.json").read_bytes())["study"]
    except (OSError, ValueError, LookupError, TypeError):
        return False
    return bool(ran == without_paths(options))


def _options_digest(options: Mapping[str, Any]) -> str:
    return digest(json.dumps(options, sort_keys=True, default=str, ensure_ascii=False).encode(errors="replace"))


def resolved_study(results: Results, paths: Mapping[str, str], files: Mapping[str, bytes]) -> dict[str, Any]:
    """The study with every method stated, and under [resolved] what the run found and the hashes of its `files`."""
    factors = [factor for model in results.models for factor in model.stored.encoding["factors"]]
    outcomes = {row.outcome: row.classes for model in results.models for row in model.outcomes if row.classes}
    options, chosen = chosen_methods.stated(results)
    options = with_paths(options, paths)
    resolved = {
        **chosen,
        "options_sha256": _options_digest(options),
        "data_sha256": results.data.sha256,
        "reading": results.data.reading.model_dump(exclude_none=True),
        "levels": outcomes | {factor["name"]: factor["levels"] for factor in factors if factor["levels"]},
        "versions": results.versions,
    }
    record_files(resolved, files)
    return {"format": STUDY_FORMAT, **options, "resolved": resolved}


def to_toml(study: Mapping[str, Any]) -> bytes:
    return (HEADER + tomli_w.dumps(study)).encode(errors="replace")
