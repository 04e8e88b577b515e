"""E-values of the exposure's estimates, after VanderWeele and Ding."""

from collections.abc import Iterable, Sequence

import numpy as np

from statreport.errors import StatReportError
from statreport.estimates.specification import Specification
from statreport.questions.analyses import Analysis
from statreport.questions.question import Inquiry, Question
from statreport.results.balance_records import Conversion, EValue, EValuesRecord
from statreport.results.capabilities import Capability
from statreport.results.description import FittedModel, OutcomeSummary
from statreport.results.model_records import CoefficientsRecord

RARE = 0.15
LOG_RATIO_PER_SD = 0.91
FARTHEST = 10.0
"""The log hazard ratio beyond which the conversion's powers of a half are lost to rounding."""


class EValueQuestion(Question):
    record = EValuesRecord
    section = "estimates"

    def plan(self, models: Sequence[Specification], place: int) -> Iterable[Analysis]:
        """Only the main model must have one."""
        is_main = not place and not self.source.of_a_further_outcome
        if is_main and models[0].study.e_value and (obstacle := _obstacle(models[0])):
            raise StatReportError(f"e_value {obstacle}")
        return ()

    def answer(self, inquiry: Inquiry) -> EValuesRecord:
        study, model = inquiry.outcomes[0].study, inquiry.record(FittedModel)
        if not study.e_value or _obstacle(inquiry.outcomes[0].model):
            return EValuesRecord()
        rows = []
        for place, effect in enumerate(inquiry.record(CoefficientsRecord).effects):
            limits = effect.lower, effect.upper
            if study.show_intervals == "bootstrap" and effect.bootstrap_status != "not run":
                limits = effect.bootstrap_lower, effect.bootstrap_upper
            if effect.term != model.exposure or effect.status != "estimated":
                continue
            outcome = next((one for one in model.outcomes if one.outcome == effect.outcome), model.outcomes[0])
            conversion = _conversion(model, outcome, effect.outcome, study.design == "case-control")
            ratio, lower, upper = (
                np.nan if value is None else risk_ratio(value, conversion, outcome.sd)
                for value in (effect.estimate, *limits)
            )
            rows.append(
                EValue(
                    outcome=effect.outcome,
                    term=effect.term,
                    level=effect.level,
                    effect=place,
                    conversion=conversion,
                    risk_ratio=ratio,
                    estimate=e_value(ratio),
                    limit=e_value(lower if lower > 1 else upper if upper < 1 else 1.0),
                )
            )
        return EValuesRecord(e_values=rows)


def _obstacle(model: Specification) -> str:
    measure = model.family.measure
    if model.shrunk:
        return "is not offered for estimates that a penalty shrinks. Leave one of them out."
    if model.design.first_stage:
        return "is not offered with instruments, which already allow for unmeasured confounding. Leave it out."
    if measure.ratio or Capability.MEAN_DIFFERENCES in measure.offers:
        return ""
    return f"needs a ratio or a difference in means, which this {measure.model} does not give. Leave it out."


def e_value(ratio: float) -> float:
    """R + √(R (R - 1)), where R is the risk ratio or, below 1, its inverse."""
    with np.errstate(all="ignore"):
        ratio = np.maximum(ratio, 1 / np.float64(ratio))
        return float(ratio + np.sqrt(ratio * (ratio - 1)))


def risk_ratio(estimate: float, conversion: Conversion, sd: float | None) -> float:
    """From a coefficient. Of a common outcome, √OR, or (1 - 0.5^√HR) / (1 - 0.5^√(1 / HR)); of means, exp(0.91 d)."""
    if conversion == "common hazard":
        root = np.exp(np.clip(estimate, -FARTHEST, FARTHEST) / 2)
        return float((1 - 0.5**root) / (1 - 0.5 ** (1 / root)))
    factor = {"square root": 0.5, "standardised difference": LOG_RATIO_PER_SD / (sd or np.nan)}.get(conversion, 1)
    with np.errstate(over="ignore"):
        return float(np.exp(factor * estimate))


def _conversion(model: FittedModel, outcome: OutcomeSummary, equation: str, sampled_on_outcome: bool) -> Conversion:
    offers = model.measure.offers
    if Capability.MEAN_DIFFERENCES in offers:
        return "standardised difference"
    if offers & {Capability.RISK_RATIOS, Capability.COUNTS}:
        return "none"
    if sampled_on_outcome or Capability.MATCHED_SETS in offers:
        return "taken as rare"
    if Capability.RISKS_BY_TIME in offers:
        # Intervals do not count people, so their share of events would understate the risk.
        rare = not outcome.entry_name and (outcome.events or 0) < RARE * outcome.n
        return "rare" if rare else "common hazard"
    if Capability.THRESHOLDS in offers:
        return "square root"
    share = outcome.shares[outcome.classes.index(equation) if Capability.CLASS_EQUATIONS in offers else 1]
    return "rare" if share < RARE * (share + outcome.shares[0]) else "square root"
