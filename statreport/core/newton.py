"""Damped Newton for a batch: one outer loop, with the inner step chosen by the penalty."""

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.linalg import dot
from statreport.core.newton_steps import choose_step
from statreport.core.objective import Evaluation, Objective
from statreport.core.penalties import take
from statreport.core.solution import Solution, Status

TOLERANCE = 1e-8
"""On the Newton decrement, which is the distance to the optimum in standard errors."""
STALLED = 3e-4
HESSIAN_BUDGET = 1 << 23


def newton(
    objective: Objective,
    start: Array,
    pinned: Array | None = None,
    patient: bool = False,
    tolerance: float = TOLERANCE,
    most: int | None = None,
) -> Solution:
    """Minimise each member's objective from `start`, by steps t d, where d = -H⁻¹ g or its penalised form.

    The length t shrinks until the objective falls by 1e-4 t d'Hd (Armijo's rule). It stops when √(d'Hd) is within the
    tolerance. `pinned` holds projectors, (members or 1, size, size), onto directions along which theta must not move.
    Unless `patient`, a likelihood that flattens without proof of a finite optimum is left as UNCERTIFIED. `most`
    limits the evaluations.
    """
    start = objective.clear_of_saddles(start)
    solution = Solution.starting(start)
    explicit = choose_step(objective)[1]
    for part in spans(len(start), HESSIAN_BUDGET // (objective.size**2 if explicit else 64 * objective.size)):
        held = None if pinned is None else take(pinned, part)
        certify = objective.plain and not patient
        further = _descend(objective.take(part), start[part], held, certify, tolerance * objective.unit, most)
        solution.update(np.arange(part.start, part.stop), further)
    return solution


def _descend(
    objective: Objective, start: Array, pinned: Array | None, certify: bool, tolerance: float, most: int | None
) -> Solution:
    solution = Solution.starting(start)
    find_step, explicit = choose_step(objective)
    theta = solution.theta
    values = solution.value
    steps = np.zeros_like(theta)
    promised = np.zeros(len(theta))
    lengths = np.ones(len(theta))
    active = np.arange(len(theta))
    for _ in range(most or (200 if certify else 1000)):
        batch = objective if len(active) == len(theta) else objective.take(active)
        trial = theta[active] + lengths[active, None] * steps[active]
        at = batch.evaluate(trial, hessian=explicit)
        rounding = 1e-12 * (np.abs(at.value) + batch.totals * objective.unit**2)
        better = at.value <= values[active] - 1e-4 * lengths[active] * promised[active] + rounding
        lengths[active[~better]] *= 0.3
        moved = active[better]
        finished = lengths[active] < 1e-12
        if len(moved):
            if not better.all():
                batch = batch.take(better)
                at = Evaluation(*(part[better] if part.size else part for part in at))
            theta[moved] = trial[better]
            values[moved] = at.value
            held = None if pinned is None else take(pinned, moved)
            step = find_step(batch, theta[moved], at, held)
            steps[moved] = step.change
            promised[moved] = step.decrement**2
            solution.residual[moved] = batch.residual(theta[moved], step.gradient)
            distance = np.sqrt(dot(step.change, step.change))
            status = _judge(batch, step.decrement, distance, step.flat, certify, tolerance)
            solution.status[moved] = status
            finished[better] = status != Status.FAILED
            solution.iterations[moved] += status == Status.FAILED
            # A flat direction can ask for a step that no backtracking would recover from.
            allowed = np.inf if objective.geometry.quadratic else 5 + np.sqrt(dot(theta[moved], theta[moved]))
            lengths[moved] = np.minimum(1, allowed / np.maximum(distance, 1e-300))
            if moved[0] == 0:
                solution.history.append(float(values[0]))
                solution.hessian = at.hessian if explicit and len(theta) == 1 else None
        active = active[~finished]
        if not len(active):
            break
    # The last step costs nothing more. It lands a lasso on exact zeros, and squares the error of a loose tolerance.
    if (objective.penalty and objective.penalty.sparse) or (certify and tolerance > TOLERANCE * objective.unit):
        theta += steps * (solution.status == Status.CONVERGED)[:, None]
    return solution


def _judge(
    objective: Objective, decrement: Array, distance: Array, flat: Array, certify: bool, tolerance: float
) -> Array:
    """Each member's status after a step, where FAILED means "not yet".

    After a short enough Newton step, the linearised slopes of all margins keep their sign and solve the score
    equations. By Stiemke's lemma the data then cannot be separated.
    """
    status = np.where(decrement <= tolerance, Status.CONVERGED, Status.FAILED)
    if certify:
        geometry = objective.geometry
        doubtful = flat if geometry.quadratic else flat | (distance * objective.matrix.reach > geometry.certain_move)
        status[doubtful & (decrement <= STALLED * objective.unit)] = Status.UNCERTIFIED
    return status
