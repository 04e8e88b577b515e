"""What a label's spelling shows: its verb, its capitals, and the event that it names."""

import numpy as np
import pandas as pd
import pytest

import statreport as sr
from statreport.render.layout import all_text
from statreport.report.words.display_names import Names
from statreport.text import event_labels, label_grammar


@pytest.mark.parametrize(
    ("label", "forms"),
    [
        ("Overdrew an account", ("overdrew an account", "did not overdraw an account", "overdrawing an account")),
        ("Quit smoking", ("quit smoking", "did not quit smoking", "quitting smoking")),
        ("Studies abroad", ("studied abroad", "did not study abroad", "studying abroad")),
        ("Ever smoked", ("ever smoked", "never smoked", "ever smoking")),
        ("Died at home", ("died at home", "did not die at home", "dying at home")),
        ("Loan denied", ("had the loan denied", "did not have the loan denied", "having the loan denied")),
    ],
)
def test_a_verb_has_its_forms(label, forms):
    assert label_grammar.doing(label)[:3] == forms


@pytest.mark.parametrize(
    "label", ["Left ventricle", "Failed extubation", "Drinks per week", "Preferred area", "Lost to follow-up", "Sold"]
)
def test_a_noun_or_a_passive_is_not_a_deed(label):
    assert label_grammar.doing(label) is None


@pytest.mark.parametrize(
    ("label", "level", "told"),
    [
        ("Died", "dead", ("died", "death")),
        ("Respiratory status", "good", ("had good respiratory status", "good respiratory status")),
        ("Mode of delivery", "caesarean", ("had a caesarean delivery", "a caesarean delivery")),
        ("Brand bought", "Minute Maid", ("chose Minute Maid", "choosing Minute Maid")),
    ],
)
def test_a_level_names_its_event(label, level, told):
    assert event_labels.deed_of_level(label, level) == told


def test_the_death_of_another_is_not_the_rows_own():
    assert event_labels.deed_of_level("Mother's vital status", "dead") is None


@pytest.mark.parametrize(
    ("event", "is_harm"),
    [("death from melanoma", True), ("a callback", False), ("freedom from pain", False), ("pain relief", False)],
)
def test_only_what_is_feared_is_a_harm(event, is_harm):
    assert event_labels.is_harm(event) == is_harm


def test_labels_in_title_case_lose_their_capitals_together():
    names = Names({"a": "Annual Income", "b": "Blood Pressure", "c": "Age"})
    assert [names.words(name) for name in "ab"] == ["annual income", "blood pressure"]
    assert Names({"a": "Head Start", "b": "Family income"}).words("a") == "Head Start"
    assert Names({"a": "Biopsy Gleason score"}).words("a") == "biopsy Gleason score"


def test_an_unlabelled_code_that_ends_follow_up_is_the_event_that_its_column_names():
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"t": random.exponential(size=90), "s": [1, 2, 2] * 30, "x": random.normal(size=90)})
    result = sr.analyze("Surv(t, s == 2) ~ x", frame, labels={"s": "Death"}, bootstrap=0)
    assert "death occurred in 60 of 90" in all_text(result._composed[0]).lower()


@pytest.mark.parametrize(
    ("label", "unit", "place"),
    [
        ("Smoking in pregnancy", "mothers", "among mothers who smoked in pregnancy"),
        ("Smoking in pregnancy", "infants", "among those who smoked in pregnancy"),
        ("Smoked in pregnancy", "births", "among those who smoked in pregnancy"),
        ("Married", "loans", "among those who were married"),
        ("Urban residence", "men", "among men living in urban areas"),
    ],
)
def test_rows_that_stand_for_people_do_not_act(label, unit, place):
    assert Names({"x": label}, levels={"x": ["No", "Yes"]}, those=unit).among("x", "Yes") == place


@pytest.mark.parametrize(
    ("label", "noun", "no"),
    [
        ("Ever breastfed", "breastfeeding history", "among children who were never breastfed"),
        ("Ever used marijuana", "lifetime marijuana use", "among children who never used marijuana"),
        ("Attends Gymnasium", "Gymnasium attendance", "among children who did not attend Gymnasium"),
        ("First-born", "first-born status", "among children who were not first-born"),
        ("No sibling", "the absence of a sibling", "among children with a sibling"),
        ("Urban school", "urban school location", "among children not in an urban school"),
        ("Spoon weaned", "“spoon weaned”", "among children outside the “spoon weaned” group"),
    ],
)
def test_a_yes_or_no_has_a_noun_and_a_denial(label, noun, no):
    names = Names({"x": label}, indicators=frozenset("x"), levels={"x": ["0", "1"]}, those="children")
    assert (names.words("x"), names.among("x", "0")) == (noun, no)


@pytest.mark.parametrize(
    ("label", "amount", "step"),
    [
        ("Price, Singapore dollars", "5 Singapore dollars", "each increase of 1 Singapore dollar in price"),
        ("Price (S$)", "S$5", "each increase of S$1 in price"),
        ("Eligible for aid (%)", "5%", "each one-point increase in the percentage eligible for aid"),
        ("Depressive symptoms (BDI)", "5", "each one-unit increase in depressive symptoms"),
        ("Distance to nearest port, miles", "5 miles", "each additional mile to the nearest port"),
        ("Quiz score", "5", "each one-point increase in quiz score"),
        ("Number of physics courses", "5", "each additional physics course"),
    ],
)
def test_an_amount_has_its_unit(label, amount, step):
    names = Names({"x": label})
    assert (names.with_unit("5", "x"), names.step_words("x", 1)) == (amount, step)


@pytest.mark.parametrize(
    ("label", "levels", "place"),
    [
        ("Group", "Controls;Patients", "among controls"),
        ("Sex", "Female;Male", "among female adults"),
        ("Trial", "II;I", "in trial II"),
        ("Smoking law", "No law;Full enforcement", "among adults with no smoking law"),
        ("Importance of art", "Very important;Not important", "among adults for whom art was very important"),
        ("Maternal education", "College graduate;Some college", "among adults whose mother was a college graduate"),
    ],
)
def test_a_level_is_read_with_its_label(label, levels, place):
    names = Names({"x": label}, levels={"x": levels.split(";")}, those="adults")
    assert names.among("x", levels.split(";")[0]) == place


def test_a_used_car_is_a_thing_and_not_a_deed():
    assert label_grammar.doing("Used car") is None
    assert label_grammar.doing("Used contraception") is not None
