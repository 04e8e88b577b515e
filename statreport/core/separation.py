"""Likelihoods without a unique finite optimum: separated classes, and directions that no row informs.

A pair is a row with one class other than its own; its margin is the row's own linear predictor less that class's.
Data are separated when some direction makes margins positive and none negative. The limiting fit sits so far along
that direction that those pairs have probability zero, and stays there while the other coefficients are estimated.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.linalg import split_space, triangle
from statreport.core.objective import Objective
from statreport.core.solution import Solution, Status
from statreport.core.solvers import Solver

FAR = 200.0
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
    null: Array
    """Orthonormal rows: the directions that the overlapping pairs leave undetermined."""
    direction: Array
    """Gives every separated pair a margin of at least 1."""
    cone: Array
    """The separated pairs' margins per unit of each null direction."""
    separated: Array
    """(classes, rows)"""

    @cached_property
    def projector(self) -> Array:
        return self.null.T @ self.null

    def fates(self, functionals: Array) -> Array:
        parts = functionals @ self.null.T
        sizes = np.linalg.norm(parts, axis=1)
        fates = np.where(sizes > ZERO * np.linalg.norm(functionals, axis=1), Fate.MISSING, Fate.FINITE)
        if len(self.cone):
            uninformed = split_space(self.cone)[1]
            for index in np.flatnonzero(fates):
                part = parts[index] / sizes[index]
                if np.linalg.norm(uninformed @ part) < 1e-6:
                    fates[index] = self._side(part)
        return fates

    def _side(self, part: Array) -> Fate:
        """By Farkas' lemma, a sign is forced when the functional is a non-negative mixture of the margins."""
        sign = 1 if part @ self.null @ self.direction > 0 else -1
        if len(part) > 1:
            from scipy.optimize import nnls

            if nnls(self.cone.T, sign * part, maxiter=50 * len(self.cone))[1] > 1e-7:
                return Fate.EITHER
        return Fate.UP if sign > 0 else Fate.DOWN


class _Pairs:
    """The pairs of one member. A linear model has none to separate: each row is one equation."""

    def __init__(self, member: Objective) -> None:
        self.member = member
        self.own = np.vstack([1 - member.target[0].sum(axis=0), member.target[0]])
        if member.family.quadratic:
            self.own = np.outer([0.0, 1.0], np.ones(member.matrix.rows))
        self.present = (self.own == 0) & (member.weights[0] > 0)

    def margins(self, theta: Array) -> Array:
        eta = np.vstack([np.zeros(self.member.matrix.rows), self.member.predictor(theta[None])[0]])
        return (eta * self.own).sum(axis=0) - eta

    def tiles(self, chosen: Array) -> Iterator[Array]:
        classes, rows = np.nonzero(chosen)
        for part in spans(len(rows), max(4096, 4 * self.member.size)):
            signs = (self.own[:, rows[part]].T - np.eye(len(self.own))[classes[part]])[:, 1:]
            values = self.member.matrix.columns[:, rows[part]].T
            yield (signs[:, :, None] * values[:, None]).reshape(len(signs), -1)

    def null_space(self, chosen: Array) -> Array:
        upper = triangle(self.tiles(chosen), self.member.size)
        return split_space(upper, scale=np.sqrt(self.member.matrix.rows))[1]

    def in_directions(self, chosen: Array, null: Array) -> Array:
        return np.vstack([np.zeros((0, len(null))), *(tile @ null.T for tile in self.tiles(chosen))])


def find_limit(member: Objective, theta: Array, thorough: bool) -> Limit:
    """Find the separated pairs of a batch of one, from the point where Newton stalled.

    The quick search tries only the pairs that are nearly saturated there. Either answer is checked afterwards: the
    direction proves that these pairs are separated, and Newton's certificate on the rest that no others are.
    """
    pairs = _Pairs(member)
    separated = pairs.present & (not member.family.quadratic) & (thorough or pairs.margins(theta) > 10)
    null = pairs.null_space(pairs.present & ~separated)
    cone = pairs.in_directions(separated, null)
    touched = np.linalg.norm(cone, axis=1) > ZERO
    separated[separated], cone = touched, cone[touched]
    witness = null @ theta
    if len(cone) and (cone @ witness).min() < 1e-3:
        strict, point = _linear_programme(cone)
        separated[separated], direction = strict, point @ null
        null = pairs.null_space(pairs.present & ~separated)
        cone, witness = pairs.in_directions(separated, null), null @ direction
    if len(cone) and (least := (cone @ witness).min()) > ZERO * np.linalg.norm(witness):
        return Limit(null, witness @ null / least, _distinct(cone)[0], separated)
    if len(cone):
        null = pairs.null_space(pairs.present)
    return Limit(null, np.zeros(member.size), np.zeros((0, len(null))), np.zeros_like(separated))


def _distinct(rows: Array) -> tuple[Array, Array]:
    """The different directions among the rows, and which one each row has."""
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    if units.shape[1] == 1 and units.min() == units.max():
        return units[:1], np.zeros(len(rows), int)
    _, first, which = np.unique(units.round(11) + 0.0, axis=0, return_index=True, return_inverse=True)
    return units[first], which.ravel()


def _linear_programme(cone: Array) -> tuple[Array, Array]:
    """The largest set of rows that one point makes positive while it makes none negative, and that point."""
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
        starts, pinned = solution.theta[doubtful], np.zeros((len(doubtful), objective.size, objective.size))
        for place, index in enumerate(doubtful.tolist()):
            if thorough is not None:
                member = objective.take(slice(index, index + 1))
                limit = limits[index] = find_limit(member, stalled[index], thorough)
                free = stalled[index] - limit.projector @ stalled[index]
                distance = FAR + 4 * objective.matrix.reach * np.linalg.norm(free)
                starts[place] = free + distance * limit.direction
            if index in limits:
                pinned[place] = limits[index].projector
        # What is still in doubt after the thorough search is merely steep, and gets the patience it needs.
        solution.update(doubtful, solver(objective.take(doubtful), starts, pinned, thorough is None))
    return solution, {index: limit for index, limit in limits.items() if len(limit.null)}
