"""Refitting a smooth model under many weightings near the one it was fitted with: the bootstrap's inner loop.

Each member starts from its one-step influence estimate and approaches in single precision. It is accepted only on
gradients that are accurate well beyond its error, and whatever is not accepted is left to the safeguarded solver.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from statreport.core.arrays import Array
from statreport.core.linalg import apply, diagonal, dot, invert
from statreport.core.logistic_gradients import FAR, Shifts
from statreport.core.objective import Objective
from statreport.core.penalties import take
from statreport.core.row_objective import RowObjective

ERROR = 5e-5
"""The remaining error at which a member is accepted, in standard errors of any combination of coefficients."""
CHEAP_STEPS = 2
"""Steps with the full fit's Hessian before a member gets its own, where that costs as much as many gradients."""
SMALL_LEVERAGE = 0.01
"""Below this, a resample keeps under a quarter of the information along some direction with probability less than
size x exp(-40) (the matrix Chernoff bound), so the full fit's Hessian can serve every member that stays near it."""
ASTRAY = 1.0
"""Standard errors from its one-step estimate, past which a member needs its own Hessian to prove its optimum finite.

Leverage is blind to the outcome: a group of 500 with three events has none, and loses them all in one resample of 20.
Such a member's gradient vanishes too, but only about three standard errors on, or further."""


@dataclass(frozen=True)
class Anchor:
    """The full fit, from which every resample starts."""

    objective: Objective
    theta: Array
    hessian: Array
    inverse: Array
    leverage: float
    """The largest share of the information that one resampled unit holds."""
    stiffness: Array | None = None
    """Curvature that holds a limiting fit still along its undetermined directions. `hessian` includes it."""

    @cached_property
    def scores(self) -> Array:
        """Each row's gradient, (size, rows)."""
        objective = self.objective
        slopes = objective.row_slopes(self.theta[None])
        precision = np.float64 if objective.geometry.quadratic else np.float32
        return np.array([scores.astype(precision, copy=False) for scores in objective.parameter_scores(slopes)])

    @cached_property
    def shifts(self) -> Shifts | None:
        logistic = isinstance(self.objective, RowObjective) and self.objective.logistic
        usable = logistic and self.stiffness is None and np.linalg.cond(self.hessian) < 1e3
        return Shifts.of(self.objective, self.theta, self.inverse) if usable else None

    @cached_property
    def single_suffices(self) -> bool:
        """Whether gradients in single precision prove to be far more accurate than the error that is allowed."""
        if self.stiffness is not None or not isinstance(self.objective, RowObjective):
            return False
        spread = np.sqrt(np.abs(np.diag(self.inverse)))
        theta = self.theta + np.array([[-1.0], [0.0], [1.0]]) * spread
        rough = replace(self.objective, weights=np.repeat(self.objective.weights, 3, axis=0)).in_single_precision()
        error = rough.evaluate(theta, value=False).gradient - self.objective.evaluate(theta, value=False).gradient
        return bool(self.length(error @ self.inverse).max() < ERROR / 5)

    def gradient(self, batch: Objective) -> Array:
        gradient = (batch.weights.astype(self.scores.dtype, copy=False) @ self.scores.T).astype(float)
        return gradient + batch.penalty.l2 * self.theta if batch.penalty else gradient

    def length(self, steps: Array) -> Array:
        """√(d'Hd) for each step d: its length in standard errors."""
        return np.sqrt(np.abs(dot(steps @ self.hessian, steps)))


def refit(anchor: Anchor, batch: Objective, share: float) -> tuple[Array, Array]:
    """Coefficients for each weighting, and which of them are accepted. `share` is their weight beside the anchor's."""
    with np.errstate(all="ignore"):  # a member that overflows is simply not accepted
        if batch.geometry.quadratic:
            return _solve_directly(anchor, batch.in_double_precision(), share)
        theta, accepted = _iterate(anchor, batch, share)
        return theta, accepted & (batch.clear_of_saddles(theta) == theta).all(axis=1)


def _iterate(anchor: Anchor, batch: Objective, share: float) -> tuple[Array, Array]:
    """From the one-step estimate θ - H⁻¹ g / share, where g is a member's gradient at the full fit."""
    start = anchor.gradient(batch)
    one_step = anchor.theta - start @ anchor.inverse / share
    theta = one_step.copy()
    if anchor.leverage >= SMALL_LEVERAGE * share:
        return theta, _by_own_hessians(anchor, batch, theta, share)
    accepted = _by_shared_hessian(anchor, batch, theta, start, share)
    if len(astray := np.flatnonzero(~accepted | (anchor.length(theta - one_step) * share**0.5 > ASTRAY))):
        again = np.where(accepted[astray, None], theta[astray], one_step[astray])
        accepted[astray] = _by_own_hessians(anchor, batch.take(astray), again, share)
        theta[astray] = again
    return theta, accepted


def _by_own_hessians(anchor: Anchor, batch: Objective, theta: Array, share: float) -> Array:
    """Moves `theta`, and returns which members are accepted."""
    rough = batch.in_single_precision()
    lengths = anchor.length(theta - anchor.theta)
    for _ in range(CHEAP_STEPS if batch.size > 16 else 0):
        step = rough.evaluate(theta, value=False).gradient @ anchor.inverse / share
        shorter = anchor.length(step) < 0.5 * lengths
        theta[shorter] -= step[shorter]
        lengths = anchor.length(step) * shorter
    inverse, lengths = _approach(anchor, rough, theta, share)
    # A resample with little information in some direction magnifies the rounding.
    in_single = _regular(anchor, inverse, share, 8) & anchor.single_suffices
    return _settle(anchor, batch, rough, theta, inverse, lengths, in_single)


def _by_shared_hessian(anchor: Anchor, batch: Objective, theta: Array, start: Array, share: float) -> Array:
    """Moves `theta`, and returns which members' gradients vanish. `start` has those at the full fit."""
    inverse = anchor.inverse[None] / share
    rough = batch.in_single_precision()
    if anchor.shifts is None:
        lengths = anchor.length(theta - anchor.theta)
        if not anchor.single_suffices:
            lengths = _chord(anchor, partial(_gradients, rough), theta, inverse, lengths, exact=False)
        return _settle(anchor, batch, rough, theta, inverse, lengths, np.full(len(theta), anchor.single_suffices))
    if anchor.shifts.pairs is None:
        step = anchor.shifts.gradients(rough, start, theta, np.arange(len(theta)), rough=True) @ inverse[0]
    else:
        step, inverse = anchor.shifts.second_step(rough, start, theta, share)
    theta -= step
    lengths = _chord(anchor, partial(anchor.shifts.gradients, rough, start), theta, inverse, anchor.length(step))
    if not (np.isfinite(lengths) & (anchor.length(theta - anchor.theta) * anchor.shifts.reach > FAR)).any():
        return np.isfinite(lengths)
    return _settle(anchor, batch, rough, theta, inverse, 100 * lengths + ERROR, np.zeros(len(theta), bool))


def _settle(
    anchor: Anchor, batch: Objective, rough: Objective, theta: Array, inverse: Array, lengths: Array, in_single: Array
) -> Array:
    """The last steps, on the `rough` gradients where those suffice. Returns which members reached the allowed error."""
    accepted = np.isfinite(
        _chord(anchor, partial(_gradients, rough), theta, inverse, np.where(in_single, lengths, np.nan))
    )
    if (np.isfinite(lengths) & ~in_single).any():
        exact = partial(_gradients, batch.in_double_precision())
        accepted |= np.isfinite(_chord(anchor, exact, theta, inverse, np.where(in_single, np.nan, lengths)))
    return accepted


def _gradients(batch: Objective, theta: Array, active: Array) -> Array:
    return (batch if len(active) == batch.members else batch.take(active)).evaluate(theta, value=False).gradient


def _regular(anchor: Anchor, inverse: Array, share: float, inflation: float) -> Array:
    """Whether no variance is more than `inflation` times the full fit's."""
    ratio = diagonal(inverse) * share / np.diag(anchor.inverse)
    return ((ratio > 0) & (ratio < inflation)).all(axis=1)


def _solve_directly(anchor: Anchor, batch: Objective, share: float) -> tuple[Array, Array]:
    """θ - (X'WX + l2)⁻¹ g under each member's weights W, which is exact for least squares."""
    hessian = batch.matrix.grams(batch.weights, slice(None))
    if batch.penalty:
        diagonal(hessian)[:] += batch.penalty.l2
    inverse = invert(hessian)
    return anchor.theta - apply(inverse, anchor.gradient(batch)), _regular(anchor, inverse, share, 1e6)


def _approach(anchor: Anchor, batch: Objective, theta: Array, share: float) -> tuple[Array, Array]:
    """Newton steps, until a step is short enough to prove the optimum finite and to keep its Hessian.

    Moves `theta`, and returns each member's inverse Hessian and last step length: NaN where it did not get there.
    """
    lengths = np.full(len(theta), np.nan)
    active = np.arange(len(theta))
    inverses = np.empty((len(theta), batch.size, batch.size), np.float32)
    for _ in range(6):
        members = batch if len(active) == len(theta) else batch.take(active)
        at = members.evaluate(theta[active], value=False, hessian=True)
        inverse = invert(at.hessian if anchor.stiffness is None else at.hessian + anchor.stiffness)
        step = apply(inverse, at.gradient).astype(float)
        theta[active] -= step
        length = anchor.length(step)
        regular = _regular(anchor, inverse, share, 300)
        moved = np.sqrt(dot(step, step)) * anchor.objective.matrix.reach
        near = regular & (length < 0.3) & (moved < anchor.objective.geometry.certain_move)
        lengths[active[near]] = length[near]
        inverses[active[near]] = inverse[near]
        active = active[regular & ~near]
        if not len(active):
            break
    return inverses, lengths


def _chord(
    anchor: Anchor,
    gradients: Callable[[Array, Array], Array],
    theta: Array,
    inverse: Array,
    previous: Array,
    exact: bool = True,
) -> Array:
    """Steps with fixed inverse Hessians. Moves `theta`; returns the last step lengths, NaN unless they shrank."""
    lengths = np.full(len(theta), np.nan)
    active = np.flatnonzero(np.isfinite(previous))
    previous = previous[active]
    for _ in range(12):
        if not len(active):
            break
        everyone = len(active) == len(theta)
        gradient = gradients(theta[active], active)
        step = apply(inverse if everyone else take(inverse, active), gradient).astype(float)
        theta[active] -= step
        length = anchor.length(step)
        # The observed contraction flatters the slowest direction, hence the margin.
        rate = np.clip(2 * length / np.maximum(previous, 1e-300), 0.02, 1)
        done = length * rate <= ERROR if exact else length * rate**2 <= 2 * ERROR
        lengths[active[done]] = length[done]
        going = ~done & (length < 0.6 * previous)
        active = active[going]
        previous = length[going]
    return lengths
