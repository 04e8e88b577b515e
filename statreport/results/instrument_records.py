"""What the instruments of two-stage least squares show."""

from typing import Literal

from statreport.results.estimate_records import Estimate
from statreport.results.record import Number, Record

RELIABLE_F = 104.7
"""From here up, Wald's 5% test keeps its size whatever the confounding (Lee, McCrary, Moreira and Porter)."""


class InstrumentCoefficient(Estimate):
    term: str
    level: str | None


class FirstStageBins(Record):
    """Means within bins of `x`. Both have the controls and any absorbed effects regressed out."""

    x: list[float]
    """The only instrument's column; or of several, the fit from them."""
    y: list[float]
    slope: float


class FirstStage(Record):
    """Of one instrumented column."""

    term: str
    level: str | None
    f: Number
    """None if it is `exact`, or there are too few clusters."""
    df: int
    df_denominator: Number
    conditional_f: Number
    """Given any other instrumented columns."""
    exact: bool
    """Whether the instruments and controls determine it."""
    partial_r2: Number
    coefficients: list[InstrumentCoefficient]
    bins: FirstStageBins | None


class Overidentification(Record):
    statistic: Number
    """F where there is a `df_denominator`, and otherwise chi-squared."""
    df: int
    df_denominator: Number
    p_value: float
    method: Literal["Sargan", "Hansen"]


class AndersonRubin(Record):
    """The confidence set of one instrumented coefficient, per raw unit."""

    term: str
    level: str | None
    shape: Literal["interval", "two rays", "whole line", "empty", "pieces"]
    pieces: list[tuple[Number, Number]]
    """None is unbounded."""
    lower: Number
    upper: Number
    """These two are of an interval that holds the estimate."""
    p_value: Number


class Instrumentation(Record):
    instruments: list[str]
    predictors: list[str]
    """Those that are instrumented."""
    needed_f: float
    weak: bool
    """Whether some F is below that, so that the instrumented terms' limits and p-values are Anderson and Rubin's."""


class InstrumentsRecord(Record):
    instrumentation: Instrumentation | None = None
    first_stage: list[FirstStage] = []
    overidentification: Overidentification | None = None
    anderson_rubin: list[AndersonRubin] = []
