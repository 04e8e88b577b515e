"""Timing, generated data and the rows of the result table."""

import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

REPORTS = Path(__file__).resolve().parent.parent / "reports"


@dataclass
class Ratio:
    work: str
    against: str
    ours: float
    theirs: float
    target: str = ""
    """Such as ">= 20" for a speed-up, or "<= 1.5" for our share of theirs."""
    unit: str = "s"

    @property
    def value(self):
        return self.ours / self.theirs if self.target.startswith("<=") else self.theirs / self.ours

    @property
    def missed(self):
        bound = float(self.target[2:] or "nan")
        return self.value > bound if self.target.startswith("<=") else self.value < bound

    def __str__(self):
        target = self.target.replace(">=", "at least").replace("<=", "at most").strip() + " (missed)" * self.missed
        target = target if self.target[2:] else ""
        rounded = float(f"{self.value:.3g}")
        return (
            f"| {self.work} | {self.against} | {self.ours:.3g} {self.unit} | {self.theirs:.3g} {self.unit} | "
            f"{rounded:,g}x | {target} |"
        )


@cache
def glum_regressor():
    """glum's model, or None if it is not installed, which is said once."""
    try:
        from glum import GeneralizedLinearRegressor
    except ModuleNotFoundError:
        print("Skipped the peer glum, so the fastest peer is one of the others. Run: pip install glum", file=sys.stderr)
        return None
    return GeneralizedLinearRegressor


def with_glum(peers, peer):
    return peers | {"glum": peer} if glum_regressor() else peers


def fastest(work, repeats=3, clock=time.perf_counter):
    """The shortest time of several, and the answer."""
    times = []
    for _ in range(repeats):
        start = clock()
        answer = work()
        times.append(clock() - start)
    return min(times), answer


def fastest_in_turn(works, repeats=5, clock=time.perf_counter):
    """The shortest time of each. They take turns, so that a busy spell of the machine falls on all."""
    return np.min([[fastest(work, 1, clock)[0] for work in works] for _ in range(repeats)], axis=0).tolist()


def agree(what, difference, tolerance):
    if not np.max(np.abs(difference)) <= tolerance:
        raise SystemExit(f"{what}: the answers differ by {np.max(np.abs(difference)):.2g}, beyond {tolerance:g}")


def generated(rows, columns, classes=2, seed=0):
    """Neighbouring columns correlate at 0.8."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((columns, rows))
    for j in range(1, columns):
        x[j] = 0.8 * x[j - 1] + 0.6 * x[j]
    eta = random.normal(scale=1 / np.sqrt(columns), size=(classes - 1, columns)) @ x - 0.3
    y = (np.vstack([np.zeros(rows), eta]) + random.gumbel(size=(classes, rows))).argmax(axis=0)
    return pd.DataFrame(x.T, columns=[f"x{j}" for j in range(columns)], copy=False).assign(y=y)
