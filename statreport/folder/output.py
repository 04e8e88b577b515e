"""The output folder: the reports, results.json and the resolved study."""

import copy
import os
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from statreport.data.reading.sources import file_digest
from statreport.errors import StatReportError, nearest
from statreport.folder import file_hashes, study_file
from statreport.folder.edited_files import with_rendered_record, write_keeping_edits
from statreport.folder.study_file import damaged_study, earlier_study
from statreport.render.formats import FORMATS
from statreport.report import tidy
from statreport.result import Result
from statreport.study.file_options import paths_in
from statreport.system.extras import require
from statreport.system.paths import relative
from statreport.system.writing import check_targets, check_writable, locked
from statreport.text.document import Table

CHOICES = (*FORMATS, "csv")


def check_formats(formats: Iterable[str], choices: Sequence[str] = CHOICES) -> list[str]:
    names = [name.lower() for name in ([formats] if isinstance(formats, str) else formats)]
    if unknown := [name for name in names if name not in choices]:
        raise StatReportError(f'There is no format "{unknown[0]}". {nearest(unknown[0], choices)}')
    return names


def check_folder(folder: Path, inputs: list[Path], formats: Sequence[str]) -> None:
    """Whatever would stop the writing is found before any work is done."""
    check_targets(folder, [study_file.NAME], inputs)
    with locked(folder):
        earlier = earlier_study(folder)
        present = _present(earlier.get("resolved", {}), folder)
        formats = _all_formats(formats, present)
        reports = [f"report.{suffix}" if suffix != "csv" else "tables/terms.csv" for suffix in formats]
        figures = [name for name in present if name.startswith("figures/")] or ["figures/forest.svg"]
        check_writable(folder, ["results.json", *reports, *figures], inputs)
        foreign = not earlier and os.path.exists(folder / study_file.NAME)
    if "pdf" in formats:
        require("pdf")
    if foreign and os.path.exists(folder / "results.json"):
        raise StatReportError(f"{damaged_study(folder)} Or write to another folder.")
    if foreign:
        raise StatReportError(
            f"{folder / study_file.NAME} is a study that statreport did not write, and would be overwritten. Write to "
            "another folder."
        )


def _present(resolved: Mapping[str, Any], folder: Path) -> dict[str, str]:
    """The recorded files that are still there, with their hashes."""
    written = file_hashes.written_files(resolved)
    return {name: recorded for name, recorded in written.items() if os.path.isfile(folder / name)}


def _all_formats(asked: Sequence[str], present: Collection[str]) -> list[str]:
    """A format that an earlier run wrote is written again, so that no report in the folder shows old numbers."""
    again = [suffix for suffix in FORMATS if f"report.{suffix}" in present]
    tabled = "tables/terms.csv" in present or "tables/table1.csv" in present
    return list(dict.fromkeys(["html", "md", *asked, *again, *["csv"] * tabled]))


def report_files(result: Result, formats: Iterable[str]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for suffix in dict.fromkeys(formats):
        if suffix != "csv":
            files |= result._files(f"report.{suffix}")
            continue
        with result._intact():
            filled = [name for name in tidy.NAMES if tidy.table(result._results, name)[1]]
            if not result._results.models:
                filled += [name for name, block in result._composed[1].items() if isinstance(block, Table)]
        for name in filled:
            files |= result._files(f"tables/{name}.csv", table=name)
    return files


def write_study(
    result: Result,
    folder: Path,
    sources: Mapping[str, Path],
    formats: Sequence[str],
    inputs: list[Path],
    more: dict[str, bytes] | None = None,
) -> None:
    """Replaces the folder's earlier run. `sources` are the data files, by their options' names."""
    with locked(folder):
        resolved = earlier_study(folder).get("resolved", {})
        present = _present(resolved, folder)
        files = _study_files(result, folder, sources, _all_formats(formats, present))
        protected = {os.path.realpath(path) for path in inputs}
        stale = [
            name
            for name, recorded in present.items()
            if name.startswith(("figures/", "tables/", "authored/")) and name not in files
            if os.path.realpath(folder / name) not in protected and not os.path.islink(folder / name)
            if file_hashes.unedited(folder / name, recorded, resolved)
        ]
        write_keeping_edits(folder, files | (more or {}), inputs, resolved, stale)


def _study_files(result: Result, folder: Path, sources: Mapping[str, Path], formats: Sequence[str]) -> dict[str, bytes]:
    files = report_files(result, formats) | result._files("results.json")
    results = result._results
    paths = {option: relative(path, folder) for option, path in sources.items()}
    if results.authored.text is not None:
        paths["text"] = "authored/text.md"
        files["authored/text.md"] = results.authored.text.encode()
    for name, source in results.authored.templates.items():
        paths["templates"] = "authored/templates"
        files[f"authored/templates/{name}"] = source.encode()
    study = study_file.resolved_study(results, paths, files)
    data = sources["data"]
    is_text = results.data.reading.format == "text"
    if is_text and os.path.isfile(data) and file_hashes.are_mixed(file_hashes.pieces(data)):
        file_hashes.record_mixed(study["resolved"], file_digest(data), file_hashes.pieces(data))
    return files | {study_file.NAME: study_file.to_toml(study)}


def add_files(folder: Path, files: dict[str, bytes], inputs: list[Path], record: bool) -> None:
    """With `record`, the resolved study learns their hashes, so that verify covers them too."""
    study = earlier_study(folder)
    resolved = copy.deepcopy(study.get("resolved", {}))
    if record and study:
        file_hashes.record_files(study["resolved"], files)
        files = files | {study_file.NAME: study_file.to_toml(study)}
    else:
        if record and os.path.exists(folder / study_file.NAME):
            warnings.warn(damaged_study(folder), stacklevel=2)
        files = with_rendered_record(folder, files)
    write_keeping_edits(folder, files, inputs, resolved)


def study_inputs(result: Result) -> list[Path]:
    """Stored results, and the data that the study beside them names."""
    home = result._inputs[0].parent
    paths = paths_in(earlier_study(home))
    return [*result._inputs, *(home / paths.get(option, "") for option in ("data", "validation"))]
