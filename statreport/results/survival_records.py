"""The tables and curves of a time to an event."""

from typing import Literal

from statreport.results.performance_records import Polyline
from statreport.results.record import Number, Record, Value

RiskMethod = Literal["model", "product-limit", "arm baselines"]


class OfGroup(Record):
    """A level of a categorical exposure. Both fields are None for everyone."""

    term: str | None
    level: str | None


class SurvivalGroup(OfGroup):
    n: int
    events: int
    median: Number
    """None, as are its limits, where the curve does not fall to one half, or where events compete."""
    median_lower: Number
    median_upper: Number
    people: int | None = None
    """Where `n` counts intervals, and a column says whose they are."""
    competing: int = 0
    """Cases that ended in a competing event."""
    start: float | None = None
    """Where too few had entered before some time, that time. Curves and medians leave out the events up to it."""
    time: Number = None
    """The person-time, unweighted."""
    rate: Number = None
    """Events for one unit of that time, with any sampling weights. Its limits are exact, or else robust."""
    rate_lower: Number = None
    rate_upper: Number = None


class KaplanMeier(OfGroup):
    """Its values at round times, where they differ from those before, with log-log limits."""

    time: list[float]
    survival: list[Number]
    lower: list[Number]
    upper: list[Number]
    risk_times: list[float]
    """Round times, the same for every group."""
    at_risk: list[int]


class SurvivalAt(OfGroup):
    """The Kaplan-Meier estimate at one of the study's times, with log-log limits."""

    time: float
    survival: Number
    """None outside the group's follow-up, unless the curve had reached 0."""
    lower: Number
    upper: Number


class Incidence(OfGroup):
    """The Aalen-Johansen estimate of the share who have had one kind of event by a time, with log-log limits."""

    cause: str
    competing: bool
    """False for the event itself."""
    time: float
    estimate: Number
    """None outside the group's follow-up."""
    std_error: Number
    lower: Number
    upper: Number


class IncidenceCurve(OfGroup):
    """The same at round times, as in `KaplanMeier`: of the event, or of a competing cause."""

    competing: bool
    cause: str | None = None
    """As in `Incidence`. Without one, a competing curve is of all such causes together."""
    time: list[float]
    estimate: list[Number]
    lower: list[Number]
    upper: list[Number]
    risk_times: list[float]
    at_risk: list[int]


class CompetingCause(Record):
    column: str | None
    values: list[str]
    """Those of the column that it stands for. There is no column where a condition on several picks its rows."""
    events: int
    adjusted: bool
    """Whether it had enough events for a model with the predictors. If not, it has a baseline hazard alone."""


class Unfollowed(Record):
    """A group that has no risk by a time, since that lies outside its own follow-up."""

    term: str
    value: Value
    time: float
    first: float
    last: float


class TimeToEvent(Record):
    """What was decided about follow-up, and how it ended."""

    competing: str
    """As the option of that name: a condition, or "none"."""
    causes: list[CompetingCause] = []
    risk_method: RiskMethod = "model"
    """A trial's risks are Kaplan-Meier's or Aalen-Johansen's, or with covariates have a baseline for each arm."""
    merged_strata: bool = False
    """Whether strata too small for a baseline in each arm were taken together."""
    risk_start: float | None = None
    """As the `start` of a `SurvivalGroup`."""
    unfollowed: list[Unfollowed] = []
    censoring_by: str | None = None
    """In a model of the subdistribution, the predictor whose groups each have a curve of censoring."""
    calendar: bool = False
    """Whether the time scale is the calendar, which has no curves, medians or risks."""


class SchoenfeldResiduals(Record):
    """Of one coefficient, scaled so that they scatter about its value at each time."""

    term: str
    level: str | None
    estimate: float
    residuals: Polyline
    trend: Polyline
    lower: list[Number] = []
    upper: list[Number] = []
    """Of the trend."""
