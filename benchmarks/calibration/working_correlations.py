"""GEE, with clusters of unequal size that drop out completely at random.

The errors are correlated through a copula, by a mixture that no working correlation matches.
"""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats
from trial import SAFE, SIZE_AT_MOST, Trial, rejects

from statreport.analysis.specifying import specify
from statreport.errors import StatReportError
from statreport.estimates.term_tests import term_tests
from statreport.fitting.estimators import estimate
from statreport.study.user_input import make_study

TRUTH = {"arm": 0.5, "x": 0.3}
ROWS = {"between clusters": SAFE, "within clusters": SAFE, "test of a term": SIZE_AT_MOST}


def followed(random, *, family, correlation, clusters, visits):
    """Each cluster stays for 2 to `visits` visits, and misses one in ten of those."""
    lags = np.abs(np.subtract.outer(np.arange(visits), np.arange(visits)))
    noise = random.multivariate_normal(np.zeros(visits), 0.2 + 0.8 * 0.4**lags, clusters)
    stays = np.arange(visits) < random.integers(2, visits + 1, (clusters, 1))
    person, visit = np.nonzero(stays & (random.random(stays.shape) > 0.1))
    frame = pd.DataFrame({"id": person, "visit": visit, "arm": person % 2, "x": random.normal(size=len(person))})
    eta, noise = frame[list(TRUTH)].to_numpy() @ list(TRUTH.values()) - 0.25, noise[person, visit]
    if family == "linear":
        frame["y"] = eta + noise
    elif family == "logit":
        frame["y"] = (special.ndtr(noise) < special.expit(eta)).astype(int)
    else:
        frame["y"] = stats.nbinom.ppf(special.ndtr(noise), 3, 3 / (3 + 3 * np.exp(eta)))
    frame["idle"] = random.permutation(len(frame)) % 3
    options = {"family": family, "cluster": "id", "visit": "visit", "correlation": correlation, "as_is": list(frame)}
    try:
        [fit] = estimate(specify(frame, make_study({"formula": "y ~ arm + x + C(idle)"} | options))[0])
    except StatReportError:
        return dict.fromkeys(ROWS)
    known = fit.contrasts(np.eye(5)[1:3])
    limits = zip(known.lower[0], TRUTH.values(), known.upper[0], strict=True)
    between, within = (None if np.isnan(lower) else bool(lower <= truth <= upper) for lower, truth, upper in limits)
    p_value = term_tests(fit, [[3, 4]])[0].p_value
    return dict(zip(ROWS, (between, within, None if np.isnan(p_value) else rejects(p_value)), strict=True))


SETTINGS = [
    ("linear", "exchangeable", 30),
    ("logit", "exchangeable", 30),
    ("logit", "unstructured", 5),
    ("poisson", "ar1", 8),
    ("negative-binomial", "unstructured", 4),
]
TRIALS = [
    Trial(
        f"gee-{family}-{correlation}-{clusters}",
        f"{clusters} clusters of up to {visits}",
        partial(followed, family=family, correlation=correlation, clusters=clusters, visits=visits),
        ROWS,
        runs=400,
    )
    for family, correlation, visits in SETTINGS
    for clusters in (10, 30)
]
