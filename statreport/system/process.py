"""Settings that belong to the whole process."""

import atexit
import gc
import os
import sys
import threading
import warnings
from importlib.util import LazyLoader, find_spec, module_from_spec

CHANGING_SETTINGS = threading.RLock()
"""Held while matplotlib's settings or the warning filters are changed.

Two threads that each saved and restored them would leave behind what the second one saved: the first one's changes.
"""


def lighten_imports() -> None:
    """For the command alone, since a user's own program may need what it leaves out."""
    _spare_imports_from_collection()
    # Our sums give BLAS one thread. OpenBLAS would start one for each core as it loads, and they spin while they wait.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _load_on_first_use("numpy.f2py")  # a Fortran compiler's front end, which scipy loads with all of numpy's names
    # statsmodels loads these if it finds them, for frames and formulas that the cross-check never gives it.
    sys.modules.setdefault("polars", None)  # type: ignore[arg-type]
    if find_spec("patsy") and "SM_FORMULA_ENGINE" not in os.environ:  # it insists on one parser of formulas
        sys.modules.setdefault("formulaic", None)  # type: ignore[arg-type]
    sys.modules.setdefault("mpl_toolkits.mplot3d", None)  # type: ignore[arg-type]
    warnings.filterwarnings("ignore", "Unable to import Axes3D")  # no figure of ours has three dimensions


def _load_on_first_use(name: str) -> None:
    """For a package's submodule. The package itself is imported now."""
    if name not in sys.modules and (spec := find_spec(name)) and spec.loader:
        spec.loader = LazyLoader(spec.loader)
        sys.modules[name] = module = module_from_spec(spec)
        spec.loader.exec_module(module)
        package, _, attribute = name.rpartition(".")
        setattr(sys.modules[package], attribute, module)


def _spare_imports_from_collection() -> None:
    """Keeps the garbage collector off what imports make, which lasts as long as the process.

    Libraries load throughout a run, so whatever is alive is frozen each time that modules have been added. A frozen
    object is still freed with its last reference, and between imports the collector works as usual.
    """
    modules = 0

    def freeze_after_imports(phase: str, details: object) -> None:
        nonlocal modules
        if phase == "start" and len(sys.modules) != modules:
            modules = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(freeze_after_imports)
    atexit.register(gc.freeze)  # or the exit would search it all once more
