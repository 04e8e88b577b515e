"""Each row's risk by a time, as a surface that is averaged for standardised risks and for marginal effects.

It has a linear predictor for each cause, and in a trial a last one that is the code of the row's arm.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.efron import Efron
from statreport.estimates.propagation import LEANING
from statreport.estimates.surface import ExtendedSurface
from statreport.estimates.survival.product_limit import Curve
from statreport.estimates.survival.risk_plan import RiskPlan
from statreport.families.incidence import RISK, SharedBaseline, incidence, summed_gains
from statreport.fitting.survival.causes import Cause
from statreport.fitting.survival.hazards import LogHazard, Steps
from statreport.fitting.survival.stand_ins import StandIns

MOST_STEPS = 100
"""With more times of events than this, neighbours share a step. That moves a risk by less than about 0.0001."""
TILE = 1 << 16
FEWEST_SHARING = 20
"""With fewer points to a cell, a pass for each cell would cost more than it saves."""


def baseline_cells(strata: Array, arms: int, codes: Array) -> Array:
    """The cells of rows in these strata, whose arms' codes were computed and so may need rounding."""
    return strata * arms + np.clip(np.rint(np.nan_to_num(codes)), 0, arms - 1).astype(int)


@dataclass(frozen=True, kw_only=True)
class RiskSurface(ExtendedSurface):
    plan: RiskPlan

    @abstractmethod
    def risks(self, eta: Array, rows: Array) -> Array:
        """The risks of these rows, at linear predictors of the shape (vectors, rows)."""

    @abstractmethod
    def row_slopes(self, eta: Array, shares: Array, rows: Array) -> tuple[Array, Array]:
        """The derivatives of the risks' weighted sum: by each of `eta`, and by the further parameters."""

    def _cells(self, eta: Array, rows: Array) -> Array:
        arms = self.plan.arms
        return baseline_cells(self.plan.strata[rows], arms.count, eta[-1]) if arms else self.plan.strata[rows]

    def mean(self, eta: Array, rows: Array) -> Array:
        risks = np.array([self.risks(member, rows) for member in eta])
        if self.plan.arms:  # there is no baseline between two arms
            risks[np.abs(eta[:, -1] - np.rint(eta[:, -1])) > 1e-6] = np.nan
        return risks[:, None]

    def slopes(self, eta: Array, shares: Array, columns: Array, rows: Array) -> tuple[Array, Array]:
        by_eta, by_further = map(np.array, zip(*(self.row_slopes(member, shares, rows) for member in eta), strict=True))
        return (by_eta @ columns.T)[:, None], by_further[:, None]

    def _as_arm_contrasts(self, by_cells: Array) -> Array:
        """What moves a cell's baseline here would move its arm's linear predictor in the study's model."""
        arms = self.plan.arms
        fit = self.plan.fit
        assert arms
        members = (arms.codes == np.arange(arms.count)[:, None]) * fit.weights
        means = members @ fit.likelihood.matrix.columns.T / members.sum(axis=1, keepdims=True)
        means[:, 0] = 0
        return by_cells.reshape(len(by_cells), -1, arms.count).sum(axis=1) @ means


@dataclass(frozen=True, kw_only=True)
class HazardSurface(RiskSurface):
    """Risks from the Cox models of all causes. The further parameters are each step's log baseline hazards."""

    causes: Sequence[Cause]
    hazards: Sequence[LogHazard]

    @cached_property
    def logs(self) -> Array:
        """(causes, steps, cells)"""
        width = self.hazards[0].steps.width
        return np.array([hazard.values.reshape(-1, width).T for hazard in self.hazards])

    @property
    def further(self) -> int:
        return self.logs.size

    def _tiles(self, points: StandIns) -> Iterator[tuple[slice, int | None]]:
        """Some of the points, with their cell if they can share its baseline."""
        count, width, _ = self.logs.shape
        edges = [0, *(np.flatnonzero(np.diff(points.cells)) + 1).tolist(), len(points.cells)]
        if len(edges) - 1 > max(len(points.cells) // FEWEST_SHARING, 1) or not SharedBaseline.suits(
            self.logs, points.eta
        ):
            return ((span, None) for span in spans(len(points.cells), TILE // (count * width)))
        return (
            (slice(start + span.start, start + span.stop), int(points.cells[start]))
            for start, stop in pairwise(edges)
            for span in spans(stop - start, TILE // (4 * width))
        )

    def _row_logs(self, points: StandIns, span: slice) -> Array:
        return points.eta[:, None, span] + self.logs.take(points.cells[span], axis=2)

    def risks(self, eta: Array, rows: Array) -> Array:
        cells = self._cells(eta, rows)
        if self.logs.shape[:2] == (1, 1):
            return RISK.bounded(eta[0] + self.logs[0, 0, cells])
        points = StandIns.of(eta[: len(self.causes)], cells)
        risks = [
            incidence(self._row_logs(points, span))
            if cell is None
            else SharedBaseline(self.logs[..., cell], points.eta[:, span]).values
            for span, cell in self._tiles(points)
        ]
        return points.of_rows(np.concatenate(risks))

    def row_slopes(self, eta: Array, shares: Array, rows: Array) -> tuple[Array, Array]:
        cells, by_eta = self._cells(eta, rows), np.zeros(eta.shape)
        if self.logs.shape[:2] == (1, 1):
            by_eta[0] = RISK.density(eta[0] + self.logs[0, 0, cells]) * shares
            return by_eta, np.bincount(cells, by_eta[0], self.further)
        _, by_eta[: len(self.causes)], by_logs = self.gains(eta[: len(self.causes)], cells, shares)
        return by_eta, by_logs

    def gains(self, eta: Array, cells: Array, shares: Array, worth: Array | None = None) -> tuple[Array, Array, Array]:
        """Each row's `summed_gains`, where `worth` is (steps, cells); and their weighted sum's `row_slopes`."""
        count, width, _ = self.logs.shape
        points = StandIns.of(eta, cells)
        weights = points.weights(shares)
        values, by_eta = np.zeros(len(weights)), np.zeros(points.eta.shape)
        by_logs = np.zeros((count, self.logs.shape[2], width))
        for span, cell in self._tiles(points):
            if cell is not None:
                rows = SharedBaseline(
                    self.logs[..., cell], points.eta[:, span], 1.0 if worth is None else worth[:, cell]
                )
                values[span] = rows.values
                by_eta[:, span], by_steps = rows.slopes(weights[span])
                by_logs[:, cell] += by_steps
                continue
            own = points.cells[span]
            values[span], slopes = summed_gains(self._row_logs(points, span), 1.0 if worth is None else worth[:, own])
            by_eta[:, span] = slopes.sum(axis=1)
            present = np.unique(own)
            by_logs[:, present] += ((own == present[:, None]) * weights[span]) @ slopes.transpose(0, 2, 1)
        return points.of_rows(values), np.array([points.of_rows(part) for part in by_eta]) * shares, by_logs.ravel()

    def _by_cause(self, gradients: Array) -> list[tuple[Cause, LogHazard, Array, Array]]:
        """Each cause and its hazard, with the gradients by its parameters (which move the baseline) and baseline."""
        size = self.plan.fit.likelihood.size
        by_logs = np.split(gradients[:, len(self.eta) * size :], len(self.causes), axis=1)
        return [
            (cause, hazard, gradients[:, place * size : (place + 1) * size] + by_values @ hazard.slopes, by_values)
            for place, (cause, hazard, by_values) in enumerate(zip(self.causes, self.hazards, by_logs, strict=True))
        ]

    def influences(self, gradients: Array) -> Array:
        """Each row's on quantities with these gradients, through the coefficients and the baselines."""
        total = np.zeros((len(gradients), len(self.weights)))
        for cause, hazard, by_parameters, by_values in self._by_cause(gradients):
            for influences, multipliers in zip(total, by_values, strict=True):
                if multipliers.any():
                    influences += hazard.influences(multipliers)
            if cause.fit:
                total += by_parameters @ cause.influences
        return total

    def covariance(self, gradients: Array) -> Array:
        """Under the model, the causes are independent, as are a cause's parameters and its steps given them."""
        model = self.plan.fit.model
        if model.robust:
            return model.sampling.total_covariance(self.influences(gradients))
        total = np.zeros((len(gradients), len(gradients)))
        for cause, hazard, by_parameters, by_values in self._by_cause(gradients):
            total += (by_values * hazard.variances) @ by_values.T
            if cause.fit:
                total += by_parameters @ cause.fit.inverse @ by_parameters.T
        return total

    def errors(self, gradients: Array) -> Array:
        errors = np.sqrt(np.abs([self.covariance(gradient[None])[0, 0] for gradient in gradients]))
        nesting = self.plan.fit.nesting
        if nesting and not self.plan.arms:
            errors[nesting.shares(self._by_cause(gradients)[0][2]) > LEANING] = np.nan
        return errors

    def like_contrasts(self, gradients: Array) -> Array:
        _, hazard, by_parameters, by_values = self._by_cause(gradients)[0]
        if not self.plan.arms:
            return by_parameters
        return by_parameters + self._as_arm_contrasts(by_values.reshape(len(gradients), -1, hazard.steps.width).sum(2))


@dataclass(frozen=True)
class CellCurve:
    rows: Array
    curve: Curve
    events: Array
    """Of those rows, the ones that had the event itself."""


@dataclass(frozen=True, kw_only=True)
class ProductLimitSurface(RiskSurface):
    """A row's risk is the Kaplan-Meier or Aalen-Johansen estimate in its cell. Those are its further parameters."""

    curves: Sequence[CellCurve]
    time: float

    @property
    def further(self) -> int:
        return len(self.curves)

    @cached_property
    def _risks(self) -> Array:
        return np.array([cell.curve.incidence(cell.events)[cell.curve.passed(self.time)] for cell in self.curves])

    @cached_property
    def _influences(self) -> Array:
        """Each row's influence on the risk of its own cell."""
        influences = np.zeros(len(self.weights))
        for cell in self.curves:
            influences[cell.rows] = cell.curve.influence(cell.events, int(cell.curve.passed(self.time)))
        return influences

    def risks(self, eta: Array, rows: Array) -> Array:
        return self._risks[self._cells(eta, rows)]

    def row_slopes(self, eta: Array, shares: Array, rows: Array) -> tuple[Array, Array]:
        return np.zeros(eta.shape), np.bincount(self._cells(eta, rows), shares, self.further)

    def errors(self, gradients: Array) -> Array:
        sampling = self.plan.fit.model.sampling
        by_rows = (by_cell[self.plan.cells] * self._influences for by_cell in gradients[:, -self.further :])
        return np.sqrt([sampling.total_covariance(influences[None])[0, 0] for influences in by_rows])

    def like_contrasts(self, gradients: Array) -> Array:
        return self._as_arm_contrasts(gradients[:, -self.further :])


def risk_surfaces(plan: RiskPlan, times: Sequence[float]) -> list[RiskSurface]:
    """A surface for each time, by the plan's method."""
    if not times:
        return []
    if plan.method != "product-limit":
        return list(hazard_surfaces(plan, times))
    members = np.split(np.argsort(plan.cells, kind="stable"), np.cumsum(np.bincount(plan.cells))[:-1])
    weights = plan.fit.weights
    curves = [
        CellCurve(rows, Curve.of(plan.times[:, rows], plan.counted[rows] > 0, weights[rows]), plan.counted[rows] == 1)
        for rows in members
    ]
    return [ProductLimitSurface(**_shared(plan, [], time), curves=curves) for time in times]


def hazard_surfaces(
    plan: RiskPlan, times: Sequence[float], most_steps: int | None = None, grid: Array | None = None
) -> list[HazardSurface]:
    causes = [Cause.of(plan, code) for code in range(1, plan.modelled_causes + 1)]  # the event first
    efrons = [Efron(plan.follow_up, cause.eta[None], plan.fit.weights[None]) for cause in causes]
    surfaces = []
    for time in times:
        steps = Steps.of(plan.follow_up, time, most_steps or (MOST_STEPS if len(causes) > 1 else 1), grid)
        pairs = zip(efrons, causes, strict=True)
        hazards = [LogHazard(efron, plan.fit.likelihood.matrix, cause.rows, steps) for efron, cause in pairs]
        surfaces.append(HazardSurface(**_shared(plan, causes, time), causes=causes, hazards=hazards))
    return surfaces


def _shared(plan: RiskPlan, causes: Sequence[Cause], time: float) -> dict[str, Any]:
    fit, arms = plan.fit, plan.arms
    return {
        "design": fit.design,
        "basis": fit.basis,
        "link": RISK,
        "beta": np.array([cause.beta for cause in causes] + ([arms.multipliers] if arms else [])),
        "eta": np.array([cause.eta for cause in causes] + ([arms.codes] if arms else []), float),
        "weights": fit.weights * fit.population * plan.population,
        "quantities": fit.names,
        "differentiable": not fit.shrunk,
        "time": time,
        "lacking": plan.lacking(time),
        "plan": plan,
    }
