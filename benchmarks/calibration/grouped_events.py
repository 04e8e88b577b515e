"""Mixed models of events and counts, in few unequal groups. A row's outcome decides whether its group drops out."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special
from studies import normal_mean
from trial import SAFE, Trial, covers

from statreport.analysis.specifying import specify
from statreport.errors import StatReportError
from statreport.estimates.averaging.scenarios import Scenario
from statreport.fitting.estimators import estimate
from statreport.questions.contrasts.compared_means import ComparedMeans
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
]
