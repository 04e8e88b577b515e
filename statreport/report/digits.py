"""Writing one number to a given precision, which is the same in every style."""

import math
from collections.abc import Sequence

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value))) if value and math.isfinite(value) else 0


def half_away(value: float, decimals: int) -> float:
    """Rounded, with a tie going away from zero, even one that binary stores a little short, as it does 52.775."""
    has_spare_digits = magnitude(value) + decimals < 9
    return round(value * (1 + 1e-14) if has_spare_digits else value, decimals)


def fixed(value: float, decimals: int) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    rounded = half_away(value, decimals) + 0.0
    return f"{rounded:,.{max(decimals, 0)}f}".replace("-", "−")


def may_be_years(*values: float) -> bool:
    """Calendar years are the only numbers without a comma between their thousands."""
    return all(1700 <= value <= 2200 for value in values)


def ungrouped(text: str) -> str:
    return text.replace(",", "")


def scientific(value: float, digits: int = 3) -> str:
    if not value or math.isinf(value):
        return fixed(value, 0)
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    return f"{mantissa.replace('-', '−')}×10{str(int(exponent)).translate(SUPERSCRIPTS)}"


def significant(value: float, digits: int = 3) -> str:
    if not 1e-4 <= abs(value) < 1e9:
        return scientific(value, digits)
    return fixed(value, max(digits - 1 - magnitude(half_away(value, digits - 1 - magnitude(value))), 0))


def plain(value: float, digits: int = 6) -> str:
    """A number as a user would type it, without trailing zeros."""
    if value == round(value) and abs(value) < 1e15:
        return fixed(value, 0)
    mantissa, times, exponent = significant(value, digits).partition("×")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + times + exponent


def in_equation(value: float, figures: int) -> str:
    """Without separators or trailing zeros, so that it can be typed into a calculator."""
    mantissa, _, exponent = f"{value:.{figures}g}".partition("e")
    if exponent and 0 < int(exponent) < 15:
        return f"{float(f'{value:.{figures}g}'):.0f}".replace("-", "−")
    return (f"{mantissa} × 10^({int(exponent)})" if exponent else mantissa).replace("-", "−")


def total(value: float) -> str:
    """A sum of events or of time."""
    if 10 <= value < 99.95 and not math.isclose(value, round(value)):
        return fixed(value, 1)  # 47.0 beside 37.5
    return fixed(value, 0) if value >= 100 else plain(value, 3)


def duration(value: float) -> str:
    """Whole if it is, or from 100 up; otherwise to three figures, less any zeros that the value does not have."""
    return fixed(value, fitting_decimals([value], max(2 - magnitude(value), 0)))


def fitting_decimals(values: Sequence[float], most: int) -> int:
    """The fewest that write every value exactly, up to `most`."""
    return next((d for d in range(most) if all(math.isclose(round(value, d), value) for value in values)), most)


def roughly(value: float, spread: float) -> str:
    """To the precision that gives `spread` two significant figures."""
    decimals = 1 - magnitude(spread)
    return significant(value) if decimals > 7 or abs(value) >= 1e15 else fixed(value, decimals)


def exp(value: float) -> float:
    return math.exp(value) if value < 700 else math.inf
