"""Rubin's rules. From m imputed sets, an estimate is their mean, and its variance is T = W + (1 + 1/m) B, with W the
mean of their variances and B the variance between their estimates.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import Significance, quadratic_form
from statreport.estimates.equations import EquationEstimates
from statreport.estimates.estimates import Estimates, variances
from statreport.estimates.random_effects import RandomEffects
from statreport.estimates.reduced_form import ReducedForm, Regression
from statreport.estimates.surface import Surface
from statreport.families.family import Method
from statreport.results.prediction_records import Baseline
from statreport.sampling.correction import Correction
from statreport.sampling.nesting import Nesting

WORST_LAST = ("separated", "no data", "collinear")


def between_covariance(values: Array) -> Array:
    """(1 + 1/m) B, from estimates of the shape (m, parameters)."""
    return (1 + 1 / len(values)) * np.atleast_2d(np.cov(values.T))


def barnard_rubin(within: Array, between: Array, complete: Array, sets: int) -> Array:
    """Barnard and Rubin's degrees of freedom: 1 / (λ² / (m - 1) + (v + 3) / ((v + 1) v (1 - λ))).

    λ is the share of the variance that is between sets, and v the degrees of freedom of complete data.
    """
    total = within + between
    share = np.maximum(np.divide(between, total, out=np.zeros_like(total), where=total > 0), 1e-4)
    imputed = (sets - 1) / share**2
    observed = (complete + 1) / (complete + 3) * complete * np.maximum(1 - share, 1e-9)
    return imputed * observed / (imputed + observed)


@dataclass(kw_only=True, eq=False)
class PooledEstimates(Estimates):
    """They answer every question that one set's do. The first set stands for all in what is not an estimate."""

    members: Sequence[Estimates]

    @classmethod
    def of(cls, sets: Sequence[Estimates]) -> Self:
        """The sets must share their working coordinates."""
        shared = {name: getattr(sets[0], name) for name in ("model", "outcome", "basis", "offers", "limit")}
        return cls(**shared, members=sets)

    @property
    def sets(self) -> Sequence[Estimates]:
        return self.members

    @cached_property
    def values(self) -> Array:
        return np.mean([member.values for member in self.members], axis=0)

    @cached_property
    def beta(self) -> Array:
        return np.mean([member.beta for member in self.members], axis=0)

    def influence(self) -> Array:
        """The mean of the sets' influences. It leaves out the variance between them."""
        return np.mean([member.influence() for member in self.members], axis=0)

    @property
    def rank(self) -> int:
        return self.members[0].rank

    @property
    def method(self) -> Method | None:
        return self.members[0].method

    @property
    def correction(self) -> Correction | None:
        return self.members[0].correction

    @property
    def nesting(self) -> Nesting | None:
        return self.members[0].nesting

    @property
    def surfaces(self) -> Sequence[Surface]:
        return self.members[0].surfaces

    @property
    def random_effects(self) -> RandomEffects | None:
        found = [effects for member in self.members if (effects := member.random_effects)]
        return RandomEffects.pooled(found) if found else None

    @cached_property
    def reduced_form(self) -> ReducedForm | None:
        """Each regression on the instruments is pooled."""
        forms = [form for member in self.members if (form := member.reduced_form)]
        if not forms:
            return None

        def regress(mixture: Array) -> Regression:
            return PooledEstimates.of([fit for form in forms if isinstance(fit := form.fit_of(mixture), Estimates)])

        def judge(fit: Regression, statistic: float, count: int) -> Significance:
            assert isinstance(fit, PooledEstimates)
            tested = forms[0].tested
            within, between = (part.sum() for part in fit._variances(tested))
            complete = forms[0].judge(fit.members[0], statistic, count).degrees
            degrees = float(fit.pooled_degrees(within, between, complete))
            return fit.model.sampling.wald_test(None, statistic, count, degrees)

        return replace(forms[0], regress=regress, judge=judge)

    def baselines(self, sets: Sequence[Estimates]) -> list[Baseline]:
        return self.members[0].baselines(sets)

    @cached_property
    def _within(self) -> Array:
        return np.mean([member.covariance for member in self.members], axis=0)

    @cached_property
    def _between(self) -> Array:
        return between_covariance(np.array([member.values for member in self.members]))

    @cached_property
    def covariance(self) -> Array:
        return self._within + self._between

    @property
    def quadratic_covariance(self) -> Array:
        return np.asarray(np.mean([member.quadratic_covariance for member in self.members], axis=0) + self._between)

    def _complete_degrees(self, of_one_set: Array | float) -> Array:
        """Degrees of freedom of complete data: one set's, or if those are infinite, the cases less the rank."""
        return np.maximum(np.where(np.isfinite(of_one_set), of_one_set, self.limiting_cases - self.rank), 1)

    def pooled_degrees(self, within: Array, between: Array, of_one_set: Array | float) -> Array:
        return barnard_rubin(within, between, self._complete_degrees(of_one_set), len(self.members))

    def _variances(self, functionals: Array) -> tuple[Array, Array]:
        return variances(functionals, self._within), variances(functionals, self._between)

    @cached_property
    def degrees(self) -> float:
        """The fewest of any coefficient, for what needs one number for all its contrasts."""
        within, between = self._variances(self.functionals(np.eye(self.width)))
        return float(self.pooled_degrees(within, between, self.members[0].degrees).min())

    def degrees_of(self, functionals: Array) -> Array:
        return self.pooled_degrees(*self._variances(functionals), self.members[0].degrees_of(functionals))

    def missing_information(self) -> Array:
        """Each coefficient's fraction of missing information: ((1 + 1/m) B + 2 W / (degrees + 3)) / T."""
        functionals = self.functionals(np.eye(self.width))
        within, between = self._variances(functionals)
        with np.errstate(all="ignore"):
            shares = (between + 2 * within / (self.degrees_of(functionals) + 3)) / (within + between)
        return shares.reshape(self.beta.shape)

    def statuses(self, rows: Array, mixing: Array | None = None) -> Array:
        """What one set cannot estimate has no pooled estimate."""
        of_sets = np.array([member.statuses(rows, mixing) for member in self.members])
        status = of_sets[0].copy()
        for worse in WORST_LAST:
            status[(of_sets == worse).any(axis=0)] = worse
        return np.asarray(status)

    def nested(self, rows: Array) -> Array:
        return np.asarray(np.any([member.nested(rows) for member in self.members], axis=0))

    def joint_test(self, tested: Array) -> Significance:
        """Li, Raghunathan and Rubin's D1: Wald's statistic on W, over 1 + r, with r = tr(W⁻¹ (1 + 1/m) B) / k."""
        count = len(tested)
        within = tested @ self._within @ tested.T
        statistic = quadratic_form(tested @ self.values, within)
        if np.isnan(statistic):
            return Significance()
        increase = float(np.trace(np.linalg.solve(within, tested @ self._between @ tested.T))) / count
        first = self.members[0]
        complete = self._complete_degrees(self.correction.joint_degrees(tested) if self.correction else first.degrees)
        degrees = _d1_degrees(max(increase, 1e-12), count, len(self.members), float(complete))
        optimum = first if isinstance(first, EquationEstimates) else None
        return self.model.sampling.wald_test(optimum, statistic / (1 + increase), count, degrees)


def _d1_degrees(increase: float, count: int, sets: int, complete: float) -> float:
    """Of D1's denominator: Reiter's (2007) where defined; else the large-sample ones, at most complete data's."""
    t = count * (sets - 1)
    limit = (complete + 1) / (complete + 3) * complete
    if t <= 4:
        return min(t * (1 + 1 / count) * (1 + 1 / increase) ** 2 / 2, limit)
    a = increase * t / (t - 2)
    first, second = limit - 2 * (1 + a), limit - 4 * (1 + a)
    if second <= 0:
        return min(4.0, limit / (1 + a))
    terms = (
        first / ((1 + a) ** 2 * second)
        + 8 * first / ((1 + a) * second**2)
        + 4 / ((1 + a) * second)
        + 4 / (second * first)
        + 16 * first / second**3
        + 8 / second**2
    )
    return 4 + 1 / (1 / second + a**2 * terms / (t - 4))
