"""Separation in a mixed model. A direction that separates without the random effects does so whatever they are."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from statreport.core.arrays import Array
from statreport.core.integrated.densities import EventDensity
from statreport.core.integrated.marginal import Responses
from statreport.core.losses import Logistic
from statreport.core.matrix import Matrix
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.poisson_loss import PoissonLoss, PoissonObjective, residual_unit
from statreport.core.row_objective import RowObjective
from statreport.core.separation import Limit, solve_to_limit


def find_limits(responses: Responses, weights: Array) -> dict[int, Limit]:
    """Under each row of weights that has one. They depend on which rows have events, and not on the link."""
    matrix, target = Matrix(responses.columns), responses.outcome[None, None]
    objective: Objective = RowObjective(row_loss=Logistic(), matrix=matrix, target=target, weights=weights)
    if not isinstance(responses.density, EventDensity):
        mean = max(float(target.mean()), 1e-3)
        objective = PoissonObjective(
            row_loss=PoissonLoss(mean),
            matrix=matrix,
            target=target,
            weights=weights,
            offset=responses.offset,
            unit=residual_unit(mean),
        )
    return solve_to_limit(objective, objective.start(), newton)[1]


def finite_part(responses: Responses, limit: Limit | None) -> tuple[Responses, Array]:
    """The problem without separated rows, in the directions that the others inform; and those, as columns."""
    width = len(responses.columns)
    if limit is None:
        return responses, np.eye(width)
    informed = linalg.null_space(limit.null[:, :width])
    weights = responses.weights * ~limit.separated.any(axis=0)
    return replace(responses, columns=informed.T @ responses.columns, weights=weights), informed


def resized(limit: Limit, width: int, size: int) -> Limit:
    """A limit of so many coefficients, for parameters of another size."""
    null = np.pad(limit.null[:, :width], ((0, 0), (0, size - width)))
    return replace(limit, null=null, direction=np.pad(limit.direction[:width], (0, size - width)))


def at_limit(theta: Array, limit: Limit | None, reach: float) -> Array:
    """So far along the separating direction that its rows are fitted exactly."""
    return theta if limit is None else theta + (limit.far + 4 * reach * np.linalg.norm(theta)) * limit.direction
