"""Checking that a folder's numbers still follow from its data, and its reports from its numbers."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from statreport.analysis.whole_study import analyse_study
from statreport.data.sources import existing_file, file_digest
from statreport.errors import StatReportError, shortened
from statreport.folder import study_file
from statreport.folder.output import earlier_study
from statreport.inference.workers import Progress
from statreport.render.formats import FORMATS
from statreport.result import Result, load
from statreport.stored import authored_files

TOLERANCE, RESAMPLED_TOLERANCE, FLOOR = 1e-6, 1e-3, 1e-9
"""Relative. Resamples are converged to 1e-4 standard errors, so their summaries get more room."""
RESAMPLED = re.compile(
    r"bootstrap|standardized_|corrected|ranked_first|selected|(metrics|risks|marginal|curves).*(lower|upper)|tuning"
)
# The path to the optimum, rounding-level differences and binned pictures vary by machine; file hashes cover them.
UNCOMPARED = {
    "versions", "convergence", "iterations", "stored", "histograms", "residuals", "classification", "differences",
    "max_difference", "rows", "file",
}  # fmt: skip


@dataclass
class Verdict:
    folder: Path
    changes: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    compared: int = 0
    files: int = 0


def verify(folder: Path, overrides: dict[str, Any], progress: Progress | None = None) -> Verdict:
    """`folder` is an output folder, or a study's folder with its output in report/."""
    folder = folder.parent if os.path.isfile(folder) else folder
    source = None
    if not os.path.exists(folder / "results.json") and os.path.exists(folder / "report" / "results.json"):
        source, folder = folder, folder / "report"
    stored, verdict = load(existing_file(folder / "results.json", "results file")), Verdict(folder)
    if earlier_study(folder) is None:
        study_file.read_toml(folder / study_file.NAME)
        raise StatReportError(
            f"{folder / study_file.NAME} has no record of a run. Name a folder that statreport wrote."
        )
    opened = study_file.open_study(folder, overrides)
    with stored._intact():
        old = stored._content
        data = Path(overrides["data"]) if "data" in overrides else opened.data
        if not os.path.isfile(data):
            raise StatReportError(
                f"The study's data file {os.path.normpath(data)} does not exist. Put it back, or name it with --data."
            )
        if (now := file_digest(data)) != old["data"]["sha256"]:
            verdict.changes.append(
                f"The data changed: {data.name} had SHA-256 {old['data']['sha256'][:12]}…, and now has {now[:12]}…."
            )
        _check_files(verdict, study_file.written_files(opened.resolved))
        if source and os.path.exists(source / study_file.NAME):
            _check_source(verdict, study_file.open_study(source), opened, old)
        if opened.resolved.get("data_sha256") != old["data"]["sha256"]:
            verdict.changes.append("study.toml and results.json record different hashes of the data.")
    try:
        fresh = analyse_study(data, opened.study, authored_files(opened.study, folder), progress)._content
    except StatReportError as refusal:
        if not verdict.changes:
            raise
        verdict.changes.append(f"The study no longer runs: {refusal}")
        return verdict
    with stored._intact():
        versions = [(name, version, fresh["versions"].get(name)) for name, version in old["versions"].items()]
        verdict.notes += [f"{name} was {then}, and is {now} here." for name, then, now in versions if then != now]
        same_release = old["versions"]["statreport"] == fresh["versions"]["statreport"]
        fresh["data"]["sha256"] = old["data"]["sha256"]
        verdict.changes += _Comparison(verdict, same_release).changes(old, fresh, "")
    if not verdict.changes and old["versions"] == fresh["versions"]:
        _check_text(verdict, stored)
    return verdict


def _check_files(verdict: Verdict, files: dict[str, str]) -> None:
    for name, recorded in files.items():
        verdict.files += 1
        if not os.path.isfile(path := verdict.folder / name):
            verdict.changes.append(f"{name} is missing.")
        elif file_digest(path) != recorded:
            verdict.changes.append(f"{name} was edited after statreport wrote it.")
    unknown = [
        name for suffix in FORMATS if (name := f"report.{suffix}") not in files and (verdict.folder / name).exists()
    ]
    verdict.notes += [f"{name} was not written by this study's run, so it was not checked." for name in unknown]


def _check_source(
    verdict: Verdict, source: study_file.StudyFile, resolved: study_file.StudyFile, old: dict[str, Any]
) -> None:
    then, now = resolved.study.choices(), source.study.choices()
    changed = [key for key in then | now if key not in ("data", "text", "templates") and then.get(key) != now.get(key)]
    changed += ["text or templates"] * (authored_files(source.study, source.path.parent) != old["authored"])
    changed += ["data"] * (os.path.basename(source.study.data or "") != old["data"]["reading"]["file"])
    verdict.changes += [f"{source.path} has changed since the report was written: {key}." for key in changed]


def _check_text(verdict: Verdict, stored: Result) -> None:
    """A recorded hash can be edited too, so the text formats are also rendered again."""
    for name in ("report.md", "report.html"):
        path, pictures = verdict.folder / name, re.compile(rb"base64,[\w+/=]+")
        if path.is_file() and pictures.sub(b"", path.read_bytes()) != pictures.sub(b"", stored._files(name)[name]):
            verdict.changes.append(f"{name} is not what results.json gives: it was edited.")


@dataclass
class _Comparison:
    verdict: Verdict
    same_release: bool

    def changes(self, old: Any, new: Any, path: str, scale: float = 0.0) -> Iterator[str]:
        if isinstance(old, dict) and isinstance(new, dict):
            # A number near zero is judged beside its record's own size.
            sizes = (
                old.get(key) for key in ("std_error", "bootstrap_upper", "bootstrap_lower", "risk", "corrected_upper")
            )
            scale = max((abs(size) for size in sizes if isinstance(size, float)), default=scale)
            keys = old | new if self.same_release or path in (".study", ".labels") else old
            for key in keys:
                ignored = key in UNCOMPARED and path not in (".study", ".labels", ".data", ".data.missing")
                if not ignored and (self.same_release or key != "message"):
                    yield from self.changes(old.get(key), new.get(key), f"{path}.{key}", scale)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            scale = max([scale, *(abs(item) for item in old if isinstance(item, float))])
            for place, (first, second) in enumerate(zip(old, new, strict=True)):
                named = [
                    str(first[key])
                    for key in ("name", "code", "term", "level")
                    if isinstance(first, dict) and first.get(key)
                ]
                yield from self.changes(first, second, f"{path}[{' '.join(named) or place}]", scale)
        elif not self._equal(old, new, path, scale):
            yield f"{path[1:]} was {_shown(old)}, and is now {_shown(new)}."

    def _equal(self, old: Any, new: Any, path: str, scale: float) -> bool:
        if not all(isinstance(value, int | float) for value in (old, new)):
            return bool(old == new)
        self.verdict.compared += 1
        if isinstance(old, int) and isinstance(new, int):
            return old == new
        tolerance = RESAMPLED_TOLERANCE if RESAMPLED.search(path) else TOLERANCE
        floor = FLOOR if path.endswith(("p_value", "p_holm")) else tolerance * scale or FLOOR
        return math.isclose(old, new, rel_tol=tolerance, abs_tol=floor)


def _shown(value: Any) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "absent" if value is None else f"{value:.10g}" if isinstance(value, float) else shortened(repr(value), 120)
