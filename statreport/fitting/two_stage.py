"""Two-stage least squares: θ solves Σ w x̂ (y - x'θ) = 0, where x̂ is a row's fit from the instruments and controls.

Those are the normal equations of a least-squares problem in x̂ whose residuals are y - x'θ, and so every kind of error
follows from it. No likelihood stands behind them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.matrix import Matrix
from statreport.core.sweeping import Sweeper, UnsettledError
from statreport.data.design import Design
from statreport.errors import StatReportError, listed
from statreport.estimates.absorbing import crossing_effects
from statreport.estimates.draws import Refits
from statreport.estimates.equations import EquationEstimates
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.fitting.estimator import Estimator
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.refitter import Readout, Refitter, without_information
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.system.workers import Workers

UNINFORMED = 1e-10
"""Less than this share of a column's variance is rounding."""


def _solve(instruments: Array, columns: Array, target: Array, weights: Array) -> tuple[Array, Array, Array]:
    """θ, the first stage's coefficients, and the directions of θ that the instruments leave undetermined."""
    weighted = instruments * (weights / weights.sum())
    crossed = weighted @ columns.T
    first = np.linalg.pinv(weighted @ instruments.T, UNINFORMED, hermitian=True) @ crossed
    sizes, directions = np.linalg.eigh(crossed.T @ first)
    kept = directions[:, sizes > UNINFORMED]
    theta = kept @ (kept.T @ first.T @ (weighted @ target) / sizes[sizes > UNINFORMED])
    return theta, first, directions[:, sizes <= UNINFORMED].T


@dataclass(kw_only=True, eq=False)
class TwoStageEstimates(EquationEstimates):
    instruments: Array
    """The first stage's working columns."""


@dataclass(frozen=True, kw_only=True)
class TwoStageRefitter(Refitter):
    theta: Array
    instruments: Array
    columns: Array
    residuals: Array
    effects: Sequence[Array]
    """The codes of any absorbed effects that a resample must sweep out again."""

    def __call__(self, weightings: Array, share: float) -> Refits:
        """θ moves by the two-stage fit of the residuals."""
        theta = np.tile(self.theta, (len(weightings), 1))
        failed = np.zeros(len(weightings), bool)
        limits = {}
        for member, weights in enumerate(weightings.astype(float)):
            try:
                move, _, null = _solve(*self._swept(weights), weights)
            except UnsettledError:
                failed[member] = True
                continue
            theta[member] += move
            if len(null):
                limits[member] = without_information(null)
        return self.readout(theta, limits, failed)

    def _swept(self, weights: Array) -> tuple[Array, Array, Array]:
        if not self.effects:
            return self.instruments, self.columns, self.residuals
        sweeper = Sweeper(self.effects, weights)
        instruments, columns = (
            np.array([ones, *map(sweeper.residuals, others)]) for ones, *others in (self.instruments, self.columns)
        )
        return instruments, columns, sweeper.residuals(self.residuals)


class TwoStageLeastSquares(Estimator):
    def takes(self, model: Specification) -> bool:
        return model.design.first_stage is not None

    def check(self, model: Specification) -> None:
        if Capability.MEAN_DIFFERENCES not in model.family.measure.offers:
            raise StatReportError(
                f'Instruments are for a linear model, and this is {model.family.measure.model}. Set family = "linear".'
            )
        study = model.study
        for option in ("penalty", "step", "max_iterations", *["solver"] * (study.solver != "auto")):
            if getattr(study, option):
                raise StatReportError(f"{option} is not offered with instruments. Leave it out.")

    def offers(self, model: Specification) -> frozenset[Capability]:
        """An instrument may be valid only given the controls, so no term can be dropped."""
        return super().offers(model) - {Capability.SUBMODELS}

    def measure(self, model: Specification) -> Measure:
        instrumented, instruments = (
            listed(names).replace("{", "{{").replace("}", "}}") for names in _sides(model.design)
        )
        caveat = (
            f"Instrumented: {instrumented}, by {instruments}. The estimates assume that the instruments are strong, "
            "and related to the outcome only through what they instrument; neither was tested."
        )
        return model.family.measure.model_copy(update={"model": "two-stage least squares regression", "caveat": caveat})

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        design = model.design
        assert design.first_stage
        problem = pose(model, like.basis if like else None)
        instruments = pose(replace(model, design=replace(design, encoding=design.first_stage))).basis.matrix.columns
        columns, absorbed = problem.basis.matrix.columns, problem.likelihood.offset
        target = design.outcomes[0].values - (0 if absorbed is None else absorbed)
        theta, first, null = _solve(instruments, columns, target, design.sample.weights)
        if len(null):
            instrumented, named = _sides(design)
            raise StatReportError(
                f"The instruments ({listed(named) or 'none'}) do not determine {listed(instrumented)}. Each "
                "instrumented column needs an instrument that is related to it, and that neither the controls nor any "
                "absorbed effects determine. Add one, or instrument fewer terms."
            )
        theta += _solve(instruments, columns, target - theta @ columns, design.sample.weights)[0]  # for the last digits
        fitted = first.T @ instruments
        offset = theta @ (columns - fitted) + (0 if absorbed is None else absorbed)
        return [
            TwoStageEstimates(
                model=model,
                outcome=design.outcomes[0],
                basis=problem.basis,
                offers=self.offers(model),
                equations=replace(problem.likelihood, matrix=Matrix(fitted), offset=offset),
                theta=theta[None],
                instruments=instruments,
            )
        ]

    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        assert isinstance(estimates, TwoStageEstimates)
        design = estimates.design
        return TwoStageRefitter(
            readout=Readout.of(estimates, contrasts),
            theta=estimates.values,
            instruments=estimates.instruments,
            columns=estimates.basis.matrix.columns,
            residuals=-estimates.slopes[0],
            effects=[effect.codes for effect in design.absorbed] if crossing_effects(design) else [],
        )


def _sides(design: Design) -> tuple[list[str], list[str]]:
    """The names of the instrumented terms, and of the instruments."""
    assert design.first_stage
    second, first = design.encoding.spans, design.first_stage.spans
    return [name for name in second if name not in first], [name for name in first if name not in second]
