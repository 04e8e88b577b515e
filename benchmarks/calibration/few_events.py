"""Risk differences, risk ratios and bootstrap limits where a group has few events, or none."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special
from trial import AT_LEAST, Trial, covers

import statreport as sr

NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(40)
ROWS = ("risk", "risk difference", "risk ratio")
REPLICATES = 500


def average_risk(intercept, spread):
    """Over a normal term with this SD in the log odds."""
    return special.expit(intercept + spread * NODES) @ NODE_WEIGHTS / NODE_WEIGHTS.sum()


def judged(formula, frame, control, treated, **options):
    """A study without any event is refused, and one that cannot be adjusted has no rows unless it is a trial."""
    if frame["y"].nunique() == 1:
        return dict.fromkeys(ROWS)
    options = {"design": "trial", "bootstrap": 0} | options
    model = sr.analyze(formula, frame, exposure="treated", workers=1, **options).to_dict()["models"][0]
    contrast = next((row for row in model["marginal"] if row["term"] == "treated"), {})
    return {
        "risk": covers(contrast, treated, "risk_"),
        "risk difference": covers(contrast, treated - control, "risk_difference_"),
        "risk ratio": covers(contrast, treated / control, "risk_ratio_"),
    }


def drawn_arms(random, sizes, risks):
    treated = np.repeat([0, 1], sizes)
    return pd.DataFrame({"treated": treated, "y": 1 * (random.random(len(treated)) < np.take(risks, treated))})


def two_arms(random, *, sizes, risks):
    return judged("y ~ treated", drawn_arms(random, sizes, risks), *risks)


def bootstrap(random):
    """An arm without events has no odds ratio, and so no limits."""
    risks = (0.024, 0.006)
    model = sr.fit("y ~ treated", drawn_arms(random, 500, risks), interval="wald", workers=1)
    if pd.isna(model.coefficients["estimate"][1]):
        return {"odds ratio": None}
    limits = model.bootstrap(REPLICATES, workers=1).intervals.iloc[1]
    return {"odds ratio": covers(limits, special.logit(risks[1]) - special.logit(risks[0]))}


def adjusted(random, *, sizes, intercepts, confounding=0.0):
    """With confounding, the truth is the average over the study's own rows."""
    treated = np.repeat([0, 1], sizes)
    x = random.normal(size=len(treated)) + confounding * treated
    y = 1 * (random.random(len(x)) < special.expit(np.take(intercepts, treated) + 0.7 * x))
    frame = pd.DataFrame({"treated": treated, "x": x, "z": random.normal(size=len(x)), "y": y})
    if confounding:
        truths = [special.expit(intercept + 0.7 * x).mean() for intercept in intercepts]
        return judged("y ~ treated + x + z", frame, *truths, design="cohort")
    return judged("y ~ treated + x + z", frame, *(average_risk(intercept, 0.7) for intercept in intercepts))


def clustered(random):
    site = np.repeat(np.arange(24), random.integers(10, 50, 24))
    intercepts = (-3.0, -5.0)
    eta = np.take(intercepts, site % 2) + random.normal(size=24)[site]
    frame = pd.DataFrame({"treated": site % 2, "site": site, "y": 1 * (random.random(len(site)) < special.expit(eta))})
    return judged("y ~ treated", frame, *(average_risk(intercept, 1.0) for intercept in intercepts), cluster="site")


def weighted(random):
    treated = np.repeat([0, 1], 200)
    risks = (0.06, 0.015)
    y = 1 * (random.random(400) < np.take(risks, treated))
    frame = pd.DataFrame({"treated": treated, "weight": random.lognormal(sigma=0.7, size=400), "y": y})
    return judged("y ~ treated", frame, *risks, weights="weight", weight_type="sampling")


def trial(name, setting, run):
    return Trial(f"few-events-{name}", setting, run, dict.fromkeys(ROWS, AT_LEAST))


TRIALS = [
    trial(
        "rare",
        "risks of 0.6% and 2.4%, 500 an arm",
        partial(two_arms, sizes=500, risks=(0.024, 0.006)),
    ),
    trial("small", "risks of 2% and 18%, 40 an arm", partial(two_arms, sizes=40, risks=(0.18, 0.02))),
    trial("unequal", "risks of 90% in 15 and 70% in 60", partial(two_arms, sizes=(60, 15), risks=(0.7, 0.9))),
    trial(
        "adjusted",
        "a trial with two covariates, about 2 and 9 events",
        partial(adjusted, sizes=150, intercepts=(-3.0, -4.5)),
    ),
    trial(
        "confounded",
        "a cohort with two covariates, about 4 events in 40 exposed",
        partial(adjusted, sizes=(400, 40), intercepts=(-3.0, -3.1), confounding=1.0),
    ),
    trial("clusters", "24 unequal clusters, about 4 and 24 events", clustered),
    trial("weights", "skewed sampling weights, about 3 and 12 events", weighted),
    Trial("few-events-bootstrap", "risks of 0.6% and 2.4%, 500 an arm", bootstrap, {"odds ratio": AT_LEAST}, runs=200),
]
