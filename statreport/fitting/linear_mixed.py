"""The estimator of linear models with random terms: restricted maximum likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.core.mixed.linear_deviance import LinearMixed
from statreport.core.mixed.structure import RandomStructure
from statreport.data.outcomes import Outcome
from statreport.errors import StatReportError, listed
from statreport.estimates.draws import Refits
from statreport.estimates.estimates import Estimates
from statreport.estimates.linear_mixed_estimates import LinearMixedEstimates
from statreport.estimates.specification import Specification
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.mixed_estimator import MixedEstimator, SimulatingRefitter, structure_of
from statreport.fitting.refitter import Readout, Refitter, without_information
from statreport.results.capabilities import Capability
from statreport.results.measure import Measure
from statreport.system.workers import Workers

RESAMPLE_TOLERANCE = 1e-3
"""The step that follows so small a gain leaves about 1e-3 standard errors of a variance."""
WIDEST_RATIO = 1e5
"""Of a random effect's standard deviation to the residual one. Beyond it, the residuals are lost in rounding."""


def _refit(problem: LinearMixed, start: Array) -> tuple[Array, Array]:
    """Each member's β, and whether it failed."""
    found = problem.solve_from(start, RESAMPLE_TOLERANCE)
    return np.nan_to_num(problem.profile(found.factor, np.arange(len(found.factor))).beta), ~found.converged


@dataclass(frozen=True, kw_only=True)
class GroupRefitter(Refitter):
    """A group that is drawn twice is two groups, each with effects of its own."""

    problem: LinearMixed
    factor: Array
    weights: Array
    target: Array

    def __call__(self, weights: Array, share: float) -> Refits:
        structure, columns = self.problem.structure, self.readout.basis.matrix.columns
        groups = structure.tiers[-1]
        recorded = np.flatnonzero(self.weights)
        examples = np.full(groups.levels, recorded[0])
        examples[groups.codes[recorded]] = recorded
        repeats = np.rint(weights[:, examples] / self.weights[examples])
        resampled = self.problem.resampled(weights.astype(float), repeats, columns, self.target)
        if structure.nested:
            theta, failed = _refit(resampled, self.factor)
        else:
            theta, failed = map(np.concatenate, zip(*map(self._written_out, repeats), strict=True))
        nulls = {member: resampled.null(member) for member in resampled.lacking}
        return self.readout(theta, {member: without_information(null) for member, null in nulls.items()}, failed)

    def _written_out(self, repeats: Array) -> tuple[Array, Array]:
        """For groups that cross within the outermost ones."""
        rows, structure = self.problem.structure.copied(repeats.astype(int))
        columns = self.readout.basis.matrix.columns[:, rows]
        return _refit(LinearMixed.of(structure, self.weights[rows], columns, self.target[rows]), self.factor)

    @property
    def most_at_once(self) -> int:
        return 500 if self.problem.structure.nested else 25


@dataclass(frozen=True, kw_only=True)
class OutcomeSimulator(SimulatingRefitter):
    structure: RandomStructure
    factor: Array
    theta: Array
    deviation: float
    rows: Array
    """Each as often as it has cases, since each case has an error of its own."""

    def __call__(self, weights: Array, share: float) -> Refits:
        refits = (self._simulated(self.generator(member)) for member in range(len(weights)))
        moves, failed = map(np.concatenate, zip(*refits, strict=True))
        return self.readout(self.theta + self.deviation * moves, {}, failed)

    @property
    def most_at_once(self) -> int:
        return 25

    def _simulated(self, random: np.random.Generator) -> tuple[Array, Array]:
        """The fit of new effects and errors alone, in units of σ."""
        noise = self.structure.draw(self.factor, random) + random.standard_normal(len(self.rows))
        columns = self.readout.basis.matrix.columns[:, self.rows]
        return _refit(LinearMixed.of(self.structure, np.ones(len(noise)), columns, noise), self.factor)


class RestrictedLikelihood(MixedEstimator):
    def takes(self, model: Specification) -> bool:
        return bool(model.design.random) and Capability.MEAN_DIFFERENCES in model.family.measure.offers

    def measure(self, model: Specification) -> Measure:
        return model.family.measure.model_copy(update={"model": "linear mixed-effects regression"})

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        basis, structure = pose(model, like.basis if like else None).basis, structure_of(model.design)
        return [self._fit_outcome(model, outcome, basis, structure) for outcome in model.design.outcomes]

    def _fit_outcome(
        self, model: Specification, outcome: Outcome, basis: Basis, structure: RandomStructure
    ) -> Estimates:
        weights = model.design.sample.weights * (True if outcome.recorded is None else outcome.recorded)
        target = np.where(weights > 0, outcome.values, 0)
        problem = LinearMixed.of(structure, weights, basis.matrix.columns, target)
        if problem.spare[0] < 1 or problem.dense[0, -1, -1] <= 1e-26 * (weights @ target**2):
            raise StatReportError(
                f"The model's terms predict {outcome.name} exactly, so there is no variation for the random terms to "
                "explain. Remove any term that is made from the outcome."
            )
        found = problem.solve()
        if not found.converged or np.abs(found.factor).max() > WIDEST_RATIO:
            groups = listed(list(dict.fromkeys(term.group for term in model.design.random)))
            raise StatReportError(
                f"{outcome.name} has no variation within the groups of {groups} beyond what the model's terms "
                "explain, so a mixed model has no residual variance. If it was measured once for each group, keep one "
                "row of each and remove the random term."
                if np.abs(found.factor).max() > WIDEST_RATIO / 100
                else f"The variances of the random effects of {groups} were not found. Use fewer random effects."
            )
        profile = problem.profile(found.factor[None])
        return LinearMixedEstimates(
            model=model,
            outcome=outcome,
            basis=basis,
            offers=self.offers(model),
            limit=without_information(problem.null(0)) if len(problem.lacking) else None,
            theta=profile.beta[0],
            satterthwaite=problem.satterthwaite(found.factor),
            problem=problem,
            factor=found.factor,
            variance=float(profile.variance[0]),
            deviance=float(profile.deviance[0]),
        )

    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        assert isinstance(estimates, LinearMixedEstimates)
        readout, weights = Readout.of(estimates, contrasts), estimates.weights
        if not estimates.model.sampling.simulated:
            target = np.where(weights > 0, estimates.outcome.values, 0)
            return GroupRefitter(
                readout=readout, problem=estimates.problem, factor=estimates.factor, weights=weights, target=target
            )
        rows = np.repeat(np.arange(len(weights)), weights.astype(int))
        structure = estimates.problem.structure
        tiers = [replace(tier, codes=tier.codes[rows], columns=tier.columns[:, rows]) for tier in structure.tiers]
        return OutcomeSimulator(
            readout=readout,
            seed=estimates.study.seed,
            structure=replace(structure, tiers=tiers),
            factor=estimates.factor,
            theta=estimates.theta,
            deviation=float(np.sqrt(estimates.variance)),
            rows=rows,
        )

    def refit_cost(self, estimates: Estimates, troubled: float) -> float:
        """About four iterations, each of which evaluates the deviance once more than it has variances."""
        assert isinstance(estimates, LinearMixedEstimates)
        structure, columns = estimates.problem.structure, estimates.parameters + 1
        effects = [tier.levels * len(tier.columns) for tier in structure.tiers]
        evaluation = sum(effects) * 25.0 * (structure.width + columns) + 30 * columns**2
        if not structure.nested:
            dense = sum(effects[1:]) + columns
            evaluation += 1_000_000 + 0.04 * dense**3 + 40 * dense**2 + 10 * estimates.n * columns
        return float(super().refit_cost(estimates, troubled) + 4 * (structure.size + 1) * evaluation)
