"""The comparisons of standardised means that the author asked for: contrasts, and all pairs of a category's levels.

A mean is of whatever the model predicts: the outcome, a probability, a rate, or the risk by a time.
"""

from typing import Literal

from statreport.results.estimate_records import RiskInterval, Status
from statreport.results.record import Number, Record, Settings, Value

MeanInterval = RiskInterval | Literal["model"]
"""The last is that of a combination of the coefficients, as the model makes it for one of its own."""


class OfMeans(Record):
    """On the scale of what is predicted."""

    outcome: str
    """In a model of classes, the class."""
    time: float | None = None
    """For survival, the time by which it is the risk."""
    estimate: Number
    std_error: Number
    lower: Number
    upper: Number
    interval: MeanInterval
    status: Status | Literal["undefined"]


class TestedMeans(OfMeans):
    statistic: Number = None
    """Wald's: t where there are `df`, and otherwise z. Beside a score or profile interval, p is not of it."""
    df: Number = None


class PlannedContrast(TestedMeans):
    """A ratio's `estimate` and limits are ratios, and its `std_error` is that of its logarithm."""

    name: str
    scale: Literal["difference", "ratio"]
    group: Settings = {}
    """The values of `by` that the averaged rows have."""
    before: dict[str, list[Value]]
    """For each compared column, the values that it goes from. Several stand for their mean."""
    after: dict[str, list[Value]]
    at: Settings = {}
    at_means: bool = False
    outside: list[str] = []
    """The columns that were given a value outside their range in the averaged rows."""
    mean_before: Number
    mean_after: Number
    p_value: Number
    cohens_d: Number = None
    """Of a difference between independent groups' means, over the residual standard deviation."""


class LevelMean(OfMeans):
    """The average prediction when every row has this level."""

    term: str
    level: str
    n: int
    """The cases that do have it."""


class LevelPair(TestedMeans):
    """One level's mean less another's. `lower` and `upper` are of this pair alone."""

    term: str
    level: str
    against: str
    p_value: Number
    p_adjusted: Number
    adjustment: Literal["tukey", "holm"]
    simultaneous_lower: Number = None
    """Tukey's limits, which hold for all the term's pairs together."""
    simultaneous_upper: Number = None
    cohens_d: Number = None
