"""A trial's report. The counts are those of Elmunzer and others (2012)."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import confint_proportions_2indep
from support import ROOT, analysed, markdown, mentions

import statreport as sr
from statreport.text.document import Table, plain_text

TRIAL = pd.read_csv(ROOT / "reports/indomethacin/indomethacin.csv")
OPTIONS = {"design": "trial", "exposure": "arm", "reference": {"arm": "Placebo"}, "bootstrap": 0}


def test_risks_come_first_with_the_number_needed_to_treat(tmp_path):
    result = sr.analyze("pancreatitis ~ arm", TRIAL, **OPTIONS)
    treated, control = 27 / 295, 52 / 307
    lower, upper = confint_proportions_2indep(52, 307, 27, 295, method="newcomb")
    row = result.table("marginal").iloc[0]
    difference = control - treated
    assert list(row[["nnt", "nnt_lower", "nnt_upper"]]) == pytest.approx([1 / difference, 1 / upper, 1 / lower])
    tables = [block for block in result._composed[0].manuscript if isinstance(block, Table)]
    assert [table.key for table in tables if table.key != "table1"] == ["trial", "estimates"]
    cells = [list(map(plain_text, line.cells)) for line in result._composed[1]["trial"].rows]
    assert ["Indomethacin", "27/295 (9.2)", "0.54 (0.35 to 0.83)", "−7.8 (−13.2 to −2.4)"] in [
        line[:4] for line in cells
    ]
    mentions(markdown(result, tmp_path), "to prevent one case of pancreatitis was 13 (95% CI 8 to 42)", "CONSORT")


def test_an_interval_across_no_effect_passes_through_infinity():
    result = sr.analyze("pancreatitis ~ arm", TRIAL[TRIAL["sex"] == "Male"], **OPTIONS)
    cells = [plain_text(row.cells[-1]) for row in result._composed[1]["trial"].rows]
    assert "NNTB 23 (NNTB 6 to ∞ to NNTH 14)" in cells  # 7 of 66, and 9 of 60


@pytest.mark.slow
@pytest.mark.parametrize(
    ("unit", "label", "events", "told", "cell"),
    [
        ("applications", "Callback", 20, "one fewer application with the outcome for every 5 ", "1 fewer per 5 ("),
        (
            "customers",
            "Left a tip",
            60,
            "customer leaving a tip for every 5 customers in the new",
            "1 more per 5 (",
        ),
        ("patients", "Death", 20, "The number needed to treat to prevent one death was 5 (", "5 ("),
        ("patients", "Death", 60, "The number needed to harm was 5 (", "Harm: 5 ("),
        ("patients", "Remission", 60, "The number needed to treat was 5 (", "5 ("),
        ("patients", "Remission", 20, "The number needed to harm was 5 (", "Harm: 5 ("),
        ("patients", "Sedation", 20, "one fewer patient with sedation for every 5 treated", "1 fewer per 5 ("),
    ],
)
def test_an_event_is_valued_only_where_its_label_is_sure(unit, label, events, told, cell, tmp_path):
    frame = pd.DataFrame({"arm": ["new"] * 100 + ["old"] * 100})
    frame["y"] = [int(row < count) for count in (events, 40) for row in range(100)]
    options = OPTIONS | {"reference": {"arm": "old"}, "unit": unit, "labels": {"y": label}}
    result = sr.analyze("y ~ arm", frame, **options)
    text = markdown(result, tmp_path)
    mentions(text, told, "This was a randomised trial with two arms: new and old.")
    assert plain_text(result._composed[1]["trial"].rows[0].cells[-1]).startswith(cell)
    assert ("needed to" in text) == (unit == "patients")


def test_lettered_arms_keep_their_noun(tmp_path):
    frame = pd.DataFrame({"arm": ["A"] * 100 + ["B"] * 100, "y": [1] * 40 + [0] * 60 + [1] * 20 + [0] * 80})
    options = OPTIONS | {"reference": {"arm": "A"}, "unit": "patients", "labels": {"arm": "Dressing", "y": "Infection"}}
    text = markdown(sr.analyze("y ~ arm", frame, **options), tmp_path)
    mentions(text, "two dressings: A and B", "20 of 100 patients (20.0%) with dressing B")


def test_pooled_trials_are_counted(tmp_path):
    frame = TRIAL.assign(study=np.resize(["I", "II", "III"], len(TRIAL)))
    text = markdown(sr.analyze("pancreatitis ~ arm + study", frame, unit="patients", **OPTIONS), tmp_path)
    mentions(text, "We pooled three randomised trials")
    assert "This randomised trial" not in text


def test_crude_risks_name_no_model_and_those_without_an_arm_did_not_drop_out(tmp_path):
    frame = pd.DataFrame({"arm": ["new"] * 100 + ["old"] * 100 + [None] * 50})
    frame["y"] = [1] * 20 + [0] * 80 + [1] * 40 + [0] * 40 + [None] * 70
    options = OPTIONS | {"reference": {"arm": "old"}, "unit": "patients", "labels": {"y": "Death"}}
    text = markdown(sr.analyze("y ~ arm", frame, family="poisson", **options), tmp_path)
    mentions(text, "We compared the risk of death between the arms", "200 had a recorded allocation, of whom 180 (90%)")
    mentions(text, "made up unequal shares of the arms")


def test_a_factorial_experiment_gives_its_cell_means_and_effects(tmp_path):
    frame = pd.DataFrame({"arm": ["clipped", "whole"] * 20, "soil": ["poor"] * 20 + ["rich"] * 20})
    frame["y"] = np.array([10, 20] * 10 + [30, 70] * 10) + np.tile([-1, -1, 1, 1], 10)
    options = OPTIONS | {"reference": {"arm": "whole"}, "unit": "plants", "labels": {"arm": "Clipping", "y": "Height"}}
    text = markdown(sr.analyze("y ~ arm * soil", frame, **options), tmp_path)
    mentions(text, "the effect of clipping on height depended on", "70.0 (SD 1.1; n = 10) in the whole group")


def test_the_diagram_counts_each_arms_exclusions():
    frame = TRIAL.assign(risk=TRIAL["risk"].mask(TRIAL.index % 20 == 0), arm=TRIAL["arm"].mask(TRIAL.index == 1))
    options = OPTIONS | {"exclude": {"Over 70": "age > 70"}}
    expected = {
        arm: {
            "level": arm,
            "rows": len(rows),
            "removed": [(rows.age > 70).sum(), rows[rows.age <= 70].risk.isna().sum()],
        }
        for arm, rows in frame.groupby("arm")
    }
    arms = analysed("pancreatitis ~ arm + risk", frame, **options)["arms"]
    assert {arm["level"]: {key: arm[key] for key in ("level", "rows", "removed")} for arm in arms} == expected
    drawn = sr.analyze("pancreatitis ~ arm + risk", frame, **options)._composed[1]["flow"].image("svg").decode()
    placebo = expected["Placebo"]
    mentions(drawn, f"Over 70: {placebo['removed'][0]}", f"{placebo['rows'] - sum(placebo['removed'])} analysed")
    mentions(drawn, "1 in another arm")


def test_records_that_are_not_selected_are_not_counted_as_patients(tmp_path):
    trial = pd.read_csv(ROOT / "reports/indomethacin/indomethacin.csv")
    records = pd.concat([trial.assign(visit=1), trial.assign(visit=2)])
    options = {"design": "trial", "exposure": "arm", "exclude": {"Under 25": "age < 25"}, "bootstrap": 0}
    selected = sr.analyze("pancreatitis ~ arm", records, select="visit == 2", **options).to_dict()
    plain = sr.analyze("pancreatitis ~ arm", trial, **options).to_dict()
    assert selected["data"]["rows"] == 602
    assert selected["data"]["flow"] == plain["data"]["flow"]
    assert selected["models"][0]["arms"] == plain["models"][0]["arms"]
    with pytest.raises(sr.StatReportError, match="holds in no row"):
        sr.fit("pancreatitis ~ arm", records, select="visit == 3")


def test_a_narrow_number_needed_keeps_its_width_and_unequal_losses_are_told(tmp_path):
    frame = pd.DataFrame({"arm": ["new"] * 1000 + ["old"] * 1100})
    frame["y"] = [1] * 600 + [0] * 400 + [1] * 200 + [0] * 800 + [None] * 100
    options = OPTIONS | {"reference": {"arm": "old"}, "unit": "patients", "labels": {"y": "Remission"}}
    text = markdown(sr.analyze("y ~ arm", frame, **options), tmp_path)
    mentions(text, "was 2.5 (95% CI 2.3 to 2.8)", "Losses to missing data were unequal", "100 of 1,100")


def test_five_arms_are_a_trial_and_a_time_is_longer(tmp_path):
    frame = pd.DataFrame({"arm": list("abcde") * 20})
    frame["y"] = [10 + 3 * (row % 5) + row % 7 / 3 for row in range(100)]
    options = OPTIONS | {"reference": {"arm": "a"}, "labels": {"y": "Time to recovery, days"}}
    text = markdown(sr.analyze("y ~ arm", frame, **options), tmp_path)
    mentions(text, "randomised trial with five arms", "between the arms", "days longer")


def test_a_trial_of_whole_litters_counts_them_in_each_arm(tmp_path):
    litter = np.repeat(np.arange(14), 6)
    random = np.random.default_rng(3)
    weight = random.normal(6, 0.4, len(litter)) + random.normal(0, 0.3, 14)[litter]
    frame = pd.DataFrame({"weight": weight, "arm": np.where(litter < 8, "Control", "Drug"), "litter": litter})
    options = {"design": "trial", "exposure": "arm", "cluster": "litter", "unit": "pups", "bootstrap": 0}
    result = sr.analyze("weight ~ arm", frame, labels={"litter": "Litter"}, population="newborn rats", **options)
    assert {arm["level"]: arm["clusters"] for arm in result.to_dict()["models"][0]["arms"]} == {"Control": 8, "Drug": 6}
    mentions(
        markdown(result, tmp_path), "cluster-randomised experiment", "We analysed 84 pups in a study of newborn rats."
    )
