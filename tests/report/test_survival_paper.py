"""What a paper on a time to an event needs beside its model: survival at set times, and the author's own methods."""

import pandas as pd
import pytest
from support import ROOT, markdown, mentions

import statreport as sr
from statreport.text.credit_lines import credit_sentence

# Nobody dies by time 1. Group a is followed to 8, and all of group b have died by 7.
SMALL = pd.DataFrame(
    {
        "time": [2, 3, 4, 5, 6, 8, 2, 2, 3, 4, 6, 7],
        "died": [1, 0, 1, 1, 0, 0, 1, 1, 0, 1, 1, 1],
        "arm": [*"aaaaaabbbbbb"],
    }
)


@pytest.fixture(scope="module")
def colon():
    frame = pd.read_csv(ROOT / "reports/colon/colon.csv")
    options = {"exposure": "treatment", "times": [3, 6], "bootstrap": 0, "labels": {"years": "Follow-up, years"}}
    return frame, sr.analyze("Surv(years, died) ~ treatment + age", frame, **options)


def test_survival_at_each_time_has_log_log_limits(colon):
    rows = [row for row in colon[1].to_dict()["models"][0]["survival_at"] if row["level"] == "Observation"]
    # summary(survfit(Surv(years, died == "Yes") ~ treatment, conf.type = "log-log"), times = c(3, 6)) in R
    expected = [0.6531516, 0.5977069, 0.7029092, 0.485377, 0.4283509, 0.5399541]
    assert [row[name] for row in rows for name in ("survival", "lower", "upper")] == pytest.approx(expected, abs=1e-6)


def test_the_table_and_the_text_give_it(colon, tmp_path):
    mentions(markdown(colon[1], tmp_path), "Kaplan-Meier estimate of", "At 6 years, it was", "at 3 years, % (95% CI)")


def test_numbers_at_risk_fall_on_the_times(colon):
    frame, result = colon
    curve = next(one for one in result.to_dict()["models"][0]["kaplan_meier"] if one["level"] == "Observation")
    years = frame.loc[frame["treatment"] == "Observation", "years"]
    assert [curve["at_risk"][curve["risk_times"].index(time)] for time in (3, 6)] == [sum(years >= 3), sum(years >= 6)]


def test_survival_before_any_event_and_after_the_last(tmp_path):
    result = sr.analyze("Surv(time, died) ~ arm", SMALL, exposure="arm", times=[1, 4, 7.5], bootstrap=0)
    rows = {(row["level"], row["time"]): row for row in result.to_dict()["models"][0]["survival_at"]}
    assert (rows["a", 1]["survival"], rows["a", 1]["lower"]) == (1, None)
    assert rows["a", 4]["survival"] == pytest.approx(5 / 6 * 3 / 4)
    assert (rows["b", 7.5]["survival"], rows["b", 7.5]["upper"]) == (0, None)
    assert "nan" not in markdown(result, tmp_path).split()


@pytest.mark.parametrize("style", ["medical", "apa", "economics", "plain"])
def test_text_under_a_generated_title_opens_that_section(style, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "# Introduction\nWhy.\n## Results\nEarlier.\n# Discussion\nSo.\n# 2. Methods\nDefined.\n# Summary\nIn all.\n"
    (tmp_path / "text.md").write_text(text)
    result = sr.analyze(
        "Surv(time, died) ~ arm", SMALL, exposure="arm", times=[4], bootstrap=0, style=style, text="text.md"
    )
    lines = [line for line in markdown(result, tmp_path).splitlines() if line]
    assert "2. Methods" not in "".join(lines)
    assert lines[lines.index("Defined.") - 1].startswith("## ")
    assert "Cox" in lines[lines.index("Defined.") + 1]
    assert lines[lines.index("Why.") + 2] == "Earlier."
    assert lines[lines.index("So.") + 2] == "In all."


def test_a_described_yes_or_no_has_one_row(tmp_path):
    frame = SMALL.assign(fell=["Yes", "No", "No"] * 4)
    result = sr.analyze("time ~ arm", frame, bootstrap=0, tables=[{"name": "falls", "describe": ["fell"], "by": "arm"}])
    mentions(markdown(result, tmp_path), "n (%)** | 4 (33) | 2 (33) | 2 (33) |")


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("Mayo Clinic (Kyle et al., 2002)", "The data were from Mayo Clinic (Kyle et al., 2002)."),
        ("National Election Studies, 1984", "The data were from the National Election Studies, 1984."),
        ("Source: The World Bank.", "The data were from the World Bank."),
        ("Data collected by Kyle and colleagues.", "The data were collected by Kyle and colleagues."),
        ("From the R package survival", "The data were from the R package survival."),
        ("The company's billing records", "We used the company's billing records."),
        ("Kyle and colleagues collected the data", "Kyle and colleagues collected the data."),
        ("The data are synthetic.", "The data are synthetic."),
    ],
)
def test_a_credit_becomes_a_sentence(source, sentence):
    assert credit_sentence(source) == sentence
