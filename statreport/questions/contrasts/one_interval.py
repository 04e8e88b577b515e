"""A quantity has one interval: a mean or a comparison that the report has anyway takes the limits that it has there."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from statreport.estimates.averaging.settings import Setting
from statreport.estimates.estimates import Estimates, Intervals
from statreport.questions.question import Inquiry
from statreport.questions.risks.risk_question import with_score_intervals
from statreport.results.capabilities import Capability
from statreport.results.contrast_records import LevelMean, LevelPair, OfMeans, PlannedContrast
from statreport.results.estimate_records import Effect, Risk, RiskContrast
from statreport.results.model_records import CoefficientsRecord, RisksRecord
from statreport.results.record import Number, Value
from statreport.study.spellings import level_text

Limits = tuple[Number, Number, Number]
"""An estimate, and its lower and upper limit."""


class SharedIntervals:
    """Of one outcome. Groups that the report does not compare get any score intervals that it would give them."""

    def __init__(self, inquiry: Inquiry, estimates: Estimates, known: Intervals) -> None:
        self.estimates, self.known = estimates, known
        self.reported, self.effects = inquiry.record(RisksRecord), inquiry.record(CoefficientsRecord).effects
        self._scored: dict[tuple[str, str], list[Risk]] = {}

    def _risks(self, term: str, against: Value) -> list[Risk]:
        """The report's own come last, and so prevail."""
        design, key = self.estimates.design, (term, level_text(against))
        if key not in self._scored:
            groups = Setting.of_groups(design, design.predictors[term]) if term in design.predictors else None
            levels = list(map(level_text, groups.values)) if groups else []
            self._scored[key] = []
            if groups and key[1] in levels:
                setting = replace(groups, reference=levels.index(key[1]))
                self._scored[key] = with_score_intervals(self.estimates, self.known, setting)
        return [*self._scored[key], *self.reported.risks, *self.reported.marginal]

    def give_mean(self, mean: LevelMean) -> None:
        for risk in self._risks(mean.term, mean.level):
            if (
                _of_the_model(risk, mean, mean.term)
                and level_text(risk.value) == mean.level
                and risk.interval != "delta"
            ):
                _take(mean, (risk.risk, risk.risk_lower, risk.risk_upper), risk.interval)

    def give_pair(self, pair: LevelPair, otherwise: Callable[[], None]) -> None:
        """`otherwise` is called if the report has no such comparison of risks."""
        risks = self._risks(pair.term, pair.against)
        if not _share_risks(pair, pair.term, (pair.against, pair.level), risks, ratio=False):
            otherwise()

    def give_contrast(self, contrast: PlannedContrast, otherwise: Callable[[], None]) -> None:
        estimates = self.estimates
        term, *others = contrast.before
        ends = (*contrast.before[term], *contrast.after[term])
        if others or len(ends) > 2:
            otherwise()
            return
        ratio = contrast.scale == "ratio"
        alone = len(estimates.design.predictors) == 1
        overall = not (contrast.at or contrast.group) and (alone or not contrast.at_means)
        if not (overall and _share_risks(contrast, term, ends, self._risks(term, ends[0]), ratio)):
            otherwise()
        measures = {Capability.RISK_RATIOS, Capability.COUNTS} if ratio else {Capability.MEAN_DIFFERENCES}
        if measures & estimates.offers and Capability.ZERO_PART not in estimates.offers:
            resampled = estimates.study.show_intervals == "bootstrap" and bool(estimates.resampled.draws)
            for effect in self.effects:
                if (effect.outcome, effect.term) == (contrast.outcome, term):
                    _share_effect(contrast, ends, effect, resampled)


def _of_the_model(risk: Risk, row: OfMeans, term: str) -> bool:
    same = (risk.outcome, risk.time, risk.term) == (row.outcome, row.time, term)
    return same and risk.kind != "step" and not risk.unadjusted


def _direction(ends: Sequence[Value], row: RiskContrast | Effect) -> int:
    """1 if the row makes this comparison, -1 if it makes the reverse, and otherwise 0."""
    if row.kind == "step":
        numbers = [value for value in (*ends, row.value) if isinstance(value, float)]
        steps = (numbers[1] - numbers[0]) / numbers[2] if len(numbers) == 3 else 0
        return round(steps) if math.isclose(abs(steps), 1) else 0
    asked, made = list(map(level_text, ends)), [level_text(row.against), level_text(row.value)]
    return (asked == made) - (asked[::-1] == made)


def _share_risks(
    row: PlannedContrast | LevelPair, term: str, ends: Sequence[Value], risks: Sequence[Risk], ratio: bool
) -> bool:
    """Whether any of the risks makes this comparison."""
    found = False
    for risk in risks:
        if not (
            isinstance(risk, RiskContrast) and _of_the_model(risk, row, term) and (direction := _direction(ends, risk))
        ):
            continue
        found = True
        if risk.interval == "delta":  # which the row has already
            continue
        limits = (risk.risk_difference, risk.risk_difference_lower, risk.risk_difference_upper)
        if ratio:
            limits = (risk.risk_ratio, risk.risk_ratio_lower, risk.risk_ratio_upper)
        if _take(row, limits if direction > 0 else _reversed(limits, ratio), risk.interval):
            row.p_value = row.p_value if risk.p_value is None else risk.p_value
            if isinstance(row, PlannedContrast):
                row.mean_before, row.mean_after = (risk.reference_risk, risk.risk)[::direction]
    return found


def _share_effect(contrast: PlannedContrast, ends: Sequence[Value], effect: Effect, resampled: bool) -> None:
    ratio = contrast.scale == "ratio"
    direction = _direction(ends, effect)
    if not direction or not effect.stratum.items() <= (contrast.group | contrast.at).items():
        return
    limits: Any = (effect.bootstrap_lower, effect.bootstrap_upper) if resampled else (effect.lower, effect.upper)
    limits = [
        value if value is None or not ratio else math.exp(min(value, 700)) for value in (effect.estimate, *limits)
    ]
    limits = limits if direction > 0 else _reversed(limits, ratio)
    if limits[0] and contrast.estimate and math.isclose(limits[0], contrast.estimate, rel_tol=1e-6):
        # Where counts gave the ratio a score interval, the effect has that one too.
        kept = contrast.interval if contrast.interval in ("score", "anderson-rubin") else "model"
        _take(contrast, limits, "bootstrap" if resampled else kept)
        contrast.p_value = effect.p_value


def _reversed(limits: Limits, ratio: bool) -> Limits:
    def opposite(value: Number) -> Number:
        if ratio:
            return 0.0 if value is None else 1 / value if value else None
        return None if value is None else -value

    estimate, lower, upper = limits
    return (None, None, None) if lower is upper is None else (opposite(estimate), opposite(upper), opposite(lower))


def _take(row: OfMeans, limits: Limits, interval: Any) -> bool:
    """Whether there were any to take."""
    if limits[0] is None or limits[1] is limits[2] is None:
        return False
    row.estimate, row.lower, row.upper = limits
    row.interval, row.status = interval, "estimated"
    return True
