"""How alike a propensity score made the groups, and how strong a confounder it would take to explain a result."""

from typing import Literal

from statreport.results.record import Number, Record

BALANCED = 0.1
"""The largest absolute standardised difference that counts as balance."""
FAR_APART = 0.25
"""Beyond it, what is left is called substantial."""


def balance_decimals(difference: float) -> int:
    """Three where two would hide that it is past the limit."""
    return 3 if BALANCED < abs(difference) < BALANCED + 0.005 else 2


class Balance(Record):
    """A number's mean, or a level's share, before and after weighting or matching. Imputed sets are averaged."""

    term: str
    level: str | None
    exposed_before: Number
    unexposed_before: Number
    exposed_after: Number
    unexposed_after: Number
    before: Number
    after: Number
    """These two are the exposed less the others, over the pooled SD before."""
    sd: Number
    is_date: bool = False
    lower_code: Number = None
    upper_code: Number = None
    """The values of a number that has only two, such as 0 and 1."""


class BalancedGroup(Record):
    """One of the exposure's two, the unexposed first."""

    level: str
    n: int
    """Before any matching."""
    effective_size: float
    """Under matching, the number matched."""
    largest_weight: float
    """Over the mean of its group."""
    outside: int
    """Those whose score is beyond the range of the other group's."""


class OverlapBin(Record):
    """The share of each group whose score lies between two round values."""

    start: float
    end: float
    exposed_before: float
    unexposed_before: float
    exposed_after: float
    unexposed_after: float


class BalanceRecord(Record):
    balance: list[Balance] = []
    balanced_groups: list[BalancedGroup] = []
    overlap: list[OverlapBin] = []
    matched_pairs: list[int] = []
    """Under matching, how many there were in each imputed set, or in the only set."""


Conversion = Literal["none", "rare", "taken as rare", "square root", "common hazard", "standardised difference"]


class EValue(Record):
    outcome: str
    term: str
    level: str | None
    effect: int
    """Its place among the model's effects."""
    conversion: Conversion
    """How the estimate became a risk ratio."""
    risk_ratio: Number
    estimate: Number
    limit: Number
    """For the confidence limit nearer the null; 1 where the interval includes it."""


class EValuesRecord(Record):
    e_values: list[EValue] = []
