"""The long tables of estimates. Rows are named by outcome, term and level."""

from typing import Literal

from statreport.results.record import Number, Record, Settings, Value

Status = Literal["estimated", "shrunk", "separated", "collinear", "no data", "reference"]
BootstrapStatus = Literal["estimated", "unbounded", "missing", "not run"]
TermStatus = Literal["tested", "in an interaction", "shrunk", "not estimable"]
SignificanceKind = Literal[
    "F",
    "Wald",
    "Wald F",
    "adjusted Wald",
    "pooled Wald",
    "Rao-Scott",
    "score",
    "Anderson-Rubin",
    "likelihood-ratio",
    "penalised likelihood-ratio",
    "likelihood-ratio or robust score",
]
"""Plain "F" is that of an analysis of variance, and "Wald F" the one that joint_test = "wald" asks for."""
EffectKind = Literal["level", "step", "contrast"]
"""A level against its reference, a step of a number, or one value of a curve against another."""
ShownAt = Literal["centiles", "scale", "chosen"]
"""Where a curve is tabulated: at centiles, at every value of a short scale, or at the author's values."""
RiskInterval = Literal["bootstrap", "delta", "score", "effective score", "anderson-rubin"]
"""The scores are Wilson's, Newcombe's and Koopman's: of counts, or of effective sample sizes."""


class Named(Record):
    outcome: str
    """In a model of classes, the class."""
    term: str
    level: str | None


class Estimate(Record):
    """On the linear predictor's scale."""

    estimate: Number = None
    std_error: Number = None
    lower: Number = None
    upper: Number = None
    p_value: Number = None
    status: Status


class BootstrapLimits(Record):
    """A limit that is None is unbounded if the status says so. The errors are Monte Carlo standard errors."""

    bootstrap_lower: Number = None
    bootstrap_upper: Number = None
    bootstrap_lower_error: Number = None
    bootstrap_upper_error: Number = None
    bootstrap_status: BootstrapStatus = "not run"


class Scaled(Record):
    ratio: Number = None
    per: float = 1.0
    standardized: Number = None


class Coefficient(BootstrapLimits, Scaled, Estimate, Named):
    """Per raw unit."""

    df: Number = None
    """The degrees of freedom of its t, in a model of repeated or nested rows."""
    crude_estimate: Number = None
    standardized_lower: Number = None
    standardized_upper: Number = None
    ranked_first: Number = None
    selected: Number = None
    rank: int | None = None
    resamples_infinite: int | None = None
    resamples_missing: int | None = None
    p_holm: Number = None
    fmi: Number = None
    """Under imputation, the fraction of missing information."""


class Compared(Named):
    kind: EffectKind
    value: Value
    """The level or value that is compared; for a step, its size."""
    against: Value


class Group(Record):
    """What was observed in some rows."""

    n: int | None = None
    mean: Number = None
    sd: Number = None
    counts: list[int] | None = None
    """Of each class, the baseline first."""
    shares: list[float] | None = None
    events: Number = None
    """The sum of a count, unweighted."""
    time: Number = None
    """The person-time, unweighted."""
    rate: Number = None
    """Events for one unit of that time, with any sampling weights."""


class WithinStratum(Compared):
    stratum: Settings
    crude: Estimate | None = None


class Effect(BootstrapLimits, Estimate, Group, WithinStratum):
    """A row of the main table, already multiplied by its step."""

    p_holm: Number = None
    complete_rows: Estimate | None = None
    """Under imputation, the same from the rows that needed none."""


class Histogram(BootstrapLimits, Record):
    """The bootstrap distribution of an effect."""

    outcome: str
    term: str
    kind: EffectKind
    value: Value
    against: Value
    stratum: Settings
    estimate: float
    low: float
    high: float
    counts: list[int]


class Threshold(Record):
    """Between two neighbouring classes of an ordered outcome: logit P(y <= below) = estimate - x.w."""

    below: str
    above: str
    estimate: Number
    std_error: Number
    lower: Number
    upper: Number


class Trend(Record):
    by: Literal["median", "rank"]
    scores: dict[str, float]
    """Of each level."""
    slope: Number = None
    """For one unit of the score. A model of classes has no single one."""


class SignificanceStatistic(Record):
    statistic: Number = None
    """F where there is a `df_denominator` or the method is "Wald F", and otherwise chi-squared."""
    df_denominator: Number = None
    """None where they are infinite."""
    method: SignificanceKind | None = None

    @property
    def is_f(self) -> bool:
        return self.df_denominator is not None or self.method == "Wald F"


class TermTest(SignificanceStatistic):
    outcome: str | None
    """None for a test across classes."""
    term: str
    p_value: Number
    status: TermStatus
    df: int
    gvif: Number
    predictors: list[str]
    """Those that an interaction crosses."""
    p_holm: Number = None
    proportional_p: Number = None
    """Of the test that its effect is the same at every threshold, or at every time."""
    trend_p: Number = None
    trend: Trend | None = None
    partial_eta2: Number = None
    """In least squares, the share of the residual sum of squares without the term that the term removes."""


class PredictorTest(SignificanceStatistic):
    """Of a predictor as a whole, with its curves and interactions."""

    outcome: str | None
    term: str
    kind: EffectKind
    modifiers: list[str]
    held: Settings
    relative_to: Settings = {}
    """Where absorbed effects take its own effect: the stratum whose comparison is subtracted from every other's."""
    shown_at: ShownAt = "centiles"
    scale_ends: list[float] = []
    """The lowest and highest of a number that takes a few consecutive whole values, as a rating does."""
    repeated: bool = False
    """Whether it is a category that varies within people, or within the clusters of a balanced design."""
    nonlinear_p: Number
    p_value: Number
    df: int
    p_holm: Number = None
    size: Number = None
    """Standardised, of all its coefficients together. The next three are as for a coefficient, but by this size."""
    rank: int | None = None
    ranked_first: Number = None
    selected: Number = None

    @property
    def is_at_centiles(self) -> bool:
        return self.kind == "contrast" and self.shown_at == "centiles"


class Risk(Compared):
    """The average prediction when every row has this value; under a step, None stands for the rows as observed.

    The measure says what is predicted: a probability, a rate or a mean count.
    """

    time: float | None = None
    """For survival, the time by which it is the risk."""
    interval: RiskInterval | None
    unadjusted: bool = False
    """Whether it is the observed risk, because the model, which adjusts for more, gave none."""
    beyond: float = 0.0
    """The share of rows that a step takes past the largest observed value."""
    risk: Number
    risk_lower: Number
    risk_upper: Number


class RiskContrast(Risk):
    reference_risk: Number
    risk_difference: Number
    risk_difference_lower: Number
    risk_difference_upper: Number
    risk_ratio: Number
    """None where the reference's risk is zero. A limit that is None beside one that is not is unbounded."""
    risk_ratio_lower: Number
    risk_ratio_upper: Number
    p_value: Number = None
    """With score intervals, of the test that the ratio's inverts."""
    log_ratio: Estimate | None = None
    """Where no coefficient gives the ratio, as in a model of two parts: its logarithm, tested by the delta method."""
    nnt: Number = None
    """In a trial, the number needed to treat. It is positive; the risk difference has the sign."""
    nnt_lower: Number = None
    nnt_upper: Number = None
    """None where the interval of the difference reaches zero."""
    nnt_opposite: Number = None
    """Where that interval crosses zero, the least number needed to treat for the opposite effect."""


class Band(Record):
    """A line along a predictor, with pointwise limits."""

    outcome: str
    term: str
    x: list[Value]
    y: list[Number]
    lower: list[Number]
    upper: list[Number]


class Shape(Band):
    """The linear predictor along a number, against one value of it."""

    stratum: Settings
    against: Value
    turns: list[float] = []
    """Where the line has a peak or a trough."""
    clear_sides: list[bool] = []
    """With one turn, whether the line's first and its last end differ from it by their intervals."""


class RiskCurve(Band):
    time: float | None = None
    sampled: int | None
    """The rows that it is averaged over, if not all."""


CurveStatus = Literal["estimated", "unbounded", "shrunk", "not estimable", "case-control"]


class ResponseCurve(Record):
    outcome: str
    term: str
    location: Number
    location_lower: Number
    location_upper: Number
    scale: Number
    scale_lower: Number
    scale_upper: Number
    status: CurveStatus
    scale_status: CurveStatus
