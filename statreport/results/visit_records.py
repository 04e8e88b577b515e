"""People who were measured on several occasions: who was seen at each, and how the groups compared there."""

from typing import Literal

from statreport.results.contrast_records import OfMeans, TestedMeans
from statreport.results.estimate_records import Group, SignificanceStatistic
from statreport.results.record import Number, Record, Settings, Value


class FollowedGroup(Record):
    level: Value
    """None where there are no groups."""
    people: int
    """Those with any analysed visit."""
    complete: int
    """Those seen at every visit."""


class LastVisit(Record):
    """Of a trial whose people have several visits."""

    column: str
    visit: Value
    observed: dict[str, Group]
    """By arm."""


class Schedule(Record):
    column: str
    visits: list[Value]
    """In the order of time."""
    baseline: int
    """So many of them, in a trial, came before treatment."""
    timing: list[str]
    """The predictors that the visit determines."""
    last: Settings
    """Their values at the last visit."""
    standardised: bool
    """Whether predictions are averaged over all rows. If other predictors change too, it is over the visit's own."""
    term: str | None
    groups: list[FollowedGroup]
    crossing: Literal["written", "added"] | None
    """Whether the groups may differ by visit: in the model itself, or in a further one that gave the fitted values."""
    course: Literal["line", "curve"] | None = None
    """What that model ties the groups' difference to over time; None if it is free at each visit."""


class VisitMean(OfMeans):
    """What was observed of one group at one visit, and the model's average prediction."""

    level: Value
    visit: Value
    seen: int
    people: int
    """The group's, at any visit."""
    observed: Group

    @property
    def observed_mean(self) -> float | None:
        """On the scale of the prediction: a share, a rate or a mean."""
        group = self.observed
        return group.shares[1] if group.shares else group.mean if group.rate is None else group.rate


class VisitDifference(TestedMeans):
    """A ratio's `estimate` and limits are ratios, and its `std_error` is that of its logarithm."""

    term: str
    level: Value
    against: Value
    visit: Value
    """None for the comparison of the groups' means over all visits after baseline."""
    scale: Literal["difference", "ratio"]
    p_value: Number


class VisitTest(SignificanceStatistic):
    """That the groups differ alike at all visits, on the model's scale."""

    df: int
    p_value: Number


class VisitsRecord(Record):
    schedule: Schedule | None = None
    visits: list[VisitMean] = []
    visit_differences: list[VisitDifference] = []
    visit_test: VisitTest | None = None


class VisitCovariance(Record):
    """Of the residuals at two visits, or at one. It has no value if nobody was seen at both."""

    outcome: str
    visit: str
    against: str
    covariance: Number
    correlation: Number
    sd: Number


class VisitCovarianceRecord(Record):
    visit_covariance: list[VisitCovariance] = []
    restricted_log_likelihood: Number = None
