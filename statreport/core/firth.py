"""Firth's logit: the likelihood times Jeffreys' prior. It depends on the design and is not convex."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.linalg import diagonal, invert
from statreport.core.matrix import Matrix
from statreport.core.newton import newton
from statreport.core.objective import Evaluation, Objective
from statreport.core.row_objective import RowObjective
from statreport.core.separation import Limit, find_limit
from statreport.core.solution import Solution, Status


@dataclass(frozen=True, kw_only=True)
class FirthObjective(RowObjective):
    @classmethod
    def of(cls, likelihood: Objective) -> Self:
        assert isinstance(likelihood, RowObjective) and likelihood.logistic
        return cls(**{field.name: getattr(likelihood, field.name) for field in fields(RowObjective)})

    @property
    def plain(self) -> bool:
        return False

    def likelihood(self, weights: Array) -> RowObjective:
        """The logit by itself, under some weights."""
        return RowObjective(
            row_loss=self.row_loss, matrix=self.matrix, target=self.target, weights=weights, offset=self.offset
        )

    def evaluate(self, theta: Array, value: bool = True, hessian: bool = False) -> Evaluation:
        """The loss less ½ log det(X'WX), with the gradient Σ (w (p - y) + h (p - ½)) x, for hat values h.

        The Hessian is the logit's with h added to each row's weight, which is positive, though not exact.
        """
        likelihood = self.loss(theta, value=True, hessian=True)
        information = likelihood.hessian
        diagonal(information)[:] += 1e-12 * self.totals[:, None]  # a resample may lack a level
        mean = self.row_loss.mean(self.predictor(theta))[:, 0]
        hat = self.weights * mean * (1 - mean) * self.matrix.leverages(invert(information))
        gradient = likelihood.gradient + (hat * (mean - 0.5)) @ self.matrix.columns.T
        if hessian:
            information = information + self.likelihood(hat).evaluate(theta, value=False, hessian=True).hessian
        return Evaluation(likelihood.value - 0.5 * np.linalg.slogdet(likelihood.hessian)[1], gradient, information)


def best_optimum(
    objective: Objective, starts: list[Array], pinned: Array | None = None, tolerance: float = 1e-8
) -> Solution:
    """For each member, the lowest of the optima reached from the starts."""
    best = newton(objective, starts[0], pinned, True, tolerance)
    for start in starts[1:]:
        other = newton(objective, start, pinned, True, tolerance)
        lower = (other.value < best.value - 1e-7) | (best.status != Status.CONVERGED)
        wins = lower & (other.status == Status.CONVERGED)
        for part in ("theta", "status", "iterations", "value", "residual"):
            getattr(best, part)[wins] = getattr(other, part)[wins]
        if wins[0]:
            best.history = other.history
            best.hessian = other.hessian
    return best


def firth_starts(objective: FirthObjective) -> list[Array]:
    """Zero, and multiples of the likelihood's own optimum, with and without the rows of highest leverage.

    A second optimum arises where a few remote rows either carry the information or are saturated.
    """
    zero = np.zeros((objective.members, objective.size))
    remote = np.einsum("pn,pn->n", objective.matrix.columns, objective.matrix.columns)
    starts = [zero]
    for kept in (1.0, remote <= np.quantile(remote, 0.75)):
        likelihood = objective.likelihood(objective.weights * kept + 1e-3)
        rough = newton(likelihood, zero, tolerance=0.3).theta
        starts += [rough, 3 * rough]
    return starts


def solve_firth(
    likelihood: Objective, start: Array | None = None, search: bool = True
) -> tuple[Solution, dict[int, Limit]]:
    """Firth's fit of each member. Those whose rows leave the same directions open are fitted within the others."""
    values, vectors = np.linalg.eigh(likelihood.matrix.plain_grams(likelihood.weights, slice(None)))
    open_ended = vectors * (values <= 1e-11 * likelihood.totals[:, None])[:, None]
    groups: dict[bytes, list[int]] = {}
    for index, null in enumerate(np.broadcast_to(open_ended, (likelihood.members, *vectors.shape[1:]))):
        groups.setdefault(((null @ null.T).round(6) + 0.0).tobytes() if null.any() else b"", []).append(index)
    solution = Solution.starting(likelihood.start())
    limits: dict[int, Limit] = {}

    def optimum(members: Objective, matrix: Matrix, first: list[Array]) -> Solution:
        objective = FirthObjective.of(replace(members, matrix=matrix))
        return best_optimum(objective, first + (firth_starts(objective) if search or not first else []))

    for lacking, indices in groups.items():
        members = likelihood.take(np.array(indices))
        first = [] if start is None else [start[indices]]
        if not lacking:
            solution.update(np.array(indices), optimum(members, members.matrix, first))
            continue
        limit = find_limit(members.take(slice(1)), np.zeros(members.size), thorough=False)
        limits |= dict.fromkeys(indices, limit)
        if len(free := np.linalg.eigh(limit.projector)[1][:, : members.size - len(limit.null)].T):
            within = optimum(members, Matrix(free @ members.matrix.columns), [theta @ free.T for theta in first])
            solution.update(np.array(indices), replace(within, theta=within.theta @ free, hessian=None))
    return solution, limits
