"""Propensity weights and matching. Two confounders decide the exposure, and one of them changes its effect.

So each estimand has a truth of its own, found by quadrature over its population. That of 1:1 matching has the density
of the smaller group at each score. A hazard ratio's is the root of Cox's score in that population, under its censoring.
"""

from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import optimize, special
from studies import RESAMPLES, model_of, row_of
from trial import SAFE, Trial, covers

from statreport.analysis.specifying import specify
from statreport.fitting.estimators import estimate
from statreport.questions.risks.standardisation import setting_for, standardised
from statreport.study.user_input import make_study

ROWS, END, TIME, LOSS = 600, 3.0, 1.5, 0.2
UNBIASED = (-0.2, 0.2)
TILTS = {
    "ate": np.ones_like,
    "att": lambda e: e,
    "overlap": lambda e: e * (1 - e),
    "matching": lambda e: np.minimum(e, 1 - e),
}
FORMULAS = {"numeric": "y ~ a", "binary": "y ~ a", "survival": "Surv(time, y) ~ a"}
QUANTITIES = {
    "numeric": ["difference in means"],
    "binary": ["odds ratio", "risk difference"],
    "survival": ["hazard ratio", "risk difference by a time"],
}


def score(x, z):
    return special.expit(-0.9 + 0.7 * x + 0.5 * z)


def predictor(x, z, a):
    return -0.9 + 0.6 * x + 0.4 * z + a * (0.5 + 0.4 * x)


@cache
def truths(kind, estimand):
    x, z = (part.ravel() for part in np.meshgrid(np.linspace(-6, 6, 601), [0, 1]))
    shares = np.exp(-(x**2) / 2) * TILTS[estimand](score(x, z))
    shares /= shares.sum()
    etas = np.array([predictor(x, z, 0), predictor(x, z, 1)])
    if kind == "numeric":
        return np.diff(etas @ shares)
    if kind == "binary":
        risks = special.expit(etas) @ shares
        return np.r_[np.diff(special.logit(risks)), np.diff(risks)]
    edges = END * np.linspace(0, 1, 601) ** 2
    alive = np.exp(-np.exp(etas)[:, None] * edges[:, None]) @ shares
    at_risk, failing = (alive[:, 1:] + alive[:, :-1]) / 2, -np.diff(alive) * np.exp(-LOSS * edges[1:])

    def cox_score(beta):
        return (failing[1] - failing.sum(axis=0) / (1 + at_risk[0] / at_risk[1] / np.exp(beta))).sum()

    return np.r_[optimize.brentq(cox_score, -3, 3), -np.diff(np.exp(-np.exp(etas) * TIME) @ shares)]


def cohort(random, kind):
    x, z = random.normal(size=ROWS), random.integers(2, size=ROWS)
    frame = pd.DataFrame({"x": x, "z": z, "a": (random.random(ROWS) < score(x, z)).astype(int)})
    eta = predictor(x, z, frame["a"].to_numpy())
    if kind == "numeric":
        return frame.assign(y=eta + random.normal(size=ROWS))
    if kind == "binary":
        return frame.assign(y=(random.random(ROWS) < special.expit(eta)).astype(int))
    event, loss = random.exponential(np.exp(-eta)), np.minimum(random.exponential(1 / LOSS, ROWS), END)
    return frame.assign(time=np.minimum(event, loss), y=(event < loss).astype(int))


def options(kind, estimand):
    chosen = {"matching": 1} if estimand == "matching" else {"estimand": estimand}
    return {"exposure": "a", "propensity": "x + z", **chosen, **({"times": [TIME]} if kind == "survival" else {})}


def by_formula(random, *, kind, estimand):
    frame = cohort(random, kind)
    study = make_study({"formula": FORMULAS[kind], "as_is": list(frame)} | options(kind, estimand))
    [fit] = estimate(specify(frame, study)[0])
    known = fit.contrasts(np.eye(2)[1:])
    found = [(known.estimate.item(), known.std_error.item(), (known.upper - known.estimate).item())]
    if kind != "numeric":
        [risks] = standardised(fit, 0, [setting_for(fit.design, fit.design.predictors["a"])])
        found.append([part[1, 1, 0] for part in (risks.value, risks.error, risks.margin)])
    rows = {}
    for name, (value, error, margin), truth in zip(QUANTITIES[kind], found, truths(kind, estimand), strict=True):
        rows |= {name: bool(abs(value - truth) <= margin), f"{name}: bias in standard errors": (value - truth) / error}
    return rows


def by_bootstrap(random, *, estimand):
    model = model_of("y ~ a", cohort(random, "binary"), bootstrap=RESAMPLES, **options("binary", estimand))
    log_odds, difference = truths("binary", estimand)
    return {
        "odds ratio": covers(row_of(model["coefficients"], "a"), log_odds, "bootstrap_"),
        "risk difference": covers(row_of(model["marginal"], "a"), difference, "risk_difference_"),
    }


TRIALS = [
    *(
        Trial(
            f"propensity-{estimand}-{kind}",
            f"{ROWS} rows, a third exposed",
            partial(by_formula, kind=kind, estimand=estimand),
            dict.fromkeys(names, SAFE),
            runs=500,
            means={f"{name}: bias in standard errors": UNBIASED for name in names},
        )
        for estimand in TILTS
        for kind, names in QUANTITIES.items()
    ),
    *(
        Trial(
            f"propensity-{estimand}-bootstrap",
            f"the same, with a binary outcome and {RESAMPLES} resamples",
            partial(by_bootstrap, estimand=estimand),
            dict.fromkeys(QUANTITIES["binary"], SAFE),
            runs=300,
        )
        for estimand in ("ate", "matching")
    ),
]
