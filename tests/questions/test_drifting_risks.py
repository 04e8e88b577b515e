"""Risks by a time where an exposure's hazards are not proportional."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight
from support import analysed


def cohort(shape, rows=600):
    """Weibull times. The curves cross at 1 unless the exposed group's `shape` is 1."""
    random = np.random.default_rng(5)
    exposed = np.arange(rows) % 2 == 1
    times = random.weibull(np.where(exposed, shape, 1.0))
    age = random.normal(size=rows)
    group = np.where(exposed, "b", "a")
    return pd.DataFrame({"time": times.clip(max=2), "died": (times < 2).astype(int), "group": group, "age": age})


def kaplan_meier_risk(rows, time):
    curve = SurvfuncRight(rows["time"], rows["died"])
    return 1 - curve.surv_prob[curve.surv_times <= time][-1]


def risks(model):
    return {row["value"]: row["risk"] for row in model["risks"] if row["term"] == "group"}


def test_crossing_curves_give_each_group_its_own_risk():
    frame = cohort(3.0)
    model = analysed("Surv(time, died) ~ group", frame, exposure="group", times=[0.5])
    assert risks(model) == pytest.approx({name: kaplan_meier_risk(rows, 0.5) for name, rows in frame.groupby("group")})


@pytest.mark.parametrize("impute", [0, 3])
def test_adjusted_risks_stay_near_the_truth(impute):
    frame = cohort(3.0)
    if impute:
        frame.loc[::7, "age"] = np.nan
    model = analysed("Surv(time, died) ~ group + age", frame, exposure="group", times=[0.5], impute=impute)
    assert risks(model) == pytest.approx({"a": 1 - np.exp(-0.5), "b": 1 - np.exp(-(0.5**3))}, abs=0.06)


def test_proportional_hazards_keep_one_baseline():
    model = analysed("Surv(time, died) ~ group", cohort(1.0), exposure="group", times=[0.5])
    assert model["time_to_event"]["risk_method"] == "model"
