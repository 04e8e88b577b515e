"""Two-way clusters, and Poisson models with absorbed effects."""

from functools import partial

import numpy as np
import pandas as pd
from panels import persistent
from studies import levels
from trial import SAFE, SIZE_AT_MOST, Trial, covers, rejects

from statreport.analysis.specifying import specify
from statreport.estimates.term_tests import term_tests
from statreport.fitting.estimators import estimate
from statreport.study.user_input import make_study

SLOPE = 0.3


def _fit(formula, frame, **options):
    [estimates] = estimate(specify(frame, make_study({"formula": formula, "as_is": list(frame)} | options))[0])
    spans = estimates.design.encoding.spans
    slope = estimates.contrasts(np.eye(estimates.width)[spans["x"]]).at(0, 0)
    [test] = term_tests(estimates, [spans["g"]])
    return {"interval": covers(vars(slope), SLOPE), "test of a term": rejects(test.p_value)}


def two_way(random, *, firms, years, shared):
    """Each firm and each year adds so much to the predictors and to the error."""
    firm, year = np.divmod(np.arange(firms * years), years)

    def draw():
        return shared * (random.normal(size=firms)[firm] + random.normal(size=years)[year]) + random.normal(
            size=len(firm)
        )

    x = draw()
    frame = pd.DataFrame({"firm": firm, "year": year, "x": x, "y": SLOPE * x + draw()})
    frame["g"] = np.array(list("pqr"))[np.digitize(draw(), [-0.6, 0.6])]
    return _fit("y ~ x + g", frame[random.random(len(frame)) < 0.9], cluster=["firm", "year"])


def counts(random, *, firms, years, mean):
    """Firms differ in size, and the counts have a persistent log-normal factor beyond the Poisson's spread."""
    firm, year = np.divmod(np.arange(firms * years), years)
    effects = random.normal(size=firms)[firm] + 0.3 * random.normal(size=years)[year]
    x = effects / 2 + persistent(random, firms, years, 0.6)
    y = random.poisson(mean * np.exp(0.7 * effects + SLOPE * x + 0.6 * persistent(random, firms, years, 0.6)))
    frame = pd.DataFrame({"firm": firm, "year": year, "x": x, "y": y, "g": levels(random, 3, len(x))})
    return _fit("y ~ x + g | firm + year", frame, family="poisson")


ROWS = {"interval": SAFE, "test of a term": SIZE_AT_MOST}
TRIALS = [
    Trial("two-way-30", "30 firms by 10 years, both shared", partial(two_way, firms=30, years=10, shared=1), ROWS),
    Trial("two-way-50", "50 firms by 20 years, both shared", partial(two_way, firms=50, years=20, shared=1), ROWS),
    Trial("two-way-none", "30 firms by 10 years, nothing shared", partial(two_way, firms=30, years=10, shared=0), ROWS),
    Trial("poisson-panel", "30 firms, 10 years, overdispersed", partial(counts, firms=30, years=10, mean=5), ROWS),
    Trial("poisson-sparse", "100 firms, 4 years, half zeros", partial(counts, firms=100, years=4, mean=0.6), ROWS),
]
