"""Multiple imputation, where a predictor is missing at random given the outcome."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special
from studies import outcome
from trial import COVERS, Trial, covers

import statreport as sr

ROWS = 400
EFFECT = 0.5
UNBIASED = (-0.2, 0.2)


def imputing(random, *, family, crossed=False, absorbed=False):
    """About a third of x is missing, mostly where the outcome is high."""
    treated = random.integers(2, size=ROWS)
    firm = np.arange(ROWS) // 5
    level = random.normal(size=ROWS // 5)[firm] if absorbed else 0
    z = random.normal(size=ROWS) + level
    x = 0.4 * z + level + random.normal(size=ROWS)
    eta = EFFECT * (x + z + treated) + level
    if crossed:
        eta += EFFECT * x * treated
    frame = pd.DataFrame({"x": x, "z": z, "treated": treated, "firm": firm})
    if family == "cox":
        times = random.exponential(np.exp(-eta))
        ends = random.exponential(2, ROWS)
        frame = frame.assign(time=np.minimum(times, ends), y=(times < ends).astype(int))
    else:
        frame["y"] = outcome(random, family, eta)
    high = (frame["y"] - frame["y"].mean()) / frame["y"].std()
    frame["x"] = frame["x"].mask(random.random(ROWS) < special.expit(high - 0.9))
    formula = f"{'Surv(time, y)' if family == 'cox' else 'y'} ~ z + x {'*' if crossed else '+'} treated"
    model = sr.fit(f"{formula} | firm" if absorbed else formula, frame, impute=5, workers=1)
    return judged(model, "x:treated" if crossed else "x")


def clustered(random):
    """Both x and the outcome go with the site, and a few sites lack most of x."""
    sites = 30
    site = np.arange(ROWS) % sites
    x = random.normal(size=sites)[site] + random.normal(size=ROWS)
    y = EFFECT * x + random.normal(0, 0.5, sites)[site] + random.normal(size=ROWS)
    lacking = random.random(ROWS) < special.expit((y - y.mean()) / y.std() + random.normal(-1, 1, sites)[site])
    frame = pd.DataFrame({"x": np.where(lacking, np.nan, x), "y": y, "site": site})
    return judged(sr.fit("y ~ x", frame, cluster="site", impute=5, workers=1), "x")


def mixed(random):
    """30 groups with intercepts of their own. x varies within them and w between them, and both have gaps."""
    groups = 30
    group = np.arange(ROWS) % groups
    w = random.normal(size=groups)
    x = (0.4 * w + random.normal(size=groups))[group] + random.normal(size=ROWS)
    y = EFFECT * (x + w[group]) + random.normal(size=groups)[group] + random.normal(size=ROWS)
    lacking = random.random(ROWS) < special.expit((y - y.mean()) / y.std() - 0.9)
    w[random.random(groups) < 0.15] = np.nan
    frame = pd.DataFrame({"x": np.where(lacking, np.nan, x), "w": w[group], "y": y, "group": group})
    model = sr.fit("y ~ x + w + (1 | group)", frame, impute=5, workers=1)
    terms = {"within": "x", "between": "w"}
    return {f"{where} groups: {row}": value for where in terms for row, value in judged(model, terms[where]).items()}


def judged(model, term):
    row = model.coefficients.set_index("term").loc[term]
    return {"interval": covers(row, EFFECT), "bias, in standard errors": (row["estimate"] - EFFECT) / row["std_error"]}


SIMULATIONS = {
    "linear": partial(imputing, family="linear"),
    "logit": partial(imputing, family="logit"),
    "cox": partial(imputing, family="cox"),
    "linear-interaction": partial(imputing, family="linear", crossed=True),
    "logit-interaction": partial(imputing, family="logit", crossed=True),
    "cox-interaction": partial(imputing, family="cox", crossed=True),
    "absorbed": partial(imputing, family="linear", absorbed=True),
    "clusters": clustered,
}
TRIALS = [
    Trial(
        f"imputation-{name}",
        f"{ROWS} rows, 5 sets",
        simulation,
        {"interval": COVERS},
        runs=900 if name in ("cox-interaction", "absorbed", "clusters") else 300,
        means={"bias, in standard errors": UNBIASED},
    )
    for name, simulation in SIMULATIONS.items()
]
TRIALS.append(
    Trial(
        "imputation-mixed",
        f"{ROWS} rows in 30 groups, 5 sets",
        mixed,
        {f"{where} groups: interval": COVERS for where in ("within", "between")},
        runs=150,
        means={f"{where} groups: bias, in standard errors": UNBIASED for where in ("within", "between")},
    )
)
