"""People who enter late, as against intervals of follow-up."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import SurvfuncRight

import statreport as sr

FORMULA = "Surv(start, stop, died) ~ arm + age"


def cohort():
    rng = np.random.default_rng(1)
    start = rng.uniform(0, 2, 200) * (rng.random(200) < 0.6)
    columns = {"stop": start + rng.exponential(5, 200), "died": rng.integers(0, 2, 200)}
    columns["age"] = rng.normal(50, 9, 200)
    return pd.DataFrame({"id": range(200), "start": start, **columns, "arm": rng.choice(["a", "b"], 200)})


def halved(frame):
    middle = (frame["start"] + frame["stop"]) / 2
    return pd.concat([frame.assign(stop=middle, died=0), frame.assign(start=middle)]).sort_values(["id", "start"])


def analysed(frame, **options):
    return sr.analyze(FORMULA, frame, exposure="arm", unit="men", bootstrap=0, **options)


def outcome_of(result):
    return result._results.models[0].outcomes[0]


def written(result, folder):
    result.save(folder / "report.md")
    return (folder / "report.md").read_text(encoding="utf-8")


def test_late_entrants_are_people_with_a_median_follow_up(tmp_path):
    frame = cohort().drop(columns="id")
    result = analysed(frame, times=[4])
    reverse = SurvfuncRight(frame["stop"] - frame["start"], 1 - frame["died"])
    assert outcome_of(result).follow_up == pytest.approx(reverse.quantile(0.5))
    text = written(result, tmp_path)
    assert all(words in text for words in ("delayed entry", "200 men", "a median follow-up of"))
    assert not any(words in text for words in ("intervals of follow-up", "changes group", "never change"))


def test_families_whose_rows_overlap_are_not_people():
    assert outcome_of(analysed(cohort().eval("home = id // 4").drop(columns="id"), cluster="home")).late_entry


def test_a_unique_identifier_outweighs_times_that_happen_to_carry_on():
    frame = cohort().assign(start=np.arange(200) % 5 == 0, stop=1 + np.arange(200) % 3).astype({"start": int})
    frame["stop"] += frame["start"]
    assert outcome_of(analysed(frame)).late_entry
    assert outcome_of(analysed(frame.drop(columns="id"))).in_intervals


def test_intervals_are_known_without_an_identifier_though_people_also_enter_late():
    outcome = outcome_of(analysed(halved(cohort()).drop(columns="id")))
    assert outcome.in_intervals
    assert outcome.follow_up is None


def test_an_identifier_counts_the_people_of_intervals(tmp_path):
    text = written(analysed(halved(cohort()).sample(frac=1, random_state=1)), tmp_path)
    assert "200 men (400 intervals)" in text
    assert "Characteristics of the 200 men" in text
