"""Standardised means, and the differences or ratios of some pairs of them, with their errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import tail_probability
from statreport.errors import StatReportError
from statreport.estimates.averaging.engine import rows_of
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.scenarios import Scenario, mean_columns, whole_average
from statreport.estimates.estimates import Estimates
from statreport.estimates.propagation import Derived, propagate_over
from statreport.estimates.surface import Surface

Side = Sequence[Scenario]
"""It stands for the mean of their averages. They are all of the same rows."""
AT_A_BOUND = 1e-12
"""Under separation, a mean this near a bound is only where the fit stopped on its way there."""


def surfaces_of(estimates: Estimates, option: str) -> Sequence[Surface]:
    if not estimates.surfaces:
        raise StatReportError(
            f"{option} compares risks by a time, and no time in times is inside the follow-up of every stratum. "
            "Give an earlier one."
        )
    return estimates.surfaces


@dataclass(frozen=True)
class ComparedMeans:
    estimates: Estimates
    surface: Surface
    pairs: Sequence[tuple[int, int]]
    """The places of the sides that each comparison goes from and to."""
    ratios: bool
    derived: Derived
    """(each side's mean m, and then each pair's m₁ - m₀ or log(m₁ / m₀); quantities)"""
    moved: Array
    """(sides, raw columns): how far each side moves the columns' means from those observed."""

    @classmethod
    def of(
        cls, estimates: Estimates, place: int, sides: Sequence[Side], pairs: Sequence[tuple[int, int]], ratios: bool
    ) -> Self:
        """On the surface at that place."""
        before, after = np.transpose(pairs)
        by = sides[0][0].by
        mixing = np.repeat(np.eye(len(sides)) / list(map(len, sides)), list(map(len, sides)), axis=1)
        columns: list[Array] = []

        def measures(surface: Surface) -> tuple[Array, Array]:
            averages = Linearised.stacked([whole_average(surface, scenario) for side in sides for scenario in side])
            columns.append(mixing @ averages.columns)
            factor = surface.per_exposure(rows_of(surface, by))
            means, slopes = (np.tensordot(mixing, part, 1) for part in averages.with_gradients(surface, factor))
            values, gradients = (np.log(means), slopes / means[..., None]) if ratios else (means, slopes)
            return (
                np.concatenate([means, values[after] - values[before]]),
                np.concatenate([slopes, gradients[after] - gradients[before]]),
            )

        derived = propagate_over(estimates, place, measures)
        surface = estimates.surfaces[place]
        return cls(estimates, surface, pairs, ratios, derived, _gap(columns[0], mean_columns(surface, Scenario(by=by))))

    def mean(self, side: int, quantity: int) -> dict[str, Any]:
        """The fields of its record. Absorbed effects are part of it, and their errors are unknown."""
        status = self._mean_status(side, quantity)
        lacking = bool(self.estimates.design.absorbed)
        value, error, margin = self._numbers(side, quantity, status, lacking)
        with np.errstate(all="ignore"):
            lower, upper = self.surface.link.limits(value, margin)
        return self._named(quantity, status) | {"estimate": value, "std_error": error, "lower": lower, "upper": upper}

    def comparison(self, pair: int, quantity: int) -> dict[str, Any]:
        """The fields of its record: value ± t error, and the t test, of a difference or of a ratio's logarithm."""
        before, after = self.pairs[pair]
        place = len(self.moved) + pair
        change = _gap(self.moved[[after]], self.moved[before])
        statuses = list(self.estimates.statuses_of_predictions(change)[:, 0])
        if self.ratios or self.surface.link.curved:  # otherwise what the sides share cancels
            statuses += [self._mean_status(side, quantity) for side in (before, after)]
        statuses.append("estimated" if np.isfinite(self.derived.value[place, quantity]) else "undefined")
        status = next((status for status in statuses if status != "estimated"), "estimated")
        value, error, margin = self._numbers(place, quantity, status, bool(self.estimates.nested(change)[0]))
        with np.errstate(all="ignore"):
            p_value = tail_probability((value / error) ** 2, 1, self.degrees(pair, quantity)) if error else np.nan
            interval = np.array([value, value - margin, value + margin])
            shown = dict(
                zip(("estimate", "lower", "upper"), np.exp(interval) if self.ratios else interval, strict=True)
            )
            test = {"statistic": value / error, "df": self.degrees(pair, quantity), "p_value": p_value}
        named = self._named(quantity, status)
        if self.estimates.weak and np.isfinite(error) and np.isnan(margin):
            test = dict.fromkeys(test, np.nan)
            if not self.ratios:
                inverted = self.estimates.contrasts(change)
                named["interval"] = "anderson-rubin"
                shown |= {"lower": inverted.lower.item(), "upper": inverted.upper.item()}
                test["p_value"] = inverted.p_value.item()
        return named | shown | test | {"std_error": error}

    def degrees(self, pair: int, quantity: int) -> float:
        return float(self.derived.degrees[len(self.moved) + pair, quantity])

    def _mean_status(self, side: int, quantity: int) -> str:
        value = self.derived.value[side, quantity]
        low, high = self.surface.link.bounds
        if self.estimates.aliased(self.moved[[side]])[0]:
            return "collinear"
        if not np.isfinite(value):
            return "undefined"
        ran_off = self.surface.link.curved and min(value - low, high - value, 1 / (value or 1)) < AT_A_BOUND
        return "separated" if self.estimates.separated and ran_off else "estimated"

    def _numbers(self, place: int, quantity: int, status: str, without_error: bool) -> Array:
        derived = self.derived
        numbers = np.array([part[place, quantity] for part in (derived.value, derived.error, derived.margin)])
        numbers[0 if status != "estimated" else 1 if without_error else 3 :] = np.nan
        return numbers

    def _named(self, quantity: int, status: str) -> dict[str, Any]:
        outcome = self.estimates.family.predicted(self.estimates.outcome)[quantity]
        interval = "delta" if self.surface.link.curved or self.ratios else "model"
        return {"outcome": outcome, "time": self.surface.time, "status": status, "interval": interval}


def _gap(columns: Array, others: Array) -> Array:
    """Without the rounding in a column that did not move, which would count as a contrast of it."""
    return np.where(np.isclose(columns, others, rtol=1e-12, atol=0), 0, columns - others)
