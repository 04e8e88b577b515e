"""Numbers and symbols as the APA's manual has them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from statreport.report.digits import magnitude
from statreport.report.number_format import NumberFormat
from statreport.text.document import Span, Text, Tied

LATIN = re.compile(r"([A-Za-z]+)")


def _without_zero(text: str) -> str:
    return re.sub(r"^([<>−]?)0(?=\.)", r"\1", text)


@dataclass(frozen=True, kw_only=True)
class ApaNumbers(NumberFormat):
    def bounded(self, value: float, decimals: int) -> str:
        return _without_zero(self.index(value, decimals))

    def symbol(self, name: str) -> Text:
        """Latin letters are italic. Greek ones and superscripts are not."""
        parts = filter(None, LATIN.split(name))
        return tuple(Span(part, emphasis=True) if LATIN.match(part) else part for part in parts)

    def equation(self, name: str, value: str, degrees: str = "", sign: str = "=") -> Text:
        attached = f"({degrees})".split() if degrees else [""]
        return (self.symbol(name), Tied((*attached, sign, value)))

    def alike(self, values: Sequence[float], spread: float, decimals: int | None = None) -> list[str]:
        """Means and SDs have two decimals, unless they are large or need more."""
        if decimals is None and spread < 100:
            decimals = max(2, 1 - magnitude(spread))
        return super().alike(values, spread, decimals)

    def amounts(self, estimate: float, *limits: float, decimals: int | None = None) -> list[str]:
        """So have estimates."""
        if decimals is None and limits and 0.02 <= abs(limits[1] - limits[0]) / 2 < 100:
            decimals = 2
        return super().amounts(estimate, *limits, decimals=decimals)

    def p_value(self, value: float | None) -> str:
        if value is not None and value >= 0.995:
            return ">.999" if value >= 0.9995 else _without_zero(f"{value:.3f}")
        return _without_zero(super().p_value(value))
