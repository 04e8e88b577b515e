"""Independent rows, with or without sampling weights. The n cases each have a weighted score s and a hat value h."""

from dataclasses import dataclass

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.distributions import Significance, quadratic_form, significance
from statreport.core.objective import Objective
from statreport.core.resample_counts import uniform_counts
from statreport.sampling.jackknife import Jackknife, Units
from statreport.sampling.scheme import Covariance, Optimum, Sampling, deal_whole_units, wald_statistic


@dataclass(frozen=True, kw_only=True)
class IndependentRows(Sampling):
    @property
    def unit(self) -> str:
        return "row"

    @property
    def robust(self) -> bool:
        return self.unequal

    def count_units(self, cases: Array) -> int:
        return int(cases.sum())

    def count_units_by(self, codes: Array, cases: Array) -> Array:
        return np.bincount(codes, cases)

    def largest_share(self, shares: Array) -> float:
        return float((shares / self.cases).max())

    def covariance(self, optimum: Optimum, kind: Covariance) -> Array:
        """φ H⁻¹ under the model. Else the sandwich: hc1 times n / (n - rank), and hc3 with s / (1 - h) for s."""
        if kind == "model" and not self.robust:
            return optimum.inverse * optimum.dispersion
        slopes = optimum.equations.row_slopes(optimum.theta)
        if kind == "hc3":
            slopes = slopes / (1 - optimum.leverage)
        correction = optimum.n / (optimum.n - optimum.rank) if kind == "hc1" else 1.0
        return correction * optimum.inverse @ self._outer_scores(optimum.equations, slopes) @ optimum.inverse

    def sandwich(self, optimum: Optimum) -> Array:
        slopes = optimum.equations.row_slopes(optimum.theta)
        return optimum.inverse @ self._outer_scores(optimum.equations, slopes) @ optimum.inverse

    def jackknife(self, optimum: Optimum, dispersion: float) -> Jackknife:
        """HC3, times (n - 1) / n under sampling weights, and 1 + `effects_rank` / (n - rank) as in HC1."""
        equations = optimum.equations
        case_weights = equations.weights[0] / np.maximum(optimum.cases, 1)
        slopes = optimum.slopes
        ratios = equations.scores_over_roots(optimum.theta, slopes)
        roots = equations.information_roots(optimum.theta)
        units = Units(
            members=None,
            copies=optimum.cases,
            roots=lambda rows: roots(rows) * np.sqrt(case_weights[rows, None, None]),
            scores=lambda rows: (equations.scores(slopes, rows) * case_weights[rows]).T,
            lone_variances=dispersion * case_weights,
            multiples=None if ratios is None else ratios * np.sqrt(case_weights),
        )
        spare = optimum.n - optimum.rank
        factor = (1 - self.unequal / optimum.n) * (1 + optimum.effects_rank / max(spare, 1))
        return Jackknife.of(
            self._through_weights(units, optimum),
            optimum.row_information,
            optimum.inverse,
            factor=factor,
            degrees=max(spare, 1),
            model_degrees=self.degrees(optimum),
        )

    def _outer_scores(self, equations: Objective, slopes: Array) -> Array:
        """Σ s s' over the cases."""
        scaled = slopes * (equations.weights[0] / np.sqrt(self.cases))
        if self.estimated:
            parts = self._stacked(equations.scores(scaled))
            return parts @ parts.T
        tiles = (equations.scores(scaled, rows) for rows in spans(len(self.cases), 4096))
        return sum((tile @ tile.T for tile in tiles), np.zeros(1))

    def degrees(self, optimum: Optimum | None) -> float:
        """n - rank under least squares, and otherwise infinite."""
        return optimum.n - optimum.rank if optimum and optimum.least_squares else np.inf

    def joint_test(self, optimum: Optimum, tested: Array) -> Significance:
        """Wald's test, on the degrees of freedom of any correction."""
        degrees = optimum.correction.joint_degrees(tested) if optimum.correction else self.degrees(optimum)
        return self.wald_test(optimum, wald_statistic(optimum, tested), len(tested), degrees)

    def wald_test(self, optimum: Optimum | None, statistic: float, count: int, degrees: float) -> Significance:
        return significance(statistic, count, degrees)

    def score_test(self, wider: Objective, theta: Array, efficient: Array, variance: Array | None) -> Significance:
        """u' V⁻¹ u against chi-squared, for the summed efficient score u. Without a `variance`, V = Σ u_i u_i'."""
        if variance is None:
            variance = efficient @ self._outer_scores(wider, wider.row_slopes(theta)) @ efficient.T
        scores = efficient @ wider.evaluate(theta, value=False).gradient[0]
        return significance(quadratic_form(scores, variance), len(efficient))

    def mean_error(self, deviations: Array, rows: Array, weights: Array) -> float:
        """√(n / (n - 1) Σ t² / cases) / Σ w, where t sums a row's weighted deviations."""
        squares = np.bincount(rows, deviations * weights, len(self.cases)) ** 2 @ (1 / self.cases)
        return float(np.sqrt(squares * self.units / (self.units - 1)) / weights.sum())

    def total_covariance(self, influences: Array) -> Array:
        """Σ t t' / cases over the rows' influences t."""
        influences = self._stacked(influences)
        return (influences / self.cases) @ influences.T

    def draw(self, bits: np.random.BitGenerator, replicates: int, units: int) -> Array:
        return uniform_counts(bits, replicates, len(self.cases), units)

    def widening(self, confidence: float) -> float:
        return 1.0

    def groups(self) -> tuple[Array, bool]:
        return np.arange(len(self.cases)), False

    def deal(self, cases: Array, strata: Array, folds: int, generator: np.random.Generator) -> Array:
        return deal_whole_units(np.arange(len(cases)), cases, strata, folds, generator)
