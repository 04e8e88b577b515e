"""Firth's logit: the likelihood times Jeffreys' prior. It depends on the design and is not convex."""

from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array
from statreport.core.linalg import diagonal, invert
from statreport.core.newton import newton
from statreport.core.objective import Evaluation, Objective
from statreport.core.solution import Solution, Status


@dataclass(frozen=True)
class FirthObjective(Objective):
    @property
    def plain(self) -> bool:
        return False

    def evaluate(self, theta: Array, value: bool = True, hessian: bool = False) -> Evaluation:
        """The Hessian is that of the equivalent data with each row's leverage added: positive, if not exact."""
        likelihood = super().evaluate(theta, hessian=True)
        information = likelihood.hessian
        diagonal(information)[:] += 1e-12 * self.totals[:, None]  # a resample may lack a level
        mean = self.family.mean(self.predictor(theta))[:, 0]
        hat = self.weights * mean * (1 - mean) * self.matrix.leverages(invert(information))
        gradient = likelihood.gradient + (hat * (mean - 0.5)) @ self.matrix.columns.T
        if hessian:
            added = Objective(self.family, self.matrix, self.target, hat).evaluate(theta, False, True)
            information = information + added.hessian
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
            best.history, best.hessian = other.history, other.hessian
    return best


def firth_starts(objective: Objective) -> list[Array]:
    """Zero, and multiples of the likelihood's own optimum, with and without the rows of highest leverage.

    A second optimum arises where a few remote rows either carry the information or are saturated.
    """
    zero = np.zeros((objective.members, objective.size))
    remote = np.einsum("pn,pn->n", objective.matrix.columns, objective.matrix.columns)
    starts = [zero]
    for kept in (1.0, remote <= np.quantile(remote, 0.75)):
        likelihood = Objective(objective.family, objective.matrix, objective.target, objective.weights * kept + 1e-3)
        rough = newton(likelihood, zero, tolerance=0.3).theta
        starts += [rough, 3 * rough]
    return starts
