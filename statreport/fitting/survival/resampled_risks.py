"""Standardised risks in resamples, each of which estimates every cause's model and baseline again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from threading import get_ident
from typing import Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.basis import Basis
from statreport.core.efron import Efron
from statreport.core.follow_up import FollowUp
from statreport.core.linalg import dot
from statreport.core.objective import Objective
from statreport.estimates.averaging.engine import average
from statreport.estimates.averaging.in_resamples import ResampledAverages
from statreport.estimates.averaging.linearised import Linearised
from statreport.estimates.averaging.settings import ColumnMoves
from statreport.estimates.draws import Refits, State
from statreport.estimates.survival.risk_plan import Arms
from statreport.families.incidence import incidence
from statreport.fitting.likelihood.refitting import LikelihoodRefitter
from statreport.fitting.refitter import Refitter
from statreport.fitting.survival.hazards import Steps, log_hazards_by_times
from statreport.fitting.survival.risk_surfaces import (
    CellCurve,
    HazardSurface,
    ProductLimitSurface,
    RiskSurface,
    baseline_cells,
)

FEW_STEPS = 6
"""Under competing events, enough for how a risk varies between resamples. Its level is corrected afterwards."""

RowRisks = Callable[[Array, Array, Array], Iterable[Array]]
"""From some raw columns, their change and the rows' cells: for each time, the risks (members, rows)."""


@dataclass(frozen=True)
class _ProductLimits:
    curves: Sequence[CellCurve]
    times: Sequence[float]

    def __call__(self, theta: Array, weights: Array, refit: bool) -> RowRisks:
        passed = [cell.curve.passed(np.array(self.times)) for cell in self.curves]
        by_cell = [cell.curve.reweighted(cell.events, weights[:, cell.rows]) for cell in self.curves]
        table = np.stack([risks[:, places] for risks, places in zip(by_cell, passed, strict=True)], axis=2)
        table = np.where(
            np.transpose([weights[:, cell.rows].any(axis=1) for cell in self.curves])[:, None], table, np.nan
        )
        return lambda columns, change, cells: list(table[:, :, cells].transpose(1, 0, 2))


@dataclass(frozen=True)
class CauseRefitter:
    """Several statistics need the same refits in turn, so each thread's last are kept."""

    refitter: Refitter
    last: dict[int, tuple[Array, Refits]] = field(default_factory=dict)

    def __reduce__(self) -> tuple[type["CauseRefitter"], tuple[Refitter]]:
        return CauseRefitter, (self.refitter,)

    def __call__(self, weights: Array, share: float) -> Refits:
        last = self.last.get(get_ident())
        if not (last and np.array_equal(last[0], weights)):
            last = self.last[get_ident()] = weights.copy(), self.refitter(weights, share)
        return last[1]


CauseRefitters = dict[tuple[int, bytes], CauseRefitter]
"""Of one fit, by the cause and the rows' cells."""


@dataclass(frozen=True)
class _Cause:
    rows: Array
    likelihood: Objective | None
    """None where it has no coefficients."""
    theta: Array
    step: Array | float
    """What allowing for ties with other causes added to `theta`. Each refit takes the same."""
    refitter: CauseRefitter | None
    """None where the study's own refits serve."""


@dataclass(frozen=True, kw_only=True)
class _Hazards:
    causes: Sequence[_Cause]
    follow_up: FollowUp
    steps: Sequence[Steps]
    basis: Basis
    total: float
    """The sum of the data's own weights."""
    fraction: float

    def _theta(self, cause: _Cause, theta: Array, weights: Array, refit: bool) -> tuple[Array, Array]:
        """A cause's parameters in each resample, and which of those failed to converge."""
        if refit and cause.refitter:
            # The jackknife keeps nearly every row, whatever share of them a resample draws.
            drawn = weights.sum(axis=1).mean() / self.total
            refits = cause.refitter(weights, min(1.0, self.fraction, key=lambda share: abs(share - drawn)))
            return refits.theta + cause.step, refits.state == State.FAILED
        shared = refit and cause.likelihood is not None
        thetas = theta + cause.step if shared else np.tile(cause.theta, (len(weights), 1))
        return thetas, np.zeros(len(weights), bool)

    def __call__(self, theta: Array, weights: Array, refit: bool) -> RowRisks:
        etas, betas, logs = [], [], []
        failed = np.zeros(len(weights), bool)
        for cause in self.causes:
            refitted, failing = self._theta(cause, theta, weights, refit)
            failed |= failing
            etas.append(cause.likelihood.predictor(refitted)[:, 0] if cause.likelihood else np.zeros(weights.shape))
            betas.append(self.basis.raw(refitted))
            efron = Efron(self.follow_up, etas[-1], weights)
            logs.append(log_hazards_by_times(efron, cause.rows, self.steps))
        eta, beta = np.array(etas), np.array(betas)
        eta[:, failed] = np.nan
        precision = np.float32 if len(self.causes) > 1 and np.nanmax(np.abs(eta), initial=0) < 100 else float
        tables = [
            np.moveaxis(np.reshape(by_cause, (len(eta), len(weights), steps.strata, -1)), 3, 1).astype(precision)
            for steps, by_cause in zip(self.steps, zip(*logs, strict=True), strict=True)
        ]

        def risks(columns: Array, change: Array, cells: Array) -> Iterable[Array]:
            moved = (eta + beta[..., columns] @ change)[:, None].astype(precision, copy=False)
            cells = cells if np.ptp(cells) else cells[:1]
            if len(eta) == 1 and not (np.abs(moved) > 300).any():
                relative = -np.exp(moved[0, 0])
                return (_one_risk(relative, table[0, 0], cells) for table in tables)
            return [incidence(moved + (table[..., cells] if table.shape[-1] > 1 else table)) for table in tables]

        return risks


def _one_risk(minus_relative: Array, logs: Array, cells: Array) -> Array:
    """1 - exp(-r H), where nothing competes."""
    hazards = np.exp(np.minimum(logs, 400))
    risks = minus_relative * (hazards.take(cells, axis=1) if hazards.shape[1] > 1 else hazards)
    return np.asarray(np.negative(np.expm1(risks, out=risks), out=risks))


def _mean(risks: Array, shares: Array) -> Array:
    """A row that was not drawn may have no risk."""
    means = dot(risks, shares)
    return dot(np.where(shares > 0, risks, 0), shares) if np.isnan(means).any() else means


def _row_risks(
    surfaces: Sequence[RiskSurface], times: Sequence[float], refitters: CauseRefitters
) -> _ProductLimits | _Hazards:
    first = surfaces[0]
    if isinstance(first, ProductLimitSurface):
        return _ProductLimits(first.curves, times)
    assert isinstance(first, HazardSurface)
    main = first.plan.fit
    causes = []
    for code, cause in enumerate(first.causes):
        refitter = None
        if cause.fit and cause.fit is not main:
            if (key := (code, first.plan.cells.tobytes())) not in refitters:
                refitters[key] = CauseRefitter(LikelihoodRefitter.of(cause.fit, np.zeros((0, len(cause.beta)))))
            refitter = refitters[key]
        likelihood, step = (cause.fit.likelihood, cause.theta - cause.fit.values) if cause.fit else (None, 0.0)
        causes.append(_Cause(cause.rows, likelihood, cause.theta, step, refitter))
    follow_up = first.plan.follow_up
    return _Hazards(
        causes=causes,
        follow_up=follow_up,
        steps=[Steps.of(follow_up, time, FEW_STEPS if len(causes) > 1 else 1) for time in times],
        basis=main.basis,
        total=float(main.weights.sum()),
        fraction=main.study.bootstrap_fraction,
    )


@dataclass(frozen=True, kw_only=True)
class ResampledRisks(ResampledAverages):
    row_risks: _ProductLimits | _Hazards
    moves: Sequence[ColumnMoves]
    population: Array
    strata: Array
    arms: Arms | None
    correction: Array | float = 1.0
    """The data's own risks, over what few steps make of them."""

    @classmethod
    def of(cls, surfaces: Sequence[RiskSurface], moves: Sequence[ColumnMoves], refitters: CauseRefitters) -> Self:
        plan = surfaces[0].plan
        row_risks = _row_risks(surfaces, [surface.time or 0.0 for surface in surfaces], refitters)
        population = plan.population * plan.fit.population
        bare = cls(row_risks=row_risks, moves=moves, population=population, strata=plan.strata, arms=plan.arms)
        if plan.modelled_causes == 1:
            return bare
        settings = [move.setting for move in moves]
        plain = [replace(surface, differentiable=False) for surface in surfaces]
        exact = np.hstack([Linearised.stacked(average(surface, settings)).values for surface in plain])
        rough = bare.averages(plan.fit.theta, plan.fit.weights[None], refit=False)[0]
        return replace(bare, correction=np.divide(exact, rough, out=np.ones(rough.shape), where=rough > 0))

    def averages(self, theta: Array, weights: Array, refit: bool = True) -> Array:
        weights = weights.astype(float, copy=False)
        risks = self.row_risks(theta, weights, refit)
        shares = weights * self.population / (weights @ self.population)[:, None]
        averages = []
        for move in self.moves:
            for added in move.added:
                change = added - move.removed
                cells = self.strata
                if arms := self.arms:
                    cells = baseline_cells(cells, arms.count, arms.codes + arms.multipliers[move.columns] @ change)
                by_time = risks(np.array(move.columns), change, cells)
                averages.append(np.transpose([_mean(of_rows, shares) for of_rows in by_time]))
        return np.stack(averages, axis=1) * self.correction
