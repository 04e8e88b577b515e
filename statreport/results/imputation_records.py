"""What was imputed, and how."""

from typing import Literal

from statreport.results.record import Number, Record, Value

Method = Literal["matching", "logistic", "compatible", "elsewhere"]


class ImputedVariable(Record):
    name: str
    missing: int
    method: Method
    """Predictive mean matching, a logit or multinomial draw, a draw that the analysis model weighs, or not ours."""
    auxiliary: bool
    levels: list[str]
    """Empty for a number."""
    observed: list[Value]
    imputed: list[Value]
    """Each level's share, or the median and quartiles; for imputed values, over all sets."""
    traces: list[list[Number]]
    """For the first few chains, the imputed values' mean in each round; for a category, its last level's share."""


class Imputation(Record):
    sets: int
    rounds: int | None
    """None where the sets were made elsewhere."""
    auxiliary: list[str]
    variables: list[ImputedVariable]
    incomplete: int
    """The analysed cases with an imputed value."""
    without_outcome: int
    """Rows that helped to impute, and were then left out."""
    outcomes: dict[str, dict[str, int]] = {}
    """For each outcome column of two values, their recorded counts in the rows with an imputed value."""
