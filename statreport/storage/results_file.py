"""The stored formats: their version, and the layout of results.json."""

import json
from typing import Any

from statreport.errors import StatReportError
from statreport.version import __version__

STUDY_FORMAT = 2
"""Of study.toml. A change needs a migration, and a sample in tests/formats."""
ALWAYS_WRITTEN = {
    *("marginal", "risks", "risk_curves", "shapes", "curves"),
    *("diagnostics", "classification", "metrics", "tuning", "residuals"),
}
"""Keys of a model that may be empty, but that every format has. A file that lacks one has lost it."""


def check_format(version: Any, newest: int, source: str) -> None:
    if isinstance(version, bool) or not isinstance(version, int) or version < 1:
        raise StatReportError(
            f"{source} has format = {version!r}, which is no version that statreport writes. Use format = {newest}."
        )
    if version > newest:
        raise StatReportError(
            f"{source} has format version {version}, and statreport {__version__} reads up to {newest}. "
            "It was written by a newer release: upgrade statreport."
        )


def to_json(value: Any, indent: str = "") -> str:
    """One record a line, so that the file is compact and its changes can be read."""
    inner = indent + " "
    if (
        isinstance(value, dict)
        and any(isinstance(item, list | dict) and item for item in value.values())
        and len(indent) < 4
    ):
        lines = [f"{inner}{json.dumps(key, ensure_ascii=False)}: {to_json(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + to_json(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
