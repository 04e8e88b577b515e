import numpy as np
import pytest

from statreport.report.number_format import NumberFormat, sided
from statreport.text.document import plain_text

numbers = NumberFormat()


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.0004, "<0.001"),
        (0.001, "0.001"),
        (0.0357, "0.036"),
        (0.04996, "0.04996"),
        (0.0503, "0.0503"),
        (0.313, "0.31"),
    ],
)
def test_p_values(value, text):
    assert numbers.p_value(value) == text


@pytest.mark.parametrize(
    ("values", "text"),
    [
        ((2.332, 1.058, 5.293), "2.33 (1.06 to 5.29)"),
        ((12.34, 1.5, 123.4), "12.3 (1.50 to 123)"),
        ((1.5, 1.003, 2.2), "1.50 (1.003 to 2.20)"),
        ((0.9999956, 0.9999934, 0.9999976), "0.999996 (0.999993 to 0.999998)"),
    ],
)
def test_ratios(values, text):
    assert plain_text(numbers.with_limits(numbers.ratios(*values))) == text


def read(text):
    plain = text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ","))
    return float(plain.replace("×10", "e"))


def test_rounding_never_moves_a_limit_onto_the_null_or_collapses_an_interval():
    random = np.random.default_rng(0)
    for _ in range(3000):
        scale = 10 ** random.uniform(-8, 1)
        values = scale * (random.normal(scale=2) + np.array([0, -1, 1]))
        for null, exact, texts in (
            (0, values, numbers.amounts(*values)),
            (1, np.exp(values), numbers.ratios(*np.exp(values))),
        ):
            estimate, lower, upper = map(read, texts)
            assert lower <= estimate <= upper and lower < upper, texts
            assert (np.sign([lower - null, upper - null]) == np.sign(exact[1:] - null)).all(), texts
            assert "-" not in "".join(texts)


def test_a_small_share_never_reads_as_zero():
    assert [numbers.percent(share) for share in (0, 0.001, 0.999, 1)] == ["0", "<1", ">99", "100"]


def test_limits_across_zero_from_their_estimate_have_their_own_direction():
    assert sided(["−3.6", "−8.9", "−1.1"], "", -3.6, -1) == ("3.6 lower", ["1.1", "8.9"])
    assert sided(["−3.6", "1.1", "8.9"], "", -3.6, 1) == ("3.6 lower", ["1.1 higher", "8.9 higher"])
