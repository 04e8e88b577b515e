"""Checking that a folder's numbers still follow from its data, and its reports from its numbers."""

import os
import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from statreport.analyzing import analyse_study
from statreport.data.reading.sources import existing_file, file_digest
from statreport.errors import StatReportError, listed
from statreport.folder import study_file
from statreport.folder.chosen_methods import analyse_as_recorded
from statreport.folder.differences import ResultsComparer, described
from statreport.folder.file_hashes import only_converted, unedited, written_files
from statreport.folder.study_file import OpenedStudy, damaged_study, earlier_study, open_study
from statreport.render.formats import FORMATS
from statreport.result import Result, load
from statreport.results.data_records import Provenance
from statreport.results.study_records import Results
from statreport.results.validation_records import Validation
from statreport.storage.migrations import with_shared_rows, with_textbook_errors
from statreport.study.file_options import without_paths
from statreport.system.workers import Progress
from statreport.system.writing import locked, settle
from statreport.version import __version__

SHOWS_OPTIONS = re.compile(r"study|findings|sensitivity_analyses\.changes")
"""Where results differ only because a method was set as an option, which also silences any note about its default."""


@dataclass
class Verdict:
    folder: Path
    release: str = ""
    """The one that wrote the folder."""
    changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    agreeing: int = 0
    files: int = 0


def verify(folder: Path, overrides: dict[str, Any], progress: Progress | None = None) -> Verdict:
    """`folder` is an output folder, or a study's folder with its output in report/."""
    folder, source = _locate(folder)
    verdict = Verdict(folder)
    with locked(folder, reading=True):  # all of the folder is read here, so that a long check keeps no run waiting
        stored = load(folder / "results.json")
        existing_file(folder / study_file.NAME, "study file")
        if not earlier_study(folder):
            raise StatReportError(damaged_study(folder))
        opened = open_study(folder, overrides)
        data = Path(overrides["data"]) if "data" in overrides else opened.data
        with stored._intact():
            old = stored._results
            verdict.release = old.versions["statreport"]
            _check_data(verdict, data, old.data, opened.resolved)
            _check_validation_data(verdict, opened.validation, old.models[0].validation if old.models else None)
            _check_files(verdict, opened.resolved)
            if source and os.path.exists(source / study_file.NAME):
                _check_source(verdict, open_study(source), opened, old)
        authored = opened.authored()
        texts = {name: path.read_bytes() for name in ("report.md", "report.html") if (path := folder / name).is_file()}
    analyse = partial(analyse_study, data, authored=authored, progress=progress, validation=opened.validation)
    try:
        result, held = analyse_as_recorded(opened.study, opened.methods, analyse)
    except StatReportError as refusal:
        if not verdict.changes and verdict.release == __version__:
            raise
        verdict.changes.append(f"The study no longer runs: {refusal}")
        return verdict
    fresh = result._results
    if held:
        verdict.notes.append(f"The recorded {listed(sorted(held), 20)} had to be set, since the defaults now differ.")
    with stored._intact():
        versions = [(name, version, fresh.versions.get(name)) for name, version in old.versions.items()]
        verdict.notes += [f"{name} was {then}, and is {now} here." for name, then, now in versions if then != now]
        comparer = ResultsComparer(same_release=verdict.release == __version__)
        # Another release is held only to what it wrote, not to the defaults of keys that it lacked.
        written = old.model_dump(mode="json", by_alias=True, exclude_unset=not comparer.same_release)
        differences = comparer.differences(written, fresh.to_dict())
        if held:
            differences = [difference for difference in differences if not SHOWS_OPTIONS.match(difference.path)]
        if comparer.curves_regridded:
            verdict.notes.append(
                "The Kaplan-Meier curves were stored at the rows' own times, and are now kept at round times. They "
                "were compared at those."
            )
        verdict.agreeing = comparer.agreeing
        verdict.changes += described(differences)
    if not verdict.changes and old.versions == fresh.versions:
        _check_text(verdict, stored, texts)
    return verdict


def _locate(folder: Path) -> tuple[Path, Path | None]:
    """The output folder, and the study's own if that is what was named."""
    folder = folder.parent if os.path.isfile(folder) else folder
    settle(folder)
    if not os.path.exists(folder / "results.json"):
        settle(folder / "report")
        if os.path.exists(folder / "report" / "results.json"):
            return folder / "report", folder
    existing_file(folder / "results.json", "results file")
    return folder, None


def _check_data(verdict: Verdict, data: Path, stored: Provenance, resolved: dict[str, Any]) -> None:
    if not os.path.exists(data):
        raise StatReportError(
            f"The study's data file {os.path.normpath(data)} does not exist. Put it back, or name it with --data."
        )
    then = stored.sha256
    if resolved.get("data_sha256") != then:
        verdict.changes.append("study.toml and results.json record different hashes of the data.")
    try:
        now = file_digest(data)
    except OSError as failure:
        raise StatReportError(f"The data file {data} cannot be read: {failure.strerror}. Check the path.") from None
    if now == then:
        return
    is_text = stored.reading.format == "text"
    if is_text and only_converted(data, then, resolved):
        verdict.notes.append(f"{data.name} has other line endings than it had, and is otherwise the same.")
    else:
        verdict.changes.append(f"The data changed: {data.name} had SHA-256 {then[:12]}…, and now has {now[:12]}….")


def _check_validation_data(verdict: Verdict, path: Path | None, stored: Validation | None) -> None:
    if path is None or stored is None or stored.data is None:
        return
    then = stored.data.sha256
    if file_digest(existing_file(path, "validation file")) != then and not only_converted(path, then, {}):
        verdict.changes.append(f"The validation data changed: {path.name} no longer has SHA-256 {then[:12]}….")


def _check_files(verdict: Verdict, resolved: dict[str, Any]) -> None:
    files = written_files(resolved)
    for name, recorded in files.items():
        verdict.files += 1
        if not os.path.isfile(path := verdict.folder / name):
            verdict.changes.append(f"{name} is missing.")
        elif not unedited(path, recorded, resolved):
            verdict.changes.append(f"{name} was edited after statreport wrote it.")
    if "results.json" not in files:
        verdict.changes.append("study.toml is damaged: it has lost the hash of results.json.")
    for name in (f"report.{suffix}" for suffix in FORMATS):
        if name not in files and (verdict.folder / name).exists():
            verdict.notes.append(f"{name} was not written by this study's run, so it was not checked.")


def _check_source(verdict: Verdict, source: OpenedStudy, resolved: OpenedStudy, old: Results) -> None:
    then = without_paths(resolved.study.choices())
    now = without_paths(source.study.choices())
    if "chosen" not in resolved.resolved:  # the source is compared as that release read it
        if "covariance" not in now:
            verdict.notes.append(
                f'{source.path} leaves covariance to its default, which was "model" when the report was written. A '
                "new run of it may give other intervals, unless it sets that."
            )
        if with_shared_rows(now) != now:
            verdict.notes.append(
                f"{source.path} has models of different outcomes, which shared their rows when the report was "
                "written. A new run of it gives each outcome its own, unless it sets same_rows = true."
            )
        now = with_shared_rows(with_textbook_errors(now))
        then = with_shared_rows(with_textbook_errors(then))
    changed = [key for key in then | now if then.get(key) != now.get(key)]
    if source.authored() != old.authored:
        changed.append("text or templates")
    if Path(source.study.data or "").name != old.data.reading.file:
        changed.append("data")
    if "validation" not in changed and Path(source.validation or "").name != Path(resolved.validation or "").name:
        changed.append("validation")
    verdict.changes += [f"{source.path} has changed since the report was written: {key}." for key in changed]


def _check_text(verdict: Verdict, stored: Result, texts: dict[str, bytes]) -> None:
    """A recorded hash can be edited too, so the text formats are also rendered again."""
    ignored = re.compile(rb"base64,[\w+/=]+|\r(?=\n)")
    for name, text in texts.items():
        if ignored.sub(b"", text) != ignored.sub(b"", stored._files(name)[name]):
            verdict.changes.append(f"{name} is not what results.json gives: it was edited.")
