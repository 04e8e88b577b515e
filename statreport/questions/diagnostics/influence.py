"""Cook's distance of one case: d' H d / (rank * dispersion), where d is Newton's step to the fit without it."""

import numpy as np

from statreport.core.arrays import Array
from statreport.core.linalg import pair_positions
from statreport.core.row_objective import RowObjective
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.results.check_records import InfluentialRow

SHOWN = 5


def influential_rows(fit: LikelihoodEstimates) -> list[InfluentialRow]:
    if fit.shrunk or fit.exact or fit.design.absorbed:
        return []
    share = fit.weights / np.maximum(fit.cases, 1)
    hat_values: Array | None
    if isinstance(fit.likelihood, RowObjective):
        distances = _allowing_for_leverage(fit, fit.likelihood, share)
        hat_values = fit.leverage
    else:
        hat_values = fit.family.hat_values(fit)
        pulls = share * fit.leverage
        distances = {row: float(pulls[row]) for row in np.argsort(-pulls, kind="stable")[:SHOWN].tolist()}
    scale = max(fit.rank, 1) * fit.dispersion
    cooks = {row: distance / scale for row, distance in distances.items() if distance / scale > 1e-12}
    largest = sorted(cooks, key=lambda row: (-float(f"{cooks[row]:.8g}"), row))[:SHOWN]
    by_number: dict[int, InfluentialRow] = {}
    for row in largest:
        # Under cbind(), a row's events and its failures have the same number.
        number = int(fit.design.sample.row_numbers[row])
        leverage = None if hat_values is None else hat_values[row]
        by_number.setdefault(number, InfluentialRow(row=number, cook=cooks[row], leverage=leverage))
    return list(by_number.values())


def _allowing_for_leverage(fit: LikelihoodEstimates, likelihood: RowObjective, share: Array) -> dict[int, float]:
    """The squared distances of the rows that a rough measure picks out."""
    vectors = likelihood.vectors
    curvatures = likelihood.row_curvatures(fit.theta)
    spread = curvatures[np.diag(pair_positions(vectors))].sum(axis=0)
    room = np.maximum(1 - fit.leverage / vectors, 1e-8)
    rough = share * (fit.slopes**2).sum(axis=0) / np.maximum(spread, 1e-300) * fit.leverage / room**2
    if vectors == 1:
        rough[fit.leverage > 1 - 1e-8] = 0
    distances = {}
    for row in np.argsort(-rough, kind="stable")[: SHOWN if vectors == 1 else 200].tolist():
        design_row = np.kron(np.eye(vectors), likelihood.matrix.columns[:, row])
        reach = design_row @ fit.inverse @ design_row.T
        curvature = share[row] * curvatures[pair_positions(vectors), row]
        pull = np.linalg.pinv(np.eye(vectors) - curvature @ reach) @ (share[row] * fit.slopes[:, row])
        distances[row] = float(pull @ reach @ pull)
    return distances
