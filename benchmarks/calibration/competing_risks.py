"""Fine and Gray's model under confounding, observed incidence, and Gray's test.

The event's incidence is 1 - (1 - p (1 - exp(-t)))^exp(η), so its subdistribution hazards are proportional.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats
from studies import RESAMPLES, model_of, normal_mean, row_of
from trial import SAFE, SIZE, Trial, covers, rejects

ROWS, SHARE, EFFECT, TIME = 500, 0.4, 0.5, 1.0
UNBIASED = (-0.2, 0.2)
OPTIONS = {"family": "fine-gray", "exposure": "treated", "times": [TIME]}


def incidence(treated, x):
    return 1 - (1 + SHARE * np.expm1(-TIME)) ** np.exp(EFFECT * treated + x / 2)


def cohort(random, treated, x, effect, unevenness):
    """The treated are lost `unevenness` times as fast, and have their competing events sooner."""
    power, chance = np.exp(effect * treated + x / 2), random.random(len(x))
    reached = (1 - (1 - chance) ** (1 / power)) / SHARE
    has_event = reached < 1
    ends = np.where(has_event, -np.log1p(-reached * has_event), random.exponential(np.exp(-treated / 2 + x / 2)))
    losses = np.minimum(random.exponential(4 / unevenness**treated), 3)
    status = (ends <= losses) * (2 - has_event)
    return pd.DataFrame({"treated": treated, "x": x, "years": np.minimum(ends, losses), "status": status})


def _rows(name, record, value, truth, prefix=""):
    error = (record[f"{prefix}upper"] - record[f"{prefix}lower"]) / (2 * stats.norm.ppf(0.975))
    return {name: covers(record, truth, prefix), f"{name}: bias in standard errors": (record[value] - truth) / error}


def confounded(random, unevenness=1.0, **options):
    x = random.normal(size=ROWS)
    frame = cohort(random, (random.random(ROWS) < special.expit(x)).astype(int), x, EFFECT, unevenness)
    model = model_of("Surv(years, status == 1) ~ treated + x", frame, **OPTIONS, **options)
    untreated, treated = (normal_mean(partial(incidence, arm)) for arm in (0, 1))
    observed = 2 * normal_mean(lambda x: incidence(0, x) * special.expit(-x))
    return {
        **_rows("ratio", row_of(model["coefficients"], "treated"), "estimate", EFFECT),
        **_rows("standardised incidence", model["risks"][0], "risk", untreated, "risk_"),
        **_rows("its difference", model["marginal"][0], "risk_difference", treated - untreated, "risk_difference_"),
        **_rows("observed incidence", model["incidence"][0], "estimate", observed),
        "test of proportionality": rejects(model["proportional_p"]),
    }


def no_effect(random, sites=0):
    """With `sites`, whole ones are treated, and each has a frailty."""
    site = np.arange(300) % (sites or 300)
    frame = cohort(random, site % 2, random.normal(size=sites or 300)[site], 0, 3).drop(columns="x")
    options = {"cluster": "site"} if sites else {}
    frame = frame.assign(site=site) if sites else frame
    model = model_of("Surv(years, status == 1) ~ treated", frame, family="fine-gray", exposure="treated", **options)
    return {"ratio": covers(model["coefficients"][0], 0), "Gray's test": rejects(model["gray_p"])}


QUANTITIES = ("ratio", "standardised incidence", "its difference", "observed incidence")


def _confounded(name, setting, quantities, runs=400, **options):
    tests = {"test of proportionality": SIZE} if quantities == QUANTITIES else {}
    means = {f"{quantity}: bias in standard errors": UNBIASED for quantity in quantities}
    return Trial(name, setting, partial(confounded, **options), dict.fromkeys(quantities, SAFE) | tests, runs, means)


NULL = {"ratio": SAFE, "Gray's test": SIZE}
TRIALS = [
    _confounded("fine-gray", "500 rows, confounded", QUANTITIES),
    _confounded("fine-gray-uneven", "the exposed are lost 4 times as fast", QUANTITIES[:3], unevenness=4.0),
    _confounded("fine-gray-slightly-uneven", "1.3 times as fast", QUANTITIES[:1], unevenness=1.3),
    _confounded("fine-gray-bootstrap", "500 rows", QUANTITIES[1:3], runs=100, bootstrap=RESAMPLES),
    Trial("fine-gray-null", "300 rows, uneven censoring", no_effect, NULL),
    Trial("fine-gray-clusters", "15 of 30 treated", partial(no_effect, sites=30), NULL),
]
