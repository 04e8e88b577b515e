"""A fit's metrics: apparent, and corrected by optimism or on outer folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from statreport.core.arrays import Array
from statreport.core.objective import Objective
from statreport.data.samples.sample import Sample
from statreport.estimates.absorbing import within_r2
from statreport.estimates.draws import Draws, Refits, Resampled, State
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.likelihood.tuned import HeldOut
from statreport.limits import REPLICATES
from statreport.results.performance_records import Metric
from statreport.sampling.scheme import Sampling
from statreport.scoring.scorer import CalibratedScorer, Scorer, Scores

SLOPE = "calibration_slope"
SCORES = (SLOPE, "auc", "brier", "concordance", "ranked_probability_score", "rmse")
"""Beside the kinds of R²."""
NEED_ABSOLUTE_RISKS = ("brier", "r2_tjur")


@dataclass(frozen=True, kw_only=True)
class Performance:
    """A bootstrap statistic: the fit's scores on each resample, and what each refit says about new data."""

    likelihood: Objective
    sampling: Sampling
    scorer: Scorer
    eta: Array
    """The fit's own linear predictor, as a batch of one."""
    calibrated: bool
    """Whether the slope on the fit's own rows is 1 by construction."""
    held_out: HeldOut | None
    validating: bool = True
    """Whether to score the refits, which needs resamples of the full size."""
    apparent_only: bool = False
    """Absorbed effects were fitted to the very rows that a resample leaves out, so those are not new data."""

    @classmethod
    def of(cls, fit: LikelihoodEstimates, held_out: HeldOut | None) -> Self:
        return cls(
            likelihood=fit.likelihood,
            sampling=fit.model.sampling,
            scorer=fit.family.scorer(fit),
            eta=fit.eta[None],
            calibrated=fit.objective.plain and fit.design.encoding.intercept,
            held_out=held_out,
            apparent_only=bool(fit.design.absorbed),
        )

    def __call__(self, refits: Refits, weights: Array) -> Draws:
        if self.apparent_only:
            return {}
        draws = self.scorer.score(self.eta, [weights], resampled=True)[0]
        if isinstance(self.scorer, CalibratedScorer) and not self.calibrated:
            repeated = np.broadcast_to(self.eta, (len(weights), *self.eta.shape[1:]))
            draws[SLOPE] = self.scorer.slope(repeated, weights, self.scorer.useful(draws))
        if self.validating:
            for kind, scores in self._validation(refits, weights).items():
                draws |= {f"{kind} {name}": values for name, values in scores.items()}
        return draws

    def _validation(self, refits: Refits, weights: Array) -> dict[str, Scores]:
        eta = self.likelihood.predictor(refits.theta)
        everyone = self.likelihood.weights
        undrawn = self.sampling.undrawn(weights, everyone[0])
        ordinary = refits.state == State.ORDINARY
        if self.held_out:
            [unseen] = self._with_slopes(eta, [undrawn], ordinary)
            return {"out-of-bag": unseen, "outer": self.outer(weights)}
        unseen, original, drawn = self._with_slopes(eta, [undrawn, everyone, weights], ordinary)
        return {"out-of-bag": unseen, "optimism": {name: drawn[name] - original[name] for name in drawn}}

    def _with_slopes(self, eta: Array, weightings: list[Array], ordinary: Array) -> list[Scores]:
        """The third weighting, if there is one, is that which the refits were fitted to."""
        by_weighting = self.scorer.score(eta, weightings, resampled=True)
        if not isinstance(self.scorer, CalibratedScorer):
            return by_weighting
        for place, (weights, scores) in enumerate(zip(weightings, by_weighting, strict=True)):
            scores[SLOPE] = np.where(ordinary, 1.0, np.nan)
            if ordinary.any() and not (self.calibrated and place == 2):
                chosen = weights if len(weights) == 1 else weights[ordinary]
                scores[SLOPE][ordinary] = self.scorer.slope(eta[ordinary], chosen, self.scorer.useful(scores)[ordinary])
        return by_weighting

    def outer(self, weights: Array) -> Scores:
        """The scores of the outer folds' predictions, with the rows reweighted."""
        assert self.held_out
        rows, shares, eta, *_ = self.held_out
        scorer = self.scorer.on_rows(rows)
        weights = weights[:, rows] * (shares / self.likelihood.weights[0, rows])
        scores = scorer.score(eta[None], [weights])[0]
        if isinstance(scorer, CalibratedScorer):
            scores[SLOPE] = scorer.slope(np.broadcast_to(eta, (len(weights), *eta.shape)), weights)
        return scores


def enough_scored(first: Draws) -> int:
    """The resamples that bring every metric's Monte Carlo error below its last printed digit: (SD / digit)²."""
    needed = 0.0
    for key, values in first.items():
        name = key.rpartition(" ")[2]
        if not name.startswith("r2") and name not in SCORES:
            continue
        known = values[np.isfinite(values)]
        if len(known) < len(values) / 2:
            return REPLICATES
        digit = 0.01 if name == SLOPE else 0.001
        if name == "rmse":
            digit *= np.nanmean(first[name]) or 1
        with np.errstate(all="ignore"):  # a separated resample can score wildly
            needed = max(needed, np.nan_to_num((known.std() / digit) ** 2, nan=np.inf))
    return int(min(needed, REPLICATES))


def metrics_of(estimates: Estimates, held_out: HeldOut | None = None) -> dict[str, Metric]:
    """Under imputation, the apparent ones alone, averaged over the sets."""
    of_sets = [_metric_records(likelihood_of(member), held_out) for member in estimates.sets]
    if len(of_sets) == 1:
        return of_sets[0]
    return {name: metric(np.array([of_set[name].estimate for of_set in of_sets], float).mean()) for name in of_sets[0]}


def _metric_records(fit: LikelihoodEstimates, held_out: HeldOut | None) -> dict[str, Metric]:
    performance = Performance.of(fit, held_out)
    resampled = fit.resampled
    with np.errstate(all="ignore"):
        apparent = _apparent(fit, performance)
        outer = _on_outer_folds(performance) if performance.held_out else {}
    records = {}
    for name, value in apparent.items():
        if name in NEED_ABSOLUTE_RISKS and fit.study.design == "case-control":
            continue
        record = records[name] = metric(value)
        if name in resampled.draws:
            limits = resampled.rule.limits(
                resampled.draws[name], np.array(value), jackknife=resampled.jackknife.get(name)
            )
            record.lower, record.upper = _bounded(name, limits.lower), _bounded(name, limits.upper)
            record.lower_error, record.upper_error = float(limits.lower_error), float(limits.upper_error)
        if outer:
            record.corrected = outer[name]
            record.correction = "outer folds"
        elif resampled.whole and not performance.apparent_only:
            _correct_for_optimism(record, value, resampled.whole[f"optimism {name}"], resampled.whole["state"])
        if resampled.whole and record.corrected is not None:
            record.corrected_lower, record.corrected_upper = _interval_on_new_data(name, record.corrected, resampled)
    log_likelihood = fit.family.log_likelihood(fit)
    records["log_likelihood"] = metric(log_likelihood)
    records |= {name: metric(value) for name, value in criteria(fit, log_likelihood).items()}
    if not fit.shrunk:
        adjusted = performance.scorer.adjusted(apparent, fit.n, fit.rank)
        records |= {name: metric(value) for name, value in adjusted.items()}
    if fit.design.absorbed and fit.least_squares:
        records["r2_within"] = metric(within_r2(fit.likelihood, fit.outcome.values, fit.squares))
    return records


def metric(value: float, lower: float | None = None, upper: float | None = None) -> Metric:
    return Metric(estimate=value, lower=lower, upper=upper, status="estimated" if np.isfinite(value) else "undefined")


def _apparent(fit: LikelihoodEstimates, performance: Performance) -> dict[str, float]:
    scorer = performance.scorer
    weights = fit.likelihood.weights
    apparent = {name: float(value[0]) for name, value in scorer.score(performance.eta, [weights])[0].items()}
    if isinstance(scorer, CalibratedScorer):
        flat = np.ptp(fit.likelihood.linear_predictor(fit.theta), axis=2).max() < 1e-9
        slope = np.ones(1) if performance.calibrated else scorer.slope(performance.eta, weights)
        apparent[SLOPE] = np.nan if flat or fit.separated else float(slope[0])
    return apparent


def _on_outer_folds(performance: Performance) -> dict[str, float]:
    scores = performance.outer(performance.likelihood.weights)
    outer = {name: float(value[0]) for name, value in scores.items()}
    # Predictions that do no better than a constant have no slope worth the name.
    if isinstance(performance.scorer, CalibratedScorer) and not performance.scorer.useful(scores)[0]:
        outer[SLOPE] = np.nan
    return outer


def _bounded(name: str, value: Array | float) -> float:
    low = 0 if name in ("auc", "concordance", "brier", "rmse") else -np.inf
    return float(np.clip(value, low, 1 if name.startswith("r2") or name in ("auc", "concordance") else np.inf))


def _correct_for_optimism(record: Metric, apparent: float, optimism: Array, states: Array) -> None:
    """Harrell's: less the mean, over resamples, of a refit's score on its resample minus its score on the data."""
    usable = (states[: len(optimism)] == State.ORDINARY) & np.isfinite(optimism)
    record.left_out = int((~usable).sum())
    if usable.mean() < 0.5:
        record.correction = "too few resamples"
    else:
        record.corrected = apparent - optimism[usable].mean()
        record.correction = "optimism"


def _interval_on_new_data(name: str, corrected: float, resampled: Resampled) -> tuple[float, float]:
    """As wide as the central range of the out-of-bag scores, which one wild score cannot blow up as it would an SD.

    With many predictors the optimism correction removes too little, and refits that saw 63% of the cases do too
    badly, so the interval is centred between the two. Outer folds need no such shift. But a heavy penalty can leave
    every refit flat while the folds chose weaker ones, so a tuned model's interval is at least as wide as the spread of
    the folds' predictions, and reaches over the out-of-bag range.
    """
    whole = resampled.whole
    rule = resampled.rule
    unseen = whole[f"out-of-bag {name}"]
    unseen = unseen[np.isfinite(unseen) & (whole["state"][: len(unseen)] == State.ORDINARY)]
    outer = whole.get(f"outer {name}")
    spreads = [unseen] if outer is None else [unseen, outer[np.isfinite(outer)]]
    shares = [(1 - rule.confidence) / 2, (1 + rule.confidence) / 2]
    widths = [np.ptp(np.quantile(scores, shares)) for scores in spreads if len(scores) > 1]
    if not widths:
        return np.nan, np.nan
    margin = rule.widening * max(widths) / 2
    centre = (corrected + np.median(unseen)) / 2 if outer is None else corrected
    reached = [centre - margin, centre + margin, corrected]
    if outer is not None and len(unseen):
        reached += list(np.quantile(unseen, shares))
    return _bounded(name, min(reached)), _bounded(name, max(reached))


def apparent_metrics(
    outcomes: Sequence[Estimates], measure: Callable[[Estimates], dict[str, Metric]] = metrics_of
) -> dict[str, float]:
    """With several outcomes, a metric's name ends in its outcome's. Imputed sets are averaged."""
    metrics: dict[str, float] = {}
    for estimates in outcomes:
        suffix = f"_{estimates.outcome.name}" if len(outcomes) > 1 else ""
        values = {name: np.nan if row.estimate is None else row.estimate for name, row in measure(estimates).items()}
        values = values | {name: values.get(name, np.nan) for name in ("aic", "bic")}
        metrics |= {name + suffix: value for name, value in values.items()}
    return metrics


def criteria(fit: LikelihoodEstimates, log_likelihood: float) -> dict[str, float]:
    """AIC = 2 k - 2 log L, and BIC has log n for the first 2. As in R, a residual variance is among the k.

    There are none without a true likelihood.
    """
    study = fit.study
    if (
        not fit.objective.plain
        or study.imputing
        or study.unequal_weights
        or study.matching
        or fit.family.needs_robust_errors
    ):
        return {}
    diverging = np.linalg.matrix_rank(fit.limit.cone) if fit.limit and fit.separated else 0
    parameters = fit.rank + diverging + int(fit.least_squares)
    log_likelihood += log_orderings(fit.design.sample)
    return {
        "aic": float(2 * parameters - 2 * log_likelihood),
        "bic": float(np.log(fit.limiting_cases) * parameters - 2 * log_likelihood),
    }


def log_orderings(sample: Sample) -> float:
    """Under cbind(), the binomial coefficients, which a likelihood of single trials lacks."""
    if sample.trials is None:
        return 0.0
    counts = sample.trials.counts
    rows = np.unique(sample.row_numbers, return_inverse=True)[1]
    repeats = sample.weights / counts
    return float(
        special.gammaln(np.bincount(rows, counts) + 1) @ repeats[sample.once] - special.gammaln(counts + 1) @ repeats
    )
