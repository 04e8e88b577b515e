"""Whole studies beside release 0.2.0, and what strata cost. All in processor time."""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from common import REPORTS, Ratio, agree, fastest_in_turn
from survival import cohort

import statreport as sr

RELEASE = "caac0b7"
IMPUTED_STUDY = """
format = 1
data = "cohort.csv"
design = "cohort"
name = "Also creatinine"
formula = "Surv(years, died) ~ marker + age + sex + log(creatinine)"
exposure = "marker"
impute = 10
times = [10]
subgroups = ["sex", "age >= 70"]

[[models]]
name = "Unadjusted"
formula = "Surv(years, died) ~ marker"

[[models]]
name = "Age and sex"
formula = "Surv(years, died) ~ marker + age + sex"

[[models]]
name = "Also creatinine"

[[sensitivity]]
name = "Complete cases"
impute = 0

[[sensitivity]]
name = "Without the first year"
exclude = { "Followed for under a year" = "years < 1" }
"""


def elderly_cohort(rows=7800):
    """Shaped like R's flchain: fourteen years in whole days, a death in four, and a sixth without creatinine."""
    random = np.random.default_rng(10)
    age = np.floor(50 + random.gamma(1.8, 8, rows).clip(max=50))
    male = random.random(rows) < 0.45
    creatinine = np.exp(0.18 * male + 0.003 * (age - 64) + random.normal(-0.03, 0.2, rows))
    level = 0.04 * age + 2 * np.log(creatinine) + random.normal(size=rows)
    high = level > np.quantile(level, 0.9)
    death = random.exponential(55 * np.exp(-0.1 * (age - 64) - 0.3 * male - 0.7 * high - 0.4 * np.log(creatinine)))
    loss = 14.3 - random.exponential(2.5, rows).clip(max=14)
    return pd.DataFrame(
        {
            "years": np.ceil(365.25 * np.minimum(death, loss)) / 365.25,
            "died": (death < loss).astype(int),
            "marker": np.where(high, "Raised", "Normal"),
            "age": age,
            "sex": np.where(male, "Male", "Female"),
            "creatinine": np.where(random.random(rows) < 0.17, np.nan, creatinine.round(1)),
        }
    )


def _command(package, study, output):
    """The processor time of `statreport run` in a new process and a new folder, and the coefficients that it stored."""
    shutil.rmtree(output, ignore_errors=True)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(
        [sys.executable, "-m", "statreport", "run", study, "-o", output, "--workers", "1"],
        cwd=package,
        env=os.environ | {"PYTHONPATH": str(package), "OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""},
        check=True,
        capture_output=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    models = json.loads((output / "results.json").read_text(encoding="utf-8"))["models"]
    estimates = [row["estimate"] for model in models for row in model["coefficients"]]
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, np.array(estimates, float)


def _beside_release(work, release, study, repeats):
    runs = [
        [_command(package, study, study.parent / "out") for package in (REPORTS.parent, release)]
        for _ in range(repeats)
    ]
    (_, ours), (_, theirs) = runs[0]
    agree(work, ours - theirs, 1e-6)
    seconds = np.min([[seconds for seconds, _ in run] for run in runs], axis=0).tolist()
    return Ratio(work, "release 0.2.0", *seconds, ">= 2")


def run(repeats=3):
    archive = subprocess.run(["git", "archive", RELEASE], cwd=REPORTS.parent, capture_output=True, check=False)
    if archive.returncode:
        print(f"Skipped the studies, since this checkout lacks commit {RELEASE}.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as temporary:
        release = Path(temporary)
        subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
        imputed = release / "reports/imputed"
        imputed.mkdir()
        elderly_cohort().to_csv(imputed / "cohort.csv", index=False)
        (imputed / "study.toml").write_text(IMPUTED_STUDY, encoding="utf-8")
        work = "an imputed Cox study of 7,800 rows: 3 models, 2 subgroups, 2 sensitivity analyses"
        yield _beside_release(work, release, imputed, repeats)
        yield _beside_release("the colon example", release, release / "reports/colon", repeats)


def strata(repeats=3):
    frame = cohort(3000, 5).assign(centre=np.arange(3000) % 30)
    formula = "Surv(time, died) ~ x0 + x1 + x2 + x3 + x4"
    variants = (" + strata(centre)", "")
    works = [partial(sr.analyze, formula + more, frame, workers=1) for more in variants]
    ours, theirs = fastest_in_turn(works, repeats, process_time)
    yield Ratio("by default: `analyze`, Cox with 30 strata, 3,000 x 5", "no strata", ours, theirs, "<= 1.3")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        frame.to_csv(folder / "data.csv", index=False)

        def command(more):
            (folder / "study.toml").write_text(f'data = "data.csv"\nformula = "{formula}{more}"\n', encoding="utf-8")
            return _command(REPORTS.parent, folder, folder / "out")[0]

        ours, theirs = np.min([[command(more) for more in variants] for _ in range(repeats)], axis=0).tolist()
    yield Ratio("the same as a whole command", "no strata", ours, theirs, "<= 1.3")
