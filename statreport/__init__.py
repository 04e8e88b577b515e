"""A data file and a formula in; a checked, journal-ready write-up out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from statreport.errors import StatReportError
from statreport.version import __version__

if TYPE_CHECKING:
    from statreport.adopting.taking_over import from_statsmodels
    from statreport.analysis.coefficient_bootstrap import Bootstrap
    from statreport.analysis.comparing import compare
    from statreport.analyzing import analyze
    from statreport.folder.running import run
    from statreport.model import Model, fit
    from statreport.result import Result, load

__all__ = [
    "Bootstrap",
    "Model",
    "Result",
    "StatReportError",
    "__version__",
    "analyze",
    "compare",
    "fit",
    "from_statsmodels",
    "load",
    "run",
]

_HOMES = {
    "Bootstrap": "analysis.coefficient_bootstrap",
    "Model": "model",
    "Result": "result",
    "analyze": "analyzing",
    "compare": "analysis.comparing",
    "fit": "model",
    "from_statsmodels": "adopting.taking_over",
    "load": "result",
    "run": "folder.running",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a mistyped command is answered at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'statreport' has no attribute {name!r}")
    return getattr(import_module(f"statreport.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
