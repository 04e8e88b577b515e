"""Two-stage least squares: θ solves Σ w x̂ (y - x'θ) = 0, where x̂ is a row's fit from the instruments and controls.

Those are the normal equations of a least-squares problem in x̂ whose residuals are y - x'θ, and so every kind of error
follows from it. No likelihood stands behind them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from statreport.core.arrays import Array, moments
from statreport.core.matrix import Matrix
from statreport.core.sweeping import Sweeper, UnsettledError
from statreport.data.design import Design
from statreport.errors import StatReportError, counted, listed
from statreport.estimates.absorbing import Swept, crossing_effects
from statreport.estimates.draws import Refits
from statreport.estimates.estimates import Estimates
from statreport.estimates.specification import Specification
from statreport.estimates.two_stage_estimates import TwoStageEstimates, beyond_controls, sides
from statreport.fitting.estimator import Estimator
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.refitter import Readout, Refitter, without_information
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.system.workers import Workers

UNINFORMED = 1e-10
"""Less than this share of a column's variance is rounding."""


class _Stages:
    """`first` has the first stage's coefficients, and `null` the directions of θ that those leave undetermined."""

    def __init__(self, instruments: Array, columns: Array, weights: Array) -> None:
        self._total = weights.sum()
        self._weighted = instruments if (weights == 1).all() else instruments * weights
        crossed, self.gram = (self._weighted @ part.T / self._total for part in (columns, instruments))
        self.first = np.linalg.pinv(self.gram, UNINFORMED, hermitian=True) @ crossed
        sizes, directions = np.linalg.eigh(crossed.T @ self.first)
        kept = directions[:, sizes > UNINFORMED]
        self.null = directions[:, sizes <= UNINFORMED].T
        self._solver = kept / sizes[sizes > UNINFORMED] @ kept.T @ self.first.T

    def solve(self, target: Array) -> Array:
        return np.asarray(self._solver @ (self._weighted @ target / self._total))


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
                instruments, columns, residuals = self._swept(weights)
            except UnsettledError:
                failed[member] = True
                continue
            stages = _Stages(instruments, columns, weights)
            theta[member] += stages.solve(residuals)
            if len(stages.null):
                limits[member] = without_information(stages.null)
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
        return model.family.measure.reworded(model="two-stage least squares regression")

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        design, weights = model.design, model.design.sample.weights
        assert design.first_stage and isinstance(like, TwoStageEstimates | None)
        first_model = replace(model, design=replace(design, encoding=design.first_stage, first_stage=None))
        second, first = _swept_together(design, first_model.design) if design.absorbed else (None, None)
        problem = pose(model, like.basis if like else None, second)
        first_basis = pose(first_model, like.first_basis if like else None, first).basis
        instruments, columns, absorbed = (
            first_basis.matrix.columns,
            problem.basis.matrix.columns,
            problem.likelihood.offset,
        )
        target = design.outcomes[0].values - (0 if absorbed is None else absorbed)
        stages = _Stages(instruments, columns, weights)
        if len(stages.null):
            raise StatReportError(_undetermined(design, len(instruments), len(columns)))
        theta = stages.solve(target)
        theta += stages.solve(target - theta @ columns)  # for the last digits
        fitted = stages.first.T @ instruments
        offset = theta @ columns - theta @ fitted + (0 if absorbed is None else absorbed)
        return [
            TwoStageEstimates(
                model=model,
                outcome=design.outcomes[0],
                basis=problem.basis,
                offers=self.offers(model),
                equations=replace(problem.likelihood, matrix=Matrix(fitted), offset=offset),
                theta=theta[None],
                first_model=first_model,
                first_basis=first_basis,
                gram=stages.gram,
                first=stages.first,
                tested=like.tested if like else beyond_controls(design, problem.basis, stages.first),
                unit=like.unit if like else moments(target, weights)[1] or 1.0,
                target=target,
            )
        ]

    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        assert isinstance(estimates, TwoStageEstimates)
        design = estimates.design
        return TwoStageRefitter(
            readout=Readout.of(estimates, contrasts),
            theta=estimates.values,
            instruments=estimates.first_basis.matrix.columns,
            columns=estimates.basis.matrix.columns,
            residuals=-estimates.slopes[0],
            effects=[effect.codes for effect in design.absorbed] if crossing_effects(design) else [],
        )


def _swept_together(second: Design, first: Design) -> tuple[Swept, Swept]:
    """The stages share their controls and outcome, which are swept once."""
    names = list(second.encoding.names)
    further = {
        name: column for name, column in zip(first.encoding.names, first.columns(), strict=True) if name not in names
    }
    swept = Swept.of(second, list(further.values()))
    return swept.take(range(len(names))), swept.take([[*names, *further].index(name) for name in first.encoding.names])


def _undetermined(design: Design, instruments: int, columns: int) -> str:
    """The counts are of independent columns in each stage."""
    assert design.first_stage
    instrumented, named = sides(design)
    given = sum(len(design.first_stage.spans[name]) for name in named)
    needed = sum(len(design.encoding.spans[name]) for name in instrumented)
    opening = f"The instruments ({listed(named) or 'none'}) do not determine {listed(instrumented)}."
    if 0 < given < needed:
        return (
            f"{opening} There are too few: {counted(given, 'column')} for {needed:,} that are instrumented. Add "
            "instruments, or instrument fewer terms."
        )
    if instruments < columns:
        return (
            f"{opening} An instrument must vary in a way that neither the controls nor any absorbed effects nor the "
            "other instruments determine. Take it, or what determines it, out of the controls, or choose another."
        )
    return f"{opening} Given the controls, some instrumented column is wholly unrelated to them. Choose others."
