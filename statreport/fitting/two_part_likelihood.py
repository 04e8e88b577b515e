"""Maximum likelihood for hurdle and zero-inflated models, which need several starts and may end at a boundary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.separation import Limit
from statreport.core.solution import Solution, Status
from statreport.core.two_part_loss import TwoPartObjective
from statreport.core.two_part_search import RESAMPLE_STEPS, highest
from statreport.errors import StatReportError
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import likelihood_of
from statreport.estimates.specification import Specification
from statreport.estimates.two_part_estimates import TwoPartEstimates
from statreport.fitting.likelihood.problem import pose
from statreport.fitting.likelihood.refitting import LikelihoodRefitter
from statreport.fitting.maximum_likelihood import MaximumLikelihood
from statreport.fitting.refitter import Refitter
from statreport.results.capabilities import Capability
from statreport.system.workers import Workers

REFIT_COST = 1500
"""Nanoseconds a row, for a few Newton steps on both parts."""
BOUNDARY_COST = 25


class TwoPartLikelihood(MaximumLikelihood):
    def takes(self, model: Specification) -> bool:
        return Capability.ZERO_PART in model.family.measure.offers

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        problem = pose(model, like.basis if like else None)
        objective, [outcome] = problem.likelihood, model.design.outcomes
        assert isinstance(objective, TwoPartObjective)
        summit = highest(objective)
        if not np.isfinite(summit.loss):
            raise StatReportError(
                f"The two parts of the model of {outcome.name} could not be told apart: the fit did not converge from "
                'any start. Name fewer terms in zero_part, or set family = "negative-binomial".'
            )
        estimates = TwoPartEstimates(
            model=model,
            outcome=outcome,
            basis=problem.basis,
            offers=self.offers(model),
            limit=summit.limit,
            equations=objective,
            theta=summit.solution.theta,
            objective=objective,
            solution=summit.solution,
            summit=summit,
        )
        return [estimates]

    def refitter(self, estimates: Estimates, contrasts: Array) -> Refitter:
        refitter = TwoPartRefitter.of(likelihood_of(estimates), contrasts)
        # A resample may leave the boundary at which the data's own fit lies.
        return replace(refitter, anchor=None) if estimates.limit else refitter

    def refit_cost(self, estimates: Estimates, troubled: float) -> float:
        near_boundary = estimates.limit or estimates.errors_of(np.eye(estimates.parameters)).max() > 0.4
        rows = len(estimates.weights)
        return BOUNDARY_COST * REFIT_COST * (rows + 1000) if near_boundary else REFIT_COST * rows


@dataclass(frozen=True, kw_only=True)
class TwoPartRefitter(LikelihoodRefitter):
    def _solve(self, batch: Objective) -> tuple[Solution, dict[int, Limit]]:
        assert isinstance(batch, TwoPartObjective)
        start = batch.start() if self.limit else np.repeat(self.theta, batch.members, axis=0)
        solution = newton(batch, start, most=2 * RESAMPLE_STEPS)
        limits = {}
        for index in np.flatnonzero(solution.status != Status.CONVERGED).tolist():
            summit = highest(batch.take(slice(index, index + 1)), solution.theta[index : index + 1])
            solution.update(np.array([index]), summit.solution)
            if summit.limit:
                limits[index] = summit.limit
        return solution, limits
