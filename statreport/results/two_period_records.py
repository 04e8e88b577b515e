"""A difference in differences of two groups and two periods."""

from statreport.results.estimate_records import Effect, Estimate, Group
from statreport.results.record import Record, Value


class TwoPeriodLayout(Record):
    group: str
    period: str
    product: str | None
    """The column that marks the treated group in the later period, if the formula has it for their interaction."""
    groups: list[Value]
    """The comparison group, and then the treated one."""
    periods: list[Value]
    """The earlier, and then the later."""


class TwoPeriods(TwoPeriodLayout):
    term: str
    """That of the coefficient."""
    effect: Effect
    """The treated group's change less the other's, under the exposure's name."""
    cells: list[list[Group]]
    """As observed, by group and then by period."""
    changes: list[Estimate] = []
    """Of each group, without controls or fixed effects, as the next two are."""
    gaps: list[Estimate] = []
    """Between the groups, in each period."""
    unadjusted: Estimate | None = None


class TwoPeriodsRecord(Record):
    two_periods: TwoPeriods | None = None
