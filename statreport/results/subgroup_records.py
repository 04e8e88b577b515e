"""The exposure's estimate within subgroups."""

from statreport.results.check_records import CrossCheck
from statreport.results.estimate_records import EffectKind, Estimate, Group, Named
from statreport.results.over_time_records import SubgroupOverTime
from statreport.results.record import Number, Record, Value


class SubgroupEstimate(Estimate, Named):
    """`term` and `level` name the subgroup. The estimate is the exposure's, already multiplied by its step."""

    kind: EffectKind
    value: Value
    against: Value
    n: int
    ratio: Number = None
    interaction_p: Number
    """Of all the exposure's comparisons, across all the levels of the subgroup."""
    observed: Group
    """In the whole subgroup."""
    exposed: Group | None = None
    reference: Group | None = None
    """These two are observed at the two levels that are compared."""


class ExcessRisk(Record):
    """The relative excess risk due to interaction (RERI), from ratios against those who have neither factor."""

    outcome: str
    term: str
    level: str
    against: str
    ratio_exposure: Number
    ratio_subgroup: Number
    ratio_both: Number
    estimate: Number
    lower: Number
    upper: Number


class SubgroupAnalysis(Record):
    term: str
    n: int
    crosscheck: CrossCheck
    reri: list[ExcessRisk] = []
    over_time: list[SubgroupOverTime] = []
    shared_score: list[str] = []
    """The score's variables whose coefficients all subgroups share, since they separate the groups within one."""
    people: dict[str, dict[str, int]] = {}
    """In a trial with several rows a person: how many were analysed, by subgroup and arm."""
    visit: Value = None
    """Where the exposure's effect differs by visit, the one at which the subgroups are compared: the last."""
