"""Where a model's numbers lay, so that new rows in other codes or units are noticed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from statreport.core.arrays import Array
from statreport.data.answers import as_is_line, meant_as_is
from statreport.data.values import Values, kind_of
from statreport.errors import StatReportError, counted, listed
from statreport.study.options import Study

MOST_CODES = 10
PROBED_ROWS = 2000
FEWEST_ROWS = 10
"""From so many, new rows are taken as a sample and not as chosen cases."""
SHARES = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Spread:
    low: float
    high: float
    """Both are rounded outwards, so that neither is any one person's value."""
    quartiles: Sequence[float]
    """The quartiles of |x|, over the values other than zero."""
    codes: Sequence[float]
    """All its values, if they are a few whole numbers that each recur."""

    @classmethod
    def of(cls, values: Array) -> Self | None:
        some = values[:: len(values) // PROBED_ROWS | 1]
        if len(pd.unique(some)) <= MOST_CODES + 1:
            some = values
        some = some[np.isfinite(some)]
        if len(some) < FEWEST_ROWS or not 0 < np.ptp(some) < 1e100:
            return None
        distinct = pd.unique(some)
        coded = len(distinct) <= min(MOST_CODES, len(some) / 5) and not (distinct % 1).any()
        digits = 1 - int(np.floor(np.log10(np.ptp(some))))
        return cls(
            low=round(float(np.floor(some.min() * 10.0**digits) / 10.0**digits), digits),
            high=round(float(np.ceil(some.max() * 10.0**digits) / 10.0**digits), digits),
            quartiles=[float(f"{quartile:.2g}") for quartile in _quartiles(some)],
            codes=sorted(distinct.tolist()) if coded else [],
        )

    def factor(self, new: Array) -> float:
        """max(min r, 1 / max r), of the ratios r of new to old quartiles. A change of unit multiplies them alike."""
        new = new[np.isfinite(new)]
        if not new.any():
            return 1.0
        ratios = _quartiles(new) / self.quartiles
        return float(max(ratios.min(), 1 / ratios.max()))

    def unlike(self, new: Array, sampled: bool) -> str | None:
        """How new values differ, if other codes or units would explain it. Unless `sampled`, they may be a grid."""
        new = new[np.isfinite(new)]
        if not new.any() and not self.codes or not len(new):
            return None
        if self._has_other_codes(new, sampled):
            unseen = ~np.isin(new, self.codes)
            return (
                f"is {_numbers(np.unique(new[unseen]), 'or')} in {counted(unseen.sum(), 'row')}, which the model has "
                f"not seen: its own rows were coded {_numbers(self.codes)}"
            )
        if new.any() and self._has_other_units(new, sampled):
            seen = f"runs from {new.min():.4g} to {new.max():.4g}" if np.ptp(new) else f"is {new[0]:.4g}"
            return (
                f"{seen}, against a range of about {self.low:g} to {self.high:g} in the model's own rows, as if it "
                f"were in other units (a typical value is {_quartiles(new)[1]:.3g}, against {self.quartiles[1]:g})"
            )
        return None

    def _has_other_codes(self, new: Array, sampled: bool) -> bool:
        """A count or a grade may well have a further value, unless the whole set of codes has moved."""
        if not self.codes or len(distinct := np.unique(new)) > MOST_CODES:
            return False
        outside = (new < self.codes[0]) | (new > self.codes[-1])
        if len(self.codes) == 2:
            return bool(outside.any()) and (self.codes[1] - self.codes[0] <= 2 or sampled and outside.mean() > 0.2)
        moved = len(distinct) == len(self.codes) and np.ptp(distinct - self.codes) == 0
        return moved and outside.sum() >= 3 and outside.mean() > 0.02

    def _has_other_units(self, new: Array, sampled: bool) -> bool:
        """The further the quartiles move, the fewer rows need lie outside the range."""
        factor = self.factor(new)
        outside = ((new < self.low) | (new > self.high))[new != 0].mean()
        if len(new) < FEWEST_ROWS:
            return bool(outside == 1 and factor >= 8)
        if not sampled:
            return bool(outside >= 0.9 and factor >= 2)
        return bool(outside >= 0.9 or (outside >= 0.25 and factor >= 1.8) or (factor >= 5 and not self.codes))


def _quartiles(values: Array) -> Array:
    return np.quantile(np.abs(values[values != 0]), SHARES)


def _numbers(values: Sequence[float] | Array, last: str = "and") -> str:
    return listed((f"{value:g}" for value in values), MOST_CODES, last)


def spreads_of(names: Iterable[str], values: Callable[[str], Values]) -> dict[str, Spread]:
    """The spreads of those columns that hold numbers, and enough of them."""
    columns = ((name, values(name)) for name in names)
    spreads = {name: Spread.of(column) for name, column in columns if kind_of(column) == "number"}
    return {name: spread for name, spread in spreads.items() if spread}


def ask_about_scales(
    spreads: Mapping[str, Spread], values: Callable[[str], Array], study: Study, *, sampled: bool
) -> None:
    unlike = {
        name: told
        for name, spread in spreads.items()
        if not meant_as_is(study, name) and (told := spread.unlike(values(name), sampled))
    }
    if unlike:
        raise StatReportError(
            " ".join(f"The column {name} {told}." for name, told in list(unlike.items())[:3])
            + " Predictions from other codes or units mean nothing, so convert the new rows to those of the model. If "
            f"they are the same already, set {as_is_line(study, *unlike)} in the study."
        )
