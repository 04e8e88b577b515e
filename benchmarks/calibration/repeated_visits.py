"""A trial with three visits and an unstructured covariance. People with high scores are likelier to drop out."""

from functools import partial

import numpy as np
import pandas as pd
from scipy import special
from studies import model_of
from trial import SAFE, SIZE_AT_MOST, Trial, covers, rejects

import statreport as sr

GAP = 1.0
DEVIATIONS = np.array([1.0, 1.5, 2.0])
CORRELATIONS = np.array([[1, 0.6, 0.4], [0.6, 1, 0.7], [0.4, 0.7, 1]])


def trial(random, people, dropout):
    """Each visit's chance of being the last depends on its score, so dropout is at random but not completely."""
    errors = random.multivariate_normal(np.zeros(3), CORRELATIONS, people)
    leaves = random.random((people, 2)) < dropout * 2 * special.expit(2 * errors[:, :2])
    seen = np.column_stack([np.ones(people, bool), ~np.logical_or.accumulate(leaves, axis=1)])
    person, visit = np.nonzero(seen)
    treated = person % 5 < 2
    score = GAP * treated + visit + (errors * DEVIATIONS)[seen]
    return pd.DataFrame({"id": person, "week": visit + 1, "arm": np.where(treated, "b", "a"), "score": score})


def study(random, *, people, dropout):
    options = {"cluster": "id", "visit": "week", "correlation": "unstructured", "exposure": "arm", "bootstrap": 0}
    try:
        model = model_of("score ~ arm * C(week)", trial(random, people, dropout), **options)
    except sr.StatReportError:  # too few were left at the last visit
        return dict.fromkeys(ROWS)
    *_, last, overall = model["visit_differences"]
    return {
        "difference at the last visit": covers(last, GAP),
        "difference over all visits": covers(overall, GAP),
        "fitted mean at the last visit": covers(model["visits"][-2], 2.0),
        "test of group by time": rejects(model["visit_test"]["p_value"]),
    }


ROWS = {
    "difference at the last visit": SAFE,
    "difference over all visits": SAFE,
    "fitted mean at the last visit": SAFE,
    "test of group by time": SIZE_AT_MOST,
}
TRIALS = [
    Trial(
        f"visits-{people}",
        f"Unstructured visits: {people} people in arms of 2 to 3, three visits, {lost} dropping out at random",
        partial(study, people=people, dropout=dropout),
        ROWS,
        runs=600,
    )
    for people, dropout, lost in ((10, 0.1, "19%"), (30, 0.17, "30%"))
]
