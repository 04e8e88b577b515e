"""Refitting one outcome under a block of weightings, and what becomes of each coefficient."""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.core.firth import FirthObjective, solve_firth
from statreport.core.linalg import invert
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.refit import Anchor, refit
from statreport.core.separation import Fate, Limit, solve_to_limit
from statreport.core.solution import Solution, Status
from statreport.core.steps import WIDE
from statreport.inference.covariance import hat_values
from statreport.inference.estimates import functionals_of
from statreport.inference.fit import Fit
from statreport.inference.problem import against_baseline


class State(IntEnum):
    ORDINARY = 0
    SEPARATED = 1
    LACKING = 2
    """A level or class is absent."""
    FAILED = 3


class Refits(NamedTuple):
    theta: Array
    """(members, vectors, working columns), against the baseline."""
    values: Array
    """(members, vectors, coefficients and contrasts): infinite where they diverge, NaN where they are missing."""
    either: Array
    """Where they can diverge either way."""
    state: Array


@dataclass(frozen=True)
class Refitter:
    """Holds arrays only, so that it can be sent to a cluster."""

    likelihood: Objective
    objective: Objective
    theta: Array
    limit: Limit | None
    anchor: Anchor | None
    basis: Basis
    extra: Array
    functionals: Array | None
    aliased: Array
    search: bool

    @classmethod
    def of(cls, fit: Fit, extra: Array) -> Self:
        functionals, aliased = None, np.zeros(fit.beta.shape[1] + len(extra), bool)
        if not fit.shrunk:
            rows = np.vstack([np.eye(fit.beta.shape[1]), extra])
            functionals, aliased = functionals_of(fit, rows), fit.problem.aliased(rows)
        search = isinstance(fit.objective, FirthObjective) and fit.leverage.max() > 0.2
        parts = fit.likelihood, fit.objective, fit.solution.theta, fit.limit, _anchor(fit), fit.problem.basis
        return cls(*parts, extra, functionals, aliased, search)

    def __call__(self, weights: Array, share: float) -> Refits:
        penalty = self.objective.penalty
        batch = replace(self.objective, weights=weights, penalty=penalty.times(share) if penalty else None)
        theta, accepted = np.repeat(self.theta, len(weights), axis=0), np.zeros(len(weights), bool)
        if self.anchor:
            theta, accepted = refit(self.anchor, batch, share)
        state = np.full(len(weights), State.ORDINARY, np.int8)
        limits = dict.fromkeys(np.flatnonzero(accepted).tolist(), self.limit) if self.limit else {}
        absent = self._absent_classes(weights, ~accepted)
        hopeless = ~accepted & absent.all(axis=1)
        theta[hopeless] = self.theta
        if len(rest := np.flatnonzero(~accepted & ~hopeless)):
            solution, found = self._solve(replace(batch, weights=weights[rest].astype(float)), len(rest))
            theta[rest] = solution.theta
            state[rest[solution.status != Status.CONVERGED]] = State.FAILED
            limits |= {int(rest[place]): limit for place, limit in found.items()}
        refits = self._read(against_baseline(theta, batch), limits, state)
        refits.values[absent | (state == State.FAILED)[:, None]] = np.nan
        state[absent.any(axis=1)] = State.LACKING
        return refits

    def _absent_classes(self, weights: Array, doubtful: Array) -> Array:
        """(members, vectors): whether the class, or the baseline that it is compared with, has no case."""
        absent = np.zeros((len(weights), self.likelihood.vectors), bool)
        if not self.likelihood.family.quadratic and doubtful.any():
            target = self.likelihood.target[0]
            empty = weights[doubtful] @ np.vstack([1 - target.sum(axis=0), target]).T == 0
            absent[doubtful] = empty[:, 1:] | empty[:, :1]
        return absent

    def _solve(self, batch: Objective, members: int) -> tuple[Solution, dict[int, Limit]]:
        start = np.repeat(self.theta * (self.limit is None), members, axis=0)
        if isinstance(batch, FirthObjective):
            return solve_firth(replace(self.likelihood, weights=batch.weights), start, self.search)
        if batch.penalty:
            return newton(batch, start, tolerance=1e-7), {}
        return solve_to_limit(batch, start, newton)

    def _read(self, theta: Array, limits: dict[int, Limit], state: Array) -> Refits:
        beta = self.basis.raw(theta)
        values = np.concatenate([beta, beta @ self.extra.T], axis=2) if len(self.extra) else beta
        either, known = np.zeros(values.shape, bool), {}
        for index, limit in limits.items():
            assert self.functionals is not None
            if id(limit) not in known:
                known[id(limit)] = limit.fates(self.functionals).reshape(values.shape[1:])
            fates = known[id(limit)]
            either[index] = fates == Fate.EITHER
            leaning = np.where(values[index] > 0, np.inf, -np.inf)
            values[index] = np.choose(fates, [values[index], np.inf, -np.inf, leaning, np.nan])
            lacks_more = len(limit.null) > (len(self.limit.null) if self.limit else 0)
            if state[index] != State.FAILED and (len(limit.cone) or lacks_more):
                state[index] = State.SEPARATED if len(limit.cone) else State.LACKING
        values[..., self.aliased] = np.nan
        return Refits(theta, values, either, state)


def _anchor(fit: Fit) -> Anchor | None:
    """The quick route needs a smooth, convex objective whose Hessian is worth forming."""
    objective, theta = fit.objective, fit.solution.theta
    if isinstance(objective, FirthObjective) or (
        objective.penalty and (objective.penalty.sparse or objective.size > WIDE)
    ):
        return None
    hessian = objective.evaluate(theta, value=False, hessian=True).hessian[0] if fit.shrunk else fit.information
    stiffness = fit.limit.projector * objective.totals[0] if fit.limit else None
    hessian = hessian if stiffness is None else hessian + stiffness
    inverse, leverage = invert(hessian[None])[0], 1.0
    if not fit.linear:
        mean = objective.family.mean(objective.predictor(theta))[0]
        shares, clusters = hat_values(objective, mean, inverse) * fit.weights, fit.design.sample.clusters
        leverage = float(
            (shares / np.maximum(fit.cases, 1) if clusters is None else np.bincount(clusters, shares)).max()
        )
    return Anchor(objective, theta[0], hessian, inverse, leverage, stiffness)
