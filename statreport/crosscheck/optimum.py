"""Where the likelihood is highest: by statsmodels' fit, or by the Newton steps that remain from our estimates."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from statreport.crosscheck.claim import Array
from statreport.crosscheck.likelihood import MOST_CELLS, Expansion, Likelihood
from statreport.crosscheck.peers.peer import FAILURES, NoAnswerError

MOST_PASSES = 60
SETTLED = 1e-5
"""A step shorter than this many standard errors is the last."""
FINISHED = 1e-2
"""A fit that stops more than so many standard errors short of the optimum has confirmed nothing."""


@dataclass(frozen=True)
class PeerOptimum:
    """The optimum, the statsmodels class to credit, and whether that reached it from its own start."""

    at: Expansion
    peer: str | None
    refitted: bool


def find_optimum(likelihood: Likelihood, ours: Array, *, refit: bool = True) -> PeerOptimum:
    """By statsmodels if it can, else from `ours`: raw parameters, with NaN where there are none."""
    peer = likelihood.peer
    if refit and (block := likelihood.unweighted(MOST_CELLS) or likelihood.whole):
        with suppress(*FAILURES):
            theirs = peer.fit(block)
            optimum = climb(likelihood, theirs.parameters)
            if not peer.has_one_optimum and _is_higher(likelihood, ours, optimum):
                raise NoAnswerError("statsmodels ended on a lower optimum")
            finished = _has_arrived(likelihood, theirs.parameters, optimum)
            return PeerOptimum(optimum, theirs.model if finished else peer.name, refitted=finished)
    with suppress(*FAILURES):
        return PeerOptimum(climb(likelihood, likelihood.coordinates.to_working(ours)), peer.name, refitted=False)
    # Estimates so wrong that the likelihood overflows there must end as a disagreement, not as a skipped check.
    return PeerOptimum(climb(likelihood, peer.start(likelihood.coordinates.model)), peer.name, refitted=False)


def _is_higher(likelihood: Likelihood, ours: Array, optimum: Expansion) -> bool:
    return bool(likelihood.at_each(likelihood.coordinates.to_working(ours)[None])[0][0] > optimum.value + FINISHED**2)


def _has_arrived(likelihood: Likelihood, point: Array, optimum: Expansion) -> bool:
    step = optimum.point - point
    dispersion = likelihood.peer.dispersion(optimum.value, likelihood.total)
    near = step @ optimum.information @ step <= FINISHED**2 * dispersion
    return bool(near or np.abs(step).max() <= likelihood.rounding(np.abs(point).sum()))


def climb(likelihood: Likelihood, start: Array, held: Array | None = None) -> Expansion:
    """Newton's method, with steps H⁻¹ s that are quartered until the value rises. The functional `held` stays fixed."""
    here = likelihood.at(start)
    step = _newton_step(here, held)
    shortened = 1.0
    for _ in range(MOST_PASSES):
        gain = float(here.score @ step) / 2
        dispersion = likelihood.peer.dispersion(here.value, likelihood.total)
        if 2 * gain <= SETTLED**2 * dispersion or np.abs(step).max() <= likelihood.rounding(np.abs(here.point).sum()):
            return replace(here, point=here.point + step, value=here.value + gain, score=np.zeros(len(step)))
        there = likelihood.at(here.point + shortened * step)
        if there.value >= here.value - 1e-12 * abs(here.value) or gain <= 1e-4 * dispersion:
            here = there
            step = _newton_step(here, held)
            shortened = 1.0
        else:
            shortened /= 4
    raise NoAnswerError("its own fit did not converge")


def _newton_step(here: Expansion, held: Array | None) -> Array:
    if not np.isfinite(here.value):
        raise NoAnswerError("its likelihood overflows on these data")
    factor = linalg.cho_factor(here.information)
    step: Array = linalg.cho_solve(factor, here.score)
    if held is None:
        return step
    path: Array = linalg.cho_solve(factor, held)
    return step - path * float(held @ step / (held @ path))
