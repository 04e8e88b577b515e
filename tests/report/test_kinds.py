"""Each kind of outcome is told in its own words. The numbers are R's, from glm, MASS and survival."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from support import BIRTHS, ROOT, mentions, refusal

import statreport as sr
from statreport.render.layout import all_text
from statreport.text.document import Code, Paragraph, plain_text

COMBINED = "Levamisole and fluorouracil"


def summary(result):
    return next(plain_text(block.text) for block in result._composed[0].blocks if isinstance(block, Paragraph))


def text(result):
    return all_text(result._composed[0])


def cells(result, key):
    return [list(map(plain_text, row.cells)) for row in result._composed[1][key].rows]


def equation(result):
    return next(block.text for block in result._composed[0].blocks if isinstance(block, Code)).replace("−", "-")


def worked_out(result, values):
    """The equation's sum, as a reader would find it from the values of its columns."""
    total = 0.0
    for sign, size, column in re.findall(r"^  ([+-]) ([\d.]+)(?: × (.+))?$", equation(result), re.MULTILINE):
        total += float(sign + size) * (values.get(column, 0) if column else 1)
    return total


def risk_by_five(result, total):
    shift = float(re.search(r"the sum above ([+-] [\d.]+)", equation(result))[1].replace(" ", ""))
    hazard = float(re.search(r"H\(5\) = ([\d.]+)", equation(result))[1])
    return 1 - math.exp(-hazard * math.exp(total + shift))


def drawn_text(result, key):
    return re.findall(r">([^<>]+)</text>", result._composed[1][key].image("svg").decode())


def colon(formula="Surv(years, died) ~ treatment + age + nodes", **options):
    options = {
        "exposure": "treatment",
        "levels": {"treatment": ["Observation", "Levamisole", COMBINED]},
        "labels": {"died": "Death", "years": "Follow-up, years"},
        "times": [3, 5],
        "bootstrap": 0,
    } | options
    return sr.analyze(formula, ROOT / "reports/colon/colon.csv", **options)


def claims(**options):
    frame = pd.read_csv(ROOT / "reports/insurance/insurance.csv")
    frame["city"] = np.where(frame["district"] == "Major cities", "Yes", "No")
    options = {"exposure": "city", "labels": {"holders": "Policyholders"}, "bootstrap": 0} | options
    return sr.analyze("claims ~ city + age + engine + offset(log(holders))", frame, **options)


@pytest.fixture(scope="module")
def survival():
    return colon()


@pytest.fixture(scope="module")
def rates():
    return claims()


@pytest.fixture(scope="module")
def ordered():
    frame = pd.read_csv(BIRTHS)
    order = ["Small", "Medium", "Large"]
    frame["size"] = pd.cut(frame["lwt"], [0, 110, 130, 999], labels=order).astype(str)
    return sr.analyze(
        "size ~ smoke + age", frame, family="ordinal", levels={"size": order}, exposure="smoke", bootstrap=0
    )


def test_a_survival_summary(survival):
    mentions(
        summary(survival),
        "death occurred in 452 of 929",
        "median follow-up of 6.44 years",
        f"0.68 (0.54 to 0.86) in the {COMBINED.lower()} group",
        "risk of death by 5 years was 47.9% in the observation group, 46.7% in the levamisole group and 36.5%",
    )
    assert not re.search(r"[Oo]dds|\bOR\b|rarest class|outcome class|Leverage", text(survival))
    mentions(text(survival), "Efron", "4 parameters from 452 events", "Partial log-likelihood")


def test_the_table_of_survival(survival):
    assert [row[:3] + row[5:6] for row in cells(survival, "survival")[:3]] == [
        ["Observation", "315", "168", "5.70 (4.24 to 6.99)"],
        ["Levamisole", "310", "161", "5.89 (4.13 to not reached)"],
        [COMBINED, "304", "123", "not reached (7.46 to not reached)"],
    ]
    mentions(text(survival), "curves differed between the groups (log-rank test, p = 0.003")
    tidy = survival.table("survival").set_index("level")
    assert tidy.loc["Observation", "median"] == pytest.approx(5.70, abs=0.005)


def test_risks_are_given_by_each_time(survival):
    rows = cells(survival, "risks")
    assert [row[0] for row in rows if len(row) == 1] == ["By 3 years", "By 5 years"]
    assert [row[1][:4] for row in rows if len(row) > 1] == ["36.1", "35.1", "26.7", "47.9", "46.7", "36.5"]


def test_proportional_hazards_are_tested(survival):
    expected = {"treatment": "0.37", "age": "0.51", "nodes": "0.017", "All terms": "0.078"}
    assert dict(cells(survival, "proportionality")) == expected
    mentions(text(survival), "p was below 0.05 for nodes.")
    assert "nodes: Yes" in drawn_text(survival, "schoenfeld")


def test_the_numbers_at_risk_are_drawn(survival):
    drawn = drawn_text(survival, "kaplan-meier")
    table = drawn[drawn.index("Number at risk") :]
    every_other_year = {arm: " ".join(table[table.index(arm) + 1 :][:10:2]) for arm in ("Observation", "Levamisole")}
    assert every_other_year == {"Observation": "315 239 177 101 7", "Levamisole": "310 235 173 108 7"}


def test_a_reader_can_work_out_a_risk_by_a_time(survival):
    total = worked_out(survival, {"[treatment = Levamisole]": 1, "age": 70, "[nodes = Yes]": 1})
    assert risk_by_five(survival, total) == pytest.approx(0.7327569, abs=1e-5)


def test_a_placeholder_names_its_time(tmp_path):
    path = tmp_path / "text.md"
    path.write_text('{{ events }} died; {{ risk("treatment", "Observation", time=3) }}.', encoding="utf-8")
    mentions(text(colon(text=str(path))), "452 died; 36.1% (95% CI")
    path.write_text('{{ risk("treatment", "Observation") }}', encoding="utf-8")
    mentions(refusal(colon, text=str(path)), "Add time=", '"3" or "5"')


def test_the_equation_agrees_with_predict_under_an_offset_and_weights():
    frame = pd.read_csv(ROOT / "reports/colon/colon.csv").eval("known = age / 50").eval("w = 1 + id % 3")
    formula = "Surv(years, died) ~ nodes + offset(known)"
    options = {"times": [5], "weights": "w", "weight_type": "frequency"}
    result = sr.analyze(formula, frame, bootstrap=0, **options)
    model = sr.fit(formula, frame, **options)
    predicted = model.predict(pd.DataFrame({"nodes": ["Yes"], "known": [1.2]})).filter(regex=r"^risk.*5$").iloc[0, 0]
    assert risk_by_five(result, worked_out(result, {"[nodes = Yes]": 1}) + 1.2) == pytest.approx(predicted, abs=1e-5)


def test_intervals_of_follow_up_are_not_subjects():
    whole = pd.read_csv(ROOT / "reports/colon/colon.csv")
    first = whole.assign(entry=0, years=whole["years"] / 2, died="No")
    frame = pd.concat([first, whole.assign(entry=first["years"])], ignore_index=True)
    result = sr.analyze("Surv(entry, years, died) ~ sex", frame, exposure="sex", bootstrap=0)
    mentions(summary(result), "929 subjects (1,858 intervals)")
    mentions(text(result), "at risk only during its own interval", "Simon and Makuch")
    assert "median time to the event was" not in text(result)


def test_risks_from_intervals_stand_beside_their_caveat():
    whole = pd.read_csv(ROOT / "reports/colon/colon.csv")
    first = whole.assign(entry=0, years=whole["years"] / 2, died="No")
    frame = pd.concat([first, whole.assign(entry=first["years"])], ignore_index=True)
    result = sr.analyze("Surv(entry, years, died) ~ sex", frame, times=[5], bootstrap=0)
    assert "risk" not in summary(result)
    assert any("never change" in plain_text(note) for note in result._composed[1]["risks"].notes)


def test_strata_are_named():
    result = colon("Surv(years, died) ~ treatment + strata(sex)")
    mentions(summary(result), "Within strata of sex")
    mentions(text(result), "in the stratum Female", "unstratified log-rank test")


def test_a_shrunken_cox_model_has_no_intercept_and_no_test():
    result = colon(penalty="ridge", alpha=5)
    mentions(text(result), "the assumption of proportional hazards was not checked")
    assert "the intercept" not in text(result)


def test_a_rate_is_per_a_round_amount_of_time(rates):
    mentions(
        summary(rates),
        "3,151 claims among 23,359 policyholders, a rate of 13.5 per 100 policyholders",
        "rate ratio 1.24",
        "16.3 in the city group and 13.2 among the rest",
        "a rate difference of 3.23 per 100 policyholders",
    )
    assert [row[1] for row in cells(rates, "estimates")[1:3]] == ["2,825/21,365 (13.2)", "326/1,994 (16.3)"]
    assert not re.search(r"[Oo]dds|percentage points|Probabilit", text(rates))
    assert ["Dispersion", "0.884"] in cells(rates, "performance")
    mentions(text(rates), "χ² was 0.884 times its degrees of freedom")
    assert equation(rates).endswith("+ log(holders)")
    assert "Square root of the frequency" in drawn_text(rates, "rootogram")


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ({}, "per 100 units of holders"),
        ({"holders": "Person-years"}, "per 100 person-years"),
        ({"holders": "Time insured, months"}, "per 100 months"),
    ],
)
def test_the_unit_of_time_comes_from_its_label(labels, words):
    mentions(summary(claims(labels=labels)), words)


@pytest.mark.parametrize("family", ["poisson", "negative-binomial"])
def test_a_count_without_an_offset_has_means(family):
    result = sr.analyze("ftv ~ smoke", BIRTHS, family=family, exposure="smoke", bootstrap=0)
    # 94 visits of 115 mothers who did not smoke, and 56 of 74 who did.
    mentions(summary(result), "0.757 (n = 74)", "0.817 (n = 115)", "difference in the mean of ftv was −0.06")
    assert not re.search(r"\b([Oo]dds|[Rr]ates?|percentage points)\b", text(result))
    assert ("Leverage" in text(result)) == (family == "poisson")
    assert ("convex" in text(result)) == (family == "poisson")


def test_risk_ratios_are_not_called_odds():
    result = sr.analyze("low ~ smoke", BIRTHS, family="poisson", exposure="smoke", bootstrap=0)
    mentions(summary(result), "risk ratio 1.61", "30 of 74 (41%)", "29 of 115 (25%)")
    mentions(text(result), "robust (HC3)")
    assert not re.search(r"[Oo]dds", text(result))


def test_a_reader_can_work_out_an_ordered_class(ordered):
    total = worked_out(ordered, {"[smoke = Yes]": 1, "age": 30})
    thresholds = re.findall(r"P\(size ≤ (\w+)\) = (-?[\d.]+) - linear predictor", equation(ordered))
    below = {name: 1 / (1 + math.exp(total - float(value))) for name, value in thresholds}
    assert below == pytest.approx({"Small": 0.23221, "Medium": 0.60359}, abs=1e-4)
    assert [row[0] for row in cells(ordered, "thresholds")] == ["Small and Medium", "Medium and Large"]
    assert list(ordered.table("thresholds")["estimate"]) == pytest.approx([0.3696, 1.9859], abs=1e-3)


def test_ordered_classes_keep_their_order(ordered):
    mentions(text(ordered), "Small < Medium < Large", "was 0.71 (95% CI", "proportional odds")
    mentions(summary(ordered), "probability of the highest category of size (“large”) was")
    assert [column.title for column in ordered._composed[1]["risks"].columns[1:]] == ["Small", "Medium", "Large"]
    assert [row[0] for row in cells(ordered, "risks")] == ["smoke", "No", "Yes"]
    assert "Small Medium Large" in " ".join(drawn_text(ordered, "stacked"))


def test_a_rare_highest_class_is_not_the_one_narrated():
    grades = np.repeat([1, 2, 3, 1, 2, 3], [30, 19, 1, 20, 28, 2])
    frame = pd.DataFrame({"grade": grades, "arm": np.repeat(["a", "b"], 50)})
    result = sr.analyze("grade ~ arm", frame, family="ordinal", bootstrap=0)
    mentions(summary(result), "probability of class 1 was")


def test_matched_sets_are_counted():
    """Of 40 pairs, 20 have only the case exposed, 5 only the control, and 15 both."""
    exposed = np.repeat([[1, 0], [0, 1], [1, 1]], [20, 5, 15], axis=0).ravel()
    frame = pd.DataFrame({"pair": np.repeat(range(40), 2), "ill": [1, 0] * 40, "exposed": exposed})
    result = sr.analyze("ill ~ exposed + strata(pair)", frame, bootstrap=0)
    mentions(summary(result), "40 cases", "40 controls in 40 matched sets", "odds ratio 4.00", "matched odds ratio")
    mentions(text(result), "own matched set", "STROBE items", "gives no probability")
    assert "risks" not in result._composed[1]


def test_events_of_trials_are_not_a_class():
    frame = pd.DataFrame({"dead": [2, 4, 9, 11], "alive": [18, 16, 11, 9], "dose": ["a", "a", "b", "b"]})
    result = sr.analyze("cbind(dead, alive) ~ dose", frame, bootstrap=0)
    mentions(summary(result), "“dead” was recorded in 26 of 80 trials (33%)")
    mentions(text(result), "With the event", "All 4 rows", "They represent 80 trials")
    assert not re.search(r"observations|dead = [01]", text(result))
