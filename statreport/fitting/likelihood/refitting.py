"""Maximising a likelihood again in each of a block of resamples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.firth import FirthObjective, solve_firth
from statreport.core.linalg import invert
from statreport.core.newton import newton
from statreport.core.newton_steps import WIDE
from statreport.core.objective import Objective
from statreport.core.refit import Anchor, refit
from statreport.core.separation import Limit, solve_to_limit
from statreport.core.solution import Solution, Status
from statreport.estimates.draws import Refits, State
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.fitting.refitter import Readout, Refitter


@dataclass(frozen=True, kw_only=True)
class LikelihoodRefitter(Refitter):
    likelihood: Objective
    objective: Objective
    theta: Array
    limit: Limit | None
    anchor: Anchor | None
    search: bool
    """Whether Firth's objective may have several optima."""

    @classmethod
    def of(cls, fit: LikelihoodEstimates, contrasts: Array) -> Self:
        return cls(
            readout=Readout.of(fit, contrasts),
            likelihood=fit.likelihood,
            objective=fit.objective,
            theta=fit.solution.theta,
            limit=fit.limit,
            anchor=_anchor(fit),
            search=isinstance(fit.objective, FirthObjective) and fit.peak.several_optima,
        )

    @property
    def shape(self) -> tuple[int, int]:
        return self.objective.vectors, self.objective.size

    @property
    def most_at_once(self) -> int:
        hessians = 4_000_000 // self.objective.size**2 if self.anchor else super().most_at_once
        return min(hessians, super().most_at_once) if self.limit else hessians

    def __call__(self, weights: Array, share: float) -> Refits:
        """By a few steps from the data's optimum where those are accepted, and else by a full, safeguarded solve."""
        penalty = self.objective.penalty
        batch = replace(self.objective, weights=weights, penalty=penalty.times(share) if penalty else None)
        if self.anchor:
            theta, accepted = refit(self.anchor, batch, share)
        else:
            theta = np.repeat(self.theta, len(weights), axis=0)
            accepted = np.zeros(len(weights), bool)
        failed = np.zeros(len(weights), bool)
        limits = dict.fromkeys(np.flatnonzero(accepted).tolist(), self.limit) if self.limit else {}
        absent = np.zeros((len(weights), self.likelihood.vectors), bool)
        if not accepted.all():
            absent[~accepted] = self.likelihood.absent(weights[~accepted])
        hopeless = ~accepted & absent.all(axis=1)
        theta[hopeless] = self.theta
        if len(rest := np.flatnonzero(~accepted & ~hopeless)):
            solution, reached = self._solve(replace(batch, weights=weights[rest].astype(float)))
            theta[rest] = solution.theta
            failed[rest] = solution.status != Status.CONVERGED
            limits |= {int(rest[place]): limit for place, limit in reached.items()}
        refits = self.readout(batch.anchored(theta), limits, failed)
        refits.values[absent] = np.nan
        refits.state[absent.any(axis=1)] = State.LACKING
        return refits

    def _solve(self, batch: Objective) -> tuple[Solution, dict[int, Limit]]:
        start = batch.start() if self.limit else np.repeat(self.theta, len(batch.weights), axis=0)
        if isinstance(batch, FirthObjective):
            return solve_firth(batch.likelihood(batch.weights), start, self.search)
        if batch.penalty:
            return newton(batch, start, tolerance=1e-7), {}
        return solve_to_limit(batch, start, newton)


def _anchor(fit: LikelihoodEstimates) -> Anchor | None:
    """The quick route needs a smooth, convex objective whose Hessian is worth forming."""
    objective = fit.objective
    theta = fit.solution.theta
    awkward_penalty = objective.penalty and (objective.penalty.sparse or objective.size > WIDE)
    if isinstance(objective, FirthObjective) or awkward_penalty:
        return None
    hessian = objective.evaluate(theta, value=False, hessian=True).hessian[0] if fit.shrunk else fit.information
    stiffness = fit.limit.projector * objective.totals[0] if fit.limit else None
    hessian = hessian if stiffness is None else hessian + stiffness
    inverse = invert(hessian[None])[0]
    leverage = 1.0
    if not fit.least_squares:
        leverage = fit.model.sampling.largest_share(objective.leverages(theta, inverse) * fit.weights)
    return Anchor(objective, theta[0], hessian, inverse, leverage, stiffness)
