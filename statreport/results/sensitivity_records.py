"""The exposure's estimate under other choices than those of the main analysis."""

from statreport.results.adoption_records import Adoption
from statreport.results.data_records import FlowStep
from statreport.results.description import FittedModel
from statreport.results.estimate_records import Compared, Effect, Estimate
from statreport.results.random_records import MixedSummary, RandomComponent
from statreport.results.record import Number, Record, Settings
from statreport.results.two_period_records import TwoPeriodLayout


class OfAnAnalysis(Record):
    name: str


class SensitivityEstimate(Estimate, Compared, OfAnAnalysis):
    """Already multiplied by its step."""

    stratum: Settings = {}
    n: int
    measure: str
    """As in "odds ratio"."""
    ratio: Number = None
    comparable: bool
    """Whether the main analysis estimates the same: by its measure, outcome and comparison."""
    agrees: bool | None = None
    """It lies inside the main interval. None if that cannot be told."""

    def compares_as(self, other: Effect) -> bool:
        fields = ("outcome", "term", "kind", "value", "against", "stratum")
        return all(getattr(self, name) == getattr(other, name) for name in fields)

    def lies_within(self, main: Effect) -> bool | None:
        if self.estimate is None or main.lower is None or main.upper is None:
            return None
        return main.lower <= self.estimate <= main.upper


def side_of(estimate: Estimate) -> int | None:
    """Where its interval lies: -1 below the null, 0 across it and 1 above it; None without one."""
    if estimate.lower is None and estimate.upper is None:
        return None
    if estimate.lower is not None and estimate.lower > 0:
        return 1
    return -1 if estimate.upper is not None and estimate.upper < 0 else 0


class SensitivityAnalysis(Record):
    name: str
    changes: list[str]
    """The options in which it departs from the main analysis."""
    flow: list[FlowStep]
    model: FittedModel
    terms: list[list[str]] = []
    """The factors of each, without the intercept."""
    random: list[RandomComponent] = []
    mixed: MixedSummary | None = None
    absorbed: list[list[str]] = []
    """The columns of each absorbed effect."""
    strata: list[str] = []
    adoption: Adoption | None = None
    """If it has one, its estimate of the exposure is that, and not the regression's."""
    two_periods: TwoPeriodLayout | None = None
    """If it has one, its estimate is that difference in differences."""


class SensitivityRecord(Record):
    sensitivity: list[SensitivityEstimate] = []
    sensitivity_analyses: list[SensitivityAnalysis] = []
