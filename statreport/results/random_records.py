"""The random terms of a mixed model. No group's name or effect is here."""

from typing import Literal

from statreport.results.record import Number, Record

Integration = Literal["REML", "ML", "quadrature", "Laplace"]


class RandomComponent(Record):
    """An intercept or a slope that varies between groups."""

    outcome: str
    group: str
    term: str
    sd: Number
    variance: Number
    correlations: dict[str, Number] = {}
    """With each earlier effect of its term. None where either does not vary."""


class Grouping(Record):
    group: str
    columns: list[str]
    levels: int
    smallest: int
    median: float
    largest: int
    """These three count the cases of a group."""
    within: str | None = None
    """The finest other grouping in which it is nested."""


class RandomTest(Record):
    """The likelihood-ratio test of the random effects that a model adds to the one before it."""

    against: str
    statistic: float
    df: int
    p_value: Number
    mixture: bool
    """Whether p allows for the boundary, by a mixture of two χ² distributions."""


class MixedSummary(Record):
    method: Integration
    points: int | None = None
    groupings: list[Grouping]
    crossed: bool
    residual_sd: Number = None
    singular: list[str] = []
    """The groupings in which some combination of the effects has no variance."""
    test: RandomTest | None = None
