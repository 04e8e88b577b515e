"""The optional dependencies that are needed only late in a run, and so are looked for before it."""

from importlib import import_module
from types import ModuleType

from statreport.errors import StatReportError

NEEDS = {
    "pdf": ("typst", "PDF needs typst"),
    "cluster": ("distributed", "A scheduler or partitioned = true needs Dask"),
}


def require(extra: str) -> ModuleType:
    """The module that an extra installs."""
    module, need = NEEDS[extra]
    try:
        return import_module(module)
    except ImportError:
        raise StatReportError(f'{need}: install statreport with its extra "[{extra}]".') from None
