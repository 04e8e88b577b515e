"""One large linear model with absorbed effects, against R's fixest."""

from time import process_time

import numpy as np
from common import Ratio, agree, fastest, generated
from r_peer import fastest_in_r, has_r

import statreport as sr

COLUMNS = 5
FORMULA = f"y ~ {' + '.join(f'x{column}' for column in range(COLUMNS))} | firm + year"


def panel(rows, firms, years):
    """Unbalanced, and in no order. The predictors go with both effects."""
    random = np.random.default_rng(2)
    firm = random.integers(firms, size=rows)
    year = random.integers(years, size=rows)
    effects = random.normal(size=firms)[firm] + random.normal(size=years)[year]
    frame = generated(rows, COLUMNS).drop(columns="y").add(effects / 2, axis=0)
    y = frame.to_numpy() @ random.normal(size=COLUMNS) + effects + random.normal(size=rows)
    return frame.assign(y=y, firm=firm, year=year)


def _beside_fixest(work, frame, vcov, **options):
    ours, table = fastest(lambda: sr.fit(FORMULA, frame, workers=1, **options).coefficients, 5, process_time)
    call = f"feols({FORMULA}, data, vcov = {vcov}, nthreads = 1, notes = FALSE)"
    setup = "data <- transform(data, firm = as.integer(firm), year = as.integer(year))"
    theirs = fastest_in_r("fixest", call, frame, setup, repeats=5)
    differences = np.r_[table["estimate"] - theirs.estimates, table["std_error"] - theirs.errors]
    agree(work, differences / np.tile(theirs.errors, 2), 1e-4)
    return Ratio(work, "R's `fixest`", ours, theirs.seconds, "<= 3")


def run():
    if not has_r("fixest"):
        return
    frame = panel(1_000_000, 100_000, 20)
    yield _beside_fixest(f"100,000 + 20 absorbed levels, 1,000,000 x {COLUMNS}", frame, '"iid"', covariance="model")
    clustered = _beside_fixest("the same, clustered by the 100,000", frame, "~firm", cluster="firm", covariance="model")
    yield clustered
    ours, _ = fastest(lambda: sr.fit(FORMULA, frame, workers=1).coefficients, 5, process_time)
    yield Ratio("the same, with the default jackknife", "R's `fixest`, plain sandwich", ours, clustered.theirs, "<= 3")
