"""The imputation estimator and its event study, where effects grow after adoption and errors persist."""

from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
from panels import persistent
from studies import RESAMPLES, model_of, row_of
from trial import SAFE, SIZE, SIZE_AT_MOST, Trial, covers, rejects

from statreport.analysis import plan
from statreport.questions.adoption.adoption_question import AdoptionQuestion
from statreport.questions.coefficients.coefficient_question import CoefficientQuestion

AVERAGE = 2.68
NEVER = 99


def study(random, *, starts, years, varied=0.0, uneven=False, **options):
    """`starts` counts the firms by their first treated year. Each firm's effect is off the common one by `varied` SDs.

    If `uneven`, rows are weighted, adopters are noisier, and a tenth of the rows are not seen.
    """
    start = np.repeat(list(starts), list(starts.values()))
    firm, year = np.divmod(np.arange(len(start) * years), years)
    since = year - start[firm]
    law = since >= 0
    slope = AVERAGE / (since[law] + 1).mean()
    effect = slope * (since + 1).clip(0)
    x = random.normal(size=len(firm)) + law
    noise = persistent(random, len(start), years, 0.5) * (1 + uneven * (start[firm] < NEVER))
    y = random.normal(size=len(start))[firm] + random.normal(size=years)[year] + x / 2 + effect + noise
    y += law * varied * random.normal(size=len(start))[firm]
    size = np.exp(uneven * random.normal(size=len(start)) * 0.7)[firm]
    frame = pd.DataFrame({"firm": firm, "year": year, "law": law * 1, "x": x, "y": y, "size": size})
    seen = random.random(len(firm)) >= 0.1 * uneven
    options |= {"weights": "size", "weight_type": "sampling"} if uneven else {}
    with mock.patch.object(plan, "QUESTIONS", [CoefficientQuestion, AdoptionQuestion]):  # the others only take time
        model = model_of("y ~ law + x | firm + year", frame[seen], exposure="law", **options)
    untreated = seen & ~law
    averaged = seen & law & np.isin(year, year[untreated]) & np.isin(firm, firm[untreated])
    truth = np.average(effect[averaged], weights=size[averaged])
    adoption, periods = model["adoption"], {row["period"]: row for row in model["event_study"]}
    last = max(period for period, row in periods.items() if row["lower"] is not None)
    return {
        "interval": covers(adoption, truth),
        "bootstrap interval": covers(adoption, truth, "bootstrap_"),
        "first period": covers(periods[0], slope) if 0 in periods else None,
        "last period with an interval": covers(periods[last], slope * max(last + 1, 0)),
        "period before": covers(periods[-1], 0) if -1 in periods else None,
        "test of earlier periods": rejects((adoption["earlier_test"] or {}).get("p_value")),
        "estimate": adoption["estimate"],
        "bias": adoption["estimate"] - truth,
        "fixed-effects coefficient": row_of(model["coefficients"], "law")["estimate"],
    }


INTERVALS = dict.fromkeys(("interval", "first period", "last period with an interval", "period before"), SAFE)
ROWS = INTERVALS | {"test of earlier periods": SIZE_AT_MOST}
UNBIASED = {"bias": (-0.05, 0.05)}
TRIALS = [
    Trial(
        "adoption-growing",
        "59 firms in three cohorts, 2 never treated, 12 years",
        partial(study, starts={2: 19, 6: 19, 8: 19, NEVER: 2}, years=12),
        ROWS,
        means={"estimate": (2.63, 2.73), "fixed-effects coefficient": (0.0, 0.2)},
    ),
    Trial(
        "adoption-many",
        "60 adopters among 90 firms, effects vary by firm",
        partial(study, starts={6: 20, 7: 20, 8: 20, NEVER: 30}, years=10, varied=1.0),
        INTERVALS | {"test of earlier periods": SIZE},
        means=UNBIASED,
    ),
    Trial(
        "adoption-few",
        "3 adopters among 30 firms, each its own cohort",
        partial(study, starts={4: 1, 5: 1, 7: 1, NEVER: 27}, years=10, varied=1.0),
        ROWS,
        means=UNBIASED,
    ),
    Trial(
        "adoption-all",
        "all 16 firms adopt, the first and the last alone",
        partial(study, starts={2: 1, 4: 7, 6: 7, 9: 1}, years=10, varied=0.5),
        ROWS,
        means=UNBIASED,
    ),
    Trial(
        "adoption-uneven",
        "10 noisy adopters among 30 firms, weights, gaps",
        partial(study, starts={4: 5, 6: 5, NEVER: 20}, years=9, varied=1.0, uneven=True, bootstrap=RESAMPLES),
        ROWS | {"bootstrap interval": SAFE},
        runs=200,
        means=UNBIASED,
    ),
]
