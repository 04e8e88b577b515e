"""The estimator of a model of hazards: the partial likelihood, then the baselines and the competing events' models."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, fields
from functools import cached_property

from statreport.estimates.averaging.in_resamples import ResampledAverages
from statreport.estimates.averaging.settings import ColumnMoves
from statreport.estimates.estimates import Estimates
from statreport.estimates.likelihood.maximum import LikelihoodEstimates, likelihood_of
from statreport.estimates.specification import Specification
from statreport.estimates.survival.risk_plan import RiskPlan
from statreport.estimates.survival.time_lost import InResamples, TimedEstimates, TimeLost
from statreport.fitting.maximum_likelihood import MaximumLikelihood
from statreport.fitting.survival.baselines import baseline_records
from statreport.fitting.survival.resampled_risks import CauseRefitters, ResampledRisks
from statreport.fitting.survival.risk_surfaces import RiskSurface, risk_surfaces
from statreport.fitting.survival.standardised_time import ResampledTimeLost, standardised_time_lost
from statreport.results.capabilities import Capability
from statreport.results.prediction_records import Baseline
from statreport.system.workers import Workers


@dataclass(kw_only=True, eq=False)
class HazardEstimates(TimedEstimates):
    first_set: LikelihoodEstimates | None = None
    """In a further imputed set. It is pooled with that one time by time, and so must have the same times."""

    @cached_property
    def surfaces(self) -> Sequence[RiskSurface]:
        """Each row's risk, for each of the study's times by which there is one."""
        fit = copy(self)  # a circle would keep the design in memory until the collector came by
        first = plan = RiskPlan.of(self.first_set or fit)
        if self.first_set:  # every set has the first one's kind of baselines
            plan = first.arms and RiskPlan.by_arm(fit, fit.study.times) or RiskPlan.of(fit, as_fitted=True)
        return risk_surfaces(plan, first.risk_times)

    @cached_property
    def _refitters(self) -> CauseRefitters:
        return {}

    def resampled_averages(self, moves: Sequence[ColumnMoves]) -> ResampledAverages:
        return ResampledRisks.of(self.surfaces, moves, self._refitters)

    def time_lost(self, plan: RiskPlan, horizon: float) -> TimeLost:
        return standardised_time_lost(plan, horizon)

    def resampled_time_lost(self, plan: RiskPlan, horizon: float) -> InResamples:
        return ResampledTimeLost.of(plan, horizon, self._refitters)

    def baselines(self, sets: Sequence[Estimates]) -> list[Baseline]:
        return baseline_records(list(map(likelihood_of, sets)))


class HazardModel(MaximumLikelihood):
    def takes(self, model: Specification) -> bool:
        return Capability.RISKS_BY_TIME in model.family.measure.offers

    def fit(self, model: Specification, workers: Workers, like: Estimates | None = None) -> Sequence[Estimates]:
        [fit] = super().fit(model, workers, like)
        parts = {part.name: getattr(fit, part.name) for part in fields(fit)}
        return [HazardEstimates(**parts, first_set=likelihood_of(like) if like else None)]
