"""The output folder: the reports, results.json and the resolved study."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from statreport.errors import StatReportError, nearest
from statreport.folder import study_file
from statreport.render.formats import FORMATS
from statreport.report import tidy
from statreport.result import Result
from statreport.writing import check_targets, write_files

CHOICES = (*FORMATS, "csv")


def check_formats(formats: Iterable[str], choices: Sequence[str] = CHOICES) -> list[str]:
    names = [name.lower() for name in ([formats] if isinstance(formats, str) else formats)]
    if unknown := [name for name in names if name not in choices]:
        raise StatReportError(f'There is no format "{unknown[0]}". {nearest(unknown[0], choices)}')
    return names


def earlier_study(folder: Path) -> dict[str, Any] | None:
    """The resolved study of an earlier run, if that is what the folder's study.toml is."""
    try:
        study = study_file.read_toml(folder / study_file.NAME)
    except StatReportError:
        return None
    return study if study_file.written_files(study.get("resolved")) else None


def check_folder(folder: Path, inputs: Sequence[Path]) -> None:
    """Before any work is done."""
    check_targets(folder, [study_file.NAME, "results.json", "report.html", "report.md"], inputs)
    if os.path.exists(folder / study_file.NAME) and earlier_study(folder) is None:
        raise StatReportError(
            f"{folder / study_file.NAME} is a study that statreport did not write, and would be overwritten. Write to "
            "another folder."
        )


def report_files(result: Result, formats: Iterable[str]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for suffix in dict.fromkeys(formats):
        if suffix != "csv":
            files |= result._files(f"report.{suffix}")
            continue
        for name in tidy.NAMES:
            if tidy.table(result._content, name)[1]:
                files |= result._files(f"tables/{name}.csv", table=name)
    return files


def write_study(
    result: Result,
    folder: Path,
    data: Path,
    formats: Sequence[str],
    inputs: Sequence[Path],
    more: dict[str, bytes] | None = None,
) -> list[str]:
    """A format that an earlier run wrote is written again, so that no report in the folder shows old numbers."""
    earlier = study_file.written_files((earlier_study(folder) or {}).get("resolved"))
    present = [name for name in earlier if os.path.isfile(folder / name)]
    again = [suffix for suffix in FORMATS if f"report.{suffix}" in present] + ["csv"] * ("tables/terms.csv" in present)
    files = report_files(result, ["html", "md", *formats, *again]) | result._files("results.json")
    authored, paths = result._content["authored"], {"data": study_file.relative(data, folder)}
    if authored["text"] is not None:
        files["authored/text.md"], paths["text"] = authored["text"].encode(), "authored/text.md"
    for name, source in authored["templates"].items():
        files[f"authored/templates/{name}"], paths["templates"] = source.encode(), "authored/templates"
    files[study_file.NAME] = study_file.to_toml(study_file.resolved_study(result._content, paths, files))
    protected = {os.path.realpath(path) for path in inputs}
    stale = [
        name
        for name in present
        if name.startswith(("figures/", "tables/", "authored/")) and os.path.realpath(folder / name) not in protected
        if name not in files and study_file.digest((folder / name).read_bytes()) == earlier[name]
    ]
    write_files(folder, files | (more or {}), inputs, stale)
    return list(files)


def add_files(folder: Path, files: dict[str, bytes], inputs: Sequence[Path], record: bool) -> None:
    """With `record`, the resolved study learns their hashes, so that verify covers them too."""
    if record and (study := earlier_study(folder)):
        hashes = study["resolved"]["files"] | {name: study_file.digest(content) for name, content in files.items()}
        study["resolved"]["files"] = dict(sorted(hashes.items()))
        files = files | {study_file.NAME: study_file.to_toml(study)}
    write_files(folder, files, inputs)


def study_inputs(result: Result) -> list[Path]:
    """Stored results, and the data that the study beside them names."""
    home = result._inputs[0].parent
    return [*result._inputs, home / str((earlier_study(home) or {}).get("data", ""))]
