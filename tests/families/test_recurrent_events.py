"""Where an event can recur, nothing may be given as a share of people."""

import numpy as np
import pandas as pd
import pytest

import statreport

ALL_EVENTS = "Surv(start, stop, infection) ~ arm"
TRIAL = {"design": "trial", "exposure": "arm", "unit": "patients", "times": [200], "bootstrap": 0}


@pytest.fixture(scope="module")
def frame():
    rng, rows = np.random.default_rng(1), []
    for person in range(80):
        arm = ["placebo", "drug"][person % 2]
        ends = np.cumsum(np.ceil(rng.exponential(200 + 300 * (person % 2), 12)))
        stops = [*ends[ends < 400], 400]
        for spell, (start, stop) in enumerate(zip([0, *stops], stops, strict=False), 1):
            rows.append((person, arm, spell, start, stop, int(stop < 400)))
    return pd.DataFrame(rows, columns=["id", "arm", "spell", "start", "stop", "infection"])


def assert_only_rates(model, frame):
    assert model.measure.model == "Andersen-Gill regression"
    assert not (model.kaplan_meier or model.survival_at or model.risks or model.marginal or model.rmst)
    events = frame.groupby("arm")["infection"].sum()
    assert len(model.survival) == 2
    for group in model.survival:
        assert (group.people, group.events, group.median) == (40, events[group.level], None)
        assert group.rate == pytest.approx(events[group.level] / (40 * 400))


def test_a_main_model_of_recurrent_events_has_only_rates(frame):
    result = statreport.analyze(ALL_EVENTS, frame, cluster="id", **TRIAL)
    assert_only_rates(result._results.models[0], frame)


def test_a_further_outcome_inherits_no_risks_and_first_rows_leave_nobody_out(frame):
    outcome = {"name": "Any infection", "formula": ALL_EVENTS, "select": "none", "cluster": "id"}
    results = statreport.analyze(ALL_EVENTS, frame, select="spell == 1", outcomes=[outcome], **TRIAL)._results
    assert results.models[0].kaplan_meier
    assert results.data.a_row_each
    assert_only_rates(results.outcome_models[0], frame)


def test_a_selection_of_people_is_still_a_restriction(frame):
    results = statreport.analyze(ALL_EVENTS, frame, select="spell == 1 and id < 60", **TRIAL)._results
    assert not results.data.a_row_each
