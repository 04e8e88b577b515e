"""Ridge, lasso and elastic net: the peer's score must balance the penalty, and a small problem is refitted too."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from statreport.crosscheck.answer import Answer
from statreport.crosscheck.claim import Array, Claim, StatedPenalty
from statreport.crosscheck.coordinates import Coordinates, column_moments
from statreport.crosscheck.fitted_values import fitted_differences
from statreport.crosscheck.likelihood import Likelihood
from statreport.crosscheck.peers.peer import FAILURES, Peer, PeerFit, Regularisation
from statreport.crosscheck.tolerances import PENALISED_TOLERANCE, RESAMPLE_ROUNDING, SEARCH_TOLERANCE, TOLERANCE
from statreport.crosscheck.verdict import Difference, Quantity, Reconciliation, largest_gap

MOST_REFITTED_COLUMNS = 60
MOST_REFITTED_CELLS = 150_000


def compare(claim: Claim, peer: Peer, penalty: StatedPenalty) -> Reconciliation:
    """Check a penalised fit by its optimality conditions, and against statsmodels' refit where there is one."""
    problem = _Problem.of(claim, peer, penalty)
    likelihood = problem.likelihood
    reported = claim.reported
    ours = likelihood.coordinates.to_working(reported.parameters)
    values, scores = likelihood.at_each(ours[None])
    differences: dict[Quantity, Difference] = {}
    theirs = np.full(len(ours), np.nan)
    if refit := problem.refit(ours):
        theirs = likelihood.coordinates.to_raw(refit.parameters)
        gap = largest_gap(ours, refit.parameters, np.tile(problem.yardstick, claim.model.vectors))
        differences["coefficients"] = Difference(gap, PENALISED_TOLERANCE, "statsmodels")
    differences["optimality"] = Difference(problem.remaining_step(ours, scores[0], 1.0), TOLERANCE)
    differences |= fitted_differences(claim, likelihood, ours, float(values[0]), problem.rounding)
    steps = []
    for resample in reported.resamples:
        point = likelihood.coordinates.to_working(resample.parameters)
        score = likelihood.reweighted(claim.weights_in(resample)).at_each(point[None])[1][0]
        steps.append(problem.remaining_step(point, score, resample.share))
    if steps:
        single = max(1.0, RESAMPLE_ROUNDING * np.sqrt(likelihood.total) / SEARCH_TOLERANCE)
        differences["resamples"] = Difference(float(np.max(steps) / single), SEARCH_TOLERANCE)
    sizes = np.pad(np.tile(problem.yardstick, claim.model.vectors), (0, claim.model.extra_parameters), "edge")
    return Reconciliation(
        peer=refit.model if refit else peer.name,
        refitted=refit is not None,
        differences=differences,
        parameters=theirs,
        std_errors=np.full(len(ours), np.nan),
        resamples=len(steps),
        profile_limits=0,
        answer=Answer(likelihood=likelihood, point=ours, covariance=None, floor=np.diag(sizes**2)).without_rows(),
    )


@dataclass(frozen=True, kw_only=True)
class _Problem:
    """Minimise Σ strength (l1_ratio |β| + (1 - l1_ratio) β² / 2) - value, in the penalty's coordinates."""

    likelihood: Likelihood
    strengths: Array
    l1_ratio: float
    lengths: Array
    """Each column's root mean square."""
    rounding: float

    @classmethod
    def of(cls, claim: Claim, peer: Peer, penalty: StatedPenalty) -> Self:
        model = claim.model
        mean, deviation = column_moments(claim)
        centre = np.zeros(model.columns)
        strengths = np.full(model.columns, float(penalty.alpha))
        if model.intercept and not penalty.penalize_intercept:
            centre[1:] = mean[1:]
            strengths[0] = 0
        lengths = np.hypot(deviation, mean - centre)
        lengths[lengths == 0] = 1
        scale = np.where(deviation > 0, deviation, lengths) if penalty.standardize else np.ones(model.columns)
        coordinates = Coordinates(model=model, centre=centre, scale=scale)
        likelihood = Likelihood(peer, claim.observations, coordinates)
        # A raw intercept that cancels large means has lost digits, and no refit restores them here.
        terms = np.abs(coordinates.vectors(claim.reported.parameters)) @ np.hypot(deviation, mean)
        return cls(
            likelihood=likelihood,
            strengths=strengths,
            l1_ratio=penalty.l1_ratio,
            lengths=lengths / scale,
            rounding=likelihood.rounding(float(terms.max())),
        )

    @property
    def yardstick(self) -> Array:
        """The standard error that each coefficient would have alone, as a shrunken one has none of its own."""
        error = self.likelihood.yardsticks.predictor / np.sqrt(self.likelihood.total)
        return np.asarray(max(error, self.rounding / TOLERANCE) / self.lengths)

    def remaining_step(self, point: Array, score: Array, share: float) -> float:
        """The longest step along one coefficient, in yardsticks, which is zero at the optimum.

        With the score s and a typical curvature c, it goes from β to sign(z) max(|z| - l1, 0) / (c + l2), z = c β + s.
        """
        coefficients = self.likelihood.coordinates.vectors(point)
        slopes = self.likelihood.coordinates.vectors(score)
        l1 = share * self.strengths * self.l1_ratio
        l2 = share * self.strengths * (1 - self.l1_ratio)
        if self.likelihood.peer.penalises_baseline:
            coefficients = np.vstack([np.zeros(len(l1)), coefficients])
            coefficients -= _cheapest_shift(coefficients, l1, l2)
            slopes = np.vstack([-slopes.sum(axis=0), slopes])
        curvature = share * self.likelihood.total * self.likelihood.yardsticks.curvature * self.lengths**2
        pull = curvature * coefficients + slopes
        best = np.sign(pull) * np.maximum(np.abs(pull) - l1, 0) / (curvature + l2)
        # An extra parameter is free, so its score must vanish.
        extras = slice(len(score) - self.likelihood.coordinates.model.extra_parameters, None)
        curvatures = self.likelihood.peer.extra_curvatures(point[extras], self.likelihood.yardsticks)
        extra_steps = np.abs(score[extras]) / np.sqrt(self.likelihood.total * curvatures)
        steps = np.append(np.abs(best - coefficients) / self.yardstick, extra_steps)
        return float(steps.max())

    def refit(self, ours: Array) -> PeerFit | None:
        """statsmodels' fit; None if it cannot, would be too slow, or stops elsewhere at no better a point."""
        block = self.likelihood.unweighted(MOST_REFITTED_CELLS)
        if block is None or len(self.strengths) > MOST_REFITTED_COLUMNS:
            return None
        regularisation = Regularisation(self.strengths, self.l1_ratio, precision=float(self.yardstick.min()) * 1e-5)
        with suppress(*FAILURES):
            refit = self.likelihood.peer.fit_penalised(block, regularisation)
            close = (np.abs(ours - refit.parameters) <= PENALISED_TOLERANCE * self.yardstick).all()
            # Collinear columns under a lasso have many optima, which are equally good.
            if close or self._objective(refit.parameters) < self._objective(ours) * (1 - 1e-9):
                return refit
        return None

    def _objective(self, point: Array) -> float:
        penalty = self.strengths @ (self.l1_ratio * np.abs(point) + (1 - self.l1_ratio) * point**2 / 2)
        return float(penalty - self.likelihood.at_each(point[None])[0][0])


def _cheapest_shift(coefficients: Array, l1: Array, l2: Array) -> Array:
    """The m that minimises Σ l1 |β - m| + l2 (β - m)² / 2 over classes, of which only differences are reported."""
    low = coefficients.min(axis=0)
    high = coefficients.max(axis=0)
    for _ in range(64):
        middle = (low + high) / 2
        rising = (l1 * np.sign(middle - coefficients) + l2 * (middle - coefficients)).sum(axis=0) > 0
        low = np.where(rising, low, middle)
        high = np.where(rising, middle, high)
    return np.asarray(low)
