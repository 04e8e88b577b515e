"""In a model of two parts, subgroups and sensitivity analyses give what the Summary does: ratios of overall means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from statreport.core.arrays import Array
from statreport.core.distributions import quadratic_form, tail_probability
from statreport.crosscheck.expected import Tally
from statreport.data.design import Design
from statreport.estimates.averaging.engine import average
from statreport.estimates.averaging.settings import Setting
from statreport.estimates.comparisons import Comparison
from statreport.estimates.estimates import Intervals
from statreport.estimates.exposure_effects import enters_alike
from statreport.estimates.pooling import between_covariance
from statreport.estimates.propagation import Derived, propagate_over
from statreport.estimates.surface import Surface
from statreport.questions.analyses import Analysed
from statreport.questions.checking.average_checks import check_overall_ratios
from statreport.questions.checking.verdicts import attempting
from statreport.questions.question import Inquiry
from statreport.questions.risks.standardisation import setting_for
from statreport.results.capabilities import Capability
from statreport.results.estimate_records import Estimate


@dataclass(frozen=True)
class OverallRatios:
    """log(Σ w m(x₁) / Σ w m(x₀)) for the exposure's values, over all rows or over those of each subgroup."""

    analysed: Analysed
    setting: Setting
    subgroup: str | None

    @classmethod
    def of(cls, analysed: Analysed, main: Design, subgroup: str | None = None) -> Self:
        """The values are those that the main model compares: other rows would have other quartiles."""
        design, [first, *_] = analysed.analysis.model.design, analysed.analysis.effects.effects
        name = first.predictor
        setting = setting_for(design, design.predictors[name])
        if first.kind == "level":
            setting = replace(setting, reference=list(setting.values).index(first.against))
        elif enters_alike(design, main, name):
            setting = replace(setting_for(main, main.predictors[name]), predictor=setting.predictor)
        return cls(analysed, setting, subgroup)

    @cached_property
    def _strata(self) -> list[dict[str, object]]:
        strata = [effect.stratum for effect in self.analysed.analysis.effects.effects] if self.subgroup else [{}]
        return [stratum for place, stratum in enumerate(strata) if stratum not in strata[:place]]

    @cached_property
    def comparisons(self) -> list[Comparison]:
        setting = self.setting
        assert setting.kind != "slope"
        against = setting.values[setting.reference]
        return [
            Comparison(setting.name, setting.kind, value, against, stratum, None)
            for stratum in self._strata
            for value in setting.values
            if value != against
        ]

    def _log_ratios(self, surface: Surface) -> tuple[Array, Array]:
        reference, parts = self.setting.reference, []
        for stratum in self._strata:
            at = dict(stratum)
            by = {self.subgroup: at.pop(self.subgroup)} if self.subgroup else {}
            means, slopes = average(surface, [self.setting], by, at)[0].with_gradients(surface)
            logs = np.log(means[:, 0]), slopes[:, 0] / means
            parts.append([np.delete(part - part[reference], reference, axis=0) for part in logs])
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])

    @cached_property
    def estimates(self) -> list[Estimate]:
        """One for each of the `comparisons`."""
        derived = propagate_over(self.analysed.outcomes[0], 0, self._log_ratios)
        return [self._estimate(derived, place) for place in range(len(self.comparisons))]

    def _estimate(self, derived: Derived, place: int) -> Estimate:
        fit, plan, compared = self.analysed.outcomes[0], self.analysed.analysis.effects, self.comparisons[place]
        within = [effect for effect in plan.effects if compared.stratum.items() <= effect.stratum.items()]
        columns = [effect.column or 0 for effect in within if effect.kind != "level" or effect.value == compared.value]
        rows = np.vstack([np.eye(plan.width), plan.extra])[columns]
        value, error, margin = derived.value[place], derived.error[place], derived.margin[place]
        statuses: list[Any] = [
            *fit.statuses_of_predictions(rows).ravel(),
            "estimated" if np.isfinite(value) else "no data",
        ]
        if lacking := [status for status in statuses if status != "estimated"]:
            return Estimate(status=lacking[0])
        if fit.nested(rows).any() or not error > 0:
            return Estimate(estimate=value, status="estimated")
        p_value = float(tail_probability((value / error) ** 2, 1, derived.degrees[place]))
        limits = {"lower": value - margin, "upper": value + margin}
        return Estimate(estimate=value, std_error=error, p_value=p_value, status="estimated", **limits)

    def interaction_p(self) -> float | None:
        """Wald's d' (G V G')⁻¹ d, where d holds each subgroup's log ratios less the first's, and G its gradient."""
        fit, count = self.analysed.outcomes[0], len(self._strata)
        if count < 2 or any(estimate.std_error is None for estimate in self.estimates):
            return None
        mixing = np.kron(np.eye(count)[1:] - np.eye(count)[0], np.eye(len(self.comparisons) // count))

        def gaps(surface: Surface) -> tuple[Array, Array]:
            values, gradients = self._log_ratios(surface)
            return mixing @ values, mixing @ gradients

        values, gradients = map(np.array, zip(*(gaps(member.surfaces[0]) for member in fit.sets), strict=True))
        within: Sequence[Array] = [g @ member.covariance @ g.T for g, member in zip(gradients, fit.sets, strict=True)]
        covariance = np.mean(within, axis=0) + (between_covariance(values) if len(values) > 1 else 0)
        degrees = float(propagate_over(fit, 0, gaps).degrees.min())
        if fit.correction and len(mixing) > 1:
            degrees = min(degrees, fit.correction.joint_degrees(np.linalg.qr(gradients[0].T)[0].T))
        statistic = quadratic_form(values.mean(axis=0), covariance)
        return fit.model.sampling.wald_test(None, statistic, len(mixing), degrees).p_value

    def check(self, tally: Tally) -> None:
        with attempting():
            stated = list(zip(self.comparisons, self.estimates, strict=True))
            check_overall_ratios(tally, stated, self.subgroup, self.analysed.checked.averages)


def exposure_estimates(
    analysed: Analysed, inquiry: Inquiry, known: Intervals, vector: int, subgroup: str | None = None
) -> Iterator[tuple[Comparison, Estimate]]:
    """Each comparison that a further analysis reports. Without a zero part, it is a contrast of coefficients."""
    if Capability.ZERO_PART in analysed.measure.offers:
        ratios = OverallRatios.of(analysed, inquiry.outcomes[0].design, subgroup)
        ratios.check(inquiry.tallies["contrasts"])
        yield from zip(ratios.comparisons, ratios.estimates, strict=True)
        return
    for effect in analysed.analysis.effects.effects:
        assert effect.column is not None
        yield effect, known.at(vector, effect.column, effect.factor)
