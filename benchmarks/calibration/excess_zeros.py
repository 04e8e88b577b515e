"""Hurdle and zero-inflated counts: both parts, and the effect on the overall mean."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats
from studies import model_of, normal_mean, row_of
from trial import SAFE, Trial, covers

COUNT_EFFECT, ZERO_EFFECT, THETA = 0.3, -0.7, 2.0


def parts(treated, x):
    """The count part's mean, the chance of a zero from the zero part, and the count part's own chance of one."""
    mean = np.exp(1 + COUNT_EFFECT * treated + 0.4 * x)
    zero = special.expit(-0.5 + ZERO_EFFECT * treated - 0.5 * x)
    return mean, zero, (THETA / (THETA + mean)) ** THETA


def overall_mean(family, treated, x):
    mean, zero, own_zero = parts(treated, x)
    return (1 - zero) * mean / (1 - own_zero * (family == "hurdle"))


def visits(random, *, family, rows=500, wards=0):
    """In wards, treatment is given to all or none, and a normal copula ties the rows' counts together."""
    ward = np.arange(rows) % (wards or rows)
    treated, x = ward % 2, random.normal(size=rows)
    shares = special.ndtr(0.4 * random.normal(size=rows)[ward] + np.sqrt(0.84) * random.normal(size=rows))
    mean, zero, own_zero = parts(treated, x)
    floor = own_zero * (family == "hurdle")
    within = floor + (1 - floor) * np.clip((shares - zero) / (1 - zero), 1e-12, 1)
    counts = (shares > zero) * stats.nbinom.ppf(within, THETA, THETA / (THETA + mean))
    frame = pd.DataFrame({"treated": treated, "x": x, "ward": ward, "y": counts})
    options = {"cluster": "ward"} if wards else {}
    model = model_of("y ~ treated + x", frame, family=family, exposure="treated", **options)
    without, with_it = (normal_mean(partial(overall_mean, family, arm)) for arm in (0, 1))
    zero_effect = -ZERO_EFFECT if family == "hurdle" else ZERO_EFFECT
    return {
        "count part": covers(row_of(model["coefficients"], "treated"), COUNT_EFFECT),
        "zero part": covers(row_of(model["zero_coefficients"], "treated"), zero_effect),
        "difference in overall means": covers(row_of(model["margins"], "treated"), with_it - without),
        "ratio of overall means": covers(model["marginal"][0], with_it / without, "risk_ratio_"),
    }


def without_excess(random, rows=500):
    """Negative binomial counts, whose zero-inflated fit is at or near its boundary."""
    treated, x = np.arange(rows) % 2, random.normal(size=rows)
    counts = random.negative_binomial(THETA, THETA / (THETA + parts(treated, x)[0]))
    frame = pd.DataFrame({"treated": treated, "x": x, "y": counts})
    model = model_of("y ~ treated + x", frame, family="zero-inflated", exposure="treated")
    difference = normal_mean(lambda x: parts(1, x)[0] - parts(0, x)[0])
    ratios = [covers(row, np.exp(COUNT_EFFECT), "risk_ratio_") for row in model["marginal"]]
    return {
        "count part": covers(row_of(model["coefficients"], "treated"), COUNT_EFFECT),
        "difference in overall means": covers(row_of(model["margins"], "treated"), difference),
        "ratio of overall means": next(iter(ratios), None),
    }


OVERALL = dict.fromkeys(("count part", "difference in overall means", "ratio of overall means"), SAFE)
BOTH = OVERALL | {"zero part": SAFE}
TRIALS = [
    Trial("zeros-hurdle", "500 counts", partial(visits, family="hurdle"), BOTH, runs=2000),
    Trial("zeros-inflated", "500 counts", partial(visits, family="zero-inflated"), BOTH),
    Trial("zeros-hurdle-clustered", "the same in 30 wards", partial(visits, family="hurdle", wards=30), BOTH),
    Trial("zeros-no-excess", "500 negative binomial counts, as zero-inflated", without_excess, OVERALL, runs=200),
]
