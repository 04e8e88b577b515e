"""The effect on each of a study's outcomes, side by side."""

from typing import Literal

from statreport.results.estimate_records import Compared, Estimate
from statreport.results.record import Number, Settings, Value
from statreport.results.sensitivity_records import OfAnAnalysis

OutcomeRole = Literal["primary", "secondary", "harm"]


class OutcomeEstimate(Estimate, Compared, OfAnAnalysis):
    """On the link's scale, and already multiplied by its step."""

    role: OutcomeRole
    stratum: Settings = {}
    n: int
    measure: str
    """As in "odds ratio"."""
    ratio: Number = None
    tested: Literal["comparison", "overall"] = "comparison"
    """Whether Holm's method takes this row's test, or that of its predictor as a whole."""
    p_overall: Number = None
    """Of its predictor as a whole."""
    p_holm: Number = None
    """Adjusted for the `tests` of its role."""
    tests: int = 0
    visit: Value = None
    """Where the exposure's effect differs by visit, the one that this row is of: the last."""
