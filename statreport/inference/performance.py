"""A fit's metrics: apparent, and corrected by optimism or on outer folds."""

from dataclasses import dataclass, replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.objective import Objective
from statreport.inference.bootstrap import Draws
from statreport.inference.estimates import Record
from statreport.inference.fit import Fit
from statreport.inference.intervals import IntervalRule
from statreport.inference.metrics import Scorer, Scores
from statreport.inference.replicates import Refits, State
from statreport.inference.tuning import HeldOut

SLOPE = "calibration_slope"
NEED_ABSOLUTE_RISKS = ("brier", "r2_tjur")


@dataclass(frozen=True)
class Performance:
    """A bootstrap statistic: each refit's scores on its resample, and where they are needed, on the original rows."""

    likelihood: Objective
    scorer: Scorer
    calibrated: bool
    """Whether the slope on the fit's own rows is 1 by construction."""
    held_out: HeldOut | None
    optimism: bool = True

    @classmethod
    def of(cls, fit: Fit, held_out: HeldOut | None) -> "Performance":
        intercept = fit.design.encoding.intercept
        scorer = Scorer(fit.likelihood.family, fit.likelihood.target[0], intercept)
        return cls(fit.likelihood, scorer, fit.objective.plain and intercept, held_out, held_out is None)

    def __call__(self, refits: Refits, weights: Array) -> Draws:
        eta = self.likelihood.predictor(refits.theta)
        own, *original = self.scorer.score(eta, [weights, self.likelihood.weights][: 1 + self.optimism], resampled=True)
        if not self.likelihood.family.quadratic:
            own[SLOPE] = (
                np.ones(len(eta)) if self.calibrated else self.scorer.slope(eta, weights, own["r2_mcfadden"] > 0)
            )
            if self.optimism:
                usable = refits.state == State.ORDINARY
                original[0][SLOPE] = np.full(len(eta), np.nan)
                original[0][SLOPE][usable] = (
                    self.scorer.slope(eta[usable], self.likelihood.weights, original[0]["r2_mcfadden"][usable] > 0)
                    if usable.any()
                    else 0
                )
        failed = (refits.state == State.FAILED) | np.isnan(refits.values).all(axis=(1, 2))
        draws = {name: np.where(failed, np.nan, values) for name, values in own.items()}
        if self.optimism:
            draws |= {f"optimism {name}": own[name] - original[0][name] for name in own}
        if self.held_out:
            draws |= {f"outer {name}": values for name, values in self.outer(weights).items()}
        return draws

    def outer(self, weights: Array) -> Scores:
        """The scores of the outer folds' predictions, with the rows reweighted."""
        assert self.held_out
        rows, shares, eta, _ = self.held_out
        scorer = replace(self.scorer, target=self.scorer.target[:, rows])
        weights = weights[:, rows] * (shares / self.likelihood.weights[0, rows])
        scores = scorer.score(eta[None], [weights])[0]
        if not scorer.family.quadratic:
            scores[SLOPE] = scorer.slope(np.broadcast_to(eta, (len(weights), *eta.shape)), weights)
        return scores


def metric_records(
    fit: Fit, performance: Performance, rule: IntervalRule, draws: Draws, jackknife: Draws, whole: Draws
) -> dict[str, Record]:
    """`whole` are resamples of the full size, which optimism needs. Without a bootstrap, all three are empty."""
    with np.errstate(all="ignore"):
        eta, weights = fit.eta[None], fit.likelihood.weights
        apparent = {name: float(value[0]) for name, value in performance.scorer.score(eta, [weights])[0].items()}
        if not fit.linear:
            flat = np.ptp(fit.eta, axis=1).max() < 1e-9
            slope = np.ones(1) if performance.calibrated else performance.scorer.slope(eta, weights)
            apparent[SLOPE] = np.nan if flat or fit.separated else float(slope[0])
        outer = performance.outer(weights) if performance.held_out else {}
    records = {}
    for name, value in apparent.items():
        record = records[name] = _record(value)
        if name in draws and not (name == SLOPE and performance.calibrated):
            limits = rule.limits(draws[name], np.array(value), jackknife=jackknife.get(name))
            record |= {"lower": _bounded(name, limits.lower), "upper": _bounded(name, limits.upper)}
            record |= {"lower_error": float(limits.lower_error), "upper_error": float(limits.upper_error)}
        if outer:
            # Predictions that do no better than a constant have no slope worth the name.
            useless = name == SLOPE and not outer["r2_mcfadden"][0] > 0
            corrected, spread = np.nan if useless else float(outer[name][0]), draws.get(f"outer {name}")
            record |= _corrected(name, corrected, spread, replace(rule, method="percentile"), "outer folds")
        elif whole:
            optimism = whole[f"optimism {name}"]
            usable = (whole["state"] == State.ORDINARY) & np.isfinite(optimism)
            record["left_out"] = int((~usable).sum())
            record["correction"] = "too few resamples"
            if usable.mean() >= 0.5:
                spread = -optimism[usable] if name == SLOPE else whole[name][usable]
                plain = IntervalRule("percentile", rule.confidence)
                record |= _corrected(name, value - optimism[usable].mean(), spread, plain, "optimism")
    if fit.study.design == "case-control":
        records = {name: record for name, record in records.items() if name not in NEED_ABSOLUTE_RISKS}
    return records | _unresampled(fit, apparent)


def _record(value: float) -> Record:
    unknown = dict.fromkeys(("lower", "upper", "corrected", "corrected_lower", "corrected_upper"), np.nan)
    return {
        "estimate": value,
        **unknown,
        "status": "estimated" if np.isfinite(value) else "undefined",
        "correction": "none",
    }


def _bounded(name: str, value: Array | float) -> float:
    low = 0 if name in ("auc", "brier", "rmse") else -np.inf
    return float(np.clip(value, low, 1 if name.startswith("r2") or name == "auc" else np.inf))


def _corrected(name: str, value: float, spread: Array | None, rule: IntervalRule, correction: str) -> Record:
    """The interval is the resampled spread, centred on the corrected value."""
    record: Record = {"corrected": value, "correction": correction}
    if spread is not None and np.isfinite(spread).any():
        limits = rule.limits(spread - np.median(spread[np.isfinite(spread)]) + value, np.array(value))
        record |= {"corrected_lower": _bounded(name, limits.lower), "corrected_upper": _bounded(name, limits.upper)}
    return record


def log_likelihood(fit: Fit) -> float:
    if not fit.linear:
        return -float(fit.likelihood.family.loss(fit.eta[None], fit.likelihood.target)[0] @ fit.weights)
    total = fit.weights.sum()
    return float(-total / 2 * (np.log(2 * np.pi * fit.squares / total) + 1)) if fit.squares > 0 else np.inf


def _unresampled(fit: Fit, apparent: dict[str, float]) -> dict[str, Record]:
    records = {"log_likelihood": _record(log_likelihood(fit))}
    if "r2" in apparent and not fit.shrunk:
        records["r2_adjusted"] = _record(1 - (1 - apparent["r2"]) * (fit.n - 1) / (fit.n - fit.rank))
    return records
