"""Fitting from a CSV file, against reading it with pandas first."""

import subprocess
import sys
import tempfile
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from common import Ratio, agree, fastest_in_turn, generated

import statreport as sr

PEAK = """
import sys, statreport
print(statreport.fit("y ~ x0 + x1 + x2", sys.argv[1], workers=1).coefficients["estimate"].sum())
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


def _time(path):
    generated(300_000, 20).round(6).to_csv(path, index=False)
    works = [lambda: sr.fit("y ~ .", path, workers=1), lambda: sr.fit("y ~ .", pd.read_csv(path), workers=1)]
    ours, theirs = fastest_in_turn(works, clock=process_time)  # pandas may read on several threads
    agree("the file", works[0]().coefficients["estimate"] - works[1]().coefficients["estimate"], 1e-10)
    return Ratio("`fit` from a CSV, 300,000 x 21", "`pandas.read_csv`, then `fit`", ours, theirs, "<= 1.4")


def _dates(path, spelling):
    frame = generated(300_000, 1).round(6)
    seconds = np.random.default_rng(0).integers(10**8, size=len(frame))
    frame["seen"] = (pd.Timestamp("2020-01-01") + pd.to_timedelta(seconds, "s")).strftime(spelling)
    frame.to_csv(path, index=False)
    formula = "y ~ x0 + years(seen)"
    works = [
        lambda: sr.fit(formula, path, workers=1),
        lambda: sr.fit(formula, pd.read_csv(path, parse_dates=["seen"], date_format=spelling), workers=1),
    ]
    ours, theirs = fastest_in_turn(works, clock=process_time)
    agree("the dates", works[0]().coefficients["estimate"] - works[1]().coefficients["estimate"], 1e-10)
    work = f"`fit` from a CSV, 300,000 date-times such as {frame['seen'][0]}"
    return Ratio(work, "`pandas.read_csv`, told their format, then `fit`", ours, theirs, "<= 2")


def _memory(path):
    frame = generated(5_000, 4_999).round(4)
    answers = []
    for columns in (frame, frame[["x0", "x1", "x2", "y"]]):
        columns.to_csv(path, index=False)
        answers.append(list(map(float, subprocess.check_output([sys.executable, "-c", PEAK, path]).split())))
    (estimate, wide), (expected, narrow) = answers
    agree("the wide file", estimate - expected, 0)
    work = "peak memory, 4 of 5,000 columns used, 5,000 rows"
    return Ratio(work, "a file of those 4 alone", wide / 1000, narrow / 1000, "<= 1.5", "MB")


def run():
    with tempfile.TemporaryDirectory() as folder:
        yield _time(Path(folder) / "data.csv")
        for spelling in ("%Y-%m-%d %H:%M:%S", "%d/%m/%Y %H:%M"):
            yield _dates(Path(folder) / "data.csv", spelling)
        if sys.platform == "linux":
            yield _memory(Path(folder) / "data.csv")
