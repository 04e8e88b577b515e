"""Marginal effects, and what shows an interaction."""

from typing import Literal

from statreport.results.estimate_records import Compared, Estimate, Named, Risk, RiskCurve, RiskInterval, Status
from statreport.results.record import Number, Settings


class Margin(Compared):
    """An average marginal effect, on the prediction's scale. A number's is per raw unit."""

    stratum: Settings
    """The levels that the averaged rows have, and the numbers that they were given."""
    time: float | None
    """For survival, the time by which it is the risk."""
    estimate: Number
    std_error: Number
    lower: Number
    upper: Number
    interval: RiskInterval = "delta"
    """One that is also a difference of standardised risks has that difference's interval."""
    status: Status | Literal["undefined"]
    """Undefined where the derivative is infinite in some row."""
    per: float
    """The step that a report shows it for."""
    denominator: Number
    """Under an offset, the rows' mean person-time. An effect on the expected count, over this, is one on the rate."""
    jumps: bool
    """Whether the number also enters through a condition, whose jump a derivative does not count."""


class StratumCurve(RiskCurve):
    stratum: Settings
    strata: int
    """How many there are, with those that have no curve."""


class InteractionLine(StratumCurve):
    of_levels: bool
    """Whether `x` holds a category's levels."""
    against: Settings = {}
    """If any, `y` is the linear predictor less that at these values; otherwise it is the average prediction."""


class StratumRisk(Risk):
    """The average prediction when every row has this value, and those of the stratum."""

    stratum: Settings


class DifferenceInDifferences(Estimate, Named):
    """The first predictor's difference at the second's value, less that at the second's reference."""

    values: Settings
    against: Settings
