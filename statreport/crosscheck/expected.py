"""What the cross-check expects of reported numbers, and a tally of how far they are from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import special

from statreport.crosscheck.claim import Array
from statreport.results.check_records import Checker

Scale = Literal["linear", "log", "log odds"]
"""The scale on which an interval is symmetric."""
LEAST_MISSING = 1e-4
SMALLEST_P = 1e-12


@dataclass(frozen=True, kw_only=True)
class Expected:
    """Arrays of one shape. Limits are compared only where there are both an error and degrees of freedom."""

    value: Array
    error: Array
    degrees: Array
    yardstick: Array
    """What a difference is measured in: the standard error, unless that is lost in rounding or does not exist."""
    fragility: float = 1.0

    @classmethod
    def pooled(cls, sets: Sequence[Self], complete_degrees: Array) -> Self:
        """Rubin's rules, T = W + (1 + 1/m) B, with Barnard and Rubin's degrees of freedom.

        With λ = 1 - W / T and ν for complete data, those are 1 / (λ² / (m - 1) + (ν + 3) / (ν (ν + 1) (1 - λ))).
        """
        count = len(sets)
        values = np.array([member.value for member in sets])
        added = (1 + 1 / count) * values.var(axis=0, ddof=1)
        total = np.mean([member.error**2 for member in sets], axis=0) + added
        missing = np.fmax(added / total, LEAST_MISSING)
        observed = complete_degrees * (complete_degrees + 1) / (complete_degrees + 3) * np.fmax(1 - missing, 1e-9)
        return cls(
            value=values.mean(axis=0),
            error=np.sqrt(total),
            degrees=1 / (missing**2 / (count - 1) + 1 / observed),
            yardstick=np.fmax(np.sqrt(total), np.mean([member.yardstick for member in sets], axis=0)),
            fragility=max(member.fragility for member in sets),
        )

    def at(self, place: int, factor: float = 1.0) -> Self:
        return type(self)(
            value=self.value[place] * factor,
            error=self.error[place] * abs(factor),
            degrees=self.degrees[place],
            yardstick=self.yardstick[place] * abs(factor),
            fragility=self.fragility,
        )


@dataclass(kw_only=True)
class Tally:
    """How many numbers of one kind were compared, and the `largest` |reported - expected| / yardstick among them."""

    confidence: float
    tolerance: float
    by: Checker = "statreport"
    reported: int = 0
    """The estimates that there are, whether or not they were compared."""
    estimates: int = 0
    errors: int = 0
    limits: int = 0
    p_values: int = 0
    largest: float = 0.0

    @classmethod
    def of_all(cls, tallies: Sequence[Self]) -> Self:
        """statsmodels is named only if it made every comparison."""
        first, counts = tallies[0], ("reported", "estimates", "errors", "limits", "p_values")
        checkers = {tally.by for tally in tallies if tally.estimates or tally.limits or tally.largest} or {first.by}
        return cls(
            confidence=first.confidence,
            tolerance=first.tolerance,
            by=checkers.pop() if len(checkers) == 1 else "statreport",
            largest=max(tally.largest for tally in tallies),
            **{name: sum(getattr(tally, name) for tally in tallies) for name in counts},
        )

    def note(self, gap: float | Array) -> None:
        self.largest = max(self.largest, float(np.nan_to_num(np.abs(gap), nan=np.inf, posinf=np.inf).max(initial=0)))

    def _gap(self, reported: float, expected: Array, yardstick: Array) -> int:
        """Returns whether there was anything to compare with."""
        if not np.isfinite(expected):
            return 0
        if reported != expected:
            self.note((reported - expected) / yardstick)
        return 1

    def estimate(self, expected: Expected, value: float | None, error: float | None = None) -> None:
        if value is not None:
            self.estimates += self._gap(value, expected.value, expected.yardstick)
        if error is not None:
            self.errors += self._gap(error, expected.error, expected.yardstick * expected.fragility)

    def interval(self, expected: Expected, lower: float | None, upper: float | None, scale: Scale = "linear") -> None:
        """Compare limits with g⁻¹(g(value) ± t error g'(value)), where g maps to the scale."""
        value = expected.value
        critical = _t_quantile(expected.degrees, (1 + self.confidence) / 2)
        for side, reported in ((-1, lower), (1, upper)):
            if reported is None:
                continue
            margin = side * critical * expected.error
            limit, sensitivity = value + margin, np.ones(())
            if scale == "log":
                limit = value * np.exp(margin / value)
                sensitivity = limit / value * (1 + abs(margin / value))
            elif scale == "log odds":
                slope = value * (1 - value)
                limit = special.expit(special.logit(value) + margin / slope)
                sensitivity = limit * (1 - limit) / slope * (1 + abs(margin / slope))
            stretch = expected.fragility * max(1.0, critical / 2) * max(1.0, float(sensitivity))
            self.limits += self._gap(reported, limit, expected.yardstick * stretch)

    def p_value(self, reported: float | None, expected: Expected) -> None:
        """Compare a Wald p-value with value / error. A difference of a yardstick moves that by yardstick / error."""
        leniency = float(expected.fragility * expected.yardstick / expected.error)
        self.statistic(reported, float(expected.value / expected.error), float(expected.degrees), leniency)

    def statistic(self, p_value: float | None, expected: float, degrees: float, leniency: float = 1.0) -> None:
        """A two-sided p-value is compared as the statistic that it implies, down to where it has too few digits."""
        if p_value is not None and np.isfinite(expected) and not np.isnan(degrees):
            size = min(abs(expected), -_t_quantile(degrees, SMALLEST_P / 2))
            self.note((size + _t_quantile(degrees, max(p_value, SMALLEST_P) / 2)) / (leniency * max(1.0, size)))
            self.p_values += 1

    def exactly(self, reported: Sequence[float | None], expected: Sequence[float] | Array) -> int:
        """Compare numbers that involve no search, by their difference over max(|expected|, 1). Returns how many."""
        stored, right = np.array(reported, float), np.array(expected, float)
        both = np.isfinite(stored) & np.isfinite(right)
        self.note(((stored - right) / np.maximum(np.abs(right), 1))[both])
        return int(both.sum())


def _t_quantile(degrees: Array | float, share: float) -> float:
    return float(special.ndtri(share) if degrees > 1e10 else special.stdtrit(degrees, share))
