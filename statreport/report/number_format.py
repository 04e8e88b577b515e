"""How a style writes estimates, intervals and p-values. Rounding never changes what a reader would conclude."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from statreport.report.digits import (
    fixed,
    half_away,
    magnitude,
    may_be_years,
    plain,
    scientific,
    significant,
    ungrouped,
)
from statreport.text.document import Interval, Text, Tied, WithInterval, joined
from statreport.text.label_units import measured

MOST_DECIMALS = 15
LONGEST_UNBROKEN = 16
"""Characters in an estimate and its limits."""
NOT_ESTIMABLE = "not estimable"
TOO_EXTREME = "too extreme to state"


@dataclass(frozen=True, kw_only=True)
class NumberFormat:
    """A style sets the fields, and overrides a method where digits are not enough, as for italic symbols."""

    figures: int = 3
    """Significant figures of a value that has no interval to set its precision."""
    ratio_decimals: int = 2
    percent_decimals: int = 1
    large_p_decimals: int = 2
    """From 0.1 up. A smaller p-value has three."""
    stars: tuple[float, float, float] = (0.1, 0.05, 0.01)
    """The p-values below which a coefficient has one, two and three."""
    bracketed: bool = False
    """Whether an interval is written "[a, b]"."""
    decimals: int | None = None
    """The author's choice for one exhibit, in place of every rule but that for p-values."""

    def _chosen(self, decimals: int) -> int:
        return decimals if self.decimals is None else self.decimals

    def significant(self, value: float | None, figures: int | None = None) -> str:
        if value is None:
            return ""
        return significant(value, figures or self.figures) if self.decimals is None else fixed(value, self.decimals)

    def index(self, value: float, decimals: int) -> str:
        """A measure without a unit, such as R² or an AUC."""
        return fixed(value, self._chosen(decimals))

    def bounded(self, value: float, decimals: int) -> str:
        """One that cannot exceed 1, such as a correlation."""
        return self.index(value, decimals)

    def symbol(self, name: str) -> Text:
        """Of a statistic, as "F" or "R²"."""
        return name

    def equation(self, name: str, value: str, degrees: str = "", sign: str = "=") -> Text:
        """As in "F(2, 125) = 2.93"."""
        return Tied((f"{name}({degrees})" if degrees else name, sign, value))

    def ratios(self, estimate: float, *limits: float) -> list[str]:
        """To `ratio_decimals`, with one fewer for each digit from 10 up, and more where those would mislead."""
        written = _ratio if self.decimals is None else _chosen_ratio
        precisions = _precisions(estimate, limits, self._chosen(self.ratio_decimals), 1)
        values = (estimate, *limits)
        if self.decimals is None and any(1e-4 <= value < 0.01 for value in values):  # which has two figures
            precisions = [max(d, 3) if 0.01 <= value < 0.1 else d for value, d in zip(values, precisions, strict=True)]
        return list(map(written, values, precisions))

    def amounts(self, estimate: float, *limits: float, decimals: int | None = None) -> list[str]:
        """To one precision: by default, that which gives the interval's half-width two significant figures."""
        values = [estimate, *limits]
        largest = max((abs(value) for value in values if math.isfinite(value)), default=0.0)
        decimals = decimals if self.decimals is None else self.decimals
        if decimals is None:
            spread = abs(limits[1] - limits[0]) / 2 if limits else 0.0
            if not 1e-7 * largest < spread < math.inf:
                exact = 6 if limits and math.isfinite(spread) else 3
                return [plain(value, exact) if exact == 6 else self.significant(value) for value in values]
            decimals = amount_decimals(spread, largest)
            if decimals > 7 or largest >= 1e12:
                return [scientific(value, max(3, 2 + magnitude(largest) - magnitude(spread))) for value in values]
        return list(map(fixed, values, _precisions(estimate, limits, decimals, 0)))

    def alike(self, values: Sequence[float], spread: float, decimals: int | None = None) -> list[str]:
        """Descriptive values, to the precision that gives their spread two significant figures, or one decimal."""
        decimals = decimals if self.decimals is None else self.decimals
        if decimals is None:
            decimals = max(1 - magnitude(spread), 1 if spread < 100 else 0)
        texts = []
        for value in values:
            text = self.significant(value) if decimals > 7 or abs(value) >= 1e15 else fixed(value, decimals)
            texts.append(ungrouped(text) if may_be_years(value) and spread < 100 else text)
        return texts

    def percentages(self, estimate: float, *limits: float) -> list[str]:
        """Shares as percentages, to one decimal, or to two significant figures if they are all small."""
        largest = max(abs(100 * value) for value in (estimate, *limits) if math.isfinite(value))
        decimals = min(max(self.percent_decimals, 1 - magnitude(largest)), 8)
        return self.amounts(100 * estimate, *(100 * limit for limit in limits), decimals=decimals)

    def probabilities(self, *values: float) -> list[str]:
        """As percentages, of which none reads 0 or 100 unless it is."""
        decimals = self._chosen(min(max(self.percent_decimals, 1 - magnitude(100 * max(values))), 4))
        shown = []
        for value in values:
            rounded = half_away(100 * value, decimals)
            if rounded in (0, 100) and 0 < value < 1:
                shown.append(
                    f">{100 - 10.0**-decimals:.{decimals}f}" if rounded else f"<{10.0**-decimals:.{decimals}f}"
                )
            else:
                shown.append(fixed(rounded, decimals))
        return shown

    def percent(self, share: float) -> str:
        """A whole percentage, for tables of counts."""
        rounded = round(100 * share + 1e-9)
        return "<1" if rounded == 0 < share else ">99" if rounded == 100 and share < 1 - 1e-12 else str(rounded)

    def p_value(self, value: float | None) -> str:
        if value is None:
            return ""
        if value < 0.001:
            return "<0.001"
        if value >= 0.995:
            return ">0.99"
        decimals = 3 if half_away(value, 3) < 0.1 else self.large_p_decimals
        while decimals < MOST_DECIMALS and half_away(value, decimals) == 0.05 != value:
            decimals += 1
        return fixed(value, decimals)

    def p_clause(self, value: float) -> Text:
        text = self.p_value(value)
        return self.equation("p", text[1:], sign=text[0]) if text[0] in "<>" else self.equation("p", text)

    def star_key(self, levels: Sequence[float]) -> Text:
        """For a table's note: what one star means, and two, and so on."""
        texts = (replace(self, decimals=None).bounded(level, max(2, -magnitude(level))) for level in levels)
        return joined(((f"{'*' * n} ", self.equation("p", text, sign="<")) for n, text in enumerate(texts, 1)), "; ")

    def interval(self, lower: str, upper: str) -> Interval:
        return Interval(lower, upper, self.bracketed)

    def between(self, limits: Sequence[str]) -> Text:
        return self.interval(*limits) if limits else ""

    def with_limits(self, texts: Sequence[str]) -> Text:
        """For a table's cell: an estimate and its limits, if it has any."""
        estimate, *limits = texts
        return WithInterval(estimate, self.interval(*limits)) if limits else estimate

    def in_sentence(self, texts: Sequence[str], label: str = "", unit: str = "", kind: str = "") -> Text:
        """As in "2.33 (95% CI 1.06 to 5.29)", with words for what is infinite. `kind` goes before the label."""
        estimate, *limits = texts
        if "∞" in estimate:
            return TOO_EXTREME
        if not limits:
            return measured(estimate, unit)
        words = "".join(f"{word} " for word in (kind, label) if word)
        limits = [measured(limit, unit, bare=True) for limit in spoken(limits)]
        if not unit and not kind and len("".join([estimate, *limits])) <= LONGEST_UNBROKEN:
            return WithInterval(estimate, self.interval(*limits), label)
        if self.bracketed and not words:
            return (f"{measured(estimate, unit)} ", self.between(limits))
        # Any more is too long for one line of a narrow page, so only the limits stay together.
        return (f"{measured(estimate, unit)} ({words}", self.between(limits), ")")


def amount_decimals(spread: float, largest: float) -> int:
    """Two figures of an interval's half-width, and up to two decimals for three figures of its largest value."""
    return max(1 - magnitude(spread), min(2 - magnitude(largest), 2), 0)


def spoken(limits: Sequence[str]) -> list[str]:
    """Limits for a sentence, which has words for what is infinite."""
    return [{"∞": "infinity", "−∞": "minus infinity"}.get(limit.rstrip("%"), limit) for limit in limits]


def sided(texts: Sequence[str], unit: str, estimate: float, side: int) -> tuple[str, list[str]]:
    """A difference as "2 kg lower", and its limits. `side` is their sign, or 0 if they lie on both sides of zero."""
    amount, *sizes = (text.lstrip("−") for text in texts)
    lower, upper = (measured(size, unit, bare=True) for size in spoken(sizes))
    limits = [lower, upper][::side] if side else [f"{lower} lower", f"{upper} higher"]
    if side * estimate < 0:  # a biased bootstrap can leave both limits on the other side
        limits = [f"{limit} {'higher' if side > 0 else 'lower'}" for limit in limits]
    return f"{measured(amount, unit)} {'higher' if estimate > 0 else 'lower'}", limits


def _precisions(estimate: float, limits: Sequence[float], decimals: int, null: float) -> list[int]:
    """More decimals for all while the interval would collapse, and for a limit while it would round onto the null."""

    def off_null(value: float, decimals: int) -> int:
        return next(
            (d for d in range(decimals, MOST_DECIMALS) if half_away(value, d) != null or value == null), MOST_DECIMALS
        )

    if not limits:
        return [off_null(estimate, decimals) if null else decimals]
    while (
        decimals < MOST_DECIMALS
        and 0 < limits[1] - limits[0] < 1.5 * 10.0**-decimals
        and (not null or limits[1] > 0.01)
    ):
        decimals += 1
    if not limits[0] <= null <= limits[1]:
        decimals = off_null(estimate, decimals)
    return [decimals, *(off_null(limit, decimals) for limit in limits)]


def _chosen_ratio(value: float, decimals: int) -> str:
    """No ratio is rounded to zero."""
    return fixed(value, decimals) if half_away(value, decimals) and value < 1e6 else _ratio(value, max(decimals, 2))


def _ratio(value: float, decimals: int) -> str:
    if not 1e-4 <= value < 1e6:
        return scientific(value, decimals)
    size = magnitude(half_away(value, decimals - magnitude(value)))
    return fixed(value, decimals - max(size, 0) if value >= 0.01 else max(decimals, 1 - size))
