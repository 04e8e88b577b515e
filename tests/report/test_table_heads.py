"""A table's heads and notes name only what it holds, and its groups keep one order."""

import numpy as np
import pandas as pd
import pytest
from support import markdown, mentions

import statreport as sr
from statreport.report.citing import labels_in
from statreport.report.numbering import together
from statreport.text.document import plain_text

RANDOM = np.random.default_rng(11)
DATA = pd.DataFrame(
    {
        "arm": ["Control", "Drug", "Drug"] * 60,
        "site": ["North", "South"] * 90,
        "age": RANDOM.integers(20, 70, 180),
        "ill": RANDOM.integers(0, 2, 180),
        "stay": RANDOM.poisson(6, 180),
        "cost": RANDOM.lognormal(3, 0.5, 180),
        "months": RANDOM.uniform(1, 24, 180) + np.tile([0] + [12] * 9, 18),
        "died": [1, 0, 0, 0, 0, 0, 0, 0, 0, 0] * 18,
    }
)
YOUNGER = [{"name": "Younger", "select": "age < 60"}]


def study(formula, **options):
    return sr.analyze(formula, DATA, **{"exposure": "arm", "bootstrap": 0, "unit": "patients"} | options)


def heads(result, key):
    return [plain_text(column.title) for column in result._composed[1][key].columns]


def notes(result, key):
    return " ".join(map(plain_text, result._composed[1][key].notes))


@pytest.mark.parametrize(
    ("labels", "cited"),
    [
        (["Table 4", "Table 5"], "Tables 4 and 5"),
        (["Table 4", "Table 5", "Table 12", "Figure 2"], "Tables 4, 5 and 12 and Figure 2"),
        (["Table 4", "Table S1"], "Table 4 and Table S1"),
    ],
)
def test_labels_of_a_kind_are_cited_together(labels, cited):
    assert together(labels) == cited
    assert labels_in(cited) == [label for label in labels if " S" not in label]


def test_a_sum_of_days_is_not_called_events():
    result = study("stay ~ arm + age", family="poisson", sensitivity=YOUNGER)
    assert "Events" not in heads(result, "sensitivity")


def test_a_case_control_study_counts_cases():
    result = study("ill ~ arm + age", design="case-control", sensitivity=YOUNGER)
    assert "Cases" in heads(result, "sensitivity")
    mentions(notes(result, "estimates"), f"N = 180, with {DATA.ill.sum()} cases.")


def test_a_bootstrap_interval_stands_beside_the_estimate_of_its_scale():
    titles = heads(study("log(cost) ~ arm + age", bootstrap=200), "estimates")
    assert titles[titles.index("Bootstrap 95% CI") - 1] == "Adjusted difference (95% CI)"


def test_medians_that_no_group_reached_have_no_column():
    result = study("Surv(months, died) ~ arm")
    assert not any(title.startswith("Median") for title in heads(result, "survival"))
    mentions(notes(result, "survival"), "was not reached in any group")


@pytest.mark.parametrize(("design", "first", "second"), [("trial", "Drug", "Control"), ("cohort", "Control", "Drug")])
def test_groups_keep_their_order_and_their_counts(design, first, second, tmp_path):
    further = [{"name": "Death", "formula": "died ~ arm"}]
    result = study("ill ~ arm + age", design=design, subgroups=["site"], outcomes=further, reference={"arm": "Control"})
    text, groups = markdown(result, tmp_path), [DATA[DATA.arm == arm] for arm in (first, second)]
    mentions(text, f"| {first}, N = {len(groups[0])} | {second}, N = {len(groups[1])} |")
    assert "## Characteristics" not in text
    assert text.count(f"| {first}, events/N (%) | {second}, events/N (%) |") >= 2
    exhibits = result._composed[1]
    ages = [plain_text(cell).split()[0] for cell in exhibits["table1"].rows[0].cells[2:4]]
    assert list(map(float, ages)) == pytest.approx([group.age.mean() for group in groups], abs=0.051)
    for key in ("subgroups", "outcomes"):
        cells = next(row.cells for row in exhibits[key].rows if not row.banner)
        shown = [plain_text(cells[heads(result, key).index(arm)]).split()[0] for arm in (first, second)]
        assert shown == [f"{group.ill.sum()}/{len(group)}" for group in groups]


def test_the_notes_of_marginal_effects_speak_only_of_the_rows_shown():
    result = study("stay ~ arm * site + age", family="poisson", bootstrap=200, labels={"stay": "Length of stay, days"})
    told = notes(result, "margins")
    mentions(told, "averaged over the patients in each category", "Intervals are by the delta method.")
    assert "continuous" not in told
    assert plain_text(result._composed[1]["margins"].caption).endswith("length of stay, days")
