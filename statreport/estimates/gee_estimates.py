"""The root of generalised estimating equations. Whitened, they are those of least squares, and have its errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.core.correlated_root import CorrelatedEquations, Root
from statreport.core.distributions import Significance
from statreport.core.newton import newton
from statreport.core.newton_steps import free_inverse
from statreport.core.working_correlation import Unstructured
from statreport.estimates.equations import EquationEstimates
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.results.correlation_records import VisitPair, WorkingCorrelation
from statreport.sampling.correction import Correction
from statreport.sampling.nesting import Nesting

MOST_NOISE = 0.5


@dataclass(kw_only=True, eq=False)
class GeeEstimates(EquationEstimates):
    independent: LikelihoodEstimates
    """The same model without any correlation. It decides which estimates are finite."""
    correlated: CorrelatedEquations
    """Without the rows that separation predicts perfectly."""
    root: Root

    @property
    def source_of_limit(self) -> Estimates:
        return self.independent

    @cached_property
    def eta(self) -> Array:
        return self.independent.likelihood.predictor(self.independent.likelihood.padded(self.theta))[0, :1]

    @property
    def least_squares(self) -> bool:
        return self.independent.least_squares

    @property
    def overdispersion(self) -> float | None:
        """The α of a negative binomial's working variance μ + α μ²."""
        return self.correlated.moments.variance[2] if self.independent.extras else None

    @cached_property
    def nesting(self) -> Nesting | None:
        return self.independent.nesting

    @cached_property
    def correction(self) -> Correction | None:
        """The jackknife holds R fixed. So with K unstructured correlations and N rows, it is multiplied by 1 + 4K / N.

        A correlation from n pairs adds about 1 / n to the relative variance of each of their 2n rows' parts in an
        estimate, and hides as much again from their residuals. That is of first order, and so is capped.
        """
        jackknife = super().correction
        if not jackknife or not isinstance(self.correlated.structure, Unstructured):
            return jackknife
        noise = 4 * np.count_nonzero(self.root.correlation) / max(len(self.correlated.rows), 1)
        return replace(jackknife, covariance=jackknife.covariance * (1 + min(noise, MOST_NOISE)))

    @cached_property
    def covariance(self) -> Array:
        """Under "model", Liang and Zeger's sandwich H⁻¹ (Σ s s') H⁻¹, with no factor for few clusters."""
        return self.sandwich if self.study.covariance == "model" else super().covariance

    def holds_correlation(self, counts: Array) -> bool:
        """Whether a resample of so many cases of each row is one in which iterating the correlation fails."""
        weights = counts * self.weights / self.design.sample.cases
        start = newton(replace(self.independent.likelihood, weights=weights[None]), self.independent.theta).theta
        return bool(self.correlated.solve(weights[None], start[:, : self.parameters], None).held[0])

    def joint_test(self, tested: Array) -> Significance:
        """The cluster score test, at the root and the working correlation under the hypothesis.

        The full fit's correlation has adapted to the tested terms, and with it the test rejects too often.
        """
        if self.exact or self.units <= len(tested):
            return Significance()
        pinned = (tested.T @ tested + (self.limit.projector if self.limit else 0))[None]
        # The nearest point of the hypothesis, in standard errors.
        path = self.inverse @ tested.T
        start = self.theta - self.theta @ tested.T @ np.linalg.solve(tested @ path, path.T)
        near, correlation, *_ = self.correlated.solve(self.weights[None], start, pinned)
        null, _, converged = self.correlated.score(self.weights[None, self.correlated.rows], near, correlation, pinned)
        if not converged[0]:
            return Significance()
        equations = self.correlated.as_least_squares(null, correlation, self.weights)
        hessian = equations.evaluate(null, value=False, hessian=True).hessian
        efficient = tested - tested @ hessian[0] @ free_inverse(hessian, pinned, equations.totals, 1e-13)[0]
        return self.model.sampling.score_test(equations, null, efficient, None)


def working_correlations(outcomes: Sequence[Estimates]) -> list[WorkingCorrelation]:
    """That of each outcome that has one: under imputation, the mean over the sets."""
    records = []
    for estimates in outcomes:
        fits = [fit for fit in estimates.sets if isinstance(fit, GeeEstimates)]
        if fits and estimates.study.correlation:
            records.append(_record(fits, estimates.study.correlation))
    return records


def _record(fits: list[GeeEstimates], name: str) -> WorkingCorrelation:
    first = fits[0]
    record = WorkingCorrelation(
        outcome=first.outcome.name,
        structure=name,
        held=any(fit.root.held[0] for fit in fits),
        repaired=any(fit.root.repaired[0] for fit in fits),
        overdispersion=first.overdispersion and float(np.mean([fit.overdispersion or 0 for fit in fits])),
    )
    solved = [fit for fit in fits if len(fit.correlated.rows)]
    if not solved:
        return record
    values = np.mean([fit.root.correlation[0] for fit in solved], axis=0)
    structure, visits = solved[0].correlated.structure, first.design.sample.visits
    informed = np.flatnonzero(structure.informed())
    if isinstance(structure, Unstructured) and visits:
        pairs = ((divmod(int(place), structure.occasions), values[place]) for place in informed)
        record.pairs = [
            VisitPair(earlier=visits.names[earlier], later=visits.names[later], estimate=value)
            for (earlier, later), value in pairs
        ]
    elif len(informed):
        record.estimate = float(values[0])
    return record
