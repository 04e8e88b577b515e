"""The bootstrap of partitioned rows, in which each row or cluster has a Poisson weight."""

import numpy as np
import pandas as pd
from scipy import special
from studies import RESAMPLES, row_of
from trial import AT_LEAST, Trial, covers

import statreport

EFFECT = 0.4


def coverage(frame, **options):
    import dask.dataframe

    parts = dask.dataframe.from_pandas(frame, npartitions=1)
    options |= {"partitioned": True, "bootstrap": RESAMPLES, "as_is": list(frame), "workers": 1}
    [model] = statreport.analyze("y ~ treated + x", parts, **options).to_dict()["models"]
    effect = row_of(model["coefficients"], "treated")
    return {"interval": covers(effect, EFFECT), "bootstrap interval": covers(effect, EFFECT, "bootstrap_")}


def independent_events(random):
    frame = pd.DataFrame({"treated": random.integers(2, size=300), "x": random.normal(size=300)})
    chances = special.expit(EFFECT * frame["treated"] + frame["x"] / 2 - 0.5)
    return coverage(frame.assign(y=(random.random(300) < chances).astype(int)))


def clustered_counts(random):
    """Whole sites are treated, and each has a rate of its own, which the model leaves out."""
    site = np.repeat(np.arange(30), 8)
    frame = pd.DataFrame({"site": site, "treated": site % 2, "x": random.normal(size=240)})
    means = 2 * np.exp(EFFECT * frame["treated"] + frame["x"] / 4) * random.gamma(4, 1 / 4, 30)[site]
    return coverage(frame.assign(y=random.poisson(means)), family="poisson", cluster="site")


ROWS = {"interval": AT_LEAST, "bootstrap interval": AT_LEAST}
TRIALS = [
    Trial("partitioned-logit", "300 rows", independent_events, ROWS, runs=300),
    Trial("partitioned-clusters", "Poisson, 30 unlike clusters of 8", clustered_counts, ROWS, runs=300),
]
