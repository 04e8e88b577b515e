"""How a frozen model did on rows that it was not fitted to."""

from typing import Literal

from statreport.results.data_records import Provenance
from statreport.results.performance_records import Metric, Polyline
from statreport.results.record import Number, Record
from statreport.results.survival_records import IncidenceCurve, KaplanMeier

FEWEST_IN_A_SUBGROUP = 10
"""Cases, events and non-events, below which a subgroup has no measures."""


class Agreement(Record):
    """What was observed on average, beside what was predicted."""

    level: str | None = None
    """The class, where the model predicts several."""
    time: float | None = None
    predicted: Number
    observed: Number
    lower: Number
    upper: Number


class Decision(Record):
    """What follows from calling a row positive if its predicted risk is at or above the threshold."""

    outcome: str
    threshold: float
    positive: Number
    """The share of rows that are."""
    sensitivity: Number
    sensitivity_lower: Number
    sensitivity_upper: Number
    specificity: Number
    specificity_lower: Number
    specificity_upper: Number
    ppv: Number
    ppv_lower: Number
    ppv_upper: Number
    npv: Number
    npv_lower: Number
    npv_upper: Number
    net_benefit: Number
    net_benefit_lower: Number
    net_benefit_upper: Number
    net_benefit_all: Number
    """Of calling every row positive."""


class DecisionCurve(Record):
    threshold: list[float]
    net_benefit: list[Number]
    net_benefit_all: list[Number]


class CalibrationCurve(Record):
    """Of the only prediction, or of one class against the rest."""

    level: str | None = None
    smooth: Polyline
    groups: list[Agreement]
    """Of about equal size, by their predictions."""
    roc: Polyline | None = None


class ValidatedOutcome(Record):
    outcome: str
    n: int
    events: int | None = None
    time: float | None = None
    """For survival, the time of the risks behind the AUC, the Brier score, the thresholds and the curves."""
    metrics: dict[str, Metric] = {}
    agreement: list[Agreement] = []


class CaseMix(Record):
    """A number's mean and SD, or a level's share, in the development data and then in the validation data."""

    term: str
    level: str | None = None
    mean: list[float]
    sd: list[Number] = []
    quartiles: list[list[Number]] = []
    """A number's median, and its lower and upper quartiles."""
    n: list[int] = []
    """The cases at a level; or of a number that is only ever 0 or 1, those at 1."""


class ValidatedSubgroup(ValidatedOutcome):
    term: str
    level: str
    too_few: Literal["events", "non-events", "cases", "clusters"] | None = None
    """Why it has no measures."""


class Validation(Record):
    data: Provenance | None
    """Of the validation file; None where the predictions are out-of-fold ones of the study's own rows."""
    n: int
    robust: bool
    """Whether the intervals allow for weights, clusters or a survey's design."""
    metrics: dict[str, Metric]
    """Of the only outcome; empty where there are several."""
    outcomes: list[ValidatedOutcome]
    thresholds: list[Decision] = []
    calibration: list[CalibrationCurve] = []
    decision_curve: DecisionCurve | None = None
    case_mix: list[CaseMix] = []
    follow_up: Number = None
    """Its median, by the reverse Kaplan-Meier method."""
    subgroups: list[ValidatedSubgroup] = []


class RiskGroup(Record):
    group: int
    """From 1, for the lowest prognostic index."""
    n: int
    events: int | None = None
    agreement: list[Agreement] = []
    """By each of the times within the group's follow-up, or of each class."""
    hazard_ratio: Metric | None = None
    """Against the cohort's first group."""


class GroupedCohort(Record):
    cohort: Literal["development", "validation"]
    groups: list[RiskGroup]
    """Those that have any rows."""
    kaplan_meier: list[KaplanMeier] = []
    incidence_curves: list[IncidenceCurve] = []
    """In place of those, where events compete. A curve's level is its group's number."""


class RiskGroups(Record):
    centiles: list[float]
    cuts: list[float]
    """Those centiles of the prognostic index in the development rows. A row at a cut is in the group below it."""
    cohorts: list[GroupedCohort]
    cut_risks: list[float] = []
    """The predicted risk at each cut, where the index alone decides it."""
    cut_time: float | None = None
