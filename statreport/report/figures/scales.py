"""An axis's range and scale, and the choice among matplotlib's locators of one whose labels have room."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from statreport.report import digits
from statreport.text import typeset

FONT = 8.0
DIGIT = 0.636 * FONT / 72
"""A digit's width, in inches."""
LINE = 1.25 * FONT / 72
"""A line's height, in inches."""
LARGEST_LOG = 230.0
"""A log scale ends near 10¹⁰⁰, so that its locator cannot overflow."""
DENSITIES = (6, 5, 4, 3, 2, 1)


def array(values: Sequence[Any]) -> Any:
    """Stored values, with NaN for null and milliseconds for dates."""
    dates = len(values) and isinstance(values[0], str)
    return np.array(values, "datetime64[ms]").astype(float) if dates else np.array(values, float)


def span(*values: Any, margin: float = 0.04) -> tuple[float, float]:
    """The range of the finite values, widened at each end by the share `margin` of its length."""
    joined = np.concatenate([np.ravel(np.array(part, float)) for part in values])
    finite = joined[np.isfinite(joined)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    extra = (high - low) * margin if high - low > 1e-12 * max(abs(low), abs(high)) else abs(high) * 0.1 or 0.5
    return low - extra, high + extra


@dataclass(frozen=True)
class Axis:
    limits: tuple[float, float]
    """As values are stored: logarithms on a log scale, and milliseconds for dates."""
    label: str = ""
    scale: Literal["linear", "whole", "log", "date", "hidden"] = "linear"
    tick_depth: float = 0.0
    """The inches that named ticks need below a horizontal axis, beyond one line."""

    @property
    def shown(self) -> tuple[float, float]:
        """The part of the limits that can be drawn."""
        if self.scale != "log":
            return self.limits
        low, high = self.limits
        if abs(high - low) < 1e-12:  # the ratios differ by rounding alone, and may be one number
            low, high = low - 0.5, high + 0.5
        return min(max(low, -LARGEST_LOG), LARGEST_LOG - 1), max(min(high, LARGEST_LOG), 1 - LARGEST_LOG)

    def at(self, values: Any) -> Any:
        """Stored values in the axis's own coordinates."""
        values = np.asarray(values, float)
        if self.scale == "log":
            return np.exp(np.clip(values, -2 * LARGEST_LOG, 2 * LARGEST_LOG))
        if self.scale == "date":
            from matplotlib.dates import date2num

            return date2num(values.astype("datetime64[ms]"))
        return values


def set_ticks(drawn: Any, axis: Axis, room: float) -> list[str]:
    """Gives matplotlib's axis `drawn` the densest ticks that fit into `room` inches, and returns their labels."""
    from matplotlib.ticker import NullLocator

    drawn.set_minor_locator(NullLocator())
    low, high = sorted(drawn.get_view_interval())
    start, end = drawn.get_transform().transform([low, high])
    chosen = None
    for locator, formatter in _choices(axis, low, high):
        drawn.set_major_locator(locator)
        drawn.set_major_formatter(formatter)
        places = np.asarray(locator())
        inside = (places >= low) & (places <= high)
        if inside.sum() < 2 and chosen:  # one tick gives no scale
            continue
        labels = [label for label, kept in zip(formatter.format_ticks(places), inside, strict=True) if kept]
        chosen = (locator, formatter, labels)
        needed = widest(labels) + DIGIT if drawn.axis_name == "x" else 1.6 * LINE
        gaps = np.diff(drawn.get_transform().transform(places[inside])) / (end - start) * room
        if len(gaps) and gaps.min() >= needed:
            break
    assert chosen
    locator, formatter, labels = chosen
    drawn.set_major_locator(locator)
    drawn.set_major_formatter(formatter)
    return labels


def fix_ticks(drawn: Any) -> None:
    """Keeps the ticks that show. A locator also gives those beyond the axis, and matplotlib makes artists for each."""
    from matplotlib.ticker import FixedFormatter, FixedLocator

    places = np.asarray(drawn.get_majorticklocs(), float)
    formatter = drawn.get_major_formatter()
    labels = formatter.format_ticks(places)
    along = drawn.get_transform().transform
    start, end = sorted(along(drawn.get_view_interval()))
    shown = np.flatnonzero(np.abs(along(places) - (start + end) / 2) <= 0.501 * (end - start))
    fixed = FixedFormatter([labels[place] for place in shown])
    fixed.set_offset_string(formatter.get_offset())
    drawn.set_major_locator(FixedLocator(places[shown].tolist()))
    drawn.set_major_formatter(fixed)


def widest(labels: Sequence[str]) -> float:
    """The width of the widest, in inches."""
    return DIGIT * max(map(typeset.width, labels), default=0)


def _choices(axis: Axis, low: float, high: float) -> Iterator[tuple[Any, Any]]:
    """Locators with their formatters, the densest first."""
    from matplotlib import dates, ticker

    if axis.scale == "date":
        by_calendar = dates.AutoDateLocator(minticks=3, maxticks=9)
        yield by_calendar, dates.AutoDateFormatter(by_calendar)
        for bins in DENSITIES:
            yield ticker.MaxNLocator(bins, integer=True), dates.DateFormatter("%Y-%m-%d")
        yield _ends(ticker.MaxNLocator(7, integer=True), low, high), dates.DateFormatter("%Y-%m-%d")
    elif axis.scale == "log" and high > 3.3 * low:
        formatter = ticker.FuncFormatter(_ratio_label)
        if high < 1e7 * low:
            for multiples in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)):
                yield ticker.LogLocator(subs=multiples, numticks=20), formatter
        for count in (9, 7, 5, 4, 3):
            yield ticker.LogLocator(numticks=count), formatter
    else:
        if max(-low, high) >= 1e3 and 10 <= high - low < 1e8 and not digits.may_be_years(low, high):
            even: Any = ticker.StrMethodFormatter("{x:,.0f}")
        else:
            even = ticker.ScalarFormatter(useOffset=False)
        for bins in (7, *DENSITIES):
            yield ticker.MaxNLocator(bins, steps=[1, 2, 5, 10], integer=axis.scale == "whole"), even
        yield _ends(ticker.MaxNLocator(7, steps=[1, 2, 5, 10], integer=axis.scale == "whole"), low, high), even


def _ends(locator: Any, low: float, high: float) -> Any:
    """Its first and last tick alone, for labels so wide that no even step has room."""
    from matplotlib.ticker import FixedLocator

    places = [place for place in locator.tick_values(low, high) if low <= place <= high]
    return FixedLocator(places[:1] + places[1:][-1:])


def _ratio_label(value: float, position: int | None) -> str:
    return digits.plain(value, 2) if value < 1e7 else digits.scientific(value, 1)
