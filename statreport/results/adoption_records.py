"""An exposure that units adopt and keep. Estimates are average gaps from what the untreated rows predict."""

from statreport.results.estimate_records import BootstrapLimits, Compared, Estimate, SignificanceStatistic
from statreport.results.record import Number, Record, Value


class AverageGap(Estimate):
    """It has no error where it rests on one cluster, of adopters or of those that they are compared with."""

    df: Number = None
    n: int
    """The cases that are averaged."""
    adopters: int
    """The units that they belong to."""


class EventPeriod(AverageGap):
    period: int
    """Counted in the data's periods. 0 is the first treated one."""


class EarlierTest(SignificanceStatistic):
    """That the gaps of all the event study's earlier periods are zero. Without a statistic, it is Bonferroni's."""

    df: int
    p_value: Number


class Adoption(BootstrapLimits, AverageGap):
    term: str
    value: Value
    """What units change to."""
    against: Value
    unit: list[str]
    """The columns that identify one."""
    period: str
    step: Number
    """Between periods that are evenly spaced numbers."""
    cluster: list[str]
    clusters: int
    staggered: bool
    """Whether treated units serve the regression as controls."""
    dates: list[str]
    """The periods in which some unit was first treated."""
    units: int
    never_treated: int
    always_treated: int
    switched_back: int
    """Units whose rows are left out from their return to `against`."""
    undated: int
    """Adopters that were not seen in the period before their first treated one. The event study lacks them."""
    uncompared_periods: list[str]
    """Those with no untreated unit."""
    left_out: int
    """Treated cases that are not averaged, for any reason."""
    regression: Estimate
    """The regression's own estimate of `value` against `against`."""
    earlier_test: EarlierTest | None = None

    def as_of(self, row: Compared, estimate: Estimate) -> dict[str, object]:
        """The fields of one of its estimates, for a row that may compare the two values the other way round."""
        fields = turned(estimate, 1 if row.value == self.value else -1)
        return {name: value for name, value in fields.items() if name in type(row).model_fields}


def turned(estimate: Estimate, factor: float) -> dict[str, object]:
    """Its fields, and any of a bootstrap, for a comparison that is `factor` times its own."""
    fields = {name: getattr(estimate, name) for name in Estimate.model_fields}
    if isinstance(estimate, BootstrapLimits):
        fields |= {name: getattr(estimate, name) for name in BootstrapLimits.model_fields}
    other_side = {"lower": "upper", "upper": "lower"} if factor < 0 else {}
    scaled = {}
    for name, value in fields.items():
        if isinstance(value, float) and name != "p_value":
            value *= abs(factor) if name.endswith("error") else factor
        scaled["_".join(other_side.get(word, word) for word in name.split("_"))] = value
    return scaled


class AdoptionRecord(Record):
    adoption: Adoption | None = None
    event_study: list[EventPeriod] = []
