"""What the exhibits of observed data show: descriptions, correlations and scatter plots."""

from typing import Literal

from statreport.results.data_records import DescribedVariable
from statreport.results.record import Number, Record


class Population(Record):
    """The rows that are described, and how they were sampled."""

    n: int
    unit: str
    """What `n` counts, in the plural."""
    people: int | None = None
    """How many of the study's unit the rows belong to, where they have several each."""
    weighting: Literal["frequency", "sampling", "trials"] | None = None
    dependence: Literal["clusters", "sets", "trials", "survey"] | None = None
    """What the intervals and tests allow for."""
    cluster: str | list[str] | None = None
    imputed: bool = False
    """Whether the analysis imputed values, which count as missing here."""

    @property
    def cluster_columns(self) -> list[str]:
        return [self.cluster] if isinstance(self.cluster, str) else self.cluster or []


class BinnedValues(Record):
    edges: list[float]
    shares: list[float]
    """A bin holds its lower edge."""


class SummarisedVariable(DescribedVariable):
    n: list[int]
    """The cases with a recorded value."""
    statistics: dict[str, list[Number]] = {}
    """Of a number, those that the exhibit shows among mean, sd, median, q1, q3, min, max, lower and upper."""
    histogram: BinnedValues | None = None
    """Of a number in a figure without groups."""


class Measured(Record):
    """A column as a number."""

    name: str
    level: str | None
    """Of a column with two levels, the one that counts as 1."""
    coded: bool
    """Whether ordered levels count as their codes."""
    n: int
    mean: Number
    sd: Number


class Correlation(Record):
    first: str
    second: str
    n: int
    r: Number
    p_value: Number


class FittedLine(Record):
    """Of one group: its least-squares line with a pointwise band, and its marks."""

    n: int
    intercept: Number
    slope: Number
    slope_lower: Number
    slope_upper: Number
    grid: list[float]
    lower: list[Number]
    upper: list[Number]
    x: list[float]
    y: list[float]
    """The bins' means; or the rows' own values, in ascending order."""


class Observed(Record):
    """One exhibit's numbers. It has `variables`; or `columns`, with either `correlations` or `lines`."""

    analysis: str | None
    """The one whose rows these are, unless it is the main one."""
    population: Population
    by: list[str] = []
    levels: list[list[str]] = []
    """Of each column of `by`, in order."""
    groups: list[list[str]] = []
    """Each is a level of every column of `by`."""
    n: list[int]
    """For everyone, and then for each group."""
    variables: list[SummarisedVariable] = []
    columns: list[Measured] = []
    correlations: list[Correlation] = []
    lines: list[FittedLine] = []
    """One for each group; or without groups, one for everyone."""
