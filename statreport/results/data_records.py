"""Which rows were analysed, and what they were like."""

from typing import Literal

from statreport.results.record import Number, Record, Value


class Reading(Record):
    format: str
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    file: str | None = None
    files: int | None = None
    """How many there were, if `file` is a folder."""
    folder_columns: list[str] | None = None
    """Those that the names of its subfolders gave."""
    century: int | None = None
    """The first of the hundred years in which years of two digits were placed, if there were any."""


class FlowStep(Record):
    reason: str
    kind: Literal["rule", "missing", "weight", "singleton", "zeros", "outcome", "unmatched"]
    removed: int
    left: int
    rule: str | None = None


class Arm(Record):
    level: str
    rows: int
    """In the data."""
    removed: list[int]
    """At each step of the flow."""
    people: int | None = None
    """In the data, where a row is one of a person's visits."""
    people_analysed: int | None = None
    clusters: int | None = None
    """Among the analysed rows, where every cluster lies within one arm."""


class Crossover(Record):
    """Of a trial whose exposure varies within people, among the analysed rows."""

    factors: list[str]
    """The exposure, and any that it is crossed with in most people."""
    conditions: int
    """The combinations of their levels."""
    who: str
    people: int
    complete: int
    """The people who were observed under every condition."""


class Provenance(Record):
    sha256: str
    reading: Reading
    rows: int
    analysed: int
    flow: list[FlowStep]
    missing: dict[str, int]
    """Among the rows that no rule excluded."""
    left_out: dict[str, dict[str, int]] = {}
    """For each outcome column of two values, their counts in the rows that missing values removed."""
    a_row_each: bool = False
    """Whether the option select kept one of each person's rows, and so left nobody out."""


class DescribedLevel(Record):
    level: str
    n: list[int]
    share: list[float]


class DescribedVariable(Record):
    """Its lists are for everyone, and then for each group."""

    name: str
    summary: Literal["levels", "mean", "median"]
    levels: list[DescribedLevel] = []
    cells: list[list[Value]] = []
    """The mean and SD, or the median and quartiles."""
    moments: list[Number] = []
    """Beside medians, the mean and SD of everyone."""
    difference: Number
    missing: list[int] = []
    """The cases whose values are missing or were imputed, and are not described; empty if there are none."""
    rows: list[int] = []
    """In a table of people, the rows over which it is described because it varies within them; otherwise empty."""
    people: list[int] = []
    """In a table of rows, the people over whom it is described because it is theirs; otherwise empty."""


class TableOne(Record):
    by: str | None
    groups: list[str]
    n: list[int]
    variables: list[DescribedVariable]
    omitted: int
