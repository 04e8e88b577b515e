"""What a refit will cost, from the data alone, so that a default never depends on the clock.

The unit is roughly a nanosecond of one core. The factors were fitted to timings of every family, mostly to within a
factor of two.
"""

import numpy as np

from statreport.core.newton_steps import WIDE
from statreport.core.refit import SMALL_LEVERAGE
from statreport.core.row_objective import RowObjective
from statreport.estimates.likelihood.maximum import LikelihoodEstimates


def refit_cost(fit: LikelihoodEstimates, troubled: float) -> float:
    return _ordinary(fit) + (0 if fit.shrunk else troubled * _safeguarded(fit))


def _gradient(fit: LikelihoodEstimates) -> float:
    objective = fit.objective
    if not isinstance(objective, RowObjective):
        return objective.matrix.rows * (80 + 0.4 * objective.matrix.width)
    return (
        objective.matrix.rows * objective.vectors * ((1.5 if objective.logistic else 7) + 0.08 * objective.matrix.width)
    )


def _hessian(fit: LikelihoodEstimates, size: float) -> float:
    return len(fit.weights) * (0.02 * size**2 + 0.6 * fit.objective.vectors**2) + 0.3 * size**3


def _ordinary(fit: LikelihoodEstimates) -> float:
    objective = fit.objective
    size = objective.size
    if objective.penalty and objective.penalty.sparse:
        working = size if size <= WIDE else min(size, 1.5 * np.count_nonzero(fit.solution.theta) + 10)
        return 3e5 + 15 * _gradient(fit) + 10 * _hessian(fit, working)
    if objective.penalty and size > WIDE:
        return 150 * _gradient(fit)
    if fit.study.penalty == "firth":
        return 3e5 + 40 * _gradient(fit) + 40 * _hessian(fit, size)
    if fit.least_squares:
        return _hessian(fit, size)
    # One row's share of the information is several times the average one.
    shares_hessian = 5 * size < SMALL_LEVERAGE * fit.units
    return 4 * _gradient(fit) + (0 if shares_hessian else 2 * _hessian(fit, size) + 2 * _gradient(fit))


def _safeguarded(fit: LikelihoodEstimates) -> float:
    """The cost of a resample that is separated, or lacks a level."""
    return 2e6 + (15 if fit.least_squares else 70) * _hessian(fit, fit.objective.size)
