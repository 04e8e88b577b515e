"""The time lost in each arm, averaged over the rows' other predictors, from Cox models with a baseline for each arm."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.estimates.averaging.settings import ColumnMoves, Setting
from statreport.estimates.survival.risk_plan import RiskPlan
from statreport.estimates.survival.time_lost import TimeLost
from statreport.fitting.survival.resampled_risks import CauseRefitters, ResampledRisks
from statreport.fitting.survival.risk_surfaces import hazard_surfaces

CELLS = 3_000_000
STEPS = (60, 300)
"""Neighbouring times of events share a step, of which there are CELLS over the rows, within these bounds."""
MIDPOINTS = 12


def _moves(plan: RiskPlan) -> ColumnMoves:
    design = plan.fit.design
    setting = Setting.of_groups(design, design.predictors[design.exposure or ""])
    assert setting
    return ColumnMoves.of(design, setting)


def standardised_time_lost(plan: RiskPlan, horizon: float) -> TimeLost:
    """L_a = Σ_i s_i Σ_j (τ - t_j) ΔF_j(a, x_i), over the rows' shares s.

    A row moves it through every cause's coefficients and baselines, and as one of the rows that are averaged.
    """
    fit, moves = plan.fit, _moves(plan)
    assert plan.arms
    [surface] = hazard_surfaces(plan, [horizon], int(np.clip(CELLS // len(fit.weights), *STEPS)))
    count, width, cells = surface.logs.shape
    left = np.maximum(horizon - surface.hazards[0].mean_times, 0).reshape(cells, width).T
    shares = surface.weights / surface.weights.sum()
    columns = fit.design.matrix()
    values, gradients, averaging = [], [], []
    for arm, added in enumerate(moves.added):
        columns[moves.columns] = added
        eta = surface.eta[:count] + surface.beta[:count, moves.columns] @ (added - moves.removed)
        lost, by_eta, by_logs = surface.gains(eta, plan.strata * plan.arms.count + arm, shares, left)
        by_parameters = np.pad(fit.basis.working(by_eta @ columns.T), ((0, 1), (0, 0)))  # nothing moves a row's arm
        values.append(lost @ shares)
        gradients.append(np.append(by_parameters, by_logs))
        averaging.append(shares * (lost - values[-1]))
    return TimeLost(np.array(values), surface.influences(np.array(gradients)) + averaging)


@dataclass(frozen=True)
class ResampledTimeLost:
    """By the midpoint rule, which is enough for how it varies. Its level is corrected by the data's own."""

    risks: ResampledRisks
    window: float
    correction: Array

    @classmethod
    def of(cls, plan: RiskPlan, horizon: float, refitters: CauseRefitters) -> Self:
        origin = plan.start or 0.0
        midpoints = origin + (horizon - origin) * (np.arange(MIDPOINTS) + 0.5) / MIDPOINTS
        risks = ResampledRisks.of(hazard_surfaces(plan, midpoints.tolist()), [_moves(plan)], refitters)
        rough = risks.averages(plan.fit.theta, plan.fit.weights[None], refit=False)[0].mean(axis=-1)
        return cls(risks, horizon - origin, standardised_time_lost(plan, horizon).values - rough * (horizon - origin))

    def __call__(self, theta: Array, weights: Array) -> Array:
        return np.asarray(self.risks.averages(theta, weights).mean(axis=-1) * self.window + self.correction)
