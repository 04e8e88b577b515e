"""A lasso or elastic net along falling strengths, for a batch.

Each strength starts where the last two point to. Gradients are exact and cover all columns, but a member keeps its
Hessian, its working set and their factorisation for as long as its steps shrink quickly. Whatever does not settle in
that way is left to the safeguarded solver.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from statreport.core.arrays import Array
from statreport.core.lasso import quadratic_lasso
from statreport.core.newton import newton
from statreport.core.newton_steps import DAMPING, WIDE
from statreport.core.objective import Objective
from statreport.core.solution import Status

TOLERANCE = 1e-4
"""The step, in standard errors, at which a member has settled."""
MOST_STEPS = 12
MOST_PIVOTS = 12
SLOW = 0.2
"""Steps that shrink by less than this call for a fresh Hessian."""
STRONG = 0.8
"""A column joins the working set when its gradient is this share of its penalty."""


def lasso_path(at_strength: Callable[[float], Objective], alphas: Array, start: Array) -> Iterator[tuple[Array, Array]]:
    """The parameters at each strength, and which members converged."""
    models = [_LocalModel() for _ in start]
    earlier = theta = start
    for place, alpha in enumerate(alphas):
        objective = at_strength(alpha)
        assert objective.penalty
        settled = np.zeros(len(theta), bool)
        moved = theta.copy()
        if place and objective.geometry.convex and objective.penalty.sparse:
            if place > 1:
                stride = min((alpha - alphas[place - 1]) / (alphas[place - 1] - alphas[place - 2]), 1)
                moved += stride * (theta - earlier)
                moved[(moved * theta <= 0) & (objective.penalty.l1 > 0)] = 0
            with np.errstate(all="ignore"):  # a member that overflows is simply not settled
                settled = _settle(objective, moved, models)
        if len(rest := np.flatnonzero(~settled)):
            solution = newton(objective.take(rest), theta[rest], tolerance=TOLERANCE)
            moved[rest] = solution.theta
            settled[rest] = solution.status == Status.CONVERGED
        earlier, theta = theta, moved
        yield theta, settled


def _settle(objective: Objective, theta: Array, models: list["_LocalModel"]) -> Array:
    """Moves `theta`, and says which members reached their optimum."""
    assert objective.penalty
    l1, l2 = (np.broadcast_to(part, theta.shape) for part in (objective.penalty.l1, objective.penalty.l2))
    settled = np.zeros(len(theta), bool)
    previous = np.full(len(theta), np.inf)
    active = list(range(len(theta)))
    tolerance = TOLERANCE * objective.unit
    for _ in range(MOST_STEPS):
        batch = objective if len(active) == len(theta) else objective.take(np.array(active))
        gradients = batch.evaluate(theta[active], value=False).gradient
        going = []
        for member, gradient in zip(active, gradients, strict=True):
            model = models[member]
            point = theta[member]
            if model.stale or not model.covers((point != 0) | (np.abs(gradient) > l1[member])):
                model.renew(objective.take(slice(member, member + 1)), point, gradient, l1[member])
            length = model.step(point, gradient, l1[member], l2[member])
            rate = length / previous[member]
            model.stale = not rate < SLOW
            left = length * max(2 * rate, 0.05) if rate else length
            if model.covered and (length <= tolerance or left <= tolerance / 4):
                settled[member] = True
            elif rate < 2:
                going.append(member)
            previous[member] = length
        if not (active := going):
            break
    return settled


class _LocalModel:
    """One member's quadratic model, within its working set."""

    def __init__(self) -> None:
        self.stale = True
        self.covered = False
        """Whether the working set held every coefficient that wanted to move."""
        self._places = np.zeros(0, int)
        self._hessian = self._factor = np.zeros((0, 0))
        self._factored = b""

    def covers(self, moving: Array) -> bool:
        self.covered = bool(np.count_nonzero(moving[self._places]) == np.count_nonzero(moving))
        return self.covered

    def renew(self, objective: Objective, theta: Array, gradient: Array, l1: Array) -> None:
        columns = np.arange(objective.matrix.width)
        if objective.size > WIDE:
            urges = np.where((theta != 0) | (l1 == 0), np.inf, np.abs(gradient) / l1)
            urge = objective.coefficients(urges[None])[0].max(axis=0)
            held = int(np.isinf(urge).sum())
            columns = np.flatnonzero(urge > STRONG) if urge.max() > STRONG else columns[:1]
            columns = columns[np.argsort(-urge[columns], kind="stable")[: held + 20 + held // 4]]
        self._places = objective.places(columns[None])[0]
        self._hessian = objective.hessian_within(theta[None], columns[None])[0]
        diagonal = np.einsum("ii->i", self._hessian)
        diagonal += 1e-9 * diagonal + DAMPING * objective.totals[0]
        self._factored = b""
        self.covers((theta != 0) | (np.abs(gradient) > l1))

    def step(self, theta: Array, gradient: Array, l1: Array, l2: Array) -> float:
        """Moves `theta` to the model's optimum, and returns how far that is."""
        places = self._places
        point, gradient, l1, l2 = theta[places], gradient[places], l1[places], l2[places]
        hessian = self._hessian + np.diag(l2) if l2.any() else self._hessian
        change = self._by_pivoting(hessian, gradient, point, l1, l2.tobytes())
        if change is None:
            if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
                return np.nan
            change = quadratic_lasso(hessian[None], gradient[None], point[None], l1[None])[0] - point
        theta[places] = point + change
        return float(np.sqrt(abs(change @ hessian @ change)))

    def _by_pivoting(self, hessian: Array, gradient: Array, point: Array, l1: Array, ridge: bytes) -> Array | None:
        """Solves on guessed signs, and corrects the guess. That usually ends at once, but need not end."""
        free = l1 == 0
        limit = l1 * (1 + 1e-9)
        signs = np.where(point != 0, np.sign(point), -np.sign(gradient) * (np.abs(gradient) > limit)) * ~free
        for _ in range(MOST_PIVOTS):
            inside = (signs != 0) | free
            support = np.flatnonzero(inside)
            change = np.where(inside, 0, -point)
            slope = gradient + hessian @ change if change.any() else gradient
            if len(support):
                if not self._factorise(hessian, support, ridge):
                    return None
                change[support] = -dpotrs(self._factor, (slope + l1 * signs)[support], lower=True)[0]
            if (crossed := (point + change) * signs < 0).any():
                signs[crossed] = 0
                continue
            slope = gradient + hessian @ change
            if not (entering := ~inside & (np.abs(slope) > limit)).any():
                return change
            signs[entering] = -np.sign(slope[entering])
        return None

    def _factorise(self, hessian: Array, support: Array, ridge: bytes) -> bool:
        key = support.tobytes() + ridge
        if key != self._factored:
            block = hessian.take(support, axis=0).take(support, axis=1)
            self._factor, fault = dpotrf(block.T, lower=True, clean=False, overwrite_a=True)
            self._factored = b"" if fault else key
        return bool(self._factored)
