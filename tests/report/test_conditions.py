"""Rules in words."""

import pytest

from statreport.report.words.condition_words import condition, quantity, reason
from statreport.report.words.display_names import Names

NAMES = Names({"t": "Follow-up, years", "yr": "Year", "bmi": "Body mass index", "sex": "Sex", "sex=2": "Female"})


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ("yr in [1982, 1988]", "year was 1982 or 1988"),
        ("t < 1", "follow-up was below 1 year"),
        ("2.5 <= t", "follow-up was at least 2.5 years"),
        ("not bmi > 24.999", "body mass index was at most 24.999"),
        ("sex == 2 and not missing(sex)", "sex was female"),
        ("sex == 2 and not missing(bmi)", "sex was female and body mass index was recorded"),
        ("not (t < 2 or bmi < -1)", "follow-up was at least 2 years and body mass index was at least −1"),
        (
            "t > 2 and (yr == 1990 or bmi > t)",
            "follow-up was above 2 years and (year was 1990 or body mass index was above follow-up)",
        ),
        ("18 < bmi < 25", "body mass index was above 18 and body mass index was below 25"),
        ("not yr in [1, 2]", "year was not 1 or 2"),
        ("log(bmi / 2) != t", "the logarithm of (body mass index divided by 2) was different from follow-up"),
        ("seen >= '2020-01-31'", "seen was on or after 2020-01-31"),
    ],
)
def test_a_rule_keeps_its_meaning_in_words(rule, words):
    assert condition(NAMES, rule) == words


def test_the_authors_reason_prevails():
    assert reason(NAMES, "No follow-up", "t == 0") == "no follow-up"
    assert reason(NAMES, "t == 0", "t == 0") == "follow-up was 0 years"


def test_a_term_in_words():
    assert quantity(NAMES, "sqrt(bmi)") == "the square root of body mass index"
