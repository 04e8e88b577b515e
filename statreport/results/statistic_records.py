"""The tests that a style quotes with their statistics, beyond those of every report."""

from typing import Literal

from statreport.results.estimate_records import SignificanceStatistic, TermTest
from statreport.results.record import Number, Record


class ModelTest(SignificanceStatistic):
    """That every coefficient is zero which a smaller model lacks."""

    outcome: str | None
    """None for a test across classes."""
    df: int
    p_value: Number


class MarginalMean(Record):
    """The linear predictor at a level, with other categories' levels weighted equally and numbers at their means."""

    outcome: str
    term: str
    level: str
    estimate: float
    std_error: float


class AverageSlope(Record):
    """Of a number inside an interaction, averaged likewise."""

    outcome: str
    term: str
    estimate: float
    lower: Number = None
    upper: Number = None


class Probe(Record):
    """The three values of a numeric moderator at which simple effects were taken, where they have names."""

    term: str
    at: Literal["one sd", "quartiles"]
    values: list[float]


class StatisticsRecord(Record):
    omnibus: list[ModelTest] = []
    """Against the model without predictors."""
    increments: list[ModelTest] = []
    """Against the model written before this one, if that is nested in it and has its rows."""
    main_effects: list[TermTest] = []
    """Type III tests of the terms inside interactions."""
    marginal_means: list[MarginalMean] = []
    average_slopes: list[AverageSlope] = []
    probes: list[Probe] = []
    coefficient_statistics: list[SignificanceStatistic] = []
    """For each of `coefficients`, in order, the statistic behind its p-value: a χ², or the square of its t or z."""
    effect_statistics: list[SignificanceStatistic] = []
    """The same for each of `effects`."""
    effect_sizes: list[Number] = []
    """For each of `effects` that compares independent groups' means, Cohen's d by the residual standard deviation."""
    zero_statistics: list[SignificanceStatistic] = []
    """The same for each of `zero_coefficients`."""
