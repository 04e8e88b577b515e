"""Intervals and tests of linear mixed models: few groups of unequal size, dropout at random, and crossed groups."""

from functools import partial

import numpy as np
import pandas as pd
from studies import RESAMPLES, model_of, row_of
from trial import SAFE, SIZE_AT_MOST, Trial, covers, rejects

EFFECT = 0.5


def schools(random, *, groups):
    """Of 2 to 30 pupils. One predictor is of the school, one of the pupil, and the kind of school has no effect."""
    school = np.repeat(np.arange(groups), np.rint(2 * 15 ** random.random(groups)).astype(int))
    x, noise = random.normal(size=(2, len(school)))
    y = EFFECT * (school % 2 + x) + 0.6 * random.normal(size=groups)[school] + noise
    frame = pd.DataFrame({"y": y, "arm": school % 2, "x": x, "kind": np.array(list("abc"))[school % 3], "id": school})
    model = model_of("y ~ arm + x + kind + (1 | id)", frame, bootstrap=RESAMPLES)
    between, within = (row_of(model["coefficients"], term) for term in ("arm", "x"))
    return {
        "between groups": covers(between, EFFECT),
        "within groups": covers(within, EFFECT),
        "bootstrap, between groups": covers(between, EFFECT, "bootstrap_"),
        "bootstrap, within groups": covers(within, EFFECT, "bootstrap_"),
        "test of a term": rejects(row_of(model["terms"], "kind")["p_value"]),
    }


def dropout(random, *, groups):
    """Six visits. After the second, a low last value makes a person likelier to leave."""
    arm, time = np.meshgrid(np.arange(groups) % 2, np.arange(6), indexing="ij")
    level, slope = (random.normal(size=(groups, 2)) @ [[1, 0.1], [0, 0.35]]).T[..., None]
    y = level + (slope + EFFECT * arm) * time + random.normal(size=time.shape)
    leaves = random.random(y.shape) < np.where(y < 0, 0.3, 0.05) * (time > 0)
    seen = (np.cumsum(leaves, axis=1) - leaves) == 0
    frame = pd.DataFrame({"y": y[seen], "arm": arm[seen], "time": time[seen], "id": np.nonzero(seen)[0]})
    model = model_of("y ~ arm * time + (time | id)", frame, bootstrap=RESAMPLES)
    difference = row_of(model["coefficients"], "arm:time")
    return {
        "difference in slope": covers(difference, EFFECT),
        "bootstrap interval": covers(difference, EFFECT, "bootstrap_"),
    }


def crossed(random, *, bootstrap=0):
    """A fifth of the answers are missing. The predictor is of the item."""
    person, item = np.divmod(np.flatnonzero(random.random(300) < 0.8), 10)
    y = EFFECT * (item % 2) + random.normal(size=30)[person] + 0.5 * random.normal(size=10)[item]
    frame = pd.DataFrame({"y": y + random.normal(size=len(y)), "x": item % 2, "id": person, "item": item})
    model = model_of("y ~ x + (1 | id) + (1 | item)", frame, bootstrap=bootstrap)
    effect = row_of(model["coefficients"], "x")
    return {"between items": covers(effect, EFFECT), "bootstrap interval": covers(effect, EFFECT, "bootstrap_")}


INTERVALS = ["between groups", "within groups", "bootstrap, between groups", "bootstrap, within groups"]
TRIALS = [
    *(
        Trial(
            f"lmm-intercepts-{groups}",
            f"{groups} groups of 2 to 30",
            partial(schools, groups=groups),
            dict.fromkeys(INTERVALS, SAFE) | {"test of a term": SIZE_AT_MOST},
        )
        for groups in (10, 30)
    ),
    *(
        Trial(
            f"lmm-dropout-{groups}",
            f"{groups} people, random slopes, dropout at random",
            partial(dropout, groups=groups),
            {"difference in slope": SAFE, "bootstrap interval": SAFE},
        )
        for groups in (10, 30)
    ),
    Trial("lmm-crossed", "30 people crossed with 10 items", crossed, {"between items": SAFE}),
    Trial(
        "lmm-simulated-bootstrap",
        "30 people crossed with 10 items",
        partial(crossed, bootstrap=RESAMPLES),
        {"between items": SAFE, "bootstrap interval": SAFE},
    ),
]
