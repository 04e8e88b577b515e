"""What describes an exposure without assuming that its hazards are proportional."""

from typing import Literal

from statreport.results.estimate_records import BootstrapLimits, Estimate, WithinStratum
from statreport.results.record import Number, Record, Value
from statreport.results.survival_records import OfGroup


class RestrictedMean(OfGroup):
    """The mean time free of the event from `start` to `time`; or where events compete, the mean time lost to it."""

    value: Value = None
    against: Value = None
    """In a difference, the reference."""
    measure: Literal["time free", "time lost"]
    start: float
    time: float
    estimate: Number = None
    """None outside the group's follow-up."""
    std_error: Number = None
    lower: Number = None
    upper: Number = None
    p_value: Number = None
    """Of a difference."""
    bootstrap_lower: Number = None
    bootstrap_upper: Number = None
    interaction_p: Number = None
    """In a subgroup, that this difference is the same in all."""


class RestrictedMeans(Record):
    rmst: list[RestrictedMean] = []
    """From each group's own curve, under any weights or matching."""
    rmst_differences: list[RestrictedMean] = []
    adjusted_rmst: list[RestrictedMean] = []
    """Standardised over the model's other predictors and strata."""
    adjusted_rmst_differences: list[RestrictedMean] = []


class RestrictedMeansRecord(RestrictedMeans):
    exposure_drifts: bool = False
    """Whether proportional hazards were rejected for the exposure."""


class PeriodEffect(BootstrapLimits, Estimate, WithinStratum):
    """One of the exposure's comparisons after `start`, up to and including `end`."""

    start: float
    end: float | None
    ratio: Number = None
    events: int
    """In the period, of all rows."""
    exposed_events: int | None = None
    reference_events: int | None = None
    interaction_p: Number = None
    """In a subgroup, that this period's ratio is the same in all."""


class PeriodsRecord(Record):
    period_effects: list[PeriodEffect] = []
    periods_p: Number = None
    """That the exposure's hazard ratios are the same in all periods."""


class SubgroupOverTime(RestrictedMeans, PeriodsRecord):
    """From the rows of one subgroup alone, by the whole study's times and periods."""

    level: str
    n: int
