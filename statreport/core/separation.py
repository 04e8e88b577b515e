"""Likelihoods without a unique finite optimum: separated margins, and directions that no row informs.

Data are separated when some direction makes margins positive and none negative. The limiting fit sits so far along
that direction that those margins add no loss, and stays there while the other parameters are estimated.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.core.linalg import split_space, triangle
from statreport.core.objective import Objective
from statreport.core.separating_margins import Margins
from statreport.core.solution import Solution, Status
from statreport.core.solvers import Solver

ZERO = 1e-8


class Fate(IntEnum):
    """What becomes of a combination of coefficients as the likelihood approaches its bound."""

    FINITE = 0
    UP = 1
    DOWN = 2
    EITHER = 3
    MISSING = 4


@dataclass(frozen=True)
class Limit:
    """The fit of a likelihood without a unique finite optimum."""

    null: Array
    """Orthonormal rows: the directions that the other margins leave undetermined."""
    direction: Array
    """A direction that gives every separated margin a value of at least 1."""
    cone: Array
    """The separated margins per unit of each null direction."""
    separated: Array
    """A mask over the objective's margins."""
    far: float

    @cached_property
    def projector(self) -> Array:
        return self.null.T @ self.null

    def fates(self, functionals: Array, sided: Array | None = None) -> Array:
        """The Fate of each functional, which is FINITE if it is orthogonal to `null`.

        Proving that a side is forced is slow. Outside the mask `sided`, what diverges may go either way.
        """
        parts = functionals @ self.null.T
        sizes = np.linalg.norm(parts, axis=1)
        fates = np.where(sizes > ZERO * np.linalg.norm(functionals, axis=1), Fate.MISSING, Fate.FINITE)
        if len(self.cone):
            uninformed = split_space(self.cone)[1]
            for index in np.flatnonzero(fates):
                part = parts[index] / sizes[index]
                if np.linalg.norm(uninformed @ part) < 1e-6:
                    fates[index] = self._side(part) if sided is None or sided[index] else Fate.EITHER
        return fates

    def _side(self, part: Array) -> Fate:
        """By Farkas' lemma, a sign is forced when the functional is a non-negative mixture of the margins."""
        sign = 1 if part @ self.null @ self.direction > 0 else -1
        if len(part) > 1:
            from scipy.optimize import nnls

            if nnls(self.cone.T, sign * part, maxiter=50 * len(self.cone))[1] > 1e-7:
                return Fate.EITHER
        return Fate.UP if sign > 0 else Fate.DOWN


def _null_space(member: Objective, margins: Margins, chosen: Array) -> Array:
    upper = triangle(margins.tiles(chosen), member.size)
    return split_space(upper, scale=np.sqrt(member.matrix.rows))[1]


def _in_directions(margins: Margins, chosen: Array, null: Array) -> Array:
    return np.vstack([np.zeros((0, len(null))), *(tile @ null.T for tile in margins.tiles(chosen))])


def find_limit(member: Objective, theta: Array, thorough: bool) -> Limit:
    """Find the separated margins of a batch of one, from the point where Newton stalled.

    The quick search tries only the margins that are nearly saturated there. Either answer is checked afterwards: the
    direction proves that these are separated, and Newton's certificate on the rest that no others are.
    """
    margins = member.margins()
    separated = margins.separable & (thorough or margins.values(theta) > margins.saturation)
    null = _null_space(member, margins, margins.present & ~separated)
    cone = _in_directions(margins, separated, null)
    touched = np.linalg.norm(cone, axis=1) > ZERO
    separated[separated] = touched
    cone = cone[touched]
    witness = null @ theta
    if len(cone) and (cone @ witness).min() < 1e-3:
        strict, point = _linear_programme(cone)
        separated[separated] = strict
        direction = point @ null
        null = _null_space(member, margins, margins.present & ~separated)
        cone = _in_directions(margins, separated, null)
        witness = null @ direction
    if len(cone) and (least := (cone @ witness).min()) > ZERO * np.linalg.norm(witness):
        return Limit(null, witness @ null / least, _distinct(cone)[0], separated, margins.far)
    if len(cone):
        null = _null_space(member, margins, margins.present)
    return Limit(null, np.zeros(member.size), np.zeros((0, len(null))), np.zeros_like(separated), margins.far)


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The different directions among the rows, and which one each row has."""
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    if units.shape[1] == 1 and units.min() == units.max():
        return units[:1], np.zeros(len(rows), int)
    _, first, which = np.unique(units.round(11) + 0.0, axis=0, return_index=True, return_inverse=True)
    return units[first], which.ravel()


def _linear_programme(cone: Array) -> tuple[Array, Array]:
    """Maximise Σ t over 0 ≤ t ≤ 1 with cone @ point ≥ t. Returns the rows that the point makes positive, and it."""
    from scipy import sparse
    from scipy.optimize import linprog

    rows, which = _distinct(cone)
    count, width = rows.shape
    answer = linprog(
        np.r_[np.zeros(width), -np.ones(count)],
        A_ub=sparse.hstack([sparse.csr_matrix(-rows), sparse.identity(count)]),
        b_ub=np.zeros(count),
        bounds=[(None, None)] * width + [(0, 1)] * count,
    )
    if answer.x is None:
        return np.zeros(len(cone), bool), np.zeros(width)
    return (answer.x[width:] > 0.5)[which], answer.x[:width]


def solve_to_limit(objective: Objective, start: Array, solver: Solver) -> tuple[Solution, dict[int, Limit]]:
    """Solve each member; where the likelihood has no unique finite optimum, return its limiting fit."""
    solution = solver(objective, start, None, False)
    limits: dict[int, Limit] = {}
    if not objective.plain:
        return solution, limits
    stalled = solution.theta.copy()
    for thorough in (False, True, None):
        doubtful = np.flatnonzero(solution.status == Status.UNCERTIFIED)
        if thorough is None:
            doubtful = np.flatnonzero(solution.status != Status.CONVERGED)
        if not len(doubtful):
            continue
        starts = solution.theta[doubtful]
        pinned = np.zeros((len(doubtful), objective.size, objective.size))
        for place, index in enumerate(doubtful.tolist()):
            if thorough is not None:
                member = objective.take(slice(index, index + 1))
                limit = limits[index] = find_limit(member, stalled[index], thorough)
                free = stalled[index] - limit.projector @ stalled[index]
                distance = limit.far + 4 * objective.matrix.reach * np.linalg.norm(free)
                starts[place] = free + distance * limit.direction
            if index in limits:
                pinned[place] = limits[index].projector
        # What is still in doubt after the thorough search is merely steep, and gets the patience it needs.
        solution.update(doubtful, solver(objective.take(doubtful), starts, pinned, thorough is None))
    return solution, {index: limit for index, limit in limits.items() if len(limit.null)}
