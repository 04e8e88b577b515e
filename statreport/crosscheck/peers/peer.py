"""What a family's peer must supply. statsmodels is slow to import, so peers import it where they call it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from statreport.crosscheck.blocks import Block
from statreport.crosscheck.claim import Array, StatedModel


class NoAnswerError(Exception):
    """The cross-check has no such model, or failed at it."""


FAILURES = (NoAnswerError, np.linalg.LinAlgError, ValueError, ArithmeticError)


@dataclass(frozen=True, kw_only=True)
class Yardsticks:
    """The sizes against which differences are measured."""

    predictor: float
    """The standard error of a linear predictor that rested on one case."""
    curvature: float
    """About the information in one case."""
    prediction: float
    magnitude: float
    """The largest number that a linear predictor is subtracted from, which limits its digits."""
    relative: bool = False
    """Whether a prediction above that unit is measured against itself, as under a log link."""


@dataclass(frozen=True)
class PeerFit:
    model: str
    parameters: Array


@dataclass(frozen=True)
class Products:
    """Matrices as sums of outer products: a row's is that of `left` and `right`, summed over its terms."""

    rows: Array
    """Each term's place in the block."""
    left: Array
    right: Array
    """(terms, parameters), as is `left`."""

    @classmethod
    def of_each_row(cls, *pairs: tuple[Array, Array]) -> Self:
        if len(pairs) == 1:
            return cls(np.arange(len(pairs[0][0])), *pairs[0])
        lefts, rights = zip(*pairs, strict=True)
        return cls(np.tile(np.arange(len(lefts[0])), len(pairs)), np.vstack(lefts), np.vstack(rights))


@dataclass(frozen=True, kw_only=True)
class LogBaselineHazard:
    """The logarithm of each stratum's cumulative hazard by one time."""

    strata: Array
    """Each row's stratum."""
    logs: Array
    slopes: Array
    """The derivatives of `logs` by the parameters, (strata, parameters)."""
    errors: Array
    """The model's standard errors of `logs`, with the parameters held fixed."""


@dataclass(frozen=True)
class Regularisation:
    strengths: Array
    """The penalty's strength on each column, against the summed loss."""
    l1_ratio: float
    precision: float


class Peer(ABC):
    """A family's second implementation. Only `fit` and `fit_penalised` count as statsmodels' work.

    A point is the model's parameters, in StatedModel's order. The value is what the fit maximises: the log-likelihood
    at a dispersion of one, up to a constant. H is the information.
    """

    name: str | None
    """The statsmodels class whose functions `evaluate` calls, if it calls any."""
    estimates_dispersion = False
    """Whether the residuals give the dispersion; cluster errors then carry (n - 1) / (n - p)."""
    penalises_baseline = False
    """Whether a penalty also covers a vector for the baseline class, against which the others are reported."""
    offset_vectors = 1
    """How many of the linear predictors, from the first, take the offset."""
    has_one_optimum = True
    """If not, a fit from statsmodels' own start may end on a lower one, which contradicts nothing."""
    rows_hold_the_information = True
    """Whether `row_curvatures` add up to the information."""

    @abstractmethod
    def yardsticks(self, outcome: Array, weights: Array) -> Yardsticks:
        """The typical sizes for this outcome."""

    @abstractmethod
    def fit(self, block: Block) -> PeerFit:
        """statsmodels' fit, from its own start. Raises NoAnswerError if it has none."""

    @abstractmethod
    def evaluate(self, block: Block, points: Array) -> tuple[Array, Array]:
        """The weighted value (points,) and score (points, parameters)."""

    @abstractmethod
    def information(self, block: Block, point: Array) -> Array:
        """Minus the weighted Hessian."""

    @abstractmethod
    def row_curvatures(self, block: Block, point: Array) -> Products:
        """With their weights, for the jackknife: each row's part of the information, or what stands in for it."""

    @abstractmethod
    def row_scores(self, block: Block, point: Array) -> Array:
        """Each row's gradient of the value at unit weight, (rows, parameters)."""

    @abstractmethod
    def predict(self, block: Block, point: Array) -> Array:
        """Each row's prediction as a claim reports it, (modelled classes, rows)."""

    @abstractmethod
    def means(self, eta: Array) -> tuple[Array, Array]:
        """From (vectors + extras, rows): the predictions, (quantities, rows), and their slopes by each of those."""

    def start(self, model: StatedModel) -> Array:
        """A point where the likelihood is finite."""
        return np.zeros(model.size)

    def dispersion(self, value: float, degrees: float) -> float:
        """What multiplies H⁻¹ in the model's covariance, given the value and the residual degrees of freedom."""
        return 1.0

    def log_likelihood(self, value: float, total_weight: float) -> float:
        """The log-likelihood as it is reported, from the value."""
        return value

    def fit_penalised(self, block: Block, regularisation: Regularisation) -> PeerFit:
        """As `fit`, under a penalty. The block has no weights."""
        raise NoAnswerError("statsmodels has no such penalised fit, or one that is too slow")

    def leverages(self, block: Block, point: Array, inverse: Array) -> Array:
        """Each row's hat value at unit weight, given H⁻¹."""
        raise NoAnswerError("the model has no single hat value for a row")

    def variances(self, means: Array) -> Array:
        """The variance of one case, where the mean fixes it."""
        raise NoAnswerError("the model has no Pearson residuals")

    def working_family(self, overdispersion: float) -> Any:
        """statsmodels' link and variance, for estimating equations. Only a count may have an `overdispersion`."""
        raise NoAnswerError("the model has no estimating equations")

    def baseline(self, block: Block, point: Array, time: float) -> LogBaselineHazard:
        """The baseline hazard by `time`, from a block of all the rows."""
        raise NoAnswerError("the model has no baseline hazard")

    def extra_curvatures(self, extras: Array, yardsticks: Yardsticks) -> Array:
        """Roughly the information that one case holds on each parameter that multiplies no column."""
        return np.ones(len(extras))


def newton_fit(model: Any) -> PeerFit:
    """Fit one of statsmodels' discrete models by Newton, as their default BFGS is good to about 1e-5 only."""
    result = model.fit(method="newton", maxiter=200, disp=0, skip_hessian=True)
    if not result.mle_retvals["converged"] or not np.isfinite(result.params).all():
        raise NoAnswerError("statsmodels did not converge")
    return PeerFit(type(model).__name__, np.ravel(result.params, order="F"))


def elastic_net_fit(model: Any, regularisation: Regularisation) -> PeerFit:
    """Fit OLS or GLM under a penalty, which is divided by the number of rows as their loss is."""
    options = {
        "alpha": regularisation.strengths / len(model.endog),
        "L1_wt": regularisation.l1_ratio,
        "maxiter": 200,
        "cnvrg_tol": regularisation.precision,
    }
    parameters = np.asarray(model.fit_regularized(**options).params)
    for _ in range(3):  # it never revisits a coefficient that was zero after two sweeps, unless restarted
        if (parameters == 0).any():
            parameters = np.asarray(model.fit_regularized(start_params=parameters, **options).params)
    return PeerFit(f"{type(model).__name__}.fit_regularized", parameters)
