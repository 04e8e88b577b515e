"""The highest likelihood of a two-part model, which may have several optima, or its best fit at a boundary.

An excess zero's probability can run to 0 although that costs some rows likelihood, so no fixed margins decide what is
finite. Newton's method is left to run, and the rows that it has saturated by then tell which directions are infinite.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.linalg import split_space
from statreport.core.newton import STALLED, newton
from statreport.core.separation import ZERO, Limit
from statreport.core.solution import Solution, Status
from statreport.core.two_part_loss import Truncation, TwoPartObjective

SATURATED = 14.0
"""A linear predictor beyond this leaves a row under a millionth of its information."""
NO_EXCESS = -40.0
LARGEST_PHI = 300.0
"""Here a truncated negative binomial is the logarithmic series, to about five digits."""
DISTINCT = 1e-3
"""Optima whose log-likelihoods are closer than this count as one."""
CHANCE = 0.05
RESAMPLE_STEPS = 50
"""A resample that needs more at any stage creeps along a ridge, and is counted as failed."""
SATURATING_STEPS = 20
"""Each takes about 1 from the logarithm of the loss that is left."""


@dataclass(frozen=True)
class Summit:
    solution: Solution
    limit: Limit | None
    rivals: tuple[float, ...] = ()
    """How far the log-likelihood of each other finite optimum lies below."""
    uninflated: bool = False
    """Whether every excess zero's probability is 0, so that the fit is the negative binomial's."""

    @property
    def loss(self) -> float:
        return float(self.solution.value[0]) if self.solution.status[0] == Status.CONVERGED else np.inf


def highest(member: TwoPartObjective, near: Array | None = None) -> Summit:
    """For a batch of one. A resample goes on from `near`, where Newton's method stalled, and has no other start.

    With a numeric predictor, some cut nearly always sets a few extreme zeros apart, which gains a little likelihood
    whatever the truth. Such a step is taken only if it beats every regular fit by a likelihood-ratio test.
    """
    if member.mixing.truncated:
        return _climbed(member, member.start()) if near is None else _to_the_limit(member, near, RESAMPLE_STEPS)
    boundary = _without_inflation(member, None if near is None else RESAMPLE_STEPS)
    if near is None:
        climbed = [_climbed(member, start) for start in _starts(member, boundary)]
    else:
        climbed = [_to_the_limit(member, near, RESAMPLE_STEPS)]
    climbed = sorted((one for one in climbed if one.loss < boundary.loss - 1e-6), key=lambda one: one.loss)
    best = next((one for one in climbed if not _is_a_step(member, one)), boundary)
    if climbed and 2 * (best.loss - climbed[0].loss) > special.chdtri(member.matrix.width - member.redundant, CHANCE):
        best = climbed[0]
    gaps = np.array([0.0, *(one.loss - best.loss for one in climbed if not one.limit and one.loss > best.loss)])
    return replace(best, rivals=tuple(gaps[1:][np.diff(gaps) > DISTINCT].tolist()))


def _constant(member: TwoPartObjective, vector: int) -> Array:
    """The direction of θ that raises one linear predictor by 1 in every row. The first column is constant."""
    return np.eye(member.size)[vector * member.matrix.width] / member.matrix.columns[0, 0]


def _without_inflation(member: TwoPartObjective, most: int | None) -> Summit:
    width = member.matrix.width
    pinned = np.diag(np.arange(member.size) // width == 1).astype(float)
    start = member.start() + NO_EXCESS * _constant(member, 1)
    solution = newton(member, start, pinned[None], patient=True, most=most)
    return Summit(solution, _limit(member, solution.theta), uninflated=True)


def _starts(member: TwoPartObjective, boundary: Summit) -> list[Array]:
    """From the positive counts alone, with the odds of any zero; and from all counts, with few excess zeros whose
    odds follow those, are constant, or run against them.
    """
    width = member.matrix.width
    hurdle = newton(replace(member, mixing=Truncation()), member.start(), tolerance=0.1).theta
    hurdle[:, width:-1] *= -1
    slopes = np.zeros(member.size)
    slopes[width + 1 : -1] = hurdle[0, width + 1 : -1]
    slopes /= max(float(np.linalg.norm(slopes)), 1e-6)
    plain = boundary.solution.theta.copy()
    plain[:, width:-1] = 0
    few = [plain + level * _constant(member, 1) + lean * slopes for level, lean in ((-1.5, 0), (-4, 2.5), (-4, -2.5))]
    return [start @ member.free for start in (hurdle, *few)]


def _climbed(member: TwoPartObjective, start: Array) -> Summit:
    solution = newton(member, start)
    if solution.status[0] == Status.CONVERGED:
        return Summit(solution, None)
    summit = _to_the_limit(member, solution.theta, 6 * RESAMPLE_STEPS)
    summit.solution.history[:0] = solution.history
    summit.solution.iterations += solution.iterations
    return summit


def _to_the_limit(member: TwoPartObjective, theta: Array, most: int) -> Summit:
    pinned = None
    if member.mixing.truncated and abs(theta[0, -1]) > LARGEST_PHI / 10:  # only α μ is then determined
        theta = theta + 2 * np.log(abs(theta[0, -1]) / LARGEST_PHI) * _constant(member, 0)
        theta[0, -1] = LARGEST_PHI
        pinned = np.diag(np.eye(member.size)[-1])[None]
    solution = newton(member, theta, pinned, patient=True, tolerance=STALLED, most=most)
    if solution.status[0] == Status.CONVERGED:
        solution.update(np.arange(1), _saturated(member, solution.theta, pinned))
    return Summit(solution, _limit(member, solution.theta))


def _saturated(member: TwoPartObjective, theta: Array, pinned: Array | None) -> Solution:
    """From where the loss has stalled. A step between two close rows is too flat for Newton's method to sharpen."""
    steeper = theta.copy()
    steeper[:, member.matrix.width : -1] *= 4
    if member.evaluate(steeper).value[0] <= member.evaluate(theta).value[0]:
        theta = steeper
    return newton(member, theta, pinned, patient=True, tolerance=1e-6, most=SATURATING_STEPS)


def _limit(member: TwoPartObjective, theta: Array) -> Limit | None:
    """The directions that no unsaturated row informs."""
    eta, logit, phi = member.predictor(theta)[0]
    counts, truncated, width = member.counts, member.mixing.truncated, member.matrix.width
    margins = member.margins()
    present = margins.present[:2].copy()
    sunk = margins.separable[0] & (eta + np.log1p(phi**2) < -SATURATED)
    if not truncated:  # a zero that one part makes certain says nothing of the other
        present &= np.array([(counts > 0) | (logit < SATURATED) | sunk, ~sunk | (logit > SATURATED)])
    saturated = present & np.array([sunk, np.abs(logit) > SATURATED])
    nulls, cones = [], []
    for vector, sides in enumerate((-np.ones(len(eta)), np.sign(logit))):
        place = slice(vector * width, (vector + 1) * width)
        informed = np.vstack([member.matrix.columns.T[present[vector] & ~saturated[vector]], member.held[:, place]])
        null = split_space(informed, scale=np.sqrt(len(eta)))[1] if len(informed) else np.eye(width)
        rows = member.matrix.columns.T @ null.T * sides[:, None]
        saturated[vector] &= np.linalg.norm(rows, axis=1) > ZERO
        nulls.append(null @ np.eye(member.size)[place])
        cones.append(np.unique(rows[saturated[vector]].round(10), axis=0) @ nulls[-1])
    if phi[0] == LARGEST_PHI:
        nulls.append(np.eye(member.size)[-1:])
    if not len(null := np.vstack(nulls)):
        return None
    separated = np.vstack([saturated, np.zeros(len(eta), bool)])
    return Limit(null, theta[0] @ null.T @ null, np.vstack(cones) @ null.T, separated, margins.far)


def _is_a_step(member: TwoPartObjective, summit: Summit) -> bool:
    """Whether the zero part is infinite along a number. Whole cells have no more distinct margins than directions."""
    if summit.limit is None:
        return False
    place = slice(member.matrix.width, -1)
    margins = (summit.limit.cone @ summit.limit.null)[:, place]
    distinct = np.unique(margins[np.linalg.norm(margins, axis=1) > ZERO].round(6) + 0.0, axis=0)
    return len(distinct) > 2 ** min(np.linalg.matrix_rank(distinct, 1e-4), 20) - 1 if len(distinct) else False
