"""Estimates at the maximum of a family's likelihood, with or without a penalty."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value, tail_probability
from statreport.core.firth import FirthObjective
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.refine import refine
from statreport.core.separation import Fate, Limit, solve_to_limit
from statreport.core.solution import Solution
from statreport.estimates.equations import EquationEstimates
from statreport.estimates.estimates import Estimates, Intervals
from statreport.estimates.likelihood.profile import Peak, profile
from statreport.estimates.likelihood.tuned import TuningCurve
from statreport.families.family import Method

MOST_EXAMINED = 50
"""Parameters up to which a shrunken model of an exposure is examined for separation."""


@dataclass(kw_only=True, eq=False)
class LikelihoodEstimates(EquationEstimates):
    objective: Objective
    """What was minimised: minus the log-likelihood, plus any penalty."""
    solution: Solution
    alpha: float | None = None
    """The strength of shrinkage."""
    tuning: TuningCurve | None = None

    @property
    def likelihood(self) -> Objective:
        """Minus the log-likelihood, without any penalty. The estimating equations are its gradient."""
        return self.equations

    @property
    def parameters(self) -> int:
        return self.objective.size

    @cached_property
    def _refined(self) -> tuple[Array, float] | None:
        """Least squares again in extended precision, where that is cheap or the columns are nearly collinear."""
        worthwhile = self.basis.matrix.columns.size <= 200_000 or self.basis.condition > 1e5
        if not (self.least_squares and worthwhile) or self.shrunk or self.study.first_order or self.design.absorbed:
            return None
        start = self.basis.raw(self.theta)[0]
        return refine(self.design.matrix(), self.outcome.values, self.weights, start, self.basis, self.inverse)

    @cached_property
    def beta(self) -> Array:
        return self._refined[0][None] if self._refined else super().beta

    @cached_property
    def squares(self) -> float:
        return self._refined[1] if self._refined else super().squares

    @property
    def expected(self) -> Array:
        return self.family.expected(self)

    @property
    def pearson_dispersion(self) -> tuple[float, float]:
        return self.family.pearson_dispersion(self)

    @cached_property
    def information(self) -> Array:
        hessian = self.solution.hessian
        return hessian[0] if self.objective.plain and hessian is not None else super().information

    @property
    def method(self) -> Method | None:
        """Robust errors have no likelihood to profile."""
        if self.shrunk:
            return None
        method = self.family.method(self.study, self.likelihood.size)
        return "wald" if method == "profile" and self.model.robust else method

    @cached_property
    def peak(self) -> Peak:
        several_optima = isinstance(self.objective, FirthObjective) and bool(self.leverage.max() > 0.2)
        value = self.solution.value[0]
        return Peak(self.objective, self.theta, value, self.information, self.inverse, self.limit, several_optima)

    def contrasts(self, rows: Array, mixing: Array | None = None, *, profiled: bool = True) -> Intervals:
        intervals = super().contrasts(rows, mixing)
        if profiled and self.method == "profile" and (varying := intervals.std_error > 0).any():
            functionals = self.functionals(rows, mixing)[varying.ravel()]
            intervals.lower[varying], intervals.upper[varying], statistics = profile(
                self.peak, functionals, critical_value(self.study.confidence)
            )
            intervals.p_value[varying] = tail_probability(statistics, 1)
        return intervals

    @cached_property
    def _hidden_limit(self) -> Limit | None:
        """Any separation that a penalty has made finite. A wide shrunken model is expected to have some."""
        wide = self.likelihood.size > min(MOST_EXAMINED, self.n / 10)
        if self.objective.plain or self.least_squares or (self.shrunk and (wide or not self.design.exposure)):
            return None
        return solve_to_limit(self.likelihood, self.likelihood.start(), newton)[1].get(0)

    def finite_by_penalty(self, rows: Array) -> Array:
        if self._hidden_limit is None:
            return super().finite_by_penalty(rows)
        diverging = ~np.isin(self._hidden_limit.fates(self.functionals(rows)), (Fate.FINITE, Fate.MISSING))
        return np.asarray(diverging.reshape(-1, len(rows)).any(axis=0))


def likelihood_of(estimates: Estimates) -> LikelihoodEstimates:
    """The fit behind estimates that offer a likelihood. Under imputation, the first set's stands for all."""
    first = estimates.sets[0]
    assert isinstance(first, LikelihoodEstimates), "a question that calls this needs Capability.LIKELIHOOD"
    return first
