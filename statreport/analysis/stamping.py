"""What results record of how they were made."""

import platform
from importlib import metadata
from typing import Any

from statreport.study.file_options import without_paths
from statreport.study.options import Study
from statreport.version import __version__

LIBRARIES = ("numpy", "scipy", "pandas", "statsmodels", "matplotlib")


def library_versions() -> dict[str, str]:
    ours = {"statreport": __version__, "python": platform.python_version()}
    return ours | {name: metadata.version(name) for name in LIBRARIES}


def portable(study: Study) -> dict[str, Any]:
    """The choices without paths, which belong to a machine."""
    return without_paths(study.choices())
