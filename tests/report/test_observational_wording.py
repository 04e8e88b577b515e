"""Competing events, restricted means and propensity scores: each figure stands under words that are true of it."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from support import mentions

import statreport as sr
from statreport.text.document import Paragraph, Table, plain_text

RANDOM = np.random.default_rng(25)
N = 300
DATA = pd.DataFrame({"x": RANDOM.normal(size=N), "wed": RANDOM.integers(0, 2, N), "grade": RANDOM.integers(2, 4, N)})
DATA["a"] = (DATA.x + RANDOM.normal(size=N) > 0.8).astype(int)
DATA["y"] = 3 * DATA.x - 2 * DATA.a + RANDOM.normal(size=N)
DATA["status"] = RANDOM.integers(0, 3, N)
DATA["t"] = np.where(DATA.wed, 2 * RANDOM.weibull(4, N), RANDOM.weibull(0.6, N))
DATA["died"] = 1
DATA["arm"] = np.tile(["new", "old"], N // 2)
LABELS = {"a": "Statin use", "x": "Frailty", "wed": "Diabetes", "grade": "Grade", "t": "Follow-up, years"}
CAUSES = {"status=1": "Relapse", "status=2": "Death"}


def study(formula, data=DATA, labels=(), **options):
    return sr.analyze(formula, data, bootstrap=0, unit="patients", labels=LABELS | dict(labels), **options)


def paragraphs(result):
    return [plain_text(block.text) for block in result._composed[0].manuscript if isinstance(block, Paragraph)]


def tables(result):
    document = result._composed[0]
    return {block.key: block for block in (*document.supplement, *document.manuscript) if isinstance(block, Table)}


def cells(table):
    return [[plain_text(cell) for cell in row.cells] for row in table.rows]


@cache
def competing():
    return study("Surv(t, status == 1) ~ a + x", labels=CAUSES, exposure="a", times=[0.5, 1], family="fine-gray")


@cache
def matched():
    return study("y ~ a", exposure="a", propensity="x + wed + grade", matching=1)


def test_counts_of_the_whole_follow_up_stand_under_no_time():
    table = tables(competing())["incidence-table"]
    headings = {plain_text(column.title): plain_text(column.group) for column in table.columns}
    assert {headings[title] for title in ("Events", "Person-years", "Competing events")} == {"Whole follow-up"}
    timed = [plain_text(column.group) for column in table.columns if "%" in plain_text(column.title).split("(")[0]]
    assert timed == ["By 0.5 years"] * 2 + ["By 1 year"] * 2
    assert [int(row[2]) for row in cells(table)[:2]] == list((DATA.status == 1).groupby(DATA.a).sum())
    assert not any(row.banner for row in table.rows)


def test_captions_name_the_event_by_its_label():
    captions = [plain_text(table.caption) for table in tables(competing()).values()]
    assert "Crude and adjusted subdistribution hazard ratios for relapse" in captions
    assert not any("==" in caption for caption in captions)


def test_a_cox_model_is_advised_only_where_there_is_none():
    both = study("Surv(t, status == 1) ~ a", family="fine-gray", models=[{"name": "Rates", "family": "cox"}])
    for result, advised in ((competing(), True), (both, False)):
        assert any("add a model" in finding["message"] for finding in result.findings) == advised


@pytest.mark.parametrize("column", ["arm", "x"])
def test_an_arm_is_neither_to_be_imputed_nor_dropped(column):
    gaps = DATA.assign(**{column: DATA[column].mask(DATA.index < 60)})
    result = study("y ~ arm + x", gaps, design="trial", exposure="arm")
    [told] = [finding["message"] for finding in result.findings if "left out for missing" in finding["message"]]
    assert ("impute = 20" in told, "never randomised" in told) == (column == "x", column == "arm")
    assert "A model without" not in told


def test_a_crude_estimate_is_said_to_be_before_matching():
    summary = paragraphs(matched())[0]
    mentions(summary, "Before matching, ", "Estimates after matching apply to the matched patients.")
    assert "Before adjustment" not in " ".join(paragraphs(matched()))
    titles = [plain_text(column.title) for column in tables(matched())["estimates"].columns]
    assert titles[1].endswith(", matched") and "before matching" in titles[2]


def test_the_unmatched_are_counted_in_each_group():
    pairs, exposed = round(matched().table("balanced_groups")["effective_size"][0]), DATA.a.sum()
    told = f"left {N - 2 * pairs} patients unmatched: {exposed - pairs} of {exposed} with statin use and "
    mentions(" ".join(paragraphs(matched())), f"{told}{N - exposed - pairs} of {N - exposed} without.")


def test_a_number_with_two_values_is_balanced_as_a_percentage_before_and_after_matching():
    rows = cells(tables(matched())["balance"])
    described = cells(tables(matched())["table1"])
    for title, level, held in (("Diabetes, %", "Yes", DATA.wed == 1), ("Grade, %", "3", DATA.grade == 3)):
        row = rows[[row[0] for row in rows].index(title) + 1]
        assert row[:3] == [level, *(f"{100 * share:.1f}" for share in held.groupby(DATA.a).mean())]
        counts = [int(cell.split()[0]) for cell in next(one for one in described if one[0] == level)[2:4]]
        assert row[3:5] == [f"{100 * count / int(rows[-1][3]):.1f}" for count in counts]


def test_the_summary_gives_the_estimand_and_the_size_of_an_imbalance():
    result = study("y ~ a", exposure="a", propensity="I(x > -0.5) + wed", estimand="att")
    size = result.table("balance")["after"].abs().max()
    summary, *rest = paragraphs(result)
    mentions(summary, "apply to patients with statin use.", "Substantial imbalance remained", f"{size:.2f})")
    mentions(rest[-1], "even after weighting", f"{size:.2f})")


def test_a_crude_difference_names_both_groups():
    text = " ".join(paragraphs(study("x ~ a", exposure="a", propensity="y")))
    assert re.search(r"Before weighting, [^.]*\d.*?\) among patients with statin use than among those without", text)


def test_risks_say_once_what_they_take_as_proportional():
    result = study("Surv(t, died) ~ arm + wed", design="trial", exposure="arm", times=[1])
    mentions(" ".join(paragraphs(result)), "the assumption of proportional hazards for diabetes.")
    notes = " ".join(map(plain_text, tables(result)["risks"].notes))
    assert notes.count("assum") == 1
    mentions(notes, "assuming proportional hazards for diabetes but not between arms", "did not support")


@pytest.mark.parametrize(("condition", "side"), [("wed == 1", "longer"), ("wed == 0", "shorter")])
def test_a_restricted_mean_has_its_direction_and_a_condition_reads_yes_or_no(condition, side):
    labels = {"ill": "Anaemia", "died": "Death"}
    result = study("Surv(t, died) ~ ill", labels=labels, derive={"ill": condition}, exposure="ill", times=[1])
    gap = abs(DATA.t.clip(upper=1).groupby(DATA.wed).mean().diff().iloc[1])  # nobody is censored
    assert re.search(rf"was {gap:.3f} years {side} \(.*\) with anaemia than without", paragraphs(result)[0])
    assert [row[0] for row in cells(tables(result)["survival"])][:2] == ["No", "Yes"]


def test_a_competing_code_is_never_named_by_the_label_of_the_event():
    result = study("Surv(t, status == 1) ~ a", labels={"status": "Relapse"}, exposure="a", competing="status == 2")
    told = " ".join(paragraphs(result))
    mentions(told, f"Follow-up ended with a competing event in {(DATA.status == 2).sum()} patients.")
    assert "relapse: 2" not in told.lower()
    assert "Competing event: code 2 in the data." in map(plain_text, tables(result)["incidence-table"].notes)


@pytest.mark.parametrize(
    ("unit", "stretch", "told", "in_one"),
    [("days", 400, "years", 365.25), ("months", 12, "years", 12), ("days", 5, "days", 1)],
)
def test_rates_are_per_person_year_where_follow_up_lasted_a_year(unit, stretch, told, in_one):
    data = DATA.assign(t=DATA.t * stretch, died=DATA.status == 1)
    result = study("Surv(t, died) ~ a", data, {"t": f"Follow-up, {unit}"}, exposure="a")
    exposed = data[data.a == 1]
    time = exposed.t.sum() / in_one
    row = cells(tables(result)["survival"])[1]
    rate = row[4].split()[0]
    assert float(row[3]) == pytest.approx(time, rel=0.01)
    base = 100 if told == "years" else 1000  # the sample has under 1,000 person-years
    assert float(rate) == pytest.approx(base * exposed.died.sum() / time, rel=0.01)
    mentions(" ".join(paragraphs(result)), f"were {rate} per {base:,} person-{told}")


def test_an_exposure_whose_hazards_cross_is_named_in_the_test_of_proportionality():
    told = " ".join(paragraphs(study("Surv(t, died) ~ wed + x", exposure="wed")))
    assert re.search(r"evidence against proportional hazards \(global test[^)]*\), notably for diabetes", told)
    assert "global test" not in " ".join(paragraphs(study("Surv(t, died) ~ wed", exposure="wed")))
