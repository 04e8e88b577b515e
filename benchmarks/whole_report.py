"""The command from a cold start, and how it grows with the rows."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import REPORTS, Ratio, fastest, generated

PEAK = """
import sys
from statreport.cli import main
assert main(sys.argv[1:]) == 0
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def _python(*arguments):
    return subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def cold_start():
    with tempfile.TemporaryDirectory() as folder:
        formula = "low ~ smoke + age + lwt + race + preterm + ht + ui"
        ours, _ = fastest(
            lambda: _python("-m", "statreport", "report", REPORTS / "birthwt/birthwt.csv", formula, "-o", folder), 5
        )
    theirs, _ = fastest(lambda: _python("-c", "import statsmodels.api, matplotlib.pyplot"), 5)
    yield Ratio("`statreport report` on birthwt, cold", "importing statsmodels and pyplot", ours, theirs, "<= 2.5")


def growth():
    """Peak memory is read from /proc, so this runs on Linux alone."""
    if not os.path.exists("/proc/self/status"):
        return
    measured = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for rows in (100_000, 1_000_000):
            frame = generated(rows, 20).round(4)
            frame.assign(x0=frame["x0"].gt(0).map({True: "Yes", False: "No"})).to_csv(folder / "data.csv", index=False)
            command = (
                "-c",
                PEAK,
                "report",
                folder / "data.csv",
                "y ~ .",
                "--exposure",
                "x0",
                "--bootstrap",
                0,
                "-o",
                folder / "out",
            )
            seconds, printed = fastest(lambda command=command: _python(*command), 1)
            measured.append(
                (seconds, int(printed.split()[-1]) / 1e3, (folder / "out/report.html").stat().st_size / 1e6)
            )
    (small, large), work = measured, "whole report from CSV, 1,000,000 x 20, no bootstrap"
    yield Ratio(work, "100,000 rows", large[0], small[0], "<= 12")
    yield Ratio("its peak memory", "100,000 rows", large[1], small[1], "<= 12", "MB")
    yield Ratio("its HTML", "the limit", large[2], 5, "<= 1", "MB")
