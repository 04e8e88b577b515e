"""Rates, negative binomial counts, risk ratios and events of trials."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special
from studies import RESAMPLES, levels, model_of, normal_mean, row_of
from trial import COVERS, POWER, SIZE, Trial, covers, rejects

from statreport.analysis.specifying import specify
from statreport.fitting.estimators import estimate
from statreport.questions.spread import clearly_overdispersed
from statreport.study.user_input import make_study

EFFECT = 0.4
RARELY = (0.0, 0.015)
FORMULA = "y ~ treated + x + g + offset(log(years))"


def cohort(random, rows, rate, theta=None):
    """Treatment and x have an effect, and the four levels of g have none."""
    x = random.normal(size=rows)
    treated = random.integers(2, size=rows)
    years = random.exponential(size=rows) + 0.01
    means = rate * years * np.exp(EFFECT * treated + x / 2)
    if theta:
        means *= random.gamma(theta, 1 / theta, rows)
    columns = {"treated": treated, "x": x, "g": levels(random, 4, rows), "years": years, "y": random.poisson(means)}
    return pd.DataFrame(columns)


def rates(random, *, family, theta=None):
    model = model_of(FORMULA, cohort(random, 200, 2.0, theta), family=family, exposure="treated")
    untreated = 2.0 * normal_mean(lambda x: np.exp(x / 2))
    effect = row_of(model["coefficients"], "treated")
    return {
        "interval": covers(effect, EFFECT),
        "test of a term": rejects(row_of(model["terms"], "g")["p_value"]),
        "rate difference": covers(model["marginal"][0], untreated * np.expm1(EFFECT), "risk_difference_"),
    }


def risk_ratios(random):
    x = random.uniform(-1, 1, 300)
    treated = random.integers(2, size=300)
    frame = pd.DataFrame({"treated": treated, "x": x, "g": levels(random, 4, 300)})
    frame["y"] = (random.random(300) < 0.3 * np.exp(EFFECT * treated + x / 2)).astype(int)
    model = model_of("y ~ treated + x + g", frame, family="poisson")
    return {
        "interval": covers(row_of(model["coefficients"], "treated"), EFFECT),
        "test of a term": rejects(row_of(model["terms"], "g")["p_value"]),
    }


def events_of_trials(random, *, spread=0.0, **options):
    """With a `spread`, each row has a chance of its own, so its trials are not independent."""
    rows = 40
    frame = pd.DataFrame({"row": np.arange(rows), "treated": np.arange(rows) % 2, "g": levels(random, 3, rows)})
    frame["trials"] = random.integers(5, 25, rows)
    chances = special.expit(EFFECT * frame["treated"] - 0.5)
    if spread:
        chances = random.beta(chances / spread, (1 - chances) / spread)
    frame["events"] = random.binomial(frame["trials"], chances)
    model = model_of("cbind(events, trials - events) ~ treated + g", frame, **options)
    effect = row_of(model["coefficients"], "treated")
    return {
        "interval": covers(effect, EFFECT),
        "test of a term": rejects(row_of(model["terms"], "g")["p_value"]),
        "bootstrap interval": covers(effect, EFFECT, "bootstrap_"),
    }


def overdispersion(random):
    def warned(frame):
        study = make_study({"as_is": "y", "formula": FORMULA})
        [fit] = estimate(specify(frame, study)[0])
        return clearly_overdispersed(fit, fit.eta[0], fit.leverage, fit.pearson_dispersion[0])

    return {
        "warning, 30 large counts": warned(cohort(random, 30, 50.0)),
        "warning, 300 small counts": warned(cohort(random, 300, 0.2)),
        "power, 200 counts, theta 2": warned(cohort(random, 200, 2.0, theta=2)),
    }


USUAL = {"interval": COVERS, "test of a term": SIZE}
TRIALS = [
    Trial("counts-poisson", "200 rates", partial(rates, family="poisson"), USUAL | {"rate difference": COVERS}),
    Trial(
        "counts-negative-binomial",
        "200 rates, theta 2",
        partial(rates, family="negative-binomial", theta=2),
        USUAL | {"rate difference": COVERS},
    ),
    Trial(
        "counts-poisson-limit",
        "200 Poisson rates, fitted as negative binomial",
        partial(rates, family="negative-binomial"),
        USUAL,
    ),
    Trial("counts-risk-ratio", "300 rows", risk_ratios, USUAL),
    Trial(
        "counts-trials",
        "40 rows of 5 to 24 trials",
        partial(events_of_trials, bootstrap=RESAMPLES),
        USUAL | {"bootstrap interval": COVERS},
    ),
    Trial(
        "counts-trials-clustered",
        "the same, overdispersed, each row a cluster",
        partial(events_of_trials, spread=0.15, cluster="row"),
        USUAL,
    ),
    Trial(
        "counts-overdispersion",
        "how often the warning is raised",
        overdispersion,
        {"warning, 30 large counts": RARELY, "warning, 300 small counts": RARELY, "power, 200 counts, theta 2": POWER},
    ),
]
