"""What a sampling scheme must decide."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Literal, Protocol, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, quadratic_form, significance
from statreport.core.objective import Objective
from statreport.core.separation import Limit
from statreport.results.estimate_records import SignificanceKind
from statreport.sampling.correction import Correction
from statreport.sampling.estimated_weights import EstimatedWeights
from statreport.sampling.jackknife import Units
from statreport.sampling.nesting import Nesting

Covariance = Literal["model", "hc0", "hc1", "hc3", "jackknife", "scaled"]


class Optimum(Protocol):
    """What a scheme reads of one outcome's fit. The estimate `theta` makes the gradient of `equations` zero.

    H is their Hessian, `inverse` is H⁻¹ within the directions that `limit` leaves estimable, and `dispersion` is φ in
    the model's covariance φ H⁻¹. `slopes` are their `row_slopes`, `row_information` sums Z'Z of their
    `information_roots`, and `leverage` is the hat value of one case of each row. `cases` counts each row's, and `n`
    all. `rank` counts the estimable parameters, `effects_rank` the absorbed ones among them, and `unnested_rank` all
    but the absorbed ones that are nested in clusters. An `exact` fit is one of `least_squares` without residuals.
    """

    @property
    def equations(self) -> Objective: ...
    @property
    def limit(self) -> Limit | None: ...
    @property
    def theta(self) -> Array: ...
    @property
    def inverse(self) -> Array: ...
    @property
    def covariance(self) -> Array: ...
    @property
    def slopes(self) -> Array: ...
    @property
    def correction(self) -> Correction | None: ...
    @property
    def row_information(self) -> Array: ...
    @property
    def leverage(self) -> Array: ...
    @property
    def cases(self) -> Array: ...
    @property
    def n(self) -> int: ...
    @property
    def rank(self) -> int: ...
    @property
    def unnested_rank(self) -> int: ...
    @property
    def effects_rank(self) -> int: ...
    @property
    def dispersion(self) -> float: ...
    @property
    def least_squares(self) -> bool: ...
    @property
    def exact(self) -> bool: ...
    def spreads(self, units: Array) -> Array | None:
        """Each unit's variance over the model's, up to a factor; None where they are taken to be alike."""


@dataclass(frozen=True, kw_only=True)
class Sampling(ABC):
    """A scheme of independent units. It holds arrays only, so that it can be sent to other machines."""

    cases: Array
    """How many cases each row counts as."""
    unequal: bool
    """Whether weights undo unequal chances, of selection or of exposure."""
    estimated: EstimatedWeights | None = None
    """Where the weights come from a model, for which every covariance then allows. `on_rows` holds them fixed."""

    @property
    @abstractmethod
    def unit(self) -> str:
        """What a unit is called."""

    @property
    @abstractmethod
    def robust(self) -> bool:
        """Whether the likelihood's own standard errors would be wrong."""

    @property
    def simulated(self) -> bool:
        """Whether a resample keeps every row, and takes new outcomes from the fitted model."""
        return False

    @property
    def design_strata(self) -> Array | None:
        """Each row's stratum, coded from 0, if the units were drawn within strata."""
        return None

    @abstractmethod
    def count_units(self, cases: Array) -> int:
        """The number of units among so many cases of each row."""

    @abstractmethod
    def count_units_by(self, codes: Array, cases: Array) -> Array:
        """The number of units within each group of rows that `codes` numbers."""

    @abstractmethod
    def largest_share(self, shares: Array) -> float:
        """The most that one unit holds of something that is given for each row."""

    @abstractmethod
    def covariance(self, optimum: Optimum, kind: Covariance) -> Array:
        """The covariance of the working parameters, for the kinds that need no `Correction`."""

    @abstractmethod
    def sandwich(self, optimum: Optimum) -> Array:
        """H⁻¹ (Σ s s') H⁻¹ over the units' scores s, with no allowance for their number. Resamples spread so."""

    @abstractmethod
    def jackknife(self, optimum: Optimum, dispersion: float) -> Correction:
        """The one-step jackknife. `dispersion` scales the model's variance, where that stands in for a unit's."""

    @abstractmethod
    def degrees(self, optimum: Optimum | None) -> float:
        """The degrees of freedom of t, infinite for the normal; without an optimum, those of a mean."""

    @property
    def ways(self) -> tuple["Sampling", ...]:
        """The scheme of each kind of unit, where two cross."""
        return (self,)

    def nesting(self, equations: Objective) -> Nesting | None:
        """The directions in which the covariance sees no uncertainty, though there is some."""
        return None

    @property
    def joint_kind(self) -> SignificanceKind:
        """What `joint_test` is."""
        return "Wald"

    @abstractmethod
    def joint_test(self, optimum: Optimum, tested: Array) -> Significance:
        """The test of L θ = 0, where L is `tested`, whose rows are orthonormal."""

    @abstractmethod
    def wald_test(self, optimum: Optimum | None, statistic: float, count: int, degrees: float) -> Significance:
        """Of a Wald statistic of `count` coefficients, on at most `degrees` denominator degrees of freedom."""

    @abstractmethod
    def score_test(self, wider: Objective, theta: Array, efficient: Array, variance: Array | None) -> Significance:
        """The test that `efficient` times the scores has a mean of zero. `variance` is the model's, if valid."""

    @abstractmethod
    def mean_error(self, deviations: Array, rows: Array, weights: Array) -> float:
        """The standard error of a weighted mean of entries, given their rows and their deviations from it."""

    @abstractmethod
    def total_covariance(self, influences: Array) -> Array:
        """The covariance of sums, from each row's weighted part in them: (sums, rows), adding up to zero."""

    @abstractmethod
    def draw(self, bits: np.random.BitGenerator, replicates: int, units: int) -> Array:
        """(replicates, rows): the cases of each row among so many units, drawn with replacement."""

    def undrawn(self, drawn: Array, weights: Array) -> Array:
        """The weights of the cases that resamples with the `drawn` weights left out."""
        return (drawn == 0) * weights

    @abstractmethod
    def widening(self, confidence: float) -> float:
        """The factor by which draws spread too little."""

    @abstractmethod
    def groups(self) -> tuple[Array, bool]:
        """Each row's group for the jackknife, and whether one case of it is left out, rather than all."""

    @abstractmethod
    def deal(self, cases: Array, strata: Array, folds: int, generator: np.random.Generator) -> Array:
        """(folds, rows): how many of the `cases` each fold holds out, with the strata spread evenly."""

    @property
    def units(self) -> int:
        return self.count_units(self.cases)

    def on_rows(self, rows: Array) -> Self:
        return replace(self, cases=self.cases[rows], estimated=None)

    def _stacked(self, parts: Array) -> Array:
        """The rows' weighted parts in some sums, with what each adds through any `estimated` weights."""
        return self.estimated.stacked(parts) if self.estimated else parts

    def _through_weights(self, units: Units, optimum: Optimum) -> Units:
        """The units, each of which also takes its part in any `estimated` weights with it when it is left out."""
        if self.estimated is None:
            return units
        scores = self.estimated.left_out(optimum.equations.scores(optimum.slopes) * optimum.equations.weights[0])
        return units._replace(scores=scores.__getitem__, multiples=None)


def wald_statistic(optimum: Optimum, tested: Array) -> float:
    """W = (L θ)' (L V L')⁻¹ L θ, where L is `tested` and V is the fit's covariance."""
    return quadratic_form(tested @ optimum.theta[0], tested @ optimum.covariance @ tested.T)


def adjusted_wald(statistic: float, count: int, design_degrees: float, most: float = np.inf) -> Significance:
    """F = W (d - q + 1) / (d q) on q = `count` and min(`most`, d - q + 1), for d = `design_degrees`; none if d < q."""
    spare = design_degrees - count + 1
    if spare < 1:
        return Significance()
    return significance(statistic * spare / design_degrees, count, min(most, spare))


def deal_whole_units(units: Array, cases: Array, strata: Array, folds: int, generator: np.random.Generator) -> Array:
    """`Sampling.deal` for whole `units`: they are shuffled, sorted by their mean stratum, and dealt in turn."""
    sizes = np.bincount(units, cases)
    present = generator.permutation(np.flatnonzero(sizes))
    typical = np.bincount(units, cases * strata)[present] / sizes[present]
    fold = np.zeros(len(sizes), int)
    fold[present[np.argsort(typical, kind="stable")]] = np.arange(len(present)) % folds
    return (fold[units] == np.arange(folds)[:, None]) * cases.astype(np.min_scalar_type(int(cases.max())))
