"""Times to an event: hazard ratios, risks by a time, and the tests that go with them."""

from functools import partial

import numpy as np
import pandas as pd
from studies import RESAMPLES, levels, model_of, normal_mean, row_of
from trial import COVERS, POWER, SIZE, Trial, covers, rejects

EFFECT = 0.5
TIME = 8
SCALE = 10
FORMULA = "Surv(months, died) ~ treated + x + g"


def followed(random, frame, events):
    """In whole months, so with many ties. About a third are censored."""
    losses = random.integers(1, 31, len(frame))
    return frame.assign(months=np.minimum(np.ceil(events), losses), died=(events <= losses).astype(int))


def cohort(random, rows):
    """Treatment and x have an effect, and the four levels of g have none."""
    x = random.normal(size=rows)
    treated = random.integers(2, size=rows)
    frame = pd.DataFrame({"treated": treated, "x": x, "g": levels(random, 4, rows)})
    return followed(random, frame, random.exponential(SCALE * np.exp(-EFFECT * treated - x / 2)))


def true_risk(treated):
    return normal_mean(lambda x: -np.expm1(-TIME / SCALE * np.exp(EFFECT * treated + x / 2)))


def risks(model):
    untreated = model["risks"][0]
    return {
        "risk": covers(untreated, true_risk(0), "risk_"),
        "risk difference": covers(model["marginal"][0], true_risk(1) - true_risk(0), "risk_difference_"),
    }


def hazard_ratios(random, **options):
    frame = cohort(random, 200).assign(weight=random.uniform(0.5, 3, 200))
    model = model_of(FORMULA, frame, exposure="treated", times=[TIME], **options)
    return risks(model) | {
        "interval": covers(row_of(model["coefficients"], "treated"), EFFECT),
        "test of a term": rejects(row_of(model["terms"], "g")["p_value"]),
        "proportional-hazards test": rejects(model["proportional_p"]),
    }


def resampled_risks(random):
    formula = "Surv(months, died) ~ treated + x"
    return risks(model_of(formula, cohort(random, 150), exposure="treated", times=[TIME], bootstrap=RESAMPLES))


def clustered(random):
    """Whole clusters are treated, to no effect, and each has a frailty."""
    site = np.repeat(np.arange(30), 8)
    frame = pd.DataFrame({"site": site, "treated": site % 2})
    frame = followed(random, frame, random.exponential(SCALE * np.exp(random.normal(0, 0.5, 30)[site])))
    model = model_of("Surv(months, died) ~ treated", frame, exposure="treated", cluster="site")
    return {"interval": covers(model["coefficients"][0], 0), "log-rank test": rejects(model["logrank_p"])}


def crossing(random):
    frame = pd.DataFrame({"treated": np.arange(200) % 2})
    frame = followed(random, frame, SCALE * random.weibull(1 + frame["treated"]))
    model = model_of("Surv(months, died) ~ treated", frame)
    return {"proportional-hazards test, power": rejects(model["proportional_p"])}


def other_hazard(treated, x):
    return np.exp(-treated / 2 + x) / SCALE


def true_incidence(treated):
    def given(x):
        event = np.exp(EFFECT * treated + x / 2) / SCALE
        either = event + other_hazard(treated, x)
        return event / either * -np.expm1(-TIME * either)

    return normal_mean(given)


def competing(random, **options):
    """Treatment raises the hazard of the event and lowers that of another, which ends as many rows."""
    x = random.normal(size=300)
    treated = random.integers(2, size=300)
    hazards = [np.full(300, 0.03), np.exp(EFFECT * treated + x / 2) / SCALE, other_hazard(treated, x)]
    ends = random.exponential(1 / np.array(hazards))
    ends[0] = np.minimum(ends[0], 30)
    frame = pd.DataFrame(
        {"treated": treated, "x": x, "months": np.ceil(ends.min(axis=0)), "status": ends.argmin(axis=0)}
    )
    model = model_of("Surv(months, status == 1) ~ treated + x", frame, exposure="treated", times=[TIME], **options)
    untreated = true_incidence(0)
    return {
        "risk": covers(model["risks"][0], untreated, "risk_"),
        "risk difference": covers(model["marginal"][0], true_incidence(1) - untreated, "risk_difference_"),
        "Aalen-Johansen": covers(model["incidence"][0], untreated),
    }


def late_effect(random, terms, sites=0):
    """Treatment does nothing up to the time of the risk, and then cuts the hazard to a fifth.

    With `sites`, so many of unequal size are treated whole, and each has a frailty.
    """
    site = np.repeat(np.arange(sites), np.resize([4, 4, 8, 8, 36, 36], sites)) if sites else np.arange(300)
    x = random.normal(size=len(site))
    frailty = random.normal(0, 0.5, sites)[site] if sites else 0
    events = random.exponential(2 * SCALE * np.exp(-x / 2 + frailty))
    events = np.where((site % 2 == 1) & (events > TIME), TIME + 5 * (events - TIME), events)
    frame = followed(random, pd.DataFrame({"treated": site % 2, "x": x} | ({"site": site} if sites else {})), events)
    options = {"exposure": "treated", "design": "trial", "times": [TIME], "cluster": "site" if sites else None}
    model = model_of(f"Surv(months, died) ~ {terms}", frame, **options)
    return {"risk difference": covers(model["marginal"][0], 0, "risk_difference_")}


DIFFERENCE = {"risk difference": COVERS}
RISKS = {"risk": COVERS, "risk difference": COVERS}
USUAL = {"interval": COVERS, "test of a term": SIZE, "proportional-hazards test": SIZE} | RISKS
TRIALS = [
    Trial("cox-wald", "200 rows, tied times", hazard_ratios, USUAL),
    Trial(
        "cox-sampling-weights",
        "200 rows",
        partial(hazard_ratios, weights="weight", weight_type="sampling"),
        USUAL,
        runs=900,
    ),
    Trial("cox-bootstrap", "150 rows", resampled_risks, RISKS, runs=200),
    Trial("cox-clusters", "15 of 30 treated", clustered, {"interval": COVERS, "log-rank test": SIZE}),
    Trial("cox-competing", "300 rows, tied times", competing, RISKS | {"Aalen-Johansen": COVERS}),
    Trial("cox-competing-bootstrap", "300 rows", partial(competing, bootstrap=RESAMPLES), RISKS, runs=200),
    Trial("trial-late-effect", "300 rows, no covariate", partial(late_effect, terms="treated"), DIFFERENCE),
    Trial(
        "trial-late-effect-adjusted", "300 rows, one covariate", partial(late_effect, terms="treated + x"), DIFFERENCE
    ),
    Trial(
        "trial-late-effect-clusters",
        "12 of 24 unequal clusters treated",
        partial(late_effect, terms="treated + x", sites=24),
        DIFFERENCE,
    ),
    Trial("cox-crossing", "200 rows, hazards that cross", crossing, {"proportional-hazards test, power": POWER}),
]
