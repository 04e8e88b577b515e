"""Matching by a propensity score: its growth with the rows, and against R's MatchIt."""

from functools import partial
from time import process_time

import numpy as np
from common import Ratio, agree, fastest, generated
from r_peer import has_r, timed_in_r

import statreport as sr

TERMS = " + ".join(f"x{place}" for place in range(10))
MATCHIT = f'matchit(a ~ {TERMS}, data, link = "linear.logit", caliper = 0.2, m.order = "closest")'


def cohort(rows):
    frame = generated(rows, 10).rename(columns={"y": "a"})
    return frame.assign(y=frame["a"] + frame["x0"] + np.random.default_rng(1).normal(size=rows))


def _matched(frame):
    model = sr.fit("y ~ a", frame, exposure="a", propensity=TERMS, matching=1, workers=1)
    return model.n, model.coefficients["estimate"].iloc[1]


def run():
    small, large = cohort(10_000), cohort(100_000)
    few, _ = fastest(partial(_matched, small), clock=process_time)
    many, (rows, difference) = fastest(partial(_matched, large), 2, clock=process_time)
    work = "the score, matching and the model with its errors, 100,000 x 10"
    yield Ratio(work, "the same on 10,000 rows; n log n gives 12.5", many, few, "<= 12.5")
    if has_r("MatchIt"):
        answer = "sum(fit$weights), coef(lm(y ~ a, data, weights = fit$weights))[2]"
        seconds, theirs = timed_in_r("MatchIt", MATCHIT, large, answer, repeats=1)
        agree(work, [rows / theirs[0] - 1, difference - theirs[1]], 1e-3)
        yield Ratio("the same", "R's `matchit`, which fits no model of the outcome", many, seconds, ">= 1")
