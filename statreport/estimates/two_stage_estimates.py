"""Two-stage least squares, with what its first stage shows."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from statreport.core.anderson_rubin import null_space
from statreport.core.arrays import Array, moments
from statreport.core.basis import Basis
from statreport.core.distributions import Significance, significance
from statreport.data.design import Design
from statreport.data.samples.absorbed_effects import count_parameters
from statreport.estimates.absorbing import crossing_effects
from statreport.estimates.equations import EquationEstimates
from statreport.estimates.reduced_form import ReducedForm, Regression, from_working
from statreport.estimates.specification import Specification


def sides(design: Design) -> tuple[list[str], list[str]]:
    """The names of the instrumented terms, and of the instruments."""
    assert design.first_stage
    second, first = design.encoding.spans, design.first_stage.spans
    return [name for name in second if name not in first], [name for name in first if name not in second]


def instrumented_columns(design: Design, basis: Basis) -> list[int]:
    spans = (design.encoding.spans[name] for name in sides(design)[0])
    return sorted(column for span in spans for column in span if column not in basis.aliases)


def beyond_controls(design: Design, basis: Basis, first: Array) -> Array:
    """The first stage's functionals that are zero for every control. `first` fits the working columns."""
    others = {*instrumented_columns(design, basis), *basis.aliases}
    controls = first @ from_working(basis)[:, [column for column in range(len(basis.scale)) if column not in others]]
    return null_space(controls.T).T if controls.size else np.eye(len(first))


@dataclass(kw_only=True, eq=False)
class TwoStageEstimates(EquationEstimates):
    first_model: Specification
    first_basis: Basis
    gram: Array
    """Of the first stage's working columns, over the sum of the weights."""
    first: Array
    """Their coefficients in the fit of each working column of the second."""
    tested: Array
    """As `beyond_controls` gives them. Imputed sets share these and the next."""
    unit: float
    """The size of the outcome."""
    target: Array
    """The outcome, less any absorbed effects."""

    def on_instruments(self, values: Array, theta: Array | None = None) -> EquationEstimates:
        """Least squares of any values on the controls and instruments; or their residuals from some other `theta`."""
        matrix = self.first_basis.matrix
        if theta is None:
            theta = np.linalg.solve(self.gram, matrix.columns @ (values * self.weights) / self.weights.sum())
        return EquationEstimates(
            model=self.first_model,
            outcome=self.outcome,
            basis=self.first_basis,
            offers=self.offers,
            equations=replace(self.equations, matrix=matrix, offset=self.outcome.values - values),
            theta=theta[None],
        )

    def mixed(self, mixture: Array) -> Array:
        """Each row's value of a mixture of the scaled outcome and instrumented columns."""
        parts = from_working(self.basis)[:, instrumented_columns(self.design, self.basis)]
        values = (parts @ mixture[1:]) @ self.basis.matrix.columns
        if not mixture[0]:
            return np.asarray(values)
        centre = moments(self.target, self.weights)[0] * self.design.encoding.intercept
        return np.asarray(values + mixture[0] / self.unit * (self.target - centre))

    @cached_property
    def reduced_form(self) -> ReducedForm | None:
        if not (columns := instrumented_columns(self.design, self.basis)):
            return None
        return ReducedForm(
            regress=partial(_regress, replace(self)),  # a copy, as a circle would keep the rows in memory
            judge=partial(_judge, self.tested),
            tested=self.tested,
            gram=self.gram,
            basis=self.basis,
            columns=columns,
            scales=np.append(self.unit, self.basis.scale[columns]),
            confidence=self.study.confidence,
        )

    def overidentification(self) -> Significance:
        """The score test that the residuals are unrelated to the instruments, beyond what θ has fitted.

        With equal variances that is Sargan's n R², and otherwise Hansen's J. Absorbed effects take their part of n.
        """
        spare = null_space((self.gram @ self.first).T).T
        if not len(spare) or self.exact:
            return Significance()
        residuals = self.on_instruments(-self.slopes[0], np.zeros(len(self.gram)))
        variance = None if self.model.robust else spare @ residuals.information @ spare.T * self.squares / self.n
        test = self.model.sampling.score_test(residuals.equations, residuals.theta, spare, variance)
        if np.isinf(test.degrees):
            left = 1 - count_parameters(crossing_effects(self.design)) / self.n
            return significance(test.statistic * left, len(spare))
        return test


def _regress(estimates: TwoStageEstimates, mixture: Array) -> EquationEstimates:
    return estimates.on_instruments(estimates.mixed(mixture))


def _judge(tested: Array, fit: Regression, statistic: float, count: int) -> Significance:
    assert isinstance(fit, EquationEstimates)
    degrees = fit.degrees_of(tested)[0]
    if len(tested) > 1 and fit.correction:
        degrees = fit.correction.joint_degrees(tested)
    return fit.model.sampling.wald_test(fit, statistic, count, degrees)
