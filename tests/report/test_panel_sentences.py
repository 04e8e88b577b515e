"""An exposure that varies within units, a lone adopter, and periods that are named by text."""

import numpy as np
import pandas as pd
import pytest
from support import finding, markdown, mentions

import statreport as sr
from statreport.data.samples.visits import _order_of_texts
from statreport.report.limitations.by_finding import LIMITATIONS
from statreport.report.limitations.case import Case
from statreport.report.words.display_names import Names

QUARTERS = ["Q32010", "Q42010", "Q12011", "Q22011", "Q32011", "Q42011"]
SEASONS = ["sowing", "weeding", "harvest", "threshing", "market", "fallow"]
LABELS = {"y": "Registration rate, %", "law": "Active-choice policy", "state": "State", "quarter": "Quarter"}


def panel(periods=QUARTERS, starts=(3,)):
    """The effect is 1 in the first treated period, and grows by 1 in each."""
    state, time = np.divmod(np.arange(12 * 6), 6)
    since = time - np.array([*starts, *[99] * 12])[state]
    y = 40 + state + np.cos(time) + (since + 1).clip(0) + np.random.default_rng(0).normal(0, 1e-3, len(time))
    return pd.DataFrame({"state": state, "quarter": np.array(periods)[time], "law": (since >= 0) * 1, "y": y})


def study(frame, formula="y ~ law | state + quarter", **options):
    usual = {"exposure": "law", "cluster": "state", "unit": "states", "labels": LABELS, "bootstrap": 0}
    return sr.analyze(formula, frame, **usual | options)


def course(result):
    return [row["estimate"] for row in result.to_dict()["models"][0]["event_study"] if row["period"] >= 0]


def manuscript(result, folder):
    return markdown(result, folder).split("# Supplement")[0]


@pytest.mark.parametrize(
    "names",
    [
        QUARTERS,
        ["2010Q4", "2011Q1", "2011Q2"],
        ["4Q2010", "1Q2011", "2Q2011"],
        ["Q4-99", "Q1-00", "Q2-00"],
        ["4Q10", "1Q11", "2Q11"],
        ["FY10 Q4", "FY11 Q1", "FY11 Q2"],
        ["Quarter 4, 2010", "Quarter 1, 2011"],
        ["9/2010", "12/2010", "1/2011"],
        ["92010", "122010", "12011"],
        ["2010m9", "2010m12", "2011m1"],
        ["Dec2010", "January 2011", "Feb-2011"],
        ["Spring 2010", "Fall 2010", "Spring 2011"],
        ["Wave II", "Wave V", "Wave IX"],
        ["first wave", "second wave", "fourth wave"],
        ["Cycle 1 Day 8", "Cycle 2 Day 1"],
        ["Month 12 Year 1", "Month 2 Year 2"],
    ],
)
def test_common_spellings_are_read_in_the_order_of_time(names):
    assert _order_of_texts(names[::-1]) == list(range(len(names)))[::-1]


@pytest.mark.parametrize(
    "names", [["4/10", "1/11"], ["Nov", "Dec", "Jan"], ["Jan 18", "Feb 11"], ["Winter 2010", "Fall 2010"]]
)
def test_doubtful_spellings_have_no_order(names):
    assert _order_of_texts(names) is None


@pytest.mark.parametrize("style", ["medical", "economics", "apa", "plain"])
def test_one_adopter_is_told_by_its_periods(style, tmp_path):
    result = study(panel().sort_values(["state", "quarter"]), style=style)
    assert course(result) == pytest.approx([1, 2, 3], abs=0.01)
    assert "not-kept" not in {found["code"] for found in result.findings}
    text = manuscript(result, tmp_path)
    mentions(text, "state-quarters with an active-choice policy")
    for wrong in ("states with", "states coded", "Some coefficients", "were based on jackknife"):
        assert wrong not in text
    if style != "plain":
        mentions(text, "in the 3 state-quarters with", "in the 69 without", "could not be estimated, so we give no")
        assert text.count("Only one state adopted an active-choice policy") == 2


def test_events_under_a_passing_exposure_count_observations(tmp_path):
    frame = panel().assign(law=np.arange(72) % 3 // 2, y=np.arange(72) % 5 // 3)
    text = manuscript(study(frame, "y ~ law", labels=LABELS | {"y": "Audit"}), tmp_path)
    mentions(text, "of 24 observations with an active-choice policy", "of 48 without")


@pytest.mark.parametrize("ascending", [True, False])
def test_rows_that_were_sorted_by_name_give_no_event_study(ascending):
    frame = panel(SEASONS, (3, 3, 3)).sort_values(["state", "quarter"], ascending=ascending)
    result = study(frame)
    assert not course(result) and "not-kept" not in {found["code"] for found in result.findings}
    mentions(finding(result, "period-order"), "no event study", "[levels]")
    assert course(study(frame, levels={"quarter": SEASONS})) == pytest.approx([1, 2, 3], abs=0.01)


def test_the_order_of_the_rows_is_never_taken_silently_or_backwards():
    frame = panel(SEASONS, (3, 3, 3))
    result = study(frame)
    assert course(result) == pytest.approx([1, 2, 3], abs=0.01)
    mentions(finding(result, "period-order"), "from the file's rows")
    assert not course(study(frame[::-1]))


def test_a_crossover_has_no_groups(tmp_path):
    frame = panel().assign(law=np.resize(["calm music", "silence", "upbeat music"], 72)).rename(columns={"state": "id"})
    options = {"design": "trial", "unit": "participants", "cluster": "id", "labels": {"id": "Participant"}}
    text = manuscript(study(frame, "y ~ law", **options), tmp_path)
    mentions(text, "compared three conditions within participants", "between the conditions")
    assert "music group" not in text


def test_a_trial_of_no_treatment_with_a_verdict_and_a_small_number_needed(tmp_path):
    frame = pd.DataFrame(
        {"law": np.repeat(["far", "near"], 3000), "y": np.repeat([1, 0, 1, 0], [870, 2130, 1665, 1335])}
    )
    labels = {"law": "Sender's address", "y": "Death sentence"}
    text = manuscript(study(frame, "y ~ law", design="trial", cluster=None, unit="cases", labels=labels), tmp_path)
    mentions(text, "two arms that differed in the sender's address", "every 3.8 ")  # 1 / 0.265
    text = manuscript(
        study(frame, "y ~ law", design="cross-sectional", cluster=None, labels=labels), tmp_path / "again"
    )
    assert "prevalence" not in text.lower()


def test_a_summary_says_which_hazards_were_not_proportional():
    told = LIMITATIONS["non-proportional-hazards"].summarised(Case({"subdistribution": True}, Names({}), "patients"))
    assert told.startswith("subdistribution hazards were not proportional")


def test_a_summary_says_what_a_sensitivity_analysis_changed(tmp_path):
    frame = panel(starts=(3,) * 6).assign(age=np.sin(np.arange(72)))
    result = study(frame, "y ~ law", sensitivity=[{"name": "Second try", "formula": "y ~ law + age"}])
    mentions(
        manuscript(result, tmp_path).split("## Methods")[0], "In a sensitivity analysis with age in the model, the"
    )
