"""Choosing alpha on a warm-started path, and predictions from fits that never saw the row."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from statreport.core.arrays import Array, spans
from statreport.core.firth import solve_firth
from statreport.core.lasso_path import lasso_path
from statreport.core.matrix import Matrix
from statreport.core.newton import newton
from statreport.core.objective import Objective
from statreport.core.separation import solve_to_limit
from statreport.errors import StatReportError
from statreport.estimates.likelihood.tuned import INNER_FOLDS, HeldOut, TuningCurve, first_minimum
from statreport.fitting.likelihood.problem import Problem, Shrinkage
from statreport.fitting.tuning.unseen_levels import UnseenLevels
from statreport.sampling.folds import Splitter
from statreport.system.workers import Workers

PATH_LENGTH = 100
RISING_STEPS = 10
WORSE = 1.1
"""A saturated path ends once its held-out loss has risen for so many steps, to this multiple of its least."""


def strengths(problem: Problem) -> Array:
    """The user's grid; or from the alpha that leaves no slope, down to one that hardly shrinks."""
    if problem.study.alpha != "cv":
        return np.unique(problem.study.alpha)[::-1]
    shrinkage = problem.shrinkage
    likelihood = problem.likelihood
    assert shrinkage
    unit = shrinkage.unit(likelihood)
    wide = likelihood.matrix.width >= likelihood.totals.min()
    top = 0.0
    bottom = np.inf
    if shrinkage.l1_share < 1:
        curvature = likelihood.totals.mean() * likelihood.geometry.curvature / unit.l2[unit.l2 > 0]
        top = 1e3 * curvature.max(initial=0)
        bottom = (1e-4 if wide else 1e-5) * curvature.min(initial=np.inf)
    if shrinkage.l1_share > 0 and unit.sparse:
        top = max(unit.largest_strength(_null_gradient(likelihood, shrinkage.free_intercept)) * (1 + 1e-9), 1e-12)
        bottom = min(bottom, top * (1e-3 if wide else 1e-4))
    if not top:
        raise StatReportError("The formula has no predictor to penalise. Add one, or leave penalty out.")
    return np.geomspace(top, bottom, PATH_LENGTH)


def _null_gradient(likelihood: Objective, free_intercept: bool) -> Array:
    """The gradient of the loss where every penalised coefficient is zero."""
    objective = likelihood.symmetric()
    theta = objective.start()
    theta[:, : objective.size - objective.extras] = 0
    if free_intercept:
        null = replace(likelihood, matrix=Matrix(likelihood.matrix.columns[:1]))
        fitted = newton(null, null.start(), patient=True, tolerance=1e-10).theta
        places = objective.places(np.zeros((1, 1), int))[0]
        theta[:, places[-null.size :]] = fitted
    return objective.loss(theta, value=False, hessian=False).gradient


@dataclass(frozen=True, kw_only=True)
class _Validator:
    """Holds arrays only, so that it can be sent to a cluster."""

    likelihood: Objective
    shrinkage: Shrinkage | None
    firth: bool
    alphas: Array
    splitter: Splitter
    held: Array
    unseen: UnseenLevels
    may_end_early: bool
    """Then a path needs all its folds in one batch."""

    @classmethod
    def of(cls, problem: Problem, alphas: Array, splitter: Splitter | None = None) -> Self:
        splitter = splitter or problem.model.splitter()
        return cls(
            likelihood=problem.likelihood,
            shrinkage=problem.shrinkage,
            firth=problem.study.penalty == "firth",
            alphas=alphas,
            splitter=splitter,
            held=splitter.split(problem.study.folds),
            unseen=UnseenLevels.of(problem),
            may_end_early=_can_saturate(problem),
        )

    def outcomes(self) -> list[Objective]:
        return [self.likelihood.take(slice(index, index + 1)) for index in range(self.likelihood.members)]

    def weigh(self, outcome: Objective, cases: Array) -> Array:
        return cases * (outcome.weights / self.splitter.cases)

    def path(self, outcome: Objective, training: Array, testing: Array) -> tuple[Array, Array]:
        """Summed test losses (alphas, members), and the last member's parameters at each alpha."""
        assert self.shrinkage
        batch = replace(outcome, weights=self.weigh(outcome, training))
        testing = self.weigh(outcome, testing)
        unit = self.shrinkage.unit(batch).times(batch.totals / outcome.totals)
        template = batch.symmetric()
        stand_ins = [self.unseen.stand_ins(weights) for weights in batch.weights]
        shrinkage = self.shrinkage
        losses = []
        last = []
        path = lasso_path(lambda alpha: shrinkage.objective(template, unit.times(alpha)), self.alphas, template.start())
        for theta, converged in path:
            anchored = template.anchored(theta)
            loss = 2 * batch.held_out_loss(_predictor(batch, anchored, stand_ins), testing)
            losses.append(np.where(converged, loss, np.inf))
            last.append(anchored[-1])
            if self.may_end_early and _is_overfitted(np.sum(losses, axis=1), theta[-1], batch.weights[-1]):
                break
        return np.array(losses), np.array(last)

    def curve(self, members: slice) -> tuple[Array, Array]:
        """The member after the last fold holds nothing out, and gives the full data's path."""
        testing = self.held[members].astype(float)
        if members.stop > len(self.held):
            testing = np.vstack([testing, np.zeros(len(self.splitter.cases))])
        answers = [self.path(outcome, self.splitter.cases - testing, testing) for outcome in self.outcomes()]
        paths = [self.likelihood.coefficients(last) for _, last in answers]
        return np.sum([losses for losses, _ in answers], axis=0), np.concatenate(paths, axis=1)

    def predict(self, fold: int) -> list[HeldOut]:
        """Fit without one fold, tuning alpha afresh if there is a choice, and predict that fold."""
        training = self.splitter.without(self.held[fold])
        if self.shrinkage:
            inner = np.zeros((1, len(training.cases)))
            if len(self.alphas) > 1:
                inner = np.vstack([training.split(max(2, min(INNER_FOLDS, training.units))), inner])
            answers = [self.path(outcome, training.cases - inner, inner) for outcome in self.outcomes()]
            best = first_minimum(np.sum([losses for losses, _ in answers], axis=(0, 2)))
            fitted = [(last[best][None], False) for _, last in answers]
        else:
            fitted = [self._unshrunk(outcome, training.cases) for outcome in self.outcomes()]
        predictions = []
        for outcome, (theta, separated) in zip(self.outcomes(), fitted, strict=True):
            weights = self.weigh(outcome, self.held[fold])[0]
            rows = np.flatnonzero(weights)
            eta = _predictor(outcome, theta, [self.unseen.stand_ins(self.weigh(outcome, training.cases)[0])])[0]
            predictions.append(HeldOut(rows, weights[rows], eta[:, rows], separated))
        return predictions

    def _unshrunk(self, outcome: Objective, cases: Array) -> tuple[Array, bool]:
        member = replace(outcome, weights=self.weigh(outcome, cases))
        solution, limits = solve_firth(member) if self.firth else solve_to_limit(member, member.start(), newton)
        theta = solution.theta
        if limits:
            settled = self.unseen.settled(member.coefficients(theta)[0], member.weights)
            theta = np.hstack([settled.reshape(1, -1), member.extra_values(theta)])
        return theta, any(len(limit.cone) for limit in limits.values())


def _can_saturate(problem: Problem) -> bool:
    """A list of strengths that the user gave is tried whole, and several outcomes must share theirs."""
    likelihood = problem.likelihood
    sparse = problem.shrinkage is not None and problem.shrinkage.l1_share > 0
    return (
        sparse and problem.study.alpha == "cv" and likelihood.members == 1 and likelihood.size >= likelihood.matrix.rows
    )


def _is_overfitted(losses: Array, theta: Array, weights: Array) -> bool:
    if len(losses) <= RISING_STEPS or 3 * np.count_nonzero(theta) < np.count_nonzero(weights):
        return False
    recent = losses[-RISING_STEPS - 1 :]
    return bool(np.isfinite(recent).all() and (np.diff(recent) > 0).all() and recent[-1] > WORSE * losses.min())


def _predictor(likelihood: Objective, theta: Array, stand_ins: list[tuple[Array, Array]]) -> Array:
    eta = likelihood.predictor(theta)
    for member, coefficients, (rows, change) in zip(eta, likelihood.coefficients(theta), stand_ins, strict=True):
        if len(rows):
            member[: likelihood.vectors, rows] += coefficients @ change
    return eta


def tune(problem: Problem, workers: Workers) -> TuningCurve:
    """The mean held-out loss at each alpha, with its standard error over folds. Several outcomes share one alpha."""
    validator = _Validator.of(problem, strengths(problem))
    together = 11 if problem.likelihood.matrix.columns.size < 1_000_000 else 3
    if validator.may_end_early:
        together = len(validator.held) + 1
    answers = list(workers.map("Cross-validation", validator.curve, list(spans(len(validator.held) + 1, together))))
    losses = np.hstack([part for part, _ in answers])[:, :-1]
    sizes = sum(validator.held @ validator.weigh(outcome, np.ones(1))[0] for outcome in validator.outcomes())
    mean = losses.sum(axis=1) / np.sum(sizes)
    with np.errstate(invalid="ignore"):
        spread = (losses / sizes - mean[:, None]) ** 2 @ sizes / np.sum(sizes)
    return TuningCurve(validator.alphas[: len(mean)], mean, np.sqrt(spread / (losses.shape[1] - 1)), answers[-1][1])


def held_out_predictions(problem: Problem, workers: Workers, splitter: Splitter | None = None) -> list[HeldOut]:
    """For each outcome, over the study's folds. Where alpha is tuned, no fold takes part in its own tuning."""
    validator = _Validator.of(problem, strengths(problem) if problem.shrinkage else np.zeros(1), splitter)
    workers = workers.sized(problem.likelihood.matrix.columns.size)
    folds = list(workers.map("Outer folds", validator.predict, range(len(validator.held))))
    return [_joined(parts) for parts in zip(*folds, strict=True)]


def _joined(folds: tuple[HeldOut, ...]) -> HeldOut:
    rows, weights, eta, separated, _ = zip(*folds, strict=True)
    codes = np.repeat(np.arange(len(rows)), [len(part) for part in rows])
    return HeldOut(np.concatenate(rows), np.concatenate(weights), np.hstack(eta), sum(separated), codes)
