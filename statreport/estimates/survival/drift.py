"""Whether hazard ratios stay the same over time: score tests for a drift, and the residuals that show it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import critical_value
from statreport.core.efron import Efron
from statreport.core.linalg import split_space
from statreport.core.objective import Evaluation
from statreport.core.partial_likelihood import PartialLikelihood, score_residuals
from statreport.estimates.comparisons import columns_of
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.specification import Specification
from statreport.estimates.survival.product_limit import Curve
from statreport.families.solved import partial_likelihood
from statreport.results.performance_records import Polyline
from statreport.results.survival_records import SchoenfeldResiduals

EXPOSURE_LEVEL = 0.01
"""The exposure was named in advance, so its test needs no adjustment for the other terms."""
MOST_COLUMNS = 500
MOST_PANELS = 12
FEWEST_EVENTS = 5
"""Rows behind a plotted point, so that no row can be read from it."""
MOST_POINTS = 60
MOST_TREND_POINTS = 6


@dataclass(frozen=True, kw_only=True)
class _AtTheFit(PartialLikelihood):
    """A wider model at the one point where a score test looks at it."""

    known_scores: Array

    def row_slopes(self, theta: Array) -> Array:
        return self.known_scores

    def loss(self, theta: Array, value: bool, hessian: bool) -> Evaluation:
        return Evaluation(np.zeros(0), self.weights @ self.known_scores.T, np.zeros(0))


class Drift:
    """The model in which each coefficient also changes with the Kaplan-Meier scale of time.

    It leaves out the constant column 0 throughout.
    """

    def __init__(self, fit: LikelihoodEstimates) -> None:
        self.fit = fit
        self.likelihood = partial_likelihood(fit)
        self.follow_up = self.likelihood.follow_up
        self.columns = self.likelihood.matrix.columns[1:]
        self.efron: Efron = self.likelihood.at(fit.theta)
        self.means = self.efron.column_means(self.columns)
        pooled = Curve.of(self.follow_up.times, self.follow_up.events, fit.cases.astype(float))
        earlier = np.searchsorted(pooled.follow_up.set_times, self.follow_up.set_times)
        self.scale = 1 - np.append(1, pooled.survival)[earlier]

    def _information(self, factors: Array) -> Array:
        efron = self.efron
        expected = efron.accumulate(efron.first[0] * factors, efron.first[1] * factors)
        grams = self.likelihood.grams(np.maximum(expected, 0) * efron.weights)[0, 1:, 1:]
        return grams - efron.mean_products(*self.means, factors)[0]

    @cached_property
    def _hessian(self) -> Array:
        cross = self._information(self.scale)
        return np.block([[self.fit.information[1:, 1:], cross], [cross, self._information(self.scale**2)]])

    @cached_property
    def _wider(self) -> _AtTheFit:
        drifts = [-score_residuals(self.efron, column, self.scale) for column in self.columns]
        return _AtTheFit(
            matrix=self.likelihood.matrix,
            weights=self.likelihood.weights,
            follow_up=self.follow_up,
            known_scores=np.vstack([self.fit.slopes[1:], drifts]),
        )

    def tests(self) -> tuple[dict[str, float], float]:
        """The p-value of each term, and that of all together: Grambsch and Therneau's score tests.

        With U the score for adding x g(t), less its regression on the model's scores, each is of U' Var(U)⁻¹ U.
        """
        basis = self.fit.basis
        encoding = self.fit.design.encoding
        assert basis.whitener is not None
        raw_columns = np.linalg.pinv(basis.whitener).T[:, 1:]
        by_term = {}
        for term in encoding.terms:
            kept = [column for column in encoding.spans[term.name] if column not in basis.aliases]
            if term.factors and kept:
                by_term[term.name] = self._test(split_space(raw_columns[kept], 1e-14)[0])
        return by_term, self._test(np.eye(len(self.columns)))

    def _test(self, drifting: Array) -> float:
        count = len(self.columns)
        hessian = self._hessian
        efficient = np.hstack([-drifting @ hessian[count:, :count] @ self.fit.inverse[1:, 1:], drifting])
        information = efficient @ hessian @ efficient.T
        if not np.linalg.eigvalsh(information)[0] > 1e-10 * self.efron.failed.sum():
            return np.nan
        problem = self.fit.model
        variance = None if problem.robust else information
        return problem.sampling.score_test(self._wider, self.fit.theta, efficient, variance).p_value

    def residuals(self) -> list[SchoenfeldResiduals]:
        """Means over runs of events, in the order of time. The exposure's come first."""
        fit = self.fit
        follow_up = self.follow_up
        if fit.limit or len(follow_up.failing) < 2 * FEWEST_EVENTS:
            return []
        design = fit.design
        width = fit.width
        first = columns_of(design, design.predictors[design.exposure]) if design.exposure else []
        estimable = np.flatnonzero(~fit.aliased(np.eye(width)))[1:].tolist()
        shown = sorted(estimable, key=lambda column: column not in first)[:MOST_PANELS]
        scaling = fit.basis.working(np.eye(width)[shown])[:, 1:] @ fit.inverse[1:, 1:] * self.efron.failed.sum()
        expected = self.efron.event_means(self.means[0][0], self.means[1][0])
        scaled = scaling @ (self.columns[:, follow_up.failing] - expected[:, follow_up.own_set])
        points = self._runs(MOST_POINTS, FEWEST_EVENTS)
        runs = self._runs(MOST_TREND_POINTS, 3 * FEWEST_EVENTS)
        critical = critical_value(fit.study.confidence, fit.model.sampling.degrees(None))
        records = []
        for column, residuals in zip(shown, scaled + fit.beta[0, shown, None], strict=True):
            trend = self._line(residuals, runs)
            margins = critical * np.array([self._error(residuals, run) for run in runs])
            term, level = design.encoding.names[column]
            records.append(
                SchoenfeldResiduals(
                    term=term,
                    level=level,
                    estimate=fit.beta[0, column],
                    residuals=self._line(residuals, points),
                    trend=trend,
                    lower=(np.array(trend.y) - margins).tolist(),
                    upper=(np.array(trend.y) + margins).tolist(),
                )
            )
        return records

    def _runs(self, most: int, fewest: int) -> list[Array]:
        """Places among the failing rows. Tied events stay together, so the order of the rows does not matter."""
        times = self.follow_up.set_times[self.follow_up.own_set]
        order = np.argsort(times, kind="stable")
        ordered = times[order]
        length = max(len(order) // most, min(fewest, len(order) // 2))
        cuts = [0]
        while (cut := np.searchsorted(ordered, ordered[cuts[-1] + length - 1], side="right")) <= len(order) - length:
            cuts.append(int(cut))
        return np.split(order, cuts[1:])

    def _line(self, values: Array, runs: list[Array]) -> Polyline:
        weights = self.efron.event_weights[0]
        times = self.follow_up.set_times[self.follow_up.own_set]
        x, y = ([float(np.average(part[run], weights=weights[run])) for run in runs] for part in (times, values))
        return Polyline(x=list(x), y=list(y))

    def _error(self, values: Array, run: Array) -> float:
        weights = self.efron.event_weights[0, run]
        influence = np.zeros((1, len(self.fit.weights)))
        deviations = values[run] - np.average(values[run], weights=weights)
        influence[0, self.follow_up.failing[run]] = deviations * weights / weights.sum()
        return float(np.sqrt(self.fit.model.sampling.total_covariance(influence)[0, 0]))


def is_testable(fit: LikelihoodEstimates) -> bool:
    return bool(fit.objective.plain) and 1 < fit.likelihood.size <= MOST_COLUMNS


def exposure_drifts(model: Specification, tests: Mapping[str, float | None], overall: float | None) -> bool:
    """Whether the report rejects proportional hazards for the exposure: by itself, or with the test of all terms."""
    known = {term: p for term, p in tests.items() if p is not None and not np.isnan(p)}
    level = 1 - model.study.confidence
    bar = level if overall is not None and overall < level else EXPOSURE_LEVEL
    return any(known[term] < bar for term in exposure_terms(model, known))


def will_drift(estimates: Estimates) -> bool:
    """The same before any question has been answered, when what to estimate and resample is decided."""
    fit = likelihood_of(estimates)
    return fit.design.exposure is not None and is_testable(fit) and exposure_drifts(fit.model, *Drift(fit).tests())


def exposure_terms(model: Specification, tests: Mapping[str, float]) -> list[str]:
    design = model.design
    terms = design.predictors[design.exposure].terms if design.exposure else []
    return [term.name for term in terms if term.name in tests]
