"""What a model is, and how it was fitted."""

from typing import Literal

from statreport.results.capabilities import Capability
from statreport.results.check_records import Convergence, CrossCheck
from statreport.results.correlation_records import WorkingCorrelation
from statreport.results.data_records import Provenance
from statreport.results.imputation_records import Imputation
from statreport.results.measure import Measure
from statreport.results.performance_records import Metric
from statreport.results.prediction_records import StoredModel
from statreport.results.record import Number, Record


class Absorbed(Record):
    """An effect that the model absorbed."""

    columns: list[str]
    levels: int
    nested: bool
    """Whether each level lies within one cluster."""
    years: list[int] = []
    """The first and the last level, if they could be consecutive calendar years."""


class Logarithm(Record):
    of: str
    base: float


class OutcomeSummary(Record):
    outcome: str
    n: int
    event: str | None
    logarithm: Logarithm | None = None
    mean: Number = None
    sd: Number = None
    classes: list[str] = []
    """The baseline first, as in `counts` and `shares`."""
    order: list[str] = []
    declared_order: bool = False
    """If so, `order` is shown as it stands."""
    counts: list[int] = []
    shares: list[float] = []
    trials: bool = False
    """Whether rows held events of several trials, which `n` counts."""
    events: Number = None
    time: Number = None
    rate: Number = None
    """These three are as in a `Group`."""
    time_name: str | None = None
    """The variable that holds the person-time, or the time at which follow-up ends."""
    entry_name: str | None = None
    """The variable that holds the time at which a row's follow-up starts, if that is not zero for all."""
    late_entry: bool = False
    """Whether each row with such a start is all of someone's follow-up."""
    people: int | None = None
    """Otherwise, how many the intervals belong to, if a column says."""
    follow_up: Number = None
    """Its median from entry, by the reverse Kaplan-Meier method."""
    longest_follow_up: Number = None
    sets: int | None = None
    uninformative_sets: int | None = None
    metrics: dict[str, Metric] = {}

    @property
    def in_intervals(self) -> bool:
        """Whether people may have several rows, and so change their group."""
        return bool(self.entry_name) and not self.late_entry


class BootstrapSummary(Record):
    replicates: int
    method: str
    seed: int
    widening: float = 1.0
    """Under the covariances "jackknife" and "scaled", each estimate has its own instead."""
    performance: Literal["out-of-bag", "own resamples"] = "own resamples"
    """Where the intervals of performance come from. Release 0.1.0 scored each refit on its own resample."""
    scored: int | None = None
    """The first so many resamples serve those intervals, and optimism. In release 0.1.0, all did."""
    simulated: bool = False
    """Whether resamples were new outcomes from the fitted model, rather than draws of the units."""
    poisson: bool = False
    """Whether each unit had a Poisson count of its own, so that a resample's size varied."""
    unit: str
    units: int
    drawn: int
    separated: int
    lacking: int
    failed: int


class SurveySummary(Record):
    strata: int
    units: int
    """These two count those that hold analysed rows."""
    degrees: int
    lonely: int
    """Strata in which a single unit was drawn."""
    design_strata: int
    design_units: int


class FittedModel(Record):
    """What is stored of every analysis."""

    formula: str
    family: str
    measure: Measure
    n: int
    baseline: str | None
    exposure: str | None
    outcomes: list[OutcomeSummary]
    penalty: str | None
    alpha: float | None
    interval: Literal["t", "wald", "profile"] | None
    covariance: str
    robust: bool
    cluster: str | None = None
    """The column, whether it was given or chosen."""
    clusters: int | None
    second_cluster: str | None = None
    """Under two-way clusters, the other column."""
    second_clusters: int | None = None
    pairs_cross_clusters: bool = False
    """Under matching, whether the errors are two-way, by cluster and by pair."""
    working_correlation: list[WorkingCorrelation] = []
    """Under GEE, that of each outcome."""
    error_scale: float | None = None
    """Under the covariance "scaled", the factor on the model's variances."""
    survey: SurveySummary | None = None
    imputation: Imputation | None = None
    crosscheck: CrossCheck

    @property
    def overall_measure(self) -> Measure:
        """Of a model with a zero part, that of its overall means; otherwise its own."""
        if Capability.ZERO_PART not in self.measure.offers:
            return self.measure
        name = "rate ratio" if self.outcomes[0].time is not None else "ratio of means"
        return self.measure.reworded(name=name, short=name, plural=name.replace("ratio", "ratios"), caveat="")

    @property
    def cluster_option(self) -> str | list[str] | None:
        return [self.cluster, self.second_cluster] if self.cluster and self.second_cluster else self.cluster

    @property
    def two_way(self) -> bool:
        return bool(self.second_clusters) or self.pairs_cross_clusters

    @property
    def cluster_counts(self) -> list[int]:
        return [count for count in (self.clusters, self.second_clusters) if count]


class ModelDescription(FittedModel):
    """Of one of the study's models."""

    name: str
    data: Provenance | None = None
    """Where it has other rows than the main model."""
    event: str | None
    intercept: bool
    knots: dict[str, list[float]]
    offsets: list[str] = []
    """As written inside offset()."""
    strata: list[str] = []
    """The variables inside strata()."""
    absorbed: list[Absorbed] = []
    l1_ratio: float | None
    standardize: bool
    penalize_intercept: bool
    cluster_test: Literal["score", "wald"] | None = None
    solver: str | None
    iterations: int | None
    convergence: Convergence | None
    """These three are of a likelihood."""
    bootstrap: BootstrapSummary | None
    stored: StoredModel
