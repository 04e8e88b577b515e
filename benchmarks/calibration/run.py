"""Simulate the coverage of each kind of interval and the size of each test. Fails if a row leaves its band.

python benchmarks/calibration/run.py [NAME ...] [--runs N] [--processes N]
"""

import argparse
import sys
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import broken_assumptions
import changing_hazards
import clustered_rows
import competing_risks
import confounding
import counts
import crossed_panels
import excess_zeros
import few_events
import grouped_events
import imputation
import independent_rows
import indirect_effects
import linear_mixed_models
import matched_cohorts
import new_data
import numpy as np
import ordered_and_matched
import panels
import planned_comparisons
import poisson_weights
import questions
import repeated_visits
import staggered_adoption
import surveys
import survival
import weak_instruments
import working_correlations
from scipy import stats
from threadpoolctl import threadpool_limits
from trial import Band

MODULES = (
    independent_rows,
    clustered_rows,
    broken_assumptions,
    new_data,
    counts,
    excess_zeros,
    few_events,
    survival,
    changing_hazards,
    competing_risks,
    ordered_and_matched,
    surveys,
    panels,
    crossed_panels,
    staggered_adoption,
    linear_mixed_models,
    grouped_events,
    poisson_weights,
    repeated_visits,
    imputation,
    questions,
    planned_comparisons,
    working_correlations,
    confounding,
    matched_cohorts,
    weak_instruments,
    indirect_effects,
)
TRIALS = {trial.name: trial for module in MODULES for trial in module.TRIALS}
CHANCE = 0.01
"""A row fails when a rate inside its band would give a count so far outside less often than this."""


def one_run(name: str, number: int) -> dict:
    return dict(TRIALS[name].run(np.random.default_rng([zlib.crc32(name.encode()), number])))


def verdict(hits: int, runs: int, band: Band) -> str:
    if not runs:
        return "FAILS"
    if band[0] <= hits / runs <= band[1]:
        return "in band"
    chance = min(stats.binom.cdf(hits, runs, band[0]), stats.binom.sf(hits - 1, runs, band[1]))
    return "FAILS" if chance < CHANCE else "within chance"


def verdict_on_mean(values: list[float], band: Band) -> str:
    outside = max(band[0] - np.mean(values), np.mean(values) - band[1])
    if outside <= 0:
        return "in band"
    return "FAILS" if stats.norm.sf(outside / stats.sem(values)) < CHANCE else "within chance"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", help="run the trials whose names contain one of these")
    parser.add_argument("--runs", type=int, help="of each trial, instead of its own number")
    parser.add_argument("--processes", type=int, default=2)
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.names if not any(part in name for name in TRIALS)]:
        parser.error(f"no trial is called {unknown[0]}. Choose from {', '.join(TRIALS)}")
    chosen = [trial for name, trial in TRIALS.items() if any(part in name for part in arguments.names or [""])]
    print("| Trial | Row | Runs | Rate | Band | Verdict |\n|---|---|--:|--:|---|---|")
    failed = False
    with ProcessPoolExecutor(arguments.processes, initializer=threadpool_limits, initargs=(1,)) as pool:
        for trial in chosen:
            runs = list(pool.map(partial(one_run, trial.name), range(arguments.runs or trial.runs), chunksize=10))
            heading = f"`{trial.name}`: {trial.setting}"
            for row, band in trial.rows.items():
                given = [run[row] for run in runs if run[row] is not None]
                judged = verdict(sum(given), len(given), band)
                rate = f"{np.mean(given):.1%}" if given else ""
                limits = f"{100 * band[0]:g}% to {100 * band[1]:g}%"
                print(f"| {heading} | {row} | {len(given)} | {rate} | {limits} | {judged} |", flush=True)
                failed |= judged == "FAILS"
                heading = ""
            for row, band in trial.means.items():
                values = [run[row] for run in runs]
                judged = verdict_on_mean(values, band)
                print(f"| | {row} | {len(values)} | {np.mean(values):.2f} | {band[0]} to {band[1]} | {judged} |")
                failed |= judged == "FAILS"
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
