"""The mean time lost to an event by a horizon τ: L = ∫ F(t) dt = Σ_j (τ - t_j) ΔF_j, with F the risk by t.

Where nothing competes, the restricted mean time free of the event is the length of the window less L.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.likelihood.maximum import LikelihoodEstimates
from statreport.estimates.survival.late_entry import after, round_step
from statreport.estimates.survival.product_limit import Curve
from statreport.estimates.survival.risk_plan import RiskPlan

STILL_FOLLOWED = 0.1
"""The share of every group whose follow-up reaches a horizon that nobody chose."""
HORIZON_STEPS = 6
ORIGIN_STEPS = 50

InResamples = Callable[[Array, Array], Array]
"""From θ and the row weights of a block of resamples, each group's time lost: (members, groups)."""


class TimeLost(NamedTuple):
    """Of each group."""

    values: Array
    influences: Array
    """(groups, rows)"""


@dataclass(kw_only=True, eq=False)
class TimedEstimates(LikelihoodEstimates):
    """Those that can standardise the time lost in each of a plan's arms."""

    @abstractmethod
    def time_lost(self, plan: RiskPlan, horizon: float) -> TimeLost: ...

    @abstractmethod
    def resampled_time_lost(self, plan: RiskPlan, horizon: float) -> InResamples: ...


def shared_origin(times: Array, groups: Sequence[Array], starts: Sequence[float | None]) -> float | None:
    """Under late entry, the round time by which every group's curve has begun. None where all begin at about 0."""
    if len(times) == 1:
        return None
    step, decimals = round_step(float(np.ptp(times)), ORIGIN_STEPS)
    entered = max(float(times[0, rows].min()) for rows in groups)
    late = [start for start in starts if start is not None]
    if not late and 0 <= entered <= step / 5:
        return None
    return max(late) if late and max(late) >= entered else round(math.ceil(entered / step - 1e-9) * step, decimals)


def round_horizon(stops: Array, cases: Array, groups: Sequence[Array], origin: float) -> list[float]:
    """The last round time that a tenth of every group reached, if there is one."""
    reach = np.inf
    for rows in groups:
        order = rows[np.argsort(-stops[rows])]
        counts = np.cumsum(cases[order])
        reach = min(reach, float(stops[order[np.searchsorted(counts, STILL_FOLLOWED * counts[-1])]]))
    if reach <= origin:
        return []
    step, decimals = round_step(reach - origin, HORIZON_STEPS)
    horizon = round(math.floor(reach / step + 1e-9) * step, decimals)
    return [horizon] if horizon > origin else []


@dataclass(frozen=True)
class GroupCurves:
    """Each group's own product-limit curve, from an origin that they share."""

    groups: Sequence[Array]
    curves: Sequence[Curve]
    kinds: Sequence[Array]
    cases: Array
    by_greenwood: bool
    """Under late entry the jackknife's variance is not Greenwood's, which the curves have unless they are robust."""

    @classmethod
    def of(cls, plan: RiskPlan, groups: Sequence[Array], origin: float | None) -> Self:
        codes, weights = after(origin, plan.times, plan.endings.codes), plan.fit.weights
        curves = [Curve.of(plan.times[:, rows], codes[rows] > 0, weights[rows]) for rows in groups]
        plain = len(plan.times) == 2 and not (plan.endings.causes or plan.fit.model.sampling.robust)
        return cls(groups, curves, [codes[rows] == 1 for rows in groups], plan.fit.cases, plain)

    def time_lost(self, horizon: float) -> TimeLost:
        values, influences = np.zeros(len(self.groups)), np.zeros((len(self.groups), len(self.cases)))
        for place, (rows, curve, kind) in enumerate(zip(self.groups, self.curves, self.kinds, strict=True)):
            left = _left(curve, horizon)
            values[place] = left @ np.diff(curve.incidence(kind))
            influences[place, rows] = curve.influence_on_sum(kind, left)
            if self.by_greenwood and (variance := influences[place] ** 2 @ (1 / self.cases)):
                influences[place] *= np.sqrt(curve.greenwood_of_area(-np.diff(left, append=0)) / variance)
        return TimeLost(values, influences)

    def resampled(self, horizon: float, theta: Array, weights: Array) -> Array:
        values = []
        for rows, curve, kind in zip(self.groups, self.curves, self.kinds, strict=True):
            drawn = weights[:, rows].astype(float)
            lost = np.diff(curve.reweighted(kind, drawn)) @ _left(curve, horizon)
            values.append(np.where(drawn.any(axis=1), lost, np.nan))
        return np.transpose(values)


def _left(curve: Curve, horizon: float) -> Array:
    return np.maximum(horizon - curve.follow_up.set_times, 0)
