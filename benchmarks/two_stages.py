"""Two-stage least squares with absorbed effects, against R's fixest."""

from time import process_time

import numpy as np
from absorbed_effects import panel
from common import Ratio, agree, fastest
from r_peer import fastest_in_r, has_r

import statreport as sr

FORMULA = "y ~ x1 + x2 + x3 + x4 | firm + year | price ~ x0 + tax"


def run():
    """Our time includes the first-stage F, which decides the kind of interval."""
    if not has_r("fixest"):
        return
    frame = panel(1_000_000, 100_000, 20)
    tax, hidden = np.random.default_rng(3).normal(size=(2, len(frame)))
    frame = frame.assign(tax=tax, price=frame["x0"] + tax + hidden, y=frame["y"] + hidden)
    setup = "data <- transform(data, firm = as.integer(firm), year = as.integer(year))"

    def fit(**options):
        return fastest(lambda: sr.fit(FORMULA, frame, workers=1, **options).coefficients, 3, process_time)

    for work, vcov, options in (
        ("two instruments, 100,000 + 20 absorbed levels, 1,000,000 x 5", '"iid"', {}),
        ("the same, clustered by the 100,000", "~firm", {"cluster": "firm"}),
    ):
        ours, table = fit(covariance="model", **options)
        call = f"feols({FORMULA}, data, vcov = {vcov}, nthreads = 1, notes = FALSE)"
        theirs = fastest_in_r("fixest", call, frame, setup, repeats=3)
        differences = np.r_[table["estimate"] - theirs.estimates, table["std_error"] - theirs.errors]
        agree(work, differences / np.tile(theirs.errors, 2), 1e-4)
        yield Ratio(work, "R's `fixest`", ours, theirs.seconds, "<= 1")
    yield Ratio(
        "the same, with the default jackknife", "R's `fixest`, plain sandwich", fit()[0], theirs.seconds, "<= 1"
    )
