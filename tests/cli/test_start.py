"""The command spares itself imports and collections. Its report is the same, and Python's callers keep everything."""

import subprocess
import sys

import pytest
from support import contents

REPORT = ["report", "birthwt.csv", "low ~ smoke + age", "--bootstrap", "0"]
PROGRAM = """
import gc, sys, weakref
from statreport.cli import main
assert main() == 0

class Circle:
    pass

gc.collect()
circle = Circle()
circle.itself = circle
watched = weakref.ref(circle)
del circle
kept = [[] for _ in range(100_000)]
assert gc.get_freeze_count() > 0 and watched() is None
print(*(name for name, module in sys.modules.items() if module))
"""


@pytest.mark.slow
def test_a_light_start_writes_the_same_report(study, command):
    done = subprocess.run([sys.executable, "-c", PROGRAM, *REPORT], capture_output=True, text=True, check=True)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert {"statsmodels", "matplotlib"} <= loaded
    assert not {"polars", "formulaic", "bs4", "mpl_toolkits.mplot3d", "matplotlib.pyplot"} & loaded
    assert not {"numpy.f2py.crackfortran", "statreport.report.styles.apa", "statreport.folder.verifying"} & loaded
    assert "Warning" not in done.stderr
    command(*REPORT, "-o", "inside")
    assert contents(study / "inside") == contents(study / "report")
    assert sys.modules.get("polars", "not hidden") is not None
