"""Subgroups, trends, marginal effects and validation."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats
from studies import levels, model_of, outcome, row_of
from trial import COVERS, SIZE, Trial, covers, rejects

import statreport as sr

ROWS = 500
EFFECT = 0.6
THRESHOLD = 0.3
POPULATION = 40_000


def analysed(formula, frame, **options):
    return sr.analyze(formula, frame, bootstrap=0, workers=1, **options).to_dict()["models"][0]


def subgroups(random):
    """The odds ratio is the same in every subgroup, so the interaction is on the additive scale alone."""
    treated = random.integers(2, size=ROWS)
    older = random.integers(2, size=ROWS)
    frame = pd.DataFrame({"treated": treated, "older": older, "site": levels(random, 3, ROWS)})
    frame["y"] = outcome(random, "logit", EFFECT * (treated + older) - 1.2)
    model = analysed("y ~ treated + older", frame, exposure="treated", subgroups=["site", "older"])
    site = row_of(model["subgroups"], "site")
    [excess] = row_of(model["subgroup_analyses"], "older")["reri"]
    return {
        "interval in a subgroup": covers(site, EFFECT),
        "test of interaction": rejects(site["interaction_p"]),
        "RERI": covers(excess, np.expm1(EFFECT) ** 2),
    }


def trend(random, *, family):
    dose = random.lognormal(size=ROWS)
    x = np.log(dose) + random.normal(size=ROWS)
    frame = pd.DataFrame({"dose": dose, "x": x, "y": outcome(random, family, EFFECT * x)})
    model = model_of("y ~ band + x", frame, derive={"band": "quantiles(dose, 4)"})
    return {"test for trend": rejects(row_of(model["terms"], "band")["trend_p"])}


def margins(random):
    """The truth is the average over the study's own rows, which the delta method holds fixed."""
    x = random.normal(size=ROWS)
    treated = random.integers(2, size=ROWS)

    def eta(treated):
        return EFFECT * (x + treated + x * treated) - 0.3 * x**2

    risks = special.expit(eta(treated))
    slope = np.mean(risks * (1 - risks) * (EFFECT * (1 + treated) - 0.6 * x))
    difference = np.mean(special.expit(eta(1)) - special.expit(eta(0)))
    frame = pd.DataFrame({"x": x, "treated": treated, "y": outcome(random, "logit", eta(treated))})
    found = sr.fit("y ~ x * treated + I(x**2)", frame, workers=1).margins().set_index("term")
    return {"of a number": covers(found.loc["x"], slope), "of a level": covers(found.loc["treated"], difference)}


def validation(random):
    """The new rows have weaker effects than the model's own. The truth is its performance on many more of them."""

    def drawn(rows, effect):
        frame = pd.DataFrame({"x": random.normal(size=rows), "z": random.normal(size=rows)})
        return frame.assign(y=outcome(random, "logit", effect * (frame["x"] + frame["z"]) - 0.8))

    model = analysed("y ~ x + z", drawn(300, 1.0), validation=drawn(400, 0.8), thresholds=[THRESHOLD])
    everyone = drawn(POPULATION, 0.8)
    intercept, *slopes = (row["estimate"] for row in model["coefficients"])
    everyone["score"] = intercept + everyone[["x", "z"]] @ slopes
    risks = special.expit(everyone["score"])
    events = everyone["y"] == 1
    positive = risks >= THRESHOLD
    truths = {
        "auc": stats.mannwhitneyu(risks[events], risks[~events]).statistic / events.sum() / (~events).sum(),
        "brier": np.mean((events - risks) ** 2),
        "calibration_slope": sr.fit("y ~ score", everyone, interval="wald").coefficients["estimate"][1],
    }
    truths["calibration_ratio"] = events.mean() / risks.mean()
    benefit = np.mean(positive & events) - np.mean(positive & ~events) * THRESHOLD / (1 - THRESHOLD)
    [decision] = model["validation"]["thresholds"]
    return {METRICS[name]: covers(model["validation"]["metrics"][name], truth) for name, truth in truths.items()} | {
        "sensitivity": covers(decision, positive[events].mean(), "sensitivity_"),
        "positive predictive value": covers(decision, events[positive].mean(), "ppv_"),
        "net benefit": covers(decision, benefit, "net_benefit_"),
    }


METRICS = {
    "auc": "AUC",
    "brier": "Brier score",
    "calibration_slope": "calibration slope",
    "calibration_ratio": "observed/expected ratio",
}
TRIALS = [
    Trial(
        "questions-subgroups",
        f"logit, {ROWS} rows",
        subgroups,
        {"interval in a subgroup": COVERS, "test of interaction": SIZE, "RERI": COVERS},
    ),
    *(
        Trial(f"questions-trend-{family}", f"{ROWS} rows", partial(trend, family=family), {"test for trend": SIZE})
        for family in ("linear", "logit")
    ),
    Trial("questions-margins", f"logit, {ROWS} rows", margins, dict.fromkeys(["of a number", "of a level"], COVERS)),
    Trial(
        "questions-validation",
        "logit, 400 new rows",
        validation,
        dict.fromkeys([*METRICS.values(), "sensitivity", "positive predictive value", "net benefit"], COVERS),
    ),
]
