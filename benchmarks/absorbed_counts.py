"""One large Poisson model with absorbed effects, against R's fixest."""

from time import process_time

import numpy as np
from absorbed_effects import COLUMNS, FORMULA, panel
from common import Ratio, agree, fastest
from r_peer import fastest_in_r, has_r

import statreport as sr


def counts(rows, firms, years):
    """Overdispersed, with a mean near 2."""
    frame = panel(rows, firms, years)
    random = np.random.default_rng(3)
    means = np.exp(0.8 * frame["y"] / frame["y"].std()) * random.gamma(3, 0.5, rows)
    return frame.assign(y=random.poisson(means))


def run():
    if not has_r("fixest"):
        return
    frame = counts(1_000_000, 100_000, 20)

    def timed(**options):
        return fastest(
            lambda: sr.fit(FORMULA, frame, family="poisson", workers=1, **options).coefficients, 2, process_time
        )

    work = f"Poisson, 100,000 + 20 absorbed levels, 1,000,000 x {COLUMNS}, clustered"
    ours, table = timed(cluster="firm", covariance="model")
    call = f"fepois({FORMULA}, data, vcov = ~firm, nthreads = 1, notes = FALSE)"
    setup = "data <- transform(data, firm = as.integer(firm), year = as.integer(year))"
    theirs = fastest_in_r("fixest", call, frame, setup)
    differences = np.r_[table["estimate"] - theirs.estimates, table["std_error"] - theirs.errors]
    agree(work, differences / np.tile(theirs.errors, 2), 1e-3)
    yield Ratio(work, "R's `fixest`", ours, theirs.seconds, "<= 1")
    yield Ratio(
        "the same, with the default jackknife", "R's `fixest`, plain sandwich", timed()[0], theirs.seconds, "<= 1"
    )
