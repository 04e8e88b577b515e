"""Small choices of words and digits that hold for any study."""

import pytest

from statreport.report import digits
from statreport.report.prose import in_pairs
from statreport.report.words.display_names import Names
from statreport.text import english, label_grammar, question_nouns
from statreport.text.document import plain_text


@pytest.mark.parametrize("label", ["Antidepressant use", "Spam", "Prestige", "Pretest score", "Neuralgia"])
def test_an_ordinary_word_loses_its_capital(label):
    assert english.in_sentence(label) == label.lower()


@pytest.mark.parametrize(
    "label",
    ["Prothrombin index", "Alpha-fetoprotein", "Crustacean density score", "Lipoprotein(a)", "Scapula angle"],
)
def test_a_technical_word_loses_its_capital(label):
    assert english.in_sentence(label, surely=True) == label.lower()


@pytest.mark.parametrize(
    "label",
    [
        *("Preston", "Liguria", "Antigua", "Nepal", "Apgar score", "Mallampati score", "Ashworth scale", "Belgium"),
        *("Indonesia", "Macedonia", "Hungarian", "Alpha variant", "Gorlin syndrome", "Fried frailty score"),
    ],
)
def test_a_name_keeps_its_capital(label):
    assert english.in_sentence(label) == label


def test_a_sentence_has_two_estimates_and_only_the_first_may_have_one():
    assert plain_text(in_pairs("", "x was ", list("123"))) == "X was 1. It was 2 and 3."
    assert plain_text(in_pairs("", "x was ", list("12345"))) == "X was 1. It was 2 and 3. It was 4 and 5."


@pytest.mark.parametrize(("times", "decimals"), [([6.5, 7, 0.4], 1), ([3, 12], 0), ([5.8912, 7], 2)])
def test_times_have_no_more_decimals_than_the_data(times, decimals):
    assert digits.fitting_decimals(times, 2) == decimals


def test_a_state_in_a_list_is_a_noun():
    labels = ["Employed", "Canadian citizen", "In good health", "Senior citizen"]
    nouns = ["employment", "Canadian citizenship", "good health", "senior citizen status"]
    assert list(map(question_nouns.as_question, labels)) == nouns


def test_an_event_is_told_from_a_condition():
    assert label_grammar.is_event("release with a summons")
    assert not label_grammar.is_event("hypertension")


def test_centring_is_named_only_beside_values():
    names = Names({"x": "Age (centred), years"})
    assert (names.source("x"), names.words("x")) == ("age", "age (centred)")
