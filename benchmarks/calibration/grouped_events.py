"""Mixed models of events and counts, in few unequal groups. A row's outcome decides whether its group drops out."""

from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
from scipy import special
from studies import RESAMPLES, model_of, normal_mean, row_of
from trial import POWER, SAFE, Trial, covers

from statreport.analysis.specifying import specify
from statreport.errors import StatReportError
from statreport.estimates.averaging.scenarios import Scenario
from statreport.families.logit import Logit
from statreport.fitting.estimators import estimate
from statreport.questions.contrasts.compared_means import ComparedMeans
from statreport.questions.spread import SpreadInGroups
from statreport.study.user_input import make_study

START, BETWEEN, WITHIN = -0.5, 0.6, 0.4
SPREAD = {"logit": 1.0, "poisson": 0.6, "negative-binomial": 0.6}


def grouped(random, family, groups, slopes=0.0):
    """Groups have 4 to 30 rows. After its third, a group leaves with a chance of 8% if its outcome was high, or 1%."""
    sizes = random.integers(4, 31, groups)
    group = np.repeat(np.arange(groups), sizes)
    x = random.normal(size=len(group))
    effects = random.normal(size=(2, groups))[:, group]
    eta = START + BETWEEN * (group % 2) + (WITHIN + slopes * effects[1]) * x + SPREAD[family] * effects[0]
    if family == "logit":
        y = high = random.random(len(x)) < special.expit(eta)
    else:
        y = random.poisson(np.exp(eta + 2) * (1 if family == "poisson" else random.gamma(2, 0.5, len(x))))
        high = y > 6
    frame = pd.DataFrame({"g": group, "arm": np.where(group % 2, "b", "a"), "x": x, "y": y.astype(int)})
    leaving = (random.random(len(x)) < np.where(high, 0.08, 0.01)) & (frame.groupby("g").cumcount() >= 2)
    return frame[leaving.groupby(group).cumsum() - leaving == 0].reset_index(drop=True)


def true_difference(family, x, slopes):
    """Between the arms' means, over these rows and all groups."""
    mean = special.expit if family == "logit" else lambda eta: np.exp(eta + 2)
    spread, eta = np.hypot(SPREAD[family], slopes * x)[:, None], (START + WITHIN * x)[:, None]
    return normal_mean(lambda u: (mean(eta + BETWEEN + spread * u) - mean(eta + spread * u)).mean(axis=0))


def study(random, *, family, groups, slopes=0.0):
    """Only the fit and one comparison of means, since a whole analysis takes several times as long."""
    frame = grouped(random, family, groups, slopes)
    options = {"formula": f"y ~ arm + x + ({'x' if slopes else 1} | g)", "family": family}
    try:
        [fit] = estimate(specify(frame, make_study(options))[0])
    except StatReportError:  # a count such as 88 or 99 may be taken for a code
        return dict.fromkeys(ROWS)
    intervals = fit.contrasts(np.eye(3))
    arms = [[Scenario(at={"arm": arm})] for arm in "ab"]
    difference = ComparedMeans.of(fit, 0, arms, [(0, 1)], ratios=False).comparison(0, 0)
    return {
        "between groups": covers(dict(intervals.at(0, 1)), BETWEEN),
        "within groups": covers(dict(intervals.at(0, 2)), WITHIN),
        "absolute difference": covers(difference, true_difference(family, frame["x"].to_numpy(), slopes)),
    }


def printed_risks(random, *, groups, bootstrap):
    """A logit's whole analysis, whichever kind of interval it chooses for its risks."""
    frame = grouped(random, "logit", groups)
    try:
        with mock.patch.object(Logit, "standardises", "all"):  # as if each predictor were the exposure
            model = model_of("y ~ arm + x + (1 | g)", frame, bootstrap=bootstrap)
    except StatReportError:
        return dict.fromkeys(RISKS | RESAMPLED)

    def risk(treated, step=0.0):
        eta = (START + BETWEEN * treated + WITHIN * (frame["x"] + step)).to_numpy()[:, None]
        return normal_mean(lambda u: special.expit(eta + SPREAD["logit"] * u).mean(axis=0))

    between, within = (row_of(model["marginal"], term) for term in ("arm", "x"))
    treated = frame["arm"] == "b"
    return {
        "risk": covers(between, risk(1), "risk_"),
        "risk difference between groups": covers(between, risk(1) - risk(0), "risk_difference_"),
        "risk difference within groups": covers(
            within, risk(treated, within["value"]) - risk(treated), "risk_difference_"
        ),
        "bootstrap, between groups": covers(model["coefficients"][1], BETWEEN, "bootstrap_"),
        "bootstrap, within groups": covers(model["coefficients"][2], WITHIN, "bootstrap_"),
    }


def overdispersion(random):
    """Whether the question is asked, of 10 groups whose rows have no variation of their own, and then some."""
    group = np.repeat(np.arange(10), random.integers(4, 31, 10))
    x, own = random.normal(size=(2, len(group)))
    eta = WITHIN * x + 0.6 * random.normal(size=10)[group]

    def is_asked(left, family, y):
        study = make_study({"formula": f"{left} ~ x + (1 | g)", "family": family, "as_is": ["y"]})
        [fit] = estimate(specify(pd.DataFrame({"y": y, "x": x, "g": group}), study)[0])
        return any(found.code.startswith("overdispers") for found in SpreadInGroups.examine(fit).findings)

    asked = []
    for extra in (0 * own, 0.4 * own):
        asked.append(is_asked("y", "poisson", random.poisson(np.exp(1.5 + eta + extra))))
        asked.append(is_asked("cbind(y, 20 - y)", "logit", random.binomial(20, special.expit(eta + extra))))
    return dict(zip(ASKED, asked, strict=True))


ASKED = dict.fromkeys(("question, Poisson counts", "question, binomial proportions"), (0.0, 0.015))
ASKED |= dict.fromkeys(("question, counts with a row's SD of 0.4", "question, proportions with that SD"), POWER)
RISKS = dict.fromkeys(("risk", "risk difference between groups", "risk difference within groups"), SAFE)
RESAMPLED = dict.fromkeys(("bootstrap, between groups", "bootstrap, within groups"), SAFE)
ROWS = dict.fromkeys(("between groups", "within groups", "absolute difference"), SAFE)
TRIALS = [
    *(
        Trial(
            f"mixed-{family}-{groups}",
            f"{groups} unequal groups, dropout",
            partial(study, family=family, groups=groups),
            ROWS,
        )
        for family in SPREAD
        for groups in (10, 30)
    ),
    Trial(
        "mixed-poisson-slopes-10",
        "10 unequal groups, dropout, random slopes",
        partial(study, family="poisson", groups=10, slopes=0.3),
        ROWS,
    ),
    *(
        Trial(
            f"mixed-risks-{groups}",
            f"logit, {groups} unequal groups, dropout, no bootstrap",
            partial(printed_risks, groups=groups, bootstrap=0),
            RISKS,
        )
        for groups in (10, 30)
    ),
    Trial("mixed-overdispersion", "10 groups of 4 to 30", overdispersion, ASKED, 100),
    Trial(
        "mixed-bootstrap-10",
        "logit, 10 unequal groups, dropout",
        partial(printed_risks, groups=10, bootstrap=RESAMPLES),
        RISKS | RESAMPLED,
    ),
]
