"""Labels alone give units, groups and steps that read as English."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from support import mentions

import statreport as sr
from statreport.render.layout import all_text
from statreport.report.words.display_names import Names
from statreport.text.label_units import measured, split_unit


@pytest.mark.parametrize(
    ("label", "name", "amount", "step"),
    [
        ("Beer tax, dollars per case", "beer tax", "$5 per case", "each increase of 1 dollar per case in beer tax"),
        ("Rate, deaths per 10,000", "rate", "5 deaths per 10,000", "each increase of 1 death per 10,000 in rate"),
        ("Rate (per 1,000)", "rate", "5 per 1,000", "each increase of 1 per 1,000 in rate"),
        ("Miles, thousands", "miles", "5,000", "each increase of 1,000 in miles"),
        ("Income ($1000s)", "income", "$5,000", "each additional $1,000 of income"),
        ("Wage ($/hour)", "wage", "$5 per hour", "each increase of 1 dollar per hour in wage"),
        ("Sales ($ millions)", "sales", "$5 million", "each additional $1 million of sales"),
        ("Rent (£000s)", "rent", "£5,000", "each increase of £1,000 in rent"),
        ("Weight, pounds", "weight", "5 pounds", "each increase of 1 pound in weight"),
        ("GDP per head, US$", "GDP per head", "$5", "each additional dollar of GDP per head"),
        ("Weight, 1000 lb", "weight", "5,000 lb", "each increase of 1,000 lb in weight"),
        ("Men, %", "the percentage of men", "5%", "each one-point increase in the percentage of men"),
        ("Years of service", "years of service", "5", "each additional year of service"),
        ("Debt, % of GDP", "debt", "5% of GDP", "each increase of 1 percentage point in debt"),
        ("Age (in decades)", "age", "5 decades", "each additional decade of age"),
        ("Height, inches", "height", "5 inches", "each increase of 1 inch in height"),
        ("Glucose, mg/dL", "glucose", "5 mg/dL", "each increase of 1 mg/dL in glucose"),
        ("Number of rooms", "the number of rooms", "5", "each additional room"),
        ("Pain, worst", "pain (worst)", "5", "each one-unit increase in pain (worst)"),
    ],
)
def test_a_unit_follows_its_number(label, name, amount, step):
    names = Names({"x": label})
    assert (names.words("x"), names.with_unit("5", "x"), names.step_words("x", 1.0)) == (name, amount, step)


@pytest.mark.parametrize(
    "label",
    [
        "Body mass index (BMI)",
        "Nausea, cramps or headaches",
        "Falls, fractures, admissions",
        "Smoker (yes/no)",
        "Weight (6 months)",
        "Height (fathers)",
        "Age, centred",
    ],
)
def test_not_every_ending_is_a_unit(label):
    assert split_unit(label) == (label, "")


@pytest.mark.parametrize(
    ("label", "levels", "places"),
    [
        ("Sex", ["Girls", "Boys"], "among girls; among boys"),
        ("Race", ["Black", "White"], "in the Black group; in the White group"),
        ("Income", ["Highest tenth", "Lower nine tenths"], "in the highest tenth of income; in the lower nine tenths"),
        ("Income", ["High", "Low"], "among firms with high income; among those with low income"),
        ("Smoking", ["Current smoker", "Never smoker"], "among current smokers; among never smokers"),
        ("Smoking", ["Current", "Never"], "among current smokers; among never smokers"),
        ("Sector", ["Mining", "Retail trade"], "in the mining sector; in the retail trade sector"),
        ("Occupation", ["worker", "sales"], "in the worker group; in the sales group"),
        ("Site", ["1", "2"], "in site 1; in site 2"),
        ("Size", ["<20", "20 to 50"], "among firms with a size below 20; among those with a size of 20 to 50"),
        ("Castle doctrine law", ["1", "0"], "among firms with a castle doctrine law; among those without"),
        ("Internet access", ["No", "Yes"], "among firms without internet access; among those with internet access"),
        ("Member of a party", ["Yes", "No"], "among members of a party; among other firms"),
        ("In the US", ["Yes", "No"], "among firms in the US; among those not in the US"),
        ("Union member", ["True", "False"], "among union members; among other firms"),
        ("Turbo", ["yes", "no"], "in the Turbo group; among other firms"),
        ("Turbo", ["no", "yes"], "among firms outside the Turbo group; in the Turbo group"),
        ("Aspirin", ["yes", "no"], "among firms receiving aspirin; among those not receiving it"),
        ("Owns home", ["1", "0"], "among firms that owned a home; among those that did not"),
        ("Victim's race", ["White", "Black"], "where the victim was White; where the victim was Black"),
        ("Race of victim", ["White", "Black"], "where the victim was White; where the victim was Black"),
        ("Opt-out policy", ["1", "0"], "among firms with an opt-out policy; among those without"),
        (
            "Father's job",
            ["Manual", "Sales"],
            "among firms whose father's job was manual; among those whose father's job was sales",
        ),
        (
            "Country of incorporation",
            ["Canada", "United States", "Other"],
            "among firms incorporated in Canada; among those incorporated in the United States; "
            "among those incorporated elsewhere",
        ),
        ("Exporter", ["1", "0"], "among exporters; among other firms"),
        ("Type of loan", ["Fixed", "Variable"], "among firms with a fixed loan; among those with a variable loan"),
        ("School type", ["Public", "Private"], "in public schools; in private schools"),
        ("Owner gender", ["Female", "Male"], "among female owners; among male owners"),
        ("Region", ["South", "Non-South"], "in the South; among those outside the South"),
        ("Insurance", ["Private", "None"], "among firms with private insurance; among those with no insurance"),
        ("Sex", ["1", "0"], "in group 1 for sex; in group 0"),
        (
            "Relapse",
            ["Yes", "No", "Unsure"],
            "in the “yes” category of relapse; in the “no” category; in the “unsure” category",
        ),
    ],
)
def test_a_level_is_told_as_a_group(label, levels, places):
    indicators = frozenset({"x"} if set(levels) == {"0", "1"} else ())
    names = Names({"x": label}, indicators=indicators, levels={"x": levels}, those="firms")
    assert "; ".join(names.places("x", levels)).lower() == places.lower()


@pytest.mark.parametrize(
    ("levels", "words"),
    [
        (["Death", "Moderate deterioration", "No change"], ["death", "moderate deterioration", "no change"]),
        (["Labour", "Liberal Democrat", "None"], ["Labour", "Liberal Democrat", "None"]),
        (["France", "Spain", "Other"], ["France", "Spain", "Other"]),
    ],
)
def test_the_levels_of_a_variable_share_their_capitals(levels, words):
    assert Names({}, levels={"x": levels}).all_level_words("x") == words


def report(formula, frame, **options):
    labels = {"y": "Price, dollars", "x": "Lot size, acres", "z": "Age, years"}
    return all_text(sr.analyze(formula, frame, labels=labels, bootstrap=0, **options)._composed[0])


def exact(slope, noise):
    """y has exactly that slope on log(x), given z."""
    random = np.random.default_rng(3)
    frame = pd.DataFrame({"x": random.uniform(1, 9, 80), "z": random.normal(size=80)})
    columns = np.column_stack([np.ones(80), np.log(frame["x"]), frame["z"]])
    errors = random.normal(scale=noise, size=80)
    return frame.assign(y=slope * columns[:, 1] + errors - columns @ np.linalg.lstsq(columns, errors)[0])


@pytest.mark.parametrize(
    ("term", "per", "change", "amount"),
    [
        ("log(x)", 1, "2.72-fold increase in", "10.0"),
        ("log(x)", math.log(2), "doubling of", "6.9"),
        ("log(x)", math.log(1.5), "50% increase in", "4.0"),
        ("log2(x)", 1, "doubling of", "6.9"),
        ("log10(x)", 1, "tenfold increase in", "23.0"),
    ],
)
def test_a_logged_predictor_is_told_on_its_own_scale(term, per, change, amount):
    text = report(f"y ~ {term} + z", exact(10, 0.5), exposure=term, per={term: per})
    mentions(text, f"price was on average ${amount}", " higher (95% CI $", f"for each {change} lot size")
    mentions(text, "We log-transformed lot size")


def test_a_natural_logarithm_is_shown_per_doubling_and_its_coefficient_is_not():
    result = sr.analyze("y ~ log(x) + z", exact(10, 0.5), exposure="log(x)", bootstrap=0)
    [model] = result._results.models
    assert model.effects[0].estimate == pytest.approx(10 * math.log(2))
    assert model.coefficients[1].estimate == pytest.approx(10)
    assert "awkward-units" not in {finding["code"] for finding in result.findings}
    text = all_text(result._composed[0])
    assert "per doubling" in text and "2.72" not in text


def test_a_logarithm_with_its_own_label_keeps_its_own_unit():
    result = sr.analyze("y ~ log(x)", exact(10, 0.5), labels={"log(x)": "Log size"}, bootstrap=0)
    mentions(all_text(result._composed[0]), "for each one-unit increase in log size")


@pytest.mark.parametrize(("term", "elastic"), [("log(x)", True), ("log2(x)", False)])
def test_only_logarithms_to_one_base_give_an_elasticity(term, elastic):
    frame = exact(0.5, 0.1).assign(y=lambda rows: np.exp(rows["y"]))
    text = report(f"log(y) ~ {term} + z", frame, exposure=term, style="economics")
    assert ("The elasticity of price with respect to lot size was 0.500" in text) == elastic
    mentions(text, f"a {100 * (1.1**0.5 - 1):.1f}% higher price", "Without controls, the estimate was 4.")


@pytest.mark.parametrize(
    ("numbers", "ending", "whole", "bare"),
    [
        ("38.8", " thousand dollars higher", "$38,800 higher", "$38,800"),
        ("−1.2345", " thousand euros", "−€1,234.5", "−€1,234.5"),
        ("1,250 to 2,000", " dollars per year", "$1,250 to $2,000 per year", "$1,250 to $2,000"),
        ("0.8", " dollars", "$0.80", "$0.80"),
        ("0.11", " million dollars", "$110,000", "$110,000"),
        ("2.5", " million people", "2.5 million people", "2.5 million"),
        ("3.1", " × 10,000 dollars", "$31,000", "$31,000"),
        ("3.1", " kg", "3.1 kg", "3.1"),
    ],
)
def test_money_and_multiples_are_written_as_they_are_printed(numbers, ending, whole, bare):
    assert (measured(numbers, ending), measured(numbers, ending, bare=True)) == (whole, bare)


@pytest.mark.parametrize(
    ("formula", "label", "observed", "modelled"),
    [
        ("y ~ x", "Sleep, hours", "sleep averaged ", "sleep was on average "),
        ("y ~ x", "Assets, $1000s", "(sd $", "assets were on average $"),
        ("y ~ x", "Reading score", "the mean reading score was ", " points higher"),
        ("sqrt(y) ~ x", "Ozone, ppb", "the square root of ozone averaged ", "ozone was on average "),
    ],
)
def test_any_outcome_has_a_natural_subject(formula, label, observed, modelled):
    frame = exact(10, 0.5).assign(y=lambda rows: rows["y"] + 5)
    text = all_text(sr.analyze(formula, frame, labels={"y": label}, bootstrap=0)._composed[0])
    mentions(text.lower(), observed, modelled)


def test_every_sentence_about_money_has_its_sign():
    frame = exact(10, 0.5).assign(g=["male", "female"] * 40)
    asked = {"subgroups": ["g"], "sensitivity": [{"name": "Small", "select": "x < 7"}]}
    text = report("y ~ x + z", frame, exposure="x", **asked)
    assert re.search(r"was \$\S+ \(95% CI \$\S+ to \$\S+\) in the main analysis", text)
    assert re.search(r"\$\S+ \((95% CI )?\$\S+ to \$\S+\) among males", text)


def test_an_interaction_of_means_says_higher_or_lower_in_each_stratum():
    frame = exact(0, 0.5).assign(g=["male", "female"] * 40)
    frame["y"] += np.where(frame["g"] == "male", 30, -30) * frame["x"]
    text = report("y ~ x * g", frame, exposure="x")
    told = r"For each additional acre of lot size, the price was on average \$(29|30)\S+ lower \(.*?\) among females"
    assert re.search(told + r" and \$(29|30)\S+ higher \(.*?\) among males", text)


@pytest.mark.parametrize(
    ("label", "noun", "place"),
    [
        ("Eligible for a 401(k)", "eligibility for a 401(k)", "among firms eligible for a 401(k)"),
        ("Owned by a family", "being owned by a family", "among firms owned by a family"),
        ("Near a port", "being near a port", "among firms near a port"),
        ("Borders the river", "bordering the river", "among firms bordering the river"),
        ("Minority", "minority status", "among minority firms"),
    ],
)
def test_an_indicator_follows_its_rows(label, noun, place):
    names = Names({"x": label}, indicators=frozenset("x"), levels={"x": ["0", "1"]}, those="firms")
    assert (names.words("x"), names.places("x", ["1", "0"])) == (noun, [place, "among other firms"])


def test_a_coefficient_is_that_of_the_logarithm():
    text = report("y ~ log(x) + z", exact(10, 0.5), exposure="log(x)", style="economics")
    mentions(text, "The coefficient on log lot size", "That is, conditional on ")
    assert "the controls" not in text


@pytest.mark.parametrize(("slope", "side"), [(0.5, "higher"), (-0.5, "lower")])
def test_an_unclear_difference_has_its_side_and_both_ends(slope, side):
    text = report("y ~ log(x) + z", exact(slope, 5), exposure="log(x)")
    mentions(text, f" {side} (95% CI $", " lower to ", "compatible with a difference in either direction")


@pytest.mark.parametrize("label", ["Macintosh blade", "Mallampati score", "Goodman index", "Ewing sarcoma", "Norway"])
def test_what_seems_a_name_keeps_its_capital(label):
    assert Names({"x": label}).words("x") == label


@pytest.mark.parametrize("label", ["Mothers' age", "Flipper length", "Ghrelin", "Wool type", "Simvastatin dose"])
def test_a_common_word_loses_its_capital(label):
    assert Names({"x": label}).words("x") == label.lower()


@pytest.mark.parametrize(
    ("label", "step"),
    [
        ("Distance, tens of miles", "each additional 10 miles of distance"),
        ("Distance, 100s of miles", "each additional 100 miles of distance"),
        ("Income, $10,000", "each additional $10,000 of income"),
        ("Completed education, years", "each additional year of completed education"),
        ("Weight, lbs", "each increase of 1 lb in weight"),
        ("Bedrooms", "each additional bedroom"),
        ("Illnesses in the past week", "each additional illness in the past week"),
        ("Attitude to children", "each one-unit increase in attitude to children"),
    ],
)
def test_a_step_is_told_in_what_is_counted(label, step):
    assert Names({"x": label}).step_words("x", 1) == step


@pytest.mark.parametrize(
    ("label", "words", "no"),
    [
        ("Father is a graduate", "whether the father is a graduate", "among those whose father is not a graduate"),
        ("Mother smoked", "whether the mother smoked", "among those whose mother did not smoke"),
        ("Member of a union", "union membership", "among those who were not members of a union"),
        ("Organ-confined tumour", "organ-confined tumour", "among those without an organ-confined tumour"),
        ("Colonial style", "colonial style", "among those without colonial style"),
        ("Rural area", "rural area", "among those not in a rural area"),
    ],
)
def test_a_labelled_indicator_is_yes_or_no(label, words, no):
    names = Names({"x": label}, indicators=frozenset("x"), levels={"x": ["0", "1"]})
    assert (names.words("x"), names.among("x", "0"), names.level("x", "1")) == (words, no, "Yes")


@pytest.mark.parametrize("label", ["Sex", "Study arm", "Marital status", "Type of surgery", "Open v closed repair"])
def test_codes_of_two_kinds_are_not_yes_or_no(label):
    assert Names({"x": label}, indicators=frozenset("x")).level("x", "1") == "1"


@pytest.mark.parametrize(("levels", "shown"), [(["low", "high"], "Low"), (["ctl", "trt"], "ctl"), (["a", "b"], "a")])
def test_a_level_that_is_a_word_has_a_capital_in_tables_only(levels, shown):
    names = Names({"x": "Status"}, levels={"x": levels})
    assert (names.level("x", levels[0]), names.level_words("x", levels[0])) == (shown, levels[0])


def test_an_adjective_stands_before_the_rows():
    names = Names({"x": "Urban"}, levels={"x": ["No", "Yes"]}, those="stores")
    assert names.places("x", ["Yes", "No"]) == ["among urban stores", "among other stores"]
