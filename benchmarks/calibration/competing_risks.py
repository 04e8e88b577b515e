"""Fine and Gray's model under confounding, observed incidence, and Gray's test.

The event's incidence is 1 - (1 - p (1 - exp(-t)))^exp(η), so its subdistribution hazards are proportional.
"""

from dataclasses import replace
from functools import cache, partial
from unittest import mock

import numpy as np
import pandas as pd
from scipy import special
from studies import RESAMPLES, model_of, normal_mean
from trial import SAFE, SIZE, Trial, covers, rejects

from statreport.analysis.specifying import specify
from statreport.data.designs.status import endings
from statreport.fitting.estimators import estimate
from statreport.questions.performance.metrics import Performance
from statreport.questions.risks.standardisation import setting_for, standardised
from statreport.questions.survival.observed_curves import exposure_groups, observed_groups
from statreport.study.user_input import make_study

FORMULA = "Surv(years, status == 1) ~ treated + x"
QUANTITIES = ("ratio", "standardised incidence", "its difference", "observed incidence")
RATIOS = ("bootstrap interval", "early bootstrap interval", "late bootstrap interval", "early ratio", "late ratio")
PERIODS_DIFFER = "test between periods"
ROWS, SHARE, EFFECT, TIME = 500, 0.4, 0.5, 1.0
UNBIASED = (-0.2, 0.2)
OPTIONS = {"family": "fine-gray", "exposure": "treated", "times": [TIME]}


def incidence(treated, x):
    return 1 - (1 + SHARE * np.expm1(-TIME)) ** np.exp(EFFECT * treated + x / 2)


def cohort(random, treated, x, effect, unevenness):
    """The treated are lost `unevenness` times as fast, and have their competing events sooner."""
    power, chance = np.exp(effect * treated + x / 2), random.random(len(x))
    reached = (1 - (1 - chance) ** (1 / power)) / SHARE
    has_event = reached < 1
    ends = np.where(has_event, -np.log1p(-reached * has_event), random.exponential(np.exp(-treated / 2 + x / 2)))
    losses = np.minimum(random.exponential(4 / unevenness**treated), 3)
    status = (ends <= losses) * (2 - has_event)
    return pd.DataFrame({"treated": treated, "x": x, "years": np.minimum(ends, losses), "status": status})


@cache
def truths():
    untreated, treated = (normal_mean(partial(incidence, arm)) for arm in (0, 1))
    return EFFECT, untreated, treated - untreated, 2 * normal_mean(lambda x: incidence(0, x) * special.expit(-x))


def confounded(random, unevenness, rows=ROWS):
    x = random.normal(size=rows)
    return cohort(random, (random.random(rows) < special.expit(x)).astype(int), x, EFFECT, unevenness)


def by_formula(random, unevenness):
    """Only these estimates are made, to save time. A risk's limits are on the scale of log odds, as in a report."""
    frame = confounded(random, unevenness)
    [fit] = estimate(specify(frame, make_study({"formula": FORMULA, "as_is": list(frame)} | OPTIONS))[0])
    ratio = fit.contrasts(np.eye(3)[1:2])
    [risks] = standardised(fit, 0, [setting_for(fit.design, fit.design.predictors["treated"])])
    (risk, error, margin), difference = (
        [part[place, place, 0] for part in (risks.value, risks.error, risks.margin)] for place in (0, 1)
    )
    observed = observed_groups(fit, exposure_groups(fit), endings(fit.design))[0].incidence(1, "", TIME)
    sides = np.array([-1, 1])
    found = [
        [part.item() for part in (ratio.estimate, ratio.std_error, ratio.lower, ratio.upper)],
        [risk, error, *special.expit(special.logit(risk) + sides * margin / (risk * (1 - risk)))],
        [*difference[:2], *(difference[0] + sides * difference[2])],
        [observed.estimate, observed.std_error, observed.lower, observed.upper],
    ]
    rows = {}
    for name, (value, error, lower, upper), truth in zip(QUANTITIES, found, truths(), strict=True):
        rows |= {name: bool(lower <= truth <= upper), f"{name}: bias in standard errors": (value - truth) / error}
    return rows


def resampled(random):
    model = model_of(FORMULA, confounded(random, 4.0), bootstrap=RESAMPLES, **OPTIONS)
    return {
        QUANTITIES[1]: covers(model["risks"][0], truths()[1], "risk_"),
        QUANTITIES[2]: covers(model["marginal"][0], truths()[2], "risk_difference_"),
    }


def resampled_ratios(random):
    """The resamples are not scored for performance, which would take a third of the time."""
    options = {"family": "fine-gray", "exposure": "treated", "periods": [0.6], "bootstrap": RESAMPLES}
    unscored = partial(Performance.of, held_out=None)
    with mock.patch.object(Performance, "of", lambda fit, _: replace(unscored(fit), apparent_only=True)):
        model = model_of(FORMULA, confounded(random, 4.0, 200), **options)
    early, late = model["period_effects"]
    covered = [covers(row, EFFECT, "bootstrap_") for row in (model["coefficients"][0], early, late)]
    return dict(zip(RATIOS, [*covered, covers(early, EFFECT), covers(late, EFFECT)], strict=True)) | {
        PERIODS_DIFFER: rejects(model["periods_p"])
    }


def no_effect(random, sites=0):
    """With `sites`, whole ones are treated, and each has a frailty."""
    site = np.arange(300) % (sites or 300)
    frame = cohort(random, site % 2, random.normal(size=sites or 300)[site], 0, 3).drop(columns="x")
    options = {"cluster": "site"} if sites else {}
    frame = frame.assign(site=site) if sites else frame
    model = model_of("Surv(years, status == 1) ~ treated", frame, family="fine-gray", exposure="treated", **options)
    return {
        "ratio": covers(model["coefficients"][0], 0),
        "Gray's test": rejects(model["gray_p"]),
        "test of proportionality": rejects(model["proportional_p"]),
    }


def _confounded(name, setting, unevenness, quantities):
    means = {f"{quantity}: bias in standard errors": UNBIASED for quantity in quantities}
    run = partial(by_formula, unevenness=unevenness)
    return Trial(name, setting, run, dict.fromkeys(quantities, SAFE), means=means)


NULL = {"ratio": SAFE, "Gray's test": SIZE, "test of proportionality": SIZE}
TRIALS = [
    _confounded("fine-gray", "500 rows, confounded", 1.0, QUANTITIES),
    _confounded("fine-gray-uneven", "the exposed are lost 4 times as fast", 4.0, QUANTITIES),
    _confounded("fine-gray-slightly-uneven", "1.3 times as fast", 1.3, QUANTITIES[:1]),
    Trial("fine-gray-null", "300 rows, uneven censoring", no_effect, NULL),
    Trial("fine-gray-clusters", "15 of 30 treated", partial(no_effect, sites=30), NULL),
    Trial("fine-gray-bootstrap", "500 rows", resampled, dict.fromkeys(QUANTITIES[1:3], SAFE), runs=100),
    Trial(
        "fine-gray-resampled-ratios",
        "200 rows, uneven censoring, two periods",
        resampled_ratios,
        dict.fromkeys(RATIOS, SAFE) | {PERIODS_DIFFER: SIZE},
        runs=300,
    ),
]
