"""Words and digits that stand for a number are true of it."""

import math

import pytest

from statreport.report.digits import fixed, significant
from statreport.report.number_format import NumberFormat
from statreport.report.sentences.compatible_range import both_ways, in_percent


@pytest.mark.parametrize(
    ("lower", "upper", "fall", "rise"),
    [(0.21, 2.04, "much", "much"), (0.95, 3.1, "slightly", "much"), (0.6, 2.5, "somewhat", "much")],
)
def test_each_end_of_a_wide_interval_has_its_own_size_whichever_group_is_the_reference(lower, upper, fall, rise):
    lower, upper = math.log(lower), math.log(upper)
    assert both_ways("lower or higher odds", lower, upper) == f"both {fall} lower and {rise} higher odds"
    assert both_ways("a lower or a higher rate", -upper, -lower) == f"both a {rise} lower and a {fall} higher rate"


@pytest.mark.parametrize(
    ("value", "decimals", "text"),
    [(52.775, 2, "52.78"), (-52.775, 2, "−52.78"), (2.5, 0, "3"), (52.7749999, 2, "52.77"), (1e14, 0, f"{10**14:,}")],
)
def test_a_tie_is_rounded_away_from_zero(value, decimals, text):
    assert fixed(value, decimals) == text


def test_an_interval_that_barely_crosses_the_null_is_not_told_as_even():
    assert in_percent(math.log(0.998), math.log(1.36)) == "from less than 1% lower to 36% higher"


def test_a_tie_neither_gains_a_figure_nor_lands_on_the_null():
    assert significant(9.995) == "10.0"
    assert NumberFormat().ratios(0.8, 0.6, 0.995) == ["0.80", "0.60", "0.995"]
