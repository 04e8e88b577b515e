"""A mixed model of events or counts: by quadrature if it has one scalar effect, and else by Laplace's method."""

from dataclasses import replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.integrated.laplace import Laplace
from statreport.core.integrated.marginal import LARGEST_SPREAD, SETTLED, MarginalFit, Responses, maximise
from statreport.core.integrated.quadrature import Quadrature
from statreport.core.mixed.structure import RandomStructure, Tier

AT_ZERO = 1e-4
"""A parameter within so many standard errors of zero is on the boundary."""
FIRST_PHI = 0.5


def climb(
    responses: Responses,
    structure: RandomStructure,
    start: Array,
    tolerance: float = SETTLED,
    guess: Array | None = None,
) -> tuple[MarginalFit, int | None]:
    """The optimum that the start leads to, as a batch of one, and the nodes of any quadrature."""
    with np.errstate(all="ignore"):  # a step that overflows is only a step that fails
        if structure.size > 1:
            return maximise(Laplace(responses, structure), start[None], tolerance, guess=guess), None
        quadrature = Quadrature(responses, structure.tiers[0].codes, structure.tiers[0].columns[0])
        return quadrature.maximise(start[None], tolerance), quadrature.nodes


def fit_marginal(
    responses: Responses, structure: RandomStructure, coefficients: Array
) -> tuple[MarginalFit, int | None]:
    """From the coefficients without random effects. An optimum on the boundary may hide a better one."""
    rows, columns = structure.free

    def starting(spread: float) -> tuple[MarginalFit, int | None]:
        start = np.concatenate([coefficients, spread * (rows == columns), [FIRST_PHI] * responses.density.extras])
        found, nodes = climb(responses, structure, start)
        return _canonical(found, responses, structure), nodes

    found = [starting(0.8)]
    first = found[0][0]
    if structure.size > 1 and not (first.converged[0] and responses.split(first.theta[0])[1][rows == columns].all()):
        found.append(starting(2.5))
    return min(found, key=lambda pair: (not pair[0].converged[0], round(float(pair[0].value[0] - first.value[0]), 6)))


def _canonical(found: MarginalFit, responses: Responses, structure: RandomStructure) -> MarginalFit:
    """With exact zeros on the boundary, and with φ and the diagonal of Λ positive, so that fits can be pooled."""
    theta, width = found.theta[0].copy(), len(responses.columns)
    theta[width:] *= theta[width:] ** 2 * np.abs(np.diag(found.hessian[0]))[width:] > AT_ZERO**2
    signs = np.where(theta < 0, -1, 1)
    signs[:width] = 1
    diagonal = np.diag(structure.factor(responses.split(theta)[1]))
    signs[width : width + structure.size] = np.where(diagonal < 0, -1, 1)[structure.free[1]]
    return found._replace(theta=(theta * signs + 0.0)[None], hessian=found.hessian * np.outer(signs, signs))


def failures(found: MarginalFit, responses: Responses) -> Array:
    return ~found.converged | (np.abs(responses.split(found.theta)[1]).max(axis=1) > LARGEST_SPREAD)


def on_rows(structure: RandomStructure, rows: Array, copy: Array) -> RandomStructure:
    """With the same working columns. Rows that differ in `copy` belong to different groups."""
    tiers = []
    for tier in structure.tiers:
        levels, codes = np.unique(copy * tier.levels + tier.codes[rows], return_inverse=True)
        tiers.append(Tier(codes, len(levels), tier.columns[:, rows], tier.span))
    return replace(structure, tiers=tiers)
