"""Matching in imputed sets, and across clusters. The confounders and the truths are those of `confounding`."""

from functools import partial

import numpy as np
import pandas as pd
from confounding import END, FORMULAS, LOSS, UNBIASED, predictor, score, truths
from scipy import special
from trial import SAFE, Trial

from statreport.analysis.specifying import specify
from statreport.fitting.estimators import estimate
from statreport.study.user_input import make_study

ROWS, CLUSTERS, SETS = 400, 40, 5
NAMES = {"numeric": "difference in means", "binary": "odds ratio", "survival": "hazard ratio"}


def cohort(random, kind, between):
    """A cluster's rows share a part of the outcome's noise, and the share `between` of the exposure's.

    Both parts are inside normal copulas, so each row's own distribution, and with it the truth, stays the same.
    """
    site = np.arange(ROWS) % CLUSTERS

    def noise(share):
        return np.sqrt(share) * random.normal(size=CLUSTERS)[site] + np.sqrt(1 - share) * random.normal(size=ROWS)

    x, z = random.normal(size=ROWS), random.integers(2, size=ROWS)
    a = (special.ndtr(noise(between or 0)) < score(x, z)).astype(int)
    eta, error = predictor(x, z, a), noise(0 if between is None else 0.3)
    frame = pd.DataFrame({"x": x, "z": z, "a": a, "site": site})
    if kind == "numeric":
        return frame.assign(y=eta + error)
    if kind == "binary":
        return frame.assign(y=(special.ndtr(error) < special.expit(eta)).astype(int))
    event, loss = -special.log_ndtr(error) / np.exp(eta), np.minimum(random.exponential(1 / LOSS, ROWS), END)
    return frame.assign(time=np.minimum(event, loss), y=(event < loss).astype(int))


def matched(random, *, kind, between, imputed):
    frame = cohort(random, kind, between)
    options = {"formula": FORMULAS[kind], "exposure": "a", "propensity": "x + z", "matching": 1, "as_is": list(frame)}
    if between is not None:
        options["cluster"] = "site"
    if imputed:
        frame["x"] = frame["x"].mask(random.random(ROWS) < 0.1 + 0.2 * frame["z"])
        options["impute"] = SETS
    [fit] = estimate(specify(frame, make_study(options))[0])
    known, truth, name = fit.contrasts(np.eye(2)[1:]), truths(kind, "matching")[0], NAMES[kind]
    return {
        name: bool(known.lower.item() <= truth <= known.upper.item()),
        f"{name}: bias in standard errors": (known.estimate.item() - truth) / known.std_error.item(),
    }


WITHIN = f"in {CLUSTERS} clusters, exposed independently"
BETWEEN = f"in {CLUSTERS} clusters that decide 80% of the exposure's noise"
GAPS = f"a fifth of a confounder missing, {SETS} sets"
TRIALS = [
    Trial(
        f"matching-{name}-{kind}",
        f"{ROWS} rows, {setting}",
        partial(matched, kind=kind, between=between, imputed=imputed),
        {NAMES[kind]: SAFE},
        runs=300,
        means={f"{NAMES[kind]}: bias in standard errors": UNBIASED},
    )
    for name, setting, between, imputed, kinds in (
        ("within-clusters", WITHIN, 0.0, False, NAMES),
        ("between-clusters", BETWEEN, 0.8, False, NAMES),
        ("imputed", GAPS, None, True, ["binary"]),
        ("imputed-clusters", f"{BETWEEN}; {GAPS}", 0.8, True, ["numeric"]),
    )
    for kind in kinds
]
