"""Which metrics each type of outcome has, for a batch of linear predictors under several weightings of the rows."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.cumulative_logit import class_totals, cumulative_log_odds, ordered_losses
from statreport.core.follow_up import FollowUp
from statreport.core.losses import RowLoss, with_baseline
from statreport.core.matched_sets import MatchedSets
from statreport.core.poisson_loss import expected_counts
from statreport.core.two_part_loss import Mixing, log_means
from statreport.scoring import formulas
from statreport.scoring.calibration_slopes import class_slopes, count_slopes, ordered_slopes, survival_slopes
from statreport.scoring.concordance import class_concordances, matched_concordances, survival_concordances
from statreport.scoring.formulas import squared_errors, weighted_means, weighted_sums

Scores = dict[str, Array]
"""Each metric by its name in results.json, for each member."""
RULED_OUT = 5e-8
"""A fit that gives a class less than this mean probability saw no case of it."""


class Scorer(ABC):
    """`eta` is as `Objective.predictor` gives it, and a weighting is (members or 1, rows). It holds arrays only."""

    @abstractmethod
    def score(self, eta: Array, weightings: Sequence[Array], resampled: bool = False) -> list[Scores]:
        """The metrics under each weighting. Where the rows are `resampled`, a last digit may be traded for speed."""

    @abstractmethod
    def on_rows(self, rows: Array) -> Self: ...

    def adjusted(self, apparent: dict[str, float], cases: int, parameters: int) -> dict[str, float]:
        """The metrics that allow for an unshrunken fit's parameters by formula."""
        return {}


class CalibratedScorer(Scorer):
    """One that has a calibration slope too: the factor on the linear predictor that fits best."""

    def slope(self, eta: Array, weights: Array, useful: Array | None = None) -> Array:
        """Each member's calibration slope. Resamples pass `useful`, and their last step may then be longer."""
        return self._slope(eta, np.broadcast_to(weights, (len(eta), weights.shape[1])), useful)

    @abstractmethod
    def _slope(self, eta: Array, weights: Array, useful: Array | None) -> Array: ...

    @abstractmethod
    def useful(self, scores: Scores) -> Array:
        """Whether each member does better than a constant."""


@dataclass(frozen=True)
class SquaresScorer(Scorer):
    """Of a quantity. R² is 1 - Σ w (y - eta)² / Σ w (y - ȳ)², with 0 for ȳ if there is no intercept."""

    target: Array
    intercept: bool

    def on_rows(self, rows: Array) -> Self:
        return replace(self, target=self.target[rows])

    def score(self, eta: Array, weightings: Sequence[Array], resampled: bool = False) -> list[Scores]:
        errors = squared_errors(eta[:, :1], self.target)
        values = (self.target - self.target.mean() if self.intercept else self.target)[None]
        scores = []
        for weights in weightings:
            error = weighted_means(errors, weights)
            spread = weighted_means(values**2, weights) - self.intercept * weighted_means(values, weights) ** 2
            scores.append({"r2" if self.intercept else "r2_uncentered": 1 - error / spread, "rmse": np.sqrt(error)})
        return scores

    def adjusted(self, apparent: dict[str, float], cases: int, parameters: int) -> dict[str, float]:
        if not self.intercept:
            return {}
        return {"r2_adjusted": 1 - (1 - apparent["r2"]) * (cases - 1) / (cases - parameters)}


@dataclass(frozen=True)
class OverallMeanScorer(SquaresScorer):
    """Of the mean that the two parts of a model of counts give together."""

    mixing: Mixing

    def score(self, eta: Array, weightings: Sequence[Array], resampled: bool = False) -> list[Scores]:
        return super().score(expected_counts(log_means(self.mixing, eta)[0])[:, None], weightings, resampled)

    def adjusted(self, apparent: dict[str, float], cases: int, parameters: int) -> dict[str, float]:
        return {}


@dataclass(frozen=True)
class ClassScorer(CalibratedScorer):
    """Of an event, or of unordered classes, whose AUC is the mean of those of each class against the rest."""

    loss: RowLoss
    target: Array
    """(vectors, rows)"""

    def on_rows(self, rows: Array) -> Self:
        return replace(self, target=self.target[:, rows])

    def useful(self, scores: Scores) -> Array:
        return scores["r2_mcfadden"] > 0

    def score(self, eta: Array, weightings: Sequence[Array], resampled: bool = False) -> list[Scores]:
        losses = self.loss.value(eta, self.target[None])
        chances, target, ranked = self.loss.mean(eta.copy()), self.target, eta
        if len(target) > 1:
            chances = ranked = with_baseline(chances)
            target = with_baseline(target)
        errors = squared_errors(chances, target)
        areas = np.array([class_concordances(ranked[:, k], y, weightings, resampled) for k, y in enumerate(target)])
        known = np.isfinite(areas)
        areas = np.where(known, areas, 0).sum(axis=0) / known.sum(axis=0)
        scores = []
        for weights, area in zip(weightings, areas, strict=True):
            metrics = formulas.pseudo_r2(weighted_sums(losses, weights), weights @ with_baseline(self.target).T)
            if len(target) == 1:
                metrics["r2_tjur"] = formulas.r2_tjur(chances[:, 0], target[0], weights)
            scores.append(metrics | {"auc": area, "brier": weighted_means(errors, weights)})
        return scores

    def _slope(self, eta: Array, weights: Array, useful: Array | None) -> Array:
        return class_slopes(self.loss, self.target, eta, weights, useful)


@dataclass(frozen=True, kw_only=True)
class OrderedScorer(CalibratedScorer):
    ranks: Array
    classes: int
    central: int
    """The cut that divides the cases most evenly. Its log odds are comparable between folds."""

    @classmethod
    def of(cls, ranks: Array, classes: int, weights: Array) -> Self:
        shares = np.cumsum(np.bincount(ranks, weights))[:-1] / weights.sum()
        return cls(ranks=ranks, classes=classes, central=int(np.abs(shares - 0.5).argmin()))

    def on_rows(self, rows: Array) -> Self:
        return replace(self, ranks=self.ranks[rows])

    def useful(self, scores: Scores) -> Array:
        return scores["r2_mcfadden"] > 0

    def score(self, eta: Array, weightings: Sequence[Array], resampled: bool = False) -> list[Scores]:
        log_odds = cumulative_log_odds(eta)
        above = special.expit(log_odds)
        errors = formulas.ranked_errors(above, self.ranks)
        losses = ordered_losses(eta, self.ranks)
        # A refit that saw no case of a class has no likelihood for such cases.
        unforeseen = -np.diff(above.mean(axis=2), axis=1, prepend=1, append=0) < RULED_OUT
        concordances = class_concordances(log_odds[:, self.central], self.ranks, weightings, resampled)
        scores = []
        for weights, concordance in zip(weightings, concordances, strict=True):
            totals = class_totals(weights, self.ranks, self.classes)
            loss = np.where((unforeseen & (totals > 0)).any(axis=1), np.nan, weighted_sums(losses, weights))
            metrics = {"concordance": concordance, "ranked_probability_score": weighted_means(errors, weights)}
            scores.append(formulas.pseudo_r2(loss, totals) | metrics)
        return scores

    def _slope(self, eta: Array, weights: Array, useful: Array | None) -> Array:
        return ordered_slopes(self.ranks, self.central, eta, weights, useful)


@dataclass(frozen=True)
class CountScorer(CalibratedScorer):
    """R² is 1 - D / D₀, from the deviances of the fit and of one rate for all rows."""

    counts: Array
    offset: Array
    phi: float = 0.0
    """The fit's dispersion, for both deviances. By Poisson's, the fit can be far worse than the null model."""

    def on_rows(self, rows: Array) -> Self:
        return replace(self, counts=self.counts[rows], offset=self.offset[rows])

    def useful(self, scores: Scores) -> Array:
        return scores["r2_deviance"] > 0

    def score(self, eta: Array, weightings: Sequence[Array], resampled: bool = False) -> list[Scores]:
        losses = formulas.count_losses(eta[:, 0], self.counts, self.phi)
        errors = squared_errors(expected_counts(eta[:, :1]), self.counts)
        nulls = [formulas.null_count_loss(self.counts, self.offset, self.phi, weights) for weights in weightings]
        return [
            {"r2_deviance": 1 - weighted_sums(losses, weights) / null, "rmse": np.sqrt(weighted_means(errors, weights))}
            for weights, null in zip(weightings, nulls, strict=True)
        ]

    def _slope(self, eta: Array, weights: Array, useful: Array | None) -> Array:
        return count_slopes(self.counts, self.offset, eta, weights, useful)


class RiskScorer(CountScorer):
    """For counts of 0 and 1. A fitted risk above 1 is scored as 1."""

    def useful(self, scores: Scores) -> Array:
        return scores["auc"] > 0.5

    def score(self, eta: Array, weightings: Sequence[Array], resampled: bool = False) -> list[Scores]:
        risks = np.exp(np.minimum(eta[:, 0], 0))
        errors = squared_errors(risks[:, None], self.counts)
        areas = class_concordances(eta[:, 0], self.counts, weightings, resampled)
        return [
            {
                "r2_tjur": formulas.r2_tjur(risks, self.counts, weights),
                "auc": area,
                "brier": weighted_means(errors, weights),
            }
            for weights, area in zip(weightings, areas, strict=True)
        ]


@dataclass(frozen=True)
class MatchedScorer(Scorer):
    """McFadden's R² is 1 - L / L₀ by the conditional likelihood, where L₀ = Σ w log C(size, cases) over the sets."""

    sets: MatchedSets

    def on_rows(self, rows: Array) -> Self:
        return replace(self, sets=self.sets.on_rows(rows))

    def score(self, eta: Array, weightings: Sequence[Array], resampled: bool = False) -> list[Scores]:
        sets = self.sets
        losses = sets.condition(eta[:, 0]).losses
        controls = sets.sizes - sets.cases
        null = special.gammaln(sets.sizes + 1) - special.gammaln(sets.cases + 1) - special.gammaln(controls + 1)
        null *= sets.informative
        by_set = [sets.weights(weights) for weights in weightings]
        return [
            {"r2_mcfadden": 1 - weighted_sums(losses, weights) / (weights @ null), "concordance": concordance}
            for weights, concordance in zip(by_set, matched_concordances(eta[:, 0], sets, by_set), strict=True)
        ]


@dataclass(frozen=True)
class SurvivalScorer(CalibratedScorer):
    follow_up: FollowUp
    offset: Array

    def on_rows(self, rows: Array) -> Self:
        return replace(self, follow_up=self.follow_up.on_rows(rows), offset=self.offset[rows])

    @cached_property
    def _compared(self) -> FollowUp:
        return self.follow_up.unweighted()

    def useful(self, scores: Scores) -> Array:
        return scores["concordance"] > 0.5

    def score(self, eta: Array, weightings: Sequence[Array], resampled: bool = False) -> list[Scores]:
        concordances = survival_concordances(eta[:, 0], self._compared, weightings, resampled)
        return [{"concordance": concordance} for concordance in concordances]

    def _slope(self, eta: Array, weights: Array, useful: Array | None) -> Array:
        return survival_slopes(self.follow_up, self.offset, eta, weights, useful)
