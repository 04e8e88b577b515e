"""Restricted means and hazard ratios by period. The exposure is confounded, and its ratio is 2 and then 0.6.

Clusters share a normal copula, which leaves each row's own hazard as it was.
"""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import special
from trial import SAFE, Trial, covers

from statreport.analysis.specifying import specify
from statreport.estimates.survival.periods import in_period, split
from statreport.fitting.estimators import estimate
from statreport.questions.survival.restricted_means import GroupMeans
from statreport.study.user_input import make_study

ROWS, CLUSTERS, CUT, HORIZON, RATE, RIVAL = 400, 25, 1.0, 3.0, 0.3, 0.15
RATIOS = (2.0, 0.6)
UNBIASED = (-0.2, 0.2)
MEANS = ("mean of the exposed", "difference in restricted means")
PERIODS = ("early hazard ratio", "late hazard ratio")
CASES = {
    "adjusted": ("Surv(time, status) ~ a + x", {}),
    "clusters": ("Surv(time, status) ~ a + x", {"cluster": "site"}),
    "late-entry": ("Surv(entry, time, status) ~ a + x", {}),
    "competing": ("Surv(time, status == 1) ~ a + x", {}),
    "weighted": ("Surv(time, status) ~ a", {"propensity": "x", "estimand": "ate"}),
    "weighted-adjusted": ("Surv(time, status) ~ a + x", {"propensity": "x", "estimand": "ate"}),
}


@cache
def truths(case):
    """The mean of the exposed, and the difference: of the time free of the event, or of that lost to it.

    Means are standardised to the cohort. Under late entry that lacks those whose event came before they could enter.
    """
    competing = case == "competing"
    x, edges = np.linspace(-6, 6, 241), np.linspace(0, HORIZON, 601)
    shares, middles = special.softmax(-(x**2) / 2), (edges[1:] + edges[:-1]) / 2
    if case == "late-entry":
        exposed, early = special.expit(0.7 * x), RATE * np.outer((1, RATIOS[0]), np.exp(0.6 * x))
        shares *= ([1 - exposed, exposed] * (0.6 - 0.4 * np.expm1(-early) / early)).sum(axis=0)
        shares /= shares.sum()
    lost = []
    for ratios in ((1, 1), RATIOS):
        hazards = RATE * np.outer(np.exp(0.6 * x), np.where(middles < CUT, *ratios))
        total = hazards + RIVAL * competing
        falls = -np.diff(np.exp(-np.cumsum(total * np.diff(edges), axis=1)), prepend=1)
        lost.append(shares @ (falls * hazards / total) @ (HORIZON - middles))
    means = np.array(lost) if competing else HORIZON - np.array(lost)
    return means[1], means[1] - means[0]


def cohort(random, case):
    x, site = random.normal(size=ROWS), random.integers(CLUSTERS, size=ROWS)
    shared = 0.4 * (case == "clusters")
    lot, luck = shared * random.normal(size=(2, CLUSTERS))[:, site] + np.sqrt(1 - shared**2) * random.normal(
        size=(2, ROWS)
    )
    a = special.ndtr(lot) < special.expit(0.7 * x)
    spent = -special.log_ndtr(luck) / (RATE * np.exp(0.6 * x))
    early, late = (np.where(a, ratio, 1) for ratio in RATIOS)
    event = np.where(spent < early * CUT, spent / early, CUT + (spent - early * CUT) / late)
    rival = random.exponential(1 / RIVAL, ROWS) if case == "competing" else np.full(ROWS, np.inf)
    ends = np.array([random.uniform(1, 7, ROWS), event, rival])
    frame = pd.DataFrame(
        {"x": x, "site": site, "a": a.astype(int), "time": ends.min(axis=0), "status": ends.argmin(axis=0)}
    )
    if case != "late-entry":
        return frame
    return frame.assign(entry=random.uniform(-1.5, 1, ROWS).clip(0)).query("entry < time")


def run(random, *, case):
    formula, options = CASES[case]
    frame = cohort(random, case)
    [model] = specify(frame, make_study({"formula": formula, "exposure": "a", "as_is": list(frame)} | options))
    means, [difference] = GroupMeans(estimate(model)[0]).records(HORIZON, adjusted=case != "weighted")
    mean, gap = truths(case)
    found = dict(zip(MEANS, (covers(vars(means[1]), mean), covers(vars(difference), gap)), strict=True))
    found[f"{MEANS[1]}: bias in standard errors"] = (difference.estimate - gap) / difference.std_error
    if case != "weighted":  # whose ratios are marginal ones
        rows = np.array([in_period(model.design, np.eye(3)[1], period, 2) for period in (0, 1)])
        known = estimate(split(model, [CUT]))[0].contrasts(rows)
        found |= {name: covers(vars(known.at(0, at)), np.log(RATIOS[at])) for at, name in enumerate(PERIODS)}
    return found


TRIALS = [
    Trial(
        f"changing-hazards-{case}",
        f"{ROWS} rows{f' in {CLUSTERS} clusters' * (case == 'clusters')}",
        partial(run, case=case),
        dict.fromkeys(MEANS if case == "weighted" else (*MEANS, *PERIODS), SAFE),
        runs=300,
        means={f"{MEANS[1]}: bias in standard errors": UNBIASED},
    )
    for case in CASES
]
