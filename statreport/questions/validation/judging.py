"""One outcome's predictions against what happened, in the metrics that suit what the model offers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from statreport.core.arrays import Array
from statreport.core.follow_up import FollowUp
from statreport.core.losses import with_baseline
from statreport.data.designs.status import endings
from statreport.estimates.specification import Specification
from statreport.families.link import MonotoneLink
from statreport.questions.performance.metrics import metric
from statreport.questions.validation.censoring import Censoring
from statreport.questions.validation.decisions import decision, decision_curve
from statreport.questions.validation.recalibration import (
    Refit,
    agreement,
    calibration_curve,
    calibration_intercept,
    calibration_slope,
)
from statreport.questions.validation.row_means import Bounded, RowMeans, RowStatistic
from statreport.results.capabilities import Capability
from statreport.results.validation_records import Agreement, CalibrationCurve, Decision, DecisionCurve, ValidatedOutcome
from statreport.scoring.concordance import Pairs
from statreport.scoring.formulas import count_losses, null_count_losses, ranked_errors, squared_errors


@dataclass
class Judgement:
    summary: ValidatedOutcome
    calibration: list[CalibrationCurve] = field(default_factory=list)
    thresholds: list[Decision] = field(default_factory=list)
    decision_curve: DecisionCurve | None = None


class Judge:
    """`new` has one outcome. `eta` is (vectors + extras, rows), with any offset; `risks` are those by each time."""

    def __init__(self, new: Specification, eta: Array, risks: Mapping[float, Array], refit: Refit) -> None:
        self.new = new
        self.eta = eta
        self.risks = risks
        self.refit = refit
        self.outcome = new.design.outcomes[0]
        self.means = RowMeans(new.design.sample.weights, new.sampling, new.study.confidence)
        self.offset = np.zeros(eta.shape[1]) if new.design.offset is None else new.design.offset
        self.scores = eta[0] - self.offset
        self.absolute = new.study.design != "case-control"
        cases = new.design.sample.cases
        events = round(float(cases @ self.outcome.values)) if Capability.EVENTS in new.family.measure.offers else None
        self.summary = ValidatedOutcome(outcome=self.outcome.name, n=int(cases.sum()), events=events)
        self.result = Judgement(self.summary)
        self.metrics: dict[str, Bounded] = {}

    def judgement(self) -> Judgement:
        """By the first of these capabilities that the model offers."""
        judges = {
            Capability.MEAN_DIFFERENCES: self._quantity,
            Capability.COUNTS: self._count,
            Capability.EVENT_PROBABILITY: self._event,
            Capability.THRESHOLDS: self._ordered,
            Capability.CLASS_PROBABILITIES: self._classes,
            Capability.RISKS_BY_TIME: self._survival,
            Capability.MATCHED_SETS: self._matched,
        }
        judge, *_ = (judge for needed, judge in judges.items() if needed in self.new.family.measure.offers)
        with np.errstate(all="ignore"):  # a metric that these rows cannot give is NaN
            judge()
        self._ratio()
        for name, (estimate, lower, upper) in self.metrics.items():
            self.summary.metrics[name] = metric(estimate, lower, upper)
        return self.result

    def agreement_among(self, rows: Array) -> list[Agreement]:
        """Observed against predicted in the marked rows, for a model of one linear predictor that has no times."""
        offers = self.new.family.measure.offers
        predicted, values = self._predicted(), self.outcome.values
        if Capability.THRESHOLDS in offers:
            places = {name: self.outcome.classes.index(name) for name in self.outcome.shown_order}
            return [
                agreement(predicted[place], values == place, self.means, rows).model_copy(update={"level": name})
                for name, place in places.items()
            ]
        if Capability.EVENT_PROBABILITY in offers:
            return [agreement(np.minimum(predicted[0], 1), values == 1, self.means, rows)]
        return [agreement(predicted[0], values, self.means, rows)]

    def _ratio(self) -> None:
        """O/E, of risks or counts. The predictions are fixed, so its limits are those of O, divided by E."""
        if self.summary.agreement and self.new.family.measure.offers & {Capability.RISKS, Capability.COUNTS}:
            last = self.summary.agreement[-1]
            if last.predicted:
                observed = np.array([last.observed, last.lower, last.upper], float)
                self.metrics["calibration_ratio"] = Bounded(*observed / last.predicted)

    def _predicted(self) -> Array:
        return self.new.family.link.mean(self.eta[None].copy())[0]

    def _concordance(self, pairs: Pairs, scores: Array) -> Bounded:
        return self.means.symmetric(RowStatistic(*pairs.linearised(scores, self.means.weights)), 0, 1)

    def _slope(self, new: Specification, extras: int = 0, robust: bool = False) -> None:
        self.metrics["calibration_slope"] = calibration_slope(new, self.scores, extras, self.refit, robust)

    def _intercept(self) -> None:
        link = self.new.family.link
        assert isinstance(link, MonotoneLink)
        self.metrics["calibration_intercept"] = calibration_intercept(
            link, self.eta[0], self.outcome.values, self.means
        )

    def _compare(self, predicted: Array, observed: Array, level: str | None = None) -> None:
        overall = agreement(predicted, observed, self.means)
        curve = calibration_curve(predicted, observed, self.means)
        overall.level = curve.level = level
        self.summary.agreement.append(overall)
        self.result.calibration.append(curve)

    def _quantity(self) -> None:
        values = self.outcome.values
        spread = (values - self.means.mean(values).value) ** 2 * (np.ptp(values) > 0)
        self.metrics["r2"] = self.means.explained(squared_errors(self.eta[:1], values), spread)
        self._amounts()

    def _count(self) -> None:
        """Deviances are at the model's own dispersion, and the null model is one rate for these rows."""
        counts = self.outcome.values
        phi = float(self.eta[1, 0]) if len(self.eta) > 1 else 0.0
        [null] = null_count_losses(counts, self.offset, phi, self.means.weights[None])
        self.metrics["r2_deviance"] = self.means.explained(count_losses(self.eta[0], counts, phi), null)
        self._amounts()

    def _amounts(self) -> None:
        """The slope's error is robust, since the model's variance is among what is being checked."""
        predicted = self._predicted()
        self.metrics["rmse"] = Bounded(*np.sqrt(self.means.loss(squared_errors(predicted, self.outcome.values))))
        self._slope(self.new, extras=len(self.eta) - 1, robust=True)
        self._intercept()
        self._compare(predicted[0], self.outcome.values)

    def _event(self) -> None:
        events = self.outcome.values == 1
        self.metrics["auc"] = _mean_area([(self.scores, events)], self.means)
        self._slope(self.new)
        if self.absolute:
            risks = np.minimum(self._predicted()[0], 1)
            self._intercept()
            self._compare(risks, events)
            self._act_on(risks, events, self.means)

    def _act_on(self, risks: Array, events: Array, means: RowMeans) -> None:
        thresholds = sorted(set(self.new.study.thresholds))
        self.metrics["brier"] = means.loss(squared_errors(risks[None], events))
        self.result.thresholds = [decision(self.outcome.name, cut, risks, events, means) for cut in thresholds]
        self.result.decision_curve = decision_curve(risks, events, means.weights, thresholds)

    def _each_class(self, chances: Array) -> None:
        for name in self.outcome.shown_order if self.absolute else []:
            place = self.outcome.classes.index(name)
            self._compare(chances[place], self.outcome.values == place, name)

    def _classes(self) -> None:
        chances = self._predicted()
        if len(chances) < len(self.outcome.classes):
            chances = with_baseline(chances)
        flags = self.outcome.values == np.arange(len(chances))[:, None]
        present = flags.any(axis=1)
        self.metrics["auc"] = _mean_area(zip(chances[present], flags[present], strict=True), self.means)
        if self.absolute:
            self.metrics["brier"] = self.means.loss(squared_errors(chances, flags))
        self._each_class(chances)

    def _ordered(self) -> None:
        ranks = self.outcome.values.astype(int)
        chances = self._predicted()
        self.metrics["concordance"] = self._concordance(Pairs.of_classes(ranks), self.scores)
        present, places = np.unique(ranks, return_inverse=True)
        classes = tuple(self.outcome.classes[rank] for rank in present)
        design = replace(self.new.design, outcomes=[replace(self.outcome, values=places, classes=classes)])
        self.metrics["calibration_slope"] = Bounded(np.nan)
        if len(classes) > 1:
            self._slope(replace(self.new, design=design), extras=len(classes) - 2)
        if self.absolute:
            above = 1 - np.cumsum(chances, axis=0)[:-1]
            self.metrics["ranked_probability_score"] = self.means.loss(ranked_errors(above, ranks))
        self._each_class(chances)

    def _matched(self) -> None:
        assert self.new.design.strata is not None
        pairs = Pairs.within_sets(self.outcome.values == 1, self.new.design.strata.codes.astype(int))
        weights = self.means.weights
        if self.new.study.weight_type == "sampling":
            weights = np.sqrt(weights)  # so that a pair weighs what its set does
        value, influence = pairs.linearised(self.scores, weights)
        # Both rows of a pair lie in one set, whose influence must count the pair once.
        self.metrics["concordance"] = self.means.symmetric(RowStatistic(value, influence / 2), 0, 1)
        self._slope(self.new)

    def _survival(self) -> None:
        times = self.outcome.times
        assert times is not None
        strata = self.new.design.strata
        follow_up = FollowUp.of(times, self.outcome.values == 1, None if strata is None else strata.codes)
        self.metrics["concordance"] = self._concordance(Pairs.at_risk(follow_up), self.eta[0])
        self._slope(self.new)
        for time, risks in sorted(self.risks.items()):
            censoring = Censoring.by(time, times[-1], endings(self.new.design).codes, self.means.weights)
            means = replace(self.means, weights=censoring.inverse_weights, censoring=censoring)
            self.summary.agreement.append(agreement(risks, censoring.happened, means))
            self.summary.agreement[-1].time = time
            if time == max(self.risks):
                self.summary.time = time
                self.metrics["auc"] = _mean_area([(risks, censoring.happened)], means)
                self.result.calibration = [calibration_curve(risks, censoring.happened, means)]
                self._act_on(risks, censoring.happened, means)


def _mean_area(curves: Iterable[tuple[Array, Array]], means: RowMeans) -> Bounded:
    """The mean area under the ROC curves of some scores and their events.

    For `simple` cases, a factor √(m / (m - 1)) on the influences of each side's m cases gives DeLong's variance.
    """
    areas, influences = [], []
    for scores, events in curves:
        area, influence = Pairs.of_classes(events).linearised(scores, means.weights)
        sizes = np.bincount(events, means.weights, 2)[events.astype(int)]
        areas.append(area)
        influences.append(influence * np.sqrt(sizes / (sizes - 1)) if means.simple else influence)
    return means.symmetric(RowStatistic(float(np.mean(areas)), np.mean(influences, axis=0)), 0, 1)
