"""What the cross-check is given: a problem, and the answer that we report."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True, kw_only=True)
class Observations:
    """The data of a claim. Each array has an entry for every row."""

    read_columns: Callable[[Array], Array]
    """The raw columns of some rows, (rows, columns). A large design is never held whole."""
    outcome: Array
    """Numbers, or classes coded from 0, the baseline."""
    weights: Array
    """Zero for a row that is not in this model."""
    offset: Array | None = None
    times: Array | None = None
    """(rows, 1 or 2): the stop, after any start."""
    competing: Array | None = None
    """The rows that ended in a competing event, where those stay at risk."""
    censored: Array | None = None
    """Beside those, the rows that were lost. Any other without an event has it in another period's stratum."""
    censoring_groups: Array | None = None
    """Within a stratum, the rows that share a curve of censoring."""
    case_weights: Array | None = None
    """What one case of each row weighs, where weights do not count cases."""
    copies: Array | None = None
    """In matched sets, the members that each row stands for. The rest of its weight is that of its whole set."""
    strata: Array | None = None
    """Rows that share a term of the likelihood, and so are evaluated together."""
    together: Array | None = None
    """Wider groups than those, which are not to be split either."""
    effects: Sequence[Array] = ()
    """The level codes of each absorbed effect."""
    effects_multiply: bool = False
    """Whether those multiply a Poisson mean. Otherwise they add to a linear one."""


@dataclass(frozen=True, kw_only=True)
class StatedPenalty:
    alpha: float
    l1_ratio: float
    standardize: bool
    penalize_intercept: bool


@dataclass(frozen=True, kw_only=True)
class StatedCorrelation:
    """A working correlation, and the working variance's α if that is a negative binomial's."""

    structure: str
    visits: Array
    """Each row's, coded from 0."""
    occasions: int
    values: Array
    """One; or if it is unstructured, the square of all visits row by row, with zeros but above the diagonal."""
    held: bool
    """Whether it is to be taken as given."""
    overdispersion: float


@dataclass(frozen=True, kw_only=True)
class StatedVisits:
    """An unstructured covariance of each cluster's visits."""

    codes: Array
    covariance: Array


@dataclass(frozen=True, kw_only=True)
class StatedRandomTerm:
    codes: Array
    columns: Array
    """Raw, (effects, rows)."""
    covariance: Array


@dataclass(frozen=True, kw_only=True)
class StatedModel:
    """Its parameters are each vector of coefficients in turn, and then the extra ones."""

    family: str
    columns: int
    intercept: bool
    """Whether the first column is all ones."""
    vectors: int
    extra_parameters: int = 0
    """The parameters that multiply no column, such as thresholds."""
    redundant: int = 0
    """The parameters that the likelihood ignores. The peer holds them at zero in working coordinates."""
    held: Sequence[int] = ()
    """The places of the coefficients that are zero because a part of the model lacks their term."""
    penalty: StatedPenalty | None = None
    correlation: StatedCorrelation | None = None
    visits: StatedVisits | None = None
    random: Sequence[StatedRandomTerm] = ()
    residual_variance: float | None = None
    """Of a linear model with `random` terms."""
    instruments: int = 0
    """The columns of a first stage, which the observations then give after the model's own."""
    absorbed: int = 0
    """The further parameters of absorbed effects, which the cross-check counts for itself."""
    nested: int = 0
    """How many of the `absorbed` belong to effects that are nested in the clusters."""

    @property
    def size(self) -> int:
        return self.vectors * self.columns + self.extra_parameters


@dataclass(frozen=True, kw_only=True)
class StatedScore:
    """A propensity score. Under matching, its rows are those from before any was left out."""

    columns: Array
    """Raw, (rows, columns), the constant first."""
    exposed: Array
    sampled: Array
    """Any sampling weights."""
    logits: Array
    estimand: str | None
    pairs: Array | None
    """(pairs, 2): the exposed row, and its match."""
    within: Array | None
    """The code of each row's subgroup, if pairs were kept within those."""


@dataclass(frozen=True, kw_only=True)
class StatedSampling:
    frequency: bool
    """Whether the weights count cases."""
    clusters: Array | None
    """Each row's cluster, coded from 0."""
    covariance: Literal["model", "hc0", "hc1", "hc3", "jackknife", "scaled"]
    second_clusters: Array | None = None
    units: int | None = None
    """The number of all clusters, if the claim holds only some."""
    of_rows: bool = False
    """Whether the independent units are the data's rows. Under cbind(), `clusters` joins the two halves of each."""
    repeats: Array | None = None
    """Under cbind() with frequency weights, how many alike rows of the data each stands for."""
    unequal: bool = False
    """Whether the weights are sampling weights."""
    counts: bool = False
    """Whether each of the data's rows is a count, whose variance the model may understate."""
    scale: float | None = None
    """The factor on the model's variances, if it comes from a larger model, whose own check covers it."""
    survey_strata: Array | None = None
    """In a survey, the stratum of every cluster that was drawn, whether or not it holds any of the rows."""

    @property
    def ways(self) -> list[Array]:
        return [codes for codes in (self.clusters, self.second_clusters) if codes is not None]


@dataclass(frozen=True, kw_only=True)
class ProfileLimits:
    confidence: float
    lower: Array
    upper: Array


@dataclass(frozen=True, kw_only=True)
class Resample:
    counts: Array
    """How many cases of each row were drawn."""
    share: float
    """Its size as a share of the data's, by which a penalty is multiplied."""
    parameters: Array
    observations: Observations | None = None
    """The resample's own, where more than the weights differ from the claim's."""


@dataclass(frozen=True, kw_only=True)
class Reported:
    """Estimates, errors and limits are of each parameter and then each contrast, with NaN where none is reported."""

    contrasts: Array
    """(contrasts, parameters)"""
    estimates: Array
    std_errors: Array
    profile: ProfileLimits | None
    log_likelihood: float | None
    predictions: Array | None
    """(modelled classes, rows). An estimator without a likelihood claims neither of these two."""
    resamples: Sequence[Resample]

    @classmethod
    def only(cls, parameters: Array) -> Self:
        """Where the cross-check is to start from, when it is asked for an answer and no verdict."""
        unknown = np.full(len(parameters), np.nan)
        return cls(
            contrasts=np.zeros((0, len(parameters))),
            estimates=parameters,
            std_errors=unknown,
            profile=None,
            log_likelihood=None,
            predictions=None,
            resamples=[],
        )

    @property
    def parameters(self) -> Array:
        return self.estimates[: self.contrasts.shape[1]]


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A problem in plain arrays, and what statreport reports of it."""

    observations: Observations
    model: StatedModel
    sampling: StatedSampling
    reported: Reported
    score: StatedScore | None = None

    @property
    def cases(self) -> float:
        weights = self.observations.weights
        return float(weights.sum() if self.sampling.frequency else (weights > 0).sum())

    def weights_in(self, resample: Resample) -> Array:
        weights = self.observations.weights
        case_weights = (weights > 0).astype(float) if self.sampling.frequency else weights
        return resample.counts * case_weights
