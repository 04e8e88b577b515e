"""What any estimator gives for one outcome, and what follows from that alone.

The parameters θ are in working coordinates (see `Basis`): each vector of coefficients in turn, and then any extras,
such as thresholds. A contrast is a row of multipliers of the raw columns, and a functional a row of multipliers of θ.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.core.distributions import Significance, critical_value, quadratic_form, significance, tail_probability
from statreport.core.separation import Fate, Limit
from statreport.data.design import Design
from statreport.data.outcomes import Outcome
from statreport.data.samples.absorbed_effects import count_parameters
from statreport.estimates.averaging.in_resamples import LinkAverages, ResampledAverages, predictors
from statreport.estimates.averaging.settings import ColumnMoves
from statreport.estimates.draws import Resampled
from statreport.estimates.random_effects import RandomEffects
from statreport.estimates.reduced_form import ReducedForm
from statreport.estimates.specification import Specification
from statreport.estimates.surface import Surface
from statreport.families.family import Family, Method
from statreport.families.stored_equation import leans_on
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Estimate, SignificanceKind
from statreport.results.prediction_records import Baseline
from statreport.sampling.correction import Correction, ScaledErrors
from statreport.sampling.nesting import Nesting
from statreport.study.options import Study


@dataclass(frozen=True)
class Intervals:
    """Each field is (vectors, contrasts). An interval and its p-value share one method."""

    estimate: Array
    std_error: Array
    lower: Array
    upper: Array
    p_value: Array
    status: Array

    def take(self, contrasts: list[int]) -> "Intervals":
        return Intervals(*(part[:, contrasts] for part in vars(self).values()))

    def at(self, vector: int, index: int, factor: float = 1.0) -> Estimate:
        scaled = {
            name: vars(self)[name][vector, index] * factor for name in ("estimate", "std_error", "lower", "upper")
        }
        return Estimate(**scaled, p_value=self.p_value[vector, index], status=self.status[vector, index])


@dataclass(kw_only=True, eq=False)
class Estimates(ABC):
    """A subclass gives `values` and `influence`. It may also replace the errors that follow from them."""

    model: Specification
    outcome: Outcome
    basis: Basis
    offers: frozenset[Capability]
    limit: Limit | None = None
    """The directions of θ in which it is infinite, or about which this outcome's rows say nothing."""
    resampled: Resampled = field(default_factory=Resampled)
    """Set once, if its analysis has a bootstrap."""

    @property
    @abstractmethod
    def values(self) -> Array:
        """The estimate of θ."""

    @abstractmethod
    def influence(self) -> Array:
        """(parameters, rows): each row's weighted part in the error of θ, through every stage. They sum to zero.

        Propensity weights are held fixed: the sampling scheme allows for their estimation.
        """

    # What was fitted

    @property
    def design(self) -> Design:
        return self.model.design

    @property
    def family(self) -> Family:
        return self.model.family

    @property
    def study(self) -> Study:
        return self.model.study

    @property
    def refits_freely(self) -> bool:
        """Whether a further fit is worth making, only for the statistic of a p-value that is too small to tell it."""
        return True

    @property
    def shrunk(self) -> bool:
        return self.model.shrunk

    @property
    def sets(self) -> Sequence["Estimates"]:
        """The estimates from each imputed set that were pooled, or these alone."""
        return [self]

    @property
    def names(self) -> list[str]:
        """What each vector of coefficients models."""
        return self.family.modelled(self.outcome)

    @property
    def vectors(self) -> int:
        return len(self.names) * self.family.parts

    @property
    def width(self) -> int:
        """The number of raw columns."""
        return len(self.basis.scale)

    @property
    def extras(self) -> int:
        return len(self.values) - self.vectors * self.basis.matrix.width

    @property
    def parameters(self) -> int:
        """How many parameters the estimator solves for."""
        return len(self.values)

    @property
    def reported(self) -> range:
        """The columns whose coefficients are shown."""
        return range(0 if self.family.reports_intercept and not self.design.absorbed else 1, self.width)

    @cached_property
    def weights(self) -> Array:
        """The rows' weights, with zero where the outcome was not recorded."""
        return self._where_recorded(self.design.sample.weights)

    @property
    def observed_weights(self) -> Array:
        """The same without any propensity weights, for what is reported as observed."""
        propensity = self.model.propensity
        return propensity.design.sample.weights if propensity and propensity.estimand else self.weights

    @property
    def population(self) -> Array | float:
        """The factor on `weights` that gives the rows over which predictions are averaged: an estimand's, or all."""
        propensity = self.model.propensity
        return propensity.population if propensity and propensity.estimand else 1.0

    @cached_property
    def cases(self) -> Array:
        """How many cases each row counts as."""
        return self._where_recorded(self.design.sample.cases)

    def _where_recorded(self, values: Array) -> Array:
        return values if self.outcome.recorded is None else values * self.outcome.recorded

    @cached_property
    def n(self) -> int:
        return int(self.cases.sum())

    @property
    def limiting_cases(self) -> float:
        """The sample size that limits what can be learnt: the events, for a time to one."""
        return self.n if self.outcome.times is None else float(self.cases @ self.outcome.values)

    @cached_property
    def units(self) -> int:
        """The independent units in which the outcome was recorded."""
        return self.model.sampling.count_units(self.cases)

    @property
    def rank(self) -> int:
        """The parameters that the data determine, with those of absorbed effects."""
        return len(self.values) - (len(self.limit.null) if self.limit else 0) + count_parameters(self.design.absorbed)

    @property
    def separated(self) -> bool:
        return self.limit is not None and len(self.limit.cone) > 0

    @property
    def source_of_limit(self) -> "Estimates":
        """The fit by likelihood that found the `limit`, and can tell its cause."""
        return self

    # Coefficients and predictions

    @cached_property
    def beta(self) -> Array:
        """The raw coefficients, (vectors, columns). Some may be arbitrary: `statuses` says which."""
        return self.basis.raw(self.values[: len(self.values) - self.extras].reshape(self.vectors, -1))

    @cached_property
    def eta(self) -> Array:
        """Each row's linear predictors with any offset, and then the extras: (vectors + extras, rows)."""
        offsets = self.family.link.offsets(self.design.offset)
        return predictors(self.values[None], self.basis.matrix, self.vectors, offsets)[0]

    @property
    def expected(self) -> Array:
        """What each row's outcome was expected to be, (the link's quantities, rows)."""
        return self.family.link.mean(self.eta[None].copy())[0]

    @cached_property
    def surfaces(self) -> Sequence[Surface]:
        """One for each thing that the model predicts of a row. Under imputation, each of the `sets` has its own."""
        if Capability.PREDICTIONS not in self.offers:
            return []
        return [
            Surface(
                design=self.design,
                basis=self.basis,
                link=self.family.link,
                beta=self.beta,
                eta=self.eta,
                weights=self.weights * self.population,
                quantities=self.family.predicted(self.outcome),
                differentiable=not self.shrunk,
            )
        ]

    def resampled_averages(self, moves: Sequence[ColumnMoves]) -> ResampledAverages:
        """The averages of `surfaces`, as a bootstrap works them out from each resample's θ."""
        return LinkAverages(
            self.basis, self.vectors, self.design.offset, self.family.link, moves, population=self.population
        )

    def baselines(self, sets: Sequence["Estimates"]) -> list[Baseline]:
        """What prediction needs beyond θ, pooled over these sets."""
        return []

    @property
    def random_effects(self) -> RandomEffects | None:
        """Of a model that offers them."""
        return None

    @cached_property
    def reduced_form(self) -> ReducedForm | None:
        """Of a model with instruments."""
        return None

    @cached_property
    def weak(self) -> ReducedForm | None:
        """The same where they are too weak for Wald's method, so that it gives the instrumented terms' intervals."""
        return self.reduced_form if self.reduced_form and self.reduced_form.is_weak else None

    def weakly_identified(self, functionals: Array) -> Array:
        """Which functionals, along the last axis, have no valid interval from their standard error."""
        return self.weak.bears_on(functionals) if self.weak else np.zeros(functionals.shape[:-1], bool)

    # Errors

    @cached_property
    def covariance(self) -> Array:
        """V = Σ u u' over the sampling scheme's units, where u sums the `influence` of a unit's rows."""
        return self.model.sampling.total_covariance(self.influence())

    @property
    def quadratic_covariance(self) -> Array:
        """One that is a quadratic form in the residuals, as inverting a test needs."""
        return self.covariance

    @property
    def correction(self) -> Correction | None:
        """What allows for few units, where the covariance does."""
        return None

    @property
    def error_scale(self) -> float | None:
        """The factor on the model's variances, if that is the correction."""
        return self.correction.dispersion if isinstance(self.correction, ScaledErrors) else None

    @property
    def sandwich(self) -> Array:
        """The covariance without that correction. Bootstrap draws spread as it says."""
        return self.covariance

    @property
    def nesting(self) -> Nesting | None:
        """The directions of θ in which a single cluster decides, so that the covariance sees no uncertainty."""
        return None

    @property
    def method(self) -> Method | None:
        """How intervals and p-values are made."""
        return None if self.shrunk else "wald"

    @cached_property
    def degrees(self) -> float:
        """The sampling scheme's degrees of freedom for t. A functional may have fewer: see `degrees_of`."""
        return self.model.sampling.degrees(None)

    def degrees_of(self, functionals: Array) -> Array:
        """The degrees of freedom of each functional, which runs along the last axis."""
        if self.correction is None:
            return np.full(functionals.shape[:-1], self.degrees)
        flat = np.nan_to_num(functionals.reshape(-1, len(self.values)))
        return self.correction.degrees(flat).reshape(functionals.shape[:-1])

    def errors_of(self, functionals: Array) -> Array:
        """√(a' V a) for each functional a."""
        return np.sqrt(variances(functionals, self.covariance))

    def interval_covariance(self) -> Array:
        """With the critical value at `degrees`, it gives any contrast about the interval that its own would."""
        if self.correction is None:
            return self.covariance
        stretch = self.correction.stretch(self.study.confidence, self.sets[0].degrees)
        return stretch @ self.covariance @ stretch.T

    def wald_test(self, tested: Array) -> Significance:
        """That A θ = 0, for q orthonormal rows A: (A θ)' (A V A')⁻¹ (A θ), over q on `degrees` if those are finite."""
        if self.model.sampling.degrees(None) < len(tested):
            return Significance()
        degrees = self.correction.joint_degrees(tested) if self.correction and self.error_scale else self.degrees
        statistic = quadratic_form(tested @ self.values, tested @ self.covariance @ tested.T)
        return significance(statistic, len(tested), degrees)

    def joint_test(self, tested: Array) -> Significance:
        """The same hypothesis, by the test that best keeps its size."""
        return self.wald_test(tested)

    @property
    def joint_kind(self) -> SignificanceKind:
        """What `joint_test` is."""
        return "Wald"

    def missing_information(self) -> Array:
        """Each coefficient's fraction of missing information, which is undefined without imputation."""
        return np.full(self.beta.shape, np.nan)

    # Contrasts

    def functionals(self, rows: Array, mixing: Array | None = None) -> Array:
        """Contrasts as multipliers of θ, for each vector or for each mixture of vectors."""
        within = np.kron(np.eye(self.vectors) if mixing is None else mixing, self.basis.working(rows))
        return np.pad(within, ((0, 0), (0, self.extras))) if self.extras else within

    @cached_property
    def dropped(self) -> list[int]:
        """The columns of main effects that other columns wholly determine. The model is the one without them."""
        encoding = self.design.encoding
        whole = [encoding.spans[term.name] for term in encoding.terms if len(term.factors) == 1]
        return [column for span in whole if all(column in self.basis.aliases for column in span) for column in span]

    @cached_property
    def undetermined(self) -> Array:
        """The other directions, in scaled columns, about which the data say nothing."""
        rows = [alias for column, alias in self.basis.aliases.items() if column not in self.dropped]
        return np.reshape(rows, (-1, self.width))

    def aliased(self, rows: Array) -> Array:
        """Which contrasts would depend on the choice among collinear columns."""
        if not self.basis.aliases:
            return np.zeros(len(rows), bool)
        scaled = self.basis.scaled(rows)
        unique = ~leans_on(scaled, np.array(list(self.basis.aliases.values())))
        return ~unique & (leans_on(scaled, self.undetermined) | rows[:, self.dropped].any(axis=1))

    def statuses(self, rows: Array, mixing: Array | None = None) -> Array:
        """Whether each contrast is "estimated", or why not: (vectors, contrasts)."""
        shape = (self.vectors if mixing is None else len(mixing), len(rows))
        if self.shrunk:
            return np.full(shape, "shrunk", object)
        status = np.full(shape, "estimated", object)
        if self.limit:
            fates = self.limit.fates(self.functionals(rows, mixing)).reshape(shape)
            status[fates != Fate.FINITE] = "separated"
            status[fates == Fate.MISSING] = "no data"
        if mixing is None and (held := self.family.held(self.design)).any():
            status[held.any(axis=1, keepdims=True) & (~held @ (rows != 0).T == 0)] = "no data"
        status[:, self.aliased(rows)] = "collinear"
        return status

    def statuses_of_predictions(self, rows: Array) -> Array:
        """The same for the change in what is predicted, (`names`, contrasts).

        A further part that lacks a term, or is at its limit in a group, still gives the mean. Along a number such a
        limit is a step, whose place has no standard error.
        """
        named = len(self.names)
        status = self.statuses(rows)[:named]
        if self.vectors > named and any(member.limit for member in self.sets):
            infinite = self.statuses(np.eye(self.width))[named:] == "separated"
            steps = (infinite & (np.abs(self.beta[named:] * self.basis.deviation) > 1e-6)).any(axis=0)
            steps &= [len(np.unique(column)) > 2 for column in self.design.columns()]
            status[:, rows[:, steps].any(axis=1)] = "separated"
        return status

    def nested(self, rows: Array) -> Array:
        """Which contrasts depend on a single cluster, and so have no error."""
        if self.nesting is None:
            return np.zeros(len(rows), bool)
        return self.nesting.shares(self.basis.working(rows)) > 1e-10

    def finite_by_penalty(self, rows: Array) -> Array:
        """Which contrasts are separated, and have an estimate only by a penalty."""
        return np.zeros(len(rows), bool)

    def beyond_resamples(self, rows: Array) -> Array:
        """Which contrasts have an uncertainty that no resample shows: another cluster, or an event never seen."""
        beyond = self.nested(rows) | self.finite_by_penalty(rows)
        return beyond | self.weakly_identified(self.functionals(rows)) if self.weak else beyond

    def coefficients(self, extra: Array) -> Intervals:
        """Every coefficient, then the `extra` contrasts."""
        if self.shrunk:  # which may be too wide for an identity matrix
            return _without_inference(np.hstack([self.beta, self.beta @ extra.T]))
        return self.contrasts(np.vstack([np.eye(self.width), extra]))

    def contrasts(self, rows: Array, mixing: Array | None = None, *, profiled: bool = True) -> Intervals:
        """c'β ± t √(c' V c), and the t test. A likelihood may replace both by its profile, if `profiled`."""
        values = (self.beta if mixing is None else mixing @ self.beta) @ rows.T
        if self.shrunk:
            return _without_inference(values)
        status = self.statuses(rows, mixing)
        functionals = self.functionals(rows, mixing)
        value = np.where(status == "estimated", values, np.nan).ravel()
        error = np.where(((status != "estimated") | self.nested(rows)).ravel(), np.nan, self.errors_of(functionals))
        degrees = self.degrees_of(functionals)
        margin = critical_value(self.study.confidence, degrees) * error
        p_value = tail_probability((value / np.where(error > 0, error, np.nan)) ** 2, 1, degrees)
        lower, upper = value - margin, value + margin
        if self.weak:
            for place in np.flatnonzero(self.weakly_identified(functionals)):
                inverted = self.weak.inverted(functionals[place], value[place], error[place])
                lower[place], upper[place], p_value[place] = inverted[1:]
        parts = (value, error, lower, upper, p_value, status)
        return Intervals(*(part.reshape(values.shape) for part in parts))


def variances(functionals: Array, covariance: Array) -> Array:
    """a' V a for each functional a, along the last axis."""
    return np.abs(((functionals @ covariance) * functionals).sum(axis=-1))


def _without_inference(values: Array) -> Intervals:
    unknown = np.full(values.shape, np.nan)
    return Intervals(values + 0.0, unknown, unknown, unknown, unknown, np.full(values.shape, "shrunk", object))
