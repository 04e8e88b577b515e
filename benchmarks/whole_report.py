"""The command from a cold start, and how it grows with the rows."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from common import REPORTS, Ratio, fastest, fastest_in_turn, generated

PEAK = """
import sys
from statreport.cli import main
assert main(sys.argv[1:]) == 0
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def _python(*arguments, env=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, env=env).stdout


def _children_time():
    spent = os.times()
    return spent.children_user + spent.children_system


def cold_start():
    """Both sides have their bytecode, as after `pip install`: the first turn writes it, and is never the fastest."""
    formula = "low ~ smoke + age + lwt + race + preterm + ht + ui"
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
        report = ("-m", "statreport", "report", REPORTS / "birthwt/birthwt.csv", formula, "-o", f"{folder}/report")
        works = [
            lambda: _python(*report, env=env),
            lambda: _python("-c", "import statsmodels.api, matplotlib.pyplot", env=env),
        ]
        ours, theirs = fastest_in_turn(works, 6, _children_time)
    yield Ratio("`statreport report` on birthwt, cold", "importing statsmodels and pyplot", ours, theirs, "<= 1.2")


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
